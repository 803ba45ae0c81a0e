//! What `shopsteward stores` asks of the daemon. No MCP client can call these.

use std::collections::BTreeMap;

use domain::{Code, Currency, Failure, Result, vendor};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tool::{Effect, Tool};

use super::{CountryCode, StoreFailure, query_words, search_all};
use crate::directory::Directory;
use crate::list::{self, Entry};
use crate::product::{NAME_CHARS, Query};
use crate::settings::StoreSettings;
use crate::shelf::recording;
use crate::shop::Shop;
use crate::store::{Capability, Category, Market, Store};
use crate::{Context, codes};

pub const ADD_COMMAND: &str = "stores_add";
pub const REMOVE_COMMAND: &str = "stores_remove";
pub const RECORD_COMMAND: &str = "stores_record";

const RECORDED_RESULTS: u8 = 20;

pub fn all() -> Vec<Tool> {
    vec![
        Tool::new(ADD_COMMAND, Effect::ChangesLocal, "Add a UCP store.", add),
        Tool::new(REMOVE_COMMAND, Effect::ChangesLocal, "Remove a UCP store.", remove),
        Tool::new(RECORD_COMMAND, Effect::ChangesLocal, "Record a search.", record),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AddInput {
    #[schemars(length(max = 260))]
    domain: String,
    name: Option<String>,
    country: CountryCode,
    currency: Currency,
    category: Category,
}

async fn add(context: Context, input: AddInput) -> Result<Store> {
    let origin = list::origin_of(&input.domain)?;
    let name = input.name.as_deref().or(origin.host_str()).unwrap_or_default();
    let name = vendor::shorten(&domain::text::clean(name), NAME_CHARS);
    let market = Market { country: input.country.0, currency: input.currency };
    let mut entry = Entry { categories: vec![input.category], ..Entry::new(origin, &name, market) };
    if StoreSettings::of(&context).loopback_only && !entry.is_loopback() {
        return Err(Code::INVALID_REQUEST
            .because("This home reaches only this machine: see [stores] loopback_only."));
    }
    let ask = async |shop: Shop| match shop {
        Shop::Ucp(client) => client.capabilities().await,
        _ => Err(Failure::internal("An added store speaks UCP.")),
    };
    let store = entry.clone().into_store();
    entry.capabilities = store.visit(&context, Capability::Discovery, ask).await?;
    if !entry.capabilities.contains(&Capability::Discovery) {
        return Err(codes::NOT_SUPPORTED
            .because("The store speaks UCP, but offers no search. Nothing was added."));
    }
    list::add(&context.home, entry.clone())?;
    Ok(entry.into_store())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RemoveInput {
    store: String,
}

async fn remove(context: Context, input: RemoveInput) -> Result<String> {
    list::remove(&context.home, &input.store)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RecordInput {
    #[schemars(length(min = 1, max = 500))]
    query: String,
    stores: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Recorded {
    /// How many products each store gave.
    recorded: BTreeMap<String, usize>,
    stores_failed: Vec<StoreFailure>,
}

async fn record(context: Context, input: RecordInput) -> Result<Recorded> {
    let query =
        Query { words: query_words(&input.query)?, limit: RECORDED_RESULTS, price_max: None };
    let stores = Directory::live(&context)?.choose(&input.stores)?;
    let (answers, stores_failed) = search_all(&context, &stores, &query).await;
    let mut recorded = BTreeMap::new();
    for (store, found) in answers {
        recorded.insert(store.id.clone(), found.products.len());
        recording::record(&context.home, store, &query, found.products)?;
    }
    if recorded.is_empty() {
        let failures = serde_json::json!(stores_failed);
        let problem = format!("No store answered, so nothing was recorded: {failures}");
        return Err(Code::new("not_recorded").because(problem));
    }
    Ok(Recorded { recorded, stores_failed })
}
