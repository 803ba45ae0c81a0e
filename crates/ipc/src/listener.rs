//! The daemon's end of the socket.

use std::io;
use std::time::Duration;

use domain::{Code, Result};
use platform::desktop::Display;
use platform::{Home, files, socket};
use tokio::sync::watch;

use crate::message::{Envelope, Frame, Greeting, Reply, Request};
use crate::patience::within;
use crate::wire::{MAX_REQUEST_BYTES, SOCKET, Wire};

const REQUEST_PATIENCE: Duration = Duration::from_secs(30);

/// Being the home's one daemon.
pub struct Listener(socket::Listener);

impl Listener {
    /// `None` when another daemon already serves this home.
    pub fn claim(home: &Home) -> Result<Option<Self>> {
        home.create()?;
        let claim = || {
            let Some(lock) = files::try_lock(&home.daemon_lock_file())? else { return Ok(None) };
            std::fs::write(home.daemon_pid_file(), std::process::id().to_string())?;
            Ok(Some(Self(socket::Listener::bind(home.state_dir(), SOCKET, lock)?)))
        };
        claim().map_err(|error: io::Error| files::failure("listen in", home.state_dir(), &error))
    }

    pub async fn accept(&self) -> io::Result<Caller> {
        Ok(Caller(Wire::new(self.0.accept().await?, MAX_REQUEST_BYTES)))
    }
}

pub struct Caller(Wire);

impl Caller {
    /// Reads the one request and answers it. `answer`'s future is dropped if the caller leaves.
    pub async fn serve<Answer: Future<Output = Reply>>(
        &mut self,
        answer: impl FnOnce(Request, Option<Display>, watch::Sender<String>) -> Answer,
    ) -> io::Result<()> {
        self.0.send(&Greeting::ours()).await?;
        let received = within(REQUEST_PATIENCE, self.0.receive()).await;
        let Envelope { request, display } = match received.ok_or(io::ErrorKind::TimedOut)? {
            Ok(envelope) => envelope,
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                let refusal = Code::INVALID_REQUEST
                    .because("The running daemon does not understand this request. Run `shopsteward stop`, then try again.");
                return self.0.send(&Frame::Reply(Err(refusal).into())).await;
            }
            Err(error) => return Err(error),
        };
        let (progress, mut steps) = watch::channel(String::new());
        let mut answer = std::pin::pin!(answer(request, display, progress));
        loop {
            tokio::select! {
                reply = &mut answer => return self.0.send(&Frame::Reply(reply)).await,
                Ok(()) = steps.changed() => {
                    let step = steps.borrow_and_update().clone();
                    self.0.send(&Frame::Progress(step)).await?;
                }
                () = self.left() => return Ok(()),
            }
        }
    }

    /// Resolves when the caller closes its end. It sends nothing after its request.
    pub async fn left(&mut self) {
        drop(self.0.receive::<serde::de::IgnoredAny>().await);
    }
}
