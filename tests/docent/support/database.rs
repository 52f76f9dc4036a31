//! PostgreSQL for tests: a database on the shared server, or a whole server of a test's own.

use std::process::Command;
use std::time::SystemTime;

use postgres::types::Type;
use postgres::{Client, NoTls};
use tempfile::TempDir;

use super::{Json, json, printed};

pub struct Database {
    server: String,
    name: String,
    pub url: String,
}

impl Database {
    pub fn create(server: &str) -> Self {
        let name = format!("test_{}", fastrand::u64(..));
        Client::connect(server, NoTls).unwrap().batch_execute(&format!("CREATE DATABASE {name}")).unwrap();
        Self { server: server.to_owned(), url: format!("{}/{name}", server.rsplit_once('/').unwrap().0), name }
    }

    pub fn run(&self, sql: &str) {
        Client::connect(&self.url, NoTls).unwrap().batch_execute(sql).unwrap();
    }

    pub fn load(&self, table: &str, csv: &[u8]) {
        let mut client = Client::connect(&self.url, NoTls).unwrap();
        let mut rows = client.copy_in(&format!("COPY {table} FROM STDIN (FORMAT csv, HEADER)")).unwrap();
        std::io::Write::write_all(&mut rows, csv).unwrap();
        rows.finish().unwrap();
    }

    pub fn rows(&self, sql: &str) -> Vec<Vec<Json>> {
        let mut client = Client::connect(&self.url, NoTls).unwrap();
        client.batch_execute("SET search_path=docent,public").unwrap();
        let micros = |time: SystemTime| time.duration_since(SystemTime::UNIX_EPOCH).unwrap().as_micros();
        let cell = |row: &postgres::Row, index: usize| match *row.columns()[index].type_() {
            Type::INT4 => json!(row.get::<_, Option<i32>>(index)),
            Type::INT8 => json!(row.get::<_, Option<i64>>(index)),
            Type::BOOL => json!(row.get::<_, Option<bool>>(index).map(i64::from)),
            Type::TIMESTAMPTZ => json!(row.get::<_, Option<SystemTime>>(index).map(micros)),
            _ => json!(row.get::<_, Option<String>>(index)),
        };
        client
            .query(sql, &[])
            .unwrap()
            .iter()
            .map(|row| (0..row.len()).map(|index| cell(row, index)).collect())
            .collect()
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        _ = Client::connect(&self.server, NoTls)
            .and_then(|mut client| client.batch_execute(&format!("DROP DATABASE {} WITH (FORCE)", self.name)));
    }
}

pub struct Cluster {
    pub folder: TempDir,
    port: u16,
    /// Empty for those that the script finds.
    programs: String,
}

impl Cluster {
    pub fn new() -> Self {
        Self::of("")
    }

    pub fn of(programs: &str) -> Self {
        let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        Self { folder: tempfile::tempdir().unwrap(), port, programs: programs.to_owned() }
    }

    fn script(&self, command: &str) -> Command {
        let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/postgres"));
        script.arg(command).arg(self.folder.path()).env("POSTGRES_PROGRAMS", &self.programs);
        script
    }

    /// Gives its URL.
    pub fn start(&self, settings: &[&str]) -> String {
        let output = self.script("start").arg(self.port.to_string()).args(settings).output().unwrap();
        assert!(output.status.success(), "{}", printed(&output));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    pub fn crash(&self) {
        self.script("stop").output().unwrap();
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.crash();
    }
}
