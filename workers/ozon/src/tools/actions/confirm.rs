//! `ozon_action_confirm`.

use domain::{Digest, Result, Token};
use gate::driver::{self, Attempted, Ending};
use gate::{Action, ApprovalCode, Basis, Plan, PlanView, State, codes};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tool::{Context, Effect, Schedule, Tool};

use super::outcome::{Names, Outcome};
use super::standing::OrderStanding;
use super::{advice, record, stored};
use crate::flows::Visit;
use crate::flows::acts::confirm::Doing;
use crate::flows::checkout::put_back;
use crate::flows::confirm::Buying;
use crate::tools::{acts, checkout, prepare};

pub fn tool() -> Tool {
    let description = "Carries out a plan that the owner approved: reads the site again, then makes one final click. \
                       Repeating it only reports the state. If the state is unknown, never prepare the same thing again.";
    Tool::new("ozon_action_confirm", Effect::Irreversible, description, confirm)
        .scheduled(Schedule::SharedJob)
        .confirming("/confirmation/token")
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Input {
    confirmation: Confirmation,
    /// The six digits, if the owner read you a code instead of approving
    code: Option<ApprovalCode>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Confirmation {
    token: Token,
    digest: Digest,
    /// Must be true
    confirmed: bool,
    // So that prepare's object can be passed back whole. The plan's own time is what counts.
    #[serde(rename = "expiresAt")]
    _expires_at: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Output {
    action: Action,
    state: State,
    /// The outcome was seen on the site.
    verified: bool,
    /// An earlier call made the attempt, and this one did nothing.
    already_attempted: bool,
    #[serde(flatten)]
    names: Names,
    /// It and `outcomeText` are what the attempt's tab showed, which never decides the state.
    page_url: Option<String>,
    outcome_text: Option<String>,
    /// A button, a form or a payment is open that only the owner may finish.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    left_for_owner: bool,
    #[serde(flatten)]
    standing: OrderStanding,
    retry_allowed: bool,
    instruction: String,
}

async fn confirm(context: Context, input: Input) -> Result<Output> {
    let Confirmation { token, digest, confirmed, .. } = input.confirmation;
    if !confirmed {
        return Err(codes::INVALID_CONFIRMATION
            .because("Set `confirmed` to true, and only when the owner asked for this."));
    }
    stored(&context, &token).await?;
    let queue = async |plan: Plan| {
        let profile = plan.profile.clone();
        Visit::run(&context, &profile, |visit| async move { attempt(&visit, plan).await }).await
    };
    let (PlanView { plan, .. }, attempted) =
        driver::confirm(&context.gate, (token, digest), input.code, queue).await?;
    let (already_attempted, ending) = match attempted {
        Attempted::Earlier => (true, Ending::default()),
        Attempted::Now(ending) => (false, ending),
        Attempted::CutShort(_) => (false, Ending::default()),
    };
    Ok(Output {
        action: plan.facts.action,
        state: plan.state,
        verified: Outcome::of(&plan)
            .is_some_and(|outcome| matches!(outcome.basis, Basis::MatchingOrder | Basis::ReadBack)),
        already_attempted,
        names: Names::of(&plan),
        retry_allowed: false,
        instruction: advice(&plan, ending.needs_owner),
        standing: OrderStanding::of(&plan),
        page_url: ending.page_url,
        outcome_text: ending.text,
        left_for_owner: ending.needs_owner,
    })
}

async fn attempt(visit: &Visit, plan: Plan) -> Result<Attempted> {
    let gate = &visit.context.gate;
    prepare::read_as_prepared(visit, &plan)?;
    if plan.facts.action.is_read_back() {
        let acts::Record { act, .. } = record(&plan)?;
        return driver::attempt(gate, plan, &Doing { visit, act: &act }).await;
    }
    let checkout::Record { wish, footprint, before, .. } = record(&plan)?;
    let buying = Buying { visit, wish: &wish, footprint: &footprint, before: &before };
    Ok(put_back::after(visit, Box::pin(driver::attempt(gate, plan, &buying))).await?.0)
}
