//! The ledger actor, which owns the gate, and the handle that outlives its restarts.

use std::sync::Arc;
use std::time::Duration;

use domain::{Code, Result};
use ractor::{Actor, ActorProcessingErr, ActorRef};
use tokio::sync::{Semaphore, oneshot, watch};

use crate::{Gate, LedgerFailure};

const QUEUE_DEPTH: usize = 256;
/// Covers a restart of the actor; a transaction takes milliseconds.
const RESTART_PATIENCE: Duration = Duration::from_secs(10);

type Work = Box<dyn FnOnce(&mut Gate) + Send>;

pub struct LedgerActor;

impl Actor for LedgerActor {
    type Msg = Work;
    type State = Gate;
    type Arguments = (Gate, GateHandle);

    async fn pre_start(
        &self,
        myself: ActorRef<Work>,
        (gate, handle): Self::Arguments,
    ) -> Result<Gate, ActorProcessingErr> {
        handle.actor.send_replace(Some(myself));
        Ok(gate)
    }

    async fn handle(
        &self,
        _: ActorRef<Work>,
        work: Work,
        gate: &mut Gate,
    ) -> Result<(), ActorProcessingErr> {
        // With no await inside, a kill cannot cut a transaction in half.
        tokio::task::block_in_place(|| work(gate));
        Ok(())
    }
}

#[derive(Clone)]
pub struct GateHandle {
    actor: watch::Sender<Option<ActorRef<Work>>>,
    queue: Arc<Semaphore>,
}

impl Default for GateHandle {
    fn default() -> Self {
        Self { actor: watch::Sender::new(None), queue: Arc::new(Semaphore::new(QUEUE_DEPTH)) }
    }
}

impl GateHandle {
    /// Runs `work` in the ledger actor, unless the caller has given up by the time its turn comes.
    pub async fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Gate) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let place = Arc::clone(&self.queue).try_acquire_owned().map_err(|_| {
            Code::SERVICE_BUSY.because(format!(
                "{QUEUE_DEPTH} calls already wait for the ledger. Try again shortly."
            ))
        })?;
        let (reply, answer) = oneshot::channel();
        let message: Work = Box::new(move |gate| {
            let _place = place;
            if !reply.is_closed() {
                drop(reply.send(work(gate)));
            }
        });
        tokio::time::timeout(RESTART_PATIENCE, self.deliver(message))
            .await
            .map_err(|_| LedgerFailure::Restarted)?;
        answer.await.map_err(|_| LedgerFailure::Restarted)?
    }

    /// A message that a dead actor gives back was never run, so its successor may have it.
    async fn deliver(&self, mut message: Work) {
        let mut actors = self.actor.subscribe();
        loop {
            let actor = actors.borrow_and_update().clone();
            if let Some(actor) = actor {
                match actor.cast(message) {
                    Err(ractor::MessagingErr::SendErr(unsent)) => message = unsent,
                    _ => return,
                }
            }
            if actors.changed().await.is_err() {
                return;
            }
        }
    }
}
