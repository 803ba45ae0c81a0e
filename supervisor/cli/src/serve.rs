//! `serve`: the MCP server.

mod transport;

use clap::{Args, ValueEnum};
use domain::Result;
use platform::Home;

pub use self::transport::Transport;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ToolsetName {
    Ozon,
    Pdd,
    Stores,
}

/// They hold for this client's calls alone.
#[derive(Clone, Copy, Args)]
pub struct StandIns {
    /// Also offer seven simulated stores [variable: BASKETED_SIMULATED=1]
    #[arg(long)]
    simulated: bool,
    /// Answer from what `stores record` saved, and ask no store [variable: BASKETED_SNAPSHOTS=1]
    #[arg(long)]
    snapshots: bool,
}

pub async fn run(
    home: Home,
    chosen: &[ToolsetName],
    stand_ins: StandIns,
    transport: Transport,
    panel: crate::panel::Flags,
) -> Result<()> {
    let mut client = ipc::Client::new(home)?;
    client.choices.simulated |= stand_ins.simulated;
    client.choices.snapshots |= stand_ins.snapshots;
    panel.apply(&mut client)?;
    transport.serve(offered_tools(chosen), client).await
}

/// With none chosen, those of every toolset.
pub fn offered_tools(chosen: &[ToolsetName]) -> Vec<tool::Tool> {
    let is_offered = |name: &str| {
        let is_chosen = chosen.iter().any(|toolset| toolset.to_string() == name);
        chosen.is_empty() || is_chosen || name == daemon::STEWARD_TOOLSET
    };
    let toolsets = daemon::toolsets().all().filter(|toolset| is_offered(toolset.name));
    toolsets.flat_map(|toolset| toolset.tools.clone()).collect()
}

impl std::fmt::Display for ToolsetName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.to_possible_value().ok_or(std::fmt::Error)?.get_name())
    }
}
