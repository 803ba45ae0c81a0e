//! The `shopsteward` command.

mod args;
mod calibrate;
mod call;
mod control;
mod demo;
mod doctor;
mod export;
mod inspect;
mod install;
mod logging;
mod login_window;
mod new_file;
mod older;
mod output;
mod owner;
mod panel;
mod practice;
mod probe;
mod profile;
mod report;
mod serve;
mod settings;
mod store;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use domain::{Code, Failure, Result};
use platform::Home;

use crate::args::{Args, Command};

fn main() -> ExitCode {
    platform::process::set_up();
    let command = match Args::try_parse() {
        Ok(args) => args.command,
        Err(usage) if !usage.use_stderr() || output::is_for_a_person() => {
            drop(usage.print());
            return ExitCode::from(u8::from(usage.use_stderr()));
        }
        Err(usage) => {
            return output::fail(&Code::INVALID_REQUEST.because(usage.to_string().trim()));
        }
    };
    // On stdio, the standard output of `serve` belongs to the protocol.
    let fail = if matches!(command, Command::Serve { transport, .. } if !transport.http) {
        output::fail_on_stderr
    } else {
        output::fail
    };
    let mut runtime = if command.needs_threads() {
        tokio::runtime::Builder::new_multi_thread()
    } else {
        tokio::runtime::Builder::new_current_thread()
    };
    let outcome = runtime.enable_all().build().map_err(Failure::internal).and_then(|runtime| {
        let outcome = runtime.block_on(run(command));
        // A pending read of standard input would hold an orderly shutdown for ever.
        runtime.shutdown_background();
        outcome
    });
    outcome.unwrap_or_else(|failure| fail(&failure))
}

async fn run(command: Command) -> Result<ExitCode> {
    browser::keeper::set_program(std::env::current_exe().map_err(Failure::internal)?);
    let home = Home::from_env()?;
    let done = match command {
        Command::Serve { transport, toolsets, stand_ins, panel, .. } => {
            serve::run(home, &toolsets, stand_ins, transport, panel).await
        }
        Command::Call { tool, arguments } => call::run(&home, &tool, arguments.as_deref()).await,
        Command::Status => control::status(home).await,
        Command::Stop { browsers } => output::json(&control::stop(&home, browsers).await?),
        Command::Restart { profile } => control::restart(home, profile).await,
        Command::Inspect { kind, file } => inspect::run(&home, kind, &file).await,
        Command::Report { out } => report::run(&home, out).await,
        Command::Export(arguments) => return export::run(&home, arguments).await,
        Command::Calibrate(arguments) => return calibrate::run(&home, arguments).await,
        Command::Profile(command) => profile::run(&home, command).await,
        Command::Stores(command) => store::run(&home, command).await,
        Command::Clients { snippet } => install::list(&home, snippet.as_deref()),
        Command::Install { targets, toolsets } => {
            return install::install(&home, &targets, toolsets).await;
        }
        Command::Uninstall(targets) => return install::uninstall(&targets),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "shopsteward", &mut script);
            output::line(String::from_utf8_lossy(&script).trim_end());
            Ok(())
        }
        Command::Doctor => return doctor::run(&home).await,
        Command::Probe { vision } => probe::run(&home, vision).await,
        Command::Panel { no_open } => panel::run(home, no_open).await,
        Command::Owner(arguments) => owner::run(home, arguments).await,
        Command::Older(command) => older::run(&home, command).await,
        Command::Config(command) => settings::run(&home, command),
        Command::Sandbox { shops } => practice::run(&home, shops.into()).await,
        Command::Demo => demo::run().await,
        Command::Keeper { keeps } => browser::keeper::run(&keeps).await,
        Command::Daemon => {
            logging::to_file(&home)?;
            daemon::run(home).await.inspect_err(|failure| tracing::error!(%failure, "cannot start"))
        }
    };
    done.map(|()| ExitCode::SUCCESS)
}
