//! The report of a calibration. It holds our own names and verdicts, and no text of a page.

use domain::Words;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::CalibrationState;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    version: u32,
    /// Of shopsteward, and so of the built-in pack.
    release: String,
    pub outcome: CalibrationState,
    pub landmarks: Vec<Landmark>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Landmark {
    pub page: String,
    /// Its key in the site pack, or the field of a tool's reply.
    pub name: String,
    #[serde(flatten)]
    pub status: Status,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "status", content = "reason", rename_all = "snake_case")]
pub enum Status {
    Found,
    Missing,
    /// It is there, in an obfuscating font or an unknown format.
    Unreadable,
    NotChecked(Reason),
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// The way to it needs a landmark that is missing.
    Unreachable,
    /// The account has no record to show it on, or only one page of them.
    TooFewRecords,
    /// The site shows it only at times, such as a captcha or a buyer's message.
    NotShown,
}

impl Report {
    pub fn new(landmarks: Vec<Landmark>) -> Self {
        let has = |status| landmarks.iter().any(|landmark| landmark.status == status);
        let faults = [Status::Missing, Status::Unreadable, Status::NotChecked(Reason::Unreachable)];
        let outcome = if faults.into_iter().any(has) {
            CalibrationState::LandmarksMissing
        } else if has(Status::NotChecked(Reason::TooFewRecords)) {
            CalibrationState::PartlyChecked
        } else {
            CalibrationState::AllFound
        };
        Self { version: VERSION, release: env!("CARGO_PKG_VERSION").to_owned(), outcome, landmarks }
    }
}

/// One thing that the owner can ask for, judged by the landmarks that it rests on.
#[derive(Serialize)]
pub struct Ability {
    pub title: Words,
    pub health: Health,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Works,
    /// The account has too few records to try all of it on.
    Untried,
    Unreadable,
    /// It lies behind something else that does not work.
    Blocked,
    Changed,
}

impl Ability {
    pub fn new<'a>(title: Words, rests_on: impl Iterator<Item = &'a Landmark>) -> Self {
        let health = |landmark: &Landmark| match landmark.status {
            Status::Found | Status::NotChecked(Reason::NotShown) => Health::Works,
            Status::NotChecked(Reason::TooFewRecords) => Health::Untried,
            Status::Unreadable => Health::Unreadable,
            Status::NotChecked(Reason::Unreachable) => Health::Blocked,
            Status::Missing => Health::Changed,
        };
        Self { title, health: rests_on.map(health).max().unwrap_or(Health::Untried) }
    }
}

/// What a step saw, or why it was not taken.
pub type Seen<T> = Result<T, Reason>;

/// The verdicts on one page.
pub struct Checklist {
    page: &'static str,
    pub landmarks: Vec<Landmark>,
}

impl Checklist {
    pub fn of(page: &'static str) -> Self {
        Self { page, landmarks: Vec::new() }
    }

    pub fn needs(&mut self, name: &str, is_found: Seen<bool>) {
        let status = match is_found {
            Ok(true) => Status::Found,
            Ok(false) => Status::Missing,
            Err(reason) => Status::NotChecked(reason),
        };
        self.note(name, status);
    }

    pub fn note(&mut self, name: &str, status: Status) {
        self.landmarks.push(Landmark { page: self.page.to_owned(), name: name.to_owned(), status });
    }

    /// For a landmark whose absence proves nothing.
    pub fn may_show(&mut self, name: &str, is_found: Seen<bool>) {
        self.needs(name, is_found.and_then(|found| found.then_some(true).ok_or(Reason::NotShown)));
    }
}
