//! `ozon_checkout_prepare`, and a checkout as the agent is shown it.

use std::collections::BTreeSet;

use domain::{Code, Coverage, Currency, Major, Money, ProfileId, Result};
use gate::{Action, Plan};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tool::{Context, Effect, Tool};

use super::flow::confirm::{OrdersAtPrepare, Record};
use super::flow::{
    self, Coupon, Destination, Goods, Line, Offer, OrderRequest, Parcel, Stage, put_back,
};
use super::read::Checkout;
use crate::page::read::date;
use crate::page::reply::given_roubles;
use crate::page::{Document, Visit};
use crate::plan::prepare::{self, Finishing, ShownItem, Stop};
use crate::product::flow::product_link;
use crate::product::read::DeliveryMethod;
use crate::repair;
use crate::repair::flow::Repaired;
use crate::settings::{DeliveryChoice, OzonSettings, PaymentChoice};

type Output = prepare::Output<Preview>;

pub fn tool() -> Tool {
    let description = "Opens a checkout, by Buy now (url) or of cart lines (fromCart), applies any coupon and stores \
                       the exact plan. Orders nothing. The owner must approve it before ozon_action_confirm.";
    Tool::new("ozon_checkout_prepare", Effect::Prepares, description, run)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Input {
    /// Product link or SKU
    #[schemars(length(max = 3000))]
    url: Option<String>,
    /// Default 1
    #[schemars(range(min = 1, max = 20))]
    quantity: Option<u32>,
    /// SKUs, in the cart's quantities
    #[schemars(length(min = 1, max = 20))]
    from_cart: Option<Vec<String>>,
    /// Give it: it stands in for an unreadable total
    #[schemars(extend("exclusiveMinimum" = 0))]
    max_total_rub: Option<f64>,
    delivery_method: Option<DeliveryChoice>,
    /// Words of a saved point
    #[schemars(length(min = 1, max = 300))]
    pickup_point: Option<String>,
    /// Words of a saved address
    #[schemars(length(min = 1, max = 300))]
    courier_address: Option<String>,
    /// Instalments are credit: only if the owner asked
    payment: Option<PaymentChoice>,
    profile_id: Option<ProfileId>,
}

async fn run(context: Context, input: Input) -> Result<Repaired<Output>> {
    let max_total = given_roubles("maxTotalRub", input.max_total_rub)?;
    let preferences = &OzonSettings::of(&context.settings).preferences;
    let destination = Destination::resolve(
        input.delivery_method,
        input.pickup_point.clone(),
        input.courier_address.clone(),
        preferences,
    )?;
    let (goods, skus) = goods(&context, &input).await?;
    let payment = input.payment.or(preferences.payment);
    let request = OrderRequest { goods, payment, destination, max_total };
    let asked = request.clone();
    let is_twin =
        move |plan: &Plan| prepare::record(plan).is_ok_and(|it: Record| it.request == asked);
    let work = move |visit| async move {
        repair::flow::allow(&visit);
        let (mut output, warnings) =
            put_back::after(&visit, Box::pin(make_plan(&visit, request))).await?;
        output.warnings.extend(warnings);
        Ok(repair::flow::report(&visit, output))
    };
    prepare::run(&context, input.profile_id, (Action::Checkout, skus), is_twin, work)
        .await
        .inspect(|it| it.judge(it.reply.has_gaps))
}

/// The goods that the call names, with their SKUs.
async fn goods(context: &Context, input: &Input) -> Result<(Goods, Vec<String>)> {
    let refuse = |problem: &str| Err(Code::INVALID_REQUEST.because(problem));
    let profile = input.profile_id.as_ref();
    match (&input.url, &input.from_cart, input.quantity) {
        (Some(text), None, quantity) => {
            let link = product_link(context, profile, text).await?;
            let (url, quantity) = (link.url().to_string(), quantity.unwrap_or(1));
            Ok((Goods::BuyNow { url, quantity }, vec![link.sku().to_string()]))
        }
        (None, Some(texts), None) => {
            let (mut urls, mut skus) = (Vec::new(), BTreeSet::new());
            for text in texts {
                let link = product_link(context, profile, text).await?;
                let sku = link.sku();
                if !skus.insert(sku.to_string()) {
                    return refuse(&format!(
                        "Invalid argument `fromCart`: it names SKU {sku} twice."
                    ));
                }
                urls.push(link.url().to_string());
            }
            Ok((Goods::FromCart { urls }, skus.into_iter().collect()))
        }
        (None, Some(_), Some(_)) => refuse(
            "Invalid argument `quantity`: fromCart takes the cart's own. ozon_cart_update sets them.",
        ),
        _ => refuse("Invalid arguments: give either `url` or `fromCart`."),
    }
}

async fn make_plan(visit: &Visit, request: OrderRequest) -> Result<Output> {
    let ready = match flow::enter(visit, &request, Stage::Prepare).await {
        Ok(ready) => ready,
        Err(stop) => return Output::stopped(Action::Checkout, stop, None),
    };
    let (offer, preview) = (&ready.offer, Preview::of(&ready.offer, &request));
    let refuse = |reason: String, preview| {
        Output::stopped(Action::Checkout, Stop::incomplete("maxTotalRub", reason), Some(preview))
    };
    if let Some((total, most)) = offer.total.zip(request.max_total)
        && total.minor > most.minor
    {
        return refuse(format!("The total of {total} is over the maximum of {most}."), preview);
    }
    let Some(facts) = ready.facts.clone() else {
        let reason = format!(
            "{} Call again with maxTotalRub, the most that the owner would pay: they then approve \
             that amount and finish the order themselves.",
            offer.reasons.join(" ")
        );
        return refuse(reason, preview);
    };
    let pictures = Vec::from_iter(ready.picture(visit).await);
    let before = OrdersAtPrepare::of(visit, &ready).await?;
    let record = Record { request, prepared: ready.prepared, before };
    let mut output = Output::store(visit, facts, record, preview, pictures).await?;
    if offer.checkout.as_ref().is_some_and(|checkout| checkout.is_credit) {
        let warning =
            "This is credit. Show the owner paymentTerms, which are only what the checkout shows.";
        output.warnings.push(warning.into());
    }
    output.warnings.extend(ready.offer.reasons);
    Ok(output)
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Preview {
    /// After Buy now. From the cart, each item has its own.
    #[serde(flatten)]
    source: Option<Source>,
    items: Vec<PreviewItem>,
    #[serde(flatten)]
    page: PageFacts,
    /// In place of an unread total: what the owner approves, and the limits count.
    #[serde(skip_serializing_if = "Option::is_none")]
    max_total_rub: Option<Major>,
    /// From the cart, or when there are several.
    #[serde(skip_serializing_if = "Option::is_none")]
    parcels: Option<Vec<Parcel>>,
    #[serde(flatten)]
    finishing: Finishing,
}

/// What the checkout's own page says.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct PageFacts {
    /// The whole order, never only today's charge.
    total_rub: Option<Major>,
    currency: Currency,
    payment: Option<String>,
    payment_terms: Option<String>,
    delivery: Delivery,
    additional_charges: Vec<Charge>,
    final_button: Option<String>,
}

/// A saved checkout, which names no goods.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Inspected {
    #[serde(flatten)]
    page: PageFacts,
    goods_count: Option<u32>,
    coverage: Coverage,
}

pub fn inspect(document: &Document<'_>) -> Inspected {
    let checkout = Checkout::read(document);
    let page = PageFacts::of(&checkout, checkout.total.amount);
    let coverage = checkout.gaps.coverage(checkout.parcels.len(), false);
    Inspected { page, goods_count: checkout.goods_count(), coverage }
}

#[derive(Serialize, JsonSchema)]
struct PreviewItem {
    #[serde(flatten)]
    item: ShownItem,
    #[serde(flatten)]
    source: Option<Source>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Source {
    product_url: String,
    seller: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    coupon: Option<Coupon>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Delivery {
    method: DeliveryMethod,
    pickup_point: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    courier_address: Option<String>,
    pickup_source_text: Option<String>,
    source_text: Option<String>,
    earliest_date: Option<String>,
    latest_date: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Charge {
    label: String,
    amount_rub: Major,
}

impl Preview {
    pub fn of(offer: &Offer, request: &OrderRequest) -> Self {
        let Offer { lines, parcels, total, checkout, owner_steps, .. } = offer;
        let is_from_cart = matches!(request.goods, Goods::FromCart { .. });
        let item = |line: &Line| PreviewItem {
            item: line.item().into(),
            source: is_from_cart.then(|| Source::of(line)),
        };
        Self {
            source: lines.first().filter(|_| !is_from_cart).map(Source::of),
            items: lines.iter().map(item).collect(),
            page: PageFacts::of(checkout.as_ref().unwrap_or(&Checkout::default()), *total),
            max_total_rub: request.max_total.filter(|_| total.is_none()).map(Money::major),
            parcels: (is_from_cart || parcels.len() > 1).then(|| parcels.clone()),
            finishing: Finishing::leaving(owner_steps),
        }
    }
}

impl PageFacts {
    fn of(checkout: &Checkout, total: Option<Money>) -> Self {
        let charge = |(label, amount): &(String, Money)| Charge {
            label: label.clone(),
            amount_rub: amount.major(),
        };
        let charges = checkout.total.charges.iter().filter(|_| total.is_some());
        Self {
            total_rub: total.map(Money::major),
            currency: Currency::RUB,
            payment: checkout.payment.as_ref().map(|payment| payment.name.clone()),
            payment_terms: Some(checkout.payment_terms.join("; "))
                .filter(|terms| !terms.is_empty() && total.is_some()),
            delivery: Delivery::of(checkout),
            additional_charges: charges.map(charge).collect(),
            final_button: checkout.final_caption.clone(),
        }
    }
}

impl Source {
    fn of(Line { link, seller, coupon, .. }: &Line) -> Self {
        Self { product_url: link.url().to_string(), seller: seller.clone(), coupon: coupon.clone() }
    }
}

impl Delivery {
    fn of(Checkout { address, parcels, .. }: &Checkout) -> Self {
        let arrivals: Option<Vec<_>> = parcels.iter().map(|it| it.arrival.as_deref()).collect();
        let arrivals = arrivals.filter(|all| !all.is_empty());
        // One parcel without a day leaves the whole order without it.
        let days = |pick: fn(date::Window) -> Option<_>| {
            let day = |label: &&str| pick(date::parse(label, date::today())?);
            arrivals.as_ref()?.iter().map(day).collect::<Option<Vec<_>>>()
        };
        let place_if =
            |method| address.as_ref().filter(|it| it.method == method).map(|it| it.place.clone());
        Self {
            method: address.as_ref().map_or(DeliveryMethod::Unknown, |it| it.method),
            pickup_point: place_if(DeliveryMethod::Pickup),
            courier_address: place_if(DeliveryMethod::Courier),
            pickup_source_text: address.as_ref().map(|it| it.source_text.clone()),
            source_text: arrivals.as_ref().map(|all| all.join("; ")),
            earliest_date: days(|it| it.earliest).and_then(|it| Some(it.iter().min()?.to_string())),
            latest_date: days(|it| it.latest).and_then(|it| Some(it.iter().max()?.to_string())),
        }
    }
}
