//! The model's settings, and `docent ask`.

use std::io::IsTerminal;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use docent_agent::model::Model;
use docent_agent::{Ask, Assistant, Budget, Event, Report};
use docent_engine::Engine;
use docent_engine::access::Policy;
use docent_model::text::{bare, json_line};
use docent_model::{Json, Result};
use docent_source::Embedder;

use crate::cli::{time, up_to};
use crate::terminal::{agrees, harmless, print};

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct ModelOptions {
    /// The built-in agent's model: openai:NAME, for local servers too, or anthropic:NAME. Its key is in DOCENT_MODEL_KEY
    #[arg(long, global = true, env = "DOCENT_MODEL", value_name = "NAME", hide_short_help = true)]
    model: Option<String>,
    /// Its server, like http://127.0.0.1:11434/v1 [default: the provider's own]
    #[arg(
        long,
        global = true,
        env = "DOCENT_MODEL_URL",
        value_name = "URL",
        hide_env_values = true,
        hide_short_help = true
    )]
    model_url: Option<String>,
    /// How many times one request may call the model
    #[arg(long, global = true, env = "DOCENT_AGENT_STEPS", value_name = "N", default_value = "16", value_parser = up_to(1000), hide_short_help = true)]
    agent_steps: u32,
    /// How many tokens one request may use
    #[arg(
        long,
        global = true,
        env = "DOCENT_AGENT_TOKENS",
        value_name = "N",
        default_value = "200000",
        hide_short_help = true
    )]
    agent_tokens: u64,
    /// How long one request may take
    #[arg(long, global = true, env = "DOCENT_AGENT_TIME", value_name = "TIME", default_value = "10m", value_parser = time, hide_short_help = true)]
    agent_time: Duration,
    /// Search by meaning too: local:FOLDER, or openai:NAME with its key in DOCENT_EMBEDDINGS_KEY
    #[arg(long, global = true, env = "DOCENT_EMBEDDINGS", value_name = "NAME", hide_short_help = true)]
    embeddings: Option<String>,
    /// Their server [default: OpenAI's]
    #[arg(
        long,
        global = true,
        env = "DOCENT_EMBEDDINGS_URL",
        value_name = "URL",
        hide_env_values = true,
        hide_short_help = true
    )]
    embeddings_url: Option<String>,
}

#[derive(Args)]
pub struct AskOptions {
    /// What you want, in your own words
    #[arg(required_unless_present = "confirm")]
    text: Vec<String>,
    /// The app that it is about [default: any]
    #[arg(long)]
    app: Option<String>,
    /// Go on with this conversation
    #[arg(long, value_name = "ID")]
    conversation: Option<String>,
    /// Save a change that an earlier answer proposed
    #[arg(long, value_name = "CHANGE", value_delimiter = ',')]
    confirm: Vec<String>,
    /// Which tools the model gets. navigator suits a small one [default: all]
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    /// Print the whole result
    #[arg(long)]
    json: bool,
}

fn set(setting: &Option<String>) -> Option<&str> {
    setting.as_deref().filter(|value| !value.is_empty())
}

impl ModelOptions {
    pub fn assistant(&self) -> Result<Arc<Assistant>> {
        let key = std::env::var("DOCENT_MODEL_KEY").ok();
        let model = set(&self.model).map(|name| Model::new(name, set(&self.model_url), set(&key))).transpose()?;
        Ok(Arc::new(Assistant::new(
            model,
            Budget { steps: self.agent_steps, tokens: self.agent_tokens, time: self.agent_time },
        )))
    }

    pub fn embedder(&self) -> Result<Option<Arc<dyn Embedder>>> {
        let key = std::env::var("DOCENT_EMBEDDINGS_KEY").ok();
        set(&self.embeddings)
            .map(|name| docent_embeddings::embedder(name, set(&self.embeddings_url), set(&key)))
            .transpose()
    }
}

fn tell_step(event: Event) {
    if let Event::Step(step) = event {
        eprintln!(
            "· {} {} → {}",
            json_line(&step["tool"]).trim_matches('"'),
            json_line(&step["arguments"]),
            bare(&step["outcome"])
        );
    }
}

/// The owner is at the keyboard, so their confirmation is all that a change waits for.
pub async fn ask(engine: &Engine, assistant: &Assistant, options: AskOptions) -> Result<ExitCode> {
    let AskOptions { text, app, conversation, confirm, agent, json } = options;
    let ask = Ask {
        message: Some(text.join(" ")),
        app,
        conversation,
        agent_id: agent,
        confirm: Some(confirm),
        ..Ask::default()
    };
    let report = assistant.ask(engine, &engine.owner(Policy::Auto)?, ask, &tell_step).await?;
    let status = if report.stopped.is_some() { ExitCode::FAILURE } else { ExitCode::SUCCESS };
    if json {
        print(&serde_json::json!(report).to_string());
        return Ok(status);
    }
    let Report { reply, conversation, changes, .. } = report;
    print(&harmless(&reply));
    for change in changes.iter().filter(|change: &&Json| change["status"] == "preview") {
        let id = bare(&change["change"]);
        print(&format!("\n{}", bare(change.get("text").unwrap_or(&change["summary"]))));
        if std::io::stdin().is_terminal() && agrees("Save this?") {
            let ask = Ask { conversation: Some(conversation.clone()), confirm: Some(vec![id]), ..Ask::default() };
            print(&assistant.ask(engine, &engine.owner(Policy::Auto)?, ask, &|_| {}).await?.reply);
        } else {
            print(&format!("To save it: docent ask --conversation {conversation} --confirm {id}"));
        }
    }
    eprintln!("To go on: docent ask --conversation {conversation} …");
    Ok(status)
}
