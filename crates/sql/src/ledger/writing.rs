//! Writing Docent's own tables.

use base64::prelude::{BASE64_STANDARD, Engine};
use docent_model::{App, Result, Row, Type, Value, names};
use docent_source::{Entry, File, Ledger, Membership, Memory, Retention, StoredChange, Ticket, Token, Touched, User};
use jiff::Timestamp;

use super::{EVERY_APP, SqlLedger, integer};
use crate::database::{Insert, OnRepeat};

/// A change's id is a running number and then six random digits, so that a mistyped id names no other change.
const RANDOM_DIGITS: i64 = 1_000_000;
const LOGGED_AT_ONCE: usize = 256;
const MOST_CLEANED: i64 = 5000;
const MOST_PARTS_CLEANED: u64 = 50;

fn nullable(text: Option<&str>) -> Value {
    text.map_or(Value::Null, Value::from)
}

pub(super) fn instant(time: Option<Timestamp>) -> Value {
    time.map_or(Value::Null, Value::DateTime)
}

fn entry_values(id: i64, entry: &Entry) -> Row {
    vec![
        Value::Integer(id),
        Value::DateTime(entry.at),
        (*entry.user).into(),
        nullable(entry.token.as_deref()),
        (*entry.agent).into(),
        (*entry.interface).into(),
        (*entry.tool).into(),
        (*entry.outcome).into(),
        entry.change.map_or(Value::Null, Value::Integer),
        entry.detail.as_str().into(),
    ]
}

impl SqlLedger {
    /// A write that other processes' caches must notice.
    pub(super) fn announce(&self, sql: &str, parameters: &[Value]) -> Result<()> {
        self.0.forget();
        self.0.send("UPDATE docent_store SET generation=generation+1", &[])?;
        self.0.send(sql, parameters)
    }

    fn put_change(&self, change: &StoredChange, body: Value, entry: Value) -> Result<()> {
        let clause = " ON CONFLICT (id) DO UPDATE SET status=excluded.status,idempotency_key=excluded.idempotency_key,\
                      expires=excluded.expires,body=excluded.body,entry=excluded.entry";
        let insert = Insert { on_repeat: Some(OnRepeat::Replace(clause)), ..Insert::to("docent_changes") };
        let [app, user, status] = [&change.app, &change.user, &change.status].map(|text| text.as_str().into());
        let (key, expires) = (nullable(change.key.as_deref()), instant(change.expires));
        self.0.insert_later(insert, vec![vec![Value::Integer(change.id), app, user, status, key, expires, body, entry]])
    }

    fn next_id(&self, last: &str, after: impl FnOnce(i64) -> i64) -> Result<i64> {
        self.0.advance(last, last, &[], after)
    }

    fn add_entry(&self, entry: &Entry, digest: &str) -> Result<i64> {
        // Writers take turns, so the entries are numbered without a gap.
        let id = self.next_id("SELECT max(id) FROM docent_audit", |last| last + 1)?;
        let mut values = entry_values(id, entry);
        values.push(digest.into());
        self.0.insert_later(Insert::to("docent_audit"), vec![values]).map(|()| id)
    }
}

impl Ledger for SqlLedger {
    fn put_app(&self, app: &App, definition: &str, attachment: Option<&str>) -> Result<()> {
        let sql = "INSERT INTO docent_apps VALUES ($1,$2,$3,$4) ON CONFLICT (name_key) DO UPDATE SET \
                   version=excluded.version,definition=excluded.definition,attachment=excluded.attachment";
        let key = Value::Text(names::key(&app.name));
        self.announce(sql, &[key, Value::Integer(app.version), definition.into(), nullable(attachment)])
    }

    fn remove_app(&self, app: &str) -> Result<()> {
        self.0.send("DELETE FROM docent_memories WHERE app=$1", &[app.into()])?;
        self.clear_agenda(app)?;
        self.announce("DELETE FROM docent_apps WHERE name_key=$1", &[Value::Text(names::key(app))])
    }

    fn add_file(&self, app: &str, file: &File, content: &[u8], expires: Timestamp) -> Result<()> {
        let sql = "INSERT INTO docent_files VALUES ($1,$2,$3,$4,$5,$6,$7) \
                   ON CONFLICT (app,id) DO UPDATE SET expires=excluded.expires WHERE docent_files.expires<excluded.expires";
        let [app, id, name, media_type] = [app, &file.id, &file.name, &file.media_type].map(Value::from);
        let content = Value::Text(BASE64_STANDARD.encode(content));
        self.0.send(sql, &[app, id, name, media_type, Value::Integer(file.size), Value::DateTime(expires), content])
    }

    fn keep_file(&self, app: &str, id: &str) -> Result<Option<File>> {
        let key = [app.into(), id.into()];
        self.0.send("UPDATE docent_files SET expires=NULL WHERE app=$1 AND id=$2 AND expires IS NOT NULL", &key)?;
        let sql = "SELECT name,media_type,size FROM docent_files WHERE app=$1 AND id=$2";
        let file = |row: Row| File {
            id: id.to_owned(),
            name: row[0].text().into(),
            media_type: row[1].text().into(),
            size: integer(&row[2]),
        };
        Ok(self.0.row(sql, &key, &[Type::Text, Type::Text, Type::Integer])?.map(file))
    }

    fn release_files(&self, app: &str, expires: Timestamp) -> Result<()> {
        self.0.send("UPDATE docent_files SET expires=$1 WHERE app=$2", &[Value::DateTime(expires), app.into()])
    }

    fn put_memory(&self, user: &str, app: &str, Memory { id, kind, at, text }: &Memory) -> Result<()> {
        self.remove_memory(user, app, id)?;
        let [user, app, id, kind, text] = [user, app, id, kind, text].map(Value::from);
        self.0.insert_all("docent_memories", &[vec![user, app, id, kind, Value::DateTime(*at), text]])
    }

    fn remove_memory(&self, user: &str, app: &str, id: &str) -> Result<()> {
        self.0.send(
            "DELETE FROM docent_memories WHERE user_name=$1 AND app=$2 AND id=$3",
            &[user, app, id].map(Value::from),
        )
    }

    fn put_vectors(&self, vectors: &[(String, Vec<f32>)]) -> Result<()> {
        self.write_vectors(vectors)
    }

    fn remove_vector(&self, key: &str) -> Result<()> {
        self.delete_vector(key)
    }

    fn put_user(&self, user: &User) -> Result<()> {
        let sql = "INSERT INTO docent_users VALUES ($1,$2,$3,$4,$5) ON CONFLICT (name) DO UPDATE SET \
                   is_owner=excluded.is_owner,email=excluded.email,password=excluded.password,subject=excluded.subject";
        let [email, password, subject] = [&user.email, &user.password, &user.subject].map(|t| nullable(t.as_deref()));
        self.announce(sql, &[user.name.as_str().into(), Value::Boolean(user.is_owner), email, password, subject])
    }

    fn remove_user(&self, name: &str) -> Result<()> {
        for table in
            ["docent_memberships", "docent_tokens", "docent_tickets", "docent_memories", "docent_notifications"]
        {
            self.0.send(&format!("DELETE FROM {table} WHERE user_name=$1"), &[name.into()])?;
        }
        self.announce("DELETE FROM docent_users WHERE name=$1", &[name.into()])
    }

    fn put_membership(&self, Membership { user, app, role }: &Membership) -> Result<()> {
        let sql = "INSERT INTO docent_memberships VALUES ($1,$2,$3) ON CONFLICT (user_name,app) DO UPDATE SET role=excluded.role";
        self.announce(sql, &[user, app.as_deref().unwrap_or(EVERY_APP), role].map(Value::from))
    }

    fn remove_membership(&self, user: &str, app: Option<&str>) -> Result<()> {
        let key = [user, app.unwrap_or(EVERY_APP)].map(Value::from);
        self.announce("DELETE FROM docent_memberships WHERE user_name=$1 AND app=$2", &key)
    }

    fn put_token(&self, token: &Token) -> Result<()> {
        let [id, digest, user, label, writes, limits] =
            [&token.id, &token.digest, &token.user, &token.label, &token.writes, &token.limits]
                .map(|t| t.as_str().into());
        let apps = token.apps.as_ref().map(|apps| apps.join(" "));
        let [apps, role, audience] = [&apps, &token.role, &token.audience].map(|text| nullable(text.as_deref()));
        let values = vec![id, digest, user, label, writes, apps, role, limits, audience, instant(token.expires)];
        self.remove_token(&token.id).and_then(|()| self.0.insert_all("docent_tokens", &[values]))
    }

    fn remove_token(&self, id: &str) -> Result<()> {
        self.announce("DELETE FROM docent_tokens WHERE id=$1", &[id.into()])
    }

    fn put_ticket(&self, kind: &str, ticket: &Ticket) -> Result<()> {
        let [kind_value, key, user, body] = [kind, &ticket.key, &ticket.user, &ticket.body].map(Value::from);
        self.remove_ticket(kind, &ticket.key)?;
        self.0.insert_all("docent_tickets", &[vec![kind_value, key, user, Value::DateTime(ticket.expires), body]])
    }

    fn remove_ticket(&self, kind: &str, key: &str) -> Result<()> {
        self.0.send("DELETE FROM docent_tickets WHERE kind=$1 AND ticket=$2", &[kind.into(), key.into()])
    }

    fn remove_tickets(&self, kind: &str, user: &str) -> Result<()> {
        self.0.send("DELETE FROM docent_tickets WHERE kind=$1 AND user_name=$2", &[kind.into(), user.into()])
    }

    fn new_change_id(&self) -> Result<i64> {
        let after = |last| (last / RANDOM_DIGITS + 1) * RANDOM_DIGITS + fastrand::i64(0..RANDOM_DIGITS);
        self.next_id("SELECT max(id) FROM docent_changes", after)
    }

    fn save_change(&self, change: &StoredChange) -> Result<()> {
        self.put_change(change, change.body.as_str().into(), Value::Null)
    }

    fn commit_change(&self, change: &StoredChange, entry: &Entry, digest: &str) -> Result<i64> {
        let id = self.add_entry(entry, digest)?;
        self.put_change(change, Value::Null, Value::Integer(id)).map(|()| id)
    }

    fn set_status(&self, change: i64, status: &str) -> Result<()> {
        self.0.send("UPDATE docent_changes SET status=$1 WHERE id=$2", &[status.into(), Value::Integer(change)])
    }

    fn add_history(&self, app: &str, records: Vec<Touched>, entry: i64, change: i64) -> Result<()> {
        let row = |Touched { object, id, is_new, excerpt }| {
            vec![
                app.into(),
                object.into(),
                id.into(),
                Value::Integer(entry),
                Value::Integer(change),
                Value::Boolean(is_new),
                excerpt.map_or(Value::Null, Value::Text),
            ]
        };
        self.0.insert_later(Insert::to("docent_history"), records.into_iter().map(row).collect())
    }

    fn add_renames(&self, app: &str, entry: i64, renames: &str) -> Result<()> {
        self.0.insert_all("docent_renames", &[vec![app.into(), Value::Integer(entry), renames.into()]])
    }

    fn archive(&self, archive: &str, part: i64, content: &str, expires: Timestamp) -> Result<()> {
        let values = vec![archive.into(), Value::Integer(part), Value::DateTime(expires), content.into()];
        self.0.insert_all("docent_archives", &[values])
    }

    fn audit(&self, entry: &Entry, digest: &str) -> Result<()> {
        self.add_entry(entry, digest).map(drop)
    }

    fn seal(&self, entry: i64, hash: &str) -> Result<()> {
        self.0.insert_all("docent_seals", &[vec![Value::Integer(entry), hash.into()]])
    }

    fn log(&self, entries: &[Entry]) -> Result<()> {
        let mut ids = self.0.number("SELECT max(id) FROM docent_log", &[])? + 1..;
        entries.chunks(LOGGED_AT_ONCE).try_for_each(|entries| {
            let rows: Vec<Row> = entries.iter().zip(&mut ids).map(|(entry, id)| entry_values(id, entry)).collect();
            self.0.insert_all("docent_log", &rows)
        })
    }

    fn clean_up(&self, retention: &Retention) -> Result<bool> {
        let now = [Value::DateTime(Timestamp::now())];
        self.0.send("DELETE FROM docent_tickets WHERE expires<$1", &now)?;
        self.0.send("DELETE FROM docent_tokens WHERE expires<$1", &[Value::DateTime(retention.lapsed)])?;
        let mut parts = 0;
        for (table, key) in [("docent_files", "app,id"), ("docent_archives", "id,part")] {
            let some = format!("SELECT {key} FROM {table} WHERE expires<$1 LIMIT {MOST_PARTS_CLEANED}");
            parts = parts.max(self.0.execute(&format!("DELETE FROM {table} WHERE ({key}) IN ({some})"), &now)?);
        }
        let changes =
            "DELETE FROM docent_changes WHERE id IN (SELECT id FROM docent_changes WHERE expires<$1 LIMIT $2)";
        let changes = self.0.execute(changes, &[Value::DateTime(retention.expired), Value::Integer(MOST_CLEANED)])?;
        let first = self.0.number("SELECT min(id) FROM docent_log", &[])?;
        let last = self.0.number("SELECT max(id) FROM docent_log", &[])?;
        let (oldest, surplus) = (Value::DateTime(retention.logged), Value::Integer(last - retention.most_logged));
        let values = [Value::Integer(first + MOST_CLEANED), oldest, surplus];
        let entries = self.0.execute("DELETE FROM docent_log WHERE id<$1 AND (at<$2 OR id<=$3)", &values)?;
        let has_more = self.clean_up_agenda(retention.logged)?;
        Ok(has_more || changes.max(entries) >= MOST_CLEANED.unsigned_abs() || parts == MOST_PARTS_CLEANED)
    }
}
