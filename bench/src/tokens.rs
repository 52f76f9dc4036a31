//! What scripted tasks cost a model from a cold start, in o200k tokens: the tool list, discovery, calls and replies.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::Result;
use crate::docent::Store;
use crate::load::{Probe, post};
use crate::peers::tables::insert;
use crate::peers::{DbHub, Toolbox};
use crate::process::Server;

#[derive(Deserialize)]
struct Task {
    app: String,
    /// It is also what Docent's search is given.
    ask: String,
    /// The screens whose details Docent's script reads, for the fields that it needs.
    #[serde(default)]
    details: Vec<String>,
    /// Arguments of `render_screen`. A preview is committed.
    screens: Vec<Json>,
    sql: Vec<String>,
    /// The last reply of each server must hold it.
    answer: String,
}

struct Session<'a> {
    server: &'a Server,
    path: String,
    token: &'a str,
    seen: String,
    tokens: usize,
}

fn tokens(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
}

fn items(list: &Json) -> impl Iterator<Item = &Json> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Json) -> &str {
    value.as_str().unwrap_or_default()
}

impl<'a> Session<'a> {
    /// It has read the server's instructions, and each tool's name, description and schema.
    fn start(server: &'a Server, path: &str, token: &'a str) -> Result<Self> {
        let mut session = Self { server, path: path.to_owned(), token, seen: String::new(), tokens: 0 };
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}});
        let (hello, tools) = (session.rpc("initialize", hello)?, session.rpc("tools/list", json!({}))?);
        let shown = |tool: &Json| json!({"name": tool["name"], "description": tool["description"], "inputSchema": tool["inputSchema"]});
        session.tokens = tokens(text(&hello["instructions"]))
            + tokens(&items(&tools["tools"]).map(shown).collect::<Json>().to_string());
        Ok(session)
    }

    fn rpc(&self, method: &str, params: Json) -> Result<Json> {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        match post(self.server.address, &self.path, self.token, &request)? {
            reply if reply["result"].is_null() || reply["result"]["isError"] == true => {
                Err(format!("{request} gave {reply}").into())
            }
            mut reply => Ok(reply["result"].take()),
        }
    }

    fn call(&mut self, tool: &str, arguments: Json) -> Result<String> {
        let call = json!({"name": tool, "arguments": arguments});
        let reply = items(&self.rpc("tools/call", call.clone())?["content"])
            .map(|part| text(&part["text"]))
            .collect::<Vec<_>>()
            .join("\n");
        self.tokens += tokens(&call.to_string()) + tokens(&reply);
        self.seen += &reply;
        Ok(reply)
    }

    fn end(self, task: &Task, last: &str) -> Result<usize> {
        if last.contains(&task.answer) {
            Ok(self.tokens)
        } else {
            Err(format!("{}: no {} in {last}", task.ask, task.answer).into())
        }
    }

    /// The script may use no field that it has not been shown.
    fn through_screens(mut self, task: &Task, fields: &[String]) -> Result<usize> {
        let mut last = self.call("browse_screens", json!({"query": task.ask}))?;
        for path in &task.details {
            self.call("get_screen_details", json!({"path": path}))?;
        }
        for arguments in &task.screens {
            let used = arguments["parameters"].to_string();
            let mut words = used.split(|c: char| !c.is_alphanumeric() && c != '_');
            if let Some(unseen) =
                words.find(|word| fields.iter().any(|field| field == word) && !self.seen.contains(word))
            {
                return Err(format!("{}: {unseen} is not in\n{}", task.ask, self.seen).into());
            }
            last = self.call("render_screen", arguments.clone())?;
            if let Some(change) = last.split("commit_change ").nth(1).and_then(|rest| rest.lines().next()) {
                last = self.call("commit_change", change.parse()?)?;
            }
        }
        self.end(task, &last)
    }

    fn through_sql(mut self, task: &Task, (discovery, arguments): &(&str, Json)) -> Result<usize> {
        let mut last = self.call(discovery, arguments.clone())?;
        for sql in &task.sql {
            last = self.call("execute_sql", json!({"sql": sql}))?;
        }
        self.end(task, &last)
    }
}

/// Copies an app into a SQLite file for a peer, with its keys. Gives the names of its fields.
fn copy(store: &Store, app: &str, file: &Path) -> Result<Vec<String>> {
    let (definition, mut names): (Json, _) = (store.output(&["app", "export", app])?.parse()?, Vec::new());
    let connection = rusqlite::Connection::open(file)?;
    connection.execute_batch("PRAGMA foreign_keys=OFF; BEGIN")?;
    for object in items(&definition["objects"]) {
        let relations = items(&object["relations"]).filter(|relation| relation["many"] != true);
        let relations = relations.map(|own| (text(&own["name"]), format!("text REFERENCES \"{}s\"", text(&own["to"]))));
        let kind = |own: &Json| {
            if matches!(text(&own["type"]), "integer" | "decimal" | "boolean") { "numeric" } else { "text" }
        };
        let properties = items(&object["properties"]).map(|own| (text(&own["name"]), kind(own).to_owned()));
        let columns: Vec<_> =
            [("id", "text PRIMARY KEY".to_owned())].into_iter().chain(relations).chain(properties).collect();
        let declared: Vec<String> = columns.iter().map(|(name, kind)| format!("\"{name}\" {kind}")).collect();
        let table = format!("{}s", text(&object["name"]));
        connection.execute_batch(&format!("CREATE TABLE {table} ({})", declared.join(",")))?;
        let mut query = json!({"app": app, "object": object["name"], "limit": 1000});
        loop {
            let mut page: Json = store.output(&["call", "list_records", &query.to_string(), "--json"])?.parse()?;
            for record in items(&page["result"]["records"]) {
                let values: Vec<_> = columns.iter().map(|(name, _)| (*name, record[name].clone())).collect();
                connection.execute_batch(&insert(&table, &values))?;
            }
            query["cursor"] = page["result"]["next"].take();
            if query["cursor"].is_null() {
                break;
            }
        }
        names.extend(columns.iter().map(|(name, _)| (*name).to_owned()));
    }
    Ok(connection.execute_batch("COMMIT").map(|()| names)?)
}

pub fn run(programs: &Path, new_store: impl Fn(&str) -> Result<Store>, data: &str) -> Result<()> {
    let tasks: Vec<Task> = serde_saphyr::from_str(include_str!("../tasks.yaml"))?;
    let files = std::fs::read_dir(format!("{data}/northwind"))?
        .map(|file| Ok(file?.path()))
        .collect::<Result<Vec<PathBuf>>>()?;
    let files: Vec<&str> =
        files.iter().filter_map(|file| file.to_str()).filter(|file| file.ends_with(".csv")).collect();
    let northwind = [&["import", "--app", "northwind", "--yes"], &files[..]].concat();
    println!(
        "\n| Tokens | Docent `navigator` | Docent `operator` | Toolbox | DBHub | Share of the best peer's |\n|---|---|---|---|---|---|"
    );
    let print = |name: &str, [navigator, operator, toolbox, dbhub]: [usize; 4]| {
        let [small, daily] = [navigator, operator].map(|own| own as f64 * 100.0 / toolbox.min(dbhub) as f64);
        println!("| {name} | {navigator} | {operator} | {toolbox} | {dbhub} | {small:.0}%, {daily:.0}% |");
    };
    for (app, install) in [("northwind", &northwind[..]), ("shop", &["app", "install", "examples/shop"])] {
        let start = |agent: &str| -> Result<_> {
            let store = new_store(&format!("{app}_{agent}"))?;
            store.output(install)?;
            let (file, token) = (store.folder.join("copy.db"), store.output(&["token", "create"])?);
            let fields = copy(&store, app, &file)?;
            Ok((store.start()?, token, file, fields))
        };
        let (small, daily) = (start("navigator")?, start("operator")?);
        let prebuilt = |address| {
            let mut command = Toolbox::command(programs, address);
            command.args(["--prebuilt", "sqlite"]).env("SQLITE_DATABASE", &small.2);
            command
        };
        let toolbox = Server::start(prebuilt, &Probe::mcp("", "execute_sql", &json!({"sql": "select 6*7"}), "42"))?;
        let dbhub = DbHub::start(programs, &format!("sqlite://{}", daily.2.display()))?;
        let discoveries =
            [("list_tables", json!({})), ("search_objects", json!({"object_type": "table", "detail_level": "full"}))];
        let mut totals = [0; 4];
        for task in tasks.iter().filter(|task| task.app == app) {
            let costs = [
                Session::start(&small.0, "/mcp?agent=navigator", &small.1)?.through_screens(task, &small.3)?,
                Session::start(&daily.0, "/mcp", &daily.1)?.through_screens(task, &daily.3)?,
                Session::start(&toolbox, "/mcp", "")?.through_sql(task, &discoveries[0])?,
                Session::start(&dbhub, "/mcp", DbHub::TOKEN)?.through_sql(task, &discoveries[1])?,
            ];
            totals.iter_mut().zip(costs).for_each(|(total, cost)| *total += cost);
            print(&task.ask, costs);
        }
        print(&format!("**All on {app}**"), totals);
        if app == "shop" {
            let list =
                json!({"app": app, "object": "order", "fields": "id,customer.name,status,total,created_at,note"});
            let sql = json!({"sql": "select o.id, c.name, status, total, created_at, note from orders o join customers c on c.id=customer limit 20"});
            let own = tokens(&Session::start(&daily.0, "/mcp", &daily.1)?.call("list_records", list)?);
            let [toolbox, dbhub] = [(&toolbox, ""), (&dbhub, DbHub::TOKEN)]
                .map(|(server, token)| Session::start(server, "/mcp", token)?.call("execute_sql", sql.clone()));
            print("One reply of 20 orders, in 6 columns", [own, own, tokens(&toolbox?), tokens(&dbhub?)]);
        }
    }
    Ok(())
}
