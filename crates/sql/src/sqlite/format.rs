//! The store's format version, and the steps from each version to the next.

use std::path::Path;
use std::time::{Duration, Instant};

use docent_model::{Code, Error, Result};

use super::connection::Handle;
use crate::database::Connection;

/// Step `n` takes a store from version `n` to `n + 1`. A released step never changes.
const STEPS: &[&str] = &[include_str!("format-1.sql")];
/// "Dcnt": tells Docent's file from any other SQLite database.
const APPLICATION_ID: i64 = 0x4463_6e74;

pub fn bring_up_to_date(handle: &Handle, file: &Path) -> Result<()> {
    if version(handle, file)? == STEPS.len() {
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
    STEPS[version(handle, file)?..].iter().try_for_each(|step| handle.batch(step))?;
    handle.batch(&format!("PRAGMA application_id={APPLICATION_ID}; PRAGMA user_version={}; COMMIT", STEPS.len()))
}

fn version(connection: &(dyn Connection + 'static), file: &Path) -> Result<usize> {
    let refuse =
        |why: String| Err(Error::new(Code::Unavailable, format!("{} {why} It was left as it is.", file.display())));
    let sql = format!(
        "SELECT iif(application_id={APPLICATION_ID} OR NOT EXISTS (SELECT 1 FROM sqlite_schema), user_version, -1) \
         FROM pragma_application_id, pragma_user_version"
    );
    match usize::try_from(connection.number(&sql, &[])?) {
        Ok(version) if version <= STEPS.len() => Ok(version),
        Ok(version) => refuse(format!(
            "has format {version}, from a newer release of Docent; this one reads up to format {}. Upgrade Docent.",
            STEPS.len()
        )),
        Err(_) => refuse("is not a Docent store. Choose another folder with --data.".to_owned()),
    }
}
