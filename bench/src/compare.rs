//! Docent beside its peers, on the same data, by turns.

use std::time::Duration;

use crate::data::Data;
use crate::docent::Store;
use crate::load::{self, Figures, Probe};
use crate::peers::Peer;
use crate::peers::tables::Tables;
use crate::process::{Server, median_start};
use crate::requests::Requests;
use crate::scenarios::{self, Ask, Scenario};
use crate::{Options, Result};

fn row(cells: impl IntoIterator<Item = String>) {
    println!("| {} |", cells.into_iter().collect::<Vec<_>>().join(" | "));
}

fn heading(cells: &[&[&str]]) {
    println!("\n| {} |\n|{}", cells.concat().join(" | "), "---|".repeat(cells.concat().len()));
}

/// The median round of each target. One with no probes has none.
fn measure(options: &Options, targets: &[(&Server, Vec<Probe>)]) -> Result<Vec<Option<Figures>>> {
    let mut rounds: Vec<Vec<Figures>> = targets.iter().map(|_| Vec::new()).collect();
    for _ in 0..options.rounds {
        for ((server, probes), rounds) in targets.iter().zip(&mut rounds).filter(|((_, probes), _)| !probes.is_empty())
        {
            rounds.push(load::run(server, probes, options.connections, options.time())?);
        }
    }
    let median = |mut rounds: Vec<Figures>| {
        rounds.sort_by(|a, b| a.rate.total_cmp(&b.rate));
        let middle = rounds.len() / 2;
        rounds.into_iter().nth(middle)
    };
    Ok(rounds.into_iter().map(median).collect())
}

/// How many times better than the best peer: in rate, in p99 and in CPU.
fn ratios(own: &Figures, peers: &[Option<Figures>]) -> Option<String> {
    let least = |of: &dyn Fn(&Figures) -> f64| peers.iter().flatten().map(|peer| of(peer) / of(own)).reduce(f64::min);
    let (rate, p99) = (least(&|figures| 1.0 / figures.rate)?, least(&|figures| figures.p99.as_secs_f64())?);
    Some(format!("**{rate:.1}x** ({p99:.1}, {:.1})", least(&|figures| figures.cpu.as_secs_f64())?))
}

pub fn run(options: &Options, data: &Data, store: &Store, peers: &[Box<dyn Peer>], alone: &Tables) -> Result<()> {
    let requests = Requests { schema: data.schema, token: store.token("operator")? };
    let first = requests.mcp(&(Ask::Get(1), Some(data.orders[0].mark())));
    let mut starts = vec![median_start(|| store.serve(&first))?];
    let mut servers = vec![store.serve(&first)?];
    for peer in peers {
        starts.push(median_start(|| peer.serve())?);
        servers.push(peer.serve()?);
    }
    std::thread::sleep(Duration::from_secs(1));
    let memory =
        |key| servers.iter().map(|server| Ok(format!("{:.0}", server.memory(key)?))).collect::<Result<Vec<_>>>();
    let (idle, names): (_, Vec<&str>) = (memory("VmRSS")?, peers.iter().map(|peer| peer.name()).collect());

    heading(&[&["", "Docent MCP", "Docent REST"], &names, &["SQL alone", "MCP ratio", "REST ratio"]]);
    let is_wanted = |scenario: &Scenario| scenario.name.contains(&options.operation);
    for Scenario { name, questions } in scenarios::all(data).into_iter().filter(is_wanted) {
        let own = [Requests::mcp, Requests::rest]
            .map(|probe| questions.iter().map(|question| probe(&requests, question)).collect());
        let others = peers.iter().map(|peer| questions.iter().filter_map(|question| peer.probe(question)).collect());
        let targets: Vec<_> = [&servers[0]].into_iter().chain(&servers).zip(own.into_iter().chain(others)).collect();
        let figures = measure(options, &targets)?;
        let limit = alone.rate_alone(&questions, options.time()).transpose()?.map(|rate| format!("{rate:.0}"));
        let ratios = figures[..2].iter().map(|own| ratios(own.as_ref()?, &figures[2..]));
        let cells = figures.iter().map(|figures| figures.as_ref().map(Figures::to_string)).chain([limit]).chain(ratios);
        row([name.to_owned()].into_iter().chain(cells.map(|cell| cell.unwrap_or("–".to_owned()))));
    }

    heading(&[&["", "Docent"], &names]);
    let starts = starts.iter().map(|start| format!("{:.0}", start.as_secs_f64() * 1e3)).collect();
    for (name, cells) in
        [("Start to first answer, ms", starts), ("Idle memory, MiB", idle), ("Peak memory, MiB", memory("VmHWM")?)]
    {
        row([name.to_owned()].into_iter().chain(cells));
    }
    let empty =
        load::run(&servers[0], &[Probe::http("GET", "/livez", "", None, "ok")], options.connections, options.time())?;
    println!("\nAn empty handler in Docent's server gives {empty}.");
    drop(servers);
    store.time_commands(data)
}

/// A get and a page that give the same answer under each of the first schema's roles.
pub fn rules(options: &Options, data: &Data, store: &Store) -> Result<()> {
    let server = store.serve(&Probe::http("GET", "/healthz", "", None, "ok"))?;
    let is_in_reach = |ask: &Ask| match ask {
        Ask::Get(number) => data.orders[number - 1].status != "cancelled",
        other => !matches!(other, Ask::Page("cancelled")),
    };
    heading(&[&["Calls per second over MCP", "No rules", "Rules on its fields", "Rules through a relation"]]);
    for Scenario { name, questions } in scenarios::all(data).into_iter().take(2) {
        let under = |role| -> Result<(&Server, Vec<Probe>)> {
            let requests = Requests { schema: data.schema, token: store.token(role)? };
            let probes = questions.iter().filter(|(ask, _)| is_in_reach(ask)).map(|(ask, expected)| {
                let (tool, mut arguments) = requests.call(ask);
                let customer = if tool == "get_record" { "customer" } else { "customer.name" };
                arguments["fields"] = format!("id,{customer},status,total,created").into();
                Probe::mcp(&requests.token, tool, &arguments, expected.clone().unwrap_or_default())
            });
            Ok((&server, probes.collect()))
        };
        let figures = measure(options, &[under("operator")?, under("by_field")?, under("by_relation")?])?;
        let rates: Vec<f64> = figures.iter().flatten().map(|figures| figures.rate).collect();
        let cell = |rate: &f64| format!("{rate:.0} ({:+.0}%)", (rate / rates[0] - 1.0) * 100.0);
        row([name.to_owned(), format!("{:.0}", rates[0])].into_iter().chain(rates[1..].iter().map(cell)));
    }
    Ok(())
}
