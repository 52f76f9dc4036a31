//! Choosing and opening the store.

use std::path::PathBuf;

use docent_model::{Code, Error, Result};
use docent_sql::SqlStore;

use crate::cli::StoreOptions;

#[derive(Clone)]
pub enum Location {
    Folder(PathBuf),
    Postgres,
}

pub fn open(options: &StoreOptions) -> Result<(SqlStore, Location)> {
    if let Some(url) = options.database_url.as_ref().filter(|url| !url.is_empty()) {
        return Ok((SqlStore::postgres(url, options.query_seconds)?, Location::Postgres));
    }
    let folder = data_folder(options.data.clone())?;
    let file = folder.join("docent.db");
    if !file.exists() {
        eprintln!("Starting a new store in {}.", folder.display());
    }
    Ok((SqlStore::sqlite(&file, options.query_seconds)?, Location::Folder(folder)))
}

/// Creates the folder, for its owner alone: whoever can read the store has every right in it.
pub fn data_folder(given: Option<PathBuf>) -> Result<PathBuf> {
    let folder = given.or_else(|| Some(dirs::data_dir()?.join("docent")));
    let folder = folder.ok_or_else(|| Error::invalid("This system has no data folder. Name one with --data."))?;
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let created = builder.recursive(true).create(&folder).and_then(|()| std::path::absolute(&folder));
    created
        .map_err(|error| Error::new(Code::Unavailable, format!("Cannot use the folder {}: {error}.", folder.display())))
}
