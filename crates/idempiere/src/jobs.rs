//! Server jobs. The database knows the schedulers among them, but not whether one is running.

use docent_model::text::{counted, list, quote};
use docent_model::{Code, Error, Json, JsonMap, Result, Value};
use docent_remote::{Method, filled};
use docent_source::{Foreseen, Jobs};
use serde_json::json;

use crate::backend::{Ask, Database, Record, Test, segment};
use crate::source::{Attached, Exchange};
use crate::write::{Proof, Request};

const SCHEDULER: &str = "Scheduler";
const MOST_ROWS: usize = 1000;

fn job(own: &Json) -> JsonMap {
    filled(json!({
        "id": own["id"], "name": own["name"], "enabled": own["started"], "description": own["description"],
        "lastRun": own["lastRun"], "nextRun": own["nextRun"], "statistics": own["statistics"], "node": own["hostName"],
    }))
}

fn find(jobs: Vec<JsonMap>, given: &str) -> Result<JsonMap> {
    let is_meant = |job: &&JsonMap| {
        ["id", "name"]
            .iter()
            .any(|key| job.get(*key).and_then(Json::as_str).is_some_and(|own| own.eq_ignore_ascii_case(given)))
    };
    let ids = list(jobs.iter().filter_map(|job| job.get("id")?.as_str()));
    match jobs.iter().filter(is_meant).collect::<Vec<_>>()[..] {
        [job, ref others @ ..] if others.iter().all(|other| other.get("id") == job.get("id")) => Ok(job.clone()),
        _ => {
            Err(Error::new(Code::NotFound, format!("{} is not one job. Their ids are: {ids}.", quote(given))).at("job"))
        }
    }
}

fn id_of(job: &JsonMap) -> &str {
    job.get("id").and_then(Json::as_str).unwrap_or_default()
}

impl Attached {
    fn server(&self, path: &str) -> Result<Json> {
        self.session()?.get(&format!("/servers{path}")).map_err(|mut error| {
            if error.code == Code::Forbidden {
                error.message += " Its jobs are open only to a user who holds the System role. `docent attach link` gives you such an account.";
            }
            error
        })
    }

    fn running_jobs(&self) -> Result<Vec<JsonMap>> {
        Ok(self.server("")?["servers"].as_array().into_iter().flatten().map(job).collect())
    }

    /// With its path.
    fn running(&self, given: &str) -> Result<(JsonMap, String)> {
        let path = format!("/{}", segment(id_of(&find(self.running_jobs()?, given)?)));
        Ok((job(&self.server(&path)?), path))
    }

    fn or_from_database<T>(&self, live: Result<T>, stored: impl FnOnce(&Database) -> Result<T>) -> Result<T> {
        match (live, self.backends().database) {
            (Err(error), Some(database)) if matches!(error.code, Code::Unavailable | Code::Timeout) => stored(database),
            (live, _) => live,
        }
    }

    fn stored_rows(&self, database: &Database, table: &str, columns: &str, test: Test) -> Result<Vec<Record>> {
        let (columns, order): (Vec<&str>, _) =
            (columns.split(' ').collect(), vec![("Created", table.ends_with("Log"))]);
        Ok(database
            .page(&Ask { table, key: None, columns, test, order }, self.dictionary().tenant, 0, MOST_ROWS)?
            .records)
    }

    /// An older database keeps the frequency on the scheduler itself.
    fn schedulers(&self, database: &Database) -> Result<Vec<JsonMap>> {
        let timing = "AD_Schedule_ID Frequency FrequencyType CronPattern";
        let columns = format!("AD_Scheduler_ID Name IsActive DateLastRun DateNextRun {timing}");
        let scheduler = |own: &Record| {
            let schedule = own.number("AD_Schedule_ID").map(|id| {
                self.stored_rows(database, "AD_Schedule", timing, Test::is("AD_Schedule_ID", Value::Integer(id)))
            });
            let schedule = schedule.transpose()?.and_then(|mut rows| rows.pop()).unwrap_or_else(|| own.clone());
            let unit = match schedule.text("FrequencyType") {
                "M" => "minute",
                "H" => "hour",
                _ => "day",
            };
            let every =
                schedule.number("Frequency").map(|count| format!("every {}", counted(count.unsigned_abs(), unit)));
            Ok(filled(json!({
                "id": format!("{SCHEDULER}{}", own.number("AD_Scheduler_ID").unwrap_or_default()), "name": own.get("Name"),
                "enabled": if own.flag("IsActive") { json!("unknown without REST") } else { json!(false) },
                "schedule": schedule.get("CronPattern").cloned().or(every.map(Json::from)),
                "lastRun": own.get("DateLastRun"), "nextRun": own.get("DateNextRun"),
            })))
        };
        self.stored_rows(database, "AD_Scheduler", &columns, Test::ALWAYS)?.iter().map(scheduler).collect()
    }
}

impl Jobs for Attached {
    fn list(&self) -> Result<Vec<JsonMap>> {
        self.or_from_database(self.running_jobs(), |database| self.schedulers(database))
    }

    fn get(&self, id: &str) -> Result<JsonMap> {
        self.or_from_database(self.running(id).map(|(job, _)| job), |database| find(self.schedulers(database)?, id))
    }

    fn can_reload(&self) -> bool {
        true
    }

    fn logs(&self, id: &str) -> Result<Vec<JsonMap>> {
        let live = self.running(id).and_then(|(_, path)| self.server(&format!("{path}/logs"))).map(|answer| {
            let log = |own: &Json| filled(json!({"at": own["created"], "failed": own["error"], "summary": own["summary"], "text": own["textMessage"]}));
            answer["logs"].as_array().into_iter().flatten().map(log).collect()
        });
        self.or_from_database(live, |database| {
            let id =
                id_of(&find(self.schedulers(database)?, id)?).trim_start_matches(SCHEDULER).parse().unwrap_or_default();
            let test = Test::is("AD_Scheduler_ID", Value::Integer(id));
            let log = |own: &Record| {
                filled(json!({"at": own.get("Created"), "failed": own.flag("IsError"), "summary": own.get("Summary")}))
            };
            Ok(self
                .stored_rows(database, "AD_SchedulerLog", "Created IsError Summary", test)?
                .iter()
                .map(log)
                .collect())
        })
    }
}

/// Each reads the job first. One who may not read it would be refused only after the server had acted.
impl Exchange {
    fn on_job(
        &self,
        job: &JsonMap,
        path: String,
        key: &str,
        before: Option<JsonMap>,
        after: JsonMap,
    ) -> (Foreseen, Request) {
        let (id, was) = (id_of(job).to_owned(), job.get(key).cloned().unwrap_or_default());
        let proof = Proof::Job { id: id.clone(), key: key.to_owned(), was };
        (
            Foreseen { kind: "job".to_owned(), id, before, after },
            Request::new(Method::POST, format!("/servers{path}"), None, proof),
        )
    }

    /// The server can only flip a state, so nothing is sent where it is right already.
    pub fn setting_job(&self, id: &str, enabled: Option<bool>) -> Result<Option<(Foreseen, Request)>> {
        let (job, path) = self.running(id)?;
        let (was, state) =
            (job.get("enabled").is_some_and(|flag| flag == true), |flag: bool| filled(json!({"enabled": flag})));
        let (foreseen, mut request) =
            self.on_job(&job, format!("{path}/state"), "enabled", Some(state(was)), state(!was));
        request.reading = if was { |_, answer| verify(answer, false) } else { |_, answer| verify(answer, true) };
        Ok((enabled != Some(was)).then_some((foreseen, request)))
    }

    pub fn running_job(&self, id: &str) -> Result<(Foreseen, Request)> {
        let (job, path) = self.running(id)?;
        Ok(self.on_job(&job, format!("{path}/run"), "statistics", None, filled(json!({"name": job.get("name")}))))
    }

    pub fn reloading_jobs(&self) -> Result<(Foreseen, Request)> {
        let jobs = self.running_jobs()?;
        let stopped: Vec<&str> =
            jobs.iter().filter(|job| job.get("enabled").is_some_and(|flag| flag == false)).map(id_of).collect();
        self.pending
            .lock()
            .warn("A reload starts every active job, even one that was stopped on purpose.".to_owned(), true);
        let foreseen = Foreseen {
            kind: "jobs".to_owned(),
            id: "reload".to_owned(),
            before: None,
            after: filled(json!({"starts": stopped})),
        };
        Ok((foreseen, Request::new(Method::POST, "/servers/reload".to_owned(), None, Proof::Nothing)))
    }
}

fn verify(answer: &Record, wanted: bool) -> Result<()> {
    let crossed = || {
        Error::new(
            Code::Conflict,
            "The job is as it was: someone else flipped it at the same moment, or it would not turn.",
        )
    };
    (answer.flag("started") == wanted).then_some(()).ok_or_else(crossed)
}
