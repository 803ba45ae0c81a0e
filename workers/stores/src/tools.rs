//! The tools' declarations and the types that they put on the wire.

pub mod commands;
pub mod compare;
pub mod confirm;
pub mod detail;
pub mod orders;
pub mod prepare;
pub mod report;
mod row;
pub mod search;
pub mod stores;

use domain::{Code, Failure, Result, Timestamp, text, vendor};
use futures::future::join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Context;
use crate::product::{Found, Query};
use crate::settings::Country;
use crate::store::Store;

const REASON_CHARS: usize = 200;

#[derive(Serialize, JsonSchema)]
struct StoreFailure {
    store: String,
    code: Code,
    reason: String,
}

impl StoreFailure {
    fn new(store: &str, failure: Failure) -> Self {
        Self {
            store: store.to_owned(),
            code: failure.code,
            reason: vendor::shorten(&failure.message, REASON_CHARS),
        }
    }
}

/// Asks the stores side by side. One's failure stops no other.
async fn search_all<'a>(
    context: &Context,
    stores: &'a [Store],
    query: &Query,
) -> (Vec<(&'a Store, Found)>, Vec<StoreFailure>) {
    let outcomes = join_all(stores.iter().map(|store| store.search(context, query.clone()))).await;
    let (mut answers, mut failures) = (Vec::new(), Vec::new());
    for (store, outcome) in stores.iter().zip(outcomes) {
        match outcome {
            Ok(found) => answers.push((store, found)),
            Err(failure) => failures.push(StoreFailure::new(&store.id, failure)),
        }
    }
    (answers, failures)
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(transparent)]
struct CountryCode(#[schemars(with = "String")] Country);

fn invalid(argument: &str, problem: &str) -> Failure {
    Code::INVALID_REQUEST.because(format!("Invalid argument `{argument}`: {problem}."))
}

fn query_words(query: &str) -> Result<String> {
    Some(text::clean(query))
        .filter(|words| !words.is_empty())
        .ok_or_else(|| invalid("query", "it has no visible characters"))
}

/// Finer digits would only cost tokens.
fn to_the_second(time: Timestamp) -> String {
    format!("{time:.0}")
}
