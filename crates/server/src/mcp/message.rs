//! JSON-RPC messages, and the checks that MCP's stateless revision makes on each request.

use axum::http::StatusCode;
use docent_model::{Json, JsonMap};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::json;

use super::{MODERN, versions};
use crate::VERSION;

pub const PARSE_ERROR: i32 = -32700;
pub const INVALID_REQUEST: i32 = -32600;
pub const METHOD_NOT_FOUND: i32 = -32601;
pub const INVALID_PARAMS: i32 = -32602;
pub const INTERNAL_ERROR: i32 = -32603;
pub const HEADER_MISMATCH: i32 = -32020;
pub const UNSUPPORTED_VERSION: i32 = -32022;
pub const LEGACY_RESOURCE_NOT_FOUND: i32 = -32002;

pub struct Message {
    /// A notification has none, and gets no reply.
    pub id: Option<Json>,
    pub method: String,
    pub params: JsonMap,
}

#[derive(serde::Serialize)]
pub struct Fault {
    pub code: i32,
    pub message: String,
    #[serde(skip_serializing_if = "Json::is_null")]
    pub data: Json,
}

impl Fault {
    pub fn new(code: i32, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: Json::Null }
    }
}

impl Message {
    pub fn parse(bytes: &[u8]) -> Result<Self, Box<Reply>> {
        let refuse = |id: Option<Json>, code, message: String| Err(Reply::refusal(id, Fault::new(code, message)));
        let mut message = match serde_json::from_slice(bytes) {
            Ok(Json::Object(message)) => message,
            Ok(_) => {
                return refuse(None, INVALID_REQUEST, "Send one JSON-RPC object at a time, not a batch.".to_owned());
            }
            Err(error) => return refuse(None, PARSE_ERROR, format!("This is not valid JSON: {error}.")),
        };
        let id = message.swap_remove("id");
        let params = match message.swap_remove("params") {
            Some(Json::Object(params)) => params,
            None | Some(Json::Null) => JsonMap::new(),
            Some(_) => return refuse(id, INVALID_PARAMS, "params must be an object.".to_owned()),
        };
        let method = match message.swap_remove("method") {
            Some(Json::String(method)) => method,
            // A reply to a request that was never sent is passed over, like an unknown notification.
            None if message.contains_key("result") || message.contains_key("error") => {
                return Ok(Self { id: None, method: String::new(), params });
            }
            _ => return refuse(id, INVALID_REQUEST, "A request needs a method, such as tools/list.".to_owned()),
        };
        let method = match method.as_str() {
            "listTools" => "tools/list".to_owned(),
            "callTool" => "tools/call".to_owned(),
            _ => method,
        };
        // A bare call that forgot its id would otherwise be dropped in silence.
        let id = id.or_else(|| method.starts_with("tools/").then_some(Json::Null));
        Ok(Self { id, method, params })
    }

    pub fn meta(&self, name: &str) -> Option<&Json> {
        let keys = self.params.get("_meta")?.as_object()?;
        keys.iter().find(|(key, _)| key.strip_prefix("io.modelcontextprotocol/") == Some(name)).map(|(_, value)| value)
    }

    pub fn is_modern(&self) -> bool {
        self.meta("protocolVersion").is_some() || self.method == "server/discover"
    }

    /// The revision that a modern request names.
    pub fn version(&self) -> Result<&str, Fault> {
        let version = self.meta("protocolVersion").and_then(Json::as_str);
        version.filter(|_| self.meta("clientCapabilities").is_some_and(Json::is_object)).ok_or_else(|| {
            Fault::new(
                INVALID_PARAMS,
                "_meta needs io.modelcontextprotocol/protocolVersion and io.modelcontextprotocol/clientCapabilities.",
            )
        })
    }

    pub fn text(&self, name: &str) -> Result<&str, Fault> {
        self.params
            .get(name)
            .and_then(Json::as_str)
            .ok_or_else(|| Fault::new(INVALID_PARAMS, format!("params.{name} must be text.")))
    }
}

pub fn check_version(version: &str) -> Result<(), Fault> {
    if version == MODERN {
        return Ok(());
    }
    let data = json!({"supported": versions(), "requested": version});
    Err(Fault {
        data,
        ..Fault::new(UNSUPPORTED_VERSION, format!("Without initialize, the protocol version must be {MODERN}."))
    })
}

pub fn server_info() -> Json {
    json!({"name": "docent", "title": "Docent", "version": VERSION})
}

pub enum Outcome {
    Tool {
        text: String,
        is_error: bool,
        structured: Option<Json>,
    },
    /// The fields of a result that asks the client for something, and then to send its request again.
    InputRequired(Json),
    /// A modern client may keep one that `is_cacheable` for a while.
    Plain {
        fields: Json,
        is_cacheable: bool,
    },
}

pub struct Reply {
    pub id: Json,
    pub is_modern: bool,
    pub result: Result<Outcome, Fault>,
}

impl Reply {
    pub fn refusal(id: Option<Json>, fault: Fault) -> Box<Self> {
        Box::new(Self { id: id.unwrap_or_default(), is_modern: false, result: Err(fault) })
    }

    pub fn status(&self) -> StatusCode {
        match self.result.as_ref().map_err(|fault| fault.code) {
            Err(PARSE_ERROR | INVALID_REQUEST) => StatusCode::BAD_REQUEST,
            Err(METHOD_NOT_FOUND) if self.is_modern => StatusCode::NOT_FOUND,
            Err(INVALID_PARAMS | HEADER_MISMATCH | UNSUPPORTED_VERSION) if self.is_modern => StatusCode::BAD_REQUEST,
            _ => StatusCode::OK,
        }
    }
}

impl Serialize for Reply {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(None)?;
        map.serialize_entry("jsonrpc", "2.0")?;
        map.serialize_entry("id", &self.id)?;
        match &self.result {
            Ok(outcome) => map.serialize_entry("result", &Shaped(outcome, self.is_modern))?,
            Err(fault) => map.serialize_entry("error", fault)?,
        }
        map.end()
    }
}

/// A result, with the fields that the modern revision adds if the flag is set.
struct Shaped<'a>(&'a Outcome, bool);

impl Serialize for Shaped<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        #[derive(serde::Serialize)]
        #[serde(tag = "type", rename = "text")]
        struct Text<'a> {
            text: &'a str,
        }
        let Shaped(outcome, is_modern) = *self;
        let mut map = out.serialize_map(None)?;
        match outcome {
            Outcome::Tool { text, is_error, structured } => {
                map.serialize_entry("content", &[Text { text }])?;
                structured.iter().try_for_each(|structured| map.serialize_entry("structuredContent", structured))?;
                map.serialize_entry("isError", is_error)?;
            }
            Outcome::Plain { fields, .. } | Outcome::InputRequired(fields) => {
                fields
                    .as_object()
                    .into_iter()
                    .flatten()
                    .try_for_each(|(key, value)| map.serialize_entry(key, value))?;
                if is_modern && matches!(outcome, Outcome::Plain { is_cacheable: true, .. }) {
                    map.serialize_entry("ttlMs", &60_000)?;
                    map.serialize_entry("cacheScope", "private")?;
                }
            }
        }
        if is_modern {
            map.serialize_entry(
                "resultType",
                if let Outcome::InputRequired(_) = outcome { "input_required" } else { "complete" },
            )?;
            map.serialize_entry("_meta", &json!({"io.modelcontextprotocol/serverInfo": server_info()}))?;
        }
        map.end()
    }
}
