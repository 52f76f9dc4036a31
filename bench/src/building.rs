//! Changing and copying a large app, and starting with a wide one.

use std::time::Instant;

use serde_json::{Value as Json, json};

use crate::Result;
use crate::docent::Store;
use crate::load::{self, Probe};
use crate::process::{Server, median, median_start};

const OBJECTS: usize = 500;

pub fn run(new_store: impl Fn(&str) -> Result<Store>, records: usize) -> Result<()> {
    println!("\n| With {records} records | ms |\n|---|---|");
    let store = new_store("large")?;
    let properties = json!([{"name": "name"}, {"name": "size", "type": "integer"}]);
    let definition = json!({"name": "bench", "objects": [{"name": "item", "properties": properties}]});
    let item = |number: usize| ("item", json!({"name": format!("Item {number}"), "size": number % 1000}));
    store.fill(&definition, (0..records).map(item))?;
    let token = store.output(&["token", "create", "--writes", "auto"])?;
    let server = store.serve(&Probe::http("GET", "/api/app", &token, None, "bench"))?;

    let reshape = |label: &str, rounds: usize, keys: &dyn Fn(usize) -> Json| -> Result<()> {
        let time = |round| {
            let mut arguments = keys(round);
            (arguments["app"], arguments["object"], arguments["dryRun"]) =
                ("bench".into(), "item".into(), false.into());
            let started = Instant::now();
            load::once(server.address, &Probe::mcp(&token, "upsert_property", &arguments, "Saved"))
                .map(|()| started.elapsed())
        };
        println!("| {label} | {:.1} |", median((0..rounds).map(time).collect::<Result<_>>()?).as_secs_f64() * 1e3);
        Ok(())
    };
    reshape("Add a property", 5, &|n| json!({"name": format!("plain{n}")}))?;
    reshape(
        "Add a number with a default",
        5,
        &|n| json!({"name": format!("count{n}"), "type": "integer", "default": 2}),
    )?;
    reshape(
        "Add a required choice with a default",
        5,
        &|n| json!({"name": format!("kind{n}"), "choices": ["a", "b"], "default": "a", "required": true}),
    )?;
    reshape(
        "Rename a property, counting its values",
        5,
        &|n| json!({"name": format!("sort{n}"), "renamedFrom": format!("kind{n}")}),
    )?;
    reshape("Retype a property, converting each value", 1, &|_| json!({"name": "size", "type": "decimal"}))?;
    drop(server);

    let latest: Json = store.output(&["call", "list_changes", "--json"])?.parse()?;
    let undo = json!({"change": latest["result"]["changes"][0]["change"], "dryRun": false}).to_string();

    let (backup, copy) = (store.folder.with_extension("backup").display().to_string(), new_store("restored")?);
    for (label, store, command) in [
        ("Undo that", &store, &["call", "undo_change", &undo][..]),
        ("Verify the audit trail, which holds them all", &store, &["audit", "verify"]),
        ("Back up, with the audit trail", &store, &["backup", &backup]),
        ("Restore", &copy, &["restore", &backup]),
    ] {
        let started = Instant::now();
        store.output(command)?;
        println!("| {label} | {} |", started.elapsed().as_millis());
    }
    wide(&new_store("wide")?)
}

fn wide(store: &Store) -> Result<()> {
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
    let started = Instant::now();
    store.install(&json!({"name": "bench", "objects": (0..OBJECTS).map(object).collect::<Vec<_>>()}))?;
    println!(
        "\n| With {OBJECTS} objects of 14 fields | ms |\n|---|---|\n| Install | {} |",
        started.elapsed().as_millis()
    );
    let token = store.output(&["token", "create"])?;
    let serve = || -> Result<Server> {
        store.serve(&Probe::mcp(&token, "list_records", &json!({"object": "thing499"}), "none"))
    };
    println!("| Start to first answer | {:.1} |", median_start(serve)?.as_secs_f64() * 1e3);
    Ok(())
}
