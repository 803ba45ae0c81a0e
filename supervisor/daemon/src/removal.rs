//! Removing a profile with everything that its Chrome stored.

use std::sync::Arc;

use domain::{Code, ProfileId, Result};

use crate::Daemon;
use crate::worker::{ProfileWork, deletion};

impl Daemon {
    /// It waits in the profile's queue, so no attempt can begin between the check and the deletion.
    pub(crate) async fn remove_profile(self: Arc<Self>, id: ProfileId) -> Result<()> {
        match self.profiles.get(&id) {
            Ok(profile) => {
                // A parked worker would refuse the work.
                self.supervisor.restart(id.clone())?;
                self.supervisor.route(profile, ProfileWork::Remove(self.gate.clone())).await?;
            }
            // Nothing can be routed to a profile whose record is damaged.
            Err(failure) if failure.is(&Code::STORAGE_ERROR) => {
                deletion::check_settled(&self.gate, &id).await?;
                deletion::delete(&self.home.profile_dir(&id)).await?;
            }
            Err(failure) => return Err(failure),
        }
        self.supervisor.forget(id)
    }
}
