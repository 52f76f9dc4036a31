//! The arguments of `docent attach`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use url::Url;

#[derive(Subcommand)]
pub enum AttachCommand {
    /// Attach a SQLite file. For a name that is attached already, this replaces its file and options
    Sqlite {
        name: String,
        file: PathBuf,
        #[command(flatten)]
        options: AttachOptions,
    },
    /// Attach a PostgreSQL database. For a name that is attached already, this replaces its URL and options
    Postgres {
        name: String,
        /// postgres://USER:PASSWORD@HOST/DATABASE, which is stored encrypted; or env:VARIABLE, of which only the name is
        url: String,
        /// Only this schema [default: all]
        #[arg(long, value_name = "NAME", value_delimiter = ',')]
        schema: Vec<String>,
        #[command(flatten)]
        options: AttachOptions,
    },
    /// Attach an iDempiere, through its REST plugin, its database's dictionary, or both
    Idempiere {
        name: String,
        /// The server, like https://erp.example.com
        #[arg(long, required_unless_present = "dictionary_url")]
        url: Option<Url>,
        /// Its PostgreSQL database, of which only the dictionary is read; or env:VARIABLE
        #[arg(long, value_name = "URL")]
        dictionary_url: Option<String>,
        #[command(flatten)]
        erp: ErpOptions,
    },
    /// Attach a Moqui
    Moqui {
        name: String,
        /// The server, like https://erp.example.com
        #[arg(long)]
        url: Url,
        /// A folder with its components' source, from which actions get their parameters' types
        #[arg(long, value_name = "DIR")]
        components: Option<PathBuf>,
        #[command(flatten)]
        erp: ErpOptions,
    },
    /// Let a user of Docent work in an ERP under an account of their own
    Link {
        name: String,
        /// The user of Docent
        #[arg(long = "for", value_name = "USER")]
        holder: String,
        #[command(flatten)]
        login: Login,
    },
    /// Take a user's own account away again
    Unlink {
        name: String,
        #[arg(long = "for", value_name = "USER")]
        holder: String,
    },
    /// Print each attached app and whether its system is up
    List,
    /// Bring an app into line with its system, keeping what admins have laid over it
    Refresh {
        name: String,
        /// A table or column that has a new name, like invoices=bills or users.email=email_address
        #[arg(long, value_name = "OLD=NEW", value_parser = pair)]
        renamed: Vec<(String, String)>,
        /// A hidden or guarded table or column that has gone, and not been renamed
        #[arg(long, value_name = "NAME")]
        dropped: Vec<String>,
        /// Only show what would change
        #[arg(long)]
        dry_run: bool,
    },
    /// The same as `docent detach`
    Detach { name: String },
}

#[derive(Args)]
pub struct AttachOptions {
    /// Let records be written. Without it, the connection itself is read-only
    #[arg(long)]
    pub writable: bool,
    /// Only show what would change
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Args)]
pub struct ErpOptions {
    #[command(flatten)]
    pub login: Login,
    /// Use this account only to learn the ERP's structure, and refuse users who have none linked
    #[arg(long)]
    pub linked_only: bool,
    #[command(flatten)]
    pub options: AttachOptions,
}

#[derive(Args)]
#[command(next_help_heading = "The ERP's account")]
pub struct Login {
    #[arg(long, value_name = "NAME")]
    pub user: Option<String>,
    /// It is stored encrypted; of env:VARIABLE, only the name is [default: asked for]
    #[arg(long, env = "DOCENT_ERP_PASSWORD", hide_env_values = true)]
    pub password: Option<String>,
    /// In place of both: iDempiere's static token or Moqui's API key; or env:VARIABLE
    #[arg(long, conflicts_with = "user")]
    pub token: Option<String>,
    /// iDempiere's tenant, by id or name [default: the only one]
    #[arg(long, alias = "client")]
    pub tenant: Option<String>,
    /// iDempiere's role, by id or name [default: the only one]
    #[arg(long)]
    pub role: Option<String>,
    /// iDempiere's organization, by id or name [default: the only one]
    #[arg(long, alias = "org")]
    pub organization: Option<String>,
    /// iDempiere's warehouse, by id or name
    #[arg(long)]
    pub warehouse: Option<String>,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(old, new)| (old.to_owned(), new.to_owned())).ok_or("expected OLD=NEW")
}
