//! The shared store. Any number of processes use it at once: they read side by side, and take turns to write.

mod attached;
mod connect;
mod connection;
mod dialect;
mod inspect;
mod lanes;
mod pipeline;
mod pool;
mod replay;
mod values;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub use attached::{AttachedPostgres, ReadOnlyPostgres};
use connect::{Address, Purpose};
use connection::{BACKUP_LOCK, Handle, WRITE_LOCK};
use dialect::{FOLD, PostgresDialect};
use docent_model::{App, Code, Error, Result, Row, Type, Value};
use docent_source::{Finding, Job, Pending, Soon};
use lanes::Lanes;
use pool::{Pool, SNAPSHOT, in_snapshot};
use replay::{Replay, Stage};
use tokio::task::block_in_place;

use crate::compile::Statement;
use crate::database::{BriefRead, Connection, Database, GENERATION, Read};
use crate::format::{VERSION, steps_from};
use crate::ledger::integer;
use crate::writer::{Sender, Writer};

pub struct Postgres {
    pool: Pool,
    lanes: Lanes,
    /// When the last look at the generation began, and what it saw.
    last_look: tokio::sync::Mutex<(Instant, Option<i64>)>,
    writer: Writer,
}

impl Postgres {
    pub fn open(url: &str, query_time: Duration) -> Result<Self> {
        let address = Arc::new(Address::parse(url, query_time, Purpose::Store)?);
        let handle = Handle::new(&address);
        block_in_place(|| bring_up_to_date(&handle))?;
        let (lanes, last_look) = (Lanes::new(Arc::clone(&address)), (Instant::now(), None).into());
        Ok(Self { pool: Pool::new(address), lanes, last_look, writer: Writer::start(handle)? })
    }

    pub fn exists(url: &str, query_time: Duration) -> Result<bool> {
        let handle = Handle::new(&Arc::new(Address::parse(url, query_time, Purpose::Store)?));
        block_in_place(|| handle.start(|| has_store(&handle)))
    }

    /// One statement is its own snapshot. It gives nothing where the job needs more, or a lane will not do.
    async fn read_on_lane(&self, app: &App, job: BriefRead<'_>) -> Option<Result<()>> {
        let replay = Arc::new(Replay::default());
        let connection = Arc::clone(&replay) as Arc<dyn Connection>;
        _ = job(&connection);
        let Stage::Asked(mut statement) = replay.turn_to(Stage::Strayed) else { return None };
        // Naming the marker locks it. Should that cross a reshape's locks, the lane's time limit gives way.
        let marked = format!("WITH m AS (SELECT FROM {}) {}", PostgresDialect::marker(app), statement.sql);
        let sql = std::mem::replace(&mut statement.sql, marked);
        let rows = self.lanes.query(&statement).await?;
        replay.turn_to(Stage::Fetched(Statement { sql, ..statement }, rows));
        let outcome = job(&connection);
        matches!(replay.turn_to(Stage::Strayed), Stage::Answered).then_some(outcome)
    }
}

impl Database for Postgres {
    fn query(&self, sql: &str, parameters: &[Value], kinds: &[Type]) -> Result<Vec<Row>> {
        self.pool.borrow(|handle| handle.start(|| handle.query(sql, parameters, kinds)))
    }

    fn shared_generation(&self) -> Soon<'_, i64> {
        Box::pin(async {
            let asked = Instant::now();
            let mut last = self.last_look.lock().await;
            if last.0 <= asked {
                let look = Statement { sql: GENERATION.to_owned(), parameters: Vec::new(), kinds: vec![Type::Integer] };
                *last =
                    (Instant::now(), self.lanes.query(&look).await.and_then(|rows| Some(integer(&rows.first()?[0]))));
            }
            let seen = last.1;
            drop(last);
            seen.map_or_else(|| self.generation(), Ok)
        })
    }

    fn read_briefly<'a>(&'a self, app: &'a App, job: BriefRead<'a>) -> Soon<'a, ()> {
        Box::pin(async move { self.read_on_lane(app, job).await.unwrap_or_else(|| self.read(app, job)) })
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

    fn write(&self, job: Job<dyn Connection>, sender: Sender) -> Pending {
        self.writer.submit(job, sender)
    }

    fn examine(&self) -> Vec<Finding> {
        let is_on = |(setting, assumption): (&str, &str)| {
            let value = self.query("SELECT current_setting($1)", &[setting.into()], &[Type::Text]);
            let outcome = value.and_then(|rows| match rows.concat().first().map(Value::text) {
                Some("off") => Err(Error::new(Code::Unavailable, format!("Turn PostgreSQL's {setting} on."))),
                _ => Ok(String::new()),
            });
            Finding { assumption: assumption.to_owned(), outcome }
        };
        let needs = [
            ("fsync", "PostgreSQL syncs to disk"),
            ("synchronous_commit", "A commit waits for that sync"),
            ("autovacuum", "Its tables are vacuumed and analysed"),
        ];
        needs.map(is_on).into()
    }
}

fn has_store(connection: &(dyn Connection + 'static)) -> Result<bool> {
    Ok(connection
        .number("SELECT count(*) FROM pg_tables WHERE schemaname='docent' AND tablename='docent_format'", &[])?
        > 0)
}

fn bring_up_to_date(handle: &Handle) -> Result<()> {
    let connection: &dyn Connection = handle;
    let missing_steps = || {
        let version =
            if has_store(connection)? { connection.number("SELECT version FROM docent_format", &[])? } else { 0 };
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
