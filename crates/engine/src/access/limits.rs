//! How much one token may ask for, and the meter that holds it to that.

use std::time::{Duration, Instant};

use docent_model::{Code, Error, Result};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;

/// Half of what PostgreSQL is given connections for, so that one token's slow reads leave room for the others'.
const MOST_AT_ONCE: usize = 8;

/// What is not set is as high as it can be, but for the rate of a user who is no owner.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Limits {
    /// Calls a minute. Zero is no limit.
    pub rate: Option<u32>,
    pub rows: Option<u32>,
    pub batch: Option<u32>,
    pub script_millis: Option<u32>,
}

impl Limits {
    pub const USUAL_RATE: u32 = 6000;
    pub const MOST_ROWS: u32 = 1000;
    pub const MOST_OPERATIONS: u32 = 1000;
    pub const MOST_SCRIPT_MILLIS: u32 = 2000;

    pub(crate) fn most_rows(&self) -> usize {
        self.rows.unwrap_or(Self::MOST_ROWS) as usize
    }

    pub(crate) fn most_operations(&self) -> usize {
        self.batch.unwrap_or(Self::MOST_OPERATIONS) as usize
    }

    pub(crate) fn script_time(&self) -> Duration {
        Duration::from_millis(self.script_millis.unwrap_or(Self::MOST_SCRIPT_MILLIS).into())
    }
}

pub(crate) struct Meter {
    /// When the calls so far will have been paid off. It may run a minute ahead.
    paid_until: Mutex<Instant>,
    last_timeout: Mutex<Option<Instant>>,
    pub running: Semaphore,
}

impl Default for Meter {
    fn default() -> Self {
        Self { paid_until: Instant::now().into(), last_timeout: None.into(), running: Semaphore::new(MOST_AT_ONCE) }
    }
}

impl Meter {
    /// Counts one call against a rate a minute.
    pub fn spend(&self, rate: u32) -> Result<()> {
        const MINUTE: Duration = Duration::from_secs(60);
        let Some(cost) = MINUTE.checked_div(rate) else { return Ok(()) };
        let (now, mut paid_until) = (Instant::now(), self.paid_until.lock());
        let due = paid_until.max(now) + cost;
        if due > now + MINUTE {
            return Err(Error::later(&format!("This is over the limit of {rate} calls a minute."), due - now - MINUTE));
        }
        *paid_until = due;
        Ok(())
    }

    /// Runs a write that was queued at that time, unless another from this token has since run out of time.
    /// Else a queue of endless scripts would hold everyone up for as many times the limit.
    pub fn take_turn<T>(&self, queued: Instant, write: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.last_timeout.lock().is_some_and(|timeout| timeout > queued) {
            let why = "Nothing was done: another write from this connection has just run out of time.";
            return Err(Error::later(why, Duration::ZERO));
        }
        write().inspect_err(|error| {
            if error.code == Code::Timeout {
                *self.last_timeout.lock() = Some(Instant::now());
            }
        })
    }
}
