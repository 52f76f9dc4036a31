//! What each MCP method does.

use docent_engine::catalog::{Agent, Tool};
use docent_engine::{Interface, Request, Topic};
use docent_model::text::quote;
use docent_model::{Code, Json, read_boolean};
use serde_json::json;

use super::message::{
    Fault, INVALID_PARAMS, LEGACY_RESOURCE_NOT_FOUND, METHOD_NOT_FOUND, Message, Outcome, server_info,
};
use super::{Client, LEGACY, approval, versions};

const DOCS: &str = "docent://docs/";

impl Client<'_> {
    pub(super) async fn dispatch(&self, mut message: Message, is_modern: bool) -> Result<Outcome, Fault> {
        let agent = message.params.get("agentId").and_then(Json::as_str).map_or(self.agent, Agent::named_or_everything);
        let topics = self.engine.topics();
        let capabilities = || json!({"tools": {}, "resources": {}, "prompts": {}, "completions": {}});
        let (fields, is_cacheable) = match (message.method.as_str(), is_modern) {
            ("tools/call", _) => return self.call(&mut message, agent).await,
            ("server/discover", true) => (
                json!({"supportedVersions": versions(), "capabilities": capabilities(), "instructions": agent.instructions()}),
                true,
            ),
            ("initialize", false) => {
                let version =
                    message.text("protocolVersion").ok().filter(|asked| LEGACY.contains(asked)).unwrap_or(LEGACY[0]);
                let (capabilities, instructions) = (capabilities(), agent.instructions());
                (
                    json!({"protocolVersion": version, "capabilities": capabilities, "serverInfo": server_info(), "instructions": instructions}),
                    false,
                )
            }
            ("ping", false) => (json!({}), false),
            ("tools/list", _) => (
                json!({"tools": agent.tools(self.caller.reach()).map(|tool| listing(tool, agent)).collect::<Vec<_>>()}),
                true,
            ),
            ("resources/list", _) => (json!({"resources": topics.iter().map(resource).collect::<Vec<_>>()}), true),
            ("resources/templates/list", _) => (json!({"resourceTemplates": []}), true),
            ("resources/read", _) => {
                let uri = message.text("uri")?;
                let code = if is_modern { INVALID_PARAMS } else { LEGACY_RESOURCE_NOT_FOUND };
                let missing = || Fault {
                    data: json!({"uri": uri}),
                    ..Fault::new(code, format!("There is no resource {}.", quote(uri)))
                };
                let topic =
                    topics.iter().find(|topic| uri.strip_prefix(DOCS) == Some(topic.name)).ok_or_else(missing)?;
                (json!({"contents": [{"uri": uri, "mimeType": "text/markdown", "text": topic.text}]}), true)
            }
            ("prompts/list", _) => {
                let prompts: Vec<Json> =
                    topics.iter().map(|topic| json!({"name": topic.name, "description": topic.summary})).collect();
                (json!({"prompts": prompts}), true)
            }
            ("prompts/get", _) => {
                let name = message.text("name")?;
                let missing = || Fault::new(INVALID_PARAMS, format!("There is no prompt {}.", quote(name)));
                let topic = topics.iter().find(|topic| topic.name == name).ok_or_else(missing)?;
                let messages = json!([{"role": "user", "content": {"type": "text", "text": topic.text}}]);
                (json!({"description": topic.summary, "messages": messages}), false)
            }
            // No prompt or resource takes an argument, so there is nothing to complete.
            ("completion/complete", _) => (json!({"completion": {"values": [], "total": 0, "hasMore": false}}), false),
            (method, _) => return Err(Fault::new(METHOD_NOT_FOUND, format!("There is no method {}.", quote(method)))),
        };
        Ok(Outcome::Plain { fields, is_cacheable })
    }

    async fn call(&self, message: &mut Message, agent: &'static Agent) -> Result<Outcome, Fault> {
        let arguments = message.params.swap_remove("arguments").unwrap_or_default();
        let dry_run = message.params.get("dryRun").filter(|flag| !flag.is_null()).map(read_boolean).transpose();
        let dry_run = dry_run.map_err(|error| Fault::new(INVALID_PARAMS, format!("dryRun: {}", error.message)))?;
        if let Some(key) = message.params.keys().find(|key| arguments.is_null() && !CALL_KEYS.contains(&key.as_str())) {
            return Err(Fault::new(INVALID_PARAMS, format!("{} belongs inside params.arguments.", quote(key))));
        }
        let request = Request { tool: message.text("name")?, arguments, dry_run, agent, interface: Interface::Mcp };
        let outcome = match message.text("requestState") {
            Ok(change) => self.outcome_of(change, message, agent).await,
            Err(_) => self.engine.execute(self.caller, request).await,
        };
        match outcome {
            Ok(answer) if let Some(elicitation) = approval::elicit(message, &answer) => Ok(elicitation),
            Ok(answer) => Ok(Outcome::Tool {
                text: answer.text(),
                is_error: false,
                structured: self.structured.then(|| json!(answer)),
            }),
            Err(error) if error.code == Code::UnknownTool => {
                Err(Fault { data: json!(error), ..Fault::new(INVALID_PARAMS, &error.message) })
            }
            Err(error) => Ok(Outcome::Tool {
                text: error.to_string(),
                is_error: true,
                structured: self.structured.then(|| json!({"error": error})),
            }),
        }
    }
}

/// What `tools/call` may carry beside its arguments.
const CALL_KEYS: [&str; 7] = ["name", "_meta", "agentId", "dryRun", "task", "inputResponses", "requestState"];

fn listing(tool: &Tool, agent: &Agent) -> Json {
    json!({
        "name": agent.name_of(tool.name),
        "title": tool.title,
        "description": tool.description,
        "inputSchema": tool.input_schema(),
        "annotations": {
            "readOnlyHint": tool.is_read_only(),
            "destructiveHint": tool.destructive,
            "idempotentHint": tool.is_read_only() || tool.name == "commit_change",
            "openWorldHint": false,
        },
    })
}

fn resource(topic: &Topic) -> Json {
    json!({"uri": format!("{DOCS}{}", topic.name), "name": topic.name, "description": topic.summary, "mimeType": "text/markdown"})
}
