//! The records that a query reaches through relations. They are fetched many at a time, and kept for one call.

use std::collections::HashMap;
use std::sync::Arc;

use docent_model::app::ID;
use docent_model::expr::{Expr, Path};
use docent_model::{Code, FieldId, ObjectId, Result, Row, Value};
use indexmap::IndexSet;

use super::pushing::MOST_LISTED;
use super::{MOST_RECORDS, PAGE, Query, ask, every_field, too_many};
use crate::backend::{Ask, Database, Record, Test};
use crate::dictionary::Kind;
use crate::mapping::{Bound, among};

/// One call of one user has it to itself.
#[derive(Default)]
pub struct Cache {
    records: HashMap<(ObjectId, String), Option<Arc<Row>>>,
    labels: HashMap<(ObjectId, String), Value>,
    totals: Vec<(String, Test, u64)>,
}

impl Cache {
    pub(super) fn total(&self, ask: &Ask) -> Option<u64> {
        self.totals.iter().find(|(table, test, _)| table == ask.table && *test == ask.test).map(|(.., total)| *total)
    }

    pub(super) fn note_total(&mut self, ask: &Ask, total: u64) {
        // An export would otherwise come to hold all that it has passed.
        if self.records.len() + self.labels.len() > 3 * MOST_RECORDS {
            *self = Self::default();
        }
        if self.total(ask).is_none() {
            self.totals.push((ask.table.to_owned(), ask.test.clone(), total));
        }
    }
}

impl Query<'_> {
    pub(super) fn unfenced(&self) -> Self {
        Self { fences: &[], ..*self }
    }

    /// Reads a row, and remembers the labels that the server has sent along with its links.
    pub(super) fn keep(&self, bound: Bound, record: &Record, fields: &[FieldId]) -> Arc<Row> {
        let (row, mut cache) = (Arc::new(bound.row(record, fields)), self.exchange.cache.lock());
        for &field in fields.iter().filter(|&&field| !row[field].is_null()) {
            if let Some((target, column)) = bound.object.fields[field].kind.target().zip(bound.column(field))
                && let Kind::Link { shows: Some(shown), .. } = &column.kind
                && let Some(label) = record.get(&column.name).and_then(|link| link.get("identifier")?.as_str())
                // The server marks a record that is missing or inactive.
                && !label.starts_with(['<', '~'])
                && self.bound(target).column(self.bound(target).object.label).is_some_and(|own| own.name == *shown)
            {
                cache.labels.insert((target, row[field].text().to_owned()), label.into());
            }
        }
        if fields.len() + 1 == row.len() {
            cache.records.insert((bound.object.id, row[ID].text().to_owned()), Some(Arc::clone(&row)));
        }
        row
    }

    fn fetch(&self, bound: Bound, test: Test) -> Result<Vec<Arc<Row>>> {
        let (fields, mut rows, spent) = (every_field(bound), Vec::new(), &self.memory.related);
        self.exchange.backends().scan(&ask(bound, test, &fields, Vec::new()), 0, PAGE, |record, total| {
            if spent.get() as u64 + total > 2 * MOST_RECORDS as u64 {
                return Err(too_many(bound, spent.get() as u64 + total));
            }
            rows.push(self.keep(bound, &record, &fields));
            Ok(true)
        })?;
        spent.set(spent.get() + rows.len());
        Ok(rows)
    }

    fn load(&self, object: ObjectId, ids: &[&str]) -> Result<()> {
        let is_known = |id: &&str| self.exchange.cache.lock().records.contains_key(&(object, (*id).to_owned()));
        let missing: Vec<&str> = ids.iter().copied().filter(|id| !is_known(id)).collect();
        for ids in missing.chunks(MOST_LISTED / 2) {
            self.fetch(self.bound(object), self.bound(object).by_ids(ids))?;
            let records = &mut self.exchange.cache.lock().records;
            ids.iter().for_each(|id| _ = records.entry((object, (*id).to_owned())).or_default());
        }
        Ok(())
    }

    pub(super) fn record(&self, object: ObjectId, id: &str) -> Result<Option<Arc<Row>>> {
        if let Some(written) = self.exchange.pending.lock().get(object, id) {
            return Ok(written);
        }
        self.load(object, &[id])?;
        Ok(self.exchange.cache.lock().records.get(&(object, id.to_owned())).cloned().flatten())
    }

    fn is_within(&self, object: ObjectId, row: &Row) -> Result<bool> {
        let mut fences = self.fences.iter().filter(|(of, _)| *of == object);
        fences.try_fold(true, |holds, (_, fence)| Ok(holds && self.unfenced().value(fence, &[row])?.is_true()))
    }

    pub(super) fn visible(&self, object: ObjectId, id: &str) -> Result<Option<Arc<Row>>> {
        match self.record(object, id)? {
            Some(row) if self.is_within(object, &row)? => Ok(Some(row)),
            _ => Ok(None),
        }
    }

    pub(super) fn is_label(&self, object: ObjectId, field: Option<FieldId>) -> bool {
        field.is_some_and(|field| field != ID && field == self.bound(object).object.label)
    }

    fn known_label(&self, object: ObjectId, id: &str) -> Option<Value> {
        let is_plain = self.fences.iter().all(|(of, _)| *of != object) && !self.is_written(object);
        self.exchange.cache.lock().labels.get(&(object, id.to_owned())).filter(|_| is_plain).cloned()
    }

    /// A label only adorns an id, so one that is out of the account's or the backends' reach is left out.
    fn for_labels<T: Default>(&self, object: ObjectId, fetch: impl FnOnce() -> Result<T>) -> Result<T> {
        let bound = self.bound(object);
        let is_beside = Database::allows(&bound.table.name) || self.exchange.backends().database.is_none();
        if self.exchange.unreachable.lock().contains(&object) {
            return Ok(T::default());
        }
        fetch().or_else(|error| match error.code {
            Code::Unavailable if is_beside => Err(error),
            Code::Forbidden | Code::Unavailable => {
                self.exchange.unreachable.lock().push(object);
                Ok(T::default())
            }
            _ => Err(error),
        })
    }

    pub(super) fn label(&self, object: ObjectId, id: &str) -> Result<Option<Value>> {
        let fetch = || Ok(self.visible(object, id)?.map(|row| row[self.bound(object).object.label].clone()));
        self.known_label(object, id).map_or_else(|| self.for_labels(object, fetch), |label| Ok(Some(label)))
    }

    pub(super) fn follow(&self, path: &Path, row: &Row) -> Result<Value> {
        let mut value = row[path.steps[0].1].clone();
        for &(object, field) in &path.steps[1..] {
            value = match &value {
                Value::Text(id) if self.is_label(object, Some(field)) => self.label(object, id)?,
                Value::Text(id) => self.visible(object, id)?.map(|row| row[field].clone()),
                _ => None,
            }
            .unwrap_or(Value::Null);
        }
        Ok(value)
    }

    fn load_children(&self, object: ObjectId, link: FieldId, parents: &[&str]) -> Result<()> {
        let (bound, known) = (self.bound(object), &self.memory.children);
        let key = |id: &str| (object, link, id.to_owned());
        let missing: Vec<&str> = parents.iter().copied().filter(|id| !known.borrow().contains_key(&key(id))).collect();
        for ids in missing.chunks(MOST_LISTED / 2) {
            let mut rows = self.fetch(bound, bound.stored(link).map_or(Test::ALWAYS, |column| among(column, ids)))?;
            self.exchange.pending.lock().lay_over(object, &mut rows);
            let mut known = known.borrow_mut();
            known.extend(ids.iter().map(|id| (key(id), Vec::new())));
            for row in rows.into_iter().filter(|row| ids.contains(&row[link].text())) {
                known.entry(key(row[link].text())).or_default().push(row);
            }
        }
        Ok(())
    }

    pub(super) fn children(&self, object: ObjectId, link: FieldId, parent: &Value) -> Result<Vec<Arc<Row>>> {
        self.load_children(object, link, &parent.ids())?;
        let all = self.memory.children.borrow().get(&(object, link, parent.text().to_owned())).cloned();
        let within = |row: Arc<Row>| self.is_within(object, &row).map(|holds| holds.then_some(row)).transpose();
        all.into_iter().flatten().filter_map(within).collect()
    }

    /// Fetches at once what the expression will reach from these records, which stand at that scope in it.
    pub(super) fn load_for(&self, expr: &Expr, scope: usize, rows: &[Arc<Row>]) -> Result<()> {
        let mut parts = Vec::new();
        expr.visit(&mut |part| parts.extend(part.path().filter(|path| path.scope == scope).map(|path| (part, path))));
        for (part, path) in parts {
            let ids_at = |steps: usize| -> Result<IndexSet<String>> {
                let start = Path { steps: path.steps[..steps].to_vec(), ..path.clone() };
                let values = rows.iter().map(|row| self.follow(&start, row)).collect::<Result<Vec<_>>>()?;
                Ok(values.iter().flat_map(Value::ids).map(str::to_owned).collect())
            };
            for (steps, &(object, field)) in path.steps.iter().enumerate().skip(1) {
                let (ids, is_label) = (ids_at(steps)?, self.is_label(object, Some(field)));
                let unknown =
                    ids.iter().map(String::as_str).filter(|id| !is_label || self.known_label(object, id).is_none());
                let load = || self.load(object, &unknown.collect::<Vec<_>>());
                if is_label { self.for_labels(object, load)? } else { load()? }
            }
            if let Expr::Any { object, link, condition: inner, .. } | Expr::Over { object, link, total: inner, .. } =
                part
            {
                let parents = ids_at(path.steps.len())?;
                self.load_children(*object, *link, &parents.iter().map(String::as_str).collect::<Vec<_>>())?;
                let children = parents.iter().map(|id| self.children(*object, *link, &id.as_str().into()));
                self.load_for(inner, scope + 1, &children.collect::<Result<Vec<_>>>()?.concat())?;
            }
        }
        Ok(())
    }
}
