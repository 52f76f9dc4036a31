//! Docent's own records: apps, users, tokens, changes and the audit trail.

use std::sync::Arc;

use docent_model::{App, Problems, Result, definition};
use jiff::Timestamp;

use crate::{Job, Pending, Source, complete};

pub trait Store: Send + Sync {
    /// Rises whenever an app, user or token changes, in any process. Caches of those are valid while it stands.
    fn generation(&self) -> Result<i64>;

    fn apps(&self) -> Result<Vec<StoredApp>>;

    fn account(&self, user: &str) -> Result<Option<Account>>;

    fn token(&self, digest: &str) -> Result<Option<Token>>;

    fn tokens(&self) -> Result<Vec<Token>>;

    fn change(&self, id: i64) -> Result<Option<StoredChange>>;

    /// The changes that have that status and have not expired.
    fn open_changes(&self, status: &str) -> Result<Vec<StoredChange>>;

    fn file_content(&self, app: &str, id: &str) -> Result<Option<Vec<u8>>>;

    /// The source of an app whose records live in this store.
    fn native(&self, app: Arc<App>) -> Arc<dyn Source>;

    fn run_write(&self, job: Job<dyn Ledger>) -> Pending;
}

impl dyn Store {
    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Ledger) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        complete(|job| self.run_write(job), |ledger: Arc<dyn Ledger>| work(&*ledger)).await
    }
}

/// The store, inside a write transaction.
pub trait Ledger: Send + Sync {
    /// Saves an app's definition.
    fn put_app(&self, app: &App, definition: &str) -> Result<()>;

    /// Forgets an app, with its memberships, its files and the tokens that reach only it.
    fn remove_app(&self, app: &str) -> Result<()>;

    /// Does nothing where the app has that file already. A file that is not kept by `expires` is cleaned up.
    fn add_file(&self, app: &str, file: &File, content: &[u8], expires: Timestamp) -> Result<()>;

    /// Makes sure that a file is never cleaned up, and gives it if the app has it.
    fn keep_file(&self, app: &str, id: &str) -> Result<Option<File>>;

    /// Does nothing where the user exists.
    fn add_user(&self, user: &str) -> Result<()>;

    fn set_membership(&self, user: &str, membership: &Membership) -> Result<()>;

    fn add_token(&self, digest: &str, token: &Token) -> Result<()>;

    /// False where there is no such token.
    fn remove_token(&self, id: &str) -> Result<bool>;

    fn new_change_id(&self) -> Result<i64>;

    fn change(&self, id: i64) -> Result<Option<StoredChange>>;

    fn change_by_key(&self, user: &str, key: &str) -> Result<Option<StoredChange>>;

    /// Saves a change that has written nothing.
    fn save_change(&self, change: &StoredChange) -> Result<()>;

    /// Saves a committed change with its audit entry, whose detail is the change's body.
    fn commit_change(&self, change: &StoredChange, entry: &Entry, digest: &str) -> Result<()>;

    fn audit(&self, entry: &Entry, digest: &str) -> Result<()>;

    /// Logs calls that wrote no record: reads, previews and refusals.
    fn log(&self, entries: &[Entry]) -> Result<()>;

    /// Forgets uncommitted changes that expired before `expired`, expired files, and log entries from before `logged`.
    ///
    /// It removes a bounded number, and says whether more may be left.
    fn clean_up(&self, expired: Timestamp, logged: Timestamp, most_logged: i64) -> Result<bool>;
}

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
}

impl StoredApp {
    pub fn compile(&self) -> Result<App> {
        let (mut document, mut problems) = (definition::parse_document(&self.definition)?, Problems::default());
        let app = definition::App::read(&mut document, &mut problems).compile(&mut problems);
        problems.finish(Ok(App { version: self.version, ..app }))
    }
}

#[derive(Clone, Debug)]
pub struct Account {
    pub is_owner: bool,
    pub memberships: Vec<Membership>,
}

#[derive(Clone, Debug)]
pub struct Membership {
    /// `None` is every app.
    pub app: Option<String>,
    pub role: String,
}

#[derive(Clone, Debug)]
pub struct Token {
    /// Names the token in the audit trail. It is no secret.
    pub id: String,
    pub user: String,
    pub writes: String,
    /// The one app that it reaches, if it is so limited.
    pub app: Option<String>,
    /// The role that it acts under, where that is less than its user's.
    pub role: Option<String>,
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
    /// JSON that only the engine reads.
    pub body: String,
}

/// Who asked for what, and how it ended.
#[derive(Clone, Debug)]
pub struct Entry {
    pub at: Timestamp,
    pub user: Arc<str>,
    pub token: Option<Arc<str>>,
    pub agent: &'static str,
    pub interface: &'static str,
    pub tool: &'static str,
    pub outcome: &'static str,
    pub change: Option<i64>,
    /// JSON: the change for a write, the arguments for any other call.
    pub detail: String,
}
