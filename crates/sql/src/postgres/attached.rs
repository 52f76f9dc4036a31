//! An attached PostgreSQL database.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use docent_model::text::{bare, quote_up_to};
use docent_model::{Code, Error, Json, Result, Type, Value};
use docent_source::{Outcome, WRITE_QUERY_TIME};
use tokio_postgres::error::DbError;

use super::connect::{Address, Purpose};
use super::dialect::PostgresDialect;
use super::inspect;
use super::pool::{Pool, SNAPSHOT, in_snapshot};
use crate::attached::{Column, Driver, Form, JSON_SAMPLE, Layout, Look, Target, broken, mismatch, qualified};
use crate::database::{Connection, Read};
use crate::dialect::Dialect;

pub struct AttachedPostgres {
    target: Target,
    purpose: Purpose,
    query_time: Duration,
    pool: OnceLock<Pool>,
}

impl AttachedPostgres {
    pub fn new(target: Target, writable: bool, query_time: Duration) -> Self {
        Self { target, purpose: Purpose::Attached { writable }, query_time, pool: OnceLock::new() }
    }

    fn pool(&self) -> Result<&Pool> {
        if let Some(pool) = self.pool.get() {
            return Ok(pool);
        }
        let address = Address::parse(&(self.target)()?, self.query_time, self.purpose)?;
        Ok(self.pool.get_or_init(|| Pool::new(Arc::new(address))))
    }
}

/// For a source that writes its own queries.
pub struct ReadOnlyPostgres(AttachedPostgres);

impl ReadOnlyPostgres {
    pub fn new(target: Target, query_time: Duration) -> Self {
        Self(AttachedPostgres::new(target, false, query_time))
    }

    /// For a query that gives one column of text.
    pub fn texts(&self, sql: &str, parameters: &[Value]) -> Result<Vec<String>> {
        let mut rows = Vec::new();
        let read = self
            .0
            .snapshot(&mut |connection| connection.query(sql, parameters, &[Type::Text]).map(|found| rows = found));
        read.map_err(|mut error| match error.mismatch.take() {
            Some((_, detail)) => {
                Error::new(Code::Unavailable, format!("The database says: {}.", quote_up_to(&detail, 300)))
            }
            None => error,
        })?;
        Ok(rows.concat().iter().map(Value::to_string).collect())
    }
}

impl Driver for AttachedPostgres {
    fn dialect(&self, layout: &Layout) -> &'static dyn Dialect {
        if layout.is_limited { &PostgresDialect::Limited } else { &PostgresDialect::Attached }
    }

    fn inspect(&self, schemas: &[String], look: Look) -> Result<Layout> {
        let mut layout = Layout::default();
        self.snapshot(&mut |connection| inspect::layout(&**connection, schemas).map(|found| layout = found))?;
        for table in layout.tables.iter_mut().filter(|_| !matches!(look, Look::Schema)) {
            let from = qualified(&table.address());
            for column in
                table.columns.iter_mut().filter(|column| column.kind == Type::Json && column.form == Form::Plain)
            {
                let sql = format!("SELECT {}::text FROM {from} LIMIT {JSON_SAMPLE}", column.sql(""));
                let sampled = self.snapshot(&mut |connection| {
                    connection
                        .query(&sql, &[], &[Type::Text])
                        .map(|rows| rows.concat().iter().for_each(|value| column.see(value.text())))
                });
                // What could not be looked at is not shown.
                column.holds_secrets |= sampled.is_err();
            }
        }
        Ok(layout)
    }

    fn read(&self, column: &Column, raw: String) -> String {
        match (&column.kind, column.form) {
            (_, Form::Bytes) => format!(
                "(CASE WHEN length({raw})>32 THEN length({raw})||' bytes' ELSE '\\x'||encode({raw},'hex') END COLLATE \"C\")"
            ),
            (kind, _) if kind.is_text() => format!("({raw}::text COLLATE \"C\")"),
            (Type::Json, _) => format!("to_json({raw})"),
            (_, Form::Plain) => raw,
            (Type::Integer, _) => format!("{raw}::bigint"),
            // Through its digits, so that 9.8 does not become 9.800000190734863.
            (Type::Float, _) => format!("{raw}::text::float8"),
            _ => format!("{raw}::numeric"),
        }
    }

    fn written(&self, column: &Column, value: &Value) -> Value {
        match (column.form, value) {
            (Form::Array, Value::Json(items)) => Value::Text(array(items)),
            _ => value.clone(),
        }
    }

    /// PostgreSQL reads the text as the column's own type, but for a number that may be too large for that.
    fn placeholder(&self, column: &Column, number: usize) -> String {
        format!("${number}{}", if column.kind == Type::Integer { "::bigint" } else { "" })
    }

    fn snapshot(&self, job: Read) -> Result<()> {
        self.pool()?.borrow(|handle| handle.start(|| in_snapshot(handle, SNAPSHOT, job)))
    }

    /// Other programs write here too. This level refuses to write over what one of them has changed meanwhile.
    fn transaction(&self, job: Read) -> Result<()> {
        let limit = self.query_time.min(WRITE_QUERY_TIME).as_millis();
        let start =
            format!("BEGIN ISOLATION LEVEL REPEATABLE READ; SET LOCAL statement_timeout={limit}; SAVEPOINT job");
        self.pool()?.borrow(|handle| {
            handle.start(|| handle.batch(&start))?;
            let result = job(&(Arc::clone(handle) as _));
            _ = handle.batch("ROLLBACK");
            result
        })
    }

    fn overriding(&self) -> &'static str {
        "OVERRIDING SYSTEM VALUE"
    }

    fn prepare(&self, connection: &dyn Connection) -> Result<String> {
        connection.execute("SET CONSTRAINTS ALL IMMEDIATE", &[])?;
        let ticket = connection.query("SELECT pg_current_xact_id()::text", &[], &[Type::Text])?;
        Ok(ticket.concat().iter().map(Value::text).collect())
    }

    fn commit(&self, connection: &dyn Connection) -> Result<Outcome> {
        match connection.execute("COMMIT", &[]) {
            Err(error) if error.is_fatal() => Ok(Outcome::Unknown),
            done => done.map(|_| Outcome::Saved),
        }
    }

    fn outcome_of(&self, connection: &dyn Connection, ticket: &str) -> Result<Option<Outcome>> {
        let status =
            connection.query("SELECT pg_xact_status($1::text::xid8)", &[ticket.into()], &[Type::Text])?.concat();
        Ok(match status.first().map(Value::text) {
            Some("committed") => Some(Outcome::Saved),
            Some("aborted") => Some(Outcome::NotSaved),
            Some("in progress") => Some(Outcome::Unknown),
            _ => None,
        })
    }
}

fn array(items: &Json) -> String {
    match items {
        Json::Array(items) => format!("{{{}}}", items.iter().map(array).collect::<Vec<_>>().join(",")),
        Json::Null => "NULL".to_owned(),
        item => format!("\"{}\"", bare(item).replace('\\', "\\\\").replace('"', "\\\"")),
    }
}

/// An error's detail is never passed on, since it quotes whole rows.
pub fn explain(error: &DbError) -> Option<Error> {
    let said = quote_up_to(error.message(), 300);
    let (rule, column) = (error.constraint(), error.column());
    Some(match error.code().code() {
        "23502" => broken(Code::Invalid, "A value is required.", None, column),
        "23503" => broken(Code::Conflict, "This would leave a reference to a row that does not exist.", rule, None),
        "23505" | "23P01" => broken(Code::Conflict, "Another record has these values already.", rule, None),
        "23514" if rule.is_some() => broken(Code::Refused, "The database does not allow these values.", rule, None),
        "428C9" => Error::invalid("The database gives each record its id. Leave that out.").at("id"),
        "25006" | "42501" => {
            Error::new(Code::Forbidden, format!("The database does not allow Docent's connection this: {said}."))
        }
        "3F000" | "42P01" | "42703" | "42883" | "42804" | "42846" => mismatch(error.message()),
        code if code.starts_with("22") => Error::invalid(format!("The database cannot take a value: {said}.")),
        code if code.starts_with("23") || code.starts_with("P0") || code == "44000" => {
            Error::new(Code::Refused, format!("The database refuses: {said}."))
        }
        _ => return None,
    })
}
