//! One profile's worker as the supervisor keeps it: its queue, its restarts and its parking.

use std::sync::Arc;
use std::time::Duration;

use domain::{Code, Result};
use ipc::{WorkerState, WorkerStatus};
use profiles::Profile;
use ractor::{ActorCell, ActorRef};
use tokio::sync::{Semaphore, oneshot};

use super::QUEUE_DEPTH;
use super::restarts::Restarts;
use crate::worker::{self, Assignment, ProfileActor, ProfileWork, Task};

/// What stays of a worker across its restarts.
pub(super) struct ProfileSlot {
    assignment: Assignment,
    queue: Arc<Semaphore>,
    restarts: Restarts,
    life: Life,
}

enum Life {
    Running(ActorRef<worker::Message>),
    /// With the tasks that arrived meanwhile.
    Restarting(Vec<Task>),
    Parked(String),
}

impl ProfileSlot {
    pub async fn start(
        assignment: Assignment,
        supervisor: &ActorCell,
    ) -> Result<Self, ractor::SpawnErr> {
        let mut slot = Self {
            assignment,
            queue: Arc::new(Semaphore::new(QUEUE_DEPTH)),
            restarts: Restarts::default(),
            life: Life::Restarting(Vec::new()),
        };
        slot.spawn(supervisor).await?;
        Ok(slot)
    }

    /// Gives the pause before the restart, or `None` for a worker that is now parked.
    pub fn note_crash(&mut self, cause: &str) -> Option<Duration> {
        let pause = self.restarts.after_crash();
        if self.restarts.is_looping() {
            self.life =
                Life::Parked(format!("it keeps crashing ({})", domain::text::cut(cause, 200)));
            return None;
        }
        self.life = Life::Restarting(Vec::new());
        Some(pause)
    }

    pub async fn respawn(&mut self, supervisor: &ActorCell) -> Result<(), ractor::SpawnErr> {
        if matches!(self.life, Life::Restarting(_)) {
            self.spawn(supervisor).await?;
        }
        Ok(())
    }

    pub async fn unpark(&mut self, supervisor: &ActorCell) -> Result<(), ractor::SpawnErr> {
        if matches!(self.life, Life::Parked(_)) {
            self.restarts.forgive();
            self.spawn(supervisor).await?;
        }
        Ok(())
    }

    /// The worker stops once its queue is empty.
    pub fn end(self) {
        if let Life::Running(actor) = self.life {
            drop(actor.drain());
        }
    }

    /// Quick, since a worker opens nothing before its first message.
    async fn spawn(&mut self, supervisor: &ActorCell) -> Result<(), ractor::SpawnErr> {
        let (actor, _) =
            supervisor.spawn_linked(None, ProfileActor, self.assignment.clone()).await?;
        waypoint::enrol(self.assignment.id.as_str(), actor.get_cell());
        if let Life::Restarting(waiting) =
            std::mem::replace(&mut self.life, Life::Running(actor.clone()))
        {
            for task in waiting {
                drop(actor.cast(worker::Message::Do(Box::new(task))));
            }
        }
        Ok(())
    }

    pub fn enqueue(
        &mut self,
        profile: Profile,
        work: ProfileWork,
        reply: oneshot::Sender<Result<()>>,
    ) {
        let id = &self.assignment.id;
        let refusal = match (&mut self.life, Arc::clone(&self.queue).try_acquire_owned()) {
            (Life::Running(actor), Ok(place)) => {
                return drop(actor.cast(worker::Message::Do(Box::new(Task { profile, work, reply, place }))));
            }
            (Life::Restarting(waiting), Ok(place)) => return waiting.push(Task { profile, work, reply, place }),
            (Life::Parked(reason), _) => Code::WORKER_PARKED
                .because(format!("The worker of profile {id} is parked: {reason}. Run `shopsteward restart {id}` to try again."))
                .requiring("restart_worker"),
            (_, Err(_)) => Code::SERVICE_BUSY
                .because(format!("{QUEUE_DEPTH} operations already wait for profile {id}. Call again when they finish.")),
        };
        drop(reply.send(Err(refusal)));
    }

    pub fn is_run_by(&self, child: &ActorCell) -> bool {
        matches!(&self.life, Life::Running(actor) if actor.get_id() == child.get_id())
    }

    pub fn describe(&self, status: &mut WorkerStatus) {
        status.restarts = self.restarts.total();
        status.state = match &self.life {
            Life::Running(_) if self.queue.available_permits() == QUEUE_DEPTH => WorkerState::Idle,
            Life::Running(_) => WorkerState::Busy,
            Life::Restarting(_) => WorkerState::Restarting,
            Life::Parked(reason) => {
                status.reason = Some(reason.clone());
                WorkerState::Parked
            }
        };
    }
}
