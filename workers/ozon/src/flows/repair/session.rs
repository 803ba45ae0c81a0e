//! What repair has done during one operation, and how its reply says so.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use domain::Failure;
use model::{Agent, Key};
use schemars::JsonSchema;
use serde::Serialize;
use tokio::time::Instant;

use super::asking::{Offer, Pending};
use super::memory::PageKind;
use crate::flows::Visit;
use crate::settings::OzonSettings;

/// A tool's reply, with what repair added to it. On a known layout that is nothing.
#[derive(Serialize, JsonSchema)]
pub struct Repaired<Reply> {
    #[serde(flatten)]
    reply: Reply,
    #[serde(flatten)]
    report: Report,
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

    pub(super) fn is_on(&self) -> bool {
        self.lock().is_some()
    }

    fn note(&self, change: impl FnOnce(&mut Report)) {
        if let Some(session) = self.lock().as_mut() {
            change(&mut session.report);
        }
    }

    pub(super) fn note_agent(&self, agent: Option<Agent>) {
        self.note(|report| report.agent = Agent::both(report.agent.take(), agent));
    }

    pub(super) fn note_failure(&self, failure: Failure) {
        self.note(|report| report.repair_error = report.repair_error.take().or(Some(failure)));
    }

    pub(super) fn note_fields(&self, fields: Vec<&'static str>) {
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
    pub(super) fn offer(&self, offer: Pending) {
        self.withdraw(|pending| {
            ![PageKind::Search, PageKind::Checkout, offer.kind].contains(&pending.kind)
        });
        if let Some(session) = self.lock().as_mut() {
            session.pending.get_or_insert(offer);
        }
    }

    pub(super) fn withdraw(&self, is_outdated: impl FnOnce(&mut Pending) -> bool) {
        if let Some(session) = self.lock().as_mut() {
            session.pending.take_if(is_outdated);
        }
    }

    /// The time left for a model, if this is its first question about such a page.
    pub(super) fn take_turn(&self, kind: PageKind) -> Option<Duration> {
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
