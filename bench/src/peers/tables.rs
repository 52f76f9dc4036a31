//! The data as plain tables with their best indexes, and the SQL for each operation on them.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::Value as Json;

use crate::Result;
use crate::data::{Data, Order, Schema, customer};
use crate::scenarios::{Ask, Question};

#[derive(Clone)]
pub struct Tables {
    pub schema: &'static Schema,
    pub file: PathBuf,
    /// Where this is empty, the file is used.
    pub database_url: String,
}

/// A statement's name, its SQL with `?1` for its one value, and that value.
pub struct Statement(pub &'static str, pub String, pub Json);

pub fn literal(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| format!("'{}'", text.replace('\'', "''")))
}

pub fn insert(table: &str, values: &[(&str, Json)]) -> String {
    let (names, values): (Vec<_>, Vec<_>) =
        values.iter().map(|(name, value)| (format!("\"{name}\""), literal(value))).collect();
    format!("INSERT INTO \"{table}\" ({}) VALUES ({})", names.join(","), values.join(","))
}

/// The third covers the sum.
pub fn indexes(Schema { customer, status, total, created, .. }: &Schema) -> [String; 4] {
    let keys =
        [format!("{status},{created}"), (*created).to_owned(), format!("{status},{total}"), (*customer).to_owned()];
    keys.map(|key| format!("CREATE INDEX by_{} ON orders ({key})", key.replace(',', "_")))
}

impl Statement {
    pub fn inline(&self) -> String {
        self.1.replace("?1", &literal(&self.2))
    }
}

impl Tables {
    pub fn fill(&self, data: &Data) -> Result<()> {
        let Schema { customer: link, status, total, created, note, others, .. } = self.schema;
        let (key, instant) = if self.database_url.is_empty() { ("integer", "text") } else { ("serial", "timestamptz") };
        let others: String = others.iter().map(|(name, kind)| format!(",{name} {kind}")).collect();
        let schema = format!(
            "CREATE TABLE customers (id {key} PRIMARY KEY, name text NOT NULL, email text);
             CREATE TABLE orders (id {key} PRIMARY KEY, {link} integer NOT NULL REFERENCES customers, {status} text NOT NULL,
                                  {total} numeric NOT NULL, {created} {instant} NOT NULL, {note} text{others})"
        );
        let customers = (1..=data.customers)
            .map(|n| insert("customers", &["name", "email"].map(|name| (name, customer(n)[name].take()))));
        let orders =
            data.orders.iter().map(|order| insert("orders", &order.values(self.schema, order.customer.into())));
        let statements: Vec<String> =
            [schema].into_iter().chain(customers).chain(orders).chain(indexes(self.schema)).collect();
        let mut batches = statements.chunks(10_000).map(|batch| format!("BEGIN; {}; COMMIT", batch.join(";")));
        if self.database_url.is_empty() {
            let connection = rusqlite::Connection::open(&self.file)?;
            batches.try_for_each(|sql| connection.execute_batch(&sql))?;
            return Ok(connection.execute_batch("ANALYZE; PRAGMA journal_mode=WAL")?);
        }
        let mut client = postgres::Client::connect(&self.database_url, postgres::NoTls)?;
        Ok(batches.chain(["VACUUM ANALYZE".to_owned()]).try_for_each(|sql| client.batch_execute(&sql))?)
    }

    pub fn statement(&self, ask: &Ask) -> Option<Statement> {
        let Schema { customer, status, total, created, note, .. } = self.schema;
        let page = |more: &str| {
            format!(
                "select o.id, c.name, o.{status}, o.{total}, o.{created}, o.{note}{more} from orders o \
                 join customers c on c.id=o.{customer} where o.{status}=?1 order by o.{created} desc limit 20"
            )
        };
        Some(match ask {
            Ask::Get(number) => Statement("get", "select * from orders where id=?1".to_owned(), (*number).into()),
            Ask::Page(value) => Statement("page", page(""), (*value).into()),
            Ask::CountedPage(value) => Statement(
                "counted",
                page(&format!(", (select count(*) from orders where {status}=?1) as matches")),
                (*value).into(),
            ),
            Ask::Sum => Statement(
                "sum",
                format!("select {status}, sum({total}) as total from orders group by {status}"),
                Json::Null,
            ),
            Ask::Search(word) => {
                let sql = format!("select * from orders where {note} like '%'||?1||'%' order by id limit 20");
                Statement("search", sql, word.as_str().into())
            }
            Ask::Create { customer } => {
                let sql = insert("orders", &Order::new(self.schema, 0).values(self.schema, "?1".into()));
                Statement("create", format!("{} returning id", sql.replace("'?1'", "?1")), (*customer).into())
            }
            _ => return None,
        })
    }

    /// Calls per second with no server: prepared statements on a connection for each core, each write synced by itself.
    pub fn rate_alone(&self, questions: &[Question], time: Duration) -> Option<Result<f64>> {
        let statements: Vec<Statement> = questions.iter().map(|(ask, _)| self.statement(ask)).collect::<Option<_>>()?;
        let started = Instant::now();
        let run = || {
            self.repeat(statements.iter().cycle().take_while(|_| started.elapsed() < time)).map_err(|e| e.to_string())
        };
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let calls: std::result::Result<usize, String> = std::thread::scope(|scope| {
            let threads: Vec<_> = (0..cores).map(|_| scope.spawn(run)).collect();
            threads.into_iter().map(|thread| thread.join().map_err(|_| "a thread has panicked")?).sum()
        });
        Some(calls.map(|calls| calls as f64 / started.elapsed().as_secs_f64()).map_err(Into::into))
    }

    fn repeat<'a>(&self, statements: impl Iterator<Item = &'a Statement>) -> Result<usize> {
        let value =
            |value: &Json| (!value.is_null()).then(|| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        if self.database_url.is_empty() {
            let connection = rusqlite::Connection::open(&self.file)?;
            let run = |Statement(_, sql, given): &Statement| -> Result<usize> {
                let mut prepared = connection.prepare_cached(sql)?;
                prepared.query_map(rusqlite::params_from_iter(value(given)), |_| Ok(()))?.try_for_each(|row| row)?;
                Ok(1)
            };
            return statements.map(run).sum();
        }
        let (mut client, mut prepared) =
            (postgres::Client::connect(&self.database_url, postgres::NoTls)?, std::collections::HashMap::new());
        let run = |Statement(name, sql, given): &Statement| -> Result<usize> {
            if !prepared.contains_key(name) {
                prepared.insert(
                    *name,
                    client.prepare(&sql.replace("?1", if given.is_number() { "$1::text::int" } else { "$1" }))?,
                );
            }
            let given = value(given);
            client.query(&prepared[name], &given.iter().map(|text| text as _).collect::<Vec<_>>())?;
            Ok(1)
        };
        statements.map(run).sum()
    }
}
