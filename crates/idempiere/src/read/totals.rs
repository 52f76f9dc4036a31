//! Aggregates. The server can only count, so any other figure is worked out from every record.

use std::collections::HashSet;
use std::sync::Arc;

use docent_model::expr::{Expr, Function, Reduce};
use docent_model::query::{Aggregate, Groups};
use docent_model::{Result, Row, Value};
use docent_source::Source;
use indexmap::IndexMap;

use super::evaluate::{order, order_by};
use super::{Query, Rows};

fn is_count(figure: &Expr) -> bool {
    matches!(figure, Expr::Call(Function::Total(Reduce::Count), of, _) if matches!(of[..], [Expr::Literal(Value::Boolean(_))]))
}

/// The same for numbers that are equal.
fn identity(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::Decimal(number) => Some(number.normalize().to_string()),
        other => Some(other.to_string()),
    }
}

impl Query<'_> {
    pub(super) fn aggregate(&self, query: &Aggregate) -> Result<Groups> {
        let terms = [&query.keys[..], &query.figures].concat();
        let plan = self.plan(&query.from, Some(&terms))?;
        let is_written = self.is_written(query.from.object);
        if query.keys.is_empty() && plan.rest.is_empty() && !is_written && query.figures.iter().all(is_count) {
            let count = Value::Integer(self.count(plan.bound, plan.test)? as i64);
            return Ok(Groups { rows: vec![vec![count; query.figures.len()]], total: 1 });
        }
        let records = self.gather(&plan)?;
        terms.iter().try_for_each(|term| self.load_for(term, 0, &records))?;
        let mut groups: IndexMap<Vec<Option<String>>, (Row, Rows)> = IndexMap::new();
        groups.extend(query.keys.is_empty().then(Default::default));
        for record in records {
            let keys = query.keys.iter().map(|key| self.value(key, &[&record])).collect::<Result<Row>>()?;
            groups.entry(keys.iter().map(identity).collect()).or_insert((keys, Vec::new())).1.push(record);
        }
        let finished = |(keys, records): (Row, Rows)| {
            keys.into_iter()
                .map(Ok)
                .chain(query.figures.iter().map(|figure| self.figure(figure, &[], &records)))
                .collect()
        };
        let mut rows: Vec<Row> = groups.into_values().map(finished).collect::<Result<_>>()?;
        let ways = query.sort.iter().copied().chain((0..query.keys.len()).map(|key| (key, false)));
        let ways: Vec<_> = ways.map(|(index, descends)| (index, terms[index].kind(), descends)).collect();
        rows.sort_by(|a, b| order_by(&ways, a, b));
        let total = rows.len() as u64;
        Ok(Groups { rows: rows.into_iter().skip(query.offset as usize).take(query.limit).collect(), total })
    }

    /// Over `records`, which stand one scope inside `outer`.
    pub(super) fn figure(&self, figure: &Expr, outer: &[&Row], records: &[Arc<Row>]) -> Result<Value> {
        let mut plain = figure.clone();
        plain.rewrite(&mut |part| {
            let Expr::Call(Function::Total(reduce), arguments, kind) = &*part else { return Ok(()) };
            let (mut values, mut seen) = (Vec::new(), HashSet::new());
            for record in records {
                let rows = [outer, &[record]].concat();
                let value = self.value(&arguments[0], &rows)?;
                // A second argument is the record that the value belongs to, which counts only once.
                let once = match (reduce, arguments.get(1)) {
                    (Reduce::Distinct, _) => Some(identity(&value)),
                    (_, Some(id)) => Some(identity(&self.value(id, &rows)?)),
                    _ => None,
                };
                values.extend((!value.is_null() && once.is_none_or(|once| seen.insert(once))).then_some(value));
            }
            let (mut values, zone) = (values.into_iter(), &self.exchange.app().zone);
            *part = Expr::Literal(match reduce {
                Reduce::Count | Reduce::Distinct => Value::Integer(values.len() as i64),
                Reduce::Sum => {
                    let sum =
                        values.try_fold(Value::Integer(0), |sum, value| Function::Add.apply(&[sum, value], zone))?;
                    kind.fit(sum)?
                }
                Reduce::Min => values.min_by(|a, b| order(kind, a, b)).unwrap_or(Value::Null),
                Reduce::Max => values.max_by(|a, b| order(kind, a, b)).unwrap_or(Value::Null),
            });
            Ok(())
        })?;
        self.value(&plain, outer)
    }
}
