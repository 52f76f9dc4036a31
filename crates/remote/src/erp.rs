//! An attached ERP's app, and whose account a call goes under.

use std::collections::HashMap;
use std::sync::Arc;

use docent_model::{App, Code, Error, Result};
use docent_source::{Account, Attachment, Capabilities};

/// An ERP as one user reaches it. Each account has one session `S`, which does not log in before it is used.
pub struct Erp<S> {
    shared: Arc<Shared<S>>,
    /// A user who has no account can still see the app, its changes and its approvals.
    session: Result<Arc<S>>,
}

struct Shared<S> {
    app: Arc<App>,
    is_writable: bool,
    attaching: Arc<S>,
    linked: HashMap<String, Arc<S>>,
    is_linked_only: bool,
}

impl<S> Clone for Erp<S> {
    fn clone(&self) -> Self {
        Self { shared: Arc::clone(&self.shared), session: self.session.clone() }
    }
}

impl<S> Erp<S> {
    /// Under the account that it was attached with.
    pub fn new(app: App, attachment: &Attachment, session: impl Fn(&Account) -> S) -> Self {
        let linked = attachment.linked.iter().map(|(user, account)| (user.clone(), Arc::new(session(account))));
        let shared = Shared {
            app: Arc::new(app),
            is_writable: attachment.writable,
            attaching: Arc::new(session(&attachment.account.clone().unwrap_or_default())),
            linked: linked.collect(),
            is_linked_only: attachment.is_linked_only,
        };
        Self { session: Ok(Arc::clone(&shared.attaching)), shared: Arc::new(shared) }
    }

    pub fn as_user(&self, user: &str) -> Self {
        let Shared { attaching, linked, is_linked_only, .. } = &*self.shared;
        let message = "You have no account of your own in this ERP. An owner can link one with `docent attach link`.";
        let session = linked.get(user).or((!is_linked_only).then_some(attaching));
        let session = session.cloned().ok_or_else(|| Error::new(Code::Forbidden, message));
        Self { shared: Arc::clone(&self.shared), session }
    }

    pub fn app(&self) -> &Arc<App> {
        &self.shared.app
    }

    pub fn capabilities(&self, kind: &'static str) -> Capabilities {
        Capabilities { kind, writable: self.shared.is_writable, is_erp: true }
    }

    pub fn session(&self) -> Result<&S, &Error> {
        self.session.as_deref()
    }

    /// That of the account that it was attached with, whoever asks.
    pub fn attaching_session(&self) -> &S {
        &self.shared.attaching
    }
}
