//! `clients`: every client that we know, and whether it has our entry.

use std::path::{Path, PathBuf};

use clients::{CLIENTS, Client, Format, Places};
use domain::Result;
use platform::Home;
use serde::Serialize;
use serde_json::json;
use terminal::output;

use super::server;

#[derive(Serialize)]
struct Row {
    id: &'static str,
    name: &'static str,
    file: Option<PathBuf>,
    format: Format,
    key: &'static str,
    found: bool,
    /// Null when the file cannot be read.
    installed: Option<bool>,
}

pub fn list(home: &Home, snippet: Option<&str>) -> Result<()> {
    if let Some(id) = snippet {
        let snippet = Client::named(id)?.snippet(&server(home, None)?);
        return output::result(snippet.trim_end(), &json!({ "snippet": snippet }));
    }
    let places = Places::from_env()?;
    let row = |client: &Client| {
        let file = client.file(&places).ok();
        let installed = file.as_ref().and_then(|file| Some(client.installed(file).ok()?.is_some()));
        let Client { id, name, format, key, .. } = *client;
        Row { id, name, file, format, key, found: client.is_present(&places), installed }
    };
    let line = |Row { id, file, key, found, installed, .. }: &Row| {
        let state = match installed {
            None => "unreadable",
            Some(true) => "installed",
            Some(false) if *found => "found",
            Some(false) => "-",
        };
        format!("{id:15}{state:11}{key:16}{}", file.as_deref().unwrap_or(Path::new("")).display())
    };
    let rows: Vec<Row> = CLIENTS.iter().map(row).collect();
    let lines: Vec<String> = rows.iter().map(line).collect();
    output::result(&lines.join("\n"), &json!({ "clients": rows }))
}
