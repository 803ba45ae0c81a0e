//! How the readers of the account's pages get a value that was pointed to.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use browser::Node;
use domain::Digest;

use super::{Field, Places, outline};
use crate::pack::Pack;
use crate::read::Document;

/// Enough of a word to tell labels apart, and too little to hold its ending.
const STEM_CHARS: usize = 5;
/// Before a place's rank among the claims that look the same.
const RANK: &str = " #";

/// The remembered places of one kind of page, and what a reader has asked of them.
#[derive(Default)]
pub struct Pointing {
    places: Places,
    notes: Mutex<Notes>,
}

#[derive(Default)]
pub(super) struct Notes {
    repaired: BTreeSet<Field>,
    /// The claims of each call that gave no value.
    pub wanted: Vec<(Field, Vec<Claim>)>,
}

pub(super) struct Claim {
    /// See [`Node::position`].
    pub position: usize,
    pub place: String,
}

impl Pointing {
    pub(super) fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }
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
        let mut found = (claims.into_iter().zip(&places))
            .filter(|(_, place)| remembered.iter().any(|known| serves(field, known, place)))
            .map(|((_, value), _)| value);
        let value = found.next().filter(|first| found.all(|other| other == *first));

        let mut notes = self.pointing.notes();
        if value.is_some() {
            notes.repaired.insert(field);
        } else if !holders.is_empty() {
            let claims = holders.iter().zip(places);
            let claims = claims.map(|(node, place)| Claim { position: node.position(), place });
            notes.wanted.push((field, claims.collect()));
        }
        value
    }

    /// The fields for which [`Document::pointed`] has given a value.
    pub fn repaired(&self) -> Vec<Field> {
        self.pointing.notes().repaired.iter().copied().collect()
    }

    /// The fields for which [`Document::pointed`] had claims and no value.
    pub fn wanted(&self) -> BTreeSet<Field> {
        self.pointing.notes().wanted.iter().map(|(field, _)| *field).collect()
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
