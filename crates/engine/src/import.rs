//! An import: its files, its plan, and what it comes to.
//!
//! New objects are filled by the migration that creates them. Rows for existing ones are writes like any other
//! (`write/import.rs`).

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use docent_model::app::MOST_FILE_BYTES;
use docent_model::names::Notes;
use docent_model::text::{bare, list_up_to};
use docent_model::{Error, FieldId, Object, Result};
use docent_sheets::{Load, Plan};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::Engine;
use crate::access::Caller;

const ROWS_BETWEEN_REPORTS: u64 = 1000;
const MOST_SUMMARISED: usize = 20;

pub struct Import {
    pub plan: Plan,
    /// Set where the files are read from the caller's own machine.
    pub local: Option<Arc<LocalFiles>>,
    done: AtomicU64,
}

pub struct LocalFiles {
    pub paths: Vec<PathBuf>,
    /// Is told how many rows are done, and of how many.
    progress: Box<dyn Fn(u64, u64) + Send + Sync>,
}

/// What a change keeps of its import.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Imported {
    pub plan: String,
    /// By object.
    pub counts: IndexMap<String, Counts>,
    /// Stands for the values that it overwrites.
    pub digest: String,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    pub created: u64,
    pub updated: u64,
    pub unchanged: u64,
}

impl Import {
    pub fn new(plan: Plan, local: Option<Arc<LocalFiles>>) -> Arc<Self> {
        Arc::new(Self { plan, local, done: AtomicU64::new(0) })
    }

    /// Counts one more row as done.
    pub fn advance(&self) {
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        if let Some(local) = self.local.as_ref().filter(|_| done.is_multiple_of(ROWS_BETWEEN_REPORTS)) {
            (local.progress)(done, self.plan.loads.iter().map(|load| load.rows).sum());
        }
    }
}

/// The field of each of a load's values.
pub fn fields_of(load: &Load, object: &Object) -> Result<Vec<FieldId>> {
    load.fields.iter().map(|name| object.field(name, &mut Notes::default())).collect()
}

impl Imported {
    /// `Import into order (3 new, 2 changed), customer (1 new)`.
    pub fn summary(&self) -> String {
        let told = self.counts.iter().map(|(object, Counts { created, updated, unchanged })| {
            let parts = [(created, "new"), (updated, "changed"), (unchanged, "unchanged")];
            let parts = parts.iter().filter(|(count, _)| **count > 0).map(|(count, what)| format!("{count} {what}"));
            let parts = Some(parts.collect::<Vec<_>>().join(", ")).filter(|parts| !parts.is_empty());
            format!("{object} ({})", parts.as_deref().unwrap_or("no rows"))
        });
        format!("Import into {}", list_up_to(told, MOST_SUMMARISED))
    }
}

impl Engine {
    /// Lets someone at a shell import files of their own. Gives the caller who can, and the `files` to name.
    pub async fn offer_files(
        &self,
        owner: &Caller,
        app: &str,
        paths: Vec<PathBuf>,
        progress: impl Fn(u64, u64) + Send + Sync + 'static,
    ) -> Result<(Caller, Vec<String>)> {
        // A change that waits for a second person is committed by another process, which can read only uploads.
        let access = owner.access(app, &mut Notes::default());
        let may_wait =
            access.is_ok_and(|access| access.app().objects.iter().any(|object| !object.approvals.is_empty()));
        let is_small =
            |path: &PathBuf| path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MOST_FILE_BYTES as u64);
        let mut names: Vec<String> = paths.iter().map(|path| path.to_string_lossy().into_owned()).collect();
        if may_wait && paths.iter().all(is_small) {
            for (name, path) in names.iter_mut().zip(&paths) {
                let content =
                    std::fs::read(path).map_err(|error| Error::invalid(format!("Cannot read {name}: {error}.")))?;
                *name = bare(&self.upload(owner, app, name.clone(), None, content).await?["id"]);
            }
            return Ok((owner.clone(), names));
        }
        let mut caller = owner.clone();
        caller.files = Some(Arc::new(LocalFiles { paths, progress: Box::new(progress) }));
        Ok((caller, names))
    }
}
