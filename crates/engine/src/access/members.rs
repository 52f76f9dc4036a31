//! Changing who has which role in an app, as part of a change.

use docent_model::definition::Event;
use docent_model::evolve::Edit;
use docent_model::names::Notes;
use docent_model::text::{quote, token};
use docent_model::{App, Code, Error, JsonMap, Result};
use docent_source::{Ledger, Membership};

use crate::change::Effect;
use crate::signin::users;

pub const KIND: &str = "membership";

#[derive(Clone)]
pub struct Move {
    pub user: String,
    /// `None` ends the membership.
    pub to: Option<String>,
    /// For an undo, the role that the user must still have.
    pub from: Option<Option<String>>,
}

impl Move {
    pub fn reversing(effect: &Effect) -> Option<Self> {
        let role = |side: &Option<JsonMap>| Some(side.as_ref()?.get("role")?.as_str()?.to_owned());
        (effect.is_schema && effect.object == KIND).then(|| Self {
            user: effect.id.clone(),
            to: role(&effect.before),
            from: Some(role(&effect.after)),
        })
    }

    pub fn apply(&self, ledger: &dyn Ledger, app: &App, notes: &mut Notes) -> Result<Option<Effect>> {
        let user = match users::find(ledger, &self.user)? {
            Some(user) => user,
            None if self.to.is_some() && self.from.is_none() => {
                notes.add(format!(
                    "{} is a new user, who needs an invitation or a token from an owner.",
                    quote(&self.user)
                ));
                users::find_or_add(ledger, &self.user).map_err(|error| error.at("user"))?
            }
            None => {
                return Err(Error::new(Code::NotFound, format!("There is no user {}.", quote(&self.user))).at("user"));
            }
        };
        let (name, shown) = (&user.name, token(&user.name));
        if user.is_owner {
            let message = format!("{shown} is an owner, and so an admin of every app. No tool changes that.");
            return Err(Error::new(Code::Refused, message).at("user"));
        }
        let memberships = ledger.memberships_of(name)?;
        let role_in = |app: Option<&str>| memberships.iter().find(|m| m.app.as_deref() == app).map(|m| m.role.clone());
        let (was, everywhere) = (role_in(Some(&app.name)), role_in(None));
        if self.from.as_ref().is_some_and(|expected| *expected != was) {
            return Err(Error::new(Code::Conflict, format!("The role of {shown} has been changed since.")));
        }
        match (&self.to, everywhere) {
            (Some(role), everywhere) => {
                if let Some(usual) = everywhere.filter(|_| was.is_none()) {
                    notes.add(format!("{shown} has been {usual} here, as in every app."));
                }
                let role = app.role(role, &mut Notes::default())?.name.clone();
                ledger.put_membership(&Membership { user: name.clone(), app: Some(app.name.clone()), role })?;
            }
            (None, Some(role)) if was.is_none() => {
                let message = format!(
                    "{shown} is {role} in every app, which only an owner can end. Give them another role here."
                );
                return Err(Error::new(Code::Refused, message).at("user"));
            }
            (None, None) if was.is_none() => {
                return Err(Error::new(Code::NotFound, format!("{shown} is no member of {}.", app.name)).at("user"));
            }
            (None, everywhere) => {
                everywhere.inspect(|role| {
                    notes.add(format!("Warning: {shown} is {role} in every app, and so will be here."))
                });
                ledger.remove_membership(name, Some(&app.name))?;
            }
        }
        let side =
            |role: &Option<String>| role.clone().map(|role| JsonMap::from_iter([("role".to_owned(), role.into())]));
        let op = match (&was, &self.to) {
            (None, _) => Event::Create,
            (_, None) => Event::Delete,
            _ => Event::Update,
        };
        let (object, before, after) = (KIND.to_owned(), side(&was), side(&self.to));
        let effect = Effect { op, object, id: name.clone(), before, after, is_schema: true, ..Effect::default() };
        Ok((was != self.to).then_some(effect))
    }
}

/// Brings memberships and tokens into line with the app's new definition. Gives the memberships that must end.
pub fn carry(ledger: &dyn Ledger, app: &App, edits: &[Edit]) -> Result<Vec<Move>> {
    if app.version != 0 && !edits.iter().any(|edit| edit.kind == "role") {
        return Ok(Vec::new());
    }
    let renamed = |role: &str| {
        let edit = edits.iter().find(|edit| edit.kind == "role" && edit.former_id == role && edit.id != role);
        edit.map(|edit| edit.id.clone())
    };
    let is_deleted = |role: &str| {
        !app.is_built_in_role(role)
            && edits.iter().any(|edit| edit.kind == "role" && edit.op == Event::Delete && edit.id == role)
    };
    for mut token in ledger.tokens()? {
        let Some(apps) = token.apps.as_mut().filter(|apps| apps.contains(&app.name)) else { continue };
        // Else a later app or role of the same name would be open to it.
        apps.retain(|name| *name != app.name || app.version != 0 && !token.role.as_deref().is_some_and(is_deleted));
        token.role = token.role.map(|role| renamed(&role).unwrap_or(role));
        if apps.is_empty() { ledger.remove_token(&token.id) } else { ledger.put_token(&token) }?;
    }
    let mut ending = Vec::new();
    for membership in ledger.memberships_in(&app.name)?.into_iter().filter(|membership| membership.app.is_some()) {
        match renamed(&membership.role) {
            Some(role) => ledger.put_membership(&Membership { role, ..membership })?,
            None if app.version == 0 || is_deleted(&membership.role) => {
                ending.push(Move { user: membership.user, to: None, from: None });
            }
            None => {}
        }
    }
    Ok(ending)
}
