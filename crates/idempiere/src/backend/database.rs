//! Rows over SQL. That goes around iDempiere's access control, so only the dictionary is read, and only of one tenant.

use std::collections::HashSet;
use std::sync::OnceLock;
use std::time::Duration;

use docent_model::text::{list, quote};
use docent_model::{Code, Error, Json, Result, Value};
use docent_sql::{ReadOnlyPostgres, Target};

use super::{Ask, Found, Record, Test};

const STRUCTURE: [&str; 13] = [
    "AD_Table",
    "AD_Column",
    "AD_Element",
    "AD_Reference",
    "AD_Ref_List",
    "AD_Ref_Table",
    "AD_Window",
    "AD_Tab",
    "AD_Field",
    "AD_Process",
    "AD_Process_Para",
    "AD_Menu",
    "AD_TreeNodeMM",
];
const SCHEDULERS: [&str; 3] = ["AD_Scheduler", "AD_Schedule", "AD_SchedulerLog"];

pub struct Database {
    postgres: ReadOnlyPostgres,
    /// Each `table.column` that exists. The dictionary may describe others.
    columns: OnceLock<HashSet<String>>,
}

impl Database {
    pub fn new(url: Target, query_time: Duration) -> Self {
        Self { postgres: ReadOnlyPostgres::new(url, query_time), columns: OnceLock::new() }
    }

    pub fn is_structure(table: &str) -> bool {
        STRUCTURE.contains(&table)
    }

    pub fn allows(table: &str) -> bool {
        Self::is_structure(table) || SCHEDULERS.contains(&table)
    }

    fn columns(&self) -> Result<&HashSet<String>> {
        if let Some(columns) = self.columns.get() {
            return Ok(columns);
        }
        let tables = format!("{{{}}}", [&STRUCTURE[..], &SCHEDULERS].concat().join(",").to_lowercase());
        let sql = "SELECT table_name||'.'||column_name FROM information_schema.columns \
                   WHERE table_schema='adempiere' AND table_name::text=ANY($1::text::text[])";
        let columns = HashSet::from_iter(self.postgres.texts(sql, &[Value::Text(tables)])?);
        if !columns.contains("ad_column.columnname") {
            let message = "The database has no table adempiere.ad_column that this connection may read.";
            return Err(Error::new(Code::Unavailable, message));
        }
        Ok(self.columns.get_or_init(|| columns))
    }

    pub fn check(&self) -> Result<()> {
        self.columns()?;
        self.postgres.texts("SELECT tablename::text FROM adempiere.ad_table LIMIT 1", &[]).map(drop)
    }

    /// The tenant that is named or, where the server does not settle it, the only one beside System.
    pub fn tenant(&self, given: Option<&String>, has_server: bool) -> Result<i64> {
        self.check()?;
        if let Some(id) = given.and_then(|given| given.parse().ok()).or(has_server.then_some(0)) {
            return Ok(id);
        }
        let sql = "SELECT json_build_object('id',ad_client_id,'Value',value,'Name',name)::text \
                   FROM adempiere.ad_client ORDER BY ad_client_id";
        let tenants = self.postgres.texts(sql, &[])?;
        let tenants: Vec<Record> = tenants.iter().map(|text| text.parse::<Json>().unwrap_or_default().into()).collect();
        let is_meant = |tenant: &&Record| match given {
            Some(given) => ["Value", "Name"].iter().any(|column| tenant.text(column).eq_ignore_ascii_case(given)),
            None => tenant.number("id") != Some(0) || tenants.len() == 1,
        };
        match tenants.iter().filter(is_meant).collect::<Vec<_>>()[..] {
            [tenant] => Ok(tenant.number("id").unwrap_or_default()),
            _ => {
                let names = list(tenants.iter().map(|tenant| quote(tenant.text("Name"))));
                Err(Error::invalid(format!("Choose with --tenant: {names}.")))
            }
        }
    }

    pub fn page(&self, ask: &Ask, tenant: i64, skip: u64, top: usize) -> Result<Found> {
        let mut query = Query { table: ask.table.to_ascii_lowercase(), columns: self.columns()?, values: Vec::new() };
        if !query.columns.contains(&format!("{}.ad_client_id", query.table)) {
            return Err(Error::new(Code::Unavailable, format!("The database has no table {} to read.", ask.table)));
        }
        let test = query.condition(&ask.test);
        let from = format!("FROM adempiere.{} WHERE ad_client_id IN (0,{tenant}) AND {test}", query.table);
        let present = |name: &str| query.column(name);
        let columns = ask.columns.iter().filter_map(|name| Some(format!("{} AS \"{name}\"", present(name)?)));
        let order = ask.order.iter().filter_map(|(name, descends)| {
            Some(format!("{} {}", present(name)?, if *descends { "DESC" } else { "ASC" }))
        });
        let order = order.chain(["ctid".to_owned()]).collect::<Vec<_>>().join(",");
        let rows = format!(
            "SELECT {} {from} ORDER BY {order} LIMIT {top} OFFSET {skip}",
            columns.collect::<Vec<_>>().join(",")
        );
        let sql =
            format!("SELECT json_build_array((SELECT count(*) {from}),(SELECT json_agg(r) FROM ({rows}) r))::text");
        let (total, records): (u64, Option<Vec<Json>>) =
            serde_json::from_str(&self.postgres.texts(&sql, &query.values)?.concat()).map_err(Error::internal)?;
        Ok(Found { records: records.into_iter().flatten().map(Record::from).collect(), total })
    }
}

struct Query<'a> {
    table: String,
    columns: &'a HashSet<String>,
    values: Vec<Value>,
}

impl Query<'_> {
    fn column(&self, name: &str) -> Option<String> {
        let name = name.to_ascii_lowercase();
        self.columns.contains(&format!("{}.{name}", self.table)).then(|| format!("\"{name}\""))
    }

    fn value(&mut self, value: &Value) -> String {
        match value {
            Value::Boolean(flag) => if *flag { "'Y'" } else { "'N'" }.to_owned(),
            Value::Integer(_) | Value::Decimal(_) => value.to_string(),
            _ => {
                self.values.push(Value::Text(value.to_string()));
                format!("${}", self.values.len())
            }
        }
    }

    fn condition(&mut self, test: &Test) -> String {
        let name = match test {
            Test::All(tests) | Test::Any(tests) => {
                let (word, idle) = if matches!(test, Test::All(_)) { (" AND ", "true") } else { (" OR ", "false") };
                let parts = tests.iter().map(|test| self.condition(test)).chain([idle.to_owned()]);
                return format!("({})", parts.collect::<Vec<_>>().join(word));
            }
            Test::Compare(name, ..) | Test::In(name, _) | Test::IsNull(name, _) | Test::Like(name, _) => name,
        };
        match (self.column(name), test) {
            (Some(column), Test::Compare(_, comparison, value)) => {
                format!("{column} {} {}", comparison.symbol(), self.value(value))
            }
            (Some(column), Test::In(_, values)) => {
                format!("{column} IN ({})", values.iter().map(|value| self.value(value)).collect::<Vec<_>>().join(","))
            }
            (Some(column), Test::Like(_, pattern)) => {
                format!("lower({column}::text) LIKE {}", self.value(&pattern.as_str().into()))
            }
            (Some(column), Test::IsNull(_, is)) => format!("({column} IS NULL)={is}"),
            _ => matches!(test, Test::IsNull(_, true)).to_string(),
        }
    }
}
