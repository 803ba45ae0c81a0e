//! A list's tabs and filters, read back from the page.

use std::collections::BTreeMap;

use browser::{Node, Reversible};
use jiff::civil::DateTime;
use schemars::JsonSchema;
use serde::Serialize;

use crate::lists::pack::StatusTabs;
use crate::pack::Pack;
use crate::page::values;

/// What the page says that it is showing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ShownFilters {
    /// The caption of the chosen tab or quick filter.
    pub tab: Option<String>,
    pub order_no: Option<String>,
    pub start_time: Option<String>,
    pub end_time: Option<String>,
    /// Any other filter that is set, by its label.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub others: BTreeMap<String, String>,
    #[serde(skip)]
    pub has_tabs: bool,
    #[serde(skip)]
    pub has_order_field: bool,
}

impl ShownFilters {
    pub fn read(scope: Node<'_>, views: &StatusTabs, pack: &Pack) -> Self {
        let tabs = tabs(scope, views);
        let range = pack.list.picker.input.find(scope).and_then(|input| input.node().attr("value"));
        let mut times = values::TIME.find_iter(range.unwrap_or_default());
        let mut view = Self {
            tab: tabs.iter().find(|tab| tab.is_chosen).map(|tab| tab.label.clone()),
            has_tabs: !tabs.is_empty(),
            start_time: times.next().map(|time| time.as_str().to_owned()),
            end_time: times.next().map(|time| time.as_str().to_owned()),
            ..Self::default()
        };
        for Field { label, value, is_order_no, .. } in fields(scope, pack) {
            view.has_order_field |= is_order_no;
            match value {
                Some(value) if is_order_no => view.order_no = Some(value),
                Some(value) => drop(view.others.insert(label, value)),
                None => {}
            }
        }
        view
    }

    pub fn range(&self) -> Option<(DateTime, DateTime)> {
        let parse = |time: &Option<String>| values::parse_time(time.as_ref()?);
        parse(&self.start_time).zip(parse(&self.end_time))
    }
}

/// A tab of the order list, or a quick filter of the after-sales list.
pub struct StatusTab<'a> {
    pub control: Reversible<'a>,
    /// Without the count, which changes by itself.
    pub label: String,
    pub is_chosen: bool,
}

pub fn tabs<'a>(scope: Node<'a>, views: &StatusTabs) -> Vec<StatusTab<'a>> {
    let tab = |control: Reversible<'a>| {
        let node = control.node();
        let caption = node.caption();
        let is_count = |c: char| c.is_ascii_digit() || " (（)）+".contains(c);
        let label =
            caption.split(['(', '（']).next().unwrap_or_default().trim_end_matches(is_count);
        let is_chosen =
            node.closest(&views.active).is_some() || node.select(&views.active).next().is_some();
        StatusTab { control, label: label.to_owned(), is_chosen }
    };
    views.control.find_all(scope).map(tab).collect()
}

/// A filter that the site pack knows by its label.
pub struct Field<'a> {
    pub input: Reversible<'a>,
    pub select: Option<Node<'a>>,
    pub label: String,
    /// `None` when it filters nothing.
    pub value: Option<String>,
    pub is_order_no: bool,
}

pub fn fields<'a>(scope: Node<'a>, pack: &Pack) -> Vec<Field<'a>> {
    let form = &pack.list.form;
    let field = |input: Reversible<'a>| {
        let node = input.node();
        if node.closest(&pack.shell.header).or(node.closest(&pack.list.pager.root)).is_some() {
            return None;
        }
        let select = node.closest(&form.select);
        // Such as the date range, which has a reader of its own.
        if select.is_none() && node.attr("readonly").is_some() {
            return None;
        }
        let label = label_of(select.unwrap_or(node));
        let is_named = form.order_no.is_match(&label) || form.order_no.is_match(&node.caption());
        let is_order_no = select.is_none() && is_named;
        let value = domain::text::clean(node.attr("value").unwrap_or_default());
        let value = Some(value).filter(|value| !form.neutral.matches_whole(value));
        let is_known = is_order_no || form.labels.matches_whole(&label);
        is_known.then_some(Field { input, select, label, value, is_order_no })
    };
    form.field.find_all(scope).filter_map(field).collect()
}

/// The last text before the field, in the smallest box that has any.
fn label_of(field: Node<'_>) -> String {
    let before = |around: Node<'_>| {
        let runs = around.text_runs().take_while(|(holder, _)| *holder < field);
        let labels = runs.map(|(_, run)| run.trim_end_matches([':', '：', ' ']).to_owned());
        labels.filter(|label| !label.is_empty()).last()
    };
    field.ancestors().find_map(before).unwrap_or_default()
}
