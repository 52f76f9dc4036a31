//! Work that nobody asked for just now: jobs, workflows and watchers, notifications, and webhooks.
//!
//! All of it rests on one queue in the store. A run joins it in the transaction of whatever set it off, and any server
//! may take it up. Each of its steps is a call to the executor, so it has no way to a source of its own.

mod chores;
mod definition;
mod jobs;
pub mod notices;
mod office;
mod run;
mod steps;
mod triggers;
mod webhooks;
mod worker;

pub use chores::{APPROVAL, Chore, onward};
pub use definition::{carry, check_authority, entrusts};
pub use jobs::OwnJobs;
pub use office::Office;
pub use run::Cause;
pub use webhooks::{Courier, Delivery};
