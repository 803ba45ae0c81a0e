//! `calibrate ozon`: a fixed list of read-only calls, and which fields each of them gave.
//!
//! It goes through the tools themselves, so it checks exactly what an agent would get. With
//! `--checkout URL` it also presses Buy now and looks at the checkout, where it chooses nothing.

use browser::PageFailure;
use domain::{Code, Failure, ProfileId, Result, Timestamp};
use gate::OwnerStep;
use media::MediaFailure;
use profiles::Calibration;
use profiles::calibration::{Checklist, Landmark, Reason, Report, Seen};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tool::{Context, Effect, Tool};

use crate::account::profile;
use crate::checkout;
use crate::checkout::flow::{CHECKOUT_TAB, Goods, Offer, OrderRequest, Stage};
use crate::codes::{LOGIN_REQUIRED, SITE_BLOCKED};
use crate::failure::{PageChanged, SiteFailure};
use crate::page::read::list_at;
use crate::page::{MAIN_TAB, Visit};
use crate::plan::prepare::Stop;
use crate::product::flow::product_link;

pub const CALIBRATE_COMMAND: &str = "ozon_calibrate";

/// Common goods, with many reviews, questions and colours.
const QUERY: &str = "чайник";
const FEW: u8 = 5;

pub fn command() -> Tool {
    Tool::new(CALIBRATE_COMMAND, Effect::ReadsSite, "Look for each landmark.", run)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Input {
    profile_id: Option<ProfileId>,
    /// A product, whose checkout is then all that is checked.
    checkout: Option<String>,
}

async fn run(context: Context, input: Input) -> Result<Report> {
    let profile = profile::choose(&context.profiles, input.profile_id)?;
    if let Some(url) = input.checkout {
        return check_checkout(&context, &profile, &url).await.map(Report::new);
    }
    let mut walk = CalibrationRun { context, profile, landmarks: Vec::new() };
    walk.catalogue().await?;
    walk.account().await?;
    let report = Report::new(walk.landmarks);
    walk.context.profiles.update(&walk.profile, |profile| {
        profile.calibration = Some(Calibration { ran_at: Timestamp::now(), state: report.outcome });
        Ok(())
    })?;
    Ok(report)
}

struct CalibrationRun {
    context: Context,
    profile: ProfileId,
    landmarks: Vec<Landmark>,
}

impl CalibrationRun {
    async fn catalogue(&mut self) -> Result<()> {
        let session = self.take(&SESSION, Ok(json!({}))).await?.unwrap_or_default();
        if session["authenticated"] != true {
            let code =
                if session["authState"] == "site_blocked" { SITE_BLOCKED } else { LOGIN_REQUIRED };
            return Err(code.because(
                "Run `shopsteward login`, turn off any VPN, sign in, then calibrate again.",
            ));
        }
        let results = self.take(&SEARCH, Ok(json!({ "query": QUERY, "limit": FEW }))).await?;
        let filters = self.take(&FILTERS, Ok(json!({ "query": QUERY }))).await?;
        let narrowed = filters.and_then(|filters| {
            let brands = list_at(&filters, "/groups").iter().find(|group| group["type"] == "brand");
            let brand = brands.and_then(|group| group.pointer("/options/0/label"));
            let brand = brand.ok_or(Reason::Unreachable)?;
            Ok(json!({ "query": QUERY, "limit": 1, "brands": [brand], "maxPriceRub": 50_000 }))
        });
        self.take(&NARROWED, narrowed).await?.ok();

        let url = results.and_then(|results| {
            let rank = |it: &&Value| (it["priceRub"].is_number(), it["reviewsCount"].as_u64());
            let best = list_at(&results, "/products").iter().max_by_key(rank);
            best.map(|product| product["url"].clone()).ok_or(Reason::Unreachable)
        });
        for (step, limit) in
            [(&PRODUCT, None), (&VARIANTS, None), (&REVIEWS, Some(FEW)), (&QUESTIONS, Some(FEW))]
        {
            let arguments = url.clone().map(|url| json!({ "url": url, "limit": limit }));
            self.take(step, arguments).await?.ok();
        }
        let gallery = self.take(&MEDIA, url.map(|url| json!({ "url": url }))).await?;
        let picture = gallery.and_then(|gallery| {
            let first = list_at(&gallery, "/media").iter().find(|media| media["kind"] == "image");
            first.map(|media| json!({ "mediaId": media["mediaId"] })).ok_or(Reason::Unreachable)
        });
        self.take(&PICTURE, picture).await.map(drop)
    }

    async fn account(&mut self) -> Result<()> {
        self.take(&CART, Ok(json!({}))).await?.ok();
        let orders = self.take(&ORDERS, Ok(json!({ "status": "all", "limit": FEW }))).await?;
        let order = orders.and_then(|orders| {
            let url =
                list_at(&orders, "/items").iter().find_map(|order| order["detailUrl"].as_str());
            url.map(|url| json!({ "url": url })).ok_or(Reason::Unreachable)
        });
        self.take(&ORDER, order).await?.ok();
        self.take(&COLLECTIONS, Ok(json!({}))).await.map(drop)
    }

    /// Makes the call, unless an earlier step gave nothing to call it with, and notes each field.
    async fn take(&mut self, step: &Step, arguments: Seen<Value>) -> Result<Seen<Value>> {
        let mut list = Checklist::of(step.tool);
        let reply = match arguments {
            Ok(arguments) => match self.call(step.tool, arguments).await {
                Ok(reply) if step.records.is_some_and(|list| has_none(&reply, list)) => {
                    Err(Reason::TooFewRecords)
                }
                Ok(reply) => Ok(reply),
                Err(failure) if is_about_the_page(&failure) => {
                    list.needs(&failure.code.to_string(), Ok(false));
                    Err(Reason::Unreachable)
                }
                Err(failure) => return Err(failure),
            },
            Err(reason) => Err(reason),
        };
        let is_found = |field: &str| reply.as_ref().map(|it| gave(it, field)).map_err(|why| *why);
        for field in step.always {
            list.needs(field, is_found(field));
        }
        for field in step.at_times {
            list.may_show(field, is_found(field));
        }
        self.landmarks.append(&mut list.landmarks);
        Ok(reply)
    }

    async fn call(&self, name: &str, mut arguments: Value) -> Result<Value> {
        let mut tools = crate::toolset().tools.into_iter();
        let tool = tools.find(|tool| tool.name == name && tool.effect == Effect::ReadsSite);
        let tool = tool.ok_or_else(|| Failure::internal(format!("{name} is no reading tool.")))?;
        self.context.report(&format!("Calling {name}"));
        // A download uses no browser, and so takes no profile.
        if name != PICTURE.tool {
            arguments["profileId"] = json!(self.profile);
        }
        tool.call(self.context.clone(), arguments).await
    }
}

/// Anything else, such as a block or a time-out, says nothing about the site pack.
fn is_about_the_page(failure: &Failure) -> bool {
    use PageFailure::{Covered, Stale, TooLarge};
    use SiteFailure::{CouldBeFinal, ErrorPage, ForeignMedia, OtherProduct, OtherSku, UnknownSku};
    let site = failure.cause();
    PageChanged::caused(failure)
        || matches!(site, Some(ErrorPage | UnknownSku | OtherProduct { .. } | OtherSku { .. }))
        || matches!(site, Some(CouldBeFinal(_) | ForeignMedia))
        || matches!(failure.cause(), Some(TooLarge { .. } | Covered { .. } | Stale))
        || failure.cause::<MediaFailure>().is_some()
}

/// An empty list that the tool vouches for, as against one that it could not read.
fn has_none(reply: &Value, list: &str) -> bool {
    reply[list] == json!([]) && reply["coverage"]["complete"] == true
}

/// A field that only a model's repair gave is still missing from the site pack.
fn gave(reply: &Value, field: &str) -> bool {
    let mut repaired = list_at(reply, "/repaired").iter().filter_map(Value::as_str);
    let own_name = field.trim_start_matches("products.");
    has(reply, field)
        && !repaired.any(|name| own_name.starts_with(name.trim_start_matches("products.")))
}

fn has(value: &Value, field: &str) -> bool {
    let (name, rest) = field.split_once('.').unwrap_or((field, ""));
    match value {
        Value::Array(items) => items.iter().any(|item| has(item, field)),
        Value::Null | Value::Bool(false) => false,
        _ if field.is_empty() => value != "",
        _ => has(&value[name], rest),
    }
}

/// A tool and the fields of its reply. A field under a list counts if any entry has it.
struct Step {
    tool: &'static str,
    always: &'static [&'static str],
    at_times: &'static [&'static str],
    /// The list that an account or a product may rightly have empty.
    records: Option<&'static str>,
}

impl Step {
    const fn of(tool: &'static str, always: &'static [&'static str]) -> Self {
        Self { tool, always, at_times: &[], records: None }
    }

    const fn at_times(self, at_times: &'static [&'static str]) -> Self {
        Self { at_times, ..self }
    }

    const fn records(self, list: &'static str) -> Self {
        Self { records: Some(list), ..self }
    }
}

const SESSION: Step =
    Step::of("ozon_auth_status", &["evidence.positiveUserIdCookie", "evidence.profileLinkPresent"]);
const SEARCH: Step = Step {
    tool: "ozon_search",
    always: &[
        "products.title",
        "products.priceOzonCard.displayedAmount",
        "products.priceOzonCard.amount",
        "products.rating",
        "products.reviewsCount",
        "products.delivery.earliest",
        "products.media.url",
        "appliedFilters.sort",
    ],
    at_times: &["products.oldPrice", "products.stockLabel"],
    records: None,
};
const FILTERS: Step =
    Step::of("ozon_search_filters", &["groups.options.label", "groups.max", "sorts.label"]);
/// Of a search with a brand and a price limit.
const NARROWED: Step =
    Step::of("ozon_search", &["appliedFilters.chips.values", "appliedFilters.maxPriceRub"]);
const PRODUCT: Step = Step {
    tool: "ozon_product",
    always: &[
        "sku",
        "title",
        "priceOzonCard.amount",
        "regularPrice",
        "rating",
        "reviewsCount",
        "questionsCount",
        "characteristicsExpanded",
        "seller.name",
        "delivery.earliestDate",
    ],
    at_times: &["description", "oldPrice", "coupon.label", "delivery.pickupPoint"],
    records: None,
};
const VARIANTS: Step =
    Step::of("ozon_product_variants", &["groups.options.sku", "groups.options.selected"])
        .records("groups");
const MEDIA: Step = Step::of("ozon_product_media", &["media.url"]);
/// Ozon's media hosts may refuse a client that is not a browser.
const PICTURE: Step = Step::of("ozon_media_get", &["contentType"]);
const REVIEWS: Step = Step::of("ozon_reviews", &["items.date", "items.stars", "items.text"])
    .at_times(&["items.author", "items.helpfulCount", "items.media.url"])
    .records("items");
const QUESTIONS: Step = Step::of("ozon_questions", &["items.date", "items.text"])
    .at_times(&["items.answers.text"])
    .records("items");
const CART: Step = Step::of("ozon_cart", &["items.title", "items.url", "items.quantity"])
    .at_times(&["items.priceOzonCard.amount", "items.selected", "total"])
    .records("items");
const ORDERS: Step =
    Step::of("ozon_orders", &["items.orderNumber", "items.status", "items.detailUrl"])
        .at_times(&["items.deliveryLabel"])
        .records("items");
const ORDER: Step =
    Step::of("ozon_order_detail", &["items.status", "items.products.title", "items.products.url"])
        .at_times(&["items.products.quantity"]);
const COLLECTIONS: Step = Step::of("ozon_collections", &["items.name", "items.kind"])
    .at_times(&["items.count"])
    .records("items");

async fn check_checkout(
    context: &Context,
    profile: &ProfileId,
    url: &str,
) -> Result<Vec<Landmark>> {
    let url = product_link(context, Some(profile), url).await?.url().to_string();
    let goods = Goods::BuyNow { url, quantity: 1 };
    let request = OrderRequest { goods, payment: None, destination: None, max_total: None };
    Visit::run(context, profile, |visit| async move {
        let offer = match checkout::flow::enter(&visit, &request, Stage::Look).await {
            Ok(ready) => ready.offer,
            Err(Stop::Incomplete(incomplete)) => {
                return Err(Code::INVALID_REQUEST.because(incomplete.reason));
            }
            Err(Stop::Failed(failure)) => return Err(failure),
        };
        // No checkout is left one press from an order. Closing the last tab would end Chrome.
        visit.browser.page(MAIN_TAB).await?;
        visit.browser.close_page(CHECKOUT_TAB).await?;
        Ok(landmarks(&offer))
    })
    .await
}

fn landmarks(Offer { lines, checkout, owner_steps, .. }: &Offer) -> Vec<Landmark> {
    let is_ours = |step| !owner_steps.contains(&step);
    let mut list = Checklist::of("checkout");
    list.needs("buyNow", Ok(checkout.is_some()));
    let shown = checkout.as_ref().ok_or(Reason::Unreachable);
    let is_dated = shown.is_ok_and(|it| !it.gaps.missing.contains(&"deliveryDate"));
    for (name, is_found) in [
        ("items", is_ours(OwnerStep::CheckGoods)),
        ("items.priceRub", lines.iter().all(|line| line.price.is_some())),
        ("totalRub", is_ours(OwnerStep::CheckTotal)),
        ("payment", is_ours(OwnerStep::CheckPayment)),
        ("delivery", shown.is_ok_and(|it| it.address.is_some())),
        ("deliveryDate", is_dated),
        ("finalButton", shown.is_ok_and(|it| it.final_caption.is_some())),
    ] {
        list.needs(name, shown.map(|_| is_found));
    }
    list.may_show("items.variant", Ok(lines.iter().any(|line| line.variant.is_some())));
    list.landmarks
}
