//! Loading rows into existing objects. Each row is a create or an update by the caller, under all of the app's rules.

mod finder;
mod shortcut;

use std::collections::HashMap;
use std::sync::Arc;

use docent_model::app::ID;
use docent_model::definition::Event;
use docent_model::names::Notes;
use docent_model::text::hex;
use docent_model::{Code, Error, FieldId, Json, JsonMap, Object, Result, Row, Type, Value};
use docent_sheets::{BadCells, Load};
use docent_source::Home;
use finder::Finder;
use jiff::Timestamp;
use sha2::{Digest, Sha256};
use shortcut::Shortcut;

use super::overflow::{MOST_KEPT, Parts};
use super::{Hand, Key, Session};
use crate::change::{Body, Fresh};
use crate::import::{Counts, Import, Imported, fields_of};

/// An admin's import of more rows than this is made in parts of this many.
const PART: u64 = 10_000;

/// The index of a load, and the handle of a row in it.
type Place = (usize, u64);

struct Loading<'a> {
    session: &'a Arc<Session>,
    import: &'a Import,
    bad: BadCells,
    parts: Option<Parts>,
    /// The row that wrote each record whose validations are still to run.
    places: HashMap<Key, Place>,
    /// Links to records that a later row may create.
    postponed: Vec<(Place, Key, JsonMap)>,
    overwritten: Sha256,
}

/// A load, in the terms of the whole app.
struct Target<'a> {
    index: usize,
    load: &'a Load,
    object: &'a Object,
    seen: &'a Object,
    fields: Vec<FieldId>,
}

impl Session {
    /// What is kept of a large import is kept `until` then.
    pub fn import(self: &Arc<Self>, import: &Import, until: Timestamp) -> Result<Body> {
        let loads = &import.plan.loads;
        let rows: u64 = loads.iter().filter(|load| !load.is_new).map(|load| load.rows).sum();
        let is_large = rows > PART && self.rights().is_admin() && matches!(self.transaction()?.home(), Home::Store(_));
        let (bad, parts) = (import.plan.bad.clone(), is_large.then(|| Parts::new(until)).transpose()?);
        let (places, postponed, overwritten) = Default::default();
        let mut loading = Loading { session: self, import, bad, parts, places, postponed, overwritten };
        let mut imported = Imported { plan: import.plan.text(), ..Imported::default() };
        for (index, load) in loads.iter().enumerate() {
            let counts = imported.counts.entry(load.object.clone()).or_default();
            match load.is_new {
                true => counts.created += load.rows,
                false => loading.load(&self.target(index, load)?, counts)?,
            }
        }
        loading.link_postponed()?;
        imported.digest = hex(&loading.overwritten.finalize_reset()[..12]);
        let body = loading.finish()?;
        if import.local.is_some() && !body.holds.is_empty() {
            let why = "The app's rules make this wait for a second person, and only files of up to 10 MiB can wait.";
            return Err(Error::new(Code::TooLarge, format!("{why} Split the file.")));
        }
        Ok(Body { import: Some(imported), ..body })
    }

    fn target<'a>(&'a self, index: usize, load: &'a Load) -> Result<Target<'a>> {
        let seen = self.seen.app().object(&load.object, &mut Notes::default())?;
        let object = self.view().behind(seen);
        self.rights().permit(Event::Update, seen).or_else(|_| self.rights().permit(Event::Create, seen))?;
        Ok(Target { index, load, object, seen, fields: fields_of(load, object)? })
    }
}

impl Loading<'_> {
    fn load(&mut self, target: &Target, counts: &mut Counts) -> Result<()> {
        let (session, finder) = (self.session, Finder::new(self.session, target)?);
        let mut shortcut = if self.parts.is_some() { Shortcut::new(session, target, &finder)? } else { None };
        let id_column = target.fields.iter().position(|field| *field == ID);
        let (mut rows, mut has_passed_ids) = (0, false);
        target.load.each(&mut |handle, values| {
            // Past what can be listed, there is nothing more to learn.
            if !self.bad.is_listed((target.index, handle)) {
                return self.bad.check();
            }
            if !has_passed_ids && id_column.is_none_or(|column| values[column].is_null()) {
                shortcut.iter_mut().try_for_each(Shortcut::flush)?;
                has_passed_ids = self.pass_given_ids(target).map(|()| true)?;
            }
            // The change shows its first effects, which only the long way gives.
            let is_shown =
                rows < MOST_KEPT as u64 && self.parts.as_ref().is_none_or(|parts| !parts.has_enough_effects());
            let values = match shortcut.as_mut().filter(|_| !is_shown) {
                Some(shortcut) => shortcut.create(values)?,
                None => Some(values),
            };
            match values {
                None => counts.created += 1,
                Some(values) => {
                    shortcut.iter_mut().try_for_each(Shortcut::flush)?;
                    let written = self.write(target, handle, &finder, values, counts);
                    let noted = written.map(|row| shortcut.iter_mut().zip(&row).for_each(|(own, row)| own.note(row)));
                    self.report((target.index, handle), target.object, noted)?;
                }
            }
            self.import.advance();
            rows += 1;
            if rows % PART == 0 { self.end_part(shortcut.as_mut()) } else { Ok(()) }
        })?;
        self.end_part(shortcut.as_mut())
    }

    /// Keeps the ids that are generated for some rows clear of those that others bring.
    fn pass_given_ids(&self, target: &Target) -> Result<()> {
        let (format, mut highest) = (&target.object.id_format, None);
        for load in self.import.plan.loads.iter().filter(|load| load.object == target.load.object) {
            let Some(column) = fields_of(load, target.object)?.iter().position(|field| *field == ID) else { continue };
            load.each(&mut |_, values| {
                highest = highest.max(format.number(values[column].text()));
                Ok(())
            })?;
        }
        highest.map_or(Ok(()), |number| self.session.pass_id(target.object, &format.id(number)))
    }

    /// Gives the record as it is left, unless the row says nothing new.
    fn write(
        &mut self,
        target: &Target,
        handle: u64,
        finder: &Finder,
        values: Row,
        counts: &mut Counts,
    ) -> Result<Option<Row>> {
        let (session, Target { object, seen, .. }) = (self.session, target);
        let existing = finder.find(session, &values)?;
        let (mut data, mut later) = (JsonMap::new(), JsonMap::new());
        // A lookup that has failed says nothing of the value, and must not erase it.
        let known = target
            .fields
            .iter()
            .zip(&values)
            .enumerate()
            .filter(|(at, _)| !target.load.failed.contains(&(handle, *at)));
        for (_, (&id, value)) in known {
            // An empty cell gave the record its id or its default, so the same row says nothing new of those.
            let is_implied =
                |held: &Value| value.is_null() && (id == ID || object.fields[id].literal_default() == Some(held));
            if existing.as_ref().map_or(!value.is_null(), |row| row[id] != *value && !is_implied(&row[id])) {
                let side = if self.may_come_later(target, id, value)? { &mut later } else { &mut data };
                side.insert(object.fields[id].name.clone(), value.to_json());
            }
        }
        let id = match &existing {
            Some(_) if data.is_empty() && later.is_empty() => None,
            Some(row) => {
                session.rights().permit(Event::Update, seen)?;
                session.update(object, row, &data, Hand::Caller)?;
                Some(row[ID].text().to_owned())
            }
            None => session
                .rights()
                .permit(Event::Create, seen)
                .and_then(|()| session.create(object, &data, Hand::Caller))
                .map(Some)?,
        };
        session.settle()?;
        let left = id.map(|id| session.current(object, &id)).transpose()?;
        match (&existing, &left) {
            (None, _) => counts.created += 1,
            // A label may have named the record that the field held already.
            (Some(row), Some(left)) if !later.is_empty() || left != row => {
                let old = target.fields.iter().chain([&ID]).map(|&field| (&*object.fields[field].name, &row[field]));
                self.overwritten.update(super::fingerprint(old));
                counts.updated += 1;
            }
            _ => counts.unchanged += 1,
        }
        if let Some(key) = left.as_ref().map(|row| (object.id, row[ID].text().to_owned())) {
            self.postponed.extend((!later.is_empty()).then(|| ((target.index, handle), key.clone(), later)));
            self.places.insert(key, (target.index, handle));
        }
        Ok(left)
    }

    /// Whether the value names a record that does not exist yet, of an object that has rows still to come.
    fn may_come_later(&self, target: &Target, field: FieldId, value: &Value) -> Result<bool> {
        let (session, field) = (self.session, &target.object.fields[field]);
        let Some(other) = field.kind.target().map(|other| &session.app().objects[other]) else { return Ok(false) };
        let is_coming = self.import.plan.loads[target.index..].iter().any(|load| load.object == other.name);
        let Some(seen) = session.view().seen(other).filter(|_| is_coming && !field.required) else { return Ok(false) };
        let found = value.ids().into_iter().map(|id| session.seen.identify(seen, id, &mut Notes::default()));
        Ok(found.collect::<Result<Vec<_>>>().map_err(|error| error.at(&field.name))?.contains(&None))
    }

    fn link_postponed(&mut self) -> Result<()> {
        let session = self.session;
        for ((place, key, data), done) in std::mem::take(&mut self.postponed).into_iter().zip(1..) {
            let object = &session.app().objects[key.0];
            if !self.bad.is_listed(place) {
                continue;
            }
            let linked =
                session.current(object, &key.1).and_then(|row| session.update(object, &row, &data, Hand::Caller));
            self.report(place, object, linked.and_then(|()| session.settle()))?;
            self.places.insert(key, place);
            if done % PART == 0 {
                self.end_part(None)?;
            }
        }
        Ok(())
    }

    /// Notes a row's faults, each at its column.
    fn report(&mut self, (index, handle): Place, object: &Object, outcome: Result<()>) -> Result<()> {
        let (loads, app) = (&self.import.plan.loads, self.session.app());
        let error = match outcome {
            Err(error) if !error.is_fatal() => error.at(""),
            other => return other,
        };
        for problem in &error.problems {
            let (load, field) = (&loads[index], object.fields.iter().find(|field| field.name == problem.field));
            // The record that it misses may be in a row that has been reported itself.
            let is_knock_on = field.is_some_and(|field| match field.kind {
                Type::Relation(other)
                    if other != object.id && error.code == Code::Invalid && problem.message.starts_with("No ") =>
                {
                    (0..index).any(|at| loads[at].object == app.objects[other].name && self.bad.has_any_in(at))
                }
                _ => false,
            });
            let message =
                if load.fields.contains(&problem.field) { problem.message.clone() } else { problem.to_string() };
            if !is_knock_on {
                self.bad.add((index, handle), || (load.place(handle, Some(&problem.field)), message));
            }
        }
        Ok(())
    }

    /// Runs the validations of the records that rows have written. Any others' are left to the conclusion.
    fn validate(&mut self) -> Result<()> {
        for (key, place) in std::mem::take(&mut self.places) {
            let object = &self.session.app().objects[key.0];
            let row = self.session.state.lock().touched.get(&key).and_then(|touched| touched.to_validate().cloned());
            for fault in row.map(|row| self.session.faults(object, &row)).transpose()?.into_iter().flatten() {
                self.report(place, object, Err(fault))?;
            }
        }
        Ok(())
    }

    fn end_part(&mut self, shortcut: Option<&mut Shortcut>) -> Result<()> {
        if self.parts.is_none() {
            return Ok(());
        }
        let fresh: Option<Fresh> = shortcut.map(Shortcut::take_fresh).transpose()?;
        self.validate()?;
        match (&mut self.parts, self.bad.is_empty()) {
            (Some(parts), true) => parts.add(self.session, self.session.conclude(Json::Null, 0)?, fresh),
            _ => {
                *self.session.state.lock() = Default::default();
                Ok(())
            }
        }
    }

    fn finish(mut self) -> Result<Body> {
        self.end_part(None)?;
        self.validate()?;
        self.bad.check()?;
        self.parts.map_or_else(|| self.session.conclude(Json::Null, 0), |parts| Ok(parts.finish()))
    }
}
