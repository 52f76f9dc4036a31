//! A native app's jobs, workflows and watchers, as the Jobs tools tell of them.

use docent_model::names::{self, Notes};
use docent_model::routine::{Routine, Trigger};
use docent_model::text::quote;
use docent_model::{App, Call, Code, Error, Json, JsonMap, Result};
use docent_source::{Books, Jobs, RunQuery, Store};
use serde_json::json;

use super::definition::next_firing;
use super::run::{LOGGED, OPEN, Run, Status, a_day_ago, query};
use crate::Engine;
use crate::access::Access;
use crate::change::name_of;

const MOST_LOGGED: usize = 500;

pub struct OwnJobs<'a> {
    store: &'a (dyn Store + 'static),
    app: &'a App,
}

pub(super) fn keys(object: Json) -> JsonMap {
    if let Json::Object(keys) = object { keys } else { JsonMap::new() }
}

pub(super) fn describe(run: &Run) -> JsonMap {
    let state = &run.state;
    keys(json!({
        "id": run.name(), "job": run.routine, "at": run.started, "status": run.status.name(),
        "failed": run.status == Status::Failed, "record": Some(&run.record).filter(|id| !id.is_empty()),
        "cause": state.cause, "summary": state.log.last(),
        "changes": state.changes.iter().map(|id| name_of(*id)).collect::<Vec<_>>().join(" "),
        "tokens": Some(state.tokens).filter(|tokens| *tokens > 0), "log": state.log.join("\n"),
    }))
}

impl<'a> OwnJobs<'a> {
    /// An attached app has none.
    pub fn of(engine: &'a Engine, access: &'a Access) -> Option<Self> {
        access.installed.attachment.is_none().then(|| Self { store: &*engine.store, app: &access.installed.app })
    }

    pub fn routine(&self, name: &str, notes: &mut Notes) -> Result<&'a Routine> {
        let list = Call::new("list_jobs", json!({"app": self.app.name}));
        names::pick("job", name, self.app.routines.iter(), notes).map_err(|e| e.or_not_found().at("job").then(list))
    }

    pub fn run(&self, routine: &Routine, name: &str) -> Result<JsonMap> {
        let id = name.trim().trim_start_matches("run_").parse().unwrap_or_default();
        let is_own =
            |run: &Run| run.app == self.app.name && run.routine == routine.name && run.status != Status::Scheduled;
        let unknown = || Error::new(Code::NotFound, format!("{} has no run {}.", routine.name, quote(name))).at("run");
        self.store.read(|books| Run::get(books, id))?.filter(is_own).as_ref().map(describe).ok_or_else(unknown)
    }

    /// The routines that have failed in the last day, and how often each has.
    pub fn failing(&self) -> Result<Vec<(&'a Routine, u64)>> {
        let mut failing = Vec::new();
        for routine in &self.app.routines {
            let failed = RunQuery { since: a_day_ago(), ..query(&self.app.name, &routine.name, &["failed"]) };
            failing
                .extend(Some((routine, self.store.read(|books| books.count_runs(&failed))?)).filter(|(_, n)| *n > 0));
        }
        Ok(failing)
    }

    fn in_brief(&self, books: &dyn Books, routine: &Routine) -> Result<JsonMap> {
        let object = routine.object.map_or("", |object| &self.app.objects[object].name);
        let trigger = match &routine.trigger {
            Trigger::ByHand => "run_job".to_owned(),
            Trigger::Schedule(schedule) => schedule.pattern.clone(),
            Trigger::Events(events) => {
                format!("{} of {object}", events.iter().map(|event| event.name()).collect::<Vec<_>>().join(" or "))
            }
            Trigger::Meeting => format!("{object} comes to meet its condition"),
        };
        let last = Run::find(books, &query(&self.app.name, &routine.name, LOGGED), 1)?.pop();
        Ok(keys(json!({
            "id": routine.name, "name": routine.title, "enabled": routine.is_enabled, "kind": routine.kind.name(),
            "trigger": trigger, "nextRun": next_firing(books, self.app, routine)?.and_then(|firing| firing.due),
            "lastRun": last.as_ref().map(|run| run.started), "lastStatus": last.map(|run| run.status.name()),
        })))
    }
}

impl Jobs for OwnJobs<'_> {
    fn list(&self) -> Result<Vec<JsonMap>> {
        self.store.read(|books| self.app.routines.iter().map(|routine| self.in_brief(books, routine)).collect())
    }

    fn get(&self, id: &str) -> Result<JsonMap> {
        let routine = self.routine(id, &mut Notes::default())?;
        self.store.read(|books| {
            let more = json!({
                "description": routine.description,
                "object": routine.object.map(|object| &self.app.objects[object].name),
                "when": routine.when.as_ref().map(|(source, _)| source),
                "steps": routine.steps.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "),
                "user": routine.user.clone().map_or_else(|| books.owner(), Ok)?, "policy": routine.policy.name(),
                "unfinished": books.count_runs(&query(&self.app.name, &routine.name, OPEN))?,
            });
            Ok(self.in_brief(books, routine)?.into_iter().chain(keys(more)).collect())
        })
    }

    fn logs(&self, id: &str) -> Result<Vec<JsonMap>> {
        let logged = query(&self.app.name, &self.routine(id, &mut Notes::default())?.name, LOGGED);
        let runs = self.store.read(|books| Run::find(books, &logged, MOST_LOGGED))?;
        let in_brief = |run: &Run| describe(run).into_iter().filter(|(key, _)| key != "job" && key != "log").collect();
        Ok(runs.iter().map(in_brief).collect())
    }
}
