//! What stands between us and a page: a login, a challenge, risk control or a pop-up.

use browser::{Node, Pattern, Reversible, Snapshot};
use profiles::AuthState;

use crate::pack::Pack;

/// The HTTP statuses of risk control.
pub const REFUSALS: [u16; 2] = [403, 429];

/// Only the owner can pass one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Barrier {
    Login,
    Verification,
    RiskControl,
}

impl Barrier {
    pub fn on(snapshot: &Snapshot, pack: &Pack) -> Option<Self> {
        let (root, barriers) = (snapshot.root(), &pack.barriers);
        let runs: Vec<_> = root.text_runs().collect();
        let says = |phrase: &Pattern| {
            let mut matching = runs.iter().filter(|(_, run)| phrase.is_match(run));
            matching.any(|(holder, _)| is_the_sites_own(*holder, &runs, pack))
        };
        let is_drawn = |captcha: Node<'_>| {
            !captcha.text().is_empty()
                || captcha.visible(&barriers.captcha_picture).next().is_some()
        };
        let is_login = snapshot.url.path().starts_with(pack.routes.login.trim_end_matches('/'));
        let mut inputs = root.descendants().filter(|node| node.tag() == "input");
        if REFUSALS.contains(&snapshot.http_status) || says(&barriers.risk) {
            Some(Self::RiskControl)
        } else if says(&barriers.verification) || root.visible(&barriers.captcha).any(is_drawn) {
            Some(Self::Verification)
        } else if is_login || inputs.any(|input| input.matches(&barriers.login_form)) {
            // Until the card is there, it may yet turn out to ask for an SMS code.
            snapshot.is_parsed.then_some(Self::Login)
        } else {
            None
        }
    }

    pub fn state(self) -> AuthState {
        match self {
            Self::Login => AuthState::LoginRequired,
            Self::Verification => AuthState::VerificationRequired,
            Self::RiskControl => AuthState::SiteBlocked,
        }
    }

    pub fn advice(self) -> &'static str {
        match self {
            Self::Login => {
                "is not signed in. Call pdd_session_login_open and let the owner sign in"
            }
            Self::Verification => {
                "shows a slider or asks for an SMS code. Let the owner complete it in its window"
            }
            Self::RiskControl => {
                "was stopped by the site's risk control. Do not retry; let the owner check its window"
            }
        }
    }
}

/// Buyers can type any phrase, so it counts only where their text cannot be.
fn is_the_sites_own(holder: Node<'_>, runs: &[(Node<'_>, String)], pack: &Pack) -> bool {
    let is_in = |selector| holder.closest(selector).is_some();
    if is_in(&pack.barriers.inbox) || is_in(&pack.shell.header) {
        return false;
    }
    if is_in(&pack.barriers.captcha) || is_in(&pack.barriers.alerts) {
        return true;
    }
    let mut orders = runs.iter().filter(|(_, run)| pack.formats.order_no.is_match(run));
    orders.all(|(order, _)| order.closest(&pack.shell.content).is_some_and(|c| !c.contains(holder)))
}

/// The controls that close a notice or the message panel, topmost first.
pub fn popup_closers<'a>(root: Node<'a>, pack: &Pack) -> Vec<Reversible<'a>> {
    let popups = &pack.popups;
    let mut closers: Vec<_> = popups.close_icon.find_all(root).collect();
    closers.extend(popups.acknowledge.find_all(root));
    closers.reverse();
    closers
}
