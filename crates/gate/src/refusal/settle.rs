//! Why the owner's word on an attempt is not taken.

use domain::{Cause, Code, Token, Words, words};
use ledger::{Action, State};

use super::Wait;
use crate::{Doubt, codes};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SettleRefusal {
    #[error("Only an unknown or handed-off attempt can be settled, and this plan is {state}.")]
    NotUnsettled { state: State },
    #[error(
        "It was placed after all{}.",
        number.as_ref().map(|it| format!(": {} {it}", action.noun())).unwrap_or_default()
    )]
    PlacedAfterAll { action: Action, number: Option<String> },
    /// The owner must look at each, and rule it out or take it for the attempt's.
    #[error(
        "These {}s could be this attempt: {}. Look at them. If one is, settle it as placed; if \
         none is, add{}.",
        action.noun(), listed(doubts), options_ruling_out(doubts)
    )]
    InDoubt { action: Action, doubts: Vec<Doubt> },
    #[error("Its tab is still open, so the click can still land.")]
    TabStillOpen,
    #[error(
        "Its tab is closed and no {} shows, but one can appear late. Run this again in {} s.",
        action.noun(), wait.seconds
    )]
    TooEarly { action: Action, wait: Wait },
    #[error("No store's orders are read.")]
    NoOrdersRead,
    #[error("A click needs a look at the orders.")]
    NeedsLook,
    #[error(
        "This attempt is settled on {number}, and stays settled. If its own is another, give that \
         one with --placed --order."
    )]
    OwnNumber { number: String },
    #[error("That {} is older than the attempt.", action.noun())]
    Older { action: Action, number: String },
    #[error(
        "That {} belongs to plan {plan}. If that is a mistake, correct that plan first.",
        action.noun()
    )]
    OtherPlans { action: Action, number: String, plan: Token },
    #[error("The amount paid must be in the currency of the plan's total.")]
    OtherCurrency,
    #[error("A number is one word of at most {max_characters} letters, digits and - _ # . /")]
    NotANumber { max_characters: usize },
}

fn listed(doubts: &[Doubt]) -> String {
    doubts.iter().map(Doubt::to_string).collect::<Vec<_>>().join(", ")
}

fn options_ruling_out(doubts: &[Doubt]) -> String {
    let mut options: Vec<_> =
        doubts.iter().map(|it| format!(" --not-ours {}", it.name())).collect();
    options.dedup();
    options.concat()
}

impl Cause for SettleRefusal {
    fn code(&self) -> Code {
        match self {
            Self::NotANumber { .. } => Code::INVALID_REQUEST,
            _ => codes::CANNOT_SETTLE,
        }
    }

    fn owner_words(&self) -> Words {
        match self {
            Self::NotUnsettled { .. } => words!(
                "This plan has no outcome that waits for your word.",
                "У этого плана нет исхода, который нужно подтвердить.",
                "该计划没有需要您确认的结果。"
            ),
            Self::PlacedAfterAll { number, .. } => {
                let number = number.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
                words!(
                    "It was placed after all{number}.",
                    "Всё же оформлено{number}.",
                    "实际上已经提交{number}。"
                )
            }
            Self::InDoubt { doubts, .. } => {
                let found = listed(doubts);
                words!(
                    "It could be one of these: {found}. If it is none of them, tick each.",
                    "Это может быть: {found}. Если нет, отметьте каждый пункт.",
                    "可能是以下之一：{found}。如果都不是，请逐项勾选。"
                )
            }
            Self::TabStillOpen => words!(
                "Its tab is still open, so the click can still land.",
                "Вкладка ещё открыта, поэтому нажатие ещё может сработать.",
                "标签页仍未关闭，点击仍可能生效。"
            ),
            Self::TooEarly { wait, .. } => words!(
                "Nothing shows on the site yet, but it can appear late. Try again in {wait}.",
                "На сайте пока ничего нет, но может появиться позже. Повторите через {wait}.",
                "网站上暂时没有记录，但可能延迟出现。请在 {wait} 后重试。"
            ),
            Self::NoOrdersRead => words!(
                "No store's orders are read.",
                "Заказы в магазинах не читаются.",
                "不会读取商店的订单。"
            ),
            Self::NeedsLook => words!(
                "Look on the site first.",
                "Сначала проверьте на сайте.",
                "请先到网站上查看。"
            ),
            Self::OwnNumber { number } => words!(
                "This attempt is settled on {number}. If its own is another, correct the number.",
                "За этой попыткой закреплён номер {number}. Если он не тот, исправьте номер.",
                "本次操作已对应单号 {number}。如果不对，请更正单号。"
            ),
            Self::Older { number, .. } => words!(
                "{number} is older than this attempt.",
                "Номер {number} появился раньше этой попытки.",
                "{number} 早于本次操作。"
            ),
            Self::OtherPlans { number, plan, .. } => words!(
                "{number} belongs to plan {plan}. If that is a mistake, correct that plan first.",
                "Номер {number} относится к плану {plan}. Если это ошибка, сначала исправьте тот план.",
                "{number} 属于计划 {plan}。如果有误，请先更正该计划。"
            ),
            Self::OtherCurrency => words!(
                "The amount paid must be in the currency of the plan's total.",
                "Укажите оплаченную сумму в валюте плана.",
                "实付金额的币种须与计划总额一致。"
            ),
            Self::NotANumber { max_characters } => words!(
                "A number is one word of at most {max_characters} letters, digits and - _ # . /",
                "Номер пишется одним словом, не длиннее {max_characters} знаков: буквы, цифры и - _ # . /",
                "单号不能含空格，最多 {max_characters} 个字符，可用字母、数字和 - _ # . /"
            ),
        }
    }
}
