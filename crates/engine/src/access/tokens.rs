//! Making bearer tokens, and finding out who holds one. The store keeps only a token's SHA-256 digest.

use std::sync::Arc;

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use docent_model::names::{Named, Notes};
use docent_model::text::quote;
use docent_model::{Code, Error, Result};
use docent_source::{Account, Membership, Token};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Caller, Identity, OWNER, Policy, Role};
use crate::context::Origin;
use crate::{Engine, Interface};

pub struct NewToken {
    pub user: String,
    pub role: Option<Role>,
    pub app: Option<String>,
    pub policy: Policy,
}

impl Engine {
    pub fn authenticate(&self, secret: &str) -> Result<Caller> {
        let directory = self.directory.current(&*self.store)?;
        let digest: [u8; 32] = Sha256::digest(secret).into();
        let known = directory.identities.read().get(&digest).cloned();
        if let Some(identity) = known {
            return Ok(Caller { identity, directory });
        }
        let unknown = || Error::new(Code::Unauthenticated, "This token is not known. Ask the owner for a new one.");
        let token = self.store.token(&BASE64.encode(digest))?.ok_or_else(unknown)?;
        let identity = Arc::new(Identity {
            account: self.store.account(&token.user)?.ok_or_else(unknown)?,
            user: token.user.into(),
            token: Some(token.id.into()),
            policy: token.writes.parse()?,
            only_app: token.app,
            at_most: token.role.map(|role| role.parse()).transpose()?,
        });
        directory.identities.write().insert(digest, Arc::clone(&identity));
        Ok(Caller { identity, directory })
    }

    /// Whoever has a shell on the store is its owner.
    pub fn owner(&self, policy: Policy) -> Result<Caller> {
        self.caller(OWNER, Account { is_owner: true, memberships: Vec::new() }, policy)
    }

    /// The same caller, with the apps as they are now.
    pub(crate) fn refreshed(&self, caller: &Caller) -> Result<Caller> {
        Ok(Caller { identity: Arc::clone(&caller.identity), directory: self.directory.current(&*self.store)? })
    }

    pub fn tokens(&self) -> Result<Vec<Token>> {
        self.store.tokens()
    }

    /// Takes a token's id, or the token itself, and gives its id.
    pub async fn revoke_token(&self, given: &str) -> Result<String> {
        let id =
            self.store.token(&BASE64.encode(Sha256::digest(given)))?.map_or_else(|| given.to_owned(), |token| token.id);
        let origin = Origin::of_command(&self.owner(Policy::Auto)?, Interface::Cli, "revoke_token");
        let revoke = move |ledger: &dyn docent_source::Ledger| match ledger.remove_token(&id)? {
            true => origin.audit(ledger, "committed", None, json!({"token": id}).to_string()).map(|()| id),
            false => Err(Error::new(Code::NotFound, "There is no such token. `docent token list` gives their ids.")),
        };
        self.store.write(revoke).await
    }

    /// A user with the rights that they have now, for work that is done on their behalf.
    pub(crate) fn acting_as(&self, user: &str) -> Result<Caller> {
        let gone = || Error::new(Code::Forbidden, format!("The user {} no longer exists.", quote(user)));
        self.caller(user, self.store.account(user)?.ok_or_else(gone)?, Policy::Auto)
    }

    fn caller(&self, user: &str, account: Account, policy: Policy) -> Result<Caller> {
        let identity = Identity { user: user.into(), token: None, policy, account, only_app: None, at_most: None };
        Ok(Caller { identity: Arc::new(identity), directory: self.directory.current(&*self.store)? })
    }

    /// Gives the token's secret, which cannot be had again.
    pub async fn create_token(&self, new: NewToken) -> Result<String> {
        let user = new.user.trim().to_owned();
        if !(1..=100).contains(&user.len()) || user.contains(char::is_control) {
            return Err(Error::invalid("A user's name is one line of 1 to 100 bytes."));
        }
        let owner = self.owner(Policy::Auto)?;
        let app = new.app.map(|app| owner.access(&app, &mut Notes::default())).transpose()?;
        let (app, role) = (app.map(|access| access.app().name.clone()), new.role.map(|role| role.name().to_owned()));
        // The owner is above memberships, so for the owner a role narrows the token instead.
        let (membership, app, role) = match role {
            Some(role) if user != OWNER => (Some(Membership { app, role }), None, None),
            role => (None, app, role),
        };

        let mut random = [0; 32];
        getrandom::fill(&mut random).map_err(Error::internal)?;
        let secret = format!("dct_{}", BASE64.encode(random));
        let digest = BASE64.encode(Sha256::digest(&secret));
        let token =
            Token { id: format!("tok_{}", &digest[..10]), user, writes: new.policy.name().to_owned(), app, role };
        let origin = Origin::of_command(&owner, Interface::Cli, "create_token");
        let work = move |ledger: &dyn docent_source::Ledger| {
            ledger.add_user(&token.user)?;
            membership.iter().try_for_each(|membership| ledger.set_membership(&token.user, membership))?;
            ledger.add_token(&digest, &token)?;
            let (role, app) = membership.map_or((token.role, token.app), |member| (Some(member.role), member.app));
            let detail =
                json!({"token": token.id, "user": token.user, "writes": token.writes, "role": role, "app": app});
            origin.audit(ledger, "committed", None, detail.to_string())
        };
        self.store.write(work).await.map(|()| secret)
    }
}
