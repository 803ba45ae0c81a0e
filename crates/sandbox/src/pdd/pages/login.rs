//! The pages of a visitor who is kept out: login and the SMS step.

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Html;
use maud::html;

use super::kit::Kit;
use super::shell;
use crate::pdd::faults::Challenge;
use crate::pdd::session::session_shop;
use crate::pdd::world::SharedWorld;

pub async fn page(State(world): State<SharedWorld>, headers: HeaderMap) -> Html<String> {
    let own = session_shop(&world, &headers).await;
    let wants_sms = own.is_some_and(|shop| shop.faults.challenge == Challenge::Sms);
    let shops = world.lock().shops.clone();
    let kit = Kit::SHELL;
    shell::document(&html! {
        div #__next {
            div.login-card {
                (kit.tabs(&["扫码登录", "账号登录"], usize::from(wants_sms)))
                @if wants_sms {
                    p { "为保障您账号的安全，请验证手机后继续登录" }
                    p { input placeholder="请输入短信验证码"; span { "还剩57秒" } }
                    (kit.forbidden_button("确认"))
                } @else {
                    p { "练习环境：选择一家店铺，代替扫码。" }
                    @for shop in &shops {
                        p { a href={"/sandbox/sign-in?shop=" (shop.identity.id)} { (shop.identity.name) } }
                    }
                    div style="display:none" {
                        input #usernameId placeholder="请输入账号名/手机号";
                        input #passwordId type="password" placeholder="请输入密码";
                    }
                }
            }
        }
        script type="module" src="/sandbox/scripts/widgets.js" {}
    })
}
