//! Each MCP client that has our entry, checked by starting the server as that client would.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::Duration;

use clients::{CLIENTS, Client, Installed, Places, Server};
use platform::Home;
use rmcp::ServiceExt;
use rmcp::transport::TokioChildProcess;
use tokio::process::Command;

use super::{Check, Verdict};

const START_PATIENCE: Duration = Duration::from_secs(20);

pub(super) async fn check_all(home: &Home) -> Vec<Check> {
    let mut checks = Vec::new();
    if let (Ok(places), Ok(ours)) = (Places::from_env(), crate::install::server(home, None)) {
        for client in &CLIENTS {
            checks.extend(check(client, &places, &ours).await);
        }
    }
    if checks.is_empty() {
        let advice = "No client's own file has our entry. Run `shopsteward install --all`.";
        checks.push(Verdict::Warning.of("clients", advice));
    }
    checks
}

async fn check(client: &Client, places: &Places, ours: &Server) -> Option<Check> {
    let name = format!("client:{}", client.id);
    let entry = match client.file(places).and_then(|file| client.installed(&file)) {
        Ok(entry) => entry?,
        Err(failure) => return Some(Verdict::Warning.of(&name, failure.message)),
    };
    let repair = format!("Run `shopsteward install --client {}`.", client.id);
    let mut warnings = setting_warnings(&entry);
    let Some(command) = &entry.command else {
        warnings.push("The entry has no command, so it was not tried.".to_owned());
        return Some(Verdict::Warning.of(&name, warnings.join(" ")));
    };
    warnings.extend(environment_warnings(&entry, ours, &repair));
    let (status, first) = match count_tools(command, &entry).await {
        Ok(tools) if warnings.is_empty() => (Verdict::Ok, format!("It lists {tools} tools.")),
        Ok(tools) => (Verdict::Warning, format!("It lists {tools} tools.")),
        Err(why) => (
            Verdict::Failed,
            format!(
                "The server does not start: {why}. {repair} That keeps any flags after `serve`."
            ),
        ),
    };
    Some(status.of(&name, [vec![first], warnings].concat().join(" ")))
}

fn setting_warnings(entry: &Installed) -> Vec<String> {
    let is_approved = |name: &str| entry.auto_approved.iter().any(|it| it == "*" || it == name);
    let tools = crate::serve::offered_tools(&[]);
    let money = tools.iter().filter(|tool| tool.leads_to_the_gate()).map(|tool| tool.name);
    let money: Vec<&str> = money.filter(|name| is_approved(name)).collect();
    let unasked = (!money.is_empty()).then(|| {
        format!(
            "It runs money tools without asking ({}). You still approve each plan, but remove them \
             from autoApprove, and do not set trust.",
            money.join(", ")
        )
    });
    let off = entry.is_disabled.then(|| "The entry is switched off.".to_owned());
    unasked.into_iter().chain(off).collect()
}

fn environment_warnings(entry: &Installed, ours: &Server, repair: &str) -> Vec<String> {
    let is_stripped = |name: &&String| {
        let is_passed = entry.passed_on.as_ref().is_none_or(|passed| passed.contains(name));
        !is_passed && !entry.variables.contains_key(*name) && std::env::var_os(name).is_some()
    };
    let stripped: Vec<&str> =
        ours.passed_on.iter().filter(is_stripped).map(String::as_str).collect();
    let home_of = |variables: &BTreeMap<String, String>| {
        let home = Home::at(variables.get(platform::HOME_VARIABLE)?.as_ref()).ok()?;
        Some(home.state_dir().to_owned())
    };
    let withheld = (!stripped.is_empty())
        .then(|| format!("It withholds {} from Chrome. {repair}", stripped.join(", ")));
    let elsewhere = (home_of(&entry.variables) != home_of(&ours.variables))
        .then(|| "It uses another home, which has its own ledger and limits.".to_owned());
    withheld.into_iter().chain(elsewhere).collect()
}

async fn count_tools(program: &str, entry: &Installed) -> Result<usize, String> {
    let mut command = Command::new(program);
    if let Some(passed) = &entry.passed_on {
        command.env_clear();
        command.envs(passed.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    }
    command.args(&entry.arguments).envs(&entry.variables).kill_on_drop(true);
    let listing = async {
        let spawned = TokioChildProcess::builder(command).stderr(Stdio::null()).spawn();
        let (server, _) = spawned.map_err(|error| format!("{program}: {error}"))?;
        let session = ().serve(server).await.map_err(|_| "it gave no MCP handshake".to_owned())?;
        let tools = session.list_all_tools().await.map_err(|error| error.to_string());
        drop(session.cancel().await);
        Ok(tools?.len())
    };
    let listed = tokio::time::timeout(START_PATIENCE, listing).await;
    listed.unwrap_or_else(|_| Err("it did not answer".to_owned()))
}
