//! What one client has chosen about stores. Clients share a daemon, so it travels with each call.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StoreChoices {
    /// The simulated stores are offered too.
    pub simulated: bool,
    /// Recordings answer in place of the real stores.
    pub snapshots: bool,
}
