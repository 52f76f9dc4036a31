//! SQLite's spelling of what the compiler needs.

use docent_model::expr::Function;
use docent_model::{App, Object, Type, Value};
use rusqlite::types::Value as Stored;

use super::values::{self, Signature};
use crate::dialect::{Dialect, ROW, Term, Vectors, Words, quoted};

pub struct SqliteDialect;

const WORDS: &str = "$words";
const VOCABULARY: &str = "$vocabulary";
/// Looking for each word that has a prefix pays only while they are few.
const MOST_COMPLETIONS: usize = 4;

impl Dialect for SqliteDialect {
    fn vectors(&self) -> Vectors {
        Vectors {
            is_there: "SELECT count(*) FROM sqlite_schema WHERE name='docent_vectors'",
            create: "CREATE TABLE docent_vectors (digest TEXT PRIMARY KEY, embedding TEXT NOT NULL)",
        }
    }

    fn table(&self, app: &App, name: &str) -> String {
        ["\"app.", &app.name, ".", name, "\""].concat()
    }

    fn new_name(&self, app: &App, name: &str) -> String {
        self.table(app, name)
    }

    fn around_reshape(&self, _: &App, _: &App) -> [Vec<String>; 2] {
        Default::default()
    }

    fn create_table(&self, app: &App, object: &Object, columns: &str) -> Vec<String> {
        let (table, words) = (self.table(app, &object.name), self.table(app, &[&object.name, WORDS].concat()));
        // The words arrive folded and split, so the tokenizer has only spaces to find.
        let options = "content='', contentless_delete=1, detail=none, tokenize=ascii";
        vec![
            format!("CREATE TABLE {table} ({ROW} INTEGER PRIMARY KEY,{columns})"),
            format!("CREATE VIRTUAL TABLE {words} USING fts5(words, {options})"),
        ]
    }

    fn vocabulary(&self, app: &App, object: &Object) -> Option<[String; 2]> {
        let [words, list] = [WORDS, VOCABULARY].map(|ending| self.table(app, &[&object.name, ending].concat()));
        Some([format!("CREATE VIRTUAL TABLE {list} USING fts5vocab({words},instance)"), self.drop_table(&list)])
    }

    fn can_refer_ahead(&self) -> bool {
        true
    }

    fn clustered(&self) -> &'static str {
        " WITHOUT ROWID"
    }

    fn after_placing(&self, _: &str) -> Option<String> {
        None
    }

    fn drop_table(&self, table: &str) -> String {
        format!("DROP TABLE {table}")
    }

    /// Every index ends in the row's number by itself.
    fn index_keys(&self, keys: &[String]) -> String {
        keys.join(",")
    }

    fn column_type(&self, kind: &Type) -> String {
        match kind {
            Type::Integer | Type::Decimal(Some(_)) | Type::Boolean | Type::DateTime => "INTEGER",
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

    fn literal(&self, value: &Value) -> String {
        match values::owned(value) {
            Stored::Integer(number) => number.to_string(),
            Stored::Text(text) => quoted(&text),
            _ => value.to_string(),
        }
    }

    fn placeholder(&self, number: usize) -> String {
        format!("?{number}")
    }

    fn parameter(&self, number: usize, _: &Type) -> String {
        self.placeholder(number)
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

    fn numerical(&self, sql: &str, kind: &Type) -> String {
        if *kind == Type::Decimal(None) { format!("{sql} COLLATE docent_number") } else { sql.to_owned() }
    }

    fn sum(&self, sql: &str, kind: &Type) -> String {
        if *kind == Type::Decimal(None) { format!("docent_sum({sql})") } else { format!("coalesce(sum({sql}),0)") }
    }

    fn plus(&self, a: &str, b: &str) -> String {
        format!("docent_plus({a},{b})")
    }

    fn words(&self) -> Words {
        Words::Beside(WORDS)
    }

    fn words_value(&self, words: &[&str]) -> String {
        words.join(" ")
    }

    fn search_pattern(&self, words: &[String]) -> String {
        serde_json::json!(words).to_string()
    }

    /// The index reads every match of a prefix, but only as many of a whole word as are asked for. So a prefix with few
    /// completions gives way to those.
    fn search(&self, app: &App, object: &Object, number: usize, enough: Option<usize>) -> String {
        let [index, list] = [WORDS, VOCABULARY].map(|ending| self.table(app, &[&object.name, ending].concat()));
        let prefix = r#"'"'||w.value||'"*'"#;
        let next =
            |from: &str| format!("(SELECT term FROM {list} WHERE term>={from} AND term<=w.value||char(1114111))");
        let (first, following) = (next("w.value"), next("word||char(1)"));
        let completed = format!(
            r#"(WITH RECURSIVE c(word) AS (SELECT {first} UNION ALL SELECT {following} FROM c WHERE word NOTNULL LIMIT {MOST_COMPLETIONS}+1)
            SELECT iif(count(word)>{MOST_COMPLETIONS},{prefix},'('||coalesce(group_concat('"'||word||'"',' OR '),'""')||')') FROM c)"#
        );
        let first = enough.map(|enough| format!(" ORDER BY rowid LIMIT {enough}")).unwrap_or_default();
        let pattern = format!("(SELECT group_concat({completed},' AND ') FROM json_each(?{number}) w)");
        format!("t0.{ROW} IN (SELECT rowid FROM {index} WHERE {index} MATCH {pattern}{first})")
    }
}
