//! The commands of ozon-mcp, for people and scripts that move over from it.

use browser::codes::CONSENT_REQUIRED;
use domain::{Code, Result};
use platform::Home;
use serde_json::json;

use crate::{call, control, output, settings};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Open Ozon in Chrome, for you to sign in
    Login,
    /// Back up the Ozon session
    AuthSave,
    /// Search Ozon
    Search { words: Vec<String> },
    /// Read an Ozon product, given its link or SKU
    Product { url: String },
    /// As `call`, for an Ozon tool named without its prefix
    #[command(hide = true)]
    Rpc {
        method: Option<String>,
        #[arg(value_name = "JSON")]
        arguments: Option<String>,
    },
    /// As `config init`
    #[command(hide = true)]
    ConfigInit,
    /// As `stop`
    #[command(hide = true)]
    ServiceStop,
}

pub async fn run(home: &Home, command: Command) -> Result<()> {
    let (method, arguments) = match command {
        Command::Login => return login(home).await,
        Command::AuthSave => ("auth_save".into(), None),
        Command::Search { words } if words.is_empty() => {
            return Err(Code::new("query_missing").because("Say what to search for."));
        }
        Command::Search { words } => {
            ("search".into(), Some(json!({ "query": words.join(" ") }).to_string()))
        }
        Command::Product { url } => ("product".into(), Some(json!({ "url": url }).to_string())),
        Command::Rpc { method: None, .. } => {
            return Err(Code::new("method_missing").because("Name a method, such as `search`."));
        }
        Command::Rpc { method: Some(method), arguments } => (method, arguments),
        Command::ConfigInit => return settings::run(home, settings::Command::Init),
        Command::ServiceStop => return output::json(&control::stop(home, false).await?),
    };
    let tool = match method.trim_start_matches("ozon_") {
        "status" => "ozon_auth_status".into(),
        method => format!("ozon_{method}"),
    };
    call::run(home, &tool, arguments.as_deref()).await
}

/// A person at a terminal is waited for while Chrome asks its question. A script gets the failure.
async fn login(home: &Home) -> Result<()> {
    let open = || call::run(home, "ozon_auth_open", None);
    match open().await {
        Err(failure) if failure.is(&CONSENT_REQUIRED) && output::is_for_a_person() => {
            output::tell("Press Allow in the Chrome window that has opened.");
            browser::keeper::join_when_allowed(&home.profiles_dir().join("ozon")).await?;
            open().await
        }
        opened => opened,
    }
}
