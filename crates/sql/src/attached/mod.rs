//! The source of an app whose records live in a user's own SQLite or PostgreSQL database. Docent adds nothing to it.

mod define;
mod layout;
mod mapping;
mod moves;
mod refresh;
mod source;
mod writing;

use std::sync::Arc;
use std::time::Duration;

use docent_model::text::list_up_to;
use docent_model::{App, Code, Error, Json, Problems, Result, Value};
use docent_source::{Attachment, Care, Connector, Outcome, Reveal, Source, Survey};
pub use layout::{Column, Filled, Form, Layout, Reference, Spelling, Table, identifier, qualified};
pub use mapping::{Mapping, Slot, split_id};

use crate::database::{Connection, Read};
use crate::dialect::Dialect;
use crate::postgres::AttachedPostgres;
use crate::sqlite::AttachedSqlite;

/// In how many rows JSON is searched for secrets.
pub const JSON_SAMPLE: usize = 1000;

/// How much of the data is looked at, where the schema does not say what a column holds.
#[derive(Clone, Copy)]
pub enum Look {
    Schema,
    Some,
    All,
}

/// One attached database. It connects when it is first needed, and again after any failure.
pub trait Driver: Send + Sync {
    fn dialect(&self, layout: &Layout) -> &'static dyn Dialect;

    fn inspect(&self, schemas: &[String], look: Look) -> Result<Layout>;

    /// The column's value, given as `raw`, in the form that a native column of its type has.
    fn read(&self, column: &Column, raw: String) -> String;

    /// A value as it is bound to be written into the column.
    fn written(&self, column: &Column, value: &Value) -> Value;

    fn placeholder(&self, column: &Column, number: usize) -> String;

    /// Runs `job` on one snapshot. It may abandon a run and start it again.
    fn snapshot(&self, job: Read) -> Result<()>;

    /// Runs `job` once, in a transaction that has the savepoint `job`, and rolls back whatever it has not committed.
    fn transaction(&self, job: Read) -> Result<()>;

    /// What lets an insert set a key that the database always makes itself.
    fn overriding(&self) -> &'static str {
        ""
    }

    /// These three are as in [`docent_source::Outside`].
    fn prepare(&self, _: &dyn Connection) -> Result<String> {
        Ok(String::new())
    }

    fn commit(&self, connection: &dyn Connection) -> Result<Outcome>;

    fn outcome_of(&self, _: &dyn Connection, _ticket: &str) -> Result<Option<Outcome>> {
        Ok(None)
    }
}

/// A driver's error for a query that names what the database no longer has.
pub fn mismatch(detail: &str) -> Error {
    let mut error = Error::new(Code::Unavailable, "");
    error.mismatch = Some((String::new(), detail.to_owned()));
    error
}

/// A driver's error for a write that breaks a rule: one with a name, or one about a column.
pub fn broken(code: Code, message: &str, rule: Option<&str>, column: Option<&str>) -> Error {
    let mut error = Error::new(code, message);
    error.reason = rule.map(str::to_owned);
    column.into_iter().fold(error, Error::at)
}

pub struct SqlConnector {
    kind: &'static str,
    reveal: Reveal,
    query_time: Duration,
}

impl SqlConnector {
    /// One for each kind of database. A query is stopped after `query_time`.
    pub fn all(reveal: &Reveal, query_time: Duration) -> Vec<Arc<dyn Connector>> {
        ["sqlite", "postgres"].map(|kind| Arc::new(Self { kind, reveal: Arc::clone(reveal), query_time }) as _).into()
    }

    fn driver(&self, attachment: &Attachment) -> Arc<dyn Driver> {
        let (reveal, target) = (Arc::clone(&self.reveal), attachment.target.clone());
        let target = Box::new(move || reveal(&target));
        match self.kind {
            "sqlite" => Arc::new(AttachedSqlite::new(target, attachment.writable, self.query_time)),
            _ => Arc::new(AttachedPostgres::new(target, attachment.writable, self.query_time)),
        }
    }
}

pub type Target = Box<dyn Fn() -> Result<String> + Send + Sync>;

fn layout_of(attachment: &Attachment) -> Result<Layout> {
    if attachment.layout.is_empty() {
        Ok(Layout::default())
    } else {
        serde_json::from_str(&attachment.layout).map_err(Error::internal)
    }
}

impl Connector for SqlConnector {
    fn kind(&self) -> &'static str {
        self.kind
    }

    fn survey(&self, attachment: &Attachment, document: &Json, care: Care) -> Result<Survey> {
        let (mut old, mut document) = (layout_of(attachment)?, document.clone());
        let mut new = self
            .driver(attachment)
            .inspect(&attachment.schemas, if old.tables.is_empty() { Look::Some } else { Look::All })?;
        if new.tables.is_empty() {
            return Err(Error::new(Code::NotFound, "The database has no table that this connection may read."));
        }
        new.suspect_copies();
        let mut notes: Vec<String> = new.unread.iter().map(|table| format!("Left out: {table}")).collect();
        match care {
            Care::Unattended => new = refresh::without_a_person(&old, &new, &document),
            Care::Attended(told) => {
                moves::apply(told, &mut old, &new, &mut document)?;
                moves::check(told, &old, &new, &document)?;
            }
        }
        let (document, secrets) = refresh::follow(&old, &new, &document);
        if !secrets.is_empty() {
            let secrets = list_up_to(secrets, 30);
            notes.push(format!(
                "These look like secrets, and are hidden unless an admin adds them with upsert_property: {secrets}. \
                 That goes by names alone, so look for others."
            ));
        }
        let layout = serde_json::to_string(&new).map_err(Error::internal)?;
        Ok(Survey { attachment: Attachment { layout, ..attachment.clone() }, document, notes })
    }

    fn open(&self, attachment: &Attachment, mut app: App, problems: &mut Problems) -> Result<Arc<dyn Source>> {
        let mapping = Mapping::new(self.driver(attachment), &layout_of(attachment)?, &mut app, problems);
        Ok(Arc::new(source::Attached::new(app, mapping, self.kind, attachment)))
    }
}
