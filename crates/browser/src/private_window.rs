//! A window that the owner uses alone, whose cookies and passwords never reach the disk.

use std::path::Path;

use chromiumoxide::cdp::browser_protocol::browser::BrowserContextId;
use chromiumoxide::cdp::browser_protocol::target::{
    CloseTargetParams, CreateBrowserContextParams, CreateBrowserContextReturns, CreateTargetParams,
};
use domain::Result;
use url::Url;

use crate::{Chrome, ChromeFailure, Connection, Cookie, Launch, cookies, keeper, tabs};

/// We never attach to its page, so nothing that the owner types or sees is read. Chrome discards
/// the window with its cookies when our connection ends, even if this process is killed.
pub struct PrivateWindow {
    chrome: Chrome,
    context: BrowserContextId,
}

impl PrivateWindow {
    /// In consent mode it calls `on_question`, and waits for the owner's answer in Chrome.
    pub async fn open(
        folder: &Path,
        launch: &Launch<'_>,
        url: &Url,
        on_question: impl FnOnce(),
    ) -> Result<Self> {
        let mut settings = launch.settings.for_window(None, true);
        // An ordinary window beside ours would keep whatever the owner did in it by mistake. Chrome
        // needs one for its question, though, and that one is closed below.
        if settings.possible_connection() != Connection::Consent {
            settings.extra_args.push("--no-startup-window".to_owned());
        }
        let chrome = match Chrome::open(folder, &Launch { settings: &settings, ..*launch }).await {
            Err(failure)
                if matches!(failure.cause(), Some(ChromeFailure::ConsentRequired { .. })) =>
            {
                on_question();
                Chrome::over(keeper::join_when_allowed(folder).await?, folder)?
            }
            opened => opened?,
        };
        let ordinary = tabs::targets(&chrome).await?;
        let disposable =
            CreateBrowserContextParams { dispose_on_detach: Some(true), ..Default::default() };
        let created: CreateBrowserContextReturns = chrome.cdp.call(None, disposable).await?;
        let context = created.browser_context_id;
        let mut tab = CreateTargetParams::new(url.as_str());
        tab.browser_context_id = Some(context.clone());
        chrome.cdp.send(None, tab).await?;
        for tab in ordinary.into_iter().filter(|target| target.kind == "page") {
            drop(chrome.cdp.send(None, CloseTargetParams::new(tab.target_id)).await);
        }
        Ok(Self { chrome, context })
    }

    /// The window's cookies that would be sent to `url`'s host.
    pub async fn cookies(&self, url: &Url) -> Result<Vec<Cookie>> {
        cookies::for_host(&self.chrome.cdp, Some(self.context.clone()), url).await
    }
}
