//! Who may reach the endpoint: a program on this machine that has the token, and no web page.

use axum::Json;
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN, WWW_AUTHENTICATE};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use domain::{Code, Failure};

use super::token::BearerToken;

const LOOPBACK_NAMES: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

pub(super) struct Refusal(pub StatusCode, pub Failure);

pub(super) fn check(headers: &HeaderMap, token: &BearerToken) -> Result<(), Refusal> {
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let forbidden = |why: &str| Refusal(StatusCode::FORBIDDEN, Code::new("forbidden").because(why));
    // Any port, since a tunnel has its own. A page that rebinds its name cannot have these names.
    let host = text(HOST);
    let is_loopback =
        |it: Authority| LOOPBACK_NAMES.iter().any(|name| name.eq_ignore_ascii_case(it.host()));
    if !host.parse().is_ok_and(is_loopback) {
        return Err(forbidden("The Host header must name 127.0.0.1 or localhost."));
    }
    if headers.get_all(ORIGIN).iter().any(|origin| *origin != format!("http://{host}")) {
        return Err(forbidden("A page of another origin may not use this server."));
    }
    match text(AUTHORIZATION).split_once(' ') {
        Some((scheme, given)) if scheme.eq_ignore_ascii_case("bearer") && token.is(given) => Ok(()),
        _ => Err(Refusal(
            StatusCode::UNAUTHORIZED,
            Code::new("unauthorized").because(
                "Send the header `Authorization: Bearer TOKEN`, with the token from the file that \
                 `shopsteward serve --http` named when it started.",
            ),
        )),
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let mut response = (self.0, Json(self.1)).into_response();
        if self.0 == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}
