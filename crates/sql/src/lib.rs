//! SQL sources. One compiler and one store are written against a [`dialect::Dialect`] and a
//! [`database::Database`]; only `sqlite` knows a driver.

mod compile;
mod cursor;
mod database;
mod dialect;
mod ledger;
mod native;
mod sqlite;
mod store;
mod tables;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use docent_model::Result;
use docent_source::Store;

/// Opens the store in a SQLite file, creating it if need be. A query is stopped after `query_time`.
pub fn open_sqlite(file: &Path, query_time: Duration) -> Result<Arc<dyn Store>> {
    Ok(Arc::new(store::SqlStore(Arc::new(sqlite::Sqlite::open(file, query_time)?))))
}
