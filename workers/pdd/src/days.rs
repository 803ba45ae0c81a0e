//! Days and times as the site and its merchants write them: in China time, with no zone.

use std::sync::LazyLock;

use domain::{Code, Result, Timestamp};
use jiff::civil::{Date, DateTime};
use jiff::{ToSpan, tz};
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::arguments::half_width;

/// The lists cover three months.
const OLDEST_DAYS_AGO: i32 = 92;
/// The site's own longest preset, 近90日, counting today.
const USUAL_DAYS_AGO: i32 = 89;

/// Both days are included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Days {
    pub first: Date,
    pub last: Date,
}

impl Days {
    /// An open end reaches as far as the lists do. A refusal calls the two days by `names`.
    pub fn between(
        first: Option<Date>,
        last: Option<Date>,
        today: Date,
        names: [&str; 2],
    ) -> Result<Option<Self>> {
        let [start, end] = names;
        let Some(earliest) = first.or(last) else { return Ok(None) };
        let oldest = today.saturating_sub(OLDEST_DAYS_AGO.days());
        let problem = if last.is_some_and(|last| last < earliest) {
            format!("{start} is after {end}")
        } else if earliest < oldest {
            format!("The lists cover three months, so dates begin at {oldest}")
        } else if first.is_some_and(|first| first > today) {
            format!("{start} is after today, which is {today} in China")
        } else {
            let last = last.map_or(today, |last| last.min(today));
            let first = first.unwrap_or(Self::usual(today).first.min(last));
            return Ok(Some(Self { first, last }));
        };
        Err(Code::INVALID_REQUEST.because(format!("{problem}.")))
    }

    pub fn usual(today: Date) -> Self {
        Self { first: today.saturating_sub(USUAL_DAYS_AGO.days()), last: today }
    }
}

pub fn in_china(moment: Timestamp) -> DateTime {
    tz::offset(8).to_datetime(moment)
}

pub fn today() -> Date {
    in_china(Timestamp::now()).date()
}

/// Takes `2026-07-08`, `2026/7/8`, `2026.7.8`, `2026年7月8日` and `20260708`, in either width.
fn parse_day(text: &str) -> Option<Date> {
    static DAY: LazyLock<Regex> = LazyLock::new(|| {
        let separated = r"([0-9]{4}) ?[-/.年] ?([0-9]{1,2}) ?[-/.月] ?([0-9]{1,2}) ?[日号]?";
        Regex::new(&format!("^(?:{separated}|([0-9]{{4}})([0-9]{{2}})([0-9]{{2}}))$")).unwrap()
    });
    let text = half_width(text);
    let (_, [year, month, day]) = DAY.captures(&text)?.extract();
    Date::new(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?).ok()
}

/// The day in the argument that the caller calls `name`.
pub fn argument(name: &str, text: Option<&str>) -> Result<Option<Date>> {
    let refusal = || {
        Code::INVALID_REQUEST
            .because(format!("{name} must be a day, such as 2026-07-08, 2026/7/8 or 2026年7月8日."))
    };
    text.map(|text| parse_day(text).ok_or_else(refusal)).transpose()
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn unclear_or_impossible_days_are_refused() {
        for text in ["", "2026-02-29", "2026-13-01", "7/8/2026", "26-7-8", "2026-07-08T10:00Z"] {
            assert_eq!(parse_day(text), None, "{text}");
        }
        assert_eq!(parse_day(" ２０２６／７／８ "), Some(date(2026, 7, 8)));
    }

    #[test]
    fn the_day_turns_at_midnight_in_china() {
        assert_eq!(in_china("2026-07-07T16:00:00Z".parse().unwrap()).date(), date(2026, 7, 8));
    }

    #[test]
    fn a_range_stays_within_what_the_lists_cover() {
        let today = date(2026, 7, 8);
        let between = |first, last| Days::between(first, last, today, ["from", "to"]);
        let from_july = Some(Days { first: date(2026, 7, 1), last: today });
        assert_eq!(between(Some(date(2026, 7, 1)), Some(date(2026, 7, 31))), Ok(from_july));
        assert_eq!(between(None, Some(today)), Ok(Some(Days::usual(today))));
        assert!(between(Some(today), Some(date(2026, 7, 7))).is_err());
        assert!(between(Some(date(2026, 1, 1)), None).is_err());
        assert!(between(Some(date(2026, 7, 9)), None).is_err());
    }

    proptest! {
        #[test]
        fn every_spelling_gives_the_same_day(y in 2000..2100_i16, m in 1..=12_i8, d in 1..=31_i8) {
            for text in [
                format!("{y}-{m:02}-{d:02}"),
                format!("{y}/{m}/{d}"),
                format!("{y}年{m}月{d}日"),
                format!("{y}{m:02}{d:02}"),
            ] {
                prop_assert_eq!(parse_day(&text), Date::new(y, m, d).ok());
            }
        }

        #[test]
        fn a_day_needs_its_year_in_the_text(text in "[0-9０-９年月日/.-]{0,12}\\PC{0,2}") {
            if let Some(day) = parse_day(&text) {
                let year = format!("{:04}", day.year());
                prop_assert!(half_width(&text).starts_with(&year));
            }
        }
    }
}
