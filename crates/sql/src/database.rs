//! What a driver provides: statements, snapshots and transactions.

use std::cell::LazyCell;
use std::sync::Arc;
use std::time::Duration;

use docent_model::{App, Code, Error, Result, Row, Type, Value, names};
use docent_source::{Finding, Job, Pending, Soon};
use parking_lot::Mutex;

use crate::dialect::Dialect;
use crate::ledger::integer;
use crate::writer::{Memo, Sender};

pub type Read<'a> = &'a mut dyn FnMut(&Arc<dyn Connection>) -> Result<()>;
pub type BriefRead<'a> = &'a mut (dyn FnMut(&Arc<dyn Connection>) -> Result<()> + Send);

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
    fn write(&self, job: Job<dyn Connection>, sender: Sender) -> Pending;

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
    fn insert_all(&self, into: &str, rows: &[Row]) -> Result<()> {
        self.upsert_all(into, "", rows)
    }

    /// The same, with a clause for rows whose key is taken.
    fn upsert_all(&self, into: &str, on_conflict: &str, mut rows: &[Row]) -> Result<()> {
        let width = rows.first().map_or(0, Vec::len);
        // Only a few sizes of statement are made, so that they stay prepared.
        for count in [64, 16, 8, 4, 2, 1].into_iter().filter(|count| *count == 1 || count * width < 30_000) {
            let chunks = rows.chunks_exact(count);
            rows = chunks.remainder();
            let tuple =
                |row: usize| (1..=width).map(|n| self.dialect().placeholder(row * width + n)).collect::<Vec<_>>();
            let tuples = || (0..count).map(|row| tuple(row).join(",")).collect::<Vec<_>>().join("),(");
            let sql = LazyCell::new(|| format!("INSERT INTO {into} VALUES ({}){on_conflict}", tuples()));
            chunks.into_iter().try_for_each(|chunk| self.send(&sql, &chunk.concat()))?;
        }
        Ok(())
    }

    /// The rows may wait to go with other jobs' rows, but no statement can tell.
    fn insert_later(&self, insert: Insert, rows: Vec<Row>) -> Result<()> {
        insert.run(self, &rows)
    }

    /// Runs statements that change tables' shapes. The rest of the job has no time limit.
    fn alter(&self, statements: &[String]) -> Result<()>;

    /// See [`docent_source::Transaction::limit_queries`].
    fn limit_queries(&self, time: Duration) -> Result<()>;

    /// See [`docent_source::Reader::go_on_at_length`].
    fn go_on_at_length(&self) {}

    /// Only the writer has one.
    fn memo(&self) -> Option<&Mutex<Memo>> {
        None
    }

    /// Takes back all that the current job has written.
    fn discard(&self) -> Result<()> {
        self.execute("ROLLBACK TO job", &[]).map(drop)
    }
}

#[derive(PartialEq)]
pub struct Insert {
    pub table: String,
    /// A list of them in brackets, or nothing where the rows have them all.
    pub columns: String,
    pub on_repeat: Option<OnRepeat>,
}

/// What becomes of a row whose key, which is its first value, is taken. Each holds the `ON CONFLICT` clause that does it.
#[derive(PartialEq)]
pub enum OnRepeat {
    Replace(&'static str),
    /// Its decimals are added to the other's, which the clause calls `t`.
    Add(String),
}

impl Insert {
    pub fn to(table: impl Into<String>) -> Self {
        Self { table: table.into(), columns: String::new(), on_repeat: None }
    }

    pub fn run(&self, connection: &(impl Connection + ?Sized), rows: &[Row]) -> Result<()> {
        let clause = match &self.on_repeat {
            Some(OnRepeat::Replace(clause)) => clause,
            Some(OnRepeat::Add(clause)) => clause.as_str(),
            None => "",
        };
        connection.upsert_all(&[&self.table, " AS t ", &self.columns].concat(), clause, rows)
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

    /// The same, where whatever changes that number notes it under this name, or forgets.
    fn known_number(&self, name: &str, sql: &str, parameters: &[Value]) -> Result<i64> {
        let known = self.memo().and_then(|memo| memo.lock().recall(name));
        known.map_or_else(|| self.number(sql, parameters), Ok)
    }

    /// Notes what follows a known number, which the caller must write.
    pub fn advance(&self, name: &str, sql: &str, parameters: &[Value], next: impl FnOnce(i64) -> i64) -> Result<i64> {
        let number = next(self.known_number(name, sql, parameters)?);
        self.memo().inspect(|memo| memo.lock().note(name, number));
        Ok(number)
    }

    pub fn forget(&self) {
        self.memo().inspect(|memo| memo.lock().forget());
    }

    /// Makes sure that work which was planned for `app` does not run on tables of another shape. It comes first in a job.
    pub fn expect(&self, app: &App) -> Result<()> {
        let (key, sql) = (names::key(&app.name), "SELECT version FROM docent_apps WHERE name_key=$1");
        let version = self.known_number(&key, sql, &[key.as_str().into()])?;
        self.memo().inspect(|memo| memo.lock().learn(key, version));
        if version == app.version { Ok(()) } else { Err(moved()) }
    }
}
