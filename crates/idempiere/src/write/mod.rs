//! Writes. iDempiere has no transaction to lend, so they are gathered, and a commit sends them as one request.

mod filling;
mod proof;
mod requests;
mod window;

use std::sync::Arc;

use docent_model::app::ID;
use docent_model::{Code, Error, FieldId, Object, ObjectId, Result, Row, Value};
use docent_source::{Aftermath, Caveat, Errand, Foreseen, Home, Outcome, Outside, Source, Transaction};
use indexmap::IndexMap;
pub use proof::Proof;
pub use requests::{Reading, Request};

use crate::dictionary::Mark;
use crate::mapping::Bound;
use crate::source::Exchange;

/// Starts the id that stands in for a new record's.
const NEW: &str = "new-";

#[derive(Default)]
pub struct Pending {
    /// Each written record as it will be.
    rows: IndexMap<(ObjectId, String), Option<Arc<Row>>>,
    writes: Vec<Write>,
    /// It is sent alone.
    errand: Option<Request>,
    caveats: Vec<Caveat>,
    /// What all that has come to, once it is prepared.
    requests: Vec<Request>,
}

#[derive(Clone)]
struct Write {
    object: ObjectId,
    id: String,
    before: Option<Row>,
    after: Option<Row>,
    /// The fields of a new record that its caller has set.
    given: Vec<FieldId>,
    /// A document action's code.
    action: Option<String>,
}

fn refused(message: impl Into<String>) -> Error {
    Error::new(Code::Refused, message)
}

impl Pending {
    pub fn has_any(&self, object: ObjectId) -> bool {
        self.rows.keys().any(|(of, _)| *of == object)
    }

    pub fn get(&self, object: ObjectId, id: &str) -> Option<Option<Arc<Row>>> {
        self.rows.get(&(object, id.to_owned())).cloned()
    }

    pub fn lay_over(&self, object: ObjectId, rows: &mut Vec<Arc<Row>>) {
        if self.has_any(object) {
            rows.retain(|row| self.get(object, row[ID].text()).is_none());
            rows.extend(self.rows.iter().filter(|((of, _), _)| *of == object).filter_map(|(_, row)| row.clone()));
        }
    }

    fn creation(&mut self, object: ObjectId, id: &str) -> Option<&mut Write> {
        self.writes.iter_mut().rev().find(|write| write.object == object && write.id == id && write.before.is_none())
    }

    /// What is done to a record that the same change creates becomes part of creating it.
    fn add(&mut self, write: Write) -> Result<()> {
        if self.errand.is_some() {
            return Err(alone());
        }
        self.rows.insert((write.object, write.id.clone()), write.after.clone().map(Arc::new));
        match self.creation(write.object, &write.id).filter(|_| write.before.is_some()) {
            Some(creation) if creation.action.is_some() => return Err(after_action()),
            Some(creation) => creation.after = write.after,
            None => self.writes.push(write),
        }
        Ok(())
    }

    pub fn add_errand(&mut self, request: Request) -> Result<()> {
        (self.writes.is_empty() && self.errand.replace(request).is_none()).then_some(()).ok_or_else(alone)
    }

    /// The engine has just moved the record's status, and the action takes that write's place.
    pub fn add_action(&mut self, object: ObjectId, id: &str, code: &str) -> Result<()> {
        let last = self.writes.iter_mut().rev().find(|write| write.object == object && write.id == id);
        let unmoved = || refused("A document action must move its record to another status.");
        last.filter(|write| write.action.is_none())
            .map(|write| write.action = Some(code.to_owned()))
            .ok_or_else(unmoved)
    }

    pub fn warn(&mut self, text: String, is_final: bool) {
        let caveat = Caveat { text, is_final };
        self.caveats.extend((!self.caveats.contains(&caveat)).then_some(caveat));
    }
}

fn alone() -> Error {
    refused("iDempiere cannot take this back if another step fails, so it must be a change of its own.")
}

fn after_action() -> Error {
    refused("In the change that creates a document, one action on it can come, and only as its last step.")
}

impl Exchange {
    /// Whether a commit sends the field. iDempiere keeps up the others itself.
    fn is_sent(&self, bound: Bound, field: FieldId) -> bool {
        bound.stored(field).is_some_and(|column| {
            !column.is(Mark::ReadOnly) && (column.name != "DocStatus" || !bound.table.is_document)
        })
    }

    fn check_update(&self, bound: Bound, changed: &[FieldId], after: &Row) -> Result<()> {
        for (field, column) in changed.iter().filter_map(|&field| Some((field, bound.column(field)?))) {
            let why = match &after[field] {
                _ if !self.is_sent(bound, field) => "iDempiere sets this itself.",
                _ if !column.is(Mark::Updatable) => "iDempiere lets this be set only on a new record.",
                Value::Null if column.is(Mark::Mandatory) => "A value is required.",
                _ => continue,
            };
            return Err(refused(why).at(&bound.object.fields[field].name));
        }
        Ok(())
    }
}

impl Transaction for Exchange {
    fn insert(&self, object: &Object, row: &Row, given: &[FieldId]) -> Result<String> {
        let (bound, mut row) = (self.bound(object.id), row.clone());
        if !row[ID].is_null() {
            return Err(Error::invalid("iDempiere gives each record its id. Leave that out.").at("id"));
        }
        if bound.table.keys.len() > 1 && bound.natural_id(&row).is_none() {
            return Err(Error::invalid(format!("Give each part of its key: {}.", bound.table.keys.join(", "))));
        }
        let id = bound.natural_id(&row).unwrap_or_else(|| format!("{NEW}{}", self.pending.lock().rows.len() + 1));
        if bound.natural_id(&row).is_some() && self.record(object.id, &id)?.is_some() {
            return Err(Error::new(Code::Conflict, format!("{} {id} exists already.", object.title)));
        }
        self.fill(bound, None, &mut row)?;
        row[ID] = id.as_str().into();
        let write =
            Write { object: object.id, id, before: None, after: Some(row), given: given.to_vec(), action: None };
        self.check_references(&write)?;
        self.pending.lock().add(write.clone()).map(|()| write.id)
    }

    fn update(&self, object: &Object, before: &Row, after: &Row) -> Result<()> {
        let (bound, id, mut after) = (self.bound(object.id), before[ID].text().to_owned(), after.clone());
        let is_changed = |&field: &FieldId| before[field] != after[field] && object.state != Some(field);
        let changed: Vec<FieldId> = (1..before.len()).filter(is_changed).collect();
        if self.pending.lock().creation(object.id, &id).is_none() {
            // An undo puts back what iDempiere had worked out too, which it will work out again.
            let asked: Vec<FieldId> =
                changed.iter().copied().filter(|&field| !object.fields[field].read_only).collect();
            self.check_update(bound, &asked, &after)?;
            requests::address(bound, before)?;
        }
        match changed.is_empty() {
            true => self.name_place(bound.value(before, "AD_Org_ID"))?,
            false => self.fill(bound, Some(before), &mut after)?,
        }
        let write = Write {
            object: object.id,
            id,
            before: Some(before.clone()),
            after: Some(after),
            given: changed,
            action: None,
        };
        self.check_references(&write)?;
        self.pending.lock().add(write)
    }

    fn delete(&self, object: &Object, id: &str) -> Result<i64> {
        let bound = self.bound(object.id);
        let before = self.record(object.id, id)?.ok_or_else(|| refused("It has been deleted since."))?.to_vec();
        if object.owner.is_none() {
            requests::address(bound, &before)?;
        }
        self.name_place(bound.value(&before, "AD_Org_ID"))?;
        let mut pending = self.pending.lock();
        pending.warn(
            "iDempiere cannot bring a deleted record back, and may delete what belongs to it too.".to_owned(),
            true,
        );
        let write = Write {
            object: object.id,
            id: id.to_owned(),
            before: Some(before),
            after: None,
            given: Vec::new(),
            action: None,
        };
        pending.add(write).map(|()| 0)
    }

    fn reinstate(&self, _: &Object, _: &[Row]) -> Result<()> {
        Err(refused("iDempiere cannot bring a deleted record back."))
    }

    fn discard(&self) -> Result<()> {
        *self.pending.lock() = Pending::default();
        Ok(())
    }

    fn home(&self) -> Home<'_> {
        Home::Outside(self)
    }
}

impl Outside for Exchange {
    fn caveats(&self) -> Vec<Caveat> {
        self.pending.lock().caveats.clone()
    }

    fn undertake(&self, errand: &Errand) -> Result<Vec<Foreseen>> {
        if !self.capabilities().writable {
            return Err(Error::new(Code::Forbidden, "This app is attached read-only."));
        }
        self.foresee(errand)
    }

    fn prepare(&self) -> Result<String> {
        let (writes, errand) = {
            let pending = self.pending.lock();
            (pending.writes.clone(), pending.errand.clone())
        };
        let requests = writes.iter().filter_map(|write| self.request(write, &writes).transpose());
        let mut requests = requests.chain(errand.map(Ok)).collect::<Result<Vec<_>>>()?;
        requests.iter_mut().try_for_each(|request| self.take_bearings(&mut request.proof))?;
        let ticket = serde_json::to_string(&requests.iter().map(|request| &request.proof).collect::<Vec<_>>());
        self.pending.lock().requests = requests;
        ticket.map_err(Error::internal)
    }

    fn commit(&self) -> Result<Outcome> {
        let requests = std::mem::take(&mut *self.pending.lock()).requests;
        *self.cache.lock() = Default::default();
        self.send(&requests)
    }

    fn outcome_of(&self, ticket: &str) -> Result<Option<Outcome>> {
        let proofs: Vec<Proof> = serde_json::from_str(ticket).map_err(Error::internal)?;
        self.judge(proofs.iter()).map(Some)
    }

    fn aftermath(&self) -> Aftermath {
        self.aftermath.lock().clone()
    }
}
