//! Time and money as the back office writes them.

use std::fmt;

use jiff::{Timestamp, tz};

use serde::{Serialize, Serializer};

pub const MINUTE: i64 = 60;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

/// Unix seconds, shown in China time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(pub i64);

impl Moment {
    pub fn now() -> Self {
        Self(Timestamp::now().as_second())
    }

    pub fn midnight(self) -> Self {
        self.plus(-(self.0 + 8 * HOUR).rem_euclid(DAY))
    }

    pub fn whole_minute(self) -> Self {
        self.plus(-self.0.rem_euclid(MINUTE))
    }

    pub fn plus(self, seconds: i64) -> Self {
        Self(self.0 + seconds)
    }

    pub fn format(self, pattern: &str) -> String {
        let time = Timestamp::from_second(self.0).unwrap_or(Timestamp::UNIX_EPOCH);
        tz::offset(8).to_datetime(time).strftime(pattern).to_string()
    }

    pub fn is_within_a_day(self) -> bool {
        self < Self::now().plus(DAY)
    }

    /// The time left, without the days part when less than a day is.
    pub fn countdown(self) -> String {
        let left = (self.0 - Self::now().0).max(0);
        let clock = format!("{}时{}分{}秒", left % DAY / HOUR, left % HOUR / MINUTE, left % MINUTE);
        if left < DAY { clock } else { format!("{}天{clock}", left / DAY) }
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.format("%Y-%m-%d %H:%M:%S"))
    }
}

impl Serialize for Moment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Hundredths of a yuan.
#[derive(Clone, Copy)]
pub struct Fen(pub u32);

impl fmt::Display for Fen {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{:02}", self.0 / 100, self.0 % 100)
    }
}

impl Serialize for Fen {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The `n`th item, going round the list.
pub fn cycle<T: Copy>(items: &[T], n: u32) -> T {
    items[n as usize % items.len()]
}
