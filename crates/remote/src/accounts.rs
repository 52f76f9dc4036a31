//! Whose account a call goes under.

use std::collections::HashMap;
use std::sync::Arc;

use docent_model::{Code, Error, Result};
use docent_source::{Account, Attachment};

/// A session for each of an attachment's accounts. None logs in before it is used.
pub struct Accounts<S> {
    pub shared: Arc<S>,
    linked: HashMap<String, Arc<S>>,
    is_linked_only: bool,
}

impl<S> Accounts<S> {
    pub fn new(attachment: &Attachment, session: impl Fn(&Account) -> S) -> Self {
        let linked = attachment.linked.iter().map(|(user, account)| (user.clone(), Arc::new(session(account))));
        let shared = Arc::new(session(&attachment.account.clone().unwrap_or_default()));
        Self { shared, linked: linked.collect(), is_linked_only: attachment.is_linked_only }
    }

    pub fn of(&self, user: &str) -> Result<Arc<S>> {
        let message = "You have no account of your own in this ERP. An owner can link one with `docent attach link`.";
        let session = self.linked.get(user).or((!self.is_linked_only).then_some(&self.shared));
        session.cloned().ok_or_else(|| Error::new(Code::Forbidden, message))
    }
}
