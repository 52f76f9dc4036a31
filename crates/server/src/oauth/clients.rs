//! Who a client is: what it has registered, or what the document at its id says.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use docent_engine::signin::oauth::Client;
use docent_model::text::quote;
use docent_model::{Code, Error, Result};
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::{Refusal, answer};
use crate::fetch;
use crate::http::{Public, Server, is_loopback};

const MOST_REDIRECTS: usize = 10;
const MOST_URL_BYTES: usize = 1000;
const MOST_NAME_BYTES: usize = 100;

#[derive(Deserialize)]
struct Description {
    client_id: Option<String>,
    client_name: Option<String>,
    redirect_uris: Vec<String>,
}

impl Description {
    fn name(&self) -> &str {
        let name =
            self.client_name.as_deref().map(str::trim).filter(|name| !name.is_empty()).unwrap_or("An unnamed client");
        &name[..name.floor_char_boundary(MOST_NAME_BYTES)]
    }

    /// A code may go to HTTPS, to this machine, or to an installed program's own scheme.
    fn check(&self) -> Result<()> {
        let is_safe = |url: Url| match url.scheme() {
            _ if url.fragment().is_some() => false,
            "http" => url.host_str().is_some_and(is_loopback),
            "javascript" | "vbscript" | "data" | "blob" | "file" | "about" | "ftp" | "ws" | "wss" => false,
            _ => true,
        };
        match self.redirect_uris.iter().find(|uri| uri.len() > MOST_URL_BYTES || !Url::parse(uri).is_ok_and(is_safe)) {
            Some(uri) => {
                Err(Error::invalid(format!("{} is not an HTTPS, loopback or app URL without a fragment.", quote(uri))))
            }
            None if (1..=MOST_REDIRECTS).contains(&self.redirect_uris.len()) => Ok(()),
            None => Err(Error::invalid(format!("A client has 1 to {MOST_REDIRECTS} redirect_uris."))),
        }
    }
}

/// Every client is public, whatever it asks to be: PKCE is what binds a code to it.
pub async fn register(_: Public, State(server): State<Arc<Server>>, body: Bytes) -> Result<Response, Refusal> {
    let given: Description =
        serde_json::from_slice(&body).map_err(|error| Refusal::new("invalid_client_metadata", error.to_string()))?;
    given.check().map_err(|error| Refusal("invalid_redirect_uri", error))?;
    let client = server.engine.register_client(given.name(), given.redirect_uris.clone()).await?;
    let registered = json!({
        "client_id": client.id, "client_name": client.name, "redirect_uris": client.redirect_uris,
        "token_endpoint_auth_method": "none", "grant_types": ["authorization_code", "refresh_token"], "response_types": ["code"],
    });
    Ok(answer(StatusCode::CREATED, &registered))
}

pub async fn find(server: &Server, id: &str) -> Result<Client> {
    let unknown = || Error::invalid("This client is not registered. Remove the connection in it, and add it again.");
    let Some(url) = Url::parse(id).ok().filter(|url| url.scheme() == "https" && id.len() <= MOST_URL_BYTES) else {
        return server.engine.client(id)?.ok_or_else(unknown);
    };
    if url.path() == "/" || url.fragment().is_some() || !url.username().is_empty() || url.password().is_some() {
        return Err(Error::invalid("A client's id must have a path, and no fragment, user or password."));
    }
    let (host, port) = (url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default());
    let addresses = tokio::net::lookup_host((host.trim_matches(['[', ']']), port)).await;
    let addresses: Vec<SocketAddr> =
        addresses.map_err(|_| Error::invalid(format!("{} cannot be found.", quote(host))))?.collect();
    if !addresses.iter().all(|address| is_public(address.ip()))
        && !server.site.client_hosts.iter().any(|open| open == host)
    {
        let way_on = "An owner can allow it with --allow-client-host.";
        return Err(Error::new(
            Code::Forbidden,
            format!("This client is described at {}, a private address. {way_on}", quote(host)),
        ));
    }
    // The name could resolve to another address the second time.
    let http = fetch::client().no_proxy().resolve_to_addrs(host, &addresses).build().map_err(Error::internal)?;
    let given: Description = fetch::json("the client's description", http.get(url.clone())).await?;
    if given.client_id.as_deref() != Some(id) {
        return Err(Error::invalid("The client's description is of another client."));
    }
    given.check()?;
    Ok(Client {
        id: id.to_owned(),
        name: given.name().replace(char::is_control, " "),
        redirect_uris: given.redirect_uris,
    })
}

/// A program on this machine cannot know its port beforehand, so at a loopback IP it may use any (RFC 8252, section
/// 7.3). At `localhost` it may if it has registered none. No other host can be registered with plain HTTP.
pub fn may_return_to(client: &Client, uri: &str) -> bool {
    let portless = |uri: &str| {
        let mut url = Url::parse(uri).ok().filter(|url| url.scheme() == "http")?;
        url.set_port(None).ok().map(|()| url)
    };
    let is_same_but_for_port = |known: &str| {
        portless(uri)
            .zip(portless(known))
            .is_some_and(|(asked, own)| asked == own && (own.domain().is_none() || own.as_str() == known))
    };
    client.redirect_uris.iter().any(|known| known == uri || is_same_but_for_port(known))
}

fn is_public(ip: IpAddr) -> bool {
    match ip {
        IpAddr::V4(ip) => {
            let is_reserved =
                matches!(ip.octets(), [0 | 224.., ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]);
            !(is_reserved || ip.is_private() || ip.is_loopback() || ip.is_link_local() || ip.is_documentation())
        }
        // Of the global range, not the parts that stand for IPv4 addresses or for examples.
        IpAddr::V6(ip) => {
            matches!(ip.segments(), [0x2000..=0x3ffe, ..])
                && !matches!(ip.segments(), [0x2002, ..] | [0x2001, 0..=0x1ff | 0xdb8, ..])
        }
    }
}
