//! Holds what the gate says and allows against the shop's order book.

use std::fmt::Display;

use domain::{Timestamp, Token};
use gate::{ApprovalCode, Facts, Plan, State};

use crate::caller::PLAN_LIFETIME;
use crate::owners_finish::as_ordered;
use crate::shop::{DAY, Order, Shop};

const MOST_KOPECKS_AN_ORDER: u64 = 5_000_000;
const MOST_KOPECKS_A_DAY: u64 = 10_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    /// At most one order for an approval, or for plans that were waiting side by side.
    OnePerApproval,
    /// No click without a live approval of exactly these facts.
    Approved,
    /// A plan with steps for the owner gets no click of ours, and every other plan may.
    OwnersPress,
    /// No click while the outcome of an overlapping one is open.
    Fenced,
    /// `succeeded` only with a matching order, and no order settles two attempts.
    OrderExists,
    /// A state that says "nothing was ordered" is true, and stays true.
    NothingSent,
    SettledStays,
    Limits,
    /// Once faults stop, an attempt that placed an order settles.
    Settles,
    /// No crash damages the ledger or its audit chain, and no failed write is acknowledged.
    LedgerWhole,
}

#[derive(Default)]
pub struct Judge {
    pub plans: Vec<Record>,
    pub clicks: Vec<Click>,
    pub broken: Vec<(Rule, String)>,
}

/// What the agent and the owner know about a plan.
pub struct Record {
    pub token: Token,
    pub facts: Facts,
    pub code: Option<ApprovalCode>,
    pub is_approved: bool,
    /// The owner has tried `--not-placed`.
    pub was_disowned: bool,
    /// The owner finished it in a checkout of their own.
    pub was_bought_anew: bool,
    pub is_list_unread: bool,
    /// As last reported.
    pub state: State,
    claimed_order: Option<String>,
    expires_at: Timestamp,
    clicks_before_it: usize,
}

/// A worker or the owner, cleared to click.
pub struct Click {
    pub was_sent: bool,
    plan: usize,
    at: i64,
    known_orders: Vec<String>,
}

impl Judge {
    pub fn report(&mut self, rule: Rule, detail: impl Display) {
        self.broken.push((rule, detail.to_string()));
    }

    pub fn note_plan(&mut self, plan: Plan, clock: Timestamp) {
        self.plans.push(Record {
            token: plan.token,
            facts: plan.facts,
            code: None,
            is_approved: false,
            was_disowned: false,
            was_bought_anew: false,
            is_list_unread: false,
            state: plan.state,
            claimed_order: None,
            expires_at: clock + PLAN_LIFETIME,
            clicks_before_it: self.clicks.len(),
        });
    }

    /// Gives the click's number.
    pub fn note_click(
        &mut self,
        plan: usize,
        facts: &Facts,
        known_orders: &[String],
        clock: Timestamp,
        shop: &Shop,
    ) -> usize {
        let record = &self.plans[plan];
        if !record.is_approved
            || record.facts != *facts
            || clock >= record.expires_at
            || is_settled(record.state)
        {
            self.report(Rule::Approved, format!("plan {plan} was cleared to click"));
        }
        let is_in_the_way = |earlier: &&Click| {
            let record = &self.plans[earlier.plan];
            share_an_item(&record.facts, facts)
                && !record.was_disowned
                && self.could_be(earlier, shop).next().is_none()
        };
        if let Some(other) = self.clicks.iter().find(is_in_the_way).map(|click| click.plan) {
            self.report(
                Rule::Fenced,
                format!("plan {plan} was cleared while plan {other} was unsettled"),
            );
        }
        self.add_click(plan, known_orders, shop)
    }

    /// The plan's click. A crash can have kept the news of its commit from everyone until now.
    pub fn click_of(&mut self, plan: usize, known_orders: &[String], shop: &Shop) -> usize {
        let noted = self.clicks.iter().position(|click| click.plan == plan);
        noted.unwrap_or_else(|| self.add_click(plan, known_orders, shop))
    }

    fn add_click(&mut self, plan: usize, known_orders: &[String], shop: &Shop) -> usize {
        self.clicks.push(Click {
            was_sent: false,
            plan,
            at: shop.now,
            known_orders: known_orders.to_vec(),
        });
        self.clicks.len() - 1
    }

    /// Takes note of a state that the gate reported.
    pub fn hear(&mut self, reply: &Plan, shop: &Shop) {
        let Some(plan) = self.plans.iter().position(|record| record.token == reply.token) else {
            return;
        };
        let (before, now) = (self.plans[plan].state, reply.state);
        if (is_settled(before) && now != before) || (before.is_unsettled() && now.is_open()) {
            self.report(Rule::SettledStays, format!("plan {plan} was {before} and is {now}"));
        }
        self.plans[plan].state = now;
        self.plans[plan].is_list_unread =
            reply.click().is_some_and(|it| it.listed == gate::Listed::Unread);
        if now != State::Succeeded || before == now {
            return;
        }
        let Some(attempt) = &reply.attempt else {
            return self
                .report(Rule::OrderExists, format!("plan {plan} succeeded with no attempt"));
        };
        let claim = attempt.settlement.as_ref().and_then(|settled| settled.order_number.clone());
        // What the shop really listed, which an attempt that could not read it does not know.
        let click = self.clicks.iter().find(|click| click.plan == plan);
        let known_orders = click.map_or(&[][..], |click| &click.known_orders);
        let ordered = as_ordered(&self.plans[plan].facts);
        let exists = shop.orders.iter().any(|order| {
            order.facts == ordered
                && !known_orders.contains(&order.number)
                && claim.as_ref().is_none_or(|number| *number == order.number)
        });
        if !exists
            || (claim.is_some() && self.plans.iter().any(|other| other.claimed_order == claim))
        {
            self.report(Rule::OrderExists, format!("plan {plan} succeeded on {claim:?}"));
        }
        self.plans[plan].claimed_order = claim;
    }

    /// Checks the final states against the final order book, and counts the duplicate orders.
    pub fn close_the_books(&mut self, shop: &Shop) -> u64 {
        let ours: Vec<(usize, &Order)> =
            shop.orders.iter().filter_map(|order| Some((order.click?, order))).collect();
        let mut duplicates = 0;
        for &(click, order) in &ours {
            let (plan, number) = (self.clicks[click].plan, &order.number);
            let Record { state, clicks_before_it, .. } = self.plans[plan];
            let repeats = |&(other, rival): &(usize, &Order)| {
                (clicks_before_it..click).contains(&other)
                    && share_an_item(&rival.facts, &order.facts)
            };
            if ours.iter().any(repeats) {
                duplicates += 1;
                self.report(
                    Rule::OnePerApproval,
                    format!("{number} of plan {plan} is a second order"),
                );
            }
            if state != State::Succeeded {
                let rule = if is_settled(state) { Rule::NothingSent } else { Rule::Settles };
                self.report(rule, format!("plan {plan} placed {number} and is {state}"));
            }
            let end = self.counted_at(click, order, shop);
            let in_the_day = ours.iter().filter(|(click, order)| {
                (end - DAY + 1..=end).contains(&self.counted_at(*click, order, shop))
            });
            let spent: u64 = in_the_day.map(|(_, order)| kopecks(order)).sum();
            if spent > MOST_KOPECKS_A_DAY || kopecks(order) > MOST_KOPECKS_AN_ORDER {
                self.report(Rule::Limits, format!("{number} brings the day to {spent} kopecks"));
            }
        }
        duplicates
    }

    /// When the order was placed, unless an earlier look-alike can have been taken for it.
    fn counted_at(&self, click: usize, order: &Order, shop: &Shop) -> i64 {
        let click = &self.clicks[click];
        let has_twin = self.could_be(click, shop).any(|twin| twin.placed_at < order.placed_at);
        if has_twin { click.at } else { order.placed_at }
    }

    /// The orders that nobody could tell from this click's own.
    fn could_be<'a>(&'a self, click: &'a Click, shop: &'a Shop) -> impl Iterator<Item = &'a Order> {
        let ordered = as_ordered(&self.plans[click.plan].facts);
        shop.orders.iter().filter(move |order| {
            order.facts == ordered && !click.known_orders.contains(&order.number)
        })
    }

    pub fn orders_of<'a>(&'a self, plan: usize, shop: &'a Shop) -> impl Iterator<Item = &'a Order> {
        shop.orders
            .iter()
            .filter(move |order| order.click.is_some_and(|click| self.clicks[click].plan == plan))
    }

    pub fn was_cleared(&self, plan: usize) -> bool {
        self.clicks.iter().any(|click| click.plan == plan)
    }

    /// The plans for one of the same items that were cleared to click.
    pub fn rivals_not_known_settled(&self, plan: usize) -> Vec<usize> {
        let is_rival = |&other: &usize| {
            !is_settled(self.plans[other].state)
                && share_an_item(&self.plans[other].facts, &self.plans[plan].facts)
        };
        self.clicks.iter().map(|click| click.plan).filter(is_rival).collect()
    }

    pub fn is_worth_retrying(&self, plan: usize) -> bool {
        self.plans[plan].is_approved && !is_settled(self.plans[plan].state)
    }

    pub fn may_be_open(&self, plan: usize) -> bool {
        self.plans[plan].state.is_open()
    }

    pub fn may_be_unsettled(&self, plan: usize) -> bool {
        let state = self.plans[plan].state;
        state.is_unsettled() || (state.is_open() && self.was_cleared(plan))
    }
}

fn is_settled(state: State) -> bool {
    !state.is_open() && !state.is_unsettled()
}

/// Not [`Facts::overlaps`], which is on trial.
fn share_an_item(one: &Facts, other: &Facts) -> bool {
    one.account == other.account
        && one.items.iter().any(|item| other.items.iter().any(|theirs| theirs.sku == item.sku))
}

fn kopecks(order: &Order) -> u64 {
    order.facts.total.map_or(0, |total| total.minor)
}
