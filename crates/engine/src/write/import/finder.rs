//! Finding the record that has a row's key, among those that the caller can see.

use std::collections::HashMap;

use docent_model::app::ID;
use docent_model::expr::{Expr, Path};
use docent_model::names::Notes;
use docent_model::query::{Columns, Select, Selection};
use docent_model::text::{list_up_to, token};
use docent_model::{Code, Error, FieldId, Object, Result, Row, Type, Value};

use super::{Session, Target};

pub struct Finder<'a> {
    target: &'a Target<'a>,
    /// The key's place among a row's values, with its field as the caller sees it.
    pub key: Vec<(usize, FieldId)>,
    /// The ids by key, where no index has it.
    known: Option<HashMap<String, Vec<String>>>,
}

/// The values of a key as one text. A key that lacks one matches nothing.
pub fn joined<'a>(mut values: impl Iterator<Item = &'a Value>) -> Option<String> {
    values.try_fold(String::new(), |mut text, value| {
        match value {
            Value::Null => return None,
            Value::Text(own) => text.push_str(own),
            Value::Decimal(number) => text.push_str(&number.normalize().to_string()),
            other => text.push_str(&other.to_string()),
        }
        Some(text + "\0")
    })
}

/// The records' values of those fields.
pub fn columns(object: &Object, fields: impl Iterator<Item = FieldId>) -> Select {
    let columns = Columns::These(fields.map(|field| Path::to(object, field)).collect());
    Select { columns, ..Select::records(Selection::new(object, None), 0) }
}

impl<'a> Finder<'a> {
    pub fn new(session: &Session, target: &'a Target<'a>) -> Result<Self> {
        let Target { load, seen, object, .. } = target;
        let in_key = load.fields.iter().enumerate().filter(|(_, name)| load.key.contains(name));
        let key = in_key.map(|(at, name)| Ok((at, seen.field(name, &mut Notes::default())?)));
        let mut finder = Self { target, key: key.collect::<Result<_>>()?, known: None };
        let has = |field: &FieldId| finder.key.iter().any(|(at, _)| target.fields[*at] == *field);
        if !(finder.key.is_empty() || has(&ID) || object.unique.iter().any(|unique| unique.iter().all(has))) {
            let mut known: HashMap<String, Vec<String>> = HashMap::new();
            session.seen.each(
                columns(seen, [ID].into_iter().chain(finder.key.iter().map(|(_, field)| *field))),
                |row| {
                    if let Some(key) = joined(row[1..].iter()) {
                        known.entry(key).or_default().push(row[ID].text().to_owned());
                    }
                    Ok(())
                },
            )?;
            finder.known = Some(known);
        }
        Ok(finder)
    }

    pub fn find(&self, session: &Session, values: &Row) -> Result<Option<Row>> {
        let (Target { seen, object, .. }, mut key) = (self.target, Vec::new());
        for &(at, field) in &self.key {
            key.push(match (&seen.fields[field].kind, &values[at]) {
                (Type::Relation(other), Value::Text(given)) => {
                    let other =
                        session.seen.identify(&session.seen.app().objects[*other], given, &mut Notes::default());
                    other
                        .map_err(|error| error.at(&seen.fields[field].name))?
                        .map_or(Value::Null, |mut row| row.swap_remove(ID))
                }
                (_, value) => value.clone(),
            });
        }
        let Some(text) = joined(key.iter()).filter(|_| !key.is_empty()) else { return Ok(None) };
        let Some(known) = &self.known else {
            let same = self.key.iter().zip(key).map(|((_, field), value)| Expr::equals(seen, *field, value));
            return match session.seen.rows(Selection::new(seen, Expr::And(same.collect())), 1)?.pop() {
                Some(row) if !session.view().is_whole() => session.desk.get(object, row[ID].text()),
                found => Ok(found),
            };
        };
        match known.get(&text).map_or(&[][..], Vec::as_slice) {
            [] => Ok(None),
            [id] => session.desk.get(object, id),
            ids => {
                let ids = list_up_to(ids.iter().map(|id| token(id)), 5);
                let message = format!("Several records have this key: {ids}. Set key to columns that identify one.");
                Err(Error::new(Code::Ambiguous, message).at(&seen.fields[self.key[0].1].name))
            }
        }
    }
}
