//! The command line.

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use domain::ProfileId;

use crate::{
    calibrate, export, inspect, install, older, owner, panel, profile, serve, settings, store,
};

/// Lets an AI agent buy on Ozon and read Pinduoduo shops through your own Chrome.
///
/// SHOPSTEWARD_HOME puts all settings and state under one folder.
#[derive(Parser)]
#[command(name = "shopsteward", version)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run the MCP server, on standard input and output or on HTTP
    Serve {
        #[command(flatten)]
        transport: serve::Transport,
        #[command(flatten)]
        panel: panel::Flags,
        /// Changes nothing: reads never ask for confirmation, and nothing skips the owner's approval
        #[arg(long)]
        fast_mode: bool,
        /// The toolsets to offer [default: all]
        #[arg(long, value_delimiter = ',')]
        toolsets: Vec<serve::ToolsetName>,
        #[command(flatten)]
        stand_ins: serve::StandIns,
    },
    /// Make one tool call and wait for its result
    Call {
        tool: String,
        /// A JSON object, or - to read it from standard input
        #[arg(value_name = "JSON")]
        arguments: Option<String>,
    },
    #[command(flatten)]
    Older(older::Command),
    /// Show the daemon and each profile's worker
    Status,
    /// Stop the daemon
    Stop {
        /// Close its Chromes too
        #[arg(long)]
        browsers: bool,
    },
    /// Bring back a worker that was parked for crashing
    Restart { profile: ProfileId },
    /// Read a saved page offline and print what the matching tool would
    Inspect { kind: inspect::Kind, file: PathBuf },
    /// Save the Ozon page that last failed, with personal data replaced, for a bug report
    Report {
        /// The new file [default: ozon-report-TIME.html in this folder]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Write Pinduoduo orders or after-sales to a spreadsheet
    Export(export::Arguments),
    /// Check a site pack against your own account's pages, changing nothing
    Calibrate(calibrate::Arguments),
    /// List, remove or rebind browser profiles
    #[command(subcommand)]
    Profile(profile::Command),
    /// List, add or remove stores, or record their replies
    #[command(subcommand)]
    Stores(store::Command),
    /// List the MCP clients that `install` knows
    Clients {
        /// Print this client's entry instead, for pasting by hand
        #[arg(long, value_name = "ID")]
        snippet: Option<String>,
    },
    /// Add this server to MCP clients
    Install {
        #[command(flatten)]
        targets: install::Targets,
        /// The toolsets to offer [default: those in the entry, or all]
        #[arg(long, value_delimiter = ',')]
        toolsets: Vec<serve::ToolsetName>,
    },
    /// Remove this server from MCP clients
    Uninstall(install::Targets),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Check that this machine, this home and each client are ready
    Doctor,
    /// Test the model's provider with one small call, which it may charge for
    Probe {
        /// Test the model for pictures instead
        #[arg(long)]
        vision: bool,
    },
    /// Open the owner's panel in your browser
    Panel {
        /// Only print its address
        #[arg(long)]
        no_open: bool,
    },
    /// Approve plans, set limits and settle attempts
    Owner(owner::Arguments),
    /// Write or check the settings file
    #[command(subcommand)]
    Config(settings::Command),
    /// Point an empty SHOPSTEWARD_HOME at a practice marketplace, and run it until ended
    Sandbox {
        /// How many Pinduoduo shops to open
        #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u8).range(..=100))]
        shops: u8,
    },
    /// Tell the whole story on a throwaway home
    Demo,
    #[command(name = ipc::DAEMON_COMMAND, alias = "service", hide = true)]
    Daemon,
    #[command(name = browser::keeper::COMMAND, hide = true)]
    Keeper {
        #[arg(long)]
        keeps: PathBuf,
    },
}

impl Command {
    /// The others only wait on a socket, and start faster without a pool of threads.
    pub fn needs_threads(&self) -> bool {
        matches!(self, Self::Daemon | Self::Sandbox { .. } | Self::Demo)
    }
}
