//! What a driver provides: statements, snapshots and transactions.

use std::sync::Arc;

use docent_model::{Result, Row, Type, Value};
use docent_source::{Job, Pending};

use crate::dialect::Dialect;

pub trait Database: Send + Sync {
    /// Runs `job` on one snapshot. It may abandon a run and start it again.
    fn read(&self, job: &mut dyn FnMut(&Arc<dyn Connection>) -> Result<()>) -> Result<()>;

    fn write(&self, job: Job<dyn Connection>) -> Pending;
}

/// Parameters are in their stored form, as [`Dialect::stored`] gives it.
pub trait Connection: Send + Sync {
    fn dialect(&self) -> &'static dyn Dialect;

    /// Reads the columns as `kinds`.
    fn query(&self, sql: &str, parameters: &[Value], kinds: &[Type]) -> Result<Vec<Row>>;

    /// How many rows it changed.
    fn execute(&self, sql: &str, parameters: &[Value]) -> Result<u64>;

    /// Takes back all that the current job has written.
    fn discard(&self) -> Result<()>;
}

impl dyn Connection {
    pub fn row(&self, sql: &str, parameters: &[Value], kinds: &[Type]) -> Result<Option<Row>> {
        Ok(self.query(sql, parameters, kinds)?.pop())
    }

    /// The one number that a query gives, or zero where it gives none.
    pub fn number(&self, sql: &str, parameters: &[Value]) -> Result<i64> {
        Ok(match self.row(sql, parameters, &[Type::Integer])?.as_deref() {
            Some([Value::Integer(number)]) => *number,
            _ => 0,
        })
    }
}
