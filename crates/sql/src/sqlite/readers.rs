//! Reads run on the caller's own thread, since most take less time than a switch of threads would.
//!
//! One that outlasts a moment starts again after the thread's other tasks have moved away, so it stalls nobody.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use docent_model::{Code, Error, Result};
use parking_lot::Mutex;

use super::connection::{self, Handle};
use crate::database::{Connection, Read};

const MOMENT: Duration = Duration::from_millis(5);
const MOST_IDLE: usize = 8;
const MOST_SLOW: usize = 128;

pub struct Readers {
    file: PathBuf,
    query_time: Duration,
    idle: Mutex<Vec<Arc<Handle>>>,
    slow: AtomicUsize,
}

impl Readers {
    pub fn new(file: &Path, query_time: Duration) -> Self {
        Self { file: file.to_owned(), query_time, idle: Mutex::default(), slow: AtomicUsize::new(0) }
    }

    pub fn read(&self, job: Read) -> Result<()> {
        match self.attempt(job, MOMENT.min(self.query_time)) {
            Err(error) if error.code == Code::Timeout => self.read_slowly(job),
            done => done,
        }
    }

    fn read_slowly(&self, job: Read) -> Result<()> {
        let result = if self.slow.fetch_add(1, Ordering::Relaxed) < MOST_SLOW {
            tokio::task::block_in_place(|| self.attempt(job, self.query_time))
        } else {
            Err(Error::new(
                Code::Unavailable,
                format!("{MOST_SLOW} slow queries are running already. Try again shortly."),
            ))
        };
        self.slow.fetch_sub(1, Ordering::Relaxed);
        result
    }

    pub fn attempt(&self, job: Read, time: Duration) -> Result<()> {
        let pooled = self.idle.lock().pop();
        let handle = pooled.map_or_else(|| self.connect(), Ok)?;
        handle.limit_job(time);
        handle.execute("BEGIN", &[])?;
        let result = job(&(Arc::clone(&handle) as Arc<dyn Connection>));
        if handle.execute("COMMIT", &[]).is_ok() {
            let mut idle = self.idle.lock();
            if idle.len() < MOST_IDLE {
                idle.push(handle);
            }
        }
        result
    }

    fn connect(&self) -> Result<Arc<Handle>> {
        let handle = connection::open(&self.file, self.query_time)?;
        handle.batch("PRAGMA query_only=ON")?;
        Ok(Arc::new(handle))
    }
}
