//! `owner restore-login`, `release` and `take-over`.

use domain::{ProfileId, Result, Timestamp};
use ipc::OwnerAct;
use serde_json::json;

use super::Session;
use crate::output;

impl Session {
    pub(super) async fn restore_login(&self, profile: ProfileId, is_previous: bool) -> Result<()> {
        let act = OwnerAct::RestoreLogin { profile: profile.clone(), is_previous };
        let saved_at: Timestamp = self.act(act).await?;
        output::result(
            &format!(
                "Profile {profile} has the cookies of {saved_at:.0} again. `shopsteward call \
                 ozon_auth_status` shows whether the site still accepts them."
            ),
            &json!({ "profileId": profile, "savedAt": saved_at, "restored": true }),
        )
    }

    pub(super) async fn release(&self) -> Result<()> {
        let count: usize = self.act(OwnerAct::Release).await?;
        output::result(
            &format!(
                "Accounts released: {count}. Each goes to the first home that prepares with it, \
                 whose limits do not count what was spent here."
            ),
            &json!({ "released": count }),
        )
    }

    pub(super) async fn take_over(&self, folder: String) -> Result<()> {
        output::tell("This voids all plans, shuts the gate and signs every buying account out.");
        let count: usize = self.act(OwnerAct::TakeOver(folder)).await?;
        output::result(
            &format!(
                "Accounts taken over: {count}. Sign in again, check your shops' order lists, then \
                 run `shopsteward owner reopen`."
            ),
            &json!({ "takenOver": count, "gateShut": true, "signedOut": true }),
        )
    }
}
