//! The steps of a change that run inside its transaction.

use std::sync::Arc;
use std::time::Duration;

use docent_model::definition::Event;
use docent_model::text::list_up_to;
use docent_model::{Call, Code, Error, Json, Problems, Result};
use docent_source::{Ledger, Transaction};
use jiff::Timestamp;
use serde_json::json;

use super::{Body, Change, Plan, Proposal, Status};
use crate::Interface;
use crate::access::{Access, Policy};
use crate::answer::{Answer, Link, Receipt};
use crate::context::{Origin, digest};
use crate::read::{Desk, RecordPlan};
use crate::screens::{self, links};
use crate::tools::records::with_description;
use crate::write::{Operation, Session};

/// Under the `confirm` policy, a change to more records than this waits for a person.
const MOST_UNASKED: usize = 25;
const APPROVAL_TIME: Duration = Duration::from_secs(7 * 24 * 3600);
const MOST_CHECKED_FOR_TWINS: usize = 100;

/// What a transaction needs to carry a proposal out.
pub struct Work {
    pub proposal: Proposal,
    pub origin: Origin,
    pub policy: Policy,
    pub preview_lifetime: Duration,
}

type Shared = Arc<dyn Transaction>;

impl Work {
    /// The step's inner error is one that is reported though its transaction is kept.
    pub async fn submit(
        self,
        step: impl FnOnce(&Work, &Shared) -> Result<Result<Box<Receipt>>> + Send + 'static,
    ) -> Result<Answer> {
        let source = Arc::clone(&self.proposal.access.installed.source);
        source.write(move |transaction| step(&self, &transaction)).await?.map(Answer::Change)
    }

    fn desk(&self, transaction: &Shared) -> Desk {
        Desk::new(self.proposal.access.clone(), Arc::clone(transaction) as _)
    }

    /// The change that has this proposal's idempotency key already.
    pub fn repeated(&self, ledger: &dyn Ledger, own: Option<i64>) -> Result<Option<Change>> {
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
    pub fn rehearse(&self, transaction: &Shared, mut problems: Problems) -> Result<Body> {
        let Proposal { access, tool, arguments, key, plan } = &self.proposal;
        let body = Body { tool: (*tool).to_owned(), arguments: arguments.clone(), key: key.clone(), ..Body::default() };
        let operations = match plan {
            Plan::Records(operations) => operations,
            Plan::Schema(blueprint) => {
                let lead_on = |error: Error| error.then(Call::new("read_docs", json!({"topic": "building"})));
                let data = problems.check().and_then(|()| blueprint.apply(access, transaction)).map_err(lead_on)?;
                return Ok(Body { effects: blueprint.effects(), data, ..body });
            }
        };
        let session = Session::for_writing(access.clone(), Arc::clone(transaction));
        let outcome = session.run(operations, *tool == "apply_batch", problems).map_err(|error| {
            match operations.first().and_then(|operation| operation.object) {
                Some(object) => with_description(error, access, &access.app().objects[object]),
                None => error,
            }
        })?;
        let clock = session.desk.clock.get().copied();
        Ok(Body {
            effects: outcome.effects,
            output: outcome.output,
            notes: outcome.notes,
            subjects: outcome.subjects,
            clock,
            ..body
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

    pub fn keep_as_preview(&self, transaction: &Shared, mut body: Body) -> Result<Change> {
        transaction.discard()?;
        let desk = self.desk(transaction);
        for effect in body.effects.iter().filter(|effect| effect.op == Event::Create).take(MOST_CHECKED_FOR_TWINS) {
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
        let change =
            self.change(transaction.ledger().new_change_id()?, Status::Preview, Some(self.preview_lifetime), body);
        transaction.ledger().save_change(&change.stored()?).map(|()| change)
    }

    /// Why the `confirm` policy wants a person to see it first.
    fn risk(&self, body: &Body) -> Option<String> {
        let records = body
            .effects
            .iter()
            .filter(|effect| !effect.is_schema && !effect.is_derived(self.proposal.access.app()))
            .count();
        if body.loses_data() {
            Some("it deletes or alters stored data".to_owned())
        } else if body.effects.iter().any(|effect| effect.is_schema && effect.op == Event::Delete) {
            Some("it deletes part of the app".to_owned())
        } else {
            (records > MOST_UNASKED).then(|| format!("it touches {records} records, more than {MOST_UNASKED}"))
        }
    }

    /// Keeps the rehearsed write, unless the policy wants a person to see it first.
    pub fn conclude(&self, transaction: &Shared, id: i64, mut body: Body) -> Result<Box<Receipt>> {
        let reason = match self.policy {
            Policy::Auto => None,
            Policy::Confirm => self.risk(&body),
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
    pub fn replace(&self, transaction: &Shared, mut stale: Change, body: Body, difference: &str) -> Result<Error> {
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

    pub fn receipt(&self, transaction: &Shared, change: Change) -> Result<Box<Receipt>> {
        let mut desk = self.desk(transaction);
        let is_committed = change.status == Status::Committed;
        let resource = match &self.proposal.plan {
            Plan::Schema(blueprint) if is_committed => {
                desk.access = Access { installed: Arc::clone(&blueprint.installed), ..desk.access };
                matches!(self.origin.tool, "create_app" | "update_app")
                    .then(|| blueprint.installed.document())
                    .transpose()?
            }
            Plan::Records(operations) if is_committed && self.origin.interface == Interface::Rest => {
                self.named_record(&desk, operations, &change)?
            }
            _ => None,
        };
        let is_enough = resource.is_some() && self.origin.interface == Interface::Rest;
        let onward = if is_committed && !is_enough { onward(&desk, &change)? } else { Vec::new() };
        let mut receipt = Receipt::new(Arc::clone(&desk.access.installed.app), change, 0, onward);
        receipt.resource = resource;
        Ok(receipt)
    }

    /// The record that a create or an update was about, as it is now.
    fn named_record(&self, desk: &Desk, operations: &[Operation], change: &Change) -> Result<Option<Json>> {
        let ([operation], "create_record" | "update_record") = (operations, self.origin.tool) else { return Ok(None) };
        let Some(object) = operation.object.map(|object| &desk.app().objects[object]) else { return Ok(None) };
        let first =
            change.body.effects.first().filter(|effect| effect.object == object.name && effect.op != Event::Delete);
        let row = match (first, &operation.id) {
            (Some(effect), _) => desk.get(object, &effect.id)?,
            (None, Some(given)) => desk.identify(object, given, &mut Default::default())?,
            (None, None) => None,
        };
        row.map(|row| Ok(json!(RecordPlan::whole(desk.app(), object).run(desk, row)?))).transpose()
    }
}

/// Where a change leads once it is settled: to its record, and to the steps that the record can take next.
pub fn onward(desk: &Desk, change: &Change) -> Result<Vec<Link>> {
    let (app, first) = (desk.app(), change.body.effects.first());
    let object = first.and_then(|effect| effect.of(app));
    let row = first.zip(object).map(|(effect, object)| desk.get(object, &effect.id)).transpose()?.flatten();
    if let Some((object, row)) = object.zip(row) {
        return screens::next_steps(desk, object, &row);
    }
    let built = first
        .filter(|effect| effect.is_schema && effect.object != "app")
        .and_then(|effect| effect.id.split('.').next());
    let page = app.pages.iter().find(|page| Some(page.name.as_str()) == built).map(|page| links::page(app, page));
    let object = object.or_else(|| app.objects.iter().find(|object| Some(object.name.as_str()) == built));
    let path = if app.version == 0 {
        "/".to_owned()
    } else {
        page.unwrap_or_else(|| links::home(app, object.map(|object| object.id)))
    };
    Ok(vec![Link { label: "Go on".to_owned(), call: links::open(path) }])
}
