//! Docent as it is shipped: a token with the default policy, the call log on, and every commit synced.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::{Value as Json, json};

use crate::Result;
use crate::data::{Data, Order, customer};
use crate::load::{self, Probe};
use crate::process::{Server, median};

pub struct Store {
    pub program: PathBuf,
    pub folder: PathBuf,
    /// Empty for SQLite.
    pub database_url: String,
}

pub fn order_id(number: usize) -> String {
    format!("O{number:07}")
}

pub fn customer_id(number: usize) -> String {
    format!("C{number:05}")
}

pub fn records(data: &Data) -> impl Iterator<Item = (&'static str, Json)> {
    let schema = data.schema;
    let customers = (1..=data.customers).map(|number| (schema.customer, customer(number)));
    let values = move |order: &Order| Json::from_iter(order.values(schema, customer_id(order.customer).into()));
    customers.chain(data.orders.iter().map(move |order| (schema.order, values(order))))
}

impl Store {
    /// `definition` is an object, or its text.
    pub fn install(&self, definition: &Json) -> Result<()> {
        let file = self.folder.with_extension("yaml");
        std::fs::write(&file, definition.as_str().map_or_else(|| definition.to_string(), str::to_owned))?;
        self.output(&["app", "install", &file.display().to_string()]).map(drop)
    }

    /// Creates the records in batches. PostgreSQL gets them through a backup, which is quicker.
    pub fn fill(&self, definition: &Json, records: impl Iterator<Item = (&'static str, Json)>) -> Result<()> {
        let local = Self { program: self.program.clone(), folder: self.folder.clone(), database_url: String::new() };
        local.install(definition)?;
        let loader = local.output(&["token", "create", "--writes", "auto"])?;
        let server = local.start()?;
        let mut operations =
            records.map(|(object, data)| json!({"op": "create", "object": object, "data": data})).peekable();
        while operations.peek().is_some() {
            let batch: Vec<Json> = operations.by_ref().take(1000).collect();
            let arguments = json!({"app": "bench", "operations": batch, "dryRun": false});
            load::once(server.address, &Probe::mcp(&loader, "apply_batch", &arguments, "Saved"))?;
        }
        if !self.database_url.is_empty() {
            let backup = self.folder.with_extension("first").display().to_string();
            local.output(&["backup", &backup])?;
            self.output(&["restore", &backup])?;
            postgres::Client::connect(&self.database_url, postgres::NoTls)?.batch_execute("VACUUM ANALYZE")?;
        }
        Ok(())
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.args(arguments).env("DOCENT_DATA", &self.folder).env("DOCENT_DATABASE_URL", &self.database_url);
        command
    }

    pub fn output(&self, arguments: &[&str]) -> Result<String> {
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

    /// For a new user with that role. The load would pass any rate that is meant for one agent, so its own is higher.
    pub fn token(&self, role: &str) -> Result<String> {
        self.output(&["token", "create", "--user", role, "--role", role, "--app", "bench", "--rate", "1000000000"])
    }

    /// For a server whose start is not timed.
    pub fn start(&self) -> Result<Server> {
        self.serve(&Probe::http("GET", "/healthz", "", None, "ok"))
    }

    pub fn serve(&self, first: &Probe) -> Result<Server> {
        Server::start(|address| self.command(&["serve", "--listen", &address.to_string()]), first)
    }

    /// One call at a time, through the interfaces that have no HTTP.
    pub fn time_commands(&self, data: &Data) -> Result<()> {
        let get = |number: usize| json!({"app": "bench", "object": data.schema.order, "id": order_id(number % data.orders.len() + 1)});
        let timed = |run: &mut dyn FnMut(usize) -> Result<String>, calls: usize| -> Result<f64> {
            let time = |number| {
                let started = Instant::now();
                if run(number)?.contains(data.schema.created) {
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
