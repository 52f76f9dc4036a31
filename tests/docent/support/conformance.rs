//! The suite that every source passes, run on an app of a test's store.

use std::sync::Arc;
use std::time::Duration;

use docent_idempiere::IdempiereConnector;
use docent_model::Problems;
use docent_source::{Attachment, Reveal};
use docent_sql::{SqlConnector, SqlStore};

use super::Store;

impl Store {
    /// Gives how many answers were checked. `url` is that of an attached PostgreSQL.
    pub fn check_conformance(&self, name: &str, url: Option<&str>) -> usize {
        self.check_conformance_of(name, url, &[])
    }

    /// Only of these objects, if any are named. `secret` is what the attachment's sealed text stands for.
    pub fn check_conformance_of(&self, name: &str, secret: Option<&str>, objects: &'static [&str]) -> usize {
        let (time, runtime) = (Duration::from_secs(60), tokio::runtime::Runtime::new().unwrap());
        let (file, own_url) = (self.folder().join("docent.db"), self.database.as_ref().map(|own| own.url.clone()));
        let (name, url) = (name.to_owned(), secret.map(str::to_owned));
        let check = async move {
            let store = own_url.map_or_else(|| SqlStore::sqlite(&file, time), |url| SqlStore::postgres(&url, time));
            let store: Arc<dyn docent_source::Store> = Arc::new(store.unwrap());
            let apps = store.read(|books| books.apps()).unwrap();
            let (app, stored) =
                apps.iter().map(|own| (own.compile().unwrap(), own)).find(|(app, _)| app.name == name).unwrap();
            let source = match &stored.attachment {
                None => store.native(Arc::new(app)),
                Some(attachment) => {
                    let attachment: Attachment = serde_json::from_str(attachment).unwrap();
                    let reveal: Reveal = Arc::new(move |target| Ok(url.clone().unwrap_or(target.to_owned())));
                    let mut connectors = SqlConnector::all(&reveal, time);
                    connectors.push(Arc::new(IdempiereConnector::new(reveal, time)));
                    let connector = connectors.iter().find(|own| own.kind() == attachment.kind).unwrap();
                    connector.open(&attachment, app, &mut Problems::default()).unwrap()
                }
            };
            docent_source::conformance::check(source, objects).await.unwrap()
        };
        runtime.block_on(runtime.spawn(check)).unwrap()
    }
}
