//! Running counts and sums of an object's records, by its first few choices. Totals that need no more are read from them.
//!
//! Each write moves them in its own transaction, so they are never behind.

use docent_model::evolve::Kept;
use docent_model::expr::{Expr, Function, Path, Reduce};
use docent_model::query::Aggregate;
use docent_model::{App, FieldId, Json, Object, Result, Row, Type, Value};
use indexmap::IndexMap;
use rust_decimal::Decimal;

use crate::database::{Connection, Insert, OnRepeat};
use crate::dialect::{Dialect, column};

pub const COUNT: &str = "\"$count\"";
const KEY: &str = "\"$key\"";
const MOST_KEYS: usize = 3;
const MOST_GROUPS: usize = 1000;
const MOST_SUMS: usize = 16;
/// A sum may pass what its field can hold, and that must not stop a write.
const WIDE: Type = Type::Decimal(None);

pub struct Tally<'a> {
    pub object: &'a Object,
    keys: Vec<FieldId>,
    sums: Vec<FieldId>,
}

/// The values of the keys, and then the count and the sums in their stored units.
pub type Group = (Row, Vec<Decimal>);

/// What is to be added to a tally, by each group's name.
#[derive(Default)]
pub struct Shares(IndexMap<String, Group>);

impl Shares {
    pub fn and(mut self, shares: impl IntoIterator<Item = Group>) -> Self {
        for (keys, amounts) in shares {
            let name = keys.iter().map(Value::to_json).collect::<Json>().to_string();
            let (_, totals) = self.0.entry(name).or_insert_with(|| (keys, vec![Decimal::ZERO; amounts.len()]));
            totals.iter_mut().zip(amounts).for_each(|(total, amount)| *total += amount);
        }
        self
    }
}

impl<'a> Tally<'a> {
    pub fn of(object: &'a Object) -> Self {
        let fields = || 0..object.fields.len();
        let (mut keys, mut groups) = (Vec::new(), 1);
        for field in object.state.into_iter().chain(fields().filter(|field| object.state != Some(*field))) {
            let values = match &object.fields[field].kind {
                Type::Choice(choices) => choices.len() + 1,
                Type::Boolean => 3,
                _ => continue,
            };
            if keys.len() < MOST_KEYS && groups * values <= MOST_GROUPS {
                keys.push(field);
                groups *= values;
            }
        }
        let is_exact = |field: &FieldId| matches!(object.fields[*field].kind, Type::Integer | Type::Decimal(Some(_)));
        Self { object, keys, sums: fields().filter(is_exact).take(MOST_SUMS).collect() }
    }

    pub fn table(&self, dialect: &dyn Dialect, app: &App) -> String {
        dialect.table(app, &[&self.object.name, "$tally"].concat())
    }

    pub fn fields(&self) -> impl Iterator<Item = FieldId> {
        self.keys.iter().chain(&self.sums).copied()
    }

    fn amounts(&self) -> impl Iterator<Item = String> {
        [COUNT.to_owned()].into_iter().chain(self.sums.iter().map(|&field| column(self.object, field)))
    }

    pub fn create(&self, dialect: &dyn Dialect, app: &App) -> String {
        let key = |&field: &FieldId| (column(self.object, field), self.object.fields[field].kind.clone());
        let columns = self.keys.iter().map(key).chain(self.amounts().map(|amount| (amount, WIDE)));
        let columns: String = columns.map(|(name, kind)| format!(",{name} {}", dialect.column_type(&kind))).collect();
        let (table, text) = (self.table(dialect, app), dialect.column_type(&Type::Text));
        format!("CREATE TABLE {table} ({KEY} {text} PRIMARY KEY{columns}){}", dialect.clustered())
    }

    /// Whether the query can run on the tally as if that were the object's table.
    pub fn answers(&self, query: &Aggregate) -> bool {
        let is_among = |path: &Path, fields: &[FieldId]| path.local().is_some_and(|field| fields.contains(&field));
        let reads_more = |part: &Expr| match part {
            Expr::Field(path) => !is_among(path, &self.keys),
            Expr::Call(..) | Expr::Holds(..) | Expr::Any { .. } | Expr::Over { .. } => true,
            _ => false,
        };
        let is_untallied = |part: &Expr| match part {
            Expr::Call(Function::Total(reduce), arguments, _) => match (reduce, &arguments[..]) {
                (Reduce::Count, [Expr::Literal(_)]) => false,
                (Reduce::Sum, [Expr::Field(path)]) => !is_among(path, &self.sums),
                _ => true,
            },
            other => matches!(other, Expr::Holds(..) | Expr::Any { .. } | Expr::Over { .. }),
        };
        let fences = query.from.within.iter().filter(|(object, _)| *object == self.object.id).map(|(_, rows)| rows);
        query.from.search.is_empty()
            && !query.from.filter.iter().chain(fences).chain(&query.keys).any(|expr| expr.has(reads_more))
            && !query.figures.iter().any(|figure| figure.has(is_untallied))
    }

    /// What a record adds to its group or, with a `sign` of -1, takes from it.
    pub fn share(&self, dialect: &dyn Dialect, row: &Row, sign: i64) -> Group {
        let sums = self.sums.iter().map(|&field| self.units(dialect, field, &row[field]));
        let amounts = [Decimal::ONE].into_iter().chain(sums).map(|amount| amount * Decimal::from(sign));
        (self.keys.iter().map(|&field| row[field].clone()).collect(), amounts.collect())
    }

    fn units(&self, dialect: &dyn Dialect, field: FieldId, value: &Value) -> Decimal {
        dialect.stored(value, &self.object.fields[field].kind).to_decimal().unwrap_or_default()
    }

    pub fn add(&self, connection: &dyn Connection, app: &App, groups: Shares) -> Result<()> {
        let dialect = connection.dialect();
        let added =
            |amount| format!("{amount}={}", dialect.plus(&format!("t.{amount}"), &format!("excluded.{amount}")));
        let clause =
            format!(" ON CONFLICT ({KEY}) DO UPDATE SET {}", self.amounts().map(added).collect::<Vec<_>>().join(","));
        let insert = Insert { on_repeat: Some(OnRepeat::Add(clause)), ..Insert::to(self.table(dialect, app)) };
        let row = |(name, (keys, amounts)): (String, Group)| {
            [Value::Text(name)].into_iter().chain(keys).chain(amounts.into_iter().map(Value::Decimal)).collect()
        };
        connection.insert_later(insert, groups.0.into_iter().map(row).collect())
    }

    /// Whether the old tally's table can stay as it is.
    pub fn is_same(&self, old: &Tally, kept: &Kept) -> bool {
        let was = |field: FieldId| {
            kept.fields[field].filter(|&was| old.object.fields[was].name == self.object.fields[field].name)
        };
        let is_kept =
            |new: &[FieldId], old: &[FieldId]| new.iter().map(|&field| was(field)).eq(old.iter().copied().map(Some));
        self.object.name == old.object.name && is_kept(&self.keys, &old.keys) && is_kept(&self.sums, &old.sums)
    }

    /// This tally's groups, worked out from the old one's. There are none if a kept field was not tallied before.
    pub fn carried(
        &self,
        connection: &dyn Connection,
        (app, old): (&App, &Tally),
        kept: &Kept,
    ) -> Result<Option<Vec<Group>>> {
        let is_known = |new: &[FieldId], old: &[FieldId]| {
            new.iter().filter_map(|&field| kept.fields[field]).all(|was| old.contains(&was))
        };
        if !is_known(&self.keys, &old.keys) || !is_known(&self.sums, &old.sums) {
            return Ok(None);
        }
        let (dialect, width) = (connection.dialect(), old.keys.len());
        let keys = old.keys.iter().map(|&field| old.object.fields[field].kind.clone());
        let kinds: Vec<Type> = [Type::Text].into_iter().chain(keys).chain(old.amounts().map(|_| WIDE)).collect();
        let sql = format!("SELECT * FROM {} WHERE {COUNT}<>'0'", old.table(dialect, app));
        let place = |field: FieldId, among: &[FieldId]| among.iter().position(|&was| kept.fields[field] == Some(was));
        let first = |field: FieldId| {
            let default = self.object.fields[field].literal_default().filter(|_| kept.defaulted.contains(&field));
            default.cloned().unwrap_or(Value::Null)
        };
        let group = |row: Row| {
            let amount = |index: usize| row[1 + width + index].to_decimal().unwrap_or_default();
            let key = |&field: &FieldId| place(field, &old.keys).map_or_else(|| first(field), |at| row[1 + at].clone());
            let sum = |&field: &FieldId| match place(field, &old.sums) {
                Some(at) => amount(1 + at),
                None => amount(0) * self.units(dialect, field, &first(field)),
            };
            (self.keys.iter().map(key).collect(), [amount(0)].into_iter().chain(self.sums.iter().map(sum)).collect())
        };
        Ok(Some(connection.query(&sql, &[], &kinds)?.into_iter().map(group).collect()))
    }
}
