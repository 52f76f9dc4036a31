//! What a driver provides: statements, snapshots and transactions.

use std::cell::LazyCell;
use std::sync::Arc;
use std::time::Duration;

use docent_model::{App, Code, Error, Result, Row, Type, Value, names};
use docent_source::{Job, Pending};

use crate::dialect::Dialect;
use crate::ledger::integer;

pub type Read<'a> = &'a mut dyn FnMut(&Arc<dyn Connection>) -> Result<()>;

pub trait Database: Send + Sync {
    /// One statement on Docent's own tables.
    fn query(&self, sql: &str, parameters: &[Value], kinds: &[Type]) -> Result<Vec<Row>>;

    /// Runs `job` on one snapshot, in which the app is at its version. It may abandon a run and start it again.
    fn read(&self, app: &App, job: Read) -> Result<()>;

    /// The same, for Docent's own tables.
    fn read_own(&self, job: Read) -> Result<()>;

    /// Runs `job` once, on one snapshot of the whole store, for as long as it takes.
    fn read_everything(&self, job: Read) -> Result<()>;

    /// Runs `job` while no other write runs, in this process or any other.
    fn write(&self, job: Job<dyn Connection>) -> Pending;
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

    /// Makes sure that work which was planned for `app` does not run on tables of another shape.
    pub fn expect(&self, app: &App) -> Result<()> {
        let version =
            self.number("SELECT version FROM docent_apps WHERE name_key=$1", &[Value::Text(names::key(&app.name))])?;
        if version == app.version { Ok(()) } else { Err(moved()) }
    }
}
