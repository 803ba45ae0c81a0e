//! The ticket list. Its words are known and its markup is not, so a card has no landmark.

use axum::Json;
use axum::extract::Query;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};
use serde::Deserialize;

use super::form::{self, Rows};
use super::kit::{Kit, countdown, page_title};
use super::shell;
use crate::pdd::search::Window;
use crate::pdd::session::Visit;
use crate::pdd::ticket::Ticket;

const SUFFIX: &str = "5-171-0";
const PAGE_SIZE: usize = 10;

#[derive(Deserialize)]
pub struct Address {
    msfrom: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Search {
    order_no: String,
    status: String,
}

/// Only the sidebar's address opens it.
pub async fn page(visit: Visit, Query(address): Query<Address>) -> Response {
    if address.msfrom.is_none() {
        return Redirect::to("/home").into_response();
    }
    let kit = Kit::new(SUFFIX, &visit);
    if visit.faults.redesigned {
        let content = form::redesigned(visit.shop.tickets.iter().map(|it| &it.order.number));
        return shell::page(&visit, kit, "shell.js", &content).into_response();
    }
    let content = html! {
        (page_title("工单管理"))
        div class="top-data_list__e4Kp0" {
            @for label in ["待处理", "2小时内将逾期", "处理中", "违规已处理"] { span { (label) } }
        }
        form class="search-form_form__Jq52a" {
            (kit.pair("订单编号", &form::text_box(kit, "orderNo", "请输入订单编号")))
            (form::select(kit, "工单状态", "status", &["全部", "待处理", "处理中", "已完结"]))
            (form::range_picker(kit, "创建时间"))
            div { (kit.button("查询")) (kit.button("重置")) }
        }
        div #ticket-count {}
        div style="position:relative;min-height:80px" { div #tickets {} (form::spinner(kit)) }
        div class="list-footer_pager__c6Yn3" {}
    };
    shell::page(&visit, kit, "tickets.js", &content).into_response()
}

pub async fn rows(
    visit: Visit,
    Query(search): Query<Search>,
    Query(window): Query<Window>,
) -> Json<Rows> {
    let kit = Kit::new(SUFFIX, &visit);
    let is_asked = |it: &&Ticket| {
        window.holds(it.created_at)
            && it.order.number.contains(&search.order_no)
            && it.status().contains(&search.status)
    };
    let found: Vec<_> = visit.shop.tickets.iter().filter(is_asked).collect();
    let shown = window.page_of(&found, PAGE_SIZE);
    let html = html! {
        @for ticket in shown { (card(kit, ticket)) }
        @if shown.is_empty() { div { "暂无工单" } }
    };
    Json(Rows { total: found.len(), html: html.into_string(), links: Vec::new() })
}

fn card(kit: Kit, it: &Ticket) -> Markup {
    html! {
        div.Beast__5tk2c {
            div {
                span { "订单号：" } span { (it.order.number) } " " (kit.copy_link(&it.order.number)) " "
                span { "创建时间：" (it.created_at) }
            }
            div.Beast__9wq3e {
                div { span { "订单问题：" } span { (it.problem) } }
                div { (it.order.title) " ￥" (kit.money(it.order.received)) }
                div {
                    div { (it.status()) }
                    @if let Some(deadline) = it.deadline { div { "剩" (countdown(deadline)) } }
                }
                div { (kit.forbidden_button(if it.deadline.is_some() { "立即处理" } else { "立即查看" })) }
            }
        }
    }
}
