//! `ozon_search_filters`.

use domain::{Coverage, ProfileId, Result, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tool::{Context, Effect, Levers, Tool};

use crate::flows::search;
use crate::flows::{Visit, profile};
use crate::read::search::{self as read, Kind, Listing};

/// A list of brands or sellers can run to hundreds.
const MOST_OPTIONS: usize = 60;

pub fn tool() -> Tool {
    let description = "Lists the filters, with their exact values, that ozon_search can apply to \
                       a query.";
    Tool::new("ozon_search_filters", Effect::ReadsSite, description, run)
        .with_levers(Levers::on("groups"))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Input {
    #[schemars(length(min = 2, max = 500))]
    query: String,
    /// Opens the long lists. Default: true.
    expand: Option<bool>,
    profile_id: Option<ProfileId>,
}

async fn run(context: Context, input: Input) -> Result<Output> {
    let words = super::phrase(&input.query)?.words;
    let profile = profile::choose(&context.profiles, input.profile_id)?;
    Visit::run(&context, &profile, move |visit| async move {
        let results = search::survey(&visit, &words, input.expand.unwrap_or(true)).await?;
        let url = Some(results.url.into());
        Ok(Output { query: Some(words), url, ..Output::new(results.listing) })
    })
    .await
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    query: Option<String>,
    url: Option<String>,
    groups: Vec<Group>,
    sorts: Vec<Choice>,
    coverage: Coverage,
    #[schemars(with = "String")]
    observed_at: Timestamp,
}

#[derive(Serialize, JsonSchema)]
struct Group {
    name: String,
    #[serde(rename = "type")]
    kind: Kind,
    options: Vec<Choice>,
    min: Option<f64>,
    max: Option<f64>,
    /// False when the site has more options. A search may name those too.
    expanded: bool,
}

#[derive(Serialize, JsonSchema)]
struct Choice {
    label: String,
    selected: bool,
}

impl Output {
    pub fn new(listing: Listing) -> Self {
        let groups: Vec<_> = listing.sidebar.useful().map(Group::new).collect();
        let sorts: Vec<_> = listing.sidebar.sorts.iter().map(Choice::new).collect();
        let gaps = [("groups", groups.is_empty()), ("sorts", sorts.is_empty())];
        let missing = gaps.into_iter().filter(|(_, is_gap)| *is_gap).map(|(name, _)| name.into());
        let has_more = groups.iter().any(|group| !group.expanded);
        Self {
            query: listing.query,
            url: None,
            coverage: Coverage::new(groups.len(), has_more, missing.collect()),
            groups,
            sorts,
            observed_at: crate::tools::now(),
        }
    }
}

impl Group {
    fn new(group: &read::Group) -> Self {
        Self {
            name: group.name.clone(),
            kind: group.kind,
            options: group.options.iter().take(MOST_OPTIONS).map(Choice::new).collect(),
            min: group.bounds.from,
            max: group.bounds.to,
            expanded: !group.is_cut && group.options.len() <= MOST_OPTIONS,
        }
    }
}

impl Choice {
    fn new(choice: &read::Choice) -> Self {
        Self { label: choice.label.clone(), selected: choice.is_selected }
    }
}
