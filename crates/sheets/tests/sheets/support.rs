use std::io::Write;
use std::path::PathBuf;

use docent_model::{App, Code, Error, Json, Problems, Result, Row, Value, definition};
use docent_sheets::{Content, Input, Load, Options, Plan};
use serde_json::json;

pub fn file(name: &str, content: impl AsRef<[u8]>) -> Input {
    Input { name: name.to_owned(), content: Content::Bytes(content.as_ref().into()) }
}

/// A folder of outside data. Without it a test is skipped in plain sight, but never in CI.
pub fn data(folder: &str) -> Option<PathBuf> {
    let root = std::env::var_os("DOCENT_TEST_DATA");
    if root.is_none() {
        assert!(std::env::var_os("CI").is_none(), "DOCENT_TEST_DATA is not set");
        let test = std::thread::current();
        _ = writeln!(std::io::stderr(), "skipped {}: DOCENT_TEST_DATA is not set", test.name().unwrap_or_default());
    }
    Some(PathBuf::from(root?).join(folder))
}

pub fn seeds(usual: u64) -> u64 {
    std::env::var("DOCENT_TEST_SEEDS").map_or(usual, |seeds| seeds.parse().unwrap())
}

pub fn app(mut document: Json) -> App {
    let mut problems = Problems::default();
    let app = definition::App::read(&mut document, &mut problems).compile(&mut problems);
    problems.check().unwrap_or_else(|error| panic!("{error}\n{document}"));
    app
}

/// Options as `name=value`, between spaces.
pub fn options(text: &str) -> Options {
    let mut options = Options::default();
    for (name, value) in text.split_whitespace().map(|option| option.split_once('=').unwrap()) {
        let value = value.to_owned();
        match name {
            "object" => options.object = Some(value),
            "sheet" => options.sheet = Some(value),
            "dates" => options.dates = Some(value),
            "decimal" => options.decimal = Some(value),
            "encoding" => options.encoding = Some(value),
            "header" => options.header = value.parse().ok(),
            "key" => options.key.push(value),
            "skip" => options.skip.push(value),
            "skipRows" => options.skip_rows.push(value.parse().unwrap()),
            "map" => options.map.push(value),
            "types" => options.types.push(value),
            _ => panic!("{name}"),
        }
    }
    options
}

pub fn rows(load: &Load) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut keep = |_, row| {
        rows.push(row);
        Ok(())
    };
    load.each(&mut keep).unwrap();
    rows
}

/// A plan for a new app, held to what the engine relies on.
pub struct Import {
    pub plan: Plan,
    pub app: App,
}

pub fn try_import(inputs: &[Input], given: &str) -> Result<Import> {
    let plan = Plan::new(inputs, &App::absent("test"), &options(given))?;
    plan.bad.check()?;
    let import = Import { app: app(json!({"name": "test", "objects": plan.objects})), plan };
    for load in &import.plan.loads {
        let (object, rows) = (import.app.objects.iter().find(|o| o.name == load.object).unwrap(), rows(load));
        for (at, name) in load.fields.iter().enumerate() {
            let field = object.fields.iter().find(|field| field.name == *name).unwrap();
            let ids = field.kind.target().map(|target| import.column(&import.app.objects[target].name, "id"));
            for value in rows.iter().map(|row| &row[at]) {
                assert_eq!(field.kind.fit(value.clone()).unwrap().to_string(), value.to_string());
                field.check(value).unwrap();
                assert!(value.is_null() || ids.as_ref().is_none_or(|ids| ids.contains(value)), "{name}: {value}");
            }
        }
        let key = |row: &Row| -> Vec<String> {
            load.fields
                .iter()
                .zip(row)
                .filter(|(name, _)| load.key.contains(name))
                .map(|(_, v)| v.to_string())
                .collect()
        };
        let keys: std::collections::HashSet<_> = rows.iter().map(key).collect();
        assert!(load.key.is_empty() || keys.len() == rows.len());
    }
    Ok(import)
}

pub fn import(inputs: &[Input], given: &str) -> Import {
    try_import(inputs, given).unwrap_or_else(|error| panic!("{error}"))
}

pub fn csv(text: impl AsRef<[u8]>, given: &str) -> Import {
    import(&[file("items.csv", text)], given)
}

pub fn refusal(text: impl AsRef<[u8]>, given: &str) -> Error {
    try_import(&[file("items.csv", text)], given).map(|import| import.plan).unwrap_err()
}

#[track_caller]
pub fn asks(error: &Error, option: &str) {
    assert_eq!((error.code, error.problems[0].field.as_str()), (Code::Ambiguous, option), "{error}");
}

#[track_caller]
pub fn says(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

/// Rows between ` / `, and values between `|`.
pub fn shown(load: &Load) -> String {
    let show = |row: &Row| row.iter().map(Value::to_string).collect::<Vec<_>>().join("|");
    rows(load).iter().map(show).collect::<Vec<_>>().join(" / ")
}

impl Import {
    pub fn load(&self, object: &str) -> &Load {
        self.plan.loads.iter().find(|load| load.object == object).unwrap_or_else(|| panic!("{:?}", self.plan))
    }

    pub fn only(&self) -> &Load {
        assert_eq!(self.plan.loads.len(), 1, "{:?}", self.plan);
        &self.plan.loads[0]
    }

    pub fn shown(&self) -> String {
        shown(self.only())
    }

    pub fn column(&self, object: &str, field: &str) -> Vec<Value> {
        let load = self.load(object);
        let at = load.fields.iter().position(|name| name == field).unwrap_or_else(|| panic!("{:?}", self.plan));
        rows(load).into_iter().map(|mut row| row.swap_remove(at)).collect()
    }

    /// Each column's type, or the object that it refers to.
    pub fn types(&self, object: &str) -> String {
        let fields = &self.app.objects.iter().find(|other| other.name == object).unwrap().fields;
        let kind = |name: &String| self.app.type_name(&fields.iter().find(|field| field.name == *name).unwrap().kind);
        self.load(object).fields.iter().map(kind).collect::<Vec<_>>().join(" ")
    }
}
