//! `ozon_search`.

pub mod filters;
mod output;
mod product;

use domain::{Code, Currency, Money, ProfileId, Result, text};
use schemars::JsonSchema;
use serde::Deserialize;
use tool::{Context, Effect, Levers, Tool};

pub use self::output::Output;
use crate::flows::repair::{self, Repaired};
use crate::flows::search::{self, Filter, Phrase, PriceRange, Search, Sort};
use crate::flows::{Visit, profile};

const DEFAULT_LIMIT: u8 = 5;

pub fn tool() -> Tool {
    let description = "Searches Ozon. The query may state a budget. Prices, dates and Latin names \
                       are checked on each result. priceOzonCard.amount is verified or null.";
    Tool::new("ozon_search", Effect::ReadsSite, description, run)
        .with_levers(Levers::on("products"))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Input {
    #[schemars(length(min = 2, max = 1500))]
    query: String,
    /// Default: 5.
    #[schemars(range(min = 1, max = 30))]
    limit: Option<u8>,
    sort: Option<Sort>,
    #[schemars(range(min = 0, max = 100_000_000))]
    min_price_rub: Option<f64>,
    #[schemars(range(max = 100_000_000), extend("exclusiveMinimum" = 0))]
    max_price_rub: Option<f64>,
    #[serde(default)]
    #[schemars(length(max = 15), inner(length(min = 1, max = 100)))]
    brands: Vec<String>,
    #[schemars(range(max = 365))]
    delivery_within_days: Option<u16>,
    /// From ozon_search_filters. A range is «от 1 до 5», a switch «true».
    #[serde(default)]
    #[schemars(length(max = 20))]
    filters: Vec<Filter>,
    /// Adds the raw text that was read.
    #[serde(default)]
    evidence: bool,
    profile_id: Option<ProfileId>,
}

fn phrase(query: &str) -> Result<Phrase> {
    Some(Phrase::of(query)).filter(|phrase| !phrase.words.is_empty()).ok_or_else(|| {
        Code::INVALID_REQUEST.because("Invalid argument `query`: it names nothing to search for.")
    })
}

async fn run(context: Context, input: Input) -> Result<Repaired<Output>> {
    let Phrase { words, budget } = phrase(&input.query)?;
    // `abs` turns -0, which the schema lets through, into 0.
    let roubles = |amount: Option<f64>| Money::from_major(amount?.abs(), Currency::RUB);
    let prices = PriceRange {
        min: roubles(input.min_price_rub).or(budget.min),
        max: roubles(input.max_price_rub).or(budget.max),
    };
    if prices.min.zip(prices.max).is_some_and(|(min, max)| min.minor > max.minor) {
        return Err(Code::INVALID_REQUEST.because(
            "Invalid argument `minPriceRub`: must not be above maxPriceRub or the query's budget.",
        ));
    }
    let clean = |texts: &[String]| texts.iter().map(|it| text::clean(it)).collect();
    let filter = |it: &Filter| Filter { name: text::clean(&it.name), values: clean(&it.values) };
    let search = Search {
        query: words,
        limit: input.limit.unwrap_or(DEFAULT_LIMIT).into(),
        sort: input.sort.unwrap_or_default(),
        prices,
        brands: clean(&input.brands),
        delivery_days: input.delivery_within_days,
        filters: input.filters.iter().map(filter).collect(),
    };
    let profile = profile::choose(&context.profiles, input.profile_id)?;
    let with_evidence = input.evidence;
    Visit::run(&context, &profile, move |visit| async move {
        repair::allow(&visit);
        let findings = search::run(&visit, &search).await?;
        let output = Output::new(findings, Some(&search), &visit.pack.search.sorts, with_evidence);
        Ok(repair::report(&visit, output))
    })
    .await
}
