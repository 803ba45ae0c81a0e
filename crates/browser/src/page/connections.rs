//! Keeping Chrome from sending a final request twice.
//!
//! When a connection closes before any byte of a reply, Chrome sends the request again, even a
//! payment, but only if that connection had been used or idle before. So the idle ones are closed
//! first. DevTools has no command for that; Chrome's own page of network internals has a button.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::target::{
    AttachToTargetParams, AttachToTargetReturns, CloseTargetParams, CreateTargetParams,
    CreateTargetReturns, TargetId,
};
use chromiumoxide::cdp::js_protocol::runtime::EvaluateParams;

use super::Page;
use super::tab::Evaluated;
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
        cdp.call::<CreateTargetReturns>(None, create).await
    };
    let CreateTargetReturns { target_id } = match open(true).await {
        Err(Error::Refused(_)) => open(false).await?,
        created => created?,
    };
    let closed = tokio::time::timeout(PATIENCE, press_button(&cdp, target_id.clone())).await;
    drop(cdp.send(None, CloseTargetParams::new(target_id)).await);
    closed.map_err(|_| Error::NoReply)?
}

async fn press_button(cdp: &Cdp, target_id: TargetId) -> Result<(), Error> {
    let attach = AttachToTargetParams { target_id, flatten: Some(true) };
    let AttachToTargetReturns { session_id } = cdp.call(None, attach).await?;
    loop {
        let mut evaluate = EvaluateParams::new(CLOSE_IDLE);
        evaluate.await_promise = Some(true);
        let evaluated = cdp.call::<Evaluated<bool>>(Some(&session_id), evaluate).await;
        match evaluated.map(|evaluated| evaluated.result.value) {
            Ok(Some(true)) => return Ok(()),
            // The tab is still blank.
            Ok(Some(false)) | Err(Error::Refused(_)) => tokio::time::sleep(LOAD_GAP).await,
            Ok(None) => return Err(Error::Refused("the page has no such button".to_owned())),
            Err(error) => return Err(error),
        }
    }
}
