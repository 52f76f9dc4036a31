//! `docent eval`: how well the model that is set does known tasks. Each trial has a throwaway store.

mod retail;
mod shop;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use clap::Args;
use docent_agent::model::Usage;
use docent_agent::{Ask, Assistant, Report};
use docent_engine::Engine;
use docent_engine::access::Policy;
use docent_model::text::{bare, json_line};
use docent_model::{Error, Result};
use docent_sql::SqlStore;

use crate::assistant::ModelOptions;
use crate::cli::StoreOptions;
use crate::commands::settings;
use crate::terminal::{harmless, print};
use crate::vault::Vault;

#[derive(Args)]
pub struct EvalOptions {
    /// Which tools the model gets. navigator suits a small one [default: all]
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    /// Only the tasks whose name has this, or of this kind: shop, insight or building
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    only: String,
    /// How many phrasings of each task or, for retail, how many tasks [default: all]
    #[arg(long, value_name = "N")]
    first: Option<usize>,
    /// Take the narratives off the screens, to see what they are worth
    #[arg(long)]
    without_narratives: bool,
    /// Run tau2-bench's retail tasks from this folder instead, on a copy of this store's retail app
    #[arg(long, value_name = "DIR")]
    retail: Option<PathBuf>,
    /// Print each call and reply
    #[arg(long)]
    verbose: bool,
}

struct Bench<'a> {
    store: &'a StoreOptions,
    model: &'a ModelOptions,
    options: &'a EvalOptions,
    assistant: Arc<Assistant>,
}

struct Trial<'a> {
    bench: &'a Bench<'a>,
    engine: Arc<Engine>,
    conversation: Option<String>,
    tally: Tally,
    started: Instant,
    _folder: tempfile::TempDir,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    trials: usize,
    passed: usize,
    tool_calls: usize,
    usage: Usage,
    seconds: f64,
}

const HEADING: &str = "| Task | Passed | Tool calls | Model calls | Tokens | Seconds |\n|---|---|---|---|---|---|";

impl Tally {
    fn add(&mut self, other: Tally) {
        (self.trials, self.passed) = (self.trials + other.trials, self.passed + other.passed);
        (self.tool_calls, self.seconds) = (self.tool_calls + other.tool_calls, self.seconds + other.seconds);
        self.usage.add(other.usage);
    }

    fn print(self, name: &str) {
        let Self { trials, passed, tool_calls, usage, seconds } = self;
        print(&format!(
            "| {name} | {passed} of {trials} | {tool_calls} | {} | {} | {seconds:.0} |",
            usage.model_calls,
            usage.tokens()
        ));
    }
}

impl Bench<'_> {
    /// On an empty store, or on a copy of one.
    fn trial(&self, template: Option<&Path>) -> Result<Trial<'_>> {
        let folder = tempfile::tempdir().map_err(Error::internal)?;
        let file = folder.path().join("docent.db");
        template.map(|template| std::fs::copy(template, &file)).transpose().map_err(Error::internal)?;
        let settings = settings(self.store, self.model, &Vault::new(Some(folder.path().to_owned())), &self.assistant)?;
        let engine = Engine::start(Arc::new(SqlStore::sqlite(&file, self.store.query_seconds)?), settings);
        Ok(Trial {
            bench: self,
            engine,
            conversation: None,
            tally: Tally::default(),
            started: Instant::now(),
            _folder: folder,
        })
    }

    fn tell(&self, text: impl FnOnce() -> String) {
        if self.options.verbose {
            eprintln!("{}", harmless(&text()));
        }
    }
}

impl Trial<'_> {
    async fn ask(&mut self, ask: Ask) -> Result<Report> {
        let (options, caller) = (self.bench.options, self.engine.owner(Policy::Auto)?);
        let ask = Ask {
            conversation: self.conversation.clone(),
            agent_id: options.agent.clone(),
            is_unguided: options.without_narratives,
            ..ask
        };
        ask.message.iter().for_each(|message| self.bench.tell(|| format!("> {message}")));
        let confirmed = ask.confirm.as_ref().map_or(0, Vec::len);
        let report = self.bench.assistant.ask(&self.engine, &caller, ask, &|_| {}).await?;
        for step in &report.steps {
            let outcome = step.get("error").unwrap_or(&step["outcome"]);
            self.bench
                .tell(|| format!("· {} {} → {}", bare(&step["tool"]), json_line(&step["arguments"]), bare(outcome)));
        }
        self.bench.tell(|| report.reply.clone());
        self.tally.tool_calls += report.steps.len() - confirmed;
        self.tally.usage.add(report.usage);
        self.conversation = Some(report.conversation.clone());
        Ok(report)
    }

    async fn end(self, has_passed: bool) -> Result<Tally> {
        self.engine.stop().await?;
        Ok(Tally { trials: 1, passed: has_passed.into(), seconds: self.started.elapsed().as_secs_f64(), ..self.tally })
    }
}

fn previews(report: &Report) -> Vec<String> {
    report.changes.iter().filter(|change| change["status"] == "preview").map(|change| bare(&change["change"])).collect()
}

pub async fn run(store: &StoreOptions, model: &ModelOptions, options: &EvalOptions) -> Result<()> {
    let bench = Bench { store, model, options, assistant: model.assistant()? };
    bench.assistant.model()?;
    match &options.retail {
        Some(folder) => retail::run(&bench, folder).await,
        None => shop::run(&bench).await,
    }
}
