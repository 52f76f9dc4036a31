//! SQLite's spelling of what the compiler needs.

use docent_model::expr::Function;
use docent_model::{App, Object, Type, Value};

use super::values::Signature;
use crate::dialect::{Dialect, ROW, Term};

pub struct SqliteDialect;

/// The FTS5 table beside a table.
fn words_of(table: &str) -> String {
    format!("{}$words\"", table.trim_end_matches('"'))
}

impl Dialect for SqliteDialect {
    fn table(&self, app: &App, object: &Object) -> String {
        ["\"app.", &app.name, ".", &object.name, "\""].concat()
    }

    fn index(&self, app: &App, object: &Object, name: &str) -> String {
        format!("\"app.{}.{}${name}\"", app.name, object.name)
    }

    fn row_column(&self) -> &'static str {
        "INTEGER PRIMARY KEY"
    }

    fn column_type(&self, kind: &Type) -> String {
        match kind {
            Type::Integer | Type::Decimal(_) | Type::Boolean | Type::DateTime => "INTEGER",
            Type::Float => "REAL",
            _ => "TEXT",
        }
        .to_owned()
    }

    fn stored(&self, value: &Value, kind: &Type) -> Value {
        match (value, kind) {
            (Value::Decimal(number), Type::Decimal(Some(_))) => {
                number.mantissa().try_into().map_or(Value::Null, Value::Integer)
            }
            _ => value.clone(),
        }
    }

    fn parameter(&self, number: usize, _: &Type) -> String {
        format!("?{number}")
    }

    fn compares(&self, a: &Type, b: &Type) -> bool {
        !a.is_number() || a == b && *a != Type::Decimal(None)
    }

    fn call(&self, app: &App, function: Function, arguments: &[Term], result: &Type) -> String {
        // Choices are left out: they are the only users' text that a type holds.
        let plain = |kind: &Type| if kind.is_text() { Type::Text } else { kind.clone() };
        let kinds = arguments.iter().map(|argument| plain(&argument.kind)).collect();
        let signature: Signature = (function, kinds, plain(result), app.zone.iana_name().unwrap_or("UTC").to_owned());
        let arguments: String = arguments.iter().flat_map(|argument| [",", &argument.sql]).collect();
        format!("docent_apply('{}'{arguments})", serde_json::to_string(&signature).unwrap_or_default())
    }

    fn alphabetical(&self, text: &str) -> String {
        format!("{text} COLLATE NOCASE")
    }

    fn create_search(&self, table: &str) -> Vec<String> {
        // The words arrive folded and split, so the tokenizer has only spaces to find.
        let options = "content='', contentless_delete=1, detail=none, tokenize=ascii";
        vec![format!("CREATE VIRTUAL TABLE {} USING fts5(words, {options})", words_of(table))]
    }

    fn index_words(&self, table: &str) -> String {
        format!(
            "INSERT OR REPLACE INTO {} (rowid,words) VALUES ((SELECT {ROW} FROM {table} WHERE id=?1),?2)",
            words_of(table)
        )
    }

    fn forget_words(&self, table: &str) -> String {
        format!("DELETE FROM {} WHERE rowid=(SELECT {ROW} FROM {table} WHERE id=?1)", words_of(table))
    }

    fn search_pattern(&self, words: &[String]) -> String {
        words.iter().flat_map(|word| ["\"", word, "\"* "]).collect()
    }

    fn search(&self, table: &str, alias: &str, pattern: &str) -> String {
        format!("{alias}.{ROW} IN (SELECT rowid FROM {0} WHERE {0} MATCH {pattern})", words_of(table))
    }
}
