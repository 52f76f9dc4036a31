//! What the sources of ERPs share: asking a server, telling whether it has acted, and choosing an account.

mod accounts;
mod server;

use std::sync::Arc;

pub use accounts::Accounts;
use docent_model::Error;
use docent_source::{Job, Pending, Transaction};
pub use reqwest::{Method, RequestBuilder};
pub use server::{Response, Sent, Server};

/// Runs a write's job on a thread that may block. It runs to its end even if its caller goes away.
pub fn run_write(job: Job<dyn Transaction>, transaction: Arc<dyn Transaction>) -> Pending {
    let running = tokio::task::spawn_blocking(move || job(transaction));
    Box::pin(async { running.await.map_err(Error::internal)? })
}
