//! What a marketplace's settings tell the daemon.

use std::num::NonZeroU16;
use std::time::Duration;

use browser::Rate;
use serde::Deserialize;
use url::Url;

/// Where one site is, and how the daemon runs its profiles.
#[derive(Clone, Debug)]
pub struct SitePolicy {
    pub origin: Url,
    pub deadline: Duration,
    pub profile_rate: Rate,
    pub site_rate: Rate,
    /// `None` keeps every Chrome of the site open.
    pub closing: Option<Closing>,
}

#[derive(Clone, Copy, Debug)]
pub struct Closing {
    pub after_idle: Duration,
    pub max_open: usize,
}

/// A time of at least one second.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(transparent)]
pub struct Seconds(NonZeroU16);

impl Seconds {
    pub const fn new(seconds: u16) -> Self {
        Self(NonZeroU16::MIN.saturating_add(seconds - 1))
    }

    pub fn get(self) -> Duration {
        Duration::from_secs(self.0.get().into())
    }
}
