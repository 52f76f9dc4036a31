//! A write is a change: rehearsed, shown, committed once and audited.

mod effect;
mod flow;
mod same;
mod work;

use docent_model::names::{self, Notes};
use docent_model::text::{counted, quote};
use docent_model::{App, Call, Code, Error, Json, JsonMap, Result};
use docent_source::StoredChange;
pub use effect::Effect;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::access::Access;
use crate::build::{Blueprint, Impact};
use crate::catalog::{Arguments, Tool};
use crate::write::Operation;

const MOST_KEY_BYTES: usize = 255;

/// A write that a handler has checked, and that has not touched the source yet.
pub struct Proposal {
    pub access: Access,
    /// The call that gives these operations. It is what a change stores, and what its commit runs again.
    pub tool: &'static str,
    pub arguments: JsonMap,
    pub key: Option<String>,
    pub plan: Plan,
}

pub enum Plan {
    Records(Vec<Operation>),
    Schema(Blueprint),
}

impl Proposal {
    pub(crate) fn new(access: Access, tool: &'static str, arguments: Arguments, plan: Plan) -> Result<Box<Self>> {
        let key = arguments.text("idempotencyKey").map(str::to_owned);
        if key.as_ref().is_some_and(|key| key.len() > MOST_KEY_BYTES || key.contains('\0')) {
            return Err(
                Error::invalid(format!("A key is text of at most {MOST_KEY_BYTES} bytes.")).at("idempotencyKey")
            );
        }
        let mut arguments = arguments.0;
        arguments.retain(|name, _| !matches!(name.as_str(), "dryRun" | "idempotencyKey"));
        arguments.get_mut("app").into_iter().for_each(|app| *app = access.app().name.as_str().into());
        Ok(Box::new(Self { access, tool, arguments, key, plan }))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Desire {
    Preview,
    Commit,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Preview,
    AwaitingApproval,
    Committed,
    Rejected,
    Expired,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Status::Preview => "preview",
            Status::AwaitingApproval => "awaiting_approval",
            Status::Committed => "committed",
            Status::Rejected => "rejected",
            Status::Expired => "expired",
        }
    }
}

pub struct Change {
    pub id: i64,
    pub app: String,
    pub user: String,
    pub status: Status,
    pub expires: Option<Timestamp>,
    pub body: Body,
}

/// Stored as JSON. For a committed change it is the audit entry's detail.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Body {
    pub tool: String,
    pub arguments: JsonMap,
    pub effects: Vec<Effect>,
    /// What a change to an app does to its data.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub data: Vec<Impact>,
    /// The records that it moves to another state, as they stood.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subjects: Vec<Subject>,
    #[serde(default, skip_serializing_if = "Json::is_null")]
    pub output: Json,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Notes,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// The time, if the write asked for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock: Option<Timestamp>,
    /// Why it waits, or waited, for a person.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The fresh preview that took its place when it was found stale.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaced_by: Option<i64>,
}

/// Whoever places or approves a record agrees to what it holds, though the change itself sets only its state.
#[derive(Serialize, Deserialize)]
pub struct Subject {
    pub shown: String,
    /// Of its lines, and of its fields other than text, times and derived ones.
    pub digest: String,
}

fn name_of(id: i64) -> String {
    format!("chg_{id}")
}

fn unknown(name: &str) -> Error {
    let message = format!("There is no change {}. Use the id from a preview, or make the write again.", quote(name));
    Error::new(Code::NotFound, message).at("change")
}

pub fn parse_id(name: &str) -> Result<i64> {
    name.trim().to_lowercase().trim_start_matches("chg_").parse().map_err(|_| unknown(name))
}

impl Change {
    fn load(stored: StoredChange) -> Result<Self> {
        use Status::*;
        let mut statuses = [Preview, AwaitingApproval, Committed, Rejected, Expired].into_iter();
        let status = match statuses.find(|status| status.name() == stored.status) {
            Some(Preview | AwaitingApproval) if stored.expires.is_some_and(|expires| expires <= Timestamp::now()) => {
                Expired
            }
            status => status.ok_or_else(|| Error::internal(format!("a change has the status {}", stored.status)))?,
        };
        let body = serde_json::from_str(&stored.body).map_err(Error::internal)?;
        Ok(Self { id: stored.id, app: stored.app, user: stored.user, status, expires: stored.expires, body })
    }

    fn stored(&self) -> Result<StoredChange> {
        // A key is taken only by a change that has written, or that still may without its caller.
        let holds_key = matches!(self.status, Status::Committed | Status::AwaitingApproval);
        Ok(StoredChange {
            id: self.id,
            app: self.app.clone(),
            user: self.user.clone(),
            status: self.status.name().to_owned(),
            key: self.body.key.clone().filter(|_| holds_key),
            expires: self.expires,
            body: serde_json::to_string(&self.body).map_err(Error::internal)?,
        })
    }

    pub fn name(&self) -> String {
        name_of(self.id)
    }

    /// The call that leads to a fresh preview of the same write.
    pub fn retry(&self) -> Call {
        match (self.body.replaced_by, Tool::named(&self.body.tool)) {
            (Some(fresh), _) => Call::new("get_change", json!({"change": name_of(fresh)})),
            (None, tool) => {
                Call::new(tool.map_or("browse_screens", |tool| tool.name), Json::Object(self.body.arguments.clone()))
            }
        }
    }
}

impl Body {
    pub fn loses_data(&self) -> bool {
        self.data.iter().any(|impact| impact.lost > 0)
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
            [] => "Nothing changes".to_owned(),
            [only] => only.summary(app),
            [first, others @ ..] => {
                format!(
                    "{}, and {}",
                    first.summary(app),
                    counted(others.len() as u64, if first.is_schema { "more item" } else { "more record" })
                )
            }
        }
    }
}
