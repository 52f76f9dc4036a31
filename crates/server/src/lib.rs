//! Docent's interfaces: HTTP and stdio. Each turns a request into a call to the executor, and nothing more.

mod console;
mod fetch;
mod http;
mod mcp;
mod oauth;
mod pages;

pub use console::{Setup, System};
pub use fetch::{client, root_cause};
pub use http::agent_api::Outcome;
pub use http::{REQUESTS, Site, is_loopback, serve, serve_pages};
pub use mcp::stdio::{Stdio, serve_stdio};
pub use pages::Provider;

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The most that one request can hold.
const MOST_BODY_BYTES: usize = 16 << 20;
