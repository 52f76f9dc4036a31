//! The tools that the model is offered, and running one of its calls.

use docent_engine::answer::Answer;
use docent_engine::catalog::{Agent, Tool};
use docent_engine::{Interface, Request};
use docent_model::text::words;
use docent_model::{Call, Code, Error, Json, Result, names, unstring};
use serde_json::json;

use crate::model::{Message, Offer, ToolCall};
use crate::report::Event;
use crate::run::Run;

const FILTERS: &str = "ui_apply_filters";
const COMMIT: &str = "commit_change";
/// Beside the operator's, these are offered before anything has named them.
const USUAL: [&str; 2] = ["describe_app", "read_docs"];
/// They act at once, so only the user's own words can bring them in.
const MEMORY: [&str; 2] = ["remember", "forget"];
const MEMORY_WORDS: [&str; 9] =
    ["remember", "forget", "memor", "prefer", "always", "never", "mind", "henceforth", "default"];
const MOST_RESULT_BYTES: usize = 12_000;

fn offer(name: &str, description: &str, schema: Json) -> Offer {
    Offer { name: name.to_owned(), description: description.to_owned(), schema }
}

fn is_named(given: &str, tool: &str) -> bool {
    names::key(given) == names::key(tool)
}

pub fn speaks_of_memory(request: &str) -> bool {
    request.to_lowercase().contains("from now on")
        || words(request).iter().any(|word| MEMORY_WORDS.iter().any(|own| word.starts_with(own)))
}

fn card_kind(tool: &str, answer: &Answer) -> Option<&'static str> {
    match answer {
        Answer::Change(_) => Some("change"),
        Answer::Record(..) => Some("record"),
        _ if is_named(tool, "aggregate_records") => Some("aggregate"),
        _ if is_named(tool, "profile_object_data") => Some("profile"),
        Answer::List(_) => Some("list"),
        Answer::Screen(screen) if screen.record.is_some() || screen.lists.len() + screen.metrics.len() > 0 => {
            Some("screen")
        }
        _ => None,
    }
}

impl Run<'_> {
    pub fn lists(&self, tool: &str) -> bool {
        self.agent.tools(self.caller.reach()).any(|own| own.name == tool)
    }

    /// The whole catalog would crowd a prompt, so its rarer tools come in once a result or the user has named them.
    pub fn offers(&self, messages: &[Message]) -> Vec<Offer> {
        let said: Vec<String> = messages.iter().map(Message::text).collect();
        let is_usual = |tool: &Tool| {
            self.agent.id != Agent::everything().id
                || USUAL.contains(&tool.name)
                // With nobody at hand, it is the only way to reach a person.
                || tool.name == "notify" && !self.is_attended
                || Agent::operator().tools(self.caller.reach()).any(|own| own.name == tool.name)
                || said.iter().any(|text| text.contains(tool.name))
        };
        let is_open =
            |tool: &&Tool| is_usual(tool) && !MEMORY.contains(&tool.name) && (tool.name != COMMIT || !self.is_attended);
        let memory = MEMORY.into_iter().filter(|_| self.may_remember).filter_map(Tool::named);
        let tools = self.agent.tools(self.caller.reach()).filter(is_open).chain(memory);
        let mut offers: Vec<Offer> =
            tools.map(|tool| offer(self.agent.name_of(tool.name), tool.description, tool.input_schema())).collect();
        if let Some(list) =
            Tool::named("list_records").filter(|_| self.view.as_ref().is_some_and(|view| view.object.is_some()))
        {
            let mut schema = list.input_schema();
            schema.as_object_mut().map(|schema| schema.shift_remove("required"));
            offers.push(offer(FILTERS, "Filter, search and sort the list that the user is looking at.", schema));
        }
        offers
    }

    async fn execute(&self, tool: &str, arguments: Json, dry_run: Option<bool>) -> Result<Answer> {
        let caller = self.engine.renewed(self.caller)?;
        let caller = self.app.iter().filter(|_| self.is_scoped).fold(caller, |caller, app| caller.within(app));
        self.engine
            .execute(&caller, Request { tool, arguments, dry_run, agent: self.agent, interface: Interface::Assistant })
            .await
    }

    /// For the prompt. It is no step, and the prompt can do without it.
    pub async fn look(&self, tool: &str, arguments: Json) -> Option<(Json, String)> {
        self.execute(tool, arguments, Some(true)).await.ok().map(|answer| (json!(answer), answer.text()))
    }

    /// A token that may not write keeps none.
    pub async fn keep_summary(&self, summary: &str) {
        if let Some(app) = &self.app {
            _ = self.execute("remember", json!({"app": app, "text": summary, "kind": "summary"}), None).await;
        }
    }

    /// The one way by which an attended run saves a change.
    pub async fn confirm(&mut self, change: &str) -> String {
        let arguments = json!({"change": change});
        let outcome = self.execute(COMMIT, arguments.clone(), None).await;
        if let Some(fresh) = outcome.as_ref().err().and_then(|error| error.preview.as_ref()) {
            self.report.changes.push(fresh.clone());
        }
        self.record(COMMIT, &arguments, &outcome);
        self.report.stopped = outcome.is_err().then_some("error").or(self.report.stopped);
        outcome.map_or_else(|error| error.message.clone(), |answer| for_a_person(&answer))
    }

    /// Gives what the model reads, and whether that is an error.
    pub async fn perform(&mut self, ToolCall { name, arguments, .. }: &ToolCall) -> (String, bool) {
        let mut arguments = unstring(arguments).map_or_else(|_| arguments.clone(), |own| own.into_owned());
        let is_filtering = is_named(name, FILTERS);
        if let Some((given, view)) = arguments.as_object_mut().zip(self.view.as_ref()).filter(|_| is_filtering) {
            given.entry("object").or_insert(json!(view.object));
        }
        let acts_at_once =
            if MEMORY.iter().any(|own| is_named(name, own)) { self.may_remember } else { !self.is_attended };
        let mut outcome = match name.as_str() {
            _ if is_named(name, COMMIT) && self.is_attended => Err(Error::new(
                Code::Forbidden,
                "Only the user can confirm a change. Tell them what it will do, and stop.",
            )),
            _ if is_filtering && self.view.is_none() => {
                Err(Error::new(Code::UnknownTool, "The user is looking at no list."))
            }
            tool => {
                self.execute(
                    if is_filtering { "list_records" } else { tool },
                    arguments.clone(),
                    (!acts_at_once).then_some(true),
                )
                .await
            }
        };
        if let (Ok(Answer::Screen(screen)), false) = (&mut outcome, self.is_guided) {
            screen.ui_narrative = Default::default();
        }
        self.record(name, &arguments, &outcome);
        // The user has said "yes" in words, so the change is put before them again.
        if is_named(name, COMMIT)
            && self.is_attended
            && let Ok(answer) = self.execute(COMMIT, arguments.clone(), Some(true)).await
        {
            self.note_change(&answer);
        }
        let text = match &outcome {
            Ok(_) if is_filtering => {
                let action = json!({"action": FILTERS, "arguments": Call::new(FILTERS, arguments).arguments});
                (self.listener)(Event::UiAction(&action));
                self.report.ui_actions.push(action);
                format!("The user now sees this.\n{}", outcome.as_ref().map(Answer::text).unwrap_or_default())
            }
            Ok(answer @ Answer::Change(receipt)) if self.is_attended && receipt.is_preview() => {
                format!(
                    "{}\nThe user is asked to confirm this. Go on if they asked for more; otherwise tell them what it will do.",
                    for_a_person(answer)
                )
            }
            Ok(answer) => answer.text(),
            Err(error) => error.to_string(),
        };
        let cut =
            (text.len() > MOST_RESULT_BYTES).then_some("\n… The rest is cut off. Ask for fewer records or fields.");
        (
            format!("{}{}", &text[..text.floor_char_boundary(MOST_RESULT_BYTES)], cut.unwrap_or_default()),
            outcome.is_err(),
        )
    }

    fn note_change(&mut self, answer: &Answer) {
        if let Answer::Change(_) = answer {
            let mut change = json!(answer);
            change["text"] = for_a_person(answer).into();
            self.report.changes.retain(|known| known["change"] != change["change"]);
            self.report.changes.push(change);
        }
    }

    /// The ids of the changes that are still only previews.
    pub fn unsaved(&self) -> Vec<&str> {
        let previews = self.report.changes.iter().filter(|change| change["status"] == "preview");
        previews.filter_map(|change| change["change"].as_str()).collect()
    }

    fn record(&mut self, tool: &str, arguments: &Json, outcome: &Result<Answer>) {
        let (result, report) = (outcome.as_ref().map_or(Json::Null, |answer| json!(answer)), &mut self.report);
        let mut step =
            json!({"tool": tool, "arguments": arguments, "outcome": result.get("status").unwrap_or(&json!("ok"))});
        if let Err(error) = outcome {
            (step["outcome"], step["error"]) = (error.code.name().into(), error.message.as_str().into());
        }
        (self.listener)(Event::Step(&step));
        report.steps.push(step);
        let Ok(answer) = outcome else { return };
        self.note_change(answer);
        let action = arguments["action"].as_str().filter(|_| !matches!(answer, Answer::Screen(_)));
        if let Some(kind) = card_kind(action.unwrap_or(tool), answer) {
            let card = json!({"kind": kind, "tool": tool, "arguments": arguments, "result": result});
            (self.listener)(Event::Card(&card));
            self.report.cards.push(card);
        }
    }
}

/// Without the calls that lead on.
fn for_a_person(answer: &Answer) -> String {
    if let Answer::Change(receipt) = answer { receipt.account() } else { answer.text() }
}
