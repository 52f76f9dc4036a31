//! Backup and restore are one copy from store to store. A backup is itself a SQLite store.

use std::path::Path;
use std::sync::Arc;

use docent_model::evolve::Reshape;
use docent_model::query::{Columns, Select, Selection};
use docent_model::{App, Code, Error, Result};
use docent_source::{Books, Native, Reader};

use crate::SqlStore;
use crate::database::{Connection, Database};
use crate::format::{TABLES, kinds};
use crate::ledger::SqlLedger;
use crate::native::Records;
use crate::sqlite::NO_LIMIT;
use crate::writer::Sender;

fn cannot(doing: &str, file: &Path, why: impl std::fmt::Display) -> Error {
    Error::new(Code::Unavailable, format!("Cannot {doing} {}: {why}.", file.display()))
}

impl SqlStore {
    /// Writes one snapshot to a new file, which appears only once it is whole. Gives the number of records.
    pub async fn back_up(&self, file: &Path) -> Result<u64> {
        if file.exists() {
            return Err(cannot("write", file, "it exists already. Choose a new name").with_code(Code::Conflict));
        }
        let folder = file.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let partial = tempfile::NamedTempFile::new_in(folder).map_err(|error| cannot("write", file, error))?;
        let records = copy(Arc::clone(&self.0), &*SqlStore::sqlite(partial.path(), NO_LIMIT)?.0).await?;
        partial.persist_noclobber(file).map(|_| records).map_err(|error| cannot("write", file, error))
    }

    /// Fills this store, which must be empty, all or nothing. Gives the number of records.
    pub async fn restore(&self, file: &Path) -> Result<u64> {
        // Opening a store may upgrade it, and the backup must stay as it is.
        let folder = tempfile::tempdir().map_err(|error| cannot("read", file, error))?;
        let working = folder.path().join("backup");
        let copied = std::fs::File::open(file)
            .and_then(|mut from| std::io::copy(&mut from, &mut std::fs::File::create(&working)?));
        if copied.map_err(|error| cannot("read", file, error))? == 0 {
            return Err(cannot("restore", file, "it is empty"));
        }
        let backup = SqlStore::sqlite(&working, NO_LIMIT).and_then(|backup| {
            let is_sound = backup.examine().iter().all(|finding| finding.outcome.is_ok());
            if is_sound { Ok(backup) } else { Err(Error::invalid("It is damaged.")) }
        });
        let reworded = |error: Error| {
            cannot("restore", file, error.message.replace(&working.display().to_string(), "it").trim_end_matches('.'))
        };
        copy(backup.map_err(reworded)?.0, &*self.0).await
    }
}

async fn copy(from: Arc<dyn Database>, to: &dyn Database) -> Result<u64> {
    let (sender, count) = std::sync::mpsc::channel();
    let job = move |to: Arc<dyn Connection>| {
        if to.number("SELECT (SELECT count(*) FROM docent_apps)+(SELECT count(*) FROM docent_audit)", &[])? > 0 {
            return Err(Error::new(
                Code::Conflict,
                "This store is in use already. Restore into a new folder or an empty database.",
            ));
        }
        to.alter(&[])?;
        from.read_everything(&mut |from| {
            TABLES.iter().try_for_each(|table| copy_table(from, &to, *table))?;
            for stored in SqlLedger(Arc::clone(from)).apps()?.iter().filter(|app| app.attachment.is_none()) {
                _ = sender.send(copy_app(from, &to, stored.compile()?)?);
            }
            to.execute("UPDATE docent_store SET generation=generation+1", &[]).map(drop)
        })
    };
    to.write(Box::new(job), Sender::Once).await?;
    Ok(count.try_iter().sum())
}

fn copy_table(
    from: &Arc<dyn Connection>,
    to: &Arc<dyn Connection>,
    (table, key, columns): (&str, &str, &str),
) -> Result<()> {
    to.execute(&format!("DELETE FROM {table}"), &[])?;
    let (kinds, width) = (kinds(columns), key.split(',').count());
    let limit = if matches!(table, "docent_files" | "docent_archives") { 4 } else { 256 };
    let page = |condition: &str| format!("SELECT * FROM {table} {condition} ORDER BY {key} LIMIT {limit}");
    let following = page(&format!("WHERE ({key})>({})", ["$1", "$2", "$3", "$4"][..width].join(",")));
    let mut rows = from.query(&page(""), &[], &kinds)?;
    while let Some(last) = rows.last() {
        to.insert_all(table, &rows)?;
        rows = from.query(&following, &last[..width], &kinds)?;
    }
    Ok(())
}

fn copy_app(from: &Arc<dyn Connection>, to: &Arc<dyn Connection>, app: App) -> Result<u64> {
    let objects = app.objects.iter().map(|_| None).collect();
    let reshape = Reshape { old: Arc::new(App::absent(&app.name)), new: Arc::new(app), objects };
    let [from, to] = [from, to].map(|connection| Records::new(Arc::clone(connection), Arc::clone(&reshape.new)));
    let to = to.reshape(&reshape)?;
    let mut count = 0;
    for object in &reshape.new.objects {
        let every = Select { columns: Columns::Placed, ..Select::records(Selection::new(object, None), 0) };
        from.each_page(every, &mut |rows| to.reinstate(object, &rows).map(|()| count += rows.len() as u64))?;
    }
    to.native()?.finish_reshape(&reshape).map(|()| count)
}
