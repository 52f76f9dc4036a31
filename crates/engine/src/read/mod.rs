//! Reading an app: one caller, one snapshot, one clock.

mod conditions;
mod hints;
mod list;
mod lookup;
mod reading;
mod record;

use std::sync::{Arc, OnceLock};

use docent_model::expr::Expr;
use docent_model::query::{Aggregate, Groups, Metric, Page, Select, Selection};
use docent_model::{App, Error, Field, Object, Result, Row, Value};
use docent_source::{Errand, Reader, Reply};
use jiff::Timestamp;
use jiff::civil::Date;
pub use list::ListPlan;
pub use reading::{Answering, Reading};
pub use record::RecordPlan;

use crate::access::Access;

/// Every query that the engine makes passes through here, and is held to what the caller's role may see.
#[derive(Clone)]
pub struct Desk {
    pub access: Access,
    reader: Arc<dyn Reader>,
    /// Set when something first asks for the time, and the same from then on.
    pub clock: Arc<OnceLock<Timestamp>>,
}

impl Access {
    pub fn read<T>(&self, mut work: impl FnMut(&Desk) -> Result<T>) -> Result<T> {
        self.source()?.read(|reader| work(&Desk::new(self.clone(), Arc::clone(reader))))
    }
}

impl Desk {
    pub fn new(access: Access, reader: Arc<dyn Reader>) -> Self {
        Self { access, reader, clock: Arc::default() }
    }

    /// The same snapshot and clock, with nothing hidden.
    pub fn as_app(&self) -> Self {
        Self { access: self.access.as_app(&self.access.installed), ..self.clone() }
    }

    pub fn time(&self) -> Timestamp {
        *self.clock.get_or_init(crate::this_second)
    }

    pub fn today(&self) -> Date {
        self.app().zone.to_datetime(self.time()).date()
    }

    pub fn app(&self) -> &App {
        self.access.app()
    }

    pub fn select(&self, select: &Select) -> Result<Page> {
        match self.access.rights.view() {
            view if view.is_whole() => self.reader.select(select),
            view => self.reader.select(&view.select(select, &self.subject(None))?),
        }
    }

    pub fn aggregate(&self, query: Aggregate) -> Result<Groups> {
        self.reader.aggregate(&self.access.rights.view().aggregate(query, &self.subject(None))?)
    }

    /// Each figure over all of the records.
    pub fn figures(&self, records: &Selection, figures: Vec<Expr>) -> Result<Row> {
        let row = self.aggregate(Aggregate::whole(records.clone(), figures))?.rows.pop();
        row.ok_or_else(|| Error::internal("an aggregate gave no row"))
    }

    pub fn count(&self, records: &Selection) -> Result<u64> {
        match self.measure(records, Metric::Count)? {
            Value::Integer(count) => Ok(count.unsigned_abs()),
            other => Err(Error::internal(format!("a count came back as {other}"))),
        }
    }

    pub fn measure(&self, records: &Selection, metric: Metric) -> Result<Value> {
        Ok(self.figures(records, vec![metric.figure(&self.app().objects[records.object])])?.swap_remove(0))
    }

    pub fn can_total(&self, records: u64) -> bool {
        records <= self.reader.most_totalled()
    }

    /// The relations along which words are tried. In an ERP each costs a request, so those are only the telling ones.
    pub fn telling_relations<'a>(&self, object: &'a Object) -> impl Iterator<Item = (&'a Field, &Object)> {
        let is_listed = |id: usize| object.columns.iter().any(|path| path.steps[0].1 == id);
        let fields = object
            .fields
            .iter()
            .enumerate()
            .filter(move |(id, field)| !self.access.is_erp() || field.required || is_listed(*id));
        fields.filter_map(|(_, field)| Some((field, &self.app().objects[field.kind.target()?])))
    }

    pub fn consult(&self, errand: &Errand) -> Result<Reply> {
        self.reader.consult(errand)
    }

    pub fn go_on_at_length(&self) {
        self.reader.go_on_at_length();
    }

    /// Hands over every record, reading a page at a time. The select's own limit does not count.
    pub fn each(&self, select: Select, mut take: impl FnMut(Row) -> Result<()>) -> Result<()> {
        let select = self.access.rights.view().select(&select, &self.subject(None))?;
        self.reader.each_page(select, &mut |rows| rows.into_iter().try_for_each(&mut take))
    }
}
