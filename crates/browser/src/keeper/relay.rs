//! Chrome's one connection, shared so that each caller seems to have its own.
//!
//! Each caller works inside a browser session made for it. When the caller leaves, that session is
//! detached, and Chrome drops what a closed connection would drop: the tabs' sessions, the
//! interceptions and the private windows. Reply ids are ours, so none can reach another caller.

use std::collections::HashMap;
use std::sync::Arc;

use futures::{SinkExt, StreamExt};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::{Notify, mpsc};

use crate::Link;

const MOST_UNSENT: usize = 256;
/// A caller that is this far behind is dropped, so that it holds up nobody.
const MOST_UNREAD: usize = 4096;
/// Stands for a session that is not the caller's. Chrome answers that it has none such.
const NO_SESSION: &str = "none";
/// No route has it, so the reply is dropped.
const UNHEARD: u64 = 0;

#[derive(Clone)]
pub(super) struct Relay {
    routes: Arc<Mutex<Routes>>,
    /// Commands in the order that Chrome gets them, with whose they are.
    unsent: mpsc::Sender<(String, Option<Caller>)>,
}

#[derive(Default)]
struct Routes {
    last_id: u64,
    replies: HashMap<u64, Awaited>,
    sessions: HashMap<String, Caller>,
}

struct Awaited {
    caller: Caller,
    id: u64,
    session: Option<String>,
}

#[derive(Clone)]
struct Caller {
    unread: mpsc::Sender<String>,
    overflow: Arc<Notify>,
}

/// A command, a reply or an event. Its payload is passed on unread.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    method: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<String>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    params: Option<&'a RawValue>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    result: Option<&'a RawValue>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    error: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Session {
    session_id: String,
}

impl Relay {
    pub fn start(Link { mut to, mut from }: Link) -> Self {
        let (unsent, mut queue) = mpsc::channel::<(String, Option<Caller>)>(MOST_UNSENT);
        let routes = Arc::<Mutex<Routes>>::default();
        let relay = Self { routes: Arc::clone(&routes), unsent };
        tokio::spawn(async move {
            let writing = async {
                while let Some((command, caller)) = queue.recv().await {
                    // A command whose caller has gone, a click above all, is not sent on its behalf.
                    let is_wanted = caller.is_none_or(|caller| !caller.has_left());
                    if is_wanted && to.send(command).await.is_err() {
                        return;
                    }
                }
            };
            let reading = async {
                while let Some(message) = from.next().await {
                    routes.lock().deliver(&message);
                }
            };
            tokio::select! {
                () = writing => {}
                () = reading => {}
            }
        });
        relay
    }

    /// Resolves when the connection to Chrome has ended.
    pub async fn ended(&self) {
        self.unsent.closed().await;
    }

    pub fn close_chrome(&self) {
        drop(self.unsent.try_send((own_command("Browser.close", &json!({})), None)));
    }

    /// Carries one caller's messages until it or Chrome leaves.
    pub async fn serve(&self, Link { mut to, mut from }: Link) -> Option<()> {
        let (sender, mut unread) = mpsc::channel(MOST_UNREAD);
        let caller = Caller { unread: sender, overflow: Arc::default() };
        self.pass_on(&own_command("Target.attachToBrowserTarget", &json!({})), &caller, None)
            .await?;
        let attached = tokio::select! {
            reply = unread.recv() => reply?,
            () = self.ended() => return None,
        };
        let session = session_in(serde_json::from_str::<Message>(&attached).ok()?.result)?;
        self.routes.lock().sessions.insert(session.clone(), caller.clone());
        let reading = async {
            while let Some(command) = from.next().await
                && self.pass_on(&command, &caller, Some(&session)).await.is_some()
            {}
        };
        let writing = async {
            while let Some(message) = unread.recv().await
                && to.send(message).await.is_ok()
            {}
        };
        tokio::select! {
            () = reading => {}
            () = writing => {}
            () = caller.overflow.notified() => {}
            () = self.ended() => {}
        }
        drop((unread, to, from));
        self.routes.lock().forget_leavers();
        let detach = own_command("Target.detachFromTarget", &json!({ "sessionId": session }));
        self.unsent.send((detach, None)).await.ok()
    }

    /// `None` for what is not a command, or when Chrome has left.
    async fn pass_on(&self, command: &str, caller: &Caller, own: Option<&str>) -> Option<()> {
        let command = self.routes.lock().register(command, caller, own)?;
        self.unsent.send((command, Some(caller.clone()))).await.ok()
    }
}

impl Routes {
    /// The command with an id of ours, in the caller's `own` browser session if it names no other.
    fn register(&mut self, command: &str, caller: &Caller, own: Option<&str>) -> Option<String> {
        let mut command: Message = serde_json::from_str(command).ok()?;
        let is_theirs = |session: &str| {
            self.sessions.get(session).is_some_and(|it| it.unread.same_channel(&caller.unread))
        };
        command.session_id = match command.session_id.take() {
            Some(session) if is_theirs(&session) => Some(session),
            Some(_) => Some(NO_SESSION.to_owned()),
            None => own.map(str::to_owned),
        };
        self.last_id += 1;
        let id = command.id.replace(self.last_id)?;
        let awaited = Awaited { caller: caller.clone(), id, session: command.session_id.clone() };
        self.replies.insert(self.last_id, awaited);
        serde_json::to_string(&command).ok()
    }

    fn deliver(&mut self, text: &str) -> Option<()> {
        let message: Message = serde_json::from_str(text).ok()?;
        if let Some(id) = message.id {
            let Awaited { caller, id, .. } = self.replies.remove(&id)?;
            caller.give(serde_json::to_string(&Message { id: Some(id), ..message }).ok()?);
            return Some(());
        }
        let caller = self.sessions.get(&message.session_id?)?.clone();
        match message.method?.as_str() {
            "Target.attachedToTarget" => {
                self.sessions.insert(session_in(message.params)?, caller.clone());
            }
            "Target.detachedFromTarget" => {
                let session = session_in(message.params)?;
                self.sessions.remove(&session);
                self.replies.retain(|_, awaited| awaited.session.as_ref() != Some(&session));
            }
            _ => {}
        }
        caller.give(text.to_owned());
        Some(())
    }

    fn forget_leavers(&mut self) {
        self.sessions.retain(|_, caller| !caller.has_left());
        self.replies.retain(|_, awaited| !awaited.caller.has_left());
    }
}

impl Caller {
    fn has_left(&self) -> bool {
        self.unread.is_closed()
    }

    fn give(&self, message: String) {
        if self.unread.try_send(message).is_err() {
            self.overflow.notify_one();
        }
    }
}

fn own_command(method: &str, params: &Value) -> String {
    json!({ "id": UNHEARD, "method": method, "params": params }).to_string()
}

fn session_in(payload: Option<&RawValue>) -> Option<String> {
    serde_json::from_str(payload?.get()).ok().map(|Session { session_id }| session_id)
}
