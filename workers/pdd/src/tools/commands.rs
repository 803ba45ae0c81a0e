//! What only the command line may run.

use domain::{ProfileId, Result, Timestamp};
use profiles::Calibration;
use schemars::JsonSchema;
use serde::Deserialize;
use tool::{Effect, Tool};

use super::arguments;
use crate::Context;
use crate::calibration::Report;
use crate::flows::{Visit, calibrate, rebind};
use crate::read::Shop;

pub const CALIBRATE_COMMAND: &str = "pdd_calibrate";
pub const REBIND_COMMAND: &str = "pdd_profile_rebind";

pub fn all() -> Vec<Tool> {
    vec![
        Tool::new(CALIBRATE_COMMAND, Effect::ReadsSite, "Look for each landmark.", calibrate),
        Tool::new(REBIND_COMMAND, Effect::ChangesLocal, "Bind to the signed-in shop.", rebind),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Input {
    profile_id: Option<ProfileId>,
}

async fn calibrate(context: Context, input: Input) -> Result<Report> {
    let id = arguments::profile(&context, input.profile_id)?.id;
    let report = Report::new(calibrate::walk(&context, &id).await?);
    context.profiles.update(&id, |profile| {
        profile.calibration = Some(Calibration { ran_at: Timestamp::now(), state: report.outcome });
        Ok(())
    })?;
    Ok(report)
}

async fn rebind(context: Context, input: Input) -> Result<Shop> {
    let id = arguments::profile(&context, input.profile_id)?.id;
    Visit::run(&context, &id, rebind::to_shown_shop).await
}
