//! Amounts, times, countdowns and phone numbers inside a page's text.

use std::sync::LazyLock;

use browser::{Node, Pattern};
use domain::{Currency, Major, Money};
use jiff::civil::DateTime;
use regex::{Captures, Regex, regex};

pub static TIME: LazyLock<&Regex> =
    LazyLock::new(|| regex!("[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9]{2}:[0-9]{2}(?::[0-9]{2})?"));

pub fn time_in(text: &str) -> Option<&str> {
    TIME.find(text).map(|time| time.as_str())
}

pub fn parse_time(text: &str) -> Option<DateTime> {
    text.parse().ok()
}

pub fn amount(text: &str) -> Option<Major> {
    let bare = text.trim_matches(|c: char| c.is_whitespace() || "¥￥元".contains(c));
    Money::parse(bare, Currency::CNY).map(Money::major)
}

pub fn count<T: std::str::FromStr>(text: &str) -> Option<T> {
    text.trim().replace(',', "").parse().ok()
}

/// The first countdown, in seconds. Its minutes or seconds, or else the words round it, tell it from
/// a rule such as "5天时间" or "24小时内".
pub fn countdown(text: &str) -> Option<u32> {
    static CLOCKS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
        let (days, hours) = (r"(?:(?<d>[0-9]+)\s*天\s*)", r"(?:(?<h>[0-9]+)\s*个?小?时\s*)");
        let end = r"(?:(?<m>[0-9]+)\s*分钟?\s*(?:(?<s>[0-9]+)\s*秒)?|(?<only_s>[0-9]+)\s*秒)";
        let left = r"(?:剩余?(?:时间)?|倒计时)[\s:：]*";
        [
            format!("{days}?{hours}?{end}"),
            format!("{left}{days}?(?<h>[0-9]+):(?<m>[0-9]{{2}}):(?<s>[0-9]{{2}})"),
            format!("{days}{hours}"),
            format!(r"{left}(?:{hours}|(?<d>[0-9]+)\s*天\s*(?:$|[^\s0-9]))"),
            format!("(?:^|[^0-9.])(?:{days}|{hours})后(?:将|未处理|自动|逾期)"),
        ]
        .map(|clock| Regex::new(&clock).expect("the pattern is valid"))
    });
    let clock = CLOCKS.iter().find_map(|clock| clock.captures(text))?;
    // A guess at the wording: a clock that counts how late something is leaves no time.
    let before = text[..clock.get_match().start()].trim_end_matches([' ', ':', '：']);
    if before.ends_with("已逾期") || before.ends_with("已超时") {
        return Some(0);
    }
    let units = [("d", 86_400), ("h", 3_600), ("m", 60), ("s", 1), ("only_s", 1)];
    units.into_iter().try_fold(0_u32, |seconds, (name, unit)| {
        let part: u32 = clock.name(name).map_or(Some(0), |part| part.as_str().parse().ok())?;
        seconds.checked_add(part.checked_mul(unit)?)
    })
}

/// Whether the text speaks of time that is running out, in whatever shape.
pub fn speaks_of_deadline(text: &str) -> bool {
    let cue = regex!("剩|倒计时|[将已]逾期|承诺发货时间|将自动|后未处理|则申请达成");
    cue.is_match(text) || countdown(text).is_some()
}

/// Hides the mobile and landline numbers that couriers put into tracking events.
pub fn mask_phones(text: &str) -> String {
    static PHONE: LazyLock<Regex> = LazyLock::new(|| {
        let mobile = "(?:86-?)?1[0-9]{2}[ -]?[0-9]{4}[ -]?[0-9]{4}";
        Regex::new(&format!("^(?i:tel)?(?:{mobile}|0[0-9]{{2,3}}-?[0-9]{{7,8}})(?:-[0-9-]+)?$"))
            .unwrap()
    });
    let numbers = regex!("1[0-9]{2} [0-9]{4} [0-9]{4}|[A-Za-z]*[0-9][0-9-]*[0-9]");
    let masked = numbers.replace_all(text, |digits: &Captures<'_>| {
        if PHONE.is_match(&digits[0]) { "***********".to_owned() } else { digits[0].to_owned() }
    });
    masked.into_owned()
}

/// The first group of `pattern` that took part in its first match.
pub fn captured<'a>(pattern: &Pattern, text: &'a str) -> Option<&'a str> {
    pattern.captures(text)?.iter().skip(1).flatten().next().map(|group| group.as_str())
}

/// A node's text with a space between its runs, so that neighbouring numbers stay apart.
pub fn spaced(node: Node<'_>) -> String {
    node.text_runs().map(|(_, run)| run).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn countdowns_of_every_known_shape_are_read() {
        assert_eq!(countdown("买家有5天时间；超过6天17时29分33秒则申请达成"), Some(581_373));
        assert_eq!(countdown("3 时 11 分 22 秒 后将逾期发货"), Some(11_482));
        assert_eq!(countdown("需商家在24小时内处理"), None);
        assert_eq!(countdown("99999999999天1秒"), None);
        assert_eq!(countdown("已逾期 3时2分"), Some(0));
        assert_eq!(countdown("商家剩1天2时未处理"), Some(93_600));
        assert_eq!(countdown("剩余 5小时"), Some(18_000));
        assert_eq!(countdown("剩2天未处理"), Some(172_800));
        assert_eq!(countdown("剩余时间：1天 02:00:05"), Some(93_605));
        assert_eq!(countdown("3小时后将逾期发货"), Some(10_800));
        assert_eq!(countdown("商家48小时未处理，已退款"), None);
    }

    #[test]
    fn phones_are_masked_and_tracking_numbers_are_not() {
        for phone in ["13800001111", "138-0000-1111", "138 0000 1111", "0571-88886666"] {
            assert_eq!(mask_phones(&format!("【某某：{phone}】")), "【某某：***********】");
        }
        let kept = "JT13800001111 460000000000001 2026-07-09 11:43:28 260708-000000000000001";
        assert_eq!(mask_phones(kept), kept);
    }
}
