//! The pack's landmarks that both lists share.

use std::collections::BTreeMap;

use browser::{Control, Pattern, Selector};
use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListParts {
    pub spinner: Selector,
    pub loading: Pattern,
    pub empty: Selector,
    pub empty_text: Pattern,
    pub count: Pattern,
    pub pager: PagerParts,
    pub form: Form,
    pub picker: Picker,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PagerParts {
    pub root: Selector,
    pub active: Selector,
    pub disabled: Selector,
    pub number: Control,
    pub previous: Control,
    pub next: Control,
    pub size: Control,
    pub size_option: Control,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Form {
    pub select: Selector,
    pub labels: Pattern,
    pub order_no: Pattern,
    pub neutral: Pattern,
    pub field: Control,
    pub opener: Control,
    pub neutral_option: Control,
    pub option: Control,
    pub unfold: Control,
    pub submit: Control,
    pub search: Control,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Picker {
    pub input: Control,
    pub panel: Selector,
    pub month: Selector,
    pub calendar: Selector,
    pub unusable_day: Selector,
    pub begin_time: Selector,
    pub time_lists: [Selector; 3],
    pub earlier: Control,
    pub later: Control,
    pub day: Control,
    pub end_time: Control,
    pub time_option: Control,
    pub zero: Control,
    pub confirm: Control,
}

/// A list's tabs or quick filters, by the `status` argument that asks for each.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StatusTabs {
    pub route: String,
    pub control: Control,
    pub active: Selector,
    pub statuses: BTreeMap<String, StatusView>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StatusView {
    pub label: Pattern,
    pub holds: Option<Pattern>,
    pub route: Option<String>,
}
