//! `inspect`: a reader run on a saved page.

use std::path::Path;

use clap::builder::PossibleValuesParser;
use domain::{Failure, Result};
use platform::Home;
use terminal::output;
use tool::Inspector;

fn inspectors() -> impl Iterator<Item = (&'static str, Inspector)> {
    crate::toolsets().marketplaces().flat_map(|it| it.inspectors.iter().copied())
}

pub fn kinds() -> PossibleValuesParser {
    PossibleValuesParser::new(inspectors().map(|(kind, _)| kind))
}

pub async fn run(home: &Home, kind: &str, file: &Path) -> Result<()> {
    let (_, inspect) =
        inspectors().find(|it| it.0 == kind).ok_or_else(|| Failure::internal(kind))?;
    let settings = crate::toolsets().settings(home)?;
    output::json(&inspect(&browser::read_saved_page(file, &settings.browser).await?, &settings)?)
}
