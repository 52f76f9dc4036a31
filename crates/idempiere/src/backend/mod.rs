//! The two ways to a table's rows, and which of them is asked.

mod database;
mod login;
mod odata;
mod reply;
mod session;

pub use database::Database;
use docent_model::expr::Comparison;
use docent_model::{Code, Error, Json, JsonMap, Result, Value};
pub use login::Context;
pub use odata::is_plain_letter;
pub use reply::{refusal, said};
pub use session::{Session, segment};

/// A condition that both backends can test. It is false of a null, unless it asks for one.
#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    Compare(String, Comparison, Value),
    In(String, Vec<Value>),
    IsNull(String, bool),
    /// A pattern for the lower-case value.
    Like(String, String),
    All(Vec<Test>),
    Any(Vec<Test>),
}

impl Test {
    pub const ALWAYS: Self = Test::All(Vec::new());
    pub const NEVER: Self = Test::Any(Vec::new());

    pub fn is(column: &str, value: Value) -> Self {
        Test::Compare(column.to_owned(), Comparison::Eq, value)
    }

    pub fn all(tests: impl IntoIterator<Item = Test>) -> Self {
        Self::joined(tests, Test::All, Self::ALWAYS, Self::NEVER)
    }

    pub fn any(tests: impl IntoIterator<Item = Test>) -> Self {
        Self::joined(tests, Test::Any, Self::NEVER, Self::ALWAYS)
    }

    /// Leaves no constant inside, since a filter has no way to spell one.
    fn joined(tests: impl IntoIterator<Item = Test>, join: fn(Vec<Test>) -> Test, idle: Test, decisive: Test) -> Self {
        let mut tests: Vec<Test> = tests.into_iter().filter(|test| *test != idle).collect();
        match tests.len() {
            _ if tests.contains(&decisive) => decisive,
            1 => tests.swap_remove(0),
            _ => join(tests),
        }
    }
}

/// Rows that are wanted.
#[derive(Clone)]
pub struct Ask<'a> {
    pub table: &'a str,
    /// The key, where that is one column. The server calls it `id`.
    pub key: Option<&'a str>,
    pub columns: Vec<&'a str>,
    pub test: Test,
    /// Each column with whether it descends.
    pub order: Vec<(&'a str, bool)>,
}

/// It may hold fewer rows than were asked for, though more follow.
pub struct Found {
    pub records: Vec<Record>,
    pub total: u64,
}

/// A row as either backend spells it.
#[derive(Clone, Default)]
pub struct Record(pub JsonMap);

impl Record {
    /// The items of a list in an answer.
    pub fn each_of(list: &Json) -> Vec<Self> {
        list.as_array().into_iter().flatten().cloned().map(Self::from).collect()
    }

    /// A server may be set to lower the first letter of a name.
    pub fn get(&self, column: &str) -> Option<&Json> {
        let lowered = || {
            let (first, rest) = column.split_at_checked(1).filter(|_| !column.contains('_'))?;
            self.0.get(&[&first.to_ascii_lowercase(), rest].concat())
        };
        self.0.get(column).or_else(lowered).filter(|json| !json.is_null())
    }

    /// For a reference, its id.
    pub fn plain(&self, column: &str) -> Option<&Json> {
        self.get(column).map(|json| json.get("id").unwrap_or(json))
    }

    pub fn text(&self, column: &str) -> &str {
        self.plain(column).and_then(Json::as_str).unwrap_or_default()
    }

    pub fn flag(&self, column: &str) -> bool {
        self.plain(column).is_some_and(|json| json == true || json == "Y")
    }

    /// In a batch's answer, whole numbers come as floats.
    pub fn number(&self, column: &str) -> Option<i64> {
        self.plain(column).and_then(|json| json.as_i64().or_else(|| json.as_f64().map(|float| float as i64)))
    }
}

impl From<Json> for Record {
    fn from(json: Json) -> Self {
        if let Json::Object(map) = json { Self(map) } else { Self::default() }
    }
}

#[derive(Clone, Copy)]
pub struct Backends<'a> {
    pub session: Result<&'a Session, &'a Error>,
    pub database: Option<&'a Database>,
    pub tenant: i64,
}

impl<'a> Backends<'a> {
    pub fn session(&self) -> Result<&'a Session> {
        self.session.map_err(Error::clone)
    }

    /// The database has the structure faster and uncapped. Of anything else the server knows who may see it.
    pub fn page(&self, ask: &Ask, skip: u64, top: usize) -> Result<Found> {
        if ask.test == Test::NEVER {
            return Ok(Found { records: Vec::new(), total: 0 });
        }
        let by_rest = || odata::page(self.session()?, ask, skip, top);
        let Some(database) = self.database.filter(|_| Database::allows(ask.table)) else { return by_rest() };
        let by_sql = || database.page(ask, self.tenant, skip, top);
        let (first, second): (&dyn Fn() -> Result<Found>, &dyn Fn() -> Result<Found>) =
            if Database::is_structure(ask.table) { (&by_sql, &by_rest) } else { (&by_rest, &by_sql) };
        first().or_else(|error| match error.code {
            Code::Unavailable | Code::Timeout => second().map_err(|_| error),
            _ => Err(error),
        })
    }

    /// Hands over the rows from `skip` on, each with how many there are, until `take` gives false.
    pub fn scan(
        &self,
        ask: &Ask,
        mut skip: u64,
        top: usize,
        mut take: impl FnMut(Record, u64) -> Result<bool>,
    ) -> Result<u64> {
        let mut known = None;
        loop {
            let Found { records, total } = self.page(ask, skip, top)?;
            // A row that came or went has shifted the pages, so one would be missed or met twice.
            if *known.get_or_insert(total) != total || records.is_empty() && skip < total {
                return Err(Error::transient(&format!("The rows of {} changed while they were read.", ask.table)));
            }
            skip += records.len() as u64;
            for record in records {
                if !take(record, total)? {
                    return Ok(total);
                }
            }
            if skip >= total {
                return Ok(total);
            }
        }
    }

    pub fn all(&self, ask: &Ask) -> Result<Vec<Record>> {
        let mut records = Vec::new();
        self.scan(ask, 0, 50_000, |record, _| {
            records.push(record);
            Ok(true)
        })?;
        Ok(records)
    }
}
