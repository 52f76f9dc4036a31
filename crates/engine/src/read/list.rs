//! Planning and running a list, for `list_records` and for every screen that shows one.

use docent_model::expr::{Expr, Path, Scope};
use docent_model::names::Notes;
use docent_model::query::{Columns, Select, Selection, Sort};
use docent_model::text::{quote, words};
use docent_model::{Error, Object, Problems, Result};

use super::Desk;
use crate::access::Access;
use crate::answer::Table;
use crate::catalog::Arguments;

const DEFAULT_LIMIT: usize = 20;
const MOST_COLUMNS: usize = 500;
const MOST_SORT_KEYS: usize = 8;
const MOST_SEARCH_WORDS: usize = 32;

pub struct ListPlan<'a> {
    pub object: &'a Object,
    pub columns: Vec<Path>,
    pub sort: Vec<Sort>,
    /// All of them must hold. Their variables are filled in when the plan runs.
    pub conditions: Vec<Expr>,
    /// As it was typed.
    pub search: String,
    pub limit: usize,
    pub cursor: Option<String>,
    pub count: bool,
}

impl<'a> ListPlan<'a> {
    pub fn new(object: &'a Object, columns: Vec<Path>, sort: Vec<Sort>) -> Self {
        Self {
            object,
            columns,
            sort,
            conditions: Vec::new(),
            search: String::new(),
            limit: DEFAULT_LIMIT,
            cursor: None,
            count: false,
        }
    }

    /// Applies the arguments in [`crate::tools::records::QUERY`].
    pub fn with(mut self, access: &Access, arguments: &Arguments, notes: &mut Notes) -> Result<Self> {
        let (app, object) = (access.app(), self.object);
        let mut problems = Problems::default();
        if let Some(filter) = arguments.text("filter") {
            self.conditions.extend(problems.keep("filter", Scope::of(app, object).condition(filter, notes)));
        }
        if let Some(search) = arguments.text("search") {
            problems.keep("search", self.search_for(search));
        }
        for (name, most) in [("fields", MOST_COLUMNS), ("sort", MOST_SORT_KEYS)] {
            if arguments.list(name).len() > most {
                return Err(Error::invalid(format!("At most {most} are allowed.")).at(name));
            }
        }
        if !arguments.list("sort").is_empty() {
            let key = |name| problems.keep("sort", Sort::parse(app, object, name, notes));
            self.sort = arguments.texts("sort").filter_map(key).collect();
        }
        if !arguments.list("fields").is_empty() {
            self.columns.clear();
        }
        for name in arguments.texts("fields") {
            let paths = match name {
                "*" => (0..object.fields.len()).map(|field| Path::to(object, field)).collect(),
                _ => Vec::from_iter(problems.keep("fields", Path::parse(app, object, name, notes))),
            };
            paths.into_iter().for_each(|path| self.show(path));
        }
        let most = access.identity.limits.most_rows();
        match arguments.integer("limit").map(usize::try_from) {
            Some(Ok(limit)) if (1..=most).contains(&limit) => self.limit = limit,
            Some(_) => problems.add("limit", format!("A limit is between 1 and {most}. Follow next for more.")),
            None => {}
        }
        self.cursor = arguments.text("cursor").map(str::to_owned);
        self.count |= arguments.boolean("count") == Some(true);
        problems.finish(Ok(self))
    }

    pub fn show(&mut self, column: Path) {
        if !self.columns.contains(&column) {
            self.columns.push(column);
        }
    }

    pub fn search_for(&mut self, text: &str) -> Result<()> {
        let words = words(text);
        if !(1..=MOST_SEARCH_WORDS).contains(&words.len()) {
            let rule = format!("A search takes 1 to {MOST_SEARCH_WORDS} words of letters or digits");
            return Err(Error::invalid(format!("{rule}, and {} has {}.", quote(text), words.len())));
        }
        self.search.extend([text, " "]);
        Ok(())
    }

    pub fn selection(&self, desk: &Desk, notes: &mut Notes) -> Result<Selection> {
        let mut records = Selection {
            search: words(&self.search),
            spelling: self.search.clone(),
            ..Selection::new(self.object, None)
        };
        for condition in &self.conditions {
            let mut condition = condition.filled(&desk.subject(None))?;
            desk.resolve_labels(&mut condition, notes)?;
            records = records.and(condition);
        }
        Ok(records)
    }

    pub fn run(&self, desk: &Desk, notes: &mut Notes) -> Result<Table> {
        let (columns, sort, cursor) = (Columns::These(self.columns.clone()), self.sort.clone(), self.cursor.clone());
        let limit = self.limit.min(desk.access.identity.limits.most_rows());
        let select = Select { from: self.selection(desk, notes)?, columns, sort, limit, cursor };
        let page = desk.select(&select)?;
        let is_whole = select.cursor.is_none() && page.next.is_none();
        if is_whole && page.rows.is_empty() {
            desk.explain_nothing(&select.from, notes)?;
        }
        let total = match (self.count, is_whole) {
            (false, _) => None,
            (true, true) => Some(page.rows.len() as u64),
            (true, false) => Some(desk.count(&select.from)?),
        };
        let columns = self.columns.iter().map(|path| (path.name(desk.app()), path.kind.clone())).collect();
        Ok(Table {
            columns,
            rows: page.rows,
            offset: page.offset,
            next: page.next,
            total,
            can_count: true,
            is_uncut: false,
        })
    }
}
