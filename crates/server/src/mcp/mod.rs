//! MCP, in its stateless revision and in the older ones that open with `initialize`.
//!
//! HTTP and stdio share one dispatcher. It keeps no session, so a restart costs a client nothing.

mod approval;
pub mod http;
mod message;
mod methods;
pub mod stdio;

use docent_engine::Engine;
use docent_engine::access::Caller;
use docent_engine::catalog::Agent;

const MODERN: &str = "2026-07-28";
/// The first is what `initialize` settles on where the client's own is not known.
const LEGACY: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

pub fn versions() -> Vec<&'static str> {
    [MODERN].into_iter().chain(LEGACY).collect()
}

/// What a transport has settled before a message is dispatched.
struct Client<'a> {
    engine: &'a Engine,
    caller: &'a Caller,
    agent: &'static Agent,
    /// Some hosts hide the text when structured content is there too, so it is sent only on request.
    structured: bool,
}
