//! Taking the outbox's messages to the owner's channels and desktop.

use std::sync::Arc;

use domain::{Cause, Timestamp, Words};
use notify::{ChannelId, Language, Message, Undelivered, desktop};

use super::notice::Notice;
use super::outbox::{Chance, Fate};
use super::store::Store;
use crate::Daemon;

/// Its name in the outbox. No channel's id has a space.
const DESKTOP: &str = "the desktop";
const TITLE: Words = Words::new("shopsteward", "shopsteward", "shopsteward 提醒");

enum Target {
    /// With its label.
    Channel(ChannelId, String),
    Desktop(Language),
}

impl Target {
    fn name(&self) -> &str {
        match self {
            Self::Channel(id, _) => id.as_str(),
            Self::Desktop(_) => DESKTOP,
        }
    }
}

impl Daemon {
    /// Starts each message that can go now. One slow channel holds up no other.
    pub(super) fn deliver(
        self: &Arc<Self>,
        store: &mut Store,
        now: Timestamp,
        is_more_coming: bool,
    ) {
        if !store.book.outbox.has_work(now) {
            return;
        }
        // Their places are kept until the vault can be listed again.
        let Ok(channels) = self.notifier.channels() else { return };
        let language = (store.book.language)
            .or_else(|| channels.iter().find_map(|channel| channel.language))
            .or_else(|| std::env::var("LANG").ok()?.parse().ok());
        let channels =
            channels.into_iter().map(|it| (Target::Channel(it.id, it.label), it.failure.is_none()));
        let targets: Vec<_> =
            channels.chain([(Target::Desktop(language.unwrap_or(Language::En)), true)]).collect();
        let names: Vec<_> = targets.iter().map(|(target, _)| target.name()).collect();
        store.book.outbox.set_channels(&names, now);

        let take = |(target, is_mended): (Target, bool)| {
            let chance = Chance { now, is_more_coming, is_mended };
            let lines = store.book.outbox.take(target.name(), chance)?;
            Some((target, Message { title: TITLE, lines }))
        };
        let messages: Vec<_> = targets.into_iter().filter_map(take).collect();
        if !messages.is_empty() {
            store.save(now);
        }
        for (target, message) in messages {
            // Among the callers, so that a daemon that is asked to end waits a moment for it.
            self.callers.spawn(Arc::clone(self).send_message(target, message));
        }
    }

    async fn send_message(self: Arc<Self>, target: Target, message: Message) {
        let failure = match &target {
            Target::Channel(id, label) => {
                self.notifier.send(id, &message).await.err().map(|why| (label, why))
            }
            // It is not tried again: a machine may have no screen.
            Target::Desktop(language) => {
                let display = self.display.lock().clone();
                let shown = desktop::show(display.as_ref(), *language, &message).await;
                *self.watches.not_shown.lock() = shown.err();
                None
            }
        };
        let fate = match failure {
            None => Fate::Arrived,
            Some((_, Undelivered::Unanswered)) => Fate::Unknown,
            Some((_, why)) => Fate::Failed(why.retry_after().and_then(|wait| wait.try_into().ok())),
        };
        tokio::task::block_in_place(|| {
            let (mut store, now) = (self.watches.store.lock(), Timestamp::now());
            let is_down = store.book.outbox.settle(target.name(), fate, now);
            // Its members hear only silence, so the other channels and the desktop are told.
            let news = failure.filter(|(_, why)| is_down && *why != Undelivered::NoSuchChannel);
            let news = news.map(|(label, why)| Notice::undelivered(label, &why.owner_words()));
            store.book.outbox.extend(news, now);
            store.save(now);
        });
        self.watches.changed.notify_one();
    }
}
