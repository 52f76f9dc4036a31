//! Makes a building or access tool's form fit for a person: with choices, and with the item's present values.

use docent_engine::access::Rights;
use docent_engine::answer::Input;
use docent_model::names::{self, Notes};
use docent_model::role::EVERY;
use docent_model::{App, Json, Result};
use serde_json::json;

use super::access::operations;
use crate::console::Seat;
use crate::console::parts::{items, text};
use crate::console::views::form::Filling;

/// These come first, in this order.
const COMMON: [&str; 14] = [
    "role",
    "object",
    "name",
    "type",
    "to",
    "title",
    "required",
    "unique",
    "many",
    "owner",
    "choices",
    "plural",
    "module",
    "description",
];
const TYPES: &str = "text integer decimal float boolean date datetime localtime choice email url json file";

/// Gives the form's title, if it is such a tool's.
pub async fn refine(seat: &Seat, rights: Option<&Rights>, tool: &str, filling: &mut Filling) -> Result<Option<String>> {
    let Some((kind, rights)) = tool.strip_prefix("upsert_").or((tool == "update_app").then_some("app")).zip(rights)
    else {
        return Ok(None);
    };
    let (app, given) = (&rights.view().app, Json::Object(filling.given.clone()));
    filling.inputs.retain(|input| input.name != "renamedFrom");
    filling.inputs.sort_by_key(|input| COMMON.iter().position(|name| *name == input.name).unwrap_or(usize::MAX));
    filling.inputs.iter_mut().for_each(|input| offer_choices(app, kind, &given, input));

    let definition = seat.json("get_app", json!({"app": app.name})).await?["definition"].take();
    let named = |list: &Json, key: &str, name: &Json| {
        items(list)
            .iter()
            .find(|item| name.is_string() && names::key(&text(&item[key])) == names::key(&text(name)))
            .cloned()
    };
    let object = named(&definition["objects"], "name", &given["object"])
        .filter(|_| matches!(kind, "property" | "relation" | "action"));
    let item = match kind {
        "app" => Some(
            json!({"title": app.title, "description": app.description, "timeZone": definition["timeZone"], "definition": definition}),
        ),
        "permission" => named(&definition["roles"], "name", &given["role"])
            .and_then(|role| named(&role["permissions"], "object", &given["object"])),
        "property" => object.and_then(|object| named(&object["properties"], "name", &given["name"])),
        _ => named(&object.unwrap_or(definition)[format!("{kind}s")], "name", &given["name"]),
    };
    let title = match (kind, &item) {
        ("app", _) => format!("The definition of {}", app.title),
        ("permission", _) => format!(
            "What {} may do with {}",
            text(&given["role"]),
            text(&given["object"]).replace(EVERY, "everything else")
        ),
        ("membership", _) => "Give a user a role".to_owned(),
        (_, Some(_)) => format!("Edit the {kind} {}", text(&given["name"])),
        (_, None) => {
            format!("New {kind}{}", given["object"].as_str().map(|object| format!(" of {object}")).unwrap_or_default())
        }
    };
    if kind == "permission" {
        _ = ["role", "object"].map(|name| filling.fix(name));
        // A new permission starts from what the role may do already.
        let held = seat.person.caller.in_role(&app.name, &text(&given["role"])).and_then(|held| held.rights().next());
        if let Some(held) = held.filter(|_| item.is_none()) {
            let object = text(&given["object"]);
            filling.given.insert("operations".to_owned(), json!(operations(&held, &object)));
            let seen = held.view().app.objects.iter().find(|seen| seen.name == object);
            filling.given.extend(seen.map(|seen| ("actions".to_owned(), json!(held.view().actions(Some(seen))))));
            filling.inputs.iter_mut().for_each(|input| input.required |= input.name == "operations");
        }
    } else if matches!(kind, "property" | "relation" | "action") {
        filling.fix("object");
    }
    if let Some(item) = item {
        filling.fixed.extend(filling.given.shift_remove_entry("name"));
        // An object's parts have forms of their own.
        filling
            .inputs
            .retain(|input| kind != "object" || !matches!(&*input.name, "properties" | "relations" | "actions"));
        filling.stored = filling.inputs.iter().map(|input| (input.name.clone(), item[&input.name].clone())).collect();
        filling.edits_item = true;
    } else {
        let is_needed = |name: &str| matches!((kind, name), ("relation", "to") | ("property", "type"));
        filling.inputs.iter_mut().for_each(|input| input.required |= is_needed(&input.name));
        filling.adds_item = !matches!(kind, "permission" | "membership");
    }
    Ok(Some(title))
}

fn offer_choices(app: &App, kind: &str, given: &Json, input: &mut Input) {
    let words = |all: &str| all.split(' ').map(str::to_owned).collect();
    let object = app.object(&text(&given["object"]), &mut Notes::default()).ok();
    input.choices = match (kind, input.name.as_str()) {
        ("property", "type") => words(TYPES),
        ("page", "type") => words("list form board dashboard"),
        ("relation", "onDelete") => words("restrict cascade clear"),
        ("permission", "operations") => words("read create update delete"),
        ("permission", "actions") => {
            let actions =
                object.map_or(&app.actions, |object| &object.actions).iter().map(|action| action.name.clone());
            actions.chain([EVERY.to_owned()]).collect()
        }
        ("permission", "hidden" | "readOnly") if let Some(object) = object => {
            let fields = object.fields.iter().skip(1).map(|field| field.name.clone());
            fields.chain(object.children.iter().map(|list| list.name.clone())).collect()
        }
        ("relation", "to") | (_, "object") if kind != "permission" => {
            app.objects.iter().map(|object| object.name.clone()).collect()
        }
        (_, "name") => return input.description = "Letters, digits and underscores, like due_date".to_owned(),
        (_, "unique") if input.kind == "boolean" => {
            return input.description = "No two records may have the same".to_owned();
        }
        (_, "role") => app.roles.iter().map(|role| role.name.clone()).collect(),
        _ => return,
    };
    input.list = input.kind == "list of text";
    input.description.clear();
}
