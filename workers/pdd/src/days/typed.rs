//! Days, weeks and months as people type them.

use jiff::ToSpan;
use jiff::civil::Date;
use regex::regex;

use crate::arguments::folded;

/// Both days are included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period {
    pub first: Date,
    pub last: Date,
    /// A start such as 12月29日 can mean "since then", but 昨天 and 上周 have their own end.
    pub is_numbered_day: bool,
}

impl Period {
    pub fn parse(text: &str, today: Date) -> Option<Self> {
        let text = folded(text);
        Self::in_words(&text.replace(' ', ""), today).or_else(|| Self::in_numbers(&text, today))
    }

    pub fn is_a_month(self) -> bool {
        self == Self::month_of(self.first)
    }

    /// A week begins on Monday. As on the site, 近7日 counts today.
    fn in_words(text: &str, today: Date) -> Option<Self> {
        let ago = |days: i16| today.saturating_sub(days.days());
        let since_monday = i16::from(today.weekday().to_monday_zero_offset());
        let (first, last) = match text {
            "今天" | "今日" | "today" => (0, 0),
            "昨天" | "昨日" | "yesterday" => (1, 1),
            "前天" => (2, 2),
            "本周" | "这周" | "这星期" | "这个星期" | "thisweek" => {
                (since_monday, since_monday - 6)
            }
            "上周" | "上星期" | "上个星期" | "lastweek" => {
                (since_monday + 7, since_monday + 1)
            }
            "本月" | "这月" | "这个月" | "thismonth" => return Some(Self::month_of(today)),
            "上月" | "上个月" | "lastmonth" => {
                return Some(Self::month_of(ago(today.day().into())));
            }
            _ => {
                let latest = regex!("^(?:最?近|过去|last)([1-9][0-9]{0,2})(?:天|日|days)$");
                (latest.captures(text)?[1].parse::<i16>().ok()? - 1, 0)
            }
        };
        Some(Self { first: ago(first), last: ago(last), is_numbered_day: false })
    }

    /// Without a year it takes 月, since `7/8` could be either way round, and means the nearest.
    fn in_numbers(text: &str, today: Date) -> Option<Self> {
        let spellings = [
            regex!(
                "^(?<y>[0-9]{4}) ?[-/.年] ?(?<m>[0-9]{1,2}) ?[-/.月] ?(?<d>[0-9]{1,2}) ?[日号]?$"
            ),
            regex!("^(?<y>[0-9]{4})(?<m>[0-9]{2})(?<d>[0-9]{2})$"),
            regex!("^(?<y>[0-9]{4}) ?[-/.年] ?(?<m>[0-9]{1,2}) ?(?:月份?)?$"),
            regex!("^(?<m>[0-9]{1,2}) ?月(?:份| ?(?<d>[0-9]{1,2}) ?[日号]?)?$"),
        ];
        let parts = spellings.iter().find_map(|spelling| spelling.captures(text))?;
        let number = |name| parts.name(name)?.as_str().parse::<i8>().ok();
        let (month, day) = (number("m")?, number("d"));
        let years = match parts.name("y") {
            Some(year) => vec![year.as_str().parse().ok()?],
            None => (-1..=1).map(|shift| today.year() + shift).collect(),
        };
        let dates = years.into_iter().filter_map(|y| Date::new(y, month, day.unwrap_or(1)).ok());
        let date = dates.min_by_key(|date| date.duration_since(today).abs())?;
        Some(match day {
            Some(_) => Self { first: date, last: date, is_numbered_day: true },
            None => Self::month_of(date),
        })
    }

    fn month_of(day: Date) -> Self {
        Self { first: day.first_of_month(), last: day.last_of_month(), is_numbered_day: false }
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;
    use proptest::prelude::*;

    use super::*;

    /// A Sunday.
    const TODAY: Date = date(2027, 1, 3);

    #[test]
    fn words_and_yearless_dates_reach_back_over_new_year() {
        for (text, expected) in [
            ("昨天", "2027-01-02 2027-01-02"),
            ("Yesterday", "2027-01-02 2027-01-02"),
            ("本周", "2026-12-28 2027-01-03"),
            ("上周", "2026-12-21 2026-12-27"),
            ("上个月", "2026-12-01 2026-12-31"),
            ("近 ７ 天", "2026-12-28 2027-01-03"),
            ("2026-12", "2026-12-01 2026-12-31"),
            ("2026年11月", "2026-11-01 2026-11-30"),
            ("12月份", "2026-12-01 2026-12-31"),
            ("12月29日", "2026-12-29 2026-12-29"),
            ("1月31号", "2027-01-31 2027-01-31"),
            (" ２０２６／７／８ ", "2026-07-08 2026-07-08"),
        ] {
            let Period { first, last, .. } = Period::parse(text, TODAY).expect(text);
            assert_eq!(format!("{first} {last}"), expected, "{text}");
        }
    }

    #[test]
    fn unclear_or_impossible_days_are_refused() {
        let texts = " 2026-02-29 2026-13-01 7/8/2026 26-7-8 2026-07-08T10:00Z 7/8 202612 2026-13 \
            2月30日 12月0日 近0天 上上周";
        for text in texts.split(' ') {
            assert_eq!(Period::parse(text, TODAY), None, "{text}");
        }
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
                let day = Period::parse(&text, TODAY).map(|period| period.last);
                prop_assert_eq!(day, Date::new(y, m, d).ok());
            }
        }

        #[test]
        fn a_year_is_in_the_text_or_near(text in "[0-9０-９年月日/.-]{0,12}\\PC{0,2}") {
            if let Some(Period { first, last, .. }) = Period::parse(&text, TODAY) {
                let is_written = folded(&text).starts_with(&format!("{:04}", first.year()));
                prop_assert!(first <= last && (is_written || (2026..=2028).contains(&first.year())));
            }
        }
    }
}
