//! The catalog of tools and the executor that runs them. It names no concrete source and no interface.

pub mod access;
mod activity;
pub mod answer;
mod attach;
mod audit;
mod automation;
mod build;
pub mod catalog;
mod change;
mod context;
mod conversations;
pub mod delegate;
mod directory;
mod executor;
mod export;
mod files;
mod import;
mod insight;
mod metrics;
mod read;
mod retrieval;
mod screens;
mod script;
pub mod signin;
mod tools;
mod write;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

pub use audit::Head;
pub use automation::{Courier, Delivery};
use docent_model::{Json, Result};
pub use docent_sheets::Format;
pub use docent_source::{Attachment, Token};
use docent_source::{Connector, Embedder, Store};
pub use executor::{Interface, Request};
pub use export::Export;
pub use files::Download;
use jiff::Timestamp;
use parking_lot::Mutex;
pub use screens::{links, weight};

/// A page of the manual, as `read_docs` gives it.
#[derive(Clone, Copy)]
pub struct Topic {
    pub name: &'static str,
    pub summary: &'static str,
    pub text: &'static str,
}

pub struct Settings {
    pub preview_lifetime: Duration,
    /// How long a change to an app keeps what it replaced, and so can be undone.
    pub undo_time: Duration,
    /// How long a call that wrote nothing stays in the log.
    pub log_time: Duration,
    /// How long an access token that OAuth has issued works before it must be refreshed.
    pub access_lifetime: Duration,
    /// The first is what `read_docs` gives when no topic is named.
    pub topics: &'static [Topic],
    /// Example arguments for the catalog, by the name of their tool.
    pub examples: Json,
    /// With none, search goes by words alone.
    pub embedder: Option<Arc<dyn Embedder>>,
    /// The kinds of system that can be attached.
    pub connectors: Vec<Arc<dyn Connector>>,
    /// The model that watchers and agent steps wake, if one is set.
    pub delegate: Option<Arc<dyn delegate::Delegate>>,
}

pub struct Engine {
    store: Arc<dyn Store>,
    settings: Settings,
    directory: directory::Cache,
    meaning: Option<Arc<retrieval::Meaning>>,
    activity: activity::Activity,
    metrics: metrics::Metrics,
    /// By the id of their token.
    meters: Mutex<HashMap<String, Arc<access::Meter>>>,
    shell: Arc<access::Meter>,
    doorway: signin::Doorway,
    /// When each attached app may next be brought into line with its database unasked.
    next_mending: Mutex<HashMap<String, Instant>>,
    /// The URL of this process's own pages.
    address: OnceLock<String>,
}

/// Whole seconds are all that business records need, and cost a model fewer tokens.
fn this_second() -> Timestamp {
    Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default()
}

/// That long from now, in the whole milliseconds that every store keeps.
fn after(time: Duration) -> Timestamp {
    let then = Timestamp::now().checked_add(time).unwrap_or(Timestamp::MAX);
    Timestamp::from_millisecond(then.as_millisecond()).unwrap_or_default()
}

impl Engine {
    /// Starts the engine's background work on the current Tokio runtime.
    pub fn start(store: Arc<dyn Store>, settings: Settings) -> Arc<Self> {
        let activity = activity::Activity::start(Arc::clone(&store), &settings);
        let (directory, metrics, meters, shell, doorway, next_mending, address) = Default::default();
        let meaning = settings.embedder.clone().map(|embedder| retrieval::Meaning::new(embedder, Arc::clone(&store)));
        Arc::new(Self {
            store,
            settings,
            directory,
            meaning,
            activity,
            metrics,
            meters,
            shell,
            doorway,
            next_mending,
            address,
        })
    }

    pub fn topics(&self) -> &'static [Topic] {
        self.settings.topics
    }

    pub fn examples(&self) -> &Json {
        &self.settings.examples
    }

    pub fn has_app(&self, name: &str) -> Result<bool> {
        Ok(self.directory()?.app(name).is_some())
    }

    /// Fails where the store cannot be reached.
    pub async fn check_health(&self) -> Result<()> {
        self.store.shared_generation().await.map(drop)
    }

    /// Ends the background work, saves the calls that are not logged yet, and seals the audit trail.
    pub async fn stop(&self) -> Result<()> {
        self.activity.stop().await
    }
}
