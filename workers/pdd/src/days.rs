//! Days and times as the site and its merchants write them: in China time, with no zone.

mod typed;

use domain::{Cause, Code, Result, Timestamp, Words, words};
use jiff::civil::{Date, DateTime};
use jiff::{ToSpan, tz};
use serde::{Deserialize, Serialize};

pub use self::typed::Period;

/// The lists cover three months.
const OLDEST_DAYS_AGO: i32 = 92;
/// The site's own longest preset, 近90日, counting today.
const USUAL_DAYS_AGO: i32 = 89;

/// What a caller calls the first day and the last.
pub type Names = [&'static str; 2];
pub const IN_TOOLS: Names = ["startDate", "endDate"];

/// Both days are included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Days {
    pub first: Date,
    pub last: Date,
}

#[derive(Debug, thiserror::Error)]
pub enum DateFailure {
    #[error("{0} must be a date, such as 2026-07-08, 7月8日, 2026-07, 昨天, 上周 or 近7天.")]
    Unclear(&'static str),
    #[error("Pass {0} too: the same day for that day alone, or 今天 for all since then.")]
    OpenEnd(&'static str),
    #[error("{} is after {}.", .0[0], .0[1])]
    Backwards(Names),
    #[error("The lists cover three months, so dates begin at {0}.")]
    TooOld(Date),
    #[error("{0} is after today, which is {1} in China.")]
    Future(&'static str, Date),
}

impl Cause for DateFailure {
    fn code(&self) -> Code {
        Code::INVALID_REQUEST
    }

    fn owner_words(&self) -> Words {
        match self {
            Self::Unclear(_) | Self::OpenEnd(_) => {
                words!("Choose both days.", "Выберите обе даты.", "请选择起止日期。")
            }
            Self::Backwards(_) => words!(
                "The first day is after the last.",
                "Первый день позже последнего.",
                "开始日期晚于结束日期。"
            ),
            Self::TooOld(oldest) => words!(
                "{self}",
                "Списки охватывают три месяца, поэтому самая ранняя дата — {oldest}.",
                "拼多多只提供近三个月的记录，最早可选 {oldest}。"
            ),
            Self::Future(_, today) => words!(
                "The first day is after today, which is {today} in China.",
                "Первый день ещё не наступил: в Китае сегодня {today}.",
                "开始日期晚于今天（{today}）。"
            ),
        }
    }
}

impl Days {
    /// For a caller that adds the days up, to whom 12月29日 alone could be one day or several.
    pub fn typed(start: &str, end: Option<&str>, names: Names) -> Result<Self> {
        let today = today();
        let [first, last] = ends([Some(start), end], today, names)?;
        if last.is_none() && first < Some(today) {
            return Err(DateFailure::OpenEnd(names[1]).into());
        }
        Self::between(first, last, today, names)?.ok_or(DateFailure::Unclear(names[0]).into())
    }

    /// An open end reaches as far as the lists do.
    pub fn between(
        first: Option<Date>,
        last: Option<Date>,
        today: Date,
        names: Names,
    ) -> Result<Option<Self>> {
        let Some(earliest) = first.or(last) else { return Ok(None) };
        let oldest = today.saturating_sub(OLDEST_DAYS_AGO.days());
        if last.is_some_and(|last| last < earliest) {
            Err(DateFailure::Backwards(names).into())
        } else if earliest < oldest {
            Err(DateFailure::TooOld(oldest).into())
        } else if first.is_some_and(|first| first > today) {
            Err(DateFailure::Future(names[0], today).into())
        } else {
            let last = last.map_or(today, |last| last.min(today));
            let first = first.unwrap_or(Self::usual(today).first.min(last));
            Ok(Some(Self { first, last }))
        }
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

/// The first day of the start's period and the last of the end's.
pub fn ends(texts: [Option<&str>; 2], today: Date, names: Names) -> Result<[Option<Date>; 2]> {
    let period = |at: usize| {
        let parse = |text| Period::parse(text, today).ok_or(DateFailure::Unclear(names[at]));
        texts[at].map(parse).transpose()
    };
    let start = period(0)?;
    let end = period(1)?.or(start.filter(|start| !start.is_numbered_day));
    Ok([start.map(|start| start.first), end.map(|end| end.last)])
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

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

    #[test]
    fn only_a_numbered_day_leaves_the_end_open() {
        let ends = |start, end| ends([Some(start), end], date(2026, 7, 8), IN_TOOLS).unwrap();
        let july = |day| Some(date(2026, 7, day));
        assert_eq!(ends("7月2日", None), [july(2), None]);
        assert_eq!(ends("昨天", None), [july(7), july(7)]);
        assert_eq!(ends("2026-07", Some("上周")), [july(1), july(5)]);
    }
}
