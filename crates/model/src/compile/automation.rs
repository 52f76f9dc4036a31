//! Jobs, workflows, watchers and suggestions.

use std::time::Duration;

use jiff::Timestamp;

use super::{about, check_names, each, rules};
use crate::definition::{self, Event};
use crate::expr::{Path, Scope};
use crate::names::{self, Named, Notes};
use crate::query::Sort;
use crate::routine::{Budget, Deed, Kind, Routine, Schedule, Step, Suggestion, Trigger, bind, fill};
use crate::{App, Error, Object, Problems, Result, read_duration};

const MOST_ROUTINES: usize = 200;
const MOST_STEPS: usize = 50;
const MOST_SUGGESTIONS: usize = 20;
const LONGEST_WAIT: Duration = Duration::from_secs(366 * 24 * 3600);

pub fn add_automation(app: &mut App, written: &definition::App, problems: &mut Problems) {
    let lists = Kind::ALL.into_iter().zip([&written.jobs, &written.workflows, &written.watchers]);
    let all: Vec<_> = lists.flat_map(|(kind, list)| list.iter().map(move |routine| (kind, routine))).collect();
    // The Jobs tools take all three kinds by name.
    check_names("jobs", all.iter().map(|(_, routine)| &routine.name), problems);
    check_names("suggestions", written.suggestions.iter().map(|suggestion| &suggestion.name), problems);
    if all.len() > MOST_ROUTINES || written.suggestions.len() > MOST_SUGGESTIONS {
        let most = format!("{MOST_ROUTINES} jobs, workflows and watchers, and {MOST_SUGGESTIONS} suggestions");
        return problems.add("jobs", format!("An app has at most {most}."));
    }
    let routine = |&(kind, own): &(Kind, &definition::Routine)| {
        problems.keep(&format!("{}.{}", kind.list(), own.name), routine(app, kind, own))
    };
    app.routines = all.iter().filter_map(routine).collect();
    let suggestion =
        |own: &definition::Suggestion| problems.keep(&format!("suggestions.{}", own.name), suggestion(app, own));
    app.suggestions = written.suggestions.iter().filter_map(suggestion).collect();
}

fn routine(app: &App, kind: Kind, written: &definition::Routine) -> Result<Routine> {
    let object = written.object.as_ref().map(|name| app.object(name, &mut Notes::default())).transpose();
    let scope = Scope { app, object: object.map_err(|error| error.at("object"))?, parameters: &[], given: None };
    let mut problems = Problems::default();
    let when = (written.when.iter().filter(|_| scope.object.is_some()))
        .find_map(|source| Some((source.clone(), rules::condition(scope, source, "when", &mut problems)?)));
    let trigger = problems.keep("", trigger(app, kind, written)).unwrap_or(Trigger::ByHand);
    // These judge a record as it was, of which only its own values are known.
    let looks_back = matches!(trigger, Trigger::Meeting) || written.on.contains(&Event::Delete);
    if looks_back && when.as_ref().is_some_and(|(_, condition)| condition.reads_children()) {
        problems.add("when", "any and all cannot tell what a record was like before. Use a rollup, or a schedule.");
    }
    let steps = problems.keep("", steps_of(kind, written)).unwrap_or_default();
    let place = |index: usize| if kind == Kind::Workflow { format!("steps[{index}]") } else { String::new() };
    let steps = steps.iter().enumerate().filter_map(|(index, own)| problems.keep(&place(index), step(scope, own)));
    let routine = Routine {
        about: about(&written.name, &written.title, &written.description, &[]),
        kind,
        is_enabled: written.enabled != Some(false),
        trigger,
        object: scope.object.map(|object| object.id),
        when,
        user: written.user.clone(),
        policy: written.policy,
        steps: steps.collect(),
        budget: budget(&written.budget, &mut problems),
    };
    problems.finish(Ok(routine))
}

fn trigger(app: &App, kind: Kind, written: &definition::Routine) -> Result<Trigger> {
    if written.object.is_none() && (written.when.is_some() || !written.on.is_empty()) {
        return Err(Error::invalid("on and when are about records. Name their object.").at("object"));
    }
    match (&written.schedule, &written.on[..], &written.when) {
        (Some(_), [_, ..], _) => Err(Error::invalid("Give a schedule or on, not both.").at("schedule")),
        (Some(pattern), ..) => {
            let schedule = Schedule::parse(pattern).map_err(|error| error.at("schedule"))?;
            // A schedule that has had its last time must not keep a stored app from loading.
            match schedule.after(Timestamp::UNIX_EPOCH, &app.zone) {
                Some(_) => Ok(Trigger::Schedule(Box::new(schedule))),
                None => Err(Error::invalid("No date fits this schedule.").at("schedule")),
            }
        }
        (_, [_, ..], _) => Ok(Trigger::Events(written.on.clone())),
        (.., Some(_)) => Ok(Trigger::Meeting),
        _ if kind == Kind::Watcher => Err(Error::invalid("A watcher needs when, on or a schedule.").at("when")),
        _ => Ok(Trigger::ByHand),
    }
}

/// A job is its one step, and a watcher's is the agent's.
fn steps_of(kind: Kind, written: &definition::Routine) -> Result<Vec<definition::Step>> {
    let definition::Routine { action, parameters, create, set, notify, to, role, steps, instruction, .. } =
        written.clone();
    let has_own_step = [&action, &create, &notify, &to, &role].iter().any(|key| key.is_some())
        || !(parameters.is_empty() && set.is_empty());
    match (kind, has_own_step, steps.len(), instruction) {
        (Kind::Job, true, 0, None) => {
            Ok(vec![definition::Step { action, parameters, create, set, notify, to, role, ..Default::default() }])
        }
        (Kind::Workflow, false, 1..=MOST_STEPS, None) => Ok(steps),
        (Kind::Watcher, false, 0, agent @ Some(_)) => Ok(vec![definition::Step { agent, ..Default::default() }]),
        (Kind::Job, ..) => {
            Err(Error::invalid("A job has one of action, create, set and notify, and no steps or instruction."))
        }
        (Kind::Workflow, ..) => {
            Err(Error::invalid(format!("A workflow has 1 to {MOST_STEPS} steps, and all that it does is in them.")))
        }
        (Kind::Watcher, ..) => Err(Error::invalid("A watcher has an instruction, and no action or steps.")),
    }
}

fn budget(written: &definition::Budget, problems: &mut Problems) -> Budget {
    let mut limit = |key: &str, given: Option<u32>, usual: u32, most: u32| {
        if given.is_some_and(|given| !(1..=most).contains(&given)) {
            problems.add(&format!("budget.{key}"), format!("This is between 1 and {most}."));
        }
        given.unwrap_or(usual)
    };
    Budget {
        steps: limit("steps", written.steps, 12, 50),
        tokens: limit("tokens", written.tokens, 50_000, 1_000_000),
        time: Duration::from_secs(limit("seconds", written.seconds, 300, 3600).into()),
        runs_per_day: limit("runsPerDay", written.runs_per_day, 50, 10_000),
    }
}

fn step(scope: Scope, written: &definition::Step) -> Result<Step> {
    let mut problems = Problems::default();
    for (key, source) in [("if", &written.r#if), ("until", &written.until)] {
        source.iter().for_each(|source| _ = rules::condition(scope, source, key, &mut problems));
    }
    for (key, text) in [("notify", &written.notify), ("to", &written.to), ("approval", &written.approval)] {
        let check = |path: &str| Path::parse(scope.app, record(scope)?, path, &mut Notes::default());
        text.iter().for_each(|text| _ = problems.keep(key, fill(text, |path| check(path).map(|_| String::new()))));
    }
    let step = deed(scope, written).map(|deed| Step { only_if: written.r#if.clone(), deed });
    problems.finish(step)
}

fn record(scope: Scope<'_>) -> Result<&Object> {
    scope.object.ok_or_else(|| Error::invalid("This needs a record. Name an object beside the name."))
}

fn deed(scope: Scope, written: &definition::Step) -> Result<Deed> {
    let definition::Step {
        action, parameters, create, set, notify, to, role, wait, until, approval, agent, stop, ..
    } = written.clone();
    let texts = [&action, &create, &notify, &wait, &approval, &agent, &stop].into_iter().flatten();
    if texts.clone().count() + usize::from(create.is_none() && !set.is_empty()) != 1
        || texts.into_iter().any(|text| text.trim().is_empty())
    {
        return Err(Error::invalid("Give just one of action, create, set, notify, wait, approval, agent and stop."));
    }
    let extras = [
        ("parameters", "action", !parameters.is_empty() && action.is_none()),
        ("until", "wait, the longest that it may take", until.is_some() && wait.is_none()),
        ("to", "notify, in place of role", to.is_some() && (notify.is_none() || role.is_some())),
        ("role", "notify or approval", role.is_some() && notify.is_none() && approval.is_none()),
    ];
    if let Some((key, partner, _)) = extras.into_iter().find(|(.., is_astray)| *is_astray) {
        return Err(Error::invalid(format!("This goes with {partner}.")).at(key));
    }
    let (app, notes) = (scope.app, &mut Notes::default());
    let role = role.map(|name| app.role(&name, notes).map(|role| role.name.clone())).transpose();
    let role = role.map_err(|error| error.at("role"))?;
    let check_set = |object: &Object| {
        let closed = bind(scope, &object.fields, &set)?.into_iter().find(|(field, _)| {
            !object.field(&field.name, &mut Notes::default()).is_ok_and(|field| object.is_writable(field))
        });
        closed.map_or(Ok(()), |(field, _)| Err(Error::invalid("Only an action can change this.").at(&field.name)))
    };
    Ok(if let Some(name) = action {
        if name == Event::Delete.name() && parameters.is_empty() {
            return record(scope).map(|_| Deed::Delete).map_err(|error| error.at("action"));
        }
        let own = scope.object.map_or(&[][..], |object| &object.actions);
        let open = own.iter().chain(&app.actions).filter(|action| !action.internal);
        let action = names::pick("action", &name, open, notes).map_err(|error| error.at("action"))?;
        let given = bind(scope, &action.parameters, &parameters).map_err(|error| error.at("parameters"))?;
        let mut needed = action.parameters.iter().filter(|parameter| parameter.is_needed());
        if let Some(lacking) = needed.find(|needed| !given.iter().any(|(given, _)| given.name == needed.name)) {
            return Err(Error::invalid(format!("{} needs {}.", action.name, lacking.name)).at("parameters"));
        }
        let is_on_record = own.iter().any(|own| own.name == action.name);
        Deed::Action { name: action.name.clone(), is_on_record, parameters }
    } else if let Some(name) = create {
        let object = app.object(&name, notes).map_err(|error| error.at("create"))?;
        check_set(object).map_err(|error| error.at("set"))?;
        Deed::Create { object: object.name.clone(), set }
    } else if let Some(text) = notify {
        Deed::Notify { text, to, role }
    } else if let Some(time) = wait {
        let time = read_duration(&time).filter(|time| *time <= LONGEST_WAIT);
        let invalid = || Error::invalid("Give a time like 90s, 12h or 30d, of at most 366 days.").at("wait");
        Deed::Wait { time: time.ok_or_else(invalid)?, until }
    } else if let Some(question) = approval {
        Deed::Approval { question, role }
    } else if let Some(deed) = agent.map(Deed::Agent).or(stop.map(Deed::Stop)) {
        deed
    } else {
        record(scope).and_then(check_set).map_err(|error| error.at("set"))?;
        Deed::Update(set)
    })
}

fn suggestion(app: &App, written: &definition::Suggestion) -> Result<Suggestion> {
    let object = app.object(&written.object, &mut Notes::default()).map_err(|error| error.at("object"))?;
    let mut problems = Problems::default();
    rules::condition(Scope::of(app, object), &written.when, "when", &mut problems);
    each("sort", &written.sort, &mut problems, |name, notes| Sort::parse(app, object, name, notes));
    let action = each("action", written.action.as_slice(), &mut problems, |name, notes| {
        names::pick(&format!("action of {}", object.name), name, object.actions.iter(), notes)
    });
    problems.finish(Ok(Suggestion {
        about: about(&written.name, &written.title, &written.description, &[]),
        object: object.id,
        when: written.when.clone(),
        sort: written.sort.clone(),
        action: action.first().map(|action| action.name().to_owned()),
    }))
}
