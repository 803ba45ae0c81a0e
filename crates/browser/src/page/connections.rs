//! Keeping Chrome from sending a final request twice.
//!
//! When a connection closes before any byte of a reply, Chrome sends the request again, even a
//! payment, but only if that connection had been used or idle before. So the idle ones are closed
//! first. DevTools has no command for that; Chrome's own page of network internals has a button.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::target::{
    AttachToTargetParams, CloseTargetParams, CreateTargetParams, SessionId, TargetId,
};
use chromiumoxide::cdp::js_protocol::runtime::EvaluateParams;
use serde::Deserialize;

use super::Page;
use crate::cdp::{Cdp, Error};

const INTERNALS: &str = "chrome://net-internals/";
/// The query touches no network. It is answered after the closing, by the same process.
const CLOSE_IDLE: &str = "location.protocol === 'chrome:' && (
    chrome.send('closeIdleSockets'),
    import('chrome://resources/js/cr.js')
        .then((cr) => cr.sendWithPromise('hstsQuery', 'invalid'))
        .then(() => true, () => true))";
const PATIENCE: Duration = Duration::from_secs(10);
const LOAD_GAP: Duration = Duration::from_millis(20);

impl Page {
    /// Call it before the last read ahead of [`Page::click_final`]. It touches no page and no request
    /// under way. Where it cannot be done, the click is as good as it would have been.
    pub async fn close_idle_connections(&self) {
        // A task of its own closes its tab even if the caller leaves.
        let closing = self.step(|tab| async move { Ok(tokio::spawn(close_idle(tab.cdp.clone()))) });
        if let Ok(closing) = closing.await
            && !matches!(tokio::time::timeout(PATIENCE, closing).await, Ok(Ok(Ok(()))))
        {
            tracing::warn!("Chrome's idle connections were not closed before a final click");
        }
    }
}

async fn close_idle(cdp: Cdp) -> Result<(), Error> {
    let open = async |is_hidden: bool| {
        let mut create = CreateTargetParams::new(INTERNALS);
        (create.background, create.hidden) = (Some(true), Some(is_hidden));
        cdp.call::<Created>(None, create).await
    };
    let Created { target_id } = match open(true).await {
        Err(Error::Refused(_)) => open(false).await?,
        created => created?,
    };
    let closed = tokio::time::timeout(PATIENCE, press_button(&cdp, target_id.clone())).await;
    drop(cdp.send(None, CloseTargetParams::new(target_id)).await);
    closed.map_err(|_| Error::NoReply)?
}

async fn press_button(cdp: &Cdp, target_id: TargetId) -> Result<(), Error> {
    let attach = AttachToTargetParams { target_id, flatten: Some(true) };
    let Attached { session_id } = cdp.call(None, attach).await?;
    loop {
        let mut evaluate = EvaluateParams::new(CLOSE_IDLE);
        evaluate.await_promise = Some(true);
        match cdp.call::<Evaluated>(Some(&session_id), evaluate).await {
            Ok(Evaluated { result: Returned { value: Some(true) } }) => return Ok(()),
            // The tab is still blank.
            Ok(Evaluated { result: Returned { value: Some(false) } }) | Err(Error::Refused(_)) => {
                tokio::time::sleep(LOAD_GAP).await;
            }
            Ok(_) => return Err(Error::Refused("the page has no such button".to_owned())),
            Err(error) => return Err(error),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Created {
    target_id: TargetId,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attached {
    session_id: SessionId,
}

#[derive(Deserialize)]
struct Evaluated {
    result: Returned,
}

#[derive(Deserialize)]
struct Returned {
    value: Option<bool>,
}
