//! The after-sales workbench: quick filters, a form and a table made of divs.

use axum::Json;
use axum::extract::Query;
use axum::http::HeaderMap;
use axum::http::header::REFERER;
use axum::response::{Html, IntoResponse, Redirect, Response};
use maud::{Markup, html};
use serde::Deserialize;

use super::form::{self, Rows};
use super::kit::{Kit, countdown, page_title};
use super::shell;
use crate::pdd::after_sale::{AfterSale, REASONS, Stage};
use crate::pdd::faults::DetailOpens;
use crate::pdd::search::{AfterSaleSearch, QUICK_FILTERS, Window};
use crate::pdd::session::Visit;
use crate::pdd::units::Moment;

const SUFFIX: &str = "5-163-0";
const SETUP: &str = "/aftersales/setup?tab=3";
const PAGE_SIZE: usize = 10;
const HEADERS: [&str; 8] =
    ["订单信息", "金额", "发货状态", "售后类型", "售后状态", "售后协商", "售后原因", "操作"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Address {
    search_type: Option<String>,
}

pub async fn page(visit: Visit, headers: HeaderMap, Query(address): Query<Address>) -> Response {
    let (kit, is_direct) = (Kit::new(SUFFIX, &visit), !headers.contains_key(REFERER));
    if visit.faults.after_sales_redirect && is_direct {
        return Redirect::to(SETUP).into_response();
    }
    if visit.faults.late_redirect && is_direct {
        let content = html! {
            (page_title("售后工作台"))
            meta http-equiv="refresh" content={"1;url=" (SETUP)};
        };
        return shell::page(&visit, kit, "shell.js", &content).into_response();
    }
    if visit.faults.redesigned {
        let content = form::redesigned(visit.shop.after_sales.iter().map(|it| &it.order_no));
        return shell::page(&visit, kit, "shell.js", &content).into_response();
    }
    let due_soon = address.search_type.as_deref() == Some("4");
    let opens = match visit.faults.detail_opens {
        DetailOpens::NewTab => "new-tab",
        DetailOpens::SameTab => "same-tab",
        DetailOpens::Overlay => "overlay",
    };
    let content = html! {
        (page_title("售后工作台"))
        (summary(&visit, if due_soon { "待处理即将逾期" } else { "投诉预警" }))
        (filters(kit))
        div class="after-sales-table_table__u7Bn2" {
            div class="after-sales-table_header__Wk41p" {
                div class="after-sales-table_header_cell__3fGz8" { input type="checkbox"; }
                @for header in HEADERS { div class="after-sales-table_header_cell__3fGz8" { (header) } }
            }
            div class="after-sales-table_body__o9Lc5" data-opens=(opens) {}
            (form::spinner(kit))
        }
        div class="list-footer_pager__c6Yn3" {}
    };
    shell::page(&visit, kit, "after-sales.js", &content).into_response()
}

/// Where a direct visit can land instead of the list.
pub async fn setup(visit: Visit) -> Html<String> {
    let kit = Kit::new(SUFFIX, &visit);
    let content = html! {
        div class=(kit.class("TAB_outerWrapper")) {
            div class=(kit.class("TAB_tabItem")) onclick="location.assign('/aftersales/aftersale_list')" {
                span { "退款/售后" } span { "(" (visit.shop.count_after_sales(AfterSale::needs_merchant)) ")" }
            }
            div class=(kit.class("TAB_tabItem TAB_active")) { "售后设置" }
        }
        p { "在这里管理退货地址和售后联系方式。" }
    };
    shell::page(&visit, kit, "shell.js", &content)
}

pub async fn rows(
    visit: Visit,
    Query(search): Query<AfterSaleSearch>,
    Query(window): Query<Window>,
) -> Json<Rows> {
    let kit = Kit::new(SUFFIX, &visit);
    let found = search.run(&visit.shop, &window);
    let shown = window.page_of(&found, PAGE_SIZE);
    let html = html! {
        @for after_sale in shown { (record(kit, after_sale, visit.faults.detail_opens)) }
        @if shown.is_empty() { div class="after-sales-table_empty_display__1Ax6v" { "暂无售后单" } }
    };
    let link =
        |it: &&AfterSale| format!("/aftersales-ssr/detail?id={}&orderSn={}", it.id, it.order_no);
    Json(Rows {
        total: found.len(),
        html: html.into_string(),
        links: shown.iter().map(link).collect(),
    })
}

fn summary(Visit { shop, .. }: &Visit, selected: &str) -> Markup {
    let is_soon = |deadline: Option<Moment>| deadline.is_some_and(Moment::is_within_a_day);
    let counters = [
        ("24小时内将逾期订单数", shop.count_after_sales(AfterSale::is_due_soon)),
        (
            "24小时内待商家举证",
            shop.count_after_sales(|it| it.stage == Stage::Evidence && is_soon(it.deadline)),
        ),
        ("24小时内平台同意退款", 0),
        ("24小时内将逾期工单数", shop.tickets.iter().filter(|it| is_soon(it.deadline)).count()),
    ];
    html! {
        div class="top-data_list__e4Kp0" {
            @for (label, count) in counters { div { p { (label) } span { (count) } } }
        }
        div class="MmsUiQuickFilter___wrapper___g5Ds12-31-0" {
            @for (label, test) in QUICK_FILTERS {
                div data-testid="beast-core-card" class="CAD_outerWrapper_5-163-0"
                    ."CAD_beastCardChecked_5-163-0"[label == selected]
                    ."MmsUiQuickFilter___checked___Ne8y42-31-0"[label == selected] {
                    div class="MmsUiQuickFilter___content___6tRb92-31-0" {
                        span { (label) } span { (shop.count_after_sales(test)) }
                    }
                }
            }
        }
    }
}

fn filters(kit: Kit) -> Markup {
    let kinds = ["全部", "退款", "退货退款", "换货", "补寄", "维修"];
    let statuses = ["全部", "待商家处理", "待买家处理", "平台处理中", "退款成功", "售后关闭"];
    let reasons = [&["全部"], REASONS.as_slice()].concat();
    let yes_no = ["全部", "是", "否"];
    html! {
        form {
            div {
                (form::text_box(kit, "number", "请输入订单编号/物流单号/商品ID/售后编号"))
                (kit.button("搜索")) span #unfold { (kit.link("展开高级查询")) }
            }
            div #advanced class="search-form_form__Jq52a" style="display:none" {
                (form::select(kit, "售后类型", "kind", &kinds))
                (form::select(kit, "售后状态", "status", &statuses))
                (form::select(kit, "售后原因", "reason", &reasons))
                (form::select(kit, "发货状态", "shipping", &["全部", "未发货", "已发货"]))
                (form::select(kit, "操作类型", "actor", &["全部", "需商家操作", "无需操作"]))
                (kit.pair("退款金额", &html! {
                    (form::text_box(kit, "refundMin", "最小金额")) (form::text_box(kit, "refundMax", "最大金额"))
                }))
                (form::select(kit, "售后申诉", "appealed", &yes_no))
                (form::select(kit, "快递拦截", "intercepted", &yes_no))
                (form::select(kit, "极速退款", "instant", &yes_no))
                (form::select(kit, "纠纷退款", "disputed", &yes_no))
                (form::range_picker(kit, "申请时间"))
                div { (kit.button("查询")) (kit.button("重置")) (kit.forbidden_button("批量导出")) }
            }
        }
    }
}

fn record(kit: Kit, it: &AfterSale, opens: DetailOpens) -> Markup {
    let cells = [
        html! {
            div class="order-info_main__Pz3e7" { (kit.ellipsis(it.order.title)) }
            div class="order-info_sub__y4Hm0" { (it.order.spec) }
            // This one leads to the appeals page.
            @if it.complaint { div { "客服接待敷衍 " (kit.forbidden_link("查看详情")) } }
        },
        html! {
            div class="table-item-amount_received__d2Vs6" { "实收：￥" (kit.money(it.received)) }
            div class="table-item-amount_refund__K8ji3" { "退款：￥" (kit.money(it.refund)) }
        },
        html! { (it.shipping) },
        html! { (it.kind) },
        html! { (it.status) },
        html! { "-" },
        html! { (it.reason) },
        html! {
            @if it.needs_merchant() { div { (kit.forbidden_link("同意退款")) } }
            div { @if opens == DetailOpens::NewTab { (kit.link("查看详情")) } @else { span.Beast__1op4n { "查看详情" } } }
            div { (kit.forbidden_link("添加备注")) }
        },
    ];
    let cause = match it.stage {
        Stage::ReturnOnItsWay => "物流无退回轨迹",
        Stage::Evidence => "未举证",
        _ => "未处理",
    };
    html! {
        div class="after-sales-table_order_item__5Rt0w" {
            div class="after-sales-table_order_item_header__Eq7a1" {
                span { "订单号：" }
                span class="table-item-header_sn__n6Cx4" { (it.order_no) }
                (kit.copy_link(&it.order_no))
                span class="table-item-header_apply_time__B1of9" { "申请时间：" (it.applied_at) }
                @if let Some(deadline) = it.deadline {
                    span class="table-item-header_expiration__s3Ml8" {
                        span class="table-item-header_time__G0uk5" { (countdown(deadline)) }
                        span { (cause) "，系统将自动退款" }
                    }
                }
            }
            div class="after-sales-table_order_item_content__h8Ip2" {
                @for content in cells { div class="after-sales-table_item_cell__X5wd7" { (content) } }
            }
        }
    }
}
