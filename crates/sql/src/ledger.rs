//! Writing Docent's own tables. Parameters appear in the order of their numbers, which every dialect accepts.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use docent_model::{App, Result, Row, Type, Value, names};
use docent_source::{Entry, File, Ledger, Membership, StoredChange, Token};
use jiff::Timestamp;

use crate::database::Connection;

/// The app of a membership that holds in every app.
pub const EVERY_APP: &str = "*";
/// A change's id is a running number and then six random digits, so that a mistyped id names no other change.
const RANDOM_DIGITS: i64 = 1_000_000;
const MOST_CLEANED: i64 = 5000;

pub struct SqlLedger(pub Arc<dyn Connection>);

pub fn optional_text(value: &Value) -> Option<String> {
    (!value.is_null()).then(|| value.text().to_owned())
}

pub fn integer(value: &Value) -> i64 {
    if let Value::Integer(number) = value { *number } else { 0 }
}

/// The changes that meet a condition on `c`.
pub fn changes(query: impl FnOnce(&str, &[Type]) -> Result<Vec<Row>>, condition: &str) -> Result<Vec<StoredChange>> {
    let sql = format!(
        "SELECT c.id,c.app,c.user_name,c.status,c.idempotency_key,c.expires,coalesce(c.body,a.detail) \
         FROM docent_changes c LEFT JOIN docent_audit a ON a.id=c.entry WHERE {condition}"
    );
    let kinds = [Type::Integer, Type::Text, Type::Text, Type::Text, Type::Text, Type::DateTime, Type::Text];
    let change = |row: Row| StoredChange {
        id: integer(&row[0]),
        app: row[1].text().into(),
        user: row[2].text().into(),
        status: row[3].text().into(),
        key: optional_text(&row[4]),
        expires: if let Value::DateTime(instant) = row[5] { Some(instant) } else { None },
        body: row[6].text().into(),
    };
    Ok(query(&sql, &kinds)?.into_iter().map(change).collect())
}

fn nullable(text: Option<&str>) -> Value {
    text.map_or(Value::Null, Value::from)
}

fn entry_values(id: i64, entry: &Entry) -> Row {
    vec![
        Value::Integer(id),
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
        Ok(changes(|sql, kinds| self.0.query(sql, parameters, kinds), condition)?.pop())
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
        self.0.send(sql, &values)
    }

    fn add_entry(&self, entry: &Entry, digest: &str) -> Result<i64> {
        // Writers take turns, so the entries are numbered without a gap.
        let id = self.0.number("SELECT max(id) FROM docent_audit", &[])? + 1;
        let mut values = entry_values(id, entry);
        values.push(digest.into());
        self.0.insert_all("docent_audit", &[values]).map(|()| id)
    }
}

impl Ledger for SqlLedger {
    fn put_app(&self, app: &App, definition: &str) -> Result<()> {
        let sql = "INSERT INTO docent_apps VALUES ($1,$2,$3) \
                   ON CONFLICT (name_key) DO UPDATE SET version=excluded.version,definition=excluded.definition";
        self.announce(sql, &[Value::Text(names::key(&app.name)), Value::Integer(app.version), definition.into()])
            .map(drop)
    }

    fn remove_app(&self, app: &str) -> Result<()> {
        for table in ["docent_memberships", "docent_tokens", "docent_files"] {
            self.0.execute(&format!("DELETE FROM {table} WHERE app=$1"), &[app.into()])?;
        }
        self.announce("DELETE FROM docent_apps WHERE name_key=$1", &[Value::Text(names::key(app))]).map(drop)
    }

    fn add_file(&self, app: &str, file: &File, content: &[u8], expires: Timestamp) -> Result<()> {
        let sql = "INSERT INTO docent_files VALUES ($1,$2,$3,$4,$5,$6,$7) \
                   ON CONFLICT (app,id) DO UPDATE SET expires=excluded.expires WHERE docent_files.expires IS NOT NULL";
        let [app, id, name, media_type] = [app, &file.id, &file.name, &file.media_type].map(Value::from);
        let content = Value::Text(BASE64_STANDARD.encode(content));
        self.0
            .execute(sql, &[app, id, name, media_type, Value::Integer(file.size), Value::DateTime(expires), content])
            .map(drop)
    }

    fn keep_file(&self, app: &str, id: &str) -> Result<Option<File>> {
        let key = [app.into(), id.into()];
        self.0.execute("UPDATE docent_files SET expires=NULL WHERE app=$1 AND id=$2 AND expires IS NOT NULL", &key)?;
        let sql = "SELECT name,media_type,size FROM docent_files WHERE app=$1 AND id=$2";
        let file = |row: Row| File {
            id: id.to_owned(),
            name: row[0].text().into(),
            media_type: row[1].text().into(),
            size: integer(&row[2]),
        };
        Ok(self.0.row(sql, &key, &[Type::Text, Type::Text, Type::Integer])?.map(file))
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

    fn remove_token(&self, id: &str) -> Result<bool> {
        Ok(self.announce("DELETE FROM docent_tokens WHERE id=$1", &[id.into()])? > 0)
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
        let ids = self.0.number("SELECT max(id) FROM docent_log", &[])? + 1..;
        self.0
            .insert_all("docent_log", &ids.zip(entries).map(|(id, entry)| entry_values(id, entry)).collect::<Vec<_>>())
    }

    fn clean_up(&self, expired: Timestamp, logged: Timestamp, most_logged: i64) -> Result<bool> {
        let changes =
            "DELETE FROM docent_changes WHERE id IN (SELECT id FROM docent_changes WHERE expires<$1 LIMIT $2)";
        let changes = self.0.execute(changes, &[Value::DateTime(expired), Value::Integer(MOST_CLEANED)])?;
        self.0.execute("DELETE FROM docent_files WHERE expires<$1", &[Value::DateTime(Timestamp::now())])?;
        let first = self.0.number("SELECT min(id) FROM docent_log", &[])?;
        let last = self.0.number("SELECT max(id) FROM docent_log", &[])?;
        let values =
            [Value::Integer(first + MOST_CLEANED), Value::DateTime(logged), Value::Integer(last - most_logged)];
        let entries = self.0.execute("DELETE FROM docent_log WHERE id<$1 AND (at<$2 OR id<=$3)", &values)?;
        Ok(changes.max(entries) >= MOST_CLEANED.unsigned_abs())
    }
}
