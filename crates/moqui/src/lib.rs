//! An unmodified Moqui as a source. Its screens are read from the templates that it renders for its own web client.

mod address;
mod api;
mod atlas;
mod cache;
mod components;
mod doctor;
mod element;
mod fields;
mod jobs;
mod menu;
mod page;
mod paths;
mod readback;
mod reply;
mod screens;
mod session;
mod source;
mod submit;
mod survey;
mod view;

use std::sync::Arc;
use std::time::Duration;

pub use components::Coverage;
use docent_model::{App, Error, Json, Problems, Result};
use docent_remote::Erp;
use docent_source::{Attachment, Care, Connector, Reveal, Source, Survey};
use session::Session;

pub struct MoquiConnector {
    reveal: Reveal,
    read_time: Duration,
}

impl MoquiConnector {
    pub fn new(reveal: Reveal, read_time: Duration) -> Self {
        Self { reveal, read_time }
    }

    fn session(&self, attachment: &Attachment, account: &docent_source::Account) -> Session {
        Session::new(&attachment.target, account.clone(), Arc::clone(&self.reveal), self.read_time)
    }
}

impl Connector for MoquiConnector {
    fn kind(&self) -> &'static str {
        "moqui"
    }

    fn survey(&self, attachment: &Attachment, document: &Json, _: Care) -> Result<Survey> {
        let session = self.session(attachment, &attachment.account.clone().unwrap_or_default());
        let (atlas, notes) =
            survey::survey(&session, document["name"].as_str().unwrap_or_default(), &attachment.components)?;
        let layout = serde_json::to_string(&atlas).map_err(Error::internal)?;
        let mut document = document.clone();
        if document.get("title").is_none()
            && document["name"].as_str().is_some_and(|name| name.contains(char::is_uppercase))
        {
            document["title"] = document["name"].clone();
        }
        Ok(Survey { attachment: Attachment { layout, ..attachment.clone() }, document, notes })
    }

    fn open(&self, attachment: &Attachment, app: App, problems: &mut Problems) -> Result<Arc<dyn Source>> {
        if !(app.objects.is_empty() && app.pages.is_empty() && app.actions.is_empty()) {
            problems.add("objects", "A Moqui brings its own screens, and takes no objects, pages or actions.");
        }
        let erp = Erp::new(app, attachment, |account| self.session(attachment, account));
        Ok(Arc::new(source::Attached::new(erp, attachment.layout.clone())))
    }
}
