//! Polite pacing: every navigation and click waits for its profile's and its site's limiter.

use std::num::NonZeroU32;
use std::sync::Arc;

use governor::{DefaultDirectRateLimiter, Quota};
use parking_lot::Mutex;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rate {
    /// Zero lifts the limit.
    pub per_minute: u32,
    pub burst: u32,
}

/// Clones share one budget.
#[derive(Clone, Default)]
pub struct Limiter(Arc<Mutex<(Rate, Option<Arc<Line>>)>>);

/// First come, first served: the limiter alone could pass one waiter over again and again.
type Line = tokio::sync::Mutex<DefaultDirectRateLimiter>;

impl Limiter {
    /// Keeps what was already spent, unless the rate changes.
    pub fn set_rate(&self, rate: Rate) {
        let mut current = self.0.lock();
        if current.0 != rate {
            let burst = NonZeroU32::new(rate.burst).unwrap_or(NonZeroU32::MIN);
            let quota = NonZeroU32::new(rate.per_minute)
                .map(|count| Quota::per_minute(count).allow_burst(burst));
            let line = quota.map(|quota| Line::new(DefaultDirectRateLimiter::direct(quota)));
            *current = (rate, line.map(Arc::new));
        }
    }

    async fn take_permit(&self) {
        let limiter = self.0.lock().1.clone();
        if let Some(limiter) = limiter {
            limiter.lock().await.until_ready().await;
        }
    }
}

#[derive(Clone, Default)]
pub struct Pacer {
    pub profile: Limiter,
    pub site: Limiter,
}

impl Pacer {
    pub(crate) async fn take_permit(&self) {
        self.profile.take_permit().await;
        self.site.take_permit().await;
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn profiles_share_their_sites_budget() {
        let site = Limiter::default();
        let rate = Rate { per_minute: 1, burst: 2 };
        let is_let_through = || {
            site.set_rate(rate);
            let pacer = Pacer { profile: Limiter::default(), site: site.clone() };
            pacer.take_permit().now_or_never().is_some()
        };
        assert_eq!([is_let_through(), is_let_through(), is_let_through()], [true, true, false]);
    }
}
