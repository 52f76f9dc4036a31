//! What the sources of ERPs share: asking a server, telling whether it has acted, and choosing an account.

mod erp;
mod findings;
mod server;

use std::sync::Arc;

use docent_model::{Error, Json, JsonMap};
use docent_source::{Job, Pending, Transaction};
pub use erp::Erp;
pub use findings::{Findings, verdict};
use parking_lot::{Mutex, MutexGuard};
pub use reqwest::{Method, RequestBuilder};
pub use server::{Response, Sent, Server};

/// Runs a write's job on a thread that may block. It runs to its end even if its caller goes away.
pub fn run_write(job: Job<dyn Transaction>, transaction: Arc<dyn Transaction>) -> Pending {
    let running = tokio::task::spawn_blocking(move || job(transaction));
    Box::pin(async { running.await.map_err(Error::internal)? })
}

/// Takes a lock that is held during a request. Calls that waited on the runtime's own threads would leave none to carry it.
pub fn wait_for<T>(lock: &Mutex<T>) -> MutexGuard<'_, T> {
    lock.try_lock().unwrap_or_else(|| tokio::task::block_in_place(|| lock.lock()))
}

/// An object's entries that are not null.
pub fn filled(object: Json) -> JsonMap {
    let Json::Object(mut map) = object else { return JsonMap::new() };
    map.retain(|_, value| !value.is_null());
    map
}
