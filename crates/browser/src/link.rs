//! Whole messages in both directions, over a pipe, a local socket or a WebSocket.

use std::io;
use std::pin::Pin;

use async_tungstenite::tungstenite::protocol::WebSocketConfig;
use async_tungstenite::tungstenite::{self, Message};
use futures::future::ready;
use futures::stream::BoxStream;
use futures::{Sink, SinkExt, StreamExt};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};

/// Ends each message on Chrome's pipe, and on our socket.
const END: u8 = 0;
const READ_BYTES: usize = 64 << 10;

/// It closes when both halves are dropped.
pub struct Link {
    pub to: Pin<Box<dyn Sink<String, Error = io::Error> + Send>>,
    /// Ends at the first error.
    pub from: BoxStream<'static, String>,
}

impl Link {
    pub(crate) fn over_bytes(
        reader: impl AsyncRead + Send + Unpin + 'static,
        writer: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Self {
        let to = futures::sink::unfold(writer, |mut writer, mut text: String| async move {
            text.push(END.into());
            writer.write_all(text.as_bytes()).await?;
            writer.flush().await.map(|()| writer)
        });
        let messages = BufReader::with_capacity(READ_BYTES, reader).split(END);
        let from = futures::stream::unfold(messages, |mut messages| async move {
            let bytes = messages.next_segment().await.ok()??;
            Some((String::from_utf8_lossy(&bytes).into_owned(), messages))
        });
        Self { to: Box::pin(to), from: from.fuse().boxed() }
    }

    pub(crate) fn over_socket(socket: platform::socket::Stream) -> Self {
        let (reader, writer) = tokio::io::split(socket);
        Self::over_bytes(reader, writer)
    }

    /// `None` when Chrome refuses. In consent mode it answers only once the owner has.
    pub(crate) async fn over_websocket(address: &str) -> io::Result<Option<Self>> {
        let unlimited = WebSocketConfig::default().max_message_size(None).max_frame_size(None);
        let opened = async_tungstenite::tokio::connect_async_with_config(address, Some(unlimited));
        let (to, from) = match opened.await {
            Ok((socket, _)) => StreamExt::split(socket),
            Err(tungstenite::Error::Http(_)) => return Ok(None),
            Err(error) => return Err(io::Error::other(error)),
        };
        let to = to.sink_map_err(io::Error::other);
        let to = to.with(|text: String| ready(io::Result::Ok(Message::text(text))));
        let from = from.take_while(|message| ready(message.is_ok())).filter_map(|message| {
            ready(match message {
                Ok(Message::Text(text)) => Some(text.as_str().to_owned()),
                _ => None,
            })
        });
        Ok(Some(Self { to: Box::pin(to), from: from.boxed() }))
    }
}
