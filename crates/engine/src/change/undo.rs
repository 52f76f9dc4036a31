//! Planning the change that takes another back.

use docent_model::definition::Event;
use docent_model::{Call, Code, Error, Object, Result};
use docent_source::Ledger;
use jiff::Timestamp;
use serde_json::json;

use super::flow::{Found, reload};
use super::{Body, Effect, Hold, Need, Overflowed, Plan, Proposal, Renames, Status, Undo, name_of};
use crate::access::Access;
use crate::access::members::Move;
use crate::automation::Chore;
use crate::build::{Archive, Blueprint};
use crate::catalog::Arguments;
use crate::context::{Context, Origin};

/// What an undo takes over from its change: it needs the same rights, and the same second person.
pub struct Undoing {
    pub change: i64,
    pub needs: Vec<Need>,
    pub holds: Vec<Hold>,
}

impl Proposal {
    pub(crate) fn undoing(context: &mut Context, id: i64, mut arguments: Arguments) -> Result<Box<Self>> {
        let (engine, name) = (context.engine, name_of(id));
        let look = Call::new("get_change", json!({"change": name}));
        let Found { whole: change, access, .. } = engine.find_change(context.caller, id)?;
        access.rights.permit_writing()?;
        let refuse =
            |code, why: &str| Err(Error::new(code, format!("{name} cannot be undone: {why}.")).then(look.clone()));
        let body = change.body;
        if body.changes_app() { access.rights.permit_building() } else { access.rights.permit_writing_records() }?;
        body.needs.iter().try_for_each(|need| need.permit(&access))?;
        let moves = || body.effects.iter().filter_map(Move::reversing).collect();
        let records: Vec<Effect> = body.effects.iter().filter(|effect| !effect.is_schema).cloned().collect();
        let expired = || {
            let until = body.undo_until().unwrap_or_default();
            refuse(Code::Expired, &format!("what it replaced was kept only until {until}"))
        };
        let records = match &body.overflow {
            Some(overflow) => {
                access.rights.permit_building()?;
                let renames = engine.store.read(|books| Renames::of(books, &change.app))?;
                let entry = change.entry.unwrap_or_default();
                Some(Plan::RestoreOverflow(Overflowed { overflow: overflow.clone(), renames, entry }))
            }
            None => (!records.is_empty()).then_some(Plan::Restore(records)),
        };
        let plan = match (change.status, body.undo, &body.archive) {
            (Status::Undone, ..) => return refuse(Code::Conflict, "that has been done already"),
            (Status::Committed, Undo::None, _) => {
                let why = body
                    .notes
                    .iter()
                    .find(|note| note.contains("cannot"))
                    .map(|note| format!(". {}", note.trim_end_matches('.')));
                return refuse(Code::Refused, &format!("it has effects outside Docent{}", why.unwrap_or_default()));
            }
            (Status::Committed, ..) if let Some(chore) = Chore::reversing(&body) => Plan::Chore(chore),
            (Status::Committed, Undo::Compensate, _) => Plan::Compensate(body.compensations),
            (Status::Committed, ..) if body.undo_until().is_some_and(|until| until <= Timestamp::now()) => {
                return expired();
            }
            (Status::Committed, _, Some((archive, _))) => {
                let Some(kept) = engine.store.read(|books| Archive::load(books, archive))? else { return expired() };
                let blueprint = Blueprint::restoring(context, &access, kept, moves());
                let blueprint = Box::new(blueprint.map_err(|error| cannot(&name, &access, error))?);
                match records {
                    Some(records) => Plan::Both(Box::new(records), blueprint),
                    None => Plan::Schema(blueprint),
                }
            }
            (Status::Committed, ..) if body.changes_app() => Plan::Members(moves()),
            (Status::Committed, ..) => records.unwrap_or(Plan::Restore(Vec::new())),
            _ => return refuse(Code::Conflict, "it has not been saved"),
        };
        arguments.0.insert("change".to_owned(), name.into());
        let mut proposal = Self::new(access, "undo_change", arguments, plan)?;
        proposal.undoing = Some(Undoing { change: id, needs: body.needs, holds: body.holds });
        Ok(proposal)
    }
}

/// The error of an undo that the data or the app no longer allows.
pub(super) fn cannot(change: &str, access: &Access, mut error: Error) -> Error {
    if !error.is_fatal() && error.code != Code::Forbidden {
        if let [only] = &error.problems[..]
            && only.message == error.message
        {
            error.message = only.to_string();
            error.problems.clear();
        }
        error.message = format!("{change} cannot be undone. {}", error.message);
        error.code = if error.code == Code::Refused { Code::Refused } else { Code::Conflict };
        let app = Some(&access.app().name).filter(|_| access.app().version != 0);
        error = error.then(Call::new("list_changes", json!({"app": app})));
    }
    error
}

impl Need {
    /// Whether the caller has this right too. That they reach its record is checked when the undo runs.
    fn permit(&self, access: &Access) -> Result<()> {
        let (rights, app) = (&access.rights, access.app());
        let lacking = || Error::new(Code::Forbidden, "To undo a change, your role must be able to make all of it.");
        if rights.is_admin() || self.verb == super::READ {
            return Ok(());
        }
        let find = |name: &String| app.objects.iter().find(|object| object.name == *name).ok_or_else(lacking);
        let object: Option<&Object> = self.object.as_ref().map(find).transpose()?;
        let Some((event, object)) = self.event().zip(object) else {
            let action = object.map_or(&app.actions, |object| &object.actions).iter().find(|a| a.name == self.verb);
            return rights.permit_action(object, action.ok_or_else(lacking)?);
        };
        let grant = rights.view().grant(object);
        if !(grant.writes.contains(&event) || event == Event::Create && grant.goes_with_owner) {
            return Err(lacking());
        }
        let is_open = |name: &String| {
            object.fields.iter().any(|field| field.name == *name && !field.read_only)
                || object.children.iter().any(|children| children.name == *name)
        };
        if self.fields.iter().all(is_open) { Ok(()) } else { Err(lacking()) }
    }
}

/// Marks the change as undone. If it was itself an undo, the one that it undid counts as saved again, and so on back.
pub(super) fn mark(ledger: &dyn Ledger, origin: &Origin, body: &Body, by: i64) -> Result<()> {
    let (mut next, mut statuses) = (body.undoes, [Status::Committed, Status::Undone]);
    while let Some(id) = next {
        let (change, [was, is]) = (reload(ledger, id)?, statuses);
        if change.status != was {
            let message = format!("Nothing was saved: {} has become {} since.", change.name(), change.status.name());
            return Err(Error::new(Code::Conflict, message));
        }
        ledger.set_status(id, is.name())?;
        let outcome = if is == Status::Undone { "undone" } else { "redone" };
        origin.audit(ledger, outcome, Some(id), json!({"by": name_of(by)}).to_string())?;
        (next, statuses) = (change.body.undoes, [is, was]);
    }
    Ok(())
}
