//! Starting the server, telling its owner how to connect, and stopping it.

use std::io::IsTerminal;
use std::net::Ipv4Addr;
use std::sync::Arc;

use docent_agent::Assistant;
use docent_engine::Engine;
use docent_model::{Code, Error, Result};
use docent_server::{Provider, Setup, Site, Stdio};

use tokio::net::TcpListener;

use crate::cli::SiteOptions;
use crate::setup::{self, Installation};
use crate::store::Location;
use crate::terminal::print;

pub async fn http(
    engine: &Arc<Engine>,
    assistant: Arc<Assistant>,
    options: SiteOptions,
    installation: Arc<Installation>,
) -> Result<()> {
    let address = options.listen;
    let cannot_listen = |error| {
        Error::new(Code::Unavailable, format!("Cannot listen on {address}: {error}. Choose another with --listen."))
    };
    // An app that no longer loads should stop the start, not the first request.
    engine.owner(docent_engine::access::Policy::Read)?;
    let listener = TcpListener::bind(address).await.map_err(cannot_listen)?;
    let (listening, stop) = (listener.local_addr().map_err(cannot_listen)?, stop_signal()?);
    let client_secret = std::env::var("DOCENT_OIDC_CLIENT_SECRET").ok().filter(|secret| !secret.is_empty());
    let provider = options.oidc_issuer.zip(options.oidc_client_id).map(|(issuer, client_id)| Provider {
        issuer,
        client_id,
        client_secret,
    });
    let site = Site {
        listening,
        names: options.allow_host,
        public_url: options.public_url,
        provider,
        client_hosts: options.allow_client_host,
        setup: installation.clone(),
    };
    let ((), link) = tokio::join!(announce(engine, &site), first_link(engine, &site));
    print(&welcome(&site, &installation, link));
    docent_server::serve(Arc::clone(engine), assistant, listener, site, stop).await.map_err(Error::internal)
}

/// A person needs somewhere to approve, so the pages are served on loopback too.
pub async fn stdio(
    engine: &Arc<Engine>,
    assistant: Arc<Assistant>,
    options: Stdio,
    installation: Arc<Installation>,
) -> Result<()> {
    let listener =
        TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.and_then(|listener| Ok((listener.local_addr()?, listener)));
    match listener {
        Ok((listening, listener)) => {
            let site = Site::on_loopback(listening, installation);
            announce(engine, &site).await;
            tokio::spawn(docent_server::serve_pages(Arc::clone(engine), assistant, listener, site));
        }
        Err(error) => eprintln!("The approval pages cannot be served: {error}."),
    }
    docent_server::serve_stdio(Arc::clone(engine), options, stop_signal()?).await;
    Ok(())
}

/// A store that cannot be written can still be read, so this does not stop the start.
async fn announce(engine: &Engine, site: &Site) {
    if let Err(error) = engine.announce(site.url(), site.public_url.is_none().then(|| site.local())).await {
        eprintln!("Other commands will not find this server. {error}");
    }
}

/// A server's output often ends up in a log, so a link is printed only at a terminal or for this machine alone.
async fn first_link(engine: &Engine, site: &Site) -> Option<String> {
    let secret =
        if site.is_private() || std::io::stdout().is_terminal() { engine.create_first_link().await.ok() } else { None };
    secret.map(|secret| format!("{}/sign-in/link/{secret}", site.url()))
}

/// It holds no token, nor the database's URL, which may have a password in it.
fn welcome(site: &Site, installation: &Installation, link: Option<String>) -> String {
    let (address, url) = (site.local(), site.url());
    let store = &installation.location;
    let option = match store {
        Location::Folder(folder) => format!("--data {}", shell_word(&folder.display().to_string())),
        Location::Postgres => "--database-url URL".to_owned(),
    };
    let (program, stdio) = (shell_word(&setup::program()), installation.stdio_settings());
    let console = link.map_or(format!("The console is at {url}/ui."), |link| {
        format!("Open the console with this link. It signs you in, once, within 15 minutes:\n\n  {link}")
    });
    format!(
        "Docent is serving at http://{address}
Store: {store}

{console}

Give an MCP client {url}/mcp. In Claude Code:

    claude mcp add --transport http docent {url}/mcp

It opens a page on which you let it in. To sign in, there or to the console, open the link that this prints:

    {program} login {option}

A program that cannot open a browser sends the header \"Authorization: Bearer $TOKEN\" instead:

    TOKEN=$({program} token create {option})

A client that starts its own servers needs no token. Add this to its settings:

    {stdio}
"
    )
}

fn shell_word(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// Resolves on Ctrl-C or SIGTERM. It listens from the moment of this call.
#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let listen = |kind| signal(kind).map_err(Error::internal);
    let (mut interrupt, mut terminate) = (listen(SignalKind::interrupt())?, listen(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
