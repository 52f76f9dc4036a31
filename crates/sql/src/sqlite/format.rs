//! A SQLite store keeps its format in `user_version`.

use std::path::Path;
use std::time::{Duration, Instant};

use docent_model::{Code, Error, Result};

use super::connection::Handle;
use crate::database::Connection;
use crate::format::{VERSION, steps_from};

/// "Dcnt": tells Docent's file from any other SQLite database.
pub const APPLICATION_ID: i64 = 0x4463_6e74;

pub fn bring_up_to_date(handle: &Handle, file: &Path) -> Result<()> {
    if missing_steps(handle, file)?.is_empty() {
        return Ok(());
    }
    // SQLite does not wait for the lock that this needs, and two processes may start at once.
    let patience = Instant::now() + Duration::from_secs(5);
    while let Err(error) = handle.batch("PRAGMA journal_mode=WAL") {
        if Instant::now() > patience {
            return Err(error);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    handle.batch("BEGIN IMMEDIATE")?;
    let steps = missing_steps(handle, file)?;
    handle.batch(&format!("{steps} PRAGMA application_id={APPLICATION_ID}; PRAGMA user_version={VERSION}; COMMIT"))
}

fn missing_steps(connection: &(dyn Connection + 'static), file: &Path) -> Result<String> {
    let sql = format!(
        "SELECT iif(application_id={APPLICATION_ID} OR NOT EXISTS (SELECT 1 FROM sqlite_schema), user_version, -1) \
         FROM pragma_application_id, pragma_user_version"
    );
    match connection.number(&sql, &[])? {
        -1 => Err(Error::new(
            Code::Unavailable,
            format!("{} is not a Docent store, and was left as it is.", file.display()),
        )),
        version => steps_from(version, connection.dialect(), &file.display().to_string()),
    }
}
