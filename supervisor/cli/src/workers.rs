//! Where the workers are registered: the one place outside them that names a site.

use tool::{Subcommands, Toolset};

/// In the order of the listing. A new marketplace adds one line here.
pub fn workers() -> Vec<Toolset> {
    vec![ozon::toolset(), pdd::toolset(), stores::toolset()]
}

/// The commands that belong to no toolset and to no shared part.
pub(crate) fn other_subcommands() -> Subcommands {
    Subcommands::of::<demo::Command>()
}
