//! How much time has really passed, on a machine whose clock can be set.

use domain::Timestamp;
use jiff::SignedDuration;
use platform::Moment;
use serde::{Deserialize, Serialize};

/// The uptime comes in whole seconds.
const SLACK: SignedDuration = SignedDuration::from_secs(2);
/// Longer than any time that the gate measures.
const KEEP_JUMPS: SignedDuration = SignedDuration::from_hours(3 * 24);

/// The clock's forward jumps, found by holding it against the uptime. A jump back needs no record,
/// since it only makes a wait longer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClockLog {
    /// When the two were last seen to part.
    anchor: Option<Moment>,
    jumps: Vec<Jump>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Jump {
    /// What the clock said afterwards.
    at: Timestamp,
    by: SignedDuration,
}

impl ClockLog {
    /// The log after this reading, or `None` if it brings no news.
    pub fn after(&self, now: &Moment) -> Option<Self> {
        let is_same_boot = |then: &&Moment| {
            let was_up_then = now.wall.duration_since(then.wall) < uptime(now);
            now.uptime_seconds >= then.uptime_seconds && (then.boot == now.boot || was_up_then)
        };
        let mut jumps = self.jumps.clone();
        jumps.retain(|jump| self.between(jump.at, now.wall) < KEEP_JUMPS);
        if let Some(then) = self.anchor.as_ref().filter(is_same_boot) {
            let mut gain = now.wall.duration_since(then.wall) - (uptime(now) - uptime(then));
            if gain > SLACK {
                jumps.push(Jump { at: now.wall, by: gain });
            } else if gain < -SLACK {
                // A clock that is put right takes its jump back.
                for jump in jumps.iter_mut().rev().filter(|jump| jump.at > now.wall) {
                    let undone = jump.by.min(-gain);
                    (*jump, gain) = (Jump { at: now.wall, by: jump.by - undone }, gain + undone);
                }
            } else if then.boot == now.boot {
                return None;
            }
        }
        Some(Self { anchor: Some(now.clone()), jumps })
    }

    /// The least time that has really passed between two readings of the clock.
    pub fn between(&self, earlier: Timestamp, later: Timestamp) -> SignedDuration {
        let since = self.jumps.iter().filter(|jump| jump.at > earlier);
        since.fold(later.duration_since(earlier), |time, jump| time - jump.by)
    }

    /// As [`ClockLog::between`], leaving out what came before the system's start: a clock that was
    /// set while the machine was off leaves no trace.
    pub fn surely_between(&self, earlier: Timestamp, later: Timestamp) -> SignedDuration {
        let up = |anchor: &Moment| uptime(anchor) + later.duration_since(anchor.wall) + SLACK;
        let time = self.between(earlier, later);
        self.anchor.as_ref().map_or(time, |anchor| time.min(up(anchor)))
    }

    /// All the time that the clock has lately skipped.
    pub fn skipped(&self) -> SignedDuration {
        self.jumps.iter().map(|jump| jump.by).sum()
    }
}

fn uptime(moment: &Moment) -> SignedDuration {
    SignedDuration::from_secs(moment.uptime_seconds)
}
