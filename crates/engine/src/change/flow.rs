//! From a proposal to a preview, and from either to a commit. Each step is one transaction.

use std::sync::Arc;
use std::time::Duration;

use docent_model::definition::Event;
use docent_model::text::quote;
use docent_model::{Call, Code, Error, Problems, Result};
use docent_source::{Ledger, Transaction};
use jiff::Timestamp;
use serde_json::json;

use super::{Body, Change, Desire, Proposal, Status, name_of, same, unknown};
use crate::access::{Access, Caller, Policy};
use crate::answer::{Answer, Link, Receipt};
use crate::catalog::{Step, Tool};
use crate::context::{Context, Origin, digest};
use crate::read::{Desk, RecordPlan};
use crate::screens::{self, links};
use crate::tools::records::with_description;
use crate::write::Session;
use crate::{Engine, Interface};

/// Under the `confirm` policy, a change to more records than this waits for a person.
const MOST_UNASKED: usize = 25;
const APPROVAL_TIME: Duration = Duration::from_secs(7 * 24 * 3600);

impl Engine {
    pub(crate) async fn propose(
        &self,
        context: &mut Context<'_>,
        origin: &Origin,
        proposal: Proposal,
        desire: Desire,
    ) -> Result<Answer> {
        let (problems, notes) = (std::mem::take(&mut context.problems), context.notes.clone());
        let work = self.work(proposal, origin, context.caller.identity.policy);
        work.submit(move |work, transaction| {
            if problems.is_empty()
                && let Some(earlier) = work.repeated(transaction.ledger(), None)?
            {
                return work.receipt(transaction, earlier).map(Ok);
            }
            let mut body = work.rehearse(transaction, problems)?;
            body.notes.append(notes);
            match desire {
                Desire::Preview => work.receipt(transaction, work.keep_as_preview(transaction, body)?).map(Ok),
                Desire::Commit => work.conclude(transaction, transaction.ledger().new_change_id()?, body).map(Ok),
            }
        })
        .await
    }

    pub(crate) async fn commit(&self, caller: &Caller, origin: &Origin, id: i64) -> Result<Answer> {
        let (change, access) = self.visible_change(caller, id)?;
        access.rights.permit_writing()?;
        if *change.user != *caller.identity.user {
            return Err(Error::new(
                Code::Forbidden,
                format!("Only {}, who proposed it, can commit it.", quote(&change.user)),
            ));
        }
        self.commit_as(caller, origin, change, Status::Preview).await
    }

    /// The owner's decision on a change that waits. Approving commits it, with its proposer's rights as they are now.
    pub async fn decide(&self, name: &str, approve: bool) -> Result<Answer> {
        let owner = self.owner(Policy::Auto)?;
        let (change, access) = self.visible_change(&owner, super::parse_id(name)?)?;
        let origin = Origin::of_command(&owner, Interface::Cli, if approve { "approve" } else { "reject" });
        let not_waiting = |change: &Change| {
            Error::new(
                Code::Conflict,
                format!("{} waits for no decision: its status is {}.", change.name(), change.status.name()),
            )
        };
        if change.status != Status::AwaitingApproval {
            return Err(not_waiting(&change));
        }
        if approve {
            return self.commit_as(&self.acting_as(&change.user)?, &origin, change, Status::AwaitingApproval).await;
        }
        let reject = move |ledger: &dyn Ledger| {
            let mut change = reload(ledger, change.id)?;
            if change.status != Status::AwaitingApproval {
                return Err(not_waiting(&change));
            }
            change.status = Status::Rejected;
            ledger.save_change(&change.stored()?)?;
            origin.audit(ledger, "rejected", Some(change.id), "{}".to_owned()).map(|()| change)
        };
        Ok(Answer::Change(Receipt::new(
            Arc::clone(&access.installed.app),
            self.store.write(reject).await?,
            0,
            Vec::new(),
        )))
    }

    pub(crate) fn show_change(&self, context: &Context, id: i64, skip: usize) -> Result<Answer> {
        let (change, access) = self.visible_change(context.caller, id)?;
        let can_act = access.rights.can_write() && *change.user == *context.caller.identity.user;
        let onward = access.read(|desk| onward(desk, &change))?;
        let is_open = !matches!(change.status, Status::Committed | Status::Rejected);
        let mut receipt = Receipt::new(Arc::clone(&access.installed.app), change, skip, onward);
        if is_open && !can_act {
            receipt.only_leading_to(Link { label: "App".to_owned(), call: links::open(links::app(access.app())) });
        }
        Ok(Answer::Change(receipt))
    }

    /// Someone else's change looks like one that does not exist.
    fn visible_change(&self, caller: &Caller, id: i64) -> Result<(Change, Access)> {
        let stored = self.store.change(id)?.filter(|change| *change.user == *caller.identity.user || caller.oversees());
        let access = stored.as_ref().and_then(|change| caller.apps().find(|access| access.app().name == change.app));
        let (stored, access) = stored.zip(access).ok_or_else(|| unknown(&name_of(id)))?;
        Ok((Change::load(stored)?, access))
    }

    /// Runs the change's call again, rights and guards included, if its status is still `ready`.
    async fn commit_as(&self, caller: &Caller, origin: &Origin, change: Change, ready: Status) -> Result<Answer> {
        let tool = Tool::named(&change.body.tool).ok_or_else(|| Error::internal("a change names no tool"))?;
        let mut context = Context::new(self, caller);
        let Step::Write(mut proposal) = tool.run_with(&mut context, change.body.arguments.clone())? else {
            return Err(Error::internal("a change is no write"));
        };
        context.problems.check()?;
        proposal.key = change.body.key;
        self.work(*proposal, origin, caller.identity.policy)
            .submit(move |work, transaction| {
                let shown = reload(transaction.ledger(), change.id)?;
                if shown.status != ready {
                    return work.receipt(transaction, settled(shown)?).map(Ok);
                }
                if let Some(earlier) = work.repeated(transaction.ledger(), Some(shown.id))? {
                    return work.receipt(transaction, earlier).map(Ok);
                }
                let mut body = work.rehearse(transaction, Problems::default())?;
                body.notes = shown.body.notes.clone();
                match same::difference(work.proposal.access.app(), &shown.body, &body) {
                    Some(difference) => work.replace(transaction, shown, body, &difference).map(Err),
                    None => work.conclude(transaction, shown.id, Body { reason: shown.body.reason, ..body }).map(Ok),
                }
            })
            .await
    }

    fn work(&self, proposal: Proposal, origin: &Origin, policy: Policy) -> Work {
        Work { proposal, origin: origin.clone(), policy, preview_lifetime: self.settings.preview_lifetime }
    }
}

fn reload(ledger: &dyn Ledger, id: i64) -> Result<Change> {
    Change::load(ledger.change(id)?.ok_or_else(|| unknown(&name_of(id)))?)
}

/// A change that a commit can only report on: as its receipt, or as the reason why it never will be saved.
fn settled(change: Change) -> Result<Change> {
    let (code, why) = match change.status {
        Status::Expired if change.body.replaced_by.is_some() => {
            (Code::Stale, "was stale, and a fresh preview took its place")
        }
        Status::Expired => (Code::Expired, "has expired. Preview it again"),
        Status::Rejected => {
            return Err(Error::new(Code::Rejected, format!("A person rejected {}. Nothing was saved.", change.name())));
        }
        _ => return Ok(change),
    };
    Err(Error::new(code, format!("Nothing was saved: {} {why}.", change.name())).then(change.retry()))
}

/// Where a change leads once it is settled: to its record, and to the steps that the record can take next.
fn onward(desk: &Desk, change: &Change) -> Result<Vec<Link>> {
    let app = desk.app();
    let first = change.body.effects.first();
    let object = first.and_then(|effect| app.objects.iter().find(|object| object.name == effect.object));
    let row = first.zip(object).map(|(effect, object)| desk.get(object, &effect.id)).transpose()?.flatten();
    match object.zip(row) {
        Some((object, row)) => screens::next_steps(desk, object, &row),
        None => Ok(vec![Link {
            label: "Go on".to_owned(),
            call: links::open(links::home(app, object.map(|object| object.id))),
        }]),
    }
}

/// What a transaction needs to carry a proposal out.
struct Work {
    proposal: Proposal,
    origin: Origin,
    policy: Policy,
    preview_lifetime: Duration,
}

type Shared = Arc<dyn Transaction>;

impl Work {
    /// The step's inner error is one that is reported though its transaction is kept.
    async fn submit(
        self,
        step: impl FnOnce(&Work, &Shared) -> Result<Result<Box<Receipt>>> + Send + 'static,
    ) -> Result<Answer> {
        let source = Arc::clone(&self.proposal.access.installed.source);
        source.write(move |transaction| step(&self, &transaction)).await?.map(Answer::Change)
    }

    /// The change that has this proposal's idempotency key already.
    fn repeated(&self, ledger: &dyn Ledger, own: Option<i64>) -> Result<Option<Change>> {
        let Some(key) = &self.proposal.key else { return Ok(None) };
        let earlier = ledger.change_by_key(&self.proposal.access.user, key)?.filter(|earlier| own != Some(earlier.id));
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
    fn rehearse(&self, transaction: &Shared, problems: Problems) -> Result<Body> {
        let Proposal { access, tool, arguments, key, operations } = &self.proposal;
        let session = Session::for_writing(access.clone(), Arc::clone(transaction));
        let outcome = session.run(operations, *tool == "apply_batch", problems).map_err(|error| {
            match operations.first().and_then(|operation| operation.object) {
                Some(object) => with_description(error, access, &access.app().objects[object]),
                None => error,
            }
        })?;
        Ok(Body {
            tool: (*tool).to_owned(),
            arguments: arguments.clone(),
            effects: outcome.effects,
            output: outcome.output,
            notes: outcome.notes,
            key: key.clone(),
            clock: session.desk.clock.get().copied(),
            reason: None,
            replaced_by: None,
        })
    }

    fn change(&self, id: i64, status: Status, lifetime: Option<Duration>, body: Body) -> Change {
        let expires = lifetime.map(|time| Timestamp::now().checked_add(time).unwrap_or(Timestamp::MAX));
        let expires = expires.and_then(|time| Timestamp::from_millisecond(time.as_millisecond()).ok());
        Change {
            id,
            app: self.proposal.access.app().name.clone(),
            user: self.proposal.access.user.to_string(),
            status,
            expires,
            body,
        }
    }

    fn keep_as_preview(&self, transaction: &Shared, body: Body) -> Result<Change> {
        transaction.discard()?;
        let change =
            self.change(transaction.ledger().new_change_id()?, Status::Preview, Some(self.preview_lifetime), body);
        transaction.ledger().save_change(&change.stored()?).map(|()| change)
    }

    /// Keeps the rehearsed write, unless the policy wants a person to see it first.
    fn conclude(&self, transaction: &Shared, id: i64, mut body: Body) -> Result<Box<Receipt>> {
        let records = body.effects.iter().filter(|effect| !effect.is_derived(self.proposal.access.app())).count();
        let reason = match self.policy {
            Policy::Auto => None,
            Policy::Confirm => {
                (records > MOST_UNASKED).then(|| format!("it touches {records} records, more than {MOST_UNASKED}"))
            }
            Policy::Ask | Policy::Read => Some("every write from this connection does".to_owned()),
        };
        let ledger = transaction.ledger();
        let change = if reason.is_some() {
            transaction.discard()?;
            body.reason = reason;
            // The discard has also undone the freeing of an expired change's key.
            self.repeated(ledger, Some(id))?;
            let change = self.change(id, Status::AwaitingApproval, Some(APPROVAL_TIME), body);
            ledger.save_change(&change.stored()?)?;
            self.origin.audit(
                ledger,
                change.status.name(),
                Some(id),
                json!({"reason": change.body.reason}).to_string(),
            )?;
            change
        } else {
            let change = self.change(id, Status::Committed, None, body);
            let mut stored = change.stored()?;
            let entry = self.origin.entry(change.status.name(), Some(id), std::mem::take(&mut stored.body));
            ledger.commit_change(&stored, &entry, &digest(&entry))?;
            change
        };
        let mut receipt = self.receipt(transaction, change)?;
        receipt.is_audited = true;
        Ok(receipt)
    }

    /// Retires a stale change, and gives the error that carries its fresh preview.
    fn replace(&self, transaction: &Shared, mut stale: Change, body: Body, difference: &str) -> Result<Error> {
        let fresh = self.keep_as_preview(transaction, body)?;
        (stale.status, stale.body.replaced_by) = (Status::Expired, Some(fresh.id));
        transaction.ledger().save_change(&stale.stored()?)?;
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

    fn receipt(&self, transaction: &Shared, change: Change) -> Result<Box<Receipt>> {
        let desk = Desk::new(self.proposal.access.clone(), Arc::clone(transaction) as _);
        let is_committed = change.status == Status::Committed;
        let record = if is_committed && self.origin.interface == Interface::Rest {
            self.named_record(&desk, &change)?
        } else {
            None
        };
        let onward = if is_committed && record.is_none() { onward(&desk, &change)? } else { Vec::new() };
        let mut receipt = Receipt::new(Arc::clone(&desk.access.installed.app), change, 0, onward);
        receipt.record = record;
        Ok(receipt)
    }

    /// The record that a create or an update was about, as it is now.
    fn named_record(&self, desk: &Desk, change: &Change) -> Result<Option<crate::answer::Record>> {
        let ([operation], "create_record" | "update_record") = (self.proposal.operations.as_slice(), self.origin.tool)
        else {
            return Ok(None);
        };
        let Some(object) = operation.object.map(|object| &desk.app().objects[object]) else { return Ok(None) };
        let first =
            change.body.effects.first().filter(|effect| effect.object == object.name && effect.op != Event::Delete);
        let row = match (first, &operation.id) {
            (Some(effect), _) => desk.get(object, &effect.id)?,
            (None, Some(given)) => desk.identify(object, given, &mut Default::default())?,
            (None, None) => None,
        };
        row.map(|row| RecordPlan::whole(desk.app(), object).run(desk, row)).transpose()
    }
}
