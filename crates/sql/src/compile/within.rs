//! Row filters. Each is a fence around a table, wherever the query reaches that table.

use docent_model::app::ID;
use docent_model::{FieldId, ObjectId};

use super::{Compiler, Tables};
use crate::dialect::Term;

impl Compiler<'_> {
    pub(super) fn fence(&self, alias: usize) -> Option<&str> {
        self.fences.iter().find(|(fenced, _)| *fenced == alias).map(|(_, sql)| sql.as_str())
    }

    /// The condition, and the table's fence if it has one.
    pub(super) fn inside(&self, alias: usize, condition: String) -> String {
        self.fence(alias).map_or(condition.clone(), |fence| format!("{condition} AND {fence}"))
    }

    /// A database may work a call out before it has tested the fence, and a failure would then tell of a hidden row. So
    /// such a call gets its column from a subquery with a fence of its own. A `CASE` is not enough: SQLite carries the
    /// query's other equalities into it.
    pub(super) fn shielded(&mut self, alias: usize, object: ObjectId, field: FieldId) -> Term {
        let twin = self.aliases;
        if !self.can_fail || self.fence(alias).is_none() {
            return self.column(alias, object, field);
        }
        self.aliases += 1;
        let (fence, joins) = self.row_filter(twin, object).unwrap_or_default();
        let same = self.same_record((twin, object, ID), (alias, object, ID));
        let (table, Term { sql, kind }) = (self.table(object), self.column(twin, object, field));
        Term { sql: format!("(SELECT {sql} FROM {table} t{twin}{joins} WHERE {same} AND {fence})"), kind }
    }

    /// For the table that the innermost scope starts from. That scope takes the joins that the filter needs.
    pub(super) fn fence_scope(&mut self, alias: usize, object: ObjectId) {
        if let Some((condition, joins)) = self.row_filter(alias, object) {
            self.scopes.last_mut().into_iter().for_each(|scope| scope.sql.push_str(&joins));
            self.fences.push((alias, condition));
        }
    }

    /// A join's condition cannot name later joins, so those that the filter needs go into a subquery.
    pub(super) fn fence_join(&mut self, alias: usize, object: ObjectId) {
        let fence = self.row_filter(alias, object).map(|(condition, joins)| match joins.is_empty() {
            true => condition,
            false => format!("EXISTS(SELECT 1 FROM (SELECT 1) f{alias}{joins} WHERE {condition})"),
        });
        self.fences.extend(fence.map(|fence| (alias, fence)));
    }

    /// The filter's condition and its joins. It is compiled apart, since it sees every record.
    fn row_filter(&mut self, alias: usize, object: ObjectId) -> Option<(String, String)> {
        let (_, filter) = self.within.iter().find(|(filtered, _)| *filtered == object)?;
        let own = vec![Tables { alias, sql: String::new(), joins: Vec::new() }];
        let (scopes, within) = (std::mem::replace(&mut self.scopes, own), std::mem::take(&mut self.within));
        let (condition, joins) = (self.condition(filter), self.leave());
        (self.scopes, self.within) = (scopes, within);
        Some((condition, joins))
    }
}
