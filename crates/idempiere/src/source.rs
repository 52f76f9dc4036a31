//! An attached iDempiere, as the engine sees it.

use std::sync::Arc;

use docent_model::{App, Code, Error, ObjectId, Result};
use docent_remote::Erp;
use docent_source::*;
use parking_lot::Mutex;

use crate::backend::{Backends, Database, Session};
use crate::dictionary::Dictionary;
use crate::mapping::{Bound, Mapping};
use crate::read::Cache;
use crate::write;

#[derive(Clone)]
pub struct Attached {
    erp: Erp<Session>,
    mapping: Arc<Mapping>,
    database: Option<Arc<Database>>,
}

/// One read, or what stands for one transaction.
pub struct Exchange {
    source: Attached,
    pub cache: Mutex<Cache>,
    /// The objects whose labels could not be had.
    pub unreachable: Mutex<Vec<ObjectId>>,
    pub pending: Mutex<write::Pending>,
    pub aftermath: Mutex<Aftermath>,
}

impl std::ops::Deref for Exchange {
    type Target = Attached;

    fn deref(&self) -> &Attached {
        &self.source
    }
}

impl Attached {
    pub fn new(erp: Erp<Session>, mapping: Mapping, database: Option<Database>) -> Self {
        Self { erp, mapping: Arc::new(mapping), database: database.map(Arc::new) }
    }

    pub fn dictionary(&self) -> &Dictionary {
        &self.mapping.dictionary
    }

    pub fn backends(&self) -> Backends<'_> {
        Backends { session: self.erp.session(), database: self.database.as_deref(), tenant: self.dictionary().tenant }
    }

    pub fn session(&self) -> Result<&Session> {
        self.backends().session()
    }

    pub fn bound(&self, object: ObjectId) -> Bound<'_> {
        self.mapping.bound(self.erp.app(), object)
    }

    pub fn of_table(&self, table: &str) -> Result<Bound<'_>> {
        let object = self.erp.app().objects.iter().position(|object| object.table.as_deref() == Some(table));
        let absent = || Error::new(Code::NotFound, format!("The app has no object for the table {table}."));
        object.map(|object| self.bound(object)).ok_or_else(absent)
    }

    pub fn exchange(&self) -> Arc<Exchange> {
        let (cache, unreachable, pending, aftermath) = Default::default();
        Arc::new(Exchange { source: self.clone(), cache, unreachable, pending, aftermath })
    }
}

impl Source for Attached {
    fn app(&self) -> &Arc<App> {
        self.erp.app()
    }

    fn capabilities(&self) -> Capabilities {
        self.erp.capabilities("idempiere")
    }

    fn run_read(&self, job: &mut dyn FnMut(&Arc<dyn Reader>) -> Result<()>) -> Result<()> {
        job(&(self.exchange() as _))
    }

    fn run_write(&self, job: Job<dyn Transaction>) -> Pending {
        docent_remote::run_write(job, self.exchange())
    }

    fn status(&self) -> Result<Vec<String>> {
        match (self.check_server(), self.backends().database) {
            (Err(error), Some(database)) if error.code != Code::Forbidden => database.check(),
            (server, _) => server,
        }
        .map(|()| Vec::new())
    }

    fn backends(&self) -> Vec<Backend> {
        self.backend_states()
    }

    fn as_user(&self, user: &str) -> Result<Option<Arc<dyn Source>>> {
        Ok(Some(Arc::new(Self { erp: self.erp.as_user(user), ..self.clone() })))
    }

    fn jobs(&self) -> Option<&dyn Jobs> {
        Some(self)
    }

    fn examine(&self) -> Vec<Finding> {
        self.findings()
    }
}
