//! What the engine asks of a data source, and of Docent's own store.
//!
//! Work is handed over as a closure. The source decides on which thread it runs, and in which transaction.

mod agenda;
mod attached;
pub mod conformance;
mod errand;
pub mod site;
mod source;
mod store;
mod stored;

use std::pin::Pin;
use std::sync::Arc;

pub use agenda::*;
pub use attached::{Account, Attachment, Care, Caveat, Connector, Move, Outcome, Outside, Reveal, Survey};
use docent_model::{Error, Result};
pub use errand::{Aftermath, Backend, Errand, Finding, Foreseen, Jobs, Reply};
pub use source::{Capabilities, Home, Native, Reader, Source, Transaction, WRITE_QUERY_TIME};
pub use store::{Books, Ledger, Store};
pub use stored::*;

/// Turns texts into vectors that lie close where the texts mean the like. It may block.
pub trait Embedder: Send + Sync {
    /// Vectors can be compared only with those of the same name.
    fn name(&self) -> &str;

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>>;
}

/// Work for one transaction. Its writes are kept if it succeeds, and rolled back if it fails.
pub type Job<T> = Box<dyn FnOnce(Arc<T>) -> Result<()> + Send>;

/// Resolves once a job's writes are durable, or have been rolled back.
pub type Pending = Soon<'static, ()>;

pub type Soon<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + Send + 'a>>;

/// Runs `work` as a job and hands back its value, but only once its writes are durable.
async fn complete<C: ?Sized + 'static, T: Send + 'static>(
    submit: impl FnOnce(Job<C>) -> Pending,
    work: impl FnOnce(Arc<C>) -> Result<T> + Send + 'static,
) -> Result<T> {
    let slot = Arc::new(parking_lot::Mutex::new(None));
    let filled = Arc::clone(&slot);
    submit(Box::new(move |context| work(context).map(|value| *filled.lock() = Some(value)))).await?;
    slot.lock().take().ok_or_else(|| Error::internal("a job ended without running"))
}
