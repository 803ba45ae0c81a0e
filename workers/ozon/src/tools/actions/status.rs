//! `ozon_action_status`.

use domain::{Failure, Result, Timestamp, Token};
use gate::{Action, Payment, Plan, State};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tool::{Context, Effect, Outcomes, Tool};

use super::outcome::Outcome;
use super::standing::OrderStanding;
use super::{OzonOutcomes, advice, record, stored};
use crate::flows::older_files;

pub fn tool() -> Tool {
    let description = "A plan's state. It reads back an attempt's outcome, payment and duplicates, and clicks nothing.";
    Tool::new("ozon_action_status", Effect::ReadsSite, description, status)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Input {
    token: Token,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Output {
    action: Action,
    state: State,
    preview: Value,
    expired: bool,
    #[schemars(with = "String")]
    created_at: Timestamp,
    result: Option<Outcome>,
    #[serde(flatten)]
    standing: OrderStanding,
    /// Why a plan ended without an attempt.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    /// Why the site could not be read just now.
    #[serde(skip_serializing_if = "Option::is_none")]
    reconcile_failure: Option<Failure>,
    retry_allowed: bool,
    instruction: String,
}

/// What every kind of plan keeps.
#[derive(Deserialize)]
struct Shown {
    preview: Value,
}

/// An order that is paid can still be cancelled, which matters while the limits count it.
fn may_have_news(plan: &Plan) -> bool {
    let can_change = plan.settlement().is_some_and(|it| {
        Timestamp::now().duration_since(it.at).as_hours() < 24
            || it.payments().any(|payment| payment == Payment::Awaiting)
    });
    plan.state == State::Unknown
        || plan.is_watched()
        || plan.needs_owner()
        || (plan.is_placed_order() && can_change)
}

async fn status(context: Context, Input { token }: Input) -> Result<Output> {
    drop(older_files::take_in_unpaid(&context).await);
    let (mut plan, mut reconcile_failure) = (stored(&context, &token).await?, None);
    if may_have_news(&plan) {
        reconcile_failure = OzonOutcomes.observe(context.clone(), plan).await.err();
        waypoint::reach!("reconcile.before_reply");
        plan = stored(&context, &token).await?;
    }
    let is_left_to_owner =
        plan.state == State::Unknown && plan.click().is_some_and(|it| it.is_left_to_owner);
    let (standing, instruction) = (OrderStanding::of(&plan), advice(&plan, is_left_to_owner));
    Ok(Output {
        action: plan.facts.action,
        state: plan.state,
        preview: record::<Shown>(&plan)?.preview,
        expired: plan.state == State::Expired,
        created_at: plan.created_at,
        result: Outcome::of(&plan),
        reason: plan.reason,
        reconcile_failure,
        retry_allowed: false,
        instruction,
        standing,
    })
}
