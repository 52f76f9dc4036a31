//! Who is calling, and what they may do in each app.

mod limits;
pub(crate) mod members;
mod rights;
mod tokens;
mod unattended;

use std::sync::Arc;

use docent_model::names::{self, Notes};
use docent_model::role::ADMIN;
use docent_model::{App, Call, Code, Error, Result, naming};
use docent_source::{Books, Membership, Source};
use jiff::Timestamp;
pub use limits::Limits;
pub(crate) use limits::Meter;
pub use rights::{Policy, Power, Rights};
use serde_json::json;
pub use tokens::NewToken;
pub(crate) use tokens::revoke;

use crate::Engine;
use crate::automation::Cause;
use crate::catalog::Reach;
use crate::directory::{Directory, Installed};
use crate::import::LocalFiles;

/// A user, as far as their credential lets them go.
#[derive(Clone)]
pub(crate) struct Identity {
    pub user: Arc<str>,
    pub token: Option<Arc<str>>,
    pub policy: Policy,
    pub limits: Limits,
    pub meter: Arc<Meter>,
    /// The run that acts as this user, where nobody is at hand.
    pub cause: Option<Cause>,
    is_owner: bool,
    memberships: Vec<Membership>,
    only_apps: Option<Vec<String>>,
    only_role: Option<String>,
    audience: Option<String>,
    expires: Option<Timestamp>,
}

/// An identity and the apps as they stand. It is good for one request.
#[derive(Clone)]
pub struct Caller {
    pub(crate) identity: Arc<Identity>,
    directory: Arc<Directory>,
    /// The files that someone at a shell has named.
    pub(crate) files: Option<Arc<LocalFiles>>,
    /// With one, it sees no other app.
    only_app: Option<String>,
}

/// A caller's way into one app. Every plan starts from one; there is no other way to a source.
#[derive(Clone)]
pub(crate) struct Access {
    pub installed: Arc<Installed>,
    pub identity: Arc<Identity>,
    pub rights: Rights,
}

impl Access {
    /// The app as the caller's role sees it.
    pub fn app(&self) -> &App {
        &self.rights.view().app
    }

    /// The app's source, under the caller's own account where it has one.
    pub fn source(&self) -> Result<Arc<dyn Source>> {
        self.installed.source_for(&self.identity.user)
    }

    pub fn is_erp(&self) -> bool {
        self.installed.source.capabilities().is_erp
    }

    /// The same caller with the rights of an app itself, under which its scripts and rules run.
    pub fn as_app(&self, installed: &Arc<Installed>) -> Self {
        let rights = Rights::new(installed.whole(), self.identity.policy, installed.source.capabilities());
        Self { installed: Arc::clone(installed), identity: Arc::clone(&self.identity), rights }
    }
}

impl Identity {
    /// A user in person, or at a shell.
    fn of(books: &dyn Books, name: &str, policy: Policy) -> Result<Option<Self>> {
        let Some(user) = books.user(name)? else { return Ok(None) };
        Ok(Some(Self {
            memberships: books.memberships_of(name)?,
            ..Self::new(user.name.into(), user.is_owner, policy)
        }))
    }

    fn new(user: Arc<str>, is_owner: bool, policy: Policy) -> Self {
        let (token, limits, meter, cause, memberships, only_apps, only_role, audience, expires) = Default::default();
        Self {
            user,
            token,
            policy,
            limits,
            meter,
            cause,
            is_owner,
            memberships,
            only_apps,
            only_role,
            audience,
            expires,
        }
    }

    fn role_in(&self, app: &str) -> Option<&str> {
        if self.only_apps.as_ref().is_some_and(|only| !only.iter().any(|only| only == app)) {
            return None;
        }
        let membership = |app: Option<&str>| self.memberships.iter().find(|member| member.app.as_deref() == app);
        let own = if self.is_owner { ADMIN } else { &membership(Some(app)).or_else(|| membership(None))?.role };
        // Only an admin is sure to hold all that another role does.
        match self.only_role.as_deref() {
            Some(only) => (own == ADMIN || own == only).then_some(only),
            None => Some(own),
        }
    }
}

impl Caller {
    pub fn user(&self) -> &str {
        &self.identity.user
    }

    /// The same user, held to one role in one app. Only an admin of that app gets a role other than their own.
    pub fn in_role(&self, app: &str, role: &str) -> Option<Self> {
        let role_now = self.identity.role_in(app)?;
        let (only_apps, only_role) = (Some(vec![app.to_owned()]), Some(role.to_owned()));
        let identity = Arc::new(Identity { only_apps, only_role, ..(*self.identity).clone() });
        Some(Self { identity, ..self.clone() }).filter(|held| role_now == ADMIN && held.apps().next().is_some())
    }

    pub fn within(self, app: &str) -> Self {
        Self { only_app: Some(app.to_owned()), ..self }
    }

    /// Counts a call against its token's rate.
    pub fn count_call(&self) -> Result<()> {
        self.identity.limits.rate.map_or(Ok(()), |rate| self.identity.meter.spend(rate))
    }

    /// The address that its token was issued for, if it is so bound.
    pub fn audience(&self) -> Option<&str> {
        self.identity.audience.as_deref()
    }

    fn access_to(&self, installed: &Arc<Installed>) -> Option<Access> {
        let is_in_scope = self.only_app.as_ref().is_none_or(|only| *only == installed.app.name);
        let lens = installed.lens(self.identity.role_in(&installed.app.name).filter(|_| is_in_scope)?)?;
        let rights = Rights::new(lens, self.identity.policy, installed.source.capabilities());
        Some(Access { installed: Arc::clone(installed), identity: Arc::clone(&self.identity), rights })
    }

    /// The apps that the caller can see. Any other is treated as if it did not exist.
    pub(crate) fn apps(&self) -> impl Iterator<Item = Access> + Clone {
        self.directory.apps.iter().filter_map(|installed| self.access_to(installed))
    }

    pub(crate) fn access(&self, app: &str, notes: &mut Notes) -> Result<Access> {
        names::pick("app", app, self.apps(), notes)
            .map_err(|error| error.or_not_found().then(Call::new("browse_screens", json!({}))))
    }

    /// The caller's rights in the app of exactly that name. Where there is none, those that they have in every app.
    pub(crate) fn access_even_if_absent(&self, engine: &Engine, name: &str) -> Option<Access> {
        match self.directory.apps.iter().find(|installed| names::key(&installed.app.name) == names::key(name)) {
            Some(installed) => self.access_to(installed).filter(|_| installed.app.name == name),
            None => self.access_to(&Installed::absent(&*engine.store, name)),
        }
    }

    /// The way to create an app of that name.
    pub(crate) fn access_to_new(&self, engine: &Engine, name: &str) -> Result<Access> {
        if !self.can_create_apps() {
            return Err(Error::new(
                Code::Forbidden,
                "Only an owner, or an admin of every app, can create an app, and only with a token that may write.",
            ));
        }
        let message = format!(
            "An app named {name} exists already. Change it with update_app or an upsert tool, or choose another name."
        );
        self.access_even_if_absent(engine, name)
            .filter(|access| access.app().version == 0)
            .ok_or_else(|| Error::new(Code::Conflict, message).at("name").then(Call::new("list_apps", json!({}))))
    }

    /// The app or, for whoever may create one, the way to that.
    pub(crate) fn access_or_new(&self, engine: &Engine, name: &str, notes: &mut Notes) -> Result<Access> {
        let plain = if naming::is_plain(name) { name.to_owned() } else { naming::snake(name, "app") };
        match self.access(name, notes) {
            Err(error) if error.code == Code::NotFound && self.can_create_apps() && !plain.is_empty() => {
                self.access(&plain, notes).or_else(|_| self.access_to_new(engine, &plain))
            }
            found => found,
        }
    }

    pub fn can_create_apps(&self) -> bool {
        // No app has an empty name, so only a role in every app applies to it.
        self.identity.role_in("") == Some(ADMIN) && self.identity.policy != Policy::Read && self.only_app.is_none()
    }

    /// The most that the caller may do in any app.
    pub fn power(&self) -> Power {
        let anywhere = self.apps().map(|access| access.rights.power());
        anywhere.chain(self.can_create_apps().then_some(Power::Build)).max().unwrap_or(Power::Read)
    }

    /// The caller's rights in each app that they can see.
    pub fn rights(&self) -> impl Iterator<Item = Rights> {
        self.apps().map(|access| access.rights)
    }

    pub fn reach(&self) -> Reach {
        let has_jobs =
            |access: Access| access.installed.attachment.is_none() || access.installed.source.jobs().is_some();
        Reach { power: self.power(), has_jobs: self.apps().any(has_jobs) }
    }

    /// Whether this is an owner, with a credential that nothing narrows to some apps or to a role.
    pub fn oversees(&self) -> bool {
        self.identity.is_owner && self.identity.only_role.is_none() && self.identity.only_apps.is_none()
    }
}

impl names::Named for Access {
    fn name(&self) -> &str {
        &self.installed.app.name
    }

    fn aliases(&self) -> impl Iterator<Item = &str> {
        self.installed.app.aliases()
    }
}
