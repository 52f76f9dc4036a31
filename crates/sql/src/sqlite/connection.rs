//! One SQLite connection, with a clock that can stop its queries.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use docent_model::{Code, Error, Result, Row, Type, Value};
use docent_source::WRITE_QUERY_TIME;
use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::{ErrorCode, params_from_iter};

use super::dialect::SqliteDialect;
use super::values::{self, Bound};
use crate::database::{Connection, too_slow};
use crate::dialect::Dialect;
use crate::writer::Writing;

pub const NO_LIMIT: Duration = Duration::from_secs(365 * 24 * 3600);
const USUAL_CACHE: &str = "PRAGMA cache_size=-5000";
/// A transaction that has written this many rows may well write all over its indexes, so it keeps more of them at hand.
const BULK_ROWS: u64 = 20_000;
const BULK_CACHE: &str = "PRAGMA cache_size=-48000";
const ROWS_BETWEEN_ANALYSES: u64 = 20_000;

pub struct Handle {
    connection: Mutex<rusqlite::Connection>,
    /// When the running statement is stopped.
    deadline: Arc<Mutex<Option<Instant>>>,
    /// When the running job's time is up, if it has a limit of its own.
    job_deadline: Mutex<Option<Instant>>,
    query_time: Duration,
    /// How long each query of a job with no limit of its own may run.
    statement_time: Mutex<Duration>,
    /// How many rows had been changed when the planner's statistics were last looked at.
    analysed_at: AtomicU64,
    /// The same, when the last transaction ended.
    rested_at: AtomicU64,
    has_bulk_cache: AtomicBool,
    /// It moves when another connection commits.
    data_version: AtomicI64,
    own_words: Explain,
}

/// Words an error otherwise than for the store.
pub type Explain = fn(&rusqlite::Error) -> Option<Error>;

/// A connection to the store.
pub fn open(file: &Path, query_time: Duration) -> Result<Handle> {
    let connect = || {
        let connection = rusqlite::Connection::open(file)?;
        connection.busy_timeout(Duration::from_secs(60))?;
        connection.execute_batch("PRAGMA journal_size_limit=67108864")?;
        Handle::new(connection, query_time, |_| None)
    };
    connect().map_err(|error| Error::new(Code::Unavailable, format!("Cannot open {}: {error}.", file.display())))
}

impl Handle {
    pub fn new(
        mut connection: rusqlite::Connection,
        query_time: Duration,
        own_words: Explain,
    ) -> rusqlite::Result<Self> {
        let deadline = Arc::new(Mutex::new(None));
        let watched = Arc::clone(&deadline);
        connection.execute_batch(
            "PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA foreign_keys=ON; PRAGMA temp_store=MEMORY",
        )?;
        connection.execute_batch(USUAL_CACHE)?;
        // Without this, SQLite plans a cached statement again for each new parameter.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        connection.set_prepared_statement_cache_capacity(256);
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
        connection.progress_handler(2000, Some(move || watched.lock().is_some_and(|end| Instant::now() > end)))?;
        values::register_functions(&connection)?;
        Ok(Self {
            connection: Mutex::new(connection),
            deadline,
            job_deadline: Mutex::new(None),
            query_time,
            statement_time: Mutex::new(query_time),
            analysed_at: AtomicU64::new(0),
            rested_at: AtomicU64::new(0),
            has_bulk_cache: AtomicBool::new(false),
            data_version: AtomicI64::new(0),
            own_words,
        })
    }

    /// For what [`Connection`] cannot say.
    pub fn with<T>(
        &self,
        time: Duration,
        work: impl FnOnce(&rusqlite::Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        *self.deadline.lock() = Some(Instant::now() + time);
        let result = work(&self.connection.lock());
        *self.deadline.lock() = None;
        result.map_err(|error| self.explain(error))
    }

    pub fn batch(&self, sql: &str) -> Result<()> {
        self.connection.lock().execute_batch(sql).map_err(|error| self.explain(error))
    }

    pub fn limit_job(&self, time: Duration) {
        *self.job_deadline.lock() = Some(Instant::now() + time);
    }

    fn make_room(&self) -> Result<()> {
        let written = self.connection.lock().total_changes() - self.rested_at.load(Ordering::Relaxed);
        if written >= BULK_ROWS && !self.has_bulk_cache.swap(true, Ordering::Relaxed) {
            self.batch(BULK_CACHE)
        } else {
            Ok(())
        }
    }

    fn restore_limits(&self) -> Result<()> {
        *self.job_deadline.lock() = None;
        self.limit_queries(WRITE_QUERY_TIME)
    }

    fn explain(&self, error: rusqlite::Error) -> Error {
        if let Some(told) = (self.own_words)(&error) {
            return told;
        }
        let unavailable = |why: &str| Error::new(Code::Unavailable, format!("The store {why} ({error})."));
        match error.sqlite_error_code() {
            Some(ErrorCode::OperationInterrupted) => too_slow(),
            Some(ErrorCode::ConstraintViolation) => Error::new(Code::Conflict, format!("The store refused: {error}.")),
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => unavailable("is busy; try again"),
            Some(ErrorCode::DiskFull) => unavailable("is out of disk space; free some and try again"),
            Some(ErrorCode::SystemIoFailure | ErrorCode::ReadOnly | ErrorCode::CannotOpen) => {
                unavailable("cannot be written")
            }
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => unavailable("is damaged"),
            _ => match error.to_string() {
                text if text.contains("out of range") || text.contains("integer overflow") => {
                    Error::invalid("A computed value is out of range.")
                }
                text => Error::internal(text),
            },
        }
    }
}

impl Connection for Handle {
    fn dialect(&self) -> &'static dyn Dialect {
        &SqliteDialect
    }

    fn query(&self, sql: &str, parameters: &[Value], kinds: &[Type]) -> Result<Vec<Row>> {
        let connection = self.connection.lock();
        let run = || {
            let mut statement = connection.prepare_cached(sql)?;
            // Stopping a write would roll back the whole group that it is in.
            if statement.readonly() {
                *self.deadline.lock() =
                    self.job_deadline.lock().or_else(|| Some(Instant::now() + *self.statement_time.lock()));
            }
            let rows = statement.query(params_from_iter(parameters.iter().map(Bound)))?;
            let read = |row: &rusqlite::Row| -> rusqlite::Result<Row> {
                let mut values = Vec::with_capacity(kinds.len());
                for (index, kind) in kinds.iter().enumerate() {
                    values.push(values::read(row.get_ref(index)?, kind)?);
                }
                Ok(values)
            };
            rows.mapped(read).collect::<rusqlite::Result<Vec<Row>>>()
        };
        let rows = run();
        *self.deadline.lock() = None;
        rows.map_err(|error| self.explain(error))
    }

    fn execute(&self, sql: &str, parameters: &[Value]) -> Result<u64> {
        self.make_room()?;
        let connection = self.connection.lock();
        let statement = connection.prepare_cached(sql);
        let changed =
            statement.and_then(|mut statement| statement.execute(params_from_iter(parameters.iter().map(Bound))));
        changed.map(|changed| changed as u64).map_err(|error| self.explain(error))
    }

    /// One at a time. For a statement of many rows, SQLite would keep a copy of each page that it touches.
    fn upsert_all(&self, into: &str, on_conflict: &str, rows: &[Row]) -> Result<()> {
        let Some(first) = rows.first() else { return Ok(()) };
        self.make_room()?;
        let connection = self.connection.lock();
        let sql = format!("INSERT INTO {into} VALUES (?{}){on_conflict}", ",?".repeat(first.len() - 1));
        let insert = |mut statement: rusqlite::CachedStatement| {
            rows.iter().try_for_each(|row| statement.execute(params_from_iter(row.iter().map(Bound))).map(drop))
        };
        connection.prepare_cached(&sql).and_then(insert).map_err(|error| self.explain(error))
    }

    fn limit_queries(&self, time: Duration) -> Result<()> {
        *self.statement_time.lock() = time.min(self.query_time);
        Ok(())
    }

    fn go_on_at_length(&self) {
        *self.job_deadline.lock() = None;
    }

    fn alter(&self, statements: &[String]) -> Result<()> {
        self.limit_job(NO_LIMIT);
        statements.iter().try_for_each(|statement| self.batch(statement))
    }
}

impl Writing for Handle {
    fn begin(&self) -> Result<bool> {
        self.restore_limits()?;
        self.execute("BEGIN IMMEDIATE", &[])?;
        let version =
            (self as &dyn Connection).number("PRAGMA data_version", &[]).inspect_err(|_| _ = self.batch("ROLLBACK"))?;
        Ok(self.data_version.swap(version, Ordering::Relaxed) == version)
    }

    fn commit(&self) -> Result<()> {
        self.execute("COMMIT", &[]).map(drop)
    }

    fn control(&self, sql: &str) -> Result<()> {
        self.restore_limits()?;
        self.execute(sql, &[]).map(drop)
    }

    fn is_in_transaction(&self) -> bool {
        !self.connection.lock().is_autocommit()
    }

    /// SQLite analyses only the tables whose size has moved much.
    fn rest(&self) {
        if self.has_bulk_cache.swap(false, Ordering::Relaxed) {
            _ = self.batch(USUAL_CACHE);
        }
        let changed = self.connection.lock().total_changes();
        self.rested_at.store(changed, Ordering::Relaxed);
        if changed - self.analysed_at.load(Ordering::Relaxed) >= ROWS_BETWEEN_ANALYSES {
            self.analysed_at.store(changed, Ordering::Relaxed);
            if let Err(error) = self.batch("PRAGMA optimize=0x10012") {
                tracing::warn!("statistics were not refreshed: {}", error.message);
            }
        }
    }
}
