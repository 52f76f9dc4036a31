//! The catalog of tools and the executor that runs them. It names no concrete source and no interface.

pub mod access;
mod activity;
pub mod answer;
mod build;
pub mod catalog;
mod change;
mod context;
mod directory;
mod executor;
mod files;
mod read;
mod screens;
mod script;
mod tools;
mod write;

use std::sync::Arc;
use std::time::Duration;

use docent_model::{Json, Result};
use docent_source::Store;
pub use executor::{Interface, Request};
pub use files::Download;

/// A page of the manual, as `read_docs` gives it.
#[derive(Clone, Copy)]
pub struct Topic {
    pub name: &'static str,
    pub summary: &'static str,
    pub text: &'static str,
}

pub struct Settings {
    pub preview_lifetime: Duration,
    /// The first is what `read_docs` gives when no topic is named.
    pub topics: &'static [Topic],
    /// Example arguments for the catalog, by the name of their tool.
    pub examples: Json,
}

pub struct Engine {
    store: Arc<dyn Store>,
    settings: Settings,
    directory: directory::Cache,
    activity: activity::Activity,
}

impl Engine {
    /// Starts the engine's background work on the current Tokio runtime.
    pub fn start(store: Arc<dyn Store>, settings: Settings) -> Arc<Self> {
        let activity = activity::Activity::start(Arc::clone(&store), settings.preview_lifetime);
        Arc::new(Self { store, settings, directory: directory::Cache::default(), activity })
    }

    pub fn topics(&self) -> &'static [Topic] {
        self.settings.topics
    }

    pub fn examples(&self) -> &Json {
        &self.settings.examples
    }

    pub fn has_app(&self, name: &str) -> Result<bool> {
        Ok(self.directory.current(&*self.store)?.apps.iter().any(|installed| installed.app.name == name))
    }

    /// Fails where the store cannot be reached.
    pub fn check_health(&self) -> Result<()> {
        self.store.generation().map(drop)
    }

    /// Ends the background work and saves the calls that are not logged yet.
    pub async fn stop(&self) -> Result<()> {
        self.activity.stop().await
    }
}
