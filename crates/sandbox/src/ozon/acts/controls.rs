//! Where the acts begin: on a product's page and on an order's.

use maud::{Markup, html};
use serde_json::json;

use crate::ozon::catalogue::{Offer, Product};
use crate::ozon::page::{Page, icon};
use crate::ozon::purchase::Line;
use crate::ozon::shop::acts::{Kind, Openers, Sent, Style, Twist};
use crate::ozon::shop::{Order, Shop, Status};

const SERVER_ACTION: &str = "BEHAVIOR_TYPE_COMPOSER_ACTION";

/// Only on goods with Buy now. As captured, nothing says what the button does.
pub fn discount(page: &Page, shop: &Shop, product: &Product) -> Markup {
    if product.offer != Offer::BuyNow {
        return html! {};
    }
    add_script(page, &shop.acts.style);
    let mut requests = shop.acts.listed(page.user, Kind::Discount);
    let is_requested = requests.any(|request| request.sent.sku() == Some(product.sku));
    let title =
        if is_requested { "Скидка запрошена" } else { "Хочу скидку" };
    let subject = Sent::subject(Kind::Discount, Some(product.sku), None);
    let state = json!({ "title": title, "tooltipText": title, "isLoggedIn": page.user.is_some() });
    html! {
        (page.widget("foundCheaperText", &state, &html! {
            div { button tabindex="0" type="button" value=(subject) {
                span { div { div { (icon()) } div { (title) } } }
            } }
        }))
        (second_step(page, shop, &subject, "Ваша цена"))
    }
}

/// A review is begun for one received product; a return and a cancellation for the whole order.
pub fn for_order(page: &Page, shop: &Shop, order: &Order) -> Markup {
    add_script(page, &shop.acts.style);
    let (Style { twist, openers, .. }, number) = (&shop.acts.style, &order.number);
    let [give_back, review, cancel] = if *twist == Twist::UnknownOpeners {
        ["Сдать обратно", "Поделиться мнением", "Отказаться от покупки"]
    } else {
        ["Вернуть товары", "Оценить товар", "Отменить заказ"]
    };
    let has_steps = *openers != Openers::Links && *twist != Twist::OpenerSends;
    let is_open = order.parcels.iter().any(|parcel| parcel.status.ended().is_none());
    let subject = |kind, sku| Sent::subject(kind, sku, Some(number));
    let mut group = Vec::new();
    if has_steps && received(order).next().is_some() {
        let action = if *openers == Openers::Redirect {
            ("BEHAVIOR_TYPE_REDIRECT", format!("/my/returns/new?order={number}"))
        } else {
            (SERVER_ACTION, format!("returnCreationEntrypointAction?orderNumber={number}"))
        };
        group.push((give_back, action, format!("/sandbox/return-entry?order={number}")));
    }
    if is_open {
        let action = (SERVER_ACTION, format!("selectCancelModalRms?orderNumber={number}"));
        let value = if has_steps && *twist != Twist::SecondStep {
            first_cancel_step(order)
        } else {
            subject(Kind::Cancel, None)
        };
        group.push((cancel, action, value));
    }
    let states = group.iter().map(|(title, (behavior, link), _)| {
        let common = json!({ "action": { "behavior": behavior, "link": link } });
        json!({ "type": "button", "button": { "title": title, "common": common } })
    });
    let state = json!({ "buttons": states.collect::<Vec<_>>() });
    let direct =
        [(Kind::Return, "/my/returns/new", give_back), (Kind::Review, "/my/reviews/new", review)];
    html! {
        @for Line { product, .. } in received(order) {
            @let query = format!("?order={number}&sku={}", product.sku);
            div class=(page.class("row")) {
                a href=(product.path()) { img src=(page.thumbnail(product, 0)); }
                @if has_steps {
                    button value={ "/modal/create-new-review" (query) } { (review) }
                } @else {
                    @for (kind, path, caption) in direct {
                        @if *twist == Twist::OpenerSends {
                            button value=(subject(kind, Some(product.sku))) { (caption) }
                        } @else {
                            a href={ (path) (query) } { (caption) }
                        }
                    }
                }
            }
        }
        (page.widget("buttonsGroup", &state, &html! {
            @for (title, _, value) in &group { div { button value=(value) { (title) } } }
        }))
        @if is_open {
            (second_step(page, shop, &subject(Kind::Cancel, None), "Почему вы отменяете заказ?"))
        }
    }
}

pub(super) fn received(order: &Order) -> impl Iterator<Item = &Line> {
    let parcels = order.parcels.iter().filter(|it| matches!(it.status, Status::Received(_)));
    parcels.flat_map(|parcel| &parcel.lines)
}

/// The hidden pop-up that the first button opens, when there is a second step.
pub(super) fn second_step(page: &Page, shop: &Shop, subject: &str, question: &str) -> Markup {
    html! {
        @if shop.acts.style.twist == Twist::SecondStep {
            div #second-step hidden { div class=(page.class("cover")) { div role="dialog" {
                label { (question) input type="text" name="answer"; }
                button value=(subject) { "Подтвердить" }
            } } }
        }
    }
}

pub(super) fn add_script(page: &Page, style: &Style) {
    let click_lag_ms = page.market.faults.now().click_lag_ms;
    let classes = ["chosen", "option", "star"].map(|name| page.class(name));
    let config = json!({ "twist": style.twist, "clickLagMs": click_lag_ms, "classes": classes });
    page.script("acts.js", &config);
}

/// An order that awaits payment has no goods to choose from.
fn first_cancel_step(order: &Order) -> String {
    let is_unpaid = order.parcels.iter().any(|it| matches!(it.status, Status::Unpaid { .. }));
    cancel_step(if is_unpaid { "reason" } else { "goods" }, order)
}

pub(super) fn cancel_step(step: &str, order: &Order) -> String {
    format!("/modal/cancel/{step}?order={}", order.number)
}
