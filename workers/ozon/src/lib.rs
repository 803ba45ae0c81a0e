//! The Ozon buyer's tools: `tools` declares them, `flows` drives pages and `read` reads them.

mod codes;
mod download;
mod flows;
mod import;
mod link;
mod pack;
mod read;
mod settings;
mod tools;

use domain::Site;
use tool::{Marketplace, Toolset};

pub use crate::import::import;
pub use crate::settings::{OzonSettings, PaymentChoice};
pub use crate::tools::calibrate::CALIBRATE_COMMAND;
pub use crate::tools::inspect::{InspectKind, inspect};
pub use crate::tools::report::{PageReport, REPORT_COMMAND};

const SITE: Site = Site::Ozon;

pub fn toolset() -> Toolset {
    let tools = vec![
        tools::auth::open_tool(),
        tools::auth::status_tool(),
        tools::auth::save_tool(),
        tools::search::tool(),
        tools::search::filters::tool(),
        tools::product::tool(),
        tools::variants::list_tool(),
        tools::variants::select_tool(),
        tools::reviews::tool(),
        tools::questions::tool(),
        tools::galleries::product_tool(),
        tools::galleries::review_tool(),
        tools::media::get::tool(),
        tools::media::import::tool(),
        tools::orders::tool(),
        tools::order_detail::tool(),
        tools::lists::read::tool(),
        tools::lists::create::shopping_list_tool(),
        tools::lists::create::tool(),
        tools::lists::update::favorite_tool(),
        tools::lists::update::tool(),
        tools::cart::tool(),
        tools::cart::add_tool(),
        tools::cart::update_tool(),
        tools::checkout::tool(),
        tools::acts::discount_tool(),
        tools::acts::return_tool(),
        tools::acts::review_tool(),
        tools::acts::cancel_tool(),
        tools::actions::confirm::tool(),
        tools::actions::status::tool(),
        tools::repair::tool(),
    ];
    let tools = tools
        .into_iter()
        .map(|tool| tool.noting(tools::media::note).noting(tools::report::note))
        .collect();
    Toolset {
        outcomes: Some(Box::new(tools::actions::OzonOutcomes)),
        at_start: vec![flows::older_files::take_in, flows::checkout::put_back::at_start],
        commands: vec![tools::calibrate::command(), tools::report::command()],
        sections: vec![settings::SECTION],
        marketplace: Some(Marketplace {
            site: SITE,
            policy: |settings| OzonSettings::of(settings).policy(),
            check_pack: |settings| pack::Pack::load(settings).map(drop),
        }),
        ..Toolset::new("ozon", tools)
    }
}
