//! Raw DevTools commands to a running Chrome, through its keeper's socket.

use std::path::Path;

use browser::Link;
use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};

use crate::{PATIENCE, World};

/// Dropping it detaches whatever it attached.
pub struct DevTools {
    link: Link,
    last_id: u64,
    /// Where commands go: a tab's session, or else the browser.
    pub session: Option<String>,
}

impl DevTools {
    pub async fn on(folder: &Path) -> Self {
        Self { link: browser::keeper::join(folder).await.unwrap(), last_id: 0, session: None }
    }

    /// Later commands go to this tab.
    pub async fn attach(mut self, tab: &str) -> Self {
        self.session = None;
        let attach = json!({ "targetId": tab, "flatten": true });
        let attached = self.call("Target.attachToTarget", attach).await;
        self.session = Some(attached["sessionId"].as_str().unwrap().to_owned());
        self
    }

    /// Sends a command without waiting for its reply.
    pub async fn send(&mut self, method: &str, params: Value) {
        self.last_id += 1;
        let command = json!({
            "id": self.last_id, "method": method, "params": params, "sessionId": self.session,
        });
        self.link.to.send(command.to_string()).await.unwrap();
    }

    /// The command's result. Events that come before it are skipped.
    pub async fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params).await;
        let mut reply = self.reply().await;
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].take()
    }

    /// The whole reply to the last command.
    pub async fn reply(&mut self) -> Value {
        let id = self.last_id;
        self.next(|message| message["id"] == id).await
    }

    /// The parameters of the next such event.
    pub async fn event(&mut self, method: &str) -> Value {
        self.next(|message| message["method"] == method).await["params"].take()
    }

    pub async fn evaluate(&mut self, expression: &str) -> Value {
        let params = json!({ "expression": expression, "returnByValue": true });
        self.call("Runtime.evaluate", params).await["result"]["value"].take()
    }

    /// Each has a `targetId`, a `url` and whether it is `attached`.
    pub async fn tabs(&mut self) -> Vec<Value> {
        let listed = self.call("Target.getTargets", json!({})).await;
        let targets = listed["targetInfos"].as_array().unwrap().iter();
        targets.filter(|target| target["type"] == "page").cloned().collect()
    }

    /// Opens a tab as the owner would, and gives its id.
    pub async fn open_tab(&mut self, url: &str) -> String {
        let created = self.call("Target.createTarget", json!({ "url": url })).await;
        created["targetId"].as_str().unwrap().to_owned()
    }

    async fn next(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = tokio::time::timeout(PATIENCE, self.link.from.next()).await;
            let message = message.expect("Chrome is silent").expect("Chrome has gone");
            if let Some(message) = serde_json::from_str(&message).ok().filter(&is_wanted) {
                return message;
            }
        }
    }
}

impl World {
    /// The profile's Chrome, which must be running.
    pub async fn devtools(&self, profile: &str) -> DevTools {
        DevTools::on(&self.home().join("profiles").join(profile)).await
    }

    pub async fn tab_count(&self, profile: &str) -> usize {
        self.devtools(profile).await.tabs().await.len()
    }
}
