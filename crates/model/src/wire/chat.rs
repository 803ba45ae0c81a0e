//! Chat completions.

use async_openai::types::chat::{
    ChatCompletionMessageToolCall, ChatCompletionRequestAssistantMessage as Assistant,
    ChatCompletionRequestMessage as Message, ChatCompletionRequestToolMessage as ToolResult,
    ChatCompletionRequestUserMessageContent as Content,
    ChatCompletionRequestUserMessageContentPart as Part, ChatCompletionStreamOptions,
    ChatCompletionTool, ChatCompletionToolChoiceOption, CreateChatCompletionRequest, FunctionCall,
    FunctionCallStream, FunctionObject, ImageUrl, ToolChoiceOptions,
};
use domain::Result;
use serde::Deserialize;
use serde_json::Value;

use super::{Correction, Reply};
use crate::diagnostics::Witness;
use crate::{Settings, Task};

pub(super) fn request(
    settings: &Settings,
    task: &Task<'_>,
    earlier: &[Correction],
) -> CreateChatCompletionRequest {
    // A server without vision may take only a string.
    let content = task.image.map_or(task.input.into(), |image| {
        let image = Part::ImageUrl(ImageUrl::from(image.data_url()).into());
        Content::Array(vec![Part::Text(task.input.into()), image])
    });
    let mut messages =
        vec![Message::System(task.instructions.into()), Message::User(content.into())];
    for Correction { call, problem } in earlier.iter().cloned() {
        let function = FunctionCall { name: call.name, arguments: call.arguments };
        let made = ChatCompletionMessageToolCall { id: call.id.clone(), function };
        let tool_calls = Some(vec![made.into()]);
        messages.extend([
            Assistant { tool_calls, ..Assistant::from("") }.into(),
            ToolResult { content: problem.into(), tool_call_id: call.id }.into(),
        ]);
    }
    let function = FunctionObject {
        name: task.function.name.into(),
        description: Some(task.function.description.into()),
        parameters: Some(task.function.parameters()),
        strict: Some(true),
    };
    let (choice, limit) = (settings.choice(task.purpose), settings.max_output_tokens());
    #[expect(
        deprecated,
        reason = "every local server knows `max_tokens`, which hosted ones refuse"
    )]
    CreateChatCompletionRequest {
        model: choice.model.clone(),
        reasoning_effort: choice.reasoning_effort.into(),
        messages,
        tools: Some(ChatCompletionTool { function }.into()),
        tool_choice: Some(ChatCompletionToolChoiceOption::Mode(ToolChoiceOptions::Required)),
        parallel_tool_calls: Some(false),
        max_tokens: settings.is_local().then_some(limit),
        max_completion_tokens: (!settings.is_local()).then_some(limit),
        stream: Some(true),
        stream_options: Some(ChatCompletionStreamOptions {
            include_usage: Some(true),
            include_obfuscation: None,
        }),
        ..CreateChatCompletionRequest::default()
    }
}

/// The library's chunk needs `id`, `created`, each `index` and a `finish_reason` that it knows.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    usage: Value,
    error: Value,
}

#[derive(Deserialize)]
struct Choice {
    delta: Option<Delta>,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Delta {
    tool_calls: Option<Vec<Piece>>,
}

#[derive(Deserialize)]
struct Piece {
    #[serde(default)]
    index: usize,
    id: Option<String>,
    function: Option<FunctionCallStream>,
}

/// Says whether the event ends the reply.
pub(super) fn take(event: Value, reply: &mut Reply, witness: &Witness) -> Result<bool> {
    let chunk: Chunk = serde_json::from_value(event).map_err(|_| super::malformed(witness))?;
    if !chunk.error.is_null() {
        return Err(super::failed(&chunk.error, witness));
    }
    reply.usage = super::usage(&chunk.usage).or(reply.usage);
    let Some(choice) = chunk.choices.into_iter().flatten().next() else { return Ok(false) };
    let pieces = choice.delta.and_then(|delta| delta.tool_calls).unwrap_or_default();
    for piece in pieces.into_iter().filter(|piece| piece.index == 0) {
        let (call, function) =
            (reply.call.get_or_insert_default(), piece.function.unwrap_or_default());
        // Some servers repeat the id and the name in every piece.
        for (kept, given) in [(&mut call.id, piece.id), (&mut call.name, function.name)] {
            if kept.is_empty() {
                *kept = given.unwrap_or_default();
            }
        }
        call.arguments.extend(function.arguments);
    }
    match choice.finish_reason.as_deref() {
        Some(reason @ ("length" | "content_filter")) => Err(super::stopped_early(reason, witness)),
        reason => Ok(reason.is_some_and(|reason| !reason.is_empty())),
    }
}
