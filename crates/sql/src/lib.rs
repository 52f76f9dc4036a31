//! SQL sources. One compiler and one store are written against a [`dialect::Dialect`] and a
//! [`database::Database`]; only `sqlite` and `postgres` know a driver.

mod backup;
mod compile;
mod cursor;
mod database;
mod dialect;
mod format;
mod ledger;
mod native;
mod postgres;
mod sqlite;
mod store;
mod writer;

pub use store::SqlStore;
