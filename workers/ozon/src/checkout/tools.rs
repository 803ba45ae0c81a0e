//! `ozon_checkout_prepare`, and a checkout as the agent is shown it.

use std::collections::BTreeSet;

use domain::{Code, Coverage, Currency, Failure, Major, Money, ProfileId, Result};
use gate::{Action, Plan};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tool::{Context, Effect, Tool};

use super::flow::{
    self, Article, Destination, Goods, Line, Offer, OrderRequest, OrdersAtPrepare, ParcelItem,
    PreparedCheckout, Stage, put_back,
};
use super::read::Checkout;
use crate::page::read::date;
use crate::page::reply::given_roubles;
use crate::page::{Document, Visit};
use crate::plan::flow::{Incomplete, Stop};
use crate::plan::prepare::{self, Finishing, Request, ShownItem};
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

/// What the worker keeps with a plan.
#[derive(Serialize, Deserialize)]
pub struct Record {
    #[serde(rename = "wish")]
    pub request: OrderRequest,
    #[serde(rename = "footprint")]
    pub prepared: PreparedCheckout,
    #[serde(default)]
    pub before: OrdersAtPrepare,
    /// As the agent was shown it.
    pub preview: Value,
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
    let request = OrderRequest {
        goods,
        payment: input.payment.or(preferences.payment),
        destination,
        max_total,
    };
    let asked = request.clone();
    let is_twin = Box::new(move |plan: &Plan| {
        Record::deserialize(&plan.worker_data).is_ok_and(|it| it.request == asked)
    });
    let work = move |visit| async move {
        repair::flow::allow(&visit);
        let (mut output, warnings) =
            put_back::after(&visit, Box::pin(make_plan(&visit, request))).await?;
        output.warnings.extend(warnings);
        Ok(repair::flow::report(&visit, output))
    };
    let plan = Request { action: Action::Checkout, targets: skus, is_twin };
    prepare::run(&context, input.profile_id, plan, work)
        .await
        .inspect(|it| it.judge(it.reply.has_gaps(|preview| &preview.finishing)))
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
                if !skus.insert(link.sku().to_string()) {
                    let sku = link.sku();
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
        Err(Stop::Incomplete(incomplete)) => return Ok(incomplete_reply(incomplete)),
        Err(Stop::Failed(failure)) => return Err(failure),
    };
    let (offer, preview) = (&ready.offer, Preview::of(&ready.offer, &request));
    let refuse = |reason: String, preview| {
        Ok(Output {
            preview: Some(preview),
            ..incomplete_reply(Incomplete::new("maxTotalRub", reason))
        })
    };
    if let Some((total, most)) =
        offer.total.zip(request.max_total).filter(|(it, most)| it.minor > most.minor)
    {
        return refuse(format!("The total of {total} is over the maximum of {most}."), preview);
    }
    let Some(facts) = ready.facts(&request) else {
        let reason = format!(
            "{} Call again with maxTotalRub, the most that the owner would pay: they then approve \
             that amount and finish the order themselves.",
            offer.reasons.join(" ")
        );
        return refuse(reason, preview);
    };
    let pictures = Vec::from_iter(ready.picture(visit).await);
    let record = Record {
        request,
        prepared: ready.prepared.clone(),
        before: OrdersAtPrepare::of(visit, &ready).await?,
        preview: serde_json::to_value(&preview).map_err(Failure::internal)?,
    };
    let mut stored = prepare::store(visit, facts, record, pictures).await?;
    if offer.checkout.as_ref().is_some_and(|checkout| checkout.is_credit) {
        stored.warnings.push(
            "This is credit. Show the owner paymentTerms, which are only what the checkout shows."
                .into(),
        );
    }
    stored.warnings.extend(offer.reasons.iter().cloned());
    Ok(Output::prepared(visit, stored, preview))
}

fn incomplete_reply(Incomplete { missing, reason, choices, .. }: Incomplete) -> Output {
    let instruction = format!("{reason} No plan was made, and the final button was not pressed.");
    Output {
        available_choices: Some(choices).filter(|choices| !choices.is_empty()),
        ..Output::incomplete(Action::Checkout, vec![missing], instruction)
    }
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
    Inspected {
        page: PageFacts::of(&checkout, checkout.total.amount),
        goods_count: checkout.goods_count(),
        coverage: Coverage::new(
            checkout.parcels.len(),
            false,
            checkout.gaps.missing.iter().map(ToString::to_string).collect(),
        ),
    }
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
struct Coupon {
    applied: bool,
    /// For one, with the coupon already in it.
    price_rub: Major,
    label: String,
    promotion_url: Option<String>,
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
struct Parcel {
    arrives: Option<String>,
    items: Vec<ParcelItem>,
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
            item: (&line.item()).into(),
            source: is_from_cart.then(|| Source::of(&line.article)),
        };
        let parcel = |parcel: &flow::Parcel| Parcel {
            arrives: parcel.arrival.clone(),
            items: parcel.items.clone(),
        };
        Self {
            source: lines.first().filter(|_| !is_from_cart).map(|line| Source::of(&line.article)),
            items: lines.iter().map(item).collect(),
            page: PageFacts::of(checkout.as_ref().unwrap_or(&Checkout::default()), *total),
            max_total_rub: request.max_total.filter(|_| total.is_none()).map(Money::major),
            parcels: (is_from_cart || parcels.len() > 1)
                .then(|| parcels.iter().map(parcel).collect()),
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
        Self {
            total_rub: total.map(Money::major),
            currency: Currency::RUB,
            payment: checkout.payment.as_ref().map(|payment| payment.name.clone()),
            payment_terms: Some(checkout.payment_terms.join("; "))
                .filter(|terms| !terms.is_empty() && total.is_some()),
            delivery: Delivery::of(checkout),
            additional_charges: checkout
                .total
                .charges
                .iter()
                .filter(|_| total.is_some())
                .map(charge)
                .collect(),
            final_button: checkout.final_caption.clone(),
        }
    }
}

impl Source {
    fn of(Article { link, seller, coupon, .. }: &Article) -> Self {
        let coupon = coupon.as_ref().map(|coupon| Coupon {
            applied: true,
            price_rub: coupon.price.major(),
            label: coupon.label.clone(),
            promotion_url: coupon.promotion_url.clone().map(Into::into),
        });
        Self { product_url: link.url().to_string(), seller: seller.clone(), coupon }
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
            earliest_date: days(|window| window.earliest)
                .and_then(|days| days.into_iter().min())
                .map(|day| day.to_string()),
            latest_date: days(|window| window.latest)
                .and_then(|days| days.into_iter().max())
                .map(|day| day.to_string()),
        }
    }
}
