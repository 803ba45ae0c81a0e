//! One group: its robot's rules, and what it has got.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

const MINUTE: Duration = Duration::from_mins(1);
const DINGTALK_BLOCK: Duration = Duration::from_mins(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Service {
    WeCom,
    DingTalk,
    Feishu,
    Telegram,
    Webhook,
}

impl Service {
    pub const ALL: [Self; 5] =
        [Self::WeCom, Self::DingTalk, Self::Feishu, Self::Telegram, Self::Webhook];

    fn limits(self) -> &'static [(usize, Duration)] {
        match self {
            Self::WeCom | Self::DingTalk | Self::Telegram => &[(20, MINUTE)],
            Self::Feishu => const { &[(100, MINUTE), (5, Duration::from_secs(1))] },
            Self::Webhook => &[],
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Rules {
    /// Only DingTalk, Feishu and the webhook check a signature.
    pub secret: Option<String>,
    /// Only DingTalk and Feishu demand one.
    pub keyword: Option<String>,
    /// Every sound message is refused so.
    pub fail_with: Option<Refusal>,
    /// `failWith` starts once the group holds this many messages.
    pub fail_after: usize,
    /// Holds the reply, after the message has arrived.
    pub reply_delay_ms: u64,
}

/// Each service has its own code for it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Refusal {
    BadKey,
    BadBody,
    BadSignature,
    NoKeyword,
    NoChat,
    TooLong,
    TooFast,
    Busy,
    Redirect,
}

#[derive(Default, Serialize)]
pub struct Group {
    #[serde(flatten)]
    pub rules: Rules,
    /// The text of each that the group's members would see.
    messages: Vec<String>,
    refusals: Vec<Refusal>,
    #[serde(skip)]
    arrivals: Vec<Instant>,
    #[serde(skip)]
    blocked_at: Option<Instant>,
}

impl Group {
    pub fn take(&mut self, service: Service, text: Result<String, Refusal>) -> Result<(), Refusal> {
        match text.and_then(|text| self.admit(service).map(|()| text)) {
            Ok(text) => {
                self.messages.push(text);
                self.arrivals.push(Instant::now());
                Ok(())
            }
            Err(refusal) => {
                self.refusals.push(refusal);
                Err(refusal)
            }
        }
    }

    fn admit(&mut self, service: Service) -> Result<(), Refusal> {
        if self.blocked_at.is_some_and(|at| at.elapsed() < DINGTALK_BLOCK) {
            return Err(Refusal::TooFast);
        }
        let within = |time| self.arrivals.iter().filter(|at| at.elapsed() < time).count();
        if service.limits().iter().any(|(most, time)| within(*time) >= *most) {
            self.blocked_at = (service == Service::DingTalk).then(Instant::now);
            return Err(Refusal::TooFast);
        }
        let fault = self.rules.fail_with.filter(|_| self.messages.len() >= self.rules.fail_after);
        fault.map_or(Ok(()), Err)
    }
}
