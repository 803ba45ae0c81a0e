//! Choosing a port on loopback, and serving it.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use domain::{Code, Failure, Result};
use platform::Home;
use platform::stored::Stored;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Panel, api, assets, guard};

const USUAL_PORT: u16 = 8788;
const ANY_PORT: u16 = 0;

#[derive(Serialize, Deserialize)]
struct Memory {
    port: u16,
}

impl Stored for Memory {}

impl Panel {
    pub(crate) fn wished_port(&self) -> Option<u16> {
        config::Settings::load(&self.home).ok()?.daemon.panel_port
    }

    /// Takes the first free port of: the wished one, the last one, the usual one, any.
    pub(crate) fn listen(self: &Arc<Self>) -> Result<Url> {
        let mut address = self.address.lock();
        if let Some(url) = &*address {
            return Ok(url.clone());
        }
        // A sandbox must not take the port from the home that has money at stake.
        let usual = (!self.toolsets.is_sandbox_home(&self.home)).then_some(USUAL_PORT);
        let mut preferred =
            [self.wished_port(), last_port(&self.home), usual].into_iter().flatten();
        let bound = preferred.find_map(|port| bind(port).ok()).map_or_else(|| bind(ANY_PORT), Ok);
        let (listener, port) = bound.map_err(|error| {
            tracing::warn!(%error, "the panel cannot listen");
            Code::SERVICE_UNAVAILABLE.because(format!(
                "The panel cannot listen on loopback: {error}. `shopsteward owner` works without it."
            ))
        })?;
        remember(&self.home, port);

        let guard =
            axum::middleware::from_fn_with_state((port, self.stopping.clone()), guard::check);
        let routes = assets::routes().nest("/api", api::routes()).layer(guard);
        let server = axum::serve(listener, routes.with_state(Arc::clone(self)));
        let server = server.with_graceful_shutdown(self.stopping.clone().cancelled_owned());
        tokio::spawn(server.into_future());
        tracing::info!(port, "the panel listens");
        let url = format!("http://127.0.0.1:{port}/").parse().map_err(Failure::internal)?;
        Ok(address.insert(url).clone())
    }
}

pub fn last_port(home: &Home) -> Option<u16> {
    Some(Memory::load(&memory_file(home)).ok()??.port)
}

fn bind(port: u16) -> io::Result<(tokio::net::TcpListener, u16)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    listener.set_nonblocking(true)?;
    let port = listener.local_addr()?.port();
    Ok((tokio::net::TcpListener::from_std(listener)?, port))
}

/// Failing costs only a new address after the next restart.
fn remember(home: &Home, port: u16) {
    let file = memory_file(home);
    if Memory::load_if_sound(&file).is_ok_and(|last| last.is_none_or(|last| last.port != port)) {
        drop(Memory { port }.save(&file));
    }
}

fn memory_file(home: &Home) -> PathBuf {
    home.state_dir().join("panel.json")
}
