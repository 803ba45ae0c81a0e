//! What the limiters on each action leave to do: starting shops apart, and resting a shop that the
//! site has warned.

use std::path::PathBuf;
use std::time::Duration;

use domain::{ProfileId, Result, Timestamp};
use platform::Home;
use platform::stored::Stored;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::Barrier;
use crate::failure::SiteFailure;

/// A shop whose operations follow each other within this is in the middle of one reading.
const UNDER_WAY: Duration = Duration::from_secs(30);

/// When a shop last started. Those who wait are served in turn.
static LAST_START: Mutex<Option<Instant>> = Mutex::const_new(None);
/// When each shop that is under way last began an operation.
static BEGUN: Mutex<Vec<(ProfileId, Instant)>> = Mutex::const_new(Vec::new());

/// Waits until `gap` has passed since another shop started, unless this one is under way.
pub async fn start_apart(profile: &ProfileId, gap: Duration) {
    let is_recent = |(id, at): &(ProfileId, Instant)| id == profile && at.elapsed() < UNDER_WAY;
    if !gap.is_zero() && !BEGUN.lock().await.iter().any(is_recent) {
        let mut last = LAST_START.lock().await;
        if let Some(at) = *last {
            tokio::time::sleep_until(at + gap).await;
        }
        *last = Some(Instant::now());
    }
    let mut begun = BEGUN.lock().await;
    begun.retain(|(id, at)| id != profile && at.elapsed() < UNDER_WAY);
    begun.push((profile.clone(), Instant::now()));
}

/// One shop's rest after a rate limit. It is on disk, so a new daemon keeps it.
#[derive(Clone)]
pub struct Pause {
    profile: ProfileId,
    file: PathBuf,
    length: Duration,
}

#[derive(Serialize, Deserialize)]
struct Warning {
    at: Timestamp,
}

impl Stored for Warning {}

impl Pause {
    pub fn of(home: &Home, profile: &ProfileId, length: Duration) -> Self {
        let file = home.profile_dir(profile).join("rate-limit.json");
        Self { profile: profile.clone(), file, length }
    }

    /// Gives the barrier to report.
    pub fn begin(&self) -> Result<Barrier> {
        if self.length.is_zero() {
            return Ok(Barrier::RateLimit);
        }
        Warning { at: Timestamp::now() }.save(&self.file)?;
        Ok(Barrier::Paused { seconds_left: self.length.as_secs() })
    }

    /// Whether a warning is recent enough to be why the shop is blocked, and its pause is over.
    pub fn has_just_ended(&self) -> bool {
        let Ok(Some(Warning { at })) = Warning::load_if_sound(&self.file) else { return false };
        let since_end = Timestamp::now().duration_since(at).unsigned_abs().checked_sub(self.length);
        since_end.is_some_and(|since| since < Duration::from_hours(1))
    }

    /// Fails while the pause lasts.
    pub fn check(&self) -> Result<()> {
        let Some(Warning { at }) = Warning::load_if_sound(&self.file)? else { return Ok(()) };
        // A clock that was put back must not make the pause longer.
        let passed = (Timestamp::now().as_second() - at.as_second()).unsigned_abs();
        match self.length.as_secs().saturating_sub(passed) {
            0 => Ok(()),
            seconds_left => {
                Err(SiteFailure::barred(&self.profile, Barrier::Paused { seconds_left }).into())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[tokio::test]
    async fn only_another_shop_waits_for_its_start() {
        let starts = |id: &str, gap| start_apart_now(&id.parse().unwrap(), gap);
        let hour = Duration::from_hours(1);
        assert!(starts("a", hour) && starts("a", hour));
        assert!(!starts("b", hour));
        assert!(starts("b", Duration::ZERO));
        assert!(starts("a", hour), "a shop that is under way goes on");
    }

    fn start_apart_now(profile: &ProfileId, gap: Duration) -> bool {
        start_apart(profile, gap).now_or_never().is_some()
    }
}
