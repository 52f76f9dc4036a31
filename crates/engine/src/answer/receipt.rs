//! A change, as its caller sees it.

use std::collections::HashMap;
use std::fmt::Write;
use std::sync::Arc;

use docent_model::app::ID;
use docent_model::definition::Event;
use docent_model::names::Notes;
use docent_model::text::{quote_up_to, token};
use docent_model::{App, Call, Json, ObjectId, Result};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::json;

use super::{Link, Record, show_output};
use crate::catalog::{Agent, Tool};
use crate::change::{Change, Effect, Status, name_of};
use crate::read::{Desk, RecordPlan};

const MOST_EFFECTS_SHOWN: usize = 30;
const MOST_LABELLED: usize = 200;
const MOST_SUBJECTS: usize = 20;

pub struct Receipt {
    app: Arc<App>,
    change: Change,
    /// The record or definition that the call names, as the commit left it. REST replies with it.
    pub resource: Option<Json>,
    /// Where a person decides on it, while it waits and a server runs.
    pub approval_url: Option<String>,
    labels: HashMap<(ObjectId, String), String>,
    subjects: Vec<(String, Record)>,
    next: Vec<Link>,
    notes: Notes,
    /// How many effects the text skips.
    skip: usize,
    /// Whether it has been looked up, as opposed to just made. Its text then tells more.
    pub(crate) is_looked_up: bool,
    /// Whether this very call wrote an audit entry.
    pub(crate) is_audited: bool,
}

/// What a change does to one record or item, laid out for a person.
pub struct Difference {
    pub heading: String,
    /// Each field's name, and its value before and after, where there is such a side.
    pub values: Vec<(String, Option<String>, Option<String>)>,
}

impl Receipt {
    /// `onward` is where a committed change leads.
    pub(crate) fn new(app: Arc<App>, change: Change, skip: usize, onward: Vec<Link>) -> Box<Self> {
        let id = json!({"change": change.name()});
        let link = |label: &str, call| Link { label: label.to_owned(), call };
        let mut next = match change.status {
            Status::Preview => vec![link("To save", Call::new("commit_change", id))],
            Status::AwaitingApproval | Status::OutcomeUnknown => {
                vec![link("To learn the outcome", Call::new("get_change", id))]
            }
            Status::Expired => vec![link("To go on", change.retry())],
            Status::Committed | Status::Rejected | Status::Undone => onward,
        };
        let shown = skip.saturating_add(MOST_EFFECTS_SHOWN);
        if listed(&change).len() > shown {
            next.push(link("More effects", Call::new("get_change", json!({"change": change.name(), "skip": shown}))));
        }
        let notes = change.body.notes.clone();
        Box::new(Self {
            app,
            change,
            resource: None,
            approval_url: None,
            labels: HashMap::new(),
            subjects: Vec::new(),
            next,
            notes,
            skip,
            is_looked_up: false,
            is_audited: false,
        })
    }

    pub(crate) fn id(&self) -> i64 {
        self.change.id
    }

    pub(crate) fn status(&self) -> Status {
        self.change.status
    }

    pub fn is_committed(&self) -> bool {
        self.status().was_saved()
    }

    pub fn is_preview(&self) -> bool {
        self.status() == Status::Preview
    }

    pub fn is_waiting(&self) -> bool {
        self.status() == Status::AwaitingApproval
    }

    /// Whether it waits for a person, or for word from an outside system.
    pub fn is_unsettled(&self) -> bool {
        matches!(self.status(), Status::AwaitingApproval | Status::OutcomeUnknown)
    }

    /// Whether it is this very call that has made it wait.
    pub fn has_just_been_queued(&self) -> bool {
        self.is_waiting() && self.is_audited
    }

    /// Whether it holds more than its reader's role may see.
    pub fn is_partial(&self) -> bool {
        self.change.is_partial
    }

    pub fn differences(&self) -> impl Iterator<Item = Difference> {
        self.change.body.effects.iter().map(|effect| effect.difference(&self.app, &self.labels))
    }

    /// Adds what a person needs beside the diff: whoever approves an order must see its lines, and names beside ids.
    pub(crate) fn add_context(&mut self, desk: &Desk) -> Result<()> {
        let body = &self.change.body;
        let is_subject = |(index, effect): &(usize, &Effect)| {
            effect.op == Event::Update
                && (*index == 0 || body.holds.iter().any(|hold| hold.object == effect.object && hold.id == effect.id))
        };
        for (_, effect) in body.effects.iter().enumerate().filter(is_subject).take(MOST_SUBJECTS) {
            let Some(object) = effect.of(&self.app).filter(|_| self.is_waiting()) else { continue };
            let Some(row) = desk.get(object, &effect.id)? else { continue };
            let heading = format!("{} {}", object.title, object.mention(&row));
            self.subjects.push((heading, RecordPlan::labelled(&self.app, object).run(desk, row)?));
        }
        for effect in self.change.body.effects.iter().take(MOST_LABELLED) {
            for (name, value) in effect.before.iter().chain(&effect.after).flatten() {
                let target = effect.field(&self.app, name).and_then(|field| field.kind.target());
                let Some((object, id)) = target.map(|target| &self.app.objects[target]).zip(value.as_str()) else {
                    continue;
                };
                let row = desk.get(object, id)?.filter(|row| object.label != ID && !row[object.label].is_null());
                self.labels.extend(row.map(|row| ((object.id, id.to_owned()), row[object.label].to_string())));
            }
        }
        Ok(())
    }

    /// The records that a waiting change is about, as they stand, each under its heading.
    pub fn subjects(&self) -> &[(String, Record)] {
        &self.subjects
    }

    /// For a caller who may look at the change but not act on it.
    pub(crate) fn only_leading_to(&mut self, link: Link) {
        self.next.retain(|link| link.call.tool == "get_change");
        self.next.push(link);
    }

    pub(crate) fn finish(&mut self, agent: &Agent, notes: Notes) {
        self.notes.append(notes);
        self.next.retain_mut(|link| agent.phrase(&mut link.call));
    }

    pub fn effects_text(&self) -> String {
        let effects = listed(&self.change);
        let mut text = match &self.change.body.import {
            Some(import) if self.skip == 0 => format!("\n{}\n{}.", import.plan, import.summary()),
            _ if effects.is_empty() => "\nNothing changes.".to_owned(),
            _ => String::new(),
        };
        if let ([subject], false) = (&self.change.body.subjects[..], self.is_committed()) {
            _ = write!(text, "\nFor {}", subject.shown);
        }
        for effect in effects.iter().skip(self.skip).take(MOST_EFFECTS_SHOWN) {
            _ = write!(text, "\n{}", effect.line(&self.app));
        }
        if effects.len() > MOST_EFFECTS_SHOWN {
            let last = self.skip.saturating_add(MOST_EFFECTS_SHOWN).min(effects.len());
            _ = write!(
                text,
                "\nThese are effects {}–{last} of {}.",
                self.skip.saturating_add(1).min(last),
                effects.len()
            );
        }
        if let Some(overflow) = &self.change.body.overflow {
            _ = write!(text, "\nThese are the first of its effects on {} records.", overflow.records);
        }
        // What is lost is never left out.
        let (losses, others): (Vec<_>, Vec<_>) = self.change.body.data.iter().partition(|impact| impact.lost > 0);
        for impact in losses.iter().chain(others.iter().take(MOST_EFFECTS_SHOWN)) {
            _ = write!(text, "\nData of {}: {}", impact.name(), impact.message);
        }
        if let Some(more @ 1..) = others.len().checked_sub(MOST_EFFECTS_SHOWN) {
            _ = write!(text, "\nNo data is lost in {more} more places.");
        }
        text
    }

    /// A change that waits, as it is told to someone who can decide on it.
    pub fn for_approver(&self) -> String {
        let (change, reason) = (&self.change, self.change.body.reason.as_deref().unwrap_or_default());
        format!(
            "{} in {}. From {}. It waits because {reason}:{}",
            change.name(),
            change.app,
            token(&change.user),
            self.effects_text()
        )
    }

    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    pub fn name(&self) -> String {
        self.change.name()
    }

    pub(super) fn text(&self) -> String {
        self.next.iter().fold(self.account(), |text, link| format!("{text}\n{}: {}", link.label, link.call))
    }

    /// Its text without the calls that lead on.
    pub fn account(&self) -> String {
        let (name, body) = (self.change.name(), &self.change.body);
        let mut text = match self.status() {
            Status::Preview if body.is_unrehearsed => "Preview, not saved yet. The ERP may still refuse it:".to_owned(),
            Status::Preview => "Preview, not saved yet:".to_owned(),
            Status::Committed => match body.undoes {
                Some(undone) => format!("Saved as {name}, which undoes {}:", name_of(undone)),
                None => format!("Saved as {name}:"),
            },
            Status::Undone => format!("{name} was saved, and has been undone. It did this:"),
            Status::AwaitingApproval => {
                let reason = body.reason.as_deref().unwrap_or_default();
                let link = self.approval_url.as_ref().map(|url| format!(", and give them this link: {url}"));
                let link = link.unwrap_or_else(|| ".".to_owned());
                format!("Not saved: {name} waits for a person's approval, because {reason}. Tell the user{link}")
            }
            Status::OutcomeUnknown => {
                format!("{name} may or may not have been saved: the answer to it was lost. Do not make the write anew.")
            }
            Status::Rejected => format!("Not saved: a person rejected {name}."),
            Status::Expired if body.replaced_by.is_some() => {
                format!("Not saved: the data changed after {name} was proposed, and a fresh preview took its place.")
            }
            Status::Expired => format!("Not saved: {name} has expired."),
        };
        text.push_str(&self.effects_text());
        if self.is_looked_up && self.is_committed() {
            let approved = body.decision.as_ref().map(|decision| format!(", approved by {}", token(&decision.user)));
            let undo = if self.change.can_be_undone() { " undo_change can take it back." } else { "" };
            _ = write!(
                text,
                "\nBy {} at {}{}.{undo}",
                token(&self.change.user),
                body.by.at,
                approved.unwrap_or_default()
            );
        }
        if let Some(decision) = body.decision.as_ref().filter(|decision| !decision.comment.is_empty()) {
            _ = write!(text, "\nComment by {}: {}", token(&decision.user), quote_up_to(&decision.comment, 1000));
        }
        if let Some(reason) = body.reason.as_ref().filter(|_| self.status() == Status::Preview) {
            _ = write!(text, "\nIts commit will wait for a person's approval, because {reason}.");
        }
        if !body.output.is_null() {
            _ = write!(text, "\nOutput: {}", show_output(&body.output));
        }
        self.notes.iter().for_each(|note| _ = write!(text, "\n{note}"));
        text
    }
}

/// The effects that the text lists. An import's plan tells of its new objects already.
fn listed(change: &Change) -> &[Effect] {
    let effects = &change.body.effects;
    &effects[effects.iter().take_while(|effect| effect.is_schema && change.body.import.is_some()).count()..]
}

impl Serialize for Receipt {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let body = &self.change.body;
        let effects: Vec<_> = body.effects.iter().map(Effect::to_json).collect();
        let mut map = out.serialize_map(None)?;
        map.serialize_entry("change", &self.change.name())?;
        map.serialize_entry("status", self.status().name())?;
        map.serialize_entry("summary", &body.summary(&self.app))?;
        map.serialize_entry("effects", &effects)?;
        map.serialize_entry("output", &body.output)?;
        let tool = Tool::named(&body.tool).filter(|_| !body.arguments.is_empty());
        map.serialize_entry("request", &tool.map(|tool| tool.api.request(&body.arguments)))?;
        map.serialize_entry("rehearsed", &!body.is_unrehearsed)?;
        map.serialize_entry("undo", &body.undo)?;
        map.serialize_entry("app", &self.change.app)?;
        map.serialize_entry("tool", &body.tool)?;
        map.serialize_entry("user", &self.change.user)?;
        map.serialize_entry("by", &body.by)?;
        let details = [
            ("undoUntil", json!(body.undo_until().filter(|_| self.is_committed()))),
            ("plan", json!(body.import.as_ref().map(|import| &import.plan))),
            ("imported", json!(body.import.as_ref().map(|import| &import.counts))),
            ("totalEffects", json!(body.overflow.as_ref().map(|overflow| overflow.records))),
            ("undoes", json!(body.undoes.map(name_of))),
            ("cause", json!(body.cause.as_ref().map(|cause| cause.describe()))),
            ("reason", json!(body.reason)),
            ("approvalUrl", json!(self.approval_url)),
            ("decision", json!(body.decision)),
            ("expires", json!(self.change.expires)),
        ];
        details
            .iter()
            .filter(|(_, value)| !value.is_null())
            .try_for_each(|(key, value)| map.serialize_entry(key, value))?;
        if !body.data.is_empty() {
            map.serialize_entry("data", &body.data)?;
        }
        if !self.notes.is_empty() {
            map.serialize_entry("notes", &self.notes)?;
        }
        map.serialize_entry("next", &self.next.iter().map(|link| &link.call).collect::<Vec<_>>())?;
        map.end()
    }
}
