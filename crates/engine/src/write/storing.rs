//! Putting a row into the source, and keeping every formula and roll-up that reads it true.

use docent_model::app::{Derived, ID};
use docent_model::expr::{Comparison, Expr, Function};
use docent_model::query::{Metric, Select, Selection};
use docent_model::{Code, Error, Field, FieldId, Object, Problems, Result, Row, Type, Value};

use super::{Hand, MOST_RECORDS, Session};

impl Session {
    /// A record that is known to exist, as it is now.
    pub(super) fn current(&self, object: &Object, id: &str) -> Result<Row> {
        let known =
            self.state.lock().touched.get(&(object.id, id.to_owned())).and_then(|touched| touched.after.clone());
        known.map_or_else(|| self.find(object, id, Hand::Script), Ok)
    }

    /// An expression's result, made fit for a field.
    pub fn computed(&self, field: &Field, value: Value) -> Result<Value> {
        match field.kind {
            Type::Relation(_) => self.value(field, &value.to_json(), Hand::Script),
            _ => field.kind.fit_rounded(value),
        }
    }

    pub(super) fn compute_formulas(&self, object: &Object, row: &mut Row) -> Result<()> {
        for &id in &object.formulas {
            let field = &object.fields[id];
            if let Some(Derived::Formula { expr, .. }) = &field.derived {
                let value = expr.eval(&self.desk.on(object, row)).and_then(|value| self.computed(field, value));
                row[id] = value.map_err(|error| self.about_field(object, field, error))?;
            }
        }
        Ok(())
    }

    pub(super) fn store(&self, object: &Object, before: Option<&Row>, mut row: Row) -> Result<()> {
        self.compute_formulas(object, &mut row)?;
        if before == Some(&row) {
            return Ok(());
        }
        for field in (0..row.len()).filter(|&field| object.fields[field].numbering.is_some()) {
            if row[field].is_null() {
                row[field] = self.number_for(object, field, &row)?;
                self.compute_formulas(object, &mut row)?;
            }
        }
        self.check_row(object, before, &row)?;
        match before {
            Some(before) => self.transaction()?.update(object, before, &row)?,
            None => _ = self.transaction()?.insert(object, &row, &[])?,
        }
        if object.table.is_some() {
            row = self.read_back(object, row[ID].text(), &row)?;
        }
        self.record(object, row[ID].text(), before, Some(&row))
    }

    /// Checks the values that are new against their limits and keys.
    pub(super) fn check_row(&self, object: &Object, before: Option<&Row>, row: &Row) -> Result<()> {
        let mut problems = Problems::default();
        for (id, field) in
            object.fields.iter().enumerate().filter(|(id, _)| before.is_none_or(|old| old[*id] != row[*id]))
        {
            // A derived value's limits wait for the final state, like validations.
            if let (true, Err(error)) =
                (id != ID && (field.derived.is_none() || row[id].is_null()), field.check(&row[id]))
            {
                problems.push(self.about_field(object, field, error));
            }
        }
        self.find_clashes(object, before, row, &mut problems)?;
        problems.check()
    }

    pub(super) fn erase(&self, object: &Object, row: &Row) -> Result<()> {
        let position = self.transaction()?.delete(object, row[ID].text())?;
        self.touch(object, row[ID].text(), Some(row), |touched| touched.position = Some(position));
        self.record(object, row[ID].text(), Some(row), None)
    }

    /// Names each record that has one of the row's unique values.
    pub(super) fn find_clashes(
        &self,
        object: &Object,
        before: Option<&Row>,
        row: &Row,
        problems: &mut Problems,
    ) -> Result<()> {
        let own_id = before.map(|row| row[ID].text());
        let is_generated = || {
            self.state
                .lock()
                .touched
                .get(&(object.id, row[ID].text().to_owned()))
                .is_some_and(|touched| touched.id_was_generated)
        };
        let is_new = |key: &&Vec<FieldId>| {
            key.iter().all(|&f| !row[f].is_null()) && key.iter().any(|&f| before.is_none_or(|old| old[f] != row[f]))
        };
        for key in Some(&vec![ID])
            .filter(|_| before.is_none() && !is_generated())
            .into_iter()
            .chain(&object.unique)
            .filter(is_new)
        {
            let same = Expr::And(key.iter().map(|&field| Expr::equals(object, field, row[field].clone())).collect());
            let mut others = self.desk.rows(Selection::new(object, same), 1)?;
            if let Some(other) = others.pop().filter(|other| own_id != Some(other[ID].text())) {
                let seen = key
                    .iter()
                    .map(|&field| &object.fields[field])
                    .filter(|field| self.seen_field(object, field).is_some());
                let names: Vec<&str> = seen.map(|field| field.name.as_str()).collect();
                let (record, open) = self.mention(object, &other)?;
                let message = format!(
                    "{record} has this {} already.",
                    if names.is_empty() { "key".to_owned() } else { names.join(" and ") }
                );
                let is_new = self
                    .state
                    .lock()
                    .touched
                    .get(&(object.id, other[ID].text().to_owned()))
                    .is_some_and(|t| t.before.is_none() && t.after.is_some());
                let error = Error::new(Code::Conflict, message).at(names.first().unwrap_or(&""));
                problems.push(open.filter(|_| !is_new).into_iter().fold(error, Error::then));
            }
        }
        Ok(())
    }

    pub(super) fn record(&self, object: &Object, id: &str, before: Option<&Row>, after: Option<&Row>) -> Result<()> {
        self.touch(object, id, before, |touched| touched.after = after.cloned());
        self.mark_unsettled(object, id, before);
        self.follow_up(object, before, after)
    }

    /// Brings every roll-up and formula that reads the record into line with its new values.
    pub(super) fn follow_up(&self, object: &Object, before: Option<&Row>, after: Option<&Row>) -> Result<()> {
        self.nested(|| {
            self.roll_up(object, before, after)?;
            before.zip(after).map_or(Ok(()), |(before, after)| self.refresh_watchers(object, before, after))
        })
    }

    fn roll_up(&self, object: &Object, before: Option<&Row>, after: Option<&Row>) -> Result<()> {
        for (link, field) in object.fields.iter().enumerate() {
            let Some(parent) = field.kind.target() else { continue };
            let parents: indexmap::IndexSet<&str> =
                before.into_iter().chain(after).flat_map(|row| row[link].ids()).collect();
            for id in parents {
                let under = |row: &&Row| row[link].ids().contains(&id);
                self.roll_into(
                    &self.app().objects[parent],
                    id,
                    (object, link),
                    before.filter(under),
                    after.filter(under),
                )?;
            }
        }
        Ok(())
    }

    /// Sums and counts move by the difference, so their cost does not grow with the number of children.
    fn roll_into(
        &self,
        parent: &Object,
        id: &str,
        (child, link): (&Object, FieldId),
        before: Option<&Row>,
        after: Option<&Row>,
    ) -> Result<()> {
        let mut rows: Option<(Row, Row)> = None;
        for (field, definition) in parent.fields.iter().enumerate() {
            let Some(Derived::Rollup { children, metric, filter }) = &definition.derived else { continue };
            if (parent.children[*children].object, parent.children[*children].link) != (child.id, link) {
                continue;
            }
            let share = |row: Option<&Row>| -> Result<Option<Value>> {
                let Some(row) = row else { return Ok(None) };
                let counts = self.desk.on(child, row).meets(filter)?;
                Ok(Some(metric.field().map_or(Value::Integer(1), |field| row[field].clone()))
                    .filter(|v| counts && !v.is_null()))
            };
            let (old, new) = (share(before)?, share(after)?);
            if old == new {
                continue;
            }
            let (_, row) = match &mut rows {
                Some(rows) => rows,
                // In a ring of records that is being deleted, the parent may be gone already.
                None => match self.desk.get(parent, id)? {
                    Some(row) => rows.insert((row.clone(), row)),
                    None => return Ok(()),
                },
            };
            let value = if matches!(metric, Metric::Count | Metric::Sum(_)) && definition.kind != Type::Float {
                let steps =
                    old.map(|old| (Function::Subtract, old)).into_iter().chain(new.map(|new| (Function::Add, new)));
                steps
                    .into_iter()
                    .try_fold(row[field].clone(), |sum, (step, value)| step.apply(&[sum, value], &self.app().zone))?
            } else {
                let children = filter.iter().cloned().fold(Selection::by(child, link, id), Selection::and);
                self.desk.measure(&children, *metric)?
            };
            row[field] = definition.kind.fit(value).map_err(|error| self.about_field(parent, definition, error))?;
        }
        rows.map_or(Ok(()), |(current, row)| self.store(parent, Some(&current), row))
    }

    fn refresh_watchers(&self, object: &Object, before: &Row, after: &Row) -> Result<()> {
        for watcher in object.watchers.iter().filter(|watcher| before[watcher.field] != after[watcher.field]) {
            let watching = &self.app().objects[watcher.object];
            let leads_here =
                Expr::compare(Comparison::Eq, Expr::Field(watcher.via.clone()), Expr::Literal(after[ID].clone()));
            for row in self.desk.all(Select::records(Selection::new(watching, leads_here), MOST_RECORDS))? {
                let row = self.current(watching, row[ID].text())?;
                self.store(watching, Some(&row), row.clone())?;
            }
        }
        Ok(())
    }
}
