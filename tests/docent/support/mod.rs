//! Starting Docent, and talking to it.

mod browser;
mod client;
mod conformance;
mod database;
mod standin;
mod totals;

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub use browser::{Browser, Page, encoded};
pub use client::{Client, Headers, printed_calls};
pub use database::{Cluster, Database};
pub use serde_json::{Value as Json, json};
pub use standin::StandIn;
use tempfile::TempDir;
pub use totals::assert_totals_in_step;

pub const LAB: &str = include_str!("../lab.yaml");
pub const OFFICE: &str = include_str!("../office.yaml");
pub const AGENTS: [&str; 4] = ["operator", "navigator", "moqui", "fastapp-generic-app-operator"];
/// What one screen may cost a model.
pub const MOST_TOKENS: usize = 1500;

/// A store of its own: in SQLite or, where `DOCENT_TEST_STORE` is `postgres`, in a new database.
pub struct Store {
    settings: Vec<(String, String)>,
    folder: TempDir,
    pub database: Option<Database>,
}

impl Store {
    pub fn new() -> Self {
        let is_postgres = std::env::var("DOCENT_TEST_STORE").is_ok_and(|store| store == "postgres");
        if is_postgres { Self::postgres().unwrap() } else { Self::sqlite() }
    }

    pub fn sqlite() -> Self {
        Self { settings: Vec::new(), folder: tempfile::tempdir().unwrap(), database: None }
    }

    pub fn postgres() -> Option<Self> {
        Some(Self::at(&needs("DOCENT_TEST_POSTGRES")?))
    }

    /// A new database on the PostgreSQL at that URL.
    pub fn at(server: &str) -> Self {
        Self { database: Some(Database::create(server)), ..Self::sqlite() }
    }

    /// A new store from a backup, which is much quicker than seeding it again.
    pub fn restored(backup: &[u8]) -> Self {
        let store = Self::new();
        match store.database {
            Some(_) => store.run(&["restore", &store.file("restored", backup)]),
            None => store.file("docent.db", backup),
        };
        store
    }

    pub fn backup(&self) -> Vec<u8> {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("backup");
        self.run(&["backup", file.to_str().unwrap()]);
        std::fs::read(file).unwrap()
    }

    /// A new store that has been through `docent backup` and `docent restore`.
    pub fn copy(&self) -> Self {
        let copy = Self::new();
        copy.run(&["restore", &copy.file("backup", self.backup())]);
        copy
    }

    /// Every file in its folder, run together.
    pub fn on_disk(&self) -> String {
        let files = std::fs::read_dir(self.folder()).unwrap().map(|file| std::fs::read(file.unwrap().path()).unwrap());
        String::from_utf8_lossy(&files.collect::<Vec<_>>().concat()).into_owned()
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn point(&self, command: &mut Command) {
        let url = self.database.as_ref().map_or("", |database| &database.url);
        command.env("DOCENT_DATA", self.folder()).env("DOCENT_DATABASE_URL", url);
        command.env("DOCENT_MODEL", "").env("DOCENT_EMBEDDINGS", "").envs(self.settings.iter().cloned());
    }

    /// Variables for each command from now on.
    pub fn set(&mut self, settings: &[(&str, &str)]) {
        self.settings.extend(settings.iter().map(|(name, value)| ((*name).to_owned(), (*value).to_owned())));
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_docent"));
        self.point(command.args(arguments));
        command
    }

    pub fn try_run(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// What the command prints; it must succeed.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> String {
        let output = self.try_run(arguments);
        assert!(output.status.success(), "docent {arguments:?}: {}", printed(&output));
        String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
    }

    /// What the command prints; it must fail.
    #[track_caller]
    pub fn refusal(&self, arguments: &[&str]) -> String {
        let output = self.try_run(arguments);
        assert_eq!(output.status.code(), Some(1), "docent {arguments:?}: {}", printed(&output));
        printed(&output)
    }

    /// Writes a file beside the store, and gives its path.
    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.folder().join(name);
        std::fs::write(&path, content).unwrap();
        path.display().to_string()
    }

    pub fn try_install(&self, definition: &str) -> Output {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(definition.as_bytes()).unwrap();
        self.try_run(&["app", "install", file.path().to_str().unwrap()])
    }

    #[track_caller]
    pub fn install(&self, definition: &str) {
        let output = self.try_install(definition);
        assert!(output.status.success(), "{}", printed(&output));
    }

    pub fn serve(&self, arguments: &[&str]) -> Server {
        let mut command = self.command(&["serve", "--listen", "127.0.0.1:0"]);
        let mut child = command.args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut first = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut first).unwrap();
        let url = first.trim().strip_prefix("Docent is serving at ").expect("the server did not start").to_owned();
        Server { child, url }
    }

    /// The store's own tables, for what no tool shows.
    pub fn rows(&self, sql: &str) -> Vec<Vec<Json>> {
        use rusqlite::types::ValueRef;
        if let Some(database) = &self.database {
            return database.rows(sql);
        }
        let connection = rusqlite::Connection::open(self.folder().join("docent.db")).unwrap();
        let mut statement = connection.prepare(sql).unwrap();
        let width = statement.column_count();
        let cell = |value: ValueRef| match value {
            ValueRef::Integer(number) => json!(number),
            ValueRef::Text(text) => json!(String::from_utf8_lossy(text)),
            _ => Json::Null,
        };
        let rows = statement.query_map([], |row| (0..width).map(|index| row.get_ref(index).map(cell)).collect());
        rows.unwrap().map(Result::unwrap).collect()
    }
}

/// A setting without which a test is skipped.
pub fn needs(variable: &str) -> Option<String> {
    std::env::var(variable).inspect_err(|_| skip(&format!("{variable} is not set"))).ok()
}

/// Says so in sight of whoever runs the test. In CI nothing is skipped.
pub fn skip(why: &str) {
    assert!(std::env::var_os("CI").is_none(), "{why}");
    _ = writeln!(std::io::stderr(), "skipped {}: {why}", std::thread::current().name().unwrap_or_default());
}

/// How many seeds a property test tries: `DOCENT_TEST_SEEDS`, or else the few that keep it quick.
pub fn seeds(usual: u64) -> u64 {
    std::env::var("DOCENT_TEST_SEEDS").map_or(usual, |seeds| seeds.parse().unwrap())
}

pub fn any<T: Clone>(random: &mut fastrand::Rng, options: &[T]) -> T {
    options[random.usize(..options.len())].clone()
}

pub fn tokens(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
}

pub fn printed(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

pub struct Server {
    pub child: Child,
    pub url: String,
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// A store, its server, and the owner's client under the `auto` policy.
pub struct Docent {
    pub server: Server,
    pub store: Store,
    owner: Client,
}

impl Docent {
    pub fn start(definition: Option<&str>, arguments: &[&str]) -> Self {
        let store = Store::new();
        definition.inspect(|definition| store.install(definition));
        Self::on(store, if definition.is_some() { "lab" } else { "shop" }, arguments)
    }

    pub fn on(store: Store, app: &str, arguments: &[&str]) -> Self {
        let server = store.serve(arguments);
        let owner = Client::new(&server.url, &store.run(&["token", "create", "--writes", "auto"]));
        Self::with(store, server, owner.in_app(app))
    }

    pub fn with(store: Store, server: Server, owner: Client) -> Self {
        Self { server, store, owner }
    }

    pub fn shop() -> Self {
        static SEEDED: LazyLock<Vec<u8>> = LazyLock::new(|| {
            let store = Store::sqlite();
            store.install(include_str!("../../../examples/shop/app.yaml"));
            store.rows("DELETE FROM docent_log");
            store.backup()
        });
        Self::on(Store::restored(&SEEDED), "shop", &[])
    }

    pub fn lab() -> Self {
        Self::start(Some(LAB), &[])
    }

    pub fn office() -> Self {
        let store = Store::new();
        store.install(OFFICE);
        Self::on(store, "office", &[])
    }

    /// The catalog's examples of the tools that propose a change, with all that they need to work on the shop.
    pub fn example_writes(&self) -> Vec<Json> {
        let change =
            self.write("upsert_membership", json!({"user": "warehouse-bot", "role": "viewer"}))["change"].take();
        let tools = self.get("/api/agent/catalog").json()["tools"].take();
        // A request for approval is never saved without a person, and the shop has nothing to claim.
        // A memory is no change at all.
        let others = ["commit_change", "request_approval", "claim_notification", "remember", "forget"];
        let is_own_change = |tool: &&Json| !others.contains(&text(&tool["name"]));
        let writes = items(&tools).iter().filter(|tool| tool["readOnly"] == false).filter(is_own_change);
        writes
            .map(|tool| tool["examples"][0].to_string().replace("chg_1482913", text(&change)).parse().unwrap())
            .collect()
    }

    /// A client with a new token; `options` are those of `token create`.
    pub fn client(&self, options: &[&str]) -> Client {
        Client::new(&self.server.url, &self.store.run(&[&["token", "create"], options].concat()))
            .in_app(&self.owner.app)
    }

    /// Another server on the same store, and the owner's client of it.
    pub fn replica(&self) -> (Server, Client) {
        let server = self.store.serve(&[]);
        let client = Client::new(&server.url, &self.owner.token).in_app(&self.owner.app);
        (server, client)
    }

    /// Kills the server and starts another on the same store.
    pub fn restart(&mut self) {
        self.server.child.kill().unwrap();
        self.server = self.store.serve(&[]);
        self.owner = Client::new(&self.server.url, &self.owner.token).in_app(&self.owner.app);
    }
}

impl std::ops::Deref for Docent {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.owner
    }
}

#[track_caller]
pub fn eventually(what: &str, holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60), "{what} never happened");
        std::thread::sleep(Duration::from_millis(50));
    }
}

#[track_caller]
pub fn assert_has(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

/// One key of each item of a list.
pub fn column(list: &Json, key: &str) -> Json {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

pub fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Json) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}
