//! Putting records back as a change found them. No hook or script runs, since their effects are among those put back.
//!
//! The rows are written first, as they stand, so that their order does not matter. Then totals and formulas follow.

use std::collections::HashMap;
use std::sync::Arc;

use docent_model::app::{Derived, ID};
use docent_model::definition::Event;
use docent_model::expr::Function;
use docent_model::names::{self, Notes};
use docent_model::query::{Metric, Selection};
use docent_model::text::{list_up_to, token};
use docent_model::{Code, Error, FieldId, Json, JsonMap, Object, Problems, Result, Row, Value};
use docent_source::Home;

use super::{Hand, Session};
use crate::change::{Body, Compensation, Effect, Need};

/// One record's way back.
pub(super) struct Step<'a> {
    pub object: &'a Object,
    pub effect: &'a Effect,
    pub now: Option<Row>,
    pub then: Option<Row>,
}

impl Session {
    pub fn restore(self: &Arc<Self>, effects: &[Effect], needs: &[Need]) -> Result<Body> {
        self.take_over(needs)?;
        let (mut steps, mut problems) = (Vec::new(), Problems::default());
        for effect in effects {
            if !problems.is_enough() {
                steps.extend(self.nested(|| self.step_back(effect)).map_err(|error| problems.push(error)).ok());
            }
        }
        problems.check()?;
        self.return_numbers(&steps)?;
        self.put_back(&steps)?;
        for Step { object, effect, now, then } in &steps {
            self.follow_up(object, now.as_ref(), then.as_ref())?;
            if then.is_some() {
                let row = self.current(object, &effect.id)?;
                self.store(object, Some(&row), row.clone())?;
            }
            now.iter().chain(then).try_for_each(|row| self.through_owner(object, row, Hand::Script))?;
        }
        for step in &steps {
            self.nested(|| self.check_links(step, &mut problems))?;
        }
        self.check_locks(needs, &steps, &mut problems)?;
        problems.check()?;
        self.conclude(Json::Null, 0)
    }

    /// Runs the actions that make up for those of a change, the last first.
    pub fn compensate(self: &Arc<Self>, compensations: &[Compensation], needs: &[Need]) -> Result<Body> {
        self.take_over(needs)?;
        let mut output = Json::Null;
        for Compensation { action, object, id, parameters } in compensations.iter().rev() {
            let object = object.as_ref().map(|object| self.object_now(object)).transpose()?;
            let row = object.zip(id.as_ref()).map(|(object, id)| self.find(object, id, Hand::Script)).transpose()?;
            let actions = object.map_or(&self.app().actions, |object| &object.actions);
            let action = names::pick("action", action, actions.iter(), &mut Notes::default())?;
            let mut parameters = parameters.clone();
            parameters.retain(|name, _| action.parameters.iter().any(|parameter| parameter.name == *name));
            output = self
                .act(action, object.zip(row.as_ref()), &parameters, Hand::Script, Problems::default())?
                .told_to(&self.seen)?;
            self.settle()?;
        }
        self.conclude(output, compensations.len())
    }

    /// The records that the change's own caller wrote must be within this caller's reach, now and afterwards.
    fn take_over(&self, needs: &[Need]) -> Result<()> {
        self.state.lock().needs = needs.to_vec();
        self.check_reach(needs).map_err(|error| match error.code {
            Code::Forbidden => Error::new(Code::Forbidden, "This change wrote records that your role cannot reach."),
            _ => error,
        })
    }

    pub(super) fn object_now(&self, name: &str) -> Result<&Object> {
        let gone = || self.withhold(Error::new(Code::Conflict, format!("The object {name} is gone.")));
        self.app().objects.iter().find(|object| object.name == name).ok_or_else(gone)
    }

    /// The stored fields among these values. One that has been deleted since is passed over.
    fn stored_values(&self, object: &Object, values: &Option<JsonMap>) -> Result<Vec<(FieldId, Value)>> {
        let stored = object.fields.iter().enumerate().filter(|(_, field)| field.derived.is_none());
        let read = stored.filter_map(|(id, field)| {
            let value = match values.as_ref()?.get(&field.name)? {
                Json::String(text) if field.kind.is_text() && field.column.is_some() => Ok(text.as_str().into()),
                json => field.kind.read(json, &self.app().zone, &mut Notes::default()),
            };
            Some(value.map(|value| (id, value)).map_err(|error| self.about_field(object, field, error)))
        });
        read.collect()
    }

    /// A record with these values. A field that was added since holds what every record got then.
    fn row_with(&self, object: &Object, effect: &Effect, values: Vec<(FieldId, Value)>) -> Result<Row> {
        let start = |field: &docent_model::Field| match (&field.derived, field.literal_default()) {
            (Some(Derived::Rollup { metric: Metric::Count | Metric::Sum(_), .. }), _) => {
                field.kind.fit(Value::Integer(0))
            }
            (_, Some(default)) if field.required || field.kind.is_json() && field.kind.target().is_some() => {
                Ok(default.clone())
            }
            _ => Ok(Value::Null),
        };
        let mut row: Row = object.fields.iter().map(start).collect::<Result<_>>()?;
        row[ID] = effect.id.as_str().into();
        values.into_iter().for_each(|(field, value)| row[field] = value);
        Ok(row)
    }

    fn step_back<'a>(&'a self, effect: &'a Effect) -> Result<Step<'a>> {
        let object = self.object_now(&effect.object)?;
        let (before, after) = (self.stored_values(object, &effect.before)?, self.stored_values(object, &effect.after)?);
        let now = self.desk.get(object, &effect.id)?;
        let then = match (effect.op, &now) {
            (Event::Delete, Some(row)) => {
                return Err(self.refusal(Code::Conflict, object, row, "It has taken the id of the deleted record."));
            }
            (Event::Delete, None) => Some(self.row_with(object, effect, before)?),
            (Event::Update, None) if after.is_empty() => None,
            (_, None) => {
                let record = self.mention(object, &self.row_with(object, effect, Vec::new())?)?.0;
                let record =
                    if self.view().is_whole() { format!("{} {}", object.title, token(&effect.id)) } else { record };
                return Err(Error::new(Code::Conflict, format!("{record} has been deleted since.")));
            }
            (Event::Create, Some(row)) => {
                let left = self.row_with(object, effect, after)?;
                let is_as_left = |&field: &FieldId| {
                    let definition = &object.fields[field];
                    definition.derived.is_some()
                        || row[field] == left[field]
                        || left[field].is_null() && definition.literal_default() == Some(&row[field])
                };
                self.check_unchanged(object, row, (1..row.len()).filter(|field| !is_as_left(field)))?;
                None
            }
            (Event::Update, Some(row)) => {
                let (mut then, mut changed) = (row.clone(), Vec::new());
                for ((field, before), (_, after)) in before.into_iter().zip(after) {
                    match effect.increments.contains(&object.fields[field].name) {
                        _ if row[field] == after => then[field] = before,
                        true if !row[field].is_null() => {
                            then[field] = self.less_increment(object, field, &row[field], [before, after])?
                        }
                        _ => changed.push(field),
                    }
                }
                self.check_unchanged(object, row, changed.into_iter())?;
                Some(then)
            }
        };
        Ok(Step { object, effect, now, then })
    }

    fn less_increment(
        &self,
        object: &Object,
        field: FieldId,
        now: &Value,
        [before, after]: [Value; 2],
    ) -> Result<Value> {
        let (before, zone) = (if before.is_null() { Value::Integer(0) } else { before }, &self.app().zone);
        let amount = Function::Subtract.apply(&[after, before], zone)?;
        object.fields[field].kind.fit(Function::Subtract.apply(&[now.clone(), amount], zone)?)
    }

    fn check_unchanged(&self, object: &Object, row: &Row, changed: impl Iterator<Item = FieldId>) -> Result<()> {
        let changed: Vec<&str> = changed.map(|field| object.fields[field].name.as_str()).collect();
        if changed.is_empty() {
            return Ok(());
        }
        let seen = self.seen_record(object, row)?;
        let values = seen.iter().flat_map(|(object, row)| object.fields.iter().zip(row));
        let told: Vec<String> = (values.filter(|(field, _)| changed.contains(&field.name.as_str())))
            .map(|(field, value)| format!("{} is now {}", field.name, value.show(&field.kind, 60)))
            .collect();
        let told = if told.is_empty() { String::new() } else { format!(": {}", list_up_to(told, 5)) };
        Err(self.refusal(Code::Conflict, object, row, &format!("It has been changed since{told}.")))
    }

    /// Document numbers have no gaps, so only the latest can be taken back.
    fn return_numbers(&self, steps: &[Step]) -> Result<()> {
        let mut numbers = Vec::new();
        for Step { object, now, then, .. } in steps {
            for field in (0..object.fields.len()).filter(|&field| object.fields[field].numbering.is_some()) {
                match [now, then].map(|row| row.as_ref().map(|row| &row[field]).filter(|number| !number.is_null())) {
                    [Some(number), None] => {
                        numbers.extend(now.as_ref().map(|row| (number.text(), *object, field, row)))
                    }
                    [None, Some(number)] => self.pass_number(object, field, number.text())?,
                    _ => {}
                }
            }
        }
        numbers.sort_by_key(|(number, ..)| std::cmp::Reverse((number.len(), *number)));
        for (number, object, field, row) in numbers {
            if !self.return_number(object, field, number)? {
                let why = "Later document numbers have been given out, and taking this one back would leave a gap.";
                return Err(self.refusal(Code::Conflict, object, row, why));
            }
        }
        Ok(())
    }

    /// Unique values are freed first, since the change may have moved one from a record to another.
    fn put_back(&self, steps: &[Step]) -> Result<()> {
        let transaction = self.transaction()?;
        let mut freed: Vec<Option<Row>> = Vec::new();
        for Step { object, effect, now, then } in steps {
            now.iter()
                .filter(|_| then.is_none())
                .try_for_each(|row| self.hold(object, row, Event::Delete.name(), |_| true))?;
            self.touch(object, &effect.id, now.as_ref(), |touched| {
                touched.after = then.clone();
                touched.incremented =
                    (0..object.fields.len()).filter(|&f| effect.increments.contains(&object.fields[f].name)).collect();
            });
        }
        if let Home::Outside(_) = transaction.home() {
            return self.put_back_outside(steps);
        }
        for Step { object, effect, now, then } in steps {
            freed.push(match (now, then) {
                (Some(_), None) => {
                    let position = transaction.delete(object, &effect.id)?;
                    self.touch(object, &effect.id, None, |touched| touched.position = Some(position));
                    None
                }
                (Some(now), Some(then)) => {
                    let mut row = now.clone();
                    object.unique.iter().flatten().filter(|&&f| now[f] != then[f]).for_each(|&f| row[f] = Value::Null);
                    transaction.update(object, now, &row).map(|()| Some(row))?
                }
                (None, _) => None,
            });
        }
        let mut returning: Vec<(&Step, Option<Row>)> = steps.iter().zip(freed).collect();
        returning.sort_by_key(|(step, _)| step.effect.position);
        for (Step { object, effect, then, .. }, freed) in returning {
            let Some(then) = then else { continue };
            self.nested(|| self.check_row(object, freed.as_ref(), then))?;
            match freed {
                Some(freed) => transaction.update(object, &freed, then)?,
                None => {
                    let position = Value::Integer(effect.position.unwrap_or_default());
                    self.pass_id(object, &effect.id)?;
                    transaction.reinstate(object, &[then.iter().cloned().chain([position]).collect()])?;
                }
            }
        }
        Ok(())
    }

    /// Nothing may be left referring to a record that does not exist.
    pub(super) fn check_links(&self, Step { object, effect, now, then }: &Step, problems: &mut Problems) -> Result<()> {
        let Some(then) = then else {
            for children in object.children.iter().filter(|_| now.is_some()) {
                let child = &self.app().objects[children.object];
                // An ERP has added those itself, such as an order's taxes.
                if child.read_only && self.desk.access.is_erp() {
                    continue;
                }
                for row in self.desk.rows(Selection::by(child, children.link, &effect.id), 5)? {
                    let target = if self.view().is_whole() {
                        format!("{} {}", object.noun(), token(&effect.id))
                    } else {
                        "a record".to_owned()
                    };
                    problems.push(self.refusal(
                        Code::Conflict,
                        child,
                        &row,
                        &format!("It now refers to {target}, which the change created."),
                    ));
                }
            }
            return Ok(());
        };
        for (id, field) in
            object.fields.iter().enumerate().filter(|(id, _)| now.as_ref().is_none_or(|now| now[*id] != then[*id]))
        {
            let Some(target) = field.kind.target().map(|target| &self.app().objects[target]) else { continue };
            for linked in then[id].ids() {
                if self.desk.get(target, linked)?.is_none() {
                    let why = format!(
                        "{} {} would refer to {}, which has been deleted.",
                        object.title,
                        token(&effect.id),
                        token(linked)
                    );
                    problems.push(self.about_field(object, field, Error::new(Code::Conflict, why)));
                }
            }
        }
        Ok(())
    }

    /// What the change's own caller wrote must not have been locked since. The undo has lifted the change's own locks.
    fn check_locks(&self, needs: &[Need], steps: &[Step], problems: &mut Problems) -> Result<()> {
        let lockable = steps.iter().filter(|step| !step.object.locks.is_empty() || step.object.owner.is_some());
        let steps: HashMap<_, _> = lockable.map(|step| ((&*step.object.name, &*step.effect.id), step)).collect();
        for need in needs.iter().filter(|need| need.event().is_some()) {
            let Some(Step { object, effect, now, then }) = need.record().and_then(|record| steps.get(&record)) else {
                continue;
            };
            let row = if then.is_some() { self.desk.get(object, &effect.id)? } else { now.clone() };
            let Some(row) = row else { continue };
            let mut lock = self.desk.lock_above(object, &row)?;
            for field in need.fields.iter().filter(|_| effect.op == Event::Update) {
                lock = lock.map_or_else(|| self.desk.lock_on(object, &row, Some(field)), |lock| Ok(Some(lock)))?;
            }
            if let Some(reason) = lock {
                problems.push(Error::new(Code::Refused, format!("{}: {reason}", self.mention(object, &row)?.0)));
            }
        }
        Ok(())
    }
}
