//! The work that an app does by itself: a native app's jobs, workflows and watchers, or an ERP's jobs.

use docent_model::app::ID;
use docent_model::routine::{Routine, Trigger};
use docent_model::{Call, Code, Error, Json, JsonMap, Result, Type, Value};
use docent_source::{Errand, Jobs};
use indexmap::IndexSet;
use serde_json::json;

use super::building::{self, builder};
use super::{APP, DRY_RUN, KEY};
use crate::access::{Access, Power};
use crate::answer::{Answer, List, Record, Table};
use crate::automation::{Chore, OwnJobs};
use crate::build::{MayDrop, editing};
use crate::catalog::{Api, Arguments, Kind, Parameter, Step, Tool};
use crate::change::{Plan, Proposal};
use crate::context::Context;
use crate::screens::links;

const JOB: Parameter = Parameter::optional("job", Kind::Text).or(&["jobId", "id", "name"]).needed();
const RUN: Parameter = Parameter::optional("run", Kind::Text).or(&["runId"]);
const SKIP: Parameter = Parameter::optional("cursor", Kind::Text);
const PAGE: usize = 20;

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "list_jobs",
        title: "List jobs",
        description: "An app's background jobs, and whether each is enabled.",
        power: Power::Review,
        destructive: false,
        api: Api::new("GET", "/api/v1/jobs/{app}"),
        parameters: &[APP, SKIP],
        handler: |context, arguments| {
            let (access, jobs) = ask(context, &arguments, |jobs| jobs.list())?;
            let first =
                jobs.first().map(|job| Call::new("get_job", json!({"app": access.app().name, "job": job["id"]})));
            list(
                ("list_jobs", "Jobs"),
                &arguments,
                jobs,
                first.unwrap_or_else(|| links::open(links::app(access.app()))),
            )
        },
    },
    Tool {
        name: "get_job",
        title: "Get a job",
        description: "One job, with its last and next run.",
        power: Power::Review,
        destructive: false,
        api: Api::new("GET", "/api/v1/jobs/{app}/{job}"),
        parameters: &[APP, JOB],
        handler: |context, arguments| {
            let (access, job) = ask(context, &arguments, |jobs| jobs.get(arguments.required("job")))?;
            let logs = Call::new("get_job_logs", json!({"app": access.app().name, "job": job["id"]}));
            Ok(Step::Answer(Answer::record(record(job), logs)))
        },
    },
    Tool {
        name: "get_job_logs",
        title: "Get a job's logs",
        description: "How a job's runs have ended, the latest first.",
        power: Power::Review,
        destructive: false,
        api: Api::new("GET", "/api/v1/jobs/{app}/{job}/logs"),
        parameters: &[APP, JOB, RUN.about("In a native app, one run to tell of step by step"), SKIP],
        handler: |context, arguments| {
            if let Some(name) = arguments.text("run") {
                let access = context.access(&arguments)?;
                access.rights.permit_reviewing()?;
                let own = native(context, &access)?;
                let routine = own.routine(arguments.required("job"), &mut context.notes)?;
                let open = links::open(links::job(access.app(), &routine.name));
                let run = own.run(routine, name).map_err(|error| error.then(open.clone()))?;
                return Ok(Step::Answer(Answer::record(record(run), open)));
            }
            let (access, logs) = ask(context, &arguments, |jobs| jobs.logs(arguments.required("job")))?;
            list(("get_job_logs", "Runs"), &arguments, logs, Call::new("list_jobs", json!({"app": access.app().name})))
        },
    },
    Tool {
        name: "set_job_enabled",
        title: "Enable or disable a job",
        description: "Preview enabling or disabling a job. A repeat changes nothing.",
        power: Power::Build,
        destructive: true,
        api: Api::new("PATCH", "/api/v1/jobs/{app}/{job}"),
        parameters: &[APP, JOB, Parameter::optional("enabled", Kind::Boolean).needed(), DRY_RUN, KEY],
        handler: |context, arguments| {
            let errand =
                Errand::SetJob { id: arguments.required("job").to_owned(), enabled: arguments.boolean("enabled") };
            propose(context, "set_job_enabled", arguments, errand)
        },
    },
    Tool {
        name: "run_job",
        title: "Run a job",
        description: "Preview running a job now.",
        power: Power::Build,
        destructive: true,
        api: Api::new("POST", "/api/v1/jobs/{app}/{job}/runs"),
        parameters: &[
            APP,
            JOB,
            Parameter::optional("record", Kind::Text).about("In a native app, the one record to run it for"),
            DRY_RUN,
            KEY,
        ],
        handler: |context, arguments| {
            let errand = Errand::RunJob { id: arguments.required("job").to_owned() };
            propose(context, "run_job", arguments, errand)
        },
    },
    Tool {
        name: "stop_job",
        title: "Stop a job's runs",
        description: "Preview stopping the unfinished runs of a native app's job, or one of them. What they have saved stays.",
        power: Power::Build,
        destructive: true,
        api: Api::new("POST", "/api/v1/jobs/{app}/{job}/stop"),
        parameters: &[APP, JOB, RUN.about("Its id in the job's log"), DRY_RUN, KEY],
        handler: |context, arguments| {
            let access = builder(context, &arguments)?;
            let own = native(context, &access)?;
            let routine = own.routine(arguments.required("job"), &mut context.notes)?.name.clone();
            let chore = Chore::Stop { routine, run: arguments.text("run").map(str::to_owned) };
            Proposal::new(access, "stop_job", arguments, Plan::Chore(chore)).map(Step::Write)
        },
    },
    Tool {
        name: "reload_jobs",
        title: "Reload jobs",
        description: "Preview having the system read its jobs' settings afresh.",
        power: Power::Build,
        destructive: true,
        api: Api::new("POST", "/api/v1/jobs/{app}"),
        parameters: &[APP, DRY_RUN, KEY],
        handler: |context, arguments| propose(context, "reload_jobs", arguments, Errand::ReloadJobs),
    },
];

fn none(access: &Access) -> Error {
    let message = format!("{} has no jobs.", access.app().name);
    Error::new(Code::NotFound, message).then(links::open(links::app(access.app())))
}

fn native<'a>(context: &Context<'a>, access: &'a Access) -> Result<OwnJobs<'a>> {
    OwnJobs::of(context.engine, access)
        .ok_or_else(|| Error::new(Code::Refused, "Docent keeps runs only for a native app."))
}

pub fn ask<T>(
    context: &mut Context,
    arguments: &Arguments,
    question: impl FnOnce(&dyn Jobs) -> Result<T>,
) -> Result<(Access, T)> {
    let access = context.access(arguments)?;
    access.rights.permit_reviewing()?;
    let answer = match OwnJobs::of(context.engine, &access) {
        Some(own) => question(&own)?,
        None => question(access.source()?.jobs().ok_or_else(|| none(&access))?)?,
    };
    Ok((access, answer))
}

fn propose(context: &mut Context, tool: &'static str, arguments: Arguments, errand: Errand) -> Result<Step> {
    let access = builder(context, &arguments)?;
    if let Some(own) = OwnJobs::of(context.engine, &access) {
        let chore = match errand {
            Errand::SetJob { id, enabled } => {
                let document = with_switch(&access, own.routine(&id, &mut context.notes)?, enabled == Some(true))?;
                return building::propose(context, access, tool, arguments, document, MayDrop::NOTHING);
            }
            Errand::RunJob { id } => {
                let routine = own.routine(&id, &mut context.notes)?;
                let record = record_to_run(context, &access, routine, arguments.text("record"));
                Chore::Run { routine: routine.name.clone(), record: record.map_err(|error| error.at("record"))? }
            }
            _ => Chore::Reload,
        };
        return Proposal::new(access, tool, arguments, Plan::Chore(chore)).map(Step::Write);
    }
    access.installed.source.jobs().ok_or_else(|| none(&access))?;
    if arguments.has("record") {
        return Err(Error::invalid("An ERP's job is not run for a record.").at("record"));
    }
    access.rights.permit_writing_records()?;
    Proposal::new(access, tool, arguments, Plan::Errand(errand)).map(Step::Write)
}

/// The app's definition, with the routine switched on or off.
fn with_switch(access: &Access, routine: &Routine, is_enabled: bool) -> Result<Json> {
    let mut document = access.installed.document()?;
    let items = editing::list_mut(&mut document, routine.kind.list()).iter_mut();
    items
        .filter(|item| item["name"] == routine.name && routine.is_enabled != is_enabled)
        .for_each(|item| item["enabled"] = is_enabled.into());
    Ok(document)
}

/// With none given, it is run for each record that meets its condition.
fn record_to_run(
    context: &mut Context,
    access: &Access,
    routine: &Routine,
    given: Option<&str>,
) -> Result<Option<String>> {
    match (routine.object.map(|object| &access.app().objects[object]), given) {
        (Some(object), Some(given)) => {
            access.read(|desk| desk.find(object, given, &mut context.notes)).map(|row| Some(row[ID].text().to_owned()))
        }
        (Some(object), None) if matches!(routine.trigger, Trigger::Events(_)) => Err(Error::invalid(format!(
            "{} answers an event, so name the {} to run it for.",
            routine.name,
            object.noun()
        ))),
        (None, Some(_)) => Err(Error::invalid(format!("{} has no object, and so takes no record.", routine.name))),
        (_, None) => Ok(None),
    }
}

pub fn record(item: JsonMap) -> Record {
    let Table { columns, mut rows, .. } = table(&[item]);
    Record { columns, row: rows.swap_remove(0), lines: Vec::new() }
}

/// A value of no known type, as a table shows it.
pub fn cell(json: Option<&Json>) -> Value {
    match json {
        None | Some(Json::Null) => Value::Null,
        Some(Json::Bool(flag)) => Value::Boolean(*flag),
        Some(other) => Value::Text(docent_model::text::bare(other)),
    }
}

pub fn table(items: &[JsonMap]) -> Table {
    let names: IndexSet<&String> = items.iter().flat_map(JsonMap::keys).collect();
    let rows = items.iter().map(|item| names.iter().map(|name| cell(item.get(*name))).collect()).collect();
    let columns =
        names.iter().map(|name| ((*name).clone(), if *name == "id" { Type::Id } else { Type::Text })).collect();
    Table { columns, rows, ..Table::default() }
}

fn list(
    (tool, title): (&'static str, &'static str),
    arguments: &Arguments,
    items: Vec<JsonMap>,
    onward: Call,
) -> Result<Step> {
    let skip = arguments.text("cursor").map_or(Ok(0), str::parse::<usize>);
    let skip =
        skip.map_err(|_| Error::invalid("Send `next` unchanged, or leave this out.").at("cursor"))?.min(items.len());
    let end = items.len().min(skip + PAGE);
    let next = (end < items.len()).then(|| end.to_string());
    let mut more = arguments.0.clone();
    more.insert("cursor".to_owned(), json!(next));
    let call = if next.is_some() { ("More", Call::new(tool, more.into())) } else { ("Next", onward) };
    let table = Table { offset: skip as u64, next, total: Some(items.len() as u64), ..table(&items[skip..end]) };
    Ok(Step::Answer(Answer::List(List::titled(title, table, call))))
}
