//! `ozon_cart`, `ozon_cart_add` and `ozon_cart_update`.

use std::collections::BTreeSet;

use domain::{Code, Coverage, ProfileId, Result, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tool::{Context, Effect, Levers, Tool};
use url::Url;

use super::flow::{self, OpenCart};
use super::read::{Cart, CartLine};
use crate::account::change::{self, Arguments, Report, VerifyingCall};
use crate::account::profile;
use crate::account::screen::{SaveFlag, Screen};
use crate::link::{ProductLink, Sku};
use crate::page::reply::{self, Price, PriceOzonCard};
use crate::page::{MAIN_TAB, Visit};
use crate::product::flow::product_link;
use crate::repair;
use crate::repair::flow::Repaired;

pub fn tool() -> Tool {
    Tool::new(
        "ozon_cart",
        Effect::ReadsSite,
        "Reads the cart. A price is the whole line's, not one piece's; total is of the selected lines.",
        read,
    )
    .with_levers(Levers { kept: &["sku", "priceOzonCard", "priceOzonCard.amount"], frame: &["total", "repair", "repairError", "repaired"], expendable: &[&["url"]], titles: &["title"], ..Levers::on("items") })
}

pub fn add_tool() -> Tool {
    let description = "Puts a product in the cart. quantity (default 1) is the resulting amount. \
                       Previews unless apply.";
    Tool::new("ozon_cart_add", Effect::ChangesSite, description, add)
}

pub fn update_tool() -> Tool {
    let description =
        "Sets a cart line's quantity (0 removes it) or its checkbox. Previews unless apply.";
    Tool::new("ozon_cart_update", Effect::ChangesSite, description, update)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Input {
    profile_id: Option<ProfileId>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct AddInput {
    #[schemars(length(max = 3000))]
    url: String,
    #[schemars(range(min = 1, max = 20))]
    quantity: Option<u32>,
    apply: Option<bool>,
    profile_id: Option<ProfileId>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct UpdateInput {
    #[schemars(length(max = 3000))]
    url: String,
    #[schemars(range(min = 0, max = 20))]
    quantity: Option<u32>,
    selected: Option<bool>,
    apply: Option<bool>,
    profile_id: Option<ProfileId>,
}

async fn read(context: Context, input: Input) -> Result<Repaired<Output>> {
    let id = profile::choose(&context.profiles, input.profile_id)?;
    Visit::run(&context, &id, |visit| async move {
        let screen = Screen::new(&visit, MAIN_TAB, SaveFlag::default()).await?;
        repair::flow::allow(&visit);
        let (cart, _) = flow::read(&screen).await?;
        Ok(repair::flow::report(&visit, Output::new(&cart, visit.origin())))
    })
    .await
    .inspect(|it| it.judge(!it.reply.coverage.missing.is_empty()))
}

async fn add(context: Context, input: AddInput) -> Result<Changed> {
    let link = product_link(&context, input.profile_id.as_ref(), &input.url).await?;
    let quantity = input.quantity.unwrap_or(1);
    let requested = Requested::new(&link, Some(quantity), None);
    if input.apply != Some(true) {
        return Ok(Changed::new(requested, Report::preview("cart_add"), None));
    }
    let work = move |visit: Visit, save_flag| async move {
        let screen = Screen::new(&visit, MAIN_TAB, save_flag).await?;
        let shown = flow::add(&screen, &link, quantity).await?;
        Ok(shown.cart.line(link.sku()).map(|line| Item::new(line, Some(&line.sku), visit.origin())))
    };
    let (report, seen) =
        change::apply(&context, "cart_add", reconcile(input.profile_id), work).await?;
    Ok(Changed::new(requested, report, seen.flatten()))
}

async fn update(context: Context, input: UpdateInput) -> Result<Changed> {
    let UpdateInput { quantity, selected, .. } = input;
    if matches!((quantity, selected), (None, None) | (Some(0), Some(_))) {
        return Err(Code::INVALID_REQUEST.because(
            "Give `quantity`, `selected` or both; with quantity 0, leave `selected` out.",
        ));
    }
    let link = product_link(&context, input.profile_id.as_ref(), &input.url).await?;
    let requested = Requested::new(&link, quantity, selected);
    if input.apply != Some(true) {
        return Ok(Changed::new(requested, Report::preview("cart_update"), None));
    }
    let work = move |visit: Visit, save_flag| async move {
        let (screen, sku) = (Screen::new(&visit, MAIN_TAB, save_flag).await?, link.sku());
        let mut shown = flow::open(&screen).await?;
        shown = match quantity {
            Some(0) => flow::remove(&screen, shown, sku).await?,
            Some(quantity) => flow::set_quantity(&screen, shown, sku, quantity).await?,
            None => shown,
        };
        if let Some(is_selected) = selected {
            shown = select(&screen, shown, sku, is_selected).await?;
        }
        Ok(shown.cart.line(sku).map(|line| Item::new(line, Some(&line.sku), visit.origin())))
    };
    let (report, seen) =
        change::apply(&context, "cart_update", reconcile(input.profile_id), work).await?;
    Ok(Changed::new(requested, report, seen.flatten()))
}

async fn select(
    screen: &Screen<'_>,
    shown: OpenCart,
    sku: &Sku,
    is_selected: bool,
) -> Result<OpenCart> {
    flow::line_of(&shown.cart, sku)?;
    let is_wanted = |line: &&CartLine| {
        if line.sku == *sku { is_selected } else { line.is_selected == Some(true) }
    };
    let wanted: BTreeSet<Sku> =
        shown.cart.lines.iter().filter(is_wanted).map(|line| line.sku.clone()).collect();
    flow::tick_exactly(screen, shown, &wanted).await
}

fn reconcile(profile_id: Option<ProfileId>) -> VerifyingCall {
    VerifyingCall { tool: "ozon_cart", arguments: Arguments { profile_id, ..Arguments::default() } }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    items: Vec<Item>,
    total: Option<Price>,
    coverage: Coverage,
    #[schemars(with = "String")]
    observed_at: Timestamp,
}

impl Output {
    pub fn new(cart: &Cart, origin: &Url) -> Self {
        let named = cart.lines.iter().map(|line| Item::new(line, Some(&line.sku), origin));
        let items: Vec<_> =
            named.chain(cart.unnamed.iter().map(|it| Item::new(it, None, origin))).collect();
        let mut gaps = cart.gaps.clone();
        gaps.expect("items", cart.is_counted.then_some(()));
        for item in &items {
            gaps.expect("sku", item.sku.as_ref());
            gaps.expect("title", item.title.as_ref());
            gaps.expect("quantity", item.quantity);
            gaps.expect("selected", item.selected);
            gaps.expect("priceOzonCard", item.price_ozon_card.amount);
            gaps.expect("deliveryLabel", item.delivery_label.as_ref());
        }
        let missing = gaps.missing.into_iter().map(str::to_owned).collect();
        let coverage = Coverage::new(items.len(), !cart.is_counted, missing);
        Self {
            total: cart.total.map(Price::from),
            coverage: Coverage { total_count: cart.is_counted.then_some(items.len()), ..coverage },
            items,
            observed_at: reply::now(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Item {
    sku: Option<Sku>,
    title: Option<String>,
    /// Size and colour.
    variant: Option<String>,
    url: Option<String>,
    quantity: Option<u32>,
    selected: Option<bool>,
    /// For the whole quantity.
    price_ozon_card: PriceOzonCard,
    delivery_label: Option<String>,
}

impl Item {
    fn new<Id>(line: &CartLine<Id>, sku: Option<&Sku>, origin: &Url) -> Self {
        Self {
            sku: sku.cloned(),
            title: line.title.clone(),
            variant: line.variant.clone(),
            url: sku.map(|sku| ProductLink::of(sku.clone(), origin).url().to_string()),
            quantity: line.quantity,
            selected: line.is_selected,
            price_ozon_card: PriceOzonCard::new(line.card_price.clone(), line.price, None),
            delivery_label: line.delivery_label.clone(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct Changed {
    #[serde(flatten)]
    report: Report,
    target: &'static str,
    requested: Requested,
    /// The line after a reload.
    evidence: Option<Item>,
}

impl Changed {
    fn new(requested: Requested, report: Report, evidence: Option<Item>) -> Self {
        Self { report, target: "cart", requested, evidence }
    }
}

#[derive(Serialize, JsonSchema)]
struct Requested {
    url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    quantity: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    selected: Option<bool>,
}

impl Requested {
    fn new(link: &ProductLink, quantity: Option<u32>, selected: Option<bool>) -> Self {
        Self { url: link.url().to_string(), quantity, selected }
    }
}
