//! What can go wrong, and the named steps at which it does.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// The daemon dies. Unsynced writes stay in the system's cache, and tabs live on.
    Kill,
    /// Any subset of the unsynced writes is lost.
    PowerLoss,
    /// A power loss that also cuts writes short.
    TornWrites,
    /// The sync fails and its writes stay readable, but some of them never reach the disk.
    SyncFailedAndLost,
    SyncFailedButDurable,
    DiskFull,
    /// The new witness may or may not be in place.
    WitnessFailed,
    /// The caller is cancelled or panics, and drops whatever it holds.
    CallerDropped,
    /// A new gate starts while callers keep their permits.
    LedgerRestart,
}

impl Fault {
    pub fn is_crash(self) -> bool {
        matches!(self, Self::Kill | Self::PowerLoss | Self::TornWrites)
    }

    pub fn is_power_loss(self) -> bool {
        matches!(self, Self::PowerLoss | Self::TornWrites)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operation {
    /// Reopens the ledger if need be, and records expiries and lost callers.
    Status,
    Prepare,
    Approve,
    Reject,
    RedeemCode,
    Confirm,
    NoteTabGone,
    Reconcile,
    NoteOrders,
    Resolve,
    Record,
    Halt,
    Resume,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    BeforeCommit(Operation),
    InCommit(Operation),
    /// Also before the reply, which follows the commit in every operation but confirm.
    AfterCommit(Operation),
    BeforeMouseDown,
    BetweenMouseDownAndUp,
    AfterMouseUp,
    BeforeConfirmReply,
}

impl Step {
    pub fn all() -> impl Iterator<Item = Self> {
        [
            Operation::Status,
            Operation::Prepare,
            Operation::Approve,
            Operation::Reject,
            Operation::RedeemCode,
            Operation::Confirm,
            Operation::NoteTabGone,
            Operation::Reconcile,
            Operation::NoteOrders,
            Operation::Resolve,
            Operation::Record,
            Operation::Halt,
            Operation::Resume,
        ]
        .into_iter()
        .flat_map(Self::around)
        // A stop answers with a failure, so what follows its commit is the next call's first step.
        .filter(|step| *step != Self::AfterCommit(Operation::Halt))
        .chain([
            Self::BeforeMouseDown,
            Self::BetweenMouseDownAndUp,
            Self::AfterMouseUp,
            Self::BeforeConfirmReply,
        ])
    }

    pub fn around(operation: Operation) -> [Self; 3] {
        [Self::BeforeCommit(operation), Self::InCommit(operation), Self::AfterCommit(operation)]
    }

    /// The faults that make sense here.
    pub fn faults(self) -> &'static [Fault] {
        match self {
            Self::InCommit(_) => &[
                Fault::Kill,
                Fault::PowerLoss,
                Fault::TornWrites,
                Fault::SyncFailedAndLost,
                Fault::SyncFailedButDurable,
                Fault::DiskFull,
                Fault::WitnessFailed,
            ],
            _ => &[Fault::Kill, Fault::PowerLoss, Fault::CallerDropped, Fault::LedgerRestart],
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}"))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}"))
    }
}
