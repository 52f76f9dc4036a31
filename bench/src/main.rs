//! Times Docent beside its peers on the same data, in one run, and prints Markdown tables.

mod compare;
mod console;
mod data;
mod docent;
mod erp;
mod growth;
mod load;
mod own_data;
mod peers;
mod process;
mod requests;
mod scenarios;
mod soak;
mod tokens;

use std::path::PathBuf;
use std::time::Duration;

use clap::{Parser, ValueEnum};
use data::Data;
use peers::tables::Tables;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
struct Options {
    /// What to measure, in this order
    #[arg(default_value = "peers")]
    parts: Vec<Part>,
    #[arg(long)]
    docent: PathBuf,
    /// The folder of the peers' programs
    #[arg(long)]
    peers: PathBuf,
    /// A throwaway PostgreSQL to use in place of SQLite
    #[arg(long, value_name = "URL")]
    postgres: Option<String>,
    #[arg(long, default_value_t = 100_000)]
    orders: usize,
    /// Use the second schema, of tickets
    #[arg(long)]
    tickets: bool,
    /// Compare only the operations whose names contain this
    #[arg(long, default_value = "", hide_default_value = true)]
    operation: String,
    /// How long each round of each measurement lasts
    #[arg(long, default_value_t = 1.0)]
    seconds: f64,
    /// The servers take turns, and the median round counts
    #[arg(long, default_value_t = 3)]
    rounds: usize,
    #[arg(long, default_value_t = 16)]
    connections: usize,
    /// How many records there are for growth, import and the console
    #[arg(long, default_value_t = 1_000_000)]
    records: usize,
    /// How long the soak lasts
    #[arg(long, default_value_t = 20.0)]
    minutes: f64,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// Each operation, beside the peers
    Peers,
    /// What row and field rules cost
    Rules,
    /// Changes, screens, migrations, backup and the rest, on a small and a large app
    Growth,
    /// Import, export, totals and attaching. It needs the sqlite3 shell and GNU time
    Import,
    Console,
    /// Docent's own time on a read from an ERP. It needs DOCENT_TEST_DATA
    Erp,
    /// What tasks cost a model. It needs DOCENT_TEST_DATA
    Tokens,
    /// A thousand connections of mixed work
    Soak,
}

impl Options {
    fn time(&self) -> Duration {
        Duration::from_secs_f64(self.seconds)
    }

    /// Gives the URL of a new database, or nothing where SQLite is used.
    fn database(&self, name: &str, template: &str) -> Result<String> {
        let Some(server) = &self.postgres else { return Ok(String::new()) };
        let create = format!("CREATE DATABASE {name} TEMPLATE {template}");
        postgres::Client::connect(server, postgres::NoTls)?.batch_execute(&create)?;
        Ok(format!("{}/{name}", server.rsplit_once('/').ok_or("no database in the URL")?.0))
    }
}

fn main() -> Result<()> {
    let options = Options::parse();
    let temporary = tempfile::tempdir_in("target")?;
    let folder = std::path::absolute(temporary.path())?;
    let new_store = |name: &str| {
        let database_url = options.database(name, "template1")?;
        Ok(docent::Store { program: options.docent.clone(), folder: folder.join(name), database_url })
    };
    let filled = |name: &str| -> Result<_> {
        let data = Data::generate(if options.tickets { &data::TICKETS } else { &data::ORDERS }, options.orders);
        let store = new_store(name)?;
        store.fill(&data.schema.definition.into(), docent::records(&data)).map(|()| (data, store))
    };
    let test_data = || std::env::var("DOCENT_TEST_DATA").map_err(|_| "This part needs DOCENT_TEST_DATA.");
    for part in &options.parts {
        match part {
            Part::Peers => {
                let (data, store) = filled("docent")?;
                let tables = |name: &str, template: &str| -> Result<Tables> {
                    let (file, database_url) =
                        (folder.join(name).with_extension("db"), options.database(name, template)?);
                    Ok(Tables { schema: data.schema, file, database_url })
                };
                let first = tables("plain", "template1")?;
                first.fill(&data)?;
                let copy = |name: &str| {
                    let copy = tables(name, "plain")?;
                    options.postgres.is_none().then(|| std::fs::copy(&first.file, &copy.file)).transpose()?;
                    Ok(copy)
                };
                compare::run(&options, &data, &store, &peers::fill(&options.peers, copy, &data)?, &first)?;
            }
            Part::Rules => filled("rules").and_then(|(data, store)| compare::rules(&options, &data, &store))?,
            Part::Growth => growth::run(new_store, options.records)?,
            Part::Import => own_data::run(new_store, options.records)?,
            Part::Console => console::run(&new_store("console")?, options.records)?,
            Part::Erp => erp::run(&new_store("erp")?, &test_data()?, options.time())?,
            Part::Tokens => tokens::run(&options.peers, new_store, &test_data()?)?,
            Part::Soak => {
                let (data, store) = filled("soak")?;
                soak::run(&data, &store, Duration::from_secs_f64(options.minutes * 60.0))?;
            }
        }
    }
    Ok(())
}
