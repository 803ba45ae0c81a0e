//! `config`: writing and checking the settings.

use clap::Subcommand;
use domain::Result;
use platform::Home;
use serde_json::json;
use terminal::output;

#[derive(Clone, Copy, Subcommand)]
pub enum Command {
    /// Write a settings file with every default, commented
    Init,
    /// Report the first mistake in the settings or the site packs
    Check,
}

pub fn run(home: &Home, command: Command) -> Result<()> {
    match command {
        Command::Init => init(home),
        Command::Check => check(home),
    }
}

fn init(home: &Home) -> Result<()> {
    config::Settings::init(home)?;
    output::json(&json!({ "settingsFile": home.settings_file() }))
}

fn check(home: &Home) -> Result<()> {
    let settings = crate::toolsets().settings(home)?;
    crate::toolsets().check_packs(&settings)?;
    output::json(&json!({ "settingsFile": home.settings_file(), "valid": true }))
}
