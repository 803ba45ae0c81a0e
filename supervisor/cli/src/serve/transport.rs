//! How clients reach `serve`.

use clap::Args;
use domain::{Code, Result};
use serde_json::json;
use tool::Tool;

use crate::output;

const DEFAULT_PORT: u16 = 8787;
const PORT_VARIABLE: &str = "PORT";

#[derive(Clone, Copy, Args)]
pub struct Transport {
    /// Serve one client on standard input and output, which is the default
    #[arg(long, conflicts_with = "http")]
    stdio: bool,
    /// Serve Streamable HTTP at /mcp on 127.0.0.1, behind a bearer token
    #[arg(long)]
    pub http: bool,
    /// The port for --http, or 0 for any free one [default: 8787] [variable: PORT]
    #[arg(long, requires = "http")]
    port: Option<u16>,
}

impl Transport {
    pub async fn serve(self, tools: Vec<Tool>, daemon: ipc::Client) -> Result<()> {
        if !self.http {
            return mcp::serve_stdio(tools, daemon).await;
        }
        let port = self.port.map_or_else(port_from_variable, Ok)?;
        let server = mcp::HttpServer::bind(tools, daemon, port).await?;
        let (url, file) = (&server.url, server.token_file.to_string_lossy());
        let words = format!("Serving MCP at {url}. The bearer token is in {file}");
        output::result(&words, &json!({ "url": url, "tokenFile": file }))?;
        server.serve().await
    }
}

fn port_from_variable() -> Result<u16> {
    let given = std::env::var_os(PORT_VARIABLE).filter(|given| !given.is_empty());
    let Some(given) = given else { return Ok(DEFAULT_PORT) };
    given.to_string_lossy().trim().parse().map_err(|_| {
        Code::INVALID_CONFIG.because(format!("{PORT_VARIABLE} must be a number from 0 to 65535."))
    })
}
