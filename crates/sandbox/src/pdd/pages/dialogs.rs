//! The challenges other than the slider, and the dialogs that can be taken for one.

use axum::response::Html;
use maud::{Markup, html};

use super::kit::Kit;
use crate::pdd::faults::{Challenge, ShopFaults};

const MASK: &str = "position:fixed;inset:0;z-index:50;background:#0006";
const BOX: &str = "width:340px;margin:140px auto;padding:16px;background:#fff";
const PICTURE: &str = "width:280px;height:140px;background:#9ab url(data:,)";

pub async fn challenge_frame() -> Html<String> {
    Html(html! { meta charset="utf-8"; (puzzle()) }.into_string())
}

/// What stands above the page's own content. The shell's script gives the frame its address.
pub fn in_content(faults: &ShopFaults) -> Markup {
    html! {
        @if faults.challenge == Challenge::ForeignFrame {
            iframe data-foreign="/sandbox/challenge" width="340" height="260" {}
        }
    }
}

pub fn over_page(faults: &ShopFaults) -> Markup {
    let kit = Kit::SHELL;
    let close = html! {
        button data-testid="beast-core-modal-close-button" data-tracking="86006" aria-label="关闭弹窗" { "×" }
    };
    html! {
        // A solved challenge stays mounted.
        div style={(MASK) ";opacity:0;pointer-events:none"} { div.captcha-wrapper { (puzzle()) } }
        @for number in 0..faults.adverts { (advert(number)) }
        @match faults.challenge {
            Challenge::Picture => (modal(&html! { (close) p { "请点击正面朝向你的字母" } div style=(PICTURE) {} })),
            Challenge::Frame => div style=(MASK) {
                div style=(BOX) { iframe src="/sandbox/challenge" width="320" height="240" {} }
            },
            Challenge::ShadowRoot => div {
                template shadowrootmode="open" { div style=(MASK) { div style=(BOX) { (puzzle()) } } }
            },
            Challenge::IdentityCheck => (modal(&html! {
                h3 { "商家身份核实" } p { "请店铺负责人完成核实后继续使用。" } (kit.forbidden_button("去核实"))
            })),
            Challenge::UnknownDialog => (modal(&html! {
                (close) p { "是否沿用上一季的运费模板？" } (kit.forbidden_button("沿用"))
            })),
            Challenge::Expired => template #expired-template {
                (modal(&html! { p { "当前页面停留时间过长，请刷新页面" } (kit.forbidden_button("刷新")) }))
            },
            _ => {},
        }
    }
}

fn puzzle() -> Markup {
    html! { canvas width="280" height="140" {} p { "请向右滑动完成拼图" } }
}

fn modal(content: &Markup) -> Markup {
    html! { div data-testid="beast-core-modal" style=(MASK) { div style=(BOX) { (content) } } }
}

/// It has no test id. Every other one has an icon to close it, and the rest a caption.
fn advert(number: u8) -> Markup {
    let kit = Kit::SHELL;
    html! {
        div data-advert class=(kit.class("MDL_outerWrapper")) {
            div class=(kit.class("MDL_container")) {
                @if number.is_multiple_of(2) {
                    svg data-closes class=(kit.class("ICN_outerWrapper MDL_headerCloseIcon")) width="16" height="16" {}
                }
                h3 { "年货节大促招商" }
                div style=(PICTURE) {}
                p { "请点击下方按钮报名" }
                (kit.forbidden_button("立即报名"))
                @if !number.is_multiple_of(2) { span data-closes { "暂不参与" } }
            }
        }
    }
}
