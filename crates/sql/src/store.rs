//! Reading Docent's own tables.

use std::sync::Arc;

use docent_model::{App, Result, Row, Type, Value};
use docent_source::{Account, Job, Ledger, Membership, Pending, Source, Store, StoredApp, StoredChange, Token};

use crate::database::Database;
use crate::ledger::{EVERY_APP, SqlLedger, optional_text};
use crate::native::Native;

pub struct SqlStore(pub Arc<dyn Database>);

impl SqlStore {
    fn query(&self, sql: &str, parameters: &[Value], kinds: &[Type]) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        self.0.read(&mut |connection| connection.query(sql, parameters, kinds).map(|found| rows = found))?;
        Ok(rows)
    }
}

impl Store for SqlStore {
    fn generation(&self) -> Result<i64> {
        let mut generation = 0;
        self.0.read(&mut |connection| {
            connection.number("SELECT generation FROM docent_store", &[]).map(|found| generation = found)
        })?;
        Ok(generation)
    }

    fn apps(&self) -> Result<Vec<StoredApp>> {
        let rows =
            self.query("SELECT name,definition FROM docent_apps ORDER BY name", &[], &[Type::Text, Type::Text])?;
        Ok(rows.iter().map(|row| StoredApp { name: row[0].text().into(), definition: row[1].text().into() }).collect())
    }

    fn account(&self, user: &str) -> Result<Option<Account>> {
        let sql = "SELECT u.is_owner,m.app,m.role FROM docent_users u \
                   LEFT JOIN docent_memberships m ON m.user_name=u.name WHERE u.name=$1";
        let rows = self.query(sql, &[user.into()], &[Type::Boolean, Type::Text, Type::Text])?;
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
        let sql = "SELECT id,user_name,writes,app,role FROM docent_tokens WHERE digest=$1";
        Ok(self.query(sql, &[digest.into()], &[const { Type::Text }; 5])?.first().map(|row| Token {
            id: row[0].text().into(),
            user: row[1].text().into(),
            writes: row[2].text().into(),
            app: optional_text(&row[3]),
            role: optional_text(&row[4]),
        }))
    }

    fn change(&self, id: i64) -> Result<Option<StoredChange>> {
        let mut change = None;
        self.0.read(&mut |connection| SqlLedger(Arc::clone(connection)).change(id).map(|found| change = found))?;
        Ok(change)
    }

    fn native(&self, app: Arc<App>) -> Arc<dyn Source> {
        Arc::new(Native { database: Arc::clone(&self.0), app })
    }

    fn run_write(&self, job: Job<dyn Ledger>) -> Pending {
        self.0.write(Box::new(|connection| job(Arc::new(SqlLedger(connection)))))
    }
}
