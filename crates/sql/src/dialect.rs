//! Where databases differ. Identifiers come only from a checked definition; values are bound, or quoted in one place.

use docent_model::expr::Function;
use docent_model::{App, FieldId, Object, Type, Value};

/// Counts records in the order of their creation. No field can have this name.
pub const ROW: &str = "\"$row\"";

/// A piece of SQL and the type of its value.
pub struct Term {
    pub sql: String,
    pub kind: Type,
}

/// Where a record's words are indexed.
pub enum Words {
    /// In a table of their own, whose name is the object's and this ending.
    Beside(&'static str),
    /// In this column of the record's row.
    Within(&'static str),
}

/// Statements about the table of embeddings.
pub struct Vectors {
    /// Gives 1 or 0.
    pub is_there: &'static str,
    pub create: &'static str,
}

pub trait Dialect: Send + Sync {
    fn vectors(&self) -> Vectors;

    /// A table or index of an app, as a query names it.
    fn table(&self, app: &App, name: &str) -> String;

    /// The same, as `CREATE INDEX` and `RENAME TO` name it.
    fn new_name(&self, app: &App, name: &str) -> String;

    /// What comes before and what after the changes to an app's tables.
    fn around_reshape(&self, old: &App, new: &App) -> [Vec<String>; 2];

    /// Creates an object's table with those columns, and its text index.
    fn create_table(&self, app: &App, object: &Object, columns: &str) -> Vec<String>;

    /// Where the text index needs a list of its words, the statements that create and drop that. It cannot be renamed.
    fn vocabulary(&self, _: &App, _: &Object) -> Option<[String; 2]> {
        None
    }

    /// Whether a new table may refer to one that is yet to be created.
    fn can_refer_ahead(&self) -> bool;

    /// What ends the definition of a table that is only ever read by its key.
    fn clustered(&self) -> &'static str;

    /// What makes the table's next records come after those that were given their positions.
    fn after_placing(&self, table: &str) -> Option<String>;

    fn drop_table(&self, table: &str) -> String;

    fn column_type(&self, kind: &Type) -> String;

    /// An index's keys, such that it serves the order that the compiler asks for, ties included.
    fn index_keys(&self, keys: &[String]) -> String;

    /// A value of that type, as it is bound.
    fn stored(&self, value: &Value, kind: &Type) -> Value;

    /// A stored value as a constant, for a column's default.
    fn literal(&self, value: &Value) -> String;

    /// The bound parameter with that number, counted from 1, where its type follows from its place.
    fn placeholder(&self, number: usize) -> String;

    fn parameter(&self, number: usize, kind: &Type) -> String;

    /// Whether the database compares values of the two types rightly by itself.
    fn compares(&self, a: &Type, b: &Type) -> bool;

    fn call(&self, app: &App, function: Function, arguments: &[Term], result: &Type) -> String;

    /// Free text as it is sorted: by code point, with A to Z taken as a to z.
    fn alphabetical(&self, text: &str) -> String;

    /// A value such that it is ordered rightly, if it is a number.
    fn numerical(&self, sql: &str, _kind: &Type) -> String {
        sql.to_owned()
    }

    /// Exact, and zero where there is nothing to add up.
    fn sum(&self, sql: &str, kind: &Type) -> String;

    /// The sum of two decimals that have no scale, for a statement that runs once for each write.
    fn plus(&self, a: &str, b: &str) -> String;

    fn words(&self) -> Words;

    /// What is bound to index these words.
    fn words_value(&self, words: &[&str]) -> String;

    /// What is bound to find words that begin with each of `words`.
    fn search_pattern(&self, words: &[String]) -> String;

    /// The condition that `t0` matches the pattern in the parameter with that number. It may stop at `enough` of the
    /// earliest records.
    fn search(&self, app: &App, object: &Object, number: usize, enough: Option<usize>) -> String;
}

pub fn column(object: &Object, field: FieldId) -> String {
    let name = object.fields[field].name.as_str();
    // PostgreSQL keeps these names for itself.
    let end = if matches!(name, "xmin" | "xmax" | "cmin" | "cmax" | "ctid" | "tableoid") { "$\"" } else { "\"" };
    ["\"", name, end].concat()
}

/// The table that indexes a list of records: a row for each `source` and `target`.
pub fn links_of(object: &Object, field: FieldId) -> String {
    format!("{}${}$links", object.name, object.fields[field].name)
}

pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
