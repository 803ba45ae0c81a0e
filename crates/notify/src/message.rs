//! What is said, and fitting it into a service's size.

use std::str::FromStr;

use domain::text::cut;
use domain::{Words, words};
use serde::{Deserialize, Serialize};

use crate::plain::plain;

/// More would use up a group's minute, and nobody would read them.
const MAX_PARTS: usize = 5;
const MAX_TITLE_BYTES: usize = 200;
/// For a part's number, and the line that says what was left out.
const RESERVED_BYTES: usize = 130;

/// Each channel gets it in its own language.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub title: Words,
    /// The most urgent first, since the end of a very long message is left out.
    pub lines: Vec<Words>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    En,
    Ru,
    Zh,
}

impl Language {
    pub fn of(self, words: &Words) -> &str {
        match self {
            Self::En => &words.en,
            Self::Ru => &words.ru,
            Self::Zh => &words.zh,
        }
    }
}

impl FromStr for Language {
    type Err = &'static str;

    /// Also takes a locale, such as `zh_CN.UTF-8`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_lowercase().split(['-', '_', '.']).next() {
            Some("en") => Ok(Self::En),
            Some("ru") => Ok(Self::Ru),
            Some("zh") => Ok(Self::Zh),
            _ => Err("the languages are en, ru and zh"),
        }
    }
}

/// Plain text that fits one request.
#[derive(Debug, PartialEq)]
pub(crate) struct Part {
    pub title: String,
    pub lines: Vec<String>,
}

impl Part {
    pub fn text(&self) -> String {
        [std::slice::from_ref(&self.title), &self.lines].concat().join("\n")
    }
}

impl Message {
    pub(crate) fn test() -> Self {
        Self {
            title: Words::new(
                "shopsteward: a test",
                "shopsteward: проверка",
                "shopsteward 测试消息",
            ),
            lines: vec![Words::new(
                "Notices will arrive here.",
                "Уведомления будут приходить сюда.",
                "以后的提醒会发到这里。",
            )],
        }
    }

    /// Split between lines. Each part starts with the keyword, which a robot may demand as it is.
    pub(crate) fn parts(&self, language: Language, keyword: &str, max_bytes: usize) -> Vec<Part> {
        let mut parts = self.first_parts(language, keyword, max_bytes, MAX_PARTS);
        let count = parts.len();
        for (number, part) in (1..).zip(&mut parts).filter(|_| count > 1) {
            part.title = format!("{} ({number}/{count})", part.title);
        }
        parts
    }

    pub(crate) fn first_parts(
        &self,
        language: Language,
        keyword: &str,
        max_bytes: usize,
        max_parts: usize,
    ) -> Vec<Part> {
        let title = shortened(plain(language.of(&self.title)), MAX_TITLE_BYTES);
        let title = format!("{keyword} {title}").trim().to_owned();
        let room = max_bytes.saturating_sub(title.len() + RESERVED_BYTES);
        let (mut full, mut lines, mut used) = (Vec::new(), Vec::new(), 0);
        for (place, line) in self.lines.iter().enumerate() {
            let line = shortened(plain(language.of(line)), room.saturating_sub(1));
            if used + line.len() + 1 > room {
                if full.len() + 1 >= max_parts {
                    lines.push(language.of(&left_out(self.lines.len() - place)).to_owned());
                    break;
                }
                full.push(std::mem::take(&mut lines));
                used = 0;
            }
            used += line.len() + 1;
            lines.push(line);
        }
        full.into_iter().chain([lines]).map(|lines| Part { title: title.clone(), lines }).collect()
    }
}

fn shortened(text: String, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        return text;
    }
    format!("{}…", cut(&text, max_bytes.saturating_sub('…'.len_utf8())))
}

fn left_out(count: usize) -> Words {
    words!(
        "… and {count} more, which did not fit. See the panel.",
        "… не поместилось ещё строк: {count}. Откройте панель.",
        "……还有 {count} 条未显示，请在面板中查看。"
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn message(title: &str, lines: &[String]) -> Message {
        let same = |text: &str| words!("{text}", "{text}", "{text}");
        Message { title: same(title), lines: lines.iter().map(|line| same(line)).collect() }
    }

    #[test]
    fn a_long_message_is_numbered_and_counts_what_it_left_out() {
        let lines: Vec<_> =
            (0..300).map(|it| format!("旗舰店 订单 {it:020} 还剩 3 小时")).collect();
        let parts = message("截止", &lines).parts(Language::Zh, "[提醒]", 2048);
        assert_eq!(parts[1].title, "[提醒] 截止 (2/5)");
        let mut sent: Vec<_> = parts.into_iter().flat_map(|part| part.lines).collect();
        let last = sent.pop().unwrap();
        assert_eq!(sent, lines[..sent.len()]);
        assert_eq!(last, format!("……还有 {} 条未显示，请在面板中查看。", 300 - sent.len()));

        let parts = message("One", &["店".repeat(900)]).parts(Language::En, "", 2048);
        assert_eq!((parts.len(), parts[0].title.as_str()), (1, "One"));
        assert!(parts[0].lines[0].ends_with("店…"));
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(32))]
        #[test]
        fn every_part_fits(
            title in "[a😀<]{0,120}",
            lines in prop::collection::vec("[aя店😀@]{0,150}", 0..20),
        ) {
            for part in message(&title, &lines).parts(Language::Ru, "ключ", 600) {
                prop_assert!(part.text().len() <= 600 && part.text().starts_with("ключ"));
            }
        }
    }
}
