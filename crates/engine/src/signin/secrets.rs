//! Random secrets, and the tickets that they stand for. The store keeps only their digests.

use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use docent_model::{Error, Result};
use docent_source::{Books, Ledger, Ticket};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

/// What starts a token, a refresh token, and any other secret.
const PREFIXES: [&str; 3] = ["dct_", "dcr_", "dcs_"];

pub fn new(prefix: &str) -> Result<String> {
    let mut random = [0; 32];
    getrandom::fill(&mut random).map_err(Error::internal)?;
    Ok(format!("{prefix}{}", BASE64.encode(random)))
}

pub fn random_secret() -> Result<String> {
    new("dcs_")
}

/// SHA-256 in base 64, which is also how PKCE derives a challenge.
pub fn digest(secret: &str) -> String {
    BASE64.encode(Sha256::digest(secret))
}

pub fn token_id(secret: &str) -> String {
    format!("tok_{}", &digest(secret)[..10])
}

/// The text without any of Docent's own secrets that was pasted into it.
pub fn redacted(mut text: String) -> String {
    for prefix in PREFIXES {
        if !text.contains(prefix) {
            continue;
        }
        let (mut kept, mut rest) = (String::new(), text.as_str());
        while let Some((before, after)) = rest.split_once(prefix) {
            let length = after.bytes().take_while(|b| b.is_ascii_alphanumeric() || b"-_.".contains(b)).count();
            let (mark, left) = if length >= 40 { ("…", &after[length..]) } else { ("", after) };
            kept.extend([before, prefix, mark]);
            rest = left;
        }
        text = kept + rest;
    }
    text
}

/// A kind of ticket, and how long one lasts.
#[derive(Clone, Copy)]
pub struct Kind(pub &'static str, pub Duration);

impl Kind {
    /// Gives the new ticket's secret.
    pub fn issue(self, ledger: &dyn Ledger, user: &str, body: &impl Serialize) -> Result<String> {
        let secret = random_secret()?;
        self.put(ledger, &secret, user, body).map(|()| secret)
    }

    pub fn put(self, ledger: &dyn Ledger, secret: &str, user: &str, body: &impl Serialize) -> Result<()> {
        let body = serde_json::to_string(body).map_err(Error::internal)?;
        ledger
            .put_ticket(self.0, &Ticket { key: digest(secret), user: user.into(), expires: crate::after(self.1), body })
    }

    /// The ticket's user and body.
    pub fn find<T: DeserializeOwned>(self, books: &dyn Books, secret: &str) -> Result<Option<(String, T)>> {
        let read = |ticket: Ticket| Ok((ticket.user, serde_json::from_str(&ticket.body).map_err(Error::internal)?));
        books.ticket(self.0, &digest(secret))?.map(read).transpose()
    }

    pub fn remove(self, ledger: &dyn Ledger, secret: &str) -> Result<()> {
        ledger.remove_ticket(self.0, &digest(secret))
    }

    /// The user of a ticket that can be used only once.
    pub fn redeem(self, ledger: &dyn Ledger, secret: &str) -> Result<Option<String>> {
        let found = self.find::<()>(ledger, secret)?;
        self.remove(ledger, secret).map(|()| found.map(|(user, ())| user))
    }
}
