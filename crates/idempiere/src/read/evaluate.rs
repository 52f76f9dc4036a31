//! Expressions, worked out on fetched rows.

use std::cmp::Ordering;

use docent_model::expr::{Comparison, Expr, Path, Values};
use docent_model::{Error, Result, Row, Type, Value};
use docent_source::Source;
use jiff::tz::TimeZone;

use super::Query;

struct Scopes<'a> {
    query: &'a Query<'a>,
    /// The record itself, then one for each enclosing `any`.
    rows: &'a [&'a Row],
}

impl Values for Scopes<'_> {
    fn field(&self, path: &Path) -> Result<Value> {
        self.query.follow(path, self.rows.get(path.scope).ok_or_else(|| Error::internal("a field has no record"))?)
    }

    fn variable(&self, name: &str, _: &Path) -> Result<Value> {
        Err(Error::internal(format!("{name} was not filled in")))
    }

    fn zone(&self) -> &TimeZone {
        &self.query.exchange.app().zone
    }
}

/// Nulls come first, letter case does not count, and ids go by their number.
pub fn order(kind: &Type, a: &Value, b: &Value) -> Ordering {
    match (a, b) {
        (Value::Text(a), Value::Text(b)) if kind.is_free_text() => {
            a.bytes().map(|b| b.to_ascii_lowercase()).cmp(b.bytes().map(|b| b.to_ascii_lowercase()))
        }
        (Value::Text(a), Value::Text(b)) if matches!(kind, Type::Id | Type::Relation(_)) => {
            (a.parse::<i64>().ok(), a).cmp(&(b.parse().ok(), b))
        }
        _ => a.compare(b).unwrap_or(b.is_null().cmp(&a.is_null())),
    }
}

/// Each way is an index into the rows, its type, and whether it descends.
pub fn order_by(ways: &[(usize, Type, bool)], a: &Row, b: &Row) -> Ordering {
    let one = |(index, kind, descends): &(usize, Type, bool)| {
        if *descends { order(kind, &b[*index], &a[*index]) } else { order(kind, &a[*index], &b[*index]) }
    };
    ways.iter().map(one).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

/// Whether only a source can work it out.
fn is_special(part: &Expr) -> bool {
    match part {
        Expr::Compare(Comparison::Eq | Comparison::Ne, ..) => false,
        Expr::Compare(_, a, b) => [a, b].iter().any(|side| side.path().and_then(Path::identifies).is_some()),
        part => matches!(part, Expr::Any { .. } | Expr::Over { .. }),
    }
}

impl Query<'_> {
    pub(super) fn value(&self, expr: &Expr, rows: &[&Row]) -> Result<Value> {
        let scopes = Scopes { query: self, rows };
        if !expr.has(is_special) {
            return expr.eval(&scopes);
        }
        let mut plain = expr.clone();
        plain.rewrite(&mut |part| {
            let value = match &*part {
                Expr::Any { parent, object, link, condition } => {
                    let children = self.children(*object, *link, &scopes.field(parent)?)?;
                    let meets =
                        |child: &Row| self.value(condition, &[rows, &[child]].concat()).map(|value| value.is_true());
                    Value::Boolean(
                        children.iter().try_fold(false, |found, child| Ok::<_, Error>(found || meets(child)?))?,
                    )
                }
                Expr::Over { parent, object, link, total } => {
                    self.figure(total, rows, &self.children(*object, *link, &scopes.field(parent)?)?)?
                }
                Expr::Compare(comparison, a, b) if is_special(part) => {
                    let (a, b) = (self.value(a, rows)?, self.value(b, rows)?);
                    let sign = Value::Integer(order(&Type::Id, &a, &b) as i64);
                    Value::Boolean(!a.is_null() && !b.is_null() && comparison.holds(&sign, &Value::Integer(0)))
                }
                _ => return Ok(()),
            };
            *part = Expr::Literal(value);
            Ok(())
        })?;
        plain.eval(&scopes)
    }
}
