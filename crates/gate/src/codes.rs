//! The gate's refusals.

use domain::{Code, Failure, Token};
pub use ledger::{LEDGER_DAMAGED, LEDGER_UNAVAILABLE};
use ledger::{Plan, State};

pub const ACCOUNT_CHANGED: Code = Code::new("account_changed");
pub const ACCOUNT_IN_OTHER_HOME: Code = Code::new("account_in_other_home");
pub const ACTION_ALREADY_ATTEMPTED: Code = Code::new("action_already_attempted");
pub const ADDRESS_NOT_ALLOWED: Code = Code::new("address_not_allowed");
pub const APPROVAL_REQUIRED: Code = Code::new("approval_required");
pub const CANNOT_SETTLE: Code = Code::new("cannot_settle");
pub const CONFIRMATION_EXPIRED: Code = Code::new("confirmation_expired");
pub const CONFIRMATION_MISSING: Code = Code::new("confirmation_missing");
pub const GATE_SHUT: Code = Code::new("gate_shut");
pub const INVALID_CONFIRMATION: Code = Code::new("invalid_confirmation");
pub const LIMIT_EXCEEDED: Code = Code::new("limit_exceeded");
pub const ORDERED_MEANWHILE: Code = Code::new("ordered_meanwhile");
pub const OWNER_EXISTS: Code = Code::new("owner_exists");
pub const OWNER_LOCKED: Code = Code::new("owner_locked");
pub const OWNER_NOT_SET: Code = Code::new("owner_not_set");
pub const PLAN_CLOSED: Code = Code::new("plan_closed");
pub const PREVIEW_CHANGED: Code = Code::new("preview_changed");
pub const PREVIOUS_ACTION_UNRESOLVED: Code = Code::new("previous_action_unresolved");
pub const STORE_NOT_ALLOWED: Code = Code::new("store_not_allowed");
pub const TOTAL_MISMATCH: Code = Code::new("total_mismatch");
pub const UNEXPECTED_ORDER: Code = Code::new("unexpected_order");
pub const WRONG_CODE: Code = Code::new("wrong_code");
pub const WRONG_PASSPHRASE: Code = Code::new("wrong_passphrase");

/// Why a plan that is no longer open cannot be approved or confirmed.
pub fn closed(plan: &Plan) -> Failure {
    let (state, reason) = (plan.state, plan.reason.as_deref().unwrap_or_default());
    if plan.attempt.is_some() {
        ACTION_ALREADY_ATTEMPTED
            .because(format!("This plan was already attempted. Its state is {state}."))
    } else if state == State::Expired {
        CONFIRMATION_EXPIRED
            .because("This plan has expired and nothing was sent. Prepare a new one.")
    } else {
        PLAN_CLOSED.because(format!("This plan is {state}, and nothing was sent for it. {reason}"))
    }
}

pub fn approval_required(token: &Token) -> Failure {
    APPROVAL_REQUIRED
        .because(format!(
            "The owner has not approved this plan, so nothing was sent. Ask them to approve it \
             in their panel or with `shopsteward owner approve {token}` in their own terminal, or to \
             read you the code that they can get there. Then confirm again."
        ))
        .requiring("owner_approval")
}

pub fn account_changed() -> Failure {
    ACCOUNT_CHANGED.because(
        "The browser is signed in to another account than the one that this plan was made for.",
    )
}

pub fn preview_changed(what: &str) -> Failure {
    PREVIEW_CHANGED.because(format!(
        "The site no longer shows what the owner approved: {what}. Nothing was sent. Prepare a new plan."
    ))
}

pub fn owner_exists() -> Failure {
    OWNER_EXISTS.because(
        "A passphrase is already set. Change it with `shopsteward owner passphrase`, or run \
         `shopsteward owner reset` if it is forgotten.",
    )
}
