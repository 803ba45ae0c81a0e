//! `ozon_questions`.

use domain::{ProfileId, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tool::{Context, Effect, Levers, Tool};

use super::feed::{self, DEFAULT_LIMIT, Page, PostOutput};
use crate::flows::feed::Request;
use crate::flows::product_link;
use crate::read::Gaps;
use crate::read::feed::Question;

pub const LEVERS: Levers = Levers::on("items").detailed_adds(&["rawText"]);

pub fn tool() -> Tool {
    let description = "Buyers' questions about a product and its variants, with answers.";
    Tool::new("ozon_questions", Effect::ReadsSite, description, read).with_levers(LEVERS)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Input {
    #[schemars(length(max = 3000))]
    url: String,
    /// Default 15
    #[schemars(range(min = 1, max = 50))]
    limit: Option<usize>,
    #[schemars(length(max = 100))]
    cursor: Option<String>,
    profile_id: Option<ProfileId>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    #[serde(flatten)]
    question: PostOutput,
    answers_expanded: bool,
    answers: Vec<PostOutput>,
    #[serde(skip_serializing_if = "Option::is_none")]
    raw_text: Option<String>,
}

async fn read(context: Context, input: Input) -> Result<Page<Item>> {
    let link = product_link(&context, input.profile_id.as_ref(), &input.url).await?;
    let limit = input.limit.unwrap_or(DEFAULT_LIMIT);
    let request = Request { link: link.clone(), choice: None, limit };
    let (batch, next) =
        feed::read(&context, input.profile_id, request, input.cursor.as_deref()).await?;
    Ok(Page::new(Some(&link), &batch, next, describe))
}

pub fn describe(question: &Question, gaps: &mut Gaps) -> Item {
    if question.has_more_answers {
        gaps.miss("answers");
    }
    let fields = ["answers.author", "answers.date", "answers.text"];
    let answers = question.answers.iter().map(|it| PostOutput::new("answer", it, fields, gaps));
    Item {
        answers: answers.collect(),
        question: PostOutput::new("question", &question.post, ["author", "date", "text"], gaps),
        answers_expanded: !question.has_more_answers,
        raw_text: question.raw_text.clone(),
    }
}
