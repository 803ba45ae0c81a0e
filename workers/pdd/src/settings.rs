//! The `[pdd]` settings.

use std::num::NonZeroU8;

use browser::Rate;
use serde::{Deserialize, Deserializer};
use url::Url;

use config::{Closing, Seconds, Section, SitePolicy, origin};

const REAL_ORIGIN: &str = "https://mms.pinduoduo.com";

pub const SECTION: Section = Section::of::<PddSettings>("pdd");

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PddSettings {
    #[serde(deserialize_with = "checked_origin")]
    pub origin: Url,
    pub page_seconds: Seconds,
    pub operation_seconds: Seconds,
    actions_per_minute: u32,
    site_actions_per_minute: u32,
    burst: u32,
    idle_close_seconds: Seconds,
    pub max_open_browsers: NonZeroU8,
}

impl Default for PddSettings {
    fn default() -> Self {
        Self {
            origin: origin::real(REAL_ORIGIN),
            page_seconds: Seconds::new(15),
            operation_seconds: Seconds::new(45),
            actions_per_minute: 60,
            site_actions_per_minute: 300,
            burst: 30,
            idle_close_seconds: Seconds::new(900),
            max_open_browsers: const { NonZeroU8::new(8).unwrap() },
        }
    }
}

impl PddSettings {
    pub fn of(settings: &config::Settings) -> &Self {
        settings.of()
    }

    pub fn policy(&self) -> SitePolicy {
        let max_open = self.max_open_browsers.get();
        SitePolicy {
            origin: self.origin.clone(),
            deadline: self.operation_seconds.get(),
            profile_rate: Rate { per_minute: self.actions_per_minute, burst: self.burst },
            // Every open shop may spend its own burst at the same moment.
            site_rate: Rate {
                per_minute: self.site_actions_per_minute,
                burst: self.burst.saturating_mul(max_open.into()),
            },
            closing: Some(Closing {
                after_idle: self.idle_close_seconds.get(),
                max_open: max_open.into(),
            }),
        }
    }
}

fn checked_origin<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Url, D::Error> {
    origin::real_or_loopback(deserializer, REAL_ORIGIN)
}
