//! A chat group of each service, with a robot at that service's own path on the control API's port.
//!
//! `GET /groups` gives each one's address and what it got. `POST /groups/{service}` sets its guards
//! and faults.

mod group;
mod robots;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::header::HOST;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use self::group::{Group, Rules, Service};

#[derive(Clone, Default)]
struct Groups(Arc<Mutex<BTreeMap<Service, Group>>>);

impl Groups {
    fn lock(&self) -> MutexGuard<'_, BTreeMap<Service, Group>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn routes() -> Router {
    let robot = |service| {
        post(move |State(groups): State<Groups>, uri: Uri, headers: HeaderMap, body: Bytes| {
            receive(groups, service, uri, headers, body)
        })
    };
    Router::new()
        .route("/groups", get(list))
        .route("/groups/{service}", post(change))
        .route("/cgi-bin/webhook/send", robot(Service::WeCom))
        .route("/robot/send", robot(Service::DingTalk))
        .route("/open-apis/bot/v2/hook/{key}", robot(Service::Feishu))
        .route("/bot{token}/sendMessage", robot(Service::Telegram))
        .route("/hook/{key}", robot(Service::Webhook))
        .with_state(Groups::default())
}

async fn receive(
    groups: Groups,
    service: Service,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let (outcome, delay_ms) = {
        let mut groups = groups.lock();
        let group = groups.entry(service).or_default();
        let request = robots::Request { uri, headers, body };
        let text = robots::read(service, &group.rules, &request);
        (group.take(service, text), group.rules.reply_delay_ms)
    };
    tokio::time::sleep(Duration::from_millis(delay_ms)).await;
    robots::answer(service, outcome)
}

async fn list(State(groups): State<Groups>, headers: HeaderMap) -> Json<Map<String, Value>> {
    let host = headers.get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let mut groups = groups.lock();
    let describe = |service: Service| {
        let mut group = json!(groups.entry(service).or_default());
        group["address"] = format!("http://{host}{}", robots::address(service)).into();
        (format!("{service:?}").to_lowercase(), group)
    };
    Json(Service::ALL.map(describe).into_iter().collect())
}

/// Changes the named rules and keeps the rest.
async fn change(
    State(groups): State<Groups>,
    Path(service): Path<Service>,
    body: Bytes,
) -> Result<Json<Value>, (StatusCode, String)> {
    let refusal = |error: serde_json::Error| (StatusCode::BAD_REQUEST, error.to_string());
    let changes: Map<String, Value> = serde_json::from_slice(&body).map_err(refusal)?;
    let mut groups = groups.lock();
    let rules = &mut groups.entry(service).or_default().rules;
    let mut merged = json!(rules);
    for (name, value) in changes {
        merged[name] = value;
    }
    *rules = Rules::deserialize(&merged).map_err(refusal)?;
    Ok(Json(merged))
}
