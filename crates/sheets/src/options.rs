//! What a caller says about the files. An error is pinned to the option that settles it.

use docent_model::names::{self, Notes};
use docent_model::text::quote;
use docent_model::{Error, Problems, Result};
use encoding_rs::Encoding;

use crate::cell::{Mark, Order};

const TYPES: &[&str] =
    &["text", "integer", "decimal", "float", "boolean", "date", "datetime", "choice", "email", "url", "json"];

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Everything goes into this object, existing or new.
    pub object: Option<String>,
    /// Only this sheet.
    pub sheet: Option<String>,
    /// `day-first` or `month-first`.
    pub dates: Option<String>,
    /// `point` or `comma`.
    pub decimal: Option<String>,
    /// The header's row number; 0 where there is none.
    pub header: Option<usize>,
    pub encoding: Option<String>,
    /// The columns or fields that identify a record, or `none`.
    pub key: Vec<String>,
    /// Columns to leave out.
    pub skip: Vec<String>,
    /// The numbers of rows to leave out.
    pub skip_rows: Vec<u64>,
    /// `Column=field`.
    pub map: Vec<String>,
    /// `Column=type`, for new objects.
    pub types: Vec<String>,
}

/// The options, checked.
pub(crate) struct Settings<'a> {
    pub given: &'a Options,
    pub order: Option<Order>,
    pub mark: Option<Mark>,
    pub encoding: Option<&'static Encoding>,
    map: Vec<(&'a str, &'a str)>,
    types: Vec<(&'a str, &'a str)>,
}

impl<'a> Settings<'a> {
    pub fn new(given: &'a Options) -> Result<Self> {
        let mut problems = Problems::default();
        let mut word = |option: &str, what: &str, given: Option<&str>, words: &[&'static str]| {
            problems.keep(option, names::pick(what, given?, words.iter().copied(), &mut Notes::default()))
        };
        let order = word("dates", "order of dates", given.dates.as_deref(), &Order::BOTH.map(Order::name));
        let mark = word("decimal", "decimal mark", given.decimal.as_deref(), &Mark::BOTH.map(Mark::name));
        let (map, types) = (pairs("map", "field", &given.map)?, pairs("types", "type", &given.types)?);
        let types = (types.into_iter())
            .filter_map(|(column, kind)| Some((column, word("types", "type", Some(kind), TYPES)?)))
            .collect();
        let encoding = given.encoding.as_ref().and_then(|label| {
            let unknown = || Error::invalid(format!("{} is not an encoding like utf-8 or windows-1252.", quote(label)));
            problems.keep("encoding", Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(unknown))
        });
        let order = Order::BOTH.into_iter().find(|each| Some(each.name()) == order);
        let mark = Mark::BOTH.into_iter().find(|each| Some(each.name()) == mark);
        problems.finish(Ok(Self { given, order, mark, encoding, map, types }))
    }

    /// Refuses an option that names a column which no file has.
    pub fn check_columns(&self, columns: &[&str]) -> Result<()> {
        let skip = self.given.skip.iter().map(|column| ("skip", column.as_str()));
        let map = self.map.iter().map(|(column, _)| ("map", *column));
        let types = self.types.iter().map(|(column, _)| ("types", *column));
        let mut problems = Problems::default();
        for (option, given) in skip.chain(map).chain(types) {
            if !columns.iter().any(|column| is_same(given, column)) {
                problems.push(crate::naming::unknown("column", given, columns).at(option));
            }
        }
        problems.check()
    }

    pub fn skips(&self, column: &str) -> bool {
        self.given.skip.iter().any(|given| is_same(given, column))
    }

    pub fn field_of(&self, column: &str) -> Option<&'a str> {
        look_up(&self.map, column)
    }

    pub fn type_of(&self, column: &str) -> Option<&'a str> {
        look_up(&self.types, column)
    }

    pub fn wants_no_key(&self) -> bool {
        matches!(self.given.key.as_slice(), [only] if is_same(only, "none"))
    }
}

pub(crate) fn is_same(a: &str, b: &str) -> bool {
    names::key(a) == names::key(b)
}

fn look_up<'a>(pairs: &[(&str, &'a str)], column: &str) -> Option<&'a str> {
    pairs.iter().find(|(given, _)| is_same(given, column)).map(|(_, value)| *value)
}

fn pairs<'a>(option: &str, right: &str, given: &'a [String]) -> Result<Vec<(&'a str, &'a str)>> {
    let pair = |text: &'a String| {
        let pair = text.rsplit_once('=').map(|(column, value)| (column, value.trim()));
        let wrong = || Error::invalid(format!("Expected Column={right}, but got {}.", quote(text))).at(option);
        pair.filter(|(_, value)| !value.is_empty()).ok_or_else(wrong)
    };
    given.iter().map(pair).collect()
}
