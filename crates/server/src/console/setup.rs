//! What the console offers on its first page, which only the program that it runs in can know.

use docent_engine::Attachment;
use docent_model::{Json, JsonMap, Result};

pub trait Setup: Send + Sync {
    /// The demo's definition.
    fn demo(&self) -> &'static str;

    /// The settings with which an MCP host starts this program on this store.
    fn stdio_settings(&self) -> Json;

    fn systems(&self) -> &'static [System];

    /// `values` are those of that system's fields.
    fn attachment(&self, kind: &str, values: &JsonMap) -> Result<Attachment>;
}

/// A kind of system that can be attached.
pub struct System {
    pub kind: &'static str,
    pub title: &'static str,
    /// It is a file on the server's machine, so only a console that serves that machine alone offers it.
    pub is_local: bool,
    /// Each field's name, title and description. The first is required.
    pub fields: &'static [[&'static str; 3]],
}
