//! The command line's grammar.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use docent_engine::access::{OWNER, Policy, Role};
use docent_engine::catalog::Agent;

/// Lets any language model operate a business safely, over MCP and REST.
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub store: StoreOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Store")]
pub struct StoreOptions {
    /// The folder that holds the store [default: the platform's data folder]
    #[arg(long, global = true, env = "DOCENT_DATA", value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// Keep the store in PostgreSQL instead: postgres://USER:PASSWORD@HOST/DATABASE
    #[arg(long, global = true, env = "DOCENT_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    pub database_url: Option<String>,
    /// How long a preview can be committed
    #[arg(long, global = true, env = "DOCENT_PREVIEW_SECONDS", value_name = "N", default_value = "3600", value_parser = seconds)]
    pub preview_seconds: std::time::Duration,
    /// How long one read may run
    #[arg(long, global = true, env = "DOCENT_QUERY_SECONDS", value_name = "N", default_value = "10", value_parser = seconds)]
    pub query_seconds: std::time::Duration,
}

#[derive(Subcommand)]
pub enum Command {
    /// Serve MCP and REST over HTTP
    Serve {
        /// Install the demo shop if it is absent
        #[arg(long)]
        demo: bool,
        #[arg(long, env = "DOCENT_LISTEN", value_name = "ADDRESS", default_value = "127.0.0.1:7070", value_parser = address)]
        listen: SocketAddr,
        /// A name, other than localhost, by which clients reach the server
        #[arg(long, env = "DOCENT_ALLOW_HOST", value_name = "NAME", value_delimiter = ',')]
        allow_host: Vec<String>,
    },
    /// Serve MCP over stdio, as the owner
    Mcp {
        /// Install the demo shop if it is absent
        #[arg(long)]
        demo: bool,
        /// Which tools to list: operator, navigator, moqui or fastapp-generic-app-operator
        #[arg(long, value_name = "ID", default_value = "operator", value_parser = agent)]
        agent: &'static Agent,
        #[command(flatten)]
        writes: Writes,
        /// Send each result as structured content too
        #[arg(long)]
        structured: bool,
    },
    /// Run one tool as the owner
    Call {
        tool: String,
        /// The arguments, or - to read them from standard input
        #[arg(value_name = "JSON", default_value = "{}")]
        arguments: String,
        /// Print {result, text} or {error}
        #[arg(long)]
        json: bool,
    },
    /// Bearer tokens
    #[command(subcommand)]
    Token(TokenCommand),
    /// App definitions
    #[command(subcommand)]
    App(AppCommand),
    /// Commit a change that waits for a person or, with none named, list them
    Approve { change: Option<String> },
    /// Turn down a change that waits for a person
    Reject { change: String },
    /// Write the whole store to a new file, even while it is served
    Backup { file: PathBuf },
    /// Fill an empty store, of either kind, from a backup
    Restore { file: PathBuf },
}

#[derive(Subcommand)]
pub enum TokenCommand {
    /// Print a new token
    Create {
        /// Whose token it is. An unknown user is created
        #[arg(long, value_name = "NAME", default_value = OWNER)]
        user: String,
        /// Make the user a viewer, operator or admin of --app, or of every app. For the owner, limit the token to it
        #[arg(long, value_parser = word::<Role>)]
        role: Option<Role>,
        /// The app that --role is for. Without --role, limit the token to it
        #[arg(long)]
        app: Option<String>,
        #[command(flatten)]
        writes: Writes,
    },
    /// Print each token's id, user and policy
    List,
    /// Make a token useless, on every server at once
    Revoke {
        /// Its id, or the token itself
        token: String,
    },
}

#[derive(Subcommand)]
pub enum AppCommand {
    /// Create or update an app from a JSON or YAML file, or from a folder that holds app.yaml
    Install {
        path: PathBuf,
        /// A file of first records by object, in place of the definition's own seed
        #[arg(long, value_name = "FILE")]
        seed: Option<PathBuf>,
        /// An object or field, like lead.value, that the file leaves out and whose data may be deleted
        #[arg(long, value_name = "NAME", value_delimiter = ',')]
        drop_data: Vec<String>,
        /// Only show what would change
        #[arg(long)]
        dry_run: bool,
    },
    /// Print an app's definition as JSON
    Export { app: String },
}

#[derive(Args)]
pub struct Writes {
    /// What becomes of a commit: read refuses it, ask waits for a person, confirm waits if it is risky, auto lets it through
    #[arg(long = "writes", value_name = "POLICY", default_value = "confirm", value_parser = word::<Policy>)]
    pub policy: Policy,
}

fn word<T: std::str::FromStr<Err = docent_model::Error>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: docent_model::Error| error.message.clone())
}

fn agent(id: &str) -> Result<&'static Agent, String> {
    Agent::named(id).map_err(|error| error.message.clone())
}

fn address(text: &str) -> Result<SocketAddr, String> {
    text.replacen("localhost:", "127.0.0.1:", 1)
        .parse()
        .map_err(|_| "expected an IP address and port, like 127.0.0.1:7070".to_owned())
}

fn seconds(text: &str) -> Result<std::time::Duration, String> {
    let seconds = text.parse::<f64>().ok().filter(|seconds| (0.001..=1e8).contains(seconds));
    seconds.map(std::time::Duration::from_secs_f64).ok_or_else(|| "expected a number of seconds above zero".to_owned())
}
