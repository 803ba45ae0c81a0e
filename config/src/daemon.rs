//! The `[daemon]` settings.

use std::time::Duration;

use serde::{Deserialize, Deserializer};

use crate::policy::Seconds;

/// Clients give up on a call after 30 s.
const MAX_REPLY_SECONDS: u8 = 25;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DaemonSettings {
    #[serde(deserialize_with = "reply_seconds")]
    reply_seconds: u8,
    pub http_port: u16,
    /// With none, the panel takes its last port, or its usual one.
    pub panel_port: Option<u16>,
    /// The pause between two readings of a watched profile.
    pub watch_seconds: Seconds,
}

impl DaemonSettings {
    pub fn reply_time(&self) -> Duration {
        Duration::from_secs(self.reply_seconds.into())
    }
}

impl Default for DaemonSettings {
    fn default() -> Self {
        // One second is left for carrying the reply.
        Self {
            reply_seconds: MAX_REPLY_SECONDS - 1,
            http_port: 8787,
            panel_port: None,
            watch_seconds: Seconds::new(1800),
        }
    }
}

fn reply_seconds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
    Some(u8::deserialize(deserializer)?)
        .filter(|seconds| (1..=MAX_REPLY_SECONDS).contains(seconds))
        .ok_or_else(|| serde::de::Error::custom(format!("expected 1 to {MAX_REPLY_SECONDS}")))
}
