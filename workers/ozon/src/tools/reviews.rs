//! `ozon_reviews`.

mod output;

use domain::{ProfileId, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use tool::{Context, Effect, Levers, Tool};

pub use self::output::Output;
use super::feed::{self, DEFAULT_LIMIT};
use crate::flows::feed::Request;
use crate::flows::product_link;
use crate::read::feed::{Choice, Scope, Sort};

pub fn tool() -> Tool {
    let description = "A product's reviews in full, with replies. By default this variant's, the \
                       useful first. A cursor needs the same scope and sort.";
    Tool::new("ozon_reviews", Effect::ReadsSite, description, read).with_levers(Levers::on("items"))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Input {
    #[schemars(length(max = 3000))]
    url: String,
    scope: Option<Scope>,
    sort: Option<Sort>,
    /// Default 15
    #[schemars(range(min = 1, max = 50))]
    limit: Option<usize>,
    #[schemars(length(max = 100))]
    cursor: Option<String>,
    /// Adds raw text
    evidence: Option<bool>,
    profile_id: Option<ProfileId>,
}

async fn read(context: Context, input: Input) -> Result<Output> {
    let link = product_link(&context, input.profile_id.as_ref(), &input.url).await?;
    let choice = Choice {
        scope: input.scope.unwrap_or(Scope::Current),
        sort: input.sort.unwrap_or(Sort::Useful),
    };
    let limit = input.limit.unwrap_or(DEFAULT_LIMIT);
    let request = Request { link: link.clone(), choice: Some(choice), limit };
    let (batch, next) =
        feed::read(&context, input.profile_id, request, input.cursor.as_deref()).await?;
    super::galleries::remember(&context.home, &link, choice, &batch.items)?;
    Ok(Output::new(Some(&link), choice, &batch, next, input.evidence == Some(true)))
}
