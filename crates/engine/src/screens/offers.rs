//! A task on a record: whether it can be done now, the call that is printed for it, and the tool call behind that.

use docent_model::app::{Action, ID, Operation};
use docent_model::definition::Event;
use docent_model::names::{self, Notes};
use docent_model::query::Select;
use docent_model::{Call, Error, Json, JsonMap, Object, Problems, Result, Row};
use serde_json::json;

use super::links;
use super::place::Place;
use super::tasks::{Runs, Task};
use crate::access::Power;
use crate::answer::Offer;
use crate::catalog::Tool;
use crate::read::Desk;

/// How many records are tried in search of one on which a page's action can be shown.
const MOST_SAMPLES: usize = 20;

impl Task {
    /// Why it cannot be done to this record now.
    pub fn obstacles(&self, desk: &Desk, place: &Place, row: Option<&Row>) -> Result<Vec<String>> {
        let record = place.object().zip(row);
        match (self.action(place), self.runs, record) {
            (.., None) if self.works_on_record() => Ok(Vec::new()),
            (Some(action), ..) => desk.subject(record).obstacles(action),
            (_, Runs::Object(Operation::Write(Event::Delete)), Some((object, row))) => {
                let lock = desk
                    .lock_on(object, row, None)?
                    .map_or_else(|| desk.lock_above(object, row), |lock| Ok(Some(lock)))?;
                Ok(lock.map_or_else(|| desk.referrers(object, row), |lock| Ok(Some(lock)))?.into_iter().collect())
            }
            (_, Runs::Object(Operation::Write(Event::Update)), Some((object, row))) => {
                let locks = self
                    .values()
                    .map(|input| desk.lock_on(object, row, Some(&input.name)))
                    .collect::<Result<Vec<_>>>()?;
                let all_locked = locks.iter().all(Option::is_some).then(|| locks.into_iter().flatten().next());
                let lock = all_locked.map(|lock| lock.unwrap_or_else(|| "It has no field to edit.".to_owned()));
                Ok(desk.lock_above(object, row)?.or(lock).into_iter().collect())
            }
            _ => Ok(Vec::new()),
        }
    }

    /// Leaves out the fields that are locked on this record, and gives the reasons.
    pub fn narrow(&mut self, desk: &Desk, object: &Object, row: &Row) -> Result<Vec<String>> {
        let mut reasons = Vec::new();
        if matches!(self.runs, Runs::Object(Operation::Write(Event::Update))) {
            for input in std::mem::take(&mut self.inputs) {
                match desk
                    .lock_on(object, row, Some(&input.name))?
                    .filter(|_| self.id_input.as_ref() != Some(&input.name))
                {
                    Some(reason) if reasons.contains(&reason) => {}
                    Some(reason) => reasons.push(reason),
                    None => self.inputs.push(input),
                }
            }
        }
        Ok(reasons)
    }

    /// The first of the records to which it can be done.
    pub fn sample(&self, desk: &Desk, place: &Place, records: &Select) -> Result<Option<Row>> {
        for row in desk.select(&Select { limit: MOST_SAMPLES, ..records.clone() })?.rows {
            if self.obstacles(desk, place, Some(&row))?.is_empty() {
                return Ok(Some(row));
            }
        }
        Ok(None)
    }

    /// The action with a call that works as printed: it previews where every value is known, or else opens the form.
    pub fn offer(&self, place: &Place, row: Option<&Row>) -> Offer {
        let mut known = JsonMap::new();
        known.extend(self.id_input.clone().zip(row.map(|row| row[ID].to_json())));
        let is_complete = match (self.runs, place.object().zip(row)) {
            (Runs::Object(Operation::Write(Event::Update)), Some((object, row))) => {
                let current =
                    self.fields.iter().map(|&field| (object.fields[field].name.clone(), row[field].to_json()));
                let current: JsonMap =
                    current.filter(|(_, value)| !value.is_null() && value.to_string().len() < 80).collect();
                let is_complete = !current.is_empty() && current.len() == self.fields.len();
                known.extend(current.into_iter().filter(|_| is_complete));
                is_complete
            }
            (Runs::Object(Operation::Write(Event::Create)), _) => false,
            (Runs::Object(_), None) => false,
            (Runs::Tool(tool), _) if tool.power >= Power::Write => false,
            _ => {
                !self.values().any(|input| input.required) && !self.action(place).is_some_and(Action::guards_parameters)
            }
        };
        let parameters = Some(known).filter(|known| !known.is_empty());
        let arguments = match is_complete {
            true => json!({"path": place.path(), "action": self.name, "parameters": parameters}),
            false => json!({"path": links::form(&place.path(), &self.name), "parameters": parameters}),
        };
        Offer {
            name: self.name.clone(),
            label: self.label.clone(),
            parameters: self.inputs.clone(),
            call: Call::new("render_screen", arguments),
        }
    }

    /// Takes the parameter that names the record out of `parameters`.
    fn take_id(&self, parameters: &mut JsonMap, notes: &mut Notes) -> Option<Json> {
        let name = self.id_input.as_ref()?;
        let is_id = |key: &&String| {
            names::find(key, self.inputs.iter()).is_ok_and(|input| input.is_some_and(|input| input.name == *name))
        };
        let key = parameters.keys().find(is_id)?.clone();
        notes.read_as(&key, name);
        parameters.shift_remove(&key).filter(|id| !id.is_null())
    }

    /// The tool and arguments that this action stands for.
    pub fn call(
        &self,
        place: &Place,
        mut parameters: JsonMap,
        notes: &mut Notes,
        problems: &mut Problems,
    ) -> Result<(&'static Tool, JsonMap)> {
        let (tool, key) = match self.runs {
            Runs::Tool(tool) => {
                place.narrow_to_page(tool, &mut parameters, notes)?;
                return Ok((tool, place.implied(tool).into_iter().chain(parameters).collect()));
            }
            Runs::Object(Operation::Write(Event::Create)) => ("create_record", "data"),
            Runs::Object(Operation::Write(Event::Update)) => ("update_record", "data"),
            Runs::Object(Operation::Write(Event::Delete)) => ("delete_record", ""),
            Runs::Object(Operation::Action(_)) | Runs::App(_) => ("run_action", "parameters"),
        };
        if tool == "create_record" {
            place.add_what_it_lists_by(&mut parameters);
        }
        let tool = Tool::named(tool).ok_or_else(|| Error::internal("a screen names no tool"))?;
        let mut arguments = place.implied(tool);
        arguments.extend(self.action(place).map(|action| ("action".to_owned(), action.name.as_str().into())));
        arguments.extend(self.take_id(&mut parameters, notes).map(|id| ("id".to_owned(), id)));

        // The tool checks whatever it is given. The screen checks only what it has narrowed, or what the tool cannot get to.
        let lacks_id = self.works_on_record() && !arguments.contains_key("id");
        if lacks_id || key.is_empty() || !self.fields.is_empty() {
            let what = format!("parameter of {}", self.name);
            let mut given = Vec::new();
            parameters.retain(|name, _| {
                let input = problems.keep(name, names::pick(&what, name, self.inputs.iter(), &mut Notes::default()));
                given.extend(input.map(|input| &input.name));
                input.is_some()
            });
            let is_checked_later = matches!(self.runs, Runs::Object(Operation::Write(Event::Create)));
            let missing = self.inputs.iter().take(usize::from(lacks_id)).chain(self.values());
            for input in missing.filter(|input| input.required && !given.contains(&&input.name) && !is_checked_later) {
                problems.push(input.missing());
            }
        }
        if lacks_id {
            problems.check()?;
        }
        arguments.extend((!key.is_empty()).then(|| (key.to_owned(), Json::Object(parameters))));
        Ok((tool, arguments))
    }
}
