//! Looking on a shop's real pages for each landmark of the site pack.

mod fields;
mod flow;
mod pages;

use domain::{Result, Timestamp};
use profiles::Calibration;
use profiles::calibration::Report;

use crate::shops::tools::AnyProfile;
use crate::{Context, arguments};

pub async fn command(context: Context, input: AnyProfile) -> Result<Report> {
    let id = arguments::profile(&context, input.profile_id)?.id;
    let report = Report::new(flow::walk(&context, &id).await?);
    context.profiles.update(&id, |profile| {
        profile.calibration = Some(Calibration { ran_at: Timestamp::now(), state: report.outcome });
        Ok(())
    })?;
    Ok(report)
}
