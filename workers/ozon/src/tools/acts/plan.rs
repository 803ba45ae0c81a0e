//! Making an act's plan, which all four tools do alike.

use domain::{Failure, ProfileId, Result};
use gate::{Action, Plan};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tool::Context;

use super::preview::Preview;
use crate::flows::acts::{self, Act};
use crate::flows::{Shortfall, Stop, Visit};
use crate::tools::prepare::{self, Request};

pub type Output = prepare::Output<Preview>;

/// What the worker keeps with a plan.
#[derive(Serialize, Deserialize)]
pub struct Record {
    pub act: Act,
    /// As the agent was shown it.
    pub preview: Value,
}

/// `target` is the SKU or the order that the act is about.
pub async fn prepare(
    context: &Context,
    profile: Option<ProfileId>,
    act: Act,
    target: String,
) -> Result<Output> {
    let asked = serde_json::to_value(&act).map_err(Failure::internal)?;
    let is_twin = Box::new(move |plan: &Plan| plan.worker_data["act"] == asked);
    let request = Request { action: act.action(), targets: vec![target], is_twin };
    let work = move |visit| async move { make_plan(&visit, act).await };
    prepare::run(context, profile, request, work).await
}

async fn make_plan(visit: &Visit, act: Act) -> Result<Output> {
    let (ready, facts) = match acts::enter(visit, &act).await {
        Ok(entered) => entered,
        Err(Stop::Incomplete(gap)) => return Ok(incomplete(act.action(), gap)),
        Err(Stop::Failed(failure)) => return Err(failure),
    };
    let (pictures, offer) = (ready.pictures(visit, &act).await?, ready.offer);
    let preview = Preview::of(&offer, &facts, &act);
    let record =
        Record { act, preview: serde_json::to_value(&preview).map_err(Failure::internal)? };
    let mut stored = prepare::store(visit, facts, record, pictures).await?;
    stored.warnings.extend(offer.warnings);
    let output = Output::prepared(visit, stored, preview);
    Ok(Output { available_choices: Some(offer.choices), ..output })
}

fn incomplete(action: Action, Shortfall { missing, reason, choices, .. }: Shortfall) -> Output {
    let instruction = format!("{reason} No plan was made and nothing was pressed.");
    Output {
        available_choices: Some(choices),
        ..Output::incomplete(action, vec![missing], instruction)
    }
}
