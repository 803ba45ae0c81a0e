//! What became of a channel's latest messages. It holds none of their text.

use domain::{Cause, Timestamp, Words};
use platform::stored::Stored;
use serde::{Deserialize, Serialize};

use crate::Undelivered;

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct History {
    pub delivered_at: Option<Timestamp>,
    /// Until the next delivery.
    pub failure: Option<(Timestamp, Undelivered)>,
    /// The digest of a message that stopped halfway, and how many of its parts arrived.
    pub unfinished: Option<(String, usize)>,
}

impl Stored for History {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LastFailure {
    pub at: Timestamp,
    pub cause: Undelivered,
    pub words: Words,
}

impl History {
    pub fn last_failure(&self) -> Option<LastFailure> {
        self.failure.map(|(at, cause)| LastFailure { at, cause, words: cause.owner_words() })
    }

    /// What is left of a pause that the service asked for. A clock that was set back ends it.
    pub fn seconds_to_wait(&self, now: Timestamp) -> Option<u64> {
        let (since, Undelivered::TooFast { seconds }) = self.failure? else { return None };
        let waited = u64::try_from(now.as_second() - since.as_second()).ok()?;
        seconds.checked_sub(waited).filter(|left| *left > 0)
    }
}
