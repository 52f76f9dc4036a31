//! Making a change in parts, where it has too many effects to hold, and taking such a change back.

use std::sync::Arc;

use docent_model::app::ID;
use docent_model::definition::Event;
use docent_model::text::{bare, token};
use docent_model::{Code, Error, Json, Problems, Result, Value};
use jiff::Timestamp;

use super::{Session, fingerprint};
use crate::change::{Body, Effect, Fresh, Overflow, Overflowed, Part, Undo};

/// How many effects the change itself holds.
pub(super) const MOST_KEPT: usize = 20;

/// The body of a change that is made in parts. Only an admin makes one, so it needs no rights listed.
pub(super) struct Parts {
    body: Body,
    overflow: Overflow,
}

impl Parts {
    pub fn new(until: Timestamp) -> Result<Self> {
        Ok(Self { body: Body::default(), overflow: Overflow::new(until)? })
    }

    pub fn has_enough_effects(&self) -> bool {
        self.body.effects.len() >= MOST_KEPT
    }

    pub fn add(&mut self, session: &Session, mut part: Body, mut fresh: Option<Fresh>) -> Result<()> {
        let body = &mut self.body;
        body.effects.extend(part.effects.iter().take(MOST_KEPT.saturating_sub(body.effects.len())).cloned());
        body.holds.append(&mut part.holds);
        body.leave_to_admins();
        body.notes.append(part.notes);
        body.clock = part.clock;
        body.undo = if part.undo == Undo::Restore { body.undo } else { Undo::None };
        if let Some(Fresh { model, fingerprints }) = &mut fresh {
            // A part has one entry for each record, so one that was created and then written counts as created so.
            let object = session.object_now(&model.object)?;
            let is_fresh = |effect: &mut Effect| effect.object == object.name && fingerprints.contains_key(&effect.id);
            for Effect { id, .. } in part.effects.extract_if(.., is_fresh).collect::<Vec<_>>() {
                match session.desk.get(object, &id)? {
                    Some(row) => fingerprints.insert(id, fingerprint(object.stored(&row))),
                    None => fingerprints.shift_remove(&id),
                };
            }
        }
        self.overflow.add(session.transaction()?.native()?.ledger(), &Part { effects: part.effects, fresh })
    }

    pub fn finish(self) -> Body {
        Body { overflow: Some(self.overflow).filter(|overflow| overflow.records > 0), ..self.body }
    }
}

impl Session {
    pub fn restore_overflow(self: &Arc<Self>, change: &Overflowed, until: Timestamp) -> Result<Body> {
        let mut parts = Parts::new(until)?;
        for number in (0..change.overflow.parts).rev() {
            let Part { mut effects, fresh } = change.part(self.transaction()?.native()?.ledger(), number)?;
            effects.extend(fresh.map(|fresh| self.effects_of(fresh)).transpose()?.into_iter().flatten());
            parts.add(self, self.restore(&effects, &[])?, None)?;
        }
        Ok(parts.finish())
    }

    /// The effects that created these records, each of which must still be as it was then.
    fn effects_of(&self, Fresh { model, fingerprints }: Fresh) -> Result<Vec<Effect>> {
        let (object, mut effects, mut problems) = (self.object_now(&model.object)?, Vec::new(), Problems::default());
        let field = |(name, then): (&String, &Json)| {
            let gone = || Error::new(Code::Conflict, format!("{}.{} has been deleted since.", object.name, bare(then)));
            Ok((object.fields.iter().position(|field| field.name == *name).ok_or_else(gone)?, bare(then)))
        };
        let fields = model.after.iter().flatten().map(field).collect::<Result<Vec<_>>>()?;
        for (id, left) in fingerprints {
            match self.desk.get(object, &id)? {
                _ if problems.is_enough() => break,
                Some(row) if fingerprint(fields.iter().map(|(field, then)| (&**then, &row[*field]))) == left => {
                    let values = fields.iter().filter(|(field, _)| *field != ID && row[*field] != Value::Null);
                    let after = values.map(|(field, _)| (object.fields[*field].name.clone(), row[*field].to_json()));
                    let (object, after) = (object.name.clone(), Some(after.collect()));
                    effects.push(Effect { op: Event::Create, object, id, after, ..Effect::default() });
                }
                Some(row) => problems.push(self.refusal(Code::Conflict, object, &row, "It has been changed since.")),
                None => {
                    let message = format!("{} {} has been deleted since.", object.title, token(&id));
                    problems.push(Error::new(Code::Conflict, message));
                }
            }
        }
        problems.finish(Ok(effects))
    }
}
