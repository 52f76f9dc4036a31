//! Opening a store.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use docent_model::{App, Result};
use docent_source::{Books, Finding, Job, Ledger, Pending, Soon, Source, Store};

use crate::database::Database;
use crate::ledger::SqlLedger;
use crate::native::NativeSource;
use crate::postgres::Postgres;
use crate::sqlite::Sqlite;
use crate::writer::Sender;

/// Opening one creates it, or brings its format up to date. A query in it is stopped after `query_time`.
#[derive(Clone)]
pub struct SqlStore(pub(crate) Arc<dyn Database>);

impl SqlStore {
    pub fn sqlite(file: &Path, query_time: Duration) -> Result<Self> {
        Ok(Self(Arc::new(Sqlite::open(file, query_time)?)))
    }

    pub fn postgres(url: &str, query_time: Duration) -> Result<Self> {
        Ok(Self(Arc::new(Postgres::open(url, query_time)?)))
    }

    /// Whether the database holds a store already.
    pub fn is_in_postgres(url: &str, query_time: Duration) -> Result<bool> {
        Postgres::exists(url, query_time)
    }

    pub fn examine(&self) -> Vec<Finding> {
        self.0.examine()
    }
}

impl Store for SqlStore {
    fn generation(&self) -> Result<i64> {
        self.0.generation()
    }

    fn shared_generation(&self) -> Soon<'_, i64> {
        self.0.shared_generation()
    }

    fn native(&self, app: Arc<App>) -> Arc<dyn Source> {
        Arc::new(NativeSource { database: Arc::clone(&self.0), app })
    }

    fn run_read(&self, job: &mut dyn FnMut(&dyn Books) -> Result<()>) -> Result<()> {
        self.0.read_own(&mut |connection| job(&SqlLedger(Arc::clone(connection))))
    }

    fn run_write(&self, job: Job<dyn Ledger>) -> Pending {
        self.0.write(Box::new(|connection| job(Arc::new(SqlLedger(connection)))), Sender::Once)
    }
}
