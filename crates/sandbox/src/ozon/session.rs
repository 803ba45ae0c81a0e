//! Signing in and out, with the cookies that the real site uses.

use axum::extract::Query;
use axum::http::HeaderMap;
use axum::http::header::{COOKIE, SET_COOKIE};
use axum::response::{AppendHeaders, IntoResponse, Redirect};
use serde::Deserialize;

pub type UserId = std::num::NonZeroU64;

pub const DEFAULT_USER: UserId = UserId::new(12_345_678).unwrap();
pub const FORM_PATH: &str = "/sandbox/login";
pub const SIGN_IN_PATH: &str = "/sandbox/sign-in";

const USER_COOKIE: &str = "__Secure-user-id";
const TOKEN_COOKIE: &str = "__Secure-access-token";
const FOR_A_YEAR: &str = "Path=/; Max-Age=31536000; Secure; SameSite=Lax";

pub fn user(headers: &HeaderMap) -> Option<UserId> {
    cookie(headers, TOKEN_COOKIE)?;
    cookie(headers, USER_COOKIE)?.parse().ok()
}

pub fn cookie<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let lines = headers.get_all(COOKIE).iter().filter_map(|line| line.to_str().ok());
    lines
        .flat_map(|line| line.split(';'))
        .find_map(|pair| pair.trim().strip_prefix(name)?.strip_prefix('='))
}

#[derive(Deserialize)]
pub struct SignIn {
    user: Option<UserId>,
}

pub async fn sign_in(Query(query): Query<SignIn>) -> impl IntoResponse {
    let user = query.user.unwrap_or(DEFAULT_USER);
    let cookies = [
        (SET_COOKIE, format!("{USER_COOKIE}={user}; {FOR_A_YEAR}")),
        (SET_COOKIE, format!("{TOKEN_COOKIE}=practice-token-{user}; {FOR_A_YEAR}; HttpOnly")),
    ];
    (AppendHeaders(cookies), Redirect::to("/"))
}

/// Keeps the token cookie, so that its presence alone proves nothing.
pub async fn sign_out() -> impl IntoResponse {
    ([(SET_COOKIE, format!("{USER_COOKIE}=0; {FOR_A_YEAR}"))], Redirect::to("/"))
}
