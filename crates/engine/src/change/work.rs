//! The steps of a change that run inside its transaction.

use std::sync::Arc;
use std::time::{Duration, Instant};

use docent_model::definition::Event;
use docent_model::text::list_up_to;
use docent_model::{App, Call, Code, Error, Problems, Result};
use docent_source::{Books, Home, Ledger, Store, Transaction, Webhook};
use serde_json::json;

use super::approval::Approver;
use super::body::Sender;
use super::journal::Standing;
use super::{Body, Change, Effect, Plan, Proposal, Status, name_of, same, undo};
use crate::answer::{Answer, Receipt};
use crate::audit::digest;
use crate::build::Blueprint;
use crate::context::Origin;
use crate::read::Desk;
use crate::tools::records::with_description;
use crate::write::Session;

const APPROVAL_TIME: Duration = Duration::from_secs(7 * 24 * 3600);
const MOST_CHECKED_FOR_TWINS: usize = 100;

/// What a transaction needs to carry a proposal out.
pub struct Work {
    pub proposal: Proposal,
    pub store: Arc<dyn Store>,
    pub webhooks: Arc<[Webhook]>,
    pub origin: Origin,
    pub approver: Option<Approver>,
    pub preview_lifetime: Duration,
    pub undo_time: Duration,
}

pub(super) type Shared = Arc<dyn Transaction>;

impl Work {
    /// The step's inner error is one that is reported though its transaction is kept.
    pub async fn submit(
        self,
        step: impl FnOnce(&Arc<Work>, &Shared) -> Result<Result<Box<Receipt>>> + Send + 'static,
    ) -> Result<Answer> {
        let installed = &self.proposal.access.installed;
        // An attached app's definition and members are in the store all the same.
        let source = match self.proposal.plan {
            Plan::Schema(_) | Plan::Both(..) | Plan::Members(_) | Plan::Chore(_) => {
                self.store.native(Arc::clone(&installed.app))
            }
            _ => self.proposal.access.source()?,
        };
        let (meter, queued) = (Arc::clone(&self.proposal.access.identity.meter), Instant::now());
        let work = Arc::new(self);
        source
            .write(move |transaction| meter.take_turn(queued, || step(&work, &transaction)))
            .await?
            .map(Answer::Change)
    }

    pub(super) fn desk(&self, transaction: &Shared) -> Desk {
        Desk::new(self.proposal.access.clone(), Arc::clone(transaction) as _)
    }

    /// The change that has this proposal's idempotency key already.
    pub fn earlier(self: &Arc<Self>, transaction: &Shared, own: Option<i64>) -> Result<Option<Change>> {
        match self.proposal.key {
            Some(_) => self.in_store(transaction, None, move |work, ledger| work.repeated(ledger, own)),
            None => Ok(None),
        }
    }

    pub(super) fn repeated(&self, ledger: &dyn Ledger, own: Option<i64>) -> Result<Option<Change>> {
        let Some(key) = &self.proposal.key else { return Ok(None) };
        let earlier =
            ledger.change_by_key(&self.proposal.access.identity.user, key)?.filter(|earlier| own != Some(earlier.id));
        match earlier.map(Change::load).transpose()? {
            Some(earlier) if earlier.status == Status::Expired => ledger.save_change(&earlier.stored()?).map(|()| None),
            Some(earlier)
                if earlier.body.tool != self.proposal.tool || earlier.body.arguments != self.proposal.arguments =>
            {
                let message =
                    format!("This key belongs to {}, which was a different write. Use a new key.", earlier.name());
                Err(Error::new(Code::Conflict, message)
                    .at("idempotencyKey")
                    .then(Call::new("get_change", json!({"change": earlier.name()}))))
            }
            earlier => Ok(earlier),
        }
    }

    /// Runs the whole write, and leaves it in the transaction.
    pub fn rehearse(&self, transaction: &Shared, problems: Problems) -> Result<Body> {
        let Proposal { tool, arguments, key, undoing, .. } = &self.proposal;
        let mut body = self.carry_out(&self.proposal.plan, transaction, problems).map_err(|error| match undoing {
            Some(undoing) => undo::cannot(&name_of(undoing.change), &self.proposal.access, error),
            None => error,
        })?;
        self.check_attended(&body)?;
        body.is_unrehearsed = self.proposal.access.is_erp() && matches!(transaction.home(), Home::Outside(_));
        body.cause.clone_from(&self.proposal.access.identity.cause);
        body.holds.extend(undoing.iter().flat_map(|undoing| undoing.holds.clone()));
        let (by, undoes) = (Sender::now(&self.origin), undoing.as_ref().map(|undoing| undoing.change));
        Ok(Body { tool: (*tool).to_owned(), arguments: arguments.clone(), key: key.clone(), by, undoes, ..body })
    }

    fn carry_out(&self, plan: &Plan, transaction: &Shared, mut problems: Problems) -> Result<Body> {
        let (Proposal { access, tool, undoing, .. }, until) = (&self.proposal, crate::after(self.undo_time));
        let session = || Session::for_writing(access.clone(), Arc::clone(transaction));
        let at_length = || Session::at_length(access.clone(), Arc::clone(transaction));
        let reshape = |blueprint: &Blueprint| {
            let applied = blueprint.apply(access, transaction, until);
            applied.map_err(|error| error.then(Call::new("read_docs", json!({"topic": "building"}))))
        };
        let needs = undoing.as_ref().map_or(&[][..], |undoing| &undoing.needs);
        match plan {
            Plan::Records(operations) => session().run(operations, *tool == "apply_batch", problems).map_err(|error| {
                match operations.first().and_then(|operation| operation.object) {
                    Some(object) => with_description(error, access, &access.app().objects[object]),
                    None => error,
                }
            }),
            Plan::Schema(blueprint) => problems.check().and_then(|()| reshape(blueprint)),
            Plan::Both(records, blueprint) => {
                Ok(self.carry_out(records, transaction, problems)?.joined(reshape(blueprint)?))
            }
            Plan::Import(import) => problems.check().and_then(|()| at_length().import(import, until)),
            Plan::RestoreOverflow(change) => {
                problems.check().and_then(|()| at_length().restore_overflow(change, until))
            }
            Plan::Errand(errand) => problems.check().and_then(|()| Body::of_errand(transaction.outside()?, errand)),
            Plan::Chore(chore) => {
                problems.check().and_then(|()| chore.carry_out(&self.office(transaction.native()?.ledger()), access))
            }
            Plan::Members(moves) => {
                let mut body = problems.finish(Ok(Body::default()))?;
                for step in moves {
                    body.effects.extend(step.apply(transaction.native()?.ledger(), access.app(), &mut body.notes)?);
                }
                Ok(body)
            }
            Plan::Restore(effects) => problems.check().and_then(|()| at_length().restore(effects, needs)),
            Plan::Compensate(actions) => problems.check().and_then(|()| session().compensate(actions, needs)),
        }
    }

    /// How a commit would depart from its preview, as far as its caller may know.
    pub fn difference(&self, transaction: &Shared, shown: &Body, fresh: &Body) -> Result<Option<String>> {
        let (access, desk) = (&self.proposal.access, self.desk(transaction));
        match same::difference(&access.installed.app, shown, fresh) {
            Some(_) if !access.rights.view().is_whole() => {
                let seen =
                    |body: &Body| body.effects_in_sight(&desk, true).map(|effects| Body { effects, ..body.clone() });
                let told = same::difference(&access.installed.app, &seen(shown)?, &seen(fresh)?);
                Ok(Some(told.unwrap_or_default()))
            }
            difference => Ok(difference),
        }
    }

    pub(super) fn change(&self, id: i64, status: Status, lifetime: Option<Duration>, body: Body) -> Change {
        let (app, user) = (self.proposal.access.app().name.clone(), self.proposal.access.identity.user.to_string());
        Change { id, app, user, status, expires: lifetime.map(crate::after), entry: None, body, is_partial: false }
    }

    fn reason_to_wait(&self, body: &Body) -> Option<String> {
        body.reason_to_wait(&self.proposal.access.installed, self.proposal.access.identity.policy)
    }

    /// `stale` is the change that it takes the place of.
    pub fn keep_as_preview(
        self: &Arc<Self>,
        transaction: &Shared,
        mut body: Body,
        stale: Option<Change>,
    ) -> Result<Change> {
        transaction.discard()?;
        let desk = self.desk(transaction);
        let created = body.effects.iter().filter(|effect| effect.op == Event::Create && body.undoes.is_none());
        let is_told = |effect: &&Effect| {
            desk.access.rights.view().is_whole()
                || body.needs.iter().any(|need| need.is_about(&effect.object, &effect.id))
        };
        for effect in created.filter(is_told).take(MOST_CHECKED_FOR_TWINS) {
            let Some((object, values)) = effect
                .of(desk.app())
                .filter(|object| object.owner.is_none() && !object.read_only)
                .zip(effect.after.as_ref())
            else {
                continue;
            };
            if let twins @ [_, ..] = &desk.look_alikes(object, values)?[..] {
                body.notes.add(format!(
                    "Warning: the new {} {} looks like the existing {}.",
                    object.noun(),
                    effect.shown_id(),
                    list_up_to(twins, 3)
                ));
            }
        }
        body.reason = self.reason_to_wait(&body);
        self.in_store(transaction, stale.as_ref().map(Change::standing), |work, ledger| {
            let change = work.change(ledger.new_change_id()?, Status::Preview, Some(work.preview_lifetime), body);
            if let Some(mut stale) = stale {
                (stale.status, stale.body.replaced_by) = (Status::Expired, Some(change.id));
                ledger.save_change(&stale.stored()?)?;
                stale.body.cause.iter().try_for_each(|cause| cause.nudge(ledger))?;
            }
            ledger.save_change(&change.stored()?).map(|()| change)
        })
    }

    /// Keeps the rehearsed write, unless a person must see it first. `shown` is its preview, if it had one.
    pub fn conclude(
        self: &Arc<Self>,
        transaction: &Shared,
        shown: Option<Standing>,
        mut body: Body,
    ) -> Result<Box<Receipt>> {
        match &self.approver {
            Some(Approver { access, decision, .. }) => {
                // A change to the app has altered its tables by now. Only an admin can have come to see one.
                if !body.changes_app() || !body.holds.is_empty() {
                    let desk = Desk::new(access.clone(), Arc::clone(transaction) as _);
                    let bar = body.bar_to_approving(&self.origin.user, &desk)?;
                    bar.map_or(Ok(()), |why| Err(Error::new(Code::Forbidden, why)))?;
                }
                body.decision = Some(decision.clone());
            }
            None => body.reason = self.reason_to_wait(&body),
        }
        let (change, is_audited) = match transaction.home() {
            _ if body.reason.is_some() && self.approver.is_none() => {
                transaction.discard()?;
                self.in_store(transaction, shown, move |work, ledger| work.queue(ledger, shown, body))?
            }
            Home::Store(native) => {
                let id = self.admit(native.ledger(), shown)?;
                let change = self.save(native.ledger(), self.change(id, Status::Committed, None, body))?;
                self.set_off(transaction, native.ledger(), &change)?;
                (change, true)
            }
            Home::Outside(outside) => (self.send(transaction, outside, shown, body)?, true),
        };
        let mut receipt = self.receipt(transaction, change)?;
        receipt.is_audited = is_audited;
        Ok(receipt)
    }

    /// Gives the id of the change that is about to be saved, and notes whose approval it has.
    pub(super) fn admit(&self, ledger: &dyn Ledger, shown: Option<Standing>) -> Result<i64> {
        let id = shown.map_or_else(|| ledger.new_change_id(), |(id, _)| Ok(id))?;
        if let Some(Approver { origin, decision, .. }) = &self.approver {
            origin.audit(ledger, "approved", Some(id), json!({"comment": decision.comment}).to_string())?;
        }
        Ok(id)
    }

    /// Gives the change that waits, and whether it is a new one.
    fn queue(&self, ledger: &dyn Ledger, shown: Option<Standing>, body: Body) -> Result<(Change, bool)> {
        let id = self.admit(ledger, shown)?;
        // The discard has also undone the freeing of an expired change's key.
        if let Some(earlier) =
            self.repeated(ledger, Some(id))?.map_or_else(|| self.waiting_twin(ledger, &body), |own| Ok(Some(own)))?
        {
            return Ok((earlier, false));
        }
        let change = self.change(id, Status::AwaitingApproval, Some(APPROVAL_TIME), body);
        ledger.save_change(&change.stored()?)?;
        let detail = json!({"reason": change.body.reason}).to_string();
        self.origin.audit(ledger, change.status.name(), Some(id), detail).map(|()| (change, true))
    }

    /// The same write, sent before and waiting still. One that creates records may well be meant twice.
    fn waiting_twin(&self, books: &dyn Books, body: &Body) -> Result<Option<Change>> {
        if body.key.is_some() || body.effects.first().is_none_or(|effect| effect.op == Event::Create) {
            return Ok(None);
        }
        let app = &self.proposal.access.installed.app;
        let own = books
            .open_changes(Status::AwaitingApproval.name())?
            .into_iter()
            .filter(|open| *open.user == *self.origin.user);
        let is_same = |other: &Body| {
            (&other.tool, &other.arguments, &other.by.token) == (&body.tool, &body.arguments, &body.by.token)
                && body.effects[0].increments.is_empty()
                && same::difference(app, other, body).is_none()
        };
        Ok(own.map(Change::load).collect::<Result<Vec<_>>>()?.into_iter().find(|open| is_same(&open.body)))
    }

    pub(super) fn save(&self, ledger: &dyn Ledger, change: Change) -> Result<Change> {
        change.save(ledger, &self.origin, &self.proposal.access.installed.app)
    }

    /// Retires a stale change, and gives the error that carries its fresh preview.
    pub fn replace(
        self: &Arc<Self>,
        transaction: &Shared,
        stale: Change,
        body: Body,
        difference: &str,
    ) -> Result<Error> {
        let fresh = self.keep_as_preview(transaction, body, Some(stale))?;
        let commit = Call::new("commit_change", json!({"change": fresh.name()}));
        let preview = self.receipt(transaction, fresh)?;
        let message = format!(
            "Nothing was saved: the data has changed since the preview. {difference}\nFresh preview:{}",
            preview.effects_text()
        );
        let mut error = Error::new(Code::Stale, message).then(commit);
        error.preview = serde_json::to_value(&preview).ok();
        Ok(error)
    }
}

impl Change {
    /// Puts it into the audit trail and its records' history.
    pub(super) fn save(mut self, ledger: &dyn Ledger, origin: &Origin, app: &App) -> Result<Self> {
        self.status = Status::Committed;
        let mut stored = self.stored()?;
        let entry = origin.entry(self.status.name(), Some(self.id), std::mem::take(&mut stored.body));
        let entry = ledger.commit_change(&stored, &entry, &digest(&entry))?;
        ledger.add_history(&self.app, self.body.records(app)?, entry, self.id)?;
        let renaming = &mut self.body.renaming;
        if !renaming.is_empty() {
            renaming.founds = renaming.founds.map(|_| self.id);
            ledger.add_renames(&self.app, entry, &json!(renaming).to_string())?;
        }
        undo::mark(ledger, origin, &self.body, self.id).map(|()| self)
    }
}
