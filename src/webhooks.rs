//! Webhooks: setting their addresses, which only this command does, and signing what is sent as Standard Webhooks has it.

use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use aws_lc_rs::hmac;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use clap::Subcommand;
use docent_engine::{Courier, Delivery, Engine};
use docent_model::{Code, Error, Result};
use docent_source::{Reveal, Webhook};
use url::Url;

use crate::cli::{is_loopback, is_secure};
use crate::terminal::print;
use crate::vault::Vault;

const SECRET_PREFIX: &str = "whsec_";
const REPLY_TIME: Duration = Duration::from_secs(10);

#[derive(Subcommand)]
pub enum WebhookCommand {
    /// Send an app's events to an address, and print the secret that signs them. It replaces a webhook of that name
    Add {
        app: String,
        name: String,
        /// HTTPS, or HTTP on this machine
        #[arg(value_parser = address)]
        url: Url,
        /// Any of notification, run and change [default: all]
        #[arg(long, value_name = "EVENT", value_delimiter = ',')]
        events: Vec<String>,
    },
    /// Print each webhook's app, name, address and events
    List,
    /// Print how the latest deliveries have ended
    Log { app: String, name: String },
    /// Remove a webhook, with the deliveries that it has not had yet
    Remove { app: String, name: String },
}

fn address(text: &str) -> Result<Url, String> {
    let url = text.parse().ok().filter(is_secure).filter(|url| url.username().is_empty() && url.password().is_none());
    url.ok_or_else(|| "expected an HTTPS URL, or an HTTP one on localhost, with no password in it".to_owned())
}

pub async fn run(engine: &Engine, vault: &Vault, command: WebhookCommand) -> Result<()> {
    let person = engine.person_at_shell()?;
    match command {
        WebhookCommand::Add { app, name, url, events } => {
            let mut key = [0; 32];
            aws_lc_rs::rand::fill(&mut key).map_err(Error::internal)?;
            let secret = format!("{SECRET_PREFIX}{}", BASE64_STANDARD.encode(key));
            let webhook = Webhook { app, name, url: url.into(), events, secret: vault.seal(&secret)? };
            engine.add_webhook(&person, webhook).await?;
            print(&secret);
        }
        WebhookCommand::List => {
            for Webhook { app, name, url, events, .. } in engine.webhooks(&person)? {
                print(&[app, name, url, events.join(",")].join("\t"));
            }
        }
        WebhookCommand::Log { app, name } => {
            for Delivery { at, event, status, outcome } in engine.deliveries(&person, &app, &name)? {
                print(&format!("{at}\t{event}\t{status}\t{outcome}"));
            }
        }
        WebhookCommand::Remove { app, name } => {
            engine.remove_webhook(&person, &app, &name).await?;
            print(&format!("Removed {name}."));
        }
    }
    Ok(())
}

pub struct HttpCourier {
    reveal: Reveal,
    /// For other hosts, and for this one, which no proxy could reach. Each is made when it is first needed.
    clients: [OnceLock<reqwest::Client>; 2],
}

impl HttpCourier {
    pub fn new(vault: &Vault) -> Arc<Self> {
        Arc::new(Self { reveal: vault.revealer(), clients: Default::default() })
    }

    fn client(&self, is_local: bool) -> Result<&reqwest::Client> {
        let slot = &self.clients[usize::from(is_local)];
        if let Some(client) = slot.get() {
            return Ok(client);
        }
        let builder = if is_local { docent_server::client().no_proxy() } else { docent_server::client() };
        builder.timeout(REPLY_TIME).build().map(|client| slot.get_or_init(|| client)).map_err(Error::internal)
    }

    async fn send(&self, webhook: &Webhook, id: &str, body: &str) -> Result<u16> {
        let unreadable = |_| {
            let way_on = "Give every server the same DOCENT_SECRET_KEY, or add the webhook again.";
            Error::new(Code::Unavailable, format!("Its secret cannot be unsealed. {way_on}"))
        };
        let secret = (self.reveal)(&webhook.secret).map_err(unreadable)?;
        let key = BASE64_STANDARD.decode(secret.trim_start_matches(SECRET_PREFIX)).map_err(Error::internal)?;
        let time = jiff::Timestamp::now().as_second();
        let signature = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), format!("{id}.{time}.{body}").as_bytes());
        let url: Url = webhook.url.parse().map_err(Error::internal)?;
        let request = (self.client(is_loopback(&url))?.post(url).body(body.to_owned()))
            .header("content-type", "application/json")
            .header("webhook-id", id)
            .header("webhook-timestamp", time)
            .header("webhook-signature", format!("v1,{}", BASE64_STANDARD.encode(signature)));
        let failed = |error| Error::new(Code::Unavailable, format!("{}.", docent_server::root_cause(&error)));
        request.send().await.map(|reply| reply.status().as_u16()).map_err(failed)
    }
}

impl Courier for HttpCourier {
    fn post<'a>(
        &'a self,
        webhook: &'a Webhook,
        id: &'a str,
        body: &'a str,
    ) -> Pin<Box<dyn Future<Output = Result<u16>> + Send + 'a>> {
        Box::pin(self.send(webhook, id, body))
    }
}
