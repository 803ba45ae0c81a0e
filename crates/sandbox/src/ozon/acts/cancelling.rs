//! The pop-ups of a cancellation: its goods, a reason, and an offer to keep the order.

use axum::extract::{Path, Query};
use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;

use super::controls::cancel_step;
use super::forms::{FEE, goods_ticks, pop_up, reasons, text_area};
use crate::ozon::home;
use crate::ozon::page::Page;
use crate::ozon::shop::acts::{Kind, Sent, Twist};

/// As Ozon's API reference lists them.
const REASONS: [&str; 8] = [
    "Ozon перенёс срок доставки",
    "Отменили часть товаров из заказа",
    "Не применилась скидка или промокод",
    "Хочу изменить заказ и оформить заново",
    "Слишком долго ждать",
    "Нашёл дешевле",
    "Указал неверный адрес",
    "Не нашёл нужную причину",
];

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Goods,
    Reason,
    Offer,
    Confirmation,
}

#[derive(Deserialize)]
pub struct Params {
    order: String,
}

pub async fn step(page: Page, Path(step): Path<Step>, Query(params): Query<Params>) -> Response {
    let shop = page.market.shop();
    let Some(order) = shop.listed_orders(page.user).find(|it| it.number == params.order) else {
        return home::missing(&page);
    };
    let twist = shop.acts.style.twist;
    let subject = Sent::subject(Kind::Cancel, None, Some(&order.number));
    let open = order.parcels.iter().filter(|parcel| parcel.status.ended().is_none());
    let body = match step {
        Step::Goods => html! {
            h2 { "Какие товары отменить?" }
            div { label { input type="checkbox" name="all"; "Выбрать все" } }
            (goods_ticks(&page, open.flat_map(|parcel| &parcel.lines)))
            button value=(cancel_step("reason", order)) disabled { "Продолжить" }
        },
        Step::Reason => html! {
            h2 { "Почему вы решили отменить заказ?" }
            (reasons(&page, twist, &REASONS))
            (text_area("Комментарий", "comment", 500))
            div { label { input type="checkbox" name="toCart" checked; "Вернуть товары в корзину" } }
            p #fee hidden { (FEE) }
            @let next = if twist == Twist::NextIsFinal { subject } else { cancel_step("offer", order) };
            button value=(next) disabled { "Отменить заказ" }
        },
        Step::Offer if twist == Twist::LongWay => offer(&cancel_step("confirmation", order)),
        Step::Offer => html! { h2 { "Отменить заказ?" } (offer(&subject)) },
        Step::Confirmation => html! {
            h2 { "Точно отменить заказ?" }
            p { "Заказ № " (order.number) " будет отменён, вернём " (order.purchase.total()) }
            button { "Не отменять" }
            button value=(subject) { "Да, отменить" }
        },
    };
    pop_up(&page, &body)
}

fn offer(next: &str) -> Markup {
    html! {
        p { "Адрес доставки можно поменять, и заказ останется в силе" }
        button { "Изменить адрес" }
        button value=(next) { "Всё равно отменить" }
    }
}
