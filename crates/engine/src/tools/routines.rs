//! Building an app's jobs, workflows, watchers and suggestions.

use docent_model::Result;
use docent_model::names;

use super::building::{self, DESCRIPTION, NAME, RENAMED, TITLE, UNSET, delete, key};
use super::{APP, DRY_RUN, KEY, OBJECT};
use crate::access::Power;
use crate::catalog::{Api, Arguments, Kind, Parameter, Step, Tool};
use crate::context::Context;

const SCHEDULE: Parameter = key("schedule", Kind::Text).or(&["cron"]).about("A cron pattern, in the app's time zone");
const ON: Parameter = key("on", Kind::Texts).about("Any of create, update, delete");
const WHEN: Parameter = key("when", Kind::Text).or(&["condition", "filter"]);
const TRIGGER: Parameter = WHEN.about("A filter. Alone, it fires when a record comes to meet it");
const USER: Parameter = key("user", Kind::Text).about("Whom it runs as: you, unless you are an owner");
const POLICY: Parameter = key("policy", Kind::Text).or(&["writes"]).about("read, ask, confirm (default) or auto");
const ENABLED: Parameter = key("enabled", Kind::Boolean);
const BUDGET: Parameter = key("budget", Kind::Object).about("For the agent: {steps, tokens, seconds, runsPerDay}");
const ACTION: Parameter = key("action", Kind::Text);

pub const TOOLS: &[Tool] = &[
    upsert!(
        "job",
        "jobs",
        "a job, which does one thing on a schedule or a record's event",
        "jobs/{name}",
        [
            NAME.or(&["job"]),
            TITLE,
            SCHEDULE,
            OBJECT,
            ON,
            TRIGGER,
            ACTION,
            key("parameters", Kind::Object).about("The action's, as expressions"),
            key("create", Kind::Text).about("An object"),
            key("set", Kind::Object).about("Fields and expressions"),
            key("notify", Kind::Text).about("A text, which may hold {field}"),
            key("to", Kind::Text).about("The user to notify"),
            key("role", Kind::Text).about("The role to notify"),
            USER,
            POLICY,
            ENABLED,
        ]
    ),
    delete!("job", "jobs", "a job and its runs", "jobs/{name}", []),
    upsert!(
        "workflow",
        "workflows",
        "a workflow, which takes steps in turn and may wait between them",
        "workflows/{name}",
        [
            NAME.or(&["workflow"]),
            TITLE,
            SCHEDULE,
            OBJECT,
            ON,
            TRIGGER,
            key("steps", Kind::Objects)
                .about("Each has one of action, create, set, notify, wait, approval, agent and stop, and may have if"),
            USER,
            POLICY,
            BUDGET,
            ENABLED,
        ]
    ),
    delete!("workflow", "workflows", "a workflow and its runs", "workflows/{name}", []),
    upsert!(
        "watcher",
        "watchers",
        "a watcher, which wakes the agent with an instruction when a condition comes to hold",
        "watchers/{name}",
        [
            NAME.or(&["watcher"]),
            TITLE,
            OBJECT,
            TRIGGER,
            key("instruction", Kind::Text),
            SCHEDULE,
            ON,
            USER,
            POLICY,
            BUDGET,
            ENABLED,
        ]
    ),
    delete!("watcher", "watchers", "a watcher and its runs", "watchers/{name}", []),
    upsert!(
        "suggestion",
        "suggestions",
        "a suggestion to the app's home screen",
        "suggestions/{name}",
        [
            NAME.or(&["suggestion"]),
            TITLE,
            OBJECT,
            WHEN.about("A filter: the records that need attention"),
            key("sort", Kind::Texts),
            ACTION.about("What to offer for the first of them"),
        ]
    ),
    delete!("suggestion", "suggestions", "a suggestion", "suggestions/{name}", []),
];

/// A new routine runs as whoever adds it, unless they name a user.
fn upsert(context: &mut Context, tool: &'static str, list: &str, mut arguments: Arguments) -> Result<Step> {
    let access = building::builder(context, &arguments)?;
    let is_named = |name: &str| {
        let mut given = ["name", "renamedFrom"].into_iter().filter_map(|key| arguments.text(key));
        given.any(|given| names::key(given) == names::key(name))
    };
    if list != "suggestions" && !access.installed.app.routines.iter().any(|routine| is_named(&routine.name)) {
        arguments.0.entry("user").or_insert_with(|| context.caller.user().into());
    }
    building::upsert(context, tool, list, arguments)
}
