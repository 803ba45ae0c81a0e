//! The `total` widget of the checkout and of an order's details.

use maud::{Markup, html};
use serde_json::json;

use super::money::Money;
use super::page::Page;
use super::purchase::{Line, Purchase};
use super::wording::goods;

/// When nothing is due today, «Итого» says 0 ₽ and the cost moves to a row below it.
pub fn widget(page: &Page, purchase: &Purchase, final_caption: Option<&str>) -> Markup {
    let mut rows =
        vec![(format!("Товары ({})", purchase.count()), purchase.before_discount().to_string())];
    for (title, saved) in [
        ("Скидка", purchase.before_discount().minus(purchase.before_points())),
        ("Баллы Ozon", purchase.before_points().minus(purchase.after_points())),
    ] {
        if saved > Money::default() {
            rows.push((title.into(), format!("\u{2212}\u{2009}{saved}")));
        }
    }
    let fee = purchase.delivery_fee().map_or("Без доплат".into(), |fee| fee.to_string());
    rows.push(("Доставка".into(), fee));

    let total = purchase.total().to_string();
    let (footer, later) = if purchase.terms.nothing_due_today() {
        (format!("{} сегодня", Money::default()), vec![("Стоимость всего заказа".into(), total)])
    } else {
        (total, Vec::new())
    };

    let row_states = |rows: &[(String, String)]| -> Vec<_> {
        let state = |(title, price): &(String, String)| json!({ "left": { "title": title }, "right": { "price": price } });
        rows.iter().map(state).collect()
    };
    let mut state = json!({
        "summary": {
            "prices": row_states(&rows),
            "footer": { "title": "Итого", "price": footer },
            "footerPrices": row_states(&later),
        },
        "totalPrice": purchase.total(),
    });
    if let Some(caption) = final_caption {
        state["button"] = json!({ "text": caption });
    }
    let row = |title: &str, price: &str| {
        html! { div class=(page.class("spread")) { div { span { (title) } } div { span { (price) } } } }
    };
    page.widget("total", &state, &html! {
        @if let Some(caption) = final_caption {
            div { button class=(page.class("primary")) { div.tsBodyControl500Medium { (caption) } } }
        }
        @if final_caption.is_some() { div { "Нажимая на кнопку, вы соглашаетесь с условиями продажи" } }
        div class=(page.class("spread")) { span.tsHeadline500Medium { "Ваш заказ" } span { (count_and_weight(&purchase.lines)) } }
        div { @for (title, price) in &rows { (row(title, price)) } }
        div.tsHeadline500Medium { (row("Итого", &footer)) }
        @for (title, price) in &later { (row(title, price)) }
        @if final_caption.is_some() { div { button type="button" { "Промокод или сертификат" } } }
    })
}

/// «2 товара • 613 гр».
pub fn count_and_weight(lines: &[Line]) -> String {
    let sum = |of: fn(&Line) -> u32| lines.iter().map(|line| of(line) * line.quantity.get()).sum();
    format!("{} • {} гр", goods(sum(|_| 1)), sum(|line| line.product.weight_grams()))
}
