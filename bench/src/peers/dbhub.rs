//! DBHub, which runs the SQL that it is sent, behind a fixed token.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::json;

use super::Peer;
use super::tables::Tables;
use crate::Result;
use crate::load::Probe;
use crate::process::Server;
use crate::scenarios::{Ask, Question};

pub struct DbHub {
    programs: PathBuf,
    tables: Tables,
}

impl DbHub {
    pub const TOKEN: &str = "for-the-benchmark";

    pub fn new(programs: &Path, tables: Tables) -> Self {
        Self { programs: programs.to_owned(), tables }
    }

    pub fn start(programs: &Path, dsn: &str) -> Result<Server> {
        let command = |address: std::net::SocketAddr| {
            let mut command = Command::new("node");
            command.arg(programs.join("dbhub/node_modules/@bytebase/dbhub/dist/index.js")).stderr(Stdio::null());
            command.args(["--transport", "http", "--host", "127.0.0.1", "--port", &address.port().to_string()]);
            command.args(["--auth-token", Self::TOKEN, "--dsn", dsn]);
            command
        };
        Server::start(command, &Probe::mcp(Self::TOKEN, "execute_sql", &json!({"sql": "select 6*7 as n"}), "42"))
    }
}

impl Peer for DbHub {
    fn name(&self) -> &'static str {
        "DBHub"
    }

    fn serve(&self) -> Result<Server> {
        let dsn = match &self.tables.database_url {
            url if url.is_empty() => format!("sqlite://{}", self.tables.file.display()),
            url => format!("{}?sslmode=disable", url.replace('@', ":none@")),
        };
        Self::start(&self.programs, &dsn)
    }

    fn probe(&self, (ask, expected): &Question) -> Option<Probe> {
        let sql = self.tables.statement(ask)?.inline();
        let count = format!("\\\"count\\\": {}", u8::from(matches!(ask, Ask::Create { .. })));
        Some(Probe::mcp(Self::TOKEN, "execute_sql", &json!({"sql": sql}), expected.clone().unwrap_or(count)))
    }
}
