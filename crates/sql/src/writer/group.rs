//! The writer's connection as its jobs see it. Each job can be taken back alone, and none pays for that until it must.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use docent_model::{Code, Error, Result, Row, Type, Value};
use parking_lot::Mutex;

use super::held::Held;
use super::memo::Memo;
use super::{Sender, Writing};
use crate::database::{Connection, Insert};
use crate::dialect::Dialect;

/// After the database has refused a held row, none is held for this long, so that the job at fault fails alone.
const WARY_TIME: Duration = Duration::from_secs(10);

pub struct Group<H> {
    pub handle: H,
    memo: Mutex<Memo>,
    held: Mutex<Held>,
    is_holding: AtomicBool,
    last_refusal: Mutex<Option<Instant>>,
    has_savepoint: AtomicBool,
    /// Whether anything has changed or failed since the savepoint. Until then, the next job can use the same one.
    has_moved: AtomicBool,
    /// What lost held rows, or ended the transaction. SQLite would let a job that overlooks it go on, and save half.
    breach: Mutex<Option<Error>>,
}

impl<H: Writing> Group<H> {
    pub fn new(handle: H) -> Self {
        let (memo, held, is_holding, last_refusal, has_savepoint, has_moved, breach) = Default::default();
        Self { handle, memo, held, is_holding, last_refusal, has_savepoint, has_moved, breach }
    }

    pub fn begin(&self, sender: Sender) -> Result<()> {
        let is_wary = self.last_refusal.lock().is_some_and(|time| time.elapsed() < WARY_TIME);
        self.is_holding.store(sender == Sender::Retrying && !is_wary, Relaxed);
        if !self.handle.begin()? {
            *self.memo.lock() = Memo::default();
        }
        Ok(())
    }

    /// A statement that was sent and has failed counts against this job and no other.
    pub fn keep_job(&self) -> Result<()> {
        self.expect_no_breach()?;
        if self.has_moved.load(Relaxed) {
            self.handle.control("RELEASE job")?;
            self.leave_savepoint();
        }
        self.memo.lock().keep_job();
        self.held.lock().keep_job();
        Ok(())
    }

    pub fn commit(&self) -> Result<()> {
        if self.has_savepoint.load(Relaxed) {
            self.handle.send("RELEASE job", &[])?;
        }
        self.leave_savepoint();
        let written = std::mem::take(&mut *self.held.lock()).write(&self.handle, |_| true);
        match written.and_then(|()| self.handle.settle()) {
            Ok(()) => self.handle.commit(),
            Err(error) if error.code == Code::Unavailable => Err(error),
            Err(_) => {
                *self.last_refusal.lock() = Some(Instant::now());
                Err(Error::transient("The store refused a write that was being saved together with this one."))
            }
        }
    }

    pub fn drop_job(&self) -> Result<()> {
        self.take_back().and_then(|()| self.keep_job())
    }

    fn take_back(&self) -> Result<()> {
        self.memo.lock().discard_job();
        self.held.lock().discard_job();
        if self.has_moved.load(Relaxed) {
            self.handle.discard()?;
        }
        *self.breach.lock() = None;
        Ok(())
    }

    pub fn roll_back(&self) {
        if self.handle.is_in_transaction() {
            _ = self.handle.control("ROLLBACK");
        }
        self.leave_savepoint();
        (*self.memo.lock(), *self.held.lock(), *self.breach.lock()) = Default::default();
    }

    fn expect_no_breach(&self) -> Result<()> {
        self.breach.lock().clone().map_or(Ok(()), Err)
    }

    fn note_breach(&self, error: &Error) {
        *self.breach.lock() = Some(error.clone());
    }

    fn leave_savepoint(&self) {
        self.has_savepoint.store(false, Relaxed);
        self.has_moved.store(false, Relaxed);
    }

    /// Runs `work` once the held rows of the tables that it uses are written.
    fn reading<T>(&self, uses: impl Fn(&str) -> bool, work: impl FnOnce(&H) -> Result<T>) -> Result<T> {
        self.expect_no_breach()?;
        let run = || {
            if !self.has_savepoint.swap(true, Relaxed) {
                self.handle.send("SAVEPOINT job", &[])?;
            }
            if self.held.lock().has(&uses) {
                self.has_moved.store(true, Relaxed);
                self.held.lock().write(&self.handle, &uses).inspect_err(|error| self.note_breach(error))?;
            }
            work(&self.handle)
        };
        run().inspect_err(|error| {
            self.has_moved.store(true, Relaxed);
            if !self.handle.is_in_transaction() {
                self.note_breach(error);
            }
        })
    }

    fn writing<T>(&self, uses: impl Fn(&str) -> bool, work: impl FnOnce(&H) -> Result<T>) -> Result<T> {
        self.has_moved.store(true, Relaxed);
        self.reading(uses, work)
    }
}

/// The store has no views or triggers, and checks references only at a commit. So a statement names every table that it uses.
fn named_in(sql: &str) -> impl Fn(&str) -> bool {
    move |table| sql.contains(table)
}

impl<H: Writing> Connection for Group<H> {
    fn dialect(&self) -> &'static dyn Dialect {
        self.handle.dialect()
    }

    fn query(&self, sql: &str, parameters: &[Value], kinds: &[Type]) -> Result<Vec<Row>> {
        self.has_moved.fetch_or(!sql.starts_with("SELECT"), Relaxed);
        self.reading(named_in(sql), |handle| handle.query(sql, parameters, kinds))
    }

    fn execute(&self, sql: &str, parameters: &[Value]) -> Result<u64> {
        self.writing(named_in(sql), |handle| handle.execute(sql, parameters))
    }

    fn send(&self, sql: &str, parameters: &[Value]) -> Result<()> {
        self.writing(named_in(sql), |handle| handle.send(sql, parameters))
    }

    fn upsert_all(&self, into: &str, on_conflict: &str, rows: &[Row]) -> Result<()> {
        self.writing(named_in(into), |handle| handle.upsert_all(into, on_conflict, rows))
    }

    fn insert_later(&self, insert: Insert, rows: Vec<Row>) -> Result<()> {
        if !self.is_holding.load(Relaxed) || !self.held.lock().has_room_for(&rows) {
            return self.writing(|_| true, |handle| insert.run(handle, &rows));
        }
        self.held.lock().hold(insert, rows);
        Ok(())
    }

    fn alter(&self, statements: &[String]) -> Result<()> {
        self.memo.lock().forget();
        self.writing(|_| true, |handle| handle.alter(statements))
    }

    fn limit_queries(&self, time: Duration) -> Result<()> {
        self.writing(|_| false, |handle| handle.limit_queries(time))
    }

    fn go_on_at_length(&self) {
        self.handle.go_on_at_length();
    }

    fn memo(&self) -> Option<&Mutex<Memo>> {
        Some(&self.memo)
    }

    /// A rehearsal must meet whatever the database would say to its rows.
    fn discard(&self) -> Result<()> {
        self.writing(|_| false, |handle| self.held.lock().write_own(handle, |_| true))
            .inspect_err(|error| self.note_breach(error))?;
        self.take_back()
    }
}
