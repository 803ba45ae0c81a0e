//! Why a checkout or another act did not become ready.

use domain::Failure;
use gate::codes::UNEXPECTED_ORDER;
use gate::driver::Unread;
use schemars::JsonSchema;
use serde::Serialize;

pub enum Stop {
    Incomplete(Shortfall),
    Failed(Failure),
}

/// The site answered, but not with what was asked for.
#[derive(Debug)]
pub struct Shortfall {
    pub missing: &'static str,
    pub reason: String,
    /// What could be asked for instead.
    pub choices: Vec<Choice>,
    /// The page is not one that we know, so only the owner can go on with it.
    pub is_unrecognised: bool,
}

/// A payment, an address, a product or a form's option, as the page words it.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Choice {
    pub label: String,
    pub selected: bool,
}

impl Shortfall {
    pub fn new(missing: &'static str, reason: impl Into<String>) -> Self {
        Self { missing, reason: reason.into(), choices: Vec::new(), is_unrecognised: false }
    }
}

impl Stop {
    pub fn incomplete(missing: &'static str, reason: impl Into<String>) -> Self {
        Shortfall::new(missing, reason).into()
    }

    pub fn choose(missing: &'static str, reason: impl Into<String>, choices: Vec<Choice>) -> Self {
        Shortfall { choices, ..Shortfall::new(missing, reason) }.into()
    }

    pub fn unrecognised(missing: &'static str, reason: impl Into<String>) -> Self {
        Shortfall { is_unrecognised: true, ..Shortfall::new(missing, reason) }.into()
    }
}

impl From<Shortfall> for Stop {
    fn from(shortfall: Shortfall) -> Self {
        Self::Incomplete(shortfall)
    }
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

/// What stops a confirm where prepare got through means that the site has changed.
impl From<Stop> for Unread {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Incomplete(shortfall) => Self::changed(&shortfall.reason),
            Stop::Failed(failure) if failure.is(&UNEXPECTED_ORDER) => Self::Changed(failure),
            Stop::Failed(failure) if failure.is(&media::codes::UPLOAD_FORBIDDEN) => {
                Self::changed("a file has changed or is gone")
            }
            Stop::Failed(failure) => failure.into(),
        }
    }
}
