//! The to-do counters and today's sales on a shop's home page.

use std::collections::BTreeMap;

use browser::{Node, Snapshot};
use domain::Major;
use schemars::JsonSchema;
use serde::Serialize;

use crate::pack::Pack;
use crate::page::{lines, values};

/// By their names in the site pack. `None` for one that was not read.
pub type Counters = BTreeMap<String, Option<u32>>;

/// The site's own figures, which lag behind its order list.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Today {
    pub paid_orders: Option<u32>,
    pub paid_amount: Option<Major>,
    pub updated_at: Option<String>,
}

pub fn counters(snapshot: &Snapshot, pack: &Pack) -> Counters {
    let runs: Vec<_> = lines::content(snapshot, pack).text_runs().collect();
    let read = |label: &String| {
        let mut holders = runs.iter().filter(|(_, run)| run == label);
        holders.find_map(|(holder, _)| figure_beside(*holder, label))
    };
    pack.home.counters.iter().map(|(name, label)| (name.clone(), read(label))).collect()
}

impl Today {
    pub fn read(snapshot: &Snapshot, pack: &Pack) -> Self {
        let (content, home) = (lines::content(snapshot, pack), &pack.home);
        let text = values::spaced(content);
        let updated_at = values::captured(&home.updated_at, &text).and_then(values::time_in);
        Self {
            paid_orders: figure_under(content, &home.paid_orders).and_then(|it| values::count(&it)),
            paid_amount: figure_under(content, &home.paid_amount)
                .and_then(|figure| values::amount(&figure.replace(',', ""))),
            updated_at: updated_at.map(str::to_owned),
        }
    }

    pub fn is_read(&self) -> bool {
        self.paid_orders.is_some() && self.paid_amount.is_some()
    }
}

/// The figure in the smallest box that holds more than the label, on whichever side it stands.
fn figure_beside(holder: Node<'_>, label: &str) -> Option<u32> {
    let mut texts = std::iter::once(holder).chain(holder.ancestors()).map(values::spaced);
    let tile = texts.find(|text| text != label)?;
    values::count(tile.replacen(label, "", 1).trim().trim_end_matches(['单', '个']))
}

/// Only the text straight after the first such label, since yesterday's figure stands close by.
fn figure_under(content: Node<'_>, label: &str) -> Option<String> {
    let is_trimming =
        |c: char| " :：(（元）)?？".contains(c) || ('\u{e000}'..='\u{f8ff}').contains(&c);
    let after_label =
        |text: &str| Some(text.strip_prefix(label)?.trim_matches(is_trimming).to_owned());
    let (holder, _) = content.text_runs().find(|(_, run)| after_label(run).is_some())?;
    let mut boxes = std::iter::once(holder).chain(holder.ancestors());
    let tile = boxes.find(|node| node.text().contains(|c: char| c.is_ascii_digit()))?;
    let mut lines = tile.lines().into_iter();
    let first = lines.next()?;
    // Digits in an obfuscating font are not trimmed off a figure.
    if after_label(&first)?.is_empty() {
        lines.next()
    } else {
        Some(first[label.len()..].to_owned())
    }
}
