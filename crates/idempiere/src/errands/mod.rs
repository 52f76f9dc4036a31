//! What an action's `call` names, and what the job tools ask for.

mod attachments;
mod processes;
mod workflow;

use docent_model::text::quote;
use docent_model::{Code, Error, Json, JsonMap, Result};
use docent_source::{Errand, Foreseen, Reply};
pub use processes::{BACKGROUND, FORMAT, from_login};

use crate::mapping::Bound;
use crate::source::Exchange;

/// An action as it is run.
struct Call<'a> {
    record: Option<(Bound<'a>, &'a str)>,
    arguments: &'a JsonMap,
}

impl Call<'_> {
    fn get(&self, name: &str) -> Option<&Json> {
        self.arguments.get(name).filter(|value| !value.is_null())
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str()
    }
}

fn unknown(name: &str) -> Error {
    Error::new(Code::Refused, format!("iDempiere has no operation {} that can be run this way.", quote(name)))
}

impl Exchange {
    fn call<'a>(&'a self, record: &'a Option<(usize, String)>, arguments: &'a JsonMap) -> Call<'a> {
        Call { record: record.as_ref().map(|(object, id)| (self.bound(*object), id.as_str())), arguments }
    }

    pub fn run_reading(&self, errand: &Errand) -> Result<Reply> {
        let Errand::Call { name, record, arguments } = errand else { return Err(unknown("")) };
        let call = self.call(record, arguments);
        match name.split_once(':').unwrap_or_default() {
            ("process", id) => self.run_report(id, &call),
            ("attachments", "get") => self.attachments(&call),
            ("workflow", "list") => self.list_activities(),
            _ => Err(unknown(name)),
        }
    }

    pub fn foresee(&self, errand: &Errand) -> Result<Vec<Foreseen>> {
        let (foreseen, request) = match errand {
            Errand::Call { name, record, arguments } => {
                let call = self.call(record, arguments);
                match (name.split_once(':').unwrap_or_default(), call.record) {
                    (("document", code), Some((bound, id))) if bound.table.is_document => {
                        return self.pending.lock().add_action(bound.object.id, id, code).map(|()| Vec::new());
                    }
                    (("process", id), _) => self.starting_process(id, &call)?,
                    (("attachments", "add"), _) => self.attaching(&call)?,
                    (("attachments", "remove"), _) => self.detaching(&call)?,
                    (("workflow", "decide"), _) => self.deciding(&call)?,
                    _ => return Err(unknown(name)),
                }
            }
            Errand::SetJob { id, enabled } => match self.setting_job(id, *enabled)? {
                Some(flip) => flip,
                None => return Ok(Vec::new()),
            },
            Errand::RunJob { id } => self.running_job(id)?,
            Errand::ReloadJobs => self.reloading_jobs()?,
            Errand::Submit(_) => return Err(unknown("submit")),
        };
        if let Errand::Call { arguments, .. } = errand {
            self.name_place(&arguments.get("AD_Org_ID").and_then(Json::as_str).unwrap_or_default().into())?;
        }
        self.pending.lock().add_errand(request).map(|()| vec![foreseen])
    }
}
