//! Running an action: its parameters, its guards, then its transition and its script.

use std::sync::Arc;

use docent_model::app::{Action, ID, Reversal};
use docent_model::expr::Values;
use docent_model::names::{self, Notes};
use docent_model::query::{Select, Selection};
use docent_model::text::{hex, token};
use docent_model::{Code, Error, Field, Json, JsonMap, Object, Problems, Result, Row, Value, unstring};
use docent_source::{Errand, Reply};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Hand, Session};
use crate::change::{Compensation, Effect, Subject};
use crate::script;

type Record<'a> = Option<(&'a Object, &'a Row)>;

fn by_name(arguments: &[(&Field, Vec<Value>)]) -> JsonMap {
    let given = |(parameter, values): &(&Field, Vec<Value>)| {
        (parameter.name.clone(), if parameter.list { json!(values) } else { json!(values.first()) })
    };
    arguments.iter().map(given).collect()
}

impl Session {
    /// Gives the script's output. It only checks the parameters where `problems` has any.
    pub fn act(
        self: &Arc<Self>,
        action: &Action,
        record: Record,
        data: &JsonMap,
        hand: Hand,
        mut problems: Problems,
    ) -> Result<script::Output> {
        let arguments = self.arguments(action, record, data, hand, &mut problems);
        problems.check()?;
        let single = |(parameter, values): &(&Field, Vec<Value>)| {
            (parameter.name.clone(), values.first().cloned().unwrap_or(Value::Null))
        };
        let variables: Vec<(String, Value)> =
            arguments.iter().filter(|(parameter, _)| !parameter.list).map(single).collect();
        let subject = self.desk.subject(record).with(&variables);
        for obstacle in self.obstacles(action, record, &variables)? {
            let error = Error::new(Code::Refused, format!("Cannot {}: {obstacle}", action.name));
            let open = record.map(|(object, row)| self.mention(object, row)).transpose()?.and_then(|(_, open)| open);
            problems.push(open.into_iter().fold(error, Error::then));
        }
        problems.check()?;
        if !action.read_only {
            self.note_action(action, record, &arguments, hand)?;
        }

        self.nested(|| {
            let moved = record.map(|(object, row)| {
                let set = action.set.iter().map(|(field, expr)| {
                    Ok((*field, {
                        let field = &object.fields[*field];
                        let value = expr.eval(&subject).and_then(|value| self.computed(field, value));
                        value.map_err(|error| self.about_field(object, field, error))?
                    }))
                });
                let transition = object.state.zip(action.to.as_deref()).map(|(state, to)| Ok((state, to.into())));
                self.assign(object, row[ID].text(), set.chain(transition).collect::<Result<_>>()?)?;
                self.current(object, row[ID].text()).map(|moved| (object, moved))
            });
            let moved = moved.transpose()?;
            if let Some(name) = &action.call {
                let record = record.map(|(object, row)| (object.id, row[ID].text().to_owned()));
                return self.call(action, &Errand::Call { name: name.clone(), record, arguments: by_name(&arguments) });
            }
            let Some(source) = &action.script else { return Ok(Default::default()) };
            let run = script::Run {
                record: moved.as_ref().map(|(object, row)| (*object, row)),
                old: record.map(|(_, row)| row),
                can_edit: !action.read_only,
                arguments: Some(&arguments),
            };
            let (output, edits) = script::run(self, source, &run)?;
            if let Some((object, row)) = moved.filter(|_| !edits.is_empty()) {
                self.update(object, &self.current(object, row[ID].text())?, &edits, Hand::Script)
                    .map_err(|error| self.blame(error, "set its record"))?;
            }
            Ok(output)
        })
    }

    /// Has the ERP run one of its own operations: at once if it only reads, and otherwise when the change is committed.
    fn call(&self, action: &Action, errand: &Errand) -> Result<script::Output> {
        if action.read_only {
            let Reply { output, mut files, notes } = self.desk.consult(errand)?;
            let mut state = self.state.lock();
            notes.into_iter().for_each(|note| state.notes.add(note));
            state.files.append(&mut files);
            return Ok(script::Output::plain(output));
        }
        let foreseen = self.transaction()?.outside()?.undertake(errand)?;
        let mut state = self.state.lock();
        state.errands.extend(foreseen.into_iter().map(Effect::from));
        state.is_final = true;
        Ok(Default::default())
    }

    /// Keeps what it means for rights, approval and undo that the action runs.
    fn note_action(
        &self,
        action: &Action,
        record: Record,
        arguments: &[(&Field, Vec<Value>)],
        hand: Hand,
    ) -> Result<()> {
        if let Some((object, row)) = record {
            self.hold(object, row, &action.name, |_| true)?;
            self.touch(object, row[ID].text(), Some(row), |touched| touched.actions.push(action.name.clone()));
        }
        if hand == Hand::Caller {
            self.need(&action.name, record.map(|(object, row)| (object, row[ID].text())), Vec::new());
        }
        let mut state = self.state.lock();
        match &action.undo {
            Reversal::Restore => {}
            Reversal::Compensate(other) if state.depth == 0 => {
                let (object, id) = record.map(|(object, row)| (object.name.clone(), row[ID].text().to_owned())).unzip();
                let parameters = by_name(arguments);
                state.compensations.push(Compensation { action: other.clone(), object, id, parameters });
            }
            _ => state.is_final = true,
        }
        Ok(())
    }

    /// Remembers what a record held when it was moved to another state, unless this change has written that itself.
    pub(super) fn note_subject(&self, object: &Object, row: &Row) -> Result<()> {
        if self.state.lock().touched.contains_key(&(object.id, row[ID].text().to_owned())) {
            return Ok(());
        }
        let mut hash = Sha256::new();
        self.hash_terms(object, row, &mut hash)?;
        let Some((object, row)) = &self.seen_record(object, row)? else { return Ok(()) };
        let values = object.columns.iter().map(|path| self.seen.on(object, row).field(path)).collect::<Result<_>>()?;
        let shown =
            format!("{} {} ({})", object.name, token(row[ID].text()), self.seen.describe(&object.columns, &values));
        self.state.lock().subjects.push(Subject { shown, digest: hex(&hash.finalize()[..12]) });
        Ok(())
    }

    fn hash_terms(&self, object: &Object, row: &Row, hash: &mut Sha256) -> Result<()> {
        let is_term = |field: &Field| field.derived.is_none() && !field.kind.is_free_text() && !field.kind.is_time();
        for (field, value) in object.fields.iter().zip(row).filter(|(field, value)| is_term(field) && !value.is_null())
        {
            hash.update(format!("{}\0{value}\0", field.name));
        }
        object.lines().try_for_each(|lines| {
            let child = &self.app().objects[lines.object];
            self.desk.each(Select::records(Selection::by(child, lines.link, row[ID].text()), 0), |line| {
                self.hash_terms(child, &line, hash)
            })
        })
    }

    /// Each parameter with its values: at most one, unless it is a list.
    fn arguments<'a>(
        &self,
        action: &'a Action,
        record: Record,
        data: &JsonMap,
        hand: Hand,
        problems: &mut Problems,
    ) -> Vec<(&'a Field, Vec<Value>)> {
        let mut given: Vec<(&Field, &Json)> = Vec::new();
        for (name, json) in data.iter().take(1000) {
            let pick = |notes: &mut Notes| {
                names::pick(&format!("parameter of {}", action.name), name, action.parameters.iter(), notes)
            };
            match problems.keep(name, self.noting(hand, pick)) {
                Some(parameter) if given.iter().any(|(known, _)| known.name == parameter.name) => {
                    problems.add(name, "This is given twice, under different spellings.");
                }
                Some(parameter) if !json.is_null() => given.push((parameter, json)),
                _ => {}
            }
        }
        let read = |parameter: &'a Field| {
            let json = given.iter().find(|(known, _)| known.name == parameter.name).map(|(_, json)| *json);
            let values = match (json, &parameter.default) {
                (Some(json), _) => self.argument(parameter, json, hand),
                // The record that a default may read was not found, and that is reported.
                (None, Some(default)) if record.is_none() && !default.paths().is_empty() => Ok(Vec::new()),
                (None, Some(default)) => {
                    default.eval(&self.desk.subject(record)).and_then(|v| self.computed(parameter, v)).map(|v| vec![v])
                }
                (None, None) if parameter.required => {
                    problems.push(self.missing(parameter));
                    Ok(Vec::new())
                }
                (None, None) => Ok(Vec::new()),
            };
            (parameter, problems.keep(&parameter.name, values).unwrap_or_default())
        };
        action.parameters.iter().map(read).collect()
    }

    fn argument(&self, parameter: &Field, json: &Json, hand: Hand) -> Result<Vec<Value>> {
        let one =
            |json: &Json| self.value(parameter, json, hand).and_then(|value| parameter.check(&value).map(|()| value));
        if !parameter.list {
            return one(json).map(|value| vec![value]);
        }
        let json = unstring(json)?;
        let mut problems = Problems::default();
        let mut values = Vec::new();
        for (index, item) in json.as_array().map_or(std::slice::from_ref(&*json), Vec::as_slice).iter().enumerate() {
            if !problems.is_enough() {
                values.extend(problems.keep(&format!("[{index}]"), one(item)));
            }
        }
        problems.finish(Ok(values))
    }
}
