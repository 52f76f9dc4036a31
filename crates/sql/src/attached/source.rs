//! Running jobs on an attached database, so that its troubles stay its own.

use std::sync::Arc;
use std::time::Instant;

use docent_model::query::{Aggregate, Groups, Page, Select};
use docent_model::text::{list_up_to, token};
use docent_model::{App, Call, Code, Error, Result};
use docent_source::{Attachment, Capabilities, Caveat, Job, Pending, Reader, Source, Transaction};
use parking_lot::Mutex;
use serde_json::json;

use super::{Look, Mapping};
use crate::compile::Schema;
use crate::database::Connection;

pub struct Attached {
    tables: Arc<Tables>,
    capabilities: Capabilities,
    schemas: Vec<String>,
    /// The last failure to connect, and until when it stands for any further try.
    outage: Mutex<Option<(Instant, Error)>>,
    writing: Arc<tokio::sync::Mutex<()>>,
}

pub(super) struct Tables {
    pub app: Arc<App>,
    pub mapping: Mapping,
}

/// One job's way to the records.
pub(super) struct Rows {
    pub tables: Arc<Tables>,
    /// A job runs even while the database is down, since it may need no record.
    connection: Result<Arc<dyn Connection>>,
    pub progress: Mutex<Progress>,
}

#[derive(Default)]
pub(super) struct Progress {
    pub caveats: Vec<Caveat>,
    pub deleted: i64,
}

impl Attached {
    pub fn new(app: App, mapping: Mapping, kind: &'static str, attachment: &Attachment) -> Self {
        let (tables, schemas) = (Arc::new(Tables { app: Arc::new(app), mapping }), attachment.schemas.clone());
        let capabilities = Capabilities { kind, writable: attachment.writable, is_erp: false };
        Self { tables, capabilities, schemas, outage: Mutex::default(), writing: Arc::default() }
    }
}

impl Tables {
    fn rows(self: &Arc<Self>, connection: Result<Arc<dyn Connection>>) -> Arc<Rows> {
        Arc::new(Rows { tables: Arc::clone(self), connection, progress: Mutex::default() })
    }

    /// Says whose database it is that has failed.
    pub fn reworded(&self, mut error: Error) -> Error {
        let (name, status) = (&self.app.name, Call::new("get_backend_status", json!({"app": self.app.name})));
        if error.code != Code::Unavailable || error.next.contains(&status) {
            return error;
        }
        error.message = match &mut error.mismatch {
            Some((app, _)) => {
                app.clone_from(name);
                format!(
                    "The database of {name} has changed, and no longer fits this app. An owner can run `docent attach refresh {name}`."
                )
            }
            None => {
                format!("The database of {name} is unavailable. {} Docent tries again at each call.", error.message)
            }
        };
        error.then(status)
    }
}

impl Rows {
    pub fn on<T>(&self, work: impl FnOnce(&(dyn Connection + 'static)) -> Result<T>) -> Result<T> {
        self.connection.clone().and_then(|connection| work(&*connection)).map_err(|error| self.tables.reworded(error))
    }

    fn schema(&self) -> Schema<'_> {
        Schema { dialect: self.tables.mapping.dialect, app: &self.tables.app, mapping: Some(&self.tables.mapping) }
    }
}

impl Reader for Rows {
    fn select(&self, select: &Select) -> Result<Page> {
        self.on(|connection| self.schema().select(connection, select))
    }

    fn aggregate(&self, aggregate: &Aggregate) -> Result<Groups> {
        self.on(|connection| self.schema().aggregate(connection, aggregate))
    }

    fn go_on_at_length(&self) {
        self.connection.iter().for_each(|connection| connection.go_on_at_length());
    }
}

impl Source for Attached {
    fn app(&self) -> &Arc<App> {
        &self.tables.app
    }

    fn capabilities(&self) -> Capabilities {
        self.capabilities
    }

    fn run_read(&self, job: &mut dyn FnMut(&Arc<dyn Reader>) -> Result<()>) -> Result<()> {
        let (started, mut has_run) = (Instant::now(), false);
        let outage = self.outage.lock().clone().filter(|(until, _)| started < *until);
        let failure = match outage {
            Some((_, failure)) => failure,
            None => match self.tables.mapping.driver.snapshot(&mut |connection| {
                has_run = true;
                job(&(self.tables.rows(Ok(Arc::clone(connection))) as _))
            }) {
                // A host that does not answer is left alone for as long as it has kept this call waiting.
                Err(failure) if !has_run => {
                    self.outage.lock().insert((Instant::now() + started.elapsed(), failure)).1.clone()
                }
                done => return done.map_err(|error| self.tables.reworded(error)),
            },
        };
        job(&(self.tables.rows(Err(failure)) as _))
    }

    fn run_write(&self, job: Job<dyn Transaction>) -> Pending {
        let (tables, writing, mut job) = (Arc::clone(&self.tables), Arc::clone(&self.writing), Some(job));
        // It runs to its end even if its caller goes away.
        let running = tokio::spawn(async move {
            let turn = writing.lock_owned().await;
            tokio::task::spawn_blocking(move || {
                let mut has_run = false;
                let done = tables.mapping.driver.transaction(&mut |connection| {
                    has_run = true;
                    job.take().map_or(Ok(()), |job| job(tables.rows(Ok(Arc::clone(connection)))))
                });
                drop(turn);
                done.map_err(|error| if has_run { error } else { tables.reworded(error) })
            })
            .await
        });
        Box::pin(async { running.await.and_then(|done| done).map_err(Error::internal)? })
    }

    fn status(&self) -> Result<Vec<String>> {
        let (app, mapping) = (&self.tables.app, &self.tables.mapping);
        let live = mapping.driver.inspect(&self.schemas, Look::Schema)?;
        let (mut gone, mut new, mut hidden) = (Vec::new(), Vec::new(), Vec::new());
        for (object, mapped) in app.objects.iter().zip(&mapping.objects) {
            let Some(now) = live.table(&mapped.table.id()) else {
                gone.push(object.name.clone());
                continue;
            };
            let place = |column: &super::Column| format!("{}.{}", object.name, token(&column.name));
            let is_shown = |column: &&super::Column| mapped.slots.iter().any(|slot| slot.columns().contains(column));
            gone.extend(mapped.table.columns.iter().filter(|column| now.column(&column.name).is_none()).map(place));
            new.extend(now.columns.iter().filter(|column| mapped.table.column(&column.name).is_none()).map(place));
            hidden.extend(mapped.table.columns.iter().filter(|column| !is_shown(column)).map(place));
        }
        let shown: std::collections::HashSet<String> = mapping.objects.iter().map(|mapped| mapped.table.id()).collect();
        let others = live
            .tables
            .iter()
            .map(super::Table::id)
            .filter(|table| !shown.contains(table))
            .map(|table| token(&table).into_owned());
        let findings = [
            ("Gone from the database, until an owner refreshes the app", gone),
            ("Columns that are new since the last refresh", new),
            ("Hidden columns, which upsert_property shows", hidden),
            ("Tables that the app does not show", others.collect()),
        ];
        let found = findings.into_iter().filter(|(_, names)| !names.is_empty());
        Ok(found.map(|(what, names)| format!("{what}: {}.", list_up_to(names, 30))).collect())
    }
}
