//! MCP Toolbox, with a hand-written tool for each operation and no authentication.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use super::Peer;
use super::tables::{Statement, Tables};
use crate::Result;
use crate::load::Probe;
use crate::process::Server;
use crate::scenarios::{Ask, Question};

pub struct Toolbox {
    programs: PathBuf,
    tables: Tables,
}

impl Toolbox {
    pub fn new(programs: &Path, tables: Tables) -> Result<Self> {
        let (source, tool_type, mark) = if tables.database_url.is_empty() {
            (json!({"kind": "source", "name": "db", "type": "sqlite", "database": tables.file}), "sqlite-sql", "?1")
        } else {
            let config: postgres::Config = tables.database_url.parse()?;
            let (port, database, user) = (config.get_ports()[0].to_string(), config.get_dbname(), config.get_user());
            let source = json!({"kind": "source", "name": "db", "type": "postgres", "host": "127.0.0.1", "port": port, "database": database, "user": user, "password": "none"});
            (source, "postgres-sql", "$1")
        };
        let asks = [
            Ask::Get(1),
            Ask::Page(""),
            Ask::CountedPage(""),
            Ask::Sum,
            Ask::Search(String::new()),
            Ask::Create { customer: 1 },
        ];
        let tools = asks.iter().filter_map(|ask| tables.statement(ask)).map(|Statement(name, sql, value)| {
            let parameter = json!({"name": "v", "type": if value.is_number() { "integer" } else { "string" }, "description": "value"});
            let parameters = Vec::from_iter((!value.is_null()).then_some(parameter));
            json!({"kind": "tool", "name": name, "type": tool_type, "source": "db", "description": name, "statement": sql.replace("?1", mark), "parameters": parameters})
        });
        let items: Vec<String> = [source].into_iter().chain(tools).map(|item| item.to_string()).collect();
        std::fs::write(tables.file.with_extension("yaml"), items.join("\n---\n"))?;
        Ok(Self { programs: programs.to_owned(), tables })
    }

    pub fn command(programs: &Path, address: SocketAddr) -> Command {
        let mut command = Command::new(programs.join("toolbox"));
        command.args(["--address", "127.0.0.1", "--port", &address.port().to_string(), "--log-level", "ERROR"]);
        command.args(["--disable-version-check", "--disable-reload"]);
        command
    }
}

impl Peer for Toolbox {
    fn name(&self) -> &'static str {
        "Toolbox"
    }

    fn serve(&self) -> Result<Server> {
        let command = |address| {
            let mut command = Self::command(&self.programs, address);
            command.arg("--config").arg(self.tables.file.with_extension("yaml"));
            command
        };
        Server::start(command, &Probe::mcp("", "get", &json!({"v": 1}), self.tables.schema.created))
    }

    fn probe(&self, (ask, expected): &Question) -> Option<Probe> {
        let Statement(tool, _, value) = self.tables.statement(ask)?;
        let otherwise = if tool == "create" { "\\\"id\\\":" } else { "\"content\":[]" };
        let arguments = if value.is_null() { json!({}) } else { json!({"v": value}) };
        Some(Probe::mcp("", tool, &arguments, expected.as_deref().unwrap_or(otherwise)))
    }
}
