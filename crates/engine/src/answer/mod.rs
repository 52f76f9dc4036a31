//! What a tool gives back. Each answer is one value that renders as JSON and as text, so the two cannot disagree.

mod input;
mod receipt;
mod screen;
mod table;

use std::fmt::Write;

use docent_model::names::Notes;
use docent_model::text::json_line;
use docent_model::{Call, Json, Object, Type, Value};
pub use input::{Control, Input};
pub use receipt::{Difference, Receipt};
pub use screen::{Form, Link, Listing, Offer, Screen};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::json;
pub use table::{Record, Table};

use crate::catalog::Agent;

/// How much of an action's output the text shows.
const MOST_OUTPUT: usize = 20_000;

pub enum Answer {
    List(List),
    Record(Record, Guidance),
    Screen(Box<Screen>),
    Change(Box<Receipt>),
    Document { json: Json, text: String, guidance: Guidance },
    Findings(Findings),
}

/// A document that ends in a list of things found, each with the call that shows its records.
pub struct Findings {
    json: Json,
    text: String,
    key: &'static str,
    leads: Vec<Lead>,
    guidance: Guidance,
}

#[derive(serde::Serialize)]
pub(crate) struct Lead {
    pub label: String,
    pub filter: String,
    pub count: u64,
    pub call: Call,
}

pub struct List {
    title: String,
    /// What its rows stand under in JSON.
    key: &'static str,
    table: Table,
    guidance: Guidance,
}

/// What ends an answer: how its call was read, and a call that leads on.
pub struct Guidance {
    notes: Notes,
    label: &'static str,
    call: Call,
}

impl Guidance {
    fn new((label, call): (&'static str, Call)) -> Self {
        Self { notes: Notes::default(), label, call }
    }

    fn end(&self, mut text: String) -> String {
        self.notes.iter().for_each(|note| _ = write!(text, "\n{note}"));
        _ = write!(text, "\n{}: {}", self.label, self.call);
        text
    }

    fn end_map<M: SerializeMap>(&self, mut map: M) -> Result<M::Ok, M::Error> {
        if !self.notes.is_empty() {
            map.serialize_entry("notes", &self.notes)?;
        }
        map.serialize_entry("calls", &[&self.call])?;
        map.end()
    }
}

impl List {
    pub fn title(&self) -> &str {
        &self.title
    }

    pub fn into_table(self) -> Table {
        self.table
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    pub(crate) fn new(object: &Object, table: Table, call: (&'static str, Call)) -> Self {
        Self::titled(&object.plural, table, call)
    }

    pub(crate) fn titled(title: &str, table: Table, call: (&'static str, Call)) -> Self {
        Self { title: title.to_owned(), key: "records", table, guidance: Guidance::new(call) }
    }

    /// A list of something other than records.
    pub(crate) fn keyed(key: &'static str, table: Table, call: (&'static str, Call)) -> Self {
        Self { title: heck::ToTitleCase::to_title_case(key), key, table, guidance: Guidance::new(call) }
    }
}

impl Answer {
    pub(crate) fn record(record: Record, open: Call) -> Self {
        Answer::Record(record, Guidance::new(("Actions", open)))
    }

    pub(crate) fn document(json: Json, text: String, call: Call) -> Self {
        Answer::Document { json, text, guidance: Guidance::new(("Next", call)) }
    }

    pub(crate) fn findings(json: Json, text: String, (key, leads): (&'static str, Vec<Lead>), call: Call) -> Self {
        Answer::Findings(Findings { json, text, key, leads, guidance: Guidance::new(("Next", call)) })
    }

    pub(crate) fn definition(definition: Json, call: Call) -> Self {
        Self::document(json!({"definition": definition}), json_line(&definition), call)
    }

    /// What a read-only action returned.
    pub(crate) fn output(title: &str, output: Json, call: Call) -> Self {
        let text = format!("{title}: {}", show_output(&output));
        Self::document(json!({"output": output}), text, call)
    }

    /// Adds the call's notes, and words each printed call for the caller's agent.
    pub(crate) fn finish(&mut self, agent: &Agent, notes: Notes) {
        match self {
            Answer::List(List { guidance, .. }) | Answer::Record(_, guidance) | Answer::Document { guidance, .. } => {
                if !agent.phrase(&mut guidance.call) {
                    guidance.label = "Next";
                }
                guidance.notes = notes;
            }
            Answer::Findings(Findings { leads, guidance, .. }) => {
                leads
                    .iter_mut()
                    .map(|lead| &mut lead.call)
                    .chain([&mut guidance.call])
                    .for_each(|c| _ = agent.phrase(c));
                guidance.notes = notes;
            }
            Answer::Screen(screen) => screen.finish(agent, &notes),
            Answer::Change(receipt) => receipt.finish(agent, notes),
        }
    }

    pub fn text(&self) -> String {
        match self {
            Answer::List(list) => list.guidance.end(list.table.text(&list.title)),
            Answer::Record(record, guidance) => guidance.end(record.text()),
            Answer::Screen(screen) => screen.text(),
            Answer::Change(receipt) => receipt.text(),
            Answer::Document { text, guidance, .. } => guidance.end(text.clone()),
            Answer::Findings(Findings { text, leads, guidance, .. }) => {
                let lines = leads.iter().map(|lead| format!("\n- {} ({}): {}", lead.label, lead.count, lead.call));
                guidance.end([text.clone()].into_iter().chain(lines).collect())
            }
        }
    }
}

impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Answer::List(list) => {
                let mut map = out.serialize_map(None)?;
                list.table.add_to(list.key, &mut map)?;
                list.guidance.end_map(map)
            }
            Answer::Record(record, guidance) => {
                let mut map = out.serialize_map(None)?;
                map.serialize_entry("record", record)?;
                guidance.end_map(map)
            }
            Answer::Screen(screen) => screen.serialize(out),
            Answer::Change(receipt) => receipt.serialize(out),
            Answer::Document { json, guidance, .. } | Answer::Findings(Findings { json, guidance, .. }) => {
                let mut map = out.serialize_map(None)?;
                json.as_object().into_iter().flatten().try_for_each(|(key, value)| map.serialize_entry(key, value))?;
                if let Answer::Findings(findings) = self {
                    map.serialize_entry(findings.key, &findings.leads)?;
                }
                guidance.end_map(map)
            }
        }
    }
}

fn show_output(output: &Json) -> String {
    match json_line(output) {
        line if line.len() <= MOST_OUTPUT => line,
        line => Value::Text(line).show(&Type::Text, MOST_OUTPUT),
    }
}
