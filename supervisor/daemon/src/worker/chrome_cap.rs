//! The cap on one site's open Chromes. Each open Chrome holds a slot.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use ractor::{ActorId, ActorRef};

use super::Message;

#[derive(Clone, Default)]
pub(crate) struct ChromeCap(Arc<Mutex<Room>>);

/// By actor, not by profile: a crashed worker's slot can be dropped after its successor took one.
#[derive(Default)]
struct Room {
    holders: HashMap<ActorId, Holder>,
    /// First come, first served, or a busy shop would take back each slot that it gives up.
    line: VecDeque<ActorId>,
    /// As the latest call's settings had it.
    max_open: usize,
}

struct Holder {
    worker: ActorRef<Message>,
    idle: Option<Idle>,
    is_leaving: bool,
}

/// Ordered by who should leave first: a window that waits for the owner goes last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Idle {
    pub needs_owner: bool,
    pub since: Instant,
}

impl ChromeCap {
    /// Waits for one of `max_open` slots, asking an idle worker to close its Chrome if none is free.
    pub async fn take(&self, worker: &ActorRef<Message>, max_open: usize) -> ChromeSlot {
        // Made first, so that a caller who gives up also leaves the line.
        let slot = ChromeSlot { cap: self.clone(), worker: worker.get_id() };
        self.0.lock().join_line(slot.worker, max_open);
        while !self.0.lock().admit(worker) {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        slot
    }

    /// A slot for a Chrome that is open already, whatever the cap.
    pub fn keep(&self, worker: &ActorRef<Message>) -> ChromeSlot {
        self.0.lock().add_holder(worker);
        ChromeSlot { cap: self.clone(), worker: worker.get_id() }
    }
}

impl Room {
    fn join_line(&mut self, worker: ActorId, max_open: usize) {
        self.line.push_back(worker);
        self.max_open = max_open;
    }

    fn admit(&mut self, worker: &ActorRef<Message>) -> bool {
        let ahead = self.line.iter().take_while(|id| **id != worker.get_id()).count();
        if self.holders.len() + ahead >= self.max_open {
            self.make_room();
            return false;
        }
        self.line.remove(ahead);
        self.add_holder(worker);
        true
    }

    fn add_holder(&mut self, worker: &ActorRef<Message>) {
        let holder = Holder { worker: worker.clone(), idle: None, is_leaving: false };
        self.holders.insert(worker.get_id(), holder);
    }

    /// Asks one idle worker to leave, unless enough are leaving already.
    fn make_room(&mut self) {
        let max_open = self.max_open;
        let staying = self.holders.values().filter(|holder| !holder.is_leaving).count();
        if self.line.is_empty() || staying + self.line.len() <= max_open {
            return;
        }
        let idle = self.holders.values_mut().filter(|holder| !holder.is_leaving);
        let idle: Vec<_> = idle.filter_map(|holder| Some((holder.idle?, holder))).collect();
        // The owner may be signing in there, so such windows may keep up to half of the cap.
        let are_spared = idle.iter().filter(|(idle, _)| idle.needs_owner).count() <= max_open / 2;
        let candidates = idle.into_iter().filter(|(idle, _)| !(idle.needs_owner && are_spared));
        if let Some((_, holder)) = candidates.min_by_key(|(idle, _)| *idle) {
            holder.is_leaving = true;
            drop(holder.worker.cast(Message::GiveUpChrome));
        }
    }
}

pub(crate) struct ChromeSlot {
    cap: ChromeCap,
    worker: ActorId,
}

impl ChromeSlot {
    pub fn set_idle(&self, idle: Option<Idle>) {
        let mut room = self.cap.0.lock();
        if let Some(holder) = room.holders.get_mut(&self.worker) {
            holder.idle = idle;
        }
        // A shop that is being paged is idle for too short a time for those in line to see it.
        room.make_room();
    }
}

impl Drop for ChromeSlot {
    fn drop(&mut self) {
        let mut room = self.cap.0.lock();
        room.holders.remove(&self.worker);
        room.line.retain(|id| *id != self.worker);
    }
}
