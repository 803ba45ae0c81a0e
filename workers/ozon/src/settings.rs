//! The `[ozon]` settings.

use browser::Rate;
use config::{Seconds, Section, SitePolicy, origin};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use url::Url;

pub const REAL_ORIGIN: &str = "https://www.ozon.ru";

pub const SECTION: Section = Section::of::<OzonSettings>("ozon");

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OzonSettings {
    #[serde(deserialize_with = "checked_origin")]
    pub origin: Url,
    pub page_seconds: Seconds,
    pub price_checks: u16,
    operation_seconds: Seconds,
    actions_per_minute: u32,
    site_actions_per_minute: u32,
    burst: u32,
    pub preferences: Preferences,
}

impl Default for OzonSettings {
    fn default() -> Self {
        Self {
            origin: origin::real(REAL_ORIGIN),
            page_seconds: Seconds::new(30),
            price_checks: 30,
            operation_seconds: Seconds::new(240),
            actions_per_minute: 30,
            site_actions_per_minute: 60,
            burst: 12,
            preferences: Preferences::default(),
        }
    }
}

impl OzonSettings {
    pub fn of(settings: &config::Settings) -> &Self {
        settings.of()
    }

    pub fn is_sandbox(&self) -> bool {
        self.origin != origin::real(REAL_ORIGIN)
    }

    pub fn policy(&self) -> SitePolicy {
        SitePolicy {
            origin: self.origin.clone(),
            deadline: self.operation_seconds.get(),
            profile_rate: Rate { per_minute: self.actions_per_minute, burst: self.burst },
            site_rate: Rate { per_minute: self.site_actions_per_minute, burst: self.burst },
            closing: None,
        }
    }
}

fn checked_origin<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Url, D::Error> {
    origin::real_or_loopback(deserializer, REAL_ORIGIN)
}

const MAX_ADDRESS_CHARS: usize = 500;

/// What a checkout uses where the call does not say. Whatever is not set stays as the account has it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Preferences {
    pub payment: Option<PaymentChoice>,
    pub delivery_method: Option<DeliveryChoice>,
    /// Words of a saved pickup point's address.
    #[serde(deserialize_with = "address_words")]
    pub pickup_point: Option<String>,
    /// Words of a saved address.
    #[serde(deserialize_with = "address_words")]
    pub courier_address: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PaymentChoice {
    OzonInstallment,
    OzonBank,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DeliveryChoice {
    Pickup,
    Courier,
}

/// A name without a letter or a digit would fit every address.
fn address_words<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let words = String::deserialize(deserializer)?;
    if words.contains(char::is_alphanumeric) && words.chars().count() <= MAX_ADDRESS_CHARS {
        return Ok(Some(words));
    }
    Err(serde::de::Error::custom(format!(
        "expected words of a saved address, at most {MAX_ADDRESS_CHARS} characters"
    )))
}
