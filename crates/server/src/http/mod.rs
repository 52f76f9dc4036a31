//! The HTTP server and its routes.

pub mod agent_api;
pub mod assistant;
mod events;
pub mod files;
mod gate;
mod openapi;
mod public;
mod read_ahead;
pub mod reply;
mod rest;
mod site;
mod trace;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Redirect};
use axum::routing::{IntoMakeService, any, get, post};
use axum::serve::ListenerExt;
use docent_agent::Assistant;
use docent_engine::Engine;
use docent_model::{Code, Error};
pub use gate::{Authenticated, Public};
use reply::Failure;
pub use site::{Site, is_loopback};
use tokio::net::TcpListener;
use tokio::sync::watch;
pub use trace::REQUESTS;

/// How long requests that are under way get to finish.
const SHUTDOWN_TIME: Duration = Duration::from_secs(15);

pub struct Server {
    pub engine: Arc<Engine>,
    pub assistant: Arc<Assistant>,
    pub site: Site,
}

/// Serves until `stop` resolves, then lets the requests that are under way finish.
pub async fn serve(
    engine: Arc<Engine>,
    assistant: Arc<Assistant>,
    listener: TcpListener,
    site: Site,
    stop: impl Future<Output = ()>,
) -> std::io::Result<()> {
    let (stopping, mut stopped) = watch::channel(());
    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    let routes = service(routes(stopped.clone()), Server { engine, assistant, site });
    let serving = axum::serve(listener, routes).with_graceful_shutdown(async move { _ = stopped.changed().await });
    let patience = async {
        stop.await;
        drop(stopping);
        tokio::time::sleep(SHUTDOWN_TIME).await;
    };
    tokio::select! {
        served = serving.into_future() => served,
        () = patience => Ok(()),
    }
}

/// Serves the pages for people alone, beside MCP over stdio, until it is dropped.
pub async fn serve_pages(
    engine: Arc<Engine>,
    assistant: Arc<Assistant>,
    listener: TcpListener,
    site: Site,
) -> std::io::Result<()> {
    let routes = crate::pages::routes().route("/", get(|| async { Redirect::to(crate::pages::HOME) }));
    axum::serve(listener, service(routes, Server { engine, assistant, site })).await
}

/// The layers are stacked in one middleware, since each of axum's allocates several times for a request. A bare `Router`
/// would be copied whole for each connection.
fn service(routes: Router<Arc<Server>>, server: Server) -> IntoMakeService<Router> {
    let layers = |request: Request, next: Next| {
        trace::layer(request, |request| read_ahead::layer(request, |request| next.run(request)))
    };
    routes.layer(middleware::from_fn(layers)).with_state(Arc::new(server)).into_make_service()
}

/// `stopped` closes when the server is to stop.
fn routes(stopped: watch::Receiver<()>) -> Router<Arc<Server>> {
    let refuse = |code, what: &'static str| {
        move |_: Public, request: Request| async move {
            let route = docent_model::text::quote(&format!("{} {}", request.method(), request.uri().path()));
            Failure(Error::new(code, format!("{what} {route}. GET /llms.txt lists the routes.")))
        }
    };
    rest::routes()
        .merge(public::routes())
        .merge(crate::pages::routes())
        .merge(crate::oauth::routes())
        .route("/mcp", any(crate::mcp::http::endpoint))
        .route("/api/mcp", any(crate::mcp::http::endpoint))
        .route("/api/agent/catalog", get(agent_api::catalog))
        .route("/api/agent/execute", post(agent_api::execute))
        .route("/api/fastapp-agent", post(assistant::endpoint))
        .route("/metrics", get(metrics))
        .route("/openapi.json", get(openapi::document))
        .route(events::ROUTE, get(move |server, request| events::stream(server, request, stopped)))
        .route(files::UPLOAD, post(files::upload))
        .route(files::OUTPUT, get(files::output))
        .route(files::DOWNLOAD, get(files::download))
        .route(docent_engine::Export::TOOL.api.path, get(files::export))
        .method_not_allowed_fallback(refuse(Code::MethodNotAllowed, "This method is not allowed:"))
        .fallback(refuse(Code::NotFound, "There is no route"))
}

async fn metrics(State(server): State<Arc<Server>>, request: Authenticated) -> Result<impl IntoResponse, Failure> {
    let kind = [(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")];
    Ok((kind, server.engine.metrics(&request.caller)?))
}
