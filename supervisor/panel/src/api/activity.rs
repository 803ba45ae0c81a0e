//! What was attempted and spent, and the audit log.

use axum::Json;
use axum::extract::State;
use domain::Timestamp;
use gate::{AuditEntry, Gate};
use jiff::SignedDuration;
use serde::Serialize;

use super::card::{Card, Limit};
use super::{Answer, Person, Shared};

/// The chart's 30 days, in any time zone.
const PERIOD: SignedDuration = SignedDuration::from_hours(31 * 24);
const AUDIT_ENTRIES: usize = 100;

#[derive(Serialize)]
pub struct Activity {
    attempts: Vec<Card>,
    limits: Vec<Limit>,
    /// Oldest first. The whole chain was verified.
    audit: Vec<AuditEntry>,
}

pub async fn activity(State(panel): Shared, _: Person) -> Answer<Activity> {
    let toolsets = panel.toolsets;
    let read = move |gate: &mut Gate| {
        let attempts = gate.attempts_since(Timestamp::now() - PERIOD)?;
        Ok(Activity {
            attempts: attempts.into_iter().map(|plan| Card::of(plan, toolsets)).collect(),
            limits: gate.limits()?.into_iter().map(Limit::from).collect(),
            audit: gate.audit(AUDIT_ENTRIES)?,
        })
    };
    Ok(Json(panel.gate.call(read).await?))
}
