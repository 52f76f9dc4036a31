//! PostgreSQL's spelling of what the compiler needs. Each app has a schema, and all text compares by code point.

use docent_model::expr::{Function, QUOTIENT_PLACES};
use docent_model::text::hex;
use docent_model::{App, Object, Type, Value};
use sha2::{Digest, Sha256};

use crate::dialect::{Dialect, ROW, Term, Words, quoted};

const WORDS: &str = "\"$words\"";
/// PostgreSQL cuts a longer name without a word.
const MOST_NAME_BYTES: usize = 63;

pub struct PostgresDialect;

impl PostgresDialect {
    /// An empty table that exists only while the app is at that version.
    pub fn marker(app: &App) -> String {
        Self.table(app, &format!("$version {}", app.version))
    }

    fn type_name(kind: &Type) -> &'static str {
        match kind {
            Type::Integer => "bigint",
            Type::Decimal(_) => "numeric",
            Type::Float => "double precision",
            Type::Boolean => "boolean",
            Type::Date => "date",
            Type::DateTime => "timestamptz",
            // Unlike jsonb, it keeps the order of keys.
            kind if kind.is_json() => "json",
            _ => "text",
        }
    }
}

impl Dialect for PostgresDialect {
    fn table(&self, app: &App, name: &str) -> String {
        format!("\"app.{}\".{}", app.name, self.new_name(app, name))
    }

    fn new_name(&self, _: &App, name: &str) -> String {
        if name.len() <= MOST_NAME_BYTES {
            return format!("\"{name}\"");
        }
        let digest = hex(&Sha256::digest(name)[..8]);
        format!("\"{}${digest}\"", &name[..MOST_NAME_BYTES - 17])
    }

    fn around_reshape(&self, old: &App, new: &App) -> [Vec<String>; 2] {
        let schema = format!("SCHEMA \"app.{}\"", new.name);
        let first =
            if old.version == 0 { format!("CREATE {schema}") } else { format!("DROP TABLE {}", Self::marker(old)) };
        let last =
            if new.version == 0 { format!("DROP {schema}") } else { format!("CREATE TABLE {} ()", Self::marker(new)) };
        [vec![first], vec![last]]
    }

    fn create_table(&self, app: &App, object: &Object, columns: &str) -> Vec<String> {
        let table = self.table(app, &object.name);
        let key = format!("{ROW} bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY");
        vec![
            format!("CREATE TABLE {table} ({key},{columns},{WORDS} tsvector)"),
            format!("CREATE INDEX ON {table} USING gin ({WORDS})"),
        ]
    }

    /// Tables that refer to each other go one at a time, with their references.
    fn drop_table(&self, table: &str) -> String {
        format!("DROP TABLE {table} CASCADE")
    }

    fn column_type(&self, kind: &Type) -> String {
        match (kind, Self::type_name(kind)) {
            (Type::Decimal(Some(scale)), _) => format!("numeric(19,{scale})"),
            (_, "text") => "text COLLATE \"C\"".to_owned(),
            (_, name) => name.to_owned(),
        }
    }

    fn index_keys(&self, keys: &[String]) -> String {
        keys.iter().map(|key| format!("({key}) NULLS FIRST,")).chain([ROW.to_owned()]).collect()
    }

    fn stored(&self, value: &Value, _: &Type) -> Value {
        value.clone()
    }

    fn literal(&self, value: &Value) -> String {
        quoted(&value.to_string())
    }

    fn placeholder(&self, number: usize) -> String {
        format!("${number}")
    }

    fn parameter(&self, number: usize, kind: &Type) -> String {
        match Self::type_name(kind) {
            "text" => format!("(${number}::text COLLATE \"C\")"),
            name => format!("${number}::{name}"),
        }
    }

    fn compares(&self, _: &Type, _: &Type) -> bool {
        true
    }

    fn call(&self, app: &App, function: Function, arguments: &[Term], result: &Type) -> String {
        use Function::*;
        let zone = quoted(app.zone.iana_name().unwrap_or("UTC"));
        let day = |term: &Term| match term.kind {
            Type::DateTime => format!("({} AT TIME ZONE {zone})::date", term.sql),
            _ => term.sql.clone(),
        };
        let as_text = |term: &Term| match term.kind {
            Type::DateTime => {
                format!("rtrim(rtrim(to_char({},'YYYY-MM-DD\"T\"HH24:MI:SS.US'),'0'),'.')||'Z'", term.sql)
            }
            _ => format!("{}::text", term.sql),
        };
        let all = |each: &dyn Fn(&Term) -> String| arguments.iter().map(each).collect::<Vec<_>>().join(",");
        let (first, second) = (&arguments[0], arguments.get(1));
        let (a, b) = (&first.sql, second.map_or("0", |term| &term.sql));
        let sql = match function {
            Add => format!("{a}+{b}"),
            Subtract => format!("{a}-{b}"),
            Multiply => format!("{a}*{b}"),
            Divide if *result == Type::Float => format!("{a}/nullif({b},0)"),
            Divide => format!("trim_scale(round(round({a}::numeric,30)/nullif({b},0),{QUOTIENT_PLACES}))"),
            Abs => format!("abs({a})"),
            Round => format!("round({a}::text::numeric,least({b},28)::int)"),
            Contains => format!("strpos(docent_fold({a}),docent_fold({b}))>0"),
            StartsWith => format!("starts_with(docent_fold({a}),docent_fold({b}))"),
            EndsWith => format!("starts_with(reverse(docent_fold({a})),reverse(docent_fold({b})))"),
            Like => format!("docent_fold({a}) LIKE docent_fold({b}) ESCAPE ''"),
            Lower => format!("lower({a} COLLATE \"und-x-icu\")"),
            Upper => format!("upper({a} COLLATE \"und-x-icu\")"),
            Fold => format!("docent_fold({a})"),
            Length => format!("length({a})"),
            Concat => format!("concat({})", all(&as_text)),
            Coalesce => format!("coalesce({})", all(&|term| term.sql.clone())),
            If => format!("CASE WHEN {a} THEN {b} ELSE {} END", arguments.get(2).map_or("NULL", |term| &term.sql)),
            Date => day(first),
            Year | Month | Day => format!("extract({function:?} FROM {})", day(first)),
            AddDays if first.kind == Type::Date => format!("{a}+{b}::int"),
            AddDays => format!("(({a} AT TIME ZONE {zone})+make_interval(days=>{b}::int)) AT TIME ZONE {zone}"),
            DaysBetween => format!("{}-{}", second.map(day).unwrap_or_default(), day(first)),
            Order => format!("sign({a}-{b})"),
        };
        match Self::type_name(result) {
            "text" => format!("(({sql})::text COLLATE \"C\")"),
            name => format!("({sql})::{name}"),
        }
    }

    fn alphabetical(&self, text: &str) -> String {
        format!("lower({text})")
    }

    fn words(&self) -> Words {
        Words::Within(WORDS)
    }

    /// A word is letters and digits, so quoting it needs no escapes.
    fn words_value(&self, words: &[String]) -> String {
        words.iter().flat_map(|word| ["'", word, "' "]).collect()
    }

    fn search_pattern(&self, words: &[String]) -> String {
        words.iter().map(|word| format!("'{word}':*")).collect::<Vec<_>>().join("&")
    }

    fn search(&self, _: &App, _: &Object, number: usize) -> String {
        format!("t0.{WORDS}@@${number}::tsquery")
    }
}
