//! Judging a page whose landmarks are gone: an outline goes out, and refs come back.
//!
//! Code alone decides which runs of text could be a fact: these are the claims. A claim becomes a
//! value only at a place that a model or an agent has pointed to, on this page or an earlier one.

mod claims;
mod outline;

use std::collections::{BTreeMap, BTreeSet};

use browser::Node;
use domain::Digest;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

pub use self::claims::{ProductClaims, ResultClaims};
use self::outline::Outline;
use crate::pack::Pack;
use crate::page::Document;
use crate::page::read::words;

/// How many runs on each side of a claim are shown: the first of these with which the outline fits.
const REACHES: [usize; 7] = [usize::MAX, 24, 12, 6, 3, 1, 0];
/// Enough of a word to tell labels apart, and too little to hold its ending.
const STEM_CHARS: usize = 5;
/// Before a place's rank among the claims that look the same.
const RANK: &str = " #";

/// What a model or an agent can be asked to find. Each kind of page has its own places for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Field {
    Sku,
    Title,
    CardPrice,
    RegularPrice,
    OldPrice,
    Rating,
    ReviewsCount,
    QuestionsCount,
    ResultTitle,
    ResultPrice,
    /// Of a cart, a checkout or an order.
    Total,
    LineTitle,
    LineQuantity,
    LinePrice,
    Payment,
    Address,
    Arrival,
    /// Of a row in the order list, or of a parcel on an order's page.
    Status,
}

impl Field {
    pub fn name_in_reply(self) -> &'static str {
        match self {
            Self::CardPrice => "priceOzonCard",
            Self::ResultTitle => "products",
            Self::ResultPrice => "priceOzonCard.displayedAmount",
            Self::LineTitle => "items.title",
            Self::LineQuantity => "items.quantity",
            Self::LinePrice => "items.price",
            _ => self.argument().0,
        }
    }

    /// Whether it stands on the account's pages, which are read through [`Pointing`].
    pub fn is_on_account_page(self) -> bool {
        self.repeats() || matches!(self, Self::Total | Self::Payment | Self::Address)
    }

    /// Whether each line, row or parcel of an account's page has its own.
    fn repeats(self) -> bool {
        matches!(
            self,
            Self::LineTitle | Self::LineQuantity | Self::LinePrice | Self::Arrival | Self::Status
        )
    }

    /// Every page of its kind has it, unless the goods are sold out or none were found.
    pub fn is_essential(self) -> bool {
        matches!(self, Self::Title | Self::RegularPrice | Self::ResultTitle | Self::ResultPrice)
    }
}

/// For each field, where it has been found. See [`Outline::place`].
pub type Places = BTreeMap<Field, Vec<String>>;

/// What a repair has to go on, whatever the kind of page.
pub struct Survey<'a> {
    pub outline: Outline<'a>,
    /// The fields that the reader lacks.
    pub lacking: BTreeSet<Field>,
    /// The runs that verify as one of them. A fact that the page does not have has none.
    pub claims: Vec<(Field, usize)>,
}

impl Survey<'_> {
    pub fn claims_on(&self, field: Field) -> impl Iterator<Item = usize> {
        self.claims.iter().filter(move |(other, _)| *other == field).map(|(_, run)| *run)
    }

    /// The field's claims that stand at one of its places.
    pub fn confirmed(&self, field: Field, places: &Places) -> impl Iterator<Item = usize> {
        let places = places.get(&field).map_or(&[][..], Vec::as_slice);
        self.claims_on(field).filter(move |run| places.contains(&self.outline.place(*run)))
    }

    /// Asks for the `wanted` fields, in an outline of at most `max_chars`.
    pub fn question(&self, wanted: &BTreeSet<Field>, max_chars: usize) -> Question {
        let claims = self.claims.iter().filter(|(field, _)| wanted.contains(field));
        let place = |run| self.outline.place(run);
        let choices = claims.map(|&(field, run)| Choice { field, run, row: 0, place: place(run) });
        Question::new(&self.outline, choices.collect(), max_chars, |run| self.outline.quote(run))
    }
}

/// What a model or an agent is asked.
#[derive(Clone, Serialize, Deserialize)]
pub struct Question {
    /// An answer is checked without it, so it is never stored.
    #[serde(skip)]
    pub outline: String,
    /// The runs that the outline has refs for.
    shown: Vec<usize>,
    choices: Vec<Choice>,
}

/// A run that verifies as a field.
#[derive(Clone, Serialize, Deserialize)]
struct Choice {
    pub field: Field,
    pub run: usize,
    /// Choices of one field and row are rivals.
    pub row: usize,
    pub place: String,
}

/// For each field that was pointed to, where it stands.
pub type Answer = BTreeMap<Field, Pointed>;

pub struct Pointed {
    pub place: String,
    /// The places of the claims that were passed over for it.
    pub rivals: Vec<String>,
}

impl Question {
    fn new(
        page: &Outline<'_>,
        mut choices: Vec<Choice>,
        max_chars: usize,
        quote: impl Fn(usize) -> String,
    ) -> Self {
        choices.retain(|choice| page.shown.contains(&choice.run));
        let (mut outline, mut shown) = (String::new(), Vec::new());
        for reach in REACHES {
            let is_near = |run: &usize| choices.iter().any(|it| it.run.abs_diff(*run) <= reach);
            shown = page.shown.iter().copied().filter(is_near).collect();
            let (mut lines, mut chars) = (page.lines(&shown, &quote), 0);
            lines.retain(|line| {
                chars += line.chars().count();
                chars <= max_chars
            });
            shown.truncate(lines.len());
            outline = lines.concat();
            if chars <= max_chars {
                break;
            }
        }
        choices.retain(|choice| shown.contains(&choice.run));
        Self { outline, shown, choices }
    }

    pub fn fields(&self) -> BTreeSet<Field> {
        self.choices.iter().map(|choice| choice.field).collect()
    }

    /// The answer that these refs give, by [`Field::argument`]. One that fails spoils them all.
    ///
    /// The complaint reaches the agent, so it quotes neither a model nor the page.
    pub fn verify<'r>(&self, refs: impl Fn(&str) -> Option<&'r str>) -> Result<Answer, String> {
        let (mut answer, mut wrong) = (Answer::new(), Vec::new());
        for field in self.fields() {
            let (name, _) = field.argument();
            let Some(reference) = refs(name) else { continue };
            let run = reference.trim().strip_prefix('e').and_then(|digits| digits.parse().ok());
            let Some(run) = run.filter(|run| self.shown.contains(run)) else {
                wrong.push(format!("{name} is not a ref in the outline"));
                continue;
            };
            let choices = || self.choices.iter().filter(|choice| choice.field == field);
            let Some(chosen) = choices().find(|choice| choice.run == run) else {
                wrong.push(format!("e{run} does not verify as {name}"));
                continue;
            };
            let rivals = choices().filter(|it| it.row == chosen.row && it.place != chosen.place);
            let rivals = rivals.map(|rival| rival.place.clone()).collect();
            answer.insert(field, Pointed { place: chosen.place.clone(), rivals });
        }
        if wrong.is_empty() { Ok(answer) } else { Err(format!("Rejected: {}.", wrong.join("; "))) }
    }
}

impl Field {
    /// The field's name in an answer, and what is to be found.
    pub fn argument(self) -> (&'static str, &'static str) {
        match self {
            Self::Sku => ("sku", "This product's number (артикул)"),
            Self::Title => ("title", "This product's title, or its first line"),
            Self::CardPrice => (
                "cardPrice",
                "This product's whole price that is labelled as the Ozon Card or Ozon Bank price («С банками», «с Ozon Картой»)",
            ),
            Self::RegularPrice => {
                ("regularPrice", "This product's whole price with other banks, or its only price")
            }
            Self::OldPrice => ("oldPrice", "This product's former, higher price"),
            Self::Rating => ("rating", "This product's rating, not the seller's"),
            Self::ReviewsCount => ("reviewsCount", "The number of this product's reviews"),
            Self::QuestionsCount => {
                ("questionsCount", "The number of questions about this product")
            }
            Self::ResultTitle => ("resultTitle", "The title of the first search result"),
            Self::ResultPrice => {
                ("resultPrice", "The whole current price of the first search result that has one")
            }
            Self::Total => ("total", "The whole sum to pay, not today's part or a subtotal"),
            Self::LineTitle => ("lineTitle", "The goods' title in any one line"),
            Self::LineQuantity => ("lineQuantity", "The quantity in any one line, not the stock"),
            Self::LinePrice => ("linePrice", "The current price in any one line"),
            Self::Payment => ("payment", "The chosen way to pay"),
            Self::Address => ("address", "The chosen address or pickup point"),
            Self::Arrival => ("arrival", "When a parcel arrives, not how long it is stored"),
            Self::Status => ("status", "The status of any one order or parcel"),
        }
    }
}

/// The remembered places of one kind of page, and what a reader has asked of them.
#[derive(Default)]
pub struct Pointing {
    places: Places,
    notes: Mutex<Notes>,
}

#[derive(Default)]
struct Notes {
    repaired: BTreeSet<Field>,
    /// For each call that gave no value, the [position](Node::position) and place of each claim.
    wanted: Vec<(Field, Vec<(usize, String)>)>,
}

impl<'a> Document<'a> {
    pub fn with_places(mut self, places: Places) -> Self {
        self.pointing.places = places;
        self
    }

    /// The one value among `claims` that stands at a remembered place. Without one, the field is
    /// noted as wanted.
    ///
    /// A claim is a text or a form field that verifies as the fact, with its value. Call this only
    /// when the reader's own sources gave nothing, and once for each row if the field repeats.
    /// A place cannot tell which of several options is chosen, so only a chosen one is a claim.
    pub fn pointed<T: PartialEq>(
        &self,
        field: Field,
        claims: impl IntoIterator<Item = (Node<'a>, T)>,
    ) -> Option<T> {
        let mut claims: Vec<_> = claims.into_iter().collect();
        claims.sort_by_key(|(node, _)| node.position());
        claims.dedup();
        // No ref could tell apart two values in one node.
        let torn: Vec<_> =
            claims.windows(2).filter(|it| it[0].0 == it[1].0).map(|it| it[0].0).collect();
        claims.retain(|(node, _)| !torn.contains(node));

        let holders: Vec<_> = claims.iter().map(|(node, _)| *node).collect();
        let places = places_of(field, &holders, self.pack);
        let remembered = self.pointing.places.get(&field).map_or(&[][..], Vec::as_slice);
        let is_remembered = |place: &str| remembered.iter().any(|it| serves(field, it, place));
        let found = claims.into_iter().zip(&places).filter(|(_, place)| is_remembered(place));
        let value = words::agreed(found.map(|((_, value), _)| value));

        let mut notes = self.pointing.notes.lock();
        if value.is_some() {
            notes.repaired.insert(field);
        } else if !holders.is_empty() {
            let claims = holders.into_iter().map(Node::position).zip(places);
            notes.wanted.push((field, claims.collect()));
        }
        value
    }

    /// The fields for which [`Document::pointed`] has given a value.
    pub fn repaired(&self) -> Vec<Field> {
        self.pointing.notes.lock().repaired.iter().copied().collect()
    }

    /// The fields for which [`Document::pointed`] had claims and no value.
    pub fn wanted(&self) -> BTreeSet<Field> {
        self.pointing.notes.lock().wanted.iter().map(|(field, _)| *field).collect()
    }
}

/// Real pages are all `div` and `span`, so a place is more than a path: it has the claim's label,
/// and its rank and number among the claims that share both. One more of those, and it is lost.
fn places_of(field: Field, claims: &[Node<'_>], pack: &Pack) -> Vec<String> {
    let look = |node: &Node<'_>| match label(field, *node) {
        // A label can be anything, even a name, so only its digest is stored.
        Some(label) => {
            let digest = Digest::of(label.as_bytes());
            format!("{} @{}", outline::path(*node, pack), &digest.as_str()[..6])
        }
        None => outline::path(*node, pack),
    };
    let looks: Vec<_> = claims.iter().map(look).collect();
    let place = |(at, look): (usize, &String)| {
        let count = |among: &[String]| among.iter().filter(|other| *other == look).count();
        match count(&looks) {
            1 => look.clone(),
            twins => format!("{look}{RANK}{}/{twins}", count(&looks[..=at])),
        }
    };
    looks.iter().enumerate().map(place).collect()
}

/// Every line has a title and a price. So where a line lacks the variant or the old price that
/// followed it in another line, the one claim that is left is the fact.
fn serves(field: Field, known: &str, place: &str) -> bool {
    let is_first_of = |(look, rank): (&str, &str)| look == place && rank.starts_with("1/");
    known == place
        || (matches!(field, Field::LineTitle | Field::LinePrice)
            && known.rsplit_once(RANK).is_some_and(is_first_of))
}

/// The words that go with a claim whatever its value: those round a number, or else the nearest.
/// In a row, the nearest words are that row's own.
fn label(field: Field, claim: Node<'_>) -> Option<String> {
    let is_number = matches!(field, Field::Total | Field::LineQuantity | Field::LinePrice);
    let beside = |block: Node<'_>| {
        let others = block.text_runs().filter(|(holder, _)| !claim.contains(*holder));
        let worded = others.filter_map(|(holder, text)| Some((holder, stems(&text)?)));
        let (mut before, after): (Vec<_>, Vec<_>) = worded.partition(|(it, _)| *it < claim);
        before.pop().or(after.into_iter().next()).map(|(_, stems)| stems)
    };
    let own = is_number.then(|| stems(&claim.text())).flatten();
    own.or_else(|| (!field.repeats()).then(|| claim.ancestors().find_map(beside)).flatten())
}

fn stems(text: &str) -> Option<String> {
    let text = text.to_lowercase();
    let words = text.split(|c: char| !c.is_alphabetic()).filter(|word| *word != "руб");
    let stems: String = words.flat_map(|word| word.chars().take(STEM_CHARS)).collect();
    (!stems.is_empty()).then_some(stems)
}
