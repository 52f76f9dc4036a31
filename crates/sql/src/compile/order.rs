//! Sorting and keyset paging. Null sorts before every value, as in OData.

use docent_model::app::{ID, IdFormat};
use docent_model::expr::{Expr, Path};
use docent_model::query::{Select, Sort};
use docent_model::{App, Type, Value};

use super::Compiler;
use crate::cursor::Cursor;
use crate::dialect::{ROW, Term};

/// A stretch of the sorted records that an index can seek to.
pub enum Range<'a> {
    All,
    /// Past the cursor, among the records whose first key is null exactly if the cursor's is.
    After(&'a Cursor),
    FirstKeyNull,
    FirstKeyPresent,
}

impl<'a> Range<'a> {
    /// The ranges that follow a cursor, in order. One condition over null and present keys would force a scan.
    pub fn following(app: &App, select: &Select, cursor: Option<&'a Cursor>) -> Vec<Self> {
        let Some(cursor) = cursor else { return vec![Range::All] };
        let is_present = |sort: &Sort| {
            sort.path.is_required(app)
                && !has_numbers(app, &sort.path)
                && app.objects[select.from.object].table.is_none()
                && (sort.path.local().is_some() || select.from.within.is_empty())
        };
        let rest = select.sort.first().zip(cursor.keys.first()).and_then(|(sort, key)| {
            match (sort.descending, key.is_null()) {
                (false, true) => Some(Range::FirstKeyPresent),
                (true, false) if !is_present(sort) => Some(Range::FirstKeyNull),
                _ => None,
            }
        });
        [Range::After(cursor)].into_iter().chain(rest).collect()
    }
}

/// Whether the path holds ids that are plain numbers. A caller may still give a record another, which sorts like null.
fn has_numbers(app: &App, path: &Path) -> bool {
    let is_bare = |object: usize| app.objects[object].id_format == IdFormat { digits: 1, ..IdFormat::default() };
    !path.kind.is_json() && path.identifies().is_some_and(is_bare)
}

/// Ties go the way of the last key, so that an index on the keys serves the whole order.
fn ties_descend(sort: &[Sort]) -> bool {
    sort.last().is_some_and(|last| last.descending)
}

pub(super) fn direction(descending: bool) -> &'static str {
    if descending { " DESC NULLS LAST" } else { " NULLS FIRST" }
}

impl Compiler<'_> {
    pub(super) fn sortable(&self, sql: String, kind: &Type) -> String {
        if kind.is_free_text() { self.dialect.alphabetical(&sql) } else { self.dialect.numerical(&sql, kind) }
    }

    /// What breaks the ties of every sort.
    pub(super) fn position(&self) -> Term {
        match self.mapping {
            Some(_) => self.column(0, self.root, ID),
            None => Term { sql: ["t0.", ROW].concat(), kind: Type::Integer },
        }
    }

    /// An id as the whole number that it is, by which it is ordered.
    pub(super) fn ordinal(&mut self, id: &Expr) -> Option<Term> {
        if let Expr::Field(path) = id { self.ordinal_at(path) } else { None }
    }

    fn ordinal_at(&mut self, path: &Path) -> Option<Term> {
        let sql = match self.mapping {
            _ if self.can_fail => return None,
            Some(mapping) => {
                let (alias, object, field) = self.reach(path);
                let [only] = &mapping.objects[object].slots[field].key_columns()?[..] else { return None };
                (only.kind == Type::Integer).then(|| mapping.driver.read(only, only.sql(&format!("t{alias}."))))?
            }
            None => {
                let id = has_numbers(self.app, path).then(|| self.path(path).sql)?;
                format!("(CASE WHEN ltrim({id},'0123456789')='' AND length({id})<19 THEN CAST({id} AS BIGINT) END)")
            }
        };
        Some(Term { sql, kind: Type::Integer })
    }

    pub(super) fn sort_key(&mut self, path: &Path) -> Term {
        self.ordinal_at(path).unwrap_or_else(|| self.path(path))
    }

    fn key(&mut self, sort: &Sort) -> String {
        let term = self.sort_key(&sort.path);
        self.sortable(term.sql, &sort.path.kind)
    }

    fn bind_key(&mut self, sort: &Sort, value: &Value) -> String {
        let term = match self.ordinal_at(&sort.path) {
            Some(_) => self.bind(&Value::Integer(value.text().parse().unwrap_or_default()), &Type::Integer),
            None => self.bind(value, &sort.path.kind),
        };
        self.sortable(term.sql, &sort.path.kind)
    }

    pub(super) fn order_by(&mut self, sort: &[Sort]) -> String {
        let plain = |descending: bool| if descending { " DESC" } else { "" };
        let mut order: Vec<String> = Vec::new();
        for key in sort {
            // An index that Docent has not made has its nulls last, and serves no order that puts them first.
            let way = if self.is_never_null(&key.path) { plain(key.descending) } else { direction(key.descending) };
            order.push([self.key(key).as_str(), way].concat());
        }
        let ties = self.key_parts().unwrap_or_else(|| vec![self.position().sql]);
        order.extend(ties.iter().map(|part| [part, plain(ties_descend(sort))].concat()));
        order.join(",")
    }

    pub(super) fn range(&mut self, sort: &[Sort], range: &Range) -> Option<String> {
        let cursor = match range {
            Range::All => return None,
            Range::FirstKeyNull => return Some(format!("{} IS NULL", self.key(sort.first()?))),
            Range::FirstKeyPresent => return Some(format!("{} IS NOT NULL", self.key(sort.first()?))),
            Range::After(cursor) => cursor,
        };
        let past = if ties_descend(sort) { "<" } else { ">" };
        let mut later = match self.mapping {
            Some(_) => self.past_key(past, cursor.row.text()),
            None => format!("t0.{ROW}{past}{}", self.bind(&cursor.row, &Type::Integer).sql),
        };
        for (index, (key, value)) in sort.iter().zip(&cursor.keys).enumerate().rev() {
            let (column, is_first) = (self.key(key), index == 0);
            later = if value.is_null() && (is_first || key.descending) {
                format!("({column} IS NULL AND {later})")
            } else if value.is_null() {
                format!("({column} IS NOT NULL OR {later})")
            } else {
                let (bound, past) = (self.bind_key(key, value), if key.descending { "<" } else { ">" });
                let nulls = if key.descending && !is_first { format!(" OR {column} IS NULL") } else { String::new() };
                format!("({column}{past}={bound} AND ({column}{past}{bound} OR {later}){nulls})")
            };
        }
        Some(later)
    }
}
