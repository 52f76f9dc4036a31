//! Many connections of mixed work for a long time, with a look at memory and the write-ahead log as it goes.

use std::time::Duration;

use crate::Result;
use crate::data::Data;
use crate::docent::Store;
use crate::load::{self, Probe};
use crate::requests::Requests;
use crate::scenarios::{self, MIXED};

const CONNECTIONS: usize = 1000;
const LOOKS: u32 = 10;

pub fn run(data: &Data, store: &Store, time: Duration) -> Result<()> {
    let requests = Requests { schema: data.schema, token: store.token("operator")? };
    let questions =
        scenarios::all(data).into_iter().filter(|scenario| scenario.name == MIXED).flat_map(|mixed| mixed.questions);
    let probes: Vec<Probe> =
        questions.flat_map(|question| [requests.mcp(&question), requests.rest(&question)]).collect();
    let server = store.serve(&probes[0])?;
    let size = |name: &str| store.folder.join(name).metadata().map_or(0, |file| file.len() >> 20);
    println!("\n| Minute | Memory, MiB | Write-ahead log, MiB | Store, MiB |\n|---|---|---|---|");
    let figures = std::thread::scope(|scope| {
        let load = scope.spawn(|| load::run(&server, &probes, CONNECTIONS, time).map_err(|error| error.to_string()));
        for look in (1..=LOOKS).take_while(|_| !load.is_finished()) {
            std::thread::sleep(time / LOOKS);
            let (minute, memory) =
                ((time / LOOKS * look).as_secs_f64() / 60.0, server.memory("VmRSS").unwrap_or_default());
            println!("| {minute:.0} | {memory:.0} | {} | {} |", size("docent.db-wal"), size("docent.db"));
        }
        load.join().map_err(|_| "the load has panicked")?
    })?;
    println!("\n{CONNECTIONS} connections gave {figures}, with no wrong answer.");
    store.output(&["audit", "verify"]).map(|verdict| println!("{verdict}"))
}
