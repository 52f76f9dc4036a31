//! An app with every name resolved: what a source shows and the engine works on.

mod field;

pub use field::{Derived, Field, IdFormat, MOST_FILE_BYTES, Numbering};
use jiff::tz::TimeZone;

use crate::definition::{Event, Matching, OnDelete};
use crate::expr::{Expr, Path};
use crate::names::{self, Named, Notes};
use crate::query::{Metric, Sort};
use crate::role::{Approval, Role};
use crate::routine::{Routine, Suggestion};
use crate::text::{quote, token};
use crate::{Error, Result, Row, Type, Value};

/// An index into [`App::objects`].
pub type ObjectId = usize;
/// An index into [`Object::fields`].
pub type FieldId = usize;
/// Every object's first field.
pub const ID: FieldId = 0;
const BUILT_IN_ROLES: usize = 3;

/// What an item is called, and what it says of itself.
#[derive(Clone, Debug, Default)]
pub struct About {
    pub name: String,
    pub title: String,
    pub description: String,
    pub aliases: Vec<String>,
}

#[derive(Debug)]
pub struct App {
    pub about: About,
    /// Differs for each definition. Zero is an app that does not exist.
    pub version: i64,
    pub zone: TimeZone,
    /// Functions that every script can call.
    pub functions: Option<Script>,
    pub modules: Vec<Module>,
    pub objects: Vec<Object>,
    pub actions: Vec<Action>,
    pub pages: Vec<Page>,
    /// The three that are built in, then its own.
    pub roles: Vec<Role>,
    /// Every formula and roll-up, each after those that it reads.
    pub derived: Vec<(ObjectId, FieldId)>,
    /// Its jobs, workflows and watchers. The app as a role sees it may have neither these nor the suggestions.
    pub routines: Vec<Routine>,
    pub suggestions: Vec<Suggestion>,
}

#[derive(Debug)]
pub struct Module {
    pub about: About,
    /// The one that it lies in, which comes before it.
    pub parent: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Object {
    pub id: ObjectId,
    pub about: About,
    /// The title of a list of these.
    pub plural: String,
    pub module: Option<usize>,
    /// `id`, the relations, then the properties.
    pub fields: Vec<Field>,
    pub label: FieldId,
    pub id_format: IdFormat,
    /// In an attached app, the table that it shows. The database then gives the ids, unless `needs_id`.
    pub table: Option<String>,
    pub needs_id: bool,
    /// Only the app's own scripts write these records.
    pub read_only: bool,
    /// The relation to the record that these are lines of.
    pub owner: Option<FieldId>,
    /// Every relation that points here.
    pub children: Vec<Children>,
    pub unique: Vec<Vec<FieldId>>,
    pub indexes: Vec<Vec<FieldId>>,
    /// What a screen lists, and in which order.
    pub columns: Vec<Path>,
    pub sort: Vec<Sort>,
    /// The choice that only transitions move.
    pub state: Option<FieldId>,
    pub validations: Vec<Rule>,
    pub locks: Vec<Lock>,
    pub hooks: Vec<Hook>,
    pub approvals: Vec<Approval>,
    pub actions: Vec<Action>,
    /// The formula fields, each after those that it reads.
    pub formulas: Vec<FieldId>,
    /// Other records' formulas that read a field of this object.
    pub watchers: Vec<Watcher>,
}

/// The records of `object` whose relation `link` points at a record.
#[derive(Debug)]
pub struct Children {
    pub name: String,
    pub object: ObjectId,
    pub link: FieldId,
    pub owned: bool,
    pub on_delete: OnDelete,
}

/// Records of `object` recompute their formulas when `field` changes on the record that `via` leads to.
#[derive(Debug)]
pub struct Watcher {
    pub field: FieldId,
    pub object: ObjectId,
    pub via: Path,
}

#[derive(Debug)]
pub struct Rule {
    pub check: Expr,
    pub reason: String,
}

/// While `when` holds, callers can neither delete the record nor change `fields` (all, where empty).
#[derive(Debug)]
pub struct Lock {
    pub when: Expr,
    pub reason: String,
    pub fields: Vec<String>,
}

#[derive(Debug)]
pub struct Hook {
    pub before: Vec<Event>,
    pub after: Vec<Event>,
    pub when: Option<Expr>,
    pub script: Script,
}

#[derive(Debug)]
pub struct Script {
    /// Where it stands in the definition, which also identifies it.
    pub place: String,
    pub source: String,
}

#[derive(Debug)]
pub struct Action {
    pub about: About,
    pub read_only: bool,
    /// Only the app's own scripts run it.
    pub internal: bool,
    pub parameters: Vec<Field>,
    /// The states that it may start from; any, where empty.
    pub from: Vec<String>,
    pub to: Option<String>,
    pub guards: Vec<Rule>,
    pub set: Vec<(FieldId, Expr)>,
    pub script: Option<Script>,
    /// The operation of an ERP that it runs.
    pub call: Option<String>,
    /// For an action of the app, the module on whose screen it is.
    pub module: Option<usize>,
    pub undo: Reversal,
}

/// How an action is undone.
#[derive(Clone, Debug, PartialEq)]
pub enum Reversal {
    /// Its records are put back as they were.
    Restore,
    /// It has effects outside Docent, which the action of this name makes up for.
    Compensate(String),
    None,
}

#[derive(Debug)]
pub struct Page {
    pub about: About,
    pub object: Option<ObjectId>,
    pub module: Option<usize>,
    /// It is nothing but the form of its first action.
    pub is_form: bool,
    /// The choice by which its first list is split into columns.
    pub board: Option<FieldId>,
    /// They narrow the first list.
    pub parameters: Vec<PageParameter>,
    pub lists: Vec<List>,
    pub figures: Vec<Figure>,
    pub actions: Vec<PageAction>,
}

#[derive(Debug)]
pub struct PageParameter {
    pub about: About,
    pub path: Path,
    pub matching: Matching,
}

#[derive(Debug)]
pub struct List {
    pub about: About,
    pub object: ObjectId,
    pub columns: Vec<Path>,
    pub filter: Option<Expr>,
    /// The filter as it was written, for the call that lists the same records in full.
    pub filter_text: Option<String>,
    pub sort: Vec<Sort>,
    pub limit: Option<usize>,
}

#[derive(Debug)]
pub struct Figure {
    pub label: String,
    pub object: ObjectId,
    pub metric: Metric,
    pub filter: Option<Expr>,
}

/// One of the page's object's operations, under a name and with parameters that suit the page.
#[derive(Debug)]
pub struct PageAction {
    pub about: About,
    pub runs: Operation,
    /// The parameter that names the record.
    pub id: String,
    /// The fields that a create or update takes; all, where empty.
    pub fields: Vec<FieldId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Write(Event),
    /// An index into [`Object::actions`].
    Action(usize),
}

macro_rules! named {
    ($($item:ty),*) => {$(
        impl std::ops::Deref for $item {
            type Target = About;

            fn deref(&self) -> &About {
                &self.about
            }
        }

        impl Named for $item {
            fn name(&self) -> &str {
                &self.about.name
            }

            fn aliases(&self) -> impl Iterator<Item = &str> {
                self.about.aliases.iter().chain([&self.about.title]).map(String::as_str)
            }
        }
    )*};
}

named!(App, Module, Object, Field, Action, Page, PageParameter, List, PageAction, Role, Routine, Suggestion);

/// What a name means inside an object.
#[derive(Clone, Copy)]
pub enum Member<'a> {
    Field(FieldId, &'a Field),
    Children(&'a Children),
}

impl Named for Member<'_> {
    fn name(&self) -> &str {
        match self {
            Member::Field(_, field) => &field.name,
            Member::Children(children) => &children.name,
        }
    }

    fn aliases(&self) -> impl Iterator<Item = &str> {
        let field = if let Member::Field(_, field) = self { Some(*field) } else { None };
        field.into_iter().flat_map(Field::aliases)
    }
}

impl App {
    /// What stands in for an app before it is created and after it is deleted.
    pub fn absent(name: &str) -> Self {
        let about = About { name: name.to_owned(), title: name.to_owned(), ..About::default() };
        let (modules, objects, actions, pages, derived, routines, suggestions) = Default::default();
        let (zone, roles) = (TimeZone::UTC, crate::compile::built_in_roles());
        Self {
            about,
            version: 0,
            zone,
            functions: None,
            modules,
            objects,
            actions,
            pages,
            roles,
            derived,
            routines,
            suggestions,
        }
    }

    pub fn built_in_roles(&self) -> &[Role] {
        &self.roles[..self.roles.len().min(BUILT_IN_ROLES)]
    }

    pub fn own_roles(&self) -> &[Role] {
        &self.roles[self.built_in_roles().len()..]
    }

    pub fn is_built_in_role(&self, name: &str) -> bool {
        self.built_in_roles().iter().any(|role| role.name == name)
    }

    pub fn role(&self, name: &str, notes: &mut Notes) -> Result<&Role> {
        names::pick("role", name, self.roles.iter(), notes).map_err(Error::or_not_found)
    }

    pub fn object(&self, name: &str, notes: &mut Notes) -> Result<&Object> {
        names::pick("object", name, self.objects.iter(), notes).map_err(Error::or_not_found)
    }

    /// A type as callers know it: a relation goes by the name of its object.
    pub fn type_name(&self, kind: &Type) -> &str {
        kind.target().map_or(kind.name(), |object| &self.objects[object].name)
    }

    /// Each script, with the object and the action that it belongs to.
    pub fn scripts(&self) -> impl Iterator<Item = (&Script, Option<&Object>, Option<&Action>)> {
        let hooks = self
            .objects
            .iter()
            .flat_map(|object| object.hooks.iter().map(move |hook| (&hook.script, Some(object), None)));
        let actions =
            self.objects.iter().flat_map(|object| object.actions.iter().map(move |action| (Some(object), action)));
        let actions = actions.chain(self.actions.iter().map(|action| (None, action)));
        self.functions
            .iter()
            .map(|functions| (functions, None, None))
            .chain(hooks)
            .chain(actions.filter_map(|(object, action)| Some((action.script.as_ref()?, object, Some(action)))))
    }
}

impl Object {
    pub fn members(&self) -> impl Iterator<Item = Member<'_>> + Clone {
        let fields = self.fields.iter().enumerate().map(|(id, field)| Member::Field(id, field));
        fields.chain(self.children.iter().map(Member::Children))
    }

    pub fn member(&self, name: &str, notes: &mut Notes) -> Result<Member<'_>> {
        match self.members().find(|member| member.name() == name) {
            Some(member) => Ok(member),
            None => names::pick(&format!("field of {}", self.name), name, self.members(), notes),
        }
    }

    pub fn field(&self, name: &str, notes: &mut Notes) -> Result<FieldId> {
        match self.member(name, notes)? {
            Member::Field(id, _) => Ok(id),
            Member::Children(children) => Err(Error::invalid(format!("{} is a list of records.", children.name))),
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = &Children> {
        self.children.iter().filter(|children| children.owned)
    }

    /// The three writes and then its actions, each with its name.
    pub fn operations(&self) -> impl Iterator<Item = (&str, Operation)> + Clone {
        let writes = Event::ALL.into_iter().map(|event| (event.name(), Operation::Write(event)));
        let actions = self.actions.iter().enumerate();
        writes.chain(actions.map(|(index, action)| (action.name.as_str(), Operation::Action(index))))
    }

    /// The fields that `search` looks at.
    pub fn searched(&self) -> impl Iterator<Item = FieldId> {
        let is_searched = |kind: &Type| kind.is_text() && !matches!(kind, Type::Relation(_));
        (0..self.fields.len()).filter(move |&field| is_searched(&self.fields[field].kind))
    }

    /// Whether a caller's data can set the field.
    pub fn is_writable(&self, field: FieldId) -> bool {
        field != ID
            && self.state != Some(field)
            && !self.fields[field].read_only
            && self.fields[field].derived.is_none()
    }

    /// The names and values of a record's fields, but for the derived ones.
    pub fn stored<'a>(&'a self, row: &'a [Value]) -> impl Iterator<Item = (&'a str, &'a Value)> {
        self.fields
            .iter()
            .zip(row)
            .filter(|(field, _)| field.derived.is_none())
            .map(|(field, value)| (&*field.name, value))
    }

    /// The title, for use inside a sentence.
    pub fn noun(&self) -> String {
        self.title.to_lowercase()
    }

    /// `3 orders`.
    pub fn counted(&self, count: u64) -> String {
        format!("{count} {}", if count == 1 { &self.title } else { &self.plural }.to_lowercase())
    }

    /// A record's id and label: `PROD-001 "Blue Widget"`.
    pub fn mention(&self, row: &Row) -> String {
        match &row[self.label] {
            label if self.label == ID || label.is_null() => token(row[ID].text()).into_owned(),
            label => format!("{} {}", token(row[ID].text()), quote(&label.to_string())),
        }
    }
}

impl Action {
    /// Whether `guard` can be judged only once the parameters are known.
    pub fn reads_parameters(&self, guard: &Rule) -> bool {
        guard
            .check
            .has(|part| matches!(part, Expr::Variable(name, _) if self.parameters.iter().any(|p| p.name == *name)))
    }

    pub fn guards_parameters(&self) -> bool {
        self.guards.iter().any(|guard| self.reads_parameters(guard))
    }
}
