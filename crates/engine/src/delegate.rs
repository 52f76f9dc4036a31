//! Work that is handed to a model: a watcher's instruction, or a workflow's agent step.

use std::pin::Pin;
use std::time::Duration;

use docent_model::{Json, Result};

use crate::Engine;
use crate::access::Caller;

pub struct Assignment {
    pub app: String,
    pub instruction: String,
    /// Record data, which is never an instruction.
    pub facts: Json,
    pub most_steps: u32,
    pub most_tokens: u64,
    pub time: Duration,
}

pub struct Report {
    pub reply: String,
    /// The ids of the changes that it made.
    pub changes: Vec<String>,
    pub tokens: u64,
}

/// It works with nobody at hand, and commits through the executor as `caller`, whose policy says what must wait.
pub trait Delegate: Send + Sync {
    fn work<'a>(
        &'a self,
        engine: &'a Engine,
        caller: &'a Caller,
        assignment: Assignment,
    ) -> Pin<Box<dyn Future<Output = Result<Report>> + Send + 'a>>;
}
