//! The calls that a small model writes into its text, where it should have used its protocol's own form.

use docent_model::Json;
use serde_json::json;

use super::{Offer, ToolCall};

const OPENINGS: [&str; 4] = ["<tool_call>", "[TOOL_CALLS]", "<|python_tag|>", "<function="];
const WRAPPINGS: [&str; 6] = ["</tool_call>", "</function>", "```json", "```tool_call", "```", "<tool_call>"];

pub fn without_thoughts(text: &str) -> String {
    text.rsplit_once("</think>").map_or(text, |(_, rest)| rest).trim().to_owned()
}

/// Those that are no JSON stay text, so that the model is told what is wrong with them.
pub fn arguments(text: &str) -> Json {
    if text.trim().is_empty() { json!({}) } else { text.parse().unwrap_or_else(|_| text.into()) }
}

/// The JSON value at the start of the text, and what follows it.
fn leading(text: &str) -> Option<(Json, &str)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Json>();
    let value = values.next()?.ok()?;
    Some((value, &text[values.byte_offset()..]))
}

fn call(json: &Json) -> Option<ToolCall> {
    let json = json.get("function").filter(|inner| inner.is_object()).unwrap_or(json);
    let name = ["name", "tool"].iter().find_map(|key| json.get(key)?.as_str())?;
    let arguments = ["arguments", "parameters", "args", "input"].iter().find_map(|key| json.get(key))?;
    Some(ToolCall { id: String::new(), name: name.to_owned(), arguments: arguments.clone() })
}

/// Gives the text without them. Outside a call's own tags, only the name of a tool that was offered makes a call.
pub fn calls(text: &str, tools: &[Offer]) -> (String, Vec<ToolCall>) {
    let (mut said, mut found, mut rest) = (String::new(), Vec::new(), text);
    let is_offered = |name: &str| tools.iter().any(|tool| tool.name == name);
    while let Some(start) = rest.find('{') {
        let before = rest[..start].trim_end_matches(|own: char| own.is_whitespace() || "(:[".contains(own));
        let is_tagged = OPENINGS.iter().any(|tag| before.ends_with(tag) || rest[..start].trim_end().ends_with(tag));
        let name = before
            .trim_end_matches('>')
            .rsplit(|own: char| !own.is_ascii_alphanumeric() && own != '_')
            .next()
            .unwrap_or_default();
        let (own, after) = match leading(&rest[start..]) {
            Some((json, after)) if is_offered(name) && call(&json).is_none_or(|inner| inner.name != name) => {
                (Some(ToolCall { id: String::new(), name: name.to_owned(), arguments: json }), after)
            }
            Some((json, after)) => (call(&json).filter(|call| is_tagged || is_offered(&call.name)), after),
            // It was meant as a call, so the model is told why it is none.
            None if is_tagged => {
                let (inside, after) = rest[start..].split_once("</tool_call>").unwrap_or((&rest[start..], ""));
                let name = tools.iter().map(|tool| &tool.name).find(|name| inside.contains(&format!("\"{name}\"")));
                (
                    Some(ToolCall {
                        id: String::new(),
                        name: name.cloned().unwrap_or_default(),
                        arguments: inside.into(),
                    }),
                    after,
                )
            }
            None => (None, &rest[start + 1..]),
        };
        said.push_str(match &own {
            Some(call) => before.trim_end_matches('>').trim_end_matches(&call.name).trim_end_matches("<tool_call"),
            None => &rest[..rest.len() - after.len()],
        });
        rest = if own.is_some() { after.trim_start_matches([')', ']', ',']) } else { after };
        found.extend(own);
    }
    if found.is_empty() {
        return (text.to_owned(), found);
    }
    let said = WRAPPINGS.iter().chain(&OPENINGS).fold(said + rest, |said, mark| said.replace(mark, ""));
    (said.trim().to_owned(), found)
}
