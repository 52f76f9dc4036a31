//! Where databases differ. Identifiers come only from a checked definition; values are always bound.

use docent_model::expr::Function;
use docent_model::{App, Object, Type, Value};

/// Counts records in the order of their creation. No field can have this name.
pub const ROW: &str = "\"$row\"";

/// A piece of SQL and the type of its value.
pub struct Term {
    pub sql: String,
    pub kind: Type,
}

pub trait Dialect: Send + Sync {
    fn table(&self, app: &App, object: &Object) -> String;

    /// An index's name, which must be unique across tables.
    fn index(&self, app: &App, object: &Object, name: &str) -> String;

    /// The definition of the [`ROW`] column.
    fn row_column(&self) -> &'static str;

    fn column_type(&self, kind: &Type) -> String;

    /// A value of that type, as it is bound.
    fn stored(&self, value: &Value, kind: &Type) -> Value;

    /// The bound parameter with that number, counted from 1.
    fn parameter(&self, number: usize, kind: &Type) -> String;

    /// Whether the database compares values of the two types rightly by itself.
    fn compares(&self, a: &Type, b: &Type) -> bool;

    fn call(&self, app: &App, function: Function, arguments: &[Term], result: &Type) -> String;

    /// Free text as it is sorted: by code point, with A to Z taken as a to z.
    fn alphabetical(&self, text: &str) -> String;

    /// Statements that set up the text index of a new table.
    fn create_search(&self, table: &str) -> Vec<String>;

    /// Sets the indexed words (parameter 2) of the record with an id (parameter 1).
    fn index_words(&self, table: &str) -> String;

    /// Takes the record with an id (parameter 1) out of the text index.
    fn forget_words(&self, table: &str) -> String;

    /// What is bound to find words that begin with each of `words`.
    fn search_pattern(&self, words: &[String]) -> String;

    /// The condition that the record called `alias` matches the bound `pattern`.
    fn search(&self, table: &str, alias: &str, pattern: &str) -> String;
}

pub fn column(object: &Object, field: usize) -> String {
    ["\"", &object.fields[field].name, "\""].concat()
}
