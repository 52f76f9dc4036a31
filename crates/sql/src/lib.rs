//! SQL sources. One compiler and one store are written against a [`dialect::Dialect`] and a
//! [`database::Database`]; only `sqlite` and `postgres` know a driver.

mod attached;
mod backup;
mod compile;
mod cursor;
mod database;
mod dialect;
mod format;
mod ledger;
mod native;
mod postgres;
mod reading;
mod sqlite;
mod store;
mod writer;

pub use attached::{SqlConnector, Target};
pub use postgres::ReadOnlyPostgres;
pub use store::SqlStore;
