//! The one query compiler: a [`Select`] or an aggregate in, SQL and its parameters out.

mod aggregate;
mod attached;
mod condition;
mod order;
mod search;
mod within;

use std::fmt::Write;

pub use aggregate::aggregate;
use docent_model::app::ID;
use docent_model::expr::{Comparison, Expr, Path};
use docent_model::query::{Columns, Select, Selection};
use docent_model::{App, Error, FieldId, ObjectId, Result, Type, Value};
pub use order::Range;

use crate::attached::Mapping;
use crate::dialect::{Dialect, Term, column};

const MOST_TABLES: usize = 48;
const MOST_PARAMETERS: usize = 30_000;

/// The tables that a query runs on.
#[derive(Clone, Copy)]
pub struct Schema<'a> {
    pub dialect: &'a dyn Dialect,
    pub app: &'a App,
    /// A native app has none.
    pub mapping: Option<&'a Mapping>,
}

pub struct Statement {
    pub sql: String,
    pub parameters: Vec<Value>,
    pub kinds: Vec<Type>,
}

/// A page's rows: the columns asked for, then the sort keys, then what breaks their ties.
pub fn select(schema: Schema, select: &Select, range: &Range, limit: usize) -> Result<Statement> {
    let mut compiler = Compiler::new(schema, &select.from);
    let object = &schema.app.objects[select.from.object];
    let mut sql = String::with_capacity(512);
    let mut kinds = Vec::with_capacity(object.fields.len() + 2);
    let mut add = |term: Term| {
        sql.extend([if kinds.is_empty() { "SELECT " } else { "," }, &term.sql]);
        kinds.push(term.kind);
    };
    match &select.columns {
        Columns::These(paths) => paths.iter().for_each(|path| add(compiler.path(path))),
        _ => (0..object.fields.len()).for_each(|field| add(compiler.column(0, object.id, field))),
    }
    if let Columns::Placed = select.columns {
        add(compiler.position());
    }
    select.sort.iter().for_each(|sort| add(compiler.sort_key(&sort.path)));
    add(compiler.position());

    let is_plain = select.sort.is_empty() && select.from.filter.is_none() && compiler.fence(0).is_none();
    compiler.enough_matches =
        Some(limit).filter(|_| is_plain && search::is_telling(&select.from) && matches!(range, Range::All));
    let mut conditions = compiler.conditions(&select.from);
    conditions.extend(compiler.range(&select.sort, range));
    let lead = compiler.search_first(&select.from);
    let order = [lead.as_deref().unwrap_or_default(), &compiler.order_by(&select.sort)].concat();
    // A bound limit makes PostgreSQL plan each run for its own values, which pays only where they bear on the plan.
    let limit = Value::Integer(limit.try_into().unwrap_or(i64::MAX));
    let mut filters = select.from.filter.iter().chain(select.from.within.iter().map(|(_, rows)| rows));
    let has_one_plan = (select.from.search.is_empty() || lead.is_some()) && filters.all(is_only_equalities);
    let limit = if has_one_plan { limit.to_string() } else { compiler.bind(&limit, &Type::Integer).sql };
    compiler.finish(sql, &conditions, &format!(" ORDER BY {order} LIMIT {limit}"), kinds)
}

fn is_only_equalities(filter: &Expr) -> bool {
    match filter {
        Expr::And(parts) => parts.iter().all(is_only_equalities),
        other => matches!(other, Expr::Compare(Comparison::Eq, ..)),
    }
}

struct Compiler<'a> {
    dialect: &'a dyn Dialect,
    app: &'a App,
    mapping: Option<&'a Mapping>,
    /// The object that the query is about.
    root: ObjectId,
    parameters: Vec<Value>,
    /// The query's own tables, then those of each enclosing subquery.
    scopes: Vec<Tables>,
    /// How many tables have been named `t0`, `t1`, …
    aliases: usize,
    is_too_large: bool,
    /// As in [`Selection::within`].
    within: &'a [(ObjectId, Expr)],
    /// For each table that has such a condition, its SQL.
    fences: Vec<(usize, String)>,
    /// Whether what is being compiled lies inside a call that can fail.
    can_fail: bool,
    inner: aggregate::Inner,
    /// Set where nothing but a search chooses and orders the page.
    enough_matches: Option<usize>,
}

/// A field of the table with that alias.
type Place = (usize, ObjectId, FieldId);

/// A `FROM` clause, which grows a join for each relation that is followed.
struct Tables {
    alias: usize,
    sql: String,
    /// From which table, through which relation, to which table.
    joins: Vec<(usize, FieldId, usize)>,
}

impl<'a> Compiler<'a> {
    fn new(Schema { dialect, app, mapping }: Schema<'a>, records: &'a Selection) -> Self {
        let (parameters, scopes, aliases, is_too_large, fences, can_fail, inner) = Default::default();
        let (root, within) = (records.object, &records.within);
        let mut compiler = Self {
            dialect,
            app,
            mapping,
            root,
            parameters,
            scopes,
            aliases,
            is_too_large,
            within,
            fences,
            can_fail,
            inner,
            enough_matches: None,
        };
        compiler.enter(records.object);
        compiler
    }

    fn table(&self, object: ObjectId) -> String {
        match self.mapping {
            Some(mapping) => mapping.objects[object].from.clone(),
            None => self.dialect.table(self.app, &self.app.objects[object].name),
        }
    }

    /// Opens the scope of a query or subquery, and gives its table's alias.
    fn enter(&mut self, object: ObjectId) -> usize {
        let alias = self.aliases;
        self.aliases += 1;
        self.scopes.push(Tables { alias, sql: format!(" FROM {} t{alias}", self.table(object)), joins: Vec::new() });
        self.fence_scope(alias, object);
        alias
    }

    fn leave(&mut self) -> String {
        self.scopes.pop().map(|tables| tables.sql).unwrap_or_default()
    }

    fn column(&self, alias: usize, object: ObjectId, field: FieldId) -> Term {
        let object = &self.app.objects[object];
        let sql = match self.mapping {
            Some(mapping) => mapping.read(&format!("t{alias}."), object.id, field),
            None => format!("t{alias}.{}", column(object, field)),
        };
        Term { sql, kind: object.fields[field].kind.clone() }
    }

    /// The condition that a field of one table holds the id that a field of another does.
    fn same_record(&self, a: Place, b: Place) -> String {
        self.same_keys(a, b)
            .unwrap_or_else(|| format!("{}={}", self.column(a.0, a.1, a.2).sql, self.column(b.0, b.1, b.2).sql))
    }

    fn path(&mut self, path: &Path) -> Term {
        let (alias, object, field) = self.reach(path);
        self.shielded(alias, object, field)
    }

    /// The table that a path ends in, and its field there.
    fn reach(&mut self, path: &Path) -> Place {
        // `customer.id` is the relation's own column.
        let steps = match path.steps.as_slice() {
            [before @ .., (_, ID)] if !before.is_empty() => before,
            steps => steps,
        };
        let mut alias = self.scopes[path.scope].alias;
        for pair in steps.windows(2) {
            alias = self.join(path.scope, alias, pair[0], pair[1].0);
        }
        let (object, field) = steps[steps.len() - 1];
        (alias, object, field)
    }

    fn join(&mut self, scope: usize, from: usize, (object, link): (ObjectId, FieldId), target: ObjectId) -> usize {
        if let Some(&(.., alias)) = self.scopes[scope].joins.iter().find(|join| (join.0, join.1) == (from, link)) {
            return alias;
        }
        let (alias, table) = (self.aliases, self.table(target));
        self.aliases += 1;
        self.fence_join(alias, target);
        let on = self.inside(alias, self.same_record((alias, target, ID), (from, object, link)));
        let tables = &mut self.scopes[scope];
        _ = write!(tables.sql, " LEFT JOIN {table} t{alias} ON {on}");
        tables.joins.push((from, link, alias));
        alias
    }

    fn bind(&mut self, value: &Value, kind: &Type) -> Term {
        self.parameters.push(self.dialect.stored(value, kind));
        Term { sql: self.dialect.parameter(self.parameters.len(), kind), kind: kind.clone() }
    }

    fn conditions(&mut self, records: &Selection) -> Vec<String> {
        let mut conditions: Vec<String> = records.filter.iter().map(|filter| self.condition(filter)).collect();
        conditions.extend(self.fence(0).map(str::to_owned));
        conditions.extend(self.search(records));
        conditions
    }

    fn finish(mut self, mut sql: String, conditions: &[String], tail: &str, kinds: Vec<Type>) -> Result<Statement> {
        if self.aliases > MOST_TABLES {
            return Err(Error::invalid(format!("A query can follow at most {} relations.", MOST_TABLES - 1)));
        }
        if self.is_too_large || self.parameters.len() > MOST_PARAMETERS {
            return Err(Error::invalid("This filter is too large. Split it into several calls."));
        }
        sql.push_str(&self.leave());
        for (index, condition) in conditions.iter().enumerate() {
            sql.extend([if index == 0 { " WHERE " } else { " AND " }, condition]);
        }
        sql.push_str(tail);
        Ok(Statement { sql, parameters: self.parameters, kinds })
    }
}
