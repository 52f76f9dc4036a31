//! Where people reach the pages of the servers that run on this store, so that any process can print a link to them.

use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use docent_model::{Error, Result};

use super::secrets::Kind;
use crate::Engine;

/// A server that was killed leaves its ticket behind, so one on this machine counts only if it answers.
const SERVER: Kind = Kind("server", Duration::from_secs(10 * 365 * 24 * 3600));
const MOST_KEPT: usize = 16;

/// Its URL, and where it listens unless it is behind a public one.
type Address = (String, Option<SocketAddr>);

impl Engine {
    pub async fn announce(&self, url: String, local: Option<SocketAddr>) -> Result<()> {
        _ = self.address.set(url.clone());
        let latest = self.store.read(|books| books.tickets(SERVER.0))?.into_iter().next();
        let body = serde_json::json!([url, local]).to_string();
        if latest.is_some_and(|latest| latest.body == body) {
            return Ok(());
        }
        let work = move |ledger: &dyn docent_source::Ledger| {
            let tickets = ledger.tickets(SERVER.0)?;
            tickets.iter().skip(MOST_KEPT).try_for_each(|old| ledger.remove_ticket(SERVER.0, &old.key))?;
            SERVER.put(ledger, &url, "", &(&url, local))
        };
        self.store.write(work).await
    }

    /// This process's own or, failing that, the URL of the server that started last.
    pub fn address(&self) -> Result<Option<String>> {
        if let Some(own) = self.address.get() {
            return Ok(Some(own.clone()));
        }
        for ticket in self.store.read(|books| books.tickets(SERVER.0))? {
            let (url, local): Address = serde_json::from_str(&ticket.body).map_err(Error::internal)?;
            if local.is_none_or(|local| TcpStream::connect_timeout(&local, Duration::from_millis(200)).is_ok()) {
                return Ok(Some(url));
            }
        }
        Ok(None)
    }
}
