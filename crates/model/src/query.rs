//! What the engine asks of a source: typed, with every name resolved and every variable filled in.

use crate::expr::{Expr, Path, Reduce};
use crate::names::Notes;
use crate::text::words;
use crate::{App, Error, FieldId, Object, ObjectId, Result, Row};

const MOST_WORDS: usize = 16;

/// Which records of an object are meant.
#[derive(Clone, Debug)]
pub struct Selection {
    pub object: ObjectId,
    pub filter: Option<Expr>,
    /// Folded words, each of which must begin a word of the record's text.
    pub search: Vec<String>,
    /// The text that they were taken from, for a source that cannot pass over accents.
    pub spelling: String,
    /// For these objects, the only records that exist as far as the query can tell, wherever it reaches them.
    /// The conditions themselves see every record.
    pub within: Vec<(ObjectId, Expr)>,
}

impl Selection {
    pub fn new(object: &Object, filter: impl Into<Option<Expr>>) -> Self {
        Self {
            object: object.id,
            filter: filter.into(),
            search: Vec::new(),
            spelling: String::new(),
            within: Vec::new(),
        }
    }

    /// Narrowed to the records that have the first words of the text.
    pub fn searching(self, text: &str) -> Self {
        Self { search: words(text).into_iter().take(MOST_WORDS).collect(), spelling: text.to_owned(), ..self }
    }

    /// The records whose `field` is the text `value` or, for a list of records, holds that id.
    pub fn by(object: &Object, field: FieldId, value: &str) -> Self {
        Self::new(object, Expr::equals(object, field, value.into()))
    }

    pub fn and(mut self, condition: Expr) -> Self {
        self.filter = Some(match self.filter {
            Some(filter) => Expr::And(vec![filter, condition]),
            None => condition,
        });
        self
    }
}

#[derive(Clone, Debug)]
pub struct Select {
    pub from: Selection,
    pub columns: Columns,
    /// Ties, and a query with no sort, go by order of creation.
    pub sort: Vec<Sort>,
    pub limit: usize,
    /// The `next` of the page before.
    pub cursor: Option<String>,
}

impl Select {
    /// Whole records in the order of their creation.
    pub fn records(from: Selection, limit: usize) -> Self {
        Self { from, columns: Columns::All, sort: Vec::new(), limit, cursor: None }
    }
}

#[derive(Clone, Debug)]
pub enum Columns {
    /// Every field of the object, in order.
    All,
    /// Every field, then the record's position in the order of creation.
    Placed,
    These(Vec<Path>),
}

#[derive(Clone, Debug)]
pub struct Sort {
    pub path: Path,
    pub descending: bool,
}

impl Sort {
    /// Reads `total`, `-total` or `total desc` as a name and whether it descends.
    pub fn direction(given: &str) -> (&str, bool) {
        let given = given.trim();
        match given.rsplit_once([' ', ':']) {
            Some((name, word)) if word.eq_ignore_ascii_case("desc") => (name, true),
            Some((name, word)) if word.eq_ignore_ascii_case("asc") => (name, false),
            _ => (given.trim_start_matches(['+', '-']), given.starts_with('-')),
        }
    }

    pub fn parse(app: &App, object: &Object, given: &str, notes: &mut Notes) -> Result<Self> {
        let (name, descending) = Self::direction(given);
        let path = Path::parse(app, object, name, notes)?;
        if path.kind.is_json() {
            return Err(Error::invalid(format!("{} is a {}, which has no order.", path.name(app), path.kind.name())));
        }
        Ok(Self { path, descending })
    }

    pub fn name(&self, app: &App) -> String {
        format!("{}{}", if self.descending { "-" } else { "" }, self.path.name(app))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Page {
    pub rows: Vec<Row>,
    /// How many records the pages before this one held.
    pub offset: u64,
    pub next: Option<String>,
}

/// Figures for each group of records that have the same keys. With no keys there is one group, even of no records.
#[derive(Clone, Debug)]
pub struct Aggregate {
    pub from: Selection,
    pub keys: Vec<Expr>,
    /// Each reads the records only inside its totals.
    pub figures: Vec<Expr>,
    /// Indexes into the keys and then the figures, each with whether it descends. Ties go by the keys.
    pub sort: Vec<(usize, bool)>,
    pub limit: usize,
    pub offset: u64,
}

impl Aggregate {
    pub fn whole(from: Selection, figures: Vec<Expr>) -> Self {
        Self { from, keys: Vec::new(), figures, sort: Vec::new(), limit: 1, offset: 0 }
    }
}

pub struct Groups {
    /// The keys, then the figures.
    pub rows: Vec<Row>,
    /// How many there are, beside this page too.
    pub total: u64,
}

/// One figure over a set of records.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Metric {
    Count,
    Sum(FieldId),
    Min(FieldId),
    Max(FieldId),
}

impl Metric {
    pub fn figure(self, object: &Object) -> Expr {
        let total = |reduce, field| Expr::total(reduce, Expr::Field(Path::to(object, field)));
        match self {
            Metric::Count => Expr::count(),
            Metric::Sum(field) => total(Reduce::Sum, field),
            Metric::Min(field) => total(Reduce::Min, field),
            Metric::Max(field) => total(Reduce::Max, field),
        }
    }

    pub fn field(self) -> Option<FieldId> {
        match self {
            Metric::Count => None,
            Metric::Sum(field) | Metric::Min(field) | Metric::Max(field) => Some(field),
        }
    }
}
