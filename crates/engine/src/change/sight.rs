//! Who may look at a change, and how much of it they see.

use std::collections::HashSet;

use docent_model::app::ID;
use docent_model::definition::Event;
use docent_model::names::Notes;
use docent_model::{Json, JsonMap, Object, Result, Row, Value};
use docent_source::{Books, StoredChange};

use super::{Body, Change, Effect, Need, Renames};
use crate::access::{Access, Caller};
use crate::automation::notices;
use crate::read::Desk;

impl Change {
    /// With today's names, and with a mark on the effects on records whose ids others have taken since.
    pub fn load_up_to_date(
        stored: StoredChange,
        books: &dyn Books,
        access: &Access,
        renames: &Renames,
    ) -> Result<Self> {
        let mut change = Self::load(stored)?;
        let Some(entry) = change.entry else { return Ok(change) };
        renames.update(entry, &mut change.body);
        let is_filtered = |object: &Object| access.rights.view().grant(object).rows.is_some();
        for effect in change.body.effects.iter_mut().filter(|effect| effect.of(access.app()).is_some_and(is_filtered)) {
            for (name, span) in renames.spans(&effect.object) {
                let later = span.start.max(entry + 1)..span.end;
                effect.is_of_earlier_record |= books.was_created(&change.app, (&name, &effect.id), later)?;
            }
        }
        Ok(change)
    }

    pub fn is_by(&self, desk: &Desk) -> bool {
        *self.user == *desk.access.identity.user
    }

    /// The change as the desk's caller sees it, if they may look at it at all.
    ///
    /// A change that has been saved is part of its records' history. Any other concerns only those who decide on it.
    pub fn seen_by(mut self, caller: &Caller, desk: &Desk, renames: &Renames) -> Result<Option<Self>> {
        let (rights, is_own) = (&desk.access.rights, self.is_by(desk));
        if caller.oversees() {
            return Ok(Some(self));
        }
        if renames.is_of_earlier_app(self.id) || desk.app().version == 0 && !is_own && !rights.is_admin() {
            return Ok(None);
        }
        let is_saved = self.status.was_saved();
        let is_theirs = !is_saved && self.body.reason.is_some() && self.is_open_to(desk)?;
        if !(is_own || is_saved || is_theirs) {
            return Ok(None);
        }
        self.narrow(desk)?;
        Ok((is_own || is_theirs || rights.is_admin() || !self.body.effects.is_empty()).then_some(self))
    }

    /// Takes out what the desk's caller may not see.
    pub fn narrow(&mut self, desk: &Desk) -> Result<()> {
        let (rights, is_own) = (&desk.access.rights, self.is_by(desk));
        if rights.is_admin() || is_own && rights.view().is_whole() && !self.body.changes_app() {
            return Ok(());
        }
        let (effects, count) = (self.body.effects_in_sight(desk, is_own)?, self.body.effects.len());
        self.is_partial = effects.len() < count
            || effects.iter().zip(&self.body.effects).any(|(seen, all)| seen.names().count() < all.names().count());
        let body = &mut self.body;
        (body.effects, body.data, body.overflow) = (effects, Vec::new(), None);
        if !is_own {
            (body.arguments, body.output, body.notes, body.subjects, body.by.token, body.import, body.screen) =
                Default::default();
        }
        Ok(())
    }
}

impl Body {
    /// `is_own` is whether the desk's caller proposed it.
    pub fn effects_in_sight(&self, desk: &Desk, is_own: bool) -> Result<Vec<Effect>> {
        let named: HashSet<_> = self.needs.iter().filter(|_| is_own).filter_map(Need::record).collect();
        let mut seen = Vec::new();
        for effect in &self.effects {
            // An errand holds what its caller has asked for, which no rule on records can narrow.
            // A notification is for its sender and its readers alone.
            let is_shared = desk.access.rights.reads_everything() && effect.object != notices::KIND;
            seen.extend((effect.is_errand && (is_own || is_shared)).then(|| effect.clone()));
            let Some(object) = effect.of(desk.app()) else { continue };
            if !(named.contains(&(&*effect.object, &*effect.id)) || self.has_in_sight(desk, object, effect)?) {
                continue;
            }
            let values = |values: &JsonMap| {
                let is_seen = |(name, _): &(&String, &Json)| object.fields.iter().any(|field| field.name == **name);
                values.iter().filter(is_seen).map(|(name, value)| (name.clone(), value.clone())).collect()
            };
            let (before, after) = (effect.before.as_ref().map(values), effect.after.as_ref().map(values));
            let label = effect.label.clone().filter(|_| object.label != ID);
            let effect = Effect { before, after, label, ..effect.clone() };
            seen.extend((effect.op != Event::Update || effect.names().next().is_some()).then_some(effect));
        }
        Ok(seen)
    }

    /// Whether the effect's record is within reach: as it is stored or, if it is not, as the effect has it.
    pub(super) fn has_in_sight(&self, desk: &Desk, object: &Object, effect: &Effect) -> Result<bool> {
        let view = desk.access.rights.view();
        let (grant, whole, behind) = (view.grant(object), desk.as_app(), view.behind(object));
        let Some(rows) = grant.rows.as_ref().filter(|_| grant.reads) else { return Ok(grant.reads) };
        if !effect.is_of_earlier_record && whole.get(behind, &effect.id)?.is_some() {
            return Ok(desk.get(object, &effect.id)?.is_some());
        }
        if effect.op == Event::Update {
            return Ok(false);
        }
        let owner = behind.owner.and_then(|link| behind.fields[link].kind.target()).map(|id| &whole.app().objects[id]);
        let is_owner = |other: &&Effect| {
            other.op == effect.op
                && Some(&other.id) == effect.owner.as_ref()
                && owner.is_some_and(|o| o.name == other.object)
        };
        match (self.effects.iter().find(is_owner), owner.and_then(|owner| view.seen(owner))) {
            (Some(above), Some(owner)) if !grant.has_own_rows => self.has_in_sight(desk, owner, above),
            _ => Ok(!rows.reads_children() && whole.on(behind, &row_of(effect, behind, &whole)).holds(rows)?),
        }
    }
}

fn row_of(effect: &Effect, object: &Object, desk: &Desk) -> Row {
    let values = effect.after.as_ref().or(effect.before.as_ref());
    let value = |field: &docent_model::Field| {
        field.kind.read(values?.get(&field.name)?, &desk.app().zone, &mut Notes::default()).ok()
    };
    let mut row: Row = object.fields.iter().map(|field| value(field).unwrap_or(Value::Null)).collect();
    row[ID] = effect.id.as_str().into();
    row
}
