//! Webhooks. Only a person at a shell sets their addresses, and each event is retried until it is taken.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use docent_model::names::{self, Notes};
use docent_model::text::quote;
use docent_model::{Code, Error, Result, naming};
use docent_source::{Ledger, Webhook};
use jiff::Timestamp;
use serde_json::json;

use super::run::{LOGGED, Run, Status, query};
use super::steps::Progress;
use super::worker::Worker;
use crate::Engine;
use crate::signin::Person;

const EVENTS: [&str; 3] = ["notification", "run", "change"];
const MOST_IN_APP: usize = 20;
const MOST_LISTED: usize = 50;
/// The seconds before each further attempt.
const PAUSES: [u64; 9] = [1, 5, 30, 120, 600, 1800, 7200, 6 * 3600, 24 * 3600];
/// The receiver wants no more of it.
const GONE: u16 = 410;

pub trait Courier: Send + Sync {
    /// Signs and sends the body, and gives the status of the reply. `id` is the same for each attempt.
    fn post<'a>(
        &'a self,
        webhook: &'a Webhook,
        id: &'a str,
        body: &'a str,
    ) -> Pin<Box<dyn Future<Output = Result<u16>> + Send + 'a>>;
}

pub struct Delivery {
    pub at: Timestamp,
    pub event: String,
    pub status: &'static str,
    /// How its last attempt ended.
    pub outcome: String,
}

/// No routine can have such a name.
pub(super) fn queue_of(webhook: &str) -> String {
    format!("#{webhook}")
}

impl Worker {
    pub(super) async fn deliver(&self, run: &Run) -> Result<Progress> {
        let webhooks = Arc::clone(&self.engine.directory()?.webhooks);
        let Some(webhook) = webhooks.iter().find(|own| own.app == run.app && queue_of(&own.name) == run.routine) else {
            return Ok(Progress::End(Status::Stopped, "Its webhook has been removed.".to_owned()));
        };
        let earlier = run.state.current.setbacks;
        let reply = self.courier.post(webhook, &format!("msg_{}", run.state.nonce), &run.state.payload).await;
        let line = match &reply {
            Ok(status) => format!("Attempt {} was answered with {status}.", earlier + 1),
            Err(error) => format!("Attempt {} failed: {}", earlier + 1, error.message),
        };
        Ok(match (reply, PAUSES.get(earlier)) {
            (Ok(200..300), _) => Progress::End(Status::Done, line),
            (Ok(GONE), _) | (_, None) => Progress::End(Status::Failed, line),
            (_, Some(seconds)) => Progress::Retry(Duration::from_secs(*seconds), line),
        })
    }
}

impl Engine {
    /// Adds the webhook, or replaces the one of its name. With no events named, it gets all that its app has.
    pub async fn add_webhook(&self, person: &Person, mut webhook: Webhook) -> Result<()> {
        let access = person.caller.access(&webhook.app, &mut Notes::default())?;
        access.rights.permit_building()?;
        if !naming::is_plain(&webhook.name) {
            let rule = "a name is a letter, then letters, digits or underscores";
            return Err(Error::invalid(format!("{} cannot be a name: {rule}.", quote(&webhook.name))));
        }
        let offered = &EVENTS[..if access.installed.attachment.is_some() { 1 } else { EVENTS.len() }];
        let event =
            |given: &String| names::pick("event of this app", given, offered.iter().copied(), &mut Notes::default());
        let events = webhook.events.iter().map(event).collect::<Result<Vec<_>>>()?;
        webhook.events =
            offered.iter().filter(|own| events.is_empty() || events.contains(own)).map(|&own| own.into()).collect();
        webhook.app.clone_from(&access.app().name);
        let origin = person.origin("add_webhook");
        let add = move |ledger: &dyn Ledger| {
            let Webhook { app, name, url, events, .. } = &webhook;
            if ledger.webhooks()?.iter().filter(|own| own.app == *app && own.name != *name).count() >= MOST_IN_APP {
                return Err(Error::new(Code::TooLarge, format!("An app has at most {MOST_IN_APP} webhooks.")));
            }
            ledger.put_webhook(&webhook)?;
            // A path may hold a secret, and the audit trail is for ever.
            let host = url.split('/').nth(2);
            let detail = json!({"app": app, "name": name, "host": host, "events": events});
            origin.audit(ledger, "committed", None, detail.to_string())
        };
        self.store.write(add).await
    }

    /// With the deliveries that it has not had yet.
    pub async fn remove_webhook(&self, person: &Person, app: &str, name: &str) -> Result<()> {
        let (Webhook { app, name, .. }, origin) = (self.webhook(person, app, name)?, person.origin("remove_webhook"));
        let remove = move |ledger: &dyn Ledger| {
            ledger.remove_webhook(&app, &name)?;
            ledger.rename_routine(&app, &queue_of(&name), None)?;
            origin.audit(ledger, "committed", None, json!({"app": app, "name": name}).to_string())
        };
        self.store.write(remove).await
    }

    /// Those of the apps that the person is an admin of.
    pub fn webhooks(&self, person: &Person) -> Result<Vec<Webhook>> {
        let is_open = |webhook: &&Webhook| {
            person.caller.apps().any(|access| access.app().name == webhook.app && access.rights.is_admin())
        };
        Ok(self.directory()?.webhooks.iter().filter(is_open).cloned().collect())
    }

    /// The latest first.
    pub fn deliveries(&self, person: &Person, app: &str, name: &str) -> Result<Vec<Delivery>> {
        let Webhook { app, name, .. } = self.webhook(person, app, name)?;
        let runs = self.store.read(|books| Run::find(books, &query(&app, &queue_of(&name), LOGGED), MOST_LISTED))?;
        let delivery = |mut run: Run| {
            let outcome = run.state.log.pop().unwrap_or_default();
            Delivery { at: run.started, event: run.state.cause, status: run.status.name(), outcome }
        };
        Ok(runs.into_iter().map(delivery).collect())
    }

    fn webhook(&self, person: &Person, app: &str, name: &str) -> Result<Webhook> {
        let (access, mut all) = (person.caller.access(app, &mut Notes::default())?, self.webhooks(person)?);
        all.retain(|webhook| webhook.app == access.app().name);
        let unknown = || names::unknown("webhook", name, all.iter().map(|webhook| &webhook.name)).or_not_found();
        all.iter().find(|webhook| webhook.name == name).cloned().ok_or_else(unknown)
    }
}
