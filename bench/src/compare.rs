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

/// Each target's rounds, which take turns. One with no probes has none.
fn measure(options: &Options, targets: &[(&Server, Vec<Probe>)]) -> Result<Vec<Vec<Figures>>> {
    let mut rounds: Vec<Vec<Figures>> = targets.iter().map(|_| Vec::new()).collect();
    for _ in 0..options.rounds {
        for ((server, probes), rounds) in targets.iter().zip(&mut rounds).filter(|((_, probes), _)| !probes.is_empty())
        {
            rounds.push(load::run(server, probes, options.connections, options.time())?);
        }
    }
    Ok(rounds)
}

fn middle<T>(mut rounds: Vec<T>, by: impl Fn(&T) -> f64) -> Option<T> {
    rounds.sort_by(|a, b| by(a).total_cmp(&by(b)));
    let middle = rounds.len() / 2;
    rounds.into_iter().nth(middle)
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
        let figures: Vec<_> =
            measure(options, &targets)?.into_iter().map(|rounds| middle(rounds, |own| own.rate)).collect();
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
    let server = store.start()?;
    let is_in_reach = |ask: &Ask| match ask {
        Ask::Get(number) => data.orders[number - 1].status != "cancelled",
        other => !matches!(other, Ask::Page("cancelled")),
    };
    heading(&[&["Over MCP", "Calls per second with no rules", "Cost of rules on its fields", "Through a relation"]]);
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
        let rounds = measure(options, &[under("operator")?, under("by_field")?, under("by_relation")?])?;
        let median = |numbers: Vec<f64>| middle(numbers, |number| *number).unwrap_or_default();
        // The machine's speed drifts by more than a rule costs, so each round is compared with its own neighbour.
        let cost = |ruled: &Vec<Figures>| {
            median(ruled.iter().zip(&rounds[0]).map(|(own, free)| 1.0 - own.rate / free.rate).collect())
        };
        let free = format!("{:.0}", median(rounds[0].iter().map(|free| free.rate).collect()));
        row([name.to_owned(), free]
            .into_iter()
            .chain(rounds[1..].iter().map(|ruled| format!("{:.0}%", cost(ruled) * 100.0))));
    }
    Ok(())
}
