//! The embedded store: one writer thread that commits in groups, and a pool of readers.

mod connection;
mod dialect;
mod format;
mod readers;
mod values;
mod writer;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use docent_model::Result;
use docent_source::{Job, Pending};

use crate::database::{Connection, Database};

pub struct Sqlite {
    // Dropped first, so that the writer closes last and folds the write-ahead log into the file.
    readers: readers::Readers,
    writer: writer::Writer,
}

impl Sqlite {
    pub fn open(file: &Path, query_time: Duration) -> Result<Self> {
        let connection = connection::open(file, query_time)?;
        format::bring_up_to_date(&connection, file)?;
        Ok(Self { readers: readers::Readers::new(file, query_time), writer: writer::Writer::start(connection)? })
    }
}

impl Database for Sqlite {
    fn read(&self, job: &mut dyn FnMut(&Arc<dyn Connection>) -> Result<()>) -> Result<()> {
        self.readers.read(job)
    }

    fn write(&self, job: Job<dyn Connection>) -> Pending {
        self.writer.submit(job)
    }
}
