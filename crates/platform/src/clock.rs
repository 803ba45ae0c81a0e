//! The time of day, beside a count that nobody can set.

use std::sync::LazyLock;
use std::time::Instant;

use domain::Timestamp;
use serde::{Deserialize, Serialize};

/// Only Linux names its boots. Elsewhere this names the process, within which none can happen.
static BOOT: LazyLock<String> = LazyLock::new(|| {
    std::fs::read_to_string("/proc/sys/kernel/random/boot_id")
        .unwrap_or_else(|_| format!("{} at {}", std::process::id(), Timestamp::now()))
});

/// Stands in for the uptime where the system hides that.
static FIRST_READ: LazyLock<Instant> = LazyLock::new(Instant::now);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Moment {
    pub wall: Timestamp,
    /// Since the system started, sleep included.
    pub uptime_seconds: i64,
    /// The system did not restart between two moments that share it.
    pub boot: String,
}

impl Moment {
    pub fn now() -> Self {
        let uptime = sysinfo::System::uptime().unwrap_or_else(|_| FIRST_READ.elapsed().as_secs());
        let uptime_seconds = uptime.try_into().unwrap_or_default();
        Self { wall: Timestamp::now(), uptime_seconds, boot: BOOT.trim().to_owned() }
    }
}
