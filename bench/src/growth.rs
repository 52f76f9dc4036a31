//! How each kind of work grows with the records of an app, and with its objects. One call runs at a time.

use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use crate::Result;
use crate::docent::Store;
use crate::load::{self, Probe};
use crate::process::{Server, median, median_start};

const OBJECTS: [usize; 2] = [10, 1000];
const ROUNDS: usize = 21;
const FEW_ROUNDS: usize = 5;

pub fn run(new_store: impl Fn(&str) -> Result<Store>, records: usize) -> Result<()> {
    let long = |count| long(&new_store(&format!("long{count}"))?, &new_store(&format!("copy{count}"))?, count);
    print("records", [records / 10, records], long)?;
    print("objects", OBJECTS, |count| wide(&new_store(&format!("wide{count}"))?, count))
}

fn print(unit: &str, sizes: [usize; 2], measure: impl Fn(usize) -> Result<Times>) -> Result<()> {
    let (small, large) = (measure(sizes[0])?, measure(sizes[1])?);
    println!("\n| ms | {} {unit} | {} {unit} |\n|---|---|---|", sizes[0], sizes[1]);
    for ((label, small), (_, large)) in small.0.iter().zip(&large.0) {
        let [small, large] = [small, large].map(|time| time.as_secs_f64() * 1e3);
        let places = usize::from(small < 100.0);
        println!("| {label} | {small:.places$} | {large:.places$} |");
    }
    Ok(())
}

#[derive(Default)]
struct Times(Vec<(&'static str, Duration)>);

impl Times {
    /// Notes the median round.
    fn add<T>(&mut self, label: &'static str, rounds: usize, mut work: impl FnMut(usize) -> Result<T>) -> Result<()> {
        let time = |round| {
            let started = Instant::now();
            work(round).map(|_| started.elapsed())
        };
        self.0.push((label, median((0..rounds).map(time).collect::<Result<_>>()?)));
        Ok(())
    }
}

struct Client {
    server: Server,
    token: String,
}

impl Client {
    fn of(store: &Store) -> Result<Self> {
        let token = store.output(&["token", "create", "--writes", "auto"])?;
        Ok(Self { server: store.serve(&Probe::http("GET", "/api/app", &token, None, "bench"))?, token })
    }

    fn call(&self, tool: &str, arguments: Json, expected: &str) -> Result<String> {
        load::once(self.server.address, &Probe::mcp(&self.token, tool, &arguments, expected))
    }

    /// Gives the change's id.
    fn propose(&self, tool: &str, mut arguments: Json, is_preview: bool) -> Result<String> {
        arguments["dryRun"] = is_preview.into();
        let reply = self.call(tool, arguments, if is_preview { "commit_change" } else { "Saved" })?;
        let id = reply.split("chg_").nth(1).and_then(|rest| rest.split(|c: char| !c.is_ascii_digit()).next());
        Ok(format!("chg_{}", id.ok_or("a write names no change")?))
    }

    fn save(&self, tool: &str, arguments: Json) -> Result<String> {
        self.propose(tool, arguments, false)
    }
}

fn long(store: &Store, copy: &Store, records: usize) -> Result<Times> {
    let properties = json!([{"name": "name"}, {"name": "size", "type": "integer"}]);
    let actions = json!([{"name": "grow", "script": "record.size += 1;"}]);
    let item = json!({"name": "item", "idFormat": "I{0}", "properties": properties, "actions": actions});
    let record = |number: usize| ("item", json!({"name": format!("Item {number}"), "size": number % 1000}));
    store.fill(&json!({"name": "bench", "objects": [item]}), (0..records).map(record))?;
    let (client, mut times) = (Client::of(store)?, Times::default());
    let id = |number: usize| format!("I{}", number * 7919 % records + 1);
    let on_item = |mut arguments: Json| {
        arguments["object"] = "item".into();
        arguments
    };

    let rename = |number: usize| on_item(json!({"id": id(number), "data": {"name": format!("Renamed {number}")}}));
    let mut changes = Vec::new();
    times.add("Preview an update", ROUNDS, |n| {
        client.propose("update_record", rename(n), true).map(|id| changes.push(id))
    })?;
    times.add("Commit it", ROUNDS, |n| client.call("commit_change", json!({"change": changes[n]}), "Saved"))?;
    times.add("Undo it", ROUNDS, |n| client.save("undo_change", json!({"change": changes[n]})))?;
    times.add("Run a scripted action", ROUNDS, |n| {
        client.save("run_action", on_item(json!({"action": "grow", "id": id(n)})))
    })?;
    let batch = |round: usize| {
        let update =
            |number| on_item(json!({"op": "update", "id": id(round * 1000 + number), "data": {"size": 1000 + round}}));
        json!({"operations": (0..1000).map(update).collect::<Vec<_>>()})
    };
    changes.clear();
    times.add("A batch of 1,000 updates", FEW_ROUNDS, |n| {
        client.save("apply_batch", batch(n)).map(|id| changes.push(id))
    })?;
    times.add("Undo that", FEW_ROUNDS, |_| client.save("undo_change", json!({"change": changes.pop()})))?;
    times.add("A record's screen, with its history", ROUNDS, |n| {
        client.call("render_screen", json!({"path": format!("/bench/Item/{}", id(n))}), "chg_")
    })?;
    times.add("List the latest changes", ROUNDS, |_| client.call("list_changes", json!({}), "chg_"))?;
    times.add("Search by intent, naming a record", ROUNDS, |n| {
        client.call("browse_screens", json!({"query": format!("edit item {}", id(n))}), &id(n))
    })?;
    times.add("Profile the object", FEW_ROUNDS, |_| client.call("profile_object_data", on_item(json!({})), "size"))?;

    let reshape = |property: Json| client.save("upsert_property", on_item(property));
    times.add("Add a property", FEW_ROUNDS, |n| reshape(json!({"name": format!("plain{n}")})))?;
    times.add("Add a required choice with a default", FEW_ROUNDS, |n| {
        reshape(json!({"name": format!("kind{n}"), "choices": ["a", "b"], "default": "a", "required": true}))
    })?;
    times.add("Rename a property, counting its values", FEW_ROUNDS, |n| {
        reshape(json!({"name": format!("sort{n}"), "renamedFrom": format!("kind{n}")}))
    })?;
    let mut retyping = String::new();
    times.add("Retype a property, converting each value", 1, |_| {
        reshape(json!({"name": "size", "type": "decimal"})).map(|id| retyping = id)
    })?;
    times.add("Undo that", 1, |_| client.save("undo_change", json!({"change": retyping})))?;
    drop(client);

    let (get, backup) =
        (on_item(json!({"id": id(0)})).to_string(), store.folder.with_extension("backup").display().to_string());
    times.add("A get, as a whole `docent call`", ROUNDS, |_| store.output(&["call", "get_record", &get]))?;
    times.add("Verify the audit trail, which holds them all", 1, |_| store.output(&["audit", "verify"]))?;
    times.add("Back up, with the audit trail", 1, |_| store.output(&["backup", &backup]))?;
    times.add("Restore", 1, |_| copy.output(&["restore", &backup])).map(|()| times)
}

fn wide(store: &Store, objects: usize) -> Result<Times> {
    let object = |number: usize| {
        let mut properties: Vec<Json> =
            (0..10).map(|field| json!({"name": format!("field{field}"), "type": "decimal"})).collect();
        properties.extend([
            json!({"name": "name"}),
            json!({"name": "total", "type": "decimal", "formula": "field0 + field1"}),
        ]);
        let parent = json!({"name": "parent", "to": format!("thing{}", number / 2)});
        let action = json!({"name": "reset", "script": "record.field0 = 0;"});
        json!({"name": format!("thing{number}"), "module": format!("Part{}", number / 25), "properties": properties, "relations": [parent], "actions": [action]})
    };
    let (mut times, last) = (Times::default(), format!("thing{}", objects - 1));
    let definition = json!({"name": "bench", "objects": (0..objects).map(object).collect::<Vec<_>>()});
    times.add("Install, at 14 fields each", 1, |_| store.install(&definition))?;
    let (token, list) = (store.output(&["token", "create"])?, json!({"object": last}));
    times.0.push((
        "Start to first answer",
        median_start(|| store.serve(&Probe::mcp(&token, "list_records", &list, "none")))?,
    ));

    let client = Client::of(store)?;
    times.add("Create a record", ROUNDS, |_| {
        client.save("create_record", json!({"object": last, "data": {"name": "Made"}}))
    })?;
    times.add("List them", ROUNDS, |_| client.call("list_records", list.clone(), "Made"))?;
    times.add("The app's screen", ROUNDS, |_| client.call("render_screen", json!({"path": "/bench"}), "Part0"))?;
    times.add("Search by intent", ROUNDS, |_| {
        client.call("browse_screens", json!({"query": format!("new {last}")}), "create")
    })?;
    times.add("Describe the app", ROUNDS, |_| client.call("describe_app", json!({"app": "bench"}), "bench"))?;
    let openapi = Probe::http("GET", "/openapi.json", &client.token, None, &last);
    times.add("OpenAPI", FEW_ROUNDS, |_| load::once(client.server.address, &openapi))?;
    times.add("Add a property", FEW_ROUNDS, |n| {
        client.save("upsert_property", json!({"object": last, "name": format!("plain{n}")}))
    })?;
    Ok(times)
}
