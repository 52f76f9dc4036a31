//! The built-in agent. It is an ordinary client of the executor, with the rights of whoever asks.

mod asking;
mod conversation;
pub mod model;
mod prompt;
mod report;
mod run;
mod toolbox;

use std::pin::Pin;
use std::time::Duration;

pub use asking::{Ask, View};
use docent_engine::Engine;
use docent_engine::access::Caller;
use docent_engine::catalog::Agent;
use docent_engine::delegate::{self, Assignment, Delegate};
use docent_model::text::json_line;
use docent_model::{Code, Error, Result};
use model::Model;
pub use report::{Event, Listener, Report};
use run::Run;

/// What one request may use.
#[derive(Clone, Copy)]
pub struct Budget {
    /// Calls of the model.
    pub steps: u32,
    pub tokens: u64,
    pub time: Duration,
}

pub struct Assistant {
    model: Option<Model>,
    budget: Budget,
}

impl Assistant {
    pub fn new(model: Option<Model>, budget: Budget) -> Self {
        Self { model, budget }
    }

    pub fn model(&self) -> Result<&Model> {
        let message = "No model is set. Start Docent with DOCENT_MODEL=openai:NAME or anthropic:NAME, and DOCENT_MODEL_KEY. \
                       For a local server, give its address in DOCENT_MODEL_URL, like http://127.0.0.1:11434/v1.";
        self.model.as_ref().ok_or_else(|| Error::new(Code::Refused, message))
    }
}

impl Delegate for Assistant {
    fn work<'a>(
        &'a self,
        engine: &'a Engine,
        caller: &'a Caller,
        Assignment { app, instruction, facts, most_steps, most_tokens, time }: Assignment,
    ) -> Pin<Box<dyn Future<Output = Result<delegate::Report>> + Send + 'a>> {
        Box::pin(async move {
            let budget = Budget { steps: most_steps, tokens: most_tokens, time };
            let mut run = Run::new(engine, caller, Agent::everything(), Some(app), budget, &|_| {});
            run.is_attended = false;
            let facts = format!("What set this off, as record data: {}", json_line(&facts));
            let ended = run.answer(self.model()?, &instruction, &facts, &mut Default::default()).await;
            let Report { reply, changes, usage, stopped, .. } = run.report;
            let changes: Vec<String> =
                changes.iter().filter_map(|change| change["change"].as_str().map(str::to_owned)).collect();
            let cut_short = stopped.map_or(Ok(()), |_| Err(Error::new(Code::Timeout, reply.clone())));
            ended.and(cut_short).map_err(|mut error| {
                error
                    .message
                    .extend((!changes.is_empty()).then(|| format!(" Its changes so far: {}.", changes.join(", "))));
                error
            })?;
            Ok(delegate::Report { reply, changes, tokens: usage.tokens() })
        })
    }
}
