//! The MCP server. It answers the handshake and the listing alone, and forwards calls to the daemon.

mod approval;
mod call;
mod holding;
mod http;
mod inbound;
mod listing;
mod server;
mod stdio;

use domain::{Code, Failure, Result};
use ipc::Client;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

pub use crate::http::HttpServer;
use crate::server::{Offer, Server};
use crate::stdio::Stdio;

use tool::Tool;
type Context = rmcp::service::RequestContext<rmcp::RoleServer>;

/// Serves one client, in either protocol era, until it closes standard input.
pub async fn serve_stdio(tools: Vec<Tool>, daemon: Client) -> Result<()> {
    let stdio = Stdio::open();
    let server = Server::new(Offer::new(tools, daemon), stdio.left.clone());
    let outcome = match Box::pin(server.serve(stdio.clone())).await {
        Ok(running) => running.waiting().await.map(drop).map_err(Failure::internal),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(_) => {
            Err(Code::INVALID_REQUEST.because("The client did not begin with an MCP request."))
        }
    };
    stdio.flush().await;
    outcome
}

/// Whether the request is of the era that has no handshake, sessions or requests from the server.
fn is_stateless(context: &Context) -> bool {
    let first = rmcp::model::ProtocolVersion::V_2026_07_28;
    context.protocol_version().is_some_and(|version| version.as_str() >= first.as_str())
}
