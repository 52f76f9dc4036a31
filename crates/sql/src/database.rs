//! What a driver provides: statements, snapshots and transactions.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use docent_model::{App, Code, Error, Result, Row, Type, Value, names};
use docent_source::{Finding, Job, Pending, Soon};
use parking_lot::Mutex;

use crate::dialect::Dialect;
use crate::ledger::integer;

pub type Read<'a> = &'a mut dyn FnMut(&Arc<dyn Connection>) -> Result<()>;
pub type BriefRead<'a> = &'a mut (dyn FnMut(&Arc<dyn Connection>) -> Result<()> + Send);
/// Numbers that a transaction has read or written already.
pub type Memo = Mutex<HashMap<String, i64>>;

pub const GENERATION: &str = "SELECT generation FROM docent_store";

pub trait Database: Send + Sync {
    /// One statement on Docent's own tables.
    fn query(&self, sql: &str, parameters: &[Value], kinds: &[Type]) -> Result<Vec<Row>>;

    fn generation(&self) -> Result<i64> {
        Ok(self.query(GENERATION, &[], &[Type::Integer])?.first().map_or(0, |row| integer(&row[0])))
    }

    /// See [`docent_source::Store::shared_generation`].
    fn shared_generation(&self) -> Soon<'_, i64> {
        Box::pin(async { self.generation() })
    }

    /// See [`docent_source::Source::run_brief_read`].
    fn read_briefly<'a>(&'a self, app: &'a App, job: BriefRead<'a>) -> Soon<'a, ()> {
        Box::pin(async move { self.read(app, job) })
    }

    /// Runs `job` on one snapshot, in which the app is at its version. It may abandon a run and start it again.
    fn read(&self, app: &App, job: Read) -> Result<()>;

    /// The same, for Docent's own tables.
    fn read_own(&self, job: Read) -> Result<()>;

    /// Runs `job` once, on one snapshot of the whole store, for as long as it takes.
    fn read_everything(&self, job: Read) -> Result<()>;

    /// Runs `job` while no other write runs, in this process or any other.
    fn write(&self, job: Job<dyn Connection>) -> Pending;

    /// Checks what Docent takes for granted of the database.
    fn examine(&self) -> Vec<Finding>;
}

/// Parameters are in their stored form, as [`Dialect::stored`] gives it.
pub trait Connection: Send + Sync {
    fn dialect(&self) -> &'static dyn Dialect;

    /// Reads the columns as `kinds`.
    fn query(&self, sql: &str, parameters: &[Value], kinds: &[Type]) -> Result<Vec<Row>>;

    /// How many rows it changed.
    fn execute(&self, sql: &str, parameters: &[Value]) -> Result<u64>;

    /// Like `execute`, but it need not wait. A failure is then that of a later statement, or of the job.
    fn send(&self, sql: &str, parameters: &[Value]) -> Result<()> {
        self.execute(sql, parameters).map(drop)
    }

    /// Inserts rows of one width, many to a statement. `into` is a table, with its columns where the rows have only some.
    fn insert_all(&self, into: &str, mut rows: &[Row]) -> Result<()> {
        let width = rows.first().map_or(0, Vec::len);
        // Only a few sizes of statement are made, so that they stay prepared.
        for count in [64, 8, 1].into_iter().filter(|count| *count == 1 || count * width < 30_000) {
            let chunks = rows.chunks_exact(count);
            rows = chunks.remainder();
            let tuple =
                |row: usize| (1..=width).map(|n| self.dialect().placeholder(row * width + n)).collect::<Vec<_>>();
            let tuples = || (0..count).map(|row| tuple(row).join(",")).collect::<Vec<_>>().join("),(");
            let sql = LazyCell::new(|| format!("INSERT INTO {into} VALUES ({})", tuples()));
            chunks.into_iter().try_for_each(|chunk| self.send(&sql, &chunk.concat()))?;
        }
        Ok(())
    }

    /// Runs statements that change tables' shapes. The rest of the job has no time limit.
    fn alter(&self, statements: &[String]) -> Result<()>;

    /// See [`docent_source::Transaction::limit_queries`].
    fn limit_queries(&self, time: Duration) -> Result<()>;

    /// See [`docent_source::Reader::go_on_at_length`].
    fn go_on_at_length(&self) {}

    /// Where asking again would cost a round trip. It is emptied when a transaction starts or a job is taken back.
    fn memo(&self) -> Option<&Memo> {
        None
    }

    /// Takes back all that the current job has written.
    fn discard(&self) -> Result<()> {
        self.execute("ROLLBACK TO job", &[]).map(drop)
    }
}

pub fn moved() -> Error {
    Error::transient("The app's definition changed just now.")
}

pub fn too_slow() -> Error {
    Error::new(Code::Timeout, "The query passed its time limit. Narrow the filter, or index what it tests.")
}

impl dyn Connection {
    pub fn row(&self, sql: &str, parameters: &[Value], kinds: &[Type]) -> Result<Option<Row>> {
        Ok(self.query(sql, parameters, kinds)?.pop())
    }

    /// The one number that a query gives, or zero where it gives none.
    pub fn number(&self, sql: &str, parameters: &[Value]) -> Result<i64> {
        Ok(self.row(sql, parameters, &[Type::Integer])?.map_or(0, |row| integer(&row[0])))
    }

    pub fn recall(&self, name: &str) -> Option<i64> {
        self.memo()?.lock().get(name).copied()
    }

    /// Writers take turns, so the number stands until this transaction changes it. Whatever does must note that, or forget.
    pub fn note(&self, name: &str, number: i64) -> i64 {
        self.memo().map(|memo| memo.lock().insert(name.to_owned(), number));
        number
    }

    pub fn forget(&self) {
        self.memo().inspect(|memo| memo.lock().clear());
    }

    /// Makes sure that work which was planned for `app` does not run on tables of another shape.
    pub fn expect(&self, app: &App) -> Result<()> {
        let key = names::key(&app.name);
        let read = || self.number("SELECT version FROM docent_apps WHERE name_key=$1", &[key.as_str().into()]);
        let version = self.recall(&key).map_or_else(read, Ok)?;
        if self.note(&key, version) == app.version { Ok(()) } else { Err(moved()) }
    }
}
