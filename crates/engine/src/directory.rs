//! The apps and tokens of the store, cached until any process changes one of them.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use docent_model::names::Named;
use docent_model::{App, Error, Json, Problems, Result};
use docent_source::{Source, Store, StoredApp};
use parking_lot::RwLock;

use crate::access::Identity;
use crate::screens::IntentIndex;
use crate::script::Scripts;

/// An app that is ready to serve.
pub struct Installed {
    pub app: Arc<App>,
    pub source: Arc<dyn Source>,
    /// The definition, as JSON.
    pub definition: String,
    pub scripts: Scripts,
    pub intents: OnceLock<IntentIndex>,
}

impl Installed {
    pub fn new(store: &dyn Store, app: App, definition: String, problems: &mut Problems) -> Arc<Self> {
        let (scripts, app) = (Scripts::compile(&app, problems), Arc::new(app));
        Arc::new(Self { source: store.native(Arc::clone(&app)), app, definition, scripts, intents: OnceLock::new() })
    }

    /// A stored app's scripts were checked when it was saved. One that a later check would turn down still loads.
    fn load(store: &dyn Store, stored: StoredApp) -> Result<Arc<Self>> {
        Ok(Self::new(store, stored.compile()?, stored.definition, &mut Problems::default()))
    }

    /// The definition; null for an app that does not exist.
    pub fn document(&self) -> Result<Json> {
        serde_json::from_str(&self.definition).map_err(Error::internal)
    }
}

impl Named for Installed {
    fn name(&self) -> &str {
        self.app.name()
    }

    fn aliases(&self) -> impl Iterator<Item = &str> {
        self.app.aliases()
    }
}

#[derive(Default)]
pub struct Directory {
    generation: i64,
    pub apps: Vec<Arc<Installed>>,
    /// Who holds each token that has been seen, by its digest.
    pub identities: RwLock<HashMap<[u8; 32], Arc<Identity>>>,
}

#[derive(Default)]
pub struct Cache(RwLock<Arc<Directory>>);

impl Cache {
    pub fn current(&self, store: &dyn Store) -> Result<Arc<Directory>> {
        let generation = store.generation()?;
        let cached = Arc::clone(&self.0.read());
        if cached.generation == generation {
            return Ok(cached);
        }
        let mut latest = self.0.write();
        if latest.generation != generation {
            let load = |stored: StoredApp| match latest.apps.iter().find(|known| known.app.version == stored.version) {
                Some(known) => Ok(Arc::clone(known)),
                None => Installed::load(store, stored),
            };
            let apps = store.apps()?.into_iter().map(load).collect::<Result<_>>()?;
            *latest = Arc::new(Directory { generation, apps, identities: RwLock::default() });
        }
        Ok(Arc::clone(&latest))
    }
}
