//! Every tool, defined once. MCP, REST, the command line and the reference docs are all drawn from here.

mod agents;
mod arguments;
pub mod reference;

pub use agents::{Agent, Reach};
pub(crate) use arguments::Arguments;
pub use arguments::{Kind, Parameter};
use docent_model::names::{self, Named};
use docent_model::text::bare;
use docent_model::{Call, Code, Json, JsonMap, Result};
use docent_source::Ledger;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use crate::access::Power;
use crate::answer::Answer;
use crate::change::Proposal;
use crate::context::Context;
use crate::tools;

/// What is escaped in one segment of a path.
const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub struct Tool {
    pub name: &'static str,
    pub title: &'static str,
    /// Every model reads this on every turn, so each word counts.
    pub description: &'static str,
    pub power: Power,
    /// Whether it can overwrite or remove what exists.
    pub destructive: bool,
    pub api: Api,
    pub parameters: &'static [Parameter],
    pub(crate) handler: fn(&mut Context, Arguments) -> Result<Step>,
}

/// A tool's REST route. Arguments come from the path, the query string and the body.
pub struct Api {
    pub method: &'static str,
    /// With `{name}` for an argument.
    pub path: &'static str,
    /// The one argument that the body is. Otherwise the body's keys are arguments.
    pub body: Option<&'static str>,
}

type Keeping = Box<dyn FnOnce(&dyn Ledger) -> Result<()> + Send>;

/// What a handler asks of the executor. No handler writes.
pub(crate) enum Step {
    Answer(Answer),
    Read(crate::read::Reading),
    Write(Box<Proposal>),
    Commit(i64),
    /// A write to what is the caller's alone. It needs no preview, and `held` is the answer where it is held back.
    Keep {
        work: Keeping,
        done: Box<Answer>,
        held: Box<Answer>,
    },
}

impl Api {
    pub(crate) const fn new(method: &'static str, path: &'static str) -> Self {
        Self { method, path, body: None }
    }

    /// The request that stands for a call with these arguments.
    pub(crate) fn request(&self, arguments: &JsonMap) -> Json {
        let mut rest = arguments.clone();
        let fill = |segment: &str| match segment.strip_prefix('{').and_then(|name| name.strip_suffix('}')) {
            Some(name) => {
                let value = rest.shift_remove(name).unwrap_or_default();
                utf8_percent_encode(value.as_str().unwrap_or_default(), SEGMENT).to_string()
            }
            None => segment.to_owned(),
        };
        let path = self.path.split('/').map(fill).collect::<Vec<_>>().join("/");
        let Some(name) = self.body else {
            return json!({"method": self.method, "path": path, "body": Some(rest).filter(|rest| !rest.is_empty())});
        };
        let body = rest.shift_remove(name);
        let query = rest.iter().map(|(name, value)| format!("{name}={}", utf8_percent_encode(&bare(value), SEGMENT)));
        let path = [path]
            .into_iter()
            .chain(Some(query.collect::<Vec<_>>().join("&")).filter(|query| !query.is_empty()))
            .collect::<Vec<_>>()
            .join("?");
        json!({"method": self.method, "path": path, "body": body})
    }
}

impl Named for Tool {
    fn name(&self) -> &str {
        self.name
    }

    fn aliases(&self) -> impl Iterator<Item = &str> {
        agents::other_names(self.name)
    }
}

impl Tool {
    pub fn all() -> impl Iterator<Item = &'static Tool> + Clone {
        tools::FAMILIES.iter().flat_map(|(_, tools)| tools.iter())
    }

    pub fn is_read_only(&self) -> bool {
        self.power <= Power::Review
    }

    /// For names that the code itself gives.
    pub fn named(name: &str) -> Option<&'static Tool> {
        Self::all().find(|tool| tool.name == name)
    }

    /// Any tool's name is accepted under any agent, but only the agent's own are suggested.
    pub(crate) fn find(name: &str, agent: &Agent, context: &mut Context) -> Result<&'static Tool> {
        let exact = agent.own.iter().chain(Self::all()).find(|tool| tool.name == name);
        let found = exact.map_or_else(|| names::find(name, Self::all()), |tool| Ok(Some(tool)))?;
        let Some(tool) =
            found.map_or_else(|| names::find(name, tools::idempiere::TOOLS.iter()), |tool| Ok(Some(tool)))?
        else {
            let listed = agent.tools(context.caller.reach()).map(|tool| agent.name_of(tool.name));
            return Err(names::unknown("tool", name, listed).with_code(Code::UnknownTool));
        };
        if !tool.aliases().any(|alias| alias == name) {
            context.notes.read_as(name, tool.name);
        }
        Ok(tool)
    }

    /// Flat, with every property typed, so that every host and model accepts it.
    pub fn input_schema(&self) -> Json {
        let properties: JsonMap = self.parameters.iter().map(|p| (p.name.to_owned(), p.schema())).collect();
        let required: Vec<&str> = self.parameters.iter().filter(|p| p.required).map(|p| p.name).collect();
        let mut schema = json!({"type": "object", "properties": properties});
        if !required.is_empty() {
            schema["required"] = json!(required);
        }
        schema
    }

    /// Its entry in a catalog. `examples` holds arguments by the name of their tool.
    pub fn describe(&self, examples: &Json) -> Json {
        let examples = Vec::from_iter(examples.get(self.name).map(|example| Call::new(self.name, example.clone())));
        json!({
            "name": self.name, "title": self.title, "description": self.description, "readOnly": self.is_read_only(),
            "api": {"method": self.api.method, "path": self.api.path},
            "inputSchema": self.input_schema(), "examples": examples,
        })
    }
}
