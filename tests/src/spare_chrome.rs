//! A Chrome that the product does not drive, such as the owner's own.

use std::path::PathBuf;

use browser::{Browser, Chrome, Launch, Pacer, Page};

use crate::{DevTools, Signal, World, signal};

/// It ends when this is dropped.
pub struct SpareChrome {
    browser: Browser,
    pub page: Page,
    folder: PathBuf,
}

impl SpareChrome {
    /// With the world's browser settings, in a folder of its home.
    pub async fn start(world: &World, more_flags: &[&str]) -> Self {
        let (mut settings, folder) = (world.browser_settings(), world.home().join("spare"));
        settings.extra_args.extend(more_flags.iter().map(ToString::to_string));
        settings.headless = true;
        std::fs::create_dir(&folder).unwrap();
        let launch = Launch { settings: &settings, display: None, label: "" };
        let chrome = Chrome::open(&folder, &launch).await.unwrap();
        let browser = Browser::new(chrome, &folder, Pacer::default(), None).unwrap();
        let page = browser.page("main").await.unwrap();
        Self { browser, page, folder }
    }

    /// Raw commands to its page.
    pub async fn devtools(&self) -> DevTools {
        DevTools::on(&self.folder).await.attach(self.page.tab_id()).await
    }
}

impl Drop for SpareChrome {
    fn drop(&mut self) {
        signal(self.browser.pid().into(), Signal::Kill);
    }
}
