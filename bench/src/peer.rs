//! MCP Toolbox, with a hand-written tool for each operation and the same indexes as Docent has.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use crate::Result;
use crate::data::{Data, Order, money};
use crate::load::Probe;
use crate::process::Server;

/// `KEY` and `INSTANT` stand for each database's own types.
const SCHEMA: &str = "
    CREATE TABLE customers (id KEY, name text NOT NULL, email text);
    CREATE TABLE products (id KEY, name text NOT NULL, price numeric NOT NULL);
    CREATE TABLE orders (id KEY, customer integer NOT NULL REFERENCES customers, status text NOT NULL,
                         total numeric NOT NULL, created INSTANT NOT NULL, note text);
    CREATE INDEX orders_status ON orders (status, created);
    CREATE INDEX orders_created ON orders (created);
    CREATE INDEX orders_customer ON orders (customer);";

const INSERT: &str = "INSERT INTO orders (customer,status,total,created,note)";
const PAGE: &str = "select o.id, c.name, o.status, o.total, o.created, o.note";
const PAGE_FROM: &str =
    "from orders o join customers c on c.id=o.customer where o.status=?1 order by o.created desc limit 20";

pub struct Toolbox {
    program: PathBuf,
    config: PathBuf,
}

impl Toolbox {
    /// An empty `database_url` means SQLite.
    pub fn fill(program: &Path, folder: &Path, database_url: &str, data: &Data) -> Result<Self> {
        let customers = data
            .customers
            .iter()
            .zip(1..)
            .map(|(name, n)| format!("INSERT INTO customers (name,email) VALUES ('{name}','c{n}@example.com');"));
        let products = data
            .products
            .iter()
            .map(|(name, cents)| format!("INSERT INTO products (name,price) VALUES ('{name}',{});", money(*cents)));
        let orders = data.orders.iter().map(|Order { customer, status, cents, created, note }| {
            format!("{INSERT} VALUES ({customer},'{status}',{},'{created}','{note}');", money(*cents))
        });
        let statements: Vec<String> = customers.chain(products).chain(orders).collect();
        let mut batches = statements.chunks(1000).map(|batch| format!("BEGIN; {} COMMIT", batch.concat()));
        let source = if database_url.is_empty() {
            let file = folder.join("toolbox.db");
            let connection = rusqlite::Connection::open(&file)?;
            connection.execute_batch(&format!(
                "PRAGMA journal_mode=WAL; {}",
                SCHEMA.replace("KEY", "integer PRIMARY KEY").replace("INSTANT", "text")
            ))?;
            batches.chain(["ANALYZE".to_owned()]).try_for_each(|sql| connection.execute_batch(&sql))?;
            json!({"kind": "source", "name": "db", "type": "sqlite", "database": file})
        } else {
            let config: postgres::Config = database_url.parse()?;
            let mut client = config.connect(postgres::NoTls)?;
            client.batch_execute(&SCHEMA.replace("KEY", "serial PRIMARY KEY").replace("INSTANT", "timestamptz"))?;
            batches.try_for_each(|sql| client.batch_execute(&sql))?;
            client.batch_execute("VACUUM ANALYZE")?;
            let (port, database, user) = (config.get_ports()[0].to_string(), config.get_dbname(), config.get_user());
            json!({"kind": "source", "name": "db", "type": "postgres", "host": "127.0.0.1", "port": port, "database": database, "user": user, "password": "none"})
        };
        let (tool_type, mark) = if database_url.is_empty() { ("sqlite-sql", "?1") } else { ("postgres-sql", "$1") };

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
                format!("{INSERT} values (?1,'new',42.5,'2020-01-01T00:00:00Z','added under load') returning id"),
            ),
        ];
        let tools = tools.iter().map(|(name, kind, statement)| {
            let parameters = json!([{"name": "v", "type": kind, "description": "value"}]);
            json!({"kind": "tool", "name": name, "type": tool_type, "source": "db", "description": name, "statement": statement.replace("?1", mark), "parameters": parameters})
        });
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
