//! Reading Docent's own tables.

use std::collections::HashMap;
use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use docent_model::{Error, Result, Row, Value};
use docent_source::{
    Audited, Books, ChangeQuery, Entry, EntryQuery, Membership, Memory, StoredApp, StoredChange, Ticket, Token, User,
};
use jiff::Timestamp;

use super::{EVERY_APP, SqlLedger, integer};
use crate::format::kinds;

/// A row's values, taken from left to right.
pub(super) struct Cells(std::vec::IntoIter<Value>);

impl Cells {
    fn next(&mut self) -> Value {
        self.0.next().unwrap_or(Value::Null)
    }

    fn some_text(&mut self) -> Option<String> {
        if let Value::Text(text) = self.next() { Some(text) } else { None }
    }

    pub(super) fn text<T: From<String>>(&mut self) -> T {
        self.some_text().unwrap_or_default().into()
    }

    pub(super) fn number(&mut self) -> Option<i64> {
        Some(self.next()).filter(|value| !value.is_null()).as_ref().map(integer)
    }

    pub(super) fn instant(&mut self) -> Option<Timestamp> {
        if let Value::DateTime(instant) = self.next() { Some(instant) } else { None }
    }

    fn entry(&mut self) -> Entry {
        Entry {
            at: self.instant().unwrap_or_default(),
            user: self.text(),
            token: self.some_text().map(Into::into),
            agent: self.text(),
            interface: self.text(),
            tool: self.text(),
            outcome: self.text(),
            change: self.number(),
            detail: self.text(),
        }
    }
}

/// The tests of the values that are given, each after an `AND`.
fn tests<'a>(given: impl IntoIterator<Item = (&'a str, Option<Value>)>, parameters: &mut Row) -> String {
    let test = |(column, value): (&str, Option<Value>)| {
        parameters.push(value?);
        Some(format!(" AND {column}=${}", parameters.len()))
    };
    given.into_iter().filter_map(test).collect()
}

impl SqlLedger {
    /// `columns` has a letter for each, as in [`kinds`].
    pub(super) fn all<T>(
        &self,
        sql: &str,
        values: &[Value],
        columns: &str,
        read: impl Fn(&mut Cells) -> T,
    ) -> Result<Vec<T>> {
        let rows = self.0.query(sql, values, &kinds(columns))?;
        Ok(rows.into_iter().map(|row| read(&mut Cells(row.into_iter()))).collect())
    }

    fn numbered(&self, sql: &str, values: &[Value]) -> Result<Vec<(i64, String)>> {
        self.all(sql, values, "it", |row| (row.number().unwrap_or_default(), row.text()))
    }

    fn find_users(&self, rest: &str, values: &[Value]) -> Result<Vec<User>> {
        self.all(&format!("SELECT * FROM docent_users {rest}"), values, "tbttt", |row| User {
            name: row.text(),
            is_owner: row.next().is_true(),
            email: row.some_text(),
            password: row.some_text(),
            subject: row.some_text(),
        })
    }

    fn find_memberships(&self, condition: &str, value: &str) -> Result<Vec<Membership>> {
        let sql = format!("SELECT * FROM docent_memberships WHERE {condition} ORDER BY user_name,app");
        self.all(&sql, &[value.into()], "ttt", |row| Membership {
            user: row.text(),
            app: row.some_text().filter(|app| app != EVERY_APP),
            role: row.text(),
        })
    }

    fn find_tokens(&self, rest: &str, values: &[Value]) -> Result<Vec<Token>> {
        self.all(&format!("SELECT * FROM docent_tokens {rest}"), values, "ttttttttta", |row| Token {
            id: row.text(),
            digest: row.text(),
            user: row.text(),
            label: row.text(),
            writes: row.text(),
            apps: row.some_text().map(|apps| apps.split_whitespace().map(str::to_owned).collect()),
            role: row.some_text(),
            limits: row.text(),
            audience: row.some_text(),
            expires: row.instant(),
        })
    }

    fn find_tickets(&self, kind: &str, rest: &str, key: Option<&str>) -> Result<Vec<Ticket>> {
        let sql =
            format!("SELECT ticket,user_name,expires,body FROM docent_tickets WHERE kind=$1 AND expires>$2 {rest}");
        let values: Row =
            [kind.into(), Value::DateTime(Timestamp::now())].into_iter().chain(key.map(Value::from)).collect();
        self.all(&sql, &values, "ttat", |row| Ticket {
            key: row.text(),
            user: row.text(),
            expires: row.instant().unwrap_or_default(),
            body: row.text(),
        })
    }

    /// `rest` goes on from the changes as `c`.
    fn find_changes(&self, rest: &str, values: &[Value]) -> Result<Vec<StoredChange>> {
        self.changes_with("c.body", rest, values)
    }

    /// Where the column `body` is null, the audit entry has the body.
    fn changes_with(&self, body: &str, rest: &str, values: &[Value]) -> Result<Vec<StoredChange>> {
        let sql = format!(
            "SELECT c.id,c.app,c.user_name,c.status,c.idempotency_key,c.expires,c.entry,\
             coalesce({body},(SELECT detail FROM docent_audit a WHERE a.id=c.entry)) FROM docent_changes c {rest}"
        );
        self.all(&sql, values, "ittttait", |row| StoredChange {
            id: row.number().unwrap_or_default(),
            app: row.text(),
            user: row.text(),
            status: row.text(),
            key: row.some_text(),
            expires: row.instant(),
            entry: row.number(),
            body: row.text(),
        })
    }
}

impl Books for SqlLedger {
    fn apps(&self) -> Result<Vec<StoredApp>> {
        self.all("SELECT version,definition,attachment FROM docent_apps ORDER BY name_key", &[], "itt", |row| {
            StoredApp { version: row.number().unwrap_or_default(), definition: row.text(), attachment: row.some_text() }
        })
    }

    fn user(&self, name: &str) -> Result<Option<User>> {
        Ok(self.find_users("WHERE name=$1", &[name.into()])?.pop())
    }

    fn users(&self) -> Result<Vec<User>> {
        self.find_users("ORDER BY name", &[])
    }

    fn owner(&self) -> Result<String> {
        let first = self.find_users("WHERE is_owner ORDER BY name<>'owner',name LIMIT 1", &[])?.pop();
        first.map(|user| user.name).ok_or_else(|| Error::internal("the store has no owner"))
    }

    fn memberships_of(&self, user: &str) -> Result<Vec<Membership>> {
        self.find_memberships("user_name=$1", user)
    }

    fn memberships_in(&self, app: &str) -> Result<Vec<Membership>> {
        self.find_memberships(&format!("app IN ($1,'{EVERY_APP}')"), app)
    }

    fn token(&self, key: &str) -> Result<Option<Token>> {
        Ok(self.find_tokens("WHERE id=$1 OR digest=$1", &[key.into()])?.pop())
    }

    fn tokens(&self) -> Result<Vec<Token>> {
        self.find_tokens("ORDER BY user_name,id", &[])
    }

    fn ticket(&self, kind: &str, key: &str) -> Result<Option<Ticket>> {
        Ok(self.find_tickets(kind, "AND ticket=$3", Some(key))?.pop())
    }

    fn tickets(&self, kind: &str) -> Result<Vec<Ticket>> {
        self.find_tickets(kind, "ORDER BY expires DESC", None)
    }

    fn memories(&self, user: &str, app: &str) -> Result<Vec<Memory>> {
        let sql = "SELECT id,kind,at,content FROM docent_memories WHERE user_name=$1 AND app=$2 ORDER BY at DESC,id";
        self.all(sql, &[user.into(), app.into()], "ttat", |cells| Memory {
            id: cells.text(),
            kind: cells.text(),
            at: cells.instant().unwrap_or_default(),
            text: cells.text(),
        })
    }

    fn vectors(&self, keys: &[String]) -> Result<HashMap<String, Vec<f32>>> {
        self.read_vectors(keys)
    }

    fn file(&self, app: &str, id: &str) -> Result<Option<(String, Vec<u8>)>> {
        let sql = "SELECT name,content FROM docent_files WHERE app=$1 AND id=$2";
        let file = self.all(sql, &[app.into(), id.into()], "tt", |cells| (cells.text(), cells.text::<String>()))?.pop();
        file.map(|(name, content)| Ok((name, BASE64_STANDARD.decode(content).map_err(Error::internal)?))).transpose()
    }

    fn change(&self, id: i64) -> Result<Option<StoredChange>> {
        Ok(self.find_changes("WHERE c.id=$1", &[Value::Integer(id)])?.pop())
    }

    fn change_by_key(&self, user: &str, key: &str) -> Result<Option<StoredChange>> {
        Ok(self.find_changes("WHERE c.user_name=$1 AND c.idempotency_key=$2", &[user.into(), key.into()])?.pop())
    }

    fn changes(&self, query: &ChangeQuery) -> Result<Vec<StoredChange>> {
        let mut values = vec![Value::Integer(query.before)];
        let given = [("c.app", query.app.map(Value::from)), ("c.user_name", query.user.map(Value::from))];
        let (tests, statuses, most) = (tests(given, &mut values), query.statuses.join("','"), query.most);
        let rest = format!("WHERE c.id<$1{tests} AND c.status IN ('{statuses}') ORDER BY c.id DESC LIMIT {most}");
        self.find_changes(&rest, &values)
    }

    fn open_changes(&self, status: &str) -> Result<Vec<StoredChange>> {
        let values = [Value::DateTime(Timestamp::now()), status.into()];
        self.find_changes("WHERE c.expires>$1 AND c.status=$2 ORDER BY c.expires", &values)
    }

    fn history(&self, app: &str, record: (&str, &str), entries: Range<i64>, most: usize) -> Result<Vec<StoredChange>> {
        let rest = format!(
            "JOIN docent_history h ON h.change=c.id WHERE h.app=$1 AND h.object=$2 AND h.record=$3 \
             AND h.entry>=$4 AND h.entry<$5 ORDER BY h.entry DESC LIMIT {most}"
        );
        let [from, to] = [entries.start, entries.end].map(Value::Integer);
        self.changes_with("h.excerpt", &rest, &[app.into(), record.0.into(), record.1.into(), from, to])
    }

    fn was_created(&self, app: &str, (object, id): (&str, &str), entries: Range<i64>) -> Result<bool> {
        let sql = "SELECT count(*) FROM docent_history WHERE app=$1 AND object=$2 AND record=$3 AND entry>=$4 AND entry<$5 AND is_new";
        let [from, to] = [entries.start, entries.end].map(Value::Integer);
        Ok(self.0.number(sql, &[app.into(), object.into(), id.into(), from, to])? > 0)
    }

    fn renames(&self, app: &str) -> Result<Vec<(i64, String)>> {
        self.numbered("SELECT entry,body FROM docent_renames WHERE app=$1 ORDER BY entry", &[app.into()])
    }

    fn archived(&self, archive: &str, part: i64) -> Result<Option<String>> {
        let sql = "SELECT content FROM docent_archives WHERE id=$1 AND part=$2 AND expires>$3";
        let values = [archive.into(), Value::Integer(part), Value::DateTime(Timestamp::now())];
        Ok(self.all(sql, &values, "t", Cells::text)?.pop())
    }

    fn entries(&self, query: &EntryQuery) -> Result<Vec<Entry>> {
        let mut values = vec![Value::DateTime(query.before)];
        let texts = [("user_name", query.user), ("token", query.token)];
        let given = texts.map(|(column, text)| (column, text.map(Value::from)));
        let tests = tests(given.into_iter().chain([("change", query.change.map(Value::Integer))]), &mut values);
        let tests = match query.outcomes {
            [] => tests,
            outcomes => format!("{tests} AND outcome IN ('{}')", outcomes.join("','")),
        };
        let mut entries = Vec::new();
        // A commit's detail is its whole change, which can be large and has a way of its own to be read.
        for (table, detail) in [
            ("docent_audit", "CASE WHEN outcome='committed' AND change IS NOT NULL THEN '' ELSE detail END"),
            ("docent_log", "detail"),
        ] {
            let sql = format!(
                "SELECT at,user_name,token,agent,interface,tool,outcome,change,{detail} FROM {table} \
                 WHERE at<$1{tests} ORDER BY id DESC LIMIT {}",
                query.most
            );
            entries.append(&mut self.all(&sql, &values, "attttttit", Cells::entry)?);
        }
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.at));
        entries.truncate(query.most);
        Ok(entries)
    }

    fn audit_after(&self, id: i64, most: usize) -> Result<Vec<Audited>> {
        let sql = format!("SELECT * FROM docent_audit WHERE id>$1 ORDER BY id LIMIT {most}");
        self.all(&sql, &[Value::Integer(id)], "iattttttitt", |row| Audited {
            id: row.number().unwrap_or_default(),
            entry: row.entry(),
            digest: row.text(),
        })
    }

    fn digests_after(&self, id: i64, most: usize) -> Result<Vec<(i64, String)>> {
        let sql = format!("SELECT id,digest FROM docent_audit WHERE id>$1 ORDER BY id LIMIT {most}");
        self.numbered(&sql, &[Value::Integer(id)])
    }

    fn seals_after(&self, id: i64, most: usize) -> Result<Vec<(i64, String)>> {
        let sql = format!("SELECT * FROM docent_seals WHERE entry>$1 ORDER BY entry LIMIT {most}");
        self.numbered(&sql, &[Value::Integer(id)])
    }

    fn last_seal(&self) -> Result<Option<(i64, String)>> {
        Ok(self.numbered("SELECT * FROM docent_seals ORDER BY entry DESC LIMIT 1", &[])?.pop())
    }
}
