//! Repair during one operation, and how its reply says so. It clicks nothing, and nobody is asked
//! anything unless the tool has called [`allow`].
//!
//! Confirm reads a page with the repairs that prepare had for it. One that was answered in between
//! would make the same page give other facts.

mod asking;

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use browser::Snapshot;
use domain::Failure;
use model::{Agent, Key};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use self::asking::{Memory, Offer, Pending};
pub use self::asking::{PageKind, answer};
use super::read::{Field, Places, ProductClaims, ResultClaims, Survey};
use crate::page::read::date;
use crate::page::{Document, Visit};
use crate::product::flow::Opened;
use crate::search::read::{Content, Listing};
use crate::settings::OzonSettings;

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

/// Repairs a result's own page, of which a search gives only these fields.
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
pub struct StillResults(Option<(usize, Instant)>);

impl StillResults {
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

/// A tool's reply, with what repair added to it. On a known layout that is nothing.
#[derive(Serialize, JsonSchema)]
pub struct Repaired<Reply> {
    #[serde(flatten)]
    pub reply: Reply,
    #[serde(flatten)]
    report: Report,
}

impl<Reply> Repaired<Reply> {
    /// What only a repair gave counts as a gap too.
    pub fn judge(&self, has_gaps: bool) {
        let Report { repaired, repair, .. } = &self.report;
        crate::report::judge_last_read(has_gaps || !repaired.is_empty() || repair.is_some());
    }
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Report {
    /// The fields that were read at a place that a model or an agent chose, in this call or an earlier one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    repaired: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    repair: Option<Offer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    repair_error: Option<Failure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    agent: Option<Agent>,
}

/// The repairs of one operation.
#[derive(Default)]
pub struct Repairs(Mutex<Option<Session>>);

struct Session {
    report: Report,
    /// An operation asks once for each kind of page, however many it opens.
    asked: Vec<PageKind>,
    until: Instant,
    /// The one question that the reply will put to the agent.
    pending: Option<Pending>,
}

impl Repairs {
    fn lock(&self) -> MutexGuard<'_, Option<Session>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_on(&self) -> bool {
        self.lock().is_some()
    }

    fn note(&self, change: impl FnOnce(&mut Report)) {
        if let Some(session) = self.lock().as_mut() {
            change(&mut session.report);
        }
    }

    fn note_agent(&self, agent: Option<Agent>) {
        self.note(|report| report.agent = Agent::both(report.agent.take(), agent));
    }

    fn note_failure(&self, failure: Failure) {
        self.note(|report| report.repair_error = report.repair_error.take().or(Some(failure)));
    }

    fn note_fields(&self, fields: Vec<&'static str>) {
        self.note(|Report { repaired, .. }| {
            for field in fields {
                if !repaired.contains(&field) {
                    repaired.push(field);
                }
            }
        });
    }

    /// A later page takes an earlier one's turn, unless that is the page that the tool is about,
    /// or an earlier part of the same list.
    fn offer(&self, offer: Pending) {
        self.withdraw(|pending| {
            ![PageKind::Search, PageKind::Checkout, offer.kind].contains(&pending.kind)
        });
        if let Some(session) = self.lock().as_mut() {
            session.pending.get_or_insert(offer);
        }
    }

    fn withdraw(&self, is_outdated: impl FnOnce(&mut Pending) -> bool) {
        if let Some(session) = self.lock().as_mut() {
            session.pending.take_if(is_outdated);
        }
    }

    /// The time left for a model, if this is its first question about such a page.
    fn take_turn(&self, kind: PageKind) -> Option<Duration> {
        let mut session = self.lock();
        let session = session.as_mut().filter(|session| !session.asked.contains(&kind))?;
        session.asked.push(kind);
        Some(session.until.saturating_duration_since(Instant::now()))
    }
}

/// Turns repair on for the rest of the operation, which must end with [`report`].
pub fn allow(visit: &Visit) {
    // A slow model must not run into the deadline, which would lose what was read without it.
    let until =
        Instant::now() + OzonSettings::of(&visit.context.settings).policy().deadline * 3 / 4;
    let session = Session { report: Report::default(), asked: Vec::new(), until, pending: None };
    *visit.repairs.lock() = Some(session);
}

/// A repair that failed has left gaps and says why here; it fails no call.
pub fn report<Reply>(visit: &Visit, reply: Reply) -> Repaired<Reply> {
    let session = visit.repairs.lock().take();
    let (mut report, pending) = session.map(|it| (it.report, it.pending)).unwrap_or_default();
    match pending.map(|pending| pending.issue(&visit.context.home)).transpose() {
        Ok(None) => {}
        Ok(offer) => {
            report.repair = offer;
            // It says why the agent is asked, and how the owner can spare it that.
            report.repair_error =
                Key::read(&visit.context.settings.model, &visit.context.home).err();
        }
        Err(failure) => report.repair_error = Some(failure),
    }
    Repaired { reply, report }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct UsedPlaces(BTreeMap<PageKind, Places>);

/// The places of one operation.
#[derive(Default)]
pub struct PlacesInUse {
    used: Mutex<UsedPlaces>,
    fixed: OnceLock<UsedPlaces>,
}

impl PlacesInUse {
    pub fn used(&self) -> UsedPlaces {
        self.lock().clone()
    }

    /// Fixes the places for the rest of the operation.
    pub fn fix(&self, places: UsedPlaces) {
        self.fixed.get_or_init(|| places);
    }

    fn fixed(&self, kind: PageKind) -> Option<Places> {
        self.fixed.get()?.0.get(&kind).cloned()
    }

    /// The order list gives no fact of a plan, and is better read with all that is known.
    fn note(&self, kind: PageKind, places: Places) {
        if kind != PageKind::OrderList {
            self.lock().0.insert(kind, places);
        }
    }

    fn lock(&self) -> MutexGuard<'_, UsedPlaces> {
        self.used.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
