//! What a change to an app's definition means for its routines: who may make it, and what becomes of their runs.

use docent_model::definition::Event;
use docent_model::evolve::Edit;
use docent_model::routine::{Kind, Routine, Trigger};
use docent_model::text::{quote, token};
use docent_model::{App, Call, Code, Error, Result};
use docent_source::Ledger;
use serde_json::json;

use super::office::{MOST_OPEN, Office};
use super::run::{OPEN, Run, Status, now, query};
use crate::build::Blueprint;
use crate::change::Effect;
use crate::context::Context;

/// The keys that do not bear on what a routine does when it runs.
const HARMLESS: [&str; 3] = ["title", "description", "enabled"];

fn kind_of(name: &str) -> Option<Kind> {
    Kind::ALL.into_iter().find(|kind| kind.name() == name)
}

/// Whether the effect adds or edits a routine. Any other building tool only carries a rename into one.
fn writes_routine(tool: &str, effect: &Effect) -> bool {
    let only_carries =
        tool.split_once('_').is_some_and(|(verb, kind)| matches!(verb, "upsert" | "delete") && kind_of(kind).is_none());
    effect.is_schema && effect.op != Event::Delete && kind_of(&effect.object).is_some() && !only_carries
}

/// Whether the effect lets something be done later with nobody at hand, under a policy that need not be its caller's.
pub fn entrusts(tool: &str, effect: &Effect) -> bool {
    let is_off = || effect.after.as_ref().and_then(|after| after.get("enabled")).is_some_and(|on| on == false);
    // An edit reaches the runs that are under way, even of one that is disabled.
    let matters = |key: &String| if key == "enabled" { !is_off() } else { !HARMLESS.contains(&key.as_str()) };
    writes_routine(tool, effect) && if effect.op == Event::Create { !is_off() } else { effect.names().any(matters) }
}

/// Else an admin could write under another's name, read their memory, or be their own second person.
pub fn check_authority(context: &Context, tool: &str, blueprint: &Blueprint) -> Result<()> {
    let is_redefined =
        |effect: &&Effect| writes_routine(tool, effect) && effect.names().any(|key| !HARMLESS.contains(&key.as_str()));
    let (caller, app) = (context.caller, &blueprint.installed.app);
    for routine in blueprint.effects().iter().filter(is_redefined).filter_map(|effect| app.routine(&effect.id)) {
        let user = routine.user.clone().map_or_else(|| context.engine.store.read(|books| books.owner()), Ok)?;
        let refuse = |code, message: String| {
            let manual = Call::new("read_docs", json!({"topic": "automation"}));
            Err(Error::new(code, message).at(&format!("{}.{}.user", routine.kind.list(), routine.name)).then(manual))
        };
        if user != caller.user() && !caller.oversees() {
            let (user, own) = (token(&user), token(caller.user()));
            let rule = "Only an owner can have something run as another user";
            return refuse(Code::Forbidden, format!("This would run as {user}. {rule}. Give it user: {own}."));
        }
        if context.engine.store.read(|books| books.user(&user))?.is_none() {
            return refuse(Code::NotFound, format!("There is no user {}. Give them a role first.", quote(&user)));
        }
    }
    Ok(())
}

/// Brings runs, schedules and what was sent to roles into line with the app's new definition.
pub fn carry(ledger: &dyn Ledger, app: &App, edits: &[Edit]) -> Result<()> {
    let is_gone = |edit: &&Edit| edit.op == Event::Delete || edit.former_id != edit.id;
    let routines = edits.iter().filter(is_gone).filter(|edit| kind_of(edit.kind).is_some());
    let roles =
        edits.iter().filter(is_gone).filter(|edit| edit.kind == "role" && !app.is_built_in_role(&edit.former_id));
    for edit in routines.clone().filter(|edit| edit.op == Event::Delete) {
        let office = Office { ledger, app: &app.name, webhooks: &[] };
        let open = Run::find(ledger, &query(&app.name, &edit.id, OPEN), MOST_OPEN as usize)?;
        open.into_iter().try_for_each(|mut run| office.leave_step(&mut run))?;
    }
    let rename = |edit: &Edit, from: &str, to: Option<&str>| match edit.kind {
        "role" => ledger.readdress(&app.name, from, to),
        _ => ledger.rename_routine(&app.name, from, to),
    };
    // By way of a name that nothing has, since two may swap theirs.
    let (moved, aside) = (routines.chain(roles), |edit: &Edit| format!("~{}", edit.id));
    for edit in moved.clone() {
        rename(edit, &edit.former_id, (edit.op != Event::Delete).then(|| aside(edit)).as_deref())?;
    }
    moved.filter(|edit| edit.op != Event::Delete).try_for_each(|edit| rename(edit, &aside(edit), Some(&edit.id)))?;
    set_schedules(ledger, app)
}

/// All that a routine's firings follow from, if it has any.
pub(super) fn schedule_key(app: &App, routine: &Routine) -> Option<String> {
    let Trigger::Schedule(schedule) = &routine.trigger else { return None };
    routine.is_enabled.then(|| format!("{} {}", schedule.pattern, app.zone.iana_name().unwrap_or_default()))
}

pub(super) fn next_firing(books: &dyn docent_source::Books, app: &App, routine: &Routine) -> Result<Option<Run>> {
    Ok(Run::find(books, &query(&app.name, &routine.name, &[Status::Scheduled.name()]), 1)?.pop())
}

/// A schedule that stays the same keeps its next firing, even one that is overdue.
pub(super) fn set_schedules(ledger: &dyn Ledger, app: &App) -> Result<()> {
    for routine in &app.routines {
        let (key, firing) = (schedule_key(app, routine), next_firing(ledger, app, routine)?);
        if key.as_ref() == firing.as_ref().map(|firing| &firing.record) {
            continue;
        }
        firing.map_or(Ok(()), |firing| ledger.remove_run(firing.id))?;
        if let (Some(record), Trigger::Schedule(schedule)) = (key, &routine.trigger) {
            let (status, due) = (Status::Scheduled, schedule.after(now(), &app.zone));
            Run { record, status, due, ..Run::new(&app.name, &routine.name, String::new()) }.save(ledger)?;
        }
    }
    Ok(())
}
