//! The daemon's side of `shopsteward report`.

use domain::{Code, Failure, Result, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tool::{Context, Effect, NoInput, Tool};

use crate::codes::NOTHING_TO_REPORT;
use crate::flows::report::{self, FailedPage, Kind};
use crate::pack::Pack;
use crate::read::report::scrubbed;

pub const REPORT_COMMAND: &str = "ozon_report";

/// Where a reply names what it lacks, or what only a repair gave.
const GAP_LISTS: [&str; 5] =
    ["/coverage/missing", "/missing", "/repaired", "/preview/missing", "/preview/ownerSteps"];

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PageReport {
    /// As `inspect` names it. `None` for a page that it has no reader for.
    pub kind: Option<String>,
    /// The call's error. Without one, the page was read with gaps.
    pub failure: Option<Code>,
    #[schemars(with = "String")]
    pub seen_at: Timestamp,
    pub html: String,
}

pub fn command() -> Tool {
    Tool::new(REPORT_COMMAND, Effect::ReadsLocal, "Scrub the page that last failed.", run)
}

/// Judges every tool's reply, so that no flow has to say that it has fallen short.
pub fn note(_: &Context, reply: &Value) {
    let is_filled =
        |at| reply.pointer(at).and_then(Value::as_array).is_some_and(|it| !it.is_empty());
    report::judge_last_read(
        GAP_LISTS.into_iter().any(is_filled)
            || reply.get("repair").is_some()
            || reply["preview"]["finish"] == "owner"
            || reply["state"] == "unknown",
    );
}

async fn run(context: Context, _: NoInput) -> Result<PageReport> {
    let FailedPage { page, code, at } = report::last_failed().ok_or_else(|| {
        NOTHING_TO_REPORT.because(
            "No Ozon page has failed or been read with gaps since the daemon started. Make the \
             call that fails again, then run `shopsteward report`.",
        )
    })?;
    let kind = match page.kind {
        Kind::Product => Some("ozon-product"),
        Kind::Reviews => Some("ozon-reviews"),
        Kind::Questions => Some("ozon-questions"),
        Kind::Search => Some("ozon-search"),
        Kind::Cart => Some("ozon-cart"),
        Kind::Checkout => Some("ozon-checkout"),
        Kind::OrderList => Some("ozon-orders"),
        Kind::Order => Some("ozon-order"),
        Kind::Other => None,
    };
    let (pack, salt) = (Pack::load(&context.settings)?, platform::random()?);
    let scrub = move || scrubbed(&page.snapshot, &pack, page.kind.is_public(), page.user_id, salt);
    let html = tokio::task::spawn_blocking(scrub).await.map_err(Failure::internal)?;
    Ok(PageReport { kind: kind.map(str::to_owned), failure: code, seen_at: at, html })
}
