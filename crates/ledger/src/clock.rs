//! How much time has really passed, on a machine whose clock can be set.

use domain::Timestamp;
use jiff::SignedDuration;
use platform::Moment;
use serde::{Deserialize, Serialize};

use crate::Attempt;

/// The uptime comes in whole seconds.
const SLACK: SignedDuration = SignedDuration::from_secs(2);
/// Longer than any time that the gate measures.
const KEEP_JUMPS: SignedDuration = SignedDuration::from_hours(3 * 24);

/// The clock's jumps, found by holding it against the uptime.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClockLog {
    /// When the two were last seen to part.
    anchor: Option<Moment>,
    /// Oldest first. Between two of them lies a stretch in which the clock ran evenly.
    jumps: Vec<Jump>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Jump {
    /// What the clock said when the jump was found.
    at: Timestamp,
    /// Negative for a jump back. `None` for a start of the system, across which nothing is known.
    by: Option<SignedDuration>,
    /// How long before that it can have happened.
    within: SignedDuration,
}

impl ClockLog {
    /// The log after this reading, or `None` if it brings no news.
    pub fn after(&self, now: &Moment) -> Option<Self> {
        let is_same_boot = |then: &&Moment| {
            let was_up_then = now.wall.duration_since(then.wall) < uptime(now);
            now.uptime_seconds >= then.uptime_seconds && (then.boot == now.boot || was_up_then)
        };
        let mut log = Self { anchor: Some(now.clone()), jumps: self.jumps.clone() };
        let found = self.anchor.as_ref().filter(is_same_boot).map(|then| {
            let within = uptime(now) - uptime(then);
            (now.wall.duration_since(then.wall) - within, within, then.boot == now.boot)
        });
        match found {
            Some((by, _, true)) if by.abs() <= SLACK => return None,
            // Another start's uptime can fall short, which would pass for time that the clock lost.
            Some((by, within, is_sure)) if is_sure || by > SLACK => {
                log.jumps.push(Jump { at: now.wall, by: Some(by), within });
            }
            _ if log.jumps.is_empty() => {}
            _ => log.jumps.push(Jump { at: now.wall, by: None, within: uptime(now) }),
        }
        let is_old = |jump: &&Jump| log.between(jump.at, now.wall) >= KEEP_JUMPS;
        let old = log.jumps.iter().take_while(is_old).count();
        log.jumps.drain(..old);
        Some(log)
    }

    /// The least time that has really passed between two readings of the clock. After a jump, the
    /// earlier one can belong to several stretches.
    pub fn between(&self, earlier: Timestamp, later: Timestamp) -> SignedDuration {
        let by_the_clock = later.duration_since(earlier);
        let (mut time, mut times) = (by_the_clock, Vec::new());
        let mut is_before_its_end = by_the_clock >= -SLACK;
        for jump in self.jumps.iter().rev() {
            let ahead = jump.at.duration_since(earlier);
            times.extend((is_before_its_end && ahead <= jump.within + SLACK).then_some(time));
            if jump.by.is_none() && ahead.is_negative() {
                // If it is from before this start all the same, the clock was set back meanwhile.
                return times.into_iter().fold(time - ahead, SignedDuration::min);
            }
            time -= jump.by.unwrap_or_default();
            is_before_its_end = jump.by.is_none_or(|by| ahead - by >= -SLACK);
        }
        times.extend(is_before_its_end.then_some(time));
        // It fits no stretch if the clock was set back at a start that is not in the log.
        times.into_iter().min().unwrap_or(time.min(by_the_clock))
    }

    /// Since the latest time at which the attempt's order can have been made.
    pub fn since_order(&self, attempt: &Attempt, now: Timestamp) -> SignedDuration {
        let settled_at = attempt.settlement.as_ref().map_or(attempt.at, |it| it.at);
        self.between(attempt.at, now).min(self.between(settled_at, now))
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
        self.jumps.iter().filter_map(|jump| jump.by).filter(SignedDuration::is_positive).sum()
    }
}

fn uptime(moment: &Moment) -> SignedDuration {
    SignedDuration::from_secs(moment.uptime_seconds)
}
