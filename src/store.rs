//! Choosing and opening the store.

use std::path::PathBuf;

use docent_model::{Code, Error, Result};
use docent_sql::SqlStore;

use crate::cli::StoreOptions;

const FILE: &str = "docent.db";

#[derive(Clone)]
pub enum Location {
    Folder(PathBuf),
    Postgres,
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Folder(folder) => folder.display().fmt(f),
            Self::Postgres => f.write_str("PostgreSQL"),
        }
    }
}

impl StoreOptions {
    fn url(&self) -> Option<&str> {
        self.database_url.as_deref().filter(|url| !url.is_empty())
    }
}

pub fn open(options: &StoreOptions) -> Result<(SqlStore, Location)> {
    if let Some(url) = options.url() {
        return Ok((SqlStore::postgres(url, options.query_seconds)?, Location::Postgres));
    }
    let folder = data_folder(options.data.clone())?;
    let file = folder.join(FILE);
    if !file.exists() {
        eprintln!("Starting a new store in {}.", folder.display());
    }
    Ok((SqlStore::sqlite(&file, options.query_seconds)?, Location::Folder(folder)))
}

pub fn check_exists(options: &StoreOptions) -> Result<()> {
    let (exists, place) = match options.url() {
        Some(url) => (SqlStore::is_in_postgres(url, options.query_seconds)?, "that database".to_owned()),
        None => named_folder(options.data.clone())
            .map(|folder| (folder.join(FILE).exists(), folder.display().to_string()))?,
    };
    let message = format!(
        "There is no store in {place}. Name one with --data or --database-url, or start one with `docent serve`."
    );
    if exists { Ok(()) } else { Err(Error::new(Code::NotFound, message)) }
}

fn named_folder(given: Option<PathBuf>) -> Result<PathBuf> {
    let folder = given.or_else(|| Some(dirs::data_dir()?.join("docent")));
    folder.ok_or_else(|| Error::invalid("This system has no data folder. Name one with --data."))
}

/// Creates the folder, for its owner alone: whoever can read the store has every right in it.
pub fn data_folder(given: Option<PathBuf>) -> Result<PathBuf> {
    let folder = named_folder(given)?;
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let created = builder.recursive(true).create(&folder).and_then(|()| std::path::absolute(&folder));
    created
        .map_err(|error| Error::new(Code::Unavailable, format!("Cannot use the folder {}: {error}.", folder.display())))
}
