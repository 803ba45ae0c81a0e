//! A request's body: its turn to be read, and its check before rmcp parses it.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::http::header::CONTENT_LENGTH;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::inbound::{self, Inbound, MAX_RUNNING_WEIGHT, REPLY_WEIGHT, Rejection};

/// Bounds the memory of the requests that are being read or answered.
pub(super) struct Turns(Arc<Semaphore>);

impl Default for Turns {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(MAX_RUNNING_WEIGHT)))
    }
}

impl Turns {
    /// Waits for room for the heaviest message that such a body could be.
    pub async fn take(&self, headers: &HeaderMap) -> OwnedSemaphorePermit {
        let length = headers.get(CONTENT_LENGTH).and_then(|it| it.to_str().ok()?.parse().ok());
        let length = length.unwrap_or(usize::MAX);
        let weight = inbound::weight(length, length / 2) + REPLY_WEIGHT;
        let weight = weight.try_into().expect("a weight is a few MiB at most");
        Arc::clone(&self.0).acquire_many_owned(weight).await.expect("it is never closed")
    }
}

/// Reads the body to its end, since a client that is still writing would miss the answer.
pub(super) async fn admit(body: &mut Body) -> Result<(), Box<Rejection>> {
    let (mut pieces, mut message) = (std::mem::take(body).into_data_stream(), Inbound::default());
    while let Some(Ok(piece)) = pieces.next().await {
        message.push(&piece);
    }
    message.parse()?;
    *body = message.bytes().to_vec().into();
    Ok(())
}

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        let status =
            if self.is_too_large { StatusCode::PAYLOAD_TOO_LARGE } else { StatusCode::BAD_REQUEST };
        (status, Json(self)).into_response()
    }
}
