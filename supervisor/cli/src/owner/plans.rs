//! `owner approve`, `reject`, `resolve` and `resume`.

use clap::{ArgGroup, Args};
use domain::{Result, Token};
use gate::{Plan, PlanView};
use ipc::{OwnerAct, OwnerRequest, Resolution};
use serde_json::json;
use terminal::output;

use super::{Session, screen};

#[derive(Args)]
#[command(group(ArgGroup::new("outcome").required(true)))]
pub struct Resolve {
    token: Token,
    /// For a plan that has succeeded, it alone notes that you know of its duplicates and payment
    #[arg(long, group = "outcome")]
    placed: bool,
    /// Closes the attempt's tab, and is accepted once the settling time has passed
    #[arg(long, group = "outcome")]
    not_placed: bool,
    /// The number or link of the order that was placed, which is checked on the site
    #[arg(long, value_name = "NUMBER", conflicts_with = "not_placed")]
    order: Option<String>,
    /// What you paid, with delivery and tax
    #[arg(long, value_name = "AMOUNT", conflicts_with = "not_placed")]
    paid: Option<String>,
    /// An order that looks like the attempt's, but that you made yourself
    #[arg(long, value_name = "NUMBER", num_args = 1.., value_delimiter = ',')]
    not_ours: Vec<String>,
}

impl Session {
    pub(super) async fn approve(&self, token: Token, total: Option<String>) -> Result<()> {
        let plan = self.show(&token).await?;
        if !plan.state.is_open() {
            return Err(gate::codes::closed(&plan));
        }
        let total = total
            .map_or_else(|| self.prompt.answer("Retype the total to approve: ", "--total"), Ok)?;
        report(
            &self.act(OwnerAct::Approve { token, total }).await?,
            "Approved. The agent can confirm it now.",
        )
    }

    pub(super) async fn reject(&self, token: Token) -> Result<()> {
        self.show(&token).await?;
        report(&self.act(OwnerAct::Reject(token)).await?, "Rejected.")
    }

    pub(super) async fn resolve(&self, said: Resolve) -> Result<()> {
        let Resolve { token, placed: was_placed, order: order_number, paid, not_ours, .. } = said;
        let words = match (self.show(&token).await?.state.is_unsettled(), was_placed) {
            (true, true) => "Settled as placed.",
            (true, false) => "Settled as not placed.",
            (false, _) => "Noted.",
        };
        let said = Resolution { token, was_placed, order_number, paid, not_ours };
        report(&self.act(OwnerAct::Resolve(said)).await?, words)
    }

    pub(super) async fn resume(&self) -> Result<()> {
        self.act::<()>(OwnerAct::Resume).await?;
        output::result("Checkouts open again.", &json!({ "checkoutsStopped": false }))
    }

    pub(super) async fn show(&self, token: &Token) -> Result<Plan> {
        let view: PlanView = self.ask(OwnerRequest::View(token.clone())).await?;
        output::tell(&screen::plan(&view));
        Ok(view.plan)
    }
}

fn report(plan: &Plan, words: &str) -> Result<()> {
    let mut result = json!({ "token": plan.token, "state": plan.state });
    if let Some(number) = plan.settlement().and_then(|it| it.order_number.as_deref()) {
        result["orderNumber"] = number.into();
    }
    output::result(words, &result)
}
