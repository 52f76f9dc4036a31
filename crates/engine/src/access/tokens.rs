//! Making bearer tokens, and finding out who holds one. The store keeps only a token's SHA-256 digest.

use std::sync::Arc;
use std::time::Duration;

use docent_model::names::{Named, Notes};
use docent_model::text::quote;
use docent_model::{App, Code, Error, Result};
use docent_source::{Books, Ledger, Membership, Token};
use jiff::Timestamp;
use serde_json::json;

use super::{Caller, Identity, Limits, Policy};
use crate::context::Origin;
use crate::signin::{Person, secrets, users};
use crate::{Engine, Interface};

pub struct NewToken {
    /// An owner, where none is named.
    pub user: Option<String>,
    pub label: String,
    pub role: Option<String>,
    pub app: Option<String>,
    pub policy: Policy,
    pub limits: Limits,
    pub lifetime: Option<Duration>,
}

impl Engine {
    pub async fn authenticate(&self, secret: &str) -> Result<Caller> {
        self.bearer_of(secret).await.inspect_err(|error| {
            let (token, interface) = (Some(secrets::token_id(secret).into()), Interface::Rest);
            let origin = Origin { token, interface, ..Origin::of_visitor("", "authenticate") };
            self.activity.log_turned_away(origin.entry(error.code.name(), None, error.message.clone()));
        })
    }

    async fn bearer_of(&self, secret: &str) -> Result<Caller> {
        let (directory, digest) = (self.directory_at(self.store.shared_generation().await?)?, secrets::digest(secret));
        let known = directory.identities.read().get(&digest).cloned();
        let identity = match known {
            Some(identity) => identity,
            None => {
                let unknown = "This token is not known. Sign in again, or ask an owner for a new one.";
                let identity = self.store.read(|books| self.holder(books, &digest))?;
                let identity = Arc::new(identity.ok_or_else(|| Error::new(Code::Unauthenticated, unknown))?);
                directory.identities.write().insert(digest, Arc::clone(&identity));
                identity
            }
        };
        if identity.expires.is_some_and(|expires| expires <= Timestamp::now()) {
            let message = "This token has expired. Refresh it, or ask an owner for a new one.";
            return Err(Error::new(Code::Unauthenticated, message));
        }
        Ok(Caller { identity, directory, files: None, only_app: None })
    }

    /// Whoever holds the token with that id or digest.
    fn holder(&self, books: &dyn Books, key: &str) -> Result<Option<Identity>> {
        let Some(token) = books.token(key)? else { return Ok(None) };
        let Some(user) = Identity::of(books, &token.user, token.writes.parse()?)? else { return Ok(None) };
        let mut limits: Limits = serde_json::from_str(&token.limits).map_err(Error::internal)?;
        limits.rate = limits.rate.or((!user.is_owner).then_some(Limits::USUAL_RATE));
        Ok(Some(Identity {
            limits,
            meter: Arc::clone(self.meters.lock().entry(token.id.clone()).or_default()),
            token: Some(token.id.into()),
            only_apps: token.apps,
            only_role: token.role,
            audience: token.audience,
            expires: token.expires,
            ..user
        }))
    }

    /// Whoever has a shell on the store is its owner.
    pub fn owner(&self, policy: Policy) -> Result<Caller> {
        let directory = self.directory()?;
        let identity =
            Identity { meter: Arc::clone(&self.shell), ..Identity::new(Arc::clone(&directory.owner), true, policy) };
        Ok(Caller { identity: Arc::new(identity), directory, files: None, only_app: None })
    }

    /// The same caller, with the apps as they are now.
    pub(crate) fn refreshed(&self, caller: &Caller) -> Result<Caller> {
        Ok(Caller { directory: self.directory()?, ..caller.clone() })
    }

    /// For work that outlasts a request: it fails once the caller's token has been revoked.
    pub fn renewed(&self, caller: &Caller) -> Result<Caller> {
        let again =
            caller.identity.token.as_deref().map(|token| self.acting_as(caller.user(), Some(token))).transpose()?;
        Ok(Caller {
            identity: again.map_or_else(|| Arc::clone(&caller.identity), |again| again.identity),
            ..self.refreshed(caller)?
        })
    }

    /// A user with the rights that they have now: through that token, or else in person.
    pub(crate) fn acting_as(&self, user: &str, token: Option<&str>) -> Result<Caller> {
        let identity = self.store.read(|books| match token {
            Some(token) => self.holder(books, token),
            None => Identity::of(books, user, Policy::Auto),
        })?;
        let gone = || match token {
            Some(token) => Error::new(Code::Forbidden, format!("The token {token} has been revoked.")),
            None => Error::new(Code::Forbidden, format!("The user {} no longer exists.", quote(user))),
        };
        Ok(Caller {
            identity: Arc::new(identity.ok_or_else(gone)?),
            directory: self.directory()?,
            files: None,
            only_app: None,
        })
    }

    /// The caller's own or, for an owner, everyone's.
    pub fn tokens(&self, caller: &Caller) -> Result<Vec<Token>> {
        let mut tokens = self.store.read(|books| books.tokens())?;
        tokens.retain(|token| caller.oversees() || token.user == caller.user());
        Ok(tokens)
    }

    /// The roles that bound what a token's user can do, like `operator of shop`.
    pub fn roles_of(&self, user: &str) -> Result<Vec<String>> {
        self.store.read(|books| books.user(user)?.map_or(Ok(Vec::new()), |user| users::roles(books, &user)))
    }

    /// Takes a token's id, or the token itself, and gives its id.
    pub async fn revoke_token(&self, caller: &Caller, interface: Interface, given: &str) -> Result<String> {
        let is_meant = |token: &Token| token.id == given || token.digest == secrets::digest(given);
        let unknown = || Error::new(Code::NotFound, "There is no such token. The list of tokens gives their ids.");
        let id = self.tokens(caller)?.into_iter().find(is_meant).ok_or_else(unknown)?.id;
        let origin = Origin::of_command(caller, interface, "revoke_token");
        self.store.write(move |ledger| revoke(ledger, &origin, &id).map(|()| id)).await
    }

    /// Gives the token's id and its secret, which cannot be had again.
    pub async fn create_token(&self, person: &Person, new: NewToken) -> Result<(String, String)> {
        let owner = person.as_owner()?;
        let (app, role) = self.app_and_role(owner, new.app.as_deref(), new.role.as_deref())?;
        let (name, secret) = (new.user.unwrap_or_else(|| owner.user().to_owned()), secrets::new("dct_")?);
        let mut token = Token {
            id: secrets::token_id(&secret),
            digest: secrets::digest(&secret),
            label: users::one_line("label", &new.label)?,
            writes: new.policy.name().to_owned(),
            limits: json!(new.limits).to_string(),
            expires: new.lifetime.map(crate::after),
            ..Token::default()
        };
        let origin = person.origin("create_token");
        let work = move |ledger: &dyn Ledger| {
            let user = users::find_or_add(ledger, &name)?;
            let detail =
                json!({"token": token.id, "user": user.name, "writes": token.writes, "role": role, "app": app});
            token.user = user.name;
            // An owner is above memberships, so for an owner a role narrows the token instead.
            match role {
                Some(role) if !user.is_owner => {
                    users::set_role(ledger, Membership { user: token.user.clone(), app, role })?
                }
                role => (token.apps, token.role) = (app.map(|app| vec![app]), role),
            }
            ledger.put_token(&token)?;
            origin.audit(ledger, "committed", None, detail.to_string())
        };
        self.store.write(work).await.map(|()| (secrets::token_id(&secret), secret))
    }

    /// Their proper names. A role in every app is one of those that are built in.
    pub(crate) fn app_and_role(
        &self,
        owner: &Caller,
        app: Option<&str>,
        role: Option<&str>,
    ) -> Result<(Option<String>, Option<String>)> {
        let app = app.map(|app| owner.access(app, &mut Notes::default())).transpose()?.map(|access| access.installed);
        let (every, name) = (App::absent(""), app.as_ref().map(|installed| installed.app.name.clone()));
        let role = role.map(|role| app.as_ref().map_or(&every, |app| &app.app).role(role, &mut Notes::default()));
        let role = role.transpose().map_err(|mut error| {
            error.message.push_str(if app.is_none() { " For an app's own role, name the app too." } else { "" });
            error
        })?;
        Ok((name, role.map(|role| role.name.clone())))
    }
}

pub(crate) fn revoke(ledger: &dyn Ledger, origin: &Origin, id: &str) -> Result<()> {
    ledger.remove_token(id)?;
    origin.audit(ledger, "committed", None, json!({"token": id}).to_string())
}
