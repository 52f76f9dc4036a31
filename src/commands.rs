//! What each command does.

use std::io::Write;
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

use crate::cli::{AppCommand, AuditCommand, Cli, Command};
use crate::setup::Installation;
use crate::store::{self, Location};
use crate::vault::Vault;
use crate::{apps, attach, doctor, manual, people, serve, spreadsheets, webhooks};

pub fn settings(cli: &Cli, vault: &Vault, assistant: &Arc<Assistant>) -> Result<Settings> {
    let (options, time) = (&cli.store, cli.store.query_seconds);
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
        embedder: cli.model.embedder()?,
        connectors,
        delegate: assistant.model().ok().map(|_| Arc::clone(assistant) as _),
    })
}

pub async fn run(cli: Cli) -> Result<ExitCode> {
    match &cli.command {
        Command::Eval(options) => return crate::eval::run(&cli, options).await.map(|()| ExitCode::SUCCESS),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "docent", &mut script);
            print(&String::from_utf8_lossy(&script));
            return Ok(ExitCode::SUCCESS);
        }
        _ => {}
    }
    let (vault, assistant) = (Vault::new(cli.store.data.clone()), cli.model.assistant()?);
    let settings = settings(&cli, &vault, &assistant)?;
    let (store, location) = store::open(&cli.store)?;
    let engine = Engine::start(Arc::new(store.clone()), settings);
    let outcome = carry_out(&engine, assistant, (&store, &location, &vault), cli.command).await;
    if let Err(error) = engine.stop().await {
        eprintln!("The last calls were not logged. {error}");
    }
    outcome
}

async fn carry_out(
    engine: &Arc<Engine>,
    assistant: Arc<Assistant>,
    (store, location, vault): (&SqlStore, &Location, &Vault),
    command: Command,
) -> Result<ExitCode> {
    if matches!(command, Command::Serve { demo: true, .. } | Command::Mcp { demo: true, .. }) {
        apps::install_demo(engine).await?;
    }
    // It ends when this is dropped. A run that is cut short is taken up again, as after a crash.
    let mut automation = tokio::task::JoinSet::new();
    if matches!(command, Command::Serve { .. } | Command::Mcp { .. }) {
        automation.spawn(Arc::clone(engine).automate(webhooks::HttpCourier::new(vault)));
    }
    match command {
        Command::Serve { site, .. } => serve::http(engine, assistant, site, Installation::new(location, vault)).await?,
        Command::Mcp { agent, writes, structured, .. } => {
            serve::stdio(
                engine,
                assistant,
                Stdio { agent, policy: writes.policy, structured },
                Installation::new(location, vault),
            )
            .await?;
        }
        Command::Call { tool, arguments, json } => return call(engine, &tool, arguments, json).await,
        Command::Ask(options) => return crate::assistant::ask(engine, &assistant, options).await,
        Command::Eval(_) | Command::Completions { .. } => return Err(Error::internal("this command opens no store")),
        Command::Index => print(&format!("Embedded {}.", counted(engine.index()? as u64, "text"))),
        Command::Token(command) => people::token(engine, command).await?,
        Command::User(command) => people::user(engine, command).await?,
        Command::Login { user } => people::login(engine, user).await?,
        Command::App(AppCommand::Install { path, seed, drop_data, dry_run }) => {
            print(&apps::install(engine, path, seed, drop_data, dry_run).await?.text());
        }
        Command::App(AppCommand::Export { app }) => print(&format!("{:#}", apps::export(engine, &app).await?)),
        Command::Import(options) => return spreadsheets::import(engine, *options).await,
        Command::Export(options) => spreadsheets::export(engine, options).await?,
        Command::Attach(command) => attach::run(engine, vault, command).await?,
        Command::Doctor { app } => return doctor::run(engine, (store, location), app.as_deref()),
        Command::Detach { name } => attach::detach(engine, &name).await?,
        Command::Approve { change: Some(change), comment } => {
            print(&engine.approve(&engine.person_at_shell()?, &change, &comment).await?.text());
        }
        Command::Approve { change: None, .. } => {
            let waiting = engine.waiting(&engine.person_at_shell()?)?;
            print(&format!("Waiting: {}.", counted(waiting.len() as u64, "change")));
            waiting.iter().for_each(|change| print(&format!("\n{}", change.for_approver())));
        }
        Command::Reject { change, comment } => {
            print(&engine.reject(&engine.person_at_shell()?, &change, &comment).await?.text())
        }
        Command::Webhook(command) => webhooks::run(engine, vault, command).await?,
        Command::Audit(AuditCommand::Verify { head }) => {
            let head = engine.verify_audit(head)?;
            print(&format!("The audit trail is whole: {}.\nHead: {head}", counted(head.entry.unsigned_abs(), "entry")));
        }
        Command::Backup { file } => print(&format!("Backed up {}.", counted(store.back_up(&file).await?, "record"))),
        Command::Restore { file } => print(&format!("Restored {}.", counted(store.restore(&file).await?, "record"))),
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

/// Unlike `println!`, it does not panic when a pipe has closed.
pub fn print(text: &str) {
    _ = writeln!(std::io::stdout(), "{text}");
}
