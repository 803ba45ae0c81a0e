//! The heaviest few of many keys, exactly, in bounded memory and few tokens.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use domain::text;

const MOST_KEYS: usize = 5_000;
const MAX_KEY_BYTES: usize = 240;
const SHOWN: usize = 5;

/// A key that has a place is counted from its first row. Those that came too late for one are
/// counted together, which bounds what any of them can weigh.
#[derive(Default)]
pub struct Top<Detail> {
    placed: BTreeMap<String, (u64, Detail)>,
    unplaced: u64,
}

impl<Detail: Default> Top<Detail> {
    /// Gives the key's detail to add to, if it has a place.
    pub fn add(&mut self, key: &str, weight: u64) -> Option<&mut Detail> {
        let key = text::cut(key, MAX_KEY_BYTES);
        if self.placed.len() == MOST_KEYS && !self.placed.contains_key(key) {
            self.unplaced = self.unplaced.saturating_add(weight);
            return None;
        }
        let (sum, detail) = self.placed.entry(key.to_owned()).or_default();
        *sum = sum.saturating_add(weight);
        Some(detail)
    }

    /// Heaviest first, then by key. `None` if a key without a place could be among them.
    pub fn heaviest(self) -> Option<Vec<(String, u64, Detail)>> {
        let mut all: Vec<_> =
            self.placed.into_iter().map(|(key, (sum, detail))| (key, sum, detail)).collect();
        all.sort_by_key(|(_, sum, _)| Reverse(*sum));
        all.truncate(SHOWN);
        let lightest = all.last().map_or(0, |(_, sum, _)| *sum);
        (self.unplaced == 0 || self.unplaced < lightest).then_some(all)
    }
}

/// The start of `text` that costs at most about `tokens`, however rare its characters are.
pub fn shorten(text: &str, tokens: usize) -> String {
    let mut spent = 0;
    let too_dear = text.char_indices().find(|(_, c)| {
        let is_chinese =
            matches!(c, '\u{4e00}'..='\u{9fff}' | '、' | '，' | '（' | '）' | '【' | '】');
        spent += if is_chinese { 2 } else { c.len_utf8() };
        spent > tokens
    });
    too_dear.map_or_else(|| text.to_owned(), |(at, _)| format!("{}…", &text[..at]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_keys_than_places_give_the_true_top_or_none() {
        let heaviest = |late_weight| {
            let mut top = Top::<()>::default();
            for key in 0..MOST_KEYS as u64 + 100 {
                top.add(&key.to_string(), if key < 6 { 1_000 + key / 2 } else { 1 });
            }
            top.add("late", late_weight);
            assert_eq!(top.placed.len(), MOST_KEYS);
            Some(top.heaviest()?.into_iter().map(|(key, ..)| key).collect::<String>())
        };
        assert_eq!(heaviest(1).unwrap(), "45230");
        assert_eq!(heaviest(5_000), None);
    }
}
