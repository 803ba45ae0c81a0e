//! Moves into the ledger what format 1 kept in files beside it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use domain::{Result, Timestamp};
use futures::future::BoxFuture;
use gate::{Halt, Order};
use platform::files;
use platform::stored::Stored;
use serde::{Deserialize, Serialize};
use tool::Context;

use crate::lists::flow::create::SentList;
use crate::orders::read::status;
use crate::pack::Pack;

#[derive(Serialize, Deserialize)]
struct HaltFile {
    at: Timestamp,
    caption: String,
}

impl Stored for HaltFile {}

/// The unpaid orders of one plan, in a file named by its token.
#[derive(Serialize, Deserialize)]
struct UnpaidFile {
    orders: BTreeMap<String, UnpaidOrder>,
}

#[derive(Serialize, Deserialize)]
struct UnpaidOrder {
    status: String,
}

impl Stored for UnpaidFile {}

/// A file of `receipts/`, which is named by its key.
impl Stored for SentList {}

pub fn take_in(context: Context) -> BoxFuture<'static, Result<()>> {
    Box::pin(async move {
        let (halt, unpaid) = (take_in_halt(&context).await, take_in_unpaid(&context).await);
        halt.and(unpaid).and(take_in_receipts(&context).await)
    })
}

pub async fn take_in_halt(context: &Context) -> Result<()> {
    let file = context.home.state_dir().join("ozon-checkout-halt.json");
    let Some(HaltFile { at, caption }) = HaltFile::load(&file)? else { return Ok(()) };
    let failure = context.gate.halt(Halt { at, caption, orders: Vec::new() }).await;
    if context.gate.is_halted().await { remove(&file) } else { Err(failure) }
}

pub async fn take_in_unpaid(context: &Context) -> Result<()> {
    let folder = context.home.state_dir().join("ozon-unpaid");
    let Ok(entries) = fs::read_dir(&folder) else { return Ok(()) };
    let pack = Pack::load(&context.settings)?;
    for file in entries.flatten().map(|entry| entry.path()) {
        let token = file.file_stem().and_then(|name| name.to_str()?.parse().ok());
        let Some(token) = token else { continue };
        let Some(UnpaidFile { orders }) = UnpaidFile::load(&file)? else { continue };
        let order = |(number, noted): (String, UnpaidOrder)| Order {
            number,
            standing: status::standing(noted.status.split("; ").map(Some), &pack),
        };
        match context.gate.plan(&token).await {
            Ok(plan) => {
                let orders = orders.into_iter().map(order).collect();
                context.gate.note_orders(&plan.facts.account, orders).await?;
            }
            // A restore has dropped its plan.
            Err(failure) if matches!(failure.cause(), Some(gate::PlanRefusal::Missing)) => {}
            Err(failure) => return Err(failure),
        }
        remove(&file)?;
    }
    drop(fs::remove_dir(folder));
    Ok(())
}

pub async fn take_in_receipts(context: &Context) -> Result<()> {
    let folder = context.home.state_dir().join("receipts");
    let Ok(entries) = fs::read_dir(&folder) else { return Ok(()) };
    for file in entries.flatten().map(|entry| entry.path()) {
        let name = file.file_name().and_then(|name| name.to_str()?.strip_suffix(".json"));
        let Some(key) = name else { continue };
        let sent = match SentList::load(&file) {
            Err(failure) if platform::stored::is_newer_format(&failure) => return Err(failure),
            // A damaged one still says that a list was sent.
            Err(_) => Some(SentList { sent_at: Timestamp::now() }),
            Ok(sent) => sent,
        };
        if let Some(sent) = sent {
            context.gate.keep(key, sent).await?;
            remove(&file)?;
        }
    }
    drop(fs::remove_dir(folder));
    Ok(())
}

fn remove(file: &Path) -> Result<()> {
    files::or_absent(fs::remove_file(file)).map_err(|error| files::failure("remove", file, &error))
}
