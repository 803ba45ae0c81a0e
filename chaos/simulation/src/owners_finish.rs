//! A plan that the owner finishes: at once, late, after a crash, or never.

use domain::{Currency, Money};
use fastrand::Rng;
use gate::{Facts, OwnerStep};

use crate::fault::Operation;
use crate::history::History;
use crate::judge::Judge;
use crate::shop::Maker;
use crate::summary::Case;

/// How far a ceiling is above what the goods cost.
const SLACK_KOPECKS: u64 = 300_000;

/// The basket on a page with an unknown button, and perhaps a total that cannot be read.
pub fn left_to_owner(basket: Facts, rng: &mut Rng) -> Facts {
    if rng.bool() {
        return Facts { owner_steps: vec![OwnerStep::PressButton], ..basket };
    }
    Facts {
        total: basket.total.map(|total| Money::new(total.minor + SLACK_KOPECKS, Currency::RUB)),
        is_total_a_ceiling: true,
        owner_steps: vec![OwnerStep::CheckTotal, OwnerStep::PressButton],
        ..basket
    }
}

/// Not [`Facts::finish`], which is on trial.
pub fn is_owners(facts: &Facts) -> bool {
    !facts.owner_steps.is_empty()
}

/// The order that a plan makes: the shop knows nothing of steps and ceilings.
pub fn as_ordered(plan: &Facts) -> Facts {
    let slack = if plan.is_total_a_ceiling { SLACK_KOPECKS } else { 0 };
    Facts {
        total: plan.total.map(|total| Money::new(total.minor - slack, total.currency)),
        is_total_a_ceiling: false,
        owner_steps: Vec::new(),
        ..plan.clone()
    }
}

impl History {
    pub fn finish_a_plan(&mut self) -> Option<()> {
        let waits = |judge: &Judge, plan: usize| {
            is_owners(&judge.plans[plan].facts) && judge.is_worth_retrying(plan)
        };
        self.pick_plan(waits).and_then(|plan| self.press_as_owner(plan))
    }

    /// The owner presses once, and only for an attempt that the gate says is waiting.
    pub fn press_as_owner(&mut self, plan: usize) -> Option<()> {
        let (token, facts) =
            (self.judge.plans[plan].token.clone(), self.judge.plans[plan].facts.clone());
        if !is_owners(&facts) {
            return None;
        }
        let reply = self.ask(Operation::Status, plan, |gate, _| gate.plan(&token))?;
        let record = &self.judge.plans[plan];
        let click = record.click.filter(|_| reply.state.is_unsettled() && !record.was_disowned)?;
        if std::mem::replace(&mut self.judge.clicks[click].was_sent, true) {
            return None;
        }
        self.count(Case::OwnerPressed);
        let tab = self.judge.clicks[click].tab.clone();
        if self.shop.has_tab(&tab) {
            self.note(format_args!("the owner presses for plan {plan} in {tab}"));
            self.judge.clicks[click].pressed_at = Some(self.shop.now);
            self.shop.submit(&tab, &facts, click, &mut self.rng);
        } else {
            self.note(format_args!("the window is gone, so the owner checks plan {plan} out anew"));
            self.judge.plans[plan].was_bought_anew = true;
            self.shop.place(&facts, Maker::Click(click), &mut self.rng);
        }
        Some(())
    }
}
