//! What an app's home screen suggests: from the app's rules, from its records' states, and from what is unfinished.
//!
//! A rule is bound to the app as the caller's role sees it. One that reads anything hidden does not exist for them.

use docent_model::app::{About, Action, ID};
use docent_model::expr::{Scope, text_literal};
use docent_model::names::Notes;
use docent_model::query::{Select, Sort};
use docent_model::routine::Suggestion;
use docent_model::text::{counted, token};
use docent_model::{Call, Object, Result, Type};
use docent_source::NotificationQuery;
use serde_json::json;

use super::place::{Place, Spot};
use super::{Depth, links};
use crate::access::Access;
use crate::answer::{Link, Screen};
use crate::automation::{OwnJobs, notices};
use crate::context::Context;
use crate::read::{Desk, ListPlan};

/// Each costs a count, on a screen that is opened often.
const MOST_FROM_STATES: usize = 4;
const MOST_TRIED: usize = 5;

fn suggested(label: String, call: Call) -> Link {
    Link { label: format!("Suggested: {label}"), call }
}

pub fn add(context: &Context, access: &Access, depth: Depth, screen: &mut Screen) -> Result<()> {
    let (app, jobs) = (access.app(), OwnJobs::of(context.engine, access).filter(|_| access.rights.is_admin()));
    if depth != Depth::Outline {
        let (query, mut found) = (NotificationQuery { is_claimed: Some(false), ..notices::inbox(access) }, Vec::new());
        if let count @ 1.. = context.engine.store.read(|books| books.count_notifications(&query))? {
            found.push(suggested(
                format!("Read {}", counted(count, "open notification")),
                links::open(links::inbox(app)),
            ));
        }
        for (routine, count) in jobs.as_ref().map(OwnJobs::failing).transpose()?.into_iter().flatten().take(MOST_TRIED)
        {
            let label = format!("See why {} has failed {} in the last day", routine.name, counted(count, "time"));
            found.push(suggested(label, links::open(links::job(app, &routine.name))));
        }
        for rule in access.installed.app.suggestions.iter().chain(&from_states(access)) {
            match access.read(|desk| follow(desk, rule)) {
                Ok(links) => found.extend(links),
                Err(error) => screen.note(format!("{} could not be looked for. {}", rule.title, error.message)),
            }
        }
        screen.ui_narrative.navigation.splice(0..0, found);
        if !access.is_erp() {
            screen.link("Inbox", links::open(links::inbox(app)));
        }
    }
    // The design screen leads there in any case.
    if jobs.is_some() && !access.installed.app.routines.is_empty() {
        screen.link("Jobs", links::open(links::jobs(app)));
    }
    Ok(())
}

/// For each state from which the caller can move a record on, unless the app has rules of its own for that object.
fn from_states(access: &Access) -> Vec<Suggestion> {
    let mut found = Vec::new();
    for object in access.app().objects.iter().filter(|_| access.installed.attachment.is_none()) {
        let whole = access.rights.view().behind(object).id;
        let Some(field) = object.state.map(|state| &object.fields[state]) else { continue };
        let Type::Choice(states) = &field.kind else { continue };
        if access.installed.app.suggestions.iter().any(|rule| rule.object == whole) {
            continue;
        }
        for (index, state) in states.iter().enumerate() {
            let leads_on = |action: &&Action| {
                action.from.contains(state)
                    && action.to.as_ref().is_some_and(|to| states[index + 1..].contains(to))
                    && access.rights.permit_action(Some(object), action).is_ok()
            };
            found.extend(object.actions.iter().find(leads_on).map(|action| Suggestion {
                about: About { title: format!("{} that are {}", object.plural, token(state)), ..About::default() },
                object: whole,
                when: format!("{} eq {}", field.name, text_literal(state)),
                sort: Vec::new(),
                action: Some(action.name.clone()),
            }));
        }
    }
    found.truncate(MOST_FROM_STATES);
    found
}

/// The link to the rule's records, if there are any, and to its action on the first that can take it.
fn follow(desk: &Desk, rule: &Suggestion) -> Result<Vec<Link>> {
    let (app, rights, notes) = (desk.app(), &desk.access.rights, &mut Notes::default());
    let object = rights.view().seen(&desk.access.installed.app.objects[rule.object]);
    let Some(object) = object.filter(|object| rights.permit_reading(object).is_ok()) else { return Ok(Vec::new()) };
    let Ok(condition) = Scope::of(app, object).condition(&rule.when, notes) else { return Ok(Vec::new()) };
    let plan = ListPlan { conditions: vec![condition], ..ListPlan::new(object, Vec::new(), Vec::new()) };
    let records = plan.selection(desk, notes)?;
    let count @ 1.. = desk.count(&records)? else { return Ok(Vec::new()) };
    let list =
        Call::new("render_screen", json!({"path": links::list(app, object), "parameters": {"filter": rule.when}}));
    let mut found = vec![suggested(format!("{} ({count})", rule.title), list)];
    if let Some(action) = &rule.action {
        let sort = rule.sort.iter().filter_map(|key| Sort::parse(app, object, key, notes).ok()).collect();
        found.extend(first_step(desk, object, action, &Select { sort, ..Select::records(records, MOST_TRIED) })?);
    }
    Ok(found)
}

fn first_step(desk: &Desk, object: &Object, action: &str, candidates: &Select) -> Result<Option<Link>> {
    for row in desk.select(candidates)?.rows {
        let place = Place::In(desk.access.clone(), Spot::Record(object.id, row[ID].text().to_owned()));
        let Some(task) = place.tasks().into_iter().find(|task| task.name == action && task.is_permitted) else { break };
        if task.obstacles(desk, &place, Some(&row))?.is_empty() {
            let label = format!("{} ({})", task.label, token(row[ID].text()));
            return Ok(Some(suggested(label, task.offer(&place, Some(&row)).call)));
        }
    }
    Ok(None)
}
