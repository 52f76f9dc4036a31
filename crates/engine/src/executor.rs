//! The one way to run a tool: read its arguments, run its handler, carry out what that asks for, log the outcome.

use std::time::{Duration, Instant};

use docent_model::names::Notes;
use docent_model::{Code, Error, Json, JsonMap, Result, is_deeper};
use serde_json::json;

use crate::Engine;
use crate::access::Caller;
use crate::answer::Answer;
use crate::catalog::{Agent, Arguments, Step, Tool};
use crate::change::{ACTS_AT_ONCE, Body, Desire, Status};
use crate::context::{Context, Origin};
use crate::signin::secrets;

/// A call is planned afresh after each of these, while the app changes under it or its connection is cut.
/// They outlast a burst of changes to the app.
const RETRY_MILLIS: [u64; 8] = [0, 0, 10, 50, 250, 500, 1000, 2000];
const MOST_DEPTH: usize = 48;
const MOST_LOGGED_BYTES: usize = 2000;

#[derive(Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Interface {
    #[default]
    Mcp,
    /// `/api/agent/execute`.
    AgentApi,
    Rest,
    Cli,
    /// The pages for people.
    Console,
    /// The built-in agent.
    Assistant,
    /// A job, a workflow or a watcher.
    Automation,
}

impl Interface {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Interface::Mcp => "mcp",
            Interface::AgentApi => "agent-api",
            Interface::Rest => "rest",
            Interface::Cli => "cli",
            Interface::Console => "console",
            Interface::Assistant => "assistant",
            Interface::Automation => "automation",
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
        let (agent, started) = (request.agent, Instant::now());
        let mut origin = Origin { agent, ..Origin::of_command(caller, request.interface, "unknown") };
        if let Err(error) = caller.count_call() {
            origin.tool = Tool::named(request.tool).map_or(origin.tool, |tool| tool.name);
            self.activity.log_turned_away(origin.entry(error.code.name(), None, String::new()));
            self.metrics.count(&origin, error.code.name(), started.elapsed());
            return Err(error.then(agent.first_call()));
        }
        let text = serde_json::to_string(&request.arguments).map_err(Error::internal)?;
        let again = Request { arguments: Json::Null, ..request };
        let (mut result, mut notes) = self.attempt(caller, &mut origin, request).await;
        for pause in RETRY_MILLIS.map(Duration::from_millis) {
            let is_worth_it = match &mut result {
                Err(error) => error.is_transient || error.mismatch.is_some() && self.mend(caller, error).await,
                Ok(_) => false,
            };
            if is_worth_it {
                tokio::time::sleep(pause).await;
                let arguments = serde_json::from_str(&text).map_err(Error::internal)?;
                (result, notes) =
                    self.attempt(&self.refreshed(caller)?, &mut origin, Request { arguments, ..again }).await;
            }
        }
        if let Ok(Answer::Change(receipt)) = &mut result
            && receipt.status() == Status::OutcomeUnknown
            && self.reconcile(caller, receipt.id()).await.is_ok()
            && let Ok(settled) = self.show_change(caller, receipt.id(), 0)
        {
            *receipt = settled;
        }
        match &mut result {
            Ok(answer) => {
                if let Answer::Change(receipt) = answer
                    && receipt.is_waiting()
                {
                    let address = self.address().ok().flatten();
                    receipt.approval_url = address.map(|address| format!("{address}/approvals/{}", receipt.name()));
                }
                answer.finish(agent, notes);
            }
            Err(error) => {
                self.suggest_by_meaning(error);
                error.next.retain_mut(|call| agent.phrase(call));
                if error.next.is_empty() {
                    error.next.push(agent.first_call());
                }
                if error.code == Code::Internal {
                    tracing::error!("{}: {}", origin.tool, error.message);
                }
            }
        }
        let (outcome, change) = match &result {
            Ok(Answer::Change(receipt)) if receipt.is_audited => {
                self.metrics.count(&origin, receipt.status().name(), started.elapsed());
                return result;
            }
            Ok(Answer::Change(receipt)) if origin.tool == "get_change" || receipt.is_committed() => {
                ("read", Some(receipt.id()))
            }
            Ok(Answer::Change(receipt)) => (receipt.status().name(), Some(receipt.id())),
            Ok(_) => ("read", None),
            Err(error) => (error.code.name(), None),
        };
        self.metrics.count(&origin, outcome, started.elapsed());
        // Admins read the log, and a memory is its owner's alone.
        let text = if matches!(origin.tool, "remember" | "recall") { "{}".to_owned() } else { text };
        self.activity.log(origin.entry(outcome, change, logged(secrets::redacted(text))));
        result
    }

    async fn attempt(&self, caller: &Caller, origin: &mut Origin, request: Request<'_>) -> (Result<Answer>, Notes) {
        let mut context =
            Context { is_for_person: request.agent.id == Agent::console().id, ..Context::new(self, caller) };
        (self.run(&mut context, origin, request).await, context.notes)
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
        let keyed = arguments.text("idempotencyKey").map(|key| (key.to_owned(), arguments.clone()));
        let turn = context.caller.identity.meter.running.acquire().await;
        let step = tool.run(context, arguments);
        // Writes take turns of their own.
        let _turn = matches!(step, Ok(Step::Read(_))).then_some(turn);
        let step = match (step, keyed) {
            (Err(error), Some((key, given))) if !error.is_fatal() => {
                let is_same = |earlier: &Body| earlier.tool == tool.name && earlier.is_for(&given);
                return self.repeat_of(context.caller, &key, is_same)?.ok_or(error);
            }
            (step, _) => step?,
        };
        match step {
            Step::Answer(answer) => context.problems.check().map(|()| answer),
            Step::Read(reading) => {
                let answer = reading.run(&mut context.notes).await;
                std::mem::take(&mut context.problems).finish(answer)
            }
            Step::Commit(id) => {
                context.problems.check()?;
                if holds_back {
                    self.show_change(context.caller, id, 0).map(Answer::Change)
                } else {
                    self.commit(context.caller, origin, id).await
                }
            }
            Step::Keep { work, done, held } => {
                context.problems.check()?;
                // Hosts may treat a screen's tool as read-only.
                if holds_back || tool.is_read_only() { Ok(*held) } else { self.store.write(work).await.map(|()| *done) }
            }
            Step::Write(proposal) => {
                if goes_ahead && tool.is_read_only() {
                    context
                        .notes
                        .add(format!("{} only previews, whatever dryRun says.", origin.agent.name_of(tool.name)));
                }
                let goes_ahead = goes_ahead || proposal.tool == ACTS_AT_ONCE;
                let desire =
                    if goes_ahead && !holds_back && !tool.is_read_only() { Desire::Commit } else { Desire::Preview };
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

pub(crate) fn logged(text: String) -> String {
    match text.len() {
        ..=MOST_LOGGED_BYTES => text,
        bytes => json!({"start": text[..text.floor_char_boundary(MOST_LOGGED_BYTES)], "bytes": bytes}).to_string(),
    }
}
