//! Service jobs. Moqui has no API for them, so they are read and changed through its System application.

use std::sync::Arc;

use docent_model::text::quote;
use docent_model::{Code, Error, JsonMap, Result};
use docent_remote::filled;
use docent_source::Foreseen;
use docent_source::site::{Address, Case, Sheet, Submission};
use serde_json::json;

use crate::screens::Moqui;
use crate::submit::Route;
use crate::{address, api};

const LIST: &str = "/apps/system/ServiceJob/Jobs/ServiceJobList";
const DETAIL: &str = "/apps/system/ServiceJob/Jobs/ServiceJobDetail";
const RUNS: &str = "/apps/system/ServiceJob/JobRuns/JobRunList";
const MOST_JOBS: usize = 2000;
const MOST_RUNS: usize = 100;

fn summary(job: &JsonMap) -> JsonMap {
    let name = job.get("jobName");
    filled(json!({
        "id": name,
        "name": job.get("description").or(name),
        "enabled": job.get("paused").is_none_or(|paused| paused != "Y"),
        "schedule": job.get("cronExpression"),
    }))
}

impl Moqui<'_> {
    /// The rows of a screen's list, page after page until there are `most`. Tells whether those are all.
    fn rows(&self, url: &str, mut parameters: JsonMap, most: usize) -> Result<(Vec<JsonMap>, bool)> {
        let (menu, mut rows) = (self.session.menu(url, &JsonMap::new())?, Vec::new());
        while rows.len() < most {
            let grid = self.session.page(&menu, &parameters)?.sheet.grids.pop().unwrap_or_default();
            let next = grid.next.filter(|_| !grid.lines.is_empty());
            rows.extend(grid.lines.into_iter().map(|line| line.cells));
            let Some(next) = next else { return Ok((rows, true)) };
            parameters.extend(next);
        }
        Ok((rows, false))
    }

    pub fn jobs(&self) -> Result<Vec<JsonMap>> {
        match self.rows(LIST, JsonMap::new(), MOST_JOBS)? {
            (jobs, true) => Ok(jobs.iter().map(summary).collect()),
            _ => Err(Error::new(
                Code::TooLarge,
                format!("Moqui has over {MOST_JOBS} jobs. Search them on its own screen."),
            )),
        }
    }

    pub fn job(&self, id: &str) -> Result<JsonMap> {
        let subject = filled(json!({"jobName": id}));
        let variables = self.session.variables(&self.session.menu(DETAIL, &subject)?, &subject)?;
        let unknown =
            || Error::new(Code::NotFound, format!("There is no job {}. list_jobs names them.", quote(id))).at("job");
        let job = variables["serviceJob"].as_object().ok_or_else(unknown)?;
        let lock = variables["runLock"].as_object().map(api::cells).unwrap_or_default();
        let more = json!({"service": job.get("serviceName"), "lastRun": lock.get("lastRunTime"), "running": lock.contains_key("jobRunId")});
        Ok(summary(job).into_iter().chain(filled(more)).collect())
    }

    pub fn job_runs(&self, id: &str) -> Result<Vec<JsonMap>> {
        self.job(id)?;
        let (runs, is_all) = self.rows(RUNS, filled(json!({"jobName": id})), MOST_RUNS)?;
        let run = |run: &JsonMap| {
            let [id, end] = ["jobRunId", "endTime"].map(|key| run.get(key).map(address::text));
            let summary = format!(
                "Run {}, {}",
                id.unwrap_or_default(),
                end.map_or("not ended".to_owned(), |end| format!("ended {end}"))
            );
            filled(
                json!({"at": run.get("startTime"), "failed": run.get("hasError").is_some_and(|flag| flag == "Y"), "summary": summary}),
            )
        };
        let cut =
            (!is_all).then(|| filled(json!({"summary": format!("Earlier runs are at {}.", self.atlas.path_of(RUNS))})));
        Ok(runs.iter().map(run).chain(cut).collect())
    }

    pub fn setting_job(&self, id: &str, enabled: Option<bool>) -> Result<(Foreseen, Submission)> {
        let was = self.job(id)?.get("enabled").is_some_and(|enabled| enabled == true);
        let (enabled, state) = (enabled.unwrap_or(!was), |enabled: bool| filled(json!({"enabled": enabled})));
        let submission = self.on_job(id, "updateJob", filled(json!({"paused": if enabled { "N" } else { "Y" }})))?;
        Ok((
            Foreseen { kind: "job".to_owned(), id: id.to_owned(), before: Some(state(was)), after: state(enabled) },
            submission,
        ))
    }

    pub fn running_job(&self, id: &str) -> Result<(Foreseen, Submission)> {
        let after = filled(json!({"service": self.job(id)?.get("service")}));
        Ok((
            Foreseen { kind: "job".to_owned(), id: id.to_owned(), before: None, after },
            self.on_job(id, "runJob", JsonMap::new())?,
        ))
    }

    fn on_job(&self, id: &str, action: &str, values: JsonMap) -> Result<Submission> {
        let (path, subject) = (self.atlas.path_of(DETAIL), filled(json!({"jobName": id})));
        let address = Address { path, place: DETAIL.to_owned(), subject, ..Address::default() };
        let mut sheet: Sheet = self.sheet(&address, &JsonMap::new(), &mut Default::default())?;
        let barred = || Error::new(Code::Forbidden, "Moqui does not offer this account that.");
        let deed = sheet.deeds.iter().position(|deed| deed.name == action).ok_or_else(barred)?;
        let only_changes = |case: &mut Case| case.route = json!(Route { sends_only_changes: true, ..Route::of(case) });
        sheet.deeds[deed].cases.iter_mut().for_each(only_changes);
        Ok(Submission { sheet: Arc::new(sheet), deed, case: 0, values })
    }
}
