//! The store actors. Each has one store's connection and runs whole operations one at a time.

use std::sync::Arc;
use std::time::Duration;

use domain::{Code, Result};
use ipc::{StoreWorkerStatus, WorkerState};
use ractor::{Actor, ActorCell, ActorProcessingErr, ActorRef};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tokio::time::Instant;
use tool::StoreOperation;
use web::Session;

use super::restarts::{Restarts, WINDOW};
use super::{Message, QUEUE_DEPTH, Supervisor};

impl Supervisor {
    /// Resolves when the store's actor has run the operation. Dropping the future cancels it.
    pub async fn run_on_store(
        &self,
        store: String,
        deadline: Duration,
        operation: StoreOperation,
    ) -> Result<()> {
        let (reply, answer) = oneshot::channel();
        self.send(Message::RouteToStore(store, StoreTask { operation, reply }))?;
        let answer = tokio::time::timeout(deadline, answer).await.map_err(|_| {
            Code::TIMEOUT
                .because(format!("The store did not answer within {} s.", deadline.as_secs()))
        })?;
        answer.map_err(|_| {
            Code::WORKER_CRASHED
                .because("The store's worker crashed during this call. A read is safe to repeat.")
        })?
    }
}

pub(super) struct StoreTask {
    operation: StoreOperation,
    reply: oneshot::Sender<Result<()>>,
}

/// What stays of a store's actor across its restarts, so that a crash does not forget a block.
pub(super) struct StoreSlot {
    session: Session,
    queue: Arc<Semaphore>,
    restarts: Restarts,
    rests_until: Instant,
    actor: Option<ActorRef<(StoreTask, OwnedSemaphorePermit)>>,
}

impl Default for StoreSlot {
    fn default() -> Self {
        Self {
            session: Session::default(),
            queue: Arc::new(Semaphore::new(QUEUE_DEPTH)),
            restarts: Restarts::default(),
            rests_until: Instant::now(),
            actor: None,
        }
    }
}

impl StoreSlot {
    /// Starts the actor if none runs.
    pub async fn enqueue(
        &mut self,
        task: StoreTask,
        supervisor: &ActorCell,
    ) -> Result<(), ractor::SpawnErr> {
        if self.is_parked() {
            let refusal = "The store's worker keeps crashing, and rests for a minute.";
            drop(task.reply.send(Err(Code::WORKER_PARKED.because(refusal))));
            return Ok(());
        }
        let Ok(place) = Arc::clone(&self.queue).try_acquire_owned() else {
            let refusal = format!("{QUEUE_DEPTH} operations already wait for this store.");
            drop(task.reply.send(Err(Code::SERVICE_BUSY.because(refusal))));
            return Ok(());
        };
        if self.actor.is_none() {
            let start = (self.session.clone(), self.rests_until);
            let (actor, _) = supervisor.spawn_linked(None, StoreActor, start).await?;
            self.actor = Some(actor);
        }
        drop(self.actor.as_ref().map(|actor| actor.cast((task, place))));
        Ok(())
    }

    pub fn is_run_by(&self, child: &ActorCell) -> bool {
        self.actor.as_ref().is_some_and(|actor| actor.get_id() == child.get_id())
    }

    pub fn note_crash(&mut self) {
        let pause = self.restarts.after_crash();
        self.rests_until = Instant::now() + if self.restarts.is_looping() { WINDOW } else { pause };
        self.actor = None;
    }

    pub fn health(&self, store: &str) -> StoreWorkerStatus {
        let state = match self.actor {
            _ if self.is_parked() => WorkerState::Parked,
            None => WorkerState::Stopped,
            Some(_) if self.queue.available_permits() == QUEUE_DEPTH => WorkerState::Idle,
            Some(_) => WorkerState::Busy,
        };
        StoreWorkerStatus { store: store.to_owned(), state, restarts: self.restarts.total() }
    }

    fn is_parked(&self) -> bool {
        self.restarts.is_looping() && Instant::now() < self.rests_until
    }
}

struct StoreActor;

impl Actor for StoreActor {
    type Msg = (StoreTask, OwnedSemaphorePermit);
    /// With the time before which it does nothing.
    type State = (Session, Instant);
    type Arguments = Self::State;

    async fn pre_start(
        &self,
        _: ActorRef<Self::Msg>,
        start: Self::State,
    ) -> Result<Self::State, ActorProcessingErr> {
        Ok(start)
    }

    async fn handle(
        &self,
        _: ActorRef<Self::Msg>,
        (StoreTask { operation, mut reply }, _place): Self::Msg,
        (session, rests_until): &mut Self::State,
    ) -> Result<(), ActorProcessingErr> {
        tokio::time::sleep_until(*rests_until).await;
        tokio::select! {
            biased;
            () = reply.closed() => {}
            () = operation(session.clone()) => drop(reply.send(Ok(()))),
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use gate::GateHandle;
    use model::ModelHandle;
    use platform::Home;
    use profiles::Profiles;

    use super::*;

    #[tokio::test(flavor = "multi_thread")]
    async fn one_stores_crashes_and_hangs_stay_with_it() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path()).unwrap();
        let (profiles, gate) = (Profiles::new(home.clone()), GateHandle::default());
        let toolsets = crate::toolsets(Vec::new());
        let guard = crate::guard::Guard::new(&home, toolsets).unwrap();
        let supervisor =
            Supervisor::start(&home, toolsets, &profiles, &guard, &gate, &ModelHandle::default())
                .await
                .unwrap();
        let run = async |store: &str, deadline, operation: StoreOperation| {
            let outcome = supervisor.run_on_store(store.to_owned(), deadline, operation).await;
            outcome.map_err(|failure| failure.code)
        };
        let long = Duration::from_mins(1);

        let hang = Box::new(|_| std::future::pending().boxed());
        assert_eq!(run("slow", Duration::from_millis(20), hang).await, Err(Code::TIMEOUT));
        let mut crashes = 0;
        let refusal = loop {
            match run("bad", long, Box::new(|_| async { panic!("a bug") }.boxed())).await {
                Err(code) if code == Code::WORKER_CRASHED && crashes < 1000 => crashes += 1,
                other => break other,
            }
        };

        assert!(crashes >= 5 && refusal == Err(Code::WORKER_PARKED), "{crashes}: {refusal:?}");
        assert_eq!(run("slow", long, Box::new(|_| async {}.boxed())).await, Ok(()));

        let [bad, slow] = &supervisor.status(Vec::new()).await.unwrap().store_workers[..] else {
            panic!("not two")
        };
        assert_eq!((&*bad.store, bad.state, bad.restarts), ("bad", WorkerState::Parked, 5));
        assert_eq!((&*slow.store, slow.restarts), ("slow", 0));
    }
}
