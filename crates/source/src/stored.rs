//! What the store holds: apps, people and their credentials, changes and the audit trail.

use std::borrow::Cow;
use std::sync::Arc;

use docent_model::{App, Problems, Result, definition};
use jiff::Timestamp;

#[derive(Clone, Debug)]
pub struct File {
    pub id: String,
    pub name: String,
    pub media_type: String,
    pub size: i64,
}

#[derive(Clone, Debug)]
pub struct StoredApp {
    pub version: i64,
    pub definition: String,
    /// An [`crate::Attachment`], as JSON, if its records are not in the store.
    pub attachment: Option<String>,
}

impl StoredApp {
    pub fn compile(&self) -> Result<App> {
        let (mut document, mut problems) = (definition::parse_document(&self.definition)?, Problems::default());
        let app = definition::App::read(&mut document, &mut problems).compile(&mut problems);
        problems.finish(Ok(App { version: self.version, ..app }))
    }
}

#[derive(Clone, Debug, Default)]
pub struct User {
    pub name: String,
    pub is_owner: bool,
    /// By which single sign-on first finds them.
    pub email: Option<String>,
    /// Its hash, as a PHC string.
    pub password: Option<String>,
    /// Who they are to the provider of single sign-on: its issuer, a space, and their id there.
    pub subject: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Membership {
    pub user: String,
    /// `None` is every app.
    pub app: Option<String>,
    pub role: String,
}

#[derive(Clone, Debug, Default)]
pub struct Token {
    /// Names the token in the audit trail. It is no secret.
    pub id: String,
    pub digest: String,
    pub user: String,
    /// What it is for, or the name of the client that holds it.
    pub label: String,
    pub writes: String,
    /// The only apps that it reaches, if it is so limited.
    pub apps: Option<Vec<String>>,
    /// The role that it acts under, where that is less than its user's.
    pub role: Option<String>,
    /// JSON that only the engine reads.
    pub limits: String,
    /// The address that it was issued for through OAuth.
    pub audience: Option<String>,
    pub expires: Option<Timestamp>,
}

/// Something short-lived that signing in needs: a session, an invitation, a code.
#[derive(Clone, Debug)]
pub struct Ticket {
    /// Where it is a secret, its digest.
    pub key: String,
    pub user: String,
    pub expires: Timestamp,
    /// JSON that only the engine reads.
    pub body: String,
}

pub struct Memory {
    pub id: String,
    pub kind: String,
    pub at: Timestamp,
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct StoredChange {
    pub id: i64,
    pub app: String,
    pub user: String,
    pub status: String,
    pub key: Option<String>,
    /// Unset once it is committed.
    pub expires: Option<Timestamp>,
    /// The audit entry of its commit.
    pub entry: Option<i64>,
    /// JSON that only the engine reads.
    pub body: String,
}

pub struct ChangeQuery<'a> {
    pub app: Option<&'a str>,
    pub user: Option<&'a str>,
    pub statuses: &'a [&'static str],
    /// Only those with a lower id.
    pub before: i64,
    pub most: usize,
}

/// Who asked for what, and how it ended.
#[derive(Clone, Debug)]
pub struct Entry {
    pub at: Timestamp,
    pub user: Arc<str>,
    pub token: Option<Arc<str>>,
    pub agent: Cow<'static, str>,
    pub interface: Cow<'static, str>,
    pub tool: Cow<'static, str>,
    pub outcome: Cow<'static, str>,
    pub change: Option<i64>,
    /// JSON: the change for a write, the arguments for any other call.
    pub detail: String,
}

pub struct Audited {
    pub id: i64,
    pub entry: Entry,
    pub digest: String,
}

pub struct EntryQuery<'a> {
    pub user: Option<&'a str>,
    pub token: Option<&'a str>,
    /// Any, where it is empty. These are plain words.
    pub outcomes: &'a [&'static str],
    pub change: Option<i64>,
    pub before: Timestamp,
    pub most: usize,
}

#[derive(Clone, Copy)]
pub struct Retention {
    /// Changes that expired uncommitted before this are forgotten.
    pub expired: Timestamp,
    /// So are tokens that expired before this.
    pub lapsed: Timestamp,
    /// So are log entries from before this, and all but the latest `most_logged`.
    pub logged: Timestamp,
    pub most_logged: i64,
}

/// A record in whose history a commit belongs.
pub struct Touched<'a> {
    pub object: &'a str,
    pub id: &'a str,
    pub is_new: bool,
    /// The part of a large change's body that is about it, so that its history is read without the rest.
    pub excerpt: Option<String>,
}
