//! A change, as its caller sees it.

use std::fmt::Write;
use std::sync::Arc;

use docent_model::names::Notes;
use docent_model::{App, Call, Json};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::json;

use super::{Link, show_output};
use crate::catalog::{Agent, Tool};
use crate::change::{Change, Status};

const MOST_EFFECTS_SHOWN: usize = 30;

pub struct Receipt {
    app: Arc<App>,
    change: Change,
    /// The record or definition that the call names, as the commit left it. REST replies with it.
    pub resource: Option<Json>,
    next: Vec<Link>,
    notes: Notes,
    /// How many effects the text skips.
    skip: usize,
    /// Whether this very call wrote an audit entry.
    pub(crate) is_audited: bool,
}

impl Receipt {
    /// `onward` is where a committed change leads.
    pub(crate) fn new(app: Arc<App>, change: Change, skip: usize, onward: Vec<Link>) -> Box<Self> {
        let id = json!({"change": change.name()});
        let link = |label: &str, call| Link { label: label.to_owned(), call };
        let mut next = match change.status {
            Status::Preview => vec![link("To save", Call::new("commit_change", id))],
            Status::AwaitingApproval => vec![link("To learn the outcome", Call::new("get_change", id))],
            Status::Expired => vec![link("To go on", change.retry())],
            Status::Committed | Status::Rejected => onward,
        };
        let shown = skip.saturating_add(MOST_EFFECTS_SHOWN);
        if change.body.effects.len() > shown {
            next.push(link("More effects", Call::new("get_change", json!({"change": change.name(), "skip": shown}))));
        }
        let notes = change.body.notes.clone();
        Box::new(Self { app, change, resource: None, next, notes, skip, is_audited: false })
    }

    pub(crate) fn id(&self) -> i64 {
        self.change.id
    }

    pub(crate) fn status(&self) -> Status {
        self.change.status
    }

    pub fn is_committed(&self) -> bool {
        self.status() == Status::Committed
    }

    pub fn is_waiting(&self) -> bool {
        self.status() == Status::AwaitingApproval
    }

    /// For a caller who may look at the change but not act on it.
    pub(crate) fn only_leading_to(&mut self, link: Link) {
        self.next.retain(|link| link.call.tool == "get_change");
        self.next.push(link);
    }

    pub(crate) fn finish(&mut self, agent: &Agent, notes: Notes) {
        self.notes.append(notes);
        self.next.iter_mut().for_each(|link| agent.phrase(&mut link.call));
    }

    pub(crate) fn effects_text(&self) -> String {
        let effects = &self.change.body.effects;
        let mut text = if effects.is_empty() { "\nNothing changes.".to_owned() } else { String::new() };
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

    pub fn name(&self) -> String {
        self.change.name()
    }

    pub(super) fn text(&self) -> String {
        let (name, body) = (self.change.name(), &self.change.body);
        let mut text = match self.status() {
            Status::Preview => "Preview, not saved yet:".to_owned(),
            Status::Committed => format!("Saved as {name}:"),
            Status::AwaitingApproval => {
                let reason = body.reason.as_deref().unwrap_or_default();
                format!("Not saved: {name} waits for a person's approval, because {reason}. Tell the user.")
            }
            Status::Rejected => format!("Not saved: a person rejected {name}."),
            Status::Expired => format!("Not saved: {name} has expired."),
        };
        text.push_str(&self.effects_text());
        if !body.output.is_null() {
            _ = write!(text, "\nOutput: {}", show_output(&body.output));
        }
        self.notes.iter().for_each(|note| _ = write!(text, "\n{note}"));
        self.next.iter().for_each(|link| _ = write!(text, "\n{}: {}", link.label, link.call));
        text
    }
}

impl Serialize for Receipt {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let body = &self.change.body;
        let effects: Vec<_> = (body.effects.iter())
            .map(|e| json!({"op": e.op, "object": e.object, "id": e.id, "before": e.before, "after": e.after}))
            .collect();
        let mut map = out.serialize_map(None)?;
        map.serialize_entry("change", &self.change.name())?;
        map.serialize_entry("status", self.status().name())?;
        map.serialize_entry("summary", &body.summary(&self.app))?;
        map.serialize_entry("effects", &effects)?;
        map.serialize_entry("output", &body.output)?;
        map.serialize_entry("request", &Tool::named(&body.tool).map(|tool| tool.api.request(&body.arguments)))?;
        map.serialize_entry("rehearsed", &true)?;
        map.serialize_entry("undo", if body.loses_data() { "none" } else { "restore" })?;
        if !body.data.is_empty() {
            map.serialize_entry("data", &body.data)?;
        }
        if let Some(reason) = body.reason.as_ref().filter(|_| self.is_waiting()) {
            map.serialize_entry("reason", reason)?;
        }
        if let Some(expires) = self.change.expires {
            map.serialize_entry("expires", &expires)?;
        }
        if !self.notes.is_empty() {
            map.serialize_entry("notes", &self.notes)?;
        }
        map.serialize_entry("next", &self.next.iter().map(|link| &link.call).collect::<Vec<_>>())?;
        map.end()
    }
}
