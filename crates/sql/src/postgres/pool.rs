//! Connections that are lent to one job at a time.

use std::sync::Arc;

use docent_model::{Code, Error, Result};
use parking_lot::{Condvar, Mutex};
use tokio::task::block_in_place;

use super::connect::Address;
use super::connection::Handle;
use crate::database::{Connection, Read};
use crate::writer::Writing;

const MOST_READERS: usize = 16;
pub const SNAPSHOT: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

pub struct Pool {
    pub address: Arc<Address>,
    handles: Mutex<Handles>,
    returned: Condvar,
}

#[derive(Default)]
struct Handles {
    idle: Vec<Arc<Handle>>,
    lent: usize,
}

impl Pool {
    pub fn new(address: Arc<Address>) -> Self {
        Self { address, handles: Mutex::default(), returned: Condvar::new() }
    }

    /// The driver blocks, so the thread's other tasks move away first.
    pub fn borrow<T>(&self, work: impl FnOnce(&Arc<Handle>) -> Result<T>) -> Result<T> {
        block_in_place(|| {
            let mut pool = self.handles.lock();
            if self
                .returned
                .wait_while_for(&mut pool, |pool| pool.lent == MOST_READERS, self.address.query_time)
                .timed_out()
            {
                return Err(Error::new(
                    Code::Unavailable,
                    format!("All {MOST_READERS} connections are busy. Try again shortly."),
                ));
            }
            pool.lent += 1;
            let loan =
                Loan { of: self, handle: pool.idle.pop().unwrap_or_else(|| Arc::new(Handle::new(&self.address))) };
            drop(pool);
            work(&loan.handle)
        })
    }
}

struct Loan<'a> {
    of: &'a Pool,
    handle: Arc<Handle>,
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        let mut pool = self.of.handles.lock();
        pool.lent -= 1;
        pool.idle.extend((!std::thread::panicking()).then(|| Arc::clone(&self.handle)));
        self.of.returned.notify_one();
    }
}

/// Runs `job` in the transaction that `start` opens.
pub fn in_snapshot(handle: &Arc<Handle>, start: &str, job: Read) -> Result<()> {
    let result = handle.send_batch(start).and_then(|()| job(&(Arc::clone(handle) as Arc<dyn Connection>)));
    let result = handle.settle().and(result);
    handle.end_reading();
    result
}
