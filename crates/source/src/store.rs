//! Docent's own store: reading it, and writing it inside a transaction.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use docent_model::{App, Error, Result};
use jiff::Timestamp;

use crate::stored::{
    Audited, ChangeQuery, Entry, EntryQuery, File, Membership, Memory, Retention, StoredApp, StoredChange, Ticket,
    Token, Touched, User,
};
use crate::{AgendaBooks, AgendaLedger, Job, Pending, Soon, Source, complete};

pub trait Store: Send + Sync {
    /// Rises whenever an app, user or token changes, in any process. Caches of those are valid while it stands.
    fn generation(&self) -> Result<i64>;

    /// The same, from a look that began after this call. Calls that come together may share one.
    fn shared_generation(&self) -> Soon<'_, i64>;

    /// The source of an app whose records live in this store.
    fn native(&self, app: Arc<App>) -> Arc<dyn Source>;

    /// Runs `job` on one snapshot. It may abandon a run and start it again.
    fn run_read(&self, job: &mut dyn FnMut(&dyn Books) -> Result<()>) -> Result<()>;

    fn run_write(&self, job: Job<dyn Ledger>) -> Pending;
}

impl dyn Store {
    pub fn read<T>(&self, mut work: impl FnMut(&dyn Books) -> Result<T>) -> Result<T> {
        let mut slot = None;
        self.run_read(&mut |books| work(books).map(|value| slot = Some(value)))?;
        slot.ok_or_else(|| Error::internal("a read ended without running"))
    }

    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Ledger) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        complete(|job| self.run_write(job), |ledger: Arc<dyn Ledger>| work(&*ledger)).await
    }
}

/// What can be read from the store.
pub trait Books: AgendaBooks + Send + Sync {
    fn apps(&self) -> Result<Vec<StoredApp>>;

    fn user(&self, name: &str) -> Result<Option<User>>;

    fn users(&self) -> Result<Vec<User>>;

    /// The first owner: the one that a store starts with, while that is there.
    fn owner(&self) -> Result<String>;

    fn memberships_of(&self, user: &str) -> Result<Vec<Membership>>;

    /// Those of that app, and those that hold in every app.
    fn memberships_in(&self, app: &str) -> Result<Vec<Membership>>;

    /// By its id or its digest.
    fn token(&self, key: &str) -> Result<Option<Token>>;

    fn tokens(&self) -> Result<Vec<Token>>;

    /// An expired one is not found.
    fn ticket(&self, kind: &str, key: &str) -> Result<Option<Ticket>>;

    /// Those that expire last come first.
    fn tickets(&self, kind: &str) -> Result<Vec<Ticket>>;

    /// The newest first.
    fn memories(&self, user: &str, app: &str) -> Result<Vec<Memory>>;

    /// Those embeddings that are stored, by their keys.
    fn vectors(&self, keys: &[String]) -> Result<HashMap<String, Vec<f32>>>;

    /// Its name and its content.
    fn file(&self, app: &str, id: &str) -> Result<Option<(String, Vec<u8>)>>;

    fn change(&self, id: i64) -> Result<Option<StoredChange>>;

    fn change_by_key(&self, user: &str, key: &str) -> Result<Option<StoredChange>>;

    /// The newest first.
    fn changes(&self, query: &ChangeQuery) -> Result<Vec<StoredChange>>;

    /// The changes that have that status and have not expired.
    fn open_changes(&self, status: &str) -> Result<Vec<StoredChange>>;

    /// The commits that touched a record, among those with these audit entries, the newest first.
    fn history(&self, app: &str, record: (&str, &str), entries: Range<i64>, most: usize) -> Result<Vec<StoredChange>>;

    /// Whether one of these audit entries is of a commit that created a record with that id.
    fn was_created(&self, app: &str, record: (&str, &str), entries: Range<i64>) -> Result<bool>;

    /// What each change of an app's definition did to its names, with that change's audit entry, the oldest first.
    fn renames(&self, app: &str) -> Result<Vec<(i64, String)>>;

    fn archived(&self, archive: &str, part: i64) -> Result<Option<String>>;

    /// From the audit trail and the log together, the newest first.
    fn entries(&self, query: &EntryQuery) -> Result<Vec<Entry>>;

    /// The next entries of the audit trail.
    fn audit_after(&self, id: i64, most: usize) -> Result<Vec<Audited>>;

    /// The ids and digests of the next entries.
    fn digests_after(&self, id: i64, most: usize) -> Result<Vec<(i64, String)>>;

    /// The next seals: each an entry's id, and the hash of the chain up to it.
    fn seals_after(&self, id: i64, most: usize) -> Result<Vec<(i64, String)>>;

    fn last_seal(&self) -> Result<Option<(i64, String)>>;
}

/// The store, inside a write transaction.
pub trait Ledger: Books + AgendaLedger {
    /// Saves an app's definition.
    fn put_app(&self, app: &App, definition: &str, attachment: Option<&str>) -> Result<()>;

    /// With its runs, notifications and webhooks.
    fn remove_app(&self, app: &str) -> Result<()>;

    /// Does nothing where the app has that file already. A file that is not kept by `expires` is cleaned up.
    fn add_file(&self, app: &str, file: &File, content: &[u8], expires: Timestamp) -> Result<()>;

    /// Makes sure that a file is never cleaned up, and gives it if the app has it.
    fn keep_file(&self, app: &str, id: &str) -> Result<Option<File>>;

    /// Lets all of an app's files be cleaned up then, but for those that are kept again.
    fn release_files(&self, app: &str, expires: Timestamp) -> Result<()>;

    fn put_memory(&self, user: &str, app: &str, memory: &Memory) -> Result<()>;

    fn remove_memory(&self, user: &str, app: &str, id: &str) -> Result<()>;

    fn put_vectors(&self, vectors: &[(String, Vec<f32>)]) -> Result<()>;

    fn remove_vector(&self, key: &str) -> Result<()>;

    fn put_user(&self, user: &User) -> Result<()>;

    /// With their memberships, tokens, tickets and memories.
    fn remove_user(&self, name: &str) -> Result<()>;

    fn put_membership(&self, membership: &Membership) -> Result<()>;

    fn remove_membership(&self, user: &str, app: Option<&str>) -> Result<()>;

    fn put_token(&self, token: &Token) -> Result<()>;

    fn remove_token(&self, id: &str) -> Result<()>;

    fn put_ticket(&self, kind: &str, ticket: &Ticket) -> Result<()>;

    fn remove_ticket(&self, kind: &str, key: &str) -> Result<()>;

    fn remove_tickets(&self, kind: &str, user: &str) -> Result<()>;

    fn new_change_id(&self) -> Result<i64>;

    /// Saves a change that has written nothing.
    fn save_change(&self, change: &StoredChange) -> Result<()>;

    /// Saves a committed change with its audit entry, whose detail is the change's body. Gives that entry's id.
    fn commit_change(&self, change: &StoredChange, entry: &Entry, digest: &str) -> Result<i64>;

    fn set_status(&self, change: i64, status: &str) -> Result<()>;

    /// Notes that the commit with that audit entry touched these records.
    fn add_history(&self, app: &str, records: Vec<Touched>, entry: i64, change: i64) -> Result<()>;

    fn add_renames(&self, app: &str, entry: i64, renames: &str) -> Result<()>;

    fn archive(&self, archive: &str, part: i64, content: &str, expires: Timestamp) -> Result<()>;

    fn audit(&self, entry: &Entry, digest: &str) -> Result<()>;

    fn seal(&self, entry: i64, hash: &str) -> Result<()>;

    /// Logs calls that wrote no record: reads, previews and refusals.
    fn log(&self, entries: &[Entry]) -> Result<()>;

    /// Forgets what has expired. It removes a bounded amount, and says whether more may be left.
    fn clean_up(&self, retention: &Retention) -> Result<bool>;
}
