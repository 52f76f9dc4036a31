//! Apps whose records live in a system outside Docent.

use std::collections::BTreeMap;
use std::sync::Arc;

use docent_model::{App, Code, Error, Json, Problems, Result};
use serde::{Deserialize, Serialize};

use crate::{Aftermath, Errand, Foreseen, Source};

/// What ties an app to its system. It is no part of the definition, so no tool can read or change it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attachment {
    pub kind: String,
    /// The way in: a path, a sealed URL, or the name of a variable.
    pub target: String,
    /// The same, as it may be printed.
    pub shown: String,
    pub writable: bool,
    /// Every one, where it is empty.
    pub schemas: Vec<String>,
    /// The sealed URL of an ERP's own database, from which its dictionary is read.
    pub dictionary: String,
    /// The folder of an ERP's source, where that tells more than its server does.
    pub components: String,
    /// With which an ERP is looked at, and used by whoever has no account of their own.
    pub account: Option<Account>,
    /// By Docent's user.
    pub linked: BTreeMap<String, Account>,
    /// Only those who have an account of their own may use it.
    pub is_linked_only: bool,
    /// What the connector found there, in a form of its own.
    pub layout: String,
}

/// A login to an ERP. Its password and its token are sealed, or name variables; either may be empty.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Account {
    pub user: String,
    pub password: String,
    pub token: String,
    /// What else the login takes, such as a role.
    pub context: BTreeMap<String, String>,
}

/// Gives the URL, password or token that a stored text stands for.
pub type Reveal = Arc<dyn Fn(&str) -> Result<String> + Send + Sync>;

/// How a definition may follow a system that has changed.
#[derive(Clone, Copy, PartialEq)]
pub enum Care<'a> {
    /// A person has asked, and will see what changes.
    Attended(&'a [Move]),
    /// Nobody has: nothing that an admin has set may be lost, and nothing that they have left out may appear.
    Unattended,
}

/// What a person says has become of a table or a column.
#[derive(PartialEq)]
pub struct Move {
    pub from: String,
    /// With none, it was dropped.
    pub to: Option<String>,
}

pub struct Survey {
    pub attachment: Attachment,
    pub document: Json,
    /// What was left out, and why.
    pub notes: Vec<String>,
}

/// One kind of outside system.
pub trait Connector: Send + Sync {
    fn kind(&self) -> &'static str;

    /// Looks at the system, and gives the definition that fits it. `document` is the one so far, or just a name.
    fn survey(&self, attachment: &Attachment, document: &Json, care: Care) -> Result<Survey>;

    /// Checks the app against the attachment's layout, and holds it to that. It connects only when it is first used.
    fn open(&self, attachment: &Attachment, app: App, problems: &mut Problems) -> Result<Arc<dyn Source>>;
}

/// A transaction in an outside system. It is rolled back when its job ends, unless it has been committed.
///
/// An ERP has none to offer, so its source gathers the writes, and sends them in `commit`.
pub trait Outside {
    /// About the writes so far.
    fn caveats(&self) -> Vec<Caveat>;

    /// Checks an errand, and adds it to what a commit will send. It sends nothing that writes.
    fn undertake(&self, _: &Errand) -> Result<Vec<Foreseen>> {
        Err(Error::new(Code::Refused, "This app's system cannot do that."))
    }

    /// Makes the checks that would wait for the commit. Gives a ticket for [`Self::outcome_of`].
    fn prepare(&self) -> Result<String>;

    /// An error means that nothing was saved.
    fn commit(&self) -> Result<Outcome>;

    /// How an earlier transaction ended. `None` is that it has ended, but only the records can tell how.
    fn outcome_of(&self, ticket: &str) -> Result<Option<Outcome>>;

    /// What a system that cannot rehearse has told, once `commit` or `outcome_of` has found a change saved.
    fn aftermath(&self) -> Aftermath {
        Aftermath::default()
    }
}

/// Something that a rehearsal cannot see or take back.
#[derive(Clone, PartialEq)]
pub struct Caveat {
    pub text: String,
    /// Whether it keeps the change from being undone.
    pub is_final: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Saved,
    NotSaved,
    Unknown,
}
