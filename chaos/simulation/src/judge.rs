//! Holds what the gate says and allows against the shop's order book and the true time.

mod clock;
mod outcomes;
mod spending;

use std::fmt::Display;
use std::time::Duration;

use domain::{Timestamp, Token};
use gate::{Action, ApprovalCode, Facts, Payment, Plan, State};

use self::clock::ClockRecord;
use crate::owner_steps::is_owners;
use crate::shop::{MOST_LAG, Maker, Order, Shop, share_an_item};

pub const PLAN_LIFETIME: Duration = Duration::from_mins(15);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// At most one click that orders, for an approval or for plans that were waiting side by side.
    OnePerApproval,
    /// No click without a live approval of exactly these facts.
    Approved,
    /// A plan with steps for the owner gets no click of ours, and every other plan may.
    OwnersPress,
    /// No click while the outcome of an overlapping one is open.
    Fenced,
    /// A plan holds only orders that match it and are new since its click, and no two hold the same.
    OrderExists,
    /// No plan takes the order of another's click, unless a further one looks the same.
    NotAnothers,
    /// No plan takes an order that was made when its own could no longer come.
    NotLongAfter,
    /// The further orders of a resent click are named, and put before the owner.
    DuplicatesReported,
    /// A plan tells no status of its order but one that the shop showed, and keeps up with the list.
    PaymentTrue,
    /// A state that says "nothing was ordered" is true, and stays true.
    NothingSent,
    /// "Not placed" is taken only a real settling time after the tab was closed.
    SettlingTime,
    /// Once faults stop, the owner's true answer settles any attempt.
    TrueAnswerPasses,
    /// A click that is known not to have been made leaves no fence.
    Freed,
    SettledStays,
    /// No click takes the day's orders over the limit.
    Limits,
    /// Every attempt and every order that is not cancelled counts, for 24 real hours.
    Counted,
    /// Nothing else does.
    Released,
    /// After a Buy now that ordered, no checkout opens until the owner resumes.
    Stopped,
    /// Once faults stop, an attempt whose order came in time settles without the owner.
    Settles,
    /// No crash damages the ledger or its audit chain, and no failed write is acknowledged.
    LedgerWhole,
}

#[derive(Default)]
pub struct Judge {
    pub plans: Vec<Record>,
    pub clicks: Vec<Click>,
    pub clock: ClockRecord,
    /// Of the gate.
    restarts: u32,
    pub is_stop_due: bool,
    /// The orders that the gate had the owner look at.
    pub shown_to_owner: Vec<String>,
    pub broken: Vec<(Rule, String)>,
}

/// What the agent and the owner know about a plan.
pub struct Record {
    pub token: Token,
    pub facts: Facts,
    pub code: Option<ApprovalCode>,
    pub is_approved: bool,
    /// The owner has tried `--placed` with no number.
    pub was_declared: bool,
    /// The owner has tried `--not-placed`.
    pub was_disowned: bool,
    /// The owner finished it in a checkout of their own.
    pub was_bought_anew: bool,
    /// The one for which it was cleared.
    pub click: Option<usize>,
    /// As last reported.
    pub state: State,
    /// As last reported: its own, and then its duplicates.
    pub orders: Vec<(String, Payment)>,
    /// The earliest and the latest true time at which it can have been found to have succeeded.
    succeeded_within: (i64, i64),
    expires_at: Timestamp,
    clicks_before_it: usize,
}

/// A try at being cleared to click, by a worker or for the owner.
#[derive(Default)]
pub struct Click {
    pub plan: usize,
    pub tab: String,
    pub was_sent: bool,
    pub was_given_back: bool,
    /// When the owner pressed in its tab.
    pub pressed_at: Option<i64>,
    is_cleared: bool,
    at: i64,
    restarts: u32,
    /// What the shop listed, whether or not that could be read.
    listed: Vec<String>,
    is_list_read: bool,
    first_look: Option<i64>,
    first_answered_look: Option<i64>,
    /// A look then showed that all had had its time, and that nothing had come.
    closed_at: Option<i64>,
}

impl Judge {
    pub fn report(&mut self, rule: Rule, detail: impl Display) {
        self.broken.push((rule, detail.to_string()));
    }

    pub fn note_plan(&mut self, plan: Plan) {
        self.plans.push(Record {
            token: plan.token,
            facts: plan.facts,
            code: None,
            is_approved: false,
            was_declared: false,
            was_disowned: false,
            was_bought_anew: false,
            click: None,
            state: plan.state,
            orders: Vec::new(),
            succeeded_within: (0, 0),
            expires_at: plan.created_at + PLAN_LIFETIME,
            clicks_before_it: self.clicks.len(),
        });
    }

    pub fn note_restart(&mut self) {
        self.restarts += 1;
    }

    pub fn note_entry(&mut self) {
        if self.is_stop_due {
            self.report(Rule::Stopped, "Buy now was pressed again");
        }
    }

    /// Gives the click's number.
    pub fn note_try(
        &mut self,
        plan: usize,
        tab: &str,
        listed: &[String],
        is_list_read: bool,
        shop: &Shop,
    ) -> usize {
        let (tab, listed, at, restarts) =
            (tab.to_owned(), listed.to_vec(), shop.now, self.restarts);
        self.clicks.push(Click {
            plan,
            tab,
            at,
            restarts,
            listed,
            is_list_read,
            ..Click::default()
        });
        self.clicks.len() - 1
    }

    pub fn note_cleared(&mut self, click: usize, facts: &Facts, now: Timestamp) {
        let plan = self.clicks[click].plan;
        let record = &mut self.plans[plan];
        let is_first = record.click.replace(click).is_none();
        let is_live = is_first && now < record.expires_at && record.state.is_open();
        if !record.is_approved || record.facts != *facts || !is_live {
            self.report(Rule::Approved, format!("plan {plan} was cleared to click"));
        }
        if self.is_stop_due && facts.action == Action::Checkout {
            self.report(Rule::Stopped, format!("plan {plan} was cleared to click"));
        }
        self.clicks[click].is_cleared = true;
    }

    /// Call it when every attempt has just been heard.
    pub fn check_clearance(&mut self, click: usize, shop: &Shop) {
        let plan = self.clicks[click].plan;
        let is_in_the_way = |&(other, rival): &(usize, &Click)| {
            let record = &self.plans[rival.plan];
            other != click
                && rival.is_cleared
                && !is_settled(record.state)
                && share_an_item(&record.facts, &self.plans[plan].facts)
        };
        if let Some(rival) = self.clicks.iter().enumerate().find(is_in_the_way).map(|it| it.1.plan)
        {
            self.report(
                Rule::Fenced,
                format!("plan {plan} was cleared before plan {rival} settled"),
            );
        }
        self.check_limits(plan, shop);
    }

    /// Takes note of a plan as the gate reported it.
    pub fn hear(&mut self, reply: &Plan, shop: &Shop) {
        let Some(plan) = self.find(&reply.token) else { return };
        let (before, now) =
            (std::mem::replace(&mut self.plans[plan].state, reply.state), reply.state);
        if (is_settled(before) && now != before) || (before.is_unsettled() && now.is_open()) {
            self.report(Rule::SettledStays, format!("plan {plan} was {before} and is {now}"));
        }
        // A crash can have kept the news of its commit from everyone until now.
        if reply.attempt.is_some() && self.plans[plan].click.is_none() {
            let is_it =
                |it: &Click| it.plan == plan && reply.click().is_none_or(|c| c.tab == it.tab);
            self.plans[plan].click = self.clicks.iter().rposition(is_it);
        }
        let Some(click) = self.plans[plan].click else {
            if reply.attempt.is_some() || now == State::Succeeded {
                self.report(
                    Rule::Approved,
                    format!("plan {plan} is {now}, and was never confirmed"),
                );
            }
            return;
        };
        self.clicks[click].is_cleared = true;
        let Click { was_given_back, restarts, was_sent, ref tab, .. } = self.clicks[click];
        let has_settled = shop.closed_at(tab).is_some_and(|at| shop.now - at >= MOST_LAG);
        let could_order = reply.click().is_some() && (was_sent || is_owners(&reply.facts));
        if now == State::NotPlaced && before != now && could_order && !has_settled {
            self.report(Rule::SettlingTime, format!("plan {plan} is not placed too soon"));
        }
        if was_given_back && restarts == self.restarts && now != State::NotPlaced {
            self.report(Rule::Freed, format!("nothing was sent for plan {plan}, which is {now}"));
        }
        if now == State::Succeeded {
            self.hear_success(plan, click, reply, before != now, shop);
        }
    }

    /// Checks the final states against the final order book.
    pub fn close_the_books(&mut self, shop: &Shop) {
        let first = |order| match order {
            &Order { maker: Maker::Click(click), .. } => Some((click, order)),
            _ => None,
        };
        let ours: Vec<(usize, &Order)> = shop.orders.iter().filter_map(first).collect();
        for &(click, order) in &ours {
            let (plan, number) = (self.clicks[click].plan, &order.number);
            let Record { state, clicks_before_it, .. } = self.plans[plan];
            let repeats = |&(other, rival): &(usize, &Order)| {
                (clicks_before_it..click).contains(&other)
                    && share_an_item(&rival.facts, &order.facts)
            };
            if ours.iter().any(repeats) {
                self.report(
                    Rule::OnePerApproval,
                    format!("{number} of plan {plan} is a second order"),
                );
            }
            if state != State::Succeeded && !state.is_unsettled() {
                self.report(
                    Rule::NothingSent,
                    format!("plan {plan} placed {number} and is {state}"),
                );
            }
        }
        if let Some(plan) = self.plans.iter().position(|record| record.state.is_unsettled()) {
            self.report(Rule::TrueAnswerPasses, format!("plan {plan} could not be settled"));
        }
        self.check_all_are_reported(shop);
    }

    pub fn find(&self, token: &Token) -> Option<usize> {
        self.plans.iter().position(|record| record.token == *token)
    }

    /// The plan that is said to have made this order.
    pub fn holder(&self, number: &str) -> Option<usize> {
        self.plans.iter().position(|record| record.orders.iter().any(|(held, _)| held == number))
    }

    pub fn orders_of<'a>(&'a self, plan: usize, shop: &'a Shop) -> impl Iterator<Item = &'a Order> {
        let is_its = move |click: usize| self.clicks[click].plan == plan;
        shop.orders.iter().filter(move |order| order.click().is_some_and(is_its))
    }

    pub fn was_cleared(&self, plan: usize) -> bool {
        self.plans[plan].click.is_some() && self.plans[plan].facts.action == Action::Checkout
    }

    pub fn is_worth_retrying(&self, plan: usize) -> bool {
        self.plans[plan].is_approved && !is_settled(self.plans[plan].state)
    }

    pub fn may_be_open(&self, plan: usize) -> bool {
        self.plans[plan].state.is_open()
    }

    pub fn may_be_unsettled(&self, plan: usize) -> bool {
        self.plans[plan].state.is_unsettled()
    }

    /// It is unsettled, or has no order to its name.
    pub fn waits_for_owner(&self, plan: usize) -> bool {
        let Record { state, orders, .. } = &self.plans[plan];
        state.is_unsettled()
            || (*state == State::Succeeded && orders.is_empty() && self.was_cleared(plan))
    }
}

fn is_settled(state: State) -> bool {
    !state.is_open() && !state.is_unsettled()
}
