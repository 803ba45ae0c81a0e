//! Delivery dates as Ozon writes them.

use std::sync::LazyLock;

use jiff::civil::Date;
use jiff::tz::offset;
use jiff::{Timestamp, ToSpan};
use regex::Regex;
use schemars::JsonSchema;
use serde::Serialize;

const MONTHS: &str =
    "января|февраля|марта|апреля|мая|июня|июля|августа|сентября|октября|ноября|декабря";
/// A date without a year may lie this far behind today before it means next year's.
const DAYS_OVERDUE: i32 = 30;

static DATES: LazyLock<Regex> = LazyLock::new(|| {
    let first = format!(r"([0-9]{{1,2}})(?: ({MONTHS}))?(?: ?[-–—] ?| (?:по|до) )");
    let last = format!(r"([0-9]{{1,2}}) ({MONTHS})\b(?: (20[0-9]{{2}})\b)?");
    Regex::new(&format!(r"\b(?:(с|до) )?(?:{first})?{last}")).expect("the pattern is valid")
});
static NEAR_DAY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(?:(с) )?(сегодня|завтра|послезавтра|(?:за|от) (?:[0-9]+ )?(?:час|минут)\w*)\b")
        .expect("the pattern is valid")
});

/// When something arrives. «С 12 мая» has no latest day and «До 8 апреля» no earliest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Window {
    #[serde(rename = "earliestDate")]
    #[schemars(with = "Option<String>")]
    pub earliest: Option<Date>,
    #[serde(rename = "latestDate")]
    #[schemars(with = "Option<String>")]
    pub latest: Option<Date>,
}

/// The date in Moscow. A buyer's own region can be a day ahead or behind.
pub fn today() -> Date {
    in_moscow(Timestamp::now())
}

pub fn in_moscow(time: Timestamp) -> Date {
    offset(3).to_datetime(time).date()
}

/// Whether the text names a day, whichever day it is today.
pub fn is_mentioned(text: &str) -> bool {
    let text = text.to_lowercase();
    DATES.is_match(&text) || NEAR_DAY.is_match(&text)
}

/// Where in the text the first mention of a day begins.
pub fn position(text: &str) -> Option<usize> {
    let lower = Some(text.to_lowercase()).filter(|lower| lower.len() == text.len())?;
    let starts = [&DATES, &NEAR_DAY].into_iter().filter_map(|it| Some(it.find(&lower)?.start()));
    starts.min().filter(|start| text.is_char_boundary(*start))
}

/// Reads «Завтра», «5 января», «Завтра, 26 сентября», «28 сентября – 2 октября», «За час» and the like.
///
/// A word and a date that are over a day apart, as on a page saved long ago, give nothing.
pub fn parse(text: &str, today: Date) -> Option<Window> {
    let text = domain::text::clean(text).to_lowercase();
    let near = near_day(&text, today);
    if !DATES.is_match(&text) {
        return near;
    }
    let dated = dates(&text, today)?;
    let Some(said) = near.and_then(|near| near.earliest) else { return Some(dated) };
    ((dated.earliest.or(dated.latest)? - said).get_days().abs() <= 1).then_some(dated)
}

fn near_day(text: &str, today: Date) -> Option<Window> {
    let day = |word: &str| {
        let days = [("завтра", 1), ("послезавтра", 2)].into_iter().find(|(it, _)| *it == word);
        today.checked_add(days.map_or(0, |(_, days)| days).days()).ok()
    };
    let (first, last) = (NEAR_DAY.captures(text)?, NEAR_DAY.captures_iter(text).last()?);
    let latest = day(&last[2]).filter(|_| last.get(1).is_none());
    Some(Window { earliest: day(&first[2]), latest })
}

fn dates(text: &str, today: Date) -> Option<Window> {
    let found = DATES.captures(text)?;
    let part = |index| found.get(index).map(|part| part.as_str());
    let month = |name: &str| i8::try_from(MONTHS.split('|').position(|it| it == name)? + 1).ok();
    let (last_day, last_month) = (found[4].parse().ok()?, month(&found[5])?);
    let last = if let Some(year) = part(6) {
        Date::new(year.parse().ok()?, last_month, last_day).ok()?
    } else {
        let floor = today.checked_sub(DAYS_OVERDUE.days()).ok()?;
        let years = floor.year()..=floor.year() + 1;
        let mut dates = years.filter_map(|year| Date::new(year, last_month, last_day).ok());
        dates.find(|date| *date >= floor)?
    };
    if let Some(first_day) = part(2) {
        let first_month = part(3).map_or(Some(last_month), month)?;
        let year = last.year() - i16::from(first_month > last_month);
        let first = Date::new(year, first_month, first_day.parse().ok()?).ok()?;
        return (first <= last).then_some(Window { earliest: Some(first), latest: Some(last) });
    }
    let unless = |word| (part(1) != Some(word)).then_some(last);
    Some(Window { earliest: unless("до"), latest: unless("с") })
}

#[cfg(test)]
mod tests {

    use jiff::civil::date;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn each_spelling_gives_its_days() {
        let show = |day: Option<Date>| day.map_or("?".into(), |day| day.to_string());
        for (text, expected) in [
            ("Сегодня", "2026-12-30 2026-12-30"),
            ("За 30 минут", "2026-12-30 2026-12-30"),
            ("Доставим завтра", "2026-12-31 2026-12-31"),
            ("+41 ₽ послезавтра", "2027-01-01 2027-01-01"),
            ("+141\u{2009}₽ 5\u{a0}января", "2027-01-05 2027-01-05"),
            ("Завтра, 1 января", "2027-01-01 2027-01-01"),
            ("29 декабря", "2026-12-29 2026-12-29"),
            ("С 12 мая", "2027-05-12 ?"),
            ("До 8 апреля", "? 2027-04-08"),
            ("2–10 апреля", "2027-04-02 2027-04-10"),
            ("с 2 по 10 апреля", "2027-04-02 2027-04-10"),
            ("31 декабря – 2 января", "2026-12-31 2027-01-02"),
            ("12 февраля 2021", "2021-02-12 2021-02-12"),
        ] {
            let window = parse(text, date(2026, 12, 30)).unwrap();
            assert_eq!(format!("{} {}", show(window.earliest), show(window.latest)), expected);
        }
    }

    #[test]
    fn what_is_no_date_or_contradicts_itself_gives_nothing() {
        for text in ["В корзину", "Завтрак", "31 февраля", "123 мая", "Завтра, 10 июня"]
        {
            assert_eq!(parse(text, date(2026, 12, 30)), None, "{text}");
        }
    }

    proptest! {
        #[test]
        fn a_coming_range_reads_back_on_any_day(today in 0..3000_i32, wait in 0..200_i32, span in 0..60_i32) {
            let today = date(2024, 1, 1) + today.days();
            let (first, last) = (today + wait.days(), today + (wait + span).days());
            let write = |day: Date| {
                let month = MONTHS.split('|').nth(usize::try_from(day.month() - 1).unwrap());
                format!("{} {}", day.day(), month.unwrap())
            };
            let window = parse(&format!("{} – {}", write(first), write(last)), today);
            prop_assert_eq!(window, Some(Window { earliest: Some(first), latest: Some(last) }));
        }

        #[test]
        fn no_window_ends_before_it_starts(text in "[0-9]{1,3}( мая| июня)?[-– ][0-9]{1,3} мая") {
            let window = parse(&text, date(2026, 5, 20));
            prop_assert!(window.is_none_or(|window| window.earliest <= window.latest));
        }
    }
}
