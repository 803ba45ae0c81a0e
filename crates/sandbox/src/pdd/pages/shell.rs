//! The frame around every signed-in page: header, sidebar, pop-ups and risk control.

use axum::response::Html;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::json;

use super::dialogs;
use super::kit::Kit;
use crate::pdd::faults::{Challenge, Storage};
use crate::pdd::session::{TOO_FREQUENT, Visit};

const SIDEBAR: [(&str, &str); 4] = [
    ("后台首页", "/home"),
    ("订单查询", "/orders/list"),
    ("售后工作台", "/aftersales/aftersale_list"),
    ("店铺信息", "/mallcenter/mallinfo"),
];

/// `script` is the page's module; each one imports the shell's.
pub fn page(visit: &Visit, kit: Kit, script: &str, content: &Markup) -> Html<String> {
    let name = &visit.shop.identity.name;
    let state = json!({"props": {"userInfo": {"mall": {"mall_name": name}}}});
    document(&html! {
        div #__next {
            header._msfe_header { (header(visit)) }
            div._msfe_body {
                nav {
                    @for (label, path) in SIDEBAR { a href={(path) "?msfrom=mms_sidenav"} { (label) } }
                }
                main._msfe_main #pdd-app-skeleton-main-content { (dialogs::in_content(&visit.faults)) (content) }
            }
        }
        (popups())
        (dialogs::over_page(&visit.faults))
        (risk_control(visit.faults.challenge))
        script #__NEXT_DATA__ type="application/json" { (PreEscaped(state.to_string())) }
        script #sandbox-settings type="application/json" { (PreEscaped(settings(visit, kit))) }
        script type="module" src={"/sandbox/scripts/" (script)} {}
    })
}

pub fn document(body: &Markup) -> Html<String> {
    let page = html! {
        (DOCTYPE)
        html lang="zh-CN" {
            head {
                meta charset="utf-8";
                title { "拼多多 商家后台" }
                link rel="icon" href="data:,";
                style { (PreEscaped(include_str!("../scripts/site.css"))) }
            }
            body { (body) }
        }
    };
    Html(page.into_string())
}

fn settings(Visit { shop, faults }: &Visit, kit: Kit) -> String {
    let stored = match faults.storage {
        Storage::Normal => Some(shop.identity.clone()),
        Storage::Stale => Some(shop.neighbour()),
        Storage::Absent => None,
    };
    let user_info = stored.map(|stored| {
        json!({"mall_id": stored.id, "mall": {"mall_id": stored.id, "mall_name": stored.name}})
    });
    let settings = json!({
        "shopName": shop.identity.name,
        "userInfo": user_info,
        "suffix": kit.suffix,
        "popups": faults.popups,
        "leftoverFilter": faults.leftover_filter,
        "lingerMs": faults.linger_ms,
        "startupResetMs": faults.startup_reset_ms,
        "renderDelayMs": faults.render_delay_ms,
    });
    settings.to_string()
}

fn header(Visit { shop, faults }: &Visit) -> Markup {
    let account = format!("pdd{:011}", u64::from(shop.identity.id) * 53);
    html! {
        div #mms-header-next {
            b { "拼多多 商家后台（练习）" }
            div.mms-header__search {
                input.mms-header__search-input placeholder="搜索功能/订单/商品/课程/规则/帮...";
                (Kit::SHELL.forbidden_button("搜索"))
            }
            div { i.beast-icon-font { "\u{e61c}" } "消息" sup { "99+" } }
            div.mms-header__user-info {
                div.user-info-top {
                    div.user-name {
                        div.user-name-name { span.user-name-text {} }
                        div.user-name-id title=(account) { span.user-name-text { (account) } }
                    }
                    @if faults.show_shop_id { div { "店铺ID：" (shop.identity.id) } }
                }
            }
            (Kit::SHELL.forbidden_link("退出当前账号"))
        }
    }
}

fn popups() -> Markup {
    let kit = Kit::SHELL;
    html! {
        template #notice-template {
            div data-testid="beast-core-modal" class=(kit.class("MDL_outerWrapper")) {
                div data-testid="beast-core-modal-container" class=(kit.class("MDL_container")) {
                    i data-testid="beast-core-modal-icon-close" { "×" }
                    h3 { "平台公告" }
                    p { "节假日期间请留意发货时效。" }
                    (kit.button("我知道了"))
                }
            }
        }
        div #umd-msgbox-handler {
            div class="ImportantList_panel__r5Ue1" style="display:none" {
                i class="ImportantList_close__2mXo7" { "×" }
                h3 { "新消息" }
                p { "您有一条新的店铺通知。" }
                (kit.forbidden_link("查看详情"))
            }
        }
    }
}

/// Without a challenge this stays in the page, hidden, like the leftovers of a solved one.
fn risk_control(challenge: Challenge) -> Markup {
    let kit = Kit::SHELL;
    let hidden_unless = |shown: bool| (!shown).then_some("display:none");
    let limited = challenge == Challenge::RateLimit;
    html! {
        div data-testid="beast-core-toast" class=(kit.class("TST_notice")) style=[hidden_unless(limited)] {
            @if limited { (TOO_FREQUENT) }
        }
        div #slide-captcha-dialog style=[hidden_unless(limited || challenge == Challenge::Slider)] {
            div data-testid="beast-core-modal-container" class=(kit.class("MDL_container")) {
                i data-testid="beast-core-modal-icon-close" data-tracking="86004" aria-label="关闭验证" { "×" }
                div.captcha-wrapper {
                    h3 { "请完成安全验证" }
                    p { "请向右滑块完成拼图" }
                    button type="button" data-tracking="86005" aria-label="滑块" { "→" }
                }
            }
        }
    }
}
