//! What a tool's handler works with, and who a call is recorded under.

use std::sync::Arc;

use docent_model::names::Notes;
use docent_model::text::hex;
use docent_model::{Problems, Result};
use docent_source::{Entry, Ledger};
use jiff::Timestamp;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::access::{Access, Caller};
use crate::catalog::{Agent, Arguments};
use crate::{Engine, Interface};

pub struct Context<'a> {
    pub engine: &'a Engine,
    pub caller: &'a Caller,
    pub notes: Notes,
    /// Faults that the call has carried on past, to find the rest. It fails if there are any.
    pub problems: Problems,
}

impl<'a> Context<'a> {
    pub fn new(engine: &'a Engine, caller: &'a Caller) -> Self {
        Self { engine, caller, notes: Notes::default(), problems: Problems::default() }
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
        Self { user, token, agent: Agent::everything(), interface, tool }
    }

    pub fn entry(&self, outcome: &'static str, change: Option<i64>, detail: String) -> Entry {
        let (user, token) = (Arc::clone(&self.user), self.token.clone());
        let (agent, interface, tool) = (self.agent.id, self.interface.name(), self.tool);
        // Stores keep microseconds, and the digest must be of what is stored.
        let at = Timestamp::from_microsecond(Timestamp::now().as_microsecond()).unwrap_or_default();
        Entry { at, user, token, agent, interface, tool, outcome, change, detail }
    }

    pub fn audit(&self, ledger: &dyn Ledger, outcome: &'static str, change: Option<i64>, detail: String) -> Result<()> {
        let entry = self.entry(outcome, change, detail);
        ledger.audit(&entry, &digest(&entry))
    }
}

/// SHA-256, in hex, of a JSON list of the entry's columns followed by its detail.
pub fn digest(entry: &Entry) -> String {
    let Entry { at, user, token, agent, interface, tool, outcome, change, detail } = entry;
    let columns = json!([at.as_microsecond(), user, token, agent, interface, tool, outcome, change]);
    hex(&Sha256::new_with_prefix(columns.to_string()).chain_update(detail).finalize())
}
