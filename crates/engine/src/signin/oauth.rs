//! What the OAuth server keeps: clients, codes, and the tokens that a person's consent leads to.
//!
//! One consent is one token. A refresh gives it a new secret under the same id, so revoking that id ends it for good.

use std::time::Duration;

use docent_model::names::Named;
use docent_model::{Code, Error, Result};
use docent_source::{Ledger, Token};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::secrets::{self, Kind};
use super::{Person, users};
use crate::Engine;
use crate::access::{Limits, Policy, revoke};
use crate::context::Origin;

/// Anyone can register a client, so it is soon forgotten unless a person lets it in.
const NEW_CLIENT: Kind = Kind("client", Duration::from_secs(7 * 24 * 3600));
const CLIENT: Kind = Kind("client", Duration::from_secs(10 * 365 * 24 * 3600));
const CODE: Kind = Kind("code", Duration::from_secs(5 * 60));
const REFRESH: Kind = Kind("refresh", Duration::from_secs(90 * 24 * 3600));

#[derive(Clone, Serialize, Deserialize)]
pub struct Client {
    pub id: String,
    pub name: String,
    pub redirect_uris: Vec<String>,
}

/// What a client has asked for, and how it will prove that it was the one to ask.
#[derive(Clone, Serialize, Deserialize)]
pub struct Authorization {
    pub client: Client,
    pub redirect_uri: String,
    pub challenge: String,
    pub audience: String,
}

/// What a person has agreed to.
pub struct Consent {
    /// `None` is every app, later ones too.
    pub apps: Option<Vec<String>>,
    pub policy: Policy,
}

#[derive(Serialize, Deserialize)]
struct Promise {
    asked: Authorization,
    apps: Option<Vec<String>>,
    writes: String,
    /// The token that the code has been exchanged for.
    token: Option<String>,
}

/// A refresh token is the secret of one of these, a dot, and a secret that changes with each use.
#[derive(Serialize, Deserialize)]
struct Family {
    client: String,
    token: String,
    current: String,
}

pub struct Exchange {
    pub client: String,
    pub code: String,
    pub verifier: String,
    pub redirect_uri: Option<String>,
    pub audience: Option<String>,
}

pub struct Issued {
    pub access: String,
    pub refresh: String,
    pub lifetime: Duration,
}

fn refused<T>(why: &str) -> Result<T> {
    Err(Error::new(Code::Unauthenticated, why))
}

/// Gives the token, and its family, new secrets.
fn issue(ledger: &dyn Ledger, token: Token, (client, family): (String, &str), lifetime: Duration) -> Result<Issued> {
    let (access, current) = (secrets::new("dct_")?, secrets::new("")?);
    REFRESH.put(
        ledger,
        family,
        &token.user,
        &Family { client, token: token.id.clone(), current: secrets::digest(&current) },
    )?;
    ledger.put_token(&Token { digest: secrets::digest(&access), expires: Some(crate::after(lifetime)), ..token })?;
    Ok(Issued { access, refresh: format!("{family}.{current}"), lifetime })
}

/// A secret that is used a second time has been copied, and nobody can tell by whom. The revocation is kept.
fn end_copied(ledger: &dyn Ledger, user: &str, token: &str) -> Result<Result<Issued>> {
    revoke(ledger, &Origin::of_visitor(user, "revoke_copied_token"), token)?;
    Ok(refused("This has been used before, so its token is revoked. Sign in again."))
}

impl Engine {
    pub async fn register_client(&self, name: &str, redirect_uris: Vec<String>) -> Result<Client> {
        self.doorway.knock()?;
        let client =
            Client { id: secrets::new("client_")?, name: users::one_line("client's name", name)?, redirect_uris };
        self.store.write(move |ledger| NEW_CLIENT.put(ledger, &client.id, "", &client).map(|()| client)).await
    }

    pub fn client(&self, id: &str) -> Result<Option<Client>> {
        Ok(self.store.read(|books| CLIENT.find(books, id))?.map(|(_, client)| client))
    }

    /// Gives the code.
    pub async fn authorize(&self, person: &Person, asked: Authorization, consent: Consent) -> Result<String> {
        let is_open = |name: &String| person.caller.apps().any(|access| access.name() == name);
        if consent.apps.as_ref().is_some_and(|apps| apps.is_empty() || !apps.iter().all(is_open)) {
            return Err(Error::invalid("Choose at least one of your apps."));
        }
        let user = person.caller.user().to_owned();
        let promise = Promise { asked, apps: consent.apps, writes: consent.policy.name().to_owned(), token: None };
        let work = move |ledger: &dyn Ledger| {
            let client = &promise.asked.client;
            if CLIENT.find::<Client>(ledger, &client.id)?.is_some() {
                CLIENT.put(ledger, &client.id, "", client)?;
            }
            CODE.issue(ledger, &user, &promise)
        };
        self.store.write(work).await
    }

    pub async fn exchange_code(&self, given: Exchange) -> Result<Issued> {
        let lifetime = self.settings.access_lifetime;
        let work = move |ledger: &dyn Ledger| {
            let Some((user, mut promise)) = CODE.find::<Promise>(ledger, &given.code)? else {
                return refused("This code is not known, or has expired.");
            };
            let asked = &promise.asked;
            let is_same = |given: &Option<String>, asked: &String| given.as_ref().is_none_or(|given| given == asked);
            if given.client != asked.client.id || !is_same(&given.redirect_uri, &asked.redirect_uri) {
                return refused("This code was issued to another client or redirect_uri.");
            }
            if secrets::digest(&given.verifier) != asked.challenge {
                return refused("The code_verifier does not fit the code_challenge.");
            }
            if !is_same(&given.audience, &asked.audience) {
                return refused("This code was issued for another resource.");
            }
            if let Some(token) = &promise.token {
                return end_copied(ledger, &user, token);
            }
            let token = Token {
                id: secrets::token_id(&given.code),
                user: user.clone(),
                label: asked.client.name.clone(),
                writes: promise.writes.clone(),
                apps: promise.apps.clone(),
                limits: json!(Limits::default()).to_string(),
                audience: Some(asked.audience.clone()),
                ..Token::default()
            };
            let detail = json!({"token": token.id, "client": given.client, "writes": token.writes, "apps": token.apps});
            Origin::of_visitor(&user, "connect_client").audit(ledger, "committed", None, detail.to_string())?;
            promise.token = Some(token.id.clone());
            CODE.put(ledger, &given.code, &user, &promise)?;
            issue(ledger, token, (given.client, &secrets::new("dcr_")?), lifetime).map(Ok)
        };
        self.store.write(work).await?
    }

    pub async fn refresh_token(&self, client: String, refresh: String, audience: Option<String>) -> Result<Issued> {
        let lifetime = self.settings.access_lifetime;
        let work = move |ledger: &dyn Ledger| {
            let (secret, current) = refresh.split_once('.').unwrap_or_default();
            let family = REFRESH.find::<Family>(ledger, secret)?.filter(|(_, family)| family.client == client);
            let token = family.as_ref().map(|(_, family)| ledger.token(&family.token)).transpose()?.flatten();
            match family.zip(token) {
                None => refused("This refresh token is not known, has expired or has been revoked. Sign in again."),
                Some(((user, family), token)) if family.current != secrets::digest(current) => {
                    end_copied(ledger, &user, &token.id)
                }
                Some((_, token)) if audience.is_some() && audience != token.audience => {
                    refused("This token was issued for another resource.")
                }
                Some((_, token)) => issue(ledger, token, (client, secret), lifetime).map(Ok),
            }
        };
        self.store.write(work).await?
    }

    /// Ends the token that an access or refresh token belongs to, if any.
    pub async fn give_up_token(&self, secret: String) -> Result<()> {
        let work = move |ledger: &dyn Ledger| {
            let family = REFRESH.find::<Family>(ledger, secret.split('.').next().unwrap_or_default())?;
            let token = ledger.token(&family.map_or_else(|| secrets::digest(&secret), |(_, family)| family.token))?;
            token.map_or(Ok(()), |token| revoke(ledger, &Origin::of_visitor(&token.user, "revoke_token"), &token.id))
        };
        self.store.write(work).await
    }
}
