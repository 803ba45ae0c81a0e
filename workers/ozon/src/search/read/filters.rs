//! The filters and sort orders that a page of results offers, and those that it says are on.

use browser::Node;
use domain::{Currency, Money};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::page::Document;
use crate::page::read::{is_set_at, list_at, text_at, words};
use crate::search::pack;

/// The sidebar as the page was loaded: only its state has the keys that an address takes.
#[derive(Clone, Debug, Default)]
pub struct Sidebar {
    pub groups: Vec<Group>,
    pub sorts: Vec<Choice>,
}

#[derive(Clone, Debug)]
pub struct Group {
    pub key: String,
    pub name: String,
    pub kind: Kind,
    pub options: Vec<Choice>,
    pub bounds: Span,
    pub chosen_span: Span,
    pub takes_one: bool,
    /// More options lie behind «Посмотреть все».
    pub is_cut: bool,
    /// An offer of credit or points, which says nothing about the goods.
    pub is_promo: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Choice,
    /// A choice whose options are links.
    #[serde(rename = "choice")]
    #[schemars(skip)]
    Category,
    Range,
    Delivery,
    Brand,
    Boolean,
    Unknown,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Choice {
    /// Its value in the address, or a category's link. Empty for an option that is only drawn.
    #[serde(skip)]
    pub key: String,
    pub label: String,
    #[serde(rename = "selected")]
    pub is_selected: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Span {
    pub from: Option<f64>,
    pub to: Option<f64>,
}

impl Sidebar {
    pub fn read(document: &Document<'_>) -> Self {
        let search = &document.pack.search;
        let pack = &search.sidebar;
        let state = document.state(&pack.widget).unwrap_or_default();
        let filters =
            list_at(&state, &pack.sections).iter().flat_map(|it| list_at(it, &pack.filters));
        let sorts = document.state(&search.sort_widget).unwrap_or_default();
        let sorts = list_at(&sorts, &pack.sorts).iter().filter_map(|sort| choice(sort, pack));
        Self {
            groups: filters.filter_map(|filter| Group::read(filter, search)).collect(),
            sorts: sorts.collect(),
        }
    }

    pub fn useful(&self) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(|group| !group.is_promo)
    }

    pub fn of_kind(&self, kind: Kind) -> Option<&Group> {
        self.useful().find(|group| group.kind == kind)
    }

    pub fn with_key(&self, key: &str) -> Option<&Group> {
        self.useful().find(|group| group.key == key)
    }

    pub fn category(&self) -> Option<&str> {
        let options = &self.of_kind(Kind::Category)?.options;
        options.iter().find(|option| option.is_selected).map(|option| option.label.as_str())
    }

    /// The drawn part of the sidebar that is this group's. Only its title marks it.
    pub fn block<'a>(&self, document: &Document<'a>, key: &str) -> Option<Node<'a>> {
        let pack = &document.pack.search.sidebar;
        let widget = document.widget(&pack.widget)?;
        let mut runs = widget.text_runs().collect::<Vec<_>>().into_iter();
        let (mut own, mut others) = (None, Vec::new());
        for group in &self.groups {
            // In order, so that an option which is spelled like an earlier title is not taken for it.
            let place = runs.as_slice().iter().position(|(_, run)| *run == group.name);
            let title = place.and_then(|place| runs.nth(place)).map(|(holder, _)| holder);
            if group.key == key {
                own = title;
            } else {
                others.extend(title);
            }
        }
        Some(words::row_of(own?, widget, &others))
    }
}

impl Group {
    pub fn option(&self, label: &str) -> Option<&Choice> {
        self.options.iter().find(|option| is_same_label(&option.label, label))
    }

    /// The options in the group's drawn block, each with the element that holds its label.
    pub fn drawn<'a>(block: Node<'a>, pack: &pack::Sidebar) -> Vec<(Node<'a>, String)> {
        let is_option = |(holder, run): &(Node<'a>, String)| {
            holder.closest(&pack.not_option).is_none() && !pack.no_match.matches_whole(run)
        };
        block.text_runs().skip(1).filter(is_option).collect()
    }

    fn read(filter: &Value, search: &pack::Search) -> Option<Self> {
        let pack = &search.sidebar;
        let (form, key) = (text_at(filter, &pack.form)?, text_at(filter, &pack.key)?);
        let outer = filter.get(&form)?;
        let body = outer.pointer(&pack.inner_range).unwrap_or(outer);
        let name = text_at(body, &pack.title)?;
        let span = |[from, to]: &[String; 2]| {
            let number = |at| text_at(body, at)?.parse().ok().filter(|it: &f64| it.is_finite());
            Span { from: number(from), to: number(to) }
        };
        let lists = std::iter::once(body).chain(list_at(body, &pack.sections));
        let items = lists.flat_map(|list| pack.options.iter().flat_map(|at| list_at(list, at)));
        let mut options: Vec<_> = items.filter_map(|item| choice(item, pack)).collect();
        let kind = match () {
            () if form == pack.category_form => Kind::Category,
            () if form == pack.switch_form => Kind::Boolean,
            () if pack.range_forms.contains(&form) => Kind::Range,
            () if options.is_empty() => Kind::Unknown,
            () if key == search.keys.brand => Kind::Brand,
            () if key == search.keys.delivery => Kind::Delivery,
            () => Kind::Choice,
        };
        if kind == Kind::Boolean {
            let is_selected = pack.is_selected.iter().any(|at| is_set_at(body, at));
            options =
                vec![Choice { key: pack.switch_on.clone(), label: name.clone(), is_selected }];
        }
        Some(Self {
            is_promo: pack.promo_key.matches_whole(&key)
                || (kind == Kind::Boolean && pack.promo_title.is_match(&name)),
            key,
            name,
            kind,
            options,
            bounds: span(&pack.bounds),
            chosen_span: span(&pack.chosen_span),
            takes_one: kind == Kind::Category || is_set_at(body, &pack.takes_one),
            is_cut: body.pointer(&pack.has_more).is_some(),
        })
    }
}

fn choice(item: &Value, pack: &pack::Sidebar) -> Option<Choice> {
    let first = |places: &[String]| places.iter().find_map(|at| text_at(item, at));
    Some(Choice {
        key: first(&pack.option_key)?,
        label: first(&pack.option_label)?,
        is_selected: pack.is_selected.iter().any(|at| is_set_at(item, at)),
    })
}

/// Apart from case, spaces and «ё». Signs count: «1.5» is not «15».
pub fn is_same_label(one: &str, other: &str) -> bool {
    let fold =
        |label: &str| label.to_lowercase().replace('ё', "е").replace(char::is_whitespace, "");
    fold(one) == fold(other)
}

/// The filters that a page of results says are on.
#[derive(Clone, Debug, Default)]
pub struct ActiveFilters {
    pub min_price: Option<Money>,
    pub max_price: Option<Money>,
    pub others: Vec<Chip>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Chip {
    pub name: String,
    pub values: Vec<String>,
    /// These two come only from the state.
    #[serde(skip)]
    pub key: Option<String>,
    #[serde(skip)]
    pub removal_link: Option<String>,
}

impl ActiveFilters {
    /// `None` when the page has no place for chips, which is not the same as having none on.
    pub(super) fn read(document: &Document<'_>) -> Option<Self> {
        let pack = &document.pack.search.filters;
        let mut filters = Self::default();
        for chip in stated(document, pack).or_else(|| drawn(document, pack))? {
            let text = chip.values.join(" ");
            let limit = |pattern| Money::parse(words::first_group(pattern, &text)?, Currency::RUB);
            let (min, max) = (limit(&pack.price_from), limit(&pack.price_to));
            if pack.price_name.matches_whole(&chip.name) && min.or(max).is_some() {
                (filters.min_price, filters.max_price) = (min, max);
            } else {
                filters.others.push(chip);
            }
        }
        Some(filters)
    }
}

fn stated(document: &Document<'_>, pack: &pack::Filters) -> Option<Vec<Chip>> {
    let state = document.state(&pack.widget)?;
    let chips = state.pointer(&pack.state_chips)?.as_array()?.iter().map(|chip| {
        let values = list_at(chip, &pack.state_values);
        Some(Chip {
            name: text_at(chip, &pack.state_name)?,
            values: values.iter().filter_map(|value| text_at(value, &pack.state_value)).collect(),
            key: text_at(chip, &pack.state_key),
            removal_link: values.iter().find_map(|value| text_at(value, &pack.state_removal_link)),
        })
    });
    chips.collect()
}

/// «Бренд: Centek», in one run of text or two. A switch has only a name.
fn drawn(document: &Document<'_>, pack: &pack::Filters) -> Option<Vec<Chip>> {
    let runs = words::runs(document.widget(&pack.widget)?).into_iter().map(|(_, run)| run);
    let mut runs = runs.filter(|run| !pack.clear_all.matches_whole(run));
    let mut chips = Vec::new();
    while let Some(run) = runs.next() {
        let (name, value) = match run.split_once(':') {
            Some((name, "")) => (name, runs.next()),
            Some((name, value)) => (name, Some(value.trim().to_owned())),
            None => (run.as_str(), None),
        };
        let values = value.into_iter().collect();
        chips.push(Chip { name: name.to_owned(), values, key: None, removal_link: None });
    }
    Some(chips)
}
