//! `config`: writing, checking and importing the settings.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use domain::Result;
use platform::Home;
use serde_json::json;

use crate::output;

#[derive(Subcommand)]
pub enum Command {
    /// Write a settings file with every default, commented
    Init,
    /// Report the first mistake in the settings or the site packs
    Check,
    /// Add ozon-mcp's settings and preferences to yours, and list what was left
    Import {
        /// Its settings.json, or that file's folder [default: ~/.config/ozon-mcp]
        from: Option<PathBuf>,
    },
}

pub fn run(home: &Home, command: Command) -> Result<()> {
    match command {
        Command::Init => init(home),
        Command::Check => check(home),
        Command::Import { from } => import(home, from.as_deref()),
    }
}

fn init(home: &Home) -> Result<()> {
    config::Settings::init(home)?;
    output::json(&json!({ "settingsFile": home.settings_file() }))
}

fn check(home: &Home) -> Result<()> {
    let settings = daemon::toolsets().settings(home)?;
    daemon::toolsets().check_packs(&settings)?;
    output::json(&json!({ "settingsFile": home.settings_file(), "valid": true }))
}

fn import(home: &Home, from: Option<&Path>) -> Result<()> {
    let imported = ozon::import(home, from)?;
    let carried =
        imported.carried.iter().map(|it| format!("{}: {} = {}", it.from, it.to, it.value));
    let left =
        imported.not_carried.iter().map(|it| format!("{}: NOT carried, {}", it.from, it.reason));
    let total = format!(
        "\n{} carried over to {}. Logins and saved plans are not: run `shopsteward login`.",
        imported.carried.len(),
        imported.settings_file.display()
    );
    let lines: Vec<_> = carried.chain(left).chain([total]).collect();
    output::result(&lines.join("\n"), &imported)
}
