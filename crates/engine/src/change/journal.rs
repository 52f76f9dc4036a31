//! A write to an outside system and its record in the store cannot share a transaction.
//!
//! So the change is saved as `outcome_unknown` first, then the system commits, and then the change is settled. Where that
//! last step is missed, the system is asked how things ended when the change is next looked at. It is never sent again.

use std::sync::Arc;
use std::time::Duration;

use docent_model::definition::Event;
use docent_model::{App, Error, JsonMap, Result};
use docent_source::{Books, Home, Ledger, Outcome, Outside};
use jiff::Timestamp;

use super::errand::Ending;
use super::flow::reload;
use super::work::{Shared, Work};
use super::{Body, Change, Effect, Status};
use crate::Engine;
use crate::access::Caller;
use crate::context::Origin;
use crate::files::keep_outputs;
use crate::read::Desk;

/// An ERP may be at work on a request for this long, so until then it proves nothing that its effects are not there.
const DOUBT_TIME: Duration = Duration::from_secs(15 * 60);

/// A change's id, and the status that it was found in.
pub type Standing = (i64, Status);

impl Change {
    pub fn standing(&self) -> Standing {
        (self.id, self.status)
    }
}

fn overtaken() -> Error {
    Error::transient("Another call has just dealt with this change.")
}

impl Work {
    pub(super) fn with_books<T>(
        &self,
        transaction: &Shared,
        mut work: impl FnMut(&dyn Books) -> Result<T>,
    ) -> Result<T> {
        match transaction.home() {
            Home::Store(native) => work(native.ledger()),
            Home::Outside(_) => self.store.read(work),
        }
    }

    /// Beside an outside system this is a transaction of its own, so `shown` must be found to stand as it did.
    pub(super) fn in_store<T: Send + 'static>(
        self: &Arc<Self>,
        transaction: &Shared,
        shown: Option<Standing>,
        work: impl FnOnce(&Work, &dyn Ledger) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if let Home::Store(native) = transaction.home() {
            return work(self, native.ledger());
        }
        let this = Arc::clone(self);
        tokio::runtime::Handle::current().block_on(self.store.write(move |ledger| match shown {
            Some((id, status)) if reload(ledger, id)?.status != status => Err(overtaken()),
            _ => work(&this, ledger),
        }))
    }

    pub(super) fn send(
        self: &Arc<Self>,
        transaction: &Shared,
        outside: &dyn Outside,
        shown: Option<Standing>,
        body: Body,
    ) -> Result<Change> {
        let body = Body { ticket: outside.prepare()?, ..body };
        let journalled = self.in_store(transaction, shown, move |work, ledger| {
            let change = work.change(work.admit(ledger, shown)?, Status::OutcomeUnknown, None, body);
            let is_undone_already = change
                .body
                .undoes
                .map(|id| reload(ledger, id))
                .transpose()?
                .is_some_and(|c| c.status != Status::Committed);
            if is_undone_already || work.repeated(ledger, Some(change.id))?.is_some() {
                return Err(overtaken());
            }
            ledger.save_change(&change.stored()?).map(|()| change)
        })?;
        let (id, committed) = (journalled.id, outside.commit());
        let outcome = *committed.as_ref().unwrap_or(&Outcome::NotSaved);
        let ending = Ending::of(outcome, outside, &self.desk(transaction).as_app(), &journalled.body);
        let settled = self.in_store(transaction, None, move |work, ledger| {
            settle(ledger, &work.origin, &work.proposal.access.installed.app, id, ending, work.preview_lifetime)
        });
        // From here on nothing may look like a failure that is worth another try, unless it surely saved nothing.
        committed.map(|_| settled.unwrap_or(journalled))
    }
}

/// One that was not saved is a preview again.
fn settle(
    ledger: &dyn Ledger,
    origin: &Origin,
    app: &App,
    id: i64,
    ending: Ending,
    lifetime: Duration,
) -> Result<Change> {
    let mut change = reload(ledger, id)?;
    match ending {
        _ if change.status != Status::OutcomeUnknown => return Ok(change),
        Ending::Saved(mut body, files) => {
            keep_outputs(ledger, (&change.app, &change.user), files, &mut body.notes)?;
            return Change { body: *body, ..change }.save(ledger, origin, app);
        }
        Ending::Unknown => {
            return origin.audit(ledger, change.status.name(), Some(id), "{}".to_owned()).map(|()| change);
        }
        Ending::NotSaved => (change.status, change.expires) = (Status::Preview, Some(crate::after(lifetime))),
    }
    change.body.decision = None;
    change.body.notes.add("It was sent before, and was not saved.".to_owned());
    ledger.save_change(&change.stored()?).map(|()| change)
}

impl Engine {
    /// Asks the system how a change of unknown outcome ended, and settles it if the system can tell.
    pub(crate) async fn reconcile(&self, caller: &Caller, id: i64) -> Result<()> {
        let found = self.find_change(caller, id)?;
        let (change, access) = (found.whole, found.access.as_app(&found.access.installed));
        let (installed, sender) = (Arc::clone(&access.installed), change.body.by.origin(caller, &change.body.tool));
        let origin = Origin {
            user: change.user.as_str().into(),
            token: change.body.by.token.as_deref().map(Into::into),
            ..sender
        };
        // As a write, it comes after the transaction in question wherever writers take turns.
        let source = installed.source_for(&change.user)?;
        let ask = move |transaction: Shared| {
            let (desk, outside, body) =
                (Desk::new(access, Arc::clone(&transaction) as _), transaction.outside()?, &change.body);
            let outcome = match outside.outcome_of(&body.ticket)?.map_or_else(|| judge(&desk, &body.effects), Ok)? {
                Outcome::NotSaved if body.is_unrehearsed && Timestamp::now() < body.by.at + DOUBT_TIME => {
                    Outcome::Unknown
                }
                outcome => outcome,
            };
            Ok(Ending::of(outcome, outside, &desk, body))
        };
        match source.write(ask).await? {
            Ending::Unknown => Ok(()),
            ending => {
                let lifetime = self.settings.preview_lifetime;
                self.store
                    .write(move |ledger| settle(ledger, &origin, &installed.app, id, ending, lifetime).map(drop))
                    .await
            }
        }
    }
}

/// A transaction is whole, so one record that is as the change left it, or as it found it, tells for all. They must agree.
fn judge(desk: &Desk, effects: &[Effect]) -> Result<Outcome> {
    let (mut is_saved, mut is_not) = (effects.is_empty(), false);
    for effect in effects {
        let Some(object) = effect.of(desk.app()) else { continue };
        let row = desk.get(object, &effect.id)?;
        let holds = |values: &Option<JsonMap>| match (values, &row) {
            (Some(values), Some(row)) => object
                .fields
                .iter()
                .zip(row)
                .all(|(field, value)| values.get(&field.name).is_none_or(|own| *own == value.to_json())),
            (values, row) => values.is_none() && row.is_none(),
        };
        is_saved |= holds(&effect.after);
        is_not |= holds(&effect.before) || effect.op == Event::Delete && row.is_some();
    }
    Ok(match (is_saved, is_not) {
        (true, false) => Outcome::Saved,
        (false, true) => Outcome::NotSaved,
        _ => Outcome::Unknown,
    })
}
