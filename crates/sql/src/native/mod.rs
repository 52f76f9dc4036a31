//! The source of a native app: its records, in real tables of Docent's own store.

mod tables;
pub mod words;
mod writing;

use std::sync::Arc;

use docent_model::query::{Aggregate, Groups, Page, Select};
use docent_model::{App, Result, Row, Value};
use docent_source::{Capabilities, Job, Pending, Reader, Source, Transaction};

use crate::compile::{self, Range};
use crate::cursor::Cursor;
use crate::database::{Connection, Database};
use crate::ledger::{SqlLedger, integer};

pub struct Native {
    pub database: Arc<dyn Database>,
    pub app: Arc<App>,
}

impl Source for Native {
    fn app(&self) -> &Arc<App> {
        &self.app
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { kind: "native", writable: true }
    }

    fn run_read(&self, job: &mut dyn FnMut(&Arc<dyn Reader>) -> Result<()>) -> Result<()> {
        self.database.read(&self.app, &mut |connection| {
            let records: Arc<dyn Reader> = Records::new(Arc::clone(connection), Arc::clone(&self.app));
            job(&records)
        })
    }

    fn run_write(&self, job: Job<dyn Transaction>) -> Pending {
        let app = Arc::clone(&self.app);
        self.database.write(Box::new(move |connection| {
            connection.expect(&app).and_then(|()| job(Records::new(connection, app)))
        }))
    }
}

pub struct Records {
    ledger: SqlLedger,
    app: Arc<App>,
}

impl Records {
    pub fn new(connection: Arc<dyn Connection>, app: Arc<App>) -> Arc<Self> {
        Arc::new(Self { ledger: SqlLedger(connection), app })
    }

    fn connection(&self) -> &(dyn Connection + 'static) {
        &*self.ledger.0
    }
}

impl Reader for Records {
    fn select(&self, select: &Select) -> Result<Page> {
        let (app, connection) = (&*self.app, self.connection());
        let cursor = select.cursor.as_ref().map(|text| Cursor::decode(app, select, text)).transpose()?;
        let offset = cursor.as_ref().map_or(0, |cursor| cursor.offset);
        // One row more than the page holds shows whether another page follows.
        let mut rows: Vec<Row> = Vec::new();
        for range in Range::following(app, select, cursor.as_ref()) {
            if rows.len() <= select.limit {
                let query = compile::select(connection.dialect(), app, select, &range, select.limit + 1 - rows.len())?;
                rows.append(&mut connection.query(&query.sql, &query.parameters, &query.kinds)?);
            }
        }
        let has_more = rows.len() > select.limit;
        rows.truncate(select.limit);
        let width = rows.first().map_or(0, |row| row.len() - select.sort.len() - 1);
        let next = rows.last().filter(|_| has_more).and_then(|last| match &last[width..] {
            [keys @ .., Value::Integer(row)] => {
                let offset = offset.saturating_add(rows.len() as u64);
                Some(Cursor { offset, row: *row, keys: keys.to_vec() }.encode(app, select))
            }
            _ => None,
        });
        rows.iter_mut().for_each(|row| row.truncate(width));
        Ok(Page { rows, offset, next })
    }

    fn aggregate(&self, aggregate: &Aggregate) -> Result<Groups> {
        let query = compile::aggregate(self.connection().dialect(), &self.app, aggregate)?;
        let mut rows = self.connection().query(&query.sql, &query.parameters, &query.kinds)?;
        let width = aggregate.keys.len() + aggregate.figures.len();
        let total = rows.first().map_or(0, |row| row.get(width).map_or(1, integer).unsigned_abs());
        rows.iter_mut().for_each(|row| row.truncate(width));
        Ok(Groups { rows, total })
    }
}
