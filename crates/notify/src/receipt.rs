//! Reading a service's answer. Most failures come with HTTP 200, so the body decides.

use serde::Deserialize;
use web::Receipt;

use crate::{Service, Undelivered};

const USUAL_WAIT_SECONDS: u64 = 60;
/// How long DingTalk blocks a robot that was too fast.
const DINGTALK_WAIT_SECONDS: u64 = 600;
const LONGEST_WAIT_SECONDS: u64 = 3600;

/// The fields of every service.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    errcode: Option<i64>,
    errmsg: Option<String>,
    code: Option<i64>,
    #[serde(rename = "StatusCode")]
    older_code: Option<i64>,
    ok: Option<bool>,
    error_code: Option<i64>,
    description: String,
    parameters: Parameters,
}

#[derive(Default, Deserialize)]
struct Parameters {
    retry_after: Option<u64>,
    migrate_to_chat_id: Option<i64>,
}

/// A chat service must say that it took the message. A plain webhook need only not deny it.
pub(crate) fn judge(service: Service, receipt: &Receipt) -> Result<(), Undelivered> {
    let object = Some(receipt.body.trim_ascii()).filter(|body| body.starts_with(b"{"));
    let body: Body = object.and_then(|body| serde_json::from_slice(body).ok()).unwrap_or_default();
    let status = receipt.status;
    let code = match service {
        Service::WeCom | Service::DingTalk => body.errcode,
        Service::Feishu => body.code.or(body.older_code),
        Service::Telegram => body.error_code.or((body.ok == Some(true)).then_some(0)),
        Service::Webhook if status >= 300 => None,
        Service::Webhook if body.ok == Some(false) => Some(status.into()),
        Service::Webhook => body.errcode.or(Some(0)),
    };
    let too_fast = |usual| {
        let asked = body.parameters.retry_after.or(receipt.retry_after_seconds);
        Undelivered::TooFast { seconds: asked.unwrap_or(usual).clamp(1, LONGEST_WAIT_SECONDS) }
    };
    let is_chat_lost = body.parameters.migrate_to_chat_id.is_some()
        || ["chat not found", "rights"].iter().any(|words| body.description.contains(words));
    Err(match (service, code, status) {
        (_, Some(0), 200..300) => return Ok(()),
        (Service::DingTalk, Some(130_101 | 410_100), _) => too_fast(DINGTALK_WAIT_SECONDS),
        (Service::WeCom, Some(45009 | 45033), _)
        | (Service::Feishu, Some(11232), _)
        | (Service::Telegram, Some(429), _)
        | (_, _, 429) => too_fast(USUAL_WAIT_SECONDS),
        (Service::DingTalk, Some(310_000), _) => dingtalk_guard(&body.errmsg.unwrap_or_default()),
        (Service::Feishu, Some(19021), _) => Undelivered::Signature,
        (Service::Feishu, Some(19022), _) => Undelivered::AddressNotListed,
        (Service::Feishu, Some(19024), _) => Undelivered::Keyword,
        (Service::Telegram, Some(code @ (400 | 403)), _) if code == 403 || is_chat_lost => {
            Undelivered::Chat
        }
        (Service::WeCom, Some(93000), _)
        | (Service::DingTalk, Some(300_001 | 300_005 | 400_013 | 400_101 | 400_102 | 400_106), _)
        | (Service::Feishu, Some(19001), _)
        | (Service::Telegram, Some(401), _)
        | (_, _, 404 | 410) => Undelivered::RobotGone,
        (_, _, 300..=399) => Undelivered::Redirected,
        (_, Some(-1), _) | (_, _, 408 | 500..) => Undelivered::ServiceDown,
        (Service::Webhook, _, 401 | 403) => Undelivered::Signature,
        (_, None, 200..300) => Undelivered::StrangeAnswer,
        (_, code, _) => Undelivered::Refused { code: code.unwrap_or(status.into()) },
    })
}

/// One code stands for all three of a robot's guards. The advice after the semicolon names several.
fn dingtalk_guard(message: &str) -> Undelivered {
    let problem = message.split([';', '；']).next().unwrap_or_default();
    let says = |words: &[&str]| words.iter().any(|word| problem.contains(word));
    if says(&["keyword", "关键词"]) {
        Undelivered::Keyword
    } else if says(&["whitelist", "白名单"]) {
        Undelivered::AddressNotListed
    } else if says(&["sign", "签名", "timestamp", "时间戳"]) {
        Undelivered::Signature
    } else {
        Undelivered::Refused { code: 310_000 }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Service::{DingTalk, Feishu, Telegram, WeCom, Webhook};
    use super::Undelivered::*;
    use super::*;

    fn judged(service: Service, status: u16, body: &str) -> Option<Undelivered> {
        judge(service, &Receipt { status, retry_after_seconds: None, body: body.into() }).err()
    }

    #[test]
    fn each_answer_gets_its_cause() {
        let guard = |words: &str| format!(r#"{{"errcode":310000,"errmsg":"{words}"}}"#);
        let slow = r#"{"ok":false,"error_code":429,"parameters":{"retry_after":7}}"#;
        let moved = r#"{"ok":false,"error_code":400,"parameters":{"migrate_to_chat_id":-1002}}"#;
        for (service, status, body, cause) in [
            (WeCom, 200, r#"{"errcode":0,"errmsg":"ok"}"#, None),
            (WeCom, 200, r#"{"errcode":45009}"#, Some(TooFast { seconds: 60 })),
            (WeCom, 200, r#"{"errcode":-1}"#, Some(ServiceDown)),
            (WeCom, 200, r#"{"errcode":40058}"#, Some(Refused { code: 40058 })),
            (WeCom, 200, "<html>Sign in to the Wi-Fi", Some(StrangeAnswer)),
            (WeCom, 200, "{}", Some(StrangeAnswer)),
            (DingTalk, 200, r#"{"errcode":410100}"#, Some(TooFast { seconds: 600 })),
            (DingTalk, 200, &guard("描述:关键词不匹配;解决方案:签名"), Some(Keyword)),
            (DingTalk, 200, &guard("描述:签名不匹配;解决方案:关键词"), Some(Signature)),
            (DingTalk, 200, &guard("invalid timestamp"), Some(Signature)),
            (DingTalk, 200, &guard("ip 192.0.2.1 not in whitelist"), Some(AddressNotListed)),
            (Feishu, 200, r#"{"StatusCode":0}"#, None),
            (Feishu, 200, r#"{"code":19022}"#, Some(AddressNotListed)),
            (Feishu, 400, r#"{"code":9499}"#, Some(Refused { code: 9499 })),
            (Telegram, 429, slow, Some(TooFast { seconds: 7 })),
            (Telegram, 400, moved, Some(Chat)),
            (Telegram, 403, r#"{"ok":false,"error_code":403}"#, Some(Chat)),
            (Telegram, 502, "Bad Gateway", Some(ServiceDown)),
            (Webhook, 204, "", None),
            (Webhook, 200, r#"{"code":200}"#, None),
            (Webhook, 200, r#"{"ok":false}"#, Some(Refused { code: 200 })),
            (Webhook, 307, "", Some(Redirected)),
            (Webhook, 422, "", Some(Refused { code: 422 })),
        ] {
            assert_eq!(judged(service, status, body), cause, "{service:?} {body}");
        }
    }

    proptest! {
        #[test]
        fn noise_is_never_a_delivery(status in 100..600_u16, body in ".{0,40}") {
            for service in [WeCom, DingTalk, Feishu, Telegram] {
                prop_assert!(judged(service, status, &body).is_some());
            }
        }
    }
}
