//! The supervisor actor. It routes and restarts, and never waits for a worker.

mod profile;
mod restarts;
mod store;

use std::collections::{BTreeMap, HashMap};

use browser::{Chrome, Limiter, Pacer};
use domain::{Code, Failure, ProfileId, Result, Site};
use gate::{GateHandle, LedgerActor};
use ipc::{Status, WorkerStatus};
use model::{ModelActor, ModelHandle};
use platform::Home;
use platform::process::ProcessTable;
use profiles::{Profile, Profiles};
use ractor::{Actor, ActorCell, ActorId, ActorProcessingErr, ActorRef, SupervisionEvent};
use tokio::sync::oneshot;
use tool::Toolsets;

use self::profile::ProfileSlot;
use self::restarts::Restarts;
use self::store::{StoreSlot, StoreTask};
use crate::guard::Guard;
use crate::worker::chrome_cap::ChromeCap;
use crate::worker::{Assignment, ProfileWork};

/// The running operation and those that wait behind it, for one profile or store.
const QUEUE_DEPTH: usize = 32;

pub(crate) struct Supervisor(ActorRef<Message>);

impl Supervisor {
    pub async fn start(
        home: &Home,
        toolsets: Toolsets,
        profiles: &Profiles,
        guard: &Guard,
        gate: &GateHandle,
        model: &ModelHandle,
    ) -> Result<Self> {
        let tree = Tree {
            guard: guard.clone(),
            home: home.clone(),
            toolsets,
            profiles: profiles.clone(),
            gate: gate.clone(),
            model: model.clone(),
            services: HashMap::new(),
            slots: BTreeMap::new(),
            sites: HashMap::new(),
            stores: BTreeMap::new(),
        };
        let (actor, _) =
            Actor::spawn(None, SupervisorActor, tree).await.map_err(Failure::internal)?;
        Ok(Self(actor))
    }

    /// Resolves when the profile's actor has done the work. Dropping the future cancels it.
    pub async fn route(&self, profile: Profile, work: ProfileWork) -> Result<()> {
        let id = profile.id.clone();
        let (reply, answer) = oneshot::channel();
        self.send(Message::Route(Box::new((profile, work)), reply))?;
        answer.await.map_err(|_| {
            Code::WORKER_CRASHED.because(format!(
                "The worker of profile {id} crashed during this call and is being restarted. A read \
                 is safe to repeat. After a confirm, ask for that plan's status."
            ))
        })?
    }

    /// Adds what the actors are doing to the profiles' own status.
    pub async fn status(&self, profiles: Vec<WorkerStatus>) -> Result<Status> {
        let (reply, answer) = oneshot::channel();
        self.send(Message::Status(profiles, reply))?;
        answer.await.map_err(Failure::internal)
    }

    pub fn restart(&self, profile: ProfileId) -> Result<()> {
        self.send(Message::Unpark(profile))
    }

    /// Ends a removed profile's worker, once it has refused what still waits in its queue.
    pub fn forget(&self, profile: ProfileId) -> Result<()> {
        self.send(Message::Forget(profile))
    }

    pub async fn ended(&self) {
        drop(self.0.wait(None).await);
    }

    /// Stops every actor. The Chromes go on.
    pub async fn stop(&self) {
        self.0.stop_children_and_wait(None, Some(crate::FAREWELL_PATIENCE)).await;
        self.0.stop(None);
    }

    fn send(&self, message: Message) -> Result<()> {
        self.0.cast(message).map_err(|_| crate::stopping())
    }
}

enum Message {
    Route(Box<(Profile, ProfileWork)>, oneshot::Sender<Result<()>>),
    RouteToStore(String, StoreTask),
    Status(Vec<WorkerStatus>, oneshot::Sender<Status>),
    Unpark(ProfileId),
    Forget(ProfileId),
    RespawnWorker(ProfileId),
    RespawnService(Service, Restarts),
}

/// Never parked: the ledger holds no outside data that could keep crashing it, and a request that
/// crashes the model's actor is not sent again.
#[derive(Clone, Copy, Debug)]
enum Service {
    Ledger,
    Model,
}

struct Tree {
    home: Home,
    toolsets: Toolsets,
    guard: Guard,
    profiles: Profiles,
    gate: GateHandle,
    model: ModelHandle,
    services: HashMap<ActorId, (Service, Restarts)>,
    slots: BTreeMap<ProfileId, ProfileSlot>,
    sites: HashMap<Site, (Limiter, ChromeCap)>,
    stores: BTreeMap<String, StoreSlot>,
}

struct SupervisorActor;

impl Actor for SupervisorActor {
    type Msg = Message;
    type State = Tree;
    type Arguments = Tree;

    async fn pre_start(
        &self,
        myself: ActorRef<Message>,
        mut tree: Tree,
    ) -> Result<Tree, ActorProcessingErr> {
        tree.spawn(Service::Ledger, Restarts::default(), &myself).await?;
        tree.spawn(Service::Model, Restarts::default(), &myself).await?;
        // A Chrome that outlived the last daemon must count towards the cap, and close when idle.
        let processes = ProcessTable::now();
        for profile in tree.profiles.list().unwrap_or_default() {
            if Chrome::running_on(&tree.home.profile_dir(&profile.id), &processes).is_some() {
                tree.slot(&profile, &myself).await?;
            }
        }
        Ok(tree)
    }

    async fn handle(
        &self,
        myself: ActorRef<Message>,
        message: Message,
        tree: &mut Tree,
    ) -> Result<(), ActorProcessingErr> {
        match message {
            Message::Route(request, reply) => {
                let (profile, work) = *request;
                tree.slot(&profile, &myself).await?.enqueue(profile, work, reply);
            }
            Message::RouteToStore(id, task) => {
                tree.stores.entry(id).or_default().enqueue(task, &myself).await?;
            }
            Message::Status(mut workers, reply) => {
                for worker in &mut workers {
                    if let Some(slot) = tree.slots.get(&worker.profile_id) {
                        slot.describe(worker);
                    }
                }
                let store_workers = tree.stores.iter().map(|(id, slot)| slot.health(id)).collect();
                drop(reply.send(Status { daemon: None, workers, store_workers }));
            }
            Message::Unpark(id) => {
                if let Some(slot) = tree.slots.get_mut(&id) {
                    slot.unpark(&myself).await?;
                }
            }
            Message::Forget(id) => {
                if let Some(slot) = tree.slots.remove(&id) {
                    slot.end();
                }
            }
            Message::RespawnWorker(id) => {
                if let Some(slot) = tree.slots.get_mut(&id) {
                    slot.respawn(&myself).await?;
                }
            }
            Message::RespawnService(service, restarts) => {
                tree.spawn(service, restarts, &myself).await?;
            }
        }
        Ok(())
    }

    async fn handle_supervisor_evt(
        &self,
        myself: ActorRef<Message>,
        event: SupervisionEvent,
        tree: &mut Tree,
    ) -> Result<(), ActorProcessingErr> {
        let (child, cause) = match event {
            SupervisionEvent::ActorFailed(child, error) => (child, error.to_string()),
            SupervisionEvent::ActorTerminated(child, _, Some(reason)) => (child, reason),
            _ => return Ok(()),
        };
        if let Some((service, mut restarts)) = tree.services.remove(&child.get_id()) {
            tracing::error!(?service, "an actor died");
            myself.send_after(restarts.after_crash(), move || {
                Message::RespawnService(service, restarts)
            });
        } else if let Some(slot) = tree.stores.values_mut().find(|slot| slot.is_run_by(&child)) {
            tracing::error!("a store's worker died");
            slot.note_crash();
        } else if let Some((id, slot)) =
            tree.slots.iter_mut().find(|(_, slot)| slot.is_run_by(&child))
        {
            tracing::error!(profile = %id, "a worker died");
            if let Some(pause) = slot.note_crash(&cause) {
                let id = id.clone();
                myself.send_after(pause, || Message::RespawnWorker(id));
            }
        }
        Ok(())
    }
}

impl Tree {
    async fn spawn(
        &mut self,
        service: Service,
        restarts: Restarts,
        supervisor: &ActorCell,
    ) -> Result<(), ractor::SpawnErr> {
        let actor = match service {
            Service::Ledger => {
                let start = (self.guard.gate(), self.gate.clone());
                let (actor, _) = supervisor.spawn_linked(None, LedgerActor, start).await?;
                waypoint::enrol("ledger", actor.get_cell());
                actor.get_id()
            }
            Service::Model => {
                supervisor.spawn_linked(None, ModelActor, self.model.clone()).await?.0.get_id()
            }
        };
        self.services.insert(actor, (service, restarts));
        Ok(())
    }

    async fn slot(
        &mut self,
        profile: &Profile,
        supervisor: &ActorCell,
    ) -> Result<&mut ProfileSlot, ractor::SpawnErr> {
        use std::collections::btree_map::Entry;

        let vacant = match self.slots.entry(profile.id.clone()) {
            Entry::Occupied(slot) => return Ok(slot.into_mut()),
            Entry::Vacant(vacant) => vacant,
        };
        let (site_limiter, cap) = self.sites.entry(profile.site).or_default().clone();
        let assignment = Assignment {
            home: self.home.clone(),
            toolsets: self.toolsets,
            profiles: self.profiles.clone(),
            id: profile.id.clone(),
            site: profile.site,
            pacer: Pacer { profile: Limiter::default(), site: site_limiter },
            cap,
        };
        Ok(vacant.insert(ProfileSlot::start(assignment, supervisor).await?))
    }
}
