//! Changes in a system that cannot rehearse. What they will do is foreseen, and put right once they have been sent.

use docent_model::definition::Event;
use docent_model::{Json, JsonMap, Result};
use docent_source::{Aftermath, Errand, Foreseen, Outcome, Outside};

use super::{Body, Effect, Undo};
use crate::read::Desk;

/// How a change that was sent has ended.
pub(super) enum Ending {
    /// With what it turned out to do, and the files that it gave.
    Saved(Box<Body>, Vec<(String, Vec<u8>)>),
    NotSaved,
    Unknown,
}

impl From<Foreseen> for Effect {
    fn from(Foreseen { kind, id, before, after }: Foreseen) -> Self {
        let op = if before.is_some() { Event::Update } else { Event::Create };
        Self { op, object: kind, id, before, after: Some(after), is_errand: true, ..Self::default() }
    }
}

impl Ending {
    /// `desk` has the app's own rights.
    pub fn of(outcome: Outcome, outside: &dyn Outside, desk: &Desk, body: &Body) -> Self {
        match outcome {
            Outcome::NotSaved => Ending::NotSaved,
            Outcome::Unknown => Ending::Unknown,
            Outcome::Saved => {
                let (mut aftermath, mut body) = (outside.aftermath(), Box::new(body.clone()));
                let files = std::mem::take(&mut aftermath.reply.files);
                if body.is_unrehearsed {
                    body.put_right(desk, aftermath);
                }
                Ending::Saved(body, files)
            }
        }
    }
}

impl Body {
    pub(super) fn of_errand(outside: &dyn Outside, errand: &Errand) -> Result<Self> {
        let effects = outside.undertake(errand)?.into_iter().map(Effect::from).collect();
        let mut body = Body { effects, undo: Undo::None, ..Body::default() };
        outside.caveats().into_iter().for_each(|caveat| body.notes.add(caveat.text));
        Ok(body)
    }

    /// Takes the ids and values that the system has given in place of those that were foreseen.
    fn put_right(&mut self, desk: &Desk, Aftermath { reply, ids, screen }: Aftermath) {
        let app = desk.app();
        let real = |object: Option<usize>, id: &mut String| {
            let given = ids.iter().find(|(of, stand_in, _)| Some(*of) == object && stand_in == id);
            given.into_iter().for_each(|(.., real)| id.clone_from(real));
        };
        for need in &mut self.needs {
            let object = app.objects.iter().position(|object| Some(&object.name) == need.object.as_ref());
            need.id.iter_mut().for_each(|id| real(object, id));
        }
        self.notes = Default::default();
        reply.notes.into_iter().for_each(|note| self.notes.add(note));
        for effect in &mut self.effects {
            let Some(object) = effect.of(app) else { continue };
            real(Some(object.id), &mut effect.id);
            effect
                .owner
                .iter_mut()
                .for_each(|id| real(object.owner.and_then(|link| object.fields[link].kind.target()), id));
            let Some(after) = &mut effect.after else { continue };
            let Ok(Some(row)) = desk.get(object, &effect.id) else {
                self.notes.add("Some of it could not be read back, and is shown as it was sent.".to_owned());
                self.undo = Undo::None;
                continue;
            };
            let is_told = |name: &String, value: &Json| {
                if effect.op == Event::Create { !value.is_null() } else { after.contains_key(name) }
            };
            let values =
                object.fields.iter().zip(&row).skip(1).map(|(field, value)| (field.name.clone(), value.to_json()));
            *after = values.filter(|(name, value)| is_told(name, value)).collect::<JsonMap>();
        }
        self.screen = screen;
        if !reply.output.is_null() {
            self.output = reply.output;
        }
    }
}
