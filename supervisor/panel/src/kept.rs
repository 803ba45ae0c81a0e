//! Long work that outlives the request which began it, and what it last gave.

use domain::{Failure, Result, Timestamp};
use futures::FutureExt;
use jiff::SignedDuration;
use tokio_util::task::AbortOnDropHandle;

/// Dropping it cancels its work.
pub struct Kept<T> {
    running: Option<AbortOnDropHandle<(Result<T>, End)>>,
    /// With its time. It outlasts a later failure.
    pub value: Option<(Timestamp, T)>,
    /// Of the last run.
    pub failure: Option<Failure>,
    last: Option<End>,
}

#[derive(Clone, Copy)]
struct End {
    at: Timestamp,
    needed_owner: bool,
}

impl<T: Send + 'static> Kept<T> {
    /// Does nothing while an earlier run goes on. `needs_owner` is asked when the work ends, and
    /// says whether it left the owner something to do in the shop's window.
    pub fn start(
        &mut self,
        work: impl Future<Output = Result<T>> + Send + 'static,
        needs_owner: impl FnOnce() -> bool + Send + 'static,
    ) {
        self.collect();
        let end = |outcome| (outcome, End { at: Timestamp::now(), needed_owner: needs_owner() });
        self.running.get_or_insert_with(|| AbortOnDropHandle::new(tokio::spawn(work.map(end))));
    }

    /// Takes in the outcome of a run that has ended.
    pub fn collect(&mut self) {
        let Some(ended) = self.running.as_mut().and_then(FutureExt::now_or_never) else { return };
        let (outcome, end) = ended.unwrap_or_else(|panic| {
            (Err(Failure::internal(panic)), End { at: Timestamp::now(), needed_owner: false })
        });
        (self.running, self.last, self.failure) = (None, Some(end), None);
        match outcome {
            Ok(value) => self.value = Some((end.at, value)),
            Err(failure) => self.failure = Some(failure),
        }
    }

    pub fn cancel(&mut self) {
        self.running = None;
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Whether to run it again, given that the shop's window needs nothing of the owner now.
    pub fn is_due(&self, pace: SignedDuration, now: Timestamp) -> bool {
        self.last.is_none_or(|end| end.needed_owner || now.duration_since(end.at).abs() >= pace)
    }
}

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Self { running: None, value: None, failure: None, last: None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PACE: SignedDuration = SignedDuration::from_mins(10);

    async fn run(kept: &mut Kept<u8>, outcome: Result<u8>, needs_owner: bool) {
        kept.start(async { outcome }, move || needs_owner);
        while kept.is_running() {
            tokio::task::yield_now().await;
            kept.collect();
        }
    }

    #[tokio::test]
    async fn a_run_is_repeated_at_its_pace_or_once_the_owner_has_mended_its_cause() {
        let mut kept = Kept::default();
        assert!(kept.is_due(PACE, Timestamp::now()));
        let failed = || Err(Failure::internal("no"));
        for (outcome, needs_owner) in [(Ok(7), false), (failed(), false), (failed(), true)] {
            run(&mut kept, outcome, needs_owner).await;
            let at = kept.last.unwrap().at;
            assert_eq!((kept.is_due(PACE, at), kept.is_due(PACE, at + PACE)), (needs_owner, true));
            assert_eq!(kept.value.map(|(_, value)| value), Some(7));
        }
        run(&mut kept, Ok(8), false).await;
        assert!(kept.failure.is_none());
    }
}
