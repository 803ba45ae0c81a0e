//! `basket_get_token_report`.

use domain::Result;
use tool::{Effect, NoInput, TokenReport, Tool};

use crate::Context;

pub fn tool() -> Tool {
    let description = "Bytes served by each tool, measured, with estimated tokens.";
    Tool::new("basket_get_token_report", Effect::ReadsLocal, description, run)
}

async fn run(context: Context, _: NoInput) -> Result<TokenReport> {
    Ok(context.token_report())
}
