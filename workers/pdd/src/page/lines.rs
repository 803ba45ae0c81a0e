//! A detail page as lines of text under headings, since its class names mean nothing.

use browser::{Node, Snapshot};
use schemars::JsonSchema;
use serde::Serialize;

use super::notes::FieldNotes;
use crate::pack::Pack;

const COLONS: [char; 2] = [':', '：'];

#[derive(Clone, Copy)]
pub struct Lines<'a> {
    pub lines: &'a [String],
    pack: &'a Pack,
}

/// The page's own part, without the header and the menu.
pub fn content<'a>(snapshot: &'a Snapshot, pack: &Pack) -> Node<'a> {
    snapshot.root().visible(&pack.shell.content).next().unwrap_or(snapshot.root())
}

pub fn of_page(snapshot: &Snapshot, pack: &Pack) -> Vec<String> {
    let content = content(snapshot, pack);
    let lines = content.lines();
    // A page saved as plain text is one block, whose own line breaks are all that it has.
    if lines.len() == 1 { domain::text::clean_lines(&content.raw_text()) } else { lines }
}

impl<'a> Lines<'a> {
    pub fn new(lines: &'a [String], pack: &'a Pack) -> Self {
        Self { lines, pack }
    }

    /// What stands between `heading` and the next of `headings`. Only a heading's first line
    /// counts, so that a buyer cannot open a section by typing its name further down.
    pub fn section(self, heading: &str, headings: &[&String]) -> Self {
        let Some(start) = self.heading_at(heading) else { return Self { lines: &[], ..self } };
        let later = headings.iter().filter_map(|other| self.heading_at(other));
        let end = later.filter(|end| *end > start).min().unwrap_or(self.lines.len());
        Self { lines: &self.lines[start + 1..end], ..self }
    }

    /// The value of the first line that starts with `label`: the rest of it, or else the next line.
    pub fn value(self, label: &str) -> Option<&'a str> {
        self.value_at(self.label_at(label)?, label)
    }

    pub fn label_at(self, label: &str) -> Option<usize> {
        self.lines.iter().position(|line| line.starts_with(label))
    }

    pub fn value_at(self, index: usize, label: &str) -> Option<&'a str> {
        let rest = self.lines[index].strip_prefix(label)?;
        // After an empty field comes the next field, which is not its value.
        let later = self.lines[index + 1..]
            .iter()
            .map(String::as_str)
            .take_while(|line| !starts_with_label(line));
        let mut texts = std::iter::once(rest).chain(later);
        let value = texts.find_map(|text| {
            Some(text.trim_start_matches(COLONS).trim()).filter(|text| !text.is_empty())
        })?;
        (!value.ends_with(COLONS)).then(|| self.without_captions(value))
    }

    pub fn after(self, index: usize) -> Self {
        Self { lines: self.lines.get(index + 1..).unwrap_or_default(), ..self }
    }

    pub fn text(self) -> String {
        let lines = self.lines.iter().map(|line| self.without_captions(line));
        lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
    }

    pub fn without_captions(self, text: &'a str) -> &'a str {
        self.pack.formats.captions.find(text).map_or(text, |captions| &text[..captions.start()])
    }

    fn heading_at(self, heading: &str) -> Option<usize> {
        (0..self.lines.len()).find(|index| {
            let is_a_value = *index > 0 && self.lines[index - 1].ends_with(COLONS);
            let rest = self.lines[*index].strip_prefix(heading);
            !is_a_value && rest.is_some_and(|rest| !rest.starts_with(COLONS))
        })
    }
}

fn starts_with_label(line: &str) -> bool {
    const ENDINGS: [&str; 10] =
        ["号", "编码", "类型", "状态", "金额", "原因", "说明", "公司", "时间", "图片"];
    line.split_once(COLONS)
        .is_some_and(|(head, _)| ENDINGS.iter().any(|ending| head.ends_with(ending)))
}

/// As the page shows it, which is masked unless the owner has uncovered it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Receiver {
    name: Option<String>,
    phone: Option<String>,
    address: Option<String>,
}

impl Receiver {
    pub fn read(section: Lines<'_>, notes: &mut FieldNotes) -> Self {
        let labels = &section.pack.receiver;
        Self {
            name: notes.required("receiver.name", section.value(&labels.name)),
            phone: notes.required("receiver.phone", section.value(&labels.phone)),
            address: notes.required("receiver.address", section.value(&labels.address)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_field_does_not_take_the_next_one_as_its_value() {
        let pack = Pack::built_in();
        let text =
            ["售后申请说明：", "发货物流公司：邮政", "申请原因：", "问题：太大"].map(String::from);
        let lines = Lines::new(&text, &pack);
        assert_eq!(lines.value("售后申请说明"), None);
        assert_eq!(lines.value("申请原因"), Some("问题：太大"));
    }
}
