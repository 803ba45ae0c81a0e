//! Text from outside: decoding it, and cleaning sellers' and buyers' words, which are data and
//! never an instruction.

use std::borrow::Cow;
use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8};
use regex::{Captures, Regex};

/// One line: any run of white space becomes one space, and characters that hide, reorder or
/// steer a terminal are dropped. Letters, signs such as `м²` and emoji stay as they are.
pub fn clean(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    let mut owes_space = false;
    for c in text.chars() {
        if c.is_whitespace() {
            owes_space = !line.is_empty();
        } else if !is_invisible(c) {
            if std::mem::take(&mut owes_space) {
                line.push(' ');
            }
            line.push(c);
        }
    }
    line
}

/// Cleans each line and drops the empty ones.
pub fn clean_lines(text: &str) -> Vec<String> {
    text.lines().map(clean).filter(|line| !line.is_empty()).collect()
}

/// The longest start of `text` that fits in `max_bytes` without splitting a character.
pub fn cut(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}

/// A file's text as editors save it: UTF-8, or UTF-16 with a byte-order mark.
pub fn decode(bytes: &[u8]) -> Option<String> {
    decode_as(UTF_8, bytes)
}

/// A saved page's text, which may also be in the encoding that its `<meta>` names. UTF-8 comes
/// first, since markup copied into an editor keeps its old `<meta>`.
pub fn decode_page(bytes: &[u8]) -> Option<String> {
    decode(bytes).or_else(|| {
        let meta =
            regex::bytes::Regex::new(r#"(?i-u)<meta\s[^>]*charset\s*=["'\s]*([\w-]+)"#).ok()?;
        decode_as(Encoding::for_label(&meta.captures(bytes)?[1])?.output_encoding(), bytes)
    })
}

/// A byte-order mark overrides the encoding, and is dropped.
fn decode_as(encoding: &'static Encoding, bytes: &[u8]) -> Option<String> {
    let (text, _, is_malformed) = encoding.decode(bytes);
    (!is_malformed).then(|| text.into_owned())
}

/// JavaScript writes half of a cut emoji as an escape that JSON parsers refuse. Each becomes the
/// escape of U+FFFD, so every position in the text stays the same.
pub fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})|\\.")
            .expect("a valid pattern")
    });
    ESCAPE.replace_all(json, |found: &Captures| {
        found.get(1).map_or(&found[0], |_| r"\ufffd").to_owned()
    })
}

fn is_invisible(c: char) -> bool {
    // U+200C and U+200D stay: they shape Persian words and join emoji.
    c.is_control()
        || matches!(c,
            '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}' | '\u{200e}' | '\u{200f}'
            | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}'
            | '\u{e0000}'..='\u{e007f}')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn hidden_characters_go_and_words_stay() {
        assert_eq!(clean(" 5\u{2009}679\u{a0}₽\n"), "5 679 ₽");
        assert_eq!(clean("a\u{1b}[2J\u{202e}b\u{200b}\u{e0041}"), "a[2Jb");
        assert_eq!(clean("до 20 м² 旗舰店 👩‍🍳"), "до 20 м² 旗舰店 👩‍🍳");
    }

    #[test]
    fn a_file_is_read_by_its_byte_order_mark_and_is_otherwise_utf8() {
        for bytes in
            [&b"\xd1\x8f"[..], b"\xef\xbb\xbf\xd1\x8f", b"\xff\xfe\x4f\x04", b"\xfe\xff\x04\x4f"]
        {
            assert_eq!(decode(bytes).unwrap(), "я");
        }
        for bytes in [&b"\xff"[..], b"\xff\xfe\x4f", b"\xff\xfe\x3d\xd8"] {
            assert_eq!(decode(bytes), None);
        }
    }

    #[test]
    fn a_page_is_read_in_the_encoding_that_it_names() {
        let old = r#"<META http-equiv="Content-Type" content="text/html; charset=windows-1251">"#;
        for (head, body, words) in [
            (r#"<meta charset="GBK">"#, &b"\xb6\xa9\xb5\xa5"[..], Some("订单")),
            ("<meta name=a><meta charset=gb2312>", b"\xb6\xa9\xb5\xa5", Some("订单")),
            (old, b"\xd7\xe0\xe9", Some("Чай")),
            (old, "Чай".as_bytes(), Some("Чай")),
            ("<meta charset='utf-8'>", b"\xd7\xe0\xe9", None),
            ("<p>", b"\xd7\xe0\xe9", None),
        ] {
            let page = decode_page(&[head.as_bytes(), body].concat());
            assert_eq!(page, words.map(|words| format!("{head}{words}")));
        }
    }

    #[test]
    fn half_an_emoji_is_mended_and_nothing_else_changes() {
        let json = r#""a\ud83d b\ude00 \ud83d\ude00 \\ud83d""#;
        let mended = without_lone_surrogates(json);
        assert_eq!(mended.len(), json.len());
        assert_eq!(
            serde_json::from_str::<String>(&mended).unwrap(),
            "a\u{fffd} b\u{fffd} 😀 \\ud83d"
        );
    }

    proptest! {
        #[test]
        fn cleaning_twice_changes_nothing(text in any::<String>()) {
            let once = clean(&text);
            prop_assert!(!once.chars().any(char::is_control));
            prop_assert_eq!(clean(&once), once);
        }

        #[test]
        fn a_cut_never_halves_an_emoji(text in "[a😀я]{0,9}", max in 0..40_usize) {
            let start = cut(&text, max);
            prop_assert!(start.len() <= max && text.starts_with(start));
            prop_assert!(start == text || start.len() + 4 > max);
        }
    }
}
