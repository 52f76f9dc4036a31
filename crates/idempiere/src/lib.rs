//! iDempiere as a source. Its dictionary becomes the app's definition, and its REST plugin serves the records.

mod backend;
mod define;
mod dictionary;
mod doctor;
mod errands;
mod jobs;
mod mapping;
mod read;
mod source;
mod write;

use std::sync::Arc;
use std::time::Duration;

use backend::{Backends, Database, Session};
use dictionary::Dictionary;
use docent_model::text::counted;
use docent_model::{App, Error, Json, Problems, Result, evolve};
use docent_remote::Erp;
use docent_source::{Account, Attachment, Care, Connector, Reveal, Source, Survey};
use mapping::Mapping;
use serde_json::json;

pub struct IdempiereConnector {
    reveal: Reveal,
    read_time: Duration,
}

impl IdempiereConnector {
    pub fn new(reveal: Reveal, read_time: Duration) -> Self {
        Self { reveal, read_time }
    }

    fn session(&self, attachment: &Attachment, account: &Account) -> Session {
        Session::new(&attachment.target, account.clone(), Arc::clone(&self.reveal), self.read_time)
    }

    fn database(&self, attachment: &Attachment) -> Option<Database> {
        let (reveal, url) = (Arc::clone(&self.reveal), attachment.dictionary.clone());
        (!url.is_empty()).then(|| Database::new(Box::new(move || reveal(&url)), self.read_time))
    }
}

fn dictionary_of(attachment: &Attachment) -> Result<Dictionary> {
    serde_json::from_str(&attachment.layout).map_err(Error::internal)
}

impl Connector for IdempiereConnector {
    fn kind(&self) -> &'static str {
        "idempiere"
    }

    fn survey(&self, attachment: &Attachment, document: &Json, _: Care) -> Result<Survey> {
        let (account, has_server) = (attachment.account.clone().unwrap_or_default(), !attachment.target.is_empty());
        if attachment.writable && !has_server {
            return Err(Error::invalid("Only iDempiere's own server may write. Give --url, or leave --writable out."));
        }
        let (session, database) = (self.session(attachment, &account), self.database(attachment));
        // Each way in that was given must work now, though either could answer alone.
        let found = database.as_ref().map(|database| database.tenant(account.context.get("tenant"), has_server));
        let tenant = match (found.transpose()?, has_server) {
            (Some(tenant), false) => tenant,
            _ => session.login()?.context.tenant,
        };
        let backends = Backends { session: Ok(&session), database: database.as_ref(), tenant };
        let new = Dictionary::read(&backends, has_server)?;
        let before = match attachment.layout.as_str() {
            "" => json!({}),
            _ => define::definition(&dictionary_of(attachment)?),
        };
        let document = evolve::follow(&before, &define::definition(&new), document)?;
        let [tables, windows, processes] =
            [(new.tables.len(), "table"), (new.windows.len(), "window"), (new.processes.len(), "process")]
                .map(|(count, noun)| counted(count as u64, noun));
        let notes = vec![
            format!("Found {tables}, {windows} and {processes}."),
            format!("Left out for good, since they may hold secrets: {}.", new.left_out),
        ];
        let layout = serde_json::to_string(&new).map_err(Error::internal)?;
        Ok(Survey { attachment: Attachment { layout, ..attachment.clone() }, document, notes })
    }

    fn open(&self, attachment: &Attachment, mut app: App, problems: &mut Problems) -> Result<Arc<dyn Source>> {
        let mapping = Mapping::new(dictionary_of(attachment)?, &mut app, problems);
        let erp = Erp::new(app, attachment, |account| self.session(attachment, account));
        Ok(Arc::new(source::Attached::new(erp, mapping, self.database(attachment))))
    }
}
