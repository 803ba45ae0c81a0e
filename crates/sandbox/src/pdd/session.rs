//! Who is asking: the session cookie, and the faults that stop a request before any page.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::{FromRequestParts, Query, State};
use axum::http::header::{COOKIE, HOST, SET_COOKIE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Redirect, Response};
use maud::html;
use serde::Deserialize;
use serde_json::json;
use url::form_urlencoded;

use super::faults::{Challenge, ShopFaults};
use super::shop::Shop;
use super::world::{Click, Refusal, SharedWorld};

pub const TOO_FREQUENT: &str = "操作太过频繁，请稍后再试！";

const COOKIE_NAME: &str = "sandbox_pdd_shop";
const COOKIE_LIFE_SECONDS: u32 = 30 * 24 * 3600;
const HANG_POLL: Duration = Duration::from_millis(50);

/// A signed-in request. The faults are the session's own, even when it shows another shop.
pub struct Visit {
    pub shop: Arc<Shop>,
    pub faults: ShopFaults,
}

impl FromRequestParts<SharedWorld> for Visit {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, world: &SharedWorld) -> Result<Self, Response> {
        let wants_rows = parts.uri.path().starts_with("/sandbox/rows/");
        let own = session_shop(world, &parts.headers).await;
        let own =
            own.filter(|own| !own.faults.signed_out && own.faults.challenge != Challenge::Sms);
        let Some(own) = own else {
            return Err(if wants_rows {
                StatusCode::UNAUTHORIZED.into_response()
            } else {
                to_login(parts).into_response()
            });
        };
        let mut faults = own.faults.clone();
        let mut query = parts.uri.query().unwrap_or_default().split('&');
        if faults.slider_at_page.is_some_and(|page| query.any(|it| it == format!("page={page}"))) {
            faults.challenge = Challenge::Slider;
        }
        let stopped = match faults.challenge {
            Challenge::Http403 => error_page(StatusCode::FORBIDDEN),
            Challenge::Http429 => error_page(StatusCode::TOO_MANY_REQUESTS),
            Challenge::Slider if wants_rows => Json(json!({"error_code": 54001})).into_response(),
            Challenge::RateLimit if wants_rows => {
                Json(json!({"error_code": 54001, "error_msg": TOO_FREQUENT})).into_response()
            }
            _ => {
                let other = faults.act_as_shop.as_ref().and_then(|id| world.lock().shop(id).ok());
                return Ok(Self { shop: other.unwrap_or(own), faults });
            }
        };
        Err(stopped)
    }
}

/// The shop that the cookie names, once it no longer hangs.
pub async fn session_shop(world: &SharedWorld, headers: &HeaderMap) -> Option<Arc<Shop>> {
    let id = cookie(headers)?;
    loop {
        let shop = world.lock().shop(id).ok()?;
        if !shop.faults.hang {
            return Some(shop);
        }
        tokio::time::sleep(HANG_POLL).await;
    }
}

#[derive(Deserialize)]
pub struct SignIn {
    shop: String,
}

/// Stands in for scanning the QR code, so it also ends `signedOut`.
pub async fn sign_in(
    State(world): State<SharedWorld>,
    Query(SignIn { shop }): Query<SignIn>,
) -> Result<Response, Refusal> {
    let mut world = world.lock();
    let shop = world.shop_mut(&shop)?;
    shop.faults.signed_out = false;
    let id = shop.identity.id;
    let cookie = format!("{COOKIE_NAME}={id}; Path=/; HttpOnly; Max-Age={COOKIE_LIFE_SECONDS}");
    Ok(([(SET_COOKIE, cookie)], Redirect::to("/home")).into_response())
}

pub async fn record_click(State(world): State<SharedWorld>, headers: HeaderMap, caption: String) {
    let shop = cookie(&headers).unwrap_or_default().to_owned();
    world.lock().forbidden_clicks.push(Click { shop, caption });
}

fn cookie(headers: &HeaderMap) -> Option<&str> {
    let lines = headers.get_all(COOKIE).iter().filter_map(|line| line.to_str().ok());
    lines
        .flat_map(|line| line.split(';'))
        .find_map(|pair| pair.trim().strip_prefix(COOKIE_NAME)?.strip_prefix('='))
}

fn to_login(parts: &Parts) -> Redirect {
    let host = parts.headers.get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let wanted = format!("http://{host}{}", parts.uri);
    let wanted: String = form_urlencoded::byte_serialize(wanted.as_bytes()).collect();
    Redirect::to(&format!("/login/?redirectUrl={wanted}"))
}

fn error_page(status: StatusCode) -> Response {
    (status, Html(html! { title { (status) } h1 { (status) } }.into_string())).into_response()
}
