//! Time limits that count only the time for which this process was running.

use std::time::Duration;

const TICK: Duration = Duration::from_millis(250);

/// `None` when `patience` runs out first. A freeze of any length uses up one tick of it, so after a
/// suspend the other end, which was frozen too, still gets its time to answer.
pub async fn within<T>(patience: Duration, work: impl Future<Output = T>) -> Option<T> {
    let mut work = std::pin::pin!(work);
    for _ in 0..patience.as_millis().div_ceil(TICK.as_millis()) {
        if let Ok(done) = tokio::time::timeout(TICK, &mut work).await {
            return Some(done);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_freeze_does_not_use_up_the_patience_and_silence_does() {
        let frozen = async {
            std::thread::sleep(TICK * 4);
            tokio::time::sleep(TICK / 10).await;
        };
        assert_eq!(within(TICK * 3, frozen).await, Some(()));
        assert_eq!(within(TICK, std::future::pending::<()>()).await, None);
    }
}
