//! Screens that show lists: an object's own, and pages.

use docent_model::app::{ID, List};
use docent_model::expr::{Expr, Path};
use docent_model::names::{self, Notes};
use docent_model::query::{Select, Selection};
use docent_model::text::list;
use docent_model::{App, Call, Code, Error, FieldId, JsonMap, Object, Result, Row, Type, Value};
use serde_json::json;

use super::place::{Place, Spot};
use super::{Depth, finding, forms, links, overviews, record};
use crate::access::Access;
use crate::answer::{Input, Offer, Screen};
use crate::catalog::Tool;
use crate::insight;
use crate::read::{Desk, ListPlan};
use crate::tools::records::QUERY;

/// An ERP's rows are wide.
const ERP_PAGE: usize = 10;
/// Enough to show what its values look like.
const ROWS_BESIDE_FORMS: usize = 3;
const MOST_IN_COLUMN: usize = 8;
/// The tools that a list offers only among its details.
const SELDOM_NEEDED: &[&str] = &["profile_object_data", "suggest_filters"];

pub fn screen(desk: &Desk, place: &Place, parameters: &JsonMap, depth: Depth, notes: &mut Notes) -> Result<Screen> {
    let (app, page) = (desk.app(), place.page());
    let (title, description, module) = match (page, place.object()) {
        (Some(page), _) => (&page.title, &page.description, page.module),
        (None, Some(object)) => (&object.plural, &object.description, object.module),
        (None, None) => return Err(Error::internal("a list has no object")),
    };
    let mut screen = match place.object() {
        Some(object) => main_list(desk, place, object, (title, description), parameters, depth, notes)?,
        None => match parameters.keys().next() {
            Some(name) => return Err(Error::invalid("This screen takes no parameters.").at(name)),
            None => {
                Screen::new(place.path(), title, description, &format!("An overview of {} as it is now.", app.title))
            }
        },
    };
    for figure in page.iter().flat_map(|page| &page.figures).filter(|_| depth != Depth::Outline) {
        let filter = figure.filter.as_ref().map(|filter| filter.filled(&desk.subject(None))).transpose()?;
        screen.add_figure(
            &figure.label,
            desk.measure(&Selection::new(&app.objects[figure.object], filter), figure.metric)?,
        );
    }
    for list in page.iter().flat_map(|page| &page.lists).skip(usize::from(place.object().is_some())) {
        let object = &app.objects[list.object];
        if depth != Depth::Outline {
            screen.add_list(&list.name, &list.title, plan_of(app, list).run(desk, notes)?);
        }
        let parameters =
            json!({"filter": list.filter_text, "sort": list.sort.iter().map(|key| key.name(app)).collect::<Vec<_>>()});
        let parameters = Call::new("", parameters).arguments;
        screen.link(
            format!("{}, in full", list.title),
            Call::new("render_screen", json!({"path": links::list(app, object), "parameters": parameters})),
        );
    }
    if depth == Depth::Outline {
        screen
            .ui_narrative
            .navigation
            .insert(0, crate::answer::Link { label: "Show the data".to_owned(), call: links::open(place.path()) });
    }
    add_neighbours(app, place, &mut screen);
    let (label, call) = Spot::way_up(app, module, &screen.path);
    screen.link(label, call);
    Ok(screen)
}

/// An ERP's structure is known while its records are out of reach.
pub fn without_records(place: &Place, error: Error) -> Result<Screen> {
    let known =
        place.access().zip(place.object()).filter(|(access, _)| access.is_erp() && error.code == Code::Unavailable);
    let Some((access, object)) = known else { return Err(error) };
    let (app, (about, module)) =
        (access.app(), place.page().map_or((&object.about, object.module), |page| (&page.about, page.module)));
    let mut screen = Screen::new(place.path(), &about.title, &about.description, "Its records cannot be shown now.");
    screen.note(error.message.clone());
    screen.link("Its fields and actions", Call::new("describe_app", json!({"app": app.name, "object": object.name})));
    screen.link("What is up", Call::new("get_backend_status", json!({"app": app.name})));
    let (label, call) = Spot::way_up(app, module, &screen.path);
    screen.link(label, call);
    Ok(screen)
}

fn plan_of<'a>(app: &'a App, list: &List) -> ListPlan<'a> {
    let plan = ListPlan::new(&app.objects[list.object], list.columns.clone(), list.sort.clone());
    ListPlan {
        conditions: list.filter.iter().cloned().collect(),
        limit: list.limit.unwrap_or(plan.limit),
        count: true,
        ..plan
    }
}

/// The plan of the screen's own list, before any parameter narrows it.
fn base_plan<'a>(app: &'a App, place: &Place, object: &'a Object) -> ListPlan<'a> {
    match place.page().and_then(|page| page.lists.first()) {
        Some(list) => plan_of(app, list),
        None => {
            let plan = ListPlan::new(object, object.columns.clone(), object.sort.clone());
            ListPlan {
                count: true,
                limit: if place.access().is_some_and(Access::is_erp) { ERP_PAGE } else { plan.limit },
                ..plan
            }
        }
    }
}

/// The records from which a screen's examples are drawn.
pub fn samples(desk: &Desk, place: &Place, object: &Object) -> Result<Select> {
    let plan = base_plan(desk.app(), place, object);
    Ok(Select { sort: plan.sort.clone(), ..Select::records(plan.selection(desk, &mut Notes::default())?, 1) })
}

fn main_list(
    desk: &Desk,
    place: &Place,
    object: &Object,
    (title, description): (&str, &str),
    parameters: &JsonMap,
    depth: Depth,
    notes: &mut Notes,
) -> Result<Screen> {
    let app = desk.app();
    let mut plan = finding::narrowed(desk, place, base_plan(app, place, object), parameters, notes)?;
    match depth {
        Depth::Outline => plan.limit = 1,
        Depth::Data => {}
        Depth::Details => plan.limit = plan.limit.min(ROWS_BESIDE_FORMS),
        Depth::Uncut => {
            plan.show(Path::to(object, ID));
            plan.count = parameters.contains_key("count") || place.page().is_some_and(|page| page.board.is_some());
        }
    }
    let table = plan.run(desk, notes)?;
    let records = object.counted(table.total.unwrap_or_default());
    let is_narrowed = !plan.conditions.is_empty() || !plan.search.is_empty();
    let facts = if is_narrowed { format!("Matching: {records}.") } else { format!("In all: {records}.") };
    let mut screen = Screen::new(place.path(), title, description, &facts);

    let sample = Select {
        sort: plan.sort.clone(),
        cursor: plan.cursor.clone(),
        ..Select::records(plan.selection(desk, notes)?, 1)
    };
    let first = desk.select(&sample)?.rows.pop();
    screen.ui_narrative.actions.push(finding::offer(desk, place, object, first.as_ref())?);
    add_tasks(desk, place, &sample, first.as_ref(), depth, &mut screen)?;
    // They are about all of its records, so under a filter their number is not known.
    if place.page().is_none() && desk.can_total(if is_narrowed { u64::MAX } else { table.total.unwrap_or_default() }) {
        add_insights(place, app, object, depth, &mut screen)?;
    }
    record::add_ban(desk, place, &mut screen);
    let board = place.page().and_then(|page| page.board).filter(|_| depth != Depth::Outline && plan.cursor.is_none());
    let is_split =
        board.map(|field| add_columns(desk, place, &mut plan, field, parameters, &mut screen)).transpose()?
            == Some(true);
    if let Some(next) = table.next.as_ref().filter(|_| depth != Depth::Outline && !is_split) {
        let mut parameters = parameters.clone();
        parameters.retain(|name, _| {
            names::find(name, QUERY.iter()).ok().flatten().is_none_or(|known| known.name != "cursor")
        });
        parameters.insert("cursor".to_owned(), next.as_str().into());
        screen.link("Next page", Call::new("render_screen", json!({"path": place.path(), "parameters": parameters})));
    }
    if let Some(row) = &first {
        let label = if table.total == Some(1) { "Open it, for its actions" } else { "Open any id, for its actions" };
        screen.link(label, links::open(links::record(app, object, row[ID].text())));
    }
    if depth != Depth::Outline && !is_split {
        let list = place.page().and_then(|page| page.lists.first());
        screen.add_list(
            &list.map_or_else(|| docent_model::text::plural(&object.name), |list| list.name.clone()),
            &object.plural,
            table,
        );
    }
    Ok(screen)
}

/// A board's list for each choice. A board that is narrowed to one choice stays a plain list, and gives false.
fn add_columns(
    desk: &Desk,
    place: &Place,
    plan: &mut ListPlan,
    field: FieldId,
    parameters: &JsonMap,
    screen: &mut Screen,
) -> Result<bool> {
    let (object, name) = (plan.object, &plan.object.fields[field].name);
    let Type::Choice(choices) = &object.fields[field].kind else { return Ok(false) };
    if parameters.iter().any(|(given, value)| names::key(given) == names::key(name) && !value.is_null()) {
        return Ok(false);
    }
    plan.limit = plan.limit.min(MOST_IN_COLUMN);
    plan.columns.retain(|column| column.local() != Some(field));
    for choice in choices.iter().map(|choice| Value::from(choice.as_str())).chain([Value::Null]) {
        plan.conditions.push(Expr::equals(object, field, choice.clone()));
        let (table, title) = (plan.run(desk, &mut Notes::default())?, choice.show(&object.fields[field].kind, 60));
        plan.conditions.pop();
        if table.next.is_some() && !choice.is_null() {
            let mut parameters = parameters.clone();
            parameters.insert(name.clone(), choice.to_json());
            screen.link(
                format!("All of {title}"),
                Call::new("render_screen", json!({"path": place.path(), "parameters": parameters})),
            );
        }
        if !choice.is_null() || !table.rows.is_empty() {
            screen.add_list(&choice.to_string(), &title, table);
        }
    }
    Ok(true)
}

/// A page shows each of its actions on a real record. A plain list leaves those to the record's own screen.
fn add_tasks(
    desk: &Desk,
    place: &Place,
    sample: &Select,
    first: Option<&Row>,
    depth: Depth,
    screen: &mut Screen,
) -> Result<()> {
    let mut elsewhere = Vec::new();
    for task in place.tasks().into_iter().filter(|task| task.is_permitted) {
        if task.works_on_record() && place.page().is_none() {
            elsewhere.push(task.name.clone());
        } else {
            let row = first
                .filter(|_| task.works_on_record())
                .map(|_| task.sample(desk, place, sample))
                .transpose()?
                .flatten();
            screen.ui_narrative.actions.push(task.offer(place, row.as_ref()));
        }
        screen.forms.extend((depth == Depth::Details).then(|| forms::form(place, &task, JsonMap::new())));
    }
    // A window has its table's actions without naming them.
    if let Some(object) = place.object().filter(|_| place.page().is_some() && desk.access.is_erp()) {
        let inherited = Place::In(desk.access.clone(), Spot::List(object.id)).tasks().into_iter();
        elsewhere.extend(inherited.filter(|task| task.is_permitted && task.works_on_record()).map(|task| task.name));
    }
    if !elsewhere.is_empty() {
        screen.note_for_models(format!("With an id parameter, these actions work here too: {}.", list(elsewhere)));
    }
    Ok(())
}

fn add_insights(place: &Place, app: &App, object: &Object, depth: Depth, screen: &mut Screen) -> Result<()> {
    screen.ui_narrative.actions.push(totals_offer(app, object, &[]));
    for name in SELDOM_NEEDED.iter().filter(|_| depth == Depth::Details) {
        let task = place.task(name, &mut Notes::default())?;
        screen.ui_narrative.actions.extend(task.is_permitted.then(|| task.offer(place, None)));
    }
    Ok(())
}

/// `words` are those of a request, from which it takes what it can.
pub fn totals_offer(app: &App, object: &Object, words: &[String]) -> Offer {
    let name = "aggregate_records";
    let inputs = Tool::named(name).into_iter().flat_map(|tool| &tool.parameters[2..5]).map(Input::from);
    let (object, example) =
        insight::sales_example(app, object, words).unwrap_or_else(|| (object, insight::example(app, object, words)));
    let arguments = json!({"path": links::list(app, object), "action": name, "parameters": example});
    let (label, call) = (format!("Total {}", object.plural.to_lowercase()), Call::new("render_screen", arguments));
    Offer { name: name.to_owned(), label, parameters: inputs.collect(), call }
}

fn add_neighbours(app: &App, place: &Place, screen: &mut Screen) {
    let Some(object) = place.object() else { return };
    if place.page().is_none() && links::heads_module(app, object) {
        return overviews::add_links(screen, overviews::contents(app, object.module), None);
    }
    let pages = app
        .pages
        .iter()
        .filter(|page| page.object == Some(object.id))
        .map(|page| (page.title.clone(), links::page(app, page)));
    overviews::add_links(
        screen,
        [(object.plural.clone(), links::list(app, object))].into_iter().chain(pages).collect(),
        None,
    );
}
