//! An attached SQLite file. Its journal mode and its statistics are left as they are.

use std::sync::Arc;
use std::time::Duration;

use docent_model::text::quote_up_to;
use docent_model::{Code, Error, Result, Type, Value};
use docent_source::{Outcome, WRITE_QUERY_TIME};
use parking_lot::Mutex;
use rusqlite::{ErrorCode, OpenFlags};
use tokio::task::block_in_place;

use super::connection::{Handle, NO_LIMIT};
use super::dialect::SqliteDialect;
use super::{inspect, loose};
use crate::attached::{Column, Driver, Form, Layout, Look, Target, broken, mismatch};
use crate::database::{Connection, Read};
use crate::dialect::Dialect;
use crate::writer::Writing;

const MOST_IDLE: usize = 8;
/// How long another program's lock is waited for.
const PATIENCE: Duration = Duration::from_secs(3);

pub struct AttachedSqlite {
    target: Target,
    writable: bool,
    query_time: Duration,
    /// Each with the file that it has open, which another may have taken the place of.
    idle: Mutex<Vec<(FileId, Arc<Handle>)>>,
}

impl AttachedSqlite {
    pub fn new(target: Target, writable: bool, query_time: Duration) -> Self {
        Self { target, writable, query_time, idle: Mutex::default() }
    }

    fn connect(&self, file: &str) -> rusqlite::Result<Handle> {
        let mode = if self.writable { OpenFlags::SQLITE_OPEN_READ_WRITE } else { OpenFlags::SQLITE_OPEN_READ_ONLY };
        let connection = rusqlite::Connection::open_with_flags(file, mode | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        connection.busy_timeout(PATIENCE)?;
        loose::register(&connection)?;
        Handle::new(connection, self.query_time, explain)
    }

    /// Another program may hold a lock, so the thread's other tasks move away first.
    fn within<T>(&self, begin: &str, work: impl FnOnce(&Arc<Handle>) -> Result<T>) -> Result<T> {
        block_in_place(|| {
            let file = (self.target)()?;
            let cannot = |why: &dyn std::fmt::Display| {
                Error::new(Code::Unavailable, format!("Its file cannot be opened: {why}."))
            };
            let id = file_id(&std::fs::metadata(&file).map_err(|error| cannot(&error))?);
            let pooled = std::iter::from_fn(|| self.idle.lock().pop()).find(|(opened, _)| *opened == id);
            let handle = match pooled {
                Some((_, handle)) => handle,
                None => Arc::new(self.connect(&file).map_err(|error| cannot(&error))?),
            };
            handle.batch(begin)?;
            let result = work(&handle);
            if !handle.is_in_transaction() || handle.batch("ROLLBACK").is_ok() {
                let mut idle = self.idle.lock();
                let has_room = idle.len() < MOST_IDLE;
                idle.extend(has_room.then_some((id, handle)));
            }
            result
        })
    }
}

type FileId = (u64, Option<std::time::SystemTime>);

fn file_id(file: &std::fs::Metadata) -> FileId {
    #[cfg(unix)]
    return (std::os::unix::fs::MetadataExt::ino(file), file.created().ok());
    #[cfg(not(unix))]
    return (0, file.created().ok());
}

impl Driver for AttachedSqlite {
    fn dialect(&self, _: &Layout) -> &'static dyn Dialect {
        &SqliteDialect
    }

    fn inspect(&self, _: &[String], look: Look) -> Result<Layout> {
        self.within("BEGIN", |handle| inspect::layout(handle, look))
    }

    fn read(&self, column: &Column, raw: String) -> String {
        match (&column.kind, column.form) {
            (kind, Form::Loose(_)) => format!("docent_from('{}',{raw})", serde_json::json!(kind)),
            (_, Form::Bytes) => format!(
                "(CASE WHEN length({raw})>32 THEN length({raw})||' bytes' WHEN {raw} NOTNULL THEN '\\x'||lower(hex({raw})) END)"
            ),
            (Type::Text, Form::Plain) => format!("({raw} COLLATE BINARY)"),
            (Type::Text, _) => format!("(CAST({raw} AS TEXT) COLLATE BINARY)"),
            _ => raw,
        }
    }

    fn written(&self, column: &Column, value: &Value) -> Value {
        if let Form::Loose(spelling) = column.form { loose::written(value, spelling) } else { value.clone() }
    }

    fn placeholder(&self, column: &Column, number: usize) -> String {
        if column.form == Form::Bytes { format!("unhex(substr(?{number},3))") } else { format!("?{number}") }
    }

    fn snapshot(&self, job: Read) -> Result<()> {
        self.within("BEGIN", |handle| handle.limit_queries(NO_LIMIT).and_then(|()| job(&(Arc::clone(handle) as _))))
    }

    fn transaction(&self, job: Read) -> Result<()> {
        let begin = "BEGIN IMMEDIATE; SAVEPOINT job";
        self.within(begin, |handle| {
            handle.limit_queries(WRITE_QUERY_TIME).and_then(|()| job(&(Arc::clone(handle) as _)))
        })
    }

    fn commit(&self, connection: &dyn Connection) -> Result<Outcome> {
        match connection.execute("COMMIT", &[]) {
            Err(error) if error.is_fatal() => Ok(Outcome::Unknown),
            done => done.map(|_| Outcome::Saved),
        }
    }
}

fn explain(error: &rusqlite::Error) -> Option<Error> {
    let text = error.to_string();
    let said = text.split(" in SELECT ").next().unwrap_or_default();
    let column = |names: &'_ str| names.rsplit_once('.').map(|(_, column)| column.to_owned());
    Some(match (error.sqlite_error_code(), text.split_once(" constraint failed")) {
        (Some(ErrorCode::ConstraintViolation), Some((kind, rest))) => match kind {
            "NOT NULL" => broken(Code::Invalid, "A value is required.", None, column(rest).as_deref()),
            "UNIQUE" => {
                broken(Code::Conflict, "Another record has these values already.", None, column(rest).as_deref())
            }
            "FOREIGN KEY" => Error::new(Code::Conflict, "This would leave a reference to a row that does not exist."),
            _ => {
                let rule = quote_up_to(rest.trim_start_matches(": "), 300);
                Error::new(Code::Refused, format!("The database does not allow these values. Its rule is {rule}."))
            }
        },
        (Some(ErrorCode::ConstraintViolation | ErrorCode::TypeMismatch), _) => {
            Error::new(Code::Refused, format!("The database refuses: {}.", quote_up_to(&text, 300)))
        }
        (Some(ErrorCode::OperationInterrupted), _) => return None,
        (Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked), _) => {
            Error::new(Code::Unavailable, "Another program has it locked.")
        }
        (None | Some(ErrorCode::Unknown), _) if text.contains("out of range") || text.contains("integer overflow") => {
            return None;
        }
        (None | Some(ErrorCode::Unknown), _) => mismatch(said),
        _ => Error::new(Code::Unavailable, format!("SQLite says: {text}.")),
    })
}
