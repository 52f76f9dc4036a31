//! Runs, notifications and webhooks.

use docent_model::{Result, Row, Value};
use docent_source::{AgendaBooks, AgendaLedger, Notification, NotificationQuery, Party, RunQuery, StoredRun, Webhook};
use jiff::Timestamp;

use super::SqlLedger;
use super::writing::instant;

const MOST_CLEANED: u64 = 5000;

fn run_tests(query: &RunQuery) -> (String, Row) {
    let mut values = vec![query.app.into(), query.routine.into(), Value::DateTime(query.since)];
    values.extend(query.record.map(Value::from));
    let (record, statuses) = (query.record.map_or("", |_| " AND record=$4"), query.statuses.join("','"));
    (format!("WHERE app=$1 AND routine=$2 AND started>$3{record} AND status IN ('{statuses}')"), values)
}

fn notification_tests(query: &NotificationQuery) -> (String, Row) {
    let mut values = vec![query.app.into(), Value::Integer(query.ids.start), Value::Integer(query.ids.end)];
    let (party, names) = match query.party {
        Party::Sender(user) => ("sender=$4", vec![user]),
        Party::Reader { user, role } => ("user_name IN ($4,'') AND role IN ($5,'')", vec![user, role]),
        Party::Address { user, role } => ("user_name=$4 AND role=$5", vec![user, role]),
    };
    values.extend(names.into_iter().map(Value::from));
    values.extend(query.is_claimed.map(|_| Value::DateTime(Timestamp::now())));
    let claim = match query.is_claimed {
        Some(true) => format!(" AND claimed_until>${}", values.len()),
        Some(false) => format!(" AND (claimed_until IS NULL OR claimed_until<=${})", values.len()),
        None => String::new(),
    };
    let statuses = query.statuses.join("','");
    (format!("WHERE app=$1 AND id>=$2 AND id<$3 AND {party}{claim} AND status IN ('{statuses}')"), values)
}

impl SqlLedger {
    fn find_runs(&self, rest: &str, values: &[Value]) -> Result<Vec<StoredRun>> {
        self.all(&format!("SELECT * FROM docent_runs {rest}"), values, "ittttaat", |row| StoredRun {
            id: row.number().unwrap_or_default(),
            app: row.text(),
            routine: row.text(),
            record: row.text(),
            status: row.text(),
            started: row.instant().unwrap_or_default(),
            due: row.instant(),
            body: row.text(),
        })
    }

    fn count(&self, table: &str, (tests, values): (String, Row)) -> Result<u64> {
        self.0.number(&format!("SELECT count(*) FROM {table} {tests}"), &values).map(i64::unsigned_abs)
    }

    pub(super) fn clear_agenda(&self, app: &str) -> Result<()> {
        ["docent_runs", "docent_notifications", "docent_webhooks"]
            .iter()
            .try_for_each(|table| self.0.send(&format!("DELETE FROM {table} WHERE app=$1"), &[app.into()]))
    }

    /// Forgets some of what is over and began before then, and says whether more may be left.
    pub(super) fn clean_up_agenda(&self, before: Timestamp) -> Result<bool> {
        let mut most = 0;
        for (table, test) in
            [("docent_runs", "due IS NULL AND started<$1"), ("docent_notifications", "status<>'open' AND sent<$1")]
        {
            let sql =
                format!("DELETE FROM {table} WHERE id IN (SELECT id FROM {table} WHERE {test} LIMIT {MOST_CLEANED})");
            most = most.max(self.0.execute(&sql, &[Value::DateTime(before)])?);
        }
        Ok(most == MOST_CLEANED)
    }

    /// Gives an app's rows another value in that column or, with none, removes them.
    fn reassign(&self, (table, column): (&str, &str), app: &str, from: &str, to: Option<&str>) -> Result<()> {
        let sql = match to {
            Some(_) => format!("UPDATE {table} SET {column}=$1 WHERE app=$2 AND {column}=$3"),
            None => format!("DELETE FROM {table} WHERE app=$1 AND {column}=$2"),
        };
        self.0.send(&sql, &to.into_iter().chain([app, from]).map(Value::from).collect::<Row>())
    }
}

impl AgendaBooks for SqlLedger {
    fn run(&self, id: i64) -> Result<Option<StoredRun>> {
        Ok(self.find_runs("WHERE id=$1", &[Value::Integer(id)])?.pop())
    }

    fn runs(&self, query: &RunQuery, most: usize) -> Result<Vec<StoredRun>> {
        let (tests, values) = run_tests(query);
        self.find_runs(&format!("{tests} ORDER BY id DESC LIMIT {most}"), &values)
    }

    fn count_runs(&self, query: &RunQuery) -> Result<u64> {
        self.count("docent_runs", run_tests(query))
    }

    fn due_runs(&self, most: usize) -> Result<Vec<StoredRun>> {
        self.find_runs(&format!("WHERE due<=$1 ORDER BY due,id LIMIT {most}"), &[Value::DateTime(Timestamp::now())])
    }

    fn notifications(&self, query: &NotificationQuery, most: usize) -> Result<Vec<Notification>> {
        let ((tests, values), order) = (notification_tests(query), if query.is_oldest_first { "ASC" } else { "DESC" });
        let sql = format!("SELECT * FROM docent_notifications {tests} ORDER BY id {order} LIMIT {most}");
        self.all(&sql, &values, "ittttatat", |row| Notification {
            id: row.number().unwrap_or_default(),
            app: row.text(),
            sender: row.text(),
            user: row.text(),
            role: row.text(),
            sent: row.instant().unwrap_or_default(),
            status: row.text(),
            claimed_until: row.instant(),
            body: row.text(),
        })
    }

    fn count_notifications(&self, query: &NotificationQuery) -> Result<u64> {
        self.count("docent_notifications", notification_tests(query))
    }

    fn webhooks(&self) -> Result<Vec<Webhook>> {
        self.all("SELECT * FROM docent_webhooks ORDER BY app,name", &[], "ttttt", |row| Webhook {
            app: row.text(),
            name: row.text(),
            url: row.text(),
            events: row.text::<String>().split_whitespace().map(str::to_owned).collect(),
            secret: row.text(),
        })
    }
}

impl AgendaLedger for SqlLedger {
    fn new_id(&self, of: &str) -> Result<i64> {
        // No app's name starts so.
        self.next_number(format!("_{of}"))
    }

    fn put_run(&self, run: &StoredRun) -> Result<()> {
        let sql = "INSERT INTO docent_runs VALUES ($1,$2,$3,$4,$5,$6,$7,$8) ON CONFLICT (id) DO UPDATE SET \
                   status=excluded.status,due=excluded.due,body=excluded.body";
        let [app, routine, record, status, body] =
            [&run.app, &run.routine, &run.record, &run.status, &run.body].map(|text| text.as_str().into());
        let (id, started) = (Value::Integer(run.id), Value::DateTime(run.started));
        self.0.send(sql, &[id, app, routine, record, status, started, instant(run.due), body])
    }

    fn remove_run(&self, id: i64) -> Result<()> {
        self.0.send("DELETE FROM docent_runs WHERE id=$1", &[Value::Integer(id)])
    }

    fn rename_routine(&self, app: &str, from: &str, to: Option<&str>) -> Result<()> {
        self.reassign(("docent_runs", "routine"), app, from, to)
    }

    fn put_notification(&self, own: &Notification) -> Result<()> {
        let sql = "INSERT INTO docent_notifications VALUES ($1,$2,$3,$4,$5,$6,$7,$8,$9) ON CONFLICT (id) DO UPDATE SET \
                   status=excluded.status,claimed_until=excluded.claimed_until,body=excluded.body";
        let [app, sender, user, role, status, body] =
            [&own.app, &own.sender, &own.user, &own.role, &own.status, &own.body].map(|text| text.as_str().into());
        let (id, sent) = (Value::Integer(own.id), Value::DateTime(own.sent));
        self.0.send(sql, &[id, app, sender, user, role, sent, status, instant(own.claimed_until), body])
    }

    fn readdress(&self, app: &str, role: &str, to: Option<&str>) -> Result<()> {
        self.reassign(("docent_notifications", "role"), app, role, to)
    }

    fn put_webhook(&self, Webhook { app, name, url, events, secret }: &Webhook) -> Result<()> {
        self.remove_webhook(app, name)?;
        let values = [app, name, url, &events.join(" "), secret].map(|text| text.as_str().into());
        self.0.insert_all("docent_webhooks", &[values.to_vec()])
    }

    fn remove_webhook(&self, app: &str, name: &str) -> Result<()> {
        self.announce("DELETE FROM docent_webhooks WHERE app=$1 AND name=$2", &[app.into(), name.into()])
    }
}
