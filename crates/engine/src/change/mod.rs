//! A write is a change: rehearsed, shown, committed once and audited.

mod approval;
mod body;
mod effect;
mod errand;
mod flow;
mod history;
mod journal;
mod overflow;
mod receipt;
mod renames;
mod same;
mod sequel;
mod sight;
mod undo;
mod work;

use std::sync::Arc;

pub use approval::{Decision, Hold};
pub use body::{Body, Compensation, Need, READ, Subject, Undo};
use docent_model::names::Named;
use docent_model::text::quote;
use docent_model::{Call, Code, Error, Json, JsonMap, Result};
use docent_source::{Errand, StoredChange};
pub use effect::Effect;
pub use flow::reload;
pub use history::Wanted;
use jiff::Timestamp;
pub use overflow::{Fresh, Overflow, Overflowed, Part};
pub use renames::{Renames, Renaming};
use serde_json::json;

use crate::access::Access;
use crate::access::members::Move;
use crate::automation::Chore;
use crate::build::Blueprint;
use crate::catalog::{Arguments, Tool};
use crate::import::Import;
use crate::write::Operation;

const MOST_KEY_BYTES: usize = 255;
/// The one write that is saved unless it is held back, under any policy. A claim that had to wait would be of no use.
pub const ACTS_AT_ONCE: &str = "claim_notification";

/// A write that a handler has checked, and that has not touched the source yet.
pub struct Proposal {
    pub access: Access,
    /// The call that gives these operations. It is what a change stores, and what its commit runs again.
    pub tool: &'static str,
    pub arguments: JsonMap,
    pub key: Option<String>,
    pub plan: Plan,
    pub undoing: Option<undo::Undoing>,
}

pub enum Plan {
    Records(Vec<Operation>),
    Schema(Box<Blueprint>),
    Members(Vec<Move>),
    /// Takes these effects back.
    Restore(Vec<Effect>),
    Compensate(Vec<Compensation>),
    Errand(Errand),
    Chore(Chore),
    /// The part of an import that goes into existing objects.
    Import(Arc<Import>),
    /// Takes back the effects of a change that had too many to hold.
    RestoreOverflow(Overflowed),
    /// Records, and then other objects of the app.
    Both(Box<Plan>, Box<Blueprint>),
}

impl Plan {
    fn blueprint(&self) -> Option<&Blueprint> {
        if let Plan::Schema(blueprint) | Plan::Both(_, blueprint) = self { Some(blueprint) } else { None }
    }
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
        Ok(Box::new(Self { access, tool, arguments, key, plan, undoing: None }))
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
    Undone,
    /// It was sent to an outside system, whose answer has not been heard.
    OutcomeUnknown,
}

impl Status {
    pub const ALL: [Self; 7] = [
        Self::Preview,
        Self::AwaitingApproval,
        Self::Committed,
        Self::Rejected,
        Self::Expired,
        Self::Undone,
        Self::OutcomeUnknown,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Status::Preview => "preview",
            Status::AwaitingApproval => "awaiting_approval",
            Status::Committed => "committed",
            Status::Rejected => "rejected",
            Status::Expired => "expired",
            Status::Undone => "undone",
            Status::OutcomeUnknown => "outcome_unknown",
        }
    }

    /// A change that has been undone was saved all the same.
    pub fn was_saved(self) -> bool {
        matches!(self, Status::Committed | Status::Undone)
    }
}

impl Named for Status {
    fn name(&self) -> &str {
        Status::name(*self)
    }
}

#[derive(Clone)]
pub struct Change {
    pub id: i64,
    pub app: String,
    pub user: String,
    pub status: Status,
    pub expires: Option<Timestamp>,
    /// The audit entry of its commit.
    entry: Option<i64>,
    pub body: Body,
    /// Some of it has been taken out, which its reader may not see.
    pub is_partial: bool,
}

pub fn name_of(id: i64) -> String {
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
        let status = match Status::ALL.into_iter().find(|status| status.name() == stored.status) {
            Some(Preview | AwaitingApproval) if stored.expires.is_some_and(|expires| expires <= Timestamp::now()) => {
                Expired
            }
            status => status.ok_or_else(|| Error::internal(format!("a change has the status {}", stored.status)))?,
        };
        let body = serde_json::from_str(&stored.body).map_err(Error::internal)?;
        let StoredChange { id, app, user, expires, entry, .. } = stored;
        Ok(Self { id, app, user, status, expires, entry, body, is_partial: false })
    }

    fn stored(&self) -> Result<StoredChange> {
        // A key is taken only by a change that has written, or that still may without its caller.
        let holds_key = matches!(self.status, Status::Committed | Status::AwaitingApproval | Status::OutcomeUnknown);
        Ok(StoredChange {
            id: self.id,
            app: self.app.clone(),
            user: self.user.clone(),
            status: self.status.name().to_owned(),
            key: self.body.key.clone().filter(|_| holds_key),
            expires: self.expires,
            entry: self.entry,
            body: serde_json::to_string(&self.body).map_err(Error::internal)?,
        })
    }

    pub fn name(&self) -> String {
        name_of(self.id)
    }

    pub fn can_be_undone(&self) -> bool {
        let is_kept = self.body.undo_until().is_none_or(|until| until > Timestamp::now());
        self.status == Status::Committed && self.body.undo != Undo::None && is_kept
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
