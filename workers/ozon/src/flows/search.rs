//! Paging through a search until enough results pass its limits.

mod check;
mod choice;
mod findings;
mod limits;
mod names;
mod narrow;
mod phrase;
mod results;
mod sidebar;

use domain::{Money, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use self::check::Checker;
pub use self::check::Found;
use self::choice::Chosen;
pub use self::choice::Filter;
pub use self::findings::{End, Findings, Unavailable};
use self::limits::Limits;
pub use self::limits::Rejection;
use self::narrow::{Narrowed, Stop};
pub use self::phrase::Phrase;
use self::results::Results;
pub use self::sidebar::survey;
use super::Visit;
use crate::pack::{SortOption, Sorts};
use crate::read::date;
use crate::read::search::Listing;
use crate::settings::OzonSettings;

#[derive(Clone, Debug)]
pub struct Search {
    pub query: String,
    pub limit: usize,
    pub sort: Sort,
    pub prices: PriceRange,
    pub brands: Vec<String>,
    pub delivery_days: Option<u16>,
    pub filters: Vec<Filter>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PriceRange {
    pub min: Option<Money>,
    pub max: Option<Money>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Sort {
    #[default]
    Relevance,
    Popular,
    Cheaper,
    Expensive,
    Rating,
    New,
}

impl Sort {
    pub fn option(self, sorts: &Sorts) -> &SortOption {
        match self {
            Self::Relevance | Self::Popular => &sorts.popular,
            Self::Cheaper => &sorts.cheaper,
            Self::Expensive => &sorts.expensive,
            Self::Rating => &sorts.rating,
            Self::New => &sorts.new,
        }
    }

    pub fn labelled(label: &str, sorts: &Sorts) -> Option<Self> {
        let all = [Self::Relevance, Self::Cheaper, Self::Expensive, Self::Rating, Self::New];
        all.into_iter().find(|sort| sort.option(sorts).label == label)
    }
}

pub async fn run(visit: &Visit, search: &Search) -> Result<Findings> {
    // The last third is for the page that is loading, so that the deadline loses no results.
    let until =
        Instant::now() + OzonSettings::of(&visit.context.settings).policy().deadline * 2 / 3;
    let (pack, mut findings) = (&visit.pack.search, Findings::default());
    let Narrowed { first, required, deadline } = match narrow::narrow(visit, search).await {
        Ok(narrowed) => narrowed,
        Err(Stop::Failed(failure)) => return Err(failure),
        Err(Stop::Unavailable(note)) => {
            findings.unavailable = Some(Unavailable { note, applied: Vec::new() });
            return Ok(findings);
        }
    };
    let limits = Limits::new(search, date::today());
    let mut checker = Checker::new(visit, &limits, until);
    let Results { url, mut listing, .. } = first;
    for next in 2.. {
        let unconfirmed = unconfirmed(&required, &listing);
        let is_deadline_by_filter = deadline.as_ref().is_some_and(|it| it.is_on(&listing));
        let tiles = findings.turn_to(listing, pack);
        match unconfirmed.filter(|_| !tiles.is_empty()) {
            Some(unavailable) if next == 2 => findings.unavailable = Some(unavailable),
            Some(_) => findings.end = End::Unreadable,
            None => {
                let found = |tile| Found { tile, page: None, is_deadline_by_filter };
                let candidates = tiles.into_iter().map(found).collect();
                take(&mut findings, candidates, search.limit, &mut checker).await?;
            }
        }
        let wants_more = findings.unavailable.is_none()
            && findings.found.len() < search.limit
            && matches!(findings.end, End::MoreLikely | End::MoreUnlikely);
        if !wants_more || next > pack.max_pages || Instant::now() >= until {
            break;
        }
        visit.context.report(&format!("Reading page {next} of the results"));
        let url = results::with(url.clone(), &pack.keys.page, &next.to_string());
        listing = Results::open(visit, &url).await?.listing;
    }
    checker.close().await?;
    findings.put_in_order(search.sort);
    Ok(findings)
}

async fn take(
    findings: &mut Findings,
    candidates: Vec<Found>,
    limit: usize,
    checker: &mut Checker<'_>,
) -> Result<()> {
    for candidate in candidates {
        if findings.found.len() >= limit {
            findings.end = End::MoreLikely;
            break;
        }
        let sku = candidate.tile.link.sku().clone();
        if findings.lacking_name.is_none() {
            findings.lacking_name = checker.limits.lacking_name(&candidate.tile).map(Into::into);
        }
        match checker.judge(candidate).await? {
            Ok(found) => findings.found.push(found),
            Err(reason) => findings.rejected.push((sku, reason)),
        }
    }
    Ok(())
}

fn unconfirmed(required: &[Chosen], listing: &Listing) -> Option<Unavailable> {
    let (on, off): (Vec<_>, Vec<_>) = required.iter().partition(|chosen| chosen.is_on(listing));
    let names = choice::listed(off.iter().map(|chosen| chosen.name.as_str()));
    (!off.is_empty()).then(|| Unavailable {
        note: format!("The page does not show {names} as switched on. Search without it."),
        applied: on.into_iter().map(|chosen| chosen.name.clone()).collect(),
    })
}
