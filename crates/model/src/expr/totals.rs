//! Binding the figures and the keys of an aggregate.

use super::bind::{Binder, fault};
use super::parse::{Fault, Form, Parsed, Syntax};
use super::{Expr, Function, Path, Reduce, Scope};
use crate::app::{ID, Member};
use crate::names::{self, Notes};
use crate::{Error, Result, Type, Value};

/// Where in a figure the binder is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Level {
    Record,
    Figure,
    /// Inside a sum, where a float counts as the decimal that it prints as.
    Summand,
}

/// `None` is the average.
const TOTALS: &[(&[&str], Option<Reduce>)] = &[
    (&["count"], Some(Reduce::Count)),
    (&["countdistinct", "distinctcount", "distinct"], Some(Reduce::Distinct)),
    (&["sum"], Some(Reduce::Sum)),
    (&["avg", "average", "mean"], None),
    (&["min", "minimum"], Some(Reduce::Min)),
    (&["max", "maximum"], Some(Reduce::Max)),
];
const PERIODS: [(&str, Function); 4] =
    [("day", Function::Date), ("week", Function::Week), ("month", Function::YearMonth), ("quarter", Function::Quarter)];

pub(super) fn total_named(name: &str) -> Option<Option<Reduce>> {
    let key = names::key(name);
    TOTALS.iter().find(|(spellings, _)| spellings.contains(&key.as_str())).map(|(_, reduce)| *reduce)
}

impl Scope<'_> {
    /// Reads `count`, `sum(price * quantity)` or `sum(total) / count`.
    pub fn figure(self, source: &str, notes: &mut Notes) -> Result<Expr> {
        let mut source = source.replace("(*)", "()");
        // The two spellings are equally long, so no position moves.
        for (at, spelling) in source.to_ascii_lowercase().match_indices("count(distinct ") {
            source.replace_range(at..at + spelling.len(), "count_distinct(");
        }
        let figure = self.bind(&source, notes, |binder, syntax| {
            binder.level = Level::Figure;
            binder.expr(syntax)
        })?;
        match figure.has(|part| matches!(part, Expr::Call(Function::Total(_), ..))) {
            true => Ok(figure),
            false => Err(Error::invalid("A metric is count, or count_distinct, sum, avg, min or max of a field.")),
        }
    }

    /// Reads `status`, `customer.country` or `month(placed_at)`. Here a month is that of one year.
    pub fn group_key(self, source: &str, notes: &mut Notes) -> Result<Expr> {
        self.bind(source, notes, |binder, syntax| {
            let key = match &syntax.form {
                Form::Call(name, times)
                    if let Some((_, period)) = PERIODS.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)) =>
                {
                    binder.call(syntax.at, name, *period, times)?
                }
                _ => binder.expr(syntax)?,
            };
            match key.kind() {
                kind if kind.is_json() => Err(Fault::new(syntax.at, format!("A {} makes no groups.", kind.name()))),
                _ if !key.varies() => Err(Fault::new(syntax.at, "This is no field. Write its name without quotes.")),
                _ => Ok(key),
            }
        })
    }
}

impl Expr {
    pub fn total(reduce: Reduce, of: Expr) -> Self {
        let kind = if matches!(reduce, Reduce::Count | Reduce::Distinct) { Type::Integer } else { of.kind() };
        Expr::Call(Function::Total(reduce), vec![of], kind)
    }

    pub fn count() -> Self {
        Self::total(Reduce::Count, Expr::Literal(Value::Boolean(true)))
    }

    /// The relation through which it reads all that it reads of the record at that scope, if there is one.
    fn beyond(&self, scope: usize) -> Option<Vec<(usize, usize)>> {
        let mut starts = Vec::new();
        self.visit(&mut |part| starts.extend(part.path().filter(|path| path.scope == scope)));
        let ways = starts.iter().map(|path| &path.steps[..path.steps.len().saturating_sub(1)]);
        let shared = ways.reduce(|a, b| &a[..a.iter().zip(b).take_while(|(a, b)| a == b).count()])?;
        (!shared.is_empty()).then(|| shared.to_vec())
    }
}

impl<'a> Binder<'a> {
    /// A field outside every total has no one value for the group.
    pub(super) fn bare_name(&mut self, at: usize, name: &str) -> Parsed<Expr> {
        if name.eq_ignore_ascii_case("count") {
            return Ok(Expr::count());
        }
        let example = if self.name(name).map_err(fault(at))?.kind().is_number() { "sum" } else { "count_distinct" };
        Err(Fault::new(at, format!("{name} is a field. Total it, as in {example}({name}), or put it in groupBy.")))
    }

    pub(super) fn total(&mut self, at: usize, name: &str, reduce: Option<Reduce>, given: &[Syntax]) -> Parsed<Expr> {
        let of = match (given, reduce) {
            ([], Some(Reduce::Count)) => return Ok(Expr::count()),
            ([of], _) => of,
            _ => return Err(Fault::new(at, format!("{name} takes one field or calculation."))),
        };
        let Some(reduce) = reduce else {
            let (sum, count) = (self.reduced(name, Reduce::Sum, of)?, self.reduced(name, Reduce::Count, of)?);
            return Ok(Expr::Call(Function::Divide, vec![sum, count], Type::Decimal(None)));
        };
        self.reduced(name, reduce, of)
    }

    fn reduced(&mut self, name: &str, reduce: Reduce, syntax: &Syntax) -> Parsed<Expr> {
        let list = self.list_in(syntax);
        let children = list.map(|list| self.children(list).map_err(fault(syntax.at))).transpose()?;
        self.records.extend(
            list.zip(children.as_ref())
                .map(|(list, (_, object, _))| (Some(list.to_owned()), &self.scope.app.objects[*object])),
        );
        self.level = if reduce == Reduce::Sum { Level::Summand } else { Level::Record };
        let of = self.expr(syntax);
        self.level = Level::Figure;
        self.records.truncate(1);
        let (mut of, refuse) = (of?, |why: String| Err(Fault::new(syntax.at, why)));
        match (reduce, of.kind()) {
            (Reduce::Sum, kind) if !kind.is_number() => {
                return refuse(format!("{name} takes a number, not {}.", kind.name()));
            }
            (Reduce::Distinct | Reduce::Min | Reduce::Max, kind) if kind.is_json() || kind == Type::Null => {
                return refuse(format!("{name} cannot compare a {}.", kind.name()));
            }
            (Reduce::Min | Reduce::Max, Type::Boolean) => {
                return refuse("A condition has no order. Count it.".to_owned());
            }
            // Whoever counts a condition means the records that meet it.
            (Reduce::Count, Type::Boolean) if !matches!(of, Expr::Field(_)) => {
                let branches = [Value::Integer(1), Value::Null].map(Expr::Literal);
                of = Expr::Call(Function::If, [vec![of], branches.into()].concat(), Type::Integer);
            }
            _ => {}
        }
        let repeats = of.beyond(usize::from(list.is_some())).filter(|_| matches!(reduce, Reduce::Sum | Reduce::Count));
        let Some((parent, object, link)) = children else { return Ok(self.once_each(name, reduce, of, repeats)) };
        if reduce == Reduce::Distinct || repeats.is_some() {
            let object = &self.scope.app.objects[object].name;
            return refuse(format!("This would count some records twice. Aggregate {object} instead."));
        }
        let over = Expr::Over { parent, object, link, total: Box::new(Expr::total(reduce, of)) };
        Ok(Expr::total(if reduce == Reduce::Count { Reduce::Sum } else { reduce }, over))
    }

    /// An order's freight would else be added up once for each of its lines.
    fn once_each(&mut self, name: &str, reduce: Reduce, of: Expr, through: Option<Vec<(usize, usize)>>) -> Expr {
        let mut total = Expr::total(reduce, of);
        if let (Expr::Call(_, arguments, _), Some(mut steps)) = (&mut total, through) {
            let objects = &self.scope.app.objects;
            let (object, field) = steps[steps.len() - 1];
            let target = objects[object].fields[field].kind.target().unwrap_or(object);
            self.notes.add(format!("{name} takes each {} once in a group.", objects[target].noun()));
            steps.push((target, ID));
            arguments.push(Expr::Field(Path { scope: 0, steps, kind: Type::Id }));
        }
        total
    }

    /// The list of children that a name in the expression starts with, as it is spelt there.
    fn list_in<'s>(&self, syntax: &Syntax<'s>) -> Option<&'s str> {
        match &syntax.form {
            Form::Name(dotted) => dotted.split(['.', '/']).next().filter(|first| {
                let member = self.scope.object.and_then(|object| names::find(first, object.members()).ok()?);
                match member {
                    Some(Member::Field(_, field)) => matches!(field.kind, Type::Relations(_)),
                    member => member.is_some(),
                }
            }),
            Form::Not(inner) | Form::In(inner, _) => self.list_in(inner),
            Form::Compare(_, left, right) => self.list_in(left).or_else(|| self.list_in(right)),
            Form::And(items) | Form::Or(items) | Form::Operator(_, items) | Form::Call(_, items) => {
                items.iter().find_map(|item| self.list_in(item))
            }
            _ => None,
        }
    }
}
