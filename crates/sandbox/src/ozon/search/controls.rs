//! The filters and the sort order beside the results.

use maud::{Markup, html};
use serde_json::{Value, json};

use super::query::{Facet, Search, Sorting};
use crate::ozon::catalogue::Group;
use crate::ozon::page::{Page, icon};
use crate::ozon::shop::Shop;

const DELIVERY: [(u8, &str); 5] =
    [(0, "Неважно"), (1, "Сегодня"), (2, "Завтра"), (4, "До 3 дней"), (8, "До 7 дней")];
const DISCOUNTED: &str = "Товары со скидкой";

pub fn filters(page: &Page, shop: &Shop, search: &Search) -> Markup {
    let mut filters = vec![
        categories(search),
        delivery(search),
        price(search),
        switch("is_installment", "Рассрочка 0-0-6", false),
    ];
    for facet in Facet::ALL {
        let items = facet.items(search, shop);
        filters.extend((!items.is_empty()).then(|| facet.show(page, search, &items)));
    }
    filters.extend(search.group.map(|_| weight(search)));
    filters.push(switch("isdiscount", DISCOUNTED, search.isdiscount.is_some()));
    filters.push(switch("has_points_from_reviews", "Баллы за отзывы", false));
    let (states, blocks): (Vec<_>, Vec<_>) = filters.into_iter().unzip();
    let state = json!({ "sections": [{ "filters": states[..1] }, { "filters": states[1..] }] });
    page.script("filters.js", &json!({}));
    page.widget("filtersDesktop", &state, &html! { aside { @for block in blocks { (block) } } })
}

fn filter(form: &str, key: &str, body: &Value) -> Value {
    json!({ "type": form, "key": key, form: body })
}

fn titled(title: &str, body: &Markup) -> Markup {
    html! { div { div { span.tsCompactControl500Medium { (title) } } (body) } }
}

fn categories(search: &Search) -> (Value, Markup) {
    let links = Group::ALL.map(|group| {
        let mut narrowed = search.clone();
        narrowed.group = Some(group);
        narrowed.category_was_predicted = false;
        (group, narrowed.link_to(1))
    });
    let states = links.each_ref().map(|(group, link)| {
        json!({ "title": group.name(), "isActive": search.group == Some(*group), "urlValue": link })
    });
    let body = json!({ "title": "Категория", "categories": states });
    let markup = html! {
        @for (group, link) in &links { div { a.tsBody500Medium href=(link) { (group.name()) } } }
    };
    (filter("categoryFilter", "category", &body), titled("Категория", &markup))
}

fn delivery(search: &Search) -> (Value, Markup) {
    let items = DELIVERY.map(|(key, label)| {
        json!({ "key": key.to_string(), "title": { "text": label }, "isSelected": key == search.delivery })
    });
    let body = json!({ "title": "Доставка", "sections": [{ "items": items }], "isRadio": true });
    let markup = html! {
        @for (key, label) in DELIVERY {
            div { label { input type="radio" checked[key == search.delivery]; } span { (label) } }
        }
    };
    (filter("checkboxesFilter", "delivery", &body), titled("Доставка", &markup))
}

fn price(search: &Search) -> (Value, Markup) {
    let range = json!({ "title": "Цена", "minValue": 0, "maxValue": 100_000 });
    let (from, to) = search
        .price_range()
        .map_or(("0".into(), "100000".into()), |(from, to)| (from.plain(), to.plain()));
    let state = filter("multipleRangesFilter", "currency_price", &json!({ "rangeFilter": range }));
    (state, titled("Цена", &range_fields("currency_price", &from, &to)))
}

fn weight(search: &Search) -> (Value, Markup) {
    let (from, to) = search.weight_range().unwrap_or((200.0, 1090.0));
    let body = json!({
        "title": "Вес, г", "minValue": 200, "maxValue": 1090, "fromValue": from, "toValue": to,
    });
    let fields = range_fields("weight", &from.to_string(), &to.to_string());
    (filter("rangeFilter", "weight", &body), titled("Вес, г", &fields))
}

fn range_fields(key: &str, from: &str, to: &str) -> Markup {
    html! {
        div filter-key=(key) type="rangeFilter" {
            div { input type="text" size="6" value=(from); p { "от" } }
            div { input type="text" size="6" value=(to); p { "до" } }
        }
    }
}

fn switch(key: &str, title: &str, is_on: bool) -> (Value, Markup) {
    let state = filter("boolFilter", key, &json!({ "title": title, "isSelected": is_on }));
    (state, titled(title, &html! { label { input type="checkbox" checked[is_on]; } }))
}

pub fn sorting(page: &Page, search: &Search) -> Markup {
    let options = Sorting::ALL.map(|sorting| {
        let mut sorted = search.clone();
        sorted.sorting = sorting;
        json!({
            "name": sorting.name(),
            "action": { "behavior": "BEHAVIOR_TYPE_REDIRECT", "link": sorted.link_to(1) },
            "isSelected": sorting == search.sorting,
        })
    });
    let name = search.sorting.name();
    page.widget("searchResultsSort", &json!({ "sortButton": { "options": options } }), &html! {
        div { input.tsCompact500Medium type="text" readonly title=(name) value=(name); (icon()) }
    })
}

pub fn active_filters(page: &Page, shop: &Shop, search: &Search) -> Markup {
    let without = |clear: &dyn Fn(&mut Search)| {
        let mut wider = search.clone();
        clear(&mut wider);
        wider.brand_was_predicted = false;
        wider.link_to(1)
    };
    let mut chips = Vec::new();
    if let Some((from, to)) = search.price_range() {
        let title = format!("от {} до {}", from.plain(), to.plain());
        chips.push((
            "currency_price",
            "Цена",
            vec![title],
            without(&|it| it.currency_price = None),
        ));
    }
    for facet in Facet::ALL.into_iter().filter(|facet| search.chosen(*facet).is_some()) {
        let chosen = facet.items(search, shop).into_iter().filter(|item| item.is_selected);
        let link = without(&|it| *it.chosen_mut(facet) = None);
        chips.push((facet.key(), facet.title(), chosen.map(|item| item.label).collect(), link));
    }
    if search.isdiscount.is_some() {
        chips.push(("isdiscount", DISCOUNTED, Vec::new(), without(&|it| it.isdiscount = None)));
    }
    let active = chips.iter().map(|(key, name, titles, link)| {
        let values = titles.iter().map(|title| json!({ "title": title, "disableUri": link }));
        json!({ "key": key, "name": name, "activeValues": values.collect::<Vec<_>>() })
    });
    let state = json!({ "activeFilters": active.collect::<Vec<_>>() });
    page.widget(
        "searchResultsFiltersActive",
        &state,
        &html! {
            @for (_, name, titles, link) in &chips {
                a href=(link) { span { (name) @if !titles.is_empty() { ": " (titles.join(", ")) } } }
            }
        },
    )
}
