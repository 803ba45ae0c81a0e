//! What can be done to the product.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    Panic,
    KillWorker,
    KillPageActors,
    KillLedgerActor,
    CrashRenderers,
    KillChrome,
    KillKeeper,
    KillDaemon,
    KillServe,
    /// The daemon dies while Chrome is stopped, so what was sent to Chrome lands after our death.
    KillDaemonBehindFrozenChrome,
    FreezeChrome,
    CancelCall,
    ShopDropsReply,
    ShopDelaysReply,
}

impl Fault {
    pub const ALL: [Self; 14] = [
        Self::Panic,
        Self::KillWorker,
        Self::KillPageActors,
        Self::KillLedgerActor,
        Self::CrashRenderers,
        Self::KillChrome,
        Self::KillKeeper,
        Self::KillDaemon,
        Self::KillServe,
        Self::KillDaemonBehindFrozenChrome,
        Self::FreezeChrome,
        Self::CancelCall,
        Self::ShopDropsReply,
        Self::ShopDelaysReply,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Panic => "panic",
            Self::KillWorker => "worker-kill",
            Self::KillPageActors => "page-actor-kill",
            Self::KillLedgerActor => "ledger-actor-kill",
            Self::CrashRenderers => "renderer-crash",
            Self::KillChrome => "chrome-sigkill",
            Self::KillKeeper => "keeper-sigkill",
            Self::KillDaemon => "daemon-sigkill",
            Self::KillServe => "serve-sigkill",
            Self::KillDaemonBehindFrozenChrome => "chrome-sigstop-daemon-sigkill",
            Self::FreezeChrome => "chrome-sigstop",
            Self::CancelCall => "client-cancel",
            Self::ShopDropsReply => "shop-drops-reply",
            Self::ShopDelaysReply => "shop-delays-reply",
        }
    }

    pub fn kills_a_process(self) -> bool {
        (Self::CrashRenderers..=Self::KillDaemonBehindFrozenChrome).contains(&self)
    }
}
