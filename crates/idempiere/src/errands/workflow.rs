//! The workflow activities that wait for the account's user.

use docent_model::{Code, Error, Json, JsonMap, Result};
use docent_remote::Method;
use docent_source::{Foreseen, Reply};
use serde_json::json;

use super::Call;
use crate::backend::Record;
use crate::source::Exchange;
use crate::write::{Proof, Request};

const MOST_LISTED: usize = 20;

fn decisions(activity: &Record) -> &'static [&'static str] {
    match (activity.flag("node-approval"), activity.flag("node-confirmation")) {
        (true, _) => &["approve", "reject", "forward"],
        (_, true) => &["acknowledge", "forward"],
        _ => &["choose", "forward"],
    }
}

impl Exchange {
    fn activities(&self) -> Result<Vec<Record>> {
        let listed = self.session()?.get("/workflow")?;
        Ok(Record::each_of(&listed["nodes"]))
    }

    pub fn activity(&self, id: i64) -> Result<Option<Record>> {
        Ok(self.activities()?.into_iter().find(|activity| activity.number("id") == Some(id)))
    }

    pub(super) fn list_activities(&self) -> Result<Reply> {
        let activities = self.activities()?;
        let brief = |own: &Record| {
            json!({
                "activity": own.get("id"), "step": own.get("node-name"), "summary": own.get("summary"),
                "object": own.get("table-name"), "id": own.get("record_id"), "decisions": decisions(own),
            })
        };
        let note = match activities.len() {
            0 => None,
            1..=MOST_LISTED => Some("The action decide_activity decides one.".to_owned()),
            count => {
                Some(format!("These are the first {MOST_LISTED} of {count}. The action decide_activity decides one."))
            }
        };
        Ok(Reply {
            output: activities.iter().take(MOST_LISTED).map(brief).collect(),
            files: Vec::new(),
            notes: Vec::from_iter(note),
        })
    }

    pub(super) fn deciding(&self, call: &Call) -> Result<(Foreseen, Request)> {
        let (id, decision) = (
            call.get("activity").and_then(Json::as_i64).unwrap_or_default(),
            call.text("decision").unwrap_or_default(),
        );
        let absent =
            || Error::new(Code::NotFound, "No such activity waits for this account. workflow_activities lists them.");
        let activity = self.activity(id)?.ok_or_else(|| absent().at("activity"))?;
        if !decisions(&activity).contains(&decision) {
            return Err(
                Error::invalid(format!("This activity takes {}.", decisions(&activity).join(" or "))).at("decision")
            );
        }
        let (route, needed) = match decision {
            "forward" => (decision, Some(("user", "userTo"))),
            "choose" => ("setuserchoice", Some(("value", "value"))),
            _ => (decision, None),
        };
        let mut body = JsonMap::from_iter(call.get("message").map(|text| ("message".to_owned(), text.clone())));
        if let Some((name, key)) = needed {
            let value =
                call.get(name).ok_or_else(|| Error::invalid(format!("This is required to {decision}.")).at(name))?;
            body.insert(key.to_owned(), value.clone());
        }
        let told =
            [("decision", decision), ("step", activity.text("node-name")), ("summary", activity.text("summary"))];
        let after = told.into_iter().map(|(key, text)| (key.to_owned(), text.into())).chain(body.clone()).collect();
        let foreseen = Foreseen { kind: "activity".to_owned(), id: id.to_string(), before: None, after };
        Ok((
            foreseen,
            Request::new(Method::PUT, format!("/workflow/{route}/{id}"), Some(body.into()), Proof::Activity { id }),
        ))
    }
}
