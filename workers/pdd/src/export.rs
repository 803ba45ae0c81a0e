//! The lists' rows, from many shops, as one spreadsheet. The command line and the panel both ask
//! for it by [`COMMAND`], with a [`Request`], and get an [`Outcome`].

mod columns;
mod reading;
mod sheet;

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use domain::{Code, Failure, ProfileId, Result};
use futures::StreamExt;
use platform::files;
use platform::process::Running;
use profiles::Profile;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::columns::Columns;
pub use self::reading::{Progress, ShopCount};
pub use self::sheet::Format;
use crate::after_sales::AfterSaleRow;
use crate::days::{self, Days};
use crate::orders::OrderRow;
use crate::settings::PddSettings;
use crate::{Context, arguments};

pub const COMMAND: &str = "pdd_export";
/// The argument that a process of the command line is known by.
const SUBCOMMAND: &str = "export";
const EXPORT_INCOMPLETE: Code = Code::new("export_incomplete");
const MOST_SHOPS_AT_ONCE: usize = 4;
const REPORT_EVERY: Duration = Duration::from_millis(500);

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Request {
    pub kind: Kind,
    pub format: Format,
    pub from: String,
    pub to: String,
    /// All shops, when it is empty.
    #[serde(default)]
    pub profiles: Vec<ProfileId>,
    /// For a caller across the socket, where a long job outlives its caller and a reply's size is
    /// limited. The export ends when this process does, and its content is a [`Content::Path`].
    pub caller_pid: Option<u32>,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Orders,
    AfterSales,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Outcome {
    Read {
        /// `None` when no shop could be read.
        #[serde(flatten)]
        file: Option<File>,
        summary: Summary,
        /// Names each shop that was not read in full.
        failure: Option<Failure>,
    },
    /// It is not the command's error, whose code would be put into the tools' upper case.
    Failed { failure: Failure },
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct File {
    #[serde(rename = "fileName")]
    name: String,
    media_type: String,
    #[serde(flatten)]
    content: Content,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Content {
    Base64(String),
    /// A private file in the home, which [`File::take`] removes.
    Path(PathBuf),
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub row_count: usize,
    pub shops: Vec<ShopCount>,
}

impl Request {
    /// `names` are what the caller calls `from` and `to`.
    pub fn days(&self, names: [&str; 2]) -> Result<Days> {
        let first = days::argument(names[0], Some(&self.from))?;
        let last = days::argument(names[1], Some(&self.to))?;
        let days = Days::between(first, last, days::today(), names)?;
        days.ok_or_else(|| Failure::internal("Two days made no range."))
    }

    pub fn file_name(&self, days: Days) -> String {
        let kind = match self.kind {
            Kind::Orders => "orders",
            Kind::AfterSales => "after-sales",
        };
        format!("pdd-{kind}-{}-{}.{}", days.first, days.last, self.format.extension())
    }
}

impl File {
    pub fn take(self) -> Result<Vec<u8>> {
        match self.content {
            Content::Base64(text) => BASE64_STANDARD.decode(text).map_err(Failure::internal),
            Content::Path(path) => std::fs::read(&path)
                .and_then(|bytes| std::fs::remove_file(&path).map(|()| bytes))
                .map_err(|error| files::failure("read", &path, &error)),
        }
    }
}

pub(crate) async fn command(context: Context, request: Request) -> Result<Outcome> {
    let outcome = match request.kind {
        Kind::Orders => export::<OrderRow>(&context, &request).await,
        Kind::AfterSales => export::<AfterSaleRow>(&context, &request).await,
    };
    Ok(outcome.unwrap_or_else(|failure| Outcome::Failed { failure }))
}

async fn export<Row: Columns>(context: &Context, request: &Request) -> Result<Outcome> {
    let days = request.days(["from", "to"])?;
    let profiles = shops(context, request.profiles.clone())?;
    // More shops at once than the cap allows would reopen a Chrome for every page.
    let at_once = usize::from(PddSettings::of(&context.settings).max_open_browsers.get())
        .min(MOST_SHOPS_AT_ONCE);
    let caller = request.caller_pid.and_then(|pid| Running::check(pid, SUBCOMMAND));
    let progress = Mutex::default();
    let readings: Vec<_> =
        profiles.iter().map(|shop| reading::read::<Row>(context, shop, days, &progress)).collect();
    let mut readings: Vec<_> = tokio::select! {
        all = futures::stream::iter(readings).buffer_unordered(at_once).collect() => all,
        () = report_until_caller_leaves(context, caller.as_ref(), &progress) => {
            return Err(Code::CANCELLED.because("The export's caller has left."));
        }
    };
    readings.sort_by(|(a, _), (b, _)| a.profile_id.cmp(&b.profile_id));
    let (shops, rows): (Vec<_>, Vec<_>) = readings.into_iter().unzip();
    let rows: Vec<_> = rows.into_iter().flatten().collect();
    let short: Vec<_> = shops.iter().filter(|it| !it.complete).map(ShopCount::describe).collect();
    let failure = (!short.is_empty()).then(|| {
        EXPORT_INCOMPLETE.because(format!("The export is incomplete. {}", short.join(" ")))
    });
    let summary = Summary { row_count: rows.len(), shops };
    if rows.is_empty() && summary.shops.iter().all(|shop| shop.failure.is_some()) {
        return Ok(Outcome::Read { file: None, summary, failure });
    }
    let format = request.format;
    let folder = context.home.state_dir().to_owned();
    let encoding = tokio::task::spawn_blocking(move || {
        let bytes = format.encode(Row::SHEET, &columns::headers::<Row>(), &rows)?;
        let Some(caller) = caller else {
            return Ok(Content::Base64(BASE64_STANDARD.encode(bytes)));
        };
        let path = folder.join(format!("export-{}", caller.pid));
        files::write_private(&path, &bytes).map_err(|it| files::failure("write", &path, &it))?;
        tokio::spawn(remove_after(caller, Untaken(path.clone())));
        Ok::<_, Failure>(Content::Path(path))
    });
    let (name, media_type) = (request.file_name(days), format.media_type().into());
    let file = File { name, media_type, content: encoding.await.map_err(Failure::internal)?? };
    Ok(Outcome::Read { file: Some(file), summary, failure })
}

/// A file of buyers' data, which goes when its caller or the daemon ends.
struct Untaken(PathBuf);

impl Drop for Untaken {
    fn drop(&mut self) {
        drop(std::fs::remove_file(&self.0));
    }
}

async fn remove_after(caller: Running, _file: Untaken) {
    while caller.is_alive() {
        tokio::time::sleep(REPORT_EVERY).await;
    }
}

/// It reports by the clock, since each batch's own step would replace a report made just before it.
async fn report_until_caller_leaves(
    context: &Context,
    caller: Option<&Running>,
    progress: &Mutex<Progress>,
) {
    while caller.is_none_or(Running::is_alive) {
        context.report(&progress.lock().unwrap_or_else(PoisonError::into_inner).to_string());
        tokio::time::sleep(REPORT_EVERY).await;
    }
}

/// A profile that cannot be read is refused by name, since leaving it out would hide a shop.
fn shops(context: &Context, mut named: Vec<ProfileId>) -> Result<Vec<Profile>> {
    named.sort();
    named.dedup();
    if !named.is_empty() {
        let shop = |id| arguments::profile(context, Some(ProfileId::into(id)));
        return named.into_iter().map(shop).collect();
    }
    if let Some((_, failure)) = arguments::unreadable_profiles(context)?.into_iter().next() {
        return Err(failure);
    }
    Some(arguments::all_profiles(context)?).filter(|all| !all.is_empty()).ok_or_else(|| {
        Code::INVALID_REQUEST
            .because("There is no Pinduoduo profile yet. Create one with pdd_profiles_create.")
    })
}
