//! Chat Completions, as OpenAI and most local servers speak it.

use docent_model::Json;
use serde_json::json;

use super::{Draft, MOST_OUTPUT_TOKENS, Message, Prompt, Protocol, ToolCall};

pub(super) const PROTOCOL: Protocol = Protocol {
    url: |base| {
        let base = base.unwrap_or("https://api.openai.com");
        let has_path = base.matches('/').count() > 2;
        format!("{base}{}/chat/completions", if has_path { "" } else { "/v1" })
    },
    authorize: |request, key| key.into_iter().fold(request, |request, key| request.bearer_auth(key)),
    body,
    read,
};

fn message(message: &Message) -> Json {
    let call = |call: &ToolCall| {
        let (name, arguments) = call.well_formed();
        json!({"id": call.id, "type": "function", "function": {"name": name, "arguments": arguments.to_string()}})
    };
    match message {
        Message::User(text) => json!({"role": "user", "content": text}),
        Message::Assistant { text, calls } if calls.is_empty() => json!({"role": "assistant", "content": text}),
        Message::Assistant { text, calls } => {
            json!({"role": "assistant", "content": text, "tool_calls": calls.iter().map(call).collect::<Json>()})
        }
        Message::Result { id, text, .. } => json!({"role": "tool", "tool_call_id": id, "content": text}),
    }
}

fn body(model: &str, Prompt { system, messages, tools }: &Prompt) -> Json {
    let messages: Json =
        [json!({"role": "system", "content": system})].into_iter().chain(messages.iter().map(message)).collect();
    let mut body = json!({
        "model": model, "messages": messages, "stream": true, "stream_options": {"include_usage": true},
        "max_completion_tokens": MOST_OUTPUT_TOKENS,
    });
    // An empty list is an error there.
    if !tools.is_empty() {
        let tool = |own: &super::Offer| json!({"type": "function", "function": {"name": own.name, "description": own.description, "parameters": own.schema}});
        body["tools"] = tools.iter().map(tool).collect();
    }
    body
}

fn read(draft: &mut Draft, data: &Json) {
    let (choice, usage) = (&data["choices"][0], &data["usage"]);
    draft.text.extend(["content", "refusal"].iter().filter_map(|key| choice["delta"][key].as_str()));
    for part in choice["delta"]["tool_calls"].as_array().into_iter().flatten() {
        let place = part["index"].as_u64().unwrap_or(0);
        let is_known = |(own, call, _): &(u64, ToolCall, String)| {
            *own == place && part["id"].as_str().is_none_or(|id| id.is_empty() || id == call.id)
        };
        if !draft.calls.iter().any(is_known) {
            draft.start_call(place, &part["id"], &part["function"]["name"]);
        }
        draft.add_arguments(place, &part["function"]["arguments"]);
    }
    draft.is_whole |= choice["finish_reason"].is_string();
    if let Some(tokens) = usage["prompt_tokens"].as_u64().zip(usage["completion_tokens"].as_u64()) {
        (draft.usage.input_tokens, draft.usage.output_tokens) = tokens;
    }
}
