//! Building apps. Each tool edits the app's definition, and proposes the change from the old one to the new.

use docent_model::names::{self, Named, Notes};
use docent_model::{Json, JsonMap, Result};
use serde_json::json;

use super::{APP, DRY_RUN, KEY, OBJECT};
use crate::access::{Access, Power};
use crate::answer::Answer;
use crate::build::{Blueprint, MayDrop, editing};
use crate::catalog::{Api, Arguments, Kind, Parameter, Step, Tool};
use crate::change::{Plan, Proposal};
use crate::context::Context;
use crate::screens::links;

pub(super) const fn key(name: &'static str, kind: Kind) -> Parameter {
    Parameter::optional(name, kind)
}

const DEFINITION: Parameter = key("definition", Kind::Document).or(&["data"]);
pub(super) const NAME: Parameter = key("name", Kind::Text).needed();
pub(super) const RENAMED: Parameter = key("renamedFrom", Kind::Text).about("Its old name, to rename it");
pub(super) const UNSET: Parameter = key("unset", Kind::Texts).about("Keys to remove");
pub(super) const TITLE: Parameter = key("title", Kind::Text);
pub(super) const DESCRIPTION: Parameter = key("description", Kind::Text);
const ALIASES: Parameter = key("aliases", Kind::Texts);
const MODULE: Parameter = key("module", Kind::Text);
const REQUIRED: Parameter = key("required", Kind::Boolean);
const READ_ONLY: Parameter = key("readOnly", Kind::Boolean);
const DEFAULTS: [Parameter; 2] = [key("default", Kind::Value), key("defaultFrom", Kind::Text)];
const COLUMN: Parameter = key("column", Kind::Text).about("In an attached app");
const MIGRATE: Parameter = key("migrate", Kind::Object)
    .about("For values that do not fit: {map:{old:new}, convert:true, fill:VALUE, clear:true}");

/// The lists that an object can hold. For any other item, `object` is one of its own keys.
const IN_OBJECT: [&str; 3] = ["properties", "relations", "actions"];

macro_rules! upsert {
    ($kind:literal, $list:literal, $description:literal, $path:literal, [$($parameter:expr),* $(,)?]) => {
        Tool {
            name: concat!("upsert_", $kind),
            title: concat!("Add or change: ", $kind),
            description: concat!("Preview adding ", $description, ", or changing the keys given."),
            power: Power::Build,
            destructive: true,
            api: Api::new("PUT", concat!("/api/app/{app}/", $path)),
            parameters: &[APP, $($parameter,)* RENAMED, DESCRIPTION, UNSET, DRY_RUN, KEY],
            handler: |context, arguments| upsert(context, concat!("upsert_", $kind), $list, arguments),
        }
    };
}

macro_rules! delete {
    ($kind:literal, $list:literal, $description:literal, $path:literal, [$($parameter:expr),*]) => {
        Tool {
            name: concat!("delete_", $kind),
            title: concat!("Delete: ", $kind),
            description: concat!("Preview deleting ", $description, "."),
            power: Power::Build,
            destructive: true,
            api: Api::new("DELETE", concat!("/api/app/{app}/", $path)),
            parameters: &[APP, $($parameter,)* NAME, DRY_RUN, KEY],
            handler: |context, arguments| delete(context, concat!("delete_", $kind), ($kind, $list), arguments),
        }
    };
}

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "create_app",
        title: "Create an app",
        description: "Preview a new app from its definition. read_docs with topic apps gives the format.",
        power: Power::Build,
        destructive: false,
        api: Api { body: Some("definition"), ..Api::new("POST", "/api/app") },
        parameters: &[
            DEFINITION.needed().about("{name, objects: [{name, properties: [{name, type}], relations: [{name, to}]}]}"),
            DRY_RUN,
            KEY,
        ],
        handler: create_app,
    },
    Tool {
        name: "get_app",
        title: "Get an app's definition",
        description: "An app's whole definition, or one object's.",
        power: Power::Read,
        destructive: false,
        api: Api::new("GET", "/api/app/{app}"),
        parameters: &[APP, OBJECT],
        handler: get_app,
    },
    Tool {
        name: "update_app",
        title: "Change an app",
        description: "Preview replacing keys of an app's definition. A list that is given replaces the whole list.",
        power: Power::Build,
        destructive: true,
        api: Api { body: Some("definition"), ..Api::new("PATCH", "/api/app/{app}") },
        parameters: &[
            APP,
            TITLE,
            DESCRIPTION,
            key("timeZone", Kind::Text),
            DEFINITION,
            key("dropData", Kind::Texts).about("The objects and fields, like lead.value, whose data may be deleted"),
            UNSET,
            DRY_RUN,
            KEY,
        ],
        handler: update_app,
    },
    Tool {
        name: "delete_app",
        title: "Delete an app",
        description: "Preview deleting an app and all its records.",
        power: Power::Build,
        destructive: true,
        api: Api::new("DELETE", "/api/app/{app}"),
        parameters: &[APP.or(&["name"]), DRY_RUN, KEY],
        handler: |context, arguments| {
            let access = builder(context, &arguments)?;
            propose(context, access, "delete_app", arguments, Json::Null, MayDrop::Anything)
        },
    },
    upsert!("module", "modules", "a module, which groups screens", "modules/{name}", [NAME, TITLE, MODULE]),
    delete!("module", "modules", "a module. What is in it moves up to the app", "modules/{name}", []),
    upsert!(
        "object",
        "objects",
        "an object, with its properties, relations and actions",
        "objects/{name}",
        [
            NAME.or(&["object"]),
            TITLE,
            key("plural", Kind::Text),
            ALIASES,
            MODULE,
            key("label", Kind::Text),
            key("idFormat", Kind::Text),
            key("table", Kind::Text).about("In an attached app"),
            key("properties", Kind::Objects),
            key("relations", Kind::Objects),
            key("actions", Kind::Objects),
            key("unique", Kind::Lists),
            key("indexes", Kind::Lists),
            key("columns", Kind::Texts),
            key("sort", Kind::Texts),
            key("state", Kind::Text),
            key("validations", Kind::Objects),
            key("locks", Kind::Objects),
            key("hooks", Kind::Objects),
            key("approvals", Kind::Objects)
                .about("Each {when, on, role, reason}: such a write waits for a second person"),
            READ_ONLY,
        ]
    ),
    delete!("object", "objects", "an object, its records and its pages", "objects/{name}", []),
    upsert!(
        "property",
        "properties",
        "a property to an object",
        "objects/{object}/properties/{name}",
        [
            OBJECT.needed(),
            NAME.or(&["property", "field"]),
            key("type", Kind::Text)
                .about("text, integer, decimal, number, float, boolean, date, datetime, localtime, choice, email, url, json or file"),
            TITLE,
            ALIASES,
            REQUIRED,
            key("unique", Kind::Boolean),
            key("index", Kind::Boolean),
            READ_ONLY,
            COLUMN,
            key("scale", Kind::Integer),
            key("choices", Kind::Texts),
            key("min", Kind::Value),
            key("max", Kind::Value),
            key("maxLength", Kind::Integer),
            key("maxSize", Kind::Integer),
            DEFAULTS[0],
            DEFAULTS[1],
            key("formula", Kind::Text),
            key("rollup", Kind::Text),
            key("filter", Kind::Text),
            key("numberFormat", Kind::Text),
            key("numberWhen", Kind::Text),
            MIGRATE,
        ]
    ),
    delete!(
        "property",
        "properties",
        "a property and its values",
        "objects/{object}/properties/{name}",
        [OBJECT.needed()]
    ),
    upsert!(
        "relation",
        "relations",
        "a relation from an object to another",
        "objects/{object}/relations/{name}",
        [
            OBJECT.needed(),
            NAME.or(&["relation"]),
            key("to", Kind::Text),
            COLUMN,
            key("inverse", Kind::Text),
            key("many", Kind::Boolean).about("Many-to-many"),
            key("owner", Kind::Boolean).about("These records are lines of the other"),
            key("onDelete", Kind::Text).about("restrict, cascade or clear"),
            TITLE,
            ALIASES,
            REQUIRED,
            key("unique", Kind::Boolean),
            READ_ONLY,
            DEFAULTS[0],
            DEFAULTS[1],
            MIGRATE,
        ]
    ),
    delete!(
        "relation",
        "relations",
        "a relation and its links",
        "objects/{object}/relations/{name}",
        [OBJECT.needed()]
    ),
    upsert!(
        "action",
        "actions",
        "an action to an object or to the app",
        "actions/{name}",
        [
            OBJECT,
            NAME.or(&["action"]),
            key("label", Kind::Text),
            ALIASES,
            key("parameters", Kind::Objects),
            key("from", Kind::Texts),
            key("to", Kind::Text),
            key("guards", Kind::Objects),
            key("set", Kind::Object),
            key("script", Kind::Text),
            MODULE,
            key("internal", Kind::Boolean),
            key("undo", Kind::Text).about("For effects outside Docent: none, or the action that makes up for it"),
            READ_ONLY,
        ]
    ),
    delete!("action", "actions", "an action", "actions/{name}", [OBJECT]),
    upsert!(
        "page",
        "pages",
        "a page",
        "pages/{name}",
        [
            NAME.or(&["page"]),
            key("type", Kind::Text).about("list, form, board or dashboard"),
            OBJECT,
            MODULE,
            TITLE,
            ALIASES,
            key("fields", Kind::Texts),
            key("filter", Kind::Text),
            key("sort", Kind::Texts),
            key("limit", Kind::Integer),
            key("groupBy", Kind::Text),
            key("parameters", Kind::Objects),
            key("lists", Kind::Objects),
            key("metrics", Kind::Objects),
            key("actions", Kind::Objects),
        ]
    ),
    delete!("page", "pages", "a page", "pages/{name}", []),
];

pub(super) fn builder(context: &mut Context, arguments: &Arguments) -> Result<Access> {
    let access = context.access(arguments)?;
    access.rights.permit_building().map(|()| access)
}

pub(super) fn propose(
    context: &mut Context,
    access: Access,
    tool: &'static str,
    arguments: Arguments,
    document: Json,
    may_drop: MayDrop,
) -> Result<Step> {
    let blueprint = Blueprint::new(context, &access, document, may_drop)?;
    crate::automation::check_authority(context, tool, &blueprint)?;
    Proposal::new(access, tool, arguments, Plan::Schema(Box::new(blueprint))).map(Step::Write)
}

/// A REST body may be the definition, or the arguments that hold it.
fn definition(arguments: &Arguments) -> JsonMap {
    let given = arguments.object("definition");
    given.get("definition").and_then(Json::as_object).filter(|_| given.len() == 1).cloned().unwrap_or(given)
}

fn create_app(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let document = definition(&arguments);
    let name = document
        .iter()
        .find(|(key, _)| names::key(key) == "name")
        .and_then(|(_, name)| name.as_str())
        .unwrap_or_default();
    let access = context.caller.access_to_new(context.engine, name)?;
    propose(context, access, "create_app", arguments, document.into(), MayDrop::NOTHING)
}

fn get_app(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let access = context.access(&arguments)?;
    let (app, mut document) = (access.app(), access.installed.document()?);
    let definition = match arguments.text("object") {
        // A definition holds scripts and rules, which are for those who build the app.
        _ if !access.rights.is_admin() => {
            context.notes.add("Only an admin sees the whole definition.".to_owned());
            json!({"name": app.name, "title": app.title, "description": app.description})
        }
        Some(_) => {
            editing::object_mut(&mut document, &super::records::object(context, &access, &arguments)?.name)?.take()
        }
        None => document,
    };
    Ok(Step::Answer(Answer::definition(definition, links::open(links::app(app)))))
}

fn update_app(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let access = builder(context, &arguments)?;
    let mut document = access.installed.document()?;
    let mut keys = definition(&arguments);
    keys.extend(
        ["title", "description", "timeZone"]
            .iter()
            .filter_map(|key| Some(((*key).to_owned(), arguments.0.get(*key)?.clone()))),
    );
    editing::merge(&mut document, keys, &arguments.texts("unset").collect::<Vec<_>>())?;
    let may_drop = MayDrop::These(arguments.texts("dropData").map(str::to_owned).collect());
    propose(context, access, "update_app", arguments, document, may_drop)
}

/// The part of the definition that holds the list: an object, or the app.
fn parent<'a>(
    access: &Access,
    document: &'a mut Json,
    list: &str,
    arguments: &Arguments,
    notes: &mut Notes,
) -> Result<&'a mut Json> {
    let app = access.app();
    if list == "modules" {
        editing::declare_modules(document, app.modules.iter().map(Named::name));
    }
    match arguments.text("object").filter(|_| IN_OBJECT.contains(&list)) {
        Some(name) => editing::object_mut(document, &app.object(name, notes).map_err(|error| error.at("object"))?.name),
        None => Ok(document),
    }
}

pub(super) fn upsert(context: &mut Context, tool: &'static str, list: &str, arguments: Arguments) -> Result<Step> {
    let access = builder(context, &arguments)?;
    let mut document = access.installed.document()?;
    let mut keys = arguments.0.clone();
    keys.retain(|key, _| {
        !matches!(key.as_str(), "app" | "unset" | "dryRun" | "idempotencyKey")
            && (key != "object" || !IN_OBJECT.contains(&list))
    });
    let parent = parent(&access, &mut document, list, &arguments, &mut context.notes)?;
    editing::upsert(parent, list, keys, &arguments.texts("unset").collect::<Vec<_>>(), &mut context.notes)?;
    propose(context, access, tool, arguments, document, MayDrop::NOTHING)
}

pub(super) fn delete(
    context: &mut Context,
    tool: &'static str,
    (kind, list): (&str, &str),
    arguments: Arguments,
) -> Result<Step> {
    let access = builder(context, &arguments)?;
    let (app, mut document) = (access.app(), access.installed.document()?);
    let parent = parent(&access, &mut document, list, &arguments, &mut context.notes)?;
    let name = editing::remove(parent, list, kind, arguments.required("name"))?;
    match list {
        "modules" => editing::leave_module(&mut document, &name),
        "objects" => {
            let own =
                app.pages.iter().filter(|page| page.object.is_some_and(|object| app.objects[object].name == name));
            editing::remove_pages(&mut document, &own.map(Named::name).collect::<Vec<_>>());
        }
        _ => {}
    }
    propose(context, access, tool, arguments, document, MayDrop::Anything)
}
