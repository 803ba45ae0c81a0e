//! The cart: the requests that change it. No capture exists, so it follows reports.

pub mod page;

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::catalogue::{Offer, Sku};
use super::checkout::entrance;
use super::market::Market;
use super::page::Page;
use super::purchase::Quantity;
use super::saving::{Reply, save};
use super::session::DEFAULT_USER;
use super::shop::{CartLine, Request};

/// The most of one product that a cart takes.
pub const MAX_QUANTITY: u32 = 15;

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "camelCase")]
pub enum Change {
    /// Adds one more, so a repeated click shows.
    Add {
        sku: Sku,
    },
    Set {
        sku: Sku,
        quantity: u32,
    },
    Remove {
        sku: Sku,
    },
    Tick {
        sku: Sku,
        selected: bool,
    },
    TickAll {
        selected: bool,
    },
    RemoveTicked,
}

pub async fn change(page: Page, Json(change): Json<Change>) -> Reply {
    let allowed = |count: u32| {
        Quantity::try_from(count)
            .ok()
            .filter(|_| count <= MAX_QUANTITY)
            .ok_or("В наличии больше нет")
    };
    save(&page, |shop, user| {
        let cart = &mut shop.account(user).cart;
        match change {
            Change::Add { sku } => match cart.iter_mut().find(|line| line.sku == sku) {
                Some(line) => line.quantity = allowed(line.quantity.get() + 1)?,
                None => cart.insert(
                    0,
                    CartLine { sku, quantity: Quantity::ONE, selected: true, is_old: false },
                ),
            },
            Change::Set { sku, quantity } => line_of(cart, sku)?.quantity = allowed(quantity)?,
            Change::Remove { sku } => cart.retain(|line| line.sku != sku),
            Change::Tick { sku, selected } => line_of(cart, sku)?.selected = selected,
            Change::TickAll { selected } => {
                for line in cart {
                    line.selected = selected;
                }
            }
            Change::RemoveTicked => cart.retain(|line| !line.selected),
        }
        Ok(None)
    })
}

/// «Перейти к оформлению»: the checkout takes the ticked lines as they are now.
pub async fn proceed(page: Page) -> Reply {
    let mut shop = page.market.shop();
    shop.count(Request::CheckoutEntry);
    let lines = shop.chosen_in_cart(page.user);
    let Some(user) = page.user.filter(|_| !lines.is_empty()) else {
        return Reply::Notice("Выберите товары");
    };
    shop.account(user).is_checkout_of_cart = true;
    let elsewhere = entrance::enter(&page, &mut shop, user, lines);
    Reply::Open(elsewhere.unwrap_or_else(|| "/gocheckout?start=0".into()))
}

fn line_of(cart: &mut [CartLine], sku: Sku) -> Result<&mut CartLine, &'static str> {
    cart.iter_mut().find(|line| line.sku == sku).ok_or("Этого товара уже нет в корзине")
}

/// The default account's cart, for the control API.
pub async fn contents(State(market): State<Market>) -> Json<Value> {
    let entry = |line: &CartLine| {
        let mut entry = json!({ "sku": line.sku.to_string(), "quantity": line.quantity, "selected": line.selected });
        if line.is_old {
            entry["old"] = true.into();
        }
        entry
    };
    let items: Vec<_> = market.shop().cart(Some(DEFAULT_USER)).iter().map(entry).collect();
    Json(json!({ "items": items }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewCart {
    items: Vec<Item>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Item {
    sku: String,
    quantity: Option<Quantity>,
    selected: Option<bool>,
    #[serde(default)]
    old: bool,
}

/// Replaces the default account's cart, as the owner might have left it.
pub async fn fill(
    State(market): State<Market>,
    body: Bytes,
) -> Result<Json<Value>, (StatusCode, String)> {
    let new_cart: NewCart = serde_json::from_slice(&body)
        .map_err(|error| (StatusCode::BAD_REQUEST, error.to_string()))?;
    let line = |item: &Item| {
        let shop = market.shop();
        let product = item.sku.parse().ok().and_then(|sku| shop.product(sku)).ok_or_else(|| {
            (StatusCode::NOT_FOUND, format!("no product has the SKU {}", item.sku))
        })?;
        Ok(CartLine {
            sku: product.sku,
            quantity: item.quantity.unwrap_or(Quantity::ONE),
            selected: item.selected.unwrap_or(!item.old) && product.offer != Offer::SoldOut,
            is_old: item.old,
        })
    };
    let cart = new_cart.items.iter().map(line).collect::<Result<_, (StatusCode, String)>>()?;
    market.shop().account(DEFAULT_USER).cart = cart;
    Ok(contents(State(market)).await)
}
