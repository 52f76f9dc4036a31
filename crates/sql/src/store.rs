//! Opening a store, and reading Docent's own tables.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use docent_model::{App, Error, Result, Row, Type, Value};
use docent_source::{Account, Job, Ledger, Membership, Pending, Source, Store, StoredApp, StoredChange, Token};

use crate::database::Database;
use crate::ledger::{EVERY_APP, SqlLedger, changes, integer, optional_text};
use crate::native::Native;
use crate::postgres::Postgres;
use crate::sqlite::Sqlite;

/// Opening one creates it, or brings its format up to date. A query in it is stopped after `query_time`.
#[derive(Clone)]
pub struct SqlStore(pub(crate) Arc<dyn Database>);

impl SqlStore {
    pub fn sqlite(file: &Path, query_time: Duration) -> Result<Self> {
        Ok(Self(Arc::new(Sqlite::open(file, query_time)?)))
    }

    pub fn postgres(url: &str, query_time: Duration) -> Result<Self> {
        Ok(Self(Arc::new(Postgres::open(url, query_time)?)))
    }

    fn find_tokens(&self, rest: &str, parameters: &[Value]) -> Result<Vec<Token>> {
        let sql = format!("SELECT id,user_name,writes,app,role FROM docent_tokens {rest}");
        let token = |row: &Row| Token {
            id: row[0].text().into(),
            user: row[1].text().into(),
            writes: row[2].text().into(),
            app: optional_text(&row[3]),
            role: optional_text(&row[4]),
        };
        Ok(self.0.query(&sql, parameters, &[const { Type::Text }; 5])?.iter().map(token).collect())
    }
}

pub const APPS: (&str, &[Type]) =
    ("SELECT version,definition FROM docent_apps ORDER BY name_key", &[Type::Integer, Type::Text]);

pub fn stored_app(row: &Row) -> StoredApp {
    StoredApp { version: integer(&row[0]), definition: row[1].text().into() }
}

impl Store for SqlStore {
    fn generation(&self) -> Result<i64> {
        let rows = self.0.query("SELECT generation FROM docent_store", &[], &[Type::Integer])?;
        Ok(rows.first().map_or(0, |row| integer(&row[0])))
    }

    fn apps(&self) -> Result<Vec<StoredApp>> {
        Ok(self.0.query(APPS.0, &[], APPS.1)?.iter().map(stored_app).collect())
    }

    fn account(&self, user: &str) -> Result<Option<Account>> {
        let sql = "SELECT u.is_owner,m.app,m.role FROM docent_users u \
                   LEFT JOIN docent_memberships m ON m.user_name=u.name WHERE u.name=$1";
        let rows = self.0.query(sql, &[user.into()], &[Type::Boolean, Type::Text, Type::Text])?;
        let membership = |row: &Row| {
            Some(Membership {
                app: optional_text(&row[1]).filter(|app| app != EVERY_APP),
                role: optional_text(&row[2])?,
            })
        };
        let memberships = rows.iter().filter_map(membership).collect();
        Ok(rows.first().map(|row| Account { is_owner: row[0].is_true(), memberships }))
    }

    fn token(&self, digest: &str) -> Result<Option<Token>> {
        Ok(self.find_tokens("WHERE digest=$1", &[digest.into()])?.pop())
    }

    fn tokens(&self) -> Result<Vec<Token>> {
        self.find_tokens("ORDER BY user_name,id", &[])
    }

    fn change(&self, id: i64) -> Result<Option<StoredChange>> {
        Ok(changes(|sql, kinds| self.0.query(sql, &[Value::Integer(id)], kinds), "c.id=$1")?.pop())
    }

    fn open_changes(&self, status: &str) -> Result<Vec<StoredChange>> {
        let parameters = [Value::DateTime(jiff::Timestamp::now()), status.into()];
        changes(|sql, kinds| self.0.query(sql, &parameters, kinds), "c.expires>$1 AND c.status=$2 ORDER BY c.expires")
    }

    fn file_content(&self, app: &str, id: &str) -> Result<Option<Vec<u8>>> {
        let rows = self.0.query(
            "SELECT content FROM docent_files WHERE app=$1 AND id=$2",
            &[app.into(), id.into()],
            &[Type::Text],
        )?;
        rows.first().map(|row| BASE64_STANDARD.decode(row[0].text()).map_err(Error::internal)).transpose()
    }

    fn native(&self, app: Arc<App>) -> Arc<dyn Source> {
        Arc::new(Native { database: Arc::clone(&self.0), app })
    }

    fn run_write(&self, job: Job<dyn Ledger>) -> Pending {
        self.0.write(Box::new(|connection| job(Arc::new(SqlLedger(connection)))))
    }
}
