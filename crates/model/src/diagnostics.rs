//! The private record of the last failure. It holds no message, header, key or page text.

use std::error::Error;
use std::sync::Arc;

use domain::{Code, Failure, Result, Timestamp};
use parking_lot::Mutex;
use platform::stored::Stored;
use platform::{Home, files};
use serde::{Deserialize, Serialize};

use crate::Purpose;

const MAX_CAUSES: usize = 8;
/// The providers' error codes and types that may be kept. Any other could quote the request.
const KNOWN_CAUSES: [&str; 16] = [
    "authentication_error",
    "content_filter",
    "context_length_exceeded",
    "exceed_context_size_error",
    "insufficient_quota",
    "invalid_api_key",
    "invalid_image",
    "invalid_request_error",
    "length",
    "max_output_tokens",
    "model_not_found",
    "permission_error",
    "rate_limit_exceeded",
    "server_error",
    "unsupported_parameter",
    "unsupported_value",
];

pub(crate) fn known_cause(named: &str) -> Option<&'static str> {
    KNOWN_CAUSES.into_iter().find(|known| *known == named)
}

/// How far one request got.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Seen {
    pub stage: Stage,
    pub sse_events: usize,
    pub http_status: Option<u16>,
    pub request_id: Option<String>,
    causes: Vec<String>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stage {
    #[default]
    Request,
    Stream,
    /// The whole reply came, and its answer was of no use.
    Answer,
}

/// Shared with the request, so that it can still be read after a time-out.
#[derive(Clone, Default)]
pub(crate) struct Witness(Arc<Mutex<Seen>>);

impl Witness {
    pub fn note<T>(&self, change: impl FnOnce(&mut Seen) -> T) -> T {
        change(&mut self.0.lock())
    }

    pub fn cause(&self, cause: &'static str) {
        self.add(cause.to_owned());
    }

    /// Keeps the kinds in the chain of causes, never their messages.
    pub fn network_error(&self, error: &reqwest::Error) {
        self.cause(if error.is_connect() { "connect" } else { "network" });
        let chain = std::iter::successors(error.source(), |error| (*error).source());
        for error in chain.filter_map(|error| error.downcast_ref::<std::io::Error>()) {
            self.add(format!("{:?}", error.kind()));
        }
    }

    /// « (a, b)», to end a sentence with.
    pub fn causes(&self) -> String {
        let causes = self.note(|seen| seen.causes.join(", "));
        if causes.is_empty() { causes } else { format!(" ({causes})") }
    }

    fn add(&self, cause: String) {
        self.note(|seen| {
            if seen.causes.len() < MAX_CAUSES && !seen.causes.contains(&cause) {
                seen.causes.push(cause);
            }
        });
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    diagnostic_id: String,
    at: Timestamp,
    code: Code,
    purpose: Purpose,
    elapsed_ms: u64,
    #[serde(flatten)]
    seen: Seen,
}

impl Stored for Record {}

/// Gives the failure its `diagnosticId`. A record that cannot be written never replaces it.
pub(crate) fn record(
    home: &Home,
    failure: Failure,
    purpose: Purpose,
    elapsed_ms: u64,
    witness: &Witness,
) -> Failure {
    let Ok(random) = platform::random() else { return failure };
    let record = Record {
        diagnostic_id: format!("diag_{:016x}", u64::from_be_bytes(random)),
        at: Timestamp::now(),
        code: failure.code.clone(),
        purpose,
        elapsed_ms,
        seen: witness.note(|seen| seen.clone()),
    };
    let is_saved = save(home, &record).is_ok();
    tracing::warn!(id = record.diagnostic_id, code = %record.code, is_saved, "a model task failed");
    Failure { diagnostic_id: Some(record.diagnostic_id.into()), ..failure }
}

fn save(home: &Home, record: &Record) -> Result<()> {
    let folder = home.state_dir().join("diagnostics");
    let file = folder.join("provider-last.json");
    files::create_folder(&folder)?;
    // A newer release's record is left alone.
    Record::load_if_sound(&file)?;
    record.save(&file)
}
