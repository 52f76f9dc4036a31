//! The apps and tokens of the store, cached until any process changes one of them.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use docent_model::role::ADMIN;
use docent_model::view::View;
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
    /// For each of the app's roles, once someone in it has called.
    lenses: Vec<OnceLock<Arc<Lens>>>,
}

/// An app as one role sees it.
pub struct Lens {
    pub view: View,
    pub intents: OnceLock<IntentIndex>,
}

impl Installed {
    pub fn new(store: &dyn Store, app: App, definition: String, problems: &mut Problems) -> Arc<Self> {
        let (scripts, app) = (Scripts::compile(&app, problems), Arc::new(app));
        let lenses = app.roles.iter().map(|_| OnceLock::new()).collect();
        Arc::new(Self { source: store.native(Arc::clone(&app)), app, definition, scripts, lenses })
    }

    pub fn absent(store: &dyn Store, name: &str) -> Arc<Self> {
        Self::new(store, App::absent(name), "null".to_owned(), &mut Problems::default())
    }

    pub fn lens(&self, role: &str) -> Option<Arc<Lens>> {
        self.app.roles.iter().position(|known| known.name == role).map(|index| self.lens_at(index))
    }

    /// It hides nothing.
    pub fn whole(&self) -> Arc<Lens> {
        self.lens_at(self.app.roles.iter().position(|role| role.name == ADMIN).unwrap_or_default())
    }

    fn lens_at(&self, role: usize) -> Arc<Lens> {
        let make = || Arc::new(Lens { view: View::new(&self.app, &self.app.roles[role]), intents: OnceLock::new() });
        Arc::clone(self.lenses[role].get_or_init(make))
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

#[derive(Default)]
pub struct Directory {
    generation: i64,
    pub apps: Vec<Arc<Installed>>,
    /// Whom a shell on the store acts as.
    pub owner: Arc<str>,
    /// Who holds each token that has been seen, by its digest.
    pub identities: RwLock<HashMap<String, Arc<Identity>>>,
}

#[derive(Default)]
pub struct Cache(RwLock<Arc<Directory>>);

impl Cache {
    pub fn current(&self, store: &(dyn Store + 'static)) -> Result<Arc<Directory>> {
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
            let (apps, owner) = store.read(|books| Ok((books.apps()?, books.owner()?.into())))?;
            let apps = apps.into_iter().map(load).collect::<Result<_>>()?;
            *latest = Arc::new(Directory { generation, apps, owner, identities: RwLock::default() });
        }
        Ok(Arc::clone(&latest))
    }
}
