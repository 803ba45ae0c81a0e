//! `serve`: the MCP server.

mod transport;

use clap::Args;
use clap::builder::PossibleValuesParser;
use domain::Result;
use platform::Home;
use tool::{Tool, Toolset};

pub use self::transport::Transport;

/// They hold for this client's calls alone.
#[derive(Clone, Copy, Args)]
pub struct StandIns {
    /// Also offer seven simulated stores
    #[arg(long)]
    simulated: bool,
    /// Answer from what `stores record` saved, and ask no store
    #[arg(long)]
    snapshots: bool,
}

pub async fn run(
    home: Home,
    chosen: &[String],
    stand_ins: StandIns,
    transport: Transport,
    panel: crate::panel::Flags,
) -> Result<()> {
    let mut client = ipc::Client::new(home)?;
    client.choices.simulated |= stand_ins.simulated;
    client.choices.snapshots |= stand_ins.snapshots;
    panel.apply(&mut client);
    transport.serve(offered_tools(chosen), client).await
}

/// With none chosen, those of every toolset.
pub fn offered_tools(chosen: &[String]) -> Vec<Tool> {
    let is_offered = |name: &str| {
        let is_chosen = chosen.iter().any(|toolset| toolset == name);
        chosen.is_empty() || is_chosen || name == daemon::STEWARD_TOOLSET
    };
    let toolsets = crate::toolsets().all().filter(|toolset| is_offered(toolset.name));
    toolsets.flat_map(|toolset| toolset.tools.clone()).collect()
}

/// Those that a client can leave out.
pub fn optional_toolsets() -> impl Iterator<Item = &'static Toolset> {
    crate::toolsets().all().filter(|toolset| toolset.name != daemon::STEWARD_TOOLSET)
}

pub fn toolset_names() -> PossibleValuesParser {
    PossibleValuesParser::new(optional_toolsets().map(|toolset| toolset.name))
}
