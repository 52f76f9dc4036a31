//! An attached Moqui, as the engine sees it.

use std::sync::{Arc, LazyLock};

use docent_model::names::Notes;
use docent_model::query::{Aggregate, Groups, Page, Select};
use docent_model::{App, Code, Error, FieldId, JsonMap, Object, Result, Row};
use docent_remote::Erp;
use docent_source::site::{Address, Choice, Sheet, Signpost, Site, Slot, Submission, Way};
use docent_source::*;
use parking_lot::Mutex;

use crate::atlas::{APPS, Atlas};
use crate::readback::Ticket;
use crate::screens::Moqui;
use crate::session::Session;
use crate::{api, reply, submit};

#[derive(Clone)]
pub struct Attached {
    erp: Erp<Session>,
    /// It is large, so it is read only when it is needed.
    atlas: Arc<LazyLock<Atlas, ReadAtlas>>,
}

type ReadAtlas = Box<dyn FnOnce() -> Atlas + Send>;

impl Attached {
    pub fn new(erp: Erp<Session>, layout: String) -> Self {
        let read: ReadAtlas = Box::new(move || serde_json::from_str(&layout).unwrap_or_default());
        Self { erp, atlas: Arc::new(LazyLock::new(read)) }
    }

    fn moqui(&self) -> Result<Moqui<'_>> {
        Ok(Moqui { session: self.erp.session().map_err(Error::clone)?, atlas: &self.atlas })
    }

    fn exchange(&self) -> Arc<Exchange> {
        Arc::new(Exchange { source: self.clone(), submission: Mutex::default(), aftermath: Mutex::default() })
    }
}

impl Source for Attached {
    fn app(&self) -> &Arc<App> {
        self.erp.app()
    }

    fn capabilities(&self) -> Capabilities {
        self.erp.capabilities("moqui")
    }

    fn run_read(&self, job: &mut dyn FnMut(&Arc<dyn Reader>) -> Result<()>) -> Result<()> {
        job(&(self.exchange() as _))
    }

    fn run_write(&self, job: Job<dyn Transaction>) -> Pending {
        docent_remote::run_write(job, self.exchange())
    }

    fn status(&self) -> Result<Vec<String>> {
        reply::successful(self.moqui()?.session.get_alone(&format!("/menuData{APPS}"), &JsonMap::new())?)?;
        let untyped = "It was attached without components, so its actions have only the types that their forms tell.";
        Ok(self.atlas.services.is_empty().then(|| untyped.to_owned()).into_iter().collect())
    }

    fn as_user(&self, user: &str) -> Result<Option<Arc<dyn Source>>> {
        Ok(Some(Arc::new(Self { erp: self.erp.as_user(user), ..self.clone() })))
    }

    fn jobs(&self) -> Option<&dyn Jobs> {
        Some(self)
    }

    fn site(&self) -> Option<&dyn Site> {
        Some(self)
    }

    fn examine(&self) -> Vec<Finding> {
        Moqui { session: self.erp.attaching_session(), atlas: &self.atlas }.examine()
    }
}

impl Site for Attached {
    fn signposts(&self) -> Vec<Signpost> {
        self.atlas.signposts()
    }

    fn entrances(&self) -> Result<Vec<Way>> {
        self.moqui()?.entrances()
    }

    fn locate(&self, segments: &[&str], parameters: &mut JsonMap, notes: &mut Notes) -> Result<Address> {
        match segments {
            [first, rest @ ..] if first.eq_ignore_ascii_case(api::ROOT) => {
                self.moqui()?.locate_in_api(rest, parameters, notes)
            }
            _ => self.moqui()?.locate_screen(segments, parameters, notes),
        }
    }

    fn sheet(&self, address: &Address, view: &JsonMap, notes: &mut Notes) -> Result<Sheet> {
        self.moqui()?.sheet(address, view, notes)
    }

    fn look_up(&self, slot: &Slot, words: &str, values: &JsonMap) -> Result<Vec<Choice>> {
        self.moqui()?.look_up(slot, words, values)
    }
}

impl Jobs for Attached {
    fn list(&self) -> Result<Vec<JsonMap>> {
        self.moqui()?.jobs()
    }

    fn get(&self, id: &str) -> Result<JsonMap> {
        self.moqui()?.job(id)
    }

    fn logs(&self, id: &str) -> Result<Vec<JsonMap>> {
        self.moqui()?.job_runs(id)
    }
}

/// Stands for a transaction, and holds the one request that a commit sends.
struct Exchange {
    source: Attached,
    submission: Mutex<Option<Submission>>,
    aftermath: Mutex<Aftermath>,
}

fn no_records<T>() -> Result<T> {
    Err(Error::new(Code::Refused, "A Moqui's records are reached through its screens."))
}

impl Exchange {
    fn submission(&self) -> Result<Submission> {
        self.submission.lock().clone().map_or_else(no_records, Ok)
    }

    fn note(&self, (outcome, aftermath): (Outcome, Aftermath)) -> Outcome {
        *self.aftermath.lock() = aftermath;
        outcome
    }
}

impl Reader for Exchange {
    fn select(&self, _: &Select) -> Result<Page> {
        no_records()
    }

    fn aggregate(&self, _: &Aggregate) -> Result<Groups> {
        no_records()
    }
}

impl Transaction for Exchange {
    fn insert(&self, _: &Object, _: &Row, _: &[FieldId]) -> Result<String> {
        no_records()
    }

    fn update(&self, _: &Object, _: &Row, _: &Row) -> Result<()> {
        no_records()
    }

    fn delete(&self, _: &Object, _: &str) -> Result<i64> {
        no_records()
    }

    fn reinstate(&self, _: &Object, _: &[Row]) -> Result<()> {
        no_records()
    }

    fn discard(&self) -> Result<()> {
        *self.submission.lock() = None;
        Ok(())
    }

    fn home(&self) -> Home<'_> {
        Home::Outside(self)
    }
}

impl Outside for Exchange {
    fn caveats(&self) -> Vec<Caveat> {
        self.submission.lock().iter().flat_map(submit::remarks).map(|text| Caveat { text, is_final: true }).collect()
    }

    fn undertake(&self, errand: &Errand) -> Result<Vec<Foreseen>> {
        let (foreseen, submission) = match errand {
            Errand::Submit(submission) => (submit::foresee(submission)?, submission.clone()),
            Errand::SetJob { id, enabled } => self.source.moqui()?.setting_job(id, *enabled)?,
            Errand::RunJob { id } => self.source.moqui()?.running_job(id)?,
            Errand::ReloadJobs => {
                return Err(Error::new(
                    Code::Refused,
                    "Moqui reads its jobs' settings each time, so there is nothing to reload.",
                ));
            }
            _ => return no_records(),
        };
        *self.submission.lock() = Some(submission);
        Ok(vec![foreseen])
    }

    fn prepare(&self) -> Result<String> {
        serde_json::to_string(&Ticket::of(&self.submission()?)).map_err(Error::internal)
    }

    fn commit(&self) -> Result<Outcome> {
        Ok(self.note(self.source.moqui()?.submit(&self.submission()?)?))
    }

    fn outcome_of(&self, ticket: &str) -> Result<Option<Outcome>> {
        let ticket = serde_json::from_str(ticket).map_err(Error::internal)?;
        Ok(Some(self.note(self.source.moqui()?.read_back(&ticket)?)))
    }

    fn aftermath(&self) -> Aftermath {
        self.aftermath.lock().clone()
    }
}
