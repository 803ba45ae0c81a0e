//! A bounded queue for an actor, which outlives the actor's restarts.

use std::sync::Arc;

use ractor::{ActorRef, MessagingErr};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};

pub struct Mailbox<Message, const DEPTH: usize> {
    actor: watch::Sender<Option<ActorRef<Message>>>,
    places: Arc<Semaphore>,
}

impl<Message, const DEPTH: usize> Default for Mailbox<Message, DEPTH> {
    fn default() -> Self {
        Self { actor: watch::Sender::new(None), places: Arc::new(Semaphore::new(DEPTH)) }
    }
}

impl<Message: ractor::Message, const DEPTH: usize> Mailbox<Message, DEPTH> {
    pub fn deliver_to(&self, actor: ActorRef<Message>) {
        self.actor.send_replace(Some(actor));
    }

    /// `None` when the queue is full. A message carries its place until it has been handled.
    pub fn take_place(&self) -> Option<OwnedSemaphorePermit> {
        Arc::clone(&self.places).try_acquire_owned().ok()
    }

    /// A message that a dead actor gives back was never run, so its successor may have it.
    pub async fn send(&self, mut message: Message) {
        let mut actors = self.actor.subscribe();
        loop {
            let actor = actors.borrow_and_update().clone();
            if let Some(actor) = actor {
                let Err(MessagingErr::SendErr(unsent)) = actor.cast(message) else { return };
                message = unsent;
            }
            if actors.changed().await.is_err() {
                return;
            }
        }
    }
}
