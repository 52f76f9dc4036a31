//! The shared store. Any number of processes use it at once: they read side by side, and take turns to write.

mod connect;
mod connection;
mod dialect;
mod pipeline;
mod values;

use std::sync::Arc;
use std::time::Duration;

use connect::Address;
use connection::{BACKUP_LOCK, Handle, WRITE_LOCK};
use dialect::PostgresDialect;
use docent_model::{App, Code, Error, Result, Row, Type, Value};
use docent_source::{Job, Pending};
use parking_lot::{Condvar, Mutex};
use tokio::task::block_in_place;

use crate::database::{Connection, Database, Read};
use crate::format::{VERSION, steps_from};
use crate::writer::{Writer, Writing};

const MOST_READERS: usize = 16;
const SNAPSHOT: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

pub struct Postgres {
    address: Arc<Address>,
    pool: Mutex<Pool>,
    returned: Condvar,
    writer: Writer,
}

#[derive(Default)]
struct Pool {
    idle: Vec<Arc<Handle>>,
    lent: usize,
}

impl Postgres {
    pub fn open(url: &str, query_time: Duration) -> Result<Self> {
        let address = Arc::new(Address::parse(url, query_time)?);
        let handle = Handle::new(&address);
        block_in_place(|| bring_up_to_date(&handle))?;
        Ok(Self { address, pool: Mutex::default(), returned: Condvar::new(), writer: Writer::start(handle)? })
    }

    /// The driver blocks, so the thread's other tasks move away first.
    fn borrow<T>(&self, work: impl FnOnce(&Arc<Handle>) -> Result<T>) -> Result<T> {
        block_in_place(|| {
            let mut pool = self.pool.lock();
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
    of: &'a Postgres,
    handle: Arc<Handle>,
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        let mut pool = self.of.pool.lock();
        pool.lent -= 1;
        pool.idle.extend((!std::thread::panicking()).then(|| Arc::clone(&self.handle)));
        self.of.returned.notify_one();
    }
}

/// Runs `job` in the transaction that `start` opens.
fn in_snapshot(handle: &Arc<Handle>, start: &str, job: Read) -> Result<()> {
    let result = handle.send_batch(start).and_then(|()| job(&(Arc::clone(handle) as Arc<dyn Connection>)));
    let result = handle.settle().and(result);
    handle.end_reading();
    result
}

impl Database for Postgres {
    fn query(&self, sql: &str, parameters: &[Value], kinds: &[Type]) -> Result<Vec<Row>> {
        self.borrow(|handle| handle.start(|| handle.query(sql, parameters, kinds)))
    }

    /// A reshape drops the version's marker first, so holding it keeps every table as it was planned for.
    fn read(&self, app: &App, job: Read) -> Result<()> {
        if app.version == 0 {
            return self.read_own(job);
        }
        let start = format!("{SNAPSHOT}; LOCK {} IN ACCESS SHARE MODE", PostgresDialect::marker(app));
        self.borrow(|handle| handle.start(|| in_snapshot(handle, &start, job)))
    }

    fn read_own(&self, job: Read) -> Result<()> {
        self.borrow(|handle| handle.start(|| in_snapshot(handle, SNAPSHOT, job)))
    }

    fn read_everything(&self, job: Read) -> Result<()> {
        // Its lock and its settings end with its own connection.
        let handle = Arc::new(Handle::new(&self.address));
        let settings = "SET statement_timeout=0; SET idle_in_transaction_session_timeout=0";
        handle.start(|| handle.batch(&format!("{settings}; SELECT pg_advisory_lock_shared({BACKUP_LOCK})")))?;
        in_snapshot(&handle, SNAPSHOT, job)
    }

    fn write(&self, job: Job<dyn Connection>) -> Pending {
        self.writer.submit(job)
    }
}

fn bring_up_to_date(handle: &Handle) -> Result<()> {
    let connection: &dyn Connection = handle;
    let missing_steps = || {
        let exists = connection
            .number("SELECT count(*) FROM pg_tables WHERE schemaname='docent' AND tablename='docent_format'", &[])?
            > 0;
        let version = if exists { connection.number("SELECT version FROM docent_format", &[])? } else { 0 };
        steps_from(version, &PostgresDialect, "The database").map(|steps| (version, steps))
    };
    if handle.start(missing_steps)?.1.is_empty() {
        return Ok(());
    }
    let suits = "SELECT count(*) FROM pg_collation WHERE collname='und-x-icu' AND getdatabaseencoding()='UTF8' \
                 AND current_setting('server_version_num')::int>=150000";
    if connection.number(suits, &[])? == 0 {
        return Err(Error::new(
            Code::Unavailable,
            "Docent needs PostgreSQL 15 or later, built with ICU, and a database in UTF-8.",
        ));
    }
    handle.batch(&format!("BEGIN; SET LOCAL statement_timeout=0; SELECT pg_advisory_xact_lock({WRITE_LOCK})"))?;
    let (version, steps) = missing_steps()?;
    let first = if version == 0 { include_str!("setup.sql") } else { "" };
    handle.batch(&format!("{first} {steps} UPDATE docent_format SET version={VERSION}; COMMIT"))
}
