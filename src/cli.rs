//! The command line's grammar.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use docent_engine::Head;
use docent_engine::access::{Limits, Policy};
use docent_engine::catalog::Agent;
use url::Url;

use crate::assistant::{AskOptions, ModelOptions};
use crate::attach::AttachCommand;
use crate::eval::EvalOptions;
use crate::logs::LogOptions;
use crate::spreadsheets::{ExportOptions, ImportOptions};
use crate::webhooks::WebhookCommand;

/// Lets any language model operate a business safely, over MCP and REST.
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub store: StoreOptions,
    #[command(flatten)]
    pub model: ModelOptions,
    #[command(flatten)]
    pub logs: LogOptions,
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
    pub preview_seconds: Duration,
    /// How long one read may run
    #[arg(long, global = true, env = "DOCENT_QUERY_SECONDS", value_name = "N", default_value = "10", value_parser = seconds)]
    pub query_seconds: Duration,
    /// How long a change to an app keeps the data that it drops, and so can be undone
    #[arg(long, global = true, env = "DOCENT_UNDO_TIME", value_name = "TIME", default_value = "30d", value_parser = time)]
    pub undo_time: Duration,
    /// How long reads, previews and refusals stay in the log
    #[arg(long, global = true, env = "DOCENT_LOG_TIME", value_name = "TIME", default_value = "30d", value_parser = time)]
    pub log_time: Duration,
    /// How long an OAuth access token works before its client must refresh it
    #[arg(long, global = true, env = "DOCENT_ACCESS_TIME", value_name = "TIME", default_value = "1h", value_parser = time)]
    pub access_time: Duration,
}

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    OnStore(Box<StoreCommand>),
    /// Try the model that is set on known tasks, and print its score
    Eval(EvalOptions),
    /// Print a shell's script for completing these commands
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
pub enum StoreCommand {
    /// Serve MCP, REST and the pages for people over HTTP
    Serve {
        /// Install the demo shop if it is absent
        #[arg(long)]
        demo: bool,
        #[command(flatten)]
        site: SiteOptions,
    },
    /// Serve MCP over stdio, as the owner
    Mcp {
        /// Install the demo shop if it is absent
        #[arg(long)]
        demo: bool,
        /// Which tools to list: operator, navigator, moqui, idempiere or fastapp-generic-app-operator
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
    /// Have the built-in agent do something, as the owner
    Ask(AskOptions),
    /// Embed the screens of every app now, rather than in the background
    Index,
    /// Bearer tokens
    #[command(subcommand)]
    Token(TokenCommand),
    /// Users and invitations
    #[command(subcommand)]
    User(UserCommand),
    /// Print a link that signs you in to the running server, once
    Login {
        /// Whom it signs in [default: the owner]
        #[arg(long, value_name = "NAME")]
        user: Option<String>,
    },
    /// App definitions
    #[command(subcommand)]
    App(AppCommand),
    /// Import CSV, TSV, xlsx, xls or JSON files, as one change
    Import(Box<ImportOptions>),
    /// Write an object's records to a CSV or xlsx file
    Export(ExportOptions),
    /// Make an app of an existing database or ERP
    #[command(subcommand)]
    Attach(AttachCommand),
    /// Remove an attached app. Its system stays as it is
    Detach { name: String },
    /// Check the store, the audit trail and every attached system. It changes nothing
    Doctor {
        /// Check only this app's system
        app: Option<String>,
    },
    /// Commit a change that waits for a person or, with none named, list them
    Approve {
        change: Option<String>,
        /// For the change's proposer to read
        #[arg(long, default_value = "", hide_default_value = true)]
        comment: String,
    },
    /// Turn down a change that waits for a person
    Reject {
        change: String,
        /// For the change's proposer to read
        #[arg(long, default_value = "", hide_default_value = true)]
        comment: String,
    },
    /// Addresses that are told of an app's events
    #[command(subcommand)]
    Webhook(WebhookCommand),
    /// The audit trail
    #[command(subcommand)]
    Audit(AuditCommand),
    /// Write the whole store to a new file, even while it is served
    Backup { file: PathBuf },
    /// Fill an empty store, of either kind, from a backup
    Restore { file: PathBuf },
}

#[derive(Args)]
pub struct SiteOptions {
    #[arg(long, env = "DOCENT_LISTEN", value_name = "ADDRESS", default_value = "127.0.0.1:7070", value_parser = address)]
    pub listen: SocketAddr,
    /// Where a TLS proxy serves it, like https://docent.example.com. Links and OAuth use this
    #[arg(long, env = "DOCENT_PUBLIC_URL", value_name = "URL", value_parser = origin)]
    pub public_url: Option<Url>,
    /// Another name, beside localhost and the public URL's, by which clients reach the server
    #[arg(long, env = "DOCENT_ALLOW_HOST", value_name = "NAME", value_delimiter = ',')]
    pub allow_host: Vec<String>,
    /// A host at a private address from which an OAuth client's description may be fetched
    #[arg(long, env = "DOCENT_ALLOW_CLIENT_HOST", value_name = "NAME", value_delimiter = ',')]
    pub allow_client_host: Vec<String>,
    /// The OpenID Connect provider for single sign-on
    #[arg(long, env = "DOCENT_OIDC_ISSUER", value_name = "URL", requires = "oidc_client_id", value_parser = issuer)]
    pub oidc_issuer: Option<String>,
    /// Docent's id at that provider. Its secret is read from DOCENT_OIDC_CLIENT_SECRET
    #[arg(long, env = "DOCENT_OIDC_CLIENT_ID", value_name = "ID", requires = "oidc_issuer")]
    pub oidc_client_id: Option<String>,
}

#[derive(Subcommand)]
pub enum AuditCommand {
    /// Check that no entry has been edited, removed or reordered, and print the head of the chain
    Verify {
        /// A head that an earlier check printed. With it, a trail that was cut short or rewritten is found too
        #[arg(long, value_parser = word::<Head>)]
        head: Option<Head>,
    },
}

#[derive(Subcommand)]
pub enum UserCommand {
    /// Add or change a user
    #[command(visible_alias = "add")]
    Set(UserOptions),
    /// The same, and print a link at which they set their password. It works once, for 7 days
    Invite(UserOptions),
    /// Print each user and their roles
    List,
    /// Remove a user, with their roles, tokens and sessions
    Remove { name: String },
}

#[derive(Args)]
pub struct UserOptions {
    pub name: String,
    /// The address by which single sign-on finds them, where that is not their name
    #[arg(long)]
    pub email: Option<String>,
    /// Their role in --app, or in every app
    #[arg(long)]
    pub role: Option<String>,
    #[arg(long)]
    pub app: Option<String>,
    /// Make them an owner, or with --owner=false no longer one
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub owner: Option<bool>,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitOptions {
    /// Calls a minute, or 0 for no limit [default: 6000, and none for an owner]
    #[arg(long, value_name = "N")]
    pub rate: Option<u32>,
    /// Records in one page [default: 1000]
    #[arg(long, value_name = "N", value_parser = up_to(Limits::MOST_ROWS))]
    pub rows: Option<u32>,
    /// Operations in one batch [default: 1000]
    #[arg(long, value_name = "N", value_parser = up_to(Limits::MOST_OPERATIONS))]
    pub batch: Option<u32>,
    /// Milliseconds for one script [default: 2000]
    #[arg(long, value_name = "N", value_parser = up_to(Limits::MOST_SCRIPT_MILLIS))]
    pub script_millis: Option<u32>,
}

/// `None` is for ever.
#[derive(Clone)]
pub struct Lifetime(pub Option<Duration>);

#[derive(Subcommand)]
pub enum TokenCommand {
    /// Print a new token
    Create {
        /// Whose token it is. An unknown user is created [default: the owner]
        #[arg(long, value_name = "NAME")]
        user: Option<String>,
        /// Give the user this role in --app, or in every app. For an owner, limit the token to it
        #[arg(long)]
        role: Option<String>,
        /// The app that --role is for. Without --role, limit the token to it
        #[arg(long)]
        app: Option<String>,
        #[command(flatten)]
        writes: Writes,
        /// What it is for, as lists and approval pages will show it
        #[arg(long, default_value = "", hide_default_value = true)]
        label: String,
        /// How long it works, like 12h or 30d, or never
        #[arg(long, value_name = "TIME", default_value = "90d", value_parser = lifetime)]
        expires: Lifetime,
        #[command(flatten)]
        limits: LimitOptions,
    },
    /// Print each token's id, user, policy and limits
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

pub fn word<T: std::str::FromStr<Err = docent_model::Error>>(text: &str) -> Result<T, String> {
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

fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse::<f64>().ok().filter(|seconds| (0.001..=1e8).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or_else(|| "expected a number of seconds above zero".to_owned())
}

pub fn time(text: &str) -> Result<Duration, String> {
    docent_model::read_duration(text).ok_or_else(|| "expected a time like 90s, 12h or 30d".to_owned())
}

fn lifetime(text: &str) -> Result<Lifetime, String> {
    (text != "never").then(|| time(text)).transpose().map(Lifetime)
}

pub fn up_to(most: u32) -> clap::builder::RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(1..=i64::from(most))
}

fn origin(text: &str) -> Result<Url, String> {
    let is_origin = |url: &Url| {
        matches!(url.scheme(), "http" | "https") && url.as_str() == format!("{}/", url.origin().ascii_serialization())
    };
    text.parse()
        .ok()
        .filter(is_origin)
        .ok_or_else(|| "expected a URL with no path, like https://docent.example.com".to_owned())
}

pub fn is_loopback(url: &Url) -> bool {
    url.host_str().is_some_and(docent_server::is_loopback)
}

/// Whether what is sent there is kept from the network.
pub fn is_secure(url: &Url) -> bool {
    url.scheme() == "https" || url.scheme() == "http" && is_loopback(url)
}

fn issuer(text: &str) -> Result<String, String> {
    text.parse()
        .is_ok_and(|url| is_secure(&url))
        .then(|| text.to_owned())
        .ok_or_else(|| "expected an HTTPS URL".to_owned())
}
