//! The ledger actor, which owns the gate, and the handle that outlives its restarts.

use std::sync::Arc;
use std::time::Duration;

use domain::{Code, Result};
use platform::Mailbox;
use ractor::{Actor, ActorProcessingErr, ActorRef};
use tokio::sync::oneshot;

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
        handle.0.deliver_to(myself);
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

#[derive(Clone, Default)]
pub struct GateHandle(Arc<Mailbox<Work, QUEUE_DEPTH>>);

impl GateHandle {
    /// Runs `work` in the ledger actor, unless the caller has given up by the time its turn comes.
    pub async fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Gate) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let place = self.0.take_place().ok_or_else(|| {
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
        tokio::time::timeout(RESTART_PATIENCE, self.0.send(message))
            .await
            .map_err(|_| LedgerFailure::Restarted)?;
        answer.await.map_err(|_| LedgerFailure::Restarted)?
    }
}
