//! Looking on a shop's real pages for each landmark of the site pack.

mod abilities;
mod fields;
mod flow;
mod pages;

use domain::{Result, Timestamp};
use profiles::calibration::Report;
use profiles::{Calibration, CalibrationState, Profile};
use tool::{Check, Verdict};

pub use self::abilities::abilities;
use crate::failure::SiteFailure;
use crate::shops::tools::AnyProfile;
use crate::{Context, arguments};

pub async fn command(context: Context, input: AnyProfile) -> Result<Report> {
    let id = match arguments::profile(&context, input.profile_id) {
        Err(failure)
            if matches!(
                failure.cause(),
                Some(
                    SiteFailure::NoProfile
                        | SiteFailure::SeveralProfiles(_)
                        | SiteFailure::UnreadableProfile(_)
                )
            ) =>
        {
            return Err(SiteFailure::NoProfileOption.into());
        }
        profile => profile?.id,
    };
    let report = Report::new(flow::walk(&context, &id).await?);
    context.profiles.update(&id, |profile| {
        profile.calibration = Some(Calibration { ran_at: Timestamp::now(), state: report.outcome });
        Ok(())
    })?;
    Ok(report)
}

/// What `doctor` says of the last run.
pub fn check(profile: &Profile) -> Check {
    let command = format!("`shopsteward calibrate pdd --profile {}`", profile.id);
    let day = profile.calibration.map(|last| last.ran_at.strftime("%Y-%m-%d").to_string());
    let day = day.unwrap_or_default();
    let (status, message) = match profile.calibration_state() {
        CalibrationState::NotRun => {
            (Verdict::Warning, format!("Not run. Run {command} before first real use."))
        }
        CalibrationState::AllFound => (Verdict::Ok, format!("No landmark was missing on {day}.")),
        CalibrationState::PartlyChecked => (
            Verdict::Warning,
            format!(
                "The shop had too few records to check everything on {day}. Run {command} again later."
            ),
        ),
        CalibrationState::LandmarksMissing => (
            Verdict::Failed,
            format!("Landmarks were missing on {day}. Run {command} to see which."),
        ),
    };
    status.of(&format!("calibration:{}", profile.id), message)
}
