//! The loop: ask the model, run its calls, and go on until it answers or a budget is spent.

use docent_engine::Engine;
use docent_engine::access::Caller;
use docent_engine::catalog::Agent;
use docent_model::{Json, Result};
use serde_json::json;
use tokio::time::{Instant, timeout_at};

use crate::conversation::{Conversation, transcript};
use crate::model::{Message, Model, Offer, Prompt, Reply, ToolCall};
use crate::report::{Listener, Report};
use crate::{Budget, View, prompt, toolbox};

const MOST_CALLS_AT_ONCE: usize = 16;
const SEARCH: &str = "browse_screens";

pub struct Run<'a> {
    pub engine: &'a Engine,
    pub caller: &'a Caller,
    pub agent: &'static Agent,
    /// The one that was named, or else the only one.
    pub app: Option<String>,
    /// An app was named, so the run can reach no other.
    pub is_scoped: bool,
    pub view: Option<View>,
    /// A person is at hand, so every write waits for their confirmation.
    pub is_attended: bool,
    pub is_guided: bool,
    pub may_remember: bool,
    pub listener: Listener<'a>,
    pub report: Report,
    budget: Budget,
    deadline: Instant,
}

impl<'a> Run<'a> {
    pub fn new(
        engine: &'a Engine,
        caller: &'a Caller,
        agent: &'static Agent,
        app: Option<String>,
        budget: Budget,
        listener: Listener<'a>,
    ) -> Self {
        let (report, deadline) = (Report::default(), Instant::now() + budget.time);
        Self {
            engine,
            caller,
            agent,
            is_scoped: app.is_some(),
            app: app.or_else(|| caller.only_app()),
            view: None,
            is_attended: true,
            is_guided: true,
            may_remember: false,
            listener,
            report,
            budget,
            deadline,
        }
    }

    /// Gives none once a budget is spent. Only the model is ever cut off, and never a tool.
    async fn complete(&mut self, model: &Model, prompt: Prompt<'_>, listener: Listener<'_>) -> Result<Option<Reply>> {
        self.caller.count_call()?;
        let usage = &mut self.report.usage;
        let spent = match self.budget {
            budget if usage.model_calls >= budget.steps => "steps",
            budget if usage.tokens().saturating_add(prompt.size()) > budget.tokens => "tokens",
            _ => match timeout_at(self.deadline, model.complete(&prompt, listener)).await {
                Ok(reply) => return reply.inspect(|reply| usage.add(reply.usage)).map(Some),
                Err(_) => "time",
            },
        };
        (self.report.stopped, self.report.reply) =
            (Some(spent), format!("I stopped before the end, since my budget of {spent} is spent."));
        Ok(None)
    }

    /// For a planner, a verifier or a summariser, which have no tools.
    async fn consult(&mut self, model: &Model, system: &str, text: String) -> Result<Option<String>> {
        let prompt = Prompt { system, messages: &[Message::User(text)], tools: &[] };
        Ok(self.complete(model, prompt, &|_| {}).await?.map(|reply| reply.text).filter(|text| !text.is_empty()))
    }

    async fn shorten(&mut self, model: &Model, conversation: &mut Conversation) -> Result<()> {
        let Some(count) = conversation.overflow() else { return Ok(()) };
        let earlier = format!("{}\n{}", conversation.summary, transcript(&conversation.messages[..count]));
        if let Some(summary) = self.consult(model, prompt::SUMMARISER, earlier).await? {
            conversation.summary = summary.chars().take(2000).collect();
            conversation.messages.drain(..count);
            self.keep_summary(&conversation.summary).await;
        }
        Ok(())
    }

    /// The request with the search that a model would start with, and that search's calls. This saves a step. It is not
    /// given as a tool's result, which a small model takes for the end of its work.
    async fn with_search(&self, request: &str) -> (String, Vec<Json>) {
        let arguments = json!({"path": self.app.as_ref().filter(|_| self.is_scoped).map(|app| format!("/{app}")), "query": prompt::query(request)});
        let arguments = docent_model::Call::new(SEARCH, arguments).arguments.into();
        let found = if self.is_guided && self.lists(SEARCH) { self.look(SEARCH, arguments).await } else { None };
        let Some((screen, text)) = found else { return (request.to_owned(), Vec::new()) };
        let offers = screen["uiNarrative"]["actions"].as_array().into_iter().flatten();
        (prompt::with_search(request, &text), offers.map(|offer| offer["call"].clone()).collect())
    }

    /// What is wrong with the previews, if a second look finds anything. The `earlier` changes are of other requests.
    async fn verify(&mut self, model: &Model, request: &str, earlier: usize) -> Result<Option<String>> {
        let previews = self.report.changes.iter().skip(earlier).filter_map(|change| change["text"].as_str());
        let text = format!("Request: {request}\nPreviews:\n{}", previews.collect::<Vec<_>>().join("\n"));
        let answer = (self.report.reply.clone(), self.report.stopped);
        let verdict = self.consult(model, prompt::VERIFIER, text).await?;
        // The answer stands, though no budget was left to check it.
        (self.report.reply, self.report.stopped) = answer;
        Ok(verdict.filter(|verdict| !verdict.trim_start_matches(['*', '"']).to_uppercase().starts_with("OK")))
    }

    pub async fn answer(
        &mut self,
        model: &Model,
        request: &str,
        context: &str,
        conversation: &mut Conversation,
    ) -> Result<()> {
        self.may_remember = self.is_attended && self.app.is_some() && toolbox::speaks_of_memory(request);
        self.shorten(model, conversation).await?;
        let mut system = prompt::system(self, request, context, &conversation.summary).await;
        let plan = if prompt::needs_plan(request) {
            self.consult(model, prompt::PLANNER, request.to_owned()).await?
        } else {
            None
        };
        system.extend(plan.iter().map(|plan| format!("\nYour plan:\n{plan}")));
        let (messages, earlier_changes) = (&mut conversation.messages, self.report.changes.len());
        let (opening, printed) = self.with_search(request).await;
        messages.push(Message::User(opening));
        let (mut made, mut is_verified) = (Vec::<ToolCall>::new(), !self.is_attended);
        let mut is_reminded = false;
        loop {
            let tools: Vec<Offer> = self.offers(messages);
            let Some(Reply { text, mut calls, .. }) =
                self.complete(model, Prompt { system: &system, messages, tools: &tools }, self.listener).await?
            else {
                return Ok(());
            };
            calls.truncate(MOST_CALLS_AT_ONCE);
            calls.iter_mut().filter(|_| self.is_attended).for_each(|call| call.complete_from(&printed, request));
            messages.push(Message::Assistant { text: text.clone(), calls: calls.clone() });
            for call in &calls {
                // Nothing is saved during an attended run, so the same call has the same answer.
                let is_repeat = self.is_attended
                    && made.iter().any(|own| (&own.name, &own.arguments) == (&call.name, &call.arguments));
                let repeat = || {
                    (
                        "You have made this very call already. Use its result: make another call, or answer the user."
                            .to_owned(),
                        true,
                    )
                };
                let changes = self.report.changes.len();
                let (mut text, is_error) = if is_repeat { repeat() } else { self.perform(call).await };
                if self.is_attended && !is_error && self.report.changes.len() == changes {
                    text += &prompt::after_reading(request);
                }
                messages.push(Message::Result { id: call.id.clone(), text, is_error });
                made.push(call.clone());
            }
            if !calls.is_empty() {
                continue;
            }
            self.report.reply = if text.is_empty() { "The model has nothing to add.".to_owned() } else { text };
            let unsaved = self.unsaved().join(", ");
            if !self.is_attended && !unsaved.is_empty() {
                if !std::mem::replace(&mut is_reminded, true) {
                    let reminder = format!("Not saved yet: {unsaved}. Send commit_change for each that you mean.");
                    messages.push(Message::User(reminder));
                    continue;
                }
                self.report.reply.insert_str(0, &format!("(It left {unsaved} unsaved.) "));
            }
            let proposed = self.report.changes.len().saturating_sub(earlier_changes);
            let is_intricate = proposed > usize::from(plan.is_none()) && !std::mem::replace(&mut is_verified, true);
            match if is_intricate { self.verify(model, request, earlier_changes).await? } else { None } {
                Some(fault) => messages.push(Message::User(format!(
                    "A check of your previews says: {fault}\nIf that is so, put it right. Then answer me."
                ))),
                None => return Ok(()),
            }
            (self.listener)(crate::Event::Reset);
        }
    }
}
