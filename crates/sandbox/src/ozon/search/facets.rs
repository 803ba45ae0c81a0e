//! The filters that list values: what they offer and how they are drawn.

use maud::{Markup, html};
use serde_json::{Value, json};

use super::query::{Facet, Search, key_of};
use crate::ozon::page::Page;
use crate::ozon::shop::Shop;

/// A longer list is cut, and its state has no key for the rest.
const SHOWN_AT_FIRST: usize = 2;
/// The rest come only by the list's own search field.
const SHOWN_WHEN_OPEN: usize = 4;

pub struct Item {
    pub key: String,
    pub label: String,
    pub is_selected: bool,
}

impl Facet {
    /// The chosen ones first. Only a category's page has colours.
    pub fn items(self, search: &Search, shop: &Shop) -> Vec<Item> {
        let mut items: Vec<Item> = Vec::new();
        let goods =
            search.unfiltered(shop).filter(|_| self != Self::Colour || search.group.is_some());
        for label in goods.filter_map(|product| self.label(product)) {
            if items.iter().all(|item| item.label != label) {
                let is_selected = self.has(search, label);
                items.push(Item { key: key_of(label), label: label.into(), is_selected });
            }
        }
        items.sort_by_key(|item| !item.is_selected);
        items
    }

    pub fn show(self, page: &Page, search: &Search, items: &[Item]) -> (Value, Markup) {
        let chosen = items.iter().filter(|item| item.is_selected).count();
        let (shown, hidden) = items.split_at(SHOWN_AT_FIRST.max(chosen).min(items.len()));
        let mut body = json!({ "title": self.title() });
        if !hidden.is_empty() {
            body["openingButtons"] = json!({ "showAllButton": { "text": "Посмотреть все" } });
        }
        let form = if self == Self::Colour {
            let icon = |it: &Item| json!({ "key": it.key, "description": it.label, "isSelected": it.is_selected });
            body["colorIcons"] = shown.iter().map(icon).collect();
            "colorFilter"
        } else {
            let row = |it: &Item| json!({ "key": it.key, "title": { "text": it.label }, "isSelected": it.is_selected });
            body["sections"] = json!([{ "items": shown.iter().map(row).collect::<Vec<_>>() }]);
            "checkboxesFilter"
        };
        let rows = items.iter().map(|item| {
            let mut narrowed = search.clone();
            *narrowed.chosen_mut(self) = Some(item.key.clone());
            json!({ "label": item.label, "link": narrowed.link_to(1) })
        });
        let list = json!({ "rows": rows.collect::<Vec<_>>(), "most": SHOWN_WHEN_OPEN });
        let markup = html! {
            div {
                div { span.tsCompactControl500Medium { (self.title()) } }
                div type="checkboxesFilter" data-list=(list) {
                    div { @for item in shown {
                        div class=(page.class("row")) {
                            @if self == Self::Colour { div { (crate::ozon::page::icon()) } }
                            @else { span { (item.label) } }
                        }
                    } }
                    @if !hidden.is_empty() { button { div { "Посмотреть все" } } }
                }
            }
        };
        (json!({ "type": form, "key": self.key(), form: body }), markup)
    }
}
