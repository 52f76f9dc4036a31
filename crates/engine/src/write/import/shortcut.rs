//! Creating records in bulk, where a row is plainly new and right, and its object has no rule that reaches another.
//!
//! It refuses nothing. A row that it is not sure of goes the long way, which has the last word.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use docent_model::app::{Derived, ID};
use docent_model::query::Selection;
use docent_model::{FieldId, Object, ObjectId, Result, Row, Type, Value};

use super::finder::{Finder, columns, joined};
use super::{Session, Target};
use crate::change::Fresh;
use crate::write::{Filler, Hand, fingerprint};

const MOST_REMEMBERED: usize = 500_000;

pub struct Shortcut<'a> {
    session: &'a Session,
    target: &'a Target<'a>,
    filler: Filler<'a>,
    fresh: Fresh,
    /// Each key that a new record must not share, with the hashes of those that are taken.
    keys: Vec<(Vec<FieldId>, HashSet<u64>)>,
    hasher: RandomState,
    /// The id that each text has been found to mean.
    related: HashMap<ObjectId, HashMap<String, Value>>,
}

fn fresh(object: &Object) -> Fresh {
    Fresh::of(&object.name, object.fields.iter().filter(|field| field.derived.is_none()).map(|field| &*field.name))
}

impl<'a> Shortcut<'a> {
    pub fn new(session: &'a Session, target: &'a Target<'a>, finder: &Finder) -> Result<Option<Self>> {
        let object = target.object;
        let feeds_total = |parent: &Object| {
            parent.fields.iter().any(|field| {
                matches!(field.derived, Some(Derived::Rollup { children, .. }) if parent.children[children].object == object.id)
            })
        };
        // A rule that reads other records of the object could miss those that have not been stored yet.
        let formulas = object.fields.iter().filter_map(|field| match &field.derived {
            Some(Derived::Formula { expr, .. }) => Some(expr),
            _ => field.default.as_ref(),
        });
        let is_plain = object.hooks.is_empty()
            && object.approvals.is_empty()
            && object.owner.is_none()
            && object.fields.iter().all(|field| field.numbering.is_none() && !matches!(field.kind, Type::Relations(_)))
            && formulas.chain(object.validations.iter().map(|rule| &rule.check)).all(|expr| !expr.reads_children())
            && !session.app().objects.iter().any(feeds_total)
            && session.rights().permit(docent_model::definition::Event::Create, target.seen).is_ok();
        if !is_plain {
            return Ok(None);
        }
        let own: Vec<FieldId> = finder.key.iter().map(|(at, _)| target.fields[*at]).collect();
        let mut keys: Vec<Vec<FieldId>> = object.unique.clone();
        keys.extend(target.fields.contains(&ID).then(|| vec![ID]));
        keys.extend((!own.is_empty() && !keys.contains(&own)).then_some(own));
        let (filler, hasher) = (Filler::new(session.transaction()?.native()?, object), RandomState::new());
        let mut shortcut =
            Self { session, target, filler, fresh: fresh(object), keys: Vec::new(), hasher, related: HashMap::new() };
        for key in keys {
            let mut taken = HashSet::new();
            session.desk.each(columns(object, key.iter().copied()), |row| {
                taken.extend(joined(row.iter()).map(|text| shortcut.hasher.hash_one(text)));
                Ok(())
            })?;
            shortcut.keys.push((key, taken));
        }
        Ok(Some(shortcut))
    }

    /// Gives the values back if they must go the long way.
    pub fn create(&mut self, values: Row) -> Result<Option<Row>> {
        let Some(row) = self.prepare(values.clone())? else { return Ok(Some(values)) };
        self.fresh.fingerprints.insert(row[ID].text().to_owned(), fingerprint(self.target.object.stored(&row)));
        self.filler.add(row).map(|()| None)
    }

    fn prepare(&mut self, mut values: Row) -> Result<Option<Row>> {
        let (session, Target { object, fields, .. }) = (self.session, self.target);
        for (&id, value) in fields.iter().zip(&mut values).filter(|(id, value)| **id != ID && !value.is_null()) {
            let field = &object.fields[id];
            match field.kind {
                _ if !object.is_writable(id) && field.literal_default() != Some(value) => return Ok(None),
                Type::Relation(other) => match self.related(id, other, value)? {
                    Some(found) => *value = found,
                    None => return Ok(None),
                },
                _ => {}
            }
        }
        let given = |key: &Vec<FieldId>| {
            joined(
                key.iter()
                    .map(|field| fields.iter().position(|own| own == field).map_or(&Value::Null, |at| &values[at])),
            )
        };
        // Looked at first, since an id must not be spent on a row that turns out to be an update.
        if self
            .keys
            .iter()
            .any(|(key, taken)| given(key).is_some_and(|text| taken.contains(&self.hasher.hash_one(text))))
        {
            return Ok(None);
        }
        let mut row = self.filler.row(fields, values)?;
        let is_given: Vec<bool> = row.iter().map(|value| !value.is_null()).collect();
        let is_right = session.fill_defaults(object, &mut row, |field| is_given[field]).is_ok()
            && session.compute_formulas(object, &mut row).is_ok()
            && object.fields.iter().zip(&row).all(|(field, value)| field.check(value).is_ok())
            && object.validations.iter().all(|rule| session.desk.on(object, &row).holds(&rule.check).unwrap_or(false))
            && self.keys.iter_mut().all(|(key, taken)| {
                joined(key.iter().map(|field| &row[*field])).is_none_or(|text| taken.insert(self.hasher.hash_one(text)))
            });
        Ok(is_right.then_some(row))
    }

    fn related(&mut self, field: FieldId, other: ObjectId, given: &Value) -> Result<Option<Value>> {
        let (session, object) = (self.session, self.target.object);
        if let Some(id) = self.related.get(&other).and_then(|known| known.get(given.text())) {
            return Ok(Some(id.clone()));
        }
        let found = match other == object.id {
            true => (session.desk.count(&Selection::by(object, ID, given.text()))? > 0).then(|| given.clone()),
            false => session.value(&object.fields[field], &given.to_json(), Hand::Caller).ok(),
        };
        let known = self.related.entry(other).or_default();
        known.extend(found.clone().filter(|_| known.len() < MOST_REMEMBERED).map(|id| (given.text().to_owned(), id)));
        Ok(found)
    }

    /// Stores what it holds, so that a write that goes the long way can see it.
    pub fn flush(&mut self) -> Result<()> {
        self.filler.flush()
    }

    /// Notes the keys of a record that was written the long way.
    pub fn note(&mut self, row: &Row) {
        for (key, taken) in &mut self.keys {
            taken.extend(joined(key.iter().map(|field| &row[*field])).map(|text| self.hasher.hash_one(text)));
        }
    }

    /// The records that it has created since it was last asked.
    pub fn take_fresh(&mut self) -> Result<Fresh> {
        self.flush().map(|()| std::mem::replace(&mut self.fresh, fresh(self.target.object)))
    }
}
