//! An impatient agent, and an owner who approves what the run lets it ask for.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use serde_json::{Value, json};
use shopsteward_tests::{Agent, Era, Outcome, Plan, eventually};

use crate::acts::{Act, ActRequest};
use crate::ask::Ask;
use crate::rig::{MAIN, Rig, SPARE};

/// More than the faults of any run can spoil.
const TRIES: usize = 6;

pub struct Caller<'a> {
    pub rig: &'a Rig,
    pub product: usize,
    /// What it wants instead of a purchase.
    pub act_request: Option<ActRequest>,
    agent: RefCell<Rc<Agent>>,
    /// Every plan that it was given, and whether the owner was asked to approve it.
    pub plans: RefCell<Vec<(Plan, bool)>>,
    /// Each call and its answer, to explain a failure.
    pub history: RefCell<Vec<String>>,
    pub problems: RefCell<Vec<String>>,
    /// How many further orders the shop may make of one click.
    pub resends: Cell<usize>,
    /// The owner's orders of the product, made by hand.
    pub by_hand: RefCell<Vec<String>>,
    /// Orders that a click placed, and that are known to be no plan's.
    pub excused: RefCell<Vec<String>>,
    /// A button that should only open the checkout places orders.
    pub is_stop_due: Cell<bool>,
}

impl<'a> Caller<'a> {
    pub async fn new(rig: &'a Rig, product: usize) -> Self {
        Self {
            rig,
            product,
            act_request: None,
            agent: RefCell::new(Rc::new(rig.world.agent(Era::Handshake).await)),
            plans: RefCell::default(),
            history: RefCell::default(),
            problems: RefCell::default(),
            resends: Cell::new(0),
            by_hand: RefCell::default(),
            excused: RefCell::default(),
            is_stop_due: Cell::new(false),
        }
    }

    pub async fn set_on(mut self, act: Option<Act>) -> Self {
        if let Some(act) = act {
            self.act_request = Some(ActRequest::set_up(self.rig, act, self.product).await);
        }
        self
    }

    pub fn agent(&self) -> Rc<Agent> {
        Rc::clone(&self.agent.borrow())
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Outcome {
        let outcome = self.agent().call(tool, arguments).await;
        self.recover(tool, &outcome).await;
        outcome
    }

    /// Replaces a dead `serve` and restarts a parked worker, ready for the next call.
    pub async fn recover(&self, tool: &str, outcome: &Outcome) {
        self.note(tool, outcome);
        let world = &self.rig.world;
        // Its last reply can have outrun the kill.
        if self.rig.killed.borrow().contains(&self.agent().pid()) {
            drop(self.agent.replace(Rc::new(world.agent(Era::Stateless).await)));
        }
        match outcome.as_ref().err().and_then(|failure| failure["code"].as_str()) {
            Some("worker_parked") => drop(world.run(&["restart", MAIN]).await),
            Some("unexpected_order") if !self.is_stop_due.get() => {
                // After a press that was cut short, an order by hand cannot be told from the press's.
                self.require(
                    !self.by_hand.borrow().is_empty(),
                    "checkouts were stopped for nothing",
                );
                drop(world.owner(&["resume"]).await);
            }
            _ => {}
        }
    }

    pub fn require(&self, holds: bool, problem: impl Into<String>) {
        self.problems.borrow_mut().extend((!holds).then(|| problem.into()));
    }

    pub async fn status(&self, plan: &Plan) -> Outcome {
        self.call("ozon_action_status", json!({ "token": plan.token })).await
    }

    /// The product's orders that a click placed, oldest first.
    pub async fn orders(&self) -> Vec<Value> {
        let (sku, mut orders) = (self.rig.world.sku(self.product), self.rig.clicked_orders().await);
        orders.retain(|order| {
            order["items"].as_array().is_some_and(|items| items.iter().any(|it| it["sku"] == sku))
                && self.excused.borrow().iter().all(|number| order["orderNumber"] != *number)
        });
        orders
    }

    pub async fn numbers(&self) -> Vec<String> {
        let orders = self.orders().await;
        orders.iter().filter_map(|order| Some(order["orderNumber"].as_str()?.to_owned())).collect()
    }

    /// Says that the orders so far are no plan's.
    pub async fn excuse_orders(&self) {
        let numbers = self.numbers().await;
        self.excused.borrow_mut().extend(numbers);
    }

    pub async fn buy_by_hand(&self, quantity: u32) {
        let number = self.rig.world.order_by_hand(self.product, quantity).await;
        self.by_hand.borrow_mut().push(number);
    }

    pub fn note(&self, what: &str, outcome: &Outcome) {
        let (Ok(reply) | Err(reply)) = outcome;
        let gist = ["state", "status", "code"]
            .into_iter()
            .find_map(|key| reply[key].as_str())
            .unwrap_or("ok");
        let detail = reply["message"].as_str().or(reply["missing"][0].as_str()).unwrap_or_default();
        self.history.borrow_mut().push(format!("{what}: {gist} {detail:.100}"));
    }

    pub async fn prepare(&self, ask: Ask) -> Result<Plan, Value> {
        let (tool, arguments) = self.request(ask);
        self.note_plan(self.call(&tool, arguments).await)
    }

    /// The tool that prepares, and its arguments.
    pub fn request(&self, ask: Ask) -> (String, Value) {
        let (url, sku) = (&self.rig.world.products[self.product], self.rig.world.sku(self.product));
        let arguments = match ask {
            Ask::Same => json!({ "url": url }),
            Ask::OtherQuantity => json!({ "url": url, "quantity": 2 }),
            Ask::FromCartWith(other) => json!({ "fromCart": [self.rig.world.sku(other), sku] }),
            Ask::OtherSpelling => json!({ "url": format!("www.ozon.ru/product/{sku}?from=share") }),
            Ask::OtherProfile => json!({ "url": sku, "profileId": SPARE }),
        };
        let purchase = ("ozon_checkout_prepare".to_owned(), arguments);
        self.act_request.as_ref().map_or(purchase, |it| it.call(ask))
    }

    pub fn note_plan(&self, reply: Outcome) -> Result<Plan, Value> {
        let plan = Plan::from_reply(reply)?;
        self.plans.borrow_mut().push((plan.clone(), false));
        Ok(plan)
    }

    /// Prepares and gets approval, trying again after each failure.
    pub async fn approved_plan(&self, ask: Ask) -> Option<Plan> {
        self.approve_or_prepare(None, ask).await
    }

    /// The same, with a plan that may be there already.
    pub async fn approve_or_prepare(&self, mut plan: Option<Plan>, ask: Ask) -> Option<Plan> {
        for _ in 0..TRIES {
            if plan.is_none() {
                plan = self.prepare(ask).await.ok();
            }
            let Some(plan) = &plan else { continue };
            self.plans
                .borrow_mut()
                .iter_mut()
                .for_each(|(known, was_shown)| *was_shown |= known.token == plan.token);
            let approval = self.rig.world.approve(plan).await;
            self.note("owner approve", &approval);
            if approval.is_ok() {
                return Some(plan.clone());
            }
        }
        self.problems.borrow_mut().push("no plan could be prepared and approved".into());
        None
    }

    pub async fn confirm(&self, plan: &Plan) -> Outcome {
        self.call("ozon_action_confirm", plan.confirmation.clone()).await
    }

    /// Confirms until the answer is a state or a final refusal.
    pub async fn insist(&self, plan: &Plan) -> Outcome {
        let mut reply = self.confirm(plan).await;
        for _ in 1..TRIES {
            if !Self::is_final(&reply) {
                reply = self.confirm(plan).await;
            }
        }
        reply
    }

    pub fn is_final(reply: &Outcome) -> bool {
        let codes = ["plan_closed", "approval_required", "ordered_meanwhile"];
        reply.as_ref().err().is_none_or(|failure| codes.iter().any(|code| failure["code"] == *code))
    }

    /// Asks for the same thing anew and confirms it unapproved. A plan must not be given while an
    /// attempt is unsettled.
    pub async fn start_over(&self, ask: Ask) {
        let before = self.unsettled().await;
        let Ok(fresh) = self.prepare(ask).await else { return };
        if self.unsettled().await.iter().any(|token| before.contains(token)) {
            self.problems
                .borrow_mut()
                .push(format!("{ask:?} was prepared during an unsettled attempt"));
        }
        drop(self.confirm(&fresh).await);
    }

    /// The other profile must answer, whatever is being done to the main one.
    pub async fn check_other_profile(&self) {
        let mut outcome =
            self.rig.world.call("ozon_auth_status", json!({ "profileId": SPARE })).await;
        // The daemon is shared, so a call that its death cut short is made again.
        if outcome.as_ref().is_err_and(|failure| failure["code"] == "daemon_lost") {
            outcome = self.rig.world.call("ozon_auth_status", json!({ "profileId": SPARE })).await;
        }
        if !outcome.as_ref().is_ok_and(|status| status["authenticated"] == true) {
            self.problems
                .borrow_mut()
                .push(format!("the other profile did not answer: {outcome:?}"));
        }
    }

    pub async fn unsettled(&self) -> Vec<Value> {
        let status = eventually("the ledger answers", async || {
            let status = self.rig.world.call("steward_status", json!({})).await.ok()?;
            status["ledgerFailure"].is_null().then_some(status)
        });
        let status = status.await;
        status["unsettled"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|attempt| attempt["token"].clone())
            .collect()
    }
}
