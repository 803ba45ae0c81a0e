//! From a filter as the caller names it to its place in the address, and back from the page.

use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::pack;
use crate::read::search::{Group, Kind, Listing, Sidebar, Span, is_same_label};
use crate::read::words;

const MOST_NAMED: usize = 30;
const SWITCH_WORDS: [&str; 4] = ["true", "yes", "да", "вкл"];

static SPAN: LazyLock<Regex> = LazyLock::new(|| {
    let number = "[0-9]+(?:[.,][0-9]+)?";
    Regex::new(&format!(r"^(?:(?:от)?({number}))?(?:(?:до|[-–—]|\.\.)({number})?)?$"))
        .expect("the pattern is valid")
});

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Filter {
    #[schemars(length(min = 1, max = 150))]
    pub name: String,
    #[schemars(length(min = 1, max = 20), inner(length(min = 1, max = 200)))]
    pub values: Vec<String>,
}

/// A filter that the address switches on. The site may ignore it, so the page must confirm it.
#[derive(Clone, Debug, PartialEq)]
pub struct Chosen {
    pub key: String,
    pub name: String,
    /// As the address spells it.
    pub value: String,
    proof: Proof,
}

#[derive(Clone, Debug, PartialEq)]
enum Proof {
    Labels(Vec<String>),
    Switch,
    Span(Span),
}

impl Chosen {
    /// The error says what the group offers instead.
    pub fn among(group: &Group, values: &[String], pack: &pack::Search) -> Result<Self, String> {
        let name = &group.name;
        let (value, proof) = match group.kind {
            Kind::Range if group.key == pack.keys.price => {
                return Err(format!("Give «{name}» as minPriceRub and maxPriceRub."));
            }
            Kind::Range => {
                let span = span(values, group.bounds);
                let (from, to) = span.ok_or(format!("«{name}» takes a range, as «от 1 до 5»."))?;
                (format!("{from:.3};{to:.3}"), Proof::Span(Span { from: Some(from), to: Some(to) }))
            }
            Kind::Boolean => {
                let words = || SWITCH_WORDS.into_iter().chain([name.as_str()]);
                if !values.iter().all(|value| words().any(|word| is_same_label(word, value))) {
                    return Err(format!(
                        "«{name}» can only be switched on, with the value «true»."
                    ));
                }
                (pack.sidebar.switch_on.clone(), Proof::Switch)
            }
            _ if group.takes_one && values.len() > 1 => {
                return Err(format!("«{name}» takes one value."));
            }
            _ => {
                let (mut keys, mut labels) = (Vec::new(), Vec::new());
                for value in values {
                    let option = group.option(value).ok_or_else(|| {
                        let offered = listed(group.options.iter().map(|it| it.label.as_str()));
                        format!("«{name}» has no «{value}» for this query. It offers: {offered}.")
                    })?;
                    keys.push(option.key.as_str());
                    labels.push(option.label.clone());
                }
                (keys.join(","), Proof::Labels(labels))
            }
        };
        Ok(Self { key: group.key.clone(), name: name.clone(), value, proof })
    }

    /// The site's narrowest delivery option that leaves out nothing due in `days`, with its own days.
    pub fn delivery(sidebar: &Sidebar, days: u16, pack: &pack::Search) -> Option<(Self, u16)> {
        let group = sidebar.of_kind(Kind::Delivery)?;
        let terms = group.options.iter().filter_map(|option| {
            let near = pack.sidebar.near_days.iter().position(|it| *it == option.label);
            let counted =
                || words::first_group(&pack.sidebar.within_days, &option.label)?.parse().ok();
            Some((near.and_then(|days| u16::try_from(days).ok()).or_else(counted)?, &option.label))
        });
        let (own_days, label) = terms.filter(|(own_days, _)| *own_days >= days).min()?;
        Some((Self::among(group, std::slice::from_ref(label), pack).ok()?, own_days))
    }

    /// By a chip above the results, or by the sidebar's own mark.
    pub fn is_on(&self, listing: &Listing) -> bool {
        let mut chips = listing.filters.iter().flat_map(|filters| &filters.others);
        let chip = chips.find(|it| it.key.as_ref() == Some(&self.key) || it.name == self.name);
        let group = listing.sidebar.with_key(&self.key);
        let is_marked =
            |label: &str| group.and_then(|it| it.option(label)).is_some_and(|it| it.is_selected);
        match &self.proof {
            Proof::Switch => chip.is_some() || is_marked(&self.name),
            Proof::Span(span) => group.is_some_and(|group| group.chosen_span == *span),
            Proof::Labels(labels) => labels.iter().all(|label| {
                let mut shown = chip.iter().flat_map(|chip| &chip.values);
                is_marked(label) || shown.any(|value| is_same_label(value, label))
            }),
        }
    }
}

pub fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.take(MOST_NAMED).map(|name| format!("«{name}»")).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}

/// «от 1 до 5», «1-5», «до 5», «от 1», one exact number, or two values. An open end is the site's own.
fn span(values: &[String], bounds: Span) -> Option<(f64, f64)> {
    let text = values.join("-").to_lowercase().replace(' ', "").replace("-до", "до");
    let found = SPAN.captures(&text)?;
    let number = |group| found.get(group)?.as_str().replace(',', ".").parse::<f64>().ok();
    let (from, to) = (number(1), number(2));
    from.or(to)?;
    let exact = from.filter(|_| found.get(1).is_some_and(|number| number.len() == text.len()));
    let (from, to) = (from.or(bounds.from)?, to.or(exact).or(bounds.to)?);
    (from <= to).then_some((from, to))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_read_in_each_spelling() {
        let bounds = Span { from: Some(0.5), to: Some(900.0) };
        for (values, expected) in [
            ("От 1,5 до 1 000", Some((1.5, 1000.0))),
            ("2–5", Some((2.0, 5.0))),
            ("2|5", Some((2.0, 5.0))),
            ("от 2|до 5", Some((2.0, 5.0))),
            ("до 5", Some((0.5, 5.0))),
            ("от 2", Some((2.0, 900.0))),
            ("7", Some((7.0, 7.0))),
            ("5-2", None),
            ("до", None),
            ("лёгкий", None),
        ] {
            let list: Vec<_> = values.split('|').map(String::from).collect();
            assert_eq!(span(&list, bounds), expected, "{values}");
        }
    }
}
