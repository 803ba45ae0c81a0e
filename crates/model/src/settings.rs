//! The `[model]` settings.

use std::path::PathBuf;
use std::time::Duration;

use platform::{Home, files};
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use url::{Host, Url};

const DEFAULT_BASE_URL: &str = "https://api.openai.com/v1";

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    #[serde(deserialize_with = "safe_for_a_key")]
    pub base_url: Url,
    pub api: Api,
    key_file: PathBuf,
    request_seconds: Between<1, 600>,
    task_seconds: Between<1, 600>,
    max_steps: Between<1, 20>,
    max_output_tokens: Between<16, 100_000>,
    snapshot_max_chars: Between<1000, 100_000>,
    browser_agent: Choice,
    media_analysis: Choice,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            base_url: DEFAULT_BASE_URL.parse().expect("the default address is a URL"),
            api: Api::Responses,
            key_file: "provider.key".into(),
            request_seconds: Between(90),
            task_seconds: Between(150),
            max_steps: Between(3),
            max_output_tokens: Between(4000),
            snapshot_max_chars: Between(22_000),
            browser_agent: Choice::default(),
            media_analysis: Choice::default(),
        }
    }
}

impl Settings {
    pub fn choice(&self, purpose: Purpose) -> &Choice {
        match purpose {
            Purpose::BrowserAgent => &self.browser_agent,
            Purpose::MediaAnalysis => &self.media_analysis,
        }
    }

    /// A relative path starts at the settings file's folder.
    pub fn key_file(&self, home: &Home) -> PathBuf {
        let folder = home.settings_file().parent().unwrap_or(home.state_dir());
        folder.join(files::expand_tilde(&self.key_file))
    }

    /// The most that a model is shown of one page.
    pub fn snapshot_max_chars(&self) -> usize {
        self.snapshot_max_chars.0 as usize
    }

    /// On this machine or a private network, where a server may need no key.
    pub(crate) fn is_local(&self) -> bool {
        is_local(&self.base_url)
    }

    pub(crate) fn request_time(&self) -> Duration {
        Duration::from_secs(self.request_seconds.0.into())
    }

    pub(crate) fn task_time(&self) -> Duration {
        Duration::from_secs(self.task_seconds.0.into())
    }

    pub(crate) fn max_steps(&self) -> u32 {
        self.max_steps.0
    }

    pub(crate) fn max_output_tokens(&self) -> u32 {
        self.max_output_tokens.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Api {
    Responses,
    /// Chat completions, which most local servers speak.
    Chat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// Finding facts on a page whose layout has changed.
    BrowserAgent,
    MediaAnalysis,
}

/// The model for one purpose.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Choice {
    pub model: String,
    pub reasoning_effort: Effort,
}

impl Default for Choice {
    fn default() -> Self {
        Self { model: "gpt-6-luna".to_owned(), reasoning_effort: Effort::Medium }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    /// Not sent, for a model that refuses the parameter.
    Unset,
    None,
    Minimal,
    Low,
    Medium,
    High,
    Xhigh,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Between<const MIN: u32, const MAX: u32>(u32);

impl<'de, const MIN: u32, const MAX: u32> Deserialize<'de> for Between<MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Some(u32::deserialize(deserializer)?)
            .filter(|number| (MIN..=MAX).contains(number))
            .map(Self)
            .ok_or_else(|| Error::custom(format!("expected {MIN} to {MAX}")))
    }
}

fn safe_for_a_key<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Url, D::Error> {
    let url = Url::deserialize(deserializer)?;
    let has_user = !url.username().is_empty() || url.password().is_some();
    if has_user || url.query().or(url.fragment()).is_some() {
        return Err(Error::custom("expected an address with no user, password, query or fragment"));
    }
    if url.scheme() == "https" || (url.scheme() == "http" && is_local(&url)) {
        return Ok(url);
    }
    Err(Error::custom("expected https, or http at a loopback or private address"))
}

fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_private(),
        Some(Host::Ipv6(address)) => address.is_loopback() || address.is_unique_local(),
        Some(Host::Domain(name)) => name == "localhost",
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_key_travels_in_clear_text_only_near_home() {
        let accepts = |url| Settings::deserialize(json!({ "base_url": url })).is_ok();
        for url in ["https://llm.example/v1", "http://localhost:81/v1", "http://192.168.1.5/v1/"] {
            assert!(accepts(url), "{url}");
        }
        for url in [
            "http://llm.example/v1",
            "http://127.0.0.1.example/v1",
            "https://me:key@llm.example/v1",
            "https://llm.example/v1?key=1",
            "ftp://127.0.0.1/",
        ] {
            assert!(!accepts(url), "{url}");
        }
    }
}
