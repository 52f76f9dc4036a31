//! Evaluates an expression on values that are at hand.

use jiff::tz::TimeZone;

use super::{Comparison, Expr, Path, function};
use crate::{Error, Result, Type, Value};

/// Where an expression's fields and variables come from.
pub trait Values {
    fn field(&self, path: &Path) -> Result<Value>;
    fn variable(&self, name: &str, path: &Path) -> Result<Value>;
    fn zone(&self) -> &TimeZone;
}

impl Expr {
    /// Logic has three values, as in OData: null is unknown.
    pub fn eval(&self, values: &dyn Values) -> Result<Value> {
        Ok(match self {
            Expr::Literal(value) => value.clone(),
            Expr::Field(path) => values.field(path)?,
            Expr::Variable(name, path) => values.variable(name, path)?,
            Expr::Not(inner) => match inner.eval(values)? {
                Value::Boolean(value) => Value::Boolean(!value),
                _ => Value::Null,
            },
            Expr::And(items) => decide(items, false, values)?,
            Expr::Or(items) => decide(items, true, values)?,
            Expr::Compare(comparison, a, b) => Value::Boolean(comparison.holds(&a.eval(values)?, &b.eval(values)?)),
            Expr::In(item, list) => {
                let item = item.eval(values)?;
                Value::Boolean(list.iter().any(|listed| Comparison::Eq.holds(&item, listed)))
            }
            Expr::Call(function, arguments, kind) => {
                let arguments = arguments.iter().map(|argument| argument.eval(values)).collect::<Result<Vec<_>>>()?;
                kind.widen(function.apply(&arguments, values.zone())?)
            }
            Expr::Any { .. } | Expr::Over { .. } | Expr::Holds(..) => {
                return Err(Error::internal("only a source can test child records"));
            }
        })
    }

    /// A copy with each variable replaced by its value, as a source needs it.
    pub fn filled(&self, values: &dyn Values) -> Result<Expr> {
        let mut filled = self.clone();
        filled.rewrite(&mut |part| {
            if matches!(part, Expr::Variable(..) | Expr::Call(..)) && !part.varies() {
                *part = Expr::Literal(part.eval(values)?);
            }
            Ok(())
        })?;
        Ok(filled)
    }
}

fn decide(items: &[Expr], decisive: bool, values: &dyn Values) -> Result<Value> {
    let mut result = Value::Boolean(!decisive);
    for item in items {
        match item.eval(values)? {
            Value::Boolean(value) if value == decisive => return Ok(Value::Boolean(decisive)),
            Value::Boolean(_) => {}
            _ => result = Value::Null,
        }
    }
    Ok(result)
}

impl Type {
    /// Brings a function's result to its declared type, where that is a wider kind of number.
    pub fn widen(&self, value: Value) -> Value {
        match (self, &value) {
            (Type::Decimal(None), Value::Integer(number)) => Value::Decimal((*number).into()),
            (Type::Float, _) => value.to_float().map_or(value, Value::Float),
            _ => value,
        }
    }

    /// Makes a formula's result storable. This is the only place where Docent rounds unasked.
    pub fn fit_rounded(&self, value: Value) -> Result<Value> {
        let places = match self {
            Type::Integer => Some(0),
            Type::Decimal(scale) => *scale,
            _ => None,
        };
        match places.zip(value.to_decimal()) {
            Some((places, number)) => self.fit(Value::Decimal(function::round(number, places))),
            None => self.fit(value),
        }
    }
}
