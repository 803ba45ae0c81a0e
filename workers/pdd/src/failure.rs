//! The failures that a flow branches on, or that the owner meets.

use domain::{Cause, Code, ProfileId, Words, words};
use profiles::AuthState;

use crate::page::Barrier;

#[derive(Debug, thiserror::Error)]
pub enum SiteFailure {
    /// `subject` names the profile or the page.
    #[error("{subject} {}.", barrier.advice())]
    Barred { subject: String, barrier: Barrier },
    #[error("Profile {profile} {how}.")]
    ShopMismatch { profile: ProfileId, how: Mismatch },
    /// `problem` is a clause, such as "the pager is missing".
    #[error(
        "The page is not as expected: {problem}. Look at this profile's window; if the site has \
         changed, update shopsteward or override its site pack."
    )]
    PageChanged { problem: String },
    #[error("The file has none of the landmarks of this kind of page.")]
    OtherKindOfPage,
    #[error(transparent)]
    NotFound(NotFound),
    #[error("There is no shop profile yet. Call pdd_profiles_create.")]
    NoProfile,
    #[error(
        "There are {0} shops. Pass a profileId from pdd_profiles_list, or call pdd_profile_use."
    )]
    SeveralProfiles(usize),
    #[error("Profile {0} cannot be read; `shopsteward doctor` says why. Pass a profileId.")]
    UnreadableProfile(ProfileId),
    #[error("Pass --profile with a shop from `shopsteward profile list`.")]
    NoProfileOption,
}

impl SiteFailure {
    pub fn barred(profile: &ProfileId, barrier: Barrier) -> Self {
        Self::Barred { subject: format!("Profile {profile}"), barrier }
    }
}

const SIGN_IN_OR_REBIND: &str =
    "Let the owner sign in to the right shop, or run `shopsteward profile rebind`";

/// `shown` is the shop that the site shows.
#[derive(Debug, thiserror::Error)]
pub enum Mismatch {
    #[error("shows no shop id that agrees with the shop's name. Let the owner sign in again")]
    NoShopId,
    #[error("is signed in to {shown}, but it is bound to {bound}. {SIGN_IN_OR_REBIND}")]
    OtherShop { shown: String, bound: String },
    #[error(
        "is signed in to {shown}, but that shop is bound to profile {other}. {SIGN_IN_OR_REBIND}"
    )]
    Taken { shown: String, other: ProfileId },
    #[error(
        "is signed in to {shown}, which is bound to profile {other}. Remove or rebind that profile \
         first, or sign in to another shop"
    )]
    CannotRebind { shown: String, other: ProfileId },
}

#[derive(Debug, thiserror::Error)]
pub enum NotFound {
    #[error("This shop has no such order. pdd_orders_find looks in all shops.")]
    Order,
    #[error("This shop shows no such after-sale. Check the number and the profile.")]
    AfterSale,
}

impl Cause for SiteFailure {
    fn code(&self) -> Code {
        match self {
            Self::Barred { barrier, .. } => match barrier.state() {
                AuthState::LoginRequired => Code::new("AUTH_REQUIRED"),
                AuthState::SiteBlocked => Code::new("PDD_RISK_CONTROL"),
                _ => Code::new("USER_VERIFICATION_REQUIRED"),
            },
            Self::ShopMismatch { .. } => Code::new("SHOP_MISMATCH"),
            Self::PageChanged { .. } | Self::OtherKindOfPage => Code::new("PAGE_CHANGED"),
            Self::NotFound(_) => Code::new("NOT_FOUND"),
            Self::NoProfile
            | Self::SeveralProfiles(_)
            | Self::UnreadableProfile(_)
            | Self::NoProfileOption => Code::new("PROFILE_REQUIRED"),
        }
    }

    fn action_required(&self) -> Option<&'static str> {
        match self {
            Self::Barred { barrier: Barrier::Verification | Barrier::IdentityCheck, .. } => {
                Some("complete_verification")
            }
            Self::ShopMismatch { how: Mismatch::CannotRebind { .. }, .. } => None,
            Self::Barred { barrier: Barrier::Login, .. } | Self::ShopMismatch { .. } => {
                Some("login")
            }
            Self::Barred { .. } => Some("check_browser"),
            _ => None,
        }
    }

    fn owner_words(&self) -> Words {
        match self {
            Self::Barred { barrier: Barrier::Login, .. }
            | Self::ShopMismatch { how: Mismatch::NoShopId, .. } => words!(
                "Sign in to this shop in its Chrome window.",
                "Войдите в этот магазин в его окне Chrome.",
                "请在该店铺的 Chrome 窗口中登录。"
            ),
            Self::Barred { barrier: Barrier::Verification, .. } => words!(
                "Pinduoduo asks for a slider, a picture puzzle or an SMS code in this shop's window.",
                "Pinduoduo просит сдвинуть ползунок, решить задачу с картинкой или ввести код из SMS в окне этого магазина.",
                "拼多多要求滑块、图片或短信验证，请在该店铺的窗口中完成。"
            ),
            Self::Barred { barrier: Barrier::IdentityCheck, .. } => words!(
                "Pinduoduo asks to check the merchant's identity in this shop's window.",
                "Pinduoduo просит подтвердить личность продавца в окне этого магазина.",
                "拼多多要求进行商家身份核实，请在该店铺的窗口中完成。"
            ),
            Self::Barred { barrier: Barrier::UnknownDialog, .. } => words!(
                "An unfamiliar dialog is open in this shop's window. Answer it or close it.",
                "В окне этого магазина открыт незнакомый диалог. Ответьте на него или закройте его.",
                "该店铺的窗口中有一个无法识别的弹窗，请处理或关闭它。"
            ),
            Self::Barred { barrier: Barrier::Expired, .. } => words!(
                "The page in this shop's window has expired. Refresh it.",
                "Страница в окне этого магазина устарела. Обновите её.",
                "该店铺窗口中的页面已过期，请刷新。"
            ),
            Self::Barred { barrier: Barrier::Paused { seconds_left }, .. } => words!(
                "Pinduoduo warned of too many requests, so this shop rests for another {seconds_left} s.",
                "Pinduoduo предупредил о слишком частых запросах. Магазин на паузе ещё {seconds_left} с.",
                "拼多多提示操作太过频繁，该店铺暂停读取，{seconds_left} 秒后恢复。"
            ),
            Self::Barred { barrier: Barrier::RiskControl | Barrier::RateLimit, .. } => words!(
                "Pinduoduo's risk control has stopped this shop. Look at its window.",
                "Контроль рисков Pinduoduo остановил этот магазин. Посмотрите в его окно.",
                "该店铺被拼多多风控拦截，请查看其窗口。"
            ),
            Self::ShopMismatch { how: Mismatch::OtherShop { shown, bound }, .. } => words!(
                "Its window is signed in to {shown}, not {bound}. Sign in to that again, or rebind it.",
                "В его окне выполнен вход в {shown}, а не в {bound}. Войдите заново или перепривяжите.",
                "窗口里登录的是 {shown}，而不是 {bound}。请重新登录原店铺，或者改绑。"
            ),
            Self::ShopMismatch {
                how: Mismatch::Taken { shown, .. } | Mismatch::CannotRebind { shown, .. },
                ..
            } => words!(
                "Its window is signed in to {shown}, which you have already added. Sign in to another shop, or remove one of the two.",
                "В его окне выполнен вход в {shown}, а этот магазин уже добавлен. Войдите в другой или удалите один из двух.",
                "窗口里登录的是 {shown}，这家店铺已经添加过了。请改登其他店铺，或删除重复的一个。"
            ),
            Self::PageChanged { .. } | Self::OtherKindOfPage => words!(
                "The page is not as expected. Look at this shop's window. If it stays so, update shopsteward.",
                "Страница выглядит не так, как ожидалось. Посмотрите в окно магазина. Если это повторяется, обновите shopsteward.",
                "页面与预期不符，请查看该店铺的窗口。如果一直如此，请更新 shopsteward。"
            ),
            Self::NotFound(_) => words!(
                "This shop shows no such record.",
                "В этом магазине нет такой записи.",
                "该店铺没有这条记录。"
            ),
            Self::NoProfile => {
                words!("Add a shop first.", "Сначала добавьте магазин.", "请先添加店铺。")
            }
            Self::SeveralProfiles(_) | Self::UnreadableProfile(_) | Self::NoProfileOption => {
                words!("Choose a shop.", "Выберите магазин.", "请选择一家店铺。")
            }
        }
    }
}
