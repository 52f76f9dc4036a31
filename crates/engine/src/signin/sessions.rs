//! Being signed in as a person, which no bearer token is: by a one-time link, or through single sign-on.

use std::time::Duration;

use docent_model::text::quote;
use docent_model::{Code, Error, Result};
use docent_source::{Ledger, User};
use serde_json::json;

use super::secrets::{self, Kind};
use super::users;
use crate::access::{Caller, Policy};
use crate::context::Origin;
use crate::{Engine, Interface};

pub const SESSION_TIME: Duration = Duration::from_secs(14 * 24 * 3600);
pub(super) const SESSION: Kind = Kind("session", SESSION_TIME);
const LINK: Kind = Kind("link", Duration::from_secs(15 * 60));

/// Someone who is signed in, or who has a shell on the store. Only a person decides on a change or lets a client in.
pub struct Person {
    pub caller: Caller,
    pub(crate) interface: Interface,
    /// What each form that they send must carry, and that no other site can know.
    pub form_key: String,
}

impl Person {
    pub(crate) fn origin(&self, tool: &'static str) -> Origin {
        Origin::of_command(&self.caller, self.interface, tool)
    }

    pub fn as_owner(&self) -> Result<&Caller> {
        self.caller
            .oversees()
            .then_some(&self.caller)
            .ok_or_else(|| Error::new(Code::Forbidden, "Only an owner can do this."))
    }
}

/// Gives the session's secret.
pub(super) fn begin(ledger: &dyn Ledger, user: &str, by: &str) -> Result<String> {
    Origin::of_visitor(user, "sign_in").audit(ledger, "signed_in", None, json!({"by": by}).to_string())?;
    SESSION.issue(ledger, user, &())
}

impl Engine {
    pub fn person_at_shell(&self) -> Result<Person> {
        Ok(Person { caller: self.owner(Policy::Auto)?, interface: Interface::Cli, form_key: String::new() })
    }

    pub fn person(&self, session: &str) -> Result<Option<Person>> {
        let Some((user, ())) = self.store.read(|books| SESSION.find(books, session))? else { return Ok(None) };
        let form_key = secrets::digest(&format!("forms of {session}"));
        Ok(Some(Person { caller: self.acting_as(&user, None)?, interface: Interface::Console, form_key }))
    }

    pub async fn sign_out(&self, session: String) -> Result<()> {
        self.store.write(move |ledger| SESSION.remove(ledger, &session)).await
    }

    /// The secret of a link that signs that user, or else an owner, in once.
    pub async fn create_link(&self, user: Option<String>) -> Result<String> {
        let origin = self.person_at_shell()?.origin("create_link");
        let work = move |ledger: &dyn Ledger| {
            let user = users::known(ledger, user.as_deref().unwrap_or(&origin.user))?.name;
            origin.audit(ledger, "committed", None, json!({"user": user}).to_string())?;
            LINK.issue(ledger, &user, &())
        };
        self.store.write(work).await
    }

    /// The same for the owner, as a server starts. Only its use is audited, since nobody has asked for it.
    pub async fn create_first_link(&self) -> Result<String> {
        let owner = self.owner(Policy::Read)?.user().to_owned();
        self.store.write(move |ledger| LINK.issue(ledger, &owner, &())).await
    }

    /// Gives the session's secret.
    pub async fn sign_in_by_link(&self, link: String) -> Result<String> {
        self.doorway.knock()?;
        let spent =
            || Error::new(Code::Expired, "This link has been used, or is over 15 minutes old. Ask for a new one.");
        self.store.write(move |ledger| begin(ledger, &LINK.redeem(ledger, &link)?.ok_or_else(spent)?, "link")).await
    }

    /// For whom the provider has vouched. The first time, a user is found by `email`, which it must have verified.
    pub async fn sign_in_by_provider(&self, subject: String, email: Option<String>) -> Result<String> {
        let work = move |ledger: &dyn Ledger| {
            let (users, email) = (ledger.users()?, email.map(|email| email.to_lowercase()));
            if let Some(user) = users.iter().find(|user| user.subject.as_ref() == Some(&subject)) {
                return begin(ledger, &user.name, "provider");
            }
            let has_address = |user: &User| email == Some(user.email.as_ref().unwrap_or(&user.name).to_lowercase());
            let Some(user) = users.into_iter().find(|user| user.subject.is_none() && has_address(user)) else {
                let why = email.map_or("The provider gave no verified email address.".to_owned(), |email| {
                    format!("No user here has the address {}.", quote(&email))
                });
                return Err(Error::new(Code::Forbidden, format!("{why} Ask an owner to add you.")));
            };
            ledger.put_user(&User { subject: Some(subject), ..user.clone() })?;
            begin(ledger, &user.name, "provider")
        };
        self.store.write(work).await
    }
}
