//! The shared store. Any number of processes use it at once: they read side by side, and take turns to write.

mod attached;
mod connect;
mod connection;
mod dialect;
mod inspect;
mod pipeline;
mod pool;
mod values;

use std::sync::Arc;
use std::time::Duration;

pub use attached::{AttachedPostgres, ReadOnlyPostgres};
use connect::{Address, Purpose};
use connection::{BACKUP_LOCK, Handle, WRITE_LOCK};
use dialect::{FOLD, PostgresDialect};
use docent_model::{App, Code, Error, Result, Row, Type, Value};
use docent_source::{Job, Pending};
use pool::{Pool, SNAPSHOT, in_snapshot};
use tokio::task::block_in_place;

use crate::database::{Connection, Database, Read};
use crate::format::{VERSION, steps_from};
use crate::writer::Writer;

pub struct Postgres {
    pool: Pool,
    writer: Writer,
}

impl Postgres {
    pub fn open(url: &str, query_time: Duration) -> Result<Self> {
        let address = Arc::new(Address::parse(url, query_time, Purpose::Store)?);
        let handle = Handle::new(&address);
        block_in_place(|| bring_up_to_date(&handle))?;
        Ok(Self { pool: Pool::new(address), writer: Writer::start(handle)? })
    }
}

impl Database for Postgres {
    fn query(&self, sql: &str, parameters: &[Value], kinds: &[Type]) -> Result<Vec<Row>> {
        self.pool.borrow(|handle| handle.start(|| handle.query(sql, parameters, kinds)))
    }

    /// A reshape drops the version's marker first, so holding it keeps every table as it was planned for.
    fn read(&self, app: &App, job: Read) -> Result<()> {
        if app.version == 0 {
            return self.read_own(job);
        }
        let start = format!("{SNAPSHOT}; LOCK {} IN ACCESS SHARE MODE", PostgresDialect::marker(app));
        self.pool.borrow(|handle| handle.start(|| in_snapshot(handle, &start, job)))
    }

    fn read_own(&self, job: Read) -> Result<()> {
        self.pool.borrow(|handle| handle.start(|| in_snapshot(handle, SNAPSHOT, job)))
    }

    fn read_everything(&self, job: Read) -> Result<()> {
        // Its lock and its settings end with its own connection.
        let handle = Arc::new(Handle::new(&self.pool.address));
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
        steps_from(version, &PostgresDialect::Store, "The database").map(|steps| (version, steps))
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
    let fold =
        format!("CREATE FUNCTION docent_fold(x text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN {FOLD};");
    let first = if version == 0 { [include_str!("setup.sql"), &fold].concat() } else { String::new() };
    handle.batch(&format!("{first} {steps} UPDATE docent_format SET version={VERSION}; COMMIT"))
}
