//! Writing records. Each tool turns its arguments into operations; the executor rehearses or commits them.

use docent_model::app::Action;
use docent_model::definition::Event;
use docent_model::names::{self, Named, Notes};
use docent_model::text::{list, quote};
use docent_model::{App, Call, Code, Error, Json, JsonMap, Object, Problems, Result};
use docent_source::Reply;
use serde_json::json;

use super::{APP, DRY_RUN, ID, KEY, OBJECT};
use crate::access::{Access, Power};
use crate::answer::Answer;
use crate::catalog::{Api, Arguments, Kind, Parameter, Step, Tool};
use crate::change::{Plan, Proposal};
use crate::context::Context;
use crate::screens::links;
use crate::write::{Operation, Session, Verb};

const DATA: Parameter = Parameter::optional("data", Kind::Object).or(&["values", "fields", "record", "body"]);
const ACTION: Parameter = Parameter::optional("action", Kind::Text).or(&["name", "actionName"]);
const PARAMETERS: Parameter = Parameter::optional("parameters", Kind::Object).or(&["params", "arguments"]);

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "create_record",
        title: "Create a record",
        description: "Preview a new record. Nest its lines in data.",
        power: Power::Write,
        destructive: false,
        api: Api { body: Some("data"), ..Api::new("POST", "/api/v1/data/{app}/{object}") },
        parameters: &[APP, OBJECT.needed(), DATA.needed(), DRY_RUN, KEY],
        handler: |context, arguments| single(context, "create_record", arguments),
    },
    Tool {
        name: "update_record",
        title: "Update a record",
        description: "Preview a change to the fields in data. A line with id changes, one without is added, {id,_delete:true} is removed.",
        power: Power::Write,
        destructive: true,
        api: Api { body: Some("data"), ..Api::new("PATCH", "/api/v1/data/{app}/{object}/{id}") },
        parameters: &[APP, OBJECT.needed(), ID.needed(), DATA.needed(), DRY_RUN, KEY],
        handler: |context, arguments| single(context, "update_record", arguments),
    },
    Tool {
        name: "delete_record",
        title: "Delete a record",
        description: "Preview deleting a record and its lines.",
        power: Power::Write,
        destructive: true,
        api: Api::new("DELETE", "/api/v1/data/{app}/{object}/{id}"),
        parameters: &[APP, OBJECT.needed(), ID.needed(), DRY_RUN, KEY],
        handler: |context, arguments| single(context, "delete_record", arguments),
    },
    Tool {
        name: "run_action",
        title: "Run an action",
        description: "Preview an app's action, such as approving an order.",
        power: Power::Write,
        destructive: true,
        api: Api::new("POST", "/api/v1/actions/{app}/{action}"),
        parameters: &[APP, ACTION.needed(), OBJECT, ID, PARAMETERS, DRY_RUN, KEY],
        handler: |context, arguments| single(context, "run_action", arguments),
    },
    Tool {
        name: "apply_batch",
        title: "Apply a batch",
        description: "Preview several writes as one change: all or none.",
        power: Power::Write,
        destructive: true,
        api: Api::new("POST", "/api/v1/batch/{app}"),
        parameters: &[
            APP,
            Parameter::optional("operations", Kind::Objects)
                .needed()
                .about("Each {op: create|update|delete|action, object, id, data, action, parameters}. \"$1\" is the first one's id"),
            DRY_RUN,
            KEY,
        ],
        handler: apply_batch,
    },
];

/// The tool behind each `op` of a batch.
#[derive(Clone, Copy)]
struct Op(&'static str, &'static str);

const OPS: [Op; 4] = [
    Op("create", "create_record"),
    Op("update", "update_record"),
    Op("delete", "delete_record"),
    Op("action", "run_action"),
];

impl Named for Op {
    fn name(&self) -> &str {
        self.0
    }

    fn aliases(&self) -> impl Iterator<Item = &str> {
        [self.1].into_iter()
    }
}

fn single(context: &mut Context, tool: &'static str, mut arguments: Arguments) -> Result<Step> {
    let access = context.access(&arguments)?;
    let operation = operation(&access, tool, &mut arguments, &mut context.notes)?;
    if let Some(action) = operation.action(access.app()).filter(|action| action.read_only) {
        let way_on = links::open(links::home(access.app(), operation.object));
        // A script may run long, so the thread's other tasks move away first.
        let run = || access.read(|desk| Session::for_reading(desk).consult(&operation));
        let Reply { output, files, notes } = tokio::task::block_in_place(run)?;
        notes.into_iter().for_each(|note| context.notes.add(note));
        context.notes.append(context.engine.keep_for(&access, files)?);
        return Ok(Step::Answer(Answer::output(&action.title, output, way_on)));
    }
    Proposal::new(access, tool, arguments, Plan::Records(vec![operation])).map(Step::Write)
}

/// Resolves the names in `arguments`, and writes them back in their proper spelling.
fn operation(access: &Access, tool: &str, arguments: &mut Arguments, notes: &mut Notes) -> Result<Operation> {
    let app = access.app();
    let describe = |error: Error| error.then(Call::new("describe_app", json!({"app": app.name})));
    let object = arguments.text("object").map(|name| app.object(name, notes)).transpose();
    let object = object.map_err(|error| describe(error.at("object")))?;
    let event = match tool {
        "create_record" => Some(Event::Create),
        "update_record" => Some(Event::Update),
        "delete_record" => Some(Event::Delete),
        _ => None,
    };
    let (verb, object, data) = match event.zip(object) {
        Some((event, object)) => {
            access.rights.permit(event, object)?;
            (Verb::Write(event), Some(object), arguments.object("data"))
        }
        None => {
            let found = find_action(app, object, arguments.required("action"), notes);
            let Found { object, index, action } = found.map_err(|error| describe(error.at("action")))?;
            access.rights.permit_action(object, action)?;
            arguments.0.insert("action".to_owned(), action.name.as_str().into());
            (Verb::Action(index), object, arguments.object("parameters"))
        }
    };
    if let Some(object) = object {
        arguments.0.insert("object".to_owned(), object.name.as_str().into());
    }
    Ok(Operation { verb, object: object.map(|object| object.id), id: arguments.text("id").map(str::to_owned), data })
}

#[derive(Clone, Copy)]
struct Found<'a> {
    object: Option<&'a Object>,
    index: usize,
    action: &'a Action,
}

impl Named for Found<'_> {
    fn name(&self) -> &str {
        self.action.name()
    }

    fn aliases(&self) -> impl Iterator<Item = &str> {
        self.action.aliases()
    }
}

/// With no object named, the app's own actions come first, then any object's that is the only one of its name.
fn find_action<'a>(app: &'a App, object: Option<&'a Object>, name: &str, notes: &mut Notes) -> Result<Found<'a>> {
    let of = |object: Option<&'a Object>| {
        let actions = object.map_or(&app.actions, |object| &object.actions);
        actions.iter().enumerate().map(move |(index, action)| Found { object, index, action })
    };
    let what = object.map_or("action".to_owned(), |object| format!("action of {}", object.name));
    let others = app.objects.iter().filter(|_| object.is_none()).flat_map(|object| of(Some(object)));
    let candidates = of(object).chain(others);
    let found = names::pick(&what, name, candidates.clone(), notes).map_err(Error::or_not_found)?;
    let owners: Vec<&Object> =
        candidates.filter(|other| other.name() == found.name()).filter_map(|other| other.object).collect();
    if found.object.is_some() && owners.len() > 1 {
        let owners = list(owners.iter().map(|owner| &owner.name));
        return Err(Error::new(Code::Ambiguous, format!("{} is an action of {owners}. Name the object.", quote(name))));
    }
    Ok(found)
}

fn apply_batch(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let access = context.access(&arguments)?;
    access.rights.permit_writing_records()?;
    let (items, most) = (arguments.list("operations"), access.identity.limits.most_operations());
    if !(1..=most).contains(&items.len()) {
        let code = if items.is_empty() { Code::Invalid } else { Code::TooLarge };
        let message = format!("A batch holds 1 to {most} operations, not {}.", items.len());
        return Err(Error::new(code, message).at("operations"));
    }
    let mut operations = Vec::new();
    for (index, item) in items.iter().enumerate() {
        let read = batched(&access, item.as_object().cloned().unwrap_or_default(), &mut context.notes);
        let skipped = Operation { verb: Verb::Unreadable, object: None, id: None, data: JsonMap::new() };
        operations.push(context.problems.keep(&format!("operations[{index}]"), read).unwrap_or(skipped));
    }
    Proposal::new(access, "apply_batch", arguments, Plan::Records(operations)).map(Step::Write)
}

/// Reads `{op, …}`, or a whole call: `{tool, arguments}`.
fn batched(access: &Access, mut item: JsonMap, notes: &mut Notes) -> Result<Operation> {
    let is_op = |name: &str| OPS.iter().any(|op| op.0 == name);
    let named = ["op", "tool", "operation", "type"].iter().find_map(|key| item.shift_remove(*key));
    let named = named.or_else(|| match item.get("action")?.as_str()? {
        name if is_op(name) => item.shift_remove("action"),
        _ => Some("action".into()),
    });
    let named = named.as_ref().and_then(Json::as_str).unwrap_or_default();
    let Op(_, tool) =
        names::pick("op", named, OPS.into_iter(), &mut Notes::default()).map_err(|error| error.at("op"))?;
    if let (1, Some(Json::Object(inner))) = (item.len(), item.get("arguments")) {
        item = inner.clone();
    }

    let mut problems = Problems::default();
    let parameters = Tool::named(tool).map_or(&[][..], |tool| tool.parameters);
    let (mut arguments, faulty) = Arguments::read_some(tool, parameters, item, notes, &mut problems);
    for parameter in parameters.iter().filter(|parameter| !faulty.contains(&parameter.name)) {
        match (parameter.name, arguments.text(parameter.name)) {
            ("app", app) if app.is_none_or(|app| names::key(app) == names::key(&access.app().name)) => {}
            ("app", _) => problems.add("app", "A batch stays within one app."),
            (name @ ("dryRun" | "idempotencyKey"), _) if arguments.has(name) => {
                problems.add(name, "Set this on the batch.")
            }
            (name, _) if parameter.required && !arguments.has(name) => problems.add(name, "This is required."),
            _ => {}
        }
    }
    problems.check()?;
    operation(access, tool, &mut arguments, notes)
}
