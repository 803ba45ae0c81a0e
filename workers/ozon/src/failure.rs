//! The failures on Ozon that a flow branches on, or that the owner meets.

use domain::{Cause, Code, Failure, Words, words};

use crate::codes;
use crate::link::Sku;

/// What only the owner can get past, in the Chrome window.
#[derive(Debug, thiserror::Error)]
pub enum Barrier {
    #[error("Nobody is signed in to Ozon. Call ozon_auth_open and ask the owner to sign in.")]
    SignedOut,
    #[error("Ozon shows a robot check that has not cleared. {PASS_THE_CHECK}")]
    Challenge,
    #[error("Ozon refuses this browser or its network. {PASS_THE_CHECK}")]
    Refusal,
    #[error(
        "Ozon sent the browser to {origin}, which was not read. It does so abroad and behind a \
         VPN. Ask the owner to check the network, then call again."
    )]
    SentAway { origin: String },
    #[error(
        "Ozon asks for a date of birth before it shows this product. Ask the owner to answer in \
         the Chrome window, then call again."
    )]
    AgeCheck,
}

const PASS_THE_CHECK: &str = "Ask the owner to pass the check in the Chrome window and to turn off \
    any VPN, which Ozon refuses. Call again only after that.";

impl Barrier {
    pub fn is_block(&self) -> bool {
        matches!(self, Self::Challenge | Self::Refusal | Self::SentAway { .. })
    }
}

impl Cause for Barrier {
    fn code(&self) -> Code {
        match self {
            Self::SignedOut => codes::LOGIN_REQUIRED,
            Self::Challenge | Self::Refusal | Self::SentAway { .. } => codes::SITE_BLOCKED,
            Self::AgeCheck => Code::new("age_confirmation_required"),
        }
    }

    fn action_required(&self) -> Option<&'static str> {
        Some(if matches!(self, Self::SignedOut) { "manual_login" } else { "manual_verification" })
    }

    fn owner_words(&self) -> Words {
        match self {
            Self::SignedOut => words!(
                "Sign in to Ozon in its Chrome window.",
                "Войдите в Ozon в его окне Chrome.",
                "请在 Chrome 窗口中登录 Ozon。"
            ),
            Self::Challenge | Self::Refusal => words!(
                "Ozon has stopped this browser. Pass its check in the Chrome window, and turn off any VPN.",
                "Ozon остановил этот браузер. Пройдите проверку в окне Chrome и выключите VPN.",
                "Ozon 拦截了该浏览器。请在 Chrome 窗口中完成验证，并关闭 VPN。"
            ),
            Self::SentAway { origin } => words!(
                "Ozon sent the browser to {origin}. Check the network, and turn off any VPN.",
                "Ozon перенаправил браузер на {origin}. Проверьте сеть и выключите VPN.",
                "Ozon 将浏览器跳转到了 {origin}。请检查网络，并关闭 VPN。"
            ),
            Self::AgeCheck => words!(
                "Ozon asks for your date of birth in the Chrome window.",
                "Ozon спрашивает дату рождения в окне Chrome.",
                "Ozon 在 Chrome 窗口中询问您的出生日期。"
            ),
        }
    }
}

/// A page loaded, but does not have the landmarks that the site pack names. `said` quotes its notice.
#[derive(Debug, thiserror::Error)]
pub enum PageChanged {
    #[error(
        "Ozon shows another page in place of {wanted}. Look at the Chrome window, or call again \
         in a while."
    )]
    OtherPage { wanted: &'static str },
    #[error("Ozon did not show {what}.{said} If it stays so, packs/ozon.toml needs updating.")]
    NotShown { what: String, said: String },
    #[error(
        "The page has no single known control for {what}, so none was pressed. It shows: [{seen}]."
    )]
    NoControl { what: String, seen: String },
    #[error(
        "The cart could not be read to its end and checked against its count. Ask the owner to \
         make the change in the Chrome window."
    )]
    Cart,
    #[error("The cart has no single row for SKU {0}, so it was left alone.")]
    CartRow(Sku),
    #[error("Ozon did not show the list's form. Ask the owner to rename it.")]
    ListForm,
    #[error(
        "Ozon's order list showed neither its orders' numbers nor a notice that there are none. Call \
         again; if it stays so, the [orders] landmarks in packs/ozon.toml need updating."
    )]
    OrderList,
    #[error(
        "The {0} could not be read. Call again; if it stays so, the [acts] landmarks in \
         packs/ozon.toml need updating."
    )]
    ReadBack(&'static str),
}

impl PageChanged {
    pub fn caused(failure: &Failure) -> bool {
        failure.cause::<Self>().is_some()
    }
}

impl Cause for PageChanged {
    fn code(&self) -> Code {
        codes::PAGE_CHANGED
    }

    fn owner_words(&self) -> Words {
        words!(
            "Ozon's page is not as expected. Look at its Chrome window. If it stays so, update shopsteward.",
            "Страница Ozon выглядит не так, как ожидалось. Посмотрите в окно Chrome. Если это повторяется, обновите shopsteward.",
            "Ozon 的页面与预期不符，请查看 Chrome 窗口。如果一直如此，请更新 shopsteward。"
        )
    }
}

/// Ozon did not give, or did not do, what was asked for.
#[derive(Debug, thiserror::Error)]
pub enum SiteFailure {
    #[error("Ozon gave no page (HTTP status {0}). Call again in a while.")]
    NoPage(u16),
    #[error("Ozon shows an error page in place of this product. Check the link or SKU.")]
    ErrorPage,
    #[error("Ozon knows no product with this SKU. Check the link or SKU.")]
    UnknownSku,
    #[error(
        "Ozon shows product {shown} in place of {asked}. If that one will do, call again with its SKU."
    )]
    OtherProduct { shown: Sku, asked: Sku },
    #[error("Ozon shows SKU {shown} in place of {asked}. Call again with the one that you mean.")]
    OtherSku { shown: Sku, asked: Sku },
    #[error(
        "«{0}» could place an order or send a request, so it was not pressed. Correct the controls in packs/ozon.toml."
    )]
    CouldBeFinal(String),
    #[error(
        "The address, or one that it redirects to, is not on Ozon's media hosts, so it was not used."
    )]
    ForeignMedia,
    #[error("SKU {0} is sold out, so its page has no button to press.")]
    SoldOut(Sku),
    #[error(
        "SKU {0} is in the cart without a quantity or a checkbox, as sold-out goods are. Only the \
         owner can change that row."
    )]
    SoldOutInCart(Sku),
    #[error("Ozon allows at most {most} of SKU {sku}. The cart holds {held}.")]
    TooFewLeft { sku: Sku, most: u32, held: u32 },
    #[error("A reload does not show {what}.{said}")]
    NotSaved { what: String, said: String },
    #[error("Other lines of the cart changed meanwhile.")]
    OtherLinesChanged,
    #[error("A reload does not show the new list.{said}")]
    ListNotSaved { said: String },
    #[error(transparent)]
    ListNotSent(PageChanged),
}

impl Cause for SiteFailure {
    fn code(&self) -> Code {
        match self {
            Self::NoPage(_) => browser::codes::SITE_UNREACHABLE,
            Self::ErrorPage | Self::UnknownSku => codes::PRODUCT_NOT_FOUND,
            Self::OtherProduct { .. } | Self::OtherSku { .. } => codes::TARGET_CHANGED,
            Self::CouldBeFinal(_) => browser::codes::FORBIDDEN_ACTION,
            Self::ForeignMedia => media::codes::INVALID_MEDIA_URL,
            Self::SoldOut(_) | Self::SoldOutInCart(_) | Self::TooFewLeft { .. } => {
                Code::new("out_of_stock")
            }
            Self::NotSaved { .. } | Self::OtherLinesChanged => Code::new("change_unverified"),
            Self::ListNotSaved { .. } | Self::ListNotSent(_) => codes::LIST_COMMIT_UNVERIFIED,
        }
    }

    fn owner_words(&self) -> Words {
        match self {
            Self::NoPage(status) => words!(
                "Ozon gave no page (HTTP status {status}). Try again in a while.",
                "Ozon не отдал страницу (код HTTP {status}). Повторите позже.",
                "Ozon 没有返回页面（HTTP 状态 {status}），请稍后重试。"
            ),
            // Only an agent's call meets the others.
            _ => words!("{self}", "{self}", "{self}"),
        }
    }
}

/// Another failure, with what its caller adds. The code and the action are those of `why`.
#[derive(Debug, thiserror::Error)]
pub enum Annotated {
    #[error("`{argument}[{index}]`: {}", why.message)]
    InArgument { argument: String, index: usize, why: Failure },
    #[error("{} {}", why.message, warnings.join(" "))]
    LeftChanged { why: Failure, warnings: Vec<String> },
}

impl Annotated {
    /// It keeps the action of `why`, which may have come from another process.
    pub fn into_failure(self) -> Failure {
        Failure { action_required: self.why().action_required.clone(), ..self.into() }
    }

    fn why(&self) -> &Failure {
        let (Self::InArgument { why, .. } | Self::LeftChanged { why, .. }) = self;
        why
    }
}

impl Cause for Annotated {
    fn code(&self) -> Code {
        self.why().code.clone()
    }

    fn owner_words(&self) -> Words {
        words!("{self}", "{self}", "{self}")
    }
}
