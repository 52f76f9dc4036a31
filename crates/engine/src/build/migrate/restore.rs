//! The parts of a migration that are about undoing: putting deleted records back, and noting what a change has made.

use std::collections::{HashMap, HashSet};

use docent_model::app::ID;
use docent_model::names::Notes;
use docent_model::query::Select;
use docent_model::text::{counted, list_up_to, token};
use docent_model::{Code, Error, Json, Object, Result, Row, Type};
use docent_source::{Native, Transaction};

use super::{MOST_SHOWN, Migration, every};
use crate::build::Impact;
use crate::change::Renaming;
use crate::import::fields_of;
use crate::write::{Filler, Hand, Session};

pub(super) const PAGE: usize = 2000;

/// Stands for what is stored in a record.
pub(super) fn fingerprint(object: &Object, row: &Row) -> Json {
    crate::write::fingerprint(object.stored(row)).into()
}

impl<'a> Migration<'a> {
    /// For an undo, each record's value from before the change, and what the change made of it.
    pub(super) fn replaced(&self, object: &Object, field: usize) -> Option<&'a HashMap<String, (Json, Json)>> {
        self.blueprint.undoing.as_ref()?.replaced.get(&format!("{}.{}", object.name, object.fields[field].name))
    }

    /// Whether an undo would take away anything but what its change put there.
    pub(super) fn is_later_work(&self, name: &str, id: &str, value: &Json) -> bool {
        self.blueprint
            .undoing
            .as_ref()
            .is_some_and(|archive| archive.added.get(name).and_then(|added| added.get(id)) != Some(value))
    }

    pub(super) fn refuse_later_work(&mut self, name: &str, ids: &[String]) {
        if !ids.is_empty() {
            let (count, ids) =
                (counted(ids.len() as u64, "record"), list_up_to(ids.iter().map(|id| token(id)), MOST_SHOWN));
            let message = format!("It has been written since, in {count}: {ids}. Undo those changes first.");
            self.problems.push(Error::new(Code::Conflict, message).at(name));
        }
    }

    fn new_objects(&self) -> impl Iterator<Item = &'a Object> + use<'a> {
        let blueprint = self.blueprint;
        blueprint.installed.app.objects.iter().filter(|object| blueprint.objects[object.id].from.is_none())
    }

    pub(super) fn is_restored(&self, object: &Object) -> bool {
        self.blueprint.undoing.as_ref().is_some_and(|archive| archive.deleted.contains_key(&object.name))
    }

    pub(super) fn restore_records(&mut self, session: &Session, transaction: &dyn Transaction) -> Result<()> {
        let Some(archive) = &self.blueprint.undoing else { return Ok(()) };
        let mut linked = HashSet::new();
        for (object, (names, rows)) in self.new_objects().filter_map(|o| Some((o, archive.deleted.get(&o.name)?))) {
            let columns: Vec<Option<usize>> =
                object.fields.iter().map(|field| names.iter().position(|name| *name == field.name)).collect();
            let read = |stored: &Vec<Json>| {
                let values = object.fields.iter().zip(&columns).map(|(field, column)| {
                    match (&field.kind, column.map_or(&Json::Null, |c| &stored[c])) {
                        (Type::File, file) => session.value(field, file, Hand::Script),
                        (kind, json) => kind.read(json, &session.app().zone, &mut Notes::default()),
                    }
                });
                let position = Type::Integer.read(&stored[names.len()], &session.app().zone, &mut Notes::default());
                values.chain([position]).collect::<Result<Row>>()
            };
            for page in rows.chunks(PAGE) {
                let page: Vec<Row> = page.iter().map(read).collect::<Result<_>>()?;
                transaction.reinstate(object, &page)?;
                let last = page.iter().map(|row| row[ID].text()).max_by_key(|id| object.id_format.number(id));
                session.pass_id(object, last.unwrap_or_default())?;
                for (row, (id, field)) in
                    page.iter().flat_map(|row| object.fields.iter().enumerate().map(move |field| (row, field)))
                {
                    session.pass_number(object, id, row[id].text())?;
                    linked.extend(
                        field
                            .kind
                            .target()
                            .into_iter()
                            .flat_map(|target| row[id].ids().into_iter().map(move |id| (target, id.to_owned()))),
                    );
                }
            }
            let message = format!("It gets its {} back.", counted(rows.len() as u64, "record"));
            self.impacts.push(Impact { kept: rows.len() as u64, ..Impact::new(&object.name, None, message) });
        }
        for (target, id) in linked {
            let target = &session.app().objects[target];
            if !self.problems.is_enough() && session.desk.get(target, &id)?.is_none() {
                let message = format!(
                    "Records would refer to the {} {}, which has been deleted since.",
                    target.noun(),
                    token(&id)
                );
                self.problems.push(Error::new(Code::Conflict, message));
            }
        }
        Ok(())
    }

    /// Fills an import's new objects. Its plan has checked their keys and relations, and they have no other rules.
    pub(super) fn load_records(&mut self, session: &Session, native: &dyn Native) -> Result<()> {
        let Some(import) = &self.blueprint.import else { return Ok(()) };
        for load in import.plan.loads.iter().filter(|load| load.is_new) {
            let object = session.app().object(&load.object, &mut Notes::default())?;
            let (fields, mut filler) = (fields_of(load, object)?, Filler::new(native, object));
            self.archivist.turn_to(None, Some(object.name.clone()))?;
            load.each(&mut |_, values| {
                let row = filler.row(&fields, values)?;
                self.archivist.value(row[ID].text(), Json::Null, fingerprint(object, &row))?;
                import.advance();
                filler.add(row)
            })?;
            filler.flush()?;
        }
        Ok(())
    }

    /// Keeps what tells the records that this change has made from any that are written later.
    pub(super) fn note_new_records(&mut self, session: &Session) -> Result<()> {
        let has_seed = |object: &Object| {
            self.blueprint
                .seed
                .keys()
                .any(|name| session.app().object(name, &mut Notes::default()).is_ok_and(|o| o.id == object.id))
        };
        for object in
            self.new_objects().filter(|object| has_seed(object) || self.is_restored(object)).collect::<Vec<_>>()
        {
            self.archivist.turn_to(None, Some(object.name.clone()))?;
            session.desk.each(Select::records(every(object), 0), |row| {
                self.archivist.value(row[ID].text(), Json::Null, fingerprint(object, &row))
            })?;
        }
        Ok(())
    }

    /// What becomes of each name, and for an undo, of the names that its change had deleted.
    pub(super) fn renaming(&self) -> Renaming {
        let (old, new, mut renaming) = (self.before.app(), &self.blueprint.installed.app, Renaming::default());
        let deleted = |name: &str| format!("{name} (deleted {})", self.archivist.mark);
        let is_undo = self.blueprint.undoing.is_some();
        for was in &old.objects {
            let Some((object, _)) = self.kept().find(|(_, from)| *from == was.id) else {
                renaming.objects.insert(was.name.clone(), deleted(&was.name));
                continue;
            };
            let lineage = &self.blueprint.objects[object.id].fields;
            let going = was.fields.iter().enumerate().map(|(id, field)| {
                let kept =
                    lineage.iter().position(|(from, _)| *from == Some(id)).map(|now| object.fields[now].name.clone());
                (field.name.clone(), kept.unwrap_or_else(|| deleted(&field.name)))
            });
            let coming = object.fields.iter().zip(lineage).filter(|(_, (from, _))| from.is_none());
            let coming = coming.filter(|_| is_undo).map(|(field, _)| (deleted(&field.name), field.name.clone()));
            let fields: HashMap<_, _> = going.chain(coming).filter(|(was, is)| was != is).collect();
            renaming.fields.extend((!fields.is_empty()).then(|| (was.name.clone(), fields)));
            renaming.objects.extend((was.name != object.name).then(|| (was.name.clone(), object.name.clone())));
        }
        let back = self.new_objects().filter(|_| is_undo).map(|object| (deleted(&object.name), object.name.clone()));
        renaming.objects.extend(back);
        renaming.founds = (old.version == 0 && new.version != 0 && !is_undo).then_some(0);
        renaming
    }
}
