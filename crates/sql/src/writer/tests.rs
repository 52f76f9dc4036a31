//! Jobs that are taken back, or overlook a failure, on a real SQLite store.

use std::time::Duration;

use docent_model::{Code, Result, Type, Value};
use tempfile::TempDir;

use super::Sender;
use crate::SqlStore;
use crate::database::{Connection, Insert};

type Writer = dyn Connection;

/// A store with a table that holds 1 and 2.
struct Numbers {
    store: SqlStore,
    _folder: TempDir,
}

impl Numbers {
    async fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store = SqlStore::sqlite(&folder.path().join("store"), Duration::from_secs(60)).unwrap();
        let numbers = Self { store, _folder: folder };
        let create = "CREATE TABLE numbers (n INTEGER PRIMARY KEY); INSERT INTO numbers VALUES (1),(2)";
        numbers.write(|writer| writer.alter(&[create.to_owned()])).await.unwrap();
        numbers
    }

    async fn write(&self, job: impl FnOnce(&Writer) -> Result<()> + Send + 'static) -> Result<()> {
        self.store.0.write(Box::new(|writer| job(&*writer)), Sender::Retrying).await
    }

    fn assert_are(&self, expected: &[i64]) {
        let found = self.store.0.query("SELECT n FROM numbers ORDER BY n", &[], &[Type::Integer]).unwrap().concat();
        assert_eq!(found, expected.iter().copied().map(Value::Integer).collect::<Vec<_>>());
    }
}

fn hold(writer: &Writer, numbers: &[i64]) -> Result<()> {
    writer.insert_later(Insert::to("numbers"), numbers.iter().map(|&number| vec![Value::Integer(number)]).collect())
}

fn add_next(writer: &Writer) -> Result<()> {
    hold(writer, &[writer.advance("numbers", "SELECT max(n) FROM numbers", &[], |last| last + 1)?])
}

#[tokio::test(flavor = "multi_thread")]
async fn a_number_read_after_a_rehearsed_delete_is_not_remembered() {
    let numbers = Numbers::new().await;
    let rehearsal = numbers.write(|writer| {
        writer.send("DELETE FROM numbers WHERE n=2", &[])?;
        add_next(writer).and_then(|()| writer.discard())
    });
    rehearsal.await.unwrap();
    numbers.write(add_next).await.unwrap();
    numbers.assert_are(&[1, 2, 3]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_job_that_overlooks_a_refused_row_saves_nothing() {
    let numbers = Numbers::new().await;
    let careless = numbers.write(|writer| {
        hold(writer, &[7, 1, 8])?;
        _ = writer.number("SELECT count(*) FROM numbers", &[]);
        Ok(())
    });
    assert_eq!(careless.await.unwrap_err().code, Code::Conflict);
    numbers.write(add_next).await.unwrap();
    numbers.assert_are(&[1, 2, 3]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_job_that_overlooks_the_end_of_its_transaction_saves_nothing() {
    let numbers = Numbers::new().await;
    let careless = numbers.write(|writer| {
        // It ends the transaction, as a full disk does.
        _ = writer.send("INSERT OR ROLLBACK INTO numbers VALUES (1)", &[]);
        writer.send("INSERT INTO numbers VALUES (7)", &[])
    });
    careless.await.unwrap_err();
    numbers.write(add_next).await.unwrap();
    numbers.assert_are(&[1, 2, 3]);
}
