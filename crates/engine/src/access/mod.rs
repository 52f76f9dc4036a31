//! Who is calling, and what they may do in each app.

mod rights;
mod tokens;

use std::sync::Arc;

use docent_model::names::{self, Notes};
use docent_model::{App, Call, Code, Error, Result};
use docent_source::Account;
pub use rights::{Policy, Power, Rights, Role};
use serde_json::json;
pub use tokens::NewToken;

use crate::Engine;
use crate::directory::{Directory, Installed};

pub const OWNER: &str = "owner";

/// A user, as far as their credential lets them go.
pub(crate) struct Identity {
    pub user: Arc<str>,
    pub token: Option<Arc<str>>,
    pub policy: Policy,
    account: Account,
    only_app: Option<String>,
    at_most: Option<Role>,
}

/// An identity and the apps as they stand. It is good for one request.
#[derive(Clone)]
pub struct Caller {
    pub(crate) identity: Arc<Identity>,
    directory: Arc<Directory>,
}

/// A caller's way into one app. Every plan starts from one; there is no other way to a source.
#[derive(Clone)]
pub(crate) struct Access {
    pub installed: Arc<Installed>,
    pub user: Arc<str>,
    pub rights: Rights,
}

impl Access {
    pub fn app(&self) -> &App {
        &self.installed.app
    }
}

impl Identity {
    fn role_in(&self, app: &str) -> Option<Role> {
        if self.only_app.as_ref().is_some_and(|only| only != app) {
            return None;
        }
        let membership =
            |app: Option<&str>| self.account.memberships.iter().find(|member| member.app.as_deref() == app);
        let role = match membership(Some(app)).or_else(|| membership(None)) {
            _ if self.account.is_owner => Role::Admin,
            membership => membership?.role.parse().ok()?,
        };
        Some(self.at_most.map_or(role, |most| role.min(most)))
    }
}

impl Caller {
    pub(crate) fn access_to(&self, installed: &Arc<Installed>) -> Option<Access> {
        let role = self.identity.role_in(&installed.app.name)?;
        let rights = Rights::new(role, self.identity.policy, installed.source.capabilities());
        Some(Access { installed: Arc::clone(installed), user: Arc::clone(&self.identity.user), rights })
    }

    /// The apps that the caller can see. Any other is treated as if it did not exist.
    pub(crate) fn apps(&self) -> impl Iterator<Item = Access> {
        self.directory.apps.iter().filter_map(|installed| self.access_to(installed))
    }

    pub(crate) fn access(&self, app: &str, notes: &mut Notes) -> Result<Access> {
        let visible = self.directory.apps.iter().filter(|app| self.identity.role_in(&app.app.name).is_some());
        let found = names::pick("app", app, visible.map(|installed| &**installed), notes)
            .map_err(|error| error.or_not_found().then(Call::new("browse_screens", json!({}))))?;
        let access = self.apps().find(|access| std::ptr::eq(&*access.installed, found));
        access.ok_or_else(|| Error::internal("an app vanished"))
    }

    /// The caller's rights in an app that does not exist, which are those that they have in every app.
    pub(crate) fn access_to_absent(&self, engine: &Engine, name: &str) -> Option<Access> {
        let is_taken = self.directory.apps.iter().any(|installed| names::key(&installed.app.name) == names::key(name));
        let absent = Installed::new(&*engine.store, App::absent(name), "null".to_owned(), &mut Default::default());
        self.access_to(&absent).filter(|_| !is_taken)
    }

    /// The way to create an app of that name.
    pub(crate) fn access_to_new(&self, engine: &Engine, name: &str) -> Result<Access> {
        if !self.can_create_apps() {
            return Err(Error::new(
                Code::Forbidden,
                "Only the owner, or an admin of every app, can create an app, and only with a token that may write.",
            ));
        }
        let message = format!(
            "An app named {name} exists already. Change it with update_app or an upsert tool, or choose another name."
        );
        self.access_to_absent(engine, name)
            .ok_or_else(|| Error::new(Code::Conflict, message).at("name").then(Call::new("list_apps", json!({}))))
    }

    pub(crate) fn can_create_apps(&self) -> bool {
        // No app has an empty name, so only a role in every app applies to it.
        self.identity.role_in("") == Some(Role::Admin) && self.identity.policy != Policy::Read
    }

    /// The most that the caller may do in any app.
    pub fn power(&self) -> Power {
        let anywhere = self.apps().map(|access| access.rights.power());
        anywhere.chain(self.can_create_apps().then_some(Power::Build)).max().unwrap_or(Power::Read)
    }

    /// The apps that the caller can see, each with whether they may write to it.
    pub fn definitions(&self) -> Vec<(Arc<App>, bool)> {
        self.apps().map(|access| (Arc::clone(&access.installed.app), access.rights.can_write())).collect()
    }

    /// Whether the caller may look at other users' changes.
    pub(crate) fn oversees(&self) -> bool {
        self.identity.account.is_owner && self.identity.at_most.is_none()
    }
}
