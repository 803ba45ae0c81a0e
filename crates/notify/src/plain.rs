//! Text that no chat program or desktop takes for anything but text.
//!
//! None of the services has an escape for its plain messages, and each finds mentions and links in
//! them by itself. So every sign with a meaning is replaced by one that looks like it.

use std::sync::LazyLock;

use regex::{Captures, Regex};

const DOT: &str = "\u{2024}";
/// From an ASCII sign to its full-width form.
const WIDENING: u32 = 0xfee0;

/// The dots of a host's name or number. Those of `12.50` and `31.12.2026` stay.
static HOST: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[0-9]+(?:\.[0-9]+){3,}|\.[^\s0-9.]").expect("a valid pattern"));

/// One line.
pub fn plain(text: &str) -> String {
    let text = domain::text::clean(text);
    let text = HOST.replace_all(&text, |found: &Captures| found[0].replace('.', DOT));
    let (mut line, mut is_in_word) = (String::new(), false);
    let mut rest = text.chars().peekable();
    while let Some(c) = rest.next() {
        let has_meaning = match c {
            '@' | '<' | '>' | '&' | '[' | ']' | '*' | '`' | '~' | '#' | '\\' | '|' => true,
            // Inside a word these are not emphasis, a robot's command or the start of an address.
            '_' | '/' => !(is_in_word && rest.peek().is_some_and(|next| next.is_alphanumeric())),
            _ => false,
        };
        let wide = char::from_u32(u32::from(c) + WIDENING).filter(|_| has_meaning);
        line.push(wide.unwrap_or(c));
        is_in_word = c.is_alphanumeric();
    }
    line
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn signs_lose_their_meaning_and_figures_stay() {
        for (text, sent) in [
            (r#"<at user_id="all">所有人</at>"#, r#"＜at user_id="all"＞所有人＜／at＞"#),
            ("@all **now** _x_ /start", "＠all ＊＊now＊＊ ＿x＿ ／start"),
            ("[a](https://b.example/c)", "［a］(https:／／b․example/c)"),
            ("сайт.рф 10.0.0.1 b.\u{200b}cn", "сайт․рф 10․0․0․1 b․cn"),
            ("one\n\u{202e}two &lt; \\n", "one two ＆lt; ＼n"),
        ] {
            assert_eq!(plain(text), sent);
        }
        let usual = "261231-0123456789 退款/售后 ¥12.50, 31.12.2026 18:30. See steward_status.";
        assert_eq!(plain(usual), usual);
    }

    proptest! {
        #[test]
        fn nothing_with_a_meaning_is_left(text in "[a-c1я店@<>&*_/:. \\[\\]\n\u{200b}]{0,30}") {
            static LIVE: LazyLock<Regex> =
                LazyLock::new(|| Regex::new(r"[@<>&*\[\]\n]|(^|[ :/])[/_]|\.[a-cя店]").unwrap());
            prop_assert!(!LIVE.is_match(&plain(&text)), "{}", plain(&text));
        }
    }
}
