//! Roles, their permissions, and who has them. Roles and permissions are part of the app's definition.

use docent_model::names::{self, Notes};
use docent_model::role::{ADMIN, Actions, EVERY, Permission, Role};
use docent_model::text::{json_line, token};
use docent_model::{Call, Code, Error, Json, JsonMap, Result};
use serde_json::json;

use super::building::{builder, propose};
use super::{APP, DRY_RUN, KEY, OBJECT};
use crate::access::members::Move;
use crate::access::{Access, Power};
use crate::answer::Answer;
use crate::build::{MayDrop, editing};
use crate::catalog::{Api, Arguments, Kind, Parameter, Step, Tool};
use crate::change::{Plan, Proposal};
use crate::context::Context;
use crate::screens::links;

const NAME: Parameter = Parameter::optional("name", Kind::Text).or(&["role"]).needed();
const ROLE: Parameter = Parameter::optional("role", Kind::Text);
const USER: Parameter = Parameter::optional("user", Kind::Text).or(&["userName", "member"]);
const COVERED: Parameter = OBJECT.needed().about("Or * for every other object and the app's own actions");

const fn names(name: &'static str, about: &'static str) -> Parameter {
    Parameter::optional(name, Kind::Texts).about(about)
}

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "list_roles",
        title: "List roles",
        description: "An app's roles.",
        power: Power::Review,
        destructive: false,
        api: Api::new("GET", "/api/app/{app}/roles"),
        parameters: &[APP],
        handler: list_roles,
    },
    Tool {
        name: "list_permissions",
        title: "List permissions",
        description: "What each role, or one, may do with each object.",
        power: Power::Review,
        destructive: false,
        api: Api::new("GET", "/api/app/{app}/permissions"),
        parameters: &[APP, ROLE],
        handler: list_permissions,
    },
    Tool {
        name: "list_memberships",
        title: "List members",
        description: "Who has which role in an app.",
        power: Power::Review,
        destructive: false,
        api: Api::new("GET", "/api/app/{app}/memberships"),
        parameters: &[APP, ROLE],
        handler: list_memberships,
    },
    Tool {
        name: "upsert_role",
        title: "Add or change a role",
        description: "Preview adding or renaming a role. A new one may do nothing until it has permissions.",
        power: Power::Build,
        destructive: true,
        api: Api::new("PUT", "/api/app/{app}/roles/{name}"),
        parameters: &[
            APP,
            NAME,
            Parameter::optional("description", Kind::Text),
            Parameter::optional("renamedFrom", Kind::Text).about("Its old name, to rename it"),
            DRY_RUN,
            KEY,
        ],
        handler: upsert_role,
    },
    Tool {
        name: "delete_role",
        title: "Delete a role",
        description: "Preview deleting a role, its permissions and its memberships.",
        power: Power::Build,
        destructive: true,
        api: Api::new("DELETE", "/api/app/{app}/roles/{name}"),
        parameters: &[APP, NAME, DRY_RUN, KEY],
        handler: delete_role,
    },
    Tool {
        name: "upsert_permission",
        title: "Add or change a permission",
        description: "Preview what a role may do with an object and its lines. Keys that are not given stay as they are.",
        power: Power::Build,
        destructive: true,
        api: Api::new("PUT", "/api/app/{app}/roles/{role}/permissions/{object}"),
        parameters: &[
            APP,
            ROLE.needed(),
            COVERED,
            names("operations", "Any of read, create, update, delete"),
            names("actions", "Those that it may run, or *"),
            Parameter::optional("rows", Kind::Text).or(&["filter"]).about("The records in reach, like: rep eq $user"),
            names("hidden", "Fields that it cannot see"),
            names("readOnly", "Fields that it cannot set"),
            names("shown", "Formulas and rollups that it sees though it cannot see their inputs"),
            names("unset", "Keys to remove"),
            DRY_RUN,
            KEY,
        ],
        handler: upsert_permission,
    },
    Tool {
        name: "delete_permission",
        title: "Delete a permission",
        description: "Preview taking away a role's permission for an object.",
        power: Power::Build,
        destructive: true,
        api: Api::new("DELETE", "/api/app/{app}/roles/{role}/permissions/{object}"),
        parameters: &[APP, ROLE.needed(), COVERED, DRY_RUN, KEY],
        handler: delete_permission,
    },
    Tool {
        name: "upsert_membership",
        title: "Give a user a role",
        description: "Preview giving a user a role in an app, in place of the one that they have.",
        power: Power::Build,
        destructive: true,
        api: Api::new("PUT", "/api/app/{app}/memberships/{user}"),
        parameters: &[APP, USER.needed(), ROLE.needed(), DRY_RUN, KEY],
        handler: upsert_membership,
    },
    Tool {
        name: "delete_membership",
        title: "Take a user's role away",
        description: "Preview taking away a user's role in an app.",
        power: Power::Build,
        destructive: true,
        api: Api::new("DELETE", "/api/app/{app}/memberships/{user}"),
        parameters: &[APP, USER.needed(), ROLE.about("Only if it is this one"), DRY_RUN, KEY],
        handler: delete_membership,
    },
];

fn reviewer(context: &mut Context, arguments: &Arguments) -> Result<Access> {
    let access = context.access(arguments)?;
    access.rights.permit_reviewing().map(|()| access)
}

fn role<'a>(context: &mut Context, access: &'a Access, name: &str) -> Result<&'a Role> {
    let list = Call::new("list_roles", json!({"app": access.app().name}));
    access.app().role(name, &mut context.notes).map_err(|error| error.at("role").then(list))
}

fn listing(access: &Access, key: &str, items: Vec<Json>, line: impl Fn(&Json) -> String) -> Result<Step> {
    let text =
        if items.is_empty() { format!("No {key}.") } else { items.iter().map(line).collect::<Vec<_>>().join("\n") };
    Ok(Step::Answer(Answer::document(json!({key: items}), text, links::open(links::access(access.app())))))
}

fn text<'a>(item: &'a Json, key: &str) -> &'a str {
    item[key].as_str().unwrap_or_default()
}

fn list_roles(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let access = reviewer(context, &arguments)?;
    let describe = |role: &Role| json!({"name": role.name, "description": role.description, "builtIn": access.app().is_built_in_role(&role.name)});
    listing(&access, "roles", access.app().roles.iter().map(describe).collect(), |role| {
        format!("{}. {}", text(role, "name"), text(role, "description")).trim_end().to_owned()
    })
}

fn list_permissions(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let access = reviewer(context, &arguments)?;
    let only = arguments.text("role").map(|name| role(context, &access, name)).transpose()?;
    let (mut document, mut permissions) = (access.installed.document()?, Vec::new());
    for role in access.app().roles.iter().filter(|role| only.is_none_or(|only| only.name == role.name)) {
        let written = editing::list_mut(written_role(&mut document, role), "permissions");
        if access.app().is_built_in_role(&role.name) && !written.iter().any(|permission| permission["object"] == EVERY)
        {
            written.push(usual(&role.otherwise));
        }
        for permission in written.iter().filter_map(Json::as_object) {
            permissions.push([("role".to_owned(), json!(role.name))].into_iter().chain(permission.clone()).collect());
        }
    }
    listing(&access, "permissions", permissions, |permission| {
        let keys =
            permission.as_object().into_iter().flatten().filter(|(key, _)| !matches!(key.as_str(), "role" | "object"));
        let keys: Vec<String> = keys.map(|(key, value)| format!("{key} {}", json_line(value))).collect();
        format!("{} on {}: {}", text(permission, "role"), text(permission, "object"), keys.join(", "))
    })
}

/// What a built-in role may do unasked.
fn usual(permission: &Permission) -> Json {
    let operations: Vec<&str> =
        ["read"].into_iter().chain(permission.writes.iter().map(|event| event.name())).collect();
    match permission.writes.is_empty() && permission.actions == Actions::Usual {
        true => json!({"object": EVERY, "operations": operations}),
        false => json!({"object": EVERY, "operations": operations, "actions": [EVERY]}),
    }
}

fn list_memberships(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let access = reviewer(context, &arguments)?;
    let only = arguments.text("role").map(|name| role(context, &access, name)).transpose()?;
    let (users, memberships) =
        context.engine.store.read(|books| Ok((books.users()?, books.memberships_in(&access.app().name)?)))?;
    let member = |user: &docent_source::User| {
        let own =
            memberships.iter().filter(|member| member.user == user.name).max_by_key(|member| member.app.is_some());
        let (role, through) = match own {
            _ if user.is_owner => (ADMIN, "owner"),
            own => own.map(|own| (own.role.as_str(), if own.app.is_some() { "this app" } else { "every app" }))?,
        };
        only.is_none_or(|only| only.name == role).then(|| json!({"user": user.name, "role": role, "scope": through}))
    };
    listing(&access, "memberships", users.iter().filter_map(member).collect(), |member| {
        format!("{}: {} ({})", token(text(member, "user")), text(member, "role"), text(member, "scope"))
    })
}

/// A built-in role is in the definition only once it has permissions of its own.
fn written_role<'a>(document: &'a mut Json, role: &Role) -> &'a mut Json {
    let roles = editing::list_mut(document, "roles");
    let index = roles.iter().position(|written| names::key(text(written, "name")) == names::key(&role.name));
    roles.extend(index.is_none().then(|| json!({"name": role.name})));
    let index = index.unwrap_or(roles.len() - 1);
    &mut roles[index]
}

fn own_keys(arguments: &Arguments) -> JsonMap {
    let mut keys = arguments.0.clone();
    keys.retain(|key, _| !matches!(key.as_str(), "app" | "role" | "unset" | "dryRun" | "idempotencyKey"));
    keys
}

fn check_custom(access: &Access, name: &str) -> Result<()> {
    let Some(role) = access.app().built_in_roles().iter().find(|role| names::key(&role.name) == names::key(name))
    else {
        return Ok(());
    };
    let message = format!("Every app has the role {}. It cannot be added, renamed or deleted.", role.name);
    Err(Error::new(Code::Refused, message).at("name").then(Call::new("list_roles", json!({"app": access.app().name}))))
}

fn upsert_role(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let access = builder(context, &arguments)?;
    ["name", "renamedFrom"]
        .iter()
        .filter_map(|key| arguments.text(key))
        .try_for_each(|name| check_custom(&access, name))?;
    let mut document = access.installed.document()?;
    editing::upsert(&mut document, "roles", own_keys(&arguments), &[], &mut context.notes)?;
    propose(context, access, "upsert_role", arguments, document, MayDrop::NOTHING)
}

fn delete_role(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let access = builder(context, &arguments)?;
    check_custom(&access, arguments.required("name"))?;
    let mut document = access.installed.document()?;
    editing::remove(&mut document, "roles", "role", arguments.required("name"))?;
    propose(context, access, "delete_role", arguments, document, MayDrop::NOTHING)
}

/// The role's permissions as they are written, the proper name of the object, and where its permission is among them.
fn permissions<'a>(
    context: &mut Context,
    access: &Access,
    document: &'a mut Json,
    arguments: &Arguments,
) -> Result<(&'a mut Vec<Json>, String, Option<usize>)> {
    let proper = |name: &str, notes: &mut Notes| match name.trim() {
        EVERY => Ok(EVERY.to_owned()),
        name => access.app().object(name, notes).map(|object| object.name.clone()),
    };
    let written =
        editing::list_mut(written_role(document, role(context, access, arguments.required("role"))?), "permissions");
    let object = proper(arguments.required("object"), &mut context.notes).map_err(|error| error.at("object"))?;
    let index = written
        .iter()
        .position(|own| proper(text(own, "object"), &mut Notes::default()).is_ok_and(|own| own == object));
    Ok((written, object, index))
}

fn upsert_permission(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let access = builder(context, &arguments)?;
    let mut document = access.installed.document()?;
    let (written, object, index) = permissions(context, &access, &mut document, &arguments)?;
    if index.is_none() && !arguments.has("operations") {
        return Err(
            Error::invalid("A new permission needs these: any of read, create, update, delete.").at("operations")
        );
    }
    written.extend(index.is_none().then(|| json!({})));
    let (index, mut keys) = (index.unwrap_or(written.len() - 1), own_keys(&arguments));
    keys.insert("object".to_owned(), object.into());
    editing::merge(&mut written[index], keys, &arguments.texts("unset").collect::<Vec<_>>())?;
    propose(context, access, "upsert_permission", arguments, document, MayDrop::NOTHING)
}

fn delete_permission(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let access = builder(context, &arguments)?;
    let mut document = access.installed.document()?;
    let (written, object, index) = permissions(context, &access, &mut document, &arguments)?;
    let missing = || {
        let list = Call::new("list_permissions", json!({"app": access.app().name, "role": arguments.text("role")}));
        let message =
            format!("This role has no permission of its own for {object}. To shut a role out, give it operations: [].");
        Error::new(Code::NotFound, message).at("object").then(list)
    };
    written.remove(index.ok_or_else(missing)?);
    propose(context, access, "delete_permission", arguments, document, MayDrop::NOTHING)
}

fn upsert_membership(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let access = builder(context, &arguments)?;
    let to = Some(role(context, &access, arguments.required("role"))?.name.clone());
    let plan = Plan::Members(vec![Move { user: arguments.required("user").to_owned(), to, from: None }]);
    Proposal::new(access, "upsert_membership", arguments, plan).map(Step::Write)
}

fn delete_membership(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let access = builder(context, &arguments)?;
    let from = arguments
        .text("role")
        .map(|name| role(context, &access, name).map(|role| Some(role.name.clone())))
        .transpose()?;
    let plan = Plan::Members(vec![Move { user: arguments.required("user").to_owned(), to: None, from }]);
    Proposal::new(access, "delete_membership", arguments, plan).map(Step::Write)
}
