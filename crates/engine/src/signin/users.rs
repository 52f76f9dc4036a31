//! Adding, changing and removing users. Only an owner does, and never through a tool.

use docent_model::text::{quote, token};
use docent_model::{Code, Error, Result, Type};
use docent_source::{Books, Ledger, Membership, User};
use serde_json::json;

use crate::access::Caller;
use crate::context::Origin;
use crate::{Engine, Interface};

/// What is not given stays as it is.
#[derive(Default)]
pub struct UserEdit {
    pub name: String,
    pub email: Option<String>,
    pub is_owner: Option<bool>,
    pub role: Option<String>,
    /// The app that `role` is for, if not for every app.
    pub app: Option<String>,
}

pub struct Account {
    pub name: String,
    pub email: Option<String>,
    pub has_password: bool,
    /// `owner`, `viewer of every app`, `clerk of shop`.
    pub roles: Vec<String>,
}

pub fn one_line(what: &str, text: &str) -> Result<String> {
    match text.trim() {
        text if text.len() > 100 || text.contains(char::is_control) => {
            Err(Error::invalid(format!("A {what} is one line of at most 100 bytes.")))
        }
        text => Ok(text.to_owned()),
    }
}

/// No two users' names differ only in letter case.
pub fn find(books: &dyn Books, name: &str) -> Result<Option<User>> {
    if name.contains('\0') {
        return Ok(None);
    }
    match books.user(name.trim())? {
        None => Ok(books.users()?.into_iter().find(|user| user.name.to_lowercase() == name.trim().to_lowercase())),
        exact => Ok(exact),
    }
}

pub fn known(books: &dyn Books, name: &str) -> Result<User> {
    find(books, name)?.ok_or_else(|| Error::new(Code::NotFound, format!("There is no user {}.", quote(name))))
}

pub fn find_or_add(ledger: &dyn Ledger, name: &str) -> Result<User> {
    let name = Some(one_line("user's name", name)?).filter(|name| !name.is_empty());
    let name = name.ok_or_else(|| Error::invalid("A user needs a name."))?;
    if let Some(user) = find(ledger, &name)? {
        return Ok(user);
    }
    let user = User { name, ..User::default() };
    ledger.put_user(&user).map(|()| user)
}

/// A role in every app replaces the user's others.
pub fn set_role(ledger: &dyn Ledger, membership: Membership) -> Result<()> {
    if membership.app.is_none() {
        end_memberships(ledger, &membership.user)?;
    }
    ledger.put_membership(&membership)
}

fn end_memberships(ledger: &dyn Ledger, user: &str) -> Result<()> {
    ledger.memberships_of(user)?.iter().try_for_each(|other| ledger.remove_membership(user, other.app.as_deref()))
}

fn keep_an_owner(books: &dyn Books, leaving: &User) -> Result<()> {
    if books.users()?.iter().any(|user| user.is_owner && user.name != leaving.name) {
        return Ok(());
    }
    Err(Error::new(
        Code::Refused,
        format!("{} is the last owner. Make another user an owner first.", token(&leaving.name)),
    ))
}

pub(crate) fn roles(books: &dyn Books, user: &User) -> Result<Vec<String>> {
    let role = |m: Membership| format!("{} of {}", m.role, m.app.as_deref().unwrap_or("every app"));
    let roles = books.memberships_of(&user.name)?.into_iter().map(role);
    Ok(user.is_owner.then(|| "owner".to_owned()).into_iter().chain(roles).collect())
}

pub(super) fn permit_owner(caller: &Caller) -> Result<()> {
    if caller.oversees() { Ok(()) } else { Err(Error::new(Code::Forbidden, "Only an owner can manage users.")) }
}

impl Engine {
    pub fn accounts(&self, caller: &Caller) -> Result<Vec<Account>> {
        permit_owner(caller)?;
        self.store.read(|books| {
            let account = |user: User| {
                let roles = roles(books, &user)?;
                Ok(Account { name: user.name, email: user.email, has_password: user.password.is_some(), roles })
            };
            books.users()?.into_iter().map(account).collect()
        })
    }

    /// Adds the user if need be, and gives their name.
    pub async fn put_user(&self, caller: &Caller, interface: Interface, edit: UserEdit) -> Result<String> {
        permit_owner(caller)?;
        let (app, role) = self.app_and_role(caller, edit.app.as_deref(), edit.role.as_deref())?;
        if app.is_some() && role.is_none() {
            return Err(Error::invalid("Name the role that the user is to have in that app."));
        }
        let email = edit.email.map(|email| Type::Email.fit(email.trim().to_lowercase().as_str().into())).transpose()?;
        let origin = Origin::of_command(caller, interface, "put_user");
        let work = move |ledger: &dyn Ledger| {
            let mut user = find_or_add(ledger, &edit.name)?;
            if let Some(email) = email.map(|email| email.text().to_owned()).filter(|e| user.email.as_ref() != Some(e)) {
                if let Some(other) = ledger.users()?.iter().find(|other| other.email.as_ref() == Some(&email)) {
                    return Err(Error::new(
                        Code::Conflict,
                        format!("{} has this address already.", token(&other.name)),
                    ));
                }
                (user.email, user.subject) = (Some(email), None);
            }
            user.is_owner = edit.is_owner.unwrap_or(user.is_owner);
            match (user.is_owner, &role) {
                (true, Some(_)) => return Err(Error::invalid("An owner is an admin of every app, and takes no role.")),
                (true, None) => end_memberships(ledger, &user.name)?,
                (false, _) => keep_an_owner(ledger, &user)?,
            }
            ledger.put_user(&user)?;
            let detail =
                json!({"user": user.name, "email": user.email, "owner": user.is_owner, "role": role, "app": app});
            role.into_iter().try_for_each(|role| {
                set_role(ledger, Membership { user: user.name.clone(), app: app.clone(), role })
            })?;
            origin.audit(ledger, "committed", None, detail.to_string()).map(|()| user.name)
        };
        self.store.write(work).await
    }

    /// Their sessions, their tokens and their accounts in ERPs end with them.
    pub async fn remove_user(&self, caller: &Caller, interface: Interface, name: String) -> Result<()> {
        permit_owner(caller)?;
        let origin = Origin::of_command(caller, interface, "remove_user");
        let name = self.store.read(|books| known(books, &name))?.name;
        let linked: Vec<_> = self.attached()?.into_iter().filter(|(.., own)| own.linked.contains_key(&name)).collect();
        let former = name.clone();
        let work = move |ledger: &dyn Ledger| {
            let user = known(ledger, &name)?;
            keep_an_owner(ledger, &user)?;
            ledger.remove_user(&user.name)?;
            origin.audit(ledger, "committed", None, json!({"user": user.name}).to_string())
        };
        self.store.write(work).await?;
        // Else a later user of that name would find the accounts theirs.
        for (app, ..) in linked {
            self.link(&app, &former, None).await?;
        }
        Ok(())
    }
}
