//! Roles, their permissions, and approval rules.

use super::rules::{condition, reason};
use super::{about, check_names, each};
use crate::definition::{self, Event, Right};
use crate::expr::Scope;
use crate::names::{self, Named, Notes};
use crate::role::{ADMIN, Actions, Approval, EVERY, OPERATOR, Permission, Role, VIEWER};
use crate::{App, Error, Object, Problems};

pub fn built_in() -> Vec<Role> {
    let role = |(name, description, writes, actions): (&str, &str, &[Event], Actions)| Role {
        about: about(name, &None, description, &[]),
        permissions: Vec::new(),
        otherwise: Permission { reads: true, writes: writes.to_vec(), actions, ..Permission::default() },
    };
    let roles = [
        (VIEWER, "Reads records.", &[][..], Actions::Usual),
        (OPERATOR, "Writes records and runs actions.", &Event::ALL, Actions::Usual),
        (ADMIN, "Also changes the app and who may use it.", &Event::ALL, Actions::Every),
    ];
    roles.map(role).into()
}

pub fn add_roles(app: &mut App, written: &definition::App, problems: &mut Problems) {
    check_names("roles", written.roles.iter().map(|role| &role.name), problems);
    for role in &written.roles {
        let place = format!("roles.{}", role.name);
        let built_in = app.built_in_roles().iter().position(|known| names::key(&known.name) == names::key(&role.name));
        if built_in.is_some_and(|index| app.roles[index].name == ADMIN) {
            problems.add(&place, "An admin may do everything, and cannot be limited. Make another role.");
        } else if built_in.is_some() && role.renamed_from.is_some() {
            problems.add(&place, "This name belongs to a built-in role.");
        }
        let index = built_in.unwrap_or(app.roles.len());
        if built_in.is_none() {
            let about = about(&role.name, &role.title, &role.description, &[]);
            app.roles.push(Role { about, permissions: Vec::new(), otherwise: Permission::default() });
        }
        let mut covered = Vec::new();
        for written in &role.permissions {
            let place = format!("{place}.permissions.{}", written.object);
            let Some(permission) = permission(app, written, &place, problems) else { continue };
            if covered.contains(&permission.object) {
                problems.add(&place, "A role has one permission for each object.");
            }
            covered.push(permission.object);
            match permission.object {
                Some(_) => app.roles[index].permissions.push(permission),
                None => app.roles[index].otherwise = permission,
            }
        }
    }
    for (id, object) in written.objects.iter().enumerate() {
        let rule = |(index, rule)| {
            approval(app, &app.objects[id], rule, &format!("objects.{}.approvals[{index}]", object.name), problems)
        };
        app.objects[id].approvals = object.approvals.iter().enumerate().map(rule).collect();
    }
}

fn permission(app: &App, written: &definition::Permission, place: &str, problems: &mut Problems) -> Option<Permission> {
    let at = |key: &str| format!("{place}.{key}");
    let object = match written.object.as_str() {
        EVERY => None,
        name => Some(problems.keep(&at("object"), app.object(name, &mut Notes::default()))?),
    };
    let own = object.map_or(&app.actions, |object| &object.actions).iter().filter(|action| !action.internal);
    let actions = match &written.actions[..] {
        [] => Actions::None,
        names if names.iter().any(|name| name == EVERY) => Actions::Every,
        names => Actions::Named(each(&at("actions"), names, problems, |name, notes| {
            let what = format!("action of {}", object.map_or(&app.name, |object| &object.name));
            names::pick(&what, name, own.clone(), notes).map(|action| action.name.clone())
        })),
    };
    let writes = Event::ALL.into_iter().filter(|event| written.operations.iter().any(|op| op.name() == event.name()));
    let (reads, writes) = (written.operations.contains(&Right::Read), writes.collect::<Vec<_>>());
    if !reads && (writes.iter().any(|event| *event != Event::Create) || object.is_some() && actions != Actions::None) {
        problems.add(&at("operations"), "To update, delete or act on a record, a role must read it. Add read.");
    }
    let permission = Permission { reads, writes, actions, ..Permission::default() };
    let Some(object) = object else {
        if written.rows.is_some() || [&written.hidden, &written.read_only, &written.shown].iter().any(|l| !l.is_empty())
        {
            problems.add(place, "rows, hidden, readOnly and shown need a permission for one object.");
        }
        return Some(permission);
    };
    let mut members = |key: &str, names: &[String]| {
        each(&at(key), names, problems, |name, notes| match object.member(name, notes)?.name() {
            "id" if key == "hidden" => Err(Error::invalid("An id cannot be hidden.")),
            name => Ok(name.to_owned()),
        })
    };
    Some(Permission {
        object: Some(object.id),
        hidden: members("hidden", &written.hidden),
        read_only: members("readOnly", &written.read_only),
        shown: each(&at("shown"), &written.shown, problems, |name, notes| match object.field(name, notes)? {
            field if object.fields[field].derived.is_some() => Ok(field),
            _ => Err(Error::invalid(format!("{name} is no formula or rollup. It is in sight unless it is hidden."))),
        }),
        rows: written.rows.as_ref().and_then(|rows| condition(Scope::of(app, object), rows, &at("rows"), problems)),
        ..permission
    })
}

fn approval(
    app: &App,
    object: &Object,
    written: &definition::Approval,
    place: &str,
    problems: &mut Problems,
) -> Approval {
    let at = |key: &str| format!("{place}.{key}");
    let verbs = object.operations().map(|(name, _)| name);
    let role = app.role(written.role.as_deref().unwrap_or(ADMIN), &mut Notes::default());
    Approval {
        on: each(&at("on"), &written.on, problems, |name, notes| {
            names::pick("operation or action", name, verbs.clone(), notes).map(str::to_owned)
        }),
        when: written.when.as_ref().and_then(|when| condition(Scope::of(app, object), when, &at("when"), problems)),
        role: problems.keep(&at("role"), role).map(|role| role.name.clone()).unwrap_or_default(),
        reason: reason(&written.reason, place, problems),
    }
}
