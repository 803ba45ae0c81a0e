//! A payment that the final click does not finish: a bank's page, or a passcode.

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::Html;
use maud::{DOCTYPE, html};
use serde::Deserialize;

use super::checkout::Next;
use super::control::{Refusal, parse};
use super::market::Market;
use crate::faults::PaymentStep;

pub const BANK_PATH: &str = "/sandbox/bank";

#[derive(Deserialize)]
pub struct Bill {
    order: String,
}

/// Where the final click leads. The bank is this server under its other name, so another origin.
pub fn next(step: PaymentStep, origin: &str, number: &str) -> Next {
    Next::Open(match step {
        PaymentStep::None => format!("/gocheckout/thanks?order={number}"),
        PaymentStep::Passcode => format!("#{number}"),
        PaymentStep::Bank => {
            let bank = origin.replace("127.0.0.1", "localhost");
            format!("{bank}{BANK_PATH}?order={number}&secret=practice-secret")
        }
    })
}

pub async fn bank() -> Html<String> {
    let page = html! {
        (DOCTYPE)
        meta charset="utf-8";
        title { "Учебный банк: карта ** 4242" }
        form method="post" { input placeholder="Код из СМС"; button { "Подтвердить" } }
    };
    Html(page.into_string())
}

pub async fn pay_at_bank(
    State(market): State<Market>,
    Query(bill): Query<Bill>,
) -> Result<&'static str, Refusal> {
    bill.pay(&market).map(|()| "Оплачено")
}

/// For the passcode's pop-up, and for the control API, where it stands for the owner.
pub async fn pay(State(market): State<Market>, body: Bytes) -> Result<Json<Next>, Refusal> {
    let bill: Bill = parse(&body)?;
    bill.pay(&market)?;
    Ok(Json(next(PaymentStep::None, "", &bill.order)))
}

impl Bill {
    fn pay(&self, market: &Market) -> Result<(), Refusal> {
        let mut shop = market.shop();
        let order = shop.orders.iter_mut().find(|order| order.number == self.order);
        let unknown = || (StatusCode::NOT_FOUND, format!("there is no order {}", self.order));
        order.ok_or_else(unknown)?.pay();
        Ok(())
    }
}
