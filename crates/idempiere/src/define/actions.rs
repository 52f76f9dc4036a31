//! Actions that iDempiere runs itself. Each one's `call` is read in [`crate::errands`].

use docent_model::naming::{self, Taken};
use docent_model::{Json, Type, names};
use indexmap::IndexMap;
use serde_json::json;

use super::typed;
use crate::dictionary::{Column, Dictionary, Kind, Mark, Process, Table, slug};
use crate::errands::{BACKGROUND, FORMAT, from_login};

/// Each with its code, the statuses that it starts from and the one that it leads to.
const DOCUMENT_ACTIONS: [(&str, &str, &str, &str); 9] = [
    ("complete", "CO", "DR IP IN AP NA WP WC", "CO"),
    ("prepare", "PR", "DR IN NA", "IP"),
    ("void", "VO", "DR IP IN AP NA WP WC CO", "VO"),
    ("close", "CL", "CO", "CL"),
    ("reactivate", "RE", "CO WP", "IP"),
    ("reverse", "RC", "CO", "RE"),
    ("reverse_accrual", "RA", "CO", "RE"),
    ("approve", "AP", "IP", "AP"),
    ("reject", "RJ", "IP AP", "NA"),
];

pub fn of_table(
    dictionary: &Dictionary,
    table: &Table,
    states: Option<&IndexMap<String, String>>,
    is_header: bool,
) -> Vec<Json> {
    let (mut actions, mut taken) = (Vec::new(), Taken::default());
    for (name, code, from, to) in DOCUMENT_ACTIONS {
        // An order posts nothing that could be reversed.
        let Some(states) = states.filter(|states| states.contains_key(to) && (to != "RE" || table.name != "C_Order"))
        else {
            continue;
        };
        let from: Vec<&str> = from.split(' ').filter(|state| states.contains_key(*state)).collect();
        actions
            .push(json!({"name": name, "aliases": [code], "from": from, "to": to, "call": format!("document:{code}")}));
    }
    if table.key().is_none_or(|key| !key.ends_with("_ID")) {
        return actions;
    }
    if is_header && dictionary.has_server {
        actions.extend(attachments());
    }
    for name in actions.iter().filter_map(|action| action["name"].as_str()).chain(["create", "update", "delete"]) {
        taken.claim(name);
    }
    let buttons = table.buttons.iter().filter_map(|id| Some((*id, dictionary.processes.get(id)?)));
    actions.into_iter().chain(buttons.map(|(id, own)| process(dictionary, id, own, &mut taken))).collect()
}

pub fn process(dictionary: &Dictionary, id: i64, process: &Process, taken: &mut Taken) -> Json {
    let name = Some(naming::snake(&process.wording.title, "process")).filter(|name| !name.is_empty());
    let (mut parameters, mut seen) = (Vec::new(), Taken::default());
    for column in &process.parameters {
        parameters.push(parameter(dictionary, column));
        if column.is(Mark::Range) {
            let end = Column { name: format!("{}_to", column.name), default: String::new(), ..column.clone() };
            let mut end = parameter(dictionary, &end);
            end["title"] = format!("{} to", column.wording.title).into();
            end["description"] = "The upper end".into();
            parameters.push(end);
        }
    }
    parameters.push(match process.is_report {
        true => json!({"name": FORMAT, "choices": ["PDF", "CSV", "XLS", "HTML"], "default": "PDF"}),
        false => json!({"name": BACKGROUND, "type": "boolean", "description": "true only starts it"}),
    });
    parameters
        .retain(|own| own["name"].as_str().is_some_and(|name| names::key(name) != "id" && seen.claim(name) == name));
    json!({
        "name": taken.claim(&name.unwrap_or(format!("process_{id}"))),
        "label": process.wording.title, "description": process.wording.sentence(),
        "aliases": [process.value, slug(&process.value), id.to_string()],
        "readOnly": process.only_reads && dictionary.has_server,
        "parameters": parameters, "call": format!("process:{id}"),
    })
}

/// The plugin neither fills defaults nor asks for what is mandatory.
fn parameter(dictionary: &Dictionary, column: &Column) -> Json {
    let (mut parameter, default) = (typed(dictionary, column), column.default.as_str());
    let is_literal = !default.is_empty() && !default.contains('@');
    let reads_as = |kind: Type| kind.read(&default.into(), &jiff::tz::TimeZone::UTC, &mut Default::default()).is_ok();
    let mut is_filled = true;
    match &column.kind {
        Kind::Flag => parameter["default"] = (default == "Y").into(),
        Kind::Date | Kind::Instant if default == "@#Date@" => {
            parameter["defaultFrom"] = if column.kind == Kind::Date { "today()" } else { "now()" }.into();
        }
        Kind::Link { .. } => is_filled = from_login(default).is_some() || default.parse::<u32>().is_ok(),
        Kind::List(list) if dictionary.lists.get(list).is_some_and(|list| list.contains_key(default)) => {
            parameter["default"] = default.into();
        }
        Kind::Text(most) if is_literal && (*most == 0 || default.len() <= *most as usize) => {
            parameter["default"] = default.into()
        }
        Kind::Integer if reads_as(Type::Integer) => parameter["default"] = default.into(),
        Kind::Number if reads_as(Type::Decimal(None)) => parameter["default"] = default.into(),
        _ => is_filled = false,
    }
    if let Some(target) = dictionary.target(column) {
        parameter["type"] = target.name.as_str().into();
    }
    let is_filled = is_filled && parameter["default"] != "";
    parameter["required"] = (column.is(Mark::Mandatory) && !is_filled).into();
    parameter
}

fn attachments() -> [Json; 3] {
    let name = |required: bool| json!({"name": "name", "required": required, "maxLength": 200});
    [
        json!({
            "name": "attachments", "description": "Lists its files or, given a name, fetches one.",
            "readOnly": true, "parameters": [name(false)], "call": "attachments:get",
        }),
        json!({
            "name": "attach_file", "description": "Give its content as text or as base64.",
            "parameters": [name(true), {"name": "text"}, {"name": "base64"}], "call": "attachments:add",
        }),
        json!({"name": "detach_file", "parameters": [name(true)], "call": "attachments:remove"}),
    ]
}

pub fn workflow() -> [Json; 2] {
    [
        json!({
            "name": "workflow_activities", "label": "List workflow activities", "aliases": ["pending approvals"],
            "description": "What waits in iDempiere's workflows for this account.", "readOnly": true, "call": "workflow:list",
        }),
        json!({
            "name": "decide_activity", "label": "Decide a workflow activity", "aliases": ["approval"], "call": "workflow:decide",
            "parameters": [
                {"name": "activity", "type": "integer", "required": true},
                {"name": "decision", "choices": ["approve", "reject", "acknowledge", "forward", "choose"], "required": true},
                {"name": "message"},
                {"name": "user", "type": "integer", "description": "To forward: the AD_User's id"},
                {"name": "value", "description": "To choose: the choice"},
            ],
        }),
    ]
}
