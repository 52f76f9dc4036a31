//! Carrying one stored value into a field whose type or limits have changed.

use docent_model::definition::Migrate;
use docent_model::names::Notes;
use docent_model::text::bare;
use docent_model::{Error, Field, Json, Problems, Result, Type, Value};

use crate::write::{Hand, Session};

#[derive(Clone)]
pub enum Carried {
    /// It means what it meant.
    Kept(Value),
    /// There was none.
    Filled(Value),
    /// As the call has asked.
    Altered(Value),
    Misfit(String),
}

impl Carried {
    /// What an undo makes of `current` in putting back the value that it replaced.
    pub fn restoring(current: &Value, earlier: Result<Value>) -> Result<Self> {
        Ok(match earlier {
            Err(error) if error.is_fatal() => return Err(error),
            Err(error) => Self::Misfit(error.message.clone()),
            Ok(earlier) if plain_text(&earlier) == plain_text(current) => Self::Kept(earlier),
            Ok(earlier) if current.is_null() => Self::Filled(earlier),
            Ok(earlier) => Self::Altered(earlier),
        })
    }
}

pub struct Converter<'a> {
    session: &'a Session,
    was: &'a Type,
    field: &'a Field,
    migrate: &'a Migrate,
    map: Vec<(&'a str, Value)>,
    fill: Option<Value>,
}

impl<'a> Converter<'a> {
    pub fn new(session: &'a Session, was: &'a Type, field: &'a Field, migrate: &'a Migrate) -> Result<Self> {
        let mut problems = Problems::default();
        let mut read =
            |place: &str, json: &Json| problems.keep(place, fitting(field, session.value(field, json, Hand::Seed)));
        let map = migrate
            .map
            .iter()
            .filter_map(|(from, to)| Some((from.as_str(), read(&format!("migrate.map.{from}"), to)?)))
            .collect();
        let fill = Some(&migrate.fill).filter(|fill| !fill.is_null()).and_then(|fill| read("migrate.fill", fill));
        problems.finish(Ok(Self { session, was, field, migrate, map, fill }))
    }

    pub fn carry(&self, value: &Value) -> Result<Carried> {
        let is_empty = match (value, self.was) {
            (Value::Text(text), _) => text.trim().is_empty() && (self.field.required || self.field.kind != Type::Text),
            (_, Type::Relations(_)) => value.ids().is_empty(),
            _ => value.is_null(),
        };
        let nothing = || fitting(self.field, self.session.value(self.field, &Json::Null, Hand::Seed));
        if is_empty {
            return Ok(match (&self.fill, nothing()) {
                (Some(fill), _) => Carried::Filled(fill.clone()),
                (None, Ok(nothing)) => Carried::Kept(nothing),
                (None, Err(_)) => Carried::Misfit("It has no value, and one is required.".to_owned()),
            });
        }
        let text = plain_text(value);
        if let Some((_, mapped)) = self.map.iter().find(|(from, _)| *from == text) {
            return Ok(Carried::Altered(mapped.clone()));
        }
        let why = match fitting(self.field, self.convert(value, &text)) {
            Ok(new) if self.means_the_same(value, &text, &new) => return Ok(Carried::Kept(new)),
            Ok(new) if self.migrate.convert => return Ok(Carried::Altered(new)),
            Ok(new) => format!("It would become {}.", new.show(&self.field.kind, 60)),
            Err(error) if error.is_fatal() => return Err(error),
            Err(error) => error.message.clone(),
        };
        let cleared = self.migrate.clear.then(nothing).and_then(Result::ok);
        Ok(self.fill.clone().or(cleared).map_or(Carried::Misfit(why), Carried::Altered))
    }

    /// The nearest value of the new type.
    fn convert(&self, value: &Value, text: &str) -> Result<Value> {
        let (kind, zone) = (&self.field.kind, &self.session.app().zone);
        match (value, kind) {
            (Value::DateTime(instant), Type::Date) => Ok(Value::Date(zone.to_datetime(*instant).date())),
            (Value::LocalTime(time), Type::Date) => Ok(Value::Date(time.date())),
            (_, Type::Integer | Type::Decimal(_)) => {
                kind.fit_rounded(kind.read_loosely(&text.into(), zone, &mut Notes::default())?)
            }
            (_, Type::Json | Type::File | Type::Relations(_)) => {
                self.session.value(self.field, &value.to_json(), Hand::Seed)
            }
            (Value::Json(_), Type::Relation(_)) => match value.ids()[..] {
                [only] => self.session.value(self.field, &only.into(), Hand::Seed),
                _ => Err(Error::invalid("It names several records.")),
            },
            _ => self.session.value(self.field, &text.into(), Hand::Seed),
        }
    }

    fn means_the_same(&self, old: &Value, text: &str, new: &Value) -> bool {
        let zone = &self.session.app().zone;
        let without_zeros = |digits: &str| match digits.contains('.') {
            true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
            false => digits.to_owned(),
        };
        match (old, new) {
            (_, Value::Json(_)) if self.field.kind.target().is_none() => true,
            _ if self.field.kind.target().is_some() => new.ids() == old.ids() || new.ids() == [text],
            (Value::Date(day), Value::DateTime(instant)) | (Value::DateTime(instant), Value::Date(day)) => {
                zone.to_timestamp((*day).into()).is_ok_and(|start| start == *instant)
            }
            _ if old.kind().is_number() && new.kind().is_number() => {
                old == new || old.to_decimal().is_some_and(|old| new.to_decimal() == Some(old))
            }
            _ if new.kind().is_number() => without_zeros(text) == without_zeros(&new.to_string()),
            _ => text == new.to_string(),
        }
    }
}

fn fitting(field: &Field, value: Result<Value>) -> Result<Value> {
    value.and_then(|value| field.check(&value).map(|()| value))
}

fn plain_text(value: &Value) -> String {
    match value {
        Value::Json(json) => bare(json),
        other => other.to_string(),
    }
}
