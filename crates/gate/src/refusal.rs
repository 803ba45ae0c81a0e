//! Why the gate refuses, with the data from which the agent's message and the owner's are made.

mod owner;
mod plan;
mod settle;

use std::fmt;

use jiff::SignedDuration;

pub use self::owner::OwnerRefusal;
pub use self::plan::PlanRefusal;
pub use self::settle::SettleRefusal;

/// The time until another try can succeed. It is shown as minutes and seconds, such as `9:05`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wait {
    pub seconds: i64,
}

impl Wait {
    /// `None` when no time is left.
    pub(crate) fn of(left: SignedDuration) -> Option<Self> {
        left.is_positive().then(|| Self { seconds: left.as_secs() + 1 })
    }
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{:02}", self.seconds / 60, self.seconds % 60)
    }
}
