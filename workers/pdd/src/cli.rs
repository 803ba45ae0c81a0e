//! The commands for shops: `export`, which writes the spreadsheet that the daemon makes, and
//! `profile rebind`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::ValueEnum;
use domain::{Code, Failure, ProfileId, Result};
use indicatif::{ProgressBar, ProgressStyle};
use ipc::{Call, Client, JOB_TOOL};
use platform::Home;
use serde::Serialize;
use serde_json::json;
use terminal::new_file::NewFile;
use terminal::{call, output};
use tool::Commands;

use crate::export::{COMMAND, Format, Kind, Outcome, Progress, Request, ShopCount, Summary};
use crate::settings::SECTION;
use crate::shops::Shop;
use crate::toolset::REBIND_COMMAND;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write Pinduoduo orders or after-sales to a spreadsheet
    Export(Arguments),
}

impl Commands for Command {
    async fn run(self, home: Home) -> Result<ExitCode> {
        let Self::Export(arguments) = self;
        export(&home, arguments).await
    }
}

#[derive(clap::Subcommand)]
pub enum ProfileCommand {
    /// Bind a Pinduoduo profile to the shop that it is now signed in to
    Rebind { id: ProfileId },
}

impl Commands for ProfileCommand {
    const UNDER: Option<&'static str> = Some("profile");

    async fn run(self, home: Home) -> Result<ExitCode> {
        let Self::Rebind { id } = self;
        let shop: Shop = call::command(&home, REBIND_COMMAND, json!({ "profileId": id })).await?;
        let words = format!("Profile {id} is bound to {} ({}).", shop.name, shop.id);
        output::result(
            &words,
            &json!({ "profileId": id, "shopId": shop.id, "shopName": shop.name }),
        )?;
        Ok(ExitCode::SUCCESS)
    }
}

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

#[derive(Serialize)]
struct Report {
    /// `None` when no shop could be read.
    file: Option<PathBuf>,
    #[serde(flatten)]
    summary: Summary,
}

async fn export(home: &Home, arguments: Arguments) -> Result<ExitCode> {
    let Arguments { kind, from, to, profiles, out, format: asked } = arguments;
    let (format, caller_pid) = (format(out.as_deref(), asked)?, Some(std::process::id()));
    let request = Request { kind, format, from, to, profiles, caller_pid };
    let days = request.days(["--from", "--to"])?;
    let target = NewFile::at(&out.unwrap_or_else(|| request.file_name(days).into()))?;
    // The daemon would refuse broken settings in the tools' codes.
    config::Settings::load_with(home, &[SECTION])?;
    let (file, summary, failure) = match ask(home, &request).await? {
        Outcome::Read { file, summary, failure } => (file, summary, failure),
        Outcome::Failed { failure } => return Err(failure),
    };
    let file = file.map(|file| target.write(&file.take()?)).transpose()?;
    let mut lines: Vec<_> = summary.shops.iter().map(ShopCount::describe).collect();
    lines.push(file.as_ref().map_or("No file was written.".to_owned(), |file| {
        format!("Wrote {} rows to {}.", summary.row_count, file.display())
    }));
    output::verdict(&lines.join("\n"), &Report { file, summary }, failure.as_ref())
}

/// Waits for the command's job, with a progress bar.
async fn ask(home: &Home, request: &Request) -> Result<Outcome> {
    let daemon = Client::new(home.clone())?;
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} rows, {elapsed}");
    let bar = ProgressBar::no_length().with_style(style.map_err(Failure::internal)?);
    bar.enable_steady_tick(std::time::Duration::from_secs(1));
    let show = |step: String| {
        // A bar of no length would be drawn full.
        if let Some(Progress { read, total: total @ 1.. }) = Progress::in_step(&step) {
            bar.set_length(total as u64);
            bar.set_position(read as u64);
        }
    };
    let (mut reply, _) = daemon.command(Call::new(COMMAND, json!(request), None), show).await;
    while let Some(job) = reply.running_job() {
        (reply, _) = daemon.call(Call::new(JOB_TOOL, json!({ "jobId": job }), None), show).await;
    }
    bar.finish_and_clear();
    serde_json::from_value(reply.result?).map_err(Failure::internal)
}

fn format(out: Option<&Path>, asked: Option<Format>) -> Result<Format> {
    let refusal = |message: &str| Code::INVALID_REQUEST.because(message);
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
