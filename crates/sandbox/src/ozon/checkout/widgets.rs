//! The checkout's left column: payment, points and parcels.

use maud::{Markup, html};
use serde_json::json;

use crate::ozon::late::LateBlock;
use crate::ozon::money::Money;
use crate::ozon::page::{Page, icon};
use crate::ozon::purchase::{Line, POINTS, Payment, Purchase, Terms};
use crate::ozon::total::count_and_weight;
use crate::ozon::wording::arrival;

/// The empty element that a pop-up goes into.
pub const DIALOG_SLOT: &str = "dialogslot";

pub fn payment(page: &Page, purchase: &Purchase) -> Markup {
    let terms = &purchase.terms;
    let monthly = purchase.total().percent(17);
    let saving = purchase.card_saving();
    let promotion = |payment| {
        (payment == Payment::OzonCard && saving > Money::default()).then(|| format!("-{saving}"))
    };
    // Only a saved card and the loan have words on their tiles. The Ozon Card's title is a blank.
    let words = |payment: Payment| match payment {
        Payment::OzonCard | Payment::Sbp => " ",
        Payment::Installment | Payment::SavedCard => payment.title(),
    };
    let payments = Payment::ALL.map(|payment| {
        json!({
            "title": { "text": words(payment) },
            "promoteLabel": promotion(payment).map(|text| json!({ "text": text })),
            "isSelected": payment == terms.payment,
            "automatizationDescription": payment.kind(),
        })
    });
    let later = "Оплатить после получения";
    let state = json!({
        "payments": payments,
        "postpayment": {
            "leftBlock": { "control": { "checkbox": { "status": if terms.pay_on_delivery { "SELECTED" } else { "EMPTY" } } } },
            "centerBlock": { "title": { "text": later } },
        },
    });
    page.widget(
        "paymentInfoV2",
        &state,
        &html! {
            h2 { "Способ оплаты" }
            div class=(page.class("row")) {
                @for payment in Payment::ALL {
                    @let chosen = if payment == terms.payment { page.class("ringed") } else { String::new() };
                    div class={ (page.class("paytile")) " " (chosen) } {
                        div class=(page.class("logo"))
                            style={ "background-image:url(/s3/payments/types/" (payment.logo()) "/icon.png)" } {}
                        span.tsBody300XSmall { (words(payment)) }
                        @if let Some(promotion) = promotion(payment) { div { span { (promotion) } } }
                    }
                }
            }
            @if terms.payment == Payment::Installment {
                div { span { (format!("≈ {monthly} × 6 мес")) } }
                div { span { "График примерный" } }
                div { button type="button" { "Выбрать срок и посмотреть график" } }
            }
            label { input type="checkbox" checked[terms.pay_on_delivery]; span { (later) } }
        },
    )
}

pub fn points(page: &Page, terms: &Terms) -> Markup {
    let titles = ["Не списывать".to_owned(), format!("Списать {}", POINTS.plain())];
    let chosen = usize::from(terms.spend_points);
    let tabs = titles.each_ref().map(|title| json!({ "title": title }));
    let state = json!({ "tabs": { "tabs": tabs, "selectedTabIndex": chosen } });
    page.widget(
        "premiumPointsToggle",
        &state,
        &html! {
            h2 { "Баллы Ozon" }
            div role="tablist" class=(page.class("row")) {
                @for (index, title) in titles.iter().enumerate() {
                    div role="tab" tabindex="0" aria-selected=(index == chosen) { span { (title) } }
                }
            }
        },
    )
}

/// Says nothing of which goods the parcel holds.
pub fn parcel(page: &Page, days: u8, lines: &[Line]) -> Markup {
    let date = match days {
        1 => "Доставим завтра при заказе до 17:00".to_owned(),
        _ => format!("Ожидаемая дата доставки: {}", arrival(days)),
    };
    let count = count_and_weight(lines);
    let pictures: Vec<_> = lines.iter().map(|line| page.thumbnail(&line.product, 0)).collect();
    let state = json!({ "header": { "text": { "text": date } }, "subHeader": { "text": count }, "images": pictures });
    page.widget(
        "rfbsSplit",
        &state,
        &html! {
            div { span.tsHeadline500Medium { (date) } }
            div class=(page.class("row")) {
                div class=(page.class("opener")) { span { (count) } }
                @for picture in &pictures { img src=(picture); }
            }
        },
    )
}

/// Fetched on a click, so it has no embedded state. The quantity field is a guess: no report has one.
pub fn parcel_details(page: &Page, purchase: &Purchase, lines: &[Line]) -> LateBlock {
    let body = html! {
        div { span.tsBody500Medium { (lines[0].product.seller) } }
        @for line in lines {
            div class=(page.class("row")) {
                img src=(page.thumbnail(&line.product, 0));
                div {
                    div { span.tsBody500Medium { (line.product.title) } }
                    div { span.tsBody400Small {
                        @if let Some(variant) = &line.product.variant {
                            "цвет " (variant.colour.to_lowercase()) ", "
                            @if let Some(size) = &variant.size { "размер " (size) ", " }
                        }
                        (line.product.weight_grams()) " гр"
                    } }
                }
                div { span.tsHeadline400Small { (purchase.line_cost(line)) } }
                @if let Some(old) = line.product.old_price() {
                    div { span class=(page.class("old")) { (old.times(line.quantity.get())) } }
                }
                div { span.tsBody400Small { (line.quantity.get()) " шт." } }
                @if purchase.lines.len() == 1 {
                    input type="text" inputmode="decimal" size="3" value=(line.quantity.get());
                }
            }
        }
    };
    let html = dialog(page, "splitDetailWebV2", "Состав отправления", &body).into_string();
    LateBlock { slot: page.class(DIALOG_SLOT), html }
}

pub fn dialog(page: &Page, widget: &str, heading: &str, body: &Markup) -> Markup {
    html! {
        div data-widget=(widget) role="dialog" aria-modal="true" class=(page.class("cover")) {
            div {
                div class=(page.class("spread")) {
                    h2 { (heading) }
                    button type="button" aria-label="Закрыть" { (icon()) }
                }
                (body)
            }
        }
    }
}
