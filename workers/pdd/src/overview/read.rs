//! The to-do counters on a shop's home page.

use std::collections::BTreeMap;

use browser::{Node, Snapshot};
use serde::Deserialize;

use crate::pack::Pack;
use crate::page::{lines, values};

/// By their names in the site pack. `None` for one that was not read.
pub type Counters = BTreeMap<String, Option<u32>>;

/// The label of each counter, by its name in replies.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HomePage {
    pub counters: BTreeMap<String, String>,
}

pub fn counters(snapshot: &Snapshot, pack: &Pack) -> Counters {
    let runs: Vec<_> = lines::content(snapshot, pack).text_runs().collect();
    let read = |label: &String| {
        let mut holders = runs.iter().filter(|(_, run)| run == label);
        holders.find_map(|(holder, _)| figure_beside(*holder, label))
    };
    pack.home.counters.iter().map(|(name, label)| (name.clone(), read(label))).collect()
}

/// The figure in the smallest box that holds more than the label, on whichever side it stands.
fn figure_beside(holder: Node<'_>, label: &str) -> Option<u32> {
    let mut texts = std::iter::once(holder).chain(holder.ancestors()).map(values::spaced);
    let tile = texts.find(|text| text != label)?;
    values::count(tile.replacen(label, "", 1).trim().trim_end_matches(['单', '个']))
}
