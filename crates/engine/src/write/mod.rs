//! Carrying out writes under an app's rules, inside one transaction.
//!
//! A rehearsal and a commit both run this same code; they differ only in whether the transaction is kept.

mod action;
mod attached;
mod caller;
mod draft;
mod filling;
mod import;
mod outcome;
mod overflow;
mod records;
mod storing;
mod undo;
mod values;

use std::sync::Arc;
use std::time::{Duration, Instant};

use docent_model::app::{Action, ID};
use docent_model::definition::Event;
use docent_model::names::Notes;
use docent_model::text::token;
use docent_model::{App, Code, Error, Json, JsonMap, Object, ObjectId, Problems, Result, Row};
use docent_source::{Reply, Transaction};
pub use filling::{Filler, fingerprint};
use indexmap::IndexMap;
use outcome::Touched;
use parking_lot::Mutex;

use crate::access::Access;
use crate::change::{Body, Compensation, Effect, Hold, Need, Subject};
use crate::read::Desk;

/// Other writes wait while a change runs, so it has a limit.
const CHANGE_TIME: Duration = Duration::from_secs(10);
pub const MOST_RECORDS: usize = 20_000;
const MOST_DEPTH: usize = 32;

#[derive(Clone)]
pub struct Operation {
    pub verb: Verb,
    /// In the app that the caller's role sees.
    pub object: Option<ObjectId>,
    pub id: Option<String>,
    /// A record's fields, or an action's parameters.
    pub data: JsonMap,
}

#[derive(Clone, Copy)]
pub enum Verb {
    Write(Event),
    /// An index into the object's actions, or the app's.
    Action(usize),
    /// An entry of a batch that has been reported already. It keeps the others' numbers right.
    Unreadable,
}

impl Operation {
    pub fn action<'a>(&self, app: &'a App) -> Option<&'a Action> {
        let Verb::Action(index) = self.verb else { return None };
        self.object.map_or(&app.actions, |object| &app.objects[object].actions).get(index)
    }
}

/// Who is writing. Formulas and roll-ups are closed to all three.
#[derive(Clone, Copy, PartialEq)]
pub enum Hand {
    /// Bound by every rule.
    Caller,
    /// The app's own logic: it passes locks and sets read-only fields, but not a state.
    Script,
    /// An app's first records: they set states too, and run no hooks.
    Seed,
}

pub struct Session {
    /// With the rights of the app itself.
    pub desk: Desk,
    /// With the caller's.
    seen: Desk,
    /// A read-only action has none.
    transaction: Option<Arc<dyn Transaction>>,
    deadline: Option<Instant>,
    /// When the outermost running script must have ended.
    pub script_deadline: Mutex<Option<Instant>>,
    state: Mutex<State>,
}

type Key = (ObjectId, String);

#[derive(Default)]
struct State {
    touched: IndexMap<Key, Touched>,
    /// Records whose after hooks are due, each as it was when they last ran.
    unsettled: IndexMap<Key, Option<Row>>,
    /// The id of each operation's record so far, for `$1`, `$2`, … in a batch.
    batch_ids: Vec<Option<String>>,
    subjects: Vec<Subject>,
    deleting: Vec<Key>,
    needs: Vec<Need>,
    holds: Vec<Hold>,
    compensations: Vec<Compensation>,
    errands: Vec<Effect>,
    /// What read-only calls of an ERP have given.
    files: Vec<(String, Vec<u8>)>,
    /// Something has been done that nothing can take back.
    is_final: bool,
    notes: Notes,
    depth: usize,
}

impl Session {
    pub fn for_writing(access: Access, transaction: Arc<dyn Transaction>) -> Arc<Self> {
        let desk = Desk::new(access, Arc::clone(&transaction) as _);
        Self::new(desk, Some(transaction), Some(Instant::now() + CHANGE_TIME))
    }

    /// For work whose size is known beforehand. An admin's has no limit, as a migration has none.
    pub fn at_length(access: Access, transaction: Arc<dyn Transaction>) -> Arc<Self> {
        if access.rights.is_admin() {
            Self::for_seeding(access, transaction)
        } else {
            Self::for_writing(access, transaction)
        }
    }

    pub fn for_seeding(access: Access, transaction: Arc<dyn Transaction>) -> Arc<Self> {
        Self::new(Desk::new(access, Arc::clone(&transaction) as _), Some(transaction), None)
    }

    pub fn for_reading(desk: &Desk) -> Arc<Self> {
        Self::new(desk.clone(), None, Some(Instant::now() + CHANGE_TIME))
    }

    fn new(seen: Desk, transaction: Option<Arc<dyn Transaction>>, deadline: Option<Instant>) -> Arc<Self> {
        let (script_deadline, state) = Default::default();
        Arc::new(Self { desk: seen.as_app(), seen, transaction, deadline, script_deadline, state })
    }

    /// Runs the operations, then judges the state that they leave. It fails if `problems` has any, or gains one.
    pub fn run(self: &Arc<Self>, operations: &[Operation], is_batch: bool, mut problems: Problems) -> Result<Body> {
        let mut outputs = Vec::new();
        for (index, operation) in operations.iter().enumerate() {
            if problems.is_enough() {
                break;
            }
            let (id, output) = match self.perform(operation, is_batch).and_then(|done| self.settle().map(|()| done)) {
                Ok(done) => done,
                Err(error) => {
                    problems.push(if is_batch { error.at(&format!("operations[{index}]")) } else { error });
                    (None, Json::Null)
                }
            };
            self.state.lock().batch_ids.extend(is_batch.then_some(id));
            outputs.push(output);
        }
        problems.check()?;
        let output = match is_batch && outputs.iter().any(|output| !output.is_null()) {
            true => Json::Array(outputs),
            false => outputs.pop().unwrap_or_default(),
        };
        self.conclude(output, operations.len())
    }

    /// Runs a read-only action.
    pub fn consult(self: &Arc<Self>, operation: &Operation) -> Result<Reply> {
        let (_, output) = self.perform(operation, false)?;
        let State { notes, files, .. } = std::mem::take(&mut *self.state.lock());
        Ok(Reply { output, files, notes: notes.to_vec() })
    }

    /// Creates new objects' first records.
    pub fn seed(self: &Arc<Self>, seed: &IndexMap<String, Vec<Json>>) -> Result<()> {
        let mut problems = Problems::default();
        for (name, records) in seed {
            let object = self.app().object(name, &mut Notes::default())?;
            for (index, record) in records.iter().enumerate() {
                let data = record.as_object().ok_or_else(|| docent_model::expected("an object", record));
                problems.keep(
                    &format!("seed.{name}[{index}]"),
                    data.and_then(|data| self.create(object, data, Hand::Seed)),
                );
            }
            problems.check()?;
        }
        self.conclude(Json::Null, 0).map(drop)
    }

    /// The id of the operation's record, and its output.
    fn perform(self: &Arc<Self>, operation: &Operation, is_batch: bool) -> Result<(Option<String>, Json)> {
        let object = operation.object.map(|object| self.view().behind(&self.seen.app().objects[object]));
        let action = match operation.verb {
            Verb::Action(index) => object.map_or(&self.app().actions, |object| &object.actions).get(index),
            _ => None,
        };
        let mut problems = Problems::default();
        let named = match (object, &operation.id) {
            (Some(object), Some(id)) => problems.keep("id", self.find(object, id, Hand::Caller)),
            _ => None,
        };
        if let Some((object, row)) = object.zip(named.as_ref()) {
            if action.is_some_and(|action| action.to.is_some()) {
                self.note_subject(object, row)?;
            }
            // The record that the call names comes first in the effects.
            self.touch(object, row[ID].text(), Some(row), |_| {});
        }
        let mut id = named.as_ref().map(|row| row[ID].text().to_owned());
        let output = match (operation.verb, object, &named) {
            (Verb::Unreadable, ..) if is_batch => Ok(Json::Null),
            (Verb::Write(Event::Create), Some(object), _) => self
                .create(object, &operation.data, Hand::Caller)
                .map(|created| id = Some(created))
                .map(|()| Json::Null),
            (Verb::Write(Event::Update), Some(object), Some(row)) => {
                self.update(object, row, &operation.data, Hand::Caller).map(|()| Json::Null)
            }
            (Verb::Write(Event::Update), Some(object), None) => {
                self.check_data(object, &operation.data).map(|()| Json::Null)
            }
            (Verb::Write(Event::Delete), Some(object), Some(row)) => {
                self.delete(object, row, Hand::Caller).map(|()| Json::Null)
            }
            _ => match action {
                Some(action) => {
                    match (object, &operation.id) {
                        (Some(object), None) => {
                            problems.add("id", format!("Name the {} to run this on.", object.noun()))
                        }
                        (None, Some(_)) => problems.add("id", "This action belongs to the app, not to a record."),
                        _ => {}
                    }
                    let (record, found) = (object.zip(named.as_ref()), std::mem::take(&mut problems));
                    self.act(action, record, &operation.data, Hand::Caller, found)?.told_to(&self.seen)
                }
                None => Ok(Json::Null),
            },
        };
        problems.finish(output).map(|output| (id, output))
    }

    pub fn app(&self) -> &App {
        self.desk.app()
    }

    fn transaction(&self) -> Result<&(dyn Transaction + 'static)> {
        self.transaction.as_deref().ok_or_else(|| Error::new(Code::ScriptFailed, "A readOnly action cannot write."))
    }

    /// Runs `work` with notes that reach the caller only where the names were the caller's own.
    fn noting<T>(&self, hand: Hand, work: impl FnOnce(&mut Notes) -> T) -> T {
        let mut notes = Notes::default();
        let result = work(&mut notes);
        if hand == Hand::Caller && !notes.is_empty() {
            self.state.lock().notes.append(notes);
        }
        result
    }

    /// A caller may name a record by its label, or by `$1` in a batch. The app's own logic must be exact.
    pub fn find(&self, object: &Object, given: &str, hand: Hand) -> Result<Row> {
        if hand == Hand::Script {
            let missing = || Error::new(Code::NotFound, format!("No {} has the id {}.", object.noun(), token(given)));
            return self.desk.get(object, given)?.ok_or_else(missing);
        }
        let number = given.strip_prefix('$').and_then(|number| number.parse::<usize>().ok()?.checked_sub(1));
        match number.and_then(|number| self.state.lock().batch_ids.get(number).cloned()) {
            Some(Some(id)) if hand == Hand::Caller && !self.view().is_whole() => {
                self.find_in_sight(object, &id, &mut Notes::default())
            }
            Some(Some(id)) => self.find(object, &id, Hand::Script),
            Some(None) => Err(Error::invalid(format!("{given} is an operation that failed, or that has no record."))),
            None => self.noting(hand, |notes| self.find_in_sight(object, given, notes)),
        }
    }

    fn touch(&self, object: &Object, id: &str, current: Option<&Row>, edit: impl FnOnce(&mut Touched)) {
        let untouched = || Touched { before: current.cloned(), after: current.cloned(), ..Touched::default() };
        edit(self.state.lock().touched.entry((object.id, id.to_owned())).or_insert_with(untouched));
    }

    /// Runs work that can set off more work, within the limits of one change.
    fn nested<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let (depth, touched) = {
            let state = self.state.lock();
            (state.depth, state.touched.len())
        };
        if depth == MOST_DEPTH {
            return Err(Error::new(
                Code::TooLarge,
                format!("Scripts, hooks and cascades nest over {MOST_DEPTH} deep here."),
            ));
        }
        if self.deadline.is_some() && touched > MOST_RECORDS {
            return Err(Error::new(Code::TooLarge, format!("One change can touch at most {MOST_RECORDS} records.")));
        }
        if self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return Err(Error::new(
                Code::Timeout,
                format!("The change ran for over {CHANGE_TIME:?}. Do it in smaller steps."),
            ));
        }
        self.state.lock().depth = depth + 1;
        let result = work();
        self.state.lock().depth = depth;
        result
    }

    /// Runs a script's query, which must end when the script must.
    pub fn in_script_time<T>(&self, query: impl FnOnce() -> Result<T>) -> Result<T> {
        let Some((transaction, deadline)) = self.transaction.as_ref().zip(*self.script_deadline.lock()) else {
            return query();
        };
        transaction.limit_queries(deadline.saturating_duration_since(Instant::now()))?;
        let found = query()?;
        transaction.limit_queries(docent_source::WRITE_QUERY_TIME).map(|()| found)
    }
}
