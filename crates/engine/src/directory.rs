//! The apps and tokens of the store, cached until any process changes one of them.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use docent_model::role::ADMIN;
use docent_model::view::View;
use docent_model::{App, Error, Json, Object, Problems, Result};
use docent_source::{Attachment, Source, Store, StoredApp, Webhook};
use parking_lot::RwLock;

use crate::Engine;
use crate::access::Identity;
use crate::screens::IntentIndex;
use crate::script::Scripts;

/// An app that is ready to serve.
pub struct Installed {
    pub app: Arc<App>,
    pub source: Arc<dyn Source>,
    /// The definition, as JSON.
    pub definition: String,
    /// An app whose records are in the store has none.
    pub attachment: Option<Attachment>,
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
    pub fn new(
        engine: &Engine,
        app: App,
        definition: String,
        attachment: Option<Attachment>,
        problems: &mut Problems,
    ) -> Result<Arc<Self>> {
        if attachment.is_some() && !app.routines.is_empty() {
            problems.add("jobs", "An attached app has no jobs, workflows or watchers in Docent.");
        }
        let source = match &attachment {
            Some(attachment) => engine.connector(&attachment.kind)?.open(attachment, app, problems)?,
            None => {
                let is_mapped = |object: &&Object| {
                    object.table.is_some() || object.fields.iter().any(|field| field.column.is_some())
                };
                for object in app.objects.iter().filter(is_mapped) {
                    problems.add(
                        &format!("objects.{}", object.name),
                        "Only an attached app has table and column. Leave them out.",
                    );
                }
                engine.store.native(Arc::new(app))
            }
        };
        let actions = source.app().objects.iter().flat_map(|object| &object.actions).chain(&source.app().actions);
        for action in actions.filter(|action| action.call.is_some() && !source.capabilities().is_erp) {
            problems.add(&format!("actions.{}", action.name), "Only an action of an attached ERP has a call.");
        }
        Ok(Self::of(source, definition, attachment, problems))
    }

    fn of(
        source: Arc<dyn Source>,
        definition: String,
        attachment: Option<Attachment>,
        problems: &mut Problems,
    ) -> Arc<Self> {
        let app = Arc::clone(source.app());
        let (scripts, lenses) = (Scripts::compile(&app, problems), app.roles.iter().map(|_| OnceLock::new()).collect());
        Arc::new(Self { app, source, definition, attachment, scripts, lenses })
    }

    pub fn absent(store: &dyn Store, name: &str) -> Arc<Self> {
        Self::of(store.native(Arc::new(App::absent(name))), "null".to_owned(), None, &mut Problems::default())
    }

    pub fn source_for(&self, user: &str) -> Result<Arc<dyn Source>> {
        Ok(self.source.as_user(user)?.unwrap_or_else(|| Arc::clone(&self.source)))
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
    fn load(engine: &Engine, stored: StoredApp) -> Result<Arc<Self>> {
        let attachment = stored.attachment.as_deref().map(serde_json::from_str).transpose().map_err(Error::internal)?;
        Self::new(engine, stored.compile()?, stored.definition, attachment, &mut Problems::default())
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
    pub webhooks: Arc<[Webhook]>,
    /// Who holds each token that has been seen, by its digest.
    pub identities: RwLock<HashMap<String, Arc<Identity>>>,
}

impl Directory {
    pub fn app(&self, name: &str) -> Option<&App> {
        self.apps.iter().map(|installed| &*installed.app).find(|app| app.name == name)
    }
}

#[derive(Default)]
pub struct Cache(RwLock<Arc<Directory>>);

impl Engine {
    /// As the last request found them. It does not ask the store.
    pub(crate) fn known_webhooks(&self) -> Arc<[Webhook]> {
        Arc::clone(&self.directory.0.read().webhooks)
    }

    pub(crate) fn directory(&self) -> Result<Arc<Directory>> {
        self.directory_at(self.store.generation()?)
    }

    pub(crate) fn directory_at(&self, generation: i64) -> Result<Arc<Directory>> {
        let (store, cached) = (&self.store, Arc::clone(&self.directory.0.read()));
        if cached.generation == generation {
            return Ok(cached);
        }
        let mut latest = self.directory.0.write();
        if latest.generation != generation {
            let load = |stored: StoredApp| match latest.apps.iter().find(|known| known.app.version == stored.version) {
                Some(known) => Ok(Arc::clone(known)),
                None => Installed::load(self, stored),
            };
            let (apps, owner, webhooks) =
                store.read(|books| Ok((books.apps()?, books.owner()?.into(), books.webhooks()?.into())))?;
            let apps = apps.into_iter().map(load).collect::<Result<_>>()?;
            *latest = Arc::new(Directory { generation, apps, owner, webhooks, identities: RwLock::default() });
        }
        Ok(Arc::clone(&latest))
    }
}
