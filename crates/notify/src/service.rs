//! What each service wants to be sent, and how much of it.

use std::num::NonZeroU32;

use domain::{Timestamp, Words};
use governor::Quota;
use serde::{Deserialize, Serialize};
use serde_json::json;
use vault::Endpoint;
use vault::Piece::{Secret, Text};
use web::Post;

use crate::message::{Language, Part};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Service {
    WeCom,
    DingTalk,
    Feishu,
    Telegram,
    Webhook,
}

/// What is sealed with a channel's address.
#[derive(Serialize, Deserialize)]
pub(crate) struct Details {
    pub service: Service,
    pub label: String,
    pub language: Language,
    pub keyword: String,
    /// Only Telegram has one.
    pub chat: Option<String>,
}

impl Service {
    pub fn title(self) -> Words {
        match self {
            Self::WeCom => Words::new("WeCom", "WeCom", "企业微信"),
            Self::DingTalk => Words::new("DingTalk", "DingTalk", "钉钉"),
            Self::Feishu => Words::new("Feishu", "Feishu", "飞书"),
            Self::Telegram => Words::new("Telegram", "Telegram", "Telegram"),
            Self::Webhook => Words::new("Webhook", "Вебхук", "Webhook"),
        }
    }

    /// Of a text. Feishu allows a request 20 KB, and JSON's escapes can double a text. Telegram
    /// counts 4,096 characters, none of which is less than a byte.
    pub(crate) fn max_bytes(self) -> usize {
        match self {
            Self::WeCom => 2048,
            Self::Telegram => 4096,
            Self::DingTalk | Self::Feishu | Self::Webhook => 9000,
        }
    }

    /// A burst and a minute's refill together stay under the limit: 20 a minute, or for Feishu 100
    /// a minute and 5 a second.
    pub(crate) fn quota(self) -> Quota {
        let (burst, per_minute) = match self {
            Self::WeCom | Self::DingTalk => (5, 14),
            Self::Telegram => (3, 15),
            Self::Feishu | Self::Webhook => (3, 60),
        };
        let count = |count| NonZeroU32::new(count).unwrap_or(NonZeroU32::MIN);
        Quota::per_minute(count(per_minute)).allow_burst(count(burst))
    }
}

pub(crate) fn request(endpoint: &Endpoint<Details>, part: &Part, now: Timestamp) -> Post {
    let (details, text, mut post) = (endpoint.details(), part.text(), Post::default());
    let seconds = now.as_second().to_string();
    let body = match details.service {
        Service::WeCom => json!({ "msgtype": "text", "text": { "content": text } }),
        Service::DingTalk => {
            let time = now.as_millisecond().to_string();
            if let Some(sign) = endpoint.sign(&[Secret], &[Text(&time), Text("\n"), Secret]) {
                post.query = vec![("timestamp", time), ("sign", sign)];
            }
            json!({ "msgtype": "text", "text": { "content": text } })
        }
        Service::Feishu => {
            let mut body = json!({ "msg_type": "text", "content": { "text": text } });
            if let Some(sign) = endpoint.sign(&[Text(&seconds), Text("\n"), Secret], &[]) {
                (body["timestamp"], body["sign"]) = (seconds.into(), sign.into());
            }
            body
        }
        Service::Telegram => json!({
            "chat_id": details.chat,
            "text": text,
            "link_preview_options": { "is_disabled": true },
        }),
        Service::Webhook => {
            let body = json!({ "title": part.title, "lines": part.lines, "text": text });
            let signed = format!("{seconds}.{body}");
            if let Some(sign) = endpoint.sign(&[Secret], &[Text(&signed)]) {
                post.headers =
                    vec![("x-shopsteward-timestamp", seconds), ("x-shopsteward-signature", sign)];
            }
            body
        }
    };
    Post { json: body.to_string(), ..post }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn signed(service: Service, secret: &str, second: i64) -> Post {
        let (label, keyword) = Default::default();
        let details = Details { service, label, language: Language::En, keyword, chat: None };
        let address = "http://127.0.0.1".parse().unwrap();
        let part = Part { title: "a".into(), lines: vec!["b".into()] };
        let now = Timestamp::from_second(second).unwrap();
        request(&Endpoint::new(address, Some(secret.into()), details), &part, now)
    }

    /// The right values were computed with Python and with OpenSSL.
    #[test]
    fn each_signature_matches_its_vector() {
        let sign = "yX12sPvCWS6ctdReAphO0tFzdx89veX2OZwRiDtPqS4=";
        assert_eq!(
            signed(Service::DingTalk, "SECdemo", 1_790_000_000).query,
            [("timestamp", "1790000000000".to_owned()), ("sign", sign.to_owned())]
        );

        let feishu = signed(Service::Feishu, "demo", 1_599_360_473).json;
        let feishu: Value = serde_json::from_str(&feishu).unwrap();
        assert_eq!(feishu["timestamp"], "1599360473");
        assert_eq!(feishu["sign"], "l1N0gAcBjdwBvGm1xMjOF0XSyaLRpR7tuO5dHfhAYc8=");

        let webhook = signed(Service::Webhook, "demo", 1_790_000_000);
        assert_eq!(webhook.json, r#"{"title":"a","lines":["b"],"text":"a\nb"}"#);
        assert_eq!(webhook.headers[1].1, "0tHKNcSWpFULabgG1W9lXa/muwb5sWXnm2icESJ+dz0=");
    }
}
