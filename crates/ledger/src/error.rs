//! How the ledger fails.

use std::fmt::Display;
use std::io::ErrorKind;

use domain::{Cause, Code, Failure, Words, words};

pub const LEDGER_DAMAGED: Code = Code::new("ledger_damaged");
pub const LEDGER_UNAVAILABLE: Code = Code::new("ledger_unavailable");

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LedgerFailure {
    /// The content cannot be trusted, as the clause says. Only the owner can recover from this.
    #[error(
        "The purchase ledger is damaged: {0}. Nothing can be bought until the owner runs \
         `shopsteward owner restore BACKUP`, or `shopsteward owner restore --empty` without a \
         backup. Reading still works."
    )]
    Damaged(String),
    /// The disk refused, as the sentence says. The next transaction tries again.
    #[error(
        "The purchase ledger cannot be written: {0} Check the disk and its free space, then try \
         again."
    )]
    Unwritable(String),
    #[error("The ledger was restarted during this call. Ask for the plan's status.")]
    Restarted,
}

impl Cause for LedgerFailure {
    fn code(&self) -> Code {
        match self {
            Self::Damaged(_) => LEDGER_DAMAGED,
            Self::Unwritable(_) | Self::Restarted => LEDGER_UNAVAILABLE,
        }
    }

    fn action_required(&self) -> Option<&'static str> {
        matches!(self, Self::Damaged(_)).then_some("restore_ledger")
    }

    fn owner_words(&self) -> Words {
        match self {
            Self::Damaged(how) => words!(
                "The purchase ledger is damaged ({how}), so nothing can be bought. Run \
                 “shopsteward owner restore” with a backup, or with --empty.",
                "Журнал покупок повреждён ({how}), поэтому покупки закрыты. Выполните \
                 «shopsteward owner restore» с резервной копией или с --empty.",
                "购买账本已损坏（{how}），暂时无法购买。请运行“shopsteward owner restore”，\
                 并指定备份文件或 --empty。"
            ),
            Self::Unwritable(why) => words!(
                "The purchase ledger cannot be written. Check the disk and its free space: {why}",
                "Журнал покупок не записывается. Проверьте диск и свободное место: {why}",
                "无法写入购买账本，请检查磁盘和剩余空间：{why}"
            ),
            Self::Restarted => words!(
                "The ledger was restarted. See whether this was saved.",
                "Журнал был перезапущен. Проверьте, сохранилось ли это.",
                "账本已重启，请检查操作是否已保存。"
            ),
        }
    }
}

pub(crate) fn damaged(how: impl Display) -> Failure {
    LedgerFailure::Damaged(how.to_string()).into()
}

pub(crate) fn unavailable(why: impl Display) -> Failure {
    LedgerFailure::Unwritable(format!("{why}.")).into()
}

pub(crate) fn from_redb(error: impl Into<redb::Error>) -> Failure {
    match error.into() {
        redb::Error::Io(error)
            if matches!(error.kind(), ErrorKind::InvalidData | ErrorKind::UnexpectedEof) =>
        {
            damaged("its file is empty, cut short or not a ledger")
        }
        error @ (redb::Error::Io(_)
        | redb::Error::Backend(_)
        | redb::Error::PreviousIo
        | redb::Error::DatabaseAlreadyOpen) => unavailable(error),
        error => damaged(error),
    }
}

pub(crate) fn is_storage_failure(failure: &Failure) -> bool {
    failure.cause::<LedgerFailure>().is_some()
}
