//! Reading a page whose layout the site pack no longer knows. It clicks nothing.
//!
//! Nobody is asked anything unless the tool has called [`allow`].

mod as_prepared;
mod asking;
mod memory;
mod session;

use browser::Snapshot;
use tokio::time::Instant;

pub use self::as_prepared::{Held, UsedPlaces};
pub use self::asking::answer;
use self::memory::Memory;
pub use self::memory::PageKind;
pub use self::session::{Repaired, Repairs, allow, report};
use super::Visit;
use super::product::Opened;
use crate::read::repair::{Field, Places, ProductClaims, ResultClaims, Survey};
use crate::read::search::{Content, Listing};
use crate::read::{Document, date};

/// Reads a page of the account with its remembered places. If `reader` still wants a field and the
/// tool allows it, the model is asked and the page read again, or the reply asks the agent.
/// Without [`allow`], as in a confirm, only the places count.
pub async fn read<'s, T>(
    visit: &'s Visit,
    kind: PageKind,
    snapshot: &'s Snapshot,
    reader: impl Fn(&Document<'s>) -> T,
) -> T {
    let open = |places| Document::new(snapshot, &visit.pack).with_places(places);
    if let Some(places) = visit.places.fixed(kind) {
        return reader(&open(places));
    }
    let loaded = Memory::of(kind, &visit.context.home);
    let mut used = loaded.as_ref().map(|it| it.places.clone()).unwrap_or_default();
    let mut document = open(used.clone());
    let mut facts = reader(&document);
    match loaded {
        Ok(before) => {
            let mut memory = before.clone();
            let question = |fields: &_, max_chars| document.question(fields, max_chars);
            asking::ask(visit, kind, &mut memory, document.wanted(), question).await;
            keep(visit, kind, &memory, &before);
            if memory.places != before.places {
                used = memory.places;
                document = open(used.clone());
                facts = reader(&document);
            }
        }
        Err(failure) if !document.wanted().is_empty() => visit.repairs.note_failure(failure),
        Err(_) => {}
    }
    visit.places.note(kind, used);
    visit.repairs.note_fields(document.repaired().into_iter().map(Field::name_in_reply).collect());
    facts
}

pub async fn product(visit: &Visit, opened: &mut Opened) {
    visit.repairs.note_fields(fill_product(visit, opened).await);
}

/// For a result's own page, of which a search gives only these fields.
pub async fn product_of_result(visit: &Visit, opened: &mut Opened) {
    let given =
        [Field::CardPrice, Field::OldPrice, Field::QuestionsCount].map(Field::name_in_reply);
    let mut filled = fill_product(visit, opened).await;
    filled.retain(|name| given.contains(name));
    visit.repairs.withdraw(|pending| {
        pending.kind == PageKind::Product && !pending.question.fields().contains(&Field::CardPrice)
    });
    visit.repairs.note_fields(filled);
}

async fn fill_product(visit: &Visit, opened: &mut Opened) -> Vec<&'static str> {
    let document = Document::new(&opened.snapshot, &visit.pack);
    let claims = visit.repairs.is_on().then(|| ProductClaims::find(&document, &opened.product));
    let Some(claims) = claims.flatten() else { return Vec::new() };
    let places = places(visit, PageKind::Product, &claims.survey).await;
    claims.fill(&mut opened.product, &places)
}

/// Tells when a search page in an unknown layout has finished drawing its goods.
#[derive(Default)]
pub struct Stillness(Option<(usize, Instant)>);

impl Stillness {
    pub fn is_reached(
        &mut self,
        visit: &Visit,
        document: &Document<'_>,
        listing: &Listing,
    ) -> bool {
        let is_unknown = visit.repairs.is_on() && matches!(listing.content, Content::Unknown);
        let Some(claims) =
            is_unknown.then(|| ResultClaims::find(document, &listing.content)).flatten()
        else {
            return false;
        };
        let count = claims.survey.claims.len();
        if self.0.is_none_or(|(before, _)| before != count) {
            self.0 = Some((count, Instant::now()));
        }
        let quiet_time = visit.pack.page.quiet_time();
        let still_for = self.0.map(|(_, since)| since.elapsed()).unwrap_or_default();
        match claims.instead {
            Some(Content::NothingFound) => true,
            // Shelves can come before the results.
            Some(_) => still_for > quiet_time * 2 && !has_known_list(document),
            None => count > 0 && still_for > quiet_time,
        }
    }
}

fn has_known_list(document: &Document<'_>) -> bool {
    document.widgets_among(&document.pack.search.list_widgets).next().is_some()
}

pub async fn listing(visit: &Visit, snapshot: &Snapshot, listing: &mut Listing) {
    // A redirect could have led to one of the account's pages, which have goods on them too.
    if !visit.repairs.is_on() || !visit.pack.search.results_path.is_match(snapshot.url.path()) {
        return;
    }
    let document = Document::new(snapshot, &visit.pack);
    let Some(mut claims) = ResultClaims::find(&document, &listing.content) else { return };
    if let Some(instead) = claims.instead.take() {
        if matches!(listing.content, Content::Unknown) && !has_known_list(&document) {
            listing.content = instead;
        }
    } else if !claims.survey.claims.is_empty() {
        let places = places(visit, PageKind::Search, &claims.survey).await;
        let filled = claims.fill(&mut listing.content, &places, visit.origin(), date::today());
        visit.repairs.note_fields(filled);
    }
}

/// The remembered places that still hold, and any that a model adds to them.
async fn places(visit: &Visit, kind: PageKind, survey: &Survey<'_>) -> Places {
    let mut memory = match Memory::of(kind, &visit.context.home) {
        Ok(memory) => memory,
        Err(failure) => {
            if !survey.claims.is_empty() {
                visit.repairs.note_failure(failure);
            }
            return Places::new();
        }
    };
    let before = memory.clone();
    memory.drop_stale(survey);
    let wanted = memory.unplaced(survey);
    let question = |fields: &_, max_chars| survey.question(fields, max_chars);
    asking::ask(visit, kind, &mut memory, wanted, question).await;
    keep(visit, kind, &memory, &before);
    memory.places
}

fn keep(visit: &Visit, kind: PageKind, memory: &Memory, before: &Memory) {
    if memory != before
        && let Err(failure) = memory.keep(kind, &visit.context.home)
    {
        visit.repairs.note_failure(failure);
    }
}
