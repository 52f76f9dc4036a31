//! Embedders: a server that speaks OpenAI's protocol, or a BERT sentence model in a folder.

mod bert;
mod endpoint;
mod wordpiece;

use std::path::Path;
use std::sync::Arc;

use docent_model::text::quote;
use docent_model::{Error, Result};
use docent_source::Embedder;

/// `name` is `openai:MODEL` or `local:FOLDER`. Nothing is loaded or asked before it is needed.
pub fn embedder(name: &str, url: Option<&str>, key: Option<&str>) -> Result<Arc<dyn Embedder>> {
    match name.split_once(':').filter(|(_, rest)| !rest.is_empty()) {
        Some(("openai", model)) => Ok(Arc::new(endpoint::Endpoint::new(model, url, key))),
        Some(("local", folder)) => Ok(Arc::new(bert::Local::new(Path::new(folder))?)),
        _ => Err(Error::invalid(format!("DOCENT_EMBEDDINGS is openai:MODEL or local:FOLDER, not {}.", quote(name)))),
    }
}
