//! What Docent keeps of iDempiere's dictionary. Nothing that may be a secret is in it, so no definition can reach one.

mod columns;
mod secrets;
mod survey;

use std::collections::BTreeMap;

use docent_model::text::fold;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct Dictionary {
    pub tenant: i64,
    pub has_server: bool,
    /// By TableName.
    pub tables: IndexMap<String, Table>,
    /// Each list's codes and their names.
    pub lists: BTreeMap<i64, IndexMap<String, String>>,
    pub windows: IndexMap<i64, Window>,
    pub processes: IndexMap<i64, Process>,
    pub menu: Vec<Entry>,
    /// How many secret tables and columns were left out, in words.
    #[serde(skip)]
    pub left_out: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Wording {
    pub title: String,
    pub help: String,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Table {
    pub name: String,
    pub wording: Wording,
    pub is_view: bool,
    pub is_deletable: bool,
    pub is_document: bool,
    /// The one that it is usually edited in.
    pub window: Option<i64>,
    /// A view has none.
    pub keys: Vec<String>,
    /// Those on its tab come first, in the tab's order.
    pub columns: Vec<Column>,
    /// The processes behind its buttons.
    pub buttons: Vec<i64>,
}

/// A table's column, or a process's parameter.
#[derive(Clone, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    pub wording: Wording,
    pub kind: Kind,
    pub marks: u16,
    pub default: String,
}

#[derive(Clone, Copy)]
pub enum Mark {
    Key,
    Parent,
    Mandatory,
    Updatable,
    AlwaysUpdatable,
    Identifier,
    /// Computed by SQL, so it can be neither tested nor written.
    Virtual,
    Displayed,
    /// iDempiere alone fills it.
    ReadOnly,
    /// A person searches for its value, so nothing can guess it.
    Searched,
    /// A parameter with two ends.
    Range,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    /// With its most letters, or zero.
    Text(u32),
    Uuid,
    Integer,
    Number,
    Flag,
    Date,
    Instant,
    List(i64),
    /// `shows` is the column that the server gives as the `identifier`, where that is one column.
    Link {
        table: String,
        key: String,
        shows: Option<String>,
    },
    /// Shown as the server gives it.
    Other,
}

#[derive(Serialize, Deserialize)]
pub struct Window {
    pub wording: Wording,
    pub tabs: Vec<Tab>,
}

#[derive(Serialize, Deserialize)]
pub struct Tab {
    pub title: String,
    pub table: String,
    /// The table of the tab above, and the column that leads to it.
    pub parent: Option<(String, String)>,
    /// Where the tab above is among the window's.
    pub above: Option<usize>,
    /// SQL, which is read but never run.
    pub clause: String,
    pub is_read_only: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Process {
    /// Its search key.
    pub value: String,
    pub wording: Wording,
    pub is_report: bool,
    /// A report that runs no code of its own.
    pub only_reads: bool,
    pub parameters: Vec<Column>,
}

#[derive(Serialize, Deserialize)]
pub enum Entry {
    Folder(Wording, Vec<Entry>),
    Window(i64),
    Process(i64),
}

impl Wording {
    /// The help, for a screen that goes on after it.
    pub fn sentence(&self) -> String {
        if self.help.is_empty() { String::new() } else { format!("{}.", self.help.trim_end_matches('.')) }
    }
}

impl Column {
    pub fn is(&self, mark: Mark) -> bool {
        self.marks & 1 << mark as u16 != 0
    }

    fn mark(&mut self, mark: Mark, holds: bool) {
        self.marks |= u16::from(holds) << mark as u16;
    }

    pub fn holds_numbers(&self) -> bool {
        match &self.kind {
            Kind::Link { key, .. } => key.ends_with("_ID"),
            kind => matches!(kind, Kind::Integer | Kind::Number),
        }
    }

    pub fn links_to(&self, other: &str) -> bool {
        matches!(&self.kind, Kind::Link { table, .. } if table == other)
    }
}

impl Table {
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// The key, where that is one column.
    pub fn key(&self) -> Option<&str> {
        if let [key] = &self.keys[..] { Some(key) } else { None }
    }
}

impl Dictionary {
    /// The table whose records a column's values are the ids of.
    pub fn target(&self, column: &Column) -> Option<&Table> {
        let Kind::Link { table, key, .. } = &column.kind else { return None };
        self.tables.get(table).filter(|table| table.key() == Some(key))
    }
}

/// How the plugin addresses a window, a tab or a process.
pub fn slug(name: &str) -> String {
    let name = fold(name);
    let parts = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("-")
}
