//! Passwords, and the invitations by which a user first sets one.

use std::time::Duration;

use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use docent_model::{Code, Error, Result};
use docent_source::{Ledger, User};
use jiff::Timestamp;
use serde_json::json;
use tokio::sync::Semaphore;

use super::secrets::Kind;
use super::sessions::{self, Person, SESSION};
use super::users;
use crate::Engine;
use crate::access::Meter;
use crate::context::Origin;

pub const LEAST_PASSWORD_LETTERS: usize = 12;
const MOST_PASSWORD_BYTES: usize = 1024;
const INVITATION: Kind = Kind("invitation", Duration::from_secs(7 * 24 * 3600));
/// How many tries at a name have failed in a row, and when the next may come.
const TRIES: Kind = Kind("tries", Duration::from_secs(24 * 3600));
const FREE_TRIES: u32 = 5;
const FIRST_WAIT: Duration = Duration::from_secs(30);
const LONGEST_WAIT: Duration = Duration::from_secs(15 * 60);
const KNOCKS_A_MINUTE: u32 = 600;

/// Bounds the work that someone who is not signed in can cause.
pub(crate) struct Doorway {
    meter: Meter,
    /// Each hash takes 19 MiB.
    hashing: Semaphore,
}

impl Default for Doorway {
    fn default() -> Self {
        Self { meter: Meter::default(), hashing: Semaphore::new(2) }
    }
}

impl Doorway {
    pub fn knock(&self) -> Result<()> {
        self.meter.spend(KNOCKS_A_MINUTE)
    }

    async fn hashing<T: Send + 'static>(&self, work: impl FnOnce(Argon2) -> T + Send + 'static) -> Result<T> {
        let _turn = self.hashing.acquire().await;
        tokio::task::spawn_blocking(|| work(Argon2::default())).await.map_err(Error::internal)
    }

    async fn hash(&self, password: String) -> Result<String> {
        if password.chars().count() < LEAST_PASSWORD_LETTERS || password.len() > MOST_PASSWORD_BYTES {
            let rule = format!("at least {LEAST_PASSWORD_LETTERS} characters, and at most {MOST_PASSWORD_BYTES} bytes");
            return Err(Error::invalid(format!("A password has {rule}.")));
        }
        let hash = self.hashing(move |argon| argon.hash_password(password.as_bytes()).map(|hash| hash.to_string()));
        hash.await?.map_err(Error::internal)
    }
}

/// A try is counted before it is judged, so that many at once gain nothing. An unknown name is treated like any other.
fn count_try(ledger: &dyn Ledger, name: &str) -> Result<()> {
    let (tries, next) = TRIES.find::<(u32, Timestamp)>(ledger, name)?.map(|(_, body)| body).unwrap_or_default();
    if let Ok(wait) = Duration::try_from(next.duration_since(Timestamp::now())) {
        return Err(Error::later("Too many wrong passwords have been tried for this name.", wait));
    }
    let doublings = (tries + 1).checked_sub(FREE_TRIES);
    let next = doublings.map(|doublings| crate::after((FIRST_WAIT * (1 << doublings.min(10))).min(LONGEST_WAIT)));
    TRIES.put(ledger, name, "", &(tries + 1, next.unwrap_or_default()))
}

/// A new password ends every session. Gives the secret of a fresh one.
fn set_password(ledger: &dyn Ledger, name: &str, hash: String) -> Result<String> {
    ledger.put_user(&User { password: Some(hash), ..users::known(ledger, name)? })?;
    [SESSION, INVITATION].iter().try_for_each(|kind| ledger.remove_tickets(kind.0, name))?;
    TRIES.remove(ledger, &name.to_lowercase())?;
    Origin::of_visitor(name, "set_password").audit(ledger, "committed", None, "{}".to_owned())?;
    sessions::begin(ledger, name, "password")
}

impl Engine {
    /// Gives the session's secret.
    pub async fn sign_in(&self, name: &str, password: String) -> Result<String> {
        let user = self.check_password(name, password).await?;
        self.store.write(move |ledger| sessions::begin(ledger, &user, "password")).await
    }

    async fn check_password(&self, name: &str, password: String) -> Result<String> {
        self.doorway.knock()?;
        let key = name.trim().to_lowercase();
        let (user, counted) = (self.store.read(|books| users::find(books, name))?, key.clone());
        self.store.write(move |ledger| count_try(ledger, &counted)).await?;
        let hash = user.as_ref().and_then(|user| user.password.clone());
        let is_right = self.doorway.hashing(move |argon| match hash {
            Some(hash) => argon.verify_password(password.as_bytes(), hash.as_str()).is_ok(),
            // The same work, so that the time tells nothing of who has a password.
            None => argon.hash_password(password.as_bytes()).is_ok_and(|_| false),
        });
        match (is_right.await?, user) {
            (true, Some(user)) => self.store.write(move |ledger| TRIES.remove(ledger, &key)).await.map(|()| user.name),
            (_, user) => {
                // A name that is no user's may be a password, typed in the wrong field.
                let origin = Origin::of_visitor(user.as_ref().map_or("", |user| &user.name), "sign_in");
                self.activity.log(origin.entry(Code::Unauthenticated.name(), None, "{}".to_owned()));
                Err(Error::new(Code::Unauthenticated, "The name or the password is wrong."))
            }
        }
    }

    pub fn has_password(&self, person: &Person) -> Result<bool> {
        Ok(self.store.read(|books| users::known(books, person.caller.user()))?.password.is_some())
    }

    /// Gives the secret of the one session that is left.
    pub async fn change_password(&self, person: &Person, current: String, new: String) -> Result<String> {
        let (name, hash) = (person.caller.user().to_owned(), self.doorway.hash(new).await?);
        if self.has_password(person)? {
            self.check_password(&name, current).await?;
        }
        self.store.write(move |ledger| set_password(ledger, &name, hash)).await
    }

    /// The secret of a link at which the user sets a password, whether or not they have one. It ends any earlier link.
    pub async fn invite(&self, owner: &Person, name: String) -> Result<String> {
        users::permit_owner(&owner.caller)?;
        let origin = owner.origin("invite");
        let work = move |ledger: &dyn Ledger| {
            let user = users::known(ledger, &name)?.name;
            ledger.remove_tickets(INVITATION.0, &user)?;
            origin.audit(ledger, "committed", None, json!({"user": user}).to_string())?;
            INVITATION.issue(ledger, &user, &())
        };
        self.store.write(work).await
    }

    /// The user whom an invitation is for.
    pub fn invited(&self, invitation: &str) -> Result<String> {
        self.store.read(|books| INVITATION.find(books, invitation))?.map(|(user, ())| user).ok_or_else(spent)
    }

    /// Gives the session's secret.
    pub async fn accept_invitation(&self, invitation: String, password: String) -> Result<String> {
        self.invited(&invitation)?;
        let hash = self.doorway.hash(password).await?;
        let work = move |ledger: &dyn Ledger| {
            set_password(ledger, &INVITATION.redeem(ledger, &invitation)?.ok_or_else(spent)?, hash)
        };
        self.store.write(work).await
    }
}

fn spent() -> Error {
    Error::new(Code::Expired, "This invitation has been used, or is over 7 days old. Ask an owner for a new one.")
}
