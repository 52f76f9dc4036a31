//! Starting the server, telling its owner how to connect, and stopping it.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use docent_engine::Engine;
use docent_model::{Code, Error, Result};
use docent_server::Hosts;
use serde_json::json;
use tokio::net::TcpListener;

use crate::commands::print;
use crate::store::Location;

pub async fn http(engine: &Arc<Engine>, address: SocketAddr, names: Vec<String>, location: &Location) -> Result<()> {
    let cannot_listen = |error| {
        Error::new(Code::Unavailable, format!("Cannot listen on {address}: {error}. Choose another with --listen."))
    };
    // An app that no longer loads should stop the start, not the first request.
    engine.owner(docent_engine::access::Policy::Read)?;
    let listener = TcpListener::bind(address).await.map_err(cannot_listen)?;
    let (listening, stop) = (listener.local_addr().map_err(cannot_listen)?, stop_signal()?);
    print(&welcome(listening, location));
    docent_server::serve(Arc::clone(engine), listener, Hosts { listening, names }, stop).await.map_err(Error::internal)
}

/// It holds no token, since a server's output often ends up in a log.
fn welcome(mut address: SocketAddr, location: &Location) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let program = std::env::current_exe().map_or("docent".to_owned(), |path| path.display().to_string());
    let (store, option, settings) = match location {
        Location::Folder(folder) => {
            let folder = folder.display().to_string();
            let settings = json!({"command": program, "args": ["mcp", "--data", folder]});
            (folder.clone(), format!("--data {}", shell_word(&folder)), settings)
        }
        // Nor does it hold the database's URL, which may have a password in it.
        Location::Postgres => {
            let settings = json!({"command": program, "args": ["mcp"], "env": {"DOCENT_DATABASE_URL": "URL"}});
            ("PostgreSQL".to_owned(), "--database-url URL".to_owned(), settings)
        }
    };
    let (program, stdio) = (shell_word(&program), json!({"mcpServers": {"docent": settings}}));
    format!(
        "Docent is serving at http://{address}
Store: {store}

To connect an MCP client over HTTP, make a token:

    TOKEN=$({program} token create {option})

and give the client http://{address}/mcp with the header \"Authorization: Bearer $TOKEN\". In Claude Code:

    claude mcp add --transport http docent http://{address}/mcp --header \"Authorization: Bearer $TOKEN\"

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
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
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
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
