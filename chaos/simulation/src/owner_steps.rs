//! The facts of a plan that has steps for the owner.

use domain::{Currency, Money};
use fastrand::Rng;
use gate::{Facts, OwnerStep};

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
