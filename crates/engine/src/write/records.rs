//! Creating, updating and deleting a record, with its lines, defaults, hooks and cascades.

use std::sync::Arc;

use docent_model::app::{Derived, ID};
use docent_model::definition::{Event, OnDelete};
use docent_model::expr::Function;
use docent_model::query::{Metric, Select, Selection};
use docent_model::{Code, Error, FieldId, JsonMap, Object, Result, Row, Value};
use indexmap::IndexSet;

use super::draft::{Draft, Target};
use super::{Hand, MOST_RECORDS, Session};
use crate::change::READ;
use crate::script;

/// After hooks that write can make other hooks due. Past this many rounds they are taken to loop.
const MOST_ROUNDS: usize = 16;

impl Session {
    /// Gives the new record's id.
    pub fn create(self: &Arc<Self>, object: &Object, data: &JsonMap, hand: Hand) -> Result<String> {
        let id = self.apply(object, self.draft(object, Target::New, data, hand, None)?, hand)?;
        self.through_owner(object, &self.current(object, &id)?, hand).map(|()| id)
    }

    pub fn update(self: &Arc<Self>, object: &Object, row: &Row, data: &JsonMap, hand: Hand) -> Result<()> {
        let draft = self.draft(object, Target::Existing(row), data, hand, None)?;
        if draft.values.is_empty() && draft.lines.is_empty() {
            return Ok(());
        }
        let is_moved = draft.values.iter().any(|(field, _)| object.owner == Some(*field));
        self.through_owner(object, row, hand)?;
        let id = self.apply(object, draft, hand)?;
        if is_moved { self.through_owner(object, &self.current(object, &id)?, hand) } else { Ok(()) }
    }

    /// Finds the faults in data whose record was not found.
    pub(super) fn check_data(&self, object: &Object, data: &JsonMap) -> Result<()> {
        self.draft(object, Target::Unknown, data, Hand::Caller, None).map(drop)
    }

    /// Adds to numbers. Such a write is compared by its amount, so that concurrent changes do not spoil each other.
    pub fn increment(self: &Arc<Self>, object: &Object, row: &Row, amounts: &JsonMap) -> Result<()> {
        let (mut data, mut fields) = (JsonMap::new(), Vec::new());
        for (name, amount) in amounts {
            let id = object.field(name, &mut Default::default())?;
            let field = &object.fields[id];
            if !field.kind.is_number() {
                return Err(Error::invalid(format!("{} is not a number.", field.name)));
            }
            let start = if row[id].is_null() { Value::Integer(0) } else { row[id].clone() };
            let sum = Function::Add.apply(&[start, self.value(field, amount, Hand::Script)?], &self.app().zone)?;
            data.insert(field.name.clone(), sum.to_json());
            fields.push(id);
        }
        let mut assigned = Vec::new();
        self.touch(object, row[ID].text(), Some(row), |touched| assigned = touched.assigned.clone());
        self.update(object, row, &data, Hand::Script)?;
        self.touch(object, row[ID].text(), Some(row), |touched| {
            touched.assigned.retain(|field| assigned.contains(field) || !fields.contains(field));
            touched.incremented.append(&mut fields);
        });
        Ok(())
    }

    pub fn delete(self: &Arc<Self>, object: &Object, row: &Row, hand: Hand) -> Result<()> {
        self.through_owner(object, row, hand)?;
        if hand == Hand::Caller {
            self.need(Event::Delete.name(), Some((object, row[ID].text())), Vec::new());
            // Its going may change its owner's totals, and so whether that is within reach.
            if let Some((owner, parent)) = self.desk.owner_of(object, row)?.filter(|_| !self.view().is_whole()) {
                self.need(READ, Some((owner, parent[ID].text())), Vec::new());
            }
        }
        self.remove(object, row[ID].text(), hand)
    }

    /// A line that is written by itself still answers to its owner's locks, validations and hooks.
    pub(super) fn through_owner(&self, object: &Object, row: &Row, hand: Hand) -> Result<()> {
        let Some((owner, parent)) = self.desk.owner_of(object, row)? else { return Ok(()) };
        if hand == Hand::Caller
            && let Some(reason) = self.desk.lock_above(object, row)?
        {
            return Err(self.refusal(Code::Refused, owner, &parent, &reason));
        }
        self.mark_lines_changed(owner, &parent);
        self.through_owner(owner, &parent, Hand::Script)
    }

    fn mark_lines_changed(&self, object: &Object, row: &Row) {
        self.touch(object, row[ID].text(), Some(row), |touched| touched.lines_changed = true);
        self.mark_unsettled(object, row[ID].text(), Some(row));
    }

    pub(super) fn mark_unsettled(&self, object: &Object, id: &str, before: Option<&Row>) {
        if object.hooks.iter().any(|hook| !hook.after.is_empty()) {
            self.state.lock().unsettled.entry((object.id, id.to_owned())).or_insert_with(|| before.cloned());
        }
    }

    fn apply(self: &Arc<Self>, object: &Object, draft: Draft, hand: Hand) -> Result<String> {
        self.nested(|| {
            let given = draft.values.iter().filter(|(field, _)| *field != ID && object.owner != Some(*field));
            let given =
                given.map(|(field, _)| &object.fields[*field].name).chain(draft.lines.iter().map(|line| &line.of.name));
            let given: IndexSet<String> = given.filter(|_| hand == Hand::Caller).cloned().collect();
            let id = match &draft.existing {
                Some(id) => self.assign(object, id, draft.values).map(|()| id.clone())?,
                None => self.insert(object, draft.values, hand)?,
            };
            if hand == Hand::Caller {
                let event = if draft.existing.is_some() { Event::Update } else { Event::Create };
                self.need(event.name(), Some((object, &id)), given.into_iter().collect());
            }
            if draft.existing.is_some() && !draft.lines.is_empty() {
                self.mark_lines_changed(object, &self.current(object, &id)?);
            }
            // Removals go first, so that a new line may take a removed one's unique value.
            let (removed, written): (Vec<_>, Vec<_>) = draft.lines.into_iter().partition(|line| line.is_removed);
            for mut line in removed.into_iter().chain(written) {
                let child = &self.app().objects[line.of.object];
                if line.draft.existing.is_none() {
                    line.draft.values.push((line.of.link, id.as_str().into()));
                }
                let done = match line.draft.existing.as_deref().filter(|_| line.is_removed) {
                    Some(id) => {
                        if hand == Hand::Caller {
                            self.need(Event::Delete.name(), Some((child, id)), Vec::new());
                        }
                        self.remove(child, id, hand)
                    }
                    None => self.apply(child, line.draft, hand).map(drop),
                };
                done.map_err(|error| error.at(&line.place))?;
            }
            Ok(id)
        })
    }

    fn insert(self: &Arc<Self>, object: &Object, values: Vec<(FieldId, Value)>, hand: Hand) -> Result<String> {
        let mut row = vec![Value::Null; object.fields.len()];
        let given: Vec<FieldId> = values.iter().map(|(field, _)| *field).collect();
        values.into_iter().for_each(|(field, value)| row[field] = value);
        let id_was_generated = row[ID].is_null();
        if id_was_generated && object.table.is_none() {
            row[ID] = Value::Text(object.id_format.id(self.transaction()?.native()?.next_number(&object.name)?));
        } else {
            self.pass_id(object, row[ID].text())?;
        }
        given.iter().try_for_each(|&field| self.pass_number(object, field, row[field].text()))?;
        self.fill_defaults(object, &mut row, |field| given.contains(&field))?;
        if hand != Hand::Seed {
            row = self.run_before_hooks(object, Event::Create, None, row)?;
        }
        if object.table.is_some() {
            return self.insert_outside(object, &row, &given);
        }
        let id = row[ID].text().to_owned();
        self.touch(object, &id, None, |touched| touched.id_was_generated = id_was_generated);
        self.store(object, None, row).map(|()| id)
    }

    pub(super) fn fill_defaults(
        &self,
        object: &Object,
        row: &mut Row,
        is_given: impl Fn(FieldId) -> bool,
    ) -> Result<()> {
        for (id, field) in object.fields.iter().enumerate().filter(|(id, _)| !is_given(*id)) {
            if let Some(Derived::Rollup { metric: Metric::Count | Metric::Sum(_), .. }) = field.derived {
                row[id] = field.kind.fit(Value::Integer(0))?;
            } else if let Some(default) = &field.default {
                let value = default.eval(&self.desk.on(object, row)).and_then(|value| self.computed(field, value));
                row[id] = value.map_err(|error| self.about_field(object, field, error))?;
            }
        }
        Ok(())
    }

    /// Sets fields whose values have been checked.
    pub(super) fn assign(self: &Arc<Self>, object: &Object, id: &str, values: Vec<(FieldId, Value)>) -> Result<()> {
        if values.is_empty() {
            return Ok(());
        }
        let old = self.current(object, id)?;
        let mut row = old.clone();
        values.into_iter().for_each(|(field, value)| row[field] = value);
        let row = self.run_before_hooks(object, Event::Update, Some(&old), row)?;
        // A hook may have written this record by other means, so only what differs is laid over it.
        let current = self.current(object, id)?;
        let mut merged = current.clone();
        let changed: Vec<FieldId> = (1..row.len()).filter(|&field| row[field] != old[field]).collect();
        changed.iter().for_each(|&field| merged[field] = row[field].clone());
        self.touch(object, id, Some(&current), |touched| touched.assigned.extend(changed));
        self.store(object, Some(&current), merged)
    }

    fn remove(self: &Arc<Self>, object: &Object, id: &str, hand: Hand) -> Result<()> {
        let key = (object.id, id.to_owned());
        let Some(row) = self.desk.get(object, id)?.filter(|_| !self.state.lock().deleting.contains(&key)) else {
            return Ok(());
        };
        if hand == Hand::Caller
            && let Some(reason) = self.desk.lock_on(object, &row, None)?
        {
            return Err(self.refusal(Code::Refused, object, &row, &reason));
        }
        self.hold(object, &row, Event::Delete.name(), |_| true)?;
        self.touch(object, id, Some(&row), |_| {});
        self.state.lock().deleting.push(key);
        let removed = self.nested(|| {
            self.run_before_hooks(object, Event::Delete, Some(&row), row.clone())?;
            self.detach_children(object, id, hand)?;
            // A cascade may have taken the referrers with it, so they are looked for last.
            match self.referrers(object, &row)? {
                Some(referrers) => Err(self.refusal(Code::Conflict, object, &row, &referrers)),
                None => self.erase(object, &self.current(object, id)?),
            }
        });
        self.state.lock().deleting.pop();
        removed
    }

    fn detach_children(self: &Arc<Self>, object: &Object, id: &str, hand: Hand) -> Result<()> {
        for children in object.children.iter().filter(|children| children.on_delete != OnDelete::Restrict) {
            let child = &self.app().objects[children.object];
            for row in self.desk.all(Select::records(Selection::by(child, children.link, id), MOST_RECORDS))? {
                let event = if children.on_delete == OnDelete::Clear { Event::Update } else { Event::Delete };
                if hand == Hand::Caller && !children.owned {
                    self.permit_cascade(event, child, &row, &child.fields[children.link])?;
                }
                if event == Event::Update {
                    let link = child.fields[children.link].name.as_str();
                    if let Some(reason) = self.desk.lock_on(child, &row, Some(link))?.filter(|_| hand == Hand::Caller) {
                        return Err(self.refusal(Code::Refused, child, &row, &reason));
                    }
                    self.through_owner(child, &row, hand)?;
                    if hand == Hand::Caller {
                        self.need(event.name(), Some((child, row[ID].text())), Vec::new());
                    }
                    let others = row[children.link].ids().into_iter().filter(|other| *other != id);
                    let rest = if row[children.link].kind().is_text() { Value::Null } else { Value::of_ids(others) };
                    self.assign(child, row[ID].text(), vec![(children.link, rest)])?;
                } else if children.owned {
                    self.remove(child, row[ID].text(), hand)?;
                } else {
                    self.delete(child, &row, hand)?;
                }
            }
        }
        Ok(())
    }

    fn run_before_hooks(
        self: &Arc<Self>,
        object: &Object,
        event: Event,
        old: Option<&Row>,
        mut row: Row,
    ) -> Result<Row> {
        for hook in object.hooks.iter().filter(|hook| hook.before.contains(&event)) {
            self.compute_formulas(object, &mut row)?;
            if self.desk.on(object, &row).meets(&hook.when)? {
                let run = script::Run {
                    record: Some((object, &row)),
                    old,
                    can_edit: event != Event::Delete,
                    arguments: None,
                };
                let (_, edits) = script::run(self, &hook.script, &run)?;
                let edited = self
                    .draft(object, Target::Existing(&row), &edits, Hand::Script, None)
                    .map_err(|error| self.blame(error, "set its record"))?;
                edited.values.into_iter().for_each(|(field, value)| row[field] = value);
            }
        }
        Ok(row)
    }

    /// Runs the after hooks that are due. Each sees its record once, with its lines and totals in place.
    pub(super) fn settle(self: &Arc<Self>) -> Result<()> {
        for _ in 0..MOST_ROUNDS {
            let due = std::mem::take(&mut self.state.lock().unsettled);
            if due.is_empty() {
                return Ok(());
            }
            for ((object, id), old) in due {
                let object = &self.app().objects[object];
                self.run_after_hooks(object, old.as_ref(), self.desk.get(object, &id)?.as_ref())?;
            }
        }
        Err(Error::new(Code::ScriptFailed, format!("After hooks still set each other off after {MOST_ROUNDS} rounds.")))
    }

    fn run_after_hooks(self: &Arc<Self>, object: &Object, old: Option<&Row>, new: Option<&Row>) -> Result<()> {
        let (event, row) = match (old, new) {
            (None, None) => return Ok(()),
            (None, Some(row)) => (Event::Create, row),
            (Some(_), Some(row)) => (Event::Update, row),
            (Some(row), None) => (Event::Delete, row),
        };
        for hook in object.hooks.iter().filter(|hook| hook.after.contains(&event)) {
            if self.desk.on(object, row).meets(&hook.when)? {
                let run = script::Run { record: Some((object, row)), old, can_edit: false, arguments: None };
                self.nested(|| script::run(self, &hook.script, &run))?;
            }
        }
        Ok(())
    }
}
