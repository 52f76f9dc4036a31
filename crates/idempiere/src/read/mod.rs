//! Answering Docent's queries. The backend tests and sorts what it can do exactly, and the rest is worked out here.

mod evaluate;
mod pushing;
mod related;
mod totals;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use docent_model::app::ID;
use docent_model::expr::{Comparison, Expr, Path};
use docent_model::query::{Aggregate, Columns, Groups, Page, Select, Selection, Sort};
use docent_model::{Code, Error, FieldId, ObjectId, Result, Row, Value};
use docent_source::{Errand, Reader, Reply};
pub use related::Cache;

use crate::backend::{Ask, Test};
use crate::dictionary::Mark;
use crate::mapping::Bound;
use crate::source::Exchange;

/// How many records of its own object one query may read. It may read twice as many of others.
pub const MOST_RECORDS: usize = 10_000;
/// The server may give fewer.
const PAGE: usize = 1000;
const MOST_VIEW_ORDER: usize = 24;

type Rows = Vec<Arc<Row>>;

/// One select or aggregate.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    exchange: &'a Exchange,
    /// See [`Selection::within`].
    fences: &'a [(ObjectId, Expr)],
    memory: &'a Memory,
}

#[derive(Default)]
struct Memory {
    related: Cell<usize>,
    /// By their object, their link and its value.
    children: RefCell<HashMap<(ObjectId, FieldId, String), Rows>>,
}

/// A selection, split between the backend and Docent.
struct Plan<'a> {
    bound: Bound<'a>,
    test: Test,
    /// What is tested here. A fence is marked, since it sees every record.
    rest: Vec<(Expr, bool)>,
    fields: Vec<FieldId>,
}

impl Exchange {
    fn query<T>(&self, fences: &[(ObjectId, Expr)], work: impl FnOnce(Query) -> Result<T>) -> Result<T> {
        work(Query { exchange: self, fences, memory: &Memory::default() })
    }

    /// As this change has left it so far.
    pub fn record(&self, object: ObjectId, id: &str) -> Result<Option<Arc<Row>>> {
        self.query(&[], |query| query.record(object, id))
    }

    /// At most `most` whole records that pass the test, in the order of their key or, if `descends`, against it.
    pub fn rows(&self, bound: Bound, test: Test, descends: bool, most: usize) -> Result<Vec<Row>> {
        let (fields, mut rows) = (every_field(bound), Vec::new());
        let order = bound.table.keys.iter().map(|key| (key.as_str(), descends)).collect();
        self.backends().scan(&ask(bound, test, &fields, order), 0, most.min(PAGE), |record, _| {
            rows.push(bound.row(&record, &fields));
            Ok(rows.len() < most)
        })?;
        Ok(rows)
    }
}

impl Reader for Exchange {
    fn select(&self, select: &Select) -> Result<Page> {
        self.query(&select.from.within, |query| query.select(select))
    }

    fn aggregate(&self, aggregate: &Aggregate) -> Result<Groups> {
        self.query(&aggregate.from.within, |query| query.aggregate(aggregate))
    }

    fn most_totalled(&self) -> u64 {
        MOST_RECORDS as u64
    }

    fn consult(&self, errand: &Errand) -> Result<Reply> {
        self.run_reading(errand)
    }
}

fn every_field(bound: Bound) -> Vec<FieldId> {
    (1..bound.object.fields.len()).collect()
}

/// The server hides inactive rows unless the filter speaks of them, and pages reliably only in a total order.
fn ask<'a>(bound: Bound<'a>, test: Test, fields: &[FieldId], mut order: Vec<(&'a str, bool)>) -> Ask<'a> {
    let (table, keys) = (bound.table, bound.table.keys.iter().map(String::as_str));
    let either = [true, false].map(|flag| Test::is("IsActive", Value::Boolean(flag)));
    let active = table
        .column("IsActive")
        .map(|_| Test::any(either.into_iter().chain([Test::IsNull("IsActive".to_owned(), true)])));
    let mut columns: Vec<&str> =
        fields.iter().filter_map(|&field| bound.column(field)).map(|own| own.name.as_str()).collect();
    columns.extend(keys.clone().filter(|key| !columns.contains(key)).collect::<Vec<_>>());
    let stored = fields.iter().filter_map(|&field| bound.stored(field)).map(|own| own.name.as_str());
    for tie in keys.chain(stored.take(if table.keys.is_empty() { MOST_VIEW_ORDER } else { 0 })) {
        order.extend(order.iter().all(|(column, _)| *column != tie).then_some((tie, false)));
    }
    Ask { table: &table.name, key: table.key(), columns, test: Test::all([test].into_iter().chain(active)), order }
}

fn too_many(bound: Bound, total: u64) -> Error {
    let message = format!(
        "iDempiere cannot work this out itself, so Docent would read {total} rows of {}, and its limit is {MOST_RECORDS}. \
         Narrow it by a filter that compares the object's own fields with values.",
        bound.table.name
    );
    Error::new(Code::TooLarge, message)
}

/// How many records earlier pages gave, and how many rows they used up.
fn position(cursor: Option<&String>) -> Result<(u64, u64)> {
    let read =
        |cursor: &String| cursor.split_once('.').and_then(|(given, used)| given.parse().ok().zip(used.parse().ok()));
    let position: Option<(u32, u32)> = cursor.map_or(Some((0, 0)), read);
    let unknown = || Error::invalid("Send `next` unchanged, or leave this out.").at("cursor");
    position.map(|(given, used)| (given.into(), used.into())).ok_or_else(unknown)
}

/// The id, where a selection asks for nothing else.
fn only_id(from: &Selection) -> Option<&str> {
    match from.filter.as_ref().filter(|_| from.search.is_empty())? {
        Expr::Compare(Comparison::Eq, field, id) => match (&**field, &**id) {
            (Expr::Field(path), Expr::Literal(Value::Text(id))) if path.local() == Some(ID) => Some(id),
            _ => None,
        },
        _ => None,
    }
}

impl<'a> Query<'a> {
    fn bound(&self, object: ObjectId) -> Bound<'a> {
        self.exchange.bound(object)
    }

    /// Whether this change has written any of its records, which the backend knows nothing of yet.
    fn is_written(&self, object: ObjectId) -> bool {
        self.exchange.pending.lock().has_any(object)
    }

    /// `reads` is what else is read of each record; with none, all of it.
    fn plan(&self, from: &Selection, reads: Option<&[Expr]>) -> Result<Plan<'a>> {
        let (bound, mut tests, mut rest) = (self.bound(from.object), Vec::new(), Vec::new());
        let is_written = self.is_written(from.object);
        let fences = self.fences.iter().filter(|(object, _)| *object == from.object).map(|(_, fence)| (fence, true));
        for (filter, is_fence) in from.filter.iter().map(|filter| (filter, false)).chain(fences) {
            for condition in filter.conjuncts() {
                let pushed = self.push(bound, condition)?;
                rest.extend((!pushed.is_exact || is_written).then(|| (condition.clone(), is_fence)));
                tests.push(pushed.test);
            }
        }
        tests.push(pushing::search(bound, from));
        rest.extend(from.search.iter().map(|word| (Expr::has_word(bound.object, bound.object.searched(), word), true)));
        let mut fields = BTreeSet::new();
        for expr in rest.iter().map(|(expr, _)| expr).chain(reads.into_iter().flatten()) {
            expr.visit(&mut |part| {
                fields.extend(part.path().filter(|path| path.scope == 0).map(|path| path.steps[0].1))
            });
        }
        fields.remove(&ID);
        let is_whole = reads.is_none() || bound.table.keys.is_empty();
        let fields = if is_whole { every_field(bound) } else { fields.into_iter().collect() };
        Ok(Plan { bound, test: Test::all(tests), rest, fields })
    }

    /// For each row, whether it meets what the backend has not tested.
    fn sift(&self, plan: &Plan, rows: &[Arc<Row>]) -> Result<Vec<bool>> {
        let mut kept = vec![true; rows.len()];
        for (condition, is_fence) in &plan.rest {
            let query = if *is_fence { self.unfenced() } else { *self };
            let left: Rows =
                rows.iter().zip(&kept).filter(|(_, kept)| **kept).map(|(row, _)| Arc::clone(row)).collect();
            query.load_for(condition, 0, &left)?;
            for (row, kept) in rows.iter().zip(&mut kept).filter(|(_, kept)| **kept) {
                *kept = query.value(condition, &[row])?.is_true();
            }
        }
        Ok(kept)
    }

    /// Every record, or a refusal: never a part of them.
    fn gather(&self, plan: &Plan) -> Result<Rows> {
        let (bound, mut rows) = (plan.bound, Vec::new());
        self.exchange.backends().scan(
            &ask(bound, plan.test.clone(), &plan.fields, Vec::new()),
            0,
            PAGE,
            |record, total| {
                rows.push(self.keep(bound, &record, &plan.fields));
                if total > MOST_RECORDS as u64 { Err(too_many(bound, total)) } else { Ok(true) }
            },
        )?;
        self.exchange.pending.lock().lay_over(bound.object.id, &mut rows);
        let mut kept = self.sift(plan, &rows)?.into_iter();
        rows.retain(|_| kept.next() == Some(true));
        Ok(rows)
    }

    fn count(&self, bound: Bound, test: Test) -> Result<u64> {
        // A view has no key to ask for, so one of its fields stands in.
        let mut fields = every_field(bound);
        fields.truncate(usize::from(bound.table.keys.is_empty()));
        let ask = ask(bound, test, &fields, Vec::new());
        let known = self.exchange.cache.lock().total(&ask);
        known.map_or_else(|| Ok(self.exchange.backends().page(&ask, 0, 1)?.total), Ok)
    }

    /// The sort as the backend takes it. It puts nulls last where Docent puts them first, so there must be none.
    fn order(&self, plan: &Plan<'a>, sort: &[Sort]) -> Result<Option<Vec<(&'a str, bool)>>> {
        let (mut order, mut nulls) = (Vec::new(), Vec::new());
        for Sort { path, descending } in sort {
            let Some(column) = path.local().and_then(|field| plan.bound.stored(field)) else { return Ok(None) };
            let may_be_null = plan.bound.table.is_view || !column.is(Mark::Mandatory) && !column.is(Mark::Key);
            nulls.extend(may_be_null.then(|| Test::IsNull(column.name.clone(), true)));
            order.push((column.name.as_str(), *descending));
        }
        let with_nulls = self.count(plan.bound, Test::all([plan.test.clone(), Test::any(nulls)]))?;
        Ok((with_nulls == 0).then_some(order))
    }

    fn select(&self, select: &Select) -> Result<Page> {
        let (object, (offset, skip)) = (select.from.object, position(select.cursor.as_ref())?);
        let paths = if let Columns::These(paths) = &select.columns { Some(&paths[..]) } else { None };
        let columns: Option<Vec<Expr>> = paths.map(|paths| paths.iter().cloned().map(Expr::Field).collect());
        let (rows, used) = match only_id(&select.from).filter(|_| offset == 0) {
            Some(id) if matches!(paths, Some([path]) if self.is_label(object, path.local())) => {
                return Ok(Page {
                    rows: Vec::from_iter(self.label(object, id)?.map(|label| vec![label])),
                    ..Page::default()
                });
            }
            Some(id) => (Vec::from_iter(self.visible(object, id)?), None),
            None => {
                let keys: Vec<Expr> = select.sort.iter().map(|key| Expr::Field(key.path.clone())).collect();
                let plan =
                    self.plan(&select.from, columns.as_ref().map(|own| [&own[..], &keys].concat()).as_deref())?;
                match self.order(&plan, &select.sort)?.filter(|_| !self.is_written(object)) {
                    Some(order) => self.stream(&plan, order, skip, select.limit)?,
                    None => self.sorted(&plan, &select.sort, offset, select.limit)?,
                }
            }
        };
        columns.iter().flatten().try_for_each(|column| self.load_for(column, 0, &rows))?;
        let shown = |row: &Arc<Row>| match (paths, &select.columns) {
            (Some(paths), _) => paths.iter().map(|path: &Path| self.follow(path, row)).collect(),
            (_, Columns::Placed) => Ok(row.iter().cloned().chain([Value::Integer(0)]).collect()),
            _ => Ok(row.to_vec()),
        };
        let next = used.map(|used| format!("{}.{used}", offset + rows.len() as u64));
        Ok(Page { rows: rows.iter().map(shown).collect::<Result<_>>()?, offset, next })
    }

    /// A page in the backend's order and, if more follow, how many of its rows that has used up.
    fn stream(
        &self,
        plan: &Plan<'a>,
        order: Vec<(&'a str, bool)>,
        skip: u64,
        limit: usize,
    ) -> Result<(Rows, Option<u64>)> {
        let (ask, is_exact) = (ask(plan.bound, plan.test.clone(), &plan.fields, order), plan.rest.is_empty());
        let (mut found, mut used) = (Vec::new(), skip);
        loop {
            let (mut rows, wanted) = (Vec::new(), if is_exact { limit } else { (limit * 2).clamp(100, PAGE) });
            let total = self.exchange.backends().scan(&ask, used, wanted.clamp(1, PAGE), |record, _| {
                rows.push(self.keep(plan.bound, &record, &plan.fields));
                Ok(rows.len() < wanted)
            })?;
            self.exchange.cache.lock().note_total(&ask, total);
            for (is_kept, row) in self.sift(plan, &rows)?.into_iter().zip(rows) {
                if is_kept && found.len() == limit {
                    return Ok((found, Some(used)));
                }
                found.extend(is_kept.then_some(row));
                used += 1;
            }
            if is_exact || used >= total {
                return Ok((found, (used < total).then_some(used)));
            }
            if used - skip >= MOST_RECORDS.max(limit) as u64 {
                return if found.len() == limit { Ok((found, Some(used))) } else { Err(too_many(plan.bound, total)) };
            }
        }
    }

    fn sorted(&self, plan: &Plan, sort: &[Sort], offset: u64, limit: usize) -> Result<(Rows, Option<u64>)> {
        let rows = self.gather(plan)?;
        sort.iter().try_for_each(|key| self.load_for(&Expr::Field(key.path.clone()), 0, &rows))?;
        let keyed =
            |row: Arc<Row>| Ok((sort.iter().map(|key| self.follow(&key.path, &row)).collect::<Result<Row>>()?, row));
        let mut rows = rows.into_iter().map(keyed).collect::<Result<Vec<_>>>()?;
        let ways: Vec<_> =
            sort.iter().enumerate().map(|(index, key)| (index, key.path.kind.clone(), key.descending)).collect();
        rows.sort_by(|(a, _), (b, _)| evaluate::order_by(&ways, a, b));
        let has_more = rows.len() > offset as usize + limit;
        Ok((rows.into_iter().skip(offset as usize).take(limit).map(|(_, row)| row).collect(), has_more.then_some(0)))
    }
}
