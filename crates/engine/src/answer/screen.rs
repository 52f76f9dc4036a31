//! A screen: where you are, what is there, and the exact calls that lead on.

use std::fmt::Write;

use docent_model::names::Notes;
use docent_model::{Call, Json, ObjectId, Value};
use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};

use super::{Input, Record, Table};
use crate::catalog::Agent;

const MOST_STATE_WORDS: usize = 80;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Screen {
    pub path: String,
    pub title: String,
    pub ui_narrative: Narrative,
    pub forms: Vec<Form>,
    pub lists: Vec<Listing>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub metrics: Vec<Figure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record: Option<Record>,
    #[serde(skip)]
    pub setting: Setting,
}

/// What drawing a screen for a person takes, beside what a model is told.
#[derive(Default)]
pub struct Setting {
    pub description: String,
    /// The object whose records it shows, as the caller's role sees it.
    pub object: Option<ObjectId>,
    /// An index into that app's pages.
    pub page: Option<usize>,
    /// The id of the record that it is about.
    pub record: Option<String>,
    pub is_form: bool,
    /// The label of each action that cannot be done now, and why not.
    pub unavailable: Vec<(String, String)>,
    /// Those of its notes that are about how to word a call.
    for_models: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct Narrative {
    pub state: String,
    pub actions: Vec<Offer>,
    pub navigation: Vec<Link>,
    pub notes: Vec<String>,
}

/// Something that can be done now, with a call that starts it.
#[derive(Serialize)]
pub struct Offer {
    pub name: String,
    pub label: String,
    pub parameters: Vec<Input>,
    pub call: Call,
}

#[derive(Serialize)]
pub struct Link {
    pub label: String,
    pub call: Call,
}

#[derive(Serialize)]
pub struct Form {
    pub name: String,
    pub fields: Vec<Input>,
    /// The call to fill in. Sent with a `<placeholder>` left in it, it gives the form again.
    pub call: Call,
}

pub struct Listing {
    pub name: String,
    pub title: String,
    pub table: Table,
    /// What each row opens, where the rows are not an object's records.
    pub openers: Vec<Option<Call>>,
}

#[derive(Serialize)]
pub struct Figure {
    pub label: String,
    pub value: Value,
}

impl Serialize for Listing {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(None)?;
        map.serialize_entry("name", &self.name)?;
        self.table.add_to("records", &mut map)?;
        map.end()
    }
}

impl Screen {
    /// The state is `facts`, after as much of the description as fits.
    pub(crate) fn new(path: String, title: &str, description: &str, facts: &str) -> Self {
        let room = MOST_STATE_WORDS.saturating_sub(facts.split_whitespace().count());
        let mut words: Vec<&str> = description.split_whitespace().collect();
        if words.len() > room {
            words.truncate(room.saturating_sub(1));
            words.push("…");
        }
        let state = format!("{} {facts}", words.join(" ")).trim().to_owned();
        let ui_narrative = Narrative { state, ..Narrative::default() };
        let setting = Setting { description: description.to_owned(), ..Setting::default() };
        Self { path, title: title.to_owned(), ui_narrative, setting, ..Self::default() }
    }

    pub(crate) fn link(&mut self, label: impl Into<String>, call: Call) {
        let is_here =
            call.arguments.len() == 1 && call.arguments.get("path").and_then(Json::as_str) == Some(&self.path);
        if !is_here && !self.ui_narrative.navigation.iter().any(|link| link.call == call) {
            self.ui_narrative.navigation.push(Link { label: label.into(), call });
        }
    }

    pub(crate) fn note(&mut self, note: impl Into<String>) {
        self.ui_narrative.notes.push(note.into());
    }

    pub(crate) fn note_for_models(&mut self, note: String) {
        self.setting.for_models.push(note.clone());
        self.note(note);
    }

    pub fn notes_for_people(&self) -> impl Iterator<Item = &String> {
        self.ui_narrative.notes.iter().filter(|note| !self.setting.for_models.contains(note))
    }

    pub(crate) fn add_list(&mut self, name: &str, title: &str, table: Table) {
        self.lists.push(Listing { name: name.to_owned(), title: title.to_owned(), table, openers: Vec::new() });
    }

    pub(crate) fn add_figure(&mut self, label: &str, value: Value) {
        self.metrics.push(Figure { label: label.to_owned(), value });
    }

    pub(super) fn finish(&mut self, agent: &Agent, notes: &Notes) {
        let narrative = &mut self.ui_narrative;
        narrative.notes.splice(0..0, notes.iter().cloned());
        let offered = narrative.actions.iter_mut().map(|offer| &mut offer.call);
        let linked = narrative.navigation.iter_mut().map(|link| &mut link.call);
        offered
            .chain(linked)
            .chain(self.forms.iter_mut().map(|form| &mut form.call))
            .for_each(|call| _ = agent.phrase(call));
    }

    pub(crate) fn text(&self) -> String {
        let narrative = &self.ui_narrative;
        let mut text = format!("{} ({})\n{}", self.title, self.path, narrative.state);
        self.metrics.iter().for_each(|figure| _ = write!(text, "\n{}: {}", figure.label, figure.value));
        self.record.iter().for_each(|record| _ = write!(text, "\n{}", record.text()));
        self.lists.iter().for_each(|list| _ = write!(text, "\n{}", list.table.text(&list.title)));
        narrative.notes.iter().for_each(|note| _ = write!(text, "\nNote: {note}"));
        for form in &self.forms {
            _ = write!(text, "\nForm {}:", form.name);
            form.fields.iter().for_each(|field| _ = write!(text, "\n  {}", field.in_full()));
            if !narrative.actions.iter().any(|offer| offer.call == form.call) {
                _ = write!(text, "\n  Fill in: {}", form.call);
            }
        }
        if !narrative.actions.is_empty() {
            text.push_str("\nActions:");
        }
        for offer in &narrative.actions {
            _ = write!(text, "\n- {}", offer.label);
            if !offer.parameters.is_empty() && !self.forms.iter().any(|form| form.name == offer.name) {
                _ = write!(text, " ({})", offer.parameters.iter().map(Input::brief).collect::<Vec<_>>().join(", "));
            }
            _ = write!(text, ": {}", offer.call);
        }
        if !narrative.navigation.is_empty() {
            text.push_str("\nGo to:");
        }
        // After one whole call, a link that differs only in its path is printed as that path.
        let mut pattern = None;
        for Link { label, call } in &narrative.navigation {
            match call.arguments.get("path").and_then(Json::as_str).filter(|_| call.arguments.len() == 1) {
                Some(path) if pattern == Some(call.tool) => _ = write!(text, "\n- {label}: {path}"),
                path => {
                    pattern = pattern.or(path.map(|_| call.tool));
                    _ = write!(text, "\n- {label}: {call}");
                }
            }
        }
        text
    }
}
