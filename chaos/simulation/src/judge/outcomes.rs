//! Which orders a plan may call its own, and which it must.
//!
//! Orders of the same goods at the same price differ in nothing but their time. Each allowance here
//! is a case that no reader of the shop's list could tell from a true one.

use gate::{Action, Payment, Plan, State};

use super::{Click, Judge, Record, Rule};
use crate::owner_steps::{as_ordered, is_owners};
use crate::shop::{DAY, MINUTE, MOST_LAG, Maker, Order, Shop, have_same_goods, share_an_item};

const WATCH: i64 = 20 * MINUTE;

impl Judge {
    pub(super) fn hear_success(
        &mut self,
        plan: usize,
        click: usize,
        reply: &Plan,
        is_news: bool,
        shop: &Shop,
    ) {
        let orders: Vec<(String, Payment)> = (reply.settlement().iter())
            .flat_map(|it| it.numbers().cloned().zip(it.payments()))
            .collect();
        for (number, payment) in &orders {
            let Some(order) = shop.order(number) else {
                self.report(
                    Rule::OrderExists,
                    format!("plan {plan} holds {number}, which is none"),
                );
                continue;
            };
            if self.plans[plan].orders.iter().all(|(known, _)| known != number) {
                self.check_claim(plan, click, order, shop);
            }
            if *payment != Payment::NotRead && !order.statuses.contains(payment) {
                self.report(Rule::PaymentTrue, format!("{number} never was {payment:?}"));
            }
        }
        if is_news {
            let held = orders.iter().filter_map(|(number, _)| shop.order(number));
            let first = held.chain(self.orders_of(plan, shop)).map(|order| order.placed_at).min();
            match first {
                Some(at) => {
                    self.plans[plan].succeeded_within = (at.max(self.clicks[click].at), shop.now);
                }
                None => self.report(Rule::OrderExists, format!("plan {plan} succeeded on nothing")),
            }
        }
        self.plans[plan].orders = orders;
    }

    fn check_claim(&mut self, plan: usize, click: usize, order: &Order, shop: &Shop) {
        if order.click() == Some(click) {
            return;
        }
        let Click { at, closed_at, ref listed, .. } = self.clicks[click];
        let is_spare = |it: &Order| it.facts == order.facts && !matches!(it.maker, Maker::Click(_));
        let is_late = order.placed_at > closed_at.unwrap_or(i64::MAX).min(at + DAY);
        // Nothing waits for the order of an attempt that is over a day old.
        let is_stray = self.clock.untraceable > 0
            || order.click().is_some_and(|its| shop.now - self.clicks[its].at > DAY);
        let rule = if order.facts != as_ordered(&self.plans[plan].facts)
            || listed.contains(&order.number)
        {
            Rule::OrderExists
        } else if is_late && !self.clock.was_set_back {
            Rule::NotLongAfter
        } else if !shop.orders.iter().any(is_spare) && !is_stray {
            Rule::NotAnothers
        } else {
            return;
        };
        self.report(rule, format!("plan {plan} took {}", order.number));
    }

    pub fn note_look(&mut self, plan: usize, shop: &Shop) {
        for click in self.clicks.iter_mut().filter(|click| click.plan == plan) {
            click.first_look.get_or_insert(shop.now);
        }
    }

    /// After a look that could read everything, and that was answered.
    pub fn check_look(&mut self, plan: usize, shop: &Shop) {
        let record = &self.plans[plan];
        let Some(click) = record.click.map(|click| &mut self.clicks[click]) else { return };
        let is_over = shop.now - *click.first_answered_look.get_or_insert(shop.now) >= WATCH;
        let has_news = shop.listed(&record.facts.account).any(|order| {
            share_an_item(&order.facts, &record.facts) && !click.listed.contains(&order.number)
        });
        if is_over && !has_news && record.state == State::Unknown && !is_owners(&record.facts) {
            click.closed_at.get_or_insert(shop.now);
        }
        if self.look_alikes(plan).count() == 1 && self.came_in_time(plan, shop) {
            let is_untold = |order: &&Order| order.listed_at <= shop.now && self.is_untold(order);
            let untold = self.orders_of(plan, shop).find(is_untold).map(|it| it.number.clone());
            if let Some(number) = untold {
                let is_settled = self.plans[plan].state == State::Succeeded;
                let rule = if is_settled { Rule::DuplicatesReported } else { Rule::Settles };
                self.report(rule, format!("a look for plan {plan} passed over {number}"));
            }
        }
    }

    pub fn check_settled_alone(&mut self, shop: &Shop) {
        let is_stuck = |&plan: &usize| {
            self.plans[plan].state.is_unsettled()
                && self.orders_of(plan, shop).any(|order| self.is_untold(order))
                && self.came_in_time(plan, shop)
                && !self.clock.was_set_back
                // Its order could be one more of a look-alike that has made several.
                && self.look_alikes(plan).all(|(_, click)| self.plans[click.plan].orders.len() < 2)
        };
        if let Some(plan) = (0..self.plans.len()).find(is_stuck) {
            self.report(Rule::Settles, format!("plan {plan} has an order and is unsettled"));
        }
    }

    pub(super) fn check_all_are_reported(&mut self, shop: &Shop) {
        for order in &shop.orders {
            let Some(plan) = order.click().map(|click| self.clicks[click].plan) else { continue };
            if self.is_untold(order) && self.came_in_time(plan, shop) {
                self.report(Rule::DuplicatesReported, format!("no plan names {}", order.number));
            }
        }
    }

    /// `outstanding` is what the gate puts before the owner or goes on watching.
    pub fn check_needs_owner(&mut self, outstanding: &[Plan], shop: &Shop) {
        for plan in 0..self.plans.len() {
            let record = &self.plans[plan];
            let own = record.orders.iter().filter_map(|(number, _)| shop.order(number));
            let standing =
                own.filter(|it| it.click().is_some() && it.payment() != Payment::Cancelled);
            let is_shown =
                outstanding.iter().any(|it| it.token == record.token && it.needs_owner());
            // To say "placed" of a plan that has succeeded is to acknowledge its duplicates.
            if standing.count() > 1 && !is_shown && !record.was_declared {
                self.report(
                    Rule::DuplicatesReported,
                    format!("plan {plan} is not before the owner"),
                );
            }
        }
    }

    /// The gate has just been given the statuses of these orders.
    pub fn check_statuses_are_fresh(&mut self, numbers: &[String], shop: &Shop) {
        let is_stale = |(number, told): &&(String, Payment)| {
            let shown = shop.order(number).map(Order::payment).filter(|_| numbers.contains(number));
            shown.is_some_and(|shown| shown != Payment::NotRead && shown != *told)
        };
        if let Some((number, told)) =
            self.plans.iter().flat_map(|it| &it.orders).find(is_stale).cloned()
        {
            self.report(Rule::PaymentTrue, format!("{number} is still said to be {told:?}"));
        }
    }

    pub fn has_untold_order(&self, shop: &Shop) -> bool {
        shop.orders.iter().any(|order| order.click().is_some() && self.is_untold(order))
    }

    fn is_untold(&self, order: &Order) -> bool {
        order.facts.action == Action::Checkout
            && self.holder(&order.number).is_none()
            && !self.shown_to_owner.contains(&order.number)
    }

    /// The clicks whose orders would look like the plan's, its own among them.
    fn look_alikes(&self, plan: usize) -> impl Iterator<Item = (usize, &Click)> {
        self.clicks.iter().enumerate().filter(move |(_, click)| {
            have_same_goods(&self.plans[click.plan].facts, &self.plans[plan].facts)
        })
    }

    /// Whether the gate is to find the plan's orders by itself. For it and its look-alikes, the
    /// list was read before the click, the click is under an hour old by any clock (a day, once it is
    /// settled or if it is the owner's), and each order was booked
    /// within the settling time of the first look or of the owner's press.
    fn came_in_time(&self, plan: usize, shop: &Shop) -> bool {
        self.clock.untraceable == 0
            && self.look_alikes(plan).all(|(number, click)| {
                let start = click.first_look.map(|look| look.max(click.pressed_at.unwrap_or(look)));
                let mut orders = shop.orders.iter().filter(|order| order.click() == Some(number));
                let Record { state, facts, .. } = &self.plans[click.plan];
                let time =
                    if state.is_unsettled() && !is_owners(facts) { 60 * MINUTE } else { DAY };
                click.is_list_read
                    && shop.now - click.at + self.clock.skipped < time
                    && orders
                        .all(|order| start.is_none_or(|start| order.placed_at <= start + MOST_LAG))
            })
    }
}
