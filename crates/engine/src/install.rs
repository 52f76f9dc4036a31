//! Installing an app from its definition.

use std::sync::Arc;

use docent_model::{Code, Error, Json, Result, definition};
use serde_json::json;

use crate::access::Policy;
use crate::context::Origin;
use crate::directory::Installed;
use crate::write::Session;
use crate::{Engine, Interface};

impl Engine {
    /// Creates the app's tables and its seed records, all or nothing, and gives its name.
    pub async fn install(&self, document: &Json) -> Result<String> {
        let mut written = definition::App::read(document)?;
        let mut stored = document.clone();
        stored.as_object_mut().map(|keys| keys.shift_remove("seed"));
        let installed = Installed::new(&*self.store, written.compile()?, stored.to_string())?;
        let owner = self.owner(Policy::Auto)?;
        let access = owner.access_to(&installed).ok_or_else(|| Error::internal("the owner has no rights"))?;
        let (origin, seed) =
            (Origin::of_command(&owner, Interface::Cli, "create_app"), std::mem::take(&mut written.seed));
        let source = Arc::clone(&installed.source);
        let work = move |transaction: Arc<dyn docent_source::Transaction>| {
            let (ledger, name) = (transaction.ledger(), &installed.app.name);
            if !ledger.add_app(&installed.app, &installed.definition)? {
                return Err(Error::new(Code::Conflict, format!("An app named {name} exists already.")));
            }
            let records = Session::for_seeding(access, Arc::clone(&transaction)).seed(&seed)?;
            origin.audit(ledger, "committed", None, json!({"definition": stored, "seeded": records}).to_string())
        };
        source.write(work).await.map(|()| written.name)
    }

    /// An app's definition, without its seed records.
    pub fn definition(&self, app: &str) -> Result<Json> {
        let access = self.owner(Policy::Read)?.access(app, &mut Default::default())?;
        serde_json::from_str(&access.installed.definition).map_err(Error::internal)
    }
}
