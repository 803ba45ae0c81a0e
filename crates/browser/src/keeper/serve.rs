//! The keeper's process: it starts Chrome, connects once, and lives as long as that Chrome.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use domain::{Code, Failure, Result};
use futures::{SinkExt, StreamExt};
use platform::files;
use serde_json::Value;
use tokio::sync::{Notify, mpsc, watch};
use tokio::time::{sleep, timeout};

use super::relay::Relay;
use super::standing::{Place, Standing};
use super::{LISTEN_PATIENCE, Request, VERSION, Wish};
use crate::folder::{self, CLOSE_PATIENCE};
use crate::launch::{self, Order, Started, Way, unavailable};
use crate::{Connection, Link, codes};

const FAREWELL_PATIENCE: Duration = Duration::from_secs(2);
const DELETION_CHECK: Duration = Duration::from_secs(2);

#[derive(Clone)]
enum Phase {
    /// Chrome is starting or ending. Callers wait.
    Between,
    Asking {
        label: String,
        was_refused: bool,
    },
    Connected(Relay),
    Failed(Failure),
}

/// What the callers' tasks share with the keeper.
#[derive(Clone)]
struct Door {
    phase: watch::Sender<Phase>,
    orders: mpsc::Sender<Order>,
    closing: Arc<Notify>,
}

struct Keeper<'a> {
    folder: &'a Path,
    place: &'a Place,
    phase: &'a watch::Sender<Phase>,
    orders: mpsc::Receiver<Order>,
}

/// Keeps the folder's Chrome until it ends. Returns at once if another keeper already does.
pub async fn run(folder: &Path) -> Result<()> {
    let place =
        Place::claim(folder).map_err(|error| files::failure("listen in", folder, &error))?;
    let Some(place) = place else { return Ok(()) };
    let (orders, inbox) = mpsc::channel(1);
    let door = Door { phase: watch::Sender::new(Phase::Between), orders, closing: Arc::default() };
    let keeper = Keeper { folder, place: &place, phase: &door.phase, orders: inbox };
    let outcome = tokio::select! {
        outcome = keeper.keep() => outcome,
        () = door.admit_all(&place) => Ok(()),
        () = door.closing.notified() => Ok(()),
        () = deletion(&place) => Ok(()),
    };
    if let Phase::Connected(relay) = door.phase.send_replace(Phase::Between)
        && let Some(chrome) = folder::our_chrome(folder)
    {
        relay.close_chrome();
        folder::see_out(&chrome).await;
    }
    folder::end_chrome(folder).await;
    if let Err(failure) = outcome {
        door.phase.send_replace(Phase::Failed(failure));
        drop(timeout(FAREWELL_PATIENCE, door.phase.closed()).await);
    }
    Ok(())
}

/// Without its folder, nobody could reach or close this Chrome again.
async fn deletion(place: &Place) {
    while !place.is_deleted() {
        sleep(DELETION_CHECK).await;
    }
}

impl Keeper<'_> {
    async fn keep(mut self) -> Result<()> {
        let Ok(Some(order)) = timeout(LISTEN_PATIENCE, self.orders.recv()).await else {
            return Ok(());
        };
        loop {
            let Started { way, mut exit } = launch::start(self.folder, &order).await?;
            let has_ended = tokio::select! {
                held = self.hold(way, &order) => held.map(|()| false)?,
                _ = &mut exit => true,
            };
            self.phase.send_replace(Phase::Between);
            // A Chrome that relaunches itself comes back with its tabs restored, or without our
            // pipe. Starting anew replaces it with one that has neither fault.
            let has_ended = has_ended || timeout(CLOSE_PATIENCE, exit).await.is_ok();
            if !(has_ended && folder::wants_relaunch(self.folder)) {
                return Ok(());
            }
        }
    }

    /// Returns when the connection has ended.
    async fn hold(&mut self, way: Way, order: &Order) -> Result<()> {
        let standing = |connection, awaits_consent| Standing {
            chosen: order.settings.connection,
            connection,
            awaits_consent,
        };
        let (connection, link) = match way {
            Way::Pipe(link) => (Connection::Pipe, link),
            Way::OpenPort(address) => {
                let link = Link::over_websocket(&address).await.ok().flatten();
                let link = link.ok_or_else(|| unavailable("Chrome refuses its debugging port."))?;
                (Connection::OpenPort, link)
            }
            Way::Consent(address) => {
                self.place.publish(standing(Connection::Consent, true));
                let Some(link) = self.ask_owner(&address, &order.label).await else {
                    return Ok(());
                };
                (Connection::Consent, link)
            }
        };
        let relay = Relay::start(link);
        self.phase.send_replace(Phase::Connected(relay.clone()));
        self.place.publish(standing(connection, false));
        relay.ended().await;
        Ok(())
    }

    /// `None` when Chrome no longer listens.
    async fn ask_owner(&mut self, address: &str, label: &str) -> Option<Link> {
        let asking = |was_refused| Phase::Asking { label: label.to_owned(), was_refused };
        loop {
            self.phase.send_replace(asking(false));
            if let Some(link) = Link::over_websocket(address).await.ok()? {
                return Some(link);
            }
            // Only a call made after the refusal asks again.
            drop(self.orders.try_recv());
            self.phase.send_replace(asking(true));
            self.orders.recv().await?;
        }
    }
}

impl Door {
    async fn admit_all(&self, place: &Place) {
        loop {
            match place.socket.accept().await {
                Ok(socket) => drop(tokio::spawn(self.clone().admit(Link::over_socket(socket)))),
                Err(_) => sleep(Duration::from_millis(100)).await,
            }
        }
    }

    async fn admit(self, mut caller: Link) -> Option<()> {
        // Held until the answer is sent, which a failing keeper waits for.
        let mut phases = self.phase.subscribe();
        let request = timeout(LISTEN_PATIENCE, caller.from.next()).await.ok()??;
        let outcome = match read_wish(&request) {
            Ok(Wish::Close) => {
                self.closing.notify_one();
                return None;
            }
            Ok(Wish::Open(order)) => {
                drop(self.orders.try_send(*order));
                relay_in(&mut phases, true).await
            }
            Ok(Wish::Join) => relay_in(&mut phases, false).await,
            Err(failure) => Err(failure),
        };
        let answer = serde_json::to_string(&outcome.as_ref().map(drop)).ok()?;
        caller.to.send(answer).await.ok()?;
        drop(phases);
        outcome.ok()?.serve(caller).await
    }
}

fn read_wish(request: &str) -> Result<Wish> {
    let request = serde_json::from_str::<Request<Value>>(request).ok();
    let known = request.filter(|request| request.version <= VERSION);
    known.and_then(|request| serde_json::from_value(request.wish).ok()).ok_or_else(|| {
        unavailable("Another release started this Chrome. Run `shopsteward stop --browsers`, then call again.")
    })
}

async fn relay_in(phases: &mut watch::Receiver<Phase>, asks_again: bool) -> Result<Relay> {
    loop {
        match &*phases.borrow_and_update() {
            Phase::Between => {}
            Phase::Connected(relay) => return Ok(relay.clone()),
            Phase::Failed(failure) => return Err(failure.clone()),
            Phase::Asking { was_refused: true, .. } if !asks_again => {
                return Err(Code::CANCELLED.because("Chrome's question was answered with Cancel."));
            }
            Phase::Asking { label, .. } => {
                let message = format!(
                    "Chrome asks \"Allow remote debugging?\" in the window «{label}», once for each \
                     start of Chrome. Ask the owner to press Allow there, then call again."
                );
                return Err(codes::CONSENT_REQUIRED.because(message).requiring("allow_connection"));
            }
        }
        phases.changed().await.map_err(Failure::internal)?;
    }
}
