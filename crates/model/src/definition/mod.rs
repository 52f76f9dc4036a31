//! An app definition as it is written, in JSON or YAML. `docs/apps.md` describes each key.

mod read;

use indexmap::IndexMap;
use read::Read;

use crate::{Error, Json, Problems, Result};

impl App {
    /// Reads as much of the document as can be read, and leaves it in its proper form.
    pub fn read(document: &mut Json, problems: &mut Problems) -> Self {
        Read::read(document, "", problems)
    }
}

impl Event {
    pub const ALL: [Self; 3] = [Self::Create, Self::Update, Self::Delete];
}

/// Reads a JSON or YAML document.
pub fn parse_document(text: &str) -> Result<Json> {
    let text = text.trim_start_matches('\u{feff}');
    // YAML would read JSON too, but only JSON's reader keeps every digit of a number.
    if let Ok(json) = serde_json::from_str(text) {
        return Ok(json);
    }
    let options =
        serde_saphyr::options! { strict_booleans: true, with_snippet: false, leading_zero_numbers_as_strings: true };
    let json = serde_saphyr::from_str_with_options(text, options)
        .map_err(|error| Error::invalid(format!("The definition is neither JSON nor YAML: {error}")))?;
    match inexact_number(&json) {
        Some(number) => Err(Error::invalid(format!("YAML cannot keep every digit near {number}. Put it in quotes."))),
        None => Ok(json),
    }
}

/// A number with more digits than a float is sure to have kept.
fn inexact_number(json: &Json) -> Option<&Json> {
    match json {
        Json::Array(items) => items.iter().find_map(inexact_number),
        Json::Object(map) => map.values().find_map(inexact_number),
        Json::Number(number) if number.is_f64() => {
            let digits = number.as_str().split('e').next()?.replace(['-', '.'], "");
            (digits.trim_matches('0').len() > 15).then_some(json)
        }
        _ => None,
    }
}

macro_rules! written {
    ($(pub struct $name:ident { $(pub $field:ident: $type:ty,)* })*) => {$(
        #[derive(Clone, Debug, Default)]
        pub struct $name { $(pub $field: $type,)* }

        impl Read for $name {
            const IS_NAMED: bool = matches!([$(stringify!($field)),*][0].as_bytes(), b"name");

            fn read(json: &mut Json, place: &str, problems: &mut Problems) -> Self {
                let mut this = Self::default();
                read::keys(&[$(stringify!($field)),*], json, place, problems, |field, value, place, problems| match field {
                    $(stringify!($field) => this.$field = Read::read(value, place, problems),)*
                    _ => {}
                });
                this
            }
        }
    )*};
}

macro_rules! words {
    ($($(#[$doc:meta])* pub enum $name:ident { $($(#[$note:meta])* $variant:ident $word:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        pub enum $name { $($(#[$note])* #[serde(rename = $word)] $variant,)* }

        impl $name {
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }
        }

        impl Read for $name {
            fn read(json: &mut Json, place: &str, problems: &mut Problems) -> Self {
                read::word(&[$(($word, Self::$variant),)*], json, place, problems)
            }
        }
    )*};
}

// It uses the macros above.
mod automation;
pub use automation::{Budget, Policy, Routine, Step, Suggestion};

written! {
    pub struct App {
        pub name: String,
        pub title: Option<String>,
        pub description: String,
        pub time_zone: Option<String>,
        pub functions: Option<String>,
        pub modules: Vec<Module>,
        pub objects: Vec<Object>,
        pub actions: Vec<Action>,
        pub pages: Vec<Page>,
        pub roles: Vec<Role>,
        pub jobs: Vec<Routine>,
        pub workflows: Vec<Routine>,
        pub watchers: Vec<Routine>,
        pub suggestions: Vec<Suggestion>,
        pub seed: IndexMap<String, Vec<Json>>,
    }

    pub struct Module {
        pub name: String,
        pub renamed_from: Option<String>,
        pub title: Option<String>,
        pub description: String,
        pub module: Option<String>,
    }

    pub struct Object {
        pub name: String,
        pub renamed_from: Option<String>,
        pub title: Option<String>,
        pub plural: Option<String>,
        pub description: String,
        pub aliases: Vec<String>,
        pub module: Option<String>,
        pub label: Option<String>,
        pub table: Option<String>,
        pub id_format: Option<String>,
        pub read_only: bool,
        pub properties: Vec<Property>,
        pub relations: Vec<Relation>,
        pub unique: Vec<Vec<String>>,
        pub indexes: Vec<Vec<String>>,
        pub columns: Vec<String>,
        pub sort: Vec<String>,
        pub state: Option<String>,
        pub validations: Vec<Rule>,
        pub locks: Vec<Lock>,
        pub hooks: Vec<Hook>,
        pub approvals: Vec<Approval>,
        pub actions: Vec<Action>,
    }

    pub struct Property {
        pub name: String,
        pub renamed_from: Option<String>,
        pub r#type: Option<String>,
        pub column: Option<String>,
        pub title: Option<String>,
        pub description: String,
        pub aliases: Vec<String>,
        pub required: bool,
        pub unique: bool,
        pub index: bool,
        pub read_only: bool,
        pub list: bool,
        pub scale: Option<u32>,
        pub choices: Vec<String>,
        pub min: Json,
        pub max: Json,
        pub max_length: Option<u32>,
        pub default: Json,
        pub default_from: Option<String>,
        pub formula: Option<String>,
        pub rollup: Option<String>,
        pub filter: Option<String>,
        pub number_format: Option<String>,
        pub number_when: Option<String>,
        pub max_size: Option<u32>,
        pub migrate: Migrate,
    }

    pub struct Relation {
        pub name: String,
        pub renamed_from: Option<String>,
        pub to: String,
        pub column: Option<String>,
        pub title: Option<String>,
        pub description: String,
        pub aliases: Vec<String>,
        pub inverse: Option<String>,
        pub owner: bool,
        pub required: bool,
        pub unique: bool,
        pub read_only: bool,
        pub on_delete: Option<OnDelete>,
        pub default: Json,
        pub default_from: Option<String>,
        pub many: bool,
        pub migrate: Migrate,
    }

    pub struct Migrate {
        pub map: IndexMap<String, Json>,
        pub convert: bool,
        pub fill: Json,
        pub clear: bool,
    }

    pub struct Rule {
        pub check: String,
        pub reason: String,
    }

    pub struct Lock {
        pub when: String,
        pub reason: String,
        pub fields: Vec<String>,
    }

    pub struct Hook {
        pub before: Vec<Event>,
        pub after: Vec<Event>,
        pub when: Option<String>,
        pub script: String,
    }

    pub struct Action {
        pub name: String,
        pub renamed_from: Option<String>,
        pub label: Option<String>,
        pub description: String,
        pub aliases: Vec<String>,
        pub read_only: bool,
        pub internal: bool,
        pub parameters: Vec<Property>,
        pub from: Vec<String>,
        pub to: Option<String>,
        pub guards: Vec<Rule>,
        pub set: IndexMap<String, String>,
        pub script: Option<String>,
        pub call: Option<String>,
        pub module: Option<String>,
        pub undo: Option<String>,
    }

    pub struct Approval {
        pub when: Option<String>,
        pub on: Vec<String>,
        pub role: Option<String>,
        pub reason: String,
    }

    pub struct Role {
        pub name: String,
        pub renamed_from: Option<String>,
        pub title: Option<String>,
        pub description: String,
        pub permissions: Vec<Permission>,
    }

    pub struct Permission {
        pub object: String,
        pub renamed_from: Option<String>,
        pub operations: Vec<Right>,
        pub actions: Vec<String>,
        pub rows: Option<String>,
        pub hidden: Vec<String>,
        pub read_only: Vec<String>,
        pub shown: Vec<String>,
    }

    pub struct Page {
        pub name: String,
        pub renamed_from: Option<String>,
        pub title: Option<String>,
        pub description: String,
        pub aliases: Vec<String>,
        pub object: Option<String>,
        pub module: Option<String>,
        pub r#type: Layout,
        pub fields: Vec<String>,
        pub filter: Option<String>,
        pub sort: Vec<String>,
        pub limit: Option<u32>,
        pub group_by: Option<String>,
        pub parameters: Vec<PageParameter>,
        pub lists: Vec<List>,
        pub metrics: Vec<Metric>,
        pub actions: Vec<PageAction>,
    }

    pub struct PageParameter {
        pub name: String,
        pub aliases: Vec<String>,
        pub field: Option<String>,
        pub r#match: Option<Matching>,
    }

    pub struct List {
        pub name: String,
        pub title: Option<String>,
        pub object: Option<String>,
        pub fields: Vec<String>,
        pub filter: Option<String>,
        pub sort: Vec<String>,
        pub limit: Option<u32>,
    }

    pub struct Metric {
        pub label: String,
        pub object: Option<String>,
        pub value: String,
        pub filter: Option<String>,
    }

    pub struct PageAction {
        pub name: String,
        pub label: Option<String>,
        pub run: Option<String>,
        pub id: Option<String>,
        pub fields: Vec<String>,
    }
}

words! {
    pub enum OnDelete {
        #[default]
        Restrict "restrict",
        Cascade "cascade",
        Clear "clear",
    }

    pub enum Event {
        #[default]
        Create "create",
        Update "update",
        Delete "delete",
    }

    pub enum Right {
        #[default]
        Read "read",
        Create "create",
        Update "update",
        Delete "delete",
    }

    /// How a page's parameter narrows its list.
    pub enum Matching {
        #[default]
        Equals "equals",
        /// The field holds every word given, anywhere.
        Contains "contains",
        AtLeast "atLeast",
        AtMost "atMost",
        /// As `search` in `list_records`.
        Search "search",
    }

    pub enum Layout {
        #[default]
        List "list",
        Form "form",
        Board "board",
        Dashboard "dashboard",
    }
}
