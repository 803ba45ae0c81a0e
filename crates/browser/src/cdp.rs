//! One DevTools connection: commands out, replies matched by id.
//!
//! chromiumoxide's `Browser` layer attaches to every tab and closes slow ones, the owner's too, so
//! only its connection and its typed commands are used.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Duration;

use chromiumoxide::Connection;
use chromiumoxide::cdp::browser_protocol::fetch::{ContinueRequestParams, FailRequestParams};
use chromiumoxide::cdp::browser_protocol::network::ErrorReason;
use chromiumoxide::cdp::browser_protocol::page::HandleJavaScriptDialogParams;
use chromiumoxide::cdp::browser_protocol::target::SessionId;
use chromiumoxide::error::CdpError;
use chromiumoxide::types::{CallId, Command, EventMessage, Message, Method, MethodId};
use domain::{Code, Failure};
use futures::StreamExt;
use regex::{Captures, Regex};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::{broadcast, mpsc, oneshot};

use crate::bounds::{BoundTabs, Paused};
use crate::codes;
use crate::writes::Sent;

const CONNECT_PATIENCE: Duration = Duration::from_secs(10);
/// A backstop. The operation's own deadline usually comes first.
const REPLY_PATIENCE: Duration = Duration::from_secs(90);

#[derive(Debug)]
pub(crate) enum Error {
    /// The browser or the tab is gone.
    Gone,
    NoReply,
    Refused(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Gone => codes::BROWSER_CONNECTION_STALE
                .because("The browser tab crashed or was closed during this call. The next call opens it again."),
            Error::NoReply => Code::TIMEOUT.because(
                "Chrome does not answer. If that goes on, run `shopsteward stop --browsers` and call again.",
            ),
            Error::Refused(why) => codes::BROWSER_CONNECTION_STALE.because(format!("Chrome refused a command: {why}.")),
        }
    }
}

type Reply = oneshot::Sender<Result<Value, Error>>;

struct Request {
    method: MethodId,
    session: Option<SessionId>,
    params: Value,
    reply: Reply,
}

/// The connection closes when the last clone is dropped. Chrome keeps running.
#[derive(Clone)]
pub(crate) struct Cdp {
    requests: mpsc::Sender<Request>,
    pub bound_tabs: BoundTabs,
}

impl Cdp {
    pub async fn connect(endpoint: &str) -> Result<Self, Error> {
        let connecting = tokio::time::timeout(CONNECT_PATIENCE, Connection::connect(endpoint));
        let connection = connecting.await.map_err(|_| Error::NoReply)?.map_err(|_| Error::Gone)?;
        let (requests, inbox) = mpsc::channel(64);
        let bound_tabs = BoundTabs::default();
        tokio::spawn(
            Dispatcher { connection, waiting: HashMap::new(), bound_tabs: bound_tabs.clone() }
                .run(inbox),
        );
        Ok(Self { requests, bound_tabs })
    }

    pub fn is_open(&self) -> bool {
        !self.requests.is_closed()
    }

    /// Replies are read into our own lenient types: the generated ones reject newer Chromes' enums.
    pub async fn call<T: DeserializeOwned>(
        &self,
        session: Option<&SessionId>,
        command: impl Command,
    ) -> Result<T, Error> {
        let malformed = |error: serde_json::Error| Error::Refused(error.to_string());
        let (reply, answer) = oneshot::channel();
        let params = serde_json::to_value(&command).map_err(malformed)?;
        let request =
            Request { method: command.identifier(), session: session.cloned(), params, reply };
        self.requests.send(request).await.map_err(|_| Error::Gone)?;
        let answer =
            tokio::time::timeout(REPLY_PATIENCE, answer).await.map_err(|_| Error::NoReply)?;
        serde_json::from_value(answer.map_err(|_| Error::Gone)??).map_err(malformed)
    }

    pub async fn send(
        &self,
        session: Option<&SessionId>,
        command: impl Command,
    ) -> Result<(), Error> {
        self.call::<serde::de::IgnoredAny>(session, command).await.map(drop)
    }
}

struct Dispatcher {
    connection: Connection<Event>,
    waiting: HashMap<CallId, (Option<SessionId>, Reply)>,
    bound_tabs: BoundTabs,
}

impl Dispatcher {
    async fn run(mut self, mut inbox: mpsc::Receiver<Request>) {
        loop {
            tokio::select! {
                request = inbox.recv() => match request {
                    Some(request) => self.submit(request),
                    None => return,
                },
                message = self.connection.next() => match message {
                    Some(Ok(message)) => self.receive(message),
                    Some(Err(CdpError::InvalidMessage(text, _))) => {
                        if let Ok(message) = serde_json::from_str(&without_lone_surrogates(&text)) {
                            self.receive(message);
                        }
                    }
                    // A broken socket yields errors for ever, so the first one ends it.
                    Some(Err(_)) | None => return tracing::info!("the connection to Chrome ended"),
                },
            }
        }
    }

    fn submit(&mut self, Request { method, session, params, reply }: Request) {
        self.waiting.retain(|_, (_, reply)| !reply.is_closed());
        // A command whose caller has gone, a click above all, must not be sent on its behalf.
        if !reply.is_closed()
            && let Ok(id) = self.connection.submit_command(method, session.clone(), params)
        {
            self.waiting.insert(id, (session, reply));
        }
    }

    fn receive(&mut self, message: Message<Event>) {
        match message {
            Message::Response(response) => {
                if let Some((_, reply)) = self.waiting.remove(&response.id) {
                    drop(reply.send(match response.error {
                        Some(error) if error.code == SESSION_NOT_FOUND => Err(Error::Gone),
                        Some(error) => Err(Error::Refused(error.message)),
                        None => Ok(response.result.unwrap_or_default()),
                    }));
                }
            }
            Message::Event(event) => self.notice(event),
        }
    }

    fn notice(&mut self, Event { method, session_id, params }: Event) {
        use chromiumoxide::cdp::browser_protocol::target::DetachFromTargetParams;

        match method.as_str() {
            // A dialog freezes its tab. Only leaving a page is agreed to; a question is declined.
            "Page.javascriptDialogOpening" => {
                let is_leaving = params.kind.as_deref() == Some("beforeunload");
                self.tell(session_id, &HandleJavaScriptDialogParams::new(is_leaving));
            }
            // A crashed renderer never answers; detaching turns that into an error.
            "Inspector.targetCrashed" => {
                tracing::warn!("a tab crashed");
                self.tell(None, &DetachFromTargetParams { session_id });
            }
            "Target.detachedFromTarget" => {
                self.waiting.retain(|_, (session, _)| *session != params.session_id);
                params.session_id.inspect(|session| self.bound_tabs.release(session));
            }
            "Fetch.requestPaused" => {
                let Some((session, paused)) = session_id.zip(params.paused) else { return };
                if self.bound_tabs.may_load(&session, &paused) {
                    self.tell(Some(session), &ContinueRequestParams::new(paused.request_id));
                } else {
                    let stop = FailRequestParams::new(paused.request_id, ErrorReason::Aborted);
                    self.tell(Some(session), &stop);
                }
            }
            "Network.requestWillBeSent" => {
                let write = session_id.zip(params.request.filter(Sent::is_write));
                drop(write.map(|write| self.writes.send(write)));
            }
            _ => {}
        }
    }

    fn tell(&mut self, session: Option<SessionId>, command: &impl Command) {
        let params = serde_json::to_value(command).unwrap_or_default();
        drop(self.connection.submit_command(command.identifier(), session, params));
    }
}

const SESSION_NOT_FOUND: i64 = -32001;

/// Page text cut in the middle of an emoji arrives as an escape that JSON parsers reject.
fn without_lone_surrogates(json: &str) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})|\\.")
            .unwrap()
    });
    let mend = |found: &Captures| {
        if found.get(1).is_some() { "\u{fffd}".to_owned() } else { found[0].to_owned() }
    };
    ESCAPE.replace_all(json, mend).into_owned()
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Event {
    method: String,
    session_id: Option<SessionId>,
    #[serde(default)]
    params: EventParams,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct EventParams {
    session_id: Option<SessionId>,
    #[serde(rename = "type")]
    kind: Option<String>,
    #[serde(flatten)]
    paused: Option<Paused>,
}

impl Method for Event {
    fn identifier(&self) -> MethodId {
        self.method.clone().into()
    }
}

impl EventMessage for Event {
    fn session_id(&self) -> Option<&str> {
        self.session_id.as_ref().map(AsRef::as_ref)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_an_emoji_is_mended_and_nothing_else_changes() {
        let json = r#""a\ud83d b\ude00 \ud83d\ude00 \\ud83d""#;
        let text: String = serde_json::from_str(&without_lone_surrogates(json)).unwrap();
        assert_eq!(text, "a\u{fffd} b\u{fffd} 😀 \\ud83d");
    }
}
