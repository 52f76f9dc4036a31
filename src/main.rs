//! The `docent` command: its arguments, and the wiring of concrete stores to the engine.

mod apps;
mod assistant;
mod attach;
mod cli;
mod commands;
mod doctor;
mod eval;
mod logs;
mod manual;
mod people;
mod serve;
mod setup;
mod spreadsheets;
mod store;
mod terminal;
mod vault;
mod webhooks;

use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Read-only scripts run on these threads. A stack costs memory only as far as it is used.
const STACK_BYTES: usize = 64 << 20;

fn main() -> ExitCode {
    let cli = cli::Cli::parse();
    let logs = cli.logs;
    logs.start();
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().thread_stack_size(STACK_BYTES).build();
    let outcome = runtime.map_err(docent_model::Error::internal).and_then(|runtime| {
        runtime.block_on(runtime.spawn(commands::run(cli))).map_err(docent_model::Error::internal)?
    });
    outcome.unwrap_or_else(|error| {
        logs.report(&error);
        ExitCode::FAILURE
    })
}
