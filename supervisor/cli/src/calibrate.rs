//! `calibrate`: a site pack checked against the owner's own pages.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use domain::{Code, Failure, ProfileId, Result};
use platform::Home;
use profiles::CalibrationState;
use profiles::calibration::{Landmark, Reason, Report, Status};
use serde_json::json;
use terminal::new_file::NewFile;
use terminal::{call, output};
use tool::Marketplace;

const LANDMARKS_MISSING: Code = Code::new("landmarks_missing");

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_parser = sites())]
    site: String,
    /// The profile to use [default: the only shop, or the site's first profile]
    #[arg(long, value_name = "ID")]
    profile: Option<ProfileId>,
    /// For a site that sells: open this product's checkout and check that instead. It chooses and orders nothing.
    #[arg(long, value_name = "URL")]
    checkout: Option<String>,
    /// Also write the report, which holds no personal data, to this new file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

/// Each site that can be calibrated, with its command.
fn calibrations() -> impl Iterator<Item = (&'static Marketplace, &'static str)> {
    crate::toolsets().marketplaces().filter_map(|it| Some((it, it.calibrate?)))
}

fn sites() -> PossibleValuesParser {
    PossibleValuesParser::new(calibrations().map(|(it, _)| it.site.as_str()))
}

pub async fn run(home: &Home, arguments: Arguments) -> Result<ExitCode> {
    let Arguments { site, profile, checkout, out } = arguments;
    let found = calibrations().find(|(it, _)| it.site.as_str() == site);
    let (marketplace, command) = found.ok_or_else(|| Failure::internal(&site))?;
    let mut input = json!({ "profileId": profile });
    if let Some(checkout) = checkout {
        if !marketplace.can_buy() {
            let problem = format!(
                "--checkout is for a site that sells: {} is only read.",
                marketplace.title.en
            );
            return Err(Code::INVALID_REQUEST.because(problem));
        }
        input["checkout"] = checkout.into();
    }
    let file = out.as_deref().map(NewFile::at).transpose()?;
    let report: Report = call::command(home, command, input).await?;
    if let Some(file) = file {
        file.write(&serde_json::to_vec_pretty(&report).map_err(Failure::internal)?)?;
    }
    let count = |status| report.landmarks.iter().filter(|mark| mark.status == status).count();
    let (found, missing) =
        (count(Status::Found), count(Status::Missing) + count(Status::Unreadable));
    let unchecked = report.landmarks.len() - found - missing;
    let mut lines: Vec<_> = report.landmarks.iter().map(describe).collect();
    lines.push(format!("\n{found} found, {missing} missing, {unchecked} not checked."));
    let problem = (report.outcome == CalibrationState::LandmarksMissing).then(|| {
        LANDMARKS_MISSING.because(format!(
            "The site's pages differ from the site pack. Update shopsteward, or override the missing \
             landmarks in packs/{site}.toml beside the settings file.",
        ))
    });
    output::verdict(&lines.join("\n"), &report, problem.as_ref())
}

fn describe(Landmark { page, name, status }: &Landmark) -> String {
    let verdict = match status {
        Status::Found => "found",
        Status::Missing => "MISSING",
        Status::Unreadable => "UNREADABLE: in an obfuscating font or an unknown format",
        Status::NotChecked(Reason::Unreachable) => "not checked: it lies behind a missing one",
        Status::NotChecked(Reason::TooFewRecords) => "not checked: too few records",
        Status::NotChecked(Reason::NotShown) => "not checked: shown only at times",
    };
    format!("{page:16} {name:44} {verdict}")
}
