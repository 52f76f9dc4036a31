//! One record's screen: its values, what can be done to it now, and why the rest cannot.

use docent_model::app::{Children, ID};
use docent_model::definition::Event;
use docent_model::expr::{Path, Values, text_literal};
use docent_model::names::Notes;
use docent_model::query::Selection;
use docent_model::text::list_up_to;
use docent_model::{App, Call, JsonMap, Object, Result, Row, Type};
use serde_json::json;

use super::place::{Place, Spot};
use super::tasks::Task;
use super::{Depth, forms, links};
use crate::access::Access;
use crate::answer::{Link, Screen};
use crate::change::{Status, Wanted};
use crate::context::Context;
use crate::read::{Desk, RecordPlan};

const MOST_RELATED: usize = 12;
const MOST_CHANGES: usize = 3;

pub fn screen(desk: &Desk, object: &Object, id: &str, depth: Depth) -> Result<Screen> {
    let (app, row) = (desk.app(), desk.find(object, id, &mut Notes::default())?);
    let place = Place::In(desk.access.clone(), Spot::Record(object.id, id.to_owned()));
    let state =
        object.state.map(|state| format!(" Its {} is {}.", object.fields[state].name, row[state])).unwrap_or_default();
    let title = format!("{} {}", object.title, object.mention(&row));
    let mut screen = Screen::new(place.path(), &title, "", &format!("One {}.{state}", object.noun()));
    add_tasks(desk, &place, Some(&row), depth, &mut screen)?;
    if depth == Depth::Outline {
        screen.link("Its data", Call::new("get_screen_details", json!({"path": place.path()})));
    } else if desk.access.is_erp() {
        screen.record.insert(RecordPlan::in_brief(app, object).run(desk, row.clone())?).remove_empty_columns();
    } else {
        screen.record = Some(RecordPlan::labelled(app, object).run(desk, row.clone())?);
    }
    if desk.access.is_erp() {
        add_tabs(desk, object, &row, &mut screen)?
    } else {
        add_related(desk, object, &row, &mut screen)?
    }
    screen.link(format!("All {}", object.plural.to_lowercase()), links::open(links::list(app, object)));
    Ok(screen)
}

pub fn add_history(
    context: &Context,
    access: &Access,
    (object, id): (&Object, &str),
    screen: &mut Screen,
) -> Result<()> {
    let wanted =
        Wanted { user: None, statuses: &[Status::Committed, Status::Undone], before: i64::MAX, limit: MOST_CHANGES };
    let mut history = context.engine.history(context.caller, access, (object, id), &wanted)?;
    if history.next.is_some() {
        let arguments = json!({"app": access.app().name, "object": object.name, "id": id});
        screen.link("Its whole history", Call::new("list_changes", arguments));
    }
    if !history.rows.is_empty() {
        history.remove_columns(&["app", "tool"]);
        screen.add_list("history", "History", history);
    }
    Ok(())
}

/// Offers each of the place's actions that can be done now, and notes why the others cannot.
pub fn add_tasks(desk: &Desk, place: &Place, row: Option<&Row>, depth: Depth, screen: &mut Screen) -> Result<()> {
    let mut unavailable: Vec<(String, Vec<String>)> = Vec::new();
    for mut task in place.tasks().into_iter().filter(|task| task.is_permitted) {
        let reason = task.obstacles(desk, place, row)?.join(" ");
        if depth == Depth::Uncut && !reason.is_empty() {
            screen.setting.unavailable.push((task.label, reason));
        } else if let Some((_, names)) = unavailable.iter_mut().find(|(known, _)| *known == reason) {
            names.push(task.name);
        } else if !reason.is_empty() {
            unavailable.push((reason, vec![task.name]));
        } else {
            if let Some((object, row)) = place.object().zip(row) {
                task.narrow(desk, object, row)?;
            }
            screen.ui_narrative.actions.push(task.offer(place, row));
            screen.forms.extend((depth == Depth::Details).then(|| forms::form(place, &task, JsonMap::new())));
        }
    }
    unavailable
        .into_iter()
        .for_each(|(reason, names)| screen.note(format!("Cannot {} now. {reason}", names.join(" or "))));
    add_ban(desk, place, screen);
    Ok(())
}

/// Offers one action or, where it cannot be done now, says why and links to the screen.
pub fn offer_or_explain(desk: &Desk, place: &Place, task: &Task, row: Option<&Row>, screen: &mut Screen) -> Result<()> {
    match task.obstacles(desk, place, row)?.as_slice() {
        [] => screen.ui_narrative.actions.push(task.offer(place, row)),
        obstacles => {
            screen.note(format!("Cannot {} now. {}", task.name, obstacles.join(" ")));
            screen.link("See what can be done", links::open(place.path()));
        }
    }
    Ok(())
}

/// Says why the caller has no writes here.
pub fn add_ban(desk: &Desk, place: &Place, screen: &mut Screen) {
    let rights = &desk.access.rights;
    let ban = match place.object() {
        Some(object) => rights.permit_reading(object).and_then(|()| rights.permit(Event::Update, object)),
        None => rights.permit_writing_records(),
    };
    ban.err().into_iter().for_each(|ban| screen.note(ban.message.clone()));
}

fn list_under(app: &App, children: &Children, row: &Row) -> Call {
    let child = &app.objects[children.object];
    let filter = format!("{} eq {}", child.fields[children.link].name, text_literal(row[ID].text()));
    Call::new("render_screen", json!({"path": links::list(app, child), "parameters": {"filter": filter}}))
}

/// As [`add_related`], but with no counts, each of which would cost an ERP a request.
fn add_tabs(desk: &Desk, object: &Object, row: &Row, screen: &mut Screen) -> Result<()> {
    let app = desk.app();
    for (field, target) in desk.telling_relations(object) {
        let path = Path::to(object, object.field(&field.name, &mut Notes::default())?);
        let value = |path: &Path| desk.on(object, row).field(path);
        if path.label(app).map(|label| value(&label)).transpose()?.is_some_and(|label| !label.is_null()) {
            screen.link(&field.title, links::open(links::record(app, target, value(&path)?.text())));
        }
    }
    for children in object.children.iter().take(MOST_RELATED) {
        screen.link(&app.objects[children.object].plural, list_under(app, children, row));
    }
    Ok(())
}

fn add_related(desk: &Desk, object: &Object, row: &Row, screen: &mut Screen) -> Result<()> {
    let app = desk.app();
    let mut parents = 0..MOST_RELATED;
    for (field, value) in object.fields.iter().zip(row).filter(|(_, value)| !value.is_null()) {
        match field.kind {
            Type::Relation(target) if parents.next().is_some() => {
                let target = &app.objects[target];
                if desk.access.rights.view().is_whole() || desk.get(target, value.text())?.is_some() {
                    screen.link(&field.title, links::open(links::record(app, target, value.text())));
                }
            }
            Type::Relations(target) => {
                let target = &app.objects[target];
                for (id, _) in value.ids().into_iter().zip(&mut parents) {
                    let Some(related) = desk.get(target, id)? else { continue };
                    let label = format!("{}: {}", field.title, target.mention(&related));
                    screen.link(label, links::open(links::record(app, target, id)));
                }
            }
            Type::File => {
                let path = links::download(app, object, row[ID].text(), &field.name);
                screen.note_for_models(format!("Download {} over HTTP: GET {path}", field.name));
            }
            _ => {}
        }
    }
    let others = || object.children.iter().filter(|children| !children.owned);
    for children in others().take(MOST_RELATED) {
        let child = &app.objects[children.object];
        if let count @ 1.. = desk.count(&Selection::by(child, children.link, row[ID].text()))? {
            screen.link(format!("Related: {}", child.counted(count)), list_under(app, children, row));
        }
    }
    if others().count() > MOST_RELATED {
        screen.note(format!(
            "Also refer to it: {}.",
            list_up_to(others().skip(MOST_RELATED).map(|children| &app.objects[children.object].name), 30)
        ));
    }
    Ok(())
}

/// Where a commit leads: the transitions that its record can take now, and the record itself.
pub fn next_steps(desk: &Desk, object: &Object, row: &Row) -> Result<Vec<Link>> {
    let place = Place::In(desk.access.clone(), Spot::Record(object.id, row[ID].text().to_owned()));
    let mut steps = Vec::new();
    for task in object.state.iter().flat_map(|_| place.tasks()).filter(|task| task.is_permitted) {
        if task.action(&place).is_some_and(|action| action.to.is_some())
            && task.obstacles(desk, &place, Some(row))?.is_empty()
        {
            steps.push(Link { label: format!("If wanted, {}", task.name), call: task.offer(&place, Some(row)).call });
        }
    }
    steps.insert(0, Link { label: "Open".to_owned(), call: links::open(place.path()) });
    Ok(steps)
}
