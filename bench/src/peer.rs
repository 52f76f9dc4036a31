//! MCP Toolbox, with a hand-written tool for each operation and the same indexes as Docent has.

use std::path::{Path, PathBuf};
use std::process::Command;

use rusqlite::{Connection, params};
use serde_json::json;

use crate::Result;
use crate::data::Data;
use crate::load::Probe;
use crate::process::Server;

const SCHEMA: &str = "
    PRAGMA journal_mode=WAL;
    CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL, email TEXT);
    CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT NOT NULL, price REAL NOT NULL);
    CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER NOT NULL REFERENCES customers, status TEXT NOT NULL,
                         total REAL NOT NULL, created TEXT NOT NULL, note TEXT);
    CREATE INDEX orders_status ON orders (status, created);
    CREATE INDEX orders_created ON orders (created);
    CREATE INDEX orders_customer ON orders (customer);";

const PAGE: &str = "select o.id, c.name, o.status, o.total, o.created, o.note";
const PAGE_FROM: &str =
    "from orders o join customers c on c.id=o.customer where o.status=?1 order by o.created desc limit 20";

pub struct Toolbox {
    program: PathBuf,
    config: PathBuf,
}

impl Toolbox {
    pub fn fill(program: &Path, folder: &Path, data: &Data) -> Result<Self> {
        let file = folder.join("toolbox.db");
        let connection = Connection::open(&file)?;
        connection.execute_batch(&format!("{SCHEMA} BEGIN"))?;
        for (name, number) in data.customers.iter().zip(1..) {
            connection.prepare_cached("INSERT INTO customers VALUES (?,?,?)")?.execute(params![
                number,
                name,
                format!("c{number}@example.com")
            ])?;
        }
        for (name, cents) in &data.products {
            connection
                .prepare_cached("INSERT INTO products VALUES (NULL,?,?)")?
                .execute(params![name, f64::from(*cents) / 100.0])?;
        }
        for order in &data.orders {
            let (customer, total) = (i64::try_from(order.customer)?, f64::from(order.cents) / 100.0);
            let values = params![customer, order.status, total, order.created.to_string(), order.note];
            connection.prepare_cached("INSERT INTO orders VALUES (NULL,?,?,?,?,?)")?.execute(values)?;
        }
        connection.execute_batch("COMMIT; ANALYZE")?;

        let tools = [
            ("get", "integer", "select * from orders where id=?1".to_owned()),
            ("page", "string", format!("{PAGE} {PAGE_FROM}")),
            (
                "counted",
                "string",
                format!("{PAGE}, (select count(*) from orders where status=?1) as matches {PAGE_FROM}"),
            ),
            ("search", "string", "select * from orders where note like '%'||?1||'%' limit 20".to_owned()),
            (
                "create",
                "integer",
                "insert into orders values (null,?1,'new',42.5,'2020-01-01T00:00:00Z','added under load') returning id"
                    .to_owned(),
            ),
        ];
        let tools = tools.iter().map(|(name, kind, statement)| {
            let parameters = json!([{"name": "v", "type": kind, "description": "value"}]);
            json!({"kind": "tool", "name": name, "type": "sqlite-sql", "source": "db", "description": name, "statement": statement, "parameters": parameters})
        });
        let source = json!({"kind": "source", "name": "db", "type": "sqlite", "database": file});
        let config = folder.join("tools.yaml");
        std::fs::write(
            &config,
            [source].into_iter().chain(tools).map(|item| item.to_string()).collect::<Vec<_>>().join("\n---\n"),
        )?;
        Ok(Self { program: program.to_owned(), config })
    }

    pub fn serve(&self) -> Result<Server> {
        let command = |address: std::net::SocketAddr| {
            let mut command = Command::new(&self.program);
            command.args(["--address", "127.0.0.1", "--port", &address.port().to_string(), "--log-level", "ERROR"]);
            command.args(["--disable-version-check", "--disable-reload", "--config"]).arg(&self.config);
            command
        };
        Server::start(command, &Probe::mcp("", "get", &json!({"v": 1}), "created"))
    }
}
