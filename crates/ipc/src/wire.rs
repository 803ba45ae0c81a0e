//! Lines of JSON over the socket.

use std::io;

use futures::{SinkExt, StreamExt};
use platform::socket::Stream;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio_util::codec::{Framed, LinesCodec};

pub(crate) const SOCKET: &str = "daemon.sock";
pub const MAX_REQUEST_BYTES: usize = 1 << 20;
pub(crate) const MAX_REPLY_BYTES: usize = 64 << 20;

pub(crate) struct Wire(Framed<Stream, LinesCodec>);

impl Wire {
    pub fn new(stream: Stream, max_incoming_bytes: usize) -> Self {
        Self(Framed::new(stream, LinesCodec::new_with_max_length(max_incoming_bytes)))
    }

    pub async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        self.send_line(&serde_json::to_string(message)?).await
    }

    pub async fn send_line(&mut self, line: &str) -> io::Result<()> {
        self.0.send(line).await.map_err(io::Error::other)
    }

    /// Safe to cancel. The end of the stream is an error.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let line =
            self.0.next().await.ok_or(io::ErrorKind::UnexpectedEof)?.map_err(io::Error::other)?;
        Ok(serde_json::from_str(&line)?)
    }
}
