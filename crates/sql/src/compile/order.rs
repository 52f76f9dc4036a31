//! Sorting and keyset paging. Null sorts before every value, as in OData.

use docent_model::query::{Select, Sort};
use docent_model::{App, Type, Value};

use super::Compiler;
use crate::cursor::Cursor;
use crate::dialect::ROW;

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
        let is_present =
            |sort: &Sort| sort.path.is_required(app) && (sort.path.local().is_some() || select.from.within.is_empty());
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

    fn key(&mut self, sort: &Sort) -> String {
        let term = self.path(&sort.path);
        self.sortable(term.sql, &sort.path.kind)
    }

    fn bind_key(&mut self, sort: &Sort, value: &Value) -> String {
        let term = self.bind(value, &sort.path.kind);
        self.sortable(term.sql, &sort.path.kind)
    }

    pub(super) fn order_by(&mut self, sort: &[Sort]) -> String {
        let mut order = String::new();
        for key in sort {
            order.extend([self.key(key).as_str(), direction(key.descending), ","]);
        }
        order.extend(["t0.", ROW, if ties_descend(sort) { " DESC" } else { "" }]);
        order
    }

    pub(super) fn range(&mut self, sort: &[Sort], range: &Range) -> Option<String> {
        let cursor = match range {
            Range::All => return None,
            Range::FirstKeyNull => return Some(format!("{} IS NULL", self.key(sort.first()?))),
            Range::FirstKeyPresent => return Some(format!("{} IS NOT NULL", self.key(sort.first()?))),
            Range::After(cursor) => cursor,
        };
        let row = self.bind(&Value::Integer(cursor.row), &Type::Integer).sql;
        let mut later = format!("t0.{ROW}{}{row}", if ties_descend(sort) { "<" } else { ">" });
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
