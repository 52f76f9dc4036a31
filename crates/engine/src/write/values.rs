//! The values that need the store to be read or made: relations, files and document numbers.

use base64::prelude::{BASE64_STANDARD, Engine};
use docent_model::app::{ID, IdFormat, Numbering};
use docent_model::names::{self, Notes};
use docent_model::text::quote;
use docent_model::{
    Code, Error, Field, FieldId, Json, JsonMap, Object, Problems, Result, Row, Type, Value, expected, read_text,
    unstring,
};

use super::{Hand, Session};
use crate::files;

const MOST_RELATED: usize = 1000;

fn is_blank(json: &Json) -> bool {
    json.is_null() || json.as_str().is_some_and(|text| text.trim().is_empty())
}

impl Session {
    /// One value for a field or parameter.
    pub fn value(&self, field: &Field, json: &Json, hand: Hand) -> Result<Value> {
        self.value_over(field, &Value::Null, json, hand)
    }

    /// The same, where a list of records may be given by what is added to and removed from `current`.
    pub(super) fn value_over(&self, field: &Field, current: &Value, json: &Json, hand: Hand) -> Result<Value> {
        match field.kind {
            Type::Relations(target) => self.related(&self.app().objects[target], current, &*unstring(json)?, hand),
            Type::Relation(_) | Type::File if is_blank(json) => Ok(Value::Null),
            Type::Relation(target) => self.reference(&self.app().objects[target], current, json, hand).map(Value::Text),
            Type::File => self.file(&*unstring(json)?),
            _ => self.noting(hand, |notes| field.kind.read(json, &self.app().zone, notes)),
        }
    }

    /// An id that the field holds already is taken as it is, though its record may be out of the caller's sight.
    fn reference(&self, target: &Object, current: &Value, json: &Json, hand: Hand) -> Result<String> {
        if let Some(held) = json.as_str().filter(|id| current.ids().contains(id)) {
            return Ok(held.to_owned());
        }
        if hand == Hand::Caller {
            self.seen_object(target)?;
        }
        let id =
            json.as_object().filter(|record| record.len() == 1).and_then(|record| record.get("id")).unwrap_or(json);
        let given = read_text(id).map_err(|_| expected(&format!("the id of one {}", target.noun()), json))?;
        // The record that the call is about was found; it is this value that is wrong.
        let as_bad_value =
            |error: Error| if error.code == Code::NotFound { error.with_code(Code::Invalid) } else { error };
        Ok(self.find(target, &given, hand).map_err(as_bad_value)?[ID].text().to_owned())
    }

    fn related(&self, target: &Object, current: &Value, json: &Json, hand: Hand) -> Result<Value> {
        let edits = match json {
            Json::Object(edits) if !edits.contains_key("id") => edits.clone(),
            whole => JsonMap::from_iter([("set".to_owned(), whole.clone())]),
        };
        let (mut ids, mut problems) =
            (current.ids().into_iter().map(str::to_owned).collect::<Vec<_>>(), Problems::default());
        for (edit, given) in &edits {
            let given = given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice);
            let named = given.iter().take(MOST_RELATED + 1).filter(|item| !is_blank(item));
            let named: Vec<String> =
                named.filter_map(|item| problems.keep("", self.reference(target, current, item, hand))).collect();
            match edit.as_str() {
                "set" => ids = named,
                "add" | "connect" => ids.extend(named),
                "remove" | "disconnect" => ids.retain(|id| !named.contains(id)),
                _ => problems.add("", "Send a list of ids, or {\"add\": […], \"remove\": […]}."),
            }
        }
        if ids.len() > MOST_RELATED {
            problems.add(
                "",
                format!("A list holds at most {MOST_RELATED} records. For more, use an object with two relations."),
            );
        }
        let ids: indexmap::IndexSet<&str> = ids.iter().map(String::as_str).collect();
        problems.finish(Ok(Value::of_ids(ids)))
    }

    fn file(&self, json: &Json) -> Result<Value> {
        let (ledger, app) = (self.transaction()?.native()?.ledger(), &self.app().name);
        let text = |key: &str| json.get(key).and_then(Json::as_str);
        for key in json.as_object().into_iter().flatten().map(|(key, _)| key) {
            names::pick(
                "key of a file",
                key,
                ["id", "name", "type", "size", "text", "base64"].into_iter(),
                &mut Notes::default(),
            )?;
        }
        let name = text("name").unwrap_or_default();
        let id = match (json.as_str().or(text("id")), text("text"), text("base64")) {
            (Some(id), None, None) => id.to_owned(),
            (None, Some(content), None) => {
                files::add(ledger, app, name, text("type").or(Some("text/plain; charset=utf-8")), content.as_bytes())?
                    .id
            }
            (None, None, Some(encoded)) => {
                let content = BASE64_STANDARD
                    .decode(encoded.trim())
                    .map_err(|_| Error::invalid("This is not base 64.").at("base64"))?;
                files::add(ledger, app, name, text("type"), &content)?.id
            }
            _ => return Err(expected("an uploaded file's id, or {name, text} or {name, base64}", json)),
        };
        let unknown = || {
            Error::invalid(format!(
                "No uploaded file has the id {}. Send {{name, text}} or {{name, base64}}.",
                quote(&id)
            ))
        };
        Ok(Value::Json(files::describe(&ledger.keep_file(app, &id)?.ok_or_else(unknown)?).into()))
    }

    /// Takes the field's next document number if the record is due one, and otherwise gives null.
    pub fn number_for(&self, object: &Object, field: FieldId, row: &Row) -> Result<Value> {
        let Some((numbering, format, counter)) = self.counter(object, field) else { return Ok(Value::Null) };
        if !self.desk.on(object, row).meets(&numbering.when)? {
            return Ok(Value::Null);
        }
        Ok(Value::Text(format.id(self.transaction()?.native()?.next_number(&counter)?)))
    }

    /// Moves the field's counter past a number that did not come from it.
    pub fn pass_number(&self, object: &Object, field: FieldId, taken: &str) -> Result<()> {
        let Some((_, format, counter)) = self.counter(object, field) else { return Ok(()) };
        format.number(taken).map_or(Ok(()), |number| self.transaction()?.native()?.skip_to(&counter, number))
    }

    /// Gives a number back to its counter, if it is the last that the counter gave.
    pub(super) fn return_number(&self, object: &Object, field: FieldId, taken: &str) -> Result<bool> {
        let Some((_, format, counter)) = self.counter(object, field) else { return Ok(true) };
        format.number(taken).map_or(Ok(false), |number| self.transaction()?.native()?.give_back(&counter, number))
    }

    /// A numbered field's rule, its format this year, and the name of its counter.
    fn counter<'a>(&self, object: &'a Object, field: FieldId) -> Option<(&'a Numbering, IdFormat, String)> {
        let numbering = object.fields[field].numbering.as_ref()?;
        let (format, year) = numbering.in_year(self.desk.today().year());
        Some((numbering, format, format!("{}.{}{year}", object.name, object.fields[field].name)))
    }

    /// Moves the object's counter past an id that did not come from it.
    pub fn pass_id(&self, object: &Object, id: &str) -> Result<()> {
        object
            .id_format
            .number(id)
            .filter(|_| object.table.is_none())
            .map_or(Ok(()), |number| self.transaction()?.native()?.skip_to(&object.name, number))
    }
}
