//! An impatient agent that retries everything, and the worker that serves it.

use std::time::Duration;

use domain::{Currency, Money, Site};
use gate::{Draft, Facts, InFlight, Listed, Match, Observation, Permit, Settings, State, Way};

use crate::fault::{Operation, Step};
use crate::hand_off::at_a_store;
use crate::history::{History, Policy};
use crate::judge::Rule;
use crate::owners_finish::{as_ordered, is_owners, left_to_owner};
use crate::shop::random_basket;

pub const PLAN_LIFETIME: Duration = Duration::from_mins(15);

/// A confirm under way. Several interleave, for one token too.
pub struct Confirm {
    plan: usize,
    /// What the checkout page shows.
    facts: Facts,
    tab: String,
    known_orders: Vec<String>,
    stage: Stage,
}

enum Stage {
    PageRead,
    /// With the judge's number for the click. Only the control has no permit.
    Cleared(usize, Option<(Permit, InFlight)>),
    Clicked(Option<InFlight>),
    LeftToOwner(InFlight),
}

impl History {
    /// Gives the new plan's number.
    pub fn prepare(&mut self) -> Option<usize> {
        let earlier = self.rng.choice(&self.judge.plans).filter(|_| self.rng.u8(..3) == 0);
        let facts = match earlier {
            Some(plan) => plan.facts.clone(),
            None if self.rng.u8(..6) == 0 => at_a_store(random_basket(&mut self.rng)),
            None if self.rng.u8(..4) == 0 => {
                left_to_owner(random_basket(&mut self.rng), &mut self.rng)
            }
            None => random_basket(&mut self.rng),
        };
        let profile = self.rng.choice(["first", "second", "third"])?.parse().ok()?;
        let items: Vec<_> = facts.items.iter().map(|item| (&item.sku, item.quantity)).collect();
        let about = format!("{} {items:?} on account {:.4}", self.judge.plans.len(), facts.account);
        let draft =
            Draft { profile, facts, worker_data: serde_json::Value::Null, lifetime: PLAN_LIFETIME };
        let view = self.call(Operation::Prepare, about, |gate, _| gate.prepare(draft))?;
        self.judge.note_plan(view.plan, self.machine.clock.now());
        Some(self.judge.plans.len() - 1)
    }

    pub fn start_confirm(&mut self, plan: usize) -> Option<()> {
        let record = &self.judge.plans[plan];
        let (token, code, mut facts) =
            (record.token.clone(), record.code.clone(), record.facts.clone());
        let digest = facts.digest().ok()?;
        let state = self
            .ask(Operation::RedeemCode, plan, |gate, _| {
                gate.present(&token, &digest, code.as_ref())
            })
            .map(|reply| reply.state);
        // As if a second call had raced ahead, so that the gate's last checks are tried too.
        if state != Some(State::Approved) && (self.policy == Policy::Ungated || self.rng.bool()) {
            return None;
        }
        if self.rng.u8(..12) == 0 {
            facts.total = facts.total.map(|total| Money::new(total.minor + 100, Currency::RUB));
        }
        let known_orders = self.shop.listed(&facts.account, |_| true);
        let tab = self.shop.open_tab();
        self.confirms.push(Confirm { plan, facts, tab, known_orders, stage: Stage::PageRead });
        Some(())
    }

    /// A confirm that is not put back is dropped, with its permit.
    pub fn advance_a_confirm(&mut self) -> Option<()> {
        let mut confirm = self.confirms.swap_remove(self.rng.usize(..self.confirms.len()));
        let Confirm { plan, ref facts, ref tab, ref known_orders, .. } = confirm;
        confirm.stage = match confirm.stage {
            Stage::PageRead => self.commit(plan, facts, tab, known_orders)?,
            Stage::LeftToOwner(in_flight) => {
                drop(in_flight);
                return self.rng.bool().then(|| self.press_as_owner(plan))?;
            }
            Stage::Cleared(click, right) if facts.site == Site::Store => {
                return self.hand_off(plan, click, right);
            }
            Stage::Cleared(click, right) => {
                let (permit, in_flight) = right.unzip();
                self.survive(Step::BeforeMouseDown)?;
                self.survive(Step::BetweenMouseDownAndUp)?;
                if permit
                    .is_none_or(|permit| permit.is_for_tab(tab).then(|| permit.spend()).is_some())
                {
                    self.note(format!("click {click} for plan {plan} in {tab}"));
                    self.judge.clicks[click].was_sent = true;
                    self.shop.submit(tab, facts, click, &mut self.rng);
                }
                self.survive(Step::AfterMouseUp)?;
                Stage::Clicked(in_flight)
            }
            Stage::Clicked(_held_until_the_reply) => {
                self.pass(5);
                self.reconcile(plan)?;
                return self.survive(Step::BeforeConfirmReply);
            }
        };
        self.confirms.push(confirm);
        Some(())
    }

    fn commit(
        &mut self,
        plan: usize,
        facts: &Facts,
        tab: &str,
        listed: &[String],
    ) -> Option<Stage> {
        let token = self.judge.plans[plan].token.clone();
        // A site that has changed may have an order list that cannot be read either.
        let known = (!is_owners(facts) || self.rng.u8(..4) > 0).then(|| listed.to_vec());
        let begun = match self.policy {
            Policy::Gated => Some(self.call(Operation::Confirm, plan, |gate, _| {
                let click = Way::click(tab, known.map_or(Listed::Unread, Listed::Newest));
                let way =
                    if facts.site == Site::Store { Way::HandOff { url: None } } else { click };
                gate.begin_attempt(&token, facts, way)
            })?),
            Policy::Ungated => None,
        };
        self.check_rivals_are_settled(plan);
        let now = self.machine.clock.now();
        let click = self.judge.note_click(plan, facts, listed, now, &self.shop);
        let stage = match begun.map(|begun| (begun.permit, begun.in_flight)) {
            Some((None, in_flight)) => Stage::LeftToOwner(in_flight),
            Some((Some(permit), in_flight)) => Stage::Cleared(click, Some((permit, in_flight))),
            None => Stage::Cleared(click, None),
        };
        if is_owners(facts) != matches!(stage, Stage::LeftToOwner(_)) {
            self.judge.report(Rule::OwnersPress, format!("plan {plan} went to the wrong hand"));
        } else if is_owners(facts) {
            self.check_is_reserved(plan);
        }
        Some(stage)
    }

    /// The order book shows what could have settled them; this asks whether it did.
    fn check_rivals_are_settled(&mut self, plan: usize) {
        for rival in self.judge.rivals_not_known_settled(plan) {
            if let Ok(reply) = self.machine.gate.plan(&self.judge.plans[rival].token) {
                self.judge.hear(&reply, &self.shop);
            }
        }
        for rival in self.judge.rivals_not_known_settled(plan) {
            self.judge.report(
                Rule::Fenced,
                format!("plan {plan} was cleared before plan {rival} settled"),
            );
        }
    }

    pub fn reconcile(&mut self, plan: usize) -> Option<()> {
        let (token, seen) = (self.judge.plans[plan].token.clone(), self.read_orders(plan));
        self.ask(Operation::Reconcile, plan, |gate, _| {
            gate.reconcile(&token, &seen, Settings::default())
        })
        .map(drop)
    }

    pub fn read_orders(&self, plan: usize) -> Observation {
        let facts = &as_ordered(&self.judge.plans[plan].facts);
        let matching = self
            .shop
            .listed(&facts.account, |order| order == facts)
            .into_iter()
            .map(Match::named)
            .collect();
        Observation { started_at: self.machine.clock.now(), matching, doubts: Vec::new() }
    }
}
