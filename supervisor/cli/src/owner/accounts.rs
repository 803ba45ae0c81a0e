//! `owner restore-login`, `release` and `take-over`.

use domain::{ProfileId, Result, Timestamp};
use ipc::OwnerAct;
use serde_json::json;
use terminal::output;

use super::Session;

/// The first profile of the first site that sells.
pub fn first_buyer() -> &'static str {
    crate::toolsets().marketplaces().find(|it| it.can_buy()).map_or("", |it| it.site.as_str())
}

impl Session {
    pub(super) async fn restore_login(&self, profile: ProfileId, is_previous: bool) -> Result<()> {
        let act = OwnerAct::RestoreLogin { profile: profile.clone(), is_previous };
        let saved_at: Timestamp = self.act(act).await?;
        let site = profiles::Profiles::new(self.home.clone()).get(&profile)?.site;
        let check = crate::toolsets().marketplace(site)?.sign_in.check;
        output::result(
            &format!(
                "Profile {profile} has the cookies of {saved_at:.0} again. `shopsteward call \
                 {check}` shows whether the site still accepts them."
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
