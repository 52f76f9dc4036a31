//! Where a change meets automation: what a run may not do, and what a commit sets off.

use docent_model::{Code, Error, Result};
use docent_source::Ledger;

use super::work::{Shared, Work};
use super::{Body, Change};
use crate::automation::Office;
use crate::catalog::Tool;

impl Work {
    pub(super) fn office<'a>(&'a self, ledger: &'a dyn Ledger) -> Office<'a> {
        Office { ledger, app: &self.proposal.access.app().name, webhooks: &self.webhooks }
    }

    /// A run that could build, or start other runs by hand, would be outside every limit that was set for it.
    pub(super) fn check_attended(&self, body: &Body) -> Result<()> {
        let is_admins =
            || Tool::named(self.proposal.tool).is_some_and(|tool| tool.power == crate::access::Power::Build);
        if self.proposal.access.identity.cause.is_some() && (body.changes_app() || is_admins()) {
            let message = "A job, workflow or watcher cannot change the app, its roles or its jobs. Notify an admin.";
            return Err(Error::new(Code::Forbidden, message));
        }
        Ok(())
    }

    /// In an app without routines and webhooks it reads and writes nothing.
    pub(super) fn set_off(&self, transaction: &Shared, ledger: &dyn Ledger, change: &Change) -> Result<()> {
        let access = &self.proposal.access;
        if let Some(cause) = &change.body.cause {
            cause.note_change(ledger, change.id, self.approver.is_some())?;
        }
        if access.installed.app.routines.is_empty() && self.webhooks.is_empty() {
            return Ok(());
        }
        self.office(ledger).follow(&self.desk(transaction).as_app(), change)
    }
}
