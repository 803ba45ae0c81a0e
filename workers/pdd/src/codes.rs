//! The error codes of the Pinduoduo tools, which are all upper case.

use domain::{Code, Failure};

use crate::failure::SiteFailure;

pub const TIMEOUT: Code = Code::new("TIMEOUT");
pub const VALIDATION_FAILED: Code = Code::new("VALIDATION_FAILED");

/// Puts a shared failure into these codes.
pub(crate) fn translate(failure: Failure) -> Failure {
    if failure.code == Code::INVALID_REQUEST {
        return Failure { code: VALIDATION_FAILED, ..failure };
    }
    let failure = Failure { code: failure.code.to_uppercase(), ..failure };
    if failure.code == TIMEOUT { failure.requiring("reopen_browser") } else { failure }
}

/// `problem` is a clause, such as "the pager is missing".
pub(crate) fn page_changed(problem: &str) -> Failure {
    SiteFailure::PageChanged { problem: problem.to_owned() }.into()
}

pub(crate) fn too_slow() -> Failure {
    TIMEOUT.because("The shop's page did not finish loading. Call pdd_profile_use, then try again.")
}
