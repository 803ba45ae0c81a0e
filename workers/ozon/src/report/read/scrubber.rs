//! Finding and replacing personal data in one string, and in the JSON, links and base64 that it may hold.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE, URL_SAFE_NO_PAD};
use browser::Pattern;
use domain::text;
use regex::{Regex, regex};
use serde_json::Value;
use url::form_urlencoded;

use super::{Disguises, MAX_LINE_BYTES};
use crate::pack::Pack;

/// A string inside so many encodings is replaced whole.
const MAX_DEPTH: usize = 8;
const MIN_TOKEN_BYTES: usize = 20;
/// A shorter number could be a price or a count somewhere else on the page.
const MIN_ID_DIGITS: usize = 6;

static WORD: LazyLock<&Regex> = LazyLock::new(|| regex!(r"\p{Cyrillic}+|\p{L}+|[0-9]+"));
static LATIN_NAME: LazyLock<&Regex> =
    LazyLock::new(|| regex!(r"^\s*([A-Z][a-z]+|[A-Z]{2,})(\s([A-Z][a-z]*\.?|[A-Z]{2,})){0,2}\s*$"));

/// How much of a string is replaced. Secrets by their shape, such as telephones, always are.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Strictness {
    /// Nothing more.
    Goods,
    /// The names and ids that were found anywhere on the page, and a street address.
    Plain,
    /// Also any unknown word that is written as a name.
    Names,
    /// A machine's string about the owner: private if it is words for a person.
    PrivateData,
    /// Every unknown word, and every number but an amount, a count or a day.
    Private,
    /// Days too.
    Secret,
}

pub struct Scrubber<'a> {
    pack: &'a Pack,
    is_public: bool,
    /// The texts that name goods, which stay as they are in states and attributes too.
    pub goods: HashSet<String>,
    /// The Russian words and stems in the pack's patterns, without which a reader would read less.
    sought: HashSet<String>,
    /// Long numbers, and the stems of names, in lower case.
    learnt: HashSet<String>,
    disguises: Disguises,
    depth: usize,
}

impl<'a> Scrubber<'a> {
    pub fn new(pack: &'a Pack, is_public: bool, salt: [u8; 16]) -> Self {
        let patterns = format!("{pack:?}").to_lowercase();
        let sought = WORD.find_iter(&patterns).map(|it| it.as_str()).filter(|it| !it.is_ascii());
        Self {
            pack,
            is_public,
            goods: HashSet::new(),
            sought: sought.map(str::to_owned).collect(),
            learnt: HashSet::new(),
            disguises: Disguises { salt, ..Disguises::default() },
            depth: 0,
        }
    }

    pub fn is_private_key(&self, key: &str) -> bool {
        self.pack.repair.report.key.is_match(&key.to_lowercase().replace(['-', '_'], ""))
    }

    pub fn value(&mut self, value: &str, care: Strictness) -> String {
        if self.depth >= MAX_DEPTH {
            return self.disguise_all(value);
        }
        self.depth += 1;
        let link = regex!(r"^([a-z]+://[^/?#@\s]*|[/?]|mailto:|tel:)(\S*)$");
        let is_json = value.trim_start().starts_with(['{', '[']);
        let scrubbed = if is_json && let Ok(mut json) = serde_json::from_str(value) {
            let is_private = care > Strictness::Names;
            let care = if is_private { Strictness::PrivateData } else { Strictness::Plain };
            self.json(&mut json, care);
            json.to_string()
        } else if let Some(parts) = link.captures(value).filter(|_| decoded(value).is_none()) {
            parts[1].to_owned() + &self.link(&value[parts[1].len()..], &parts[1], care)
        } else if value.contains("%D0") || value.contains("%22") {
            self.link_part(value, care)
        } else {
            self.with_tokens(value, care)
        };
        self.depth -= 1;
        scrubbed
    }

    /// A string that was inside another. On the owner's pages, any words in it may be names.
    fn inner(&mut self, text: &str, care: Strictness, is_words: bool) -> String {
        let is_wary = care == Strictness::Plain && !self.is_public && is_words;
        self.value(text, if is_wary { Strictness::Names } else { care })
    }

    fn json(&mut self, json: &mut Value, care: Strictness) {
        match json {
            Value::String(text) => {
                *text = self.inner(text, care, is_for_a_person(text));
            }
            // Zero means that there is none, as a guest's id does.
            Value::Number(number) if number.as_u64() != Some(0) => {
                let scrubbed = self.words(&number.to_string(), care);
                *number = scrubbed.parse().unwrap_or_else(|_| 1.into());
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.json(item, care)),
            Value::Object(fields) => {
                for (key, mut field) in std::mem::take(fields) {
                    let care = match (self.is_private_key(&key), field.is_object()) {
                        (true, false) => Strictness::Secret,
                        // Its fields have styles and actions among them.
                        (true, true) => Strictness::PrivateData,
                        (false, _) if care == Strictness::Secret => Strictness::PrivateData,
                        (false, _) => care,
                    };
                    let is_id = care == Strictness::PrivateData && key == "id";
                    self.json(&mut field, if is_id { Strictness::Secret } else { care });
                    // A map can be keyed by an order's number.
                    fields.insert(self.with_tokens(&key, Strictness::Plain), field);
                }
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    /// `rest` is what follows the link's host or first sign, `start`.
    fn link(&mut self, rest: &str, start: &str, care: Strictness) -> String {
        let is_secret = care == Strictness::Secret || start.ends_with(':');
        let (lead, whole) =
            if start == "?" { (1, format!("?{rest}")) } else { (0, rest.to_owned()) };
        let parts = regex!(r"([?&#][\w.\[\]-]+=)([^&#]*)|[^/?&#]+");
        let scrubbed = parts.replace_all(&whole, |part: &regex::Captures<'_>| {
            let key = part.get(1).map(|key| key.as_str());
            let is_private =
                key.is_some_and(|it| self.is_private_key(it.trim_matches(['?', '&', '#', '='])));
            let care = if is_secret || is_private { Strictness::Secret } else { Strictness::Plain };
            let value = if key.is_some() { &part[2] } else { &part[0] };
            key.unwrap_or_default().to_owned() + &self.link_part(value, care)
        });
        scrubbed[lead..].to_owned()
    }

    fn link_part(&mut self, part: &str, care: Strictness) -> String {
        // A plus is a space only among words: base64 and telephones have their own.
        let plus = if part.contains("%D0") { "+" } else { "%2B" };
        let pair = format!("={}", part.replace('+', plus).replace('&', "%26"));
        let plain = form_urlencoded::parse(pair.as_bytes()).next().unwrap_or_default().1;
        let scrubbed = self.inner(&plain, care, !plain.is_ascii());
        if scrubbed == plain {
            part.to_owned()
        } else if plain == part {
            scrubbed
        } else {
            form_urlencoded::byte_serialize(scrubbed.as_bytes()).collect()
        }
    }

    /// Text in which base64 and opaque tokens may stand.
    fn with_tokens(&mut self, text: &str, care: Strictness) -> String {
        let (mut scrubbed, mut at) = (String::new(), 0);
        for token in regex!(r"[A-Za-z0-9+/_-]{8,}={0,2}").find_iter(text) {
            let inner = decoded(token.as_str()).and_then(|(inner, engine)| {
                let care = if care == Strictness::Secret { care } else { Strictness::Plain };
                let new = self.inner(&inner, care, is_for_a_person(&inner));
                (new != inner).then(|| engine.encode(new))
            });
            let is_opaque = is_random(token.as_str())
                && !self.pack.repair.report.secret.matches_whole(token.as_str());
            if let Some(new) =
                inner.or_else(|| is_opaque.then(|| self.disguise_all(token.as_str())))
            {
                scrubbed += &self.words(&text[at..token.start()], care);
                scrubbed += &new;
                at = token.end();
            }
        }
        scrubbed + &self.words(&text[at..], care)
    }

    fn disguise_all(&mut self, text: &str) -> String {
        WORD.replace_all(text, |word: &regex::Captures<'_>| self.disguises.of(&word[0]))
            .into_owned()
    }

    /// Sellers write of streets too, but without a house's number.
    pub fn is_address(&self, line: &str) -> bool {
        line.len() <= MAX_LINE_BYTES
            && self.pack.repair.report.street.is_match(line)
            && (!self.is_public || line.contains(|c: char| c.is_ascii_digit()))
    }

    fn words(&mut self, text: &str, care: Strictness) -> String {
        let marks = &self.pack.repair;
        let care = self.care_by_content(text, care);
        let secrets = marks.report.secret.captures_iter(text);
        let secrets =
            secrets.filter_map(|found| found.iter().skip(1).flatten().next().or(found.get(0)));
        let secrets: Vec<_> = secrets.map(|found| found.range()).collect();
        let kept: &[&Pattern] = match care {
            Strictness::Private => {
                &[&marks.report.kept, &marks.harmless_number, &marks.harmless_day]
            }
            Strictness::Secret => &[&marks.report.kept, &marks.harmless_number],
            _ => &[],
        };
        let kept: Vec<_> =
            kept.iter().flat_map(|it| it.find_iter(text)).map(|it| it.range()).collect();
        let replace = |found: &regex::Captures<'_>| {
            let (word, range) = (&found[0], found.get_match().range());
            let is_in = |spans: &[Range<usize>]| {
                spans.iter().any(|span| span.start < range.end && range.start < span.end)
            };
            let is_found = is_in(&secrets)
                || match care {
                    Strictness::Private | Strictness::Secret => {
                        !is_in(&kept) && !self.is_known(word)
                    }
                    Strictness::Names => self.is_name(text, range.clone()),
                    Strictness::Goods | Strictness::Plain | Strictness::PrivateData => false,
                };
            if is_found && (!is_in(&secrets) || word.starts_with(|c: char| c.is_ascii_digit())) {
                self.learnt.extend(stem(word));
            }
            let is_learnt =
                care != Strictness::Goods && stem(word).is_some_and(|it| self.learnt.contains(&it));
            if is_found || (is_learnt && !self.is_known(word)) {
                self.disguises.of(word)
            } else {
                word.to_owned()
            }
        };
        WORD.replace_all(text, replace).into_owned()
    }

    fn care_by_content(&self, text: &str, care: Strictness) -> Strictness {
        let marks = &self.pack.repair.report;
        let words = || WORD.find_iter(text);
        // Such as «Тверская, 7».
        let is_only_names = || {
            !words().any(|word| word.as_str().starts_with(char::is_lowercase))
                && words().any(|word| self.is_name(text, word.range()))
        };
        match care {
            Strictness::Goods | Strictness::Secret => care,
            Strictness::Plain | Strictness::Names if self.goods.contains(&text::clean(text)) => {
                Strictness::Goods
            }
            _ if self.is_address(text) => Strictness::Secret,
            _ if !self.is_public && !text.is_ascii() && marks.label.is_match(text.trim()) => {
                Strictness::Secret
            }
            Strictness::PrivateData if is_for_a_person(text) || LATIN_NAME.is_match(text) => {
                Strictness::Private
            }
            Strictness::Names if is_only_names() => Strictness::Private,
            _ => care,
        }
    }

    /// An unknown word with a capital letter that does not just begin a sentence.
    fn is_name(&self, text: &str, word: Range<usize>) -> bool {
        let (before, after, word) = (&text[..word.start], &text[word.end..], &text[word]);
        let begins_sentence = !before.contains(char::is_alphabetic)
            && after.starts_with(char::is_whitespace)
            && after.trim_start().starts_with(char::is_lowercase);
        word.starts_with(char::is_uppercase)
            && word.chars().nth(1).is_some()
            && (!word.is_ascii() || LATIN_NAME.is_match(text))
            && !begins_sentence
            && !self.is_known(word)
            && !self.pack.repair.report.not_a_name.is_match(word)
    }

    fn is_known(&self, word: &str) -> bool {
        let lower = word.to_lowercase();
        // A pattern often has only a word's stem. A short stem would begin many surnames.
        let stems = lower.char_indices().rev().take(2).map(|(end, _)| &lower[..end]);
        let mut forms = stems.filter(|stem| stem.chars().count() >= 6).chain([lower.as_str()]);
        forms.any(|form| self.sought.contains(form))
            || self.pack.repair.harmless_word.find(word).is_some()
            || self.pack.repair.report.kept.is_match(word)
    }
}

/// Whether a text is for a person, and not a constant such as `CARD_PRICE` or `Product`.
fn is_for_a_person(text: &str) -> bool {
    text.chars().any(|c| c.is_alphabetic() && !c.is_ascii())
        || (text.contains(' ') && LATIN_NAME.is_match(text))
}

/// The text that a token encodes, and how.
fn decoded(token: &str) -> Option<(String, base64::engine::GeneralPurpose)> {
    [STANDARD, URL_SAFE, STANDARD_NO_PAD, URL_SAFE_NO_PAD].into_iter().find_map(|engine| {
        let text = String::from_utf8(engine.decode(token).ok()?).ok()?;
        let is_text = !text.contains(|c: char| c.is_control() && !c.is_whitespace());
        is_text.then_some((text, engine))
    })
}

/// Whether it changes between capitals, small letters and digits far more often than words do.
fn is_random(token: &str) -> bool {
    let changes = token.as_bytes().windows(2).filter(|pair| {
        let [one, next] = [pair[0], pair[1]];
        one.is_ascii_alphanumeric()
            && next.is_ascii_alphanumeric()
            && (one.is_ascii_digit() != next.is_ascii_digit()
                || (one.is_ascii_lowercase() && next.is_ascii_uppercase()))
    });
    let is_hex = token.len() >= 32 && token.bytes().all(|c| c.is_ascii_hexdigit());
    is_hex || (token.len() >= MIN_TOKEN_BYTES && changes.count() * 5 > token.len())
}

/// What is looked for all over the page: a long number, or a name without its case's ending.
fn stem(word: &str) -> Option<String> {
    if word.starts_with(|c: char| c.is_ascii_digit()) {
        return (word.len() >= MIN_ID_DIGITS).then(|| word.to_owned());
    }
    let lower = word.to_lowercase();
    let stem = lower.trim_end_matches(['а', 'е', 'и', 'й', 'о', 'у', 'ы', 'ь', 'ю', 'я']);
    (word.starts_with(char::is_uppercase) && lower.chars().count() >= 3 && !stem.is_empty())
        .then(|| stem.to_owned())
}

#[cfg(test)]
mod tests {

    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn pack() -> std::sync::Arc<Pack> {
        Pack::built_in()
    }

    #[test]
    fn what_is_not_personal_stays() {
        let pack = pack();
        let mut scrubber = Scrubber::new(&pack, false, [1; 16]);
        for text in [
            "Итого 12\u{2009}345,50\u{2009}₽",
            "Подтвердить и купить",
            "Доставим 12 января",
            "4.8 • 1234 отзыва",
            "/product/smartfon-a54-5g-8-256gb-s23-1700100101/?oos_search=false",
            "http://127.0.0.1:8000/s3/multimedia-1-a/wc100/7123456789.png",
            r#"{"textStyle":"tsBodyControl400Small","styleType":"CARD_PRICE","sku":1700100101}"#,
        ] {
            assert_eq!(scrubber.value(text, Strictness::Names), text);
        }
    }

    #[test]
    fn an_order_has_one_disguise_in_every_encoding() {
        let (pack, number) = (pack(), "48151623-0042");
        let mut scrubber = Scrubber::new(&pack, false, [1; 16]);
        let new = scrubber.value(number, Strictness::Names);
        assert!(regex!(r"^\d{8}-\d{4}$").is_match(&new) && !new.contains("48151623"), "{new}");
        let forms = |number: &str| {
            let payload = STANDARD.encode(json!({ "orderNumber": number }).to_string());
            [format!("/my/orderdetails/?order={number}"), json!({ "data": payload }).to_string()]
        };
        assert_eq!(forms(number).map(|form| scrubber.value(&form, Strictness::Plain)), forms(&new));
    }

    #[test]
    fn no_text_keeps_a_telephone_or_breaks_the_scrubber() {
        let pack = pack();
        let scrubber = std::cell::RefCell::new(Scrubber::new(&pack, false, [1; 16]));
        let config = ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::with_cases(200)
        };
        proptest!(config, |(noise in r#"[a-zА-Яİß0-9 /?&=%{}"+-]{0,40}"#, digits in "9[0-9]{9}")| {
            let text = scrubber.borrow_mut().value(&format!("{noise} +7{digits}"), Strictness::Names);
            prop_assert!(!text.contains(&digits), "{}", text);
        });
    }
}
