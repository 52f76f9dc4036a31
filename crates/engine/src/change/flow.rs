//! From a proposal to a preview, and from either to a commit.

use std::sync::Arc;

use docent_model::text::quote;
use docent_model::{Code, Error, Problems, Result};
use docent_source::Ledger;

use super::work::{Work, onward};
use super::{Body, Change, Desire, Proposal, Status, name_of, same, unknown};
use crate::access::{Access, Caller, Policy};
use crate::answer::{Answer, Link, Receipt};
use crate::catalog::{Step, Tool};
use crate::context::{Context, Origin};
use crate::screens::links;
use crate::{Engine, Interface};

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

    /// The receipt of the earlier write that has this key, where the same call can no longer be planned:
    /// the app that it created exists now, or what it deleted is gone.
    pub(crate) async fn repeat_of(
        &self,
        context: &Context<'_>,
        key: String,
        is_same: impl FnOnce(&Body) -> bool,
    ) -> Result<Option<Answer>> {
        let user = Arc::clone(&context.caller.identity.user);
        let earlier =
            self.store.write(move |ledger| ledger.change_by_key(&user, &key)).await?.map(Change::load).transpose()?;
        earlier
            .filter(|earlier| earlier.status == Status::Committed && is_same(&earlier.body))
            .map(|earlier| self.show_change(context.caller, earlier.id, 0))
            .transpose()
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
        if change.status != Status::Preview {
            return settled(change).and_then(|_| self.show_change(caller, id, 0));
        }
        match self.commit_as(caller, origin, change, Status::Preview).await {
            // Another commit of it got in first, and took away what it was planned on.
            Err(_) if self.store.change(id)?.is_some_and(|change| change.status == Status::Committed.name()) => {
                self.show_change(&self.refreshed(caller)?, id, 0)
            }
            done => done,
        }
    }

    /// The changes that wait for a person, each as its proposer and its text.
    pub fn waiting(&self) -> Result<Vec<(String, String)>> {
        let owner = self.owner(Policy::Auto)?;
        let show =
            |change: docent_source::StoredChange| Ok((change.user, self.show_change(&owner, change.id, 0)?.text()));
        self.store.open_changes(Status::AwaitingApproval.name())?.into_iter().map(show).collect()
    }

    /// The owner's decision on a change that waits. Approving commits it, with its proposer's rights as they are now.
    pub async fn decide(&self, name: &str, approve: bool) -> Result<Answer> {
        let owner = self.owner(Policy::Auto)?;
        let (change, _) = self.visible_change(&owner, super::parse_id(name)?)?;
        let (id, origin) =
            (change.id, Origin::of_command(&owner, Interface::Cli, if approve { "approve" } else { "reject" }));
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
            let mut change = reload(ledger, id)?;
            if change.status != Status::AwaitingApproval {
                return Err(not_waiting(&change));
            }
            change.status = Status::Rejected;
            ledger.save_change(&change.stored()?)?;
            origin.audit(ledger, "rejected", Some(id), "{}".to_owned())
        };
        self.store.write(reject).await?;
        self.show_change(&owner, id, 0)
    }

    pub(crate) fn show_change(&self, caller: &Caller, id: i64, skip: usize) -> Result<Answer> {
        let (change, access) = self.visible_change(caller, id)?;
        let can_act = access.rights.can_write() && *change.user == *caller.identity.user;
        let onward = access.read(|desk| onward(desk, &change))?;
        let is_open = !matches!(change.status, Status::Committed | Status::Rejected);
        let mut receipt = Receipt::new(Arc::clone(&access.installed.app), change, skip, onward);
        if is_open && !can_act {
            receipt.only_leading_to(Link { label: "Go on".to_owned(), call: links::open("/".to_owned()) });
        }
        Ok(Answer::Change(receipt))
    }

    /// Someone else's change looks like one that does not exist.
    fn visible_change(&self, caller: &Caller, id: i64) -> Result<(Change, Access)> {
        let stored = self.store.change(id)?.filter(|change| *change.user == *caller.identity.user || caller.oversees());
        let access = stored.as_ref().and_then(|change| {
            caller
                .apps()
                .find(|access| access.app().name == change.app)
                .or_else(|| caller.access_to_absent(self, &change.app))
        });
        let (stored, access) = stored.zip(access).ok_or_else(|| unknown(&name_of(id)))?;
        Ok((Change::load(stored)?, access))
    }

    /// Runs the change's call again, rights and guards included, if its status is still `ready`.
    async fn commit_as(&self, caller: &Caller, origin: &Origin, change: Change, ready: Status) -> Result<Answer> {
        let tool = Tool::named(&change.body.tool).ok_or_else(|| Error::internal("a change names no tool"))?;
        let mut context = Context::new(self, caller);
        let Step::Write(mut proposal) = tool.run_with(&mut context, change.body.arguments.clone())? else {
            return Err(Error::new(
                Code::Stale,
                "Nothing was saved: the app has changed, and this call no longer writes.",
            )
            .then(change.retry()));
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
