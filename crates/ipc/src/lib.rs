//! The private socket between clients and the daemon.
//!
//! A connection carries the daemon's greeting, one request, any progress and one reply, each as a
//! line of JSON. Closing it early cancels the request.

mod client;
mod listener;
mod message;
mod panel;
mod status;
mod wire;

pub use crate::client::{Client, DAEMON_COMMAND, DAEMON_LOST};
pub use crate::listener::{Caller, Listener};
pub use crate::message::{Call, OwnerAct, OwnerRequest, Reply, Request, Resolution, Running};
pub use crate::panel::{Opening, PanelAddress, PanelChoice};
pub use crate::status::{DaemonStatus, Status, StoreWorkerStatus, WorkerState, WorkerStatus};
