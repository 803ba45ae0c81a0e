//! The order list's rows: one table for each order, with its logistics outside it.

use axum::Json;
use axum::extract::Query;
use maud::{Markup, html};

use super::form::Rows;
use super::kit::{Kit, countdown};
use super::order_list::SUFFIX;
use crate::pdd::order::Order;
use crate::pdd::search::{OrderSearch, Window};
use crate::pdd::session::Visit;

const PAGE_SIZE: usize = 20;
const HELD: &str = "审核中";

pub async fn rows(
    visit: Visit,
    Query(search): Query<OrderSearch>,
    Query(window): Query<Window>,
) -> Json<Rows> {
    let kit = Kit::new(SUFFIX, &visit);
    let found = search.run(&visit.shop, &window);
    let shown = window.page_of(&found, PAGE_SIZE);
    let html = html! {
        @for order in shown { (record(kit, order)) }
        @if shown.is_empty() { div class=(kit.class("TB_emptyData")) { "暂无相关订单" } }
    };
    let links = shown.iter().map(|order| format!("/orders/detail?sn={}", order.number)).collect();
    Json(Rows { total: found.len(), html: html.into_string(), links })
}

fn record(kit: Kit, order: &Order) -> Markup {
    html! {
        div class=(kit.class("TB_bodyGroup")) {
            table class=(kit.class("TB_tableWrapper")) {
                tbody data-testid="beast-core-table-middle-tbody" {
                    tr class=(kit.class("TB_bodyGroupHeader")) {
                        td class=(kit.class("TB_checkCell")) { input type="checkbox"; }
                        td class=(kit.class("TB_bodyGroupCell")) colspan="7" { (heading(kit, order)) }
                    }
                    @if is_hold_spelt_out(order) {
                        tr { td colspan="8" { "此订单需要平台人工审核，请暂时不要发货" } }
                    }
                    tr data-testid="beast-core-table-body-tr" class=(kit.class("TB_tr")) {
                        @for content in cells(kit, order) { (kit.cell(&content)) }
                    }
                }
            }
            @for parcel in &order.parcels {
                div class=(kit.class("TB_bodyGroupFooter")) {
                    span { "物流信息：" } span { (parcel.carrier) " " (parcel.tracking_no) }
                    (kit.copy_link(&parcel.tracking_no))
                    " " span { (parcel.event) } " " span { (parcel.event_at) }
                }
            }
        }
    }
}

/// Some held orders have a sentence in place of the badge.
fn is_hold_spelt_out(order: &Order) -> bool {
    order.badges.contains(&HELD) && order.badges.len() > 1
}

fn heading(kit: Kit, order: &Order) -> Markup {
    let time_label = if order.status.was_deal() { "成交时间：" } else { "下单时间：" };
    html! {
        div class="order-heading_line__T8dw1" {
            span { "订单编号：" }
            span { (order.number) }
            (kit.copy_link(&order.number))
            @for badge in order.badges {
                @if *badge != HELD || !is_hold_spelt_out(order) { span class=(kit.class("Tag_outerWrapper")) { (badge) } }
            }
            @if order.remark.is_some() { span class=(kit.class("Tag_outerWrapper")) { "有备注" } }
            span { (time_label) (order.placed_at.format("%Y-%m-%d %H:%M")) }
            @if let Some(deadline) = order.ship_by { span { (countdown(deadline)) " 后将逾期发货" } }
        }
    }
}

fn cells(kit: Kit, order: &Order) -> [Markup; 8] {
    [
        html! {
            (kit.ellipsis(order.title))
            div { "ID: " (order.goods_id) }
            (kit.ellipsis(&format!("商品编码: {}", order.goods_code)))
            (kit.ellipsis(order.spec))
        },
        html! { div { (order.status.label()) } },
        html! { (order.quantity) },
        kit.money(order.total),
        kit.money(order.received),
        html! { div { "**** " (kit.forbidden_link("查看")) } div { "**** **** **** ****" } },
        html! { div { (order.buyer) } div { (kit.forbidden_link("发起聊天")) } },
        html! {
            div { (kit.link("查看详情")) }
            div { (kit.forbidden_link(if order.remark.is_some() { "修改备注" } else { "添加备注" })) }
            @if let Some(message) = &order.buyer_message {
                // The site's text holds the message twice.
                @for _ in 0..2 { (kit.ellipsis(&format!("买家留言：{message}"))) }
            }
            @if !order.parcels.is_empty() { div { (kit.link("物流信息")) } }
        },
    ]
}
