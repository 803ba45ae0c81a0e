//! Reaching the first page of results with the filters that were asked for, and no others.
//!
//! A filter goes into the address, and the page must confirm it. Clicks in the sidebar reach the options
//! that the page's state leaves out.

use browser::{Node, Snapshot, Waited};
use derive_more::From;
use domain::{Failure, Result};
use regex::regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Results, Search};
use crate::page::guard::never_final;
use crate::page::read::words;
use crate::page::visit::was_made;
use crate::page::{Document, Visit};
use crate::search::pack;
use crate::search::read::{Choice, Group, Kind, Listing, Sidebar, Span, is_same_label};

const MOST_NAMED: usize = 30;
const SWITCH_WORDS: [&str; 4] = ["true", "yes", "да", "вкл"];

pub struct Narrowed {
    pub first: Results,
    /// Each page must confirm these.
    pub required: Vec<Chosen>,
    /// The site's delivery filter, if it is exactly the deadline that was asked for.
    pub deadline: Option<Chosen>,
}

#[derive(From)]
pub enum Stop {
    /// With what the site offers instead.
    Unavailable(String),
    Failed(Failure),
}

/// All categories come first. A category's own filters exist only on the page that the site picks.
pub async fn narrow(visit: &Visit, search: &Search) -> Result<Narrowed, Stop> {
    let routes = &visit.pack.routes;
    let everywhere = super::first_url(visit, &routes.search, &search.query)?;
    if search.brands.is_empty() && search.filters.is_empty() && search.delivery_days.is_none() {
        let complete = |url| super::with_order_and_prices(url, visit, search);
        let first = Results::open_unfiltered(visit, everywhere, complete).await?;
        return Ok(Narrowed { first, required: Vec::new(), deadline: None });
    }
    match narrow_from(visit, search, everywhere).await {
        Err(Stop::Unavailable(_)) => {
            let in_category = super::first_url(visit, &routes.search_in_category, &search.query)?;
            narrow_from(visit, search, in_category).await
        }
        outcome => outcome,
    }
}

async fn narrow_from(visit: &Visit, search: &Search, start: Url) -> Result<Narrowed, Stop> {
    visit.context.report("Reading the filters");
    let pack = &visit.pack.search;
    let mut base = Results::open_unfiltered(visit, start, |url| url).await?;
    let (mut required, mut filters) = (Vec::new(), search.filters.clone());
    if let Some(category) = take_category(&base.listing.sidebar, &mut filters, visit)? {
        let url = super::linked_url(visit, &category.value)
            .ok_or_else(|| format!("«{}» leads to no results.", category.name))?;
        // The page of all categories marks none.
        if url.path() != visit.url(&visit.pack.routes.search)?.path() {
            required.push(category);
        }
        base = Results::open_unfiltered(visit, url, |url| url).await?;
    }

    let mut url = base.url.clone();
    let offered = base.listing.sidebar.clone();
    let mut is_base_open = true;
    for (mut group, values) in wanted(&offered, &search.brands, filters)? {
        for value in &values {
            if group.is_cut && group.option(value).is_none() {
                if !std::mem::take(&mut is_base_open) {
                    base = Results::open(visit, &base.url).await?;
                }
                let Some(option) = hidden_option(visit, &base, &group.key, value).await? else {
                    break;
                };
                group.options.push(option);
            }
        }
        let chosen = Chosen::among(&group, &values, pack)?;
        url = super::with_parameter(url, &chosen.key, &chosen.value);
        required.push(chosen);
    }

    // Only a first sieve: each result's own date is checked in any case.
    let mut deadline = None;
    let days =
        search.delivery_days.filter(|_| required.iter().all(|it| it.key != pack.keys.delivery));
    if let Some((chosen, own_days)) = days.and_then(|days| Chosen::delivery(&offered, days, pack)) {
        url = super::with_parameter(url, &chosen.key, &chosen.value);
        deadline = (Some(own_days) == days).then_some(chosen);
    }
    let url = super::with_order_and_prices(url, visit, search);
    let first =
        if is_base_open && url == base.url { base } else { Results::open(visit, &url).await? };
    Ok(Narrowed { first, required, deadline })
}

fn take_category(
    sidebar: &Sidebar,
    filters: &mut Vec<Filter>,
    visit: &Visit,
) -> Result<Option<Chosen>, Stop> {
    let Some(group) = sidebar.of_kind(Kind::Category) else { return Ok(None) };
    let named = filters.extract_if(.., |filter| is_same_label(&filter.name, &group.name));
    let values: Vec<_> = named.flat_map(|filter| filter.values).collect();
    let chosen = (!values.is_empty()).then(|| Chosen::among(group, &values, &visit.pack.search));
    chosen.transpose().map_err(Stop::Unavailable)
}

/// Each group that was asked for, once, with all of its values.
fn wanted(
    sidebar: &Sidebar,
    brands: &[String],
    filters: Vec<Filter>,
) -> Result<Vec<(Group, Vec<String>)>, Stop> {
    let brands = (!brands.is_empty())
        .then(|| ("brands".to_owned(), sidebar.of_kind(Kind::Brand), brands.to_vec()));
    let others = filters.into_iter().map(|Filter { name, values }| {
        let group = sidebar.useful().find(|group| is_same_label(&group.name, &name));
        (name, group, values)
    });
    let mut wanted: Vec<(Group, Vec<String>)> = Vec::new();
    for (name, group, values) in brands.into_iter().chain(others) {
        let group = group.ok_or_else(|| {
            let offered = listed(sidebar.useful().map(|group| group.name.as_str()));
            Stop::Unavailable(format!("This query has no filter «{name}». It has: {offered}."))
        })?;
        match wanted.iter_mut().find(|(other, _)| other.key == group.key) {
            Some((_, earlier)) => earlier.extend(values),
            None => wanted.push((group.clone(), values)),
        }
    }
    Ok(wanted)
}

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

    /// Whether the filter is on, by a chip above the results, or by the sidebar's own mark.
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
    let span = regex!(
        r"^(?:(?:от)?([0-9]+(?:[.,][0-9]+)?))?(?:(?:до|[-–—]|\.\.)([0-9]+(?:[.,][0-9]+)?)?)?$"
    );
    let found = span.captures(&text)?;
    let number = |group| found.get(group)?.as_str().replace(',', ".").parse::<f64>().ok();
    let (from, to) = (number(1), number(2));
    from.or(to)?;
    let exact = from.filter(|_| found.get(1).is_some_and(|number| number.len() == text.len()));
    let (from, to) = (from.or(bounds.from)?, to.or(exact).or(bounds.to)?);
    (from <= to).then_some((from, to))
}

/// The filters of the page that the site itself picks for these words, which has the category's own.
pub async fn read_all_filters(visit: &Visit, words: &str, expand: bool) -> Result<Results> {
    let start = super::first_url(visit, &visit.pack.routes.search_in_category, words)?;
    let mut results = Results::open_unfiltered(visit, start, |url| url).await?;
    let pack = &visit.pack.search.sidebar;
    let is_listed = |group: &&Group| group.is_cut && group.kind != Kind::Category;
    let cut = results.listing.sidebar.useful().filter(is_listed).map(|group| group.key.clone());
    let cut: Vec<_> = cut.take(if expand { pack.max_expansions } else { 0 }).collect();
    for key in cut {
        let list = List { visit, results: &results, key: &key };
        let Some(snapshot) = list.expand().await? else { continue };
        let document = Document::new(&snapshot, &visit.pack);
        let Some(block) = results.listing.sidebar.block(&document, &key) else { continue };
        let mut groups = results.listing.sidebar.groups.iter_mut();
        let Some(group) = groups.find(|group| group.key == key) else { continue };
        for (_, label) in Group::drawn(block, pack) {
            if group.option(&label).is_none() {
                group.options.push(Choice { key: String::new(), label, is_selected: false });
            }
        }
        // A list with a search field of its own can hold more than it draws.
        group.is_cut = pack.find_field.find(block).is_some();
    }
    Ok(results)
}

/// Learns an option's key by choosing it and loading the page that results. The tab is left there.
pub async fn hidden_option(
    visit: &Visit,
    results: &Results,
    key: &str,
    label: &str,
) -> Result<Option<Choice>> {
    let (list, pack) = (List { visit, results, key }, &visit.pack.search.sidebar);
    let Some(mut snapshot) = list.expand().await? else { return Ok(None) };
    let is_listed = |block: Node<'_>| holder(block, label, pack).is_some();
    let lacking = list.block(&snapshot).filter(|block| !is_listed(*block));
    if let Some(field) = lacking.and_then(|block| pack.find_field.find(block)) {
        if !was_made(results.page.fill(never_final(field)?, label).await)? {
            return Ok(None);
        }
        let Some(narrowed) = list.until(is_listed).await? else { return Ok(None) };
        snapshot = narrowed;
    }
    let option = list.block(&snapshot).and_then(|block| {
        let holder = holder(block, label, pack)?;
        pack.option.find_all(block).find(|option| option.node() == holder)
    });
    let Some(option) = option else { return Ok(None) };
    if !was_made(results.page.click(never_final(option)?).await)? {
        return Ok(None);
    }
    let moved = |document: &Document<'_>| {
        let url = &document.snapshot.url;
        super::linked_url(visit, url.as_str()).filter(|_| *url != snapshot.url)
    };
    let waited = visit.wait(&results.page, visit.pack.page.quiet_time(), moved).await?;
    let Waited::Found(url, _) = waited else { return Ok(None) };
    let chosen = Results::open(visit, &url).await?.listing.sidebar;
    Ok(chosen.with_key(key).and_then(|group| group.option(label)).cloned())
}

fn holder<'a>(block: Node<'a>, label: &str, pack: &pack::Sidebar) -> Option<Node<'a>> {
    let mut drawn = Group::drawn(block, pack).into_iter();
    drawn.find(|(_, text)| is_same_label(text, label)).map(|(holder, _)| holder)
}

/// One group's options in the open page.
struct List<'a> {
    visit: &'a Visit,
    results: &'a Results,
    key: &'a str,
}

impl List<'_> {
    /// The page once «Посмотреть все» has drawn more labels. Colours have none, so they are left.
    async fn expand(&self) -> Result<Option<Snapshot>> {
        let (page, pack) = (&self.results.page, &self.visit.pack.search.sidebar);
        let snapshot = page.snapshot().await?;
        let Some(block) = self.block(&snapshot) else { return Ok(None) };
        let count = Group::drawn(block, pack).len();
        let Some(button) = pack.show_all.find(block).filter(|_| count > 0) else { return Ok(None) };
        page.wait_for_handlers(button.node(), self.visit.pack.page.quiet_time() / 2).await?;
        if !was_made(page.click(never_final(button)?).await)? {
            return Ok(None);
        }
        self.until(|block| Group::drawn(block, pack).len() > count).await
    }

    async fn until(&self, holds: impl Fn(Node<'_>) -> bool) -> Result<Option<Snapshot>> {
        let look = |document: &Document<'_>| {
            holds(self.results.listing.sidebar.block(document, self.key)?).then_some(())
        };
        let waited = self.visit.wait(&self.results.page, self.visit.pack.page.quiet_time(), look);
        Ok(if let Waited::Found((), snapshot) = waited.await? { Some(snapshot) } else { None })
    }

    fn block<'s>(&'s self, snapshot: &'s Snapshot) -> Option<Node<'s>> {
        self.results.listing.sidebar.block(&Document::new(snapshot, &self.visit.pack), self.key)
    }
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
