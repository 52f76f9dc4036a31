//! The one way to run a tool: read its arguments, run its handler, carry out what that asks for, log the outcome.

use docent_model::{Call, Code, Error, Json, JsonMap, Result, is_deeper};
use serde_json::json;

use crate::Engine;
use crate::access::Caller;
use crate::answer::Answer;
use crate::catalog::{Agent, Arguments, Step, Tool};
use crate::change::Desire;
use crate::context::{Context, Origin};

const MOST_DEPTH: usize = 48;
const MOST_LOGGED_BYTES: usize = 2000;

#[derive(Clone, Copy, PartialEq)]
pub enum Interface {
    Mcp,
    /// `/api/agent/execute`.
    AgentApi,
    Rest,
    Cli,
}

impl Interface {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Interface::Mcp => "mcp",
            Interface::AgentApi => "agent-api",
            Interface::Rest => "rest",
            Interface::Cli => "cli",
        }
    }
}

pub struct Request<'a> {
    pub tool: &'a str,
    pub arguments: Json,
    /// `dryRun` where it was sent beside the arguments.
    pub dry_run: Option<bool>,
    pub agent: &'static Agent,
    pub interface: Interface,
}

impl Engine {
    pub async fn execute(&self, caller: &Caller, request: Request<'_>) -> Result<Answer> {
        let agent = request.agent;
        let mut context = Context::new(self, caller);
        let mut origin = Origin { agent, ..Origin::of_command(caller, request.interface, "unknown") };
        let detail = logged(&request.arguments);
        let mut result = self.run(&mut context, &mut origin, request).await;
        match &mut result {
            Ok(answer) => answer.finish(agent, context.notes),
            Err(error) => {
                if error.next.is_empty() {
                    error.next.push(Call::new("browse_screens", json!({})));
                }
                error.next.iter_mut().for_each(|call| agent.phrase(call));
                if error.code == Code::Internal {
                    tracing::error!("{}: {}", origin.tool, error.message);
                }
            }
        }
        let (outcome, change) = match &result {
            Ok(Answer::Change(receipt)) if receipt.is_audited => return result,
            Ok(Answer::Change(receipt)) => (receipt.status().name(), Some(receipt.id())),
            Ok(_) => ("read", None),
            Err(error) => (error.code.name(), None),
        };
        self.activity.log(origin.entry(outcome, change, detail));
        result
    }

    async fn run(&self, context: &mut Context<'_>, origin: &mut Origin, request: Request<'_>) -> Result<Answer> {
        let tool = Tool::find(request.tool, request.agent, context)?;
        origin.tool = tool.name;
        if is_deeper(&request.arguments, MOST_DEPTH) {
            return Err(Error::new(Code::TooLarge, format!("Arguments can nest at most {MOST_DEPTH} deep.")));
        }
        let arguments = Arguments::read(tool, request.arguments, context)?;
        let said = [arguments.boolean("dryRun"), request.dry_run];
        let (holds_back, goes_ahead) = (said.contains(&Some(true)), said.contains(&Some(false)));
        match tool.run(context, arguments)? {
            Step::Answer(answer) => context.problems.check().map(|()| answer),
            Step::Commit(id) => {
                context.problems.check()?;
                if holds_back {
                    self.show_change(context, id, 0)
                } else {
                    self.commit(context.caller, origin, id).await
                }
            }
            Step::Write(proposal) => {
                if goes_ahead && tool.read_only {
                    context
                        .notes
                        .add(format!("{} only previews, whatever dryRun says.", origin.agent.name_of(tool.name)));
                }
                let desire =
                    if goes_ahead && !holds_back && !tool.read_only { Desire::Commit } else { Desire::Preview };
                self.propose(context, origin, *proposal, desire).await
            }
        }
    }
}

impl Tool {
    /// Runs the handler, and joins its error to the problems that were found before it.
    pub(crate) fn run(&self, context: &mut Context, arguments: Arguments) -> Result<Step> {
        (self.handler)(context, arguments).or_else(|error| std::mem::take(&mut context.problems).finish(Err(error)))
    }

    /// Runs the handler on arguments that came from a screen or a stored change.
    pub(crate) fn run_with(&'static self, context: &mut Context, arguments: JsonMap) -> Result<Step> {
        let arguments = Arguments::read(self, Json::Object(arguments), context)?;
        self.run(context, arguments)
    }
}

fn logged(arguments: &Json) -> String {
    let text = serde_json::to_string(arguments).unwrap_or_default();
    match text.len() {
        ..=MOST_LOGGED_BYTES => text,
        bytes => json!({"start": text[..text.floor_char_boundary(MOST_LOGGED_BYTES)], "bytes": bytes}).to_string(),
    }
}
