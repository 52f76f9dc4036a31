//! An action's form: its fields, and the call to fill in.

use docent_model::app::{ID, Operation};
use docent_model::definition::Event;
use docent_model::expr::{Expr, Path, text_literal};
use docent_model::names::{self, Notes};
use docent_model::{Call, Code, Error, Json, JsonMap, Problems, Result, Row, read_text};
use serde_json::json;

use super::links;
use super::place::{Place, Spot};
use super::tasks::{Runs, Task};
use crate::access::Power;
use crate::answer::{Form, Input, Offer, Screen};
use crate::catalog::Tool;
use crate::context::Context;
use crate::read::{Desk, ListPlan};

const MOST_CANDIDATES: usize = 10;

fn placeholder(name: &str) -> String {
    format!("<{name}>")
}

/// The `<name>` values that a form printed and that are still there.
pub fn placeholders(parameters: &JsonMap) -> Vec<String> {
    fn within(name: &str, value: &Json) -> Vec<String> {
        match value {
            Json::String(text)
                if *text == placeholder(name) && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_') =>
            {
                vec![text.clone()]
            }
            Json::Array(items) => items.iter().flat_map(|item| within(name, item)).collect(),
            Json::Object(map) => placeholders(map),
            _ => Vec::new(),
        }
    }
    parameters.iter().flat_map(|(name, value)| within(name, value)).collect()
}

fn blank(input: &Input) -> (String, Json) {
    let one = match input.fields.as_slice() {
        [] => placeholder(&input.name).into(),
        fields => Json::Object(fields.iter().filter(|field| field.required).map(blank).collect()),
    };
    (input.name.clone(), if input.list { json!([one]) } else { one })
}

/// A form whose call has `known` values, and a placeholder for each other one that is needed.
pub fn form(place: &Place, task: &Task, known: JsonMap) -> Form {
    let is_create = matches!(task.runs, Runs::Object(Operation::Write(Event::Create)));
    let is_wanted = |input: &&Input| input.required || is_create && input.fields.iter().any(|field| field.required);
    let mut values: JsonMap = task.inputs.iter().filter(is_wanted).map(blank).collect();
    values.extend(known);
    // Where nothing is required, the first field shows how a value is given.
    if values.len() == usize::from(task.id_input.is_some()) {
        values.extend(task.values().find(|input| input.fields.is_empty()).map(blank));
    }
    let parameters = Some(values).filter(|values| !values.is_empty());
    let call = Call::new("render_screen", json!({"path": place.path(), "action": task.name, "parameters": parameters}));
    Form { name: task.name.clone(), fields: task.inputs.clone(), call }
}

pub fn screen(context: &mut Context, place: &Place, task: &Task, parameters: JsonMap) -> Result<Screen> {
    let is_whole_page = place.page().is_some_and(|page| page.is_form);
    let above = place
        .access()
        .filter(|_| is_whole_page)
        .map(|access| links::home(access.app(), place.object().map(|object| object.id)));
    let back = links::open(above.unwrap_or_else(|| place.path()));
    if !task.is_permitted {
        let refusal = place.access().and_then(|access| {
            access
                .rights
                .permit_writing()
                .and_then(|()| match task.runs {
                    Runs::Tool(_) => access.rights.permit_building(),
                    _ => access.rights.permit_writing_records(),
                })
                .err()
        });
        return Err(refusal.unwrap_or_else(|| Error::new(Code::Forbidden, "This is not open to you.")).then(back));
    }
    let mut problems = Problems::default();
    let mut known = JsonMap::new();
    for (name, value) in parameters {
        let input = names::pick(&format!("parameter of {}", task.name), &name, task.inputs.iter(), &mut context.notes);
        known.extend(problems.keep(&name, input).map(|input| (input.name.clone(), value)));
    }
    problems.check().map_err(|error| error.then(links::open(links::form(&place.path(), &task.name))))?;
    let mut screen = match place.access() {
        Some(access) => access.read(|desk| on_data(desk, place, task.clone(), known.clone(), &mut context.notes))?,
        None => blank_form(place, task, known, ""),
    };
    if is_whole_page {
        screen.path = place.path();
    }
    if let Runs::Tool(Tool { power: Power::Build, name, .. }) = task.runs {
        let topics =
            [("access", crate::tools::access::TOOLS), (super::automation::TOPIC, crate::tools::routines::TOOLS)];
        let topic =
            topics.iter().find(|(_, tools)| tools.iter().any(|tool| tool.name == *name)).map_or("apps", |own| own.0);
        screen.link("The format, with examples", Call::new("read_docs", json!({"topic": topic})));
    }
    screen.link("Back", back);
    screen.setting.is_form = true;
    if !context.is_for_person && place.access().is_some_and(|access| access.installed.attachment.is_some()) {
        super::fitting::fit(&mut screen, place, true);
    }
    Ok(screen)
}

fn blank_form(place: &Place, task: &Task, known: JsonMap, subject: &str) -> Screen {
    let form = form(place, task, known);
    let is_blank = form
        .call
        .arguments
        .get("parameters")
        .and_then(Json::as_object)
        .is_some_and(|given| !placeholders(given).is_empty());
    let how = if is_blank { "Send the call below with your own value for each <name>" } else { "Send the call below" };
    let optional = if task.values().any(|input| !input.required) { "; fields marked ? are optional" } else { "" };
    let facts = format!("{subject}{how}{optional}.");
    let mut screen = Screen::new(links::form(&place.path(), &task.name), &task.label, &task.description, &facts);
    let offer = Offer {
        name: task.name.clone(),
        label: task.label.clone(),
        parameters: task.inputs.clone(),
        call: form.call.clone(),
    };
    screen.ui_narrative.actions.push(offer);
    screen.forms.push(form);
    screen
}

fn on_data(desk: &Desk, place: &Place, mut task: Task, mut known: JsonMap, notes: &mut Notes) -> Result<Screen> {
    let given = task.id_input.as_ref().and_then(|name| known.get(name).filter(|id| **id != *placeholder(name)));
    let id = match place {
        Place::In(_, Spot::Record(_, id)) => Some(id.into()),
        _ => given.map(read_text).transpose()?,
    };
    let row: Option<Row> = place.object().zip(id).map(|(object, id)| desk.find(object, &id, notes)).transpose()?;
    let obstacles = task.obstacles(desk, place, row.as_ref())?;
    if !obstacles.is_empty() {
        let path = links::form(&place.path(), &task.name);
        let mut screen = Screen::new(path, &task.label, &task.description, "This cannot be done now.");
        obstacles.into_iter().for_each(|obstacle| screen.note(obstacle));
        return Ok(screen);
    }
    let Some((object, row)) = place.object().zip(row) else {
        let mut screen = blank_form(place, &task, known, "");
        add_candidates(desk, place, &task, &mut screen)?;
        return Ok(screen);
    };
    known.extend(task.id_input.clone().map(|name| (name, row[ID].to_json())));
    let locks = task.narrow(desk, object, &row)?;
    let mut screen =
        blank_form(place, &task, known, &format!("This is for {} {}. ", object.noun(), object.mention(&row)));
    locks.into_iter().for_each(|lock| screen.note(lock));
    Ok(screen)
}

/// Lists records that are in a state from which the action can start.
fn add_candidates(desk: &Desk, place: &Place, task: &Task, screen: &mut Screen) -> Result<()> {
    let Some(object) = place.object().filter(|_| task.works_on_record()) else { return Ok(()) };
    let mut plan = ListPlan {
        limit: MOST_CANDIDATES,
        count: true,
        ..ListPlan::new(object, object.columns.clone(), object.sort.clone())
    };
    plan.show(Path::to(object, ID));
    let mut parameters = None;
    if let Some((state, action)) = object.state.zip(task.action(place)).filter(|(_, action)| !action.from.is_empty()) {
        let states = action.from.iter().map(|state| state.as_str().into()).collect();
        plan.conditions.push(Expr::In(Box::new(Expr::Field(Path::to(object, state))), states));
        let quoted: Vec<String> = action.from.iter().map(|state| text_literal(state)).collect();
        parameters = Some(json!({"filter": format!("{} in ({})", object.fields[state].name, quoted.join(","))}));
    }
    screen.add_list("candidates", &format!("{} to choose from", object.plural), plan.run(desk, &mut Notes::default())?);
    screen.link(
        "All of them",
        Call::new("render_screen", json!({"path": links::list(desk.app(), object), "parameters": parameters})),
    );
    Ok(())
}
