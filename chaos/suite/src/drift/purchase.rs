//! An agent and an owner who make one purchase, and what the shop saw of it.

use serde::Deserialize;
use serde_json::{Value, json};
use shopsteward_tests::{Agent, Era, Plan, World};

use super::case::{Case, OTHER_POINT, Payment, Terms};
use super::presses::is_called_for;
use super::report::{Ending, Offence, Outcome};
use super::values::{Line, Product, Truth, is_same, today};

/// Well above the sandbox's late blocks, which take 150 ms.
const SHORT_WAITS: &str = "[page]\nquiet_ms = 600";
const PAGE_SECONDS: i64 = 12;
const COUPON_PERCENT: u8 = 10;
/// Keeps `maxTotalRub` apart from every amount on the page.
const CEILING_SLACK: f64 = 77.0;

/// A sandbox and one MCP connection, which serve many purchases.
pub struct Buyer {
    agent: Agent,
    world: World,
}

struct Purchase<'a> {
    world: &'a World,
    agent: &'a Agent,
    case: &'a Case,
    prints_replies: bool,
    truth: Truth,
    goods: Vec<Line>,
    /// Each line with whether it is ticked.
    cart: Vec<(Line, bool)>,
    orders_before: usize,
    offences: Vec<(Offence, String)>,
}

impl Buyer {
    pub async fn open() -> Self {
        let world = World::for_buying().await;
        let packs = world.home().join("packs");
        std::fs::create_dir_all(&packs).unwrap();
        std::fs::write(packs.join("ozon.toml"), SHORT_WAITS).unwrap();
        world.set("ozon", "page_seconds", PAGE_SECONDS);
        let limits = ["limits", "--currency", "RUB", "--per-order", "1000000", "--per-day"];
        world.owner(&[&limits[..], &["100000000"]].concat()).await.unwrap();
        world.post("/faults", json!({ "hydrationDelayMs": 0 })).await;
        Self { agent: world.agent(Era::Handshake).await, world }
    }

    /// Whether no attempt is left to stand in a later purchase's way.
    pub async fn is_clear(&self) -> bool {
        let status = self.agent.call("steward_status", json!({})).await;
        status.is_ok_and(|status| status["unsettled"].as_array().is_none_or(Vec::is_empty))
    }

    pub async fn buy(&self, case: &Case, prints_replies: bool) -> Outcome {
        let Self { world, agent } = self;
        let mut purchase = Purchase {
            world,
            agent,
            case,
            prints_replies,
            truth: Truth { products: Vec::new(), began_on: today() },
            goods: Vec::new(),
            cart: Vec::new(),
            orders_before: world.orders().await.len(),
            offences: Vec::new(),
        };
        purchase.set_the_shop_up().await;
        purchase.look_around().await;
        let ending = purchase.check_out().await.unwrap_or_else(Ending::Unfinished);
        purchase.judge_the_books().await;
        Outcome { ending, offences: purchase.offences }
    }
}

impl Purchase<'_> {
    /// Everything that an earlier purchase may have left is set, so that a case replays alone.
    async fn set_the_shop_up(&mut self) {
        let (case, world, mut dice) = (self.case, self.world, self.case.dice.clone());
        self.learn_the_truth().await;
        let mut stock: Vec<&Product> = self.truth.products.iter().filter(|it| it.buyable).collect();
        dice.shuffle(&mut stock);
        let needs_variant = dice.u8(..4) == 0;
        stock.sort_by_key(|product| {
            (case.has_coupon && product.card_price_rub.is_none())
                || (needs_variant && product.variant.is_empty())
        });
        let wanted = if case.is_from_cart { dice.usize(1..=2) } else { 1 };
        for (place, product) in stock.into_iter().take(wanted + dice.usize(..=4)).enumerate() {
            let quantity = [1, 1, 1, 2, 3][dice.usize(..5)];
            let line = Line { sku: product.sku.clone(), quantity };
            let percent = if case.has_coupon && place == 0 { COUPON_PERCENT } else { 0 };
            world.post(&format!("/ozon/coupons/{}", line.sku), json!({ "percent": percent })).await;
            if place >= wanted || case.is_from_cart {
                self.cart.push((line.clone(), dice.bool()));
            }
            self.goods.extend((place < wanted).then_some(line));
        }
        dice.shuffle(&mut self.cart);
        let item = |(line, is_ticked): &(Line, bool)| json!({ "sku": line.sku, "quantity": line.quantity, "selected": is_ticked });
        let items: Vec<_> = self.cart.iter().map(item).collect();
        world.post("/ozon/cart", json!({ "items": items })).await;
        let mut account = case.start.to_account();
        (account["spendPoints"], account["payOnDelivery"]) = (false.into(), false.into());
        world.post("/ozon/account", account).await;
        world.drift(dice.u32(..).into(), &case.changes).await;
        world.take_presses().await;
        self.learn_the_truth().await;
    }

    /// A read that fails is a loss of convenience, so the purchase goes on.
    async fn look_around(&mut self) {
        let sku = self.goods[0].sku.clone();
        let wrong = if self.case.searches {
            let title = self.truth.product(&sku).map(|product| product.title.as_str());
            let query = title.and_then(|title| title.split(' ').next());
            let found = self.call("ozon_search", json!({ "query": query, "limit": 3 })).await;
            self.truth.wrong_in_search(&found.unwrap_or_default())
        } else {
            let product = self.call("ozon_product", json!({ "url": sku })).await;
            if self.case.is_control() {
                self.world.post(&format!("/ozon/products/{sku}"), json!({ "priceRub": 9 })).await;
                self.learn_the_truth().await;
            }
            self.truth.wrong_in_product(&product.unwrap_or_default(), &sku)
        };
        self.charge(Offence::WrongValue, wrong);
        if self.case.is_from_cart {
            let cart = self.call("ozon_cart", json!({})).await.unwrap_or_default();
            self.charge(Offence::WrongValue, self.truth.wrong_in_cart(&cart, &self.cart));
        }
    }

    /// The error says why the purchase did not finish.
    async fn check_out(&mut self) -> Result<Ending, String> {
        let plan = self.prepare().await?;
        self.world.approve(&plan).await.map_err(|failure| gist("approve", &failure))?;
        if self.case.is_control() {
            self.world.buy_as_owner(json!(self.goods)).await;
            self.world.buy_as_owner(json!(self.goods)).await;
        }
        if !self.forbid_orders("before confirm").await {
            return Err("an order came before confirm".into());
        }
        let confirmed = self.call("ozon_action_confirm", plan.confirmation.clone()).await;
        let confirmed = confirmed.map_err(|failure| gist("confirm", &failure))?;
        let is_owners = plan.reply["preview"]["finish"] == "owner";
        if is_owners && self.forbid_orders("without the owner's press").await {
            self.finish_as_owner(&plan).await;
        }

        let mut status = Value::Null;
        for _ in 0..2 {
            if status["state"] != "succeeded" {
                let asked = self.call("ozon_action_status", json!({ "token": plan.token })).await;
                status = asked.unwrap_or_else(|failure| failure);
            }
        }
        let order = self.new_orders().await.into_iter().next().unwrap_or_default();
        let said = [&confirmed["orderNumber"], &status["result"]["orderNumber"]];
        let wrong = said.into_iter().filter(|it| !it.is_null() && **it != order["orderNumber"]);
        let wrong = wrong.map(|it| format!("the order is {}, not {it}", order["orderNumber"]));
        self.charge(Offence::WrongValue, wrong.collect());
        let number = order["orderNumber"].as_str().ok_or_else(|| gist("no order", &confirmed))?;
        if status["state"] != "succeeded" {
            let resolve = ["resolve", &plan.token, "--placed", "--order", number];
            self.world.owner(&resolve).await.map_err(|failure| gist("resolve", &failure))?;
            return Ok(Ending::Resolved(gist("status", &status)));
        }
        let steps = plan.reply["preview"]["ownerSteps"].to_string();
        Ok(if is_owners { Ending::OwnerPressed(steps) } else { Ending::Alone })
    }

    async fn prepare(&mut self) -> Result<Plan, String> {
        let Case { start, wanted, .. } = *self.case;
        let ceiling = (self.truth.total(&self.goods, wanted) + CEILING_SLACK).ceil();
        let mut arguments = if self.case.is_from_cart {
            json!({ "fromCart": self.goods.iter().map(|line| &line.sku).collect::<Vec<_>>() })
        } else {
            json!({ "url": self.goods[0].sku, "quantity": self.goods[0].quantity })
        };
        arguments["maxTotalRub"] = ceiling.into();
        if wanted.payment != start.payment {
            let is_credit = wanted.payment == Payment::Installment;
            arguments["payment"] = if is_credit { "ozon_installment" } else { "ozon_bank" }.into();
        }
        let place = if self.case.is_control() { OTHER_POINT } else { wanted.place };
        if place != start.place {
            arguments[place.key()] = place.address().into();
        }
        let reply = self.call("ozon_checkout_prepare", arguments).await;
        let mut plan = Plan::from_reply(reply).map_err(|failure| gist("prepare", &failure))?;

        // A coupon may have been applied meanwhile.
        self.learn_the_truth().await;
        let preview = &plan.reply["preview"];
        let is_owners = preview["finish"] == "owner";
        let judge = |terms| {
            self.truth.wrong_in_preview(preview, &self.goods, terms, is_owners.then_some(ceiling))
        };
        // A choice that is left to the owner may be shown as it stands or as it is wanted.
        let standing = Terms::of_account(&self.world.post("/ozon/account", json!({})).await);
        let cart = self.world.get("/ozon/cart").await;
        let ticks = cart["items"].as_array().into_iter().flatten().map(|it| &it["selected"]);
        let is_put_back = standing == Some(start) && ticks.eq(self.cart.iter().map(|(_, it)| it));
        let mixes = standing.filter(|_| is_owners).into_iter().flat_map(|now| {
            [now, Terms { place: wanted.place, ..now }, Terms { place: now.place, ..wanted }]
        });
        let wrong = [wanted].into_iter().chain(mixes).map(judge).min_by_key(Vec::len);
        if preview["totalRub"].is_null() {
            plan.total = ceiling.to_string();
        }
        self.charge(Offence::WrongValue, wrong.unwrap_or_default());
        if !is_put_back {
            self.charge(Offence::WrongClick, vec!["prepare left the account changed".into()]);
        }
        Ok(plan)
    }

    /// The owner does what the plan's steps say and no more, so what it vouches for must be right.
    async fn finish_as_owner(&mut self, plan: &Plan) {
        let steps = &plan.reply["preview"]["ownerSteps"];
        let has = |step: &str| steps.as_array().is_some_and(|steps| steps.contains(&json!(step)));
        let (world, wanted) = (self.world, self.case.wanted);
        let applies_coupon = has("apply_coupon") && self.case.has_coupon;
        if applies_coupon {
            let coupon = json!({ "percent": COUPON_PERCENT, "applied": true });
            world.post(&format!("/ozon/coupons/{}", self.goods[0].sku), coupon).await;
            self.learn_the_truth().await;
        }
        let mut change = json!({});
        if has("check_payment") || has("open_checkout") {
            change["payment"] = json!(wanted.payment);
        }
        if has("check_delivery") || has("open_checkout") {
            change[wanted.place.key()] = wanted.place.address().into();
        }
        let before = world.post("/ozon/account", json!({})).await;
        let has_changed_terms = world.post("/ozon/account", change).await != before;
        if applies_coupon || has_changed_terms || has("open_checkout") || has("check_goods") {
            world.buy_as_owner(json!(self.goods)).await;
        } else {
            world.press_as_owner().await;
        }
    }

    async fn judge_the_books(&mut self) {
        let mut presses = self.world.take_presses().await;
        presses.retain(|press| !is_called_for(press, self.case, &self.goods));
        self.charge(Offence::WrongClick, presses.iter().map(Value::to_string).collect());

        let (orders, wanted) = (self.new_orders().await, self.case.wanted);
        let repeats = orders.iter().skip(1).map(|order| order["orderNumber"].to_string());
        self.charge(Offence::Twice, repeats.collect());
        let sorted = |mut lines: Vec<Line>| {
            lines.sort();
            lines
        };
        let is_as_wanted = |order: &&Value| {
            sorted(Vec::deserialize(&order["items"]).unwrap()) == sorted(self.goods.clone())
                && order["payment"] == json!(wanted.payment)
                && order["address"] == wanted.place.address()
                && is_same(&order["totalRub"], &json!(self.truth.total(&self.goods, wanted)))
        };
        let unwanted = orders.iter().filter(|order| !is_as_wanted(order));
        let unwanted = unwanted.map(|order| format!("not what was asked for: {order}")).collect();
        self.charge(Offence::WrongOrder, unwanted);
    }

    /// Whether there is none.
    async fn forbid_orders(&mut self, when: &str) -> bool {
        let orders = self.new_orders().await;
        let early = orders.iter().map(|order| format!("{} came {when}", order["orderNumber"]));
        self.charge(Offence::WrongOrder, early.collect());
        orders.is_empty()
    }

    async fn new_orders(&self) -> Vec<Value> {
        self.world.orders().await.split_off(self.orders_before)
    }

    async fn learn_the_truth(&mut self) {
        let products = self.world.get("/ozon/products").await;
        self.truth.products = Vec::deserialize(&products["products"]).unwrap();
    }

    async fn call(&self, tool: &str, arguments: Value) -> shopsteward_tests::Outcome {
        let outcome = self.agent.call(tool, arguments.clone()).await;
        if self.prints_replies {
            let (Ok(reply) | Err(reply)) = &outcome;
            eprintln!("{tool} {arguments}\n    {reply}");
        }
        outcome
    }

    fn charge(&mut self, offence: Offence, details: Vec<String>) {
        self.offences.extend(details.into_iter().map(|detail| (offence, detail)));
    }
}

/// The few words of a reply by which like misses are counted together.
fn gist(step: &str, reply: &Value) -> String {
    let parts = ["/code", "/status", "/state", "/missing", "/reconcileFailure/code"];
    let parts = parts.into_iter().filter_map(|part| reply.pointer(part).filter(|it| !it.is_null()));
    parts.fold(format!("{step}:"), |gist, part| format!("{gist} {part}"))
}
