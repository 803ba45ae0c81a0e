//! `basket_list_stores`.

use domain::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tool::{Effect, Tool};

use super::CountryCode;
use crate::Context;
use crate::directory::Directory;
use crate::store::{Capability, Category, Mode, Status, Store};

pub const LIST_TOOL: &str = "basket_list_stores";

pub fn tool() -> Tool {
    let description = "Lists the stores. Only mode native is live data.";
    Tool::new(LIST_TOOL, Effect::ReadsSite, description, run)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Input {
    country: Option<CountryCode>,
    category: Option<Category>,
    mode: Option<Mode>,
    /// Only status ready
    connected_only: Option<bool>,
    capabilities: Option<Vec<Capability>>,
}

#[derive(Serialize, JsonSchema)]
struct Output {
    stores: Vec<Store>,
    count: usize,
}

async fn run(context: Context, input: Input) -> Result<Output> {
    let mut stores = Directory::load(&context)?.stores;
    stores.retain(|store| {
        input.country.is_none_or(|country| country.0 == store.market.country)
            && input.category.is_none_or(|category| store.categories.contains(&category))
            && input.mode.is_none_or(|mode| mode == store.mode)
            && (input.connected_only != Some(true) || store.status == Status::Ready)
            && input.capabilities.iter().flatten().all(|capability| store.can(*capability))
    });
    Ok(Output { count: stores.len(), stores })
}
