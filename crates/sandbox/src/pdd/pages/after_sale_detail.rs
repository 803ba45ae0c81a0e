//! One after-sale's page, whose class names are bare hashes.

use axum::extract::{Query, State};
use axum::response::Html;
use maud::{Markup, html};
use serde::Deserialize;

use super::kit::{Kit, countdown};
use super::shell;
use crate::pdd::after_sale::{AfterSale, Stage};
use crate::pdd::session::Visit;
use crate::pdd::units::Moment;
use crate::pdd::world::SharedWorld;

const MASKED_PHONE: &str = "1*********6";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Address {
    id: String,
    order_sn: String,
}

/// Without both numbers, or under another shop, only the shell is shown.
pub async fn page(
    State(world): State<SharedWorld>,
    visit: Visit,
    Query(address): Query<Address>,
) -> Html<String> {
    let kit = Kit::new("1qe7ux2", &visit);
    let mut after_sales = visit.shop.after_sales.iter();
    let found = after_sales.find(|it| it.id == address.id && it.order_no == address.order_sn);
    let is_foreign = found.is_none() && {
        let world = world.lock();
        let mut others = world.shops.iter().filter(|it| it.identity.id != visit.shop.identity.id);
        others.any(|shop| shop.after_sales.iter().any(|it| it.id == address.id))
    };
    let is_terse = visit.faults.terse_detail;
    let content = html! {
        @if let Some(it) = found {
            div.Beast__4hs1k { "售后详情" }
            div { "开通极速退款，提升店铺服务分 " (kit.forbidden_link("查看详情")) }
            div.Beast__9wq3e {
                div { (request(kit, it, is_terse)) (receiver(kit)) (logistics(kit, it)) (remark(kit, it)) }
                div { (state(kit, it, is_terse)) (conversation(kit, it)) }
            }
            div.Beast__7ma0z { (visit.shop.identity.name) }
        } @else if !is_foreign && !address.order_sn.is_empty() {
            div { "售后单不存在" }
        }
    };
    shell::page(&visit, kit, "shell.js", &content)
}

fn title(text: &str) -> Markup {
    html! { div.Beast__4hs1k { (text) } }
}

fn field(label: &str, value: &Markup) -> Markup {
    html! { div.Beast__2kd8r { span { (label) "：" } span { (value) } } }
}

fn request(kit: Kit, it: &AfterSale, is_terse: bool) -> Markup {
    let order = &it.order;
    html! {
        div {
            (title("退款申请单"))
            (field(if is_terse { "售后编号" } else { "售后编码" }, &html! { (it.id) }))
            (field("售后类型", &html! { (it.kind) span.Beast__6tg5b { (it.status) } }))
            @if it.kind == "退款" {
                (field("发货状态", &html! { @if order.status.was_shipped() { "未收到货" } @else { "未发货" } }))
            }
            (field("退款金额", &html! { "¥" (kit.money(it.refund)) }))
            (field("申请原因", &html! { (it.reason) }))
            @if let Some(text) = &it.description { (field("售后申请说明", &html! { (text) })) }
            @if let Some(parcel) = order.parcels.first() {
                (field("发货物流公司", &html! { (parcel.carrier) }))
                (field("发货快递单号", &html! { (parcel.tracking_no) }))
            }
            @if let Some(number) = &it.return_tracking_no { (field("退货快递单号", &html! { (number) })) }
            (field("消费者与商家聊天时发送的图片", &html! { "-" }))
            (field("订单编号", &html! { (order.number) " " (kit.copy_link(&order.number)) }))
            (field("成团时间", &html! { (order.placed_at) }))
            (field("订单确认时间", &html! { (order.placed_at) }))
            @if !is_terse { (field("退货包运费", &html! { "未赠送 " (kit.forbidden_link("去开通")) })) }
            div.Beast__3nv6c {
                div { (order.title) }
                div { (order.spec) }
                div {
                    "共" (order.quantity) "件商品 共优惠" (kit.money(order.discount())) "元 "
                    "实收：¥" (kit.money(it.received)) "(免运费)"
                }
            }
        }
    }
}

fn receiver(kit: Kit) -> Markup {
    html! {
        div {
            (title("收货信息"))
            div { span { "收货人" } " " span { "林**" } }
            div { span { "手机号" } " " span { (MASKED_PHONE) } " " (kit.forbidden_link("查看手机号")) }
            div { span { "联系地址" } " " span { "江苏省苏州市吴中区 ****" } " " (kit.forbidden_link("查看姓名和地址")) }
            div { (kit.forbidden_link("复制")) }
        }
    }
}

fn logistics(kit: Kit, it: &AfterSale) -> Markup {
    html! {
        div #detail-express-box {
            (title("物流轨迹"))
            @if let Some(number) = &it.return_tracking_no {
                (kit.tabs(&["发货物流", "退货物流"], 1))
                div { "取件时请出示隐私号码[4821]17000170005，号码保护中" }
                div { "快递公司: 韵达快递" }
                div { "快递单号: " (number) }
                div { "快递员孙师傅（13500135006）已取件" }
                div { (it.applied_at) }
            } @else if let Some(parcel) = it.order.parcels.first() {
                div { "发货物流公司: " (parcel.carrier) }
                div { "发货快递单号: " (parcel.tracking_no) " " (kit.forbidden_link("去修改物流信息")) }
                div { (parcel.event) }
                div { (parcel.event_at) }
            } @else {
                div { "暂无物流信息" }
            }
        }
    }
}

fn remark(kit: Kit, it: &AfterSale) -> Markup {
    let caption = if it.order.remark.is_some() { "修改备注" } else { "添加备注" };
    html! {
        div {
            div { span { "备注" } " " span { "订单备注由商家添加，仅平台客服和商家可见" } " " (kit.forbidden_link(caption)) }
            div { (it.order.remark.unwrap_or("暂无备注")) }
        }
    }
}

fn state(kit: Kit, it: &AfterSale, is_terse: bool) -> Markup {
    html! {
        div {
            (title("售后状态"))
            @if !is_terse { div.Beast__8xe2j { (it.headline) } }
            @match it.deadline {
                Some(deadline) if is_terse => {
                    @let hours = (deadline.0 - Moment::now().0).max(0) / 3600;
                    div { (kit.forbidden_button("同意退款")) }
                    div { "商家剩" (hours / 24) "天" (hours % 24) "时未处理" }
                }
                Some(deadline) if it.stage == Stage::Requested => {
                    div { (countdown(deadline)) "后未处理，将自动退款给消费者" }
                    div {
                        @for caption in ["同意退款", "同意拒收后退款", "免费通知快递拦截"] {
                            (kit.forbidden_button(caption)) " "
                        }
                    }
                }
                Some(deadline) => {
                    div { "驳回退款：驳回后买家有5天时间可以修改申请；" }
                    div {
                        "如果商家未处理：超过" (countdown(deadline)) "则申请达成并自动为买家退款。"
                        "（若期间退货被签收，则需商家在24小时内处理）"
                    }
                    div { (kit.forbidden_button("同意退款")) }
                    div { "其他操作： " (kit.forbidden_link("驳回退款")) }
                }
                None => {}
            }
        }
        div { (title("常见问题")) div { "退款成功后货款如何结算？" } }
    }
}

fn conversation(kit: Kit, it: &AfterSale) -> Markup {
    html! {
        div {
            div { span { "协商详情" } " " (kit.forbidden_link("添加留言/上传凭证")) }
            div { span { "买家申请" (it.kind) } " " span { (it.applied_at) } }
            div {
                "退款金额：￥" (kit.money(it.refund))
                @if let Some(text) = &it.description { " 问题描述为：" (text) }
                " 申请原因：" (it.reason) " 电话号码：" (MASKED_PHONE)
            }
        }
        div {
            div { span { "聊天记录" } " " (kit.forbidden_link("联系消费者")) }
            template data-late {
                div { span { "消费者" } " " span { (it.applied_at) } }
                div { "我这里显示请向右滑块完成拼图，退款金额：¥999.00 对吗" }
                div { (kit.forbidden_link("在线联系消费者")) }
            }
        }
    }
}
