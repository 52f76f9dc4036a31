//! The embedded store: one writer thread that commits in groups, and a pool of readers.

mod attached;
mod connection;
mod dialect;
mod format;
mod inspect;
mod loose;
mod readers;
mod values;

use std::path::Path;
use std::time::Duration;

pub use attached::AttachedSqlite;
pub use connection::NO_LIMIT;
use docent_model::{App, Code, Error, Result, Row, Type, Value};
use docent_source::{Finding, Job, Pending};

use crate::database::{Connection, Database, Read};
use crate::writer::{Sender, Writer};

pub struct Sqlite {
    // Dropped first, so that the writer closes last and folds the write-ahead log into the file.
    readers: readers::Readers,
    writer: Writer,
}

impl Sqlite {
    pub fn open(file: &Path, query_time: Duration) -> Result<Self> {
        let connection = connection::open(file, query_time)?;
        format::bring_up_to_date(&connection, file)?;
        Ok(Self { readers: readers::Readers::new(file, query_time), writer: Writer::start(connection)? })
    }
}

impl Database for Sqlite {
    fn query(&self, sql: &str, parameters: &[Value], kinds: &[Type]) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        self.readers.read(&mut |connection| connection.query(sql, parameters, kinds).map(|found| rows = found))?;
        Ok(rows)
    }

    fn read(&self, app: &App, job: Read) -> Result<()> {
        self.readers.read(&mut |connection| connection.expect(app).and_then(|()| job(connection)))
    }

    fn read_own(&self, job: Read) -> Result<()> {
        self.readers.read(job)
    }

    fn read_everything(&self, job: Read) -> Result<()> {
        self.readers.attempt(job, NO_LIMIT)
    }

    fn write(&self, job: Job<dyn Connection>, sender: Sender) -> Pending {
        self.writer.submit(job, sender)
    }

    fn examine(&self) -> Vec<Finding> {
        let outcome = self.read_everything(&mut |connection| match connection.query(
            "PRAGMA quick_check(1)",
            &[],
            &[Type::Text],
        )? {
            verdict if verdict == [[Value::from("ok")]] => Ok(()),
            _ => Err(Error::new(Code::Unavailable, "Restore a backup into a new folder.")),
        });
        vec![Finding {
            assumption: "The store's file is undamaged".to_owned(),
            outcome: outcome.map(|()| String::new()),
        }]
    }
}
