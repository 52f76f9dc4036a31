//! What the store holds for work that nobody is waiting on: runs, notifications and webhooks.

use docent_model::Result;
use jiff::Timestamp;

/// One run of a job, or one delivery to a webhook.
#[derive(Clone, Debug)]
pub struct StoredRun {
    pub id: i64,
    pub app: String,
    pub routine: String,
    /// Empty where it is about none.
    pub record: String,
    pub status: String,
    pub started: Timestamp,
    /// When a server should next take it up. Unset once it has ended.
    pub due: Option<Timestamp>,
    /// JSON that only the engine reads.
    pub body: String,
}

#[derive(Clone, Copy)]
pub struct RunQuery<'a> {
    pub app: &'a str,
    pub routine: &'a str,
    pub record: Option<&'a str>,
    /// These are plain words.
    pub statuses: &'a [&'static str],
    /// Only those that started after this.
    pub since: Timestamp,
}

#[derive(Clone, Debug)]
pub struct Notification {
    pub id: i64,
    pub app: String,
    pub sender: String,
    /// Whom it is for. With both empty, that is everyone in the app.
    pub user: String,
    pub role: String,
    pub sent: Timestamp,
    pub status: String,
    pub claimed_until: Option<Timestamp>,
    /// JSON that only the engine reads.
    pub body: String,
}

#[derive(Clone, Copy)]
pub enum Party<'a> {
    Sender(&'a str),
    /// All that a user gets: by name, through their role, or like everyone.
    Reader {
        user: &'a str,
        role: &'a str,
    },
    /// What was sent to just this user and role, as [`Notification`] has them.
    Address {
        user: &'a str,
        role: &'a str,
    },
}

#[derive(Clone)]
pub struct NotificationQuery<'a> {
    pub app: &'a str,
    pub party: Party<'a>,
    /// These are plain words.
    pub statuses: &'a [&'static str],
    /// Only those that are, or are not, under a claim now.
    pub is_claimed: Option<bool>,
    pub ids: std::ops::Range<i64>,
    pub is_oldest_first: bool,
}

#[derive(Clone, Debug)]
pub struct Webhook {
    pub app: String,
    pub name: String,
    pub url: String,
    pub events: Vec<String>,
    /// Sealed, with a key that is not in the store.
    pub secret: String,
}

pub trait AgendaBooks {
    fn run(&self, id: i64) -> Result<Option<StoredRun>>;

    /// The newest first.
    fn runs(&self, query: &RunQuery, most: usize) -> Result<Vec<StoredRun>>;

    fn count_runs(&self, query: &RunQuery) -> Result<u64>;

    /// Those that have been due longest come first.
    fn due_runs(&self, most: usize) -> Result<Vec<StoredRun>>;

    fn notifications(&self, query: &NotificationQuery, most: usize) -> Result<Vec<Notification>>;

    fn count_notifications(&self, query: &NotificationQuery) -> Result<u64>;

    fn webhooks(&self) -> Result<Vec<Webhook>>;
}

pub trait AgendaLedger {
    /// The next id of a run or a notification. Ids rise in the order of their commits, and none is given twice.
    fn new_id(&self, of: &str) -> Result<i64>;

    fn put_run(&self, run: &StoredRun) -> Result<()>;

    fn remove_run(&self, id: i64) -> Result<()>;

    /// With no new name, its runs are removed.
    fn rename_routine(&self, app: &str, from: &str, to: Option<&str>) -> Result<()>;

    fn put_notification(&self, notification: &Notification) -> Result<()>;

    /// With no new name, what was sent to the role is removed.
    fn readdress(&self, app: &str, role: &str, to: Option<&str>) -> Result<()>;

    fn put_webhook(&self, webhook: &Webhook) -> Result<()>;

    fn remove_webhook(&self, app: &str, name: &str) -> Result<()>;
}
