//! Keeping the backups of logins sealed, and putting one back for the owner.

use std::sync::Arc;

use browser::LoginBackup;
use domain::{ProfileId, Result, Timestamp};
use gate::{Gate, Owner};
use profiles::AuthState;

use crate::Daemon;

impl Daemon {
    /// Brings each backup under the best key that there is. What fails is tried again the next time.
    pub(crate) async fn seal_backups(&self, owner: Option<&Owner>) {
        let ids = self.profiles.ids().unwrap_or_default();
        let backups = ids.iter().map(|id| LoginBackup::of(&self.home.profile_dir(id)));
        for backup in backups.filter(LoginBackup::exists) {
            let key = self.gate.call(Gate::sealing_key).await.ok();
            if let Err(failure) = tokio::task::block_in_place(|| backup.seal_anew(key, owner)) {
                tracing::warn!(code = %failure.code, "could not seal a login's backup");
            }
        }
    }

    /// Gives the time at which the backup was saved.
    pub(crate) async fn restore_login(
        self: &Arc<Self>,
        owner: &Owner,
        id: ProfileId,
        is_previous: bool,
    ) -> Result<Timestamp> {
        self.profiles.get(&id)?;
        let checked = owner.clone();
        self.gate.call(move |gate| gate.check_owner(&checked)).await?;
        let backup = LoginBackup::of(&self.home.profile_dir(&id));
        let file = if is_previous { backup.previous() } else { backup.latest() };
        let owner = owner.clone();
        // Opened in the profile's turn, so that a sign-out cannot come between.
        let restore = async move |browser: browser::Browser| {
            let (cookies, saved_at) = LoginBackup::open(&file, &owner)?;
            browser.replace_cookies(cookies).await.map(|()| saved_at)
        };
        let saved_at = self.context()?.on_profile(&id, restore).await?;
        self.profiles.set_auth_state(&id, AuthState::Unknown).map(|_| saved_at)
    }
}
