//! Background work: logging calls in batches, sealing the audit trail, and cleaning up what has expired.

use std::sync::Arc;
use std::time::Duration;

use docent_model::Result;
use docent_source::{Entry, Retention, Store};
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::task::JoinHandle;
use tokio::time::{Instant, timeout};

use crate::{Settings, audit};

const FLUSH_EVERY: Duration = Duration::from_millis(500);
/// This many calls are logged without waiting for the clock, so that memory does not grow with the rate.
const FULL_BATCH: usize = 5000;
const CLEAN_EVERY: Duration = Duration::from_secs(60);
/// Longer than a refresh token lasts.
const EXPIRED_TOKEN_TIME: Duration = Duration::from_secs(100 * 24 * 3600);
const MOST_TURNED_AWAY: usize = 4;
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
    is_full: Notify,
    /// The tokens of the calls among those that were turned away.
    turned_away: Mutex<Vec<Option<Arc<str>>>>,
    lifetime: Duration,
}

impl Activity {
    pub fn start(store: Arc<dyn Store>, settings: &Settings) -> Self {
        let log = Arc::new(Log {
            store,
            waiting: Mutex::default(),
            is_full: Notify::new(),
            turned_away: Mutex::default(),
            lifetime: settings.log_time,
        });
        let task = tokio::spawn(keep_house(Arc::clone(&log), settings.preview_lifetime));
        Self { log, task: Mutex::new(Some(task)) }
    }

    pub fn log(&self, entry: Entry) {
        let mut waiting = self.log.waiting.lock();
        waiting.push(entry);
        if waiting.len() == FULL_BATCH {
            self.log.is_full.notify_one();
        }
    }

    /// For a call that is turned away unread. Those can come without end, so only a few are kept from each moment.
    pub fn log_turned_away(&self, entry: Entry) {
        let mut seen = self.log.turned_away.lock();
        if seen.len() < MOST_TURNED_AWAY && !seen.contains(&entry.token) {
            seen.push(entry.token.clone());
            self.log(entry);
        }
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
        let sealed = audit::seal(&*self.store).await;
        self.turned_away.lock().clear();
        let entries = std::mem::take(&mut *self.waiting.lock());
        if entries.is_empty() { sealed } else { sealed.and(self.store.write(move |ledger| ledger.log(&entries)).await) }
    }

    async fn clean_up(&self, preview_lifetime: Duration) -> Result<()> {
        let ago = |time: Duration| Timestamp::now().checked_sub(time).unwrap_or(Timestamp::UNIX_EPOCH);
        let (expired, lapsed) = (ago(preview_lifetime.saturating_mul(LIFETIMES_REMEMBERED)), ago(EXPIRED_TOKEN_TIME));
        let retention = Retention { expired, lapsed, logged: ago(self.lifetime), most_logged: MOST_LOGGED };
        while self.store.write(move |ledger| ledger.clean_up(&retention)).await? {}
        Ok(())
    }
}

async fn keep_house(log: Arc<Log>, preview_lifetime: Duration) {
    let (mut next_cleaning, mut is_failing) = (Instant::now(), false);
    loop {
        _ = timeout(FLUSH_EVERY, log.is_full.notified()).await;
        let mut outcome = log.flush().await;
        if Instant::now() >= next_cleaning {
            next_cleaning = Instant::now() + CLEAN_EVERY.min(preview_lifetime).min(log.lifetime);
            outcome = outcome.and(log.clean_up(preview_lifetime).await);
        }
        match (std::mem::replace(&mut is_failing, outcome.is_err()), outcome) {
            (false, Err(error)) => {
                tracing::warn!("the call log and the audit trail are not kept up: {}", error.message)
            }
            (true, Ok(())) => tracing::info!("the call log and the audit trail are kept up again"),
            _ => {}
        }
    }
}
