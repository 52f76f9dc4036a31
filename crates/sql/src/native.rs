//! The source of a native app: its records, in real tables of Docent's own store.

use std::sync::Arc;

use docent_model::app::ID;
use docent_model::query::{Metric, Page, Select, Selection};
use docent_model::{App, Object, Result, Row, Value, text};
use docent_source::{Capabilities, Job, Ledger, Pending, Reader, Source, Transaction};

use crate::compile::{self, Range};
use crate::cursor::Cursor;
use crate::database::{Connection, Database};
use crate::dialect::column;
use crate::ledger::SqlLedger;

pub struct Native {
    pub database: Arc<dyn Database>,
    pub app: Arc<App>,
}

impl Source for Native {
    fn app(&self) -> &Arc<App> {
        &self.app
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { kind: "native", writable: true }
    }

    fn run_read(&self, job: &mut dyn FnMut(&Arc<dyn Reader>) -> Result<()>) -> Result<()> {
        self.database.read(&mut |connection| {
            let records: Arc<dyn Reader> = Records::new(Arc::clone(connection), Arc::clone(&self.app));
            job(&records)
        })
    }

    fn run_write(&self, job: Job<dyn Transaction>) -> Pending {
        let app = Arc::clone(&self.app);
        self.database.write(Box::new(move |connection| job(Records::new(connection, app))))
    }
}

struct Records {
    ledger: SqlLedger,
    app: Arc<App>,
}

impl Records {
    fn new(connection: Arc<dyn Connection>, app: Arc<App>) -> Arc<Self> {
        Arc::new(Self { ledger: SqlLedger(connection), app })
    }

    fn connection(&self) -> &(dyn Connection + 'static) {
        &*self.ledger.0
    }

    fn table(&self, object: &Object) -> String {
        self.connection().dialect().table(&self.app, object)
    }

    /// The columns, their parameters and their stored values.
    fn bind(&self, object: &Object, row: &Row, fields: impl Iterator<Item = usize>) -> (Vec<String>, Vec<String>, Row) {
        let dialect = self.connection().dialect();
        let bound = fields.zip(1..).map(|(field, number)| {
            let kind = &object.fields[field].kind;
            (column(object, field), dialect.parameter(number, kind), dialect.stored(&row[field], kind))
        });
        bound.collect()
    }

    fn index_words(&self, object: &Object, row: &Row) -> Result<()> {
        let words: Vec<String> = object.searched().flat_map(|field| text::words(row[field].text())).collect();
        let sql = self.connection().dialect().index_words(&self.table(object));
        self.connection().execute(&sql, &[row[ID].clone(), Value::Text(words.join(" "))]).map(drop)
    }

    fn counter(&self, name: &str) -> Value {
        Value::Text(format!("{}.{name}", self.app.name))
    }
}

impl Reader for Records {
    fn select(&self, select: &Select) -> Result<Page> {
        let (app, connection) = (&*self.app, self.connection());
        let cursor = select.cursor.as_ref().map(|text| Cursor::decode(app, select, text)).transpose()?;
        let offset = cursor.as_ref().map_or(0, |cursor| cursor.offset);
        // One row more than the page holds shows whether another page follows.
        let mut rows: Vec<Row> = Vec::new();
        for range in Range::following(app, &select.sort, cursor.as_ref()) {
            if rows.len() <= select.limit {
                let query = compile::select(connection.dialect(), app, select, &range, select.limit + 1 - rows.len())?;
                rows.append(&mut connection.query(&query.sql, &query.parameters, &query.kinds)?);
            }
        }
        let has_more = rows.len() > select.limit;
        rows.truncate(select.limit);
        let width = rows.first().map_or(0, |row| row.len() - select.sort.len() - 1);
        let next = rows.last().filter(|_| has_more).and_then(|last| match &last[width..] {
            [keys @ .., Value::Integer(row)] => {
                let offset = offset.saturating_add(rows.len() as u64);
                Some(Cursor { offset, row: *row, keys: keys.to_vec() }.encode(app, select))
            }
            _ => None,
        });
        rows.iter_mut().for_each(|row| row.truncate(width));
        Ok(Page { rows, offset, next })
    }

    fn measure(&self, records: &Selection, metric: Metric) -> Result<Value> {
        let query = compile::measure(self.connection().dialect(), &self.app, records, metric)?;
        let row = self.connection().row(&query.sql, &query.parameters, &query.kinds)?;
        Ok(row.and_then(|mut row| row.pop()).unwrap_or(Value::Null))
    }
}

impl Transaction for Records {
    fn insert(&self, object: &Object, row: &Row) -> Result<()> {
        let (columns, parameters, values) = self.bind(object, row, 0..row.len());
        let sql =
            format!("INSERT INTO {} ({}) VALUES ({})", self.table(object), columns.join(","), parameters.join(","));
        self.connection().execute(&sql, &values)?;
        self.index_words(object, row)
    }

    fn update(&self, object: &Object, before: &Row, after: &Row) -> Result<()> {
        let is_changed = |field: &usize| before[*field] != after[*field];
        let (columns, parameters, values) = self.bind(object, after, (1..after.len()).filter(is_changed).chain([ID]));
        let mut pairs: Vec<String> =
            columns.iter().zip(parameters).map(|(column, value)| format!("{column}={value}")).collect();
        let Some(key) = pairs.pop().filter(|_| !pairs.is_empty()) else { return Ok(()) };
        self.connection()
            .execute(&format!("UPDATE {} SET {} WHERE {key}", self.table(object), pairs.join(",")), &values)?;
        if object.searched().any(|field| is_changed(&field)) { self.index_words(object, after) } else { Ok(()) }
    }

    fn delete(&self, object: &Object, id: &str) -> Result<()> {
        let (connection, table, id) = (self.connection(), self.table(object), [Value::from(id)]);
        connection.execute(&connection.dialect().forget_words(&table), &id)?;
        connection.execute(&format!("DELETE FROM {table} WHERE \"id\"=$1"), &id).map(drop)
    }

    fn next_number(&self, counter: &str) -> Result<u64> {
        let name = [self.counter(counter)];
        let sql =
            "INSERT INTO docent_counters VALUES ($1,1) ON CONFLICT (name) DO UPDATE SET last=docent_counters.last+1";
        self.connection().execute(sql, &name)?;
        Ok(self.connection().number("SELECT last FROM docent_counters WHERE name=$1", &name)?.unsigned_abs())
    }

    fn skip_to(&self, counter: &str, number: u64) -> Result<()> {
        let sql = "INSERT INTO docent_counters VALUES ($1,$2) \
                   ON CONFLICT (name) DO UPDATE SET last=excluded.last WHERE docent_counters.last<excluded.last";
        self.connection().execute(sql, &[self.counter(counter), Value::Integer(number.cast_signed())]).map(drop)
    }

    fn discard(&self) -> Result<()> {
        self.connection().discard()
    }

    fn ledger(&self) -> &dyn Ledger {
        &self.ledger
    }
}
