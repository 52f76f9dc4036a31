//! The manual, and what each app holds.

use std::fmt::Write;

use docent_model::app::{About, Action};
use docent_model::definition::Event;
use docent_model::names::{self, Named};
use docent_model::text::{list, list_up_to};
use docent_model::{Call, Error, Json, Object, Result};
use indexmap::IndexSet;
use serde_json::json;

use super::{APP, OBJECT, records};
use crate::Topic;
use crate::access::{Access, Power};
use crate::answer::{Answer, Input};
use crate::catalog::{Api, Arguments, Kind, Parameter, Step, Tool};
use crate::context::Context;
use crate::screens::{links, objects_meant};

/// An app with more objects than this is described by their names alone.
const MOST_DESCRIBED: usize = 12;
const MOST_NAMED: usize = 100;
const MOST_LISTS: usize = 30;
/// How many objects or sections a query gives, and how many of an object's fields and actions.
const MOST_FITTING: usize = 3;
const MOST_MEMBERS: usize = 14;
const MOST_QUERY_BYTES: usize = 1000;
const QUERY: Parameter = Parameter::optional("query", Kind::Text);

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "read_docs",
        title: "Read the manual",
        description: "Read the manual: one topic of it, or the sections that fit a query.",
        power: Power::Read,
        destructive: false,
        api: Api::new("GET", "/api/v1/docs"),
        parameters: &[Parameter::optional("topic", Kind::Text), QUERY],
        handler: read_docs,
    },
    Tool {
        name: "list_apps",
        title: "List apps",
        description: "The apps that you can use, with your role in each.",
        power: Power::Read,
        destructive: false,
        api: Api::new("GET", "/api/app"),
        parameters: &[],
        handler: list_apps,
    },
    Tool {
        name: "describe_app",
        title: "Describe an app",
        description: "An app's objects, fields and actions: all, those that fit a query, or one object in full.",
        power: Power::Read,
        destructive: false,
        api: Api::new("GET", "/api/v1/schema/{app}"),
        parameters: &[APP, OBJECT, QUERY],
        handler: describe_app,
    },
    Tool {
        name: "get_backend_status",
        title: "Check the sources",
        description: "Whether the system behind an app, or behind each, is up. An admin also learns what the app leaves out.",
        power: Power::Read,
        destructive: false,
        api: Api::new("GET", "/api/v1/status"),
        parameters: &[Parameter { required: false, ..APP }],
        handler: get_backend_status,
    },
];

impl Named for Topic {
    fn name(&self) -> &str {
        self.name
    }
}

fn read_docs(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let topics = context.engine.topics();
    if let Some(query) = query(&arguments).filter(|_| !arguments.has("topic")) {
        return Ok(Step::Answer(fitting_sections(context, query)));
    }
    let topic = match arguments.text("topic") {
        Some(name) => names::pick("topic", name, topics.iter(), &mut context.notes)
            .map_err(|error| error.or_not_found().at("topic").then(Call::new("read_docs", json!({}))))?,
        None => topics.first().ok_or_else(|| Error::internal("there is no manual"))?,
    };
    let index: Vec<Json> = topics.iter().map(|topic| json!({"name": topic.name, "summary": topic.summary})).collect();
    let text = format!("{}\nTopics: {}.", topic.text, list(topics.iter().map(Topic::name)));
    let following = topics.iter().skip_while(|other| other.name != topic.name).nth(1);
    let call =
        following.map_or(links::open("/".to_owned()), |next| Call::new("read_docs", json!({"topic": next.name})));
    Ok(Step::Answer(Answer::document(json!({"topic": topic.name, "text": topic.text, "topics": index}), text, call)))
}

fn query(arguments: &Arguments) -> Option<&str> {
    arguments.text("query").map(|query| &query[..query.floor_char_boundary(MOST_QUERY_BYTES)])
}

fn fitting_sections(context: &Context, query: &str) -> Answer {
    let of = |topic: &'static Topic| {
        topic.text.split("\n## ").flat_map(|part| part.split("\n### ")).map(|text| (topic.name, text))
    };
    let sections: Vec<(&str, &str)> = context.engine.topics().iter().flat_map(of).collect();
    let texts: Vec<String> =
        sections.iter().map(|(topic, text)| format!("{topic}: {}", text.trim_start_matches("# "))).collect();
    let best: Vec<usize> = context.engine.rank(&texts, query).into_iter().take(MOST_FITTING).collect();
    let found: Vec<Json> =
        best.iter().map(|&index| json!({"topic": sections[index].0, "text": sections[index].1})).collect();
    let text = best.iter().map(|&index| format!("## {}", texts[index])).reduce(|all, next| format!("{all}\n{next}"));
    let topic = best.first().map(|&index| sections[index].0);
    let json = json!({"topic": topic, "sections": found});
    Answer::document(
        json,
        text.unwrap_or_else(|| "No section fits.".to_owned()),
        Call::new("read_docs", json!({"topic": topic})),
    )
}

/// Of a wide object, the members that it cannot do without, and then those that fit.
fn fitting_objects(context: &Context, access: &Access, query: &str) -> Answer {
    let (app, mut described) = (access.app(), (Vec::new(), Vec::new()));
    for object in
        objects_meant(context.engine, access, query).into_iter().take(MOST_FITTING).map(|object| &app.objects[object])
    {
        let abouts: Vec<&About> =
            object.fields.iter().map(|own| &own.about).chain(object.actions.iter().map(|own| &own.about)).collect();
        let titles: Vec<String> =
            abouts.iter().map(|about| format!("{} {}", about.title, about.aliases.join(" "))).collect();
        let needed = (0..object.fields.len()).filter(|&field| object.fields[field].is_needed());
        let listed = object.columns.iter().map(|path| path.steps[0].1);
        let ranked = if abouts.len() > MOST_MEMBERS { context.engine.rank(&titles, query) } else { Vec::new() };
        let order: IndexSet<usize> = needed.chain(listed).chain(ranked).chain(0..abouts.len()).collect();
        let kept: Vec<&str> = order.into_iter().take(MOST_MEMBERS).map(|index| abouts[index].name.as_str()).collect();
        let (json, text) = describe_some(access, object, Input::brief, &|name| kept.contains(&name));
        let more = Some(abouts.len() - kept.len()).filter(|more| *more > 0).map(|more| format!("; and {more} more"));
        described.extend([(json, [text, more.unwrap_or_default()].concat())]);
    }
    let (objects, texts): (Vec<Json>, Vec<String>) = described;
    let text = if texts.is_empty() { "No object fits.".to_owned() } else { texts.join("\n") };
    let call =
        Call::new("describe_app", json!({"app": app.name, "object": objects.first().map(|object| &object["name"])}));
    Answer::document(json!({"app": app.name, "objects": objects}), text, call)
}

fn list_apps(context: &mut Context, _: Arguments) -> Result<Step> {
    let (mut apps, mut lines) = (Vec::new(), Vec::new());
    for access in context.caller.apps() {
        let (app, role) = (access.app(), access.rights.role());
        let kind = access.installed.source.capabilities().kind;
        lines.push(
            format!("{} ({}; your role is {role}). {}", app.name, app.title, app.description).trim_end().to_owned(),
        );
        apps.push(json!({
            "name": app.name, "title": app.title, "description": app.description, "kind": kind, "role": role,
            "writable": access.rights.can_write_records(), "path": links::app(app),
        }));
    }
    let text = if lines.is_empty() { "No app is open to you.".to_owned() } else { lines.join("\n") };
    let first = context.caller.apps().next().map_or("/".to_owned(), |access| links::app(access.app()));
    Ok(Step::Answer(Answer::document(json!({"apps": apps}), text, links::open(first))))
}

fn get_backend_status(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let apps = if arguments.has("app") { vec![context.access(&arguments)?] } else { context.caller.apps().collect() };
    let (mut statuses, mut lines) = (Vec::new(), Vec::new());
    for access in &apps {
        let (name, source) = (&access.app().name, &access.installed.source);
        let (found, kind, writable) = (source.status(), source.capabilities().kind, source.capabilities().writable);
        let (status, mut notes) =
            found.map_or_else(|error| ("down", vec![error.message.clone()]), |notes| ("up", notes));
        notes.retain(|_| access.rights.is_admin());
        lines.push(format!("{name} ({kind}, {}) is {status}.", if writable { "writable" } else { "read-only" }));
        lines.extend(notes.iter().map(|note| format!("- {note}")));
        let backends = source.backends();
        lines.extend(backends.iter().map(|own| format!("- {} is {}. {}", own.name, own.status, own.detail)));
        let backends = backends.iter().map(|own| json!({"name": own.name, "status": own.status, "detail": own.detail}));
        let backends: Vec<Json> = backends.collect();
        statuses.push(json!({"app": name, "kind": kind, "status": status, "writable": writable, "notes": notes, "backends": backends}));
    }
    let text = if lines.is_empty() { "No app is open to you.".to_owned() } else { lines.join("\n") };
    Ok(Step::Answer(Answer::document(json!({"apps": statuses}), text, links::open("/".to_owned()))))
}

fn describe_app(context: &mut Context, arguments: Arguments) -> Result<Step> {
    let access = context.access(&arguments)?;
    let app = access.app();
    if arguments.has("object") {
        let object = records::object(context, &access, &arguments)?;
        let (json, mut text) = describe_object(&access, object, Input::in_full);
        if !object.description.is_empty() {
            _ = write!(text, "\n{}", object.description);
        }
        for rule in &object.validations {
            _ = write!(text, "\nRule: {}", rule.reason);
        }
        let json = json!({"app": app.name, "object": json});
        return Ok(Step::Answer(Answer::document(json, text, links::open(links::list(app, object)))));
    }
    if let Some(query) = query(&arguments) {
        return Ok(Step::Answer(fitting_objects(context, &access, query)));
    }
    let (objects, texts): (Vec<Json>, Vec<String>) =
        app.objects.iter().map(|o| describe_object(&access, o, Input::brief)).unzip();
    let mut text = format!("{} ({}). {}", app.name, app.title, app.description).trim_end().to_owned();
    if app.objects.len() <= MOST_DESCRIBED {
        texts.iter().for_each(|object| _ = write!(text, "\n{object}"));
    } else {
        let names = list_up_to(app.objects.iter().map(Object::name), MOST_NAMED);
        _ = write!(text, "\nObjects: {names}. Name one to see its fields, or search with a query.");
    }
    let (actions, signatures) = describe_actions(&access, None, &|_| true);
    if !actions.is_empty() {
        _ = write!(text, "\nApp actions: {}", list(signatures));
    }
    let modules: Vec<&str> = app.modules.iter().map(Named::name).collect();
    let pages: Vec<Json> =
        app.pages.iter().map(|page| json!({"title": page.title, "path": links::page(app, page)})).collect();
    let json = json!({
        "app": app.name, "title": app.title, "description": app.description, "timeZone": app.zone.iana_name(),
        "role": access.rights.role(), "modules": modules, "objects": objects, "actions": actions, "pages": pages,
    });
    Ok(Step::Answer(Answer::document(json, text, links::open(links::app(app)))))
}

fn describe_object(access: &Access, object: &Object, show: fn(&Input) -> String) -> (Json, String) {
    describe_some(access, object, show, &|_| true)
}

/// With only the fields and actions whose names are wanted.
fn describe_some(
    access: &Access,
    object: &Object,
    show: fn(&Input) -> String,
    is_wanted: &dyn Fn(&str) -> bool,
) -> (Json, String) {
    let app = access.app();
    let field = |(id, field)| Input { read_only: id != 0 && !object.is_writable(id), ..Input::of(app, field) };
    let fields: Vec<Input> =
        object.fields.iter().enumerate().skip(1).map(field).filter(|input| is_wanted(&input.name)).collect();
    let lists: Vec<Json> = (object.children.iter())
        .map(|list| json!({"name": list.name, "object": app.objects[list.object].name, "owned": list.owned}))
        .collect();
    let writes = Event::ALL.into_iter().filter(|event| access.rights.permit(*event, object).is_ok()).map(Event::name);
    let operations: Vec<&str> =
        access.rights.permit_reading(object).ok().map(|()| "read").into_iter().chain(writes).collect();
    let (actions, signatures) = describe_actions(access, Some(object), is_wanted);

    let lines = object.children.iter().map(|list| {
        format!(
            "{}: {} {}",
            list.name,
            if list.owned { "owned" } else { "related" },
            app.objects[list.object].plural.to_lowercase()
        )
    });
    let lines = (!object.children.is_empty()).then(|| list_up_to(lines, MOST_LISTS));
    let members: Vec<String> = fields.iter().map(show).chain(lines).collect();
    let mut text = format!("{}(id, {})", object.name, members.join(", "));
    if operations == ["read"] {
        text.push_str(" read-only");
    }
    if !signatures.is_empty() {
        _ = write!(text, "; actions: {}", list(signatures));
    }
    let json = json!({
        "name": object.name, "title": object.title, "description": object.description, "path": links::list(app, object),
        "module": object.module.map(|module| &app.modules[module].name), "label": object.fields[object.label].name,
        "fields": fields, "lists": lists, "operations": operations, "actions": actions,
    });
    (json, text)
}

fn describe_actions(
    access: &Access,
    object: Option<&Object>,
    is_wanted: &dyn Fn(&str) -> bool,
) -> (Vec<Json>, Vec<String>) {
    let describe = |action: &Action| {
        let parameters: Vec<Input> = action.parameters.iter().map(|field| Input::of(access.app(), field)).collect();
        let mut text =
            format!("{}({})", action.name, parameters.iter().map(Input::brief).collect::<Vec<_>>().join(", "));
        if let Some(to) = &action.to {
            _ = write!(text, " {}→{to}", action.from.join("|"));
        }
        let json = json!({
            "name": action.name, "label": action.title, "description": action.description, "readOnly": action.read_only,
            "parameters": parameters, "from": action.from, "to": action.to,
        });
        (json, text)
    };
    let actions = object.map_or(&access.app().actions, |object| &object.actions);
    actions
        .iter()
        .filter(|action| is_wanted(&action.name) && access.rights.permit_action(object, action).is_ok())
        .map(describe)
        .unzip()
}
