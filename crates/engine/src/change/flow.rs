//! From a proposal to a preview, and from either to a commit.

use std::sync::Arc;

use docent_model::text::quote;
use docent_model::{Code, Error, Problems, Result};
use docent_source::Books;

use super::approval::Approver;
use super::receipt::onward;
use super::work::Work;
use super::{Body, Change, Desire, Proposal, Renames, Status, name_of, unknown};
use crate::Engine;
use crate::access::{Access, Caller};
use crate::answer::{Answer, Link, Receipt};
use crate::catalog::{Step, Tool};
use crate::context::{Context, Origin};
use crate::screens::links;

/// A change that the caller may look at.
pub(super) struct Found {
    pub whole: Change,
    seen: Change,
    pub access: Access,
}

impl Engine {
    pub(crate) async fn propose(
        &self,
        context: &mut Context<'_>,
        origin: &Origin,
        proposal: Proposal,
        desire: Desire,
    ) -> Result<Answer> {
        let (problems, notes) = (std::mem::take(&mut context.problems), context.notes.clone());
        let work = self.work(proposal, origin, None);
        work.submit(move |work, transaction| {
            if problems.is_empty()
                && let Some(earlier) = work.earlier(transaction, None)?
            {
                return work.receipt(transaction, earlier).map(Ok);
            }
            let mut body = work.rehearse(transaction, problems)?;
            body.notes.append(notes);
            match desire {
                Desire::Preview => work.receipt(transaction, work.keep_as_preview(transaction, body, None)?).map(Ok),
                Desire::Commit => work.conclude(transaction, None, body).map(Ok),
            }
        })
        .await
    }

    /// The receipt of the earlier write that has this key, where the same call can no longer be planned:
    /// the app that it created exists now, or what it deleted is gone.
    pub(crate) fn repeat_of(
        &self,
        caller: &Caller,
        key: &str,
        is_same: impl FnOnce(&Body) -> bool,
    ) -> Result<Option<Answer>> {
        let earlier =
            self.store.read(|books| books.change_by_key(caller.user(), key))?.map(Change::load).transpose()?;
        earlier
            .filter(|earlier| earlier.entry.is_some() && is_same(&earlier.body))
            .map(|earlier| self.show_change(caller, earlier.id, 0).map(Answer::Change))
            .transpose()
    }

    pub(crate) async fn commit(&self, caller: &Caller, origin: &Origin, id: i64) -> Result<Answer> {
        let Found { whole: change, access, .. } = self.find_change(caller, id)?;
        access.rights.permit_writing()?;
        if change.user != caller.user() {
            let message = format!("Only {}, who proposed it, can commit it.", quote(&change.user));
            return Err(Error::new(Code::Forbidden, message));
        }
        if change.status != Status::Preview {
            return settled(change).and_then(|_| self.show_change(caller, id, 0)).map(Answer::Change);
        }
        match self.commit_as(caller, origin, change, None).await {
            // Another commit of it got in first, and took away what it was planned on.
            Err(_) if self.store.read(|books| books.change(id))?.is_some_and(|change| change.entry.is_some()) => {
                self.show_change(&self.refreshed(caller)?, id, 0).map(Answer::Change)
            }
            done => done,
        }
    }

    pub(crate) fn show_change(&self, caller: &Caller, id: i64, skip: usize) -> Result<Box<Receipt>> {
        let Found { seen: change, access, .. } = self.find_change(caller, id)?;
        let can_act = access.rights.can_write() && change.user == caller.user();
        let onward = access.read(|desk| onward(desk, &change))?;
        let is_open = matches!(change.status, Status::Preview | Status::AwaitingApproval | Status::Expired);
        let mut receipt = Receipt::new(Arc::clone(&access.rights.view().app), change, skip, onward);
        if is_open && !can_act {
            receipt.only_leading_to(Link { label: "Go on".to_owned(), call: links::open("/".to_owned()) });
        }
        Ok(receipt)
    }

    /// Any other change looks like one that does not exist.
    pub(super) fn find_change(&self, caller: &Caller, id: i64) -> Result<Found> {
        let load = |books: &dyn Books| {
            let Some(stored) = books.change(id)? else { return Ok(None) };
            let Some(access) = caller.access_even_if_absent(self, &stored.app) else { return Ok(None) };
            let renames = Renames::of(books, &stored.app)?;
            Ok(Some((Change::load_up_to_date(stored, books, &access, &renames)?, access, renames)))
        };
        let (whole, access, renames) = self.store.read(load)?.ok_or_else(|| unknown(&name_of(id)))?;
        let seen = access.read(|desk| whole.clone().seen_by(caller, desk, &renames))?;
        Ok(Found { seen: seen.ok_or_else(|| unknown(&name_of(id)))?, whole, access })
    }

    /// Runs the change's call again, rights and guards included, if it is still a preview or, with an approver, waits.
    pub(super) async fn commit_as(
        &self,
        caller: &Caller,
        origin: &Origin,
        change: Change,
        approver: Option<Approver>,
    ) -> Result<Answer> {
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
        let ready = if approver.is_some() { Status::AwaitingApproval } else { Status::Preview };
        self.work(*proposal, origin, approver)
            .submit(move |work, transaction| {
                let shown = work.with_books(transaction, |books| reload(books, change.id))?;
                if shown.status != ready {
                    return work.receipt(transaction, settled(shown)?).map(Ok);
                }
                if let Some(earlier) = work.earlier(transaction, Some(shown.id))? {
                    return work.receipt(transaction, earlier).map(Ok);
                }
                let mut body = work.rehearse(transaction, Problems::default())?;
                body.notes = shown.body.notes.clone();
                let cause = if work.approver.is_some() { shown.body.cause.clone() } else { body.cause.clone() };
                match work.difference(transaction, &shown.body, &body)? {
                    Some(difference) => work.replace(transaction, shown, body, &difference).map(Err),
                    None => work
                        .conclude(
                            transaction,
                            Some(shown.standing()),
                            Body { reason: shown.body.reason, cause, ..body },
                        )
                        .map(Ok),
                }
            })
            .await
    }

    fn work(&self, proposal: Proposal, origin: &Origin, approver: Option<Approver>) -> Work {
        let (preview_lifetime, undo_time) = (self.settings.preview_lifetime, self.settings.undo_time);
        let (store, webhooks) = (Arc::clone(&self.store), self.known_webhooks());
        Work { proposal, store, webhooks, origin: origin.clone(), approver, preview_lifetime, undo_time }
    }
}

pub fn reload(books: &dyn Books, id: i64) -> Result<Change> {
    Change::load(books.change(id)?.ok_or_else(|| unknown(&name_of(id)))?)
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
