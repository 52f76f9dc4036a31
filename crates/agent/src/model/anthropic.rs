//! Anthropic's Messages.

use docent_model::Json;
use serde_json::json;

use super::{Draft, MOST_OUTPUT_TOKENS, Message, Prompt, Protocol, ToolCall};

pub(super) const PROTOCOL: Protocol = Protocol {
    url: |base| format!("{}/v1/messages", base.unwrap_or("https://api.anthropic.com").trim_end_matches("/v1")),
    authorize: |request, key| {
        request.header("anthropic-version", "2023-06-01").header("x-api-key", key.unwrap_or_default())
    },
    body,
    read,
};

/// A block of text must not be empty.
fn blocks(message: &Message) -> (&'static str, Vec<Json>) {
    let text = |text: &String| Vec::from_iter((!text.trim().is_empty()).then(|| json!({"type": "text", "text": text})));
    let call = |call: &ToolCall| {
        let (name, input) = call.well_formed();
        json!({"type": "tool_use", "id": call.id, "name": name, "input": input})
    };
    match message {
        Message::User(own) => ("user", text(own)),
        Message::Assistant { text: own, calls } => {
            ("assistant", text(own).into_iter().chain(calls.iter().map(call)).collect())
        }
        Message::Result { id, text, is_error } => {
            ("user", vec![json!({"type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error})])
        }
    }
}

/// All the results of one turn's calls go into one message.
fn body(model: &str, Prompt { system, messages, tools }: &Prompt) -> Json {
    let parts: Vec<_> = messages.iter().map(blocks).filter(|(_, blocks)| !blocks.is_empty()).collect();
    let turn = |parts: &[(&str, Vec<Json>)]| json!({"role": parts[0].0, "content": parts.iter().flat_map(|(_, blocks)| blocks.clone()).collect::<Json>()});
    let messages: Json = parts.chunk_by(|a, b| a.0 == b.0).map(turn).collect();
    let mut body = json!({"model": model, "system": system, "messages": messages, "max_tokens": MOST_OUTPUT_TOKENS, "stream": true});
    if !tools.is_empty() {
        body["tools"] = tools
            .iter()
            .map(|own| json!({"name": own.name, "description": own.description, "input_schema": own.schema}))
            .collect();
    }
    body
}

fn read(draft: &mut Draft, data: &Json) {
    let (place, block, delta) = (data["index"].as_u64().unwrap_or(0), &data["content_block"], &data["delta"]);
    match data["type"].as_str().unwrap_or_default() {
        "message_start" => {
            let kinds = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
            draft.usage.input_tokens =
                kinds.iter().filter_map(|kind| data["message"]["usage"][kind].as_u64()).fold(0, u64::saturating_add);
        }
        "content_block_start" if block["type"] == "tool_use" => draft.start_call(place, &block["id"], &block["name"]),
        "content_block_delta" => {
            draft.text.extend(delta["text"].as_str());
            draft.add_arguments(place, &delta["partial_json"]);
        }
        "message_delta" => draft.usage.output_tokens = data["usage"]["output_tokens"].as_u64().unwrap_or(0),
        "message_stop" => draft.is_whole = true,
        _ => {}
    }
}
