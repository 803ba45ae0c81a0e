//! `ozon_discount_prepare`, `ozon_return_prepare`, `ozon_review_prepare` and `ozon_cancel_prepare`.
//! Each argument is brought to one spelling where it enters.

use config::Settings;
use domain::{Code, Failure, Major, Money, ProfileId, Result, text};
use gate::{Action, Facts, Plan, Term};
use media::MediaId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tool::{Context, Effect, Tool};

use super::flow::{self, Act, Goods, Offer};
use crate::codes::INVALID_URL;
use crate::orders::read::number::{OrderNumber, OrderReference};
use crate::pack::Pack;
use crate::page::Visit;
use crate::page::read::words::only;
use crate::page::reply::given_roubles;
use crate::plan::flow::{Incomplete, Stop};
use crate::plan::prepare::{self, Finishing, Request, ShownItem};
use crate::product::flow::product_link;
use crate::report;
use crate::settings::OzonSettings;

pub fn discount_tool() -> Tool {
    let description = "Plans one press of «Хочу скидку», for the owner to approve. Price and \
                       message are not sent: the owner enters them if a form opens.";
    Tool::new("ozon_discount_prepare", Effect::Prepares, description, discount)
}

pub fn return_tool() -> Tool {
    let description = "Plans a return, for the owner to approve. Sends nothing. \
                       `reason` is in the words of Ozon's form.";
    Tool::new("ozon_return_prepare", Effect::Prepares, description, give_back)
}

pub fn review_tool() -> Tool {
    let description = "Plans a review, for the owner to approve. Publishes nothing.";
    Tool::new("ozon_review_prepare", Effect::Prepares, description, review)
}

pub fn cancel_tool() -> Tool {
    let description = "Plans cancelling a whole order, for the owner to approve. Cancels nothing.";
    Tool::new("ozon_cancel_prepare", Effect::Prepares, description, cancel)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct DiscountInput {
    #[schemars(length(max = 3000))]
    url: String,
    #[schemars(extend("exclusiveMinimum" = 0))]
    requested_price_rub: Option<f64>,
    #[schemars(length(max = 2000))]
    message: Option<String>,
    profile_id: Option<ProfileId>,
}

async fn discount(context: Context, input: DiscountInput) -> Result<Output> {
    let price = given_roubles("requestedPriceRub", input.requested_price_rub)?;
    let link = product_link(&context, input.profile_id.as_ref(), &input.url).await?;
    let message = optional_text(input.message.as_deref());
    let act = Act::Discount { url: link.url().to_string(), price, message };
    prepare(&context, input.profile_id, act, link.sku().to_string()).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct ReturnInput {
    #[schemars(length(max = 3000))]
    order_url: String,
    /// Or SKU
    #[schemars(length(min = 1, max = 500))]
    product_title: String,
    #[schemars(range(min = 1, max = 20))]
    quantity: Option<u32>,
    #[schemars(length(min = 1, max = 500))]
    reason: String,
    #[schemars(length(max = 3000))]
    comment: Option<String>,
    #[schemars(length(max = 10))]
    evidence_media_ids: Option<Vec<String>>,
    profile_id: Option<ProfileId>,
}

async fn give_back(context: Context, input: ReturnInput) -> Result<Output> {
    let order = parse_order_number(&input.order_url, &context.settings)?;
    let media_ids = parse_media_ids(input.evidence_media_ids)?;
    let act = Act::Return {
        goods: Goods { order: order.clone(), title: input.product_title, media_ids },
        quantity: input.quantity.unwrap_or(1),
        reason: required_text("reason", &input.reason)?,
        comment: optional_text(input.comment.as_deref()),
    };
    prepare(&context, input.profile_id, act, order).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct ReviewInput {
    #[schemars(length(max = 3000))]
    order_url: String,
    /// Or SKU
    #[schemars(length(min = 1, max = 500))]
    product_title: String,
    #[schemars(range(min = 1, max = 5))]
    stars: u8,
    #[schemars(length(min = 1, max = 10000))]
    text: String,
    #[schemars(length(max = 5000))]
    pros: Option<String>,
    #[schemars(length(max = 5000))]
    cons: Option<String>,
    #[schemars(length(max = 10))]
    media_ids: Option<Vec<String>>,
    profile_id: Option<ProfileId>,
}

async fn review(context: Context, input: ReviewInput) -> Result<Output> {
    let order = parse_order_number(&input.order_url, &context.settings)?;
    let media_ids = parse_media_ids(input.media_ids)?;
    let act = Act::Review {
        goods: Goods { order: order.clone(), title: input.product_title, media_ids },
        stars: input.stars,
        text: required_text("text", &input.text)?,
        pros: optional_text(input.pros.as_deref()),
        cons: optional_text(input.cons.as_deref()),
    };
    prepare(&context, input.profile_id, act, order).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct CancelInput {
    /// Or number
    #[schemars(length(max = 3000))]
    order_url: String,
    /// In Ozon's words; neutral by default
    #[schemars(length(max = 500))]
    reason: Option<String>,
    profile_id: Option<ProfileId>,
}

async fn cancel(context: Context, input: CancelInput) -> Result<Output> {
    let order = parse_whole_order_number(&input.order_url, &context.settings)?;
    let reason = optional_text(input.reason.as_deref());
    prepare(&context, input.profile_id, Act::Cancel { order: order.clone(), reason }, order).await
}

pub type Output = prepare::Output<Preview>;

/// What the worker keeps with a plan.
#[derive(Serialize, Deserialize)]
pub struct Record {
    pub act: Act,
    /// As the agent was shown it.
    pub preview: Value,
}

/// `target` is the SKU or the order that the act is about.
pub async fn prepare(
    context: &Context,
    profile: Option<ProfileId>,
    act: Act,
    target: String,
) -> Result<Output> {
    let asked = serde_json::to_value(&act).map_err(Failure::internal)?;
    let is_twin = Box::new(move |plan: &Plan| plan.worker_data["act"] == asked);
    let request = Request { action: act.action(), targets: vec![target], is_twin };
    let work = move |visit| async move { make_plan(&visit, act).await };
    prepare::run(context, profile, request, work)
        .await
        .inspect(|it| report::judge_last_read(it.has_gaps(|preview| &preview.finishing)))
}

async fn make_plan(visit: &Visit, act: Act) -> Result<Output> {
    let (ready, facts) = match flow::enter(visit, &act).await {
        Ok(entered) => entered,
        Err(Stop::Incomplete(gap)) => return Ok(incomplete_reply(act.action(), gap)),
        Err(Stop::Failed(failure)) => return Err(failure),
    };
    let (pictures, offer) = (ready.pictures(visit, &act).await?, ready.offer);
    let preview = Preview::of(&offer, &facts, &act);
    let record =
        Record { act, preview: serde_json::to_value(&preview).map_err(Failure::internal)? };
    let mut stored = prepare::store(visit, facts, record, pictures).await?;
    stored.warnings.extend(offer.warnings);
    let output = Output::prepared(visit, stored, preview);
    Ok(Output { available_choices: Some(offer.choices), ..output })
}

fn incomplete_reply(
    action: Action,
    Incomplete { missing, reason, choices, .. }: Incomplete,
) -> Output {
    let instruction = format!("{reason} No plan was made and nothing was pressed.");
    Output {
        available_choices: Some(choices),
        ..Output::incomplete(action, vec![missing], instruction)
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Preview {
    target_url: String,
    order_number: Option<String>,
    /// Null when an order holds several.
    product_title: Option<String>,
    items: Vec<ShownItem>,
    #[serde(flatten)]
    finishing: Finishing,
    requested: Asked,
    terms: Vec<String>,
    /// As they will be sent.
    fields: Vec<Term>,
}

/// A long text is given only once, in the field that will hold it.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Asked {
    #[serde(skip_serializing_if = "Option::is_none")]
    requested_price_rub: Option<Major>,
    #[serde(skip_serializing_if = "Option::is_none")]
    quantity: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stars: Option<u8>,
}

impl Preview {
    pub fn of(offer: &Offer, facts: &Facts, act: &Act) -> Self {
        let mut requested = Asked::default();
        match act {
            Act::Discount { price, .. } => {
                requested.requested_price_rub = price.map(Money::major);
            }
            Act::Return { quantity, reason, .. } => {
                (requested.quantity, requested.reason) = (Some(*quantity), Some(reason.clone()));
            }
            Act::Review { stars, .. } => requested.stars = Some(*stars),
            Act::Cancel { reason, .. } => requested.reason.clone_from(reason),
        }
        Self {
            target_url: offer.url.to_string(),
            order_number: offer.order_number.clone(),
            product_title: only(&offer.items).map(|item| item.title.clone()),
            items: offer.items.iter().map(ShownItem::from).collect(),
            finishing: Finishing::of(facts),
            requested,
            terms: offer.terms.iter().map(|it| format!("{}: {}", it.name, it.value)).collect(),
            fields: offer.fields.clone(),
        }
    }
}

/// The order's number. For an act on one product, which is named as well, a parcel's number is as good
/// as its order's.
pub fn parse_order_number(given: &str, settings: &Settings) -> Result<String> {
    parse_reference(given, settings).map(|named| named.order.to_string())
}

/// The order's number for an act on a whole order, into which a parcel must not widen.
pub fn parse_whole_order_number(given: &str, settings: &Settings) -> Result<String> {
    match parse_reference(given, settings)? {
        OrderReference { order, parcel: None } => Ok(order.to_string()),
        OrderReference { order, parcel: Some(_) } => Err(Code::INVALID_REQUEST.because(format!(
            "This names one parcel of order {order}, and only a whole order can be cancelled here. \
             Nothing was prepared. The owner can cancel that parcel in the Chrome window."
        ))),
    }
}

fn parse_reference(given: &str, settings: &Settings) -> Result<OrderReference> {
    OrderNumber::given(given, &*Pack::load(settings)?, &OzonSettings::of(settings).origin)
        .ok_or_else(|| {
            INVALID_URL.because(
            "This is not an Ozon order. Give a detailUrl or an orderNumber from ozon_orders, like \
             https://www.ozon.ru/my/orderdetails/?order=12345678-0001.",
        )
        })
}

/// The text without what a screen would not show, so that the owner reads the very text that is sent.
pub fn optional_text(given: Option<&str>) -> Option<String> {
    let lines: Vec<String> = given?.lines().map(text::clean).collect();
    Some(lines.join("\n").trim().to_owned()).filter(|text| !text.is_empty())
}

pub fn required_text(argument: &str, given: &str) -> Result<String> {
    optional_text(Some(given)).ok_or_else(|| {
        Code::INVALID_REQUEST
            .because(format!("Invalid argument `{argument}`: it has no visible characters."))
    })
}

/// The ids, with each picture once.
pub fn parse_media_ids(given: Option<Vec<String>>) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for id in given.into_iter().flatten() {
        let id = id.parse::<MediaId>()?.to_string();
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    Ok(ids)
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn text_keeps_its_paragraphs_and_loses_what_hides() {
        let given = "\n Первый\u{202e}  абзац\r\n\r\nвторой\u{1b}[2J\u{e0041} ";
        assert_eq!(required_text("text", given).unwrap(), "Первый абзац\n\nвторой[2J");
        assert!(required_text("text", "\u{200b}").is_err());
    }
}
