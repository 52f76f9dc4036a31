//! What each command does.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use docent_engine::access::{NewToken, OWNER, Policy};
use docent_engine::catalog::Agent;
use docent_engine::{Engine, Interface, Request, Settings};
use docent_model::{Code, Error, Json, Result, definition};
use docent_server::{Outcome, Stdio};

use crate::cli::{AppCommand, Cli, Command, TokenCommand};
use crate::{manual, serve};

const DEMO: &str = include_str!("../examples/shop/app.yaml");
const DEMO_NAME: &str = "shop";

pub async fn run(cli: Cli) -> Result<ExitCode> {
    let folder = data_folder(cli.store.data)?;
    let store = docent_sql::open_sqlite(&folder.join("docent.db"), cli.store.query_seconds)?;
    let engine = Engine::start(
        store,
        Settings {
            preview_lifetime: cli.store.preview_seconds,
            topics: manual::TOPICS,
            examples: definition::parse_document(manual::EXAMPLES)?,
        },
    );
    let outcome = carry_out(&engine, cli.command, &folder).await;
    if let Err(error) = engine.stop().await {
        eprintln!("The last calls were not logged. {error}");
    }
    outcome
}

async fn carry_out(engine: &Arc<Engine>, command: Command, folder: &Path) -> Result<ExitCode> {
    if matches!(command, Command::Serve { demo: true, .. } | Command::Mcp { demo: true, .. }) {
        install_demo(engine).await?;
    }
    match command {
        Command::Serve { listen, allow_host, .. } => serve::http(engine, listen, allow_host, folder).await?,
        Command::Mcp { agent, writes, structured, .. } => {
            docent_server::serve_stdio(
                Arc::clone(engine),
                Stdio { agent, policy: writes.policy, structured },
                serve::stop_signal()?,
            )
            .await;
        }
        Command::Call { tool, arguments, json } => return call(engine, &tool, arguments, json).await,
        Command::Token(TokenCommand::Create { user, role, app, writes }) => {
            if user != OWNER && role.is_none() {
                eprintln!("No --role was given, so {user} keeps only the roles that they have already.");
            }
            print(&engine.create_token(NewToken { user, role, app, policy: writes.policy }).await?);
        }
        Command::App(AppCommand::Install { path }) => {
            let file = if path.is_dir() { path.join("app.yaml") } else { path };
            let text = std::fs::read_to_string(&file)
                .map_err(|error| Error::invalid(format!("Cannot read {}: {error}.", file.display())))?;
            print(&format!("Installed {}.", engine.install(&definition::parse_document(&text)?).await?));
        }
        Command::App(AppCommand::Export { app }) => print(&format!("{:#}", engine.definition(&app)?)),
        Command::Approve { change } => print(&engine.decide(&change, true).await?.text()),
        Command::Reject { change } => print(&engine.decide(&change, false).await?.text()),
    }
    Ok(ExitCode::SUCCESS)
}

async fn install_demo(engine: &Engine) -> Result<()> {
    if engine.definition(DEMO_NAME).is_ok() {
        return Ok(());
    }
    match engine.install(&definition::parse_document(DEMO)?).await {
        // Another process has got there first.
        Err(error) if error.code == Code::Conflict => Ok(()),
        installed => installed.map(drop),
    }
}

async fn call(engine: &Engine, tool: &str, arguments: String, as_json: bool) -> Result<ExitCode> {
    let run = async {
        let text = if arguments == "-" { std::io::read_to_string(std::io::stdin()) } else { Ok(arguments) };
        let arguments = text.and_then(|text| Ok(serde_json::from_str::<Json>(&text)?));
        let arguments =
            arguments.map_err(|error| Error::invalid(format!("The arguments are not valid JSON: {error}.")))?;
        // The owner is at the keyboard, so there is nobody else to wait for.
        let request = Request { tool, arguments, dry_run: None, agent: Agent::everything(), interface: Interface::Cli };
        engine.execute(&engine.owner(Policy::Auto)?, request).await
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

/// Creates the folder, for its owner alone: whoever can read the store has every right in it.
fn data_folder(given: Option<PathBuf>) -> Result<PathBuf> {
    let folder = given.or_else(|| Some(dirs::data_dir()?.join("docent")));
    let folder = folder.ok_or_else(|| Error::invalid("This system has no data folder. Name one with --data."))?;
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let created = builder.recursive(true).create(&folder).and_then(|()| std::path::absolute(&folder));
    created
        .map_err(|error| Error::new(Code::Unavailable, format!("Cannot use the folder {}: {error}.", folder.display())))
}
