//! What a committed change sets off. It runs in that change's transaction, so nothing is lost and nothing fires twice.

use docent_model::app::ID;
use docent_model::definition::Event;
use docent_model::names::Notes;
use docent_model::routine::{Deed, Kind, Routine, Trigger};
use docent_model::{App, Json, JsonMap, Object, Result, Row, Value};
use docent_source::RunQuery;
use serde_json::json;

use super::office::{MOST_OPEN, Office};
use super::run::{OPEN, Run, Status, query};
use crate::change::{Change, Effect};
use crate::read::Desk;

const MOST_EFFECTS_SENT: usize = 200;

impl Office<'_> {
    /// `desk` has the app's own rights.
    pub fn follow(&self, desk: &Desk, change: &Change) -> Result<()> {
        let body = &change.body;
        let effects: Vec<&Effect> = body.effects.iter().filter(|effect| effect.is_about_record()).collect();
        if effects.is_empty() || body.changes_app() {
            return Ok(());
        }
        self.announce("change", || {
            let shown: Json = effects.iter().take(MOST_EFFECTS_SENT).map(|effect| effect.to_json()).collect();
            let total = body.overflow.as_ref().map_or(effects.len() as u64, |overflow| overflow.records);
            json!({"change": change.name(), "user": change.user, "tool": body.tool, "effects": shown, "totalEffects": total})
        })?;
        // Else a workflow would do again at once what a person has just undone. An import is no news.
        let is_news = body.undoes.is_none() && body.import.is_none();
        for routine in &desk.app().routines {
            let Some(object) = routine.object.map(|object| &desk.app().objects[object]) else { continue };
            let own = || effects.iter().copied().filter(|effect| effect.object == object.name);
            if routine.steps.iter().any(|step| matches!(step.deed, Deed::Wait { until: Some(_), .. })) {
                own().try_for_each(|effect| self.nudge_runs(routine, &effect.id))?;
            }
            if is_news && routine.is_enabled {
                self.fire(desk, (routine, object), own(), change)?;
            }
        }
        Ok(())
    }

    fn nudge_runs(&self, routine: &Routine, record: &str) -> Result<()> {
        let open = RunQuery { record: Some(record), ..query(self.app, &routine.name, OPEN) };
        Run::find(self.ledger, &open, MOST_OPEN as usize)?.into_iter().try_for_each(|mut run| {
            run.nudge();
            run.save(self.ledger)
        })
    }

    fn fire<'e>(
        &self,
        desk: &Desk,
        (routine, object): (&Routine, &Object),
        effects: impl Iterator<Item = &'e Effect>,
        change: &Change,
    ) -> Result<()> {
        let model = || {
            let mut model = Run::new(self.app, &routine.name, change.name());
            model.state.chain = change.body.cause.as_ref().map(|cause| cause.chain.clone()).unwrap_or_default();
            model.state.is_conditional = routine.kind == Kind::Watcher;
            model
        };
        let mut subjects = Vec::new();
        for effect in effects {
            match is_fired_by(desk, routine, object, effect) {
                Ok(false) => {}
                Ok(true) => {
                    subjects.push((effect.id.clone(), effect.before.clone().filter(|_| effect.after.is_none())))
                }
                Err(error) if error.is_fatal() => return Err(error),
                // A fault in a condition, such as an overflow, is the routine's and not this writer's.
                Err(error) => {
                    let mut run = Run { record: effect.id.clone(), ..model() };
                    self.end(&mut run, Status::Failed, format!("Its condition failed: {}", error.message))?;
                    run.save(self.ledger)?;
                }
            }
        }
        self.start(routine, model(), subjects).map(drop)
    }
}

fn is_fired_by(desk: &Desk, routine: &Routine, object: &Object, effect: &Effect) -> Result<bool> {
    let is_edge = match &routine.trigger {
        Trigger::Events(events) if events.contains(&effect.op) => false,
        Trigger::Meeting if effect.op != Event::Delete => effect.op == Event::Update,
        _ => return Ok(false),
    };
    let Some((_, condition)) = &routine.when else { return Ok(true) };
    let as_before = |row| laid_over(row, effect.before.as_ref(), desk.app(), object);
    match desk.get(object, &effect.id)? {
        Some(row) if !desk.on(object, &row).holds(condition)? => Ok(false),
        Some(row) => Ok(!is_edge || !desk.on(object, &as_before(row)).holds(condition)?),
        None => desk.on(object, &as_before(bare_row(object, &effect.id))).holds(condition),
    }
}

pub(super) fn bare_row(object: &Object, id: &str) -> Row {
    let mut row = vec![Value::Null; object.fields.len()];
    row[ID] = id.into();
    row
}

/// The row with these values, as an effect has them, in place of its own.
pub(super) fn laid_over(mut row: Row, values: Option<&JsonMap>, app: &App, object: &Object) -> Row {
    for (field, value) in object.fields.iter().zip(&mut row) {
        if let Some(given) = values.and_then(|values| values.get(&field.name)) {
            *value = field.kind.read(given, &app.zone, &mut Notes::default()).unwrap_or(Value::Null);
        }
    }
    row
}
