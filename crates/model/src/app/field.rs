//! A field: what it may hold, and where its value comes from when no caller gives it.

use super::{About, FieldId, Object, ObjectId};
use crate::expr::Expr;
use crate::query::Metric;
use crate::{Error, Result, Type, Value};

#[derive(Clone, Debug)]
pub struct Field {
    pub about: About,
    pub kind: Type,
    /// In an attached app, its column, or a relation's columns with commas between them.
    pub column: Option<String>,
    pub required: bool,
    /// Only the app's own scripts write it.
    pub read_only: bool,
    /// An action's parameter that takes several values.
    pub list: bool,
    pub min: Value,
    pub max: Value,
    pub max_length: Option<usize>,
    /// A file's most bytes.
    pub max_size: usize,
    pub default: Option<Expr>,
    pub derived: Option<Derived>,
    /// How `derived` was written.
    pub source: String,
    pub numbering: Option<Numbering>,
}

/// A document number: given once, when `when` first holds, from a counter that leaves no gaps.
#[derive(Clone, Debug)]
pub struct Numbering {
    /// `{year}` in it gives each year a counter of its own.
    pub format: IdFormat,
    pub when: Option<Expr>,
}

pub const MOST_FILE_BYTES: usize = 10 << 20;

#[derive(Clone, Debug)]
pub enum Derived {
    /// `rolls_up` is true where a roll-up feeds it, however indirectly.
    Formula { expr: Expr, rolls_up: bool },
    /// Over the [`Object::children`] at that index.
    Rollup { children: usize, metric: Metric, filter: Option<Expr> },
}

/// Generated ids: a running number, padded to `digits`, between two fixed texts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct IdFormat {
    pub prefix: String,
    pub digits: usize,
    pub suffix: String,
}

impl Field {
    pub fn new(about: About, kind: Type) -> Self {
        let (min, max) = (Value::Null, Value::Null);
        let (required, read_only, list) = (false, false, false);
        Self {
            about,
            kind,
            column: None,
            required,
            read_only,
            list,
            min,
            max,
            max_length: None,
            max_size: MOST_FILE_BYTES,
            default: None,
            derived: None,
            source: String::new(),
            numbering: None,
        }
    }

    pub fn literal_default(&self) -> Option<&Value> {
        if let Some(Expr::Literal(value)) = &self.default { Some(value) } else { None }
    }

    /// Whether a caller has to give it.
    pub fn is_needed(&self) -> bool {
        self.required
            && (self.default.is_none() || matches!(self.kind, Type::Relations(_)))
            && self.derived.is_none()
            && !self.read_only
    }

    /// Checks a value of the right type against the field's own limits.
    pub fn check(&self, value: &Value) -> Result<()> {
        let blank = match value {
            // A database's NOT NULL lets blank text through.
            Value::Text(text) => text.trim().is_empty() && self.column.is_none(),
            Value::Json(_) => matches!(self.kind, Type::Relations(_)) && value.ids().is_empty(),
            other => other.is_null(),
        };
        let fault = if blank && self.required {
            "A value is required.".to_owned()
        } else if value.compare(&self.min).is_some_and(|order| order.is_lt()) {
            format!("{value} is below the minimum, {}.", self.min)
        } else if value.compare(&self.max).is_some_and(|order| order.is_gt()) {
            format!("{value} is above the maximum, {}.", self.max)
        } else if let Some(most) = self.max_length.filter(|most| value.text().chars().count() > *most) {
            format!("The text is longer than {most} characters.")
        } else if matches!((&self.kind, value), (Type::File, Value::Json(file)) if file["size"].as_u64() > Some(self.max_size as u64))
        {
            format!("The file is larger than {} bytes.", self.max_size)
        } else {
            return Ok(());
        };
        Err(Error::invalid(fault))
    }
}

impl Derived {
    /// The fields that its value depends on. `object` is the one that it belongs to.
    pub fn inputs(&self, object: &Object) -> Vec<(ObjectId, FieldId)> {
        let steps = |expr: &Expr| -> Vec<_> { expr.paths().iter().flat_map(|path| path.steps.clone()).collect() };
        match self {
            Derived::Formula { expr, .. } => steps(expr),
            Derived::Rollup { children, metric, filter } => {
                let children = &object.children[*children];
                let read = metric.field().into_iter().chain([children.link]).map(|field| (children.object, field));
                filter.iter().flat_map(steps).chain(read).collect()
            }
        }
    }
}

impl Numbering {
    /// The format for that year, and what its counter's name ends in.
    pub fn in_year(&self, year: i16) -> (IdFormat, String) {
        let IdFormat { prefix, digits, suffix } = &self.format;
        let fill = |text: &String| text.replace("{year}", &year.to_string());
        let format = IdFormat { prefix: fill(prefix), digits: *digits, suffix: fill(suffix) };
        let counter = if format == self.format { String::new() } else { format!(".{year}") };
        (format, counter)
    }
}

impl IdFormat {
    pub fn id(&self, number: u64) -> String {
        format!("{}{number:0width$}{}", self.prefix, self.suffix, width = self.digits)
    }

    /// The running number in an id of this format, unless it is too large ever to be reached.
    pub fn number(&self, id: &str) -> Option<u64> {
        let digits = id.strip_prefix(&self.prefix)?.strip_suffix(&self.suffix)?;
        digits.parse().ok().filter(|number| *number < 1_000_000_000_000 && self.id(*number) == id)
    }
}
