//! What a migration reads while the tables still have their old shape.

use std::sync::Arc;

use docent_model::app::ID;
use docent_model::definition::Migrate;
use docent_model::evolve::{Evolution, Kept};
use docent_model::query::{Columns, Select};
use docent_model::{Code, Error, FieldId, Json, Object, Result, Type, Value};

use super::restore::{PAGE, fingerprint};
use super::{Migration, Review, columns, every, having, place};
use crate::build::impact::{Impact, Tally, keep};

impl Migration<'_> {
    /// How each new object follows from an old one, if it does.
    pub(super) fn survey(&mut self) -> Result<Vec<Option<Kept>>> {
        let (old, new) = (Arc::clone(&self.before.access.installed.app), &self.blueprint.installed.app);
        let mut plans: Vec<Option<Kept>> = new.objects.iter().map(|_| None).collect();
        for was in &old.objects {
            match self.kept().find(|(_, from)| *from == was.id) {
                Some((object, _)) => plans[object.id] = Some(self.survey_object(was, object)?),
                None => self.drop_object(was)?,
            }
        }
        for &(object, field) in &new.derived {
            let (Some(kept), now) = (&mut plans[object], &new.objects[object].fields[field]) else { continue };
            let inputs = now.derived.iter().flat_map(|derived| derived.inputs(&new.objects[object]));
            let is_same = kept.fields[field].is_some_and(|was| old.objects[kept.from].fields[was].source == now.source);
            if !is_same || old.zone != new.zone || inputs.into_iter().any(|input| self.changed.contains(&input)) {
                kept.rewritten.push(field);
                self.changed.push((object, field));
                let (was, from) = (&old.objects[kept.from], self.blueprint.objects[object].fields[field].0);
                if from.is_some_and(|from| was.fields[from].derived.is_some()) {
                    self.recomputed.push(self.read_for_review((was, from), (&new.objects[object], field))?);
                }
            }
        }
        Ok(plans)
    }

    fn read_for_review(
        &self,
        (was, from): (&Object, Option<FieldId>),
        (object, field): (&Object, FieldId),
    ) -> Result<Review> {
        let mut values = Vec::new();
        self.before.each(columns(was, [ID].into_iter().chain(from)), |row| {
            values.push(row);
            Ok(())
        })?;
        let was = from.map_or(&object.fields[field].kind, |from| &was.fields[from].kind).clone();
        Ok(Review { object: object.id, field, was, values })
    }

    fn drop_object(&mut self, was: &Object) -> Result<()> {
        let (mut tally, mut later, mut rows) = (Tally::default(), Vec::new(), Vec::new());
        let (before, names) = (self.before.clone(), || was.fields.iter().map(|field| field.name.clone()).collect());
        before.each(Select { columns: Columns::Placed, ..Select::records(every(was), 0) }, |row| {
            tally.remove(&row[..was.fields.len()]);
            if self.blueprint.undoing.is_some()
                && self.is_later_work(&was.name, row[ID].text(), &fingerprint(was, &row))
            {
                later.push(row[ID].text().to_owned());
            }
            rows.push(row.iter().map(Value::to_json).collect());
            if rows.len() < PAGE {
                Ok(())
            } else {
                self.archivist.records(&was.name, names(), std::mem::take(&mut rows))
            }
        })?;
        self.archivist.records(&was.name, names(), rows)?;
        self.refuse_later_work(&was.name, &later);
        self.lose(tally.dropped(&was.name, None));
        Ok(())
    }

    /// With `stays`, the field goes on as a computed one.
    fn dropping_field(&mut self, was: &Object, id: FieldId, stays: bool) -> Result<Impact> {
        let (field, mut tally, mut later) = (&was.fields[id], Tally::default(), Vec::new());
        let (before, name) = (self.before.clone(), format!("{}.{}", was.name, field.name));
        // An undo would give a record with no value a default or a computed one, so there its lack is kept too.
        let from = if stays || field.default.is_some() { every(was) } else { having(was, id) };
        if field.derived.is_none() {
            self.archivist.turn_to(Some(name.clone()), None)?;
            before.each(Select { from, ..columns(was, [ID, id]) }, |row| {
                let (id, value) = (row[0].text(), &row[1]);
                if !(value.is_null() || field.kind.target().is_some() && value.ids().is_empty()) {
                    tally.alter(id, (value, &field.kind), (&Value::Null, &field.kind));
                    let is_own = !stays && field.literal_default() != Some(value);
                    later.extend((is_own && self.is_later_work(&name, id, &value.to_json())).then(|| id.to_owned()));
                }
                self.archivist.value(id, value.to_json(), Json::Null)
            })?;
        }
        self.refuse_later_work(&name, &later);
        Ok(tally.dropped(&was.name, Some(&field.name)))
    }

    fn lose(&mut self, impact: Impact) {
        let name = impact.name();
        if impact.lost > 0 && !self.blueprint.may_drop.allows(&name) {
            let way_on =
                format!("Keep it, give its new name a renamedFrom, or agree to the loss with dropData: [\"{name}\"].");
            self.problems.push(
                Error::new(Code::DataLoss, format!("The definition leaves this out. {} {way_on}", impact.message))
                    .at(&name),
            );
        }
        self.impacts.push(impact);
    }

    fn survey_object(&mut self, was: &Object, object: &Object) -> Result<Kept> {
        let lineage = &self.blueprint.objects[object.id].fields;
        let mut kept = Kept {
            from: was.id,
            fields: vec![None; object.fields.len()],
            defaulted: Vec::new(),
            rewritten: Vec::new(),
        };
        if was.name != object.name {
            let count = self.before.count(&every(was))?;
            self.impacts.push(Impact {
                kept: count,
                ..Impact::new(&object.name, None, format!("{} id and values.", keep(count)))
            });
        }
        for gone in (0..was.fields.len()).filter(|id| !lineage.iter().any(|(from, _)| *from == Some(*id))) {
            self.dropping_field(was, gone, false).map(|impact| self.lose(impact))?;
        }
        for (id, (field, (from, migrate))) in object.fields.iter().zip(lineage).enumerate() {
            let is_reviewed = match from {
                Some(from) => self.survey_kept_field((was, *from), (object, id), migrate, &mut kept)?,
                None => self.survey_new_field((object, id), migrate, &mut kept),
            };
            if let Some(from) = from.filter(|from| !is_reviewed && was.fields[*from].name != field.name) {
                let count = self.before.count(&having(was, from))?;
                self.impacts.push(Impact::keeping(&object.name, &field.name, count));
            }
            if is_reviewed {
                self.reviews.push(self.read_for_review((was, *from), (object, id))?);
                kept.rewritten.push(id);
            }
            if is_reviewed || from.is_none() {
                self.changed.push((object.id, id));
            }
        }
        Ok(kept)
    }

    /// Whether its values must be looked at.
    fn survey_kept_field(
        &mut self,
        (was, from): (&Object, FieldId),
        (object, id): (&Object, FieldId),
        migrate: &Migrate,
        kept: &mut Kept,
    ) -> Result<bool> {
        let (old, new) = (&was.fields[from], &object.fields[id]);
        let is_same_type = Evolution::is_same_type(&self.blueprint.objects, &old.kind, &new.kind);
        let is_plain_text = |kind: &Type| kind.is_free_text() || matches!(kind, Type::Choice(_));
        kept.fields[id] = (is_same_type || is_plain_text(&old.kind) && is_plain_text(&new.kind)).then_some(from);
        if new.derived.is_some() {
            let impact = self.dropping_field(was, from, true)?;
            if impact.lost > 0 && !migrate.clear && self.blueprint.undoing.is_none() {
                let message = format!(
                    "Computing it replaces what is stored. {} To agree, give it migrate: {{\"clear\":true}}.",
                    impact.message
                );
                self.problems.push(Error::new(Code::DataLoss, message).at(&place(object, new)));
            }
            self.impacts.extend(Some(impact).filter(|impact| impact.lost > 0));
            let has_new_limits = (&old.min, &old.max, old.required, old.max_length)
                != (&new.min, &new.max, new.required, new.max_length);
            kept.fields[id] = kept.fields[id].filter(|_| is_same_type && !has_new_limits);
            return Ok(false);
        }
        let is_tighter = new.required && !old.required
            || !new.min.is_null() && new.min != old.min
            || !new.max.is_null() && new.max != old.max
            || new.max_length.is_some_and(|most| old.max_length.is_none_or(|was| most < was))
            || new.max_size < old.max_size;
        let is_reviewed = !is_same_type
            || is_tighter
            || self.replaced(object, id).is_some()
            || !migrate.map.is_empty()
            || !migrate.fill.is_null()
            || new.numbering.is_some() && old.numbering.is_none();
        Ok(is_reviewed)
    }

    /// A plain default costs nothing however many records there are; any other first value is written to each.
    fn survey_new_field(&mut self, (object, id): (&Object, FieldId), migrate: &Migrate, kept: &mut Kept) -> bool {
        let field = &object.fields[id];
        let default = field
            .literal_default()
            .filter(|value| !matches!(field.kind, Type::Relation(_)) && field.check(value).is_ok());
        let message = match default {
            _ if field.derived.is_some() => "It is computed for every record.".to_owned(),
            _ if !migrate.fill.is_null() || field.numbering.is_some() || self.replaced(object, id).is_some() => {
                return true;
            }
            Some(value) => {
                kept.defaulted.push(id);
                format!("Every existing record gets {}.", value.show(&field.kind, 60))
            }
            None if field.required || field.default.is_some() => return true,
            None => "Existing records have no value for it.".to_owned(),
        };
        self.impacts.push(Impact::new(&object.name, Some(&field.name), message));
        false
    }
}
