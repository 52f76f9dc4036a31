//! Telling from iDempiere's own state whether a request has been carried out, when its answer was lost.

use docent_model::app::ID;
use docent_model::expr::Comparison;
use docent_model::text::bare;
use docent_model::{Code, Json, JsonMap, Result, Row, Value};
use docent_source::{Jobs, Outcome};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::NEW;
use crate::backend::{Record, Test};
use crate::mapping::{Bound, JOINT};
use crate::source::Exchange;

/// Among more new records than this, the one in question is not looked for.
const MOST_CANDIDATES: usize = 500;

/// It is stored with the change, so a later release must still read it.
#[derive(Clone, Serialize, Deserialize)]
pub enum Proof {
    Nothing,
    /// `above` is the highest id that its table had before.
    Created {
        birth: Birth,
        values: JsonMap,
        above: Option<i64>,
    },
    /// `status` is the one that a document action started from.
    Changed {
        birth: Birth,
        before: JsonMap,
        after: JsonMap,
        status: Option<String>,
    },
    Deleted {
        table: String,
        id: String,
    },
    Process {
        id: i64,
        above: Option<i64>,
    },
    /// One of a job's values, as it was before.
    Job {
        id: String,
        key: String,
        was: Json,
    },
    Attachment {
        path: String,
        name: String,
        is_there: bool,
    },
    Activity {
        id: i64,
    },
}

/// A record that a request writes, and the new ones inside it, each under the name that its answer has.
#[derive(Clone, Serialize, Deserialize)]
pub struct Birth {
    table: String,
    id: String,
    pub inside: Vec<(String, Birth)>,
}

impl Birth {
    pub fn of(bound: Bound, id: &str) -> Self {
        Self { table: bound.table.name.clone(), id: id.to_owned(), inside: Vec::new() }
    }
}

fn outcome(is_saved: bool) -> Outcome {
    if is_saved { Outcome::Saved } else { Outcome::NotSaved }
}

fn has(bound: Bound, row: &Row, values: &JsonMap) -> bool {
    values.iter().all(|(column, value)| {
        bound.value(row, column).to_json() == *value || value == "" && bound.value(row, column).is_null()
    })
}

impl Exchange {
    /// Notes what it takes to know a new row from the older ones.
    pub(super) fn take_bearings(&self, proof: &mut Proof) -> Result<()> {
        let (table, above) = match proof {
            Proof::Created { birth, above, .. } if birth.id.starts_with(NEW) => (birth.table.as_str(), above),
            Proof::Process { above, .. } => ("AD_PInstance", above),
            _ => return Ok(()),
        };
        *above = match self.of_table(table).and_then(|bound| self.rows(bound, Test::ALWAYS, true, 1)) {
            Ok(last) => last.first().map_or(Some(0), |row| row[ID].text().parse().ok()),
            Err(error) if matches!(error.code, Code::Forbidden | Code::NotFound) => None,
            Err(error) => return Err(error),
        };
        Ok(())
    }

    /// The rows that this account has added to a table since.
    fn added(&self, bound: Bound, above: i64, test: Test) -> Result<Vec<Row>> {
        let newer =
            Test::Compare(bound.table.key().unwrap_or_default().to_owned(), Comparison::Gt, Value::Integer(above));
        let own = bound
            .table
            .column("CreatedBy")
            .map(|_| self.session()?.login().map(|login| login.context.user))
            .transpose()?;
        let own = own.map(|user| Test::is("CreatedBy", Value::Integer(user)));
        self.rows(bound, Test::all([newer, test].into_iter().chain(own)), false, MOST_CANDIDATES)
    }

    /// A request is whole, so one proof tells for all. They must agree.
    pub(super) fn judge<'a>(&self, proofs: impl Iterator<Item = &'a Proof>) -> Result<Outcome> {
        let outcomes = proofs.map(|proof| self.prove(proof)).collect::<Result<Vec<_>>>()?;
        Ok(match [Outcome::Saved, Outcome::NotSaved].map(|one| outcomes.contains(&one)) {
            [true, false] => Outcome::Saved,
            [false, true] => Outcome::NotSaved,
            _ => Outcome::Unknown,
        })
    }

    fn prove(&self, proof: &Proof) -> Result<Outcome> {
        let record = |table: &str, id: &str| self.record(self.of_table(table)?.object.id, id);
        Ok(match proof {
            Proof::Created { birth, .. } if !birth.id.starts_with(NEW) => {
                outcome(record(&birth.table, &birth.id)?.is_some())
            }
            Proof::Created { birth, values, above: Some(above) } => {
                let bound = self.of_table(&birth.table)?;
                let added = self.added(bound, *above, Test::ALWAYS)?;
                match added.iter().filter(|row| has(bound, row, values)).collect::<Vec<_>>()[..] {
                    [row] => self.read_ids(birth, row[ID].text()).map(|()| Outcome::Saved)?,
                    // iDempiere may have tidied a value, so a row that differs could still be this one.
                    _ if added.is_empty() => Outcome::NotSaved,
                    _ => Outcome::Unknown,
                }
            }
            Proof::Changed { birth, before, after, status } => {
                let Some(row) = record(&birth.table, &birth.id)? else { return Ok(Outcome::Unknown) };
                let bound = self.of_table(&birth.table)?;
                match (status, has(bound, &row, before), has(bound, &row, after)) {
                    (Some(status), ..) => outcome(bound.value(&row, "DocStatus").text() != status),
                    (_, is_not, is_saved) if is_not != is_saved => outcome(is_saved),
                    _ => Outcome::Unknown,
                }
            }
            Proof::Deleted { table, id } => outcome(record(table, id)?.is_none()),
            Proof::Process { id, above: Some(above) } => {
                let bound = self.of_table("AD_PInstance")?;
                match &self.added(bound, *above, Test::is("AD_Process_ID", Value::Integer(*id)))?[..] {
                    [] => Outcome::NotSaved,
                    [run] if !bound.value(run, "IsProcessing").is_true() => {
                        outcome(*bound.value(run, "Result") == Value::Integer(1))
                    }
                    _ => Outcome::Unknown,
                }
            }
            Proof::Job { id, key, was } => outcome(Jobs::get(&**self, id)?.get(key).unwrap_or(&Json::Null) != was),
            Proof::Attachment { path, name, is_there } => {
                outcome(self.attachment_names(path)?.contains(name) == *is_there)
            }
            Proof::Activity { id } => outcome(self.activity(*id)?.is_none()),
            _ => Outcome::Unknown,
        })
    }

    /// Fetches the record in the shape of the answer that was lost.
    fn read_ids(&self, birth: &Birth, id: &str) -> Result<()> {
        let lines = birth.inside.iter().filter(|(name, inner)| *name == inner.table);
        let lines: IndexSet<String> = lines.map(|(name, _)| format!("{name}($orderby={name}_ID)")).collect();
        let expand = lines.into_iter().collect::<Vec<_>>().join(",");
        let record =
            self.session()?.get(&format!("/models/{}/{id}?$expand={expand}", birth.table.to_ascii_lowercase()))?;
        self.note_ids(birth, &record.into(), None);
        Ok(())
    }

    /// `parent` is the id that stood in for the record above, and its real one.
    pub(super) fn note_ids(&self, birth: &Birth, answer: &Record, parent: Option<(&str, &str)>) {
        let parts = birth
            .id
            .split(JOINT)
            .map(|part| parent.filter(|(stand_in, _)| *stand_in == part).map_or(part, |(_, real)| real));
        let given = answer.number("id").map(|id| id.to_string()).or_else(|| answer.get("uid").map(bare));
        let real = given
            .filter(|_| birth.id.starts_with(NEW) && !birth.id.contains(JOINT))
            .unwrap_or_else(|| parts.collect::<Vec<_>>().join(JOINT));
        for (index, (name, inner)) in birth.inside.iter().enumerate() {
            let place = birth.inside[..index].iter().filter(|(earlier, _)| earlier == name).count();
            let part = answer.get(name).and_then(|part| part.as_array().map_or(Some(part), |lines| lines.get(place)));
            self.note_ids(inner, &part.cloned().unwrap_or_default().into(), Some((&birth.id, &real)));
        }
        let object = self.of_table(&birth.table).ok().filter(|_| real != birth.id);
        self.aftermath.lock().ids.extend(object.map(|bound| (bound.object.id, birth.id.clone(), real)));
    }
}
