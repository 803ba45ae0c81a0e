//! How each service reads a request, and how it answers.

use axum::Json;
use axum::body::Bytes;
use axum::http::header::{CONTENT_TYPE, LOCATION};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use orion::hazardous::mac::hmac::sha256::{HmacSha256, SecretKey};
use serde_json::{Value, json};

use super::group::{Refusal, Rules, Service};

const KEY: &str = "5b1e7c90-3fa4-4d28-9e6b-c07d82a4f153";
const CHAT: &str = "-1001234567890";

pub struct Request {
    pub uri: Uri,
    pub headers: HeaderMap,
    pub body: Bytes,
}

/// What its owner would paste, without the origin.
pub fn address(service: Service) -> String {
    match service {
        Service::WeCom => format!("/cgi-bin/webhook/send?key={KEY}"),
        Service::DingTalk => format!("/robot/send?access_token={KEY}"),
        Service::Feishu => format!("/open-apis/bot/v2/hook/{KEY}"),
        Service::Telegram => format!("/bot7012345678:{KEY}/sendMessage?chat_id={CHAT}"),
        Service::Webhook => format!("/hook/{KEY}"),
    }
}

/// The message's text, if the robot would take it.
pub fn read(service: Service, rules: &Rules, request: &Request) -> Result<String, Refusal> {
    let require = |holds: bool, otherwise| holds.then_some(()).ok_or(otherwise);
    let has_key = match service {
        Service::WeCom => request.parameter("key") == KEY,
        Service::DingTalk => request.parameter("access_token") == KEY,
        _ => address(service).split('?').next() == Some(request.uri.path()),
    };
    require(has_key, Refusal::BadKey)?;
    require(
        request.header(CONTENT_TYPE.as_str()).starts_with("application/json"),
        Refusal::BadBody,
    )?;
    let body: Value = serde_json::from_slice(&request.body).map_err(|_| Refusal::BadBody)?;
    let text = match service {
        Service::WeCom | Service::DingTalk if body["msgtype"] == "text" => &body["text"]["content"],
        Service::Feishu if body["msg_type"] == "text" => &body["content"]["text"],
        Service::Telegram | Service::Webhook => &body["text"],
        _ => &Value::Null,
    };
    let text = text.as_str().filter(|text| !text.is_empty()).ok_or(Refusal::BadBody)?;
    let is_signed = |secret: &String| is_signed(service, secret, request, &body);
    require(rules.secret.as_ref().is_none_or(is_signed), Refusal::BadSignature)?;
    let keyword = rules.keyword.as_ref();
    let keyword = keyword.filter(|_| matches!(service, Service::DingTalk | Service::Feishu));
    require(keyword.is_none_or(|keyword| text.contains(keyword)), Refusal::NoKeyword)?;
    let chat = body["chat_id"].to_string();
    require(service != Service::Telegram || chat.trim_matches('"') == CHAT, Refusal::NoChat)?;
    let fits = match service {
        Service::WeCom => text.len() <= 2048,
        Service::DingTalk | Service::Feishu => request.body.len() <= 20_000,
        Service::Telegram => text.encode_utf16().count() <= 4096,
        Service::Webhook => true,
    };
    require(fits, Refusal::TooLong).map(|()| text.to_owned())
}

fn is_signed(service: Service, secret: &str, request: &Request, body: &Value) -> bool {
    let now = jiff::Timestamp::now().as_second();
    let is_recent = |time: &str, per_second: i64| {
        time.parse::<i64>().is_ok_and(|time| now.abs_diff(time / per_second) <= 3600)
    };
    match service {
        Service::WeCom | Service::Telegram => true,
        Service::DingTalk => {
            let time = request.parameter("timestamp");
            let right = hmac(secret, &format!("{time}\n{secret}"));
            is_recent(&time, 1000) && request.parameter("sign") == right
        }
        Service::Feishu => {
            let time = body["timestamp"].as_str().unwrap_or_default();
            is_recent(time, 1) && body["sign"] == hmac(&format!("{time}\n{secret}"), "")
        }
        Service::Webhook => {
            let time = request.header("x-shopsteward-timestamp");
            let right = hmac(secret, &format!("{time}.{}", String::from_utf8_lossy(&request.body)));
            is_recent(time, 1) && request.header("x-shopsteward-signature") == right
        }
    }
}

fn hmac(key: &str, message: &str) -> String {
    let key = SecretKey::try_from(key.as_bytes()).expect("a key may have any length");
    let tag = HmacSha256::hmac(&key, message.as_bytes()).expect("a new state takes any message");
    STANDARD.encode(tag.unprotected_as_ref::<[u8]>())
}

/// WeCom, DingTalk and Feishu refuse with HTTP 200.
pub fn answer(service: Service, outcome: Result<(), Refusal>) -> Response {
    if outcome == Err(Refusal::Redirect) {
        let elsewhere = [(LOCATION, address(Service::Webhook))];
        return (StatusCode::TEMPORARY_REDIRECT, elsewhere).into_response();
    }
    let (code, words) = outcome.map_or_else(|refusal| code_of(service, refusal), |()| (0, "ok"));
    let body = match service {
        Service::WeCom | Service::DingTalk => json!({ "errcode": code, "errmsg": words }),
        Service::Feishu => json!({ "code": code, "msg": words, "data": {} }),
        Service::Telegram if code == 0 => json!({ "ok": true, "result": { "message_id": 1 } }),
        Service::Telegram => {
            let mut body = json!({ "ok": false, "error_code": code, "description": words });
            if code == 429 {
                body["parameters"] = json!({ "retry_after": 35 });
            }
            body
        }
        // As many web servers do, it repeats the address.
        Service::Webhook => json!({ "path": address(service) }),
    };
    let has_status = matches!(service, Service::Telegram | Service::Webhook);
    let status = u16::try_from(code).ok().and_then(|code| StatusCode::from_u16(code).ok());
    (status.filter(|_| has_status).unwrap_or(StatusCode::OK), Json(body)).into_response()
}

/// Feishu's code when it is busy is a guess.
fn code_of(service: Service, refusal: Refusal) -> (i32, &'static str) {
    use Service::{DingTalk, Feishu, Telegram, WeCom, Webhook};

    match (service, refusal) {
        (WeCom | DingTalk | Feishu, Refusal::Busy) => (-1, "system busy"),
        (WeCom, Refusal::BadKey) => (93000, "invalid webhook url"),
        (WeCom, Refusal::TooFast) => (45009, "api freq out of limit"),
        (WeCom, _) => (40058, "invalid request parameter"),
        (DingTalk, Refusal::BadKey) => (300_001, "token is not exist"),
        (DingTalk, Refusal::BadSignature) => (310_000, "sign not match"),
        (DingTalk, Refusal::NoKeyword) => (310_000, "keywords not in content"),
        (DingTalk, Refusal::TooLong) => (460_101, "message too long, exceed 20000 bytes"),
        (DingTalk, Refusal::TooFast) => (130_101, "send too fast"),
        (DingTalk, _) => (40035, "缺少参数 json"),
        (Feishu, Refusal::BadKey) => {
            (19001, "param invalid: incoming webhook access token invalid")
        }
        (Feishu, Refusal::BadSignature) => (19021, "sign match fail"),
        (Feishu, Refusal::NoKeyword) => (19024, "Key Words Not Found"),
        (Feishu, Refusal::TooFast) => (11232, "frequency limited"),
        (Feishu, _) => (9499, "Bad Request"),
        (Telegram, Refusal::BadKey) | (Webhook, Refusal::BadSignature) => (401, "Unauthorized"),
        (Telegram, Refusal::NoChat) => (400, "Bad Request: chat not found"),
        (Webhook, Refusal::BadKey) => (404, "Not Found"),
        (Telegram | Webhook, Refusal::TooFast) => (429, "Too Many Requests"),
        (Telegram | Webhook, Refusal::Busy) => (502, "Bad Gateway"),
        (Telegram | Webhook, _) => (400, "Bad Request"),
    }
}

impl Request {
    fn parameter(&self, name: &str) -> String {
        let mut pairs =
            url::form_urlencoded::parse(self.uri.query().unwrap_or_default().as_bytes());
        pairs.find(|(key, _)| key == name).map(|(_, value)| value.into_owned()).unwrap_or_default()
    }

    fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }
}
