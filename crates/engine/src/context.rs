//! What a tool's handler works with, and who a call is recorded under.

use std::sync::Arc;

use docent_model::names::Notes;
use docent_model::{Problems, Result};
use docent_source::{Entry, Ledger};
use jiff::Timestamp;

use crate::access::{Access, Caller};
use crate::audit::digest;
use crate::catalog::{Agent, Arguments};
use crate::{Engine, Interface};

pub struct Context<'a> {
    pub engine: &'a Engine,
    pub caller: &'a Caller,
    pub notes: Notes,
    /// Faults that the call has carried on past, to find the rest. It fails if there are any.
    pub problems: Problems,
    /// A person will read the answer, so no screen is cut to a model's budget.
    pub is_for_person: bool,
}

impl<'a> Context<'a> {
    pub fn new(engine: &'a Engine, caller: &'a Caller) -> Self {
        Self { engine, caller, notes: Notes::default(), problems: Problems::default(), is_for_person: false }
    }

    /// The app that the `app` argument names.
    pub fn access(&mut self, arguments: &Arguments) -> Result<Access> {
        self.caller.access(arguments.required("app"), &mut self.notes).map_err(|error| error.at("app"))
    }
}

#[derive(Clone)]
pub struct Origin {
    pub user: Arc<str>,
    pub token: Option<Arc<str>>,
    pub agent: &'static Agent,
    pub interface: Interface,
    pub tool: &'static str,
}

impl Origin {
    pub fn of_command(caller: &Caller, interface: Interface, tool: &'static str) -> Self {
        let (user, token) = (Arc::clone(&caller.identity.user), caller.identity.token.clone());
        let interface = if caller.identity.cause.is_some() { Interface::Automation } else { interface };
        Self { user, token, agent: Agent::everything(), interface, tool }
    }

    /// Someone who is signing in, or a client on their behalf.
    pub fn of_visitor(user: &str, tool: &'static str) -> Self {
        Self { user: user.into(), token: None, agent: Agent::everything(), interface: Interface::Console, tool }
    }

    pub fn entry(&self, outcome: &'static str, change: Option<i64>, detail: String) -> Entry {
        let (user, token) = (Arc::clone(&self.user), self.token.clone());
        let [agent, interface, tool, outcome] =
            [self.agent.id, self.interface.name(), self.tool, outcome].map(Into::into);
        // Stores keep microseconds, and the digest must be of what is stored.
        let at = Timestamp::from_microsecond(Timestamp::now().as_microsecond()).unwrap_or_default();
        Entry { at, user, token, agent, interface, tool, outcome, change, detail }
    }

    pub fn audit(&self, ledger: &dyn Ledger, outcome: &'static str, change: Option<i64>, detail: String) -> Result<()> {
        let entry = self.entry(outcome, change, detail);
        ledger.audit(&entry, &digest(&entry))
    }
}
