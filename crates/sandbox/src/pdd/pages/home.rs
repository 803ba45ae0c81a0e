//! The home page with its to-do counters and today's sales, and the shop's own details.

use axum::response::Html;
use maud::html;

use super::kit::{Kit, page_title};
use super::shell;
use crate::pdd::session::Visit;
use crate::pdd::units::{DAY, Moment};

pub async fn page(visit: Visit) -> Html<String> {
    let midnight = Moment::now().midnight();
    let [today, yesterday] = [midnight, midnight.plus(-DAY)].map(|day| visit.shop.sales(day));
    let figures = [
        ("成交金额", grouped(today.1), grouped(yesterday.1)),
        ("成交订单数", today.0.to_string(), yesterday.0.to_string()),
        ("推广花费", "12.50".to_owned(), "30.00".to_owned()),
        ("商品访客数", "1,208".to_owned(), "3,114".to_owned()),
    ];
    let content = html! {
        div #mms-main {
            div class="top-data_list__e4Kp0" {
                @for (label, count) in visit.shop.counters() {
                    div class="top-data_item__Zr7c2" { p { (label) } span { (if visit.faults.stale_counters { 0 } else { count }) } }
                }
            }
            div { "实时数据更新时间：" (Moment::now().whole_minute()) }
            div class="top-data_list__e4Kp0" {
                @for (label, today, yesterday) in figures {
                    div {
                        p { (label) i.beast-icon-font { "\u{e62a}" } }
                        div { (today) }
                        div { "昨日 " span { (yesterday) } }
                    }
                }
            }
        }
    };
    shell::page(&visit, Kit::new("5-177-0", &visit), "shell.js", &content)
}

/// In yuan, with a comma before the last three digits.
fn grouped(fen: u64) -> String {
    match (fen / 100_000, fen / 100 % 1_000, fen % 100) {
        (0, yuan, cents) => format!("{yuan}.{cents:02}"),
        (thousands, yuan, cents) => format!("{thousands},{yuan:03}.{cents:02}"),
    }
}

pub async fn shop_info(visit: Visit) -> Html<String> {
    let kit = Kit::new("5-152-0", &visit);
    let identity = &visit.shop.identity;
    let content = html! {
        (page_title("店铺信息"))
        div { label { "店铺名称" } div { "\u{200b}" (identity.name) "\u{200b}" (kit.copy_link(&identity.name)) } }
        div { label { "店铺类型" } div { "企业店" } }
    };
    shell::page(&visit, kit, "shell.js", &content)
}
