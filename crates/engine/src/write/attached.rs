//! Where a write to an attached database differs: it makes ids and values itself, and checks references at once.

use docent_model::app::ID;
use docent_model::{Code, Error, FieldId, Object, Problems, Result, Row};
use docent_source::Home;

use super::Session;
use super::undo::Step;

impl Session {
    pub(super) fn insert_outside(&self, object: &Object, row: &Row, given: &[FieldId]) -> Result<String> {
        self.check_row(object, None, row)?;
        let id = self.transaction()?.insert(object, row, given)?;
        self.touch(object, &id, None, |touched| touched.id_was_generated = row[ID].is_null());
        let stored = self.read_back(object, &id, row)?;
        self.record(object, &id, None, Some(&stored)).map(|()| id)
    }

    /// The record as the database has stored it.
    pub(super) fn read_back(&self, object: &Object, id: &str, sent: &Row) -> Result<Row> {
        let gone = || Error::new(Code::Refused, "A trigger or a row policy of the database has taken the record away.");
        let stored = self.desk.get(object, id)?.ok_or_else(gone)?;
        self.touch(object, id, None, |touched| {
            touched.unasked.extend((1..sent.len()).filter(|&f| sent[f] != stored[f]))
        });
        Ok(stored)
    }

    pub(super) fn note_caveats(&self) {
        let Some(Home::Outside(outside)) = self.transaction.as_ref().map(|transaction| transaction.home()) else {
            return;
        };
        let mut state = self.state.lock();
        for caveat in outside.caveats() {
            state.is_final |= caveat.is_final;
            state.notes.add(caveat.text);
        }
    }

    /// A step that the database refuses may be waiting for another, so each is tried until none more can be taken.
    pub(super) fn put_back_outside(&self, steps: &[Step]) -> Result<()> {
        let mut pending: Vec<&Step> = steps.iter().rev().collect();
        pending.sort_by_key(|step| step.effect.position);
        loop {
            let (count, mut problems) = (pending.len(), Problems::default());
            pending.retain(|step| {
                problems.is_enough() || self.nested(|| self.take(step)).map_err(|e| problems.push(e)).is_err()
            });
            if pending.is_empty() || pending.len() == count {
                return problems.check();
            }
        }
    }

    fn take(&self, step @ Step { object, effect, now, then }: &Step) -> Result<()> {
        let (transaction, mut problems) = (self.transaction()?, Problems::default());
        match (now, then) {
            (Some(now), Some(then)) => transaction.update(object, now, then)?,
            (None, Some(then)) => transaction.reinstate(object, std::slice::from_ref(then))?,
            (_, None) => {
                // The database would take what refers to the record along with it.
                self.check_links(step, &mut problems).and_then(|()| problems.check())?;
                let position = now.as_ref().map(|_| transaction.delete(object, &effect.id)).transpose()?;
                self.touch(object, &effect.id, None, |touched| touched.position = position);
            }
        }
        let stored = then.as_ref().map(|then| self.read_back(object, &effect.id, then)).transpose()?;
        self.touch(object, &effect.id, None, |touched| touched.after = stored);
        Ok(())
    }
}
