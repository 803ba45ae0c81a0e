//! `calibrate ozon`: a fixed list of read-only calls, and which fields each of them gave.
//!
//! It goes through the tools themselves, so it checks exactly what an agent would get.

mod checkout;
mod steps;

use browser::codes::{CONTROL_OCCLUDED, FORBIDDEN_ACTION, PAGE_TOO_LARGE, STALE_REF};
use domain::{Failure, ProfileId, Result, Timestamp};
use media::codes::{INVALID_MEDIA_URL, MEDIA_TOO_LARGE, MEDIA_UNAVAILABLE, UNSUPPORTED_MEDIA};
use profiles::Calibration;
use profiles::calibration::{Checklist, Landmark, Reason, Report, Seen};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tool::{Context, Effect, Tool};

use self::steps::{
    CART, COLLECTIONS, FILTERS, MEDIA, NARROWED, ORDER, ORDERS, PICTURE, PRODUCT, QUESTIONS,
    REVIEWS, SEARCH, SESSION, Step, VARIANTS,
};
use crate::codes::{LOGIN_REQUIRED, PAGE_CHANGED, PRODUCT_NOT_FOUND, SITE_BLOCKED, TARGET_CHANGED};
use crate::flows::profile;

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
        return checkout::walk(&context, &profile, &url).await.map(Report::new);
    }
    let mut walk = Walk { context, profile, landmarks: Vec::new() };
    walk.catalogue().await?;
    walk.account().await?;
    let report = Report::new(walk.landmarks);
    walk.context.profiles.update(&walk.profile, |profile| {
        profile.calibration = Some(Calibration { ran_at: Timestamp::now(), state: report.outcome });
        Ok(())
    })?;
    Ok(report)
}

struct Walk {
    context: Context,
    profile: ProfileId,
    landmarks: Vec<Landmark>,
}

impl Walk {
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
            let brands = entries(&filters["groups"]).find(|group| group["type"] == "brand");
            let brand = brands.and_then(|group| group.pointer("/options/0/label"));
            let brand = brand.ok_or(Reason::Unreachable)?;
            Ok(json!({ "query": QUERY, "limit": 1, "brands": [brand], "maxPriceRub": 50_000 }))
        });
        self.take(&NARROWED, narrowed).await?.ok();

        let url = results.and_then(|results| {
            let rank = |it: &&Value| (it["priceRub"].is_number(), it["reviewsCount"].as_u64());
            let best = entries(&results["products"]).max_by_key(rank);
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
            let first = entries(&gallery["media"]).find(|media| media["kind"] == "image");
            first.map(|media| json!({ "mediaId": media["mediaId"] })).ok_or(Reason::Unreachable)
        });
        self.take(&PICTURE, picture).await.map(drop)
    }

    async fn account(&mut self) -> Result<()> {
        self.take(&CART, Ok(json!({}))).await?.ok();
        let orders = self.take(&ORDERS, Ok(json!({ "status": "all", "limit": FEW }))).await?;
        let order = orders.and_then(|orders| {
            let url = entries(&orders["items"]).find_map(|order| order["detailUrl"].as_str());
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
    let reading = [PAGE_CHANGED, PRODUCT_NOT_FOUND, TARGET_CHANGED, PAGE_TOO_LARGE];
    let clicking = [CONTROL_OCCLUDED, FORBIDDEN_ACTION, STALE_REF];
    let downloading = [INVALID_MEDIA_URL, MEDIA_TOO_LARGE, MEDIA_UNAVAILABLE, UNSUPPORTED_MEDIA];
    [&reading[..], &clicking, &downloading].iter().any(|codes| codes.contains(&failure.code))
}

fn entries(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// An empty list that the tool vouches for, as against one that it could not read.
fn has_none(reply: &Value, list: &str) -> bool {
    reply[list] == json!([]) && reply["coverage"]["complete"] == true
}

/// A field that only a model's repair gave is still missing from the site pack.
fn gave(reply: &Value, field: &str) -> bool {
    let mut repaired = entries(&reply["repaired"]).filter_map(Value::as_str);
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
