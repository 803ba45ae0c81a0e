//! The hits, and how far each channel has been told. No I/O.
//!
//! A message is saved as on its way before it is sent. One whose fate is unknown is never sent again:
//! the channel is told that it may have missed one.

use std::collections::{BTreeMap, VecDeque};

use domain::{Timestamp, Words};
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use super::notice::{self, Notice};
use super::watch::has_passed;

const MOST_HITS: usize = 500;
/// As many as always fit one message.
const MOST_LINES: usize = 20;
/// A new channel gets what the watches found while the owner was setting it up.
const RECENT: SignedDuration = SignedDuration::from_hours(1);
/// How long a hit waits for those of other profiles, to go in one message with them.
const GATHERING: SignedDuration = SignedDuration::from_mins(1);
const FIRST_WAIT: SignedDuration = SignedDuration::from_secs(5);
const LONGEST_WAIT: SignedDuration = SignedDuration::from_mins(30);
const WAIT_ONCE_MENDED: SignedDuration = SignedDuration::from_mins(1);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Outbox {
    /// Of the latest hit. They are numbered from 1.
    pub last_number: u64,
    hits: VecDeque<Hit>,
    channels: BTreeMap<String, Progress>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hit {
    number: u64,
    pub at: Timestamp,
    pub notice: Notice,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Progress {
    told_through: u64,
    /// The last hit of the message in hand. A retry is the same message, so that its parts that
    /// arrived can be left out.
    message_through: Option<u64>,
    is_on_its_way: bool,
    may_have_missed: bool,
    failures: u8,
    /// Its waits have reached the longest, and nothing has arrived since.
    is_down: bool,
    /// Since when, and for how long.
    pause: Option<(Timestamp, SignedDuration)>,
}

#[derive(Clone, Copy, Debug)]
pub enum Fate {
    Arrived,
    Unknown,
    /// With the least wait, or `None` when only the owner can mend it.
    Failed(Option<SignedDuration>),
}

/// What the rest of the daemon knows when a message could go.
#[derive(Clone, Copy)]
pub struct Chance {
    pub now: Timestamp,
    pub is_more_coming: bool,
    /// The channel shows no failure, so the owner has changed or tested it since ours.
    pub is_mended: bool,
}

impl Outbox {
    pub fn extend(&mut self, notices: impl IntoIterator<Item = Notice>, at: Timestamp) {
        for notice in notices {
            self.last_number += 1;
            self.hits.push_back(Hit { number: self.last_number, at, notice });
        }
        self.hits.drain(..self.hits.len().saturating_sub(MOST_HITS));
    }

    /// Oldest first.
    pub fn hits(&self) -> impl Iterator<Item = &Hit> {
        self.hits.iter()
    }

    /// Whether a channel, known or new, has something to get.
    pub fn has_work(&self, now: Timestamp) -> bool {
        self.hits.back().is_some_and(|hit| now.duration_since(hit.at) < RECENT)
            || self
                .channels
                .values()
                .any(|it| it.told_through < self.last_number || it.may_have_missed)
    }

    pub fn waiting_for(&self, channel: &str) -> u64 {
        self.channels.get(channel).map_or(0, |it| self.last_number.saturating_sub(it.told_through))
    }

    pub fn set_channels(&mut self, channels: &[&str], now: Timestamp) {
        self.channels.retain(|known, _| channels.contains(&known.as_str()));
        let recent = self.hits.iter().find(|hit| now.duration_since(hit.at) < RECENT);
        let told_through = recent.map_or(self.last_number, |hit| hit.number.saturating_sub(1));
        for &channel in channels {
            let new = Progress { told_through, ..Progress::default() };
            self.channels.entry(channel.to_owned()).or_insert(new);
        }
    }

    /// The lines of the channel's next message, which is now on its way. Save before sending it.
    pub fn take(&mut self, channel: &str, chance: Chance) -> Option<Vec<Words>> {
        let progress = self.channels.get_mut(channel).filter(|it| !it.is_on_its_way)?;
        let is_paused = progress.pause.is_some_and(|(since, wait)| {
            let wait = if chance.is_mended { wait.min(WAIT_ONCE_MENDED) } else { wait };
            !has_passed(wait, Some(since), chance.now)
        });
        let (told, through) = (progress.told_through, progress.message_through.unwrap_or(u64::MAX));
        let untold = self.hits.iter().filter(|hit| hit.number > told && hit.number <= through);
        let hits: Vec<_> = untold.take(MOST_LINES).collect();
        let is_gathering = chance.is_more_coming
            && hits.first().is_some_and(|hit| !has_passed(GATHERING, Some(hit.at), chance.now));
        let dropped = self.hits.front().map_or(0, |hit| hit.number.saturating_sub(told + 1));

        let mut lines = Vec::from_iter(progress.may_have_missed.then(notice::may_be_lost));
        lines.extend((dropped > 0).then(|| notice::too_old(dropped)));
        lines.extend(hits.iter().map(|hit| hit.notice.text.clone()));
        if is_paused || is_gathering || lines.is_empty() {
            return None;
        }
        progress.message_through = Some(hits.last().map_or(told + dropped, |hit| hit.number));
        progress.is_on_its_way = true;
        Some(lines)
    }

    /// True when the channel has just turned out to be lastingly down.
    pub fn settle(&mut self, channel: &str, fate: Fate, now: Timestamp) -> bool {
        let Some(progress) = self.channels.get_mut(channel) else { return false };
        let growing = (FIRST_WAIT * (1 << progress.failures.min(10))).min(LONGEST_WAIT);
        let wait = match fate {
            Fate::Arrived => None,
            Fate::Unknown => Some(growing),
            Fate::Failed(least) => Some(least.map_or(LONGEST_WAIT, |least| least.max(growing))),
        };
        progress.failures = wait.map_or(0, |_| progress.failures.saturating_add(1));
        (progress.pause, progress.is_on_its_way) = (wait.map(|wait| (now, wait)), false);
        if !matches!(fate, Fate::Failed(_)) {
            progress.move_on(matches!(fate, Fate::Unknown));
        }
        let was_down = progress.is_down;
        progress.is_down = wait.is_some_and(|wait| was_down || wait >= LONGEST_WAIT);
        progress.is_down && !was_down
    }

    /// For a daemon's start.
    pub fn recover(&mut self) {
        for progress in self.channels.values_mut().filter(|it| it.is_on_its_way) {
            progress.move_on(true);
        }
    }
}

impl Progress {
    fn move_on(&mut self, may_have_missed: bool) {
        self.told_through = self.message_through.take().unwrap_or(self.told_through);
        (self.is_on_its_way, self.may_have_missed) = (false, may_have_missed);
    }
}

#[cfg(test)]
mod tests {
    use domain::words;

    use super::*;
    use crate::watches::notice::Topic;

    fn at(seconds: i64) -> Timestamp {
        Timestamp::from_second(seconds).unwrap()
    }

    fn add(outbox: &mut Outbox, names: impl IntoIterator<Item = u32>, seconds: i64) {
        let notice =
            |it| Notice { topic: Topic::Deadline, profile: None, text: words!("{it}", "", "") };
        outbox.extend(names.into_iter().map(notice), at(seconds));
    }

    fn take(outbox: &mut Outbox, channel: &str, seconds: i64) -> Vec<String> {
        let chance = Chance { now: at(seconds), is_more_coming: false, is_mended: false };
        outbox.take(channel, chance).into_iter().flatten().map(|line| line.en.into()).collect()
    }

    fn with_channels(channels: &[&str]) -> Outbox {
        let mut outbox = Outbox::default();
        outbox.set_channels(channels, at(0));
        outbox
    }

    #[test]
    fn a_kill_at_any_step_repeats_nothing_and_hides_nothing() {
        for steps_before_kill in 0..3 {
            let mut outbox = with_channels(&["a"]);
            add(&mut outbox, [1, 2], 0);
            let mut sent = Vec::new();
            if steps_before_kill > 0 {
                sent = take(&mut outbox, "a", 0);
            }
            if steps_before_kill > 1 {
                outbox.settle("a", Fate::Arrived, at(0));
            }
            outbox = serde_json::from_value(serde_json::json!(outbox)).unwrap();
            outbox.recover();
            sent.extend(take(&mut outbox, "a", 1));
            outbox.settle("a", Fate::Arrived, at(1));

            let doubt = (steps_before_kill == 1).then(|| notice::may_be_lost().en.into_owned());
            assert_eq!(sent, ["1".into(), "2".into()].into_iter().chain(doubt).collect::<Vec<_>>());
            assert!(take(&mut outbox, "a", 9).is_empty() && !outbox.has_work(at(3600)));
        }
    }

    #[test]
    fn a_failed_message_waits_ever_longer_stays_the_same_and_holds_up_no_other_channel() {
        let mut outbox = with_channels(&["a", "b"]);
        add(&mut outbox, [1], 0);
        let mut now = 0;
        for (least, wait) in [(Some(1), 5), (Some(1), 10), (Some(600), 600), (None, 1800)] {
            assert_eq!(take(&mut outbox, "a", now), ["1"]);
            assert!(take(&mut outbox, "a", now).is_empty());
            outbox.settle("a", Fate::Failed(least.map(SignedDuration::from_secs)), at(now));
            add(&mut outbox, [2], now);
            now += wait;
            assert!(take(&mut outbox, "a", now - 1).is_empty());
        }
        assert_eq!(take(&mut outbox, "b", 0), ["1", "2", "2", "2", "2"]);
        assert_eq!(outbox.waiting_for("a"), 5);
        let mended = Chance { now: at(now - 1740), is_more_coming: false, is_mended: true };
        assert!(outbox.take("a", mended).is_some());
        outbox.settle("a", Fate::Unknown, at(now));
        assert_eq!(
            take(&mut outbox, "a", now + 80),
            [&*notice::may_be_lost().en, "2", "2", "2", "2"]
        );
    }

    #[test]
    fn a_channel_is_found_to_be_down_once_and_not_for_a_passing_failure() {
        let (passing, lasting) = (Fate::Failed(Some(FIRST_WAIT)), Fate::Failed(None));
        let mut outbox = with_channels(&["a"]);
        let fates = [passing, lasting, passing, lasting, Fate::Arrived].into_iter();
        let fates = fates.chain([Fate::Unknown; 12]).enumerate();
        let down = fates.filter(|(_, fate)| outbox.settle("a", *fate, at(0)));
        assert_eq!(down.map(|(place, _)| place).collect::<Vec<_>>(), [1, 14]);
    }

    #[test]
    fn hits_gather_for_a_minute_and_a_new_channel_gets_the_last_hour() {
        let mut outbox = Outbox::default();
        add(&mut outbox, [1], 0);
        add(&mut outbox, [2, 3], 4000);
        outbox.set_channels(&["a"], at(4000));
        let busy = |now| Chance { now: at(now), is_more_coming: true, is_mended: false };
        assert_eq!(outbox.take("a", busy(4059)), None);
        assert_eq!(outbox.take("a", busy(4060)).unwrap().len(), 2);
    }

    #[test]
    fn a_channel_that_fell_too_far_behind_is_told_what_it_lost() {
        let mut outbox = with_channels(&["a"]);
        add(&mut outbox, 1..=503, 0);
        let lines = take(&mut outbox, "a", 0);
        assert_eq!(lines[..2], [&*notice::too_old(3).en, "4"]);
        outbox.settle("a", Fate::Arrived, at(0));
        assert_eq!(take(&mut outbox, "a", 0)[0], "24");
    }
}
