//! The record that a new selection may have been saved.
//!
//! Creating is the one reversible change that a repeat would double, and the index can lag. So a
//! receipt is written before the click, and bars that name until the list is seen, or until a whole
//! index still lacks it after the settling time.

use domain::{AccountId, Digest, Result, Timestamp};
use gate::Record;
use serde::{Deserialize, Serialize};
use tool::Context;

use crate::codes::lists::LIST_ATTEMPT_UNRESOLVED;
use crate::flows::older_files;

/// By account, not by profile: two profiles can be signed in to one.
pub struct Receipt<'a> {
    context: &'a Context,
    key: String,
    /// When an earlier save was sent, if it had not had its time to show when this was opened.
    unsettled: Option<Timestamp>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SentList {
    pub sent_at: Timestamp,
}

impl Record for SentList {
    const KIND: &str = "ozon-list";
}

impl<'a> Receipt<'a> {
    /// Call it before the index is read.
    pub async fn open(context: &'a Context, account: &AccountId, name: &str) -> Result<Self> {
        older_files::take_in_receipts(context).await?;
        let digest = Digest::of(format!("ozon collection {account} {name}").as_bytes());
        let (gate, key) = (&context.gate, digest.as_str()[..32].to_owned());
        let earlier = gate.records::<SentList>().await?.into_iter().find(|(it, _)| *it == key);
        let unsettled = match earlier {
            Some((_, it)) if !gate.has_settled_since(it.sent_at).await? => Some(it.sent_at),
            _ => None,
        };
        Ok(Self { context, key, unsettled })
    }

    /// Call it when a whole index lacks the name.
    pub async fn check_settled(&self) -> Result<()> {
        let Some(sent_at) = self.unsettled else { return self.clear().await };
        let time = i64::from(self.context.settings.gate.settling_seconds);
        let seconds_left = (time - Timestamp::now().duration_since(sent_at).as_secs()).max(1);
        Err(LIST_ATTEMPT_UNRESOLVED.because(format!(
            "An earlier save of this list may have gone through, and Ozon does not list it yet. \
             Nothing was pressed. If it is still absent in {seconds_left} s, this call will create it."
        )))
    }

    pub async fn write(&self) -> Result<()> {
        self.context.gate.keep(&self.key, SentList { sent_at: Timestamp::now() }).await
    }

    pub async fn clear(&self) -> Result<()> {
        self.context.gate.forget::<SentList>(&self.key).await
    }
}
