//! Lets synchronous code wait for one query without a thread: a first run learns the query, and a second gets its rows.

use std::time::Duration;

use docent_model::{Error, Result, Row, Type, Value};
use parking_lot::Mutex;

use super::dialect::PostgresDialect;
use crate::compile::Statement;
use crate::database::Connection;
use crate::dialect::Dialect;

#[derive(Default)]
pub struct Replay(Mutex<Stage>);

#[derive(Default)]
pub enum Stage {
    #[default]
    Unasked,
    Asked(Statement),
    Fetched(Statement, Vec<Row>),
    Answered,
    /// It wants a second query, and so a snapshot.
    Strayed,
}

impl Replay {
    pub fn turn_to(&self, stage: Stage) -> Stage {
        std::mem::replace(&mut self.0.lock(), stage)
    }

    fn stray<T>(&self) -> Result<T> {
        self.turn_to(Stage::Strayed);
        Err(not_yet())
    }
}

fn not_yet() -> Error {
    Error::transient("")
}

impl Connection for Replay {
    fn dialect(&self) -> &'static dyn Dialect {
        &PostgresDialect::Store
    }

    fn query(&self, sql: &str, parameters: &[Value], kinds: &[Type]) -> Result<Vec<Row>> {
        match self.turn_to(Stage::Answered) {
            Stage::Unasked => {
                let (sql, parameters, kinds) = (sql.to_owned(), parameters.to_vec(), kinds.to_vec());
                self.turn_to(Stage::Asked(Statement { sql, parameters, kinds }));
                Err(not_yet())
            }
            Stage::Fetched(asked, rows) if asked.sql == sql && asked.parameters == parameters => Ok(rows),
            _ => self.stray(),
        }
    }

    fn execute(&self, _: &str, _: &[Value]) -> Result<u64> {
        self.stray()
    }

    fn alter(&self, _: &[String]) -> Result<()> {
        self.stray()
    }

    fn limit_queries(&self, _: Duration) -> Result<()> {
        self.stray()
    }
}
