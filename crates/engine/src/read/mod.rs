//! Reading an app: one caller, one snapshot, one clock.

mod conditions;
mod hints;
mod list;
mod lookup;
mod record;

use std::sync::{Arc, OnceLock};

use docent_model::query::{Metric, Page, Select, Selection};
use docent_model::{App, Result, Value};
use docent_source::Reader;
use jiff::Timestamp;
use jiff::civil::Date;
pub use list::ListPlan;
pub use record::RecordPlan;

use crate::access::Access;

/// Every query that the engine makes passes through here, with the caller's rights beside it.
#[derive(Clone)]
pub struct Desk {
    pub access: Access,
    reader: Arc<dyn Reader>,
    /// Set when something first asks for the time, and the same from then on.
    pub clock: Arc<OnceLock<Timestamp>>,
}

impl Access {
    pub fn read<T>(&self, mut work: impl FnMut(&Desk) -> Result<T>) -> Result<T> {
        self.installed.source.read(|reader| work(&Desk::new(self.clone(), Arc::clone(reader))))
    }
}

impl Desk {
    pub fn new(access: Access, reader: Arc<dyn Reader>) -> Self {
        Self { access, reader, clock: Arc::default() }
    }

    /// Whole seconds are all that business records need, and cost a model fewer tokens.
    pub fn time(&self) -> Timestamp {
        *self.clock.get_or_init(|| Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default())
    }

    pub fn today(&self) -> Date {
        self.app().zone.to_datetime(self.time()).date()
    }

    pub fn app(&self) -> &App {
        self.access.app()
    }

    pub fn select(&self, select: &Select) -> Result<Page> {
        self.reader.select(select)
    }

    pub fn count(&self, records: &Selection) -> Result<u64> {
        self.reader.count(records)
    }

    pub fn measure(&self, records: &Selection, metric: Metric) -> Result<Value> {
        self.reader.measure(records, metric)
    }
}
