//! Screens that a system draws itself. Its source says what is on them, and the engine words and bounds that.
//!
//! Paths lie below the app, and have no slash at either end. Any text here may be record data.

use std::collections::HashSet;
use std::sync::Arc;

use docent_model::names::{Named, Notes};
use docent_model::{Json, JsonMap, Result, Type};

pub trait Site {
    /// The screens and actions that are known without asking the system.
    fn signposts(&self) -> Vec<Signpost>;

    /// The first screens.
    fn entrances(&self) -> Result<Vec<Way>>;

    /// Reads a path. Parameters that the screen knows under another spelling are renamed.
    fn locate(&self, segments: &[&str], parameters: &mut JsonMap, notes: &mut Notes) -> Result<Address>;

    /// `view` narrows and pages the screen's lists.
    fn sheet(&self, address: &Address, view: &JsonMap, notes: &mut Notes) -> Result<Sheet>;

    /// What a slot with a `lookup` offers for those words, given the form's other values.
    fn look_up(&self, slot: &Slot, words: &str, values: &JsonMap) -> Result<Vec<Choice>>;
}

#[derive(Clone, Default)]
pub struct Signpost {
    pub path: String,
    pub action: Option<String>,
    pub title: String,
    /// What else it is about: the screens above it, its fields, its records.
    pub words: String,
    /// The parameters without which it shows nothing.
    pub needs: Vec<String>,
    /// It is a second way to things that a screen does better.
    pub is_minor: bool,
    pub is_for_admins: bool,
}

#[derive(Clone, Default)]
pub struct Address {
    pub path: String,
    /// The same screen, in the source's own terms.
    pub place: String,
    /// The last segment, where that is no screen.
    pub action: Option<String>,
    /// Those of the parameters that say which record the screen is about.
    pub subject: JsonMap,
    /// It administers the system itself.
    pub is_for_admins: bool,
}

/// One screen, as it stands for one account.
#[derive(Clone, Default)]
pub struct Sheet {
    pub path: String,
    pub title: String,
    pub description: String,
    pub subject: JsonMap,
    pub view: JsonMap,
    /// Where it cannot be shown for want of parameters, those of them that are known.
    pub needs: Option<Vec<String>>,
    /// What `view` takes. Those with a value are in force.
    pub filters: Vec<Slot>,
    pub facts: JsonMap,
    pub grids: Vec<Grid>,
    pub deeds: Vec<Deed>,
    /// The most useful first.
    pub ways: Vec<Way>,
    /// Docent's own wording, in which the system's text is quoted.
    pub notes: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Grid {
    pub name: String,
    pub lines: Vec<Line>,
    pub offset: u64,
    pub total: Option<u64>,
    /// What to add to the view for the lines after these.
    pub next: Option<JsonMap>,
    /// It is shown only when it is asked for.
    pub is_aside: bool,
}

#[derive(Clone, Default)]
pub struct Line {
    pub cells: JsonMap,
    pub way: Option<Way>,
}

#[derive(Clone, Default)]
pub struct Way {
    pub label: String,
    /// Its label is a menu's, and so no record's.
    pub is_menu: bool,
    pub is_for_admins: bool,
    pub path: String,
    pub parameters: JsonMap,
}

/// One of a screen's actions.
#[derive(Clone, Default)]
pub struct Deed {
    pub name: String,
    pub aliases: Vec<String>,
    pub label: String,
    /// What the screen says beside it, or asks before it.
    pub remark: String,
    /// Its slots hold a record's present values, and not defaults.
    pub is_edit: bool,
    /// One for each row or part to which it can be done, and at least one.
    pub cases: Vec<Case>,
}

#[derive(Clone, Default)]
pub struct Case {
    pub slots: Vec<Slot>,
    /// What the screen itself sends. A caller can choose a case by these, but not change them.
    pub fixed: JsonMap,
    /// By which a person would tell it from the others.
    pub shown: JsonMap,
    /// How it is sent, in the source's own terms.
    pub route: Json,
}

#[derive(Clone)]
pub struct Slot {
    pub name: String,
    pub label: String,
    pub kind: Type,
    pub is_required: bool,
    pub is_list: bool,
    /// The operation takes it, though its form has no such field.
    pub is_extra: bool,
    pub value: Json,
    /// All that it takes, unless it has a `lookup` too.
    pub choices: Vec<Choice>,
    pub lookup: Option<Json>,
}

#[derive(Clone)]
pub struct Choice {
    pub value: String,
    pub label: String,
}

/// An action with checked values, on the sheet that offered it.
#[derive(Clone)]
pub struct Submission {
    pub sheet: Arc<Sheet>,
    pub deed: usize,
    pub case: usize,
    /// Only those that were given, by their slots' names.
    pub values: JsonMap,
}

impl Sheet {
    /// It has lists, and each is empty.
    pub fn has_no_rows(&self) -> bool {
        let mut grids = self.grids.iter().filter(|grid| !grid.is_aside).peekable();
        grids.peek().is_some() && grids.all(|grid| grid.lines.is_empty())
    }
}

impl Submission {
    pub fn deed(&self) -> &Deed {
        &self.sheet.deeds[self.deed]
    }

    pub fn case(&self) -> &Case {
        &self.deed().cases[self.case]
    }
}

impl Deed {
    /// As few fixed values as tell its cases apart, ids before others.
    pub fn keys(&self) -> Vec<&str> {
        let kinds = |names: &[&str]| {
            let values = |case: &Case| names.iter().map(|name| case.fixed.get(*name).map(Json::to_string)).collect();
            self.cases.iter().map(values).collect::<HashSet<Vec<_>>>().len()
        };
        let mut names: Vec<&str> =
            self.cases.iter().take(1).flat_map(|case| case.fixed.keys()).map(|name| &**name).collect();
        names.sort_by_cached_key(|name| (!name.ends_with("Id"), std::cmp::Reverse(kinds(&[name]))));
        let mut keys = Vec::new();
        for name in names {
            if kinds(&[&keys[..], &[name]].concat()) > kinds(&keys) {
                keys.push(name);
            }
        }
        keys
    }
}

impl Slot {
    pub fn new(name: &str, kind: Type) -> Self {
        let (label, is_required, is_list, is_extra, value, choices, lookup) = Default::default();
        Self { name: name.to_owned(), label, kind, is_required, is_list, is_extra, value, choices, lookup }
    }

    pub fn has_value(&self) -> bool {
        !(self.value.is_null() || self.value == "" || self.value.as_array().is_some_and(Vec::is_empty))
    }

    /// It must be given, since it has nothing to fall back on.
    pub fn is_needed(&self) -> bool {
        self.is_required && !self.has_value()
    }
}

impl Named for Slot {
    fn name(&self) -> &str {
        &self.name
    }

    fn aliases(&self) -> impl Iterator<Item = &str> {
        [self.label.as_str()].into_iter().chain(self.name.strip_suffix("Id"))
    }
}

impl Named for Deed {
    fn name(&self) -> &str {
        &self.name
    }

    fn aliases(&self) -> impl Iterator<Item = &str> {
        self.aliases.iter().chain([&self.label]).map(String::as_str)
    }
}

impl Named for Choice {
    fn name(&self) -> &str {
        &self.value
    }

    fn aliases(&self) -> impl Iterator<Item = &str> {
        [self.label.as_str()].into_iter()
    }
}
