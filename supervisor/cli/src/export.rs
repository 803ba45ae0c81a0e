//! `export`: the list tools' rows, from many shops, as one spreadsheet.

mod reading;
mod rows;
mod sheet;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueEnum;
use domain::{Code, Failure, ProfileId, Result, Site};
use futures::StreamExt;
use indicatif::{ProgressBar, ProgressStyle};
use pdd::Days;
use platform::Home;
use profiles::{Profile, Profiles};
use serde::Serialize;

use self::reading::Tally;
use self::rows::{AfterSale, Order, Row};
use self::sheet::Format;
use crate::new_file::NewFile;
use crate::output;

const EXPORT_INCOMPLETE: Code = Code::new("export_incomplete");
const MOST_SHOPS_AT_ONCE: usize = 4;

#[derive(clap::Args)]
pub struct Arguments {
    kind: Kind,
    /// The first day, in China time: 2026-07-08, 2026/7/8 or 2026年7月8日
    #[arg(long, value_name = "DAY")]
    from: String,
    /// The last day, which is included
    #[arg(long, value_name = "DAY")]
    to: String,
    /// A shop to export; may be repeated [default: all]
    #[arg(long = "profile", value_name = "ID")]
    profiles: Vec<ProfileId>,
    /// A new file [default: pdd-KIND-FROM-TO.xlsx]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// [default: by the file's extension]
    #[arg(long)]
    format: Option<Format>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Orders,
    AfterSales,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Summary {
    /// `None` when no shop could be read.
    file: Option<PathBuf>,
    row_count: usize,
    shops: Vec<Tally>,
}

pub async fn run(home: &Home, arguments: Arguments) -> Result<ExitCode> {
    let summary = match arguments.kind {
        Kind::Orders => export::<Order>(home, arguments).await?,
        Kind::AfterSales => export::<AfterSale>(home, arguments).await?,
    };
    let Summary { file, row_count, shops } = &summary;
    let mut lines: Vec<_> = shops.iter().map(Tally::describe).collect();
    lines.push(file.as_ref().map_or("No file was written.".to_owned(), |file| {
        format!("Wrote {row_count} rows to {}.", file.display())
    }));
    let short: Vec<_> = shops.iter().filter(|shop| !shop.complete).map(Tally::describe).collect();
    let problem = (!short.is_empty()).then(|| {
        EXPORT_INCOMPLETE.because(format!("The export is incomplete. {}", short.join(" ")))
    });
    output::verdict(&lines.join("\n"), &summary, problem.as_ref())
}

async fn export<R: Row>(home: &Home, arguments: Arguments) -> Result<Summary> {
    let days = days(&arguments.from, &arguments.to)?;
    let format = format(arguments.out.as_deref(), arguments.format)?;
    let profiles = shops(home, arguments.profiles)?;
    let name = format!("pdd-{}-{}-{}.{}", R::NAME, days.first, days.last, format.extension());
    let file = NewFile::at(&arguments.out.unwrap_or(name.into()))?;
    // More shops at once than the cap allows would reopen a Chrome for every page.
    let cap =
        (daemon::toolsets().marketplace(Site::Pdd)?.policy)(&daemon::toolsets().settings(home)?)
            .closing
            .map(|closing| closing.max_open);
    let at_once = cap.unwrap_or(usize::MAX).min(MOST_SHOPS_AT_ONCE);

    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} rows, {elapsed}");
    let bar = ProgressBar::no_length().with_style(style.map_err(Failure::internal)?);
    bar.enable_steady_tick(std::time::Duration::from_secs(1));
    let readings =
        futures::stream::iter(&profiles).map(|shop| reading::read::<R>(home, shop, days, &bar));
    let mut readings: Vec<_> = readings.buffer_unordered(at_once).collect().await;
    bar.finish_and_clear();

    readings.sort_by(|(a, _), (b, _)| a.profile_id.cmp(&b.profile_id));
    let (shops, rows): (Vec<_>, Vec<_>) = readings.into_iter().unzip();
    let rows: Vec<_> = rows.into_iter().flatten().collect();
    let file = if rows.is_empty() && shops.iter().all(|shop| shop.failure.is_some()) {
        None
    } else {
        Some(file.write(&format.encode(R::SHEET, &rows::headers::<R>(), &rows)?)?)
    };
    Ok(Summary { file, row_count: rows.len(), shops })
}

fn days(from: &str, to: &str) -> Result<Days> {
    let day = |flag: &str, text| {
        pdd::parse_day(text).ok_or_else(|| {
            refusal(format!("{flag} must be a day, such as 2026-07-08, 2026/7/8 or 2026年7月8日."))
        })
    };
    let days = Days::between(Some(day("--from", from)?), Some(day("--to", to)?), pdd::today());
    let in_flags =
        |message: String| message.replace("startDate", "--from").replace("endDate", "--to");
    let days = days.map_err(|failure| refusal(in_flags(failure.message)))?;
    days.ok_or_else(|| Failure::internal("Two days made no range."))
}

fn format(out: Option<&Path>, asked: Option<Format>) -> Result<Format> {
    let extension = out.and_then(|out| out.extension()?.to_str());
    match (extension.and_then(|extension| Format::from_str(extension, true).ok()), asked) {
        (Some(named), Some(asked)) if named != asked => {
            Err(refusal("--format disagrees with the extension of --out."))
        }
        (Some(format), _) | (_, Some(format)) => Ok(format),
        (None, None) if out.is_none() => Ok(Format::Xlsx),
        (None, None) => Err(refusal("End --out in .csv or .xlsx, or pass --format.")),
    }
}

/// A profile that cannot be read is refused by name, since leaving it out would hide a shop.
fn shops(home: &Home, mut named: Vec<ProfileId>) -> Result<Vec<Profile>> {
    let profiles = Profiles::new(home.clone());
    let is_all = named.is_empty();
    if is_all {
        named = profiles.ids()?;
    }
    named.sort();
    named.dedup();
    let mut shops = Vec::new();
    for id in named {
        match profiles.get(&id) {
            Ok(profile) if profile.site == Site::Pdd => shops.push(profile),
            Err(failure) if !failure.is(&Code::UNKNOWN_PROFILE) => return Err(failure),
            _ if is_all => {}
            _ => {
                return Err(Code::UNKNOWN_PROFILE.because(format!(
                    "There is no Pinduoduo profile {id}. See `shopsteward profile list`."
                )));
            }
        }
    }
    if shops.is_empty() {
        return Err(refusal(
            "There is no Pinduoduo profile yet. Create one with pdd_profiles_create.",
        ));
    }
    Ok(shops)
}

fn refusal(message: impl Into<String>) -> Failure {
    Code::INVALID_REQUEST.because(message)
}
