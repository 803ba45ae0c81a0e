//! What the owner has decided, as stored.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use domain::{Currency, Money, Timestamp};
use serde::{Deserialize, Serialize};

use crate::ClockLog;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Policy {
    pub lock: Option<Lock>,
    pub limits: BTreeMap<Currency, Limit>,
    #[serde(default)]
    pub allowed: AllowLists,
    pub hold: Option<Hold>,
    pub halt: Option<Halt>,
    #[serde(default)]
    pub clock: ClockLog,
    /// Orders that the owner reported after a restore.
    pub declared_spending: Vec<Spend>,
    pub backed_up_at: Option<Timestamp>,
}

impl Default for Policy {
    fn default() -> Self {
        let western = Limit { per_order_minor: 25_000, per_day_minor: 50_000 };
        let roubles = Limit { per_order_minor: 5_000_000, per_day_minor: 10_000_000 };
        let limits = BTreeMap::from([
            (Currency::USD, western),
            (Currency::EUR, western),
            (Currency::GBP, western),
            (Currency::RUB, roubles),
        ]);
        Self {
            lock: None,
            limits,
            allowed: AllowLists::default(),
            hold: None,
            halt: None,
            clock: ClockLog::default(),
            declared_spending: Vec::new(),
            backed_up_at: None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AllowLists {
    /// Empty allows any store.
    pub stores: BTreeSet<String>,
    /// Real addresses, and the ids that a store's cart may name. Empty allows any checkout, and no id.
    pub addresses: BTreeSet<String>,
}

impl fmt::Display for AllowLists {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listed = |ids: &BTreeSet<String>, between: &str, nothing: &str| {
            let ids: Vec<&str> = ids.iter().map(String::as_str).collect();
            if ids.is_empty() { nothing.to_owned() } else { ids.join(between) }
        };
        write!(
            f,
            "stores: {}; addresses: {}",
            listed(&self.stores, ", ", "any"),
            listed(&self.addresses, " | ", "none listed")
        )
    }
}

/// The owner's passphrase and the failed tries at it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Lock {
    /// Argon2id, as a PHC string. With `keys` it lacks the output, which opens them.
    pub hash: String,
    /// `None` until an older release's lock is first used.
    pub keys: Option<Keys>,
    pub misses: u32,
    pub last_miss_at: Option<Timestamp>,
}

/// What lets anyone seal a secret that only the owner can open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Keys {
    pub public: [u8; 32],
    /// Its secret key and then any earlier one, sealed to the passphrase.
    pub secrets: String,
    /// Made from a hash that a backup of an older ledger may hold, so the next unlock replaces it.
    pub is_interim: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Limit {
    pub per_order_minor: u64,
    pub per_day_minor: u64,
}

/// Keeps the gate shut after a restore.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hold {
    /// What happened after this is not in the ledger. `None` when nothing was kept.
    pub backup_made_at: Option<Timestamp>,
    pub restored_at: Timestamp,
}

/// Stops every checkout after a button that should only have opened one has placed an order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Halt {
    pub at: Timestamp,
    /// The button's.
    pub caption: String,
    /// Those that were seen to appear.
    pub orders: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spend {
    pub at: Timestamp,
    pub amount: Money,
}
