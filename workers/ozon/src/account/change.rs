//! What every reversible tool says about its change.

use domain::{Code, ProfileId, Result, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;
use tool::Context;

use super::profile;
use super::screen::SaveFlag;
use crate::codes::REASONS;
use crate::lists::tools::Target;
use crate::page::{Visit, reply};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub status: Status,
    action: &'static str,
    state_verified: bool,
    missing: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Code>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reconcile: Option<VerifyingCall>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instruction: Option<&'static str>,
    #[schemars(with = "String")]
    observed_at: Timestamp,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Preview,
    Applied,
    AlreadyPresent,
    PrepareIncomplete,
    Unverified,
}

/// The read that shows whether a change went through.
#[derive(Serialize, JsonSchema)]
pub struct VerifyingCall {
    pub tool: &'static str,
    pub arguments: Arguments,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Arguments {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<Target>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile_id: Option<ProfileId>,
}

impl Report {
    pub fn preview(action: &'static str) -> Self {
        let instruction =
            "Nothing was changed. Repeat with apply=true if the owner asked for this.";
        Self { instruction: Some(instruction), ..Self::new(action, Status::Preview) }
    }

    fn new(action: &'static str, status: Status) -> Self {
        Self {
            status,
            action,
            state_verified: matches!(status, Status::Applied | Status::AlreadyPresent),
            missing: Vec::new(),
            reason: None,
            reconcile: None,
            instruction: None,
            observed_at: reply::now(),
        }
    }
}

/// Runs a change whose `work` succeeds only on what it has read back.
///
/// Once anything may have been saved, no failure is an error, not even a time-out: an error would
/// say that nothing happened.
pub async fn apply<T, Work>(
    context: &Context,
    action: &'static str,
    reconcile: VerifyingCall,
    work: impl FnOnce(Visit, SaveFlag) -> Work + Send + 'static,
) -> Result<(Report, Option<T>)>
where
    T: Send + 'static,
    Work: Future<Output = Result<T>> + Send + 'static,
{
    let profile = profile::choose(&context.profiles, reconcile.arguments.profile_id.clone())?;
    let save_flag = SaveFlag::default();
    let own = save_flag.clone();
    let outcome = Visit::run(context, &profile, move |visit| work(visit, own)).await;
    let failure = match (outcome, save_flag.has_saved()) {
        (Ok(seen), true) => return Ok((Report::new(action, Status::Applied), Some(seen))),
        (Ok(seen), false) => return Ok((Report::new(action, Status::AlreadyPresent), Some(seen))),
        (Err(failure), false) if !REASONS.contains(&failure.code) => return Err(failure),
        (Err(failure), _) => failure,
    };
    let report = Report {
        missing: vec![failure.message],
        reason: Some(failure.code),
        reconcile: Some(reconcile),
        instruction: Some(
            "Make the reconcile call to see how things stand before you repeat this.",
        ),
        ..Report::new(action, Status::Unverified)
    };
    Ok((report, None))
}
