//! One home's channels: keeping them, and sending to them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use domain::{Failure, Result, Timestamp};
use governor::DefaultDirectRateLimiter;
use parking_lot::Mutex;
use platform::stored::Stored;
use platform::{Home, files};
use serde::{Deserialize, Serialize};
use vault::{ChannelId, Endpoint, Vault};

use crate::history::History;
use crate::message::Part;
use crate::service::{self, Details};
use crate::{BadDraft, Draft, Language, LastFailure, Message, Service, Undelivered, receipt};

const MAX_CHANNELS: usize = 20;

/// Held for a whole message, so that the parts of two never mix.
type Turn = Arc<tokio::sync::Mutex<DefaultDirectRateLimiter>>;

/// Making one touches no file. Clones share each channel's pace.
#[derive(Clone)]
pub struct Notifier {
    vault: Vault,
    folder: PathBuf,
    turns: Arc<Mutex<HashMap<ChannelId, Turn>>>,
}

/// All that can be known of a channel without revealing where it leads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Channel {
    pub id: ChannelId,
    pub label: String,
    /// `None`, like the language, when the channel cannot be opened.
    pub service: Option<Service>,
    pub language: Option<Language>,
    pub is_signed: bool,
    pub delivered_at: Option<Timestamp>,
    /// `None` once a later message has arrived.
    pub failure: Option<LastFailure>,
}

impl Notifier {
    pub fn new(home: &Home, vault: Vault) -> Self {
        Self { vault, folder: home.state_dir().join("deliveries"), turns: Arc::default() }
    }

    /// One that cannot be opened is listed too, with that as its failure.
    pub fn channels(&self) -> Result<Vec<Channel>> {
        Ok(self.vault.channels()?.into_iter().map(|id| self.describe(id)).collect())
    }

    /// Only for the owner. An address that is there already keeps its id and gets the new settings.
    pub fn add(&self, draft: &Draft) -> Result<Channel> {
        let new = draft.read()?;
        let (ids, details) = (self.vault.channels()?, new.details());
        let is_same = |id: &&ChannelId| {
            self.open(id).is_ok_and(|(old, _)| {
                old.has_address_of(&new) && old.details().chat == details.chat
            })
        };
        let id = match ids.iter().find(is_same) {
            Some(id) => id.clone(),
            None if ids.len() >= MAX_CHANNELS => return Err(BadDraft::TooMany(MAX_CHANNELS).into()),
            None => {
                let [a, b, c] = platform::random()?;
                let id = format!("{}-{a:02x}{b:02x}{c:02x}", details.service.title().en);
                id.parse().map_err(Failure::internal)?
            }
        };
        self.vault.seal_channel(&id, &new)?;
        // The new settings have not failed yet, but a pause that the service asked for still holds.
        if let Ok((_, history)) = self.open(&id)
            && history.seconds_to_wait(Timestamp::now()).is_none()
        {
            self.keep(&id, &History { failure: None, ..history });
        }
        Ok(self.describe(id))
    }

    /// Only for the owner.
    pub fn remove(&self, id: &ChannelId) -> Result<()> {
        if !self.vault.forget_channel(id)? {
            return Err(Undelivered::NoSuchChannel.into());
        }
        self.turns.lock().remove(id);
        drop(std::fs::remove_file(self.history_file(id)));
        Ok(())
    }

    pub async fn send_test(&self, id: &ChannelId) -> Result<Channel> {
        self.send(id, &Message::test()).await?;
        Ok(self.describe(id.clone()))
    }

    /// Tries once, and may wait some seconds for the channel's pace. A long message goes in parts;
    /// if it fails halfway and is sent again, the parts that arrived are not repeated.
    pub async fn send(&self, id: &ChannelId, message: &Message) -> Result<(), Undelivered> {
        let quota = self.open(id)?.0.details().service.quota();
        let new_turn = || Arc::new(DefaultDirectRateLimiter::direct(quota).into());
        let turn = Arc::clone(self.turns.lock().entry(id.clone()).or_insert_with(new_turn));
        let pace = turn.lock().await;

        // Read again, since whoever had the turn has changed the history.
        let (endpoint, mut history) = self.open(id)?;
        if let Some(seconds) = history.seconds_to_wait(Timestamp::now()) {
            return Err(Undelivered::TooFast { seconds });
        }
        let Details { service, language, keyword, .. } = endpoint.details();
        let parts = message.parts(*language, keyword, service.max_bytes());
        let whole: String = parts.iter().map(Part::text).collect();
        let digest = blake3::hash(whole.as_bytes()).to_string();
        let earlier = history.unfinished.as_ref().filter(|(earlier, _)| *earlier == digest);
        let arrived = earlier.map_or(0, |(_, arrived)| *arrived);
        for (number, part) in (1..).zip(&parts).skip(arrived) {
            pace.until_ready().await;
            let outcome = post(&endpoint, part).await;
            match outcome {
                Ok(()) if number < parts.len() => {
                    history.unfinished = Some((digest.clone(), number));
                }
                Ok(()) => {
                    (history.delivered_at, history.failure) = (Some(Timestamp::now()), None);
                    history.unfinished.take_if(|(earlier, _)| *earlier == digest);
                }
                Err(cause) => {
                    tracing::warn!(channel = %id, ?cause, "a message was not delivered");
                    history.failure = Some((Timestamp::now(), cause));
                }
            }
            self.keep(id, &history);
            outcome?;
        }
        Ok(())
    }

    fn describe(&self, id: ChannelId) -> Channel {
        let (endpoint, history) = match self.open(&id) {
            Ok((endpoint, history)) => (Some(endpoint), history),
            Err(cause) => {
                (None, History { failure: Some((Timestamp::now(), cause)), ..History::default() })
            }
        };
        let details = endpoint.as_ref().map(Endpoint::details);
        Channel {
            label: details.map_or_else(|| id.to_string(), |it| it.label.clone()),
            id,
            service: details.map(|it| it.service),
            language: details.map(|it| it.language),
            is_signed: endpoint.as_ref().is_some_and(Endpoint::has_secret),
            delivered_at: history.delivered_at,
            failure: history.last_failure(),
        }
    }

    fn open(&self, id: &ChannelId) -> Result<(Endpoint<Details>, History), Undelivered> {
        let endpoint = self.vault.channel(id).map_err(|_| Undelivered::Unreadable)?;
        let history = History::load_if_sound(&self.history_file(id));
        let history = history.map_err(|_| Undelivered::Unreadable)?.unwrap_or_default();
        Ok((endpoint.ok_or(Undelivered::NoSuchChannel)?, history))
    }

    /// A full disk must not make a delivered message look undelivered.
    fn keep(&self, id: &ChannelId, history: &History) {
        let saved =
            files::create_folder(&self.folder).and_then(|()| history.save(&self.history_file(id)));
        if let Err(failure) = saved {
            tracing::warn!(channel = %id, code = %failure.code, "could not record a delivery");
        }
    }

    fn history_file(&self, id: &ChannelId) -> PathBuf {
        self.folder.join(format!("{id}.json"))
    }
}

async fn post(endpoint: &Endpoint<Details>, part: &Part) -> Result<(), Undelivered> {
    let answer = endpoint.post(service::request(endpoint, part, Timestamp::now())).await?;
    receipt::judge(endpoint.details().service, &answer)
}
