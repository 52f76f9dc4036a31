//! What each command does.

use std::process::ExitCode;
use std::sync::Arc;

use clap::CommandFactory;
use docent_agent::Assistant;
use docent_engine::access::{Caller, Policy};
use docent_engine::answer::Answer;
use docent_engine::catalog::Agent;
use docent_engine::{Engine, Interface, Request, Settings};
use docent_idempiere::IdempiereConnector;
use docent_model::text::counted;
use docent_model::{Error, Json, Result, definition};
use docent_moqui::MoquiConnector;
use docent_server::{Outcome, Stdio};
use docent_sql::{SqlConnector, SqlStore};

use crate::assistant::ModelOptions;
use crate::cli::{AppCommand, AuditCommand, Cli, Command, StoreCommand, StoreOptions};
use crate::setup::Installation;
use crate::store::{self, Location};
use crate::terminal::print;
use crate::vault::{SEALED, Vault};
use crate::{apps, attach, doctor, eval, manual, people, serve, spreadsheets, webhooks};

pub fn settings(
    options: &StoreOptions,
    model: &ModelOptions,
    vault: &Vault,
    assistant: &Arc<Assistant>,
) -> Result<Settings> {
    let time = options.query_seconds;
    let mut connectors = SqlConnector::all(&vault.revealer(), time);
    connectors.push(Arc::new(IdempiereConnector::new(vault.revealer(), time)));
    connectors.push(Arc::new(MoquiConnector::new(vault.revealer(), time)));
    Ok(Settings {
        preview_lifetime: options.preview_seconds,
        undo_time: options.undo_time,
        log_time: options.log_time,
        access_lifetime: options.access_time,
        topics: manual::TOPICS,
        examples: definition::parse_document(manual::EXAMPLES)?,
        embedder: model.embedder()?,
        connectors,
        delegate: assistant.model().ok().map(|_| Arc::clone(assistant) as _),
    })
}

pub async fn run(cli: Cli) -> Result<ExitCode> {
    match cli.command {
        Command::OnStore(command) => return on_store(&cli.store, &cli.model, *command).await,
        Command::Eval(options) => eval::run(&cli.store, &cli.model, &options).await?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "docent", &mut script);
            print(&String::from_utf8_lossy(&script));
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn on_store(options: &StoreOptions, model: &ModelOptions, command: StoreCommand) -> Result<ExitCode> {
    let (vault, assistant) = (Vault::new(options.data.clone()), model.assistant()?);
    let settings = settings(options, model, &vault, &assistant)?;
    if is_pointless_on_a_new_store(&command) {
        store::check_exists(options)?;
    }
    let (store, location) = store::open(options)?;
    let engine = Engine::start(Arc::new(store.clone()), settings);
    let outcome = carry_out(&engine, assistant, (&store, &location, &vault), command).await;
    if let Err(error) = engine.stop().await {
        eprintln!("The last calls were not logged. {error}");
    }
    outcome
}

/// With a mistyped folder, a nightly backup would otherwise succeed on nothing.
fn is_pointless_on_a_new_store(command: &StoreCommand) -> bool {
    use StoreCommand::*;
    matches!(
        command,
        Backup { .. }
            | Audit(_)
            | Doctor { .. }
            | Export(_)
            | App(AppCommand::Export { .. })
            | Login { .. }
            | Approve { .. }
            | Reject { .. }
            | Detach { .. }
    )
}

fn tell_of_copy(engine: &Engine, summary: &str) -> Result<()> {
    print(summary);
    let targets = engine.attached()?.into_iter().map(|(.., attachment)| attachment.target);
    let secrets = engine.webhooks(&engine.person_at_shell()?)?.into_iter().map(|webhook| webhook.secret);
    if targets.chain(secrets).any(|kept| kept.starts_with(SEALED)) {
        print(
            "Its attached systems and webhooks need a key that no backup holds: DOCENT_SECRET_KEY, or else the text of \
             secret.key in the data folder that was backed up. Keep it, and set DOCENT_SECRET_KEY to it after a restore.",
        );
    }
    Ok(())
}

async fn carry_out(
    engine: &Arc<Engine>,
    assistant: Arc<Assistant>,
    (store, location, vault): (&SqlStore, &Location, &Vault),
    command: StoreCommand,
) -> Result<ExitCode> {
    if matches!(command, StoreCommand::Serve { demo: true, .. } | StoreCommand::Mcp { demo: true, .. }) {
        apps::install_demo(engine).await?;
    }
    // It ends when this is dropped. A run that is cut short is taken up again, as after a crash.
    let mut automation = tokio::task::JoinSet::new();
    if matches!(command, StoreCommand::Serve { .. } | StoreCommand::Mcp { .. }) {
        automation.spawn(Arc::clone(engine).automate(webhooks::HttpCourier::new(vault)));
    }
    match command {
        StoreCommand::Serve { site, .. } => {
            serve::http(engine, assistant, site, Installation::new(location, vault)).await?
        }
        StoreCommand::Mcp { agent, writes, structured, .. } => {
            serve::stdio(
                engine,
                assistant,
                Stdio { agent, policy: writes.policy, structured },
                Installation::new(location, vault),
            )
            .await?;
        }
        StoreCommand::Call { tool, arguments, json } => return call(engine, &tool, arguments, json).await,
        StoreCommand::Ask(options) => return crate::assistant::ask(engine, &assistant, options).await,
        StoreCommand::Index => print(&format!("Embedded {}.", counted(engine.index()? as u64, "text"))),
        StoreCommand::Token(command) => people::token(engine, command).await?,
        StoreCommand::User(command) => people::user(engine, command).await?,
        StoreCommand::Login { user } => people::login(engine, user).await?,
        StoreCommand::App(AppCommand::Install { path, seed, drop_data, dry_run }) => {
            print(&apps::install(engine, path, seed, drop_data, dry_run).await?.text());
        }
        StoreCommand::App(AppCommand::Export { app }) => print(&format!("{:#}", apps::export(engine, &app).await?)),
        StoreCommand::Import(options) => return spreadsheets::import(engine, *options).await,
        StoreCommand::Export(options) => spreadsheets::export(engine, options).await?,
        StoreCommand::Attach(command) => attach::run(engine, vault, command).await?,
        StoreCommand::Doctor { app } => return doctor::run(engine, (store, location), app.as_deref()),
        StoreCommand::Detach { name } => attach::detach(engine, &name).await?,
        StoreCommand::Approve { change: Some(change), comment } => {
            print(&engine.approve(&engine.person_at_shell()?, &change, &comment).await?.text());
        }
        StoreCommand::Approve { change: None, .. } => {
            let waiting = engine.waiting(&engine.person_at_shell()?)?;
            print(&format!("Waiting: {}.", counted(waiting.len() as u64, "change")));
            waiting.iter().for_each(|change| print(&format!("\n{}", change.for_approver())));
        }
        StoreCommand::Reject { change, comment } => {
            print(&engine.reject(&engine.person_at_shell()?, &change, &comment).await?.text())
        }
        StoreCommand::Webhook(command) => webhooks::run(engine, vault, command).await?,
        StoreCommand::Audit(AuditCommand::Verify { head }) => {
            let head = engine.verify_audit(head)?;
            print(&format!("The audit trail is whole: {}.\nHead: {head}", counted(head.entry.unsigned_abs(), "entry")));
        }
        StoreCommand::Backup { file } => tell_of_copy(
            engine,
            &format!("Backed up {} from {location}.", counted(store.back_up(&file).await?, "record")),
        )?,
        StoreCommand::Restore { file } => tell_of_copy(
            engine,
            &format!("Restored {} into {location}.", counted(store.restore(&file).await?, "record")),
        )?,
    }
    Ok(ExitCode::SUCCESS)
}

/// The owner is at the keyboard, so there is nobody else to wait for.
pub async fn as_owner(engine: &Engine, tool: &str, arguments: Json) -> Result<Answer> {
    as_caller(engine, &engine.owner(Policy::Auto)?, tool, arguments).await
}

pub async fn as_caller(engine: &Engine, caller: &Caller, tool: &str, arguments: Json) -> Result<Answer> {
    let request = Request { tool, arguments, dry_run: None, agent: Agent::everything(), interface: Interface::Cli };
    engine.execute(caller, request).await
}

async fn call(engine: &Engine, tool: &str, arguments: String, as_json: bool) -> Result<ExitCode> {
    let run = async {
        let text = if arguments == "-" { std::io::read_to_string(std::io::stdin()) } else { Ok(arguments) };
        let arguments = text.and_then(|text| Ok(serde_json::from_str::<Json>(&text)?));
        let arguments =
            arguments.map_err(|error| Error::invalid(format!("The arguments are not valid JSON: {error}.")))?;
        as_owner(engine, tool, arguments).await
    };
    let outcome = Outcome(run.await);
    match &outcome.0 {
        _ if as_json => print(&serde_json::to_string(&outcome).map_err(Error::internal)?),
        Ok(answer) => print(&answer.text()),
        Err(error) => print(&error.to_string()),
    }
    Ok(if outcome.0.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
