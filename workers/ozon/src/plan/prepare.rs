//! What every prepare tool does around its own reading of the site, and the reply that it gives.

use std::time::Duration;

use domain::{Digest, Failure, Major, Money, ProfileId, Result, Timestamp, Token};
use gate::{
    Action, Draft, Facts, Finish, Item, OwnerStep, Picture, Plan, PlanRefusal, PlanView, State,
    Targets,
};
use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use tool::Context;

use super::flow::Choice;
use crate::account::profile;
use crate::page::{Visit, reply};
use crate::repair::flow::UsedPlaces;

const PLAN_LIFETIME: Duration = Duration::from_mins(15);

/// What a call asks for, as far as is known before the site is read.
pub struct Request {
    pub action: Action,
    /// The SKUs or the order.
    pub targets: Vec<String>,
    /// Whether an open plan was made by a call just like this one.
    pub is_twin: Box<dyn Fn(&Plan) -> bool + Send + Sync>,
}

/// What every plan keeps beside its tool's own record.
#[derive(Serialize, Deserialize)]
struct StoredPlan<Record> {
    #[serde(flatten)]
    record: Record,
    #[serde(default)]
    repairs: UsedPlaces,
}

/// The fences, the stop and the cap on open plans are checked before `work` opens any page.
pub async fn run<T, Work>(
    context: &Context,
    profile: Option<ProfileId>,
    request: Request,
    work: impl FnOnce(Visit) -> Work + Send + 'static,
) -> Result<T>
where
    T: Send + 'static,
    Work: Future<Output = Result<T>> + Send + 'static,
{
    let id = profile::choose(&context.profiles, profile)?;
    let output = Visit::run(context, &id, move |visit| async move {
        check(&visit, request).await?;
        waypoint::reach!("prepare.before_read");
        work(visit).await
    });
    let output = output.await?;
    waypoint::reach!("prepare.before_reply");
    Ok(output)
}

/// A twin needs no room, since it takes the other's place.
async fn check(visit: &Visit, Request { action, targets, is_twin }: Request) -> Result<()> {
    let (gate, account) = (&visit.context.gate, visit.account().await?);
    let is_replaced = |plan: &Plan| {
        (plan.state, &plan.profile, &plan.facts.account)
            == (State::Prepared, &visit.profile, &account)
            && is_twin(plan)
    };
    let targets = Targets {
        site: crate::SITE,
        scope: visit.profile.to_string(),
        account: account.clone(),
        action,
        names: targets,
    };
    match gate.check_targets(targets).await {
        Err(full) if matches!(full.cause(), Some(PlanRefusal::TooManyOpen { .. })) => {
            gate.live_plans().await?.iter().any(is_replaced).then_some(()).ok_or(full)
        }
        checked => checked,
    }
}

/// Has the rest of a confirm read its pages with the repairs that prepare had.
pub fn read_as_prepared(visit: &Visit, plan: &Plan) -> Result<()> {
    let kept =
        StoredPlan::<IgnoredAny>::deserialize(&plan.worker_data).map_err(Failure::internal)?;
    visit.places.fix(kept.repairs);
    Ok(())
}

/// `record` is what confirm and status will need besides the facts.
pub async fn store(
    visit: &Visit,
    facts: Facts,
    record: impl Serialize,
    pictures: Vec<Picture>,
) -> Result<PlanView> {
    let draft = Draft {
        profile: visit.profile.clone(),
        facts,
        worker_data: serde_json::to_value(StoredPlan { record, repairs: visit.places.used() })
            .map_err(Failure::internal)?,
        lifetime: PLAN_LIFETIME,
    };
    waypoint::reach!("prepare.before_commit");
    let stored = visit.context.gate.prepare(draft, pictures).await?;
    waypoint::reach!("prepare.after_commit");
    Ok(stored)
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output<Preview> {
    pub status: Status,
    pub action: Action,
    pub preview: Option<Preview>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confirmation: Option<Confirmation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approve_url: Option<String>,
    pub instruction: String,
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<&'static str>,
    /// An act always gives the list, and a checkout only when it is not empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Vec<Choice>")]
    pub available_choices: Option<Vec<Choice>>,
    #[schemars(with = "String")]
    pub observed_at: Timestamp,
}

impl<Preview> Output<Preview> {
    pub fn prepared(visit: &Visit, stored: PlanView, preview: Preview) -> Self {
        let PlanView { plan, warnings, .. } = stored;
        let instruction = instruction(&plan);
        Self {
            status: Status::Prepared,
            action: plan.facts.action,
            preview: Some(preview),
            approve_url: visit.context.router.call_owner_to(&plan.token),
            confirmation: Some(Confirmation {
                token: plan.token,
                digest: plan.digest,
                expires_at: plan.expires_at,
            }),
            instruction,
            warnings,
            missing: Vec::new(),
            available_choices: None,
            observed_at: reply::now(),
        }
    }

    /// No plan was made, or the owner must finish it.
    pub fn has_gaps(&self, finishing: fn(&Preview) -> &Finishing) -> bool {
        let needs_owner = |preview| !finishing(preview).owner_steps.is_empty();
        !self.missing.is_empty() || self.preview.as_ref().is_some_and(needs_owner)
    }

    pub fn incomplete(action: Action, missing: Vec<&'static str>, instruction: String) -> Self {
        Self {
            status: Status::PrepareIncomplete,
            action,
            preview: None,
            confirmation: None,
            approve_url: None,
            instruction,
            warnings: Vec::new(),
            missing,
            available_choices: None,
            observed_at: reply::now(),
        }
    }
}

fn instruction(Plan { token, facts, .. }: &Plan) -> String {
    let (nothing, total) = match facts.total {
        Some(_) => ("ordered", ""),
        None => ("sent", ", where the total is 0"),
    };
    let then = match facts.finish() {
        Finish::Shopsteward => "",
        Finish::Owner => {
            " It presses nothing: it raises the Chrome window, where the owner does ownerSteps."
        }
    };
    format!(
        "Nothing is {nothing}. Show the owner the preview and any warnings, and ask them to approve \
         at approveUrl or with `shopsteward owner approve {token}`{total}. Then call \
         ozon_action_confirm once.{then}"
    )
}

/// An item of a preview.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ShownItem {
    sku: String,
    title: String,
    variant: Option<String>,
    quantity: Option<u32>,
    /// For the whole line.
    price_rub: Option<Major>,
}

impl From<&Item> for ShownItem {
    fn from(item: &Item) -> Self {
        let Item { sku, title, quantity, variant, price } = item.clone();
        Self { sku, title, variant, quantity, price_rub: price.map(Money::major) }
    }
}

/// Who finishes a plan, as its preview says.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Finishing {
    finish: Finish,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    owner_steps: Vec<OwnerStep>,
}

impl Finishing {
    pub fn of(facts: &Facts) -> Self {
        Self::leaving(&facts.owner_steps)
    }

    pub fn leaving(owner_steps: &[OwnerStep]) -> Self {
        let finish = if owner_steps.is_empty() { Finish::Shopsteward } else { Finish::Owner };
        Self { finish, owner_steps: owner_steps.to_vec() }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Prepared,
    PrepareIncomplete,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Confirmation {
    token: Token,
    digest: Digest,
    #[schemars(with = "String")]
    expires_at: Timestamp,
}
