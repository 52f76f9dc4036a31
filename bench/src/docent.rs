//! Docent as it is shipped: a token with the default policy, the call log on, and every commit synced.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::{Value as Json, json};

use crate::Result;
use crate::data::{Data, money};
use crate::load::{self, Probe};
use crate::process::{Server, median};

pub struct Store {
    program: PathBuf,
    folder: PathBuf,
    pub token: String,
}

pub fn order_id(number: usize) -> String {
    format!("O{number:07}")
}

pub fn customer_id(number: usize) -> String {
    format!("C{number:05}")
}

impl Store {
    pub fn fill(program: &Path, folder: &Path, data: &Data) -> Result<Self> {
        let mut store = Self { program: program.to_owned(), folder: folder.join("docent"), token: String::new() };
        store.output(&["app", "install", concat!(env!("CARGO_MANIFEST_DIR"), "/app.yaml")])?;
        store.token = store.output(&["token", "create", "--user", "bench", "--role", "operator"])?;
        let loader = store.output(&["token", "create", "--writes", "auto"])?;
        let server =
            Server::start(|address| store.serve_command(address), &Probe::http("GET", "/healthz", "", None, "ok"))?;

        let customers = data
            .customers
            .iter()
            .zip(1..)
            .map(|(name, number)| ("customer", json!({"name": name, "email": format!("c{number}@example.com")})));
        let products =
            data.products.iter().map(|(name, cents)| ("product", json!({"name": name, "price": money(*cents)})));
        let orders = data.orders.iter().map(|order| {
            let (customer, created) = (customer_id(order.customer), order.created.to_string());
            ("order", json!({"customer": customer, "status": order.status, "total": money(order.cents), "created": created, "note": order.note}))
        });
        let mut operations = customers
            .chain(products)
            .chain(orders)
            .map(|(object, data)| json!({"op": "create", "object": object, "data": data}))
            .peekable();
        let started = Instant::now();
        while operations.peek().is_some() {
            let batch: Vec<Json> = operations.by_ref().take(1000).collect();
            let arguments = json!({"app": "bench", "operations": batch, "dryRun": false});
            load::once(server.address, &Probe::mcp(&loader, "apply_batch", &arguments, "Saved"))?;
        }
        let records = data.customers.len() + data.products.len() + data.orders.len();
        println!(
            "Docent took {records} records in batches of 1,000 at {:.0} a second.\n",
            records as f64 / started.elapsed().as_secs_f64()
        );
        Ok(store)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.args(arguments).arg("--data").arg(&self.folder);
        command
    }

    fn output(&self, arguments: &[&str]) -> Result<String> {
        let output = self.command(arguments).output()?;
        if !output.status.success() {
            return Err(format!(
                "docent {arguments:?}: {}",
                String::from_utf8_lossy(&[output.stdout, output.stderr].concat())
            )
            .into());
        }
        Ok(String::from_utf8(output.stdout)?.trim().to_owned())
    }

    fn serve_command(&self, address: std::net::SocketAddr) -> Command {
        self.command(&["serve", "--listen", &address.to_string()])
    }

    pub fn serve(&self) -> Result<Server> {
        let first = json!({"app": "bench", "object": "order", "id": order_id(1)});
        Server::start(|address| self.serve_command(address), &Probe::mcp(&self.token, "get_record", &first, "created"))
    }

    /// One call at a time, through the interfaces that have no HTTP.
    pub fn time_commands(&self, data: &Data) -> Result<()> {
        let get =
            |number: usize| json!({"app": "bench", "object": "order", "id": order_id(number % data.orders.len() + 1)});
        let timed = |run: &mut dyn FnMut(usize) -> Result<String>, calls: usize| -> Result<f64> {
            let time = |number| {
                let started = Instant::now();
                if run(number)?.contains("created") {
                    Ok(started.elapsed())
                } else {
                    Err("a get gave no record".into())
                }
            };
            Ok(median((0..calls).map(time).collect::<Result<_>>()?).as_secs_f64() * 1e3)
        };
        let command = timed(&mut |number| self.output(&["call", "get_record", &get(number).to_string()]), 20)?;

        let mut child = self.command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).ok_or("no pipes")?;
        let mut lines = BufReader::new(output).lines();
        let mut ask = |number| {
            let call = json!({"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": {"name": "get_record", "arguments": get(number)}});
            input.write_all(format!("{call}\n").as_bytes())?;
            Ok(lines.next().ok_or("no reply")??)
        };
        let stdio = timed(&mut ask, 2000)?;
        drop(input);
        child.wait()?;
        println!("\nOne get takes {stdio:.3} ms over stdio, and {command:.1} ms as a whole `docent call`.");
        Ok(())
    }
}
