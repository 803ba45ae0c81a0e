//! `ozon_discount_prepare`, `ozon_return_prepare`, `ozon_review_prepare` and `ozon_cancel_prepare`.

mod given;
mod plan;
mod preview;

use domain::{ProfileId, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use tool::{Context, Effect, Tool};

pub use self::plan::Record;
use self::plan::{Output, prepare};
use super::price::given_roubles;
use crate::flows::acts::{Act, Goods};
use crate::flows::product_link;

pub fn discount_tool() -> Tool {
    let description = "Plans one press of «Хочу скидку», for the owner to approve. Price and \
                       message are not sent: the owner enters them if a form opens.";
    Tool::new("ozon_discount_prepare", Effect::ChangesSite, description, discount)
}

pub fn return_tool() -> Tool {
    let description = "Plans a return, for the owner to approve. Sends nothing. \
                       `reason` is in the words of Ozon's form.";
    Tool::new("ozon_return_prepare", Effect::ChangesSite, description, give_back)
}

pub fn review_tool() -> Tool {
    let description = "Plans a review, for the owner to approve. Publishes nothing.";
    Tool::new("ozon_review_prepare", Effect::ChangesSite, description, review)
}

pub fn cancel_tool() -> Tool {
    let description = "Plans cancelling a whole order, for the owner to approve. Cancels nothing.";
    Tool::new("ozon_cancel_prepare", Effect::ChangesSite, description, cancel)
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
    let message = given::optional_text(input.message.as_deref());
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
    let order = given::order_number(&input.order_url, &context.settings)?;
    let media_ids = given::media_ids(input.evidence_media_ids)?;
    let act = Act::Return {
        goods: Goods { order: order.clone(), title: input.product_title, media_ids },
        quantity: input.quantity.unwrap_or(1),
        reason: given::text("reason", &input.reason)?,
        comment: given::optional_text(input.comment.as_deref()),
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
    let order = given::order_number(&input.order_url, &context.settings)?;
    let media_ids = given::media_ids(input.media_ids)?;
    let act = Act::Review {
        goods: Goods { order: order.clone(), title: input.product_title, media_ids },
        stars: input.stars,
        text: given::text("text", &input.text)?,
        pros: given::optional_text(input.pros.as_deref()),
        cons: given::optional_text(input.cons.as_deref()),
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
    let order = given::whole_order_number(&input.order_url, &context.settings)?;
    let reason = given::optional_text(input.reason.as_deref());
    prepare(&context, input.profile_id, Act::Cancel { order: order.clone(), reason }, order).await
}
