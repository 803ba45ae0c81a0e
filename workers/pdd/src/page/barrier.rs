//! What stands between us and a page: a login, a challenge, risk control or a dialog.

use std::borrow::Cow;

use browser::{Node, Snapshot};
use profiles::AuthState;

use super::dialog::{self, Dialog, DialogKind};
use super::lines;
use super::wording::Wording;
use crate::pack::Pack;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Barrier {
    Login,
    Verification,
    /// 商家身份核实, a dialog that cannot be closed.
    IdentityCheck,
    UnknownDialog,
    /// The page has been open too long. Loading it again is enough, as a rule.
    Expired,
    RiskControl,
    RateLimit,
    /// Our own rest after a rate limit.
    Paused {
        seconds_left: u64,
    },
}

impl Barrier {
    pub fn on(snapshot: &Snapshot, pack: &Pack) -> Option<Self> {
        let (root, barriers) = (snapshot.root(), &pack.barriers);
        if let Some(refusal) = Self::of_status(snapshot.http_status) {
            return Some(refusal);
        }
        let dialogs = Dialog::all(root, pack);
        let has = |kind| dialogs.iter().any(|dialog| dialog.kind == kind);
        let wording = Wording::of(snapshot, &dialogs, pack);
        let is_drawn = |captcha: Node<'_>| {
            dialog::seen_runs(captcha).next().is_some()
                || dialog::seen_parts(captcha)
                    .any(|part| part.is_picture() || part.matches(&barriers.captcha_picture))
        };
        let mut captchas = root.with_inner().flat_map(|tree| tree.select(&barriers.captcha));
        let is_login = snapshot.url.path().starts_with(pack.routes.login.trim_end_matches('/'));
        let mut inputs = root.descendants().filter(|node| node.tag() == "input");
        if wording.says(&barriers.risk) {
            Some(Self::RateLimit)
        } else if has(DialogKind::IdentityCheck) {
            Some(Self::IdentityCheck)
        } else if wording.says(&barriers.verification) || captchas.any(is_drawn) {
            Some(Self::Verification)
        } else if is_login || inputs.any(|input| input.matches(&barriers.login_form)) {
            // Until the card is there, it may yet turn out to ask for an SMS code.
            snapshot.is_parsed.then_some(Self::Login)
        } else if has(DialogKind::Challenge) || dialog::has_loose_challenge(root, &dialogs, pack) {
            Some(Self::Verification)
        } else if wording.says(&barriers.expired) {
            Some(Self::Expired)
        } else {
            // Over a page without records, a question may be why there are none.
            let has_records = || {
                pack.routes.is_home(&snapshot.url)
                    || pack.formats.order_no.is_match(&lines::content(snapshot, pack).text())
            };
            (has(DialogKind::Unknown) || (has(DialogKind::Question) && !has_records()))
                .then_some(Self::UnknownDialog)
        }
    }

    pub fn of_status(http_status: u16) -> Option<Self> {
        match http_status {
            403 => Some(Self::RiskControl),
            429 => Some(Self::RateLimit),
            _ => None,
        }
    }

    pub fn state(self) -> AuthState {
        match self {
            Self::Login => AuthState::LoginRequired,
            Self::Verification | Self::IdentityCheck | Self::UnknownDialog | Self::Expired => {
                AuthState::VerificationRequired
            }
            Self::RiskControl | Self::RateLimit | Self::Paused { .. } => AuthState::SiteBlocked,
        }
    }

    pub fn advice(self) -> Cow<'static, str> {
        Cow::Borrowed(match self {
            Self::Login => {
                "is not signed in. Call pdd_session_login_open and let the owner sign in"
            }
            Self::Verification => {
                "shows a slider or a picture puzzle, or asks for an SMS code. Let the owner \
                 complete it in its window"
            }
            Self::IdentityCheck => {
                "asks for the merchant's identity check (商家身份核实). Let the owner complete it \
                 in its window"
            }
            Self::UnknownDialog => {
                "shows a dialog that is not a known notice, so it was left open. Let the owner \
                 answer or close it in its window"
            }
            Self::Expired => {
                "says that the page has been open too long. Let the owner refresh it in its window"
            }
            Self::RiskControl | Self::RateLimit => {
                "was stopped by the site's risk control. Do not retry; let the owner check its window"
            }
            Self::Paused { seconds_left } => {
                return Cow::Owned(format!(
                    "is paused for another {seconds_left} s, because the site warned of too many \
                     requests. Do not retry until then; let the owner check its window"
                ));
            }
        })
    }
}
