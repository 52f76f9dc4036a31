//! Turning a change's steps into requests, and sending those as one.

use docent_model::app::ID;
use docent_model::{Code, FieldId, Json, JsonMap, Result, Row};
use docent_remote::{Method, Response, Sent};
use docent_source::Outcome;
use serde_json::json;

use super::filling::is_changed;
use super::proof::{Birth, Proof};
use super::{NEW, Write, after_action, refused};
use crate::backend::{Record, refusal, said, segment};
use crate::mapping::{Bound, written};
use crate::source::Exchange;

const ADDRESSES: &str = "C_Location";

/// Takes from a successful answer what it tells. An error means that the work has failed after all.
pub type Reading = fn(&Exchange, &Record) -> Result<()>;

#[derive(Clone)]
pub struct Request {
    pub method: Method,
    pub path: String,
    pub body: Option<Json>,
    pub proof: Proof,
    pub reading: Reading,
}

impl Request {
    pub fn new(method: Method, path: String, body: Option<Json>, proof: Proof) -> Self {
        let reading: Reading = |exchange, answer| {
            let told = Some(answer.text("doc-processmsg").trim()).filter(|told| !told.is_empty());
            exchange.aftermath.lock().reply.notes.extend(told.map(|told| format!("iDempiere says: {}.", said(told))));
            Ok(())
        };
        Self { method, path, body, proof, reading }
    }
}

/// The plugin finds a record by a number or by a UUID.
pub fn address(bound: Bound, row: &Row) -> Result<String> {
    let (table, id) = (&bound.table.name, row[ID].text());
    let key = if id.parse::<u32>().is_ok() || bound.table.key().is_some_and(|key| key.ends_with("_UU")) {
        id
    } else {
        bound.value(row, &format!("{table}_UU")).text()
    };
    let unaddressed =
        || refused(format!("iDempiere's API changes a row only by a number or a UUID, and {table} has neither."));
    (!key.is_empty())
        .then(|| format!("/models/{}/{}", table.to_ascii_lowercase(), segment(key)))
        .ok_or_else(unaddressed)
}

/// The fields in which a write refers to a record that has no id yet, each with that record's object.
fn new_links<'a>(bound: Bound<'a>, write: &'a Write) -> impl Iterator<Item = (FieldId, usize, &'a str)> {
    let values = write.after.iter().flatten().zip(&bound.object.fields).enumerate();
    values
        .filter(|(_, (value, _))| value.text().starts_with(NEW))
        .filter_map(|(field, (value, own))| Some((field, own.kind.target()?, value.text())))
}

impl Exchange {
    /// Whether the link is one by which a new record can be sent inside the one that it leads to.
    fn nests(&self, bound: Bound, write: &Write, (field, target, _): (FieldId, usize, &str)) -> bool {
        let parent = self.bound(target).table;
        write.before.is_none()
            && parent.name != ADDRESSES
            && bound.column(field).map(|own| own.name.as_str()) == parent.key()
    }

    /// One request cannot use the id that another gives. A line goes inside its header, and an address inside its user.
    pub(super) fn check_references(&self, write: &Write) -> Result<()> {
        let (bound, mut parents) = (self.bound(write.object), 0);
        for link @ (field, target, id) in new_links(bound, write) {
            if self.nests(bound, write, link) {
                parents += 1;
                if self.pending.lock().creation(target, id).is_some_and(|parent| parent.action.is_some()) {
                    return Err(after_action());
                }
            }
            if parents > 1 || !self.nests(bound, write, link) && self.bound(target).table.name != ADDRESSES {
                let message =
                    "iDempiere cannot refer to this before it is saved. Commit it first, in a change of its own.";
                return Err(refused(message).at(&bound.object.fields[field].name));
            }
        }
        Ok(())
    }

    /// None is needed where another request does this too.
    pub(super) fn request(&self, write: &Write, all: &[Write]) -> Result<Option<Request>> {
        let (bound, mut birth) = (self.bound(write.object), Birth::of(self.bound(write.object), &write.id));
        let (table, id) = (bound.table.name.clone(), write.id.clone());
        let values = |row: &Row, fields: &[FieldId]| -> JsonMap {
            let known =
                fields.iter().filter(|&&field| self.is_sent(bound, field) && !row[field].text().starts_with(NEW));
            known.filter_map(|&field| Some((bound.column(field)?.name.clone(), row[field].to_json()))).collect()
        };
        Ok(Some(match (&write.before, &write.after) {
            (None, None) => return Ok(None),
            (None, Some(row)) => {
                let uses = |other: &&Write| {
                    new_links(self.bound(other.object), other).any(|(_, of, id)| (of, id) == (write.object, &write.id))
                };
                let users = if table == ADDRESSES { all.iter().filter(uses).count() } else { 0 };
                if users > 1 {
                    return Err(refused("A new address can serve only one record."));
                }
                if users == 1 || new_links(bound, write).any(|link| self.nests(bound, write, link)) {
                    return Ok(None);
                }
                let (body, path) =
                    (self.body(write, all, &mut birth), format!("/models/{}", table.to_ascii_lowercase()));
                Request::new(
                    Method::POST,
                    path,
                    Some(body.into()),
                    Proof::Created { birth, values: values(row, &write.given), above: None },
                )
            }
            (Some(before), Some(after)) => {
                let body = Some(self.body(write, all, &mut birth)).filter(|body| !body.is_empty());
                let Some(body) = body else { return Ok(None) };
                let status = write.action.as_ref().map(|_| bound.value(before, "DocStatus").text().to_owned());
                let proof = Proof::Changed {
                    birth,
                    before: values(before, &write.given),
                    after: values(after, &write.given),
                    status,
                };
                Request::new(Method::PUT, address(bound, before)?, Some(body.into()), proof)
            }
            (Some(before), None) => {
                let owner = bound
                    .object
                    .owner
                    .and_then(|link| Some((bound.object.fields[link].kind.target()?, before[link].text())));
                if all.iter().any(|other| other.after.is_none() && owner == Some((other.object, &other.id))) {
                    return Ok(None);
                }
                Request::new(Method::DELETE, address(bound, before)?, None, Proof::Deleted { table, id })
            }
        }))
    }

    /// Notes in `birth` each new record that it puts inside.
    fn body(&self, write: &Write, all: &[Write], birth: &mut Birth) -> JsonMap {
        let (bound, mut body) = (self.bound(write.object), JsonMap::new());
        let Some(row) = &write.after else { return body };
        let sent =
            (1..row.len()).filter(|&field| is_changed(write.before.as_ref(), row, field) && self.is_sent(bound, field));
        for (field, column) in sent.filter_map(|field| Some((field, bound.column(field)?))) {
            let link = new_links(bound, write).find(|(own, ..)| *own == field);
            match link.and_then(|(_, of, id)| all.iter().find(|other| (other.object, other.id.as_str()) == (of, id))) {
                Some(_) if link.is_some_and(|link| self.nests(bound, write, link)) => {}
                Some(address) => {
                    let mut inner = Birth::of(self.bound(address.object), &address.id);
                    body.insert(column.name.clone(), self.body(address, &[], &mut inner).into());
                    birth.inside.push((column.name.clone(), inner));
                }
                None => _ = body.insert(column.name.clone(), written(column, &row[field])),
            }
        }
        for line in all.iter().filter(|_| write.before.is_none()) {
            let lines = self.bound(line.object);
            if new_links(lines, line)
                .any(|link| (link.1, link.2) == (write.object, &write.id) && self.nests(lines, line, link))
            {
                let mut inner = Birth::of(lines, &line.id);
                let line = self.body(line, all, &mut inner);
                if let Json::Array(own) = body.entry(&lines.table.name).or_insert(json!([])) {
                    own.push(line.into());
                }
                birth.inside.push((lines.table.name.clone(), inner));
            }
        }
        body.extend(write.action.iter().map(|code| ("doc-action".to_owned(), code.as_str().into())));
        body
    }

    pub(super) fn send(&self, requests: &[Request]) -> Result<Outcome> {
        let item =
            |own: &Request| json!({"method": own.method.as_str(), "path": format!("v1{}", own.path), "body": own.body});
        let sent = match requests {
            [] => return Ok(Outcome::Saved),
            [only] => self.session()?.send(only.method.clone(), &only.path, only.body.as_ref())?,
            _ => self.session()?.send(
                Method::POST,
                "/batch?transaction=true",
                Some(&requests.iter().map(item).collect()),
            )?,
        };
        let Sent::Answered(mut response) = sent else { return Ok(Outcome::Unknown) };
        let answers = match (requests, response.json()) {
            ([_], answer) => vec![answer],
            (_, Json::Array(results)) if response.is_success() => {
                results.iter().map(|result| result["body"].clone()).collect()
            }
            (_, Json::Array(results)) => {
                let last = Record::from(results.last().cloned().unwrap_or_default());
                let (status, body) =
                    (last.number("statusCode").unwrap_or(400) as u16, json!(last.get("body")).to_string().into_bytes());
                response = Response { status, body, ..response };
                return Err(refusal(&response, true).with_code(if status == 403 {
                    Code::Forbidden
                } else {
                    Code::Refused
                }));
            }
            _ if response.status == 404 => {
                return Err(refused(
                    "This iDempiere's REST plugin has no batches, so write one record in each change.",
                ));
            }
            _ => Vec::new(),
        };
        if !response.is_success() {
            return self.after_refusal(requests, &response);
        }
        if answers.len() != requests.len()
            || answers.iter().any(Json::is_null) && !response.body.is_empty() && requests.len() == 1
        {
            return Ok(Outcome::Unknown);
        }
        for (request, answer) in requests.iter().zip(answers.into_iter().map(Record::from)) {
            (request.reading)(self, &answer)?;
            if let Proof::Created { birth, .. } | Proof::Changed { birth, .. } = &request.proof {
                self.note_ids(birth, &answer, None);
            }
        }
        Ok(Outcome::Saved)
    }

    /// The plugin can act and then answer 403 or 500, so the records have the last word.
    fn after_refusal(&self, requests: &[Request], response: &Response) -> Result<Outcome> {
        let error = refusal(response, true);
        if error.code == Code::Unavailable && response.status >= 500 {
            return Ok(Outcome::Unknown);
        }
        let has_acted =
            || self.judge(requests.iter().map(|request| &request.proof)).is_ok_and(|outcome| outcome == Outcome::Saved);
        if matches!(response.status, 403 | 500) && has_acted() { Ok(Outcome::Saved) } else { Err(error) }
    }
}
