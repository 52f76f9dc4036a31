//! What is stored of a change. For a committed one it is the audit entry's detail.

use std::collections::HashSet;

use docent_model::definition::Event;
use docent_model::names::{self, Notes};
use docent_model::role::ADMIN;
use docent_model::text::counted;
use docent_model::{App, Json, JsonMap};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Decision, Effect, Hold, Overflow, Renaming};
use crate::Interface;
use crate::access::Caller;
use crate::automation::Cause;
use crate::build::Impact;
use crate::catalog::{Agent, Arguments, Tool};
use crate::context::Origin;
use crate::import::Imported;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Body {
    pub tool: String,
    pub arguments: JsonMap,
    pub by: Sender,
    /// The run that has proposed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    pub effects: Vec<Effect>,
    /// What a change to an app does to its data.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub data: Vec<Impact>,
    /// The records that it moves to another state, as they stood.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub subjects: Vec<Subject>,
    #[serde(skip_serializing_if = "Json::is_null")]
    pub output: Json,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Notes,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// The time, if the write asked for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock: Option<Timestamp>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<Need>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub holds: Vec<Hold>,
    /// Why it waits, or waited, for a person.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<Decision>,
    /// The fresh preview that took its place when it was found stale.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaced_by: Option<i64>,
    pub undo: Undo,
    /// What an undo runs, where it does not restore.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub compensations: Vec<Compensation>,
    /// Where a change to an app keeps what it replaced, and until when.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub archive: Option<(String, Timestamp)>,
    /// Where its effects on records are, if it has too many to hold. It then has only the first few itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overflow: Option<Overflow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub import: Option<Imported>,
    /// The change that this one takes back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undoes: Option<i64>,
    /// Its system could only check it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_unrehearsed: bool,
    /// The screen that shows its result, where its system has named one: a path below the app, and parameters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screen: Option<(String, JsonMap)>,
    /// By which an outside system can tell how its transaction ended.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub ticket: String,
    #[serde(skip)]
    pub renaming: Renaming,
}

/// How a change's user last sent it, and when it was previewed, queued or saved.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sender {
    pub token: Option<String>,
    pub agent: String,
    pub interface: Interface,
    pub at: Timestamp,
}

/// Whoever places or approves a record agrees to what it holds, though the change itself sets only its state.
#[derive(Clone, Serialize, Deserialize)]
pub struct Subject {
    pub shown: String,
    /// Of its lines, and of its fields other than text, times and derived ones.
    pub digest: String,
}

/// The verb of a need that asks only that its record be within reach.
pub const READ: &str = "";

/// A right that the caller used. What scripts and totals do on top of that needs none.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Need {
    /// An operation or an action.
    pub verb: String,
    pub object: Option<String>,
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Undo {
    #[default]
    Restore,
    Compensate,
    None,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Compensation {
    pub action: String,
    pub object: Option<String>,
    pub id: Option<String>,
    pub parameters: JsonMap,
}

impl Sender {
    pub fn now(origin: &Origin) -> Self {
        Self {
            token: origin.token.as_deref().map(str::to_owned),
            agent: origin.agent.id.to_owned(),
            interface: origin.interface,
            at: crate::this_second(),
        }
    }

    pub fn origin(&self, caller: &Caller, tool: &str) -> Origin {
        let tool = Tool::named(tool).map_or("unknown", |tool| tool.name);
        Origin { agent: Agent::named_or_everything(&self.agent), ..Origin::of_command(caller, self.interface, tool) }
    }
}

impl Need {
    pub fn event(&self) -> Option<Event> {
        Event::ALL.into_iter().find(|event| event.name() == self.verb)
    }

    /// Its object's name and its record's id, where it has a record.
    pub fn record(&self) -> Option<(&str, &str)> {
        self.object.as_deref().zip(self.id.as_deref())
    }

    pub fn is_about(&self, object: &str, id: &str) -> bool {
        self.record() == Some((object, id))
    }
}

impl Body {
    pub fn loses_data(&self) -> bool {
        self.data.iter().any(|impact| impact.lost > 0)
    }

    pub fn undo_until(&self) -> Option<Timestamp> {
        self.archive.as_ref().map(|(_, until)| *until).or(self.overflow.as_ref().map(|overflow| overflow.until))
    }

    /// One body for a change to records and a change to the app.
    pub fn joined(mut self, mut schema: Body) -> Body {
        schema.effects.append(&mut self.effects);
        self.notes.append(schema.notes);
        self.leave_to_admins();
        Body { effects: schema.effects, data: schema.data, archive: schema.archive, renaming: schema.renaming, ..self }
    }

    /// For a change of which only an admin can see all, and so be the second person.
    pub fn leave_to_admins(&mut self) {
        let mut reasons = HashSet::new();
        self.holds.retain(|hold| reasons.insert(hold.reason.clone()));
        self.holds.iter_mut().for_each(|hold| hold.role = ADMIN.to_owned());
    }

    /// Whether it changes the app itself, or who may use it.
    pub fn changes_app(&self) -> bool {
        self.archive.is_some() || self.effects.iter().any(|effect| effect.is_schema)
    }

    /// Whether these are its arguments, but for how the app's name was spelt.
    pub(crate) fn is_for(&self, given: &Arguments) -> bool {
        let mut given = given.0.iter().filter(|(name, _)| !matches!(name.as_str(), "dryRun" | "idempotencyKey"));
        let same_name = |a: &Json, b: &Json| a.as_str().map(names::key) == b.as_str().map(names::key);
        given.clone().count() == self.arguments.len()
            && given.all(|(name, value)| {
                self.arguments.get(name).is_some_and(|own| own == value || name == "app" && same_name(own, value))
            })
    }

    pub fn summary(&self, app: &App) -> String {
        match self.effects.as_slice() {
            _ if let Some(import) = &self.import => import.summary(),
            [first, ..] if let Some(overflow) = &self.overflow => {
                format!("{}, and {}", first.summary(app), counted(overflow.records.saturating_sub(1), "more record"))
            }
            [] => "Nothing changes".to_owned(),
            [only] => only.summary(app),
            [first, others @ ..] => {
                let others = counted(others.len() as u64, if first.is_schema { "more item" } else { "more record" });
                format!("{}, and {others}", first.summary(app))
            }
        }
    }
}
