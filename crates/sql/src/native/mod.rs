//! The source of a native app: its records, in real tables of Docent's own store.

mod tables;
pub mod tally;
pub mod words;
mod writing;

use std::collections::HashMap;
use std::sync::Arc;

use docent_model::query::{Aggregate, Groups, Page, Select};
use docent_model::{App, ObjectId, Result};
use docent_source::{Capabilities, Job, Pending, Reader, Soon, Source, Transaction};
use parking_lot::Mutex;

use crate::compile::Schema;
use crate::database::{Connection, Database};
use crate::ledger::SqlLedger;
use crate::writer::Sender;

pub struct NativeSource {
    pub database: Arc<dyn Database>,
    pub app: Arc<App>,
}

impl Source for NativeSource {
    fn app(&self) -> &Arc<App> {
        &self.app
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { kind: "native", writable: true, is_erp: false }
    }

    fn run_read(&self, job: &mut dyn FnMut(&Arc<dyn Reader>) -> Result<()>) -> Result<()> {
        self.database.read(&self.app, &mut |connection| {
            let records: Arc<dyn Reader> = Records::new(Arc::clone(connection), Arc::clone(&self.app));
            job(&records)
        })
    }

    fn run_brief_read<'a>(&'a self, job: &'a mut (dyn FnMut(&Arc<dyn Reader>) -> Result<()> + Send)) -> Soon<'a, ()> {
        Box::pin(async move {
            let mut job = |connection: &Arc<dyn Connection>| {
                job(&(Records::new(Arc::clone(connection), Arc::clone(&self.app)) as Arc<dyn Reader>))
            };
            self.database.read_briefly(&self.app, &mut job).await
        })
    }

    fn run_write(&self, job: Job<dyn Transaction>) -> Pending {
        let app = Arc::clone(&self.app);
        let job = move |connection: Arc<dyn Connection>| {
            connection.expect(&app).and_then(|()| job(Records::new(connection, app)))
        };
        self.database.write(Box::new(job), Sender::Retrying)
    }
}

pub struct Records {
    ledger: SqlLedger,
    app: Arc<App>,
    /// During a reshape, which may rewrite every record, what the tallies lack is gathered here.
    uncounted: Mutex<Option<HashMap<ObjectId, tally::Shares>>>,
}

impl Records {
    pub fn new(connection: Arc<dyn Connection>, app: Arc<App>) -> Arc<Self> {
        Arc::new(Self { ledger: SqlLedger(connection), app, uncounted: Mutex::default() })
    }

    fn connection(&self) -> &(dyn Connection + 'static) {
        &*self.ledger.0
    }

    fn schema(&self) -> Schema<'_> {
        Schema { dialect: self.connection().dialect(), app: &self.app, mapping: None }
    }
}

impl Reader for Records {
    fn select(&self, select: &Select) -> Result<Page> {
        self.schema().select(self.connection(), select)
    }

    fn aggregate(&self, aggregate: &Aggregate) -> Result<Groups> {
        self.catch_up()?;
        self.schema().aggregate(self.connection(), aggregate)
    }

    fn go_on_at_length(&self) {
        self.connection().go_on_at_length();
    }
}
