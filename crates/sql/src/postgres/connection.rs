//! One PostgreSQL connection, which connects again when it finds that it has been cut.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use docent_model::{Code, Error, Result, Row, Type, Value};
use docent_source::WRITE_QUERY_TIME;
use parking_lot::Mutex;
use tokio_postgres::Statement;
use tokio_postgres::error::SqlState;

use super::attached;
use super::connect::{Address, Purpose, cause};
use super::dialect::PostgresDialect;
use super::pipeline::Pipeline;
use super::values::{self, bound};
use crate::database::{Connection, moved, too_slow};
use crate::dialect::Dialect;
use crate::ledger::integer;
use crate::writer::Writing;

/// Advisory locks. Both start with "Dcnt".
pub const WRITE_LOCK: i64 = 0x4463_6e74_0000_0001;
pub const BACKUP_LOCK: i64 = 0x4463_6e74_0000_0002;
pub const MOST_PREPARED: usize = 512;

pub struct Handle {
    address: Arc<Address>,
    session: Mutex<Option<Session>>,
}

struct Session {
    pipeline: Pipeline,
    prepared: HashMap<String, Statement>,
    /// Every statement after a failed one fails too, and is reported as the first.
    failure: Option<Error>,
    has_altered: bool,
    /// The number of its last turn at writing, and the store's generation then.
    last_turn: Option<(i64, i64)>,
}

impl Session {
    fn prepare(&mut self, sql: &str) -> Result<Statement, tokio_postgres::Error> {
        if let Some(statement) = self.prepared.get(sql) {
            return Ok(statement.clone());
        }
        if self.prepared.len() == MOST_PREPARED {
            self.prepared.clear();
        }
        let client = Arc::clone(&self.pipeline.client);
        self.pipeline
            .run(client.prepare(sql))
            .inspect(|statement| _ = self.prepared.insert(sql.to_owned(), statement.clone()))
    }
}

impl Handle {
    pub fn new(address: &Arc<Address>) -> Self {
        Self { address: Arc::clone(address), session: Mutex::new(None) }
    }

    /// Runs what comes first in a transaction, or needs none. It is tried again on a new connection if the old one was cut.
    pub fn start<T>(&self, mut first: impl FnMut() -> Result<T>) -> Result<T> {
        if self.is_connected() {
            let result = first();
            if self.is_connected() {
                return result;
            }
        }
        let session = Session {
            pipeline: Pipeline::connect(&self.address)?,
            prepared: HashMap::new(),
            failure: None,
            has_altered: false,
            last_turn: None,
        };
        *self.session.lock() = Some(session);
        first()
    }

    pub fn is_connected(&self) -> bool {
        self.session.lock().is_some()
    }

    pub fn batch(&self, sql: &str) -> Result<()> {
        self.with(|session| session.pipeline.batch(sql))
    }

    /// Like `batch`, but a failure is reported by whatever next waits for an answer.
    pub fn send_batch(&self, sql: &str) -> Result<()> {
        self.with(|session| {
            let (client, sql) = (Arc::clone(&session.pipeline.client), sql.to_owned());
            session.pipeline.send(async move { client.batch_execute(&sql).await })
        })
    }

    /// Ends a transaction that wrote nothing, without waiting.
    pub fn end_reading(&self) {
        _ = self.send_batch("ROLLBACK");
        self.session.lock().iter().for_each(|session| session.pipeline.flush());
    }

    fn with<T>(&self, work: impl FnOnce(&mut Session) -> Result<T, tokio_postgres::Error>) -> Result<T> {
        let lost = || Error::transient("The connection to PostgreSQL was lost.");
        let mut slot = self.session.lock();
        let session = slot.as_mut().ok_or_else(lost)?;
        let error = match work(session) {
            Ok(value) => return Ok(value),
            Err(error) => error,
        };
        if error.is_closed()
            || session.pipeline.client.is_closed()
            || error.as_db_error().is_some_and(|error| matches!(error.severity(), "FATAL" | "PANIC"))
        {
            *slot = None;
            return Err(lost());
        }
        let failure = match (error.code(), &session.failure) {
            (Some(&SqlState::IN_FAILED_SQL_TRANSACTION), Some(first)) => first.clone(),
            _ => self.explain(&error),
        };
        if failure.is_transient {
            session.prepared.clear();
        }
        Err(session.failure.insert(failure).clone())
    }

    fn explain(&self, error: &tokio_postgres::Error) -> Error {
        if let Some(told) =
            error.as_db_error().filter(|_| self.address.purpose != Purpose::Store).and_then(attached::explain)
        {
            return told;
        }
        let cause = cause(error);
        match error.code().map_or("", SqlState::code) {
            "57014" => too_slow(),
            // A missing schema or table, or a statement that was prepared for another type.
            "3F000" | "42P01" | "0A000" => moved(),
            "40001" | "40P01" => Error::transient("PostgreSQL was busy."),
            "22003" | "22008" => Error::invalid("A computed value is out of range."),
            "53100" => Error::new(
                Code::Unavailable,
                format!("PostgreSQL is out of disk space; free some and try again ({cause})."),
            ),
            "54000" => Error::invalid(format!("A value is too long for its index ({cause}).")),
            code if code.starts_with("23") => Error::new(Code::Conflict, format!("The store refused: {cause}.")),
            code if code.starts_with('5') || matches!(code, "25006" | "42501") => {
                Error::new(Code::Unavailable, format!("PostgreSQL refused: {cause}."))
            }
            _ if cause.contains("out of range") => Error::invalid("A computed value is out of range."),
            _ => Error::internal(cause),
        }
    }
}

impl Drop for Handle {
    /// Closing blocks, like everything that the driver does.
    fn drop(&mut self) {
        tokio::task::block_in_place(|| self.session.get_mut().take().map(drop));
    }
}

impl Connection for Handle {
    fn dialect(&self) -> &'static dyn Dialect {
        &PostgresDialect::Store
    }

    fn query(&self, sql: &str, parameters: &[Value], kinds: &[Type]) -> Result<Vec<Row>> {
        self.with(|session| {
            let (statement, client) = (session.prepare(sql)?, Arc::clone(&session.pipeline.client));
            session.pipeline.run(values::fetch(&client, &statement, parameters, kinds))
        })
    }

    fn execute(&self, sql: &str, parameters: &[Value]) -> Result<u64> {
        self.with(|session| {
            let (statement, client) = (session.prepare(sql)?, Arc::clone(&session.pipeline.client));
            session.pipeline.run(client.execute_raw(&statement, bound(parameters)))
        })
    }

    fn send(&self, sql: &str, parameters: &[Value]) -> Result<()> {
        self.with(|session| {
            let (statement, client) = (session.prepare(sql)?, Arc::clone(&session.pipeline.client));
            let parameters = parameters.to_vec();
            session.pipeline.send(async move { client.execute_raw(&statement, bound(&parameters)).await.map(drop) })
        })
    }

    fn alter(&self, statements: &[String]) -> Result<()> {
        // Waiting for a backup here would keep every other write waiting too.
        if (self as &dyn Connection)
            .number(&format!("SELECT pg_try_advisory_xact_lock({BACKUP_LOCK})::int::bigint"), &[])?
            == 0
        {
            return Err(Error::new(Code::Unavailable, "A backup is running. Change the app when it has finished."));
        }
        // A table cannot be altered while checks of its references are pending.
        let sql = format!(
            "SET LOCAL statement_timeout=0; SET CONSTRAINTS ALL IMMEDIATE; {}; SET CONSTRAINTS ALL DEFERRED",
            statements.join(";")
        );
        self.with(|session| {
            session.prepared.clear();
            session.has_altered = true;
            session.pipeline.batch(&sql)
        })
    }

    fn limit_queries(&self, time: Duration) -> Result<()> {
        let limit = time.min(self.address.query_time).as_millis().clamp(1, i32::MAX as u128);
        self.send("SELECT set_config('statement_timeout',$1,true)", &[Value::Text(limit.to_string())])
    }

    fn discard(&self) -> Result<()> {
        self.with(|session| {
            if std::mem::take(&mut session.has_altered) {
                session.prepared.clear();
            }
            session.pipeline.batch("ROLLBACK TO job")
        })
    }
}

impl Writing for Handle {
    fn begin(&self) -> Result<bool> {
        let limit = self.address.query_time.min(WRITE_QUERY_TIME).as_millis();
        let sql = format!(
            "BEGIN; SET LOCAL statement_timeout='60s'; SELECT pg_advisory_xact_lock({WRITE_LOCK}); SET LOCAL statement_timeout={limit}"
        );
        let begin = || {
            self.send_batch(&sql)?;
            self.query(
                "SELECT nextval('docent_turns'),generation FROM docent_store",
                &[],
                &[Type::Integer, Type::Integer],
            )
        };
        let numbers = self.start(begin).map_err(|error| {
            _ = self.batch("ROLLBACK");
            if error.code == Code::Timeout {
                Error::new(Code::Unavailable, "The store is busy; try again.")
            } else {
                error
            }
        })?;
        let (turn, generation) = numbers.first().map_or((0, 0), |row| (integer(&row[0]), integer(&row[1])));
        self.with(|session| {
            let last = session.last_turn.replace((turn, generation));
            // Another process may have given a column a new type, and a prepared statement would keep to the old.
            if last.is_some_and(|(_, seen)| seen != generation) {
                session.prepared.clear();
            }
            Ok(last.is_some_and(|(last, _)| last + 1 == turn))
        })
    }

    fn commit(&self) -> Result<()> {
        self.batch("COMMIT").map_err(|error| match error.is_transient {
            true => Error::new(
                Code::Unavailable,
                "The connection to PostgreSQL was lost while saving, so this may or may not have been saved. It is safe to \
                 send commit_change again, or to repeat a write that had an idempotencyKey.",
            ),
            false => error,
        })
    }

    fn control(&self, sql: &str) -> Result<()> {
        self.batch(sql)
    }

    fn settle(&self) -> Result<()> {
        self.with(|session| session.pipeline.settle())
    }

    fn is_in_transaction(&self) -> bool {
        self.is_connected()
    }
}
