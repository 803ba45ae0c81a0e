//! `basket_cart_prepare`.

use domain::vendor::Flags;
use domain::{Digest, Result, Token};
use gate::{Facts, PlanView};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tool::{Effect, Tool};

use super::row::Amount;
use super::{invalid, to_the_second};
use crate::directory::Directory;
use crate::quote::{Line, Wanted};
use crate::store::{Mode, Store};
use crate::{Context, id, purchase};

const MAX_QUANTITY: u32 = 99;

pub fn tool() -> Tool {
    let description = "Asks one store to price a cart, for the owner to approve within 5 minutes. \
                       It charges and changes nothing. Show the owner the summary.";
    // It changes nothing, but it asks for money, so a client must never allow it by itself.
    Tool::new("basket_cart_prepare", Effect::Irreversible, description, run)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Input {
    #[schemars(length(min = 1, max = 30))]
    items: Vec<Asked>,
    /// If basket_list_stores gives one
    account_handle: Option<String>,
    /// A name that the owner allows. It sets no address
    #[schemars(length(min = 1, max = 100))]
    address_id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Asked {
    id: String,
    #[schemars(range(min = 1, max = 99))]
    quantity: u32,
}

#[derive(Serialize, JsonSchema)]
struct Output {
    approval_id: Token,
    approve_url: Option<String>,
    expires_at: String,
    store_id: String,
    mode: Mode,
    total: Amount,
    may_add_delivery_or_tax: bool,
    line_items: Vec<LineItem>,
    summary: Vec<String>,
    cart_hash: Digest,
    charged: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Flags::is_empty")]
    flags: Flags,
    instructions: String,
}

#[derive(Serialize, JsonSchema)]
struct LineItem {
    sku: String,
    name: String,
    quantity: u32,
    unit_price: Amount,
}

async fn run(context: Context, input: Input) -> Result<Output> {
    let directory = Directory::load(&context)?;
    let (store, wishes) = wishes(&directory, &input.items)?;
    // A guest has no account to mistake, so there any handle means the same.
    if store
        .account_handle
        .as_ref()
        .zip(input.account_handle)
        .is_some_and(|(own, given)| *own != given)
    {
        return Err(invalid(
            "account_handle",
            "it is not the one that basket_list_stores gives for this store",
        ));
    }
    let address = input.address_id.map(|address| address.trim().to_lowercase());
    let (PlanView { plan, warnings, .. }, quote) =
        purchase::prepare(&context, store, wishes, address).await?;
    let line = |line: Line| LineItem {
        sku: id::sku(&line.variant),
        name: line.name,
        quantity: line.quantity,
        unit_price: line.unit_price.into(),
    };
    Ok(Output {
        instructions: format!(
            "Ask the owner to approve at approve_url, or with `shopsteward owner approve {}`; you \
             cannot. Then call basket_purchase_confirm once.",
            plan.token
        ),
        approve_url: context.router.call_owner_to(&plan.token),
        approval_id: plan.token,
        expires_at: to_the_second(plan.expires_at),
        store_id: store.id.clone(),
        mode: store.mode,
        total: quote.total.into(),
        may_add_delivery_or_tax: plan.facts.may_cost_more,
        line_items: quote.lines.into_iter().map(line).collect(),
        summary: summary(&plan.facts),
        cart_hash: plan.digest,
        charged: false,
        warnings,
        flags: quote.flags,
    })
}

fn wishes<'a>(directory: &'a Directory, items: &[Asked]) -> Result<(&'a Store, Vec<Wanted>)> {
    let (mut seller, mut wishes) = (None::<&Store>, Vec::<Wanted>::new());
    for item in items {
        let (store, key) = directory.product(&item.id)?;
        if seller.get_or_insert(store).id != store.id {
            return Err(invalid(
                "items",
                "they are from several stores. Prepare one cart for each",
            ));
        }
        match wishes.iter_mut().find(|known| known.key.variant == key.variant) {
            Some(known) => known.quantity += item.quantity,
            None => wishes.push(Wanted { key, quantity: item.quantity }),
        }
    }
    if wishes.iter().any(|item| item.quantity > MAX_QUANTITY) {
        return Err(invalid("items", "one product's quantities add up to more than 99"));
    }
    Ok((seller.ok_or_else(|| invalid("items", "it is empty"))?, wishes))
}

/// What the owner's own screen will show.
fn summary(facts: &Facts) -> Vec<String> {
    let items =
        facts.items.iter().map(|item| format!("{} x {}", item.shown_quantity(), item.title));
    let terms = facts.terms.iter().map(|term| format!("{}: {}", term.name, term.value));
    let more = if facts.may_cost_more { ", plus any delivery or tax" } else { "" };
    items.chain(terms).chain(facts.total.map(|total| format!("total: {total}{more}"))).collect()
}
