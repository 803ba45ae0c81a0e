//! One operation on one shop's browser.

use std::sync::Arc;
use std::time::Duration;

use browser::Browser;
use config::Settings;
use domain::{Failure, ProfileId, Result};
use profiles::Profiles;
use tokio::time::Instant;
use url::Url;

use super::pace::{self, Pause};
use crate::Context;
use crate::pack::Pack;
use crate::settings::PddSettings;

// The roles of the tabs, apart from the lists' own.
pub const MAIN: &str = "main";
pub const DETAIL: &str = "detail";
pub const LOGIN: &str = "login";
pub const LABEL: &str = "label";

pub struct Visit {
    pub browser: Browser,
    pub pack: Arc<Pack>,
    pub profiles: Profiles,
    pub profile: ProfileId,
    pub pause: Pause,
    settings: Arc<Settings>,
    started: Instant,
    is_impatient: bool,
}

impl Visit {
    pub async fn run<T, Work>(
        context: &Context,
        profile: &ProfileId,
        work: impl FnOnce(Self) -> Work + Send + 'static,
    ) -> Result<T>
    where
        T: Send + 'static,
        Work: Future<Output = Result<T>> + Send + 'static,
    {
        let (settings, profiles) = (Arc::clone(&context.settings), context.profiles.clone());
        let (pack, id) = (Pack::load(&settings)?, profile.clone());
        let pause = Pause::of(&context.home, profile, PddSettings::of(&settings).pause());
        pause.check()?;
        pace::start_apart(profile, PddSettings::of(&settings).action_gap()).await;
        let start = move |browser| async move {
            // The operation ahead in the queue may have met a rate limit.
            pause.check()?;
            let started = Instant::now();
            work(Self {
                pause,
                browser,
                pack,
                profiles,
                profile: id,
                settings,
                started,
                is_impatient: false,
            })
            .await
        };
        context.on_profile(profile, start).await
    }

    /// For when other shops' answers wait on this one: a page gets its own time, not the operation's.
    pub fn impatient(self) -> Self {
        Self { is_impatient: true, ..self }
    }

    pub fn url(&self, route: &str, query: &[(&str, &str)]) -> Result<Url> {
        let origin = &PddSettings::of(&self.settings).origin;
        let mut url = origin.join(route).map_err(Failure::internal)?;
        if url.origin() != origin.origin() {
            let problem = format!("The site pack's route {route} leaves {origin}.");
            return Err(domain::Code::INVALID_CONFIG.because(problem));
        }
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        Ok(url)
    }

    pub fn patience(&self) -> Duration {
        PddSettings::of(&self.settings).page_seconds.get()
    }

    pub fn navigation_patience(&self) -> Duration {
        if self.is_impatient {
            self.patience()
        } else {
            PddSettings::of(&self.settings).operation_seconds.get()
        }
    }

    /// Whether to stop turning pages and answer with what there is, well before the deadline.
    pub fn is_late(&self) -> bool {
        self.started.elapsed() > PddSettings::of(&self.settings).deadline() * 2 / 3
    }
}
