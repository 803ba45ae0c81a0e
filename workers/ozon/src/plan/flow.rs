//! What a flow gives for a plan besides its facts: why it stopped, or the pictures that the owner sees.

use browser::{Node, Page};
use domain::{Failure, Result};
use gate::driver::Unread;
use gate::{Mark, Picture, PlanRefusal, Subject};
use media::MediaFailure::NotImported;
use media::{Library, MediaId};
use schemars::JsonSchema;
use serde::Serialize;

use crate::page::Visit;

/// Why a checkout or another act did not become ready.
pub enum Stop {
    Incomplete(Incomplete),
    Failed(Failure),
}

/// The site answered, but not with what was asked for.
#[derive(Debug)]
pub struct Incomplete {
    pub missing: &'static str,
    pub reason: String,
    /// What could be asked for instead.
    pub choices: Vec<Choice>,
    /// The page is not one that we know, so only the owner can go on with it.
    pub is_unrecognised: bool,
}

/// A payment, an address, a product or a form's option, as the page words it.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Choice {
    pub label: String,
    pub selected: bool,
}

impl Incomplete {
    pub fn new(missing: &'static str, reason: impl Into<String>) -> Self {
        Self { missing, reason: reason.into(), choices: Vec::new(), is_unrecognised: false }
    }
}

impl Stop {
    pub fn incomplete(missing: &'static str, reason: impl Into<String>) -> Self {
        Incomplete::new(missing, reason).into()
    }

    pub fn choose(missing: &'static str, reason: impl Into<String>, choices: Vec<Choice>) -> Self {
        Incomplete { choices, ..Incomplete::new(missing, reason) }.into()
    }

    pub fn unrecognised(missing: &'static str, reason: impl Into<String>) -> Self {
        Incomplete { is_unrecognised: true, ..Incomplete::new(missing, reason) }.into()
    }
}

impl From<Incomplete> for Stop {
    fn from(incomplete: Incomplete) -> Self {
        Self::Incomplete(incomplete)
    }
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

/// What stops a confirm where prepare got through means that the site has changed.
impl From<Stop> for Unread {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Incomplete(incomplete) => Self::changed(&incomplete.reason),
            Stop::Failed(failure) if matches!(failure.cause(), Some(PlanRefusal::Halted(_))) => {
                Self::Changed(failure)
            }
            Stop::Failed(failure) if matches!(failure.cause(), Some(NotImported { .. })) => {
                Self::changed("a file has changed or is gone")
            }
            Stop::Failed(failure) => failure.into(),
        }
    }
}

/// `marks` are of the page's latest snapshot. A window that cannot be drawn costs only the picture.
pub async fn page_picture(page: &Page, marks: &[(Mark, Node<'_>)]) -> Option<Picture> {
    page.picture(marks).await.ok()
}

/// The imported photos that an act will send.
pub async fn photo_pictures(visit: &Visit, media_ids: &[String]) -> Result<Vec<Picture>> {
    let (library, ids) = (Library::of(&visit.context.home), media_ids.to_vec());
    let photo = move |id: String| {
        let kept = library.imported(&id.parse::<MediaId>()?)?;
        let kept = kept.ok_or_else(|| Failure::internal("A photo of the plan has gone."))?;
        let media::Fitted { bytes, content_type, .. } = kept.picture.fit()?;
        Ok(Picture { subject: Subject::Photo, content_type, bytes, outlines: Vec::new() })
    };
    let fitting = move || ids.into_iter().map(photo).collect();
    tokio::task::spawn_blocking(fitting).await.map_err(Failure::internal)?
}
