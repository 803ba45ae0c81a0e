//! Why the gate refuses, with the data from which the agent's message and the owner's are made.

mod owner;
mod plan;
mod settle;

use jiff::SignedDuration;

pub use self::owner::OwnerRefusal;
pub use self::plan::PlanRefusal;
pub use self::settle::SettleRefusal;

/// The time until another try can succeed. It is shown as minutes and seconds, such as `9:05`.
#[derive(Clone, Copy, Debug, derive_more::Display, PartialEq)]
#[display("{}:{:02}", seconds / 60, seconds % 60)]
pub struct Wait {
    pub seconds: i64,
}

impl Wait {
    /// `None` when no time is left.
    pub(crate) fn of(left: SignedDuration) -> Option<Self> {
        left.is_positive().then(|| Self { seconds: left.as_secs() + 1 })
    }
}
