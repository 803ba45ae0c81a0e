//! What the daemon says of itself and its workers.

use domain::{ProfileId, Site};
use profiles::AuthState;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub daemon: Option<DaemonStatus>,
    pub workers: Vec<WorkerStatus>,
    /// Of the stores that this daemon has been asked about.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub store_workers: Vec<StoreWorkerStatus>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct StoreWorkerStatus {
    /// The store's id. `offline ` comes first for a recording or a simulation.
    pub store: String,
    pub state: WorkerState,
    pub restarts: u32,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct DaemonStatus {
    pub pid: u32,
    pub version: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkerStatus {
    pub profile_id: ProfileId,
    #[schemars(with = "Option<String>")]
    pub site: Option<Site>,
    pub state: WorkerState,
    pub auth_state: AuthState,
    pub restarts: u32,
    pub chrome_pid: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub connection: Option<ChromeConnection>,
    /// Why it is parked, or why its profile cannot be read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChromeConnection {
    AwaitingConsent,
    Consent,
    Pipe,
    OpenPort,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WorkerState {
    /// It starts with its first call.
    Stopped,
    Idle,
    Busy,
    Restarting,
    Parked,
}
