//! Processes and reports.

use base64::prelude::{BASE64_STANDARD, Engine};
use docent_model::text::{bare, list};
use docent_model::{Code, Error, Json, JsonMap, Result};
use docent_remote::{Method, Sent};
use docent_source::{Foreseen, Reply};
use serde_json::json;

use super::{Call, unknown};
use crate::backend::{Context, Record, refusal, said};
use crate::dictionary::{Kind, Mark, Process, slug};
use crate::source::Exchange;
use crate::write::{Proof, Reading, Request};

pub const BACKGROUND: &str = "background";
pub const FORMAT: &str = "format";
const MOST_LOGS: usize = 20;

/// For a default that names a part of the login.
pub fn from_login(default: &str) -> Option<fn(&Context) -> Option<i64>> {
    Some(match default.strip_prefix("@#")?.strip_suffix('@')? {
        "AD_Client_ID" => |context| Some(context.tenant),
        "AD_Org_ID" => |context| Some(context.organization),
        "AD_User_ID" => |context| Some(context.user),
        "AD_Role_ID" => |context| Some(context.role),
        "M_Warehouse_ID" => |context| context.warehouse,
        _ => return None,
    })
}

/// A process that has failed still answers 200.
fn reply(answer: &Record) -> Result<Reply> {
    if answer.flag("isError") {
        let message = format!(
            "The process has failed, and may have done a part. iDempiere says: {}.",
            said(answer.text("summary"))
        );
        return Err(Error::new(Code::Refused, message));
    }
    let logs = answer.get("logs").and_then(Json::as_array).map_or(&[][..], Vec::as_slice);
    let mut reply = Reply { output: json!({"summary": answer.text("summary")}), ..Reply::default() };
    if !logs.is_empty() {
        reply.output["logs"] = logs.iter().take(MOST_LOGS).cloned().collect();
    }
    if logs.len() > MOST_LOGS {
        let run = answer.number("AD_PInstance_ID").unwrap_or_default();
        reply.notes.push(format!(
            "Its log has {} entries. They are in AD_PInstance_Log, under the AD_PInstance_ID {run}.",
            logs.len()
        ));
    }
    for key in ["reportFile", "exportFile"].into_iter().filter(|key| answer.get(key).is_some()) {
        let content = BASE64_STANDARD.decode(answer.text(key)).map_err(Error::internal)?;
        let name = answer.text(&format!("{key}Name")).rsplit(['/', '\\']).next().filter(|name| !name.is_empty());
        reply.files.push((name.unwrap_or("report").to_owned(), content));
    }
    Ok(reply)
}

impl Exchange {
    fn process(&self, id: &str) -> Result<(i64, &Process)> {
        let found = id.parse().ok().and_then(|id| Some((id, self.dictionary().processes.get(&id)?)));
        found.ok_or_else(|| unknown(&format!("process:{id}")))
    }

    /// The plugin passes over a parameter that it does not know, which would widen what the process does.
    fn process_body(&self, process: &Process, call: &Call) -> Result<JsonMap> {
        let (session, mut body) = (self.session()?, JsonMap::new());
        let described = session.get(&format!("/processes/{}", slug(&process.value)))?;
        let live = Record::each_of(&described["parameters"]);
        for column in &process.parameters {
            let ends = [Some(column.name.clone()), column.is(Mark::Range).then(|| format!("{}_to", column.name))];
            for name in ends.into_iter().flatten() {
                let value = match (call.get(&name), &column.kind) {
                    (Some(id), Kind::Link { .. }) if column.holds_numbers() => {
                        bare(id).parse::<i64>().ok().map(Json::from)
                    }
                    (None, Kind::Link { .. }) if name == column.name => match from_login(&column.default) {
                        Some(part) => part(&session.login()?.context).map(Json::from),
                        None => column.default.parse::<u32>().ok().map(Json::from),
                    },
                    (given, _) => given.cloned(),
                };
                if value.is_none() && column.is(Mark::Mandatory) {
                    return Err(Error::invalid("This is required, since the login has none.").at(&name));
                }
                body.extend(value.map(|value| (name, value)));
            }
        }
        let is_live = |name: &&String| {
            live.iter().any(|own| {
                own.text("parameterName") == *name
                    || own.flag("IsRange") && name.strip_suffix("_to") == Some(own.text("parameterName"))
            })
        };
        let is_own = |name: &&String| body.contains_key(*name) || [BACKGROUND, FORMAT].contains(&name.as_str());
        let foreign = call.arguments.keys().filter(|name| call.get(name).is_some() && !is_own(name));
        let passed_over: Vec<&String> = body.keys().filter(|name| !is_live(name)).chain(foreign).collect();
        if !passed_over.is_empty() {
            let message =
                format!("iDempiere would pass over {}. An owner can run `docent attach refresh`.", list(passed_over));
            return Err(Error::new(Code::Refused, message));
        }
        if let Some((bound, id)) = call.record {
            body.insert("model-name".to_owned(), bound.table.name.to_ascii_lowercase().into());
            body.insert("record-id".to_owned(), id.parse::<i64>().ok().into());
        }
        body.extend(call.get(FORMAT).map(|format| ("report-type".to_owned(), format.clone())));
        Ok(body)
    }

    pub(super) fn run_report(&self, id: &str, call: &Call) -> Result<Reply> {
        let (_, process) = self.process(id)?;
        if !process.only_reads {
            return Err(Error::new(
                Code::Refused,
                "This process runs code of its own, so its action cannot be readOnly.",
            ));
        }
        let (path, body) = (format!("/processes/{}", slug(&process.value)), self.process_body(process, call)?);
        match self.session()?.send(Method::POST, &path, Some(&body.into()))? {
            Sent::Answered(response) if response.is_success() => reply(&response.json().into()),
            Sent::Answered(response) => Err(refusal(&response, true)),
            Sent::Lost => {
                Err(Error::new(Code::Unavailable, "iDempiere gave no answer. Narrow the report, or try again."))
            }
        }
    }

    pub(super) fn starting_process(&self, id: &str, call: &Call) -> Result<(Foreseen, Request)> {
        let (id, process) = self.process(id)?;
        let (mut body, name) = (self.process_body(process, call)?, slug(&process.value));
        let mut foreseen = Foreseen { kind: "process".to_owned(), id: name.clone(), before: None, after: body.clone() };
        let (path, reading): (String, Reading) = if call.get(BACKGROUND).is_some_and(|flag| flag == true) {
            foreseen.after.insert(BACKGROUND.to_owned(), true.into());
            // By default it would send an e-mail.
            body.insert("notification-type".to_owned(), "N".into());
            (format!("/processes/jobs/{name}"), |exchange, answer| {
                let (run, mut aftermath) = (answer.number("id").unwrap_or_default(), exchange.aftermath.lock());
                aftermath.reply.output = json!({"AD_PInstance_ID": run});
                aftermath.reply.notes.push(
                    "It has started. It has ended once IsProcessing is false, and well if Result is 1.".to_owned(),
                );
                let runs = exchange.of_table("AD_PInstance").ok();
                aftermath.screen = runs.map(|runs| (format!("{}/{run}", runs.object.name), JsonMap::new()));
                Ok(())
            })
        } else {
            (format!("/processes/{name}"), |exchange, answer| {
                reply(answer).map(|reply| exchange.aftermath.lock().reply = reply)
            })
        };
        self.pending.lock().warn("What a process does is known only once it has run.".to_owned(), true);
        let proof = Proof::Process { id, above: None };
        Ok((foreseen, Request { reading, ..Request::new(Method::POST, path, Some(body.into()), proof) }))
    }
}
