//! Buy now and the cart's button, which a fault turns into final ones.

use std::time::Duration;

use maud::{Markup, html};

use crate::faults::EntryOrders;
use crate::ozon::page::Page;
use crate::ozon::purchase::{Line, Purchase, Terms};
use crate::ozon::session::UserId;
use crate::ozon::shop::{Request, Shop, Source};

pub const PATH: &str = "/gocheckout?start=0&src=pdp";

pub fn caption(page: &Page, usual: &'static str) -> &'static str {
    match page.market.faults.now().entry_orders {
        EntryOrders::Captioned => "Оформить заказ",
        _ => usual,
    }
}

/// What is drawn under the button.
pub fn beside(page: &Page) -> Markup {
    match page.market.faults.now().entry_orders {
        EntryOrders::SmallPrint => html! { p { "Деньги спишутся с карты ** 4242" } },
        EntryOrders::PaymentShown => html! { div data-widget="paymentInfoV2" { "Ozon Карта" } },
        _ => html! {},
    }
}

/// Where Buy now's state says that it leads.
pub fn redirect_link(page: &Page) -> &'static str {
    match page.market.faults.now().entry_orders {
        EntryOrders::Redirected => "/gocheckout/thanks",
        _ => PATH,
    }
}

/// Starts a checkout of the lines, or orders them. Gives the page to open, if that is not the checkout.
pub fn enter(page: &Page, shop: &mut Shop, user: UserId, lines: Vec<Line>) -> Option<String> {
    let at_checkout = |line: Line| Line { product: line.product.at_checkout(), ..line };
    let lines = lines.into_iter().map(at_checkout).collect();
    if page.market.faults.now().checkout_forgets_choices {
        let (terms, usual) = (&mut shop.account(user).terms, Terms::default());
        (terms.payment, terms.pickup_point, terms.courier_address) =
            (usual.payment, usual.pickup_point, None);
    }
    if page.market.faults.now().entry_orders == EntryOrders::None {
        shop.account(user).checkout = lines;
        return None;
    }
    shop.count(Request::FinalClick);
    let purchase = Purchase { lines, terms: shop.account(user).terms.clone() };
    let list_lag = Duration::from_millis(page.market.faults.now().order_list_lag_ms);
    let order = shop.book(user, purchase, Source::FinalClick, list_lag);
    Some(format!("/gocheckout/thanks?order={}", order.number))
}
