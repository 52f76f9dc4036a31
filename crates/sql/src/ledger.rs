//! Writing Docent's own tables. Parameters appear in the order of their numbers, which every dialect accepts.

use std::sync::Arc;

use docent_model::{App, Result, Type, Value};
use docent_source::{Entry, Ledger, Membership, StoredChange, Token};
use jiff::Timestamp;

use crate::database::Connection;
use crate::tables;

/// The app of a membership that holds in every app.
pub const EVERY_APP: &str = "*";
/// A change's id is a running number and then six random digits, so that a mistyped id names no other change.
const RANDOM_DIGITS: i64 = 1_000_000;
const MOST_CLEANED: i64 = 5000;

pub struct SqlLedger(pub Arc<dyn Connection>);

pub fn optional_text(value: &Value) -> Option<String> {
    (!value.is_null()).then(|| value.text().to_owned())
}

fn nullable(text: Option<&str>) -> Value {
    text.map_or(Value::Null, Value::from)
}

fn entry_values(entry: &Entry) -> Vec<Value> {
    vec![
        Value::DateTime(entry.at),
        (*entry.user).into(),
        nullable(entry.token.as_deref()),
        entry.agent.into(),
        entry.interface.into(),
        entry.tool.into(),
        entry.outcome.into(),
        entry.change.map_or(Value::Null, Value::Integer),
        entry.detail.as_str().into(),
    ]
}

impl SqlLedger {
    /// A write that other processes' caches must notice.
    fn announce(&self, sql: &str, parameters: &[Value]) -> Result<u64> {
        self.0.execute("UPDATE docent_store SET generation=generation+1", &[])?;
        self.0.execute(sql, parameters)
    }

    fn find_change(&self, condition: &str, parameters: &[Value]) -> Result<Option<StoredChange>> {
        let sql = format!(
            "SELECT c.id,c.app,c.user_name,c.status,c.idempotency_key,c.expires,coalesce(c.body,a.detail) \
             FROM docent_changes c LEFT JOIN docent_audit a ON a.id=c.entry WHERE {condition}"
        );
        let kinds = [Type::Integer, Type::Text, Type::Text, Type::Text, Type::Text, Type::DateTime, Type::Text];
        Ok(self.0.row(&sql, parameters, &kinds)?.map(|row| StoredChange {
            id: if let Value::Integer(id) = row[0] { id } else { 0 },
            app: row[1].text().into(),
            user: row[2].text().into(),
            status: row[3].text().into(),
            key: optional_text(&row[4]),
            expires: if let Value::DateTime(instant) = row[5] { Some(instant) } else { None },
            body: row[6].text().into(),
        }))
    }

    fn put_change(&self, change: &StoredChange, body: Value, entry: Value) -> Result<()> {
        let sql = "INSERT INTO docent_changes VALUES ($1,$2,$3,$4,$5,$6,$7,$8) ON CONFLICT (id) DO UPDATE SET \
                   status=excluded.status,idempotency_key=excluded.idempotency_key,expires=excluded.expires,\
                   body=excluded.body,entry=excluded.entry";
        let values = [
            Value::Integer(change.id),
            change.app.as_str().into(),
            change.user.as_str().into(),
            change.status.as_str().into(),
            nullable(change.key.as_deref()),
            change.expires.map_or(Value::Null, Value::DateTime),
            body,
            entry,
        ];
        self.0.execute(sql, &values).map(drop)
    }

    fn add_entry(&self, entry: &Entry, digest: &str) -> Result<i64> {
        let sql = "INSERT INTO docent_audit (at,user_name,token,agent,interface,tool,outcome,change,detail,digest) \
                   VALUES ($1,$2,$3,$4,$5,$6,$7,$8,$9,$10) RETURNING id";
        let mut values = entry_values(entry);
        values.push(digest.into());
        self.0.number(sql, &values)
    }
}

impl Ledger for SqlLedger {
    fn add_app(&self, app: &App, definition: &str) -> Result<bool> {
        let values = [docent_model::names::key(&app.name).as_str().into(), app.name.as_str().into(), definition.into()];
        if self.announce("INSERT INTO docent_apps VALUES ($1,$2,$3) ON CONFLICT DO NOTHING", &values)? == 0 {
            return Ok(false);
        }
        tables::create(self.0.dialect(), app).iter().try_for_each(|sql| self.0.execute(sql, &[]).map(drop))?;
        Ok(true)
    }

    fn add_user(&self, user: &str) -> Result<()> {
        self.announce("INSERT INTO docent_users VALUES ($1,FALSE) ON CONFLICT DO NOTHING", &[user.into()]).map(drop)
    }

    fn set_membership(&self, user: &str, membership: &Membership) -> Result<()> {
        let app = membership.app.as_deref().unwrap_or(EVERY_APP);
        if membership.app.is_none() {
            self.0.execute("DELETE FROM docent_memberships WHERE user_name=$1", &[user.into()])?;
        }
        let sql = "INSERT INTO docent_memberships VALUES ($1,$2,$3) ON CONFLICT (user_name,app) DO UPDATE SET role=excluded.role";
        self.announce(sql, &[user.into(), app.into(), membership.role.as_str().into()]).map(drop)
    }

    fn add_token(&self, digest: &str, token: &Token) -> Result<()> {
        let values = [
            digest.into(),
            token.id.as_str().into(),
            token.user.as_str().into(),
            token.writes.as_str().into(),
            nullable(token.app.as_deref()),
            nullable(token.role.as_deref()),
        ];
        self.announce("INSERT INTO docent_tokens VALUES ($1,$2,$3,$4,$5,$6)", &values).map(drop)
    }

    fn new_change_id(&self) -> Result<i64> {
        let last = self.0.number("SELECT max(id) FROM docent_changes", &[])?;
        Ok((last / RANDOM_DIGITS + 1) * RANDOM_DIGITS + fastrand::i64(0..RANDOM_DIGITS))
    }

    fn change(&self, id: i64) -> Result<Option<StoredChange>> {
        self.find_change("c.id=$1", &[Value::Integer(id)])
    }

    fn change_by_key(&self, user: &str, key: &str) -> Result<Option<StoredChange>> {
        self.find_change("c.user_name=$1 AND c.idempotency_key=$2", &[user.into(), key.into()])
    }

    fn save_change(&self, change: &StoredChange) -> Result<()> {
        self.put_change(change, change.body.as_str().into(), Value::Null)
    }

    fn commit_change(&self, change: &StoredChange, entry: &Entry, digest: &str) -> Result<()> {
        self.put_change(change, Value::Null, Value::Integer(self.add_entry(entry, digest)?))
    }

    fn audit(&self, entry: &Entry, digest: &str) -> Result<()> {
        self.add_entry(entry, digest).map(drop)
    }

    fn log(&self, entries: &[Entry]) -> Result<()> {
        let sql = "INSERT INTO docent_log (at,user_name,token,agent,interface,tool,outcome,change,detail) \
                   VALUES ($1,$2,$3,$4,$5,$6,$7,$8,$9)";
        entries.iter().try_for_each(|entry| self.0.execute(sql, &entry_values(entry)).map(drop))
    }

    fn clean_up(&self, expired: Timestamp, logged: Timestamp, most_logged: i64) -> Result<bool> {
        let changes =
            "DELETE FROM docent_changes WHERE id IN (SELECT id FROM docent_changes WHERE expires<$1 LIMIT $2)";
        let changes = self.0.execute(changes, &[Value::DateTime(expired), Value::Integer(MOST_CLEANED)])?;
        let first = self.0.number("SELECT min(id) FROM docent_log", &[])?;
        let last = self.0.number("SELECT max(id) FROM docent_log", &[])?;
        let values =
            [Value::Integer(first + MOST_CLEANED), Value::DateTime(logged), Value::Integer(last - most_logged)];
        let entries = self.0.execute("DELETE FROM docent_log WHERE id<$1 AND (at<$2 OR id<=$3)", &values)?;
        Ok(changes.max(entries) >= MOST_CLEANED.unsigned_abs())
    }
}
