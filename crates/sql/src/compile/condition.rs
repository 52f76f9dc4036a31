//! Expressions as SQL, with OData's nulls.
//!
//! In OData a comparison is never null. Where only truth matters, SQL's null serves as false and the plain
//! comparison is kept, so that an index can be used.

use docent_model::app::ID;
use docent_model::expr::{Comparison, Expr, Function, Path};
use docent_model::{FieldId, ObjectId, Type, Value};

use super::Compiler;
use crate::dialect::{Term, links_of};

const MOST_OPERAND_BYTES: usize = 64 * 1024;

impl Compiler<'_> {
    /// SQL that is true exactly where `expr` is.
    pub(super) fn condition(&mut self, expr: &Expr) -> String {
        match expr {
            Expr::And(items) => self.join_all(items, " AND ", Self::condition),
            Expr::Or(items) => self.join_all(items, " OR ", Self::condition),
            Expr::Compare(comparison, left, right) => match (comparison, &**right) {
                (Comparison::Eq, Expr::Literal(value)) if !value.is_null() => {
                    let test = self.compare(*comparison, left, right);
                    self.with_seek(test, left, std::slice::from_ref(value))
                }
                _ => self.compare(*comparison, left, right),
            },
            Expr::In(item, values) => {
                let test = self.one_of(item, values);
                self.with_seek(test, item, values)
            }
            Expr::Holds(list, id) => {
                let (list, id) = (self.reach(list), self.value(id).sql);
                self.holds(list, &id)
            }
            other => self.value(other).sql,
        }
    }

    /// SQL with exactly the value of `expr`, null included.
    pub(super) fn value(&mut self, expr: &Expr) -> Term {
        let exactly = |compiler: &mut Self, expr: &Expr| compiler.value(expr).sql;
        let sql = match expr {
            Expr::Literal(Value::Null) | Expr::Variable(..) => "NULL".to_owned(),
            Expr::Literal(value) => return self.bind(value, &value.kind()),
            Expr::Field(path) => return self.path(path),
            Expr::Not(inner) => format!("(NOT {})", self.value(inner).sql),
            Expr::And(items) => self.join_all(items, " AND ", exactly),
            Expr::Or(items) => self.join_all(items, " OR ", exactly),
            Expr::Compare(..) | Expr::In(..) | Expr::Holds(..) => format!("coalesce({},FALSE)", self.condition(expr)),
            Expr::Call(Function::Total(reduce), arguments, _) => self.total(*reduce, arguments),
            Expr::Call(function, arguments, kind) => {
                let outer = self.can_fail;
                self.can_fail |= function.can_fail();
                let arguments: Vec<Term> = arguments.iter().map(|argument| self.value(argument)).collect();
                self.can_fail = outer;
                self.dialect.call(self.app, *function, &arguments, kind)
            }
            Expr::Any { parent, object, link, condition } => {
                let (related, condition) = (self.enter_children(parent, *object, *link), self.condition(condition));
                format!("EXISTS(SELECT 1{} WHERE {related} AND {condition})", self.leave())
            }
            Expr::Over { parent, object, link, total } => {
                let (related, total) = (self.enter_children(parent, *object, *link), self.value(total).sql);
                format!("(SELECT {total}{} WHERE {related})", self.leave())
            }
        };
        Term { sql, kind: expr.kind() }
    }

    /// Opens the scope of a subquery, and gives the condition that ties its records to their parent.
    fn enter_children(&mut self, parent: &Path, object: ObjectId, link: FieldId) -> String {
        let (from, parent_object, field) = self.reach(parent);
        let alias = self.enter(object);
        let (outer, inner) = (self.column(from, parent_object, field), self.column(alias, object, link));
        let related = match (&outer.kind, &inner.kind) {
            (Type::Relations(_), _) => {
                let (links, owner) = (self.links(parent_object, field), self.column(from, parent_object, ID).sql);
                format!("{} IN (SELECT target FROM {links} WHERE source={owner})", inner.sql)
            }
            (_, Type::Relations(_)) => self.holds((alias, object, link), &outer.sql),
            _ => self.same_record((alias, object, link), (from, parent_object, field)),
        };
        self.inside(alias, related)
    }

    fn links(&self, object: ObjectId, field: FieldId) -> String {
        self.dialect.table(self.app, &links_of(&self.app.objects[object], field))
    }

    fn holds(&self, (alias, object, field): (usize, ObjectId, FieldId), id: &str) -> String {
        format!(
            "({} IN (SELECT source FROM {} WHERE target={id}))",
            self.column(alias, object, ID).sql,
            self.links(object, field)
        )
    }

    fn join_all(&mut self, items: &[Expr], joint: &str, each: impl Fn(&mut Self, &Expr) -> String) -> String {
        format!("({})", items.iter().map(|item| each(self, item)).collect::<Vec<_>>().join(joint))
    }

    fn compare(&mut self, comparison: Comparison, left: &Expr, right: &Expr) -> String {
        use Comparison::*;
        if matches!(left, Expr::Literal(_)) && !matches!(right, Expr::Literal(_)) {
            return self.compare(comparison.mirrored(), right, left);
        }
        if let (Lt | Le | Gt | Ge, Expr::Literal(Value::Text(id))) = (comparison, right)
            && let Some((key, number)) = self.ordinal(left).zip(id.parse().ok())
        {
            let number = self.bind(&Value::Integer(number), &Type::Integer);
            return self.test(comparison, key, number);
        }
        let a = self.value(left);
        let (b, is_present) = match right {
            Expr::Literal(Value::Null) => {
                return match comparison {
                    Eq | Le | Ge => format!("({} IS NULL)", a.sql),
                    Ne => format!("({} IS NOT NULL)", a.sql),
                    Lt | Gt => format!("({} IS NULL AND FALSE)", a.sql),
                };
            }
            Expr::Literal(value) => (self.bind_like(value, &a.kind), true),
            other => (self.value(other), false),
        };
        // Each side is written twice below, which nested comparisons would compound.
        if a.sql.len() + b.sql.len() > MOST_OPERAND_BYTES {
            self.is_too_large = true;
            return "FALSE".to_owned();
        }
        let both_null = (!is_present).then(|| format!("{} IS NULL AND {} IS NULL", a.sql, b.sql));
        let test = self.test(if comparison == Ne { Eq } else { comparison }, a, b);
        let test = match both_null {
            Some(both_null) if !matches!(comparison, Lt | Gt) => format!("({test} OR {both_null})"),
            _ => test,
        };
        if comparison == Ne { format!("({test} IS NOT TRUE)") } else { test }
    }

    fn test(&self, comparison: Comparison, a: Term, b: Term) -> String {
        let operator = comparison.symbol();
        if self.dialect.compares(&a.kind, &b.kind) {
            format!("({}{operator}{})", a.sql, b.sql)
        } else {
            format!("({}{operator}0)", self.dialect.call(self.app, Function::Order, &[a, b], &Type::Integer))
        }
    }

    /// Binds a number in the column's own form where it has one, so that an index can be used.
    fn bind_like(&mut self, value: &Value, kind: &Type) -> Term {
        match kind.is_number().then(|| kind.fit(value.clone())) {
            Some(Ok(fitted)) => self.bind(&fitted, kind),
            _ => self.bind(value, &value.kind()),
        }
    }

    pub(super) fn one_of(&mut self, item: &Expr, values: &[Value]) -> String {
        let item = self.value(item);
        // A number that the item's type cannot hold equals none of its values.
        let fitted = values.iter().filter_map(|value| match &item.kind {
            Type::Decimal(None) => value.to_decimal().map(Value::Decimal),
            kind if kind.is_number() => kind.fit(value.clone()).ok(),
            _ => Some(value.clone()),
        });
        let normal = |value: Value| match value {
            Value::Decimal(number) if item.kind == Type::Decimal(None) => Value::Decimal(number.normalize()),
            other => other,
        };
        let list: Vec<String> = fitted.map(|value| self.bind(&normal(value), &item.kind).sql).collect();
        if list.is_empty() {
            format!("({} IS NULL AND FALSE)", item.sql)
        } else {
            format!("({} IN ({}))", item.sql, list.join(","))
        }
    }
}
