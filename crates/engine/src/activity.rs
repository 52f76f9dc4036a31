//! Background work: logging calls in batches, and cleaning up what has expired.

use std::sync::Arc;
use std::time::Duration;

use docent_model::Result;
use docent_source::{Entry, Store};
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};

const FLUSH_EVERY: Duration = Duration::from_millis(500);
const CLEAN_EVERY: Duration = Duration::from_secs(60);
const LOG_LIFETIME: Duration = Duration::from_secs(30 * 24 * 3600);
const MOST_LOGGED: i64 = 1_000_000;
/// An expired change can still be told from an unknown one for this many preview lifetimes.
const LIFETIMES_REMEMBERED: u32 = 24;

pub struct Activity {
    log: Arc<Log>,
    task: Mutex<Option<JoinHandle<()>>>,
}

struct Log {
    store: Arc<dyn Store>,
    waiting: Mutex<Vec<Entry>>,
}

impl Activity {
    pub fn start(store: Arc<dyn Store>, preview_lifetime: Duration) -> Self {
        let log = Arc::new(Log { store, waiting: Mutex::default() });
        let task = tokio::spawn(keep_house(Arc::clone(&log), preview_lifetime));
        Self { log, task: Mutex::new(Some(task)) }
    }

    pub fn log(&self, entry: Entry) {
        self.log.waiting.lock().push(entry);
    }

    pub async fn stop(&self) -> Result<()> {
        let task = self.task.lock().take();
        if let Some(task) = task {
            task.abort();
            _ = task.await;
        }
        self.log.flush().await
    }
}

impl Log {
    async fn flush(&self) -> Result<()> {
        let entries = std::mem::take(&mut *self.waiting.lock());
        if entries.is_empty() { Ok(()) } else { self.store.write(move |ledger| ledger.log(&entries)).await }
    }

    async fn clean_up(&self, preview_lifetime: Duration) -> Result<()> {
        let ago = |time: Duration| Timestamp::now().checked_sub(time).unwrap_or(Timestamp::UNIX_EPOCH);
        let (expired, logged) = (ago(preview_lifetime.saturating_mul(LIFETIMES_REMEMBERED)), ago(LOG_LIFETIME));
        while self.store.write(move |ledger| ledger.clean_up(expired, logged, MOST_LOGGED)).await? {}
        Ok(())
    }
}

async fn keep_house(log: Arc<Log>, preview_lifetime: Duration) {
    let mut next_cleaning = Instant::now();
    loop {
        sleep(FLUSH_EVERY).await;
        let mut outcome = log.flush().await;
        if Instant::now() >= next_cleaning {
            next_cleaning = Instant::now() + CLEAN_EVERY.min(preview_lifetime);
            outcome = outcome.and(log.clean_up(preview_lifetime).await);
        }
        if let Err(error) = outcome {
            tracing::warn!("the call log was not kept up: {}", error.message);
        }
    }
}
