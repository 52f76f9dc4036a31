//! Single sign-on through an OpenID Connect provider, by the authorization code flow with PKCE.

use std::time::Duration;

use axum::response::{IntoResponse, Redirect};
use docent_engine::signin::{digest, random_secret};
use docent_model::text::quote;
use docent_model::{Code, Error, Json, Result};
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde::Deserialize;
use url::Url;

use super::Visit;
use super::layout::Shown;
use super::visit::WHILE_SIGNING_IN;
use crate::fetch;

pub const CALLBACK: &str = "/sign-in/provider/callback";
/// It holds one secret, from which the state, the nonce and the verifier follow.
const ATTEMPT: &str = "docent_attempt";

pub struct Provider {
    pub issuer: String,
    pub client_id: String,
    pub client_secret: Option<String>,
}

#[derive(Deserialize)]
struct Metadata {
    issuer: String,
    authorization_endpoint: Url,
    token_endpoint: Url,
    userinfo_endpoint: Option<Url>,
    jwks_uri: Url,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Tokens {
    id_token: String,
    access_token: String,
}

#[derive(Deserialize)]
struct Claims {
    sub: String,
    nonce: Option<String>,
    azp: Option<String>,
    email: Option<String>,
    /// Some providers give it as text.
    #[serde(default)]
    email_verified: Json,
}

fn refused(why: impl std::fmt::Display) -> Error {
    Error::new(Code::Unauthenticated, format!("Single sign-on has failed: {why}. Try again."))
}

fn derived(attempt: &str, purpose: &str) -> String {
    digest(&format!("{purpose} of {attempt}"))
}

impl Provider {
    pub fn host(&self) -> &str {
        self.issuer.split('/').nth(2).unwrap_or(&self.issuer)
    }

    async fn discover(visit: &Visit) -> Result<(&Self, reqwest::Client, Metadata)> {
        let provider = visit.server.site.provider.as_ref();
        let provider = provider.ok_or_else(|| Error::new(Code::NotFound, "Single sign-on is not set up here."))?;
        let (http, issuer) = (fetch::client().build().map_err(Error::internal)?, provider.issuer.trim_end_matches('/'));
        let metadata: Metadata =
            fetch::json("the provider's settings", http.get(format!("{issuer}/.well-known/openid-configuration")))
                .await?;
        if metadata.issuer.trim_end_matches('/') != issuer {
            return Err(refused(format!("the provider calls itself {}, not {issuer}", quote(&metadata.issuer))));
        }
        Ok((provider, http, metadata))
    }

    async fn redeem(&self, http: &reqwest::Client, metadata: &Metadata, grant: &[(&str, &str)]) -> Result<Tokens> {
        let mut request = http.post(metadata.token_endpoint.clone());
        let methods = metadata.token_endpoint_auth_methods_supported.as_ref();
        let encoded = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
        let mut credentials = vec![("client_id", self.client_id.as_str())];
        match &self.client_secret {
            Some(secret)
                if methods.is_none_or(|methods| methods.iter().any(|method| method == "client_secret_basic")) =>
            {
                request = request.basic_auth(encoded(&self.client_id), Some(encoded(secret)));
                credentials.clear();
            }
            secret => credentials.extend(secret.as_deref().map(|secret| ("client_secret", secret))),
        }
        fetch::json("a token from the provider", request.form(&[grant, &credentials].concat())).await
    }

    async fn verify(&self, http: &reqwest::Client, metadata: &Metadata, token: &str) -> Result<Claims> {
        let header = jsonwebtoken::decode_header(token).map_err(refused)?;
        if matches!(header.alg, Algorithm::HS256 | Algorithm::HS384 | Algorithm::HS512) {
            return Err(refused("the ID token is not signed with one of the provider's public keys"));
        }
        let set: Json = fetch::json("the provider's keys", http.get(metadata.jwks_uri.clone())).await?;
        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[&metadata.issuer]);
        validation.set_audience(&[&self.client_id]);
        validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        // A set may hold keys of kinds that are not known here, beside the one that is needed.
        let keys = set["keys"].as_array().into_iter().flatten().filter_map(|key| Jwk::deserialize(key).ok());
        let mut verdict = Err(refused("the provider has no key for its ID token"));
        for key in keys.filter(|key| header.kid.is_none() || key.common.key_id == header.kid) {
            let decoded = DecodingKey::from_jwk(&key).and_then(|key| jsonwebtoken::decode(token, &key, &validation));
            verdict = verdict.or(decoded.map(|token| token.claims).map_err(refused));
        }
        verdict
    }
}

pub async fn start(visit: Visit) -> Shown {
    let ((provider, _, metadata), attempt) = (Provider::discover(&visit).await?, random_secret()?);
    let mut url = metadata.authorization_endpoint;
    url.query_pairs_mut().extend_pairs([
        ("response_type", "code"),
        ("scope", "openid email"),
        ("client_id", &provider.client_id),
        ("redirect_uri", &format!("{}{CALLBACK}", visit.base())),
        ("state", &derived(&attempt, "state")),
        ("nonce", &derived(&attempt, "nonce")),
        ("code_challenge", &digest(&derived(&attempt, "verifier"))),
        ("code_challenge_method", "S256"),
    ]);
    Ok(visit.with_cookie(Redirect::to(url.as_str()).into_response(), ATTEMPT, &attempt, WHILE_SIGNING_IN))
}

pub async fn finish(visit: Visit) -> Shown {
    let attempt = visit.cookie(ATTEMPT).filter(|attempt| visit.get("state") == Some(&derived(attempt, "state")));
    let attempt = attempt.ok_or_else(|| refused("it was not started in this browser, or took too long"))?;
    let code =
        visit.get("code").ok_or_else(|| refused(format!("the provider said {}", quote(&visit.field("error")))))?;
    let (provider, http, metadata) = Provider::discover(&visit).await?;
    let (back, verifier) = (format!("{}{CALLBACK}", visit.base()), derived(&attempt, "verifier"));
    let grant =
        [("grant_type", "authorization_code"), ("code", code), ("redirect_uri", &back), ("code_verifier", &verifier)];
    let tokens = provider.redeem(&http, &metadata, &grant).await?;
    let mut claims = provider.verify(&http, &metadata, &tokens.id_token).await?;
    if claims.nonce != Some(derived(&attempt, "nonce"))
        || claims.azp.as_ref().is_some_and(|azp| *azp != provider.client_id)
    {
        return Err(refused("the ID token was issued for another sign-in").into());
    }
    if let Some(endpoint) = metadata.userinfo_endpoint.filter(|_| claims.email.is_none()) {
        let told: Claims =
            fetch::json("your address from the provider", http.get(endpoint).bearer_auth(&tokens.access_token)).await?;
        claims = if told.sub == claims.sub { told } else { claims };
    }
    let email = claims.email.filter(|_| claims.email_verified == true || claims.email_verified == "true");
    let session = visit.server.engine.sign_in_by_provider(format!("{} {}", metadata.issuer, claims.sub), email).await?;
    Ok(visit.with_cookie(visit.enter(&session), ATTEMPT, "", Duration::ZERO))
}
