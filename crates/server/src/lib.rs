//! Docent's interfaces: HTTP and stdio. Each turns a request into a call to the executor, and nothing more.

mod http;
mod mcp;

pub use http::agent_api::Outcome;
pub use http::{Hosts, serve};
pub use mcp::stdio::{Stdio, serve_stdio};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The most that one request can hold.
const MOST_BODY_BYTES: usize = 16 << 20;
