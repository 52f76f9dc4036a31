//! Taking an app's records from one definition to the next, inside one transaction.
//!
//! The values that need a look are read first. Then the tables take their new shape, those values are carried over,
//! derived values are computed afresh, and the new keys are checked. No hook runs.

mod restore;
mod survey;

use std::collections::HashMap;
use std::sync::Arc;

use docent_model::app::{Derived, ID};
use docent_model::definition::Event;
use docent_model::evolve::{self, Reshape};
use docent_model::expr::{Expr, Path};
use docent_model::query::{Columns, Select, Selection};
use docent_model::text::{bare, counted, list_up_to, token};
use docent_model::{Code, Error, Field, FieldId, Object, ObjectId, Problems, Result, Row, Type, Value};
use docent_source::Transaction;
use jiff::Timestamp;
use serde_json::json;

use super::archive::Archivist;
use super::convert::{Carried, Converter};
use super::impact::{Tally, keep};
use super::{Blueprint, Impact};
use crate::access::{Access, members};
use crate::change::{Body, Undo};
use crate::read::Desk;
use crate::write::{Hand, Session};

const MOST_SHOWN: usize = 10;
const WAYS_ON: &str = "Correct those records, or give the field a migrate with any of: map ({old: new}), convert (true \
                       takes the nearest value), fill (a value for them)";

/// A field of a kept object whose values are looked at one by one.
struct Review {
    object: ObjectId,
    field: FieldId,
    was: Type,
    /// Each record's id and old value.
    values: Vec<Row>,
}

struct Migration<'a> {
    blueprint: &'a Blueprint,
    before: Desk,
    archivist: Archivist<'a>,
    reviews: Vec<Review>,
    /// The derived fields that are computed afresh, with the values that they had.
    recomputed: Vec<Review>,
    /// The fields whose values are new, or may be.
    changed: Vec<(ObjectId, FieldId)>,
    impacts: Vec<Impact>,
    problems: Problems,
}

impl Blueprint {
    /// What it replaces is kept `until` then.
    pub fn apply(&self, access: &Access, transaction: &Arc<dyn Transaction>, until: Timestamp) -> Result<Body> {
        transaction.limit_queries(std::time::Duration::MAX)?;
        let (new, before) = (&self.installed.app, Desk::new(access.clone(), Arc::clone(transaction) as _));
        let (ledger, (reviews, recomputed, changed, impacts, problems)) =
            (transaction.native()?.ledger(), Default::default());
        let archivist = Archivist::new(ledger, until, self.undoing.as_ref())?;
        let mut migration =
            Migration { blueprint: self, before, archivist, reviews, recomputed, changed, impacts, problems };
        let attachments = [&access.installed, &self.installed].map(|installed| installed.attachment.as_ref());
        if attachments == [None, None] {
            migration.run(access, transaction)?;
        }
        crate::automation::carry(ledger, new, &self.edits)?;
        match new.version {
            0 => ledger.remove_app(&new.name).and_then(|()| ledger.release_files(&new.name, until))?,
            _ => ledger.put_app(
                new,
                &self.installed.definition,
                attachments[1].map(|own| json!(own).to_string()).as_deref(),
            )?,
        }
        let mut body = Body {
            effects: self.effects(),
            renaming: migration.renaming(),
            data: migration.impacts,
            ..Body::default()
        };
        for step in members::carry(ledger, new, &self.edits)?.iter().chain(&self.returning) {
            body.effects.extend(step.apply(ledger, new, &mut body.notes)?);
        }
        if attachments[0].is_some() && body.effects.iter().any(|effect| effect.op == Event::Delete) {
            body.notes.add("The database itself stays as it is.".to_owned());
        }
        // Only a person attaches, so no undo may.
        if attachments[0] != attachments[1] {
            return Ok(Body { undo: Undo::None, ..body });
        }
        let before = evolve::leading_back(&access.installed.document()?, &self.edits);
        body.archive = Some(migration.archivist.finish(before, self.installed.document()?, new.version)?);
        Ok(body)
    }
}

fn every(object: &Object) -> Selection {
    Selection::new(object, None)
}

fn having(object: &Object, field: FieldId) -> Selection {
    Selection::new(object, Expr::is_empty(Path::to(object, field)).negated())
}

fn columns(object: &Object, fields: impl IntoIterator<Item = FieldId>) -> Select {
    let paths = fields.into_iter().map(|field| Path::to(object, field)).collect();
    Select { columns: Columns::These(paths), ..Select::records(every(object), 0) }
}

fn place(object: &Object, field: &Field) -> String {
    format!(
        "objects.{}.{}.{}",
        object.name,
        if field.kind.target().is_some() { "relations" } else { "properties" },
        field.name
    )
}

impl<'a> Migration<'a> {
    fn run(&mut self, access: &Access, transaction: &Arc<dyn Transaction>) -> Result<()> {
        let Blueprint { installed, seed, .. } = self.blueprint;
        let reshape = Reshape {
            old: Arc::clone(&access.installed.app),
            new: Arc::clone(&installed.app),
            objects: self.survey()?,
        };
        self.problems.check()?;

        let reshaped = transaction.native()?.reshape(&reshape)?;
        let session = Session::for_seeding(access.as_app(installed), Arc::clone(&reshaped));
        session.seed(seed)?;
        self.load_records(&session, reshaped.native()?)?;
        self.restore_records(&session, &*reshaped)?;
        self.carry_over(&session, &*reshaped)?;
        self.problems.check()?;
        self.derive(&session, &*reshaped, &reshape)?;
        self.check_rules(&session.desk)?;
        self.problems.check()?;
        reshaped.native()?.finish_reshape(&reshape)?;
        self.note_new_records(&session)?;
        let started = |count: usize| format!("It starts with {}.", counted(count as u64, "record"));
        self.impacts.extend(seed.iter().map(|(object, records)| Impact::new(object, None, started(records.len()))));
        Ok(())
    }

    /// Each new object whose records are kept, with its old self.
    fn kept(&self) -> impl Iterator<Item = (&'a Object, ObjectId)> + use<'a> {
        let blueprint = self.blueprint;
        blueprint
            .installed
            .app
            .objects
            .iter()
            .zip(&blueprint.objects)
            .filter_map(|(object, lineage)| Some((object, lineage.from?)))
    }

    fn carry_over(&mut self, session: &Session, transaction: &dyn Transaction) -> Result<()> {
        for (object, from) in self.kept() {
            if object.id_format != self.before.app().objects[from].id_format {
                session.desk.each(columns(object, [ID]), |row| session.pass_id(object, row[0].text()))?;
            }
        }
        for review in std::mem::take(&mut self.reviews) {
            let object = &session.app().objects[review.object];
            let done = self.review(session, transaction, object, &review);
            self.problems.keep(&place(object, &object.fields[review.field]), done);
        }
        Ok(())
    }

    fn review(
        &mut self,
        session: &Session,
        transaction: &dyn Transaction,
        object: &Object,
        review: &Review,
    ) -> Result<()> {
        let (field, (from, migrate)) =
            (&object.fields[review.field], &self.blueprint.objects[object.id].fields[review.field]);
        let converter = Converter::new(session, &review.was, field, migrate)?;
        review
            .values
            .iter()
            .filter_map(|row| row.get(1))
            .try_for_each(|value| session.pass_number(object, review.field, value.text()))?;
        let (mut tally, mut misfits) = (Tally::default(), Vec::new());
        let mut looked_up: HashMap<String, Carried> = HashMap::new();
        let mut old_values = review.values.iter();
        let was = self.blueprint.objects[object.id].from.map(|was| &self.before.app().objects[was]).zip(*from);
        let is_stored = was.is_some_and(|(was, from)| was.fields[from].derived.is_none());
        let (name, replaced, mut later) =
            (format!("{}.{}", object.name, field.name), self.replaced(object, review.field), Vec::new());
        self.archivist
            .turn_to(was.map(|(was, from)| format!("{}.{}", was.name, was.fields[from].name)), Some(name.clone()))?;
        session.desk.each(Select::records(every(object), 0), |before| {
            let (id, old) = (before[ID].text(), old_values.next().and_then(|row| row.get(1)).unwrap_or(&Value::Null));
            // A value that has been written since is converted like any other, unless that would lose the earlier one.
            let restored = replaced.and_then(|replaced| replaced.get(id)).filter(|(earlier, left)| {
                let is_as_left = !is_stored || old.to_json() == *left;
                later.extend((!is_as_left && bare(earlier) != bare(left)).then(|| id.to_owned()));
                is_as_left
            });
            let first = match (old.is_null() && migrate.fill.is_null() && restored.is_none(), &field.default) {
                (true, Some(default)) if from.is_none() => {
                    session.computed(field, default.eval(&session.desk.on(object, &before))?)?
                }
                (true, _) => session.number_for(object, review.field, &before)?,
                _ => Value::Null,
            };
            let carried = match looked_up.get(old.text()) {
                _ if let Some((earlier, _)) = restored => {
                    Carried::restoring(old, session.value(field, earlier, Hand::Script))?
                }
                _ if !first.is_null() => field
                    .check(&first)
                    .map_or_else(|error| Carried::Misfit(error.message.clone()), |()| Carried::Filled(first)),
                Some(known) => known.clone(),
                None => converter.carry(old)?,
            };
            if field.kind.target().is_some() && !old.text().is_empty() && restored.is_none() {
                looked_up.insert(old.text().to_owned(), carried.clone());
            }
            let mut after = before.clone();
            match &carried {
                Carried::Kept(value) => tally.kept += u64::from(!value.is_null()),
                Carried::Filled(value) => tally.fill(id, (value, &field.kind)),
                Carried::Altered(value) => tally.alter(id, (old, &review.was), (value, &field.kind)),
                Carried::Misfit(why) => {
                    misfits.push(format!("{} {} ({})", token(id), old.show(&review.was, 60), why.trim_end_matches('.')))
                }
            }
            if let Carried::Kept(value) | Carried::Filled(value) | Carried::Altered(value) = carried {
                if let Some([old, new]) = Some([old.to_json(), value.to_json()]).filter(|[old, new]| old != new) {
                    self.archivist.value(id, old, new)?;
                }
                after[review.field] = value;
            }
            if misfits.is_empty() { transaction.update(object, &before, &after) } else { Ok(()) }
        })?;
        self.refuse_later_work(&name, &later);
        if !misfits.is_empty() {
            let these =
                if misfits.len() == 1 { "this 1 does".to_owned() } else { format!("these {} do", misfits.len()) };
            let (misfits, or_clear) =
                (list_up_to(misfits, MOST_SHOWN), if field.required { "" } else { ", clear (true empties them)" });
            let message = format!("{} value; {these} not fit: {misfits}. {WAYS_ON}{or_clear}.", keep(tally.kept));
            return Err(Error::new(Code::DataLoss, message));
        }
        self.impacts.push(tally.carried(&object.name, &field.name));
        Ok(())
    }

    fn derive(&mut self, session: &Session, transaction: &dyn Transaction, reshape: &Reshape) -> Result<()> {
        let app = session.app();
        let is_due = |(object, id): &&(ObjectId, FieldId)| match &reshape.objects[*object] {
            Some(kept) => kept.rewritten.contains(id),
            None => self.is_restored(&app.objects[*object]),
        };
        for &(object, id) in app.derived.iter().filter(is_due).collect::<Vec<_>>() {
            let (object, field, mut misfits) = (&app.objects[object], &app.objects[object].fields[id], Vec::new());
            let review = self.recomputed.iter().find(|review| (review.object, review.field) == (object.id, id));
            let mut old_values =
                review.into_iter().flat_map(|review| review.values.iter().map(|row| (&row[1], &review.was)));
            let mut tally = Tally::default();
            session.desk.each(Select::records(every(object), 0), |before| {
                let value = match &field.derived {
                    Some(Derived::Rollup { children, metric, filter }) => {
                        let children = &object.children[*children];
                        let records = Selection::by(&app.objects[children.object], children.link, before[ID].text());
                        session.desk.measure(&filter.iter().cloned().fold(records, Selection::and), *metric)
                    }
                    Some(Derived::Formula { expr, .. }) => expr.eval(&session.desk.on(object, &before)),
                    None => Ok(Value::Null),
                };
                let mut after = before.clone();
                match value
                    .and_then(|value| session.computed(field, value))
                    .and_then(|value| field.check(&value).map(|()| value))
                {
                    Ok(value) => after[id] = value,
                    Err(error) if error.is_fatal() => return Err(error),
                    Err(error) => {
                        misfits.push(format!("{} ({})", token(before[ID].text()), error.message.trim_end_matches('.')))
                    }
                }
                if let Some(old) = old_values.next() {
                    tally.compare(before[ID].text(), old, (&after[id], &field.kind));
                }
                transaction.update(object, &before, &after)
            })?;
            self.impacts.extend(tally.has_changes().then(|| tally.carried(&object.name, &field.name)));
            if !misfits.is_empty() {
                let message = format!(
                    "It cannot be computed for {}: {}.",
                    counted(misfits.len() as u64, "record"),
                    list_up_to(misfits, MOST_SHOWN)
                );
                self.problems.push(Error::new(Code::DataLoss, message).at(&place(object, field)));
            }
        }
        Ok(())
    }

    /// Records that break a new key stop the change. Those that break a new validation are pointed out.
    fn check_rules(&mut self, after: &Desk) -> Result<()> {
        for (object, from) in self.kept() {
            let (was, lineage) = (&self.before.app().objects[from], &self.blueprint.objects[object.id].fields);
            let is_changed = |field: FieldId| self.changed.contains(&(object.id, field));
            for key in &object.unique {
                let old_key: Option<Vec<FieldId>> =
                    key.iter().map(|&field| lineage[field].0.filter(|_| !is_changed(field))).collect();
                let is_empty = |&field: &FieldId| {
                    lineage[field].0.is_none() && after.rows(having(object, field), 1).is_ok_and(|rows| rows.is_empty())
                };
                if !old_key.is_some_and(|old_key| was.unique.contains(&old_key)) && !key.iter().any(is_empty) {
                    self.problems.keep(&format!("objects.{}", object.name), check_unique(after, object, key));
                }
            }
            let has_new_rules = self.blueprint.edits.iter().any(|edit| {
                edit.id == object.name && edit.after.as_ref().is_some_and(|keys| keys.contains_key("validations"))
            });
            let reads_changed = |check: &Expr| {
                check.paths().iter().flat_map(|path| &path.steps).any(|step| self.changed.contains(step))
            };
            for rule in object.validations.iter().filter(|rule| has_new_rules || reads_changed(&rule.check)) {
                let holds = Expr::compare(
                    docent_model::expr::Comparison::Eq,
                    rule.check.filled(&after.subject(None))?,
                    Expr::Literal(Value::Boolean(true)),
                );
                let breaking = Selection::new(object, holds.negated());
                if let count @ 1.. = after.count(&breaking)? {
                    let ids: Vec<String> = after
                        .rows(breaking, MOST_SHOWN)?
                        .iter()
                        .map(|row| token(row[ID].text()).into_owned())
                        .collect();
                    let (records, ids) = (counted(count, "record"), ids.join(", "));
                    let message = format!(
                        "A rule is broken by {records}, such as {ids}. Each must be put right when it next changes: {}",
                        rule.reason
                    );
                    self.impacts.push(Impact::new(&object.name, None, message));
                }
            }
        }
        Ok(())
    }
}

fn check_unique(desk: &Desk, object: &Object, key: &[FieldId]) -> Result<()> {
    let (mut first_with, mut clashes) = (HashMap::new(), Vec::new());
    desk.each(columns(object, [ID].iter().chain(key).copied()), |mut row| {
        let id = row.remove(0);
        if !row.iter().any(Value::is_null) {
            let first = first_with
                .entry(row.iter().map(Value::to_string).collect::<Vec<_>>().join("\0"))
                .or_insert_with(|| id.clone());
            clashes.extend((*first != id).then(|| format!("{} and {}", token(first.text()), token(id.text()))));
        }
        Ok(())
    })?;
    let names: Vec<&str> = key.iter().map(|&field| object.fields[field].name.as_str()).collect();
    let message = format!(
        "Records have the same {}: {}. Make them differ first.",
        names.join(" and "),
        list_up_to(&clashes, MOST_SHOWN)
    );
    if clashes.is_empty() { Ok(()) } else { Err(Error::new(Code::DataLoss, message)) }
}
