//! The tools that take a plan of any kind, and how they find it.

pub mod confirm;
mod outcome;
mod standing;
pub mod status;
mod wording;

use domain::{Code, Failure, Result, Site, Timestamp, Token};
use futures::FutureExt;
use futures::future::BoxFuture;
use gate::driver::{self, Observer, Sign};
use gate::{Action, Doubt, Finish, Observation, Order, Placed, Plan, State, codes};
use serde::de::DeserializeOwned;
use tool::{Context, Outcomes};

use self::wording::instruction;
use super::acts;
use crate::flows::acts::confirm::Doing;
use crate::flows::reconcile::OrderFinder;
use crate::flows::{Visit, orders};
use crate::pack::Pack;
use crate::read::order_number::OrderNumber;
use crate::settings::OzonSettings;

/// The role of a tab that is opened for the owner.
const OWNERS_TAB: &str = "owner";

pub struct OzonOutcomes;

impl Outcomes for OzonOutcomes {
    fn site(&self) -> Site {
        crate::SITE
    }

    fn observe(&self, context: Context, plan: Plan) -> BoxFuture<'static, Result<Observation>> {
        on_its_profile(context, plan, |visit, plan| async move {
            let started_at = Timestamp::now();
            match look(visit, plan).await {
                // The owner can look at a page that we cannot read, and rule it out.
                Err(failure) if failure.is(&crate::codes::PAGE_CHANGED) => {
                    let doubts =
                        vec![Doubt::Unclear("those on a page that could not be read".into())];
                    Ok(Observation { started_at, matching: Vec::new(), doubts })
                }
                seen => seen,
            }
        })
    }

    fn spell(&self, context: &Context, plan: &Plan, typed: &str) -> Result<String> {
        match plan.facts.action {
            Action::Checkout | Action::Cancel => {
                order_number(context, typed).map(|it| it.to_string())
            }
            _ => Ok(domain::text::clean(typed).trim_start_matches(['№', ' ']).to_owned()),
        }
    }

    fn find(
        &self,
        context: Context,
        plan: Plan,
        number: String,
    ) -> BoxFuture<'static, Result<Placed>> {
        on_its_profile(context, plan, |visit, plan| find(visit, plan, number))
    }

    fn show(
        &self,
        context: Context,
        plan: Plan,
        order: Option<String>,
    ) -> BoxFuture<'static, Result<()>> {
        on_its_profile(context, plan, |visit, plan| show(visit, plan, order))
    }
}

fn on_its_profile<T: Send + 'static, Work: Future<Output = Result<T>> + Send + 'static>(
    context: Context,
    plan: Plan,
    work: impl FnOnce(Visit, Plan) -> Work + Send + 'static,
) -> BoxFuture<'static, Result<T>> {
    let profile = plan.profile.clone();
    async move { Visit::run(&context, &profile, |visit| work(visit, plan)).await }.boxed()
}

/// Reads the site for signs of an attempt, in the way of its act.
async fn look(visit: Visit, plan: Plan) -> Result<Observation> {
    let gate = &visit.context.gate;
    // It may have moved on while this waited its turn.
    let plan = gate.plan(&plan.token).await?;
    if plan.facts.action.is_read_back() {
        let acts::Record { act, .. } = record(&plan)?;
        return Ok(driver::look(gate, &plan, &Doing { visit: &visit, act: &act }).await?.1);
    }
    let finder = OrderFinder(&visit);
    let (plan, seen) = driver::look(gate, &plan, &finder).await?;
    finder.tidy_up(&plan).await;
    Ok(seen)
}

async fn find(visit: Visit, plan: Plan, number: String) -> Result<Placed> {
    if !plan.facts.action.is_read_back() {
        return OrderFinder(&visit).find(&plan, &order_number(&visit.context, &number)?).await;
    }
    let acts::Record { act, .. } = record(&plan)?;
    let is_it = |sign: &Sign| match sign {
        Sign::Matching(found) => found.order.number == number,
        Sign::Doubtful(doubt) => matches!(doubt, Doubt::Unlike(name) if *name == number),
    };
    if (Doing { visit: &visit, act: &act }).observe(&plan).await?.iter().any(is_it) {
        return Ok(Placed { order: Some(Order::named(number)), paid: None });
    }
    Err(codes::CANNOT_SETTLE.because(format!(
        "The site shows no new {} of these goods with that number. Check it, or leave it out.",
        plan.facts.action.noun()
    )))
}

async fn show(visit: Visit, plan: Plan, order: Option<String>) -> Result<()> {
    if let (None, Some(click)) = (&order, plan.click())
        && visit.browser.show_tab(&click.tab).await
    {
        return Ok(());
    }
    let own = plan.settlement().and_then(|settlement| settlement.order_number.clone());
    let number = plan.facts.order_number.or(order).or(own);
    let url = match number.and_then(|number| order_number(&visit.context, &number).ok()) {
        Some(number) => orders::details_url(&visit, &number)?,
        None => visit.url(&visit.pack.orders.current_route)?,
    };
    let page = visit.browser.page(OWNERS_TAB).await?;
    visit.browser.hand_over(OWNERS_TAB)?;
    page.goto(&url).await?;
    page.show().await
}

fn order_number(context: &Context, typed: &str) -> Result<OrderNumber> {
    let (pack, origin) =
        (Pack::load(&context.settings)?, &OzonSettings::of(&context.settings).origin);
    OrderNumber::typed(typed, &pack, origin).ok_or_else(|| {
        Code::INVALID_REQUEST
            .because("That is not an order's number, such as 12345678-0004, or its link.")
    })
}

fn advice(plan: &Plan, is_left_for_owner: bool) -> String {
    if plan.state == State::Unknown && plan.facts.finish() == Finish::Owner {
        return wording::for_owner(&plan.facts);
    }
    let usual = || instruction(plan.facts.action, plan.state, is_left_for_owner);
    standing::instruction(plan, is_left_for_owner).unwrap_or_else(usual)
}

async fn stored(context: &Context, token: &Token) -> Result<Plan> {
    let plan = context.gate.plan(token).await?;
    if plan.facts.site != crate::SITE {
        return Err(Code::INVALID_REQUEST
            .because("This token is not an Ozon plan's. Use the tools that prepared it."));
    }
    Ok(plan)
}

fn record<Record: DeserializeOwned>(plan: &Plan) -> Result<Record> {
    Record::deserialize(&plan.worker_data).map_err(Failure::internal)
}
