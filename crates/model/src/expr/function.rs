//! Operators and functions: their types and their meaning, written once for every evaluator.

use jiff::tz::TimeZone;
use jiff::{Span, civil};
use rust_decimal::{Decimal, RoundingStrategy};
use serde::{Deserialize, Serialize};

use crate::names::Named;
use crate::text::{fold, like, words};
use crate::{Error, Result, Type, Value};

/// A division is exact to this many places, on every database.
pub const QUOTIENT_PLACES: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Function {
    Add,
    Subtract,
    Multiply,
    Divide,
    Abs,
    Round,
    Contains,
    StartsWith,
    EndsWith,
    Like,
    Lower,
    Upper,
    Length,
    Concat,
    Coalesce,
    If,
    Date,
    Year,
    Month,
    Day,
    AddDays,
    DaysBetween,
    /// -1, 0 or 1. It compares numbers that a database keeps in different forms.
    Order,
    /// Text without case or accents.
    Fold,
    /// Whether a word of the text begins with a folded word, as in `search`.
    HasWord,
    /// `2026-W09`, as in ISO 8601.
    Week,
    /// `2026-03`.
    YearMonth,
    /// `2026-Q1`.
    Quarter,
    /// An instant on the wall clock of the app's time zone.
    Local,
    /// A float as the decimal that it prints as.
    Exact,
    /// Over a group of records, which only a source can work out.
    Total(Reduce),
}

/// All leave out nulls. A sum of nothing is zero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reduce {
    Count,
    Distinct,
    Sum,
    Min,
    Max,
}

#[derive(Clone, Copy)]
pub(super) struct Spelling(&'static [&'static str], pub Function);

impl Named for Spelling {
    fn name(&self) -> &str {
        self.0[0]
    }

    fn aliases(&self) -> impl Iterator<Item = &str> {
        self.0[1..].iter().copied()
    }
}

pub(super) const SPELLINGS: &[Spelling] = &[
    Spelling(&["contains"], Function::Contains),
    Spelling(&["startswith"], Function::StartsWith),
    Spelling(&["endswith"], Function::EndsWith),
    Spelling(&["tolower", "lower"], Function::Lower),
    Spelling(&["toupper", "upper"], Function::Upper),
    Spelling(&["length"], Function::Length),
    Spelling(&["concat"], Function::Concat),
    Spelling(&["abs"], Function::Abs),
    Spelling(&["round"], Function::Round),
    Spelling(&["coalesce"], Function::Coalesce),
    Spelling(&["if"], Function::If),
    Spelling(&["date"], Function::Date),
    Spelling(&["year"], Function::Year),
    Spelling(&["month"], Function::Month),
    Spelling(&["day"], Function::Day),
    Spelling(&["week"], Function::Week),
    Spelling(&["quarter"], Function::Quarter),
    Spelling(&["add_days"], Function::AddDays),
    Spelling(&["days_between"], Function::DaysBetween),
];

impl Function {
    /// The result's type, or what the function takes where the arguments do not suit it.
    pub(super) fn result(self, arguments: &[Type]) -> Result<Type, &'static str> {
        use Function::*;
        let all = |test: fn(&Type) -> bool| arguments.iter().all(test);
        if matches!(self, Add | Subtract | Multiply | Divide | Abs) && !all(Type::is_number) {
            return Err("numbers (dates use add_days and days_between)");
        }
        let (result, takes) = match (self, arguments) {
            (Divide, _) => (common(arguments, &Type::Decimal(None)), "two numbers"),
            (Add | Subtract | Multiply, _) => (common(arguments, &Type::Integer), "two numbers"),
            (Abs, _) => (common(arguments, &Type::Integer).filter(|_| arguments.len() == 1), "one number"),
            (Round, [number] | [number, Type::Integer]) if number.is_number() => (Some(Type::Decimal(None)), ""),
            (Round, _) => (None, "a number and, optionally, how many places"),
            (Contains | StartsWith | EndsWith | Like | HasWord, _) => {
                ((arguments.len() == 2 && all(Type::is_text)).then_some(Type::Boolean), "two texts")
            }
            (Lower | Upper | Fold | Length, _) => {
                let result = if self == Length { Type::Integer } else { Type::Text };
                ((arguments.len() == 1 && all(Type::is_text)).then_some(result), "one text")
            }
            (Concat, _) => (
                ((1..=32).contains(&arguments.len()) && all(|kind| !kind.is_json())).then_some(Type::Text),
                "1 to 32 plain values",
            ),
            (Coalesce, _) => (common(arguments, &Type::Null).filter(|_| arguments.len() <= 32), "values of one type"),
            (If, [Type::Boolean, branches @ ..]) if branches.len() == 2 => {
                (common(branches, &Type::Null), "two values of one type after its condition")
            }
            (If, _) => (None, "a condition and two values"),
            (Date, [time]) if time.is_time() => (Some(Type::Date), ""),
            (Year | Month | Day, [time]) if time.is_time() => (Some(Type::Integer), ""),
            (Week | YearMonth | Quarter, [time]) if time.is_time() => (Some(Type::Id), ""),
            (Date | Year | Month | Day | Week | YearMonth | Quarter, _) => (None, "one date"),
            (AddDays, [time, Type::Integer]) if time.is_time() => (Some(time.clone()), ""),
            (AddDays, _) => (None, "a date and a whole number"),
            (DaysBetween, _) => ((arguments.len() == 2 && all(Type::is_time)).then_some(Type::Integer), "two dates"),
            (Order, _) => (Some(Type::Integer), ""),
            (Local | Exact | Total(_), _) => (None, "nothing here"),
        };
        result.filter(|kind| *kind != Type::Null).ok_or(takes)
    }

    /// Whether some values make it fail.
    pub fn can_fail(self) -> bool {
        use Function::*;
        matches!(self, Add | Subtract | Multiply | Divide | Abs | Round | AddDays | Exact)
    }

    /// Null in gives null out, except in `concat`, `coalesce` and `if`. So does dividing by zero.
    pub fn apply(self, arguments: &[Value], zone: &TimeZone) -> Result<Value> {
        use Function::*;
        let day_of = |time: &Value| match time {
            Value::DateTime(instant) => zone.to_datetime(*instant).date(),
            Value::LocalTime(time) => time.date(),
            Value::Date(date) => *date,
            _ => civil::Date::ZERO,
        };
        let result = match (self, arguments) {
            (Concat, _) => Some(Value::Text(arguments.iter().filter(|v| !v.is_null()).map(Value::to_string).collect())),
            (Coalesce, _) => Some(arguments.iter().find(|value| !value.is_null()).cloned().unwrap_or(Value::Null)),
            (If, [condition, yes, no]) => Some(if condition.is_true() { yes } else { no }.clone()),
            _ if arguments.iter().any(Value::is_null) => Some(Value::Null),
            (Add | Subtract | Multiply | Divide, [a, b]) => self.calculate(a, b),
            (Abs, [number]) if number.compare(&Value::Integer(0)).is_some_and(|order| order.is_lt()) => {
                Subtract.calculate(&Value::Integer(0), number)
            }
            (Abs, [number]) => Some(number.clone()),
            (Round, [number]) => number.to_decimal().map(|number| Value::Decimal(round(number, 0))),
            (Round, [number, Value::Integer(places)]) => {
                number.to_decimal().zip(u32::try_from(*places).ok()).map(|(n, places)| Value::Decimal(round(n, places)))
            }
            (Contains | StartsWith | EndsWith | Like, [text, part]) => {
                let (text, part) = (fold(text.text()), fold(part.text()));
                Some(Value::Boolean(match self {
                    Contains => text.contains(&part),
                    StartsWith => text.starts_with(&part),
                    EndsWith => text.ends_with(&part),
                    _ => like(&text, &part),
                }))
            }
            (HasWord, [text, start]) => {
                Some(Value::Boolean(words(text.text()).iter().any(|word| word.starts_with(start.text()))))
            }
            (Lower, [text]) => Some(Value::Text(text.text().to_lowercase())),
            (Upper, [text]) => Some(Value::Text(text.text().to_uppercase())),
            (Fold, [text]) => Some(Value::Text(fold(text.text()))),
            (Length, [text]) => text.text().chars().count().try_into().ok().map(Value::Integer),
            (Date, [time]) => Some(Value::Date(day_of(time))),
            (Year, [time]) => Some(Value::Integer(day_of(time).year().into())),
            (Month, [time]) => Some(Value::Integer(day_of(time).month().into())),
            (Day, [time]) => Some(Value::Integer(day_of(time).day().into())),
            (Week, [time]) => Some(Value::Text(day_of(time).strftime("%G-W%V").to_string())),
            (YearMonth, [time]) => Some(Value::Text(day_of(time).strftime("%Y-%m").to_string())),
            (Quarter, [time]) => Some(Value::Text(day_of(time).strftime("%Y-Q%q").to_string())),
            (Local, [Value::DateTime(instant)]) => Some(Value::LocalTime(zone.to_datetime(*instant))),
            (Exact, [number]) => number.to_decimal().map(Value::Decimal),
            (AddDays, [time, Value::Integer(days)]) => add_days(time, *days, zone),
            (DaysBetween, [from, to]) => Some(Value::Integer(day_of(to).duration_since(day_of(from)).as_hours() / 24)),
            (Order, [a, b]) => a.compare(b).map(|order| Value::Integer(order as i64)),
            _ => None,
        };
        result.ok_or_else(|| Error::invalid("A computed value is out of range."))
    }

    fn calculate(self, a: &Value, b: &Value) -> Option<Value> {
        if self == Function::Divide && b.to_float() == Some(0.0) {
            return Some(Value::Null);
        }
        if matches!(a, Value::Float(_)) || matches!(b, Value::Float(_)) {
            let (a, b) = (a.to_float()?, b.to_float()?);
            let result = match self {
                Function::Add => a + b,
                Function::Subtract => a - b,
                Function::Multiply => a * b,
                _ => a / b,
            };
            return result.is_finite().then_some(Value::Float(result));
        }
        let (x, y) = (a.to_decimal()?, b.to_decimal()?);
        let result = match self {
            Function::Add => x.checked_add(y),
            Function::Subtract => x.checked_sub(y),
            Function::Multiply => x.checked_mul(y),
            _ => return x.checked_div(y).map(|quotient| Value::Decimal(round(quotient, QUOTIENT_PLACES).normalize())),
        }?;
        match (a, b) {
            (Value::Integer(_), Value::Integer(_)) => i64::try_from(result).ok().map(Value::Integer),
            _ => Some(Value::Decimal(result)),
        }
    }
}

/// Halves go away from zero, as on an invoice.
pub fn round(number: Decimal, places: u32) -> Decimal {
    number.round_dp_with_strategy(places, RoundingStrategy::MidpointAwayFromZero)
}

fn add_days(time: &Value, days: i64, zone: &TimeZone) -> Option<Value> {
    let days = Span::new().try_days(days).ok()?;
    match time {
        Value::Date(date) => date.checked_add(days).ok().map(Value::Date),
        Value::LocalTime(time) => time.checked_add(days).ok().map(Value::LocalTime),
        Value::DateTime(instant) => {
            zone.to_timestamp(zone.to_datetime(*instant).checked_add(days).ok()?).ok().map(Value::DateTime)
        }
        _ => None,
    }
}

/// The type that can hold a value of any of `kinds`, and of `least`.
fn common(kinds: &[Type], least: &Type) -> Option<Type> {
    kinds.iter().try_fold(least.clone(), |common, kind| match (common, kind) {
        (common, kind) if !common.is_like(kind) => None,
        (Type::Null, Type::Decimal(_)) => Some(Type::Decimal(None)),
        (Type::Null, kind) => Some(kind.clone()),
        (common, kind) if common == *kind || *kind == Type::Null => Some(common),
        (Type::Float, _) | (_, Type::Float) => Some(Type::Float),
        (common, _) if common.is_number() => Some(Type::Decimal(None)),
        _ => Some(Type::Text),
    })
}
