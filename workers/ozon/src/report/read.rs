//! A page as an HTML file for a bug report, with its personal data replaced by made-up words and numbers
//! of the same shape.
//!
//! This file decides how private each text and attribute is; `scrubber` does the replacing.

mod scrubber;

use std::collections::{HashMap, HashSet};

use browser::{Node, Snapshot};
use domain::Digest;

use self::scrubber::{Scrubber, Strictness};
use crate::pack::Pack;
use crate::page::Document;
use crate::page::read::outwards;

/// A longer line is prose, not an address or a contact.
const MAX_LINE_BYTES: usize = 400;
/// Their values are the page's structure, and can look like tokens.
const STRUCTURE: [&str; 7] = ["class", "role", "type", "rel", "target", "name", "autocomplete"];
const CYRILLIC: [&str; 2] = ["бвгдзклмнпрст", "аеиоу"];
const LATIN: [&str; 2] = ["bcdfghklmnprstvz", "aeiou"];
/// There are only nine one-digit numbers, so two may have to share a disguise.
const MOST_TRIES: usize = 20;

/// `is_public` says that anyone could open the page, so that only parts of it are the owner's.
/// `salt` makes the replacements, and must be random and thrown away.
pub fn scrubbed(
    snapshot: &Snapshot,
    pack: &Pack,
    is_public: bool,
    user_id: Option<u64>,
    salt: [u8; 16],
) -> String {
    let document = Document::new(snapshot, pack);
    let mut page = Page { document, is_public, secret_holders: HashSet::new() };
    let mut scrubber = Scrubber::new(pack, is_public, salt);
    let runs = snapshot.root().text_runs();
    let (goods, others): (Vec<_>, Vec<_>) = runs.partition(|(it, _)| page.is_goods(*it));
    scrubber.goods = goods.into_iter().map(|(_, text)| text).collect();
    page.secret_holders = page.secret_holders(&others, &scrubber);
    if let Some(user) = user_id {
        scrubber.value(&user.to_string(), Strictness::Secret);
    }
    let mut write =
        || snapshot.to_html(|node, name, value| page.edit(&mut scrubber, node, name, value));
    // The first pass learns the names and numbers that the second replaces wherever they stand.
    write();
    write()
}

struct Page<'a> {
    document: Document<'a>,
    is_public: bool,
    /// The positions of the holders whose text is secret by what stands round it.
    secret_holders: HashSet<usize>,
}

impl Page<'_> {
    fn edit(
        &self,
        scrubber: &mut Scrubber<'_>,
        node: Node<'_>,
        attribute: Option<&str>,
        value: &str,
    ) -> String {
        let pack = self.document.pack;
        let care = match attribute {
            Some(name) if STRUCTURE.contains(&name) || name == pack.page.widget_attribute => {
                return value.to_owned();
            }
            Some(name) => self.care_of_attribute(scrubber, node, name, value),
            None if value.trim().is_empty() => return value.to_owned(),
            None => self.care_of_text(node),
        };
        scrubber.value(value, care)
    }

    fn care_of_text(&self, holder: Node<'_>) -> Strictness {
        let marks = &self.document.pack.repair.report;
        if self.secret_holders.contains(&holder.position()) {
            Strictness::Secret
        } else if self.is_goods(holder) {
            Strictness::Goods
        } else if holder.closest(&marks.blocks).is_some() {
            Strictness::Private
        } else if holder.tag() != "script"
            && (!self.is_public || holder.closest(&marks.header).is_some())
        {
            Strictness::Names
        } else {
            Strictness::Plain
        }
    }

    fn care_of_attribute(
        &self,
        scrubber: &Scrubber<'_>,
        node: Node<'_>,
        name: &str,
        value: &str,
    ) -> Strictness {
        let pack = self.document.pack;
        let is_entry = matches!(name, "value" | "content");
        let labels = ["name", "autocomplete", "type"].into_iter().filter(|_| is_entry);
        let mut keys =
            labels.filter_map(|it| node.attr(it)).chain([name.trim_start_matches("data-")]);
        // Anything but a quantity that the owner has typed.
        let is_typed = name == "value"
            && !self.is_public
            && value.len() > 3
            && !matches!(node.attr("type"), Some("submit" | "button" | "radio" | "checkbox"));
        if is_typed || keys.any(|key| scrubber.is_private_key(key)) {
            return Strictness::Secret;
        }
        let is_private_state = name == pack.page.state_attribute
            && node.attr("id").is_some_and(|id| pack.repair.report.state.is_match(id));
        let is_shown = matches!(name, "alt" | "title" | "aria-label" | "placeholder" | "value");
        match self.care_of_text(node) {
            care if is_shown => care,
            // The owner's portrait, or a map of the address.
            Strictness::Private if matches!(name, "src" | "srcset") => Strictness::Secret,
            Strictness::Private | Strictness::Secret => Strictness::PrivateData,
            _ if is_private_state => Strictness::PrivateData,
            _ => Strictness::Plain,
        }
    }

    fn is_goods(&self, holder: Node<'_>) -> bool {
        let marks = &self.document.pack.repair;
        holder.closest(&marks.report.goods).is_some()
            || (self.is_public && holder.closest(&marks.main_heading).is_some())
    }

    /// The holders of the runs that follow a label, or are parts of a line that is private as a whole.
    fn secret_holders(
        &self,
        runs: &[(Node<'_>, String)],
        scrubber: &Scrubber<'_>,
    ) -> HashSet<usize> {
        let pack = self.document.pack;
        let is_label = |text: &str| {
            if self.is_public {
                pack.product.delivery.title.matches_whole(text)
            } else {
                pack.repair.report.label.matches_whole(text)
            }
        };
        let labelled = runs.windows(2).filter(|pair| is_label(&pair[0].1)).map(|pair| pair[1].0);
        let line_of = |holder| outwards(holder).find(|it| it.is_block());
        let lines = runs.chunk_by(|(one, _), (next, _)| line_of(*one) == line_of(*next));
        let split = lines.filter(|parts| parts.len() > 1).filter(|parts| {
            let texts: Vec<_> = parts.iter().map(|(_, text)| text.as_str()).collect();
            let secret = &pack.repair.report.secret;
            let is_private = |line: &String| {
                line.len() <= MAX_LINE_BYTES
                    && (scrubber.is_address(line)
                        || (secret.is_match(line) && !texts.iter().any(|it| secret.is_match(it))))
            };
            [texts.concat(), texts.join(" ")].iter().any(is_private)
        });
        labelled.chain(split.flatten().map(|(holder, _)| *holder)).map(Node::position).collect()
    }
}

#[derive(Default)]
pub struct Disguises {
    salt: [u8; 16],
    /// By the original, in lower case.
    given: HashMap<String, String>,
    taken: HashSet<String>,
}

impl Disguises {
    /// The same for the same word in any case, and never the word itself.
    pub fn of(&mut self, word: &str) -> String {
        let lower = word.to_lowercase();
        if !self.given.contains_key(&lower) {
            let drafts = (0..).map(|attempt| (attempt, self.draft(&lower, attempt)));
            let mut drafts = drafts.filter(|(attempt, draft)| {
                (*draft != lower && !self.taken.contains(draft))
                    || (*attempt > MOST_TRIES && (*draft != lower || lower.is_empty()))
            });
            let disguise = drafts.next().map(|(_, draft)| draft).unwrap_or_default();
            self.taken.insert(disguise.clone());
            self.given.insert(lower.clone(), disguise);
        }
        let cased = word.chars().zip(self.given[&lower].chars()).map(|(original, new)| {
            if original.is_uppercase() { new.to_uppercase().next().unwrap_or(new) } else { new }
        });
        cased.collect()
    }

    fn draft(&self, word: &str, attempt: usize) -> String {
        let seed = Digest::of(format!("{:?} {attempt} {word}", self.salt).as_bytes());
        // Readers know a telephone number by its first digit.
        let is_telephone = word.len() == 11 && word.starts_with(['7', '8']);
        let pick = |(at, original): (usize, char)| {
            let choices = match original {
                _ if at == 0 && is_telephone => return original,
                '0'..='9' if at == 0 => "123456789",
                '0'..='9' => "0123456789",
                'а'..='я' | 'ё' => CYRILLIC[at % 2],
                _ => LATIN[at % 2],
            };
            let roll = Digest::of(format!("{} {at}", seed.as_str()).as_bytes());
            let roll = usize::from_str_radix(&roll.as_str()[..4], 16).unwrap_or_default();
            choices.chars().nth(roll % choices.chars().count()).unwrap_or('x')
        };
        word.chars().enumerate().map(pick).collect()
    }
}
