//! `ozon_repair`.

use std::collections::BTreeMap;

use domain::{Code, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tool::{Context, Effect, Schedule, Tool};

use super::flow;

pub fn tool() -> Tool {
    let description = "Answers a reply's `repair`. Omit a field that its outline lacks.";
    Tool::new("ozon_repair", Effect::ChangesLocal, description, run).scheduled(Schedule::Direct)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Input {
    id: String,
    refs: Vec<Pointer>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Pointer {
    field: String,
    r#ref: String,
}

#[derive(Serialize, JsonSchema)]
struct Output {
    remembered: Vec<&'static str>,
    declined: Vec<&'static str>,
    instruction: &'static str,
}

async fn run(context: Context, input: Input) -> Result<Output> {
    let count = input.refs.len();
    let refs: BTreeMap<_, _> = input.refs.into_iter().map(|it| (it.field, it.r#ref)).collect();
    if refs.len() < count {
        return Err(Code::INVALID_REQUEST.because("refs names a field twice."));
    }
    let (remembered, declined) = flow::answer(&context.home, &input.id, &refs)?;
    let instruction = if remembered.is_empty() {
        "Go on without these fields."
    } else {
        "Read the page again to get the values. Do not repeat a call that changed something."
    };
    Ok(Output { remembered, declined, instruction })
}
