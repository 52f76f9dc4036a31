//! Times Docent beside MCP Toolbox on the same data, in one run, and prints Markdown tables.

mod building;
mod console;
mod data;
mod docent;
mod erp;
mod load;
mod own_data;
mod peer;
mod process;
mod scenarios;

use std::path::PathBuf;
use std::time::Duration;

use clap::Parser;
use load::{Figures, Probe};
use process::Server;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
struct Options {
    #[arg(long)]
    docent: PathBuf,
    #[arg(long)]
    toolbox: PathBuf,
    #[arg(long, default_value_t = 100_000)]
    orders: usize,
    /// How many records the app has that is reshaped and copied
    #[arg(long, default_value_t = 1_000_000)]
    records: usize,
    /// A throwaway PostgreSQL to use in place of SQLite
    #[arg(long, value_name = "URL")]
    postgres: Option<String>,
    /// How long each round of each measurement lasts
    #[arg(long, default_value_t = 2.0)]
    seconds: f64,
    /// The servers take turns, and the median round counts
    #[arg(long, default_value_t = 3)]
    rounds: usize,
    #[arg(long, default_value_t = 16)]
    connections: usize,
    /// Run only the operations whose names contain this, or only "Rules", "Building", "Import", "Console" or "ERP"
    #[arg(long, default_value = "")]
    only: String,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let folder = tempfile::tempdir_in("target")?;
    let database = |name: &str| -> Result<String> {
        let Some(server) = &options.postgres else { return Ok(String::new()) };
        postgres::Client::connect(server, postgres::NoTls)?.batch_execute(&format!("CREATE DATABASE {name}"))?;
        Ok(format!("{}/{name}", server.rsplit_once('/').ok_or("no database in the URL")?.0))
    };
    let new_store = |name: &str| {
        Ok(docent::Store {
            program: options.docent.clone(),
            folder: folder.path().join(name),
            database_url: database(name)?,
        })
    };
    if !matches!(options.only.as_str(), "Building" | "Import" | "Console" | "ERP") {
        let data = data::Data::generate(options.orders);
        compare(
            &options,
            &data,
            &new_store("docent")?,
            &peer::Toolbox::fill(&options.toolbox, folder.path(), &database("toolbox")?, &data)?,
        )?;
    }
    if "Building".contains(&options.only) {
        building::run(new_store, options.records)?;
    }
    if "Console".contains(&options.only) {
        console::run(&new_store("console")?, options.records)?;
    }
    if "ERP".contains(&options.only) {
        match std::env::var("DOCENT_TEST_DATA") {
            Ok(data) => erp::run(&new_store("erp")?, &data, Duration::from_secs_f64(options.seconds))?,
            Err(_) => println!("\nThe ERP is left out, since DOCENT_TEST_DATA is not set."),
        }
    }
    if "Import".contains(&options.only) { own_data::run(new_store, options.records) } else { Ok(()) }
}

fn compare(options: &Options, data: &data::Data, store: &docent::Store, toolbox: &peer::Toolbox) -> Result<()> {
    store.fill(&include_str!("../app.yaml").into(), docent::records(data))?;
    let token = store.token("operator")?;
    let first =
        Probe::mcp(&token, "get_record", &serde_json::json!({"object": "order", "id": docent::order_id(1)}), "created");
    let (docent_start, toolbox_start) =
        (process::median_start(|| store.serve(&first))?, process::median_start(|| toolbox.serve())?);
    let (docent, peer) = (store.serve(&first)?, toolbox.serve()?);
    std::thread::sleep(Duration::from_secs(1));
    let idle = [docent.memory("VmRSS")?, peer.memory("VmRSS")?];

    println!(
        "{} orders, {} connections, median of {} rounds of {} s.\n",
        options.orders, options.connections, options.rounds, options.seconds
    );
    if "Rules".contains(&options.only) {
        compare_rules(options, data, store, &docent)?;
    }
    println!(
        "| Calls per second (p50 / p99 ms, CPU µs) | Docent MCP | Docent REST | Toolbox MCP | MCP ratio | REST ratio |"
    );
    println!("|---|---|---|---|---|---|");
    for scenario in scenarios::all(data, &token).into_iter().filter(|scenario| scenario.name.contains(&options.only)) {
        let [mcp, rest, other] =
            measure(options, [(&docent, &scenario.mcp), (&docent, &scenario.rest), (&peer, &scenario.peer)])?;
        let cell = |figures: &Option<Figures>| figures.as_ref().map_or("–".to_owned(), Figures::to_string);
        let ratio = |own: &Option<Figures>| {
            own.as_ref().zip(other.as_ref()).map_or("–".to_owned(), |(a, b)| format!("{:.1}x", a.rate / b.rate))
        };
        println!(
            "| {} | {} | {} | {} | {} | {} |",
            scenario.name,
            cell(&mcp),
            cell(&rest),
            cell(&other),
            ratio(&mcp),
            ratio(&rest)
        );
    }

    println!("\n| | Docent | Toolbox |\n|---|---|---|");
    println!(
        "| Start to first answer, ms | {:.1} | {:.1} |",
        docent_start.as_secs_f64() * 1e3,
        toolbox_start.as_secs_f64() * 1e3
    );
    println!("| Idle memory, MiB | {:.1} | {:.1} |", idle[0], idle[1]);
    println!("| Peak memory, MiB | {:.1} | {:.1} |", docent.memory("VmHWM")?, peer.memory("VmHWM")?);
    drop(docent);
    store.time_commands(data)
}

fn compare_rules(options: &Options, data: &data::Data, store: &docent::Store, server: &Server) -> Result<()> {
    let under = |role| store.token(role).map(|token| scenarios::within_rules(data, &token));
    let (free, by_field, by_relation) = (under("operator")?, under("by_field")?, under("by_relation")?);
    println!(
        "| Calls per second over MCP | No rules | Rules on its fields | Rules through a relation |\n|---|---|---|---|"
    );
    for (index, scenario) in free.iter().enumerate() {
        let rates = measure(options, [&free, &by_field, &by_relation].map(|role| (server, &role[index].mcp)))?;
        let [free, by_field, by_relation] = rates.map(|figures| figures.map_or(0.0, |figures| figures.rate));
        let cell = |rate: f64| format!("{rate:.0} ({:+.0}%)", (rate / free - 1.0) * 100.0);
        println!("| {} | {free:.0} | {} | {} |", scenario.name, cell(by_field), cell(by_relation));
    }
    println!();
    Ok(())
}

/// The median round of each target that has any probes.
fn measure<const N: usize>(options: &Options, targets: [(&Server, &Vec<Probe>); N]) -> Result<[Option<Figures>; N]> {
    let mut rounds: [Vec<Figures>; N] = std::array::from_fn(|_| Vec::new());
    for _ in 0..options.rounds {
        for ((server, probes), rounds) in targets.iter().zip(&mut rounds).filter(|((_, probes), _)| !probes.is_empty())
        {
            rounds.push(load::run(server, probes, options.connections, Duration::from_secs_f64(options.seconds))?);
        }
    }
    Ok(rounds.map(|mut rounds| {
        rounds.sort_by(|a, b| a.rate.total_cmp(&b.rate));
        let middle = rounds.len() / 2;
        rounds.into_iter().nth(middle)
    }))
}
