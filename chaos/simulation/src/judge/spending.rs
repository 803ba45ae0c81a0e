//! What must count against the limits, and what may.

use gate::{Payment, State};

use super::{Judge, Record, Rule};
use crate::shop::{DAY, Shop, kopecks};

const MOST_KOPECKS_AN_ORDER: u64 = 5_000_000;
const MOST_KOPECKS_A_DAY: u64 = 10_000_000;

impl Judge {
    /// Call it when every attempt has just been heard.
    pub fn check_books(&mut self, spent: u64, shop: &Shop) {
        let (least, most) = self.spent(shop);
        if spent < least {
            self.report(Rule::Counted, format!("{spent} kopecks count, and {least} must"));
        } else if spent > most {
            self.report(Rule::Released, format!("{spent} kopecks count, and only {most} may"));
        }
        let held: Vec<_> = self.plans.iter().flat_map(|it| &it.orders).map(|it| &it.0).collect();
        let twice = (0..held.len()).find(|&place| held[..place].contains(&held[place]));
        if let Some(number) = twice.map(|place| held[place].clone()) {
            self.report(Rule::OrderExists, format!("{number} is held twice"));
        }
    }

    pub(super) fn check_limits(&mut self, plan: usize, shop: &Shop) {
        let (least, _) = self.spent(shop);
        if least > MOST_KOPECKS_A_DAY || kopecks(&self.plans[plan].facts) > MOST_KOPECKS_AN_ORDER {
            self.report(Rule::Limits, format!("plan {plan} brings the day to {least} kopecks"));
        }
    }

    /// The least and the most that can count now.
    fn spent(&self, shop: &Shop) -> (u64, u64) {
        let each = (0..self.plans.len()).map(|plan| self.spent_on(plan, shop));
        each.fold((0, 0), |(least, most), (lower, upper)| (least + lower, most + upper))
    }

    fn spent_on(&self, plan: usize, shop: &Shop) -> (u64, u64) {
        let Record { facts, state, orders, click, succeeded_within: (earliest, latest), .. } =
            &self.plans[plan];
        let total = kopecks(facts);
        match state {
            State::Succeeded => {}
            State::NotPlaced => return (0, 0),
            _ => return click.map_or((0, 0), |_| (total, total)),
        }
        let (mut least, mut most) = (0, 0);
        if orders.is_empty() {
            least = self.orders_of(plan, shop).next().map_or(0, |order| kopecks(&order.facts));
            most = least.max(total);
        }
        for (number, told) in orders {
            let Some(order) = shop.order(number) else { continue };
            least += u64::from(order.payment() != Payment::Cancelled) * kopecks(&order.facts);
            most += u64::from(*told != Payment::Cancelled) * total;
        }
        let must_count = shop.now - earliest + self.clock.untraceable < DAY;
        let may_count = shop.now - latest <= DAY || self.clock.was_set_back;
        (u64::from(must_count) * least, u64::from(may_count) * most)
    }
}
