//! Attaching a SQLite file.

use rusqlite::Connection;

use crate::crawl::crawl;
use crate::insight::figures;
use crate::support::*;

const SCHEMA: &str = r#"
CREATE TABLE clients (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, password_hash TEXT, tier TEXT DEFAULT 'basic',
  credit NUMERIC(8,2) CHECK (credit >= 0), twice AS (credit * 2));
CREATE TABLE "Sales Orders" ("Order No" TEXT PRIMARY KEY, client_id INTEGER NOT NULL REFERENCES clients, placed DATETIME, "select" BOOLEAN);
CREATE TABLE lines ("Order No" TEXT NOT NULL REFERENCES "Sales Orders" ON DELETE CASCADE, n INTEGER NOT NULL, amount REAL,
  PRIMARY KEY ("Order No", n)) WITHOUT ROWID;
CREATE TABLE jumble (a, b BLOB, c GEOMETRY, d INTEGER);
CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT);
CREATE TRIGGER noted AFTER INSERT ON notes BEGIN INSERT INTO jumble (a) VALUES (new.body); END;
CREATE VIEW spenders AS SELECT name, credit FROM clients;
INSERT INTO clients (name, password_hash, credit) VALUES ('Ada', 'hunter2', 10.1), ('Bö', NULL, 0.2);
INSERT INTO "Sales Orders" VALUES ('A/1', 1, '2026-03-31 14:30:00', 1), ('B~2', 2, NULL, 0);
INSERT INTO lines VALUES ('A/1', 1, 0.1), ('A/1', 2, 0.2), ('B~2', 1, 5);
INSERT INTO jumble VALUES (1, x'00ff', 'POINT(1 2)', 5), ('one', NULL, NULL, 'n/a'), ('one', NULL, NULL, 'n/a');
"#;

fn attached(options: &[&str]) -> (Docent, Connection, String) {
    let store = Store::new();
    let file = store.file("own.db", "");
    let database = Connection::open(&file).unwrap();
    database.execute_batch(SCHEMA).unwrap();
    assert_has(store.run(&[&["attach", "sqlite", "own", &file], options].concat()), &["clients.password_hash"]);
    (Docent::on(store, "own", &["--demo"]), database, file)
}

fn contents(database: &Connection) -> Vec<String> {
    let all = |table: &str| {
        let mut statement = database.prepare(&format!("SELECT * FROM \"{table}\" ORDER BY 1, 2")).unwrap();
        let rows = statement.query_map([], |row| Ok(format!("{row:?}"))).unwrap();
        rows.map(Result::unwrap).collect::<Vec<_>>()
    };
    ["sqlite_master", "clients", "Sales Orders", "lines", "jumble", "notes"].into_iter().flat_map(all).collect()
}

#[test]
fn an_awkward_schema_is_read_whole_and_never_written() {
    let (docent, _, file) = attached(&[]);
    let bytes = std::fs::read(&file).unwrap();
    let order = docent.record("sales_orders", "A/1");
    assert_eq!(order, json!({"id": "A/1", "client": "1", "placed": "2026-03-31T14:30:00", "select": true}));
    assert_eq!(docent.count("lines", "order_no.client.name eq 'Ada'"), 2);
    assert_eq!(
        figures(&docent, "lines", json!({"metrics": ["sum(amount)"], "filter": "order_no eq 'A/1'"})),
        json!([["0.3"]])
    );
    let jumble = docent.call("list_records", json!({"object": "jumble"}))["records"].take();
    assert_eq!((column(&jumble, "d"), &jumble[0]["c"]), (json!(["5", "n/a", "n/a"]), &json!("POINT(1 2)")));
    assert_eq!(
        docent.call("list_records", json!({"object": "spenders", "search": "bo"}))["records"][0]["credit"],
        "0.20"
    );
    crawl(&docent.client(&["--app", "own"]).as_agent("navigator"), 50);
    assert!(docent.store.check_conformance("own", None) > 100);

    let refused =
        docent.fail("forbidden", "update_record", json!({"object": "clients", "id": "1", "data": {"tier": "x"}}));
    assert_has(refused, &["read-only"]);
    docent.fail("forbidden", "import_records", json!({"object": "clients", "text": "name\nCy\n"}));
    assert!(std::fs::read(&file).unwrap() == bytes);
    assert_has(docent.store.run(&["attach", "list"]), &["own\tsqlite", "read-only", "6 objects", "up"]);
}

#[test]
fn a_secret_stays_hidden_until_an_admin_shows_it() {
    let (docent, ..) = attached(&[]);
    let everything = || {
        let tools = ["list_records", "describe_app", "profile_object_data", "suggest_filters"];
        tools.map(|tool| docent.text(tool, json!({"object": "clients"}))).concat()
            + docent.get("/api/v1/exports/own/clients").body.as_str()
    };
    assert!(!everything().contains("hunter2") && !everything().contains("password_hash"));
    docent.fail("invalid", "list_records", json!({"object": "clients", "filter": "password_hash eq 'hunter2'"}));
    assert_eq!(docent.call("list_records", json!({"object": "clients", "search": "hunter2"}))["records"], json!([]));
    docent.store.run(&["attach", "refresh", "own"]);
    assert!(!everything().contains("hunter2"));
    let show = json!({"object": "clients", "name": "password_hash"});
    docent.client(&["--user", "op", "--role", "operator"]).fail("forbidden", "upsert_property", show.clone());
    let mut asked = show.clone();
    asked["dryRun"] = false.into();
    assert_eq!(docent.client(&[]).call("upsert_property", asked)["status"], "awaiting_approval");
    docent.write("upsert_property", show);
    assert_has(everything(), &["hunter2"]);
}

#[test]
fn writes_are_rehearsed_explained_and_undone() {
    let (docent, database, _) = attached(&["--writable"]);
    let before = contents(&database);
    let preview = docent.call("create_record", json!({"object": "clients", "data": {"name": "Cy", "credit": "1.25"}}));
    assert_eq!(preview["effects"][0]["after"]["tier"], "basic");
    assert_eq!(contents(&database), before);
    let created = docent.commit(&preview);
    assert_eq!(docent.commit(&preview)["change"], created["change"]);
    assert_eq!(docent.count("clients", ""), 3);

    let refusal =
        |code, data| docent.fail(code, "update_record", json!({"object": "clients", "id": "Ada", "data": data}));
    assert_eq!(refusal("refused", json!({"credit": -1}))["problems"][0]["field"], "credit");
    assert_eq!(refusal("conflict", json!({"name": "Cy"}))["problems"][0]["field"], "name");
    refusal("refused", json!({"twice": 1}));
    docent.fail("conflict", "delete_record", json!({"object": "clients", "id": "2"}));
    docent.fail("invalid", "create_record", json!({"object": "sales_orders", "data": {"id": "C", "client": "99"}}));
    docent.fail("refused", "delete_record", json!({"object": "jumble", "id": "1"}));

    let stale = docent.call("update_record", json!({"object": "clients", "id": "2", "data": {"credit": 3}}));
    database.execute("UPDATE clients SET credit=1 WHERE id=2", []).unwrap();
    docent.fail("stale", "commit_change", json!({"change": stale["change"]}));
    database.execute("UPDATE clients SET credit=0.2 WHERE id=2", []).unwrap();

    let imported = docent.write(
        "import_records",
        json!({"object": "sales_orders", "text": "id,client,placed\nB~2,Ada,2026-04-01 08:00\nC3,Cy,\n"}),
    );
    let placed: String = database
        .query_row(r#"SELECT placed FROM "Sales Orders" WHERE "Order No"='B~2'"#, [], |row| row.get(0))
        .unwrap();
    assert_eq!(placed, "2026-04-01 08:00:00");
    let deleted = docent.write("delete_record", json!({"object": "sales_orders", "id": "A/1"}));
    assert_eq!(items(&deleted["effects"]).len(), 3);
    [deleted, imported, created].iter().for_each(|change| _ = docent.undo(change));
    assert_eq!(contents(&database), before);
    assert!(docent.store.check_conformance("own", None) > 100);
    assert_eq!(contents(&database), before);

    let noted = docent.client(&[]).write("create_record", json!({"object": "notes", "data": {"body": "x"}}));
    assert_eq!([&noted["status"], &noted["undo"]], ["awaiting_approval", "none"]);
    assert_has(&noted["notes"], &["trigger"]);
    docent.store.run(&["approve", text(&noted["change"])]);
    assert_eq!(docent.count("jumble", ""), 4);
    docent.store.run(&["audit", "verify"]);
}

#[test]
fn what_an_admin_lays_over_it_outlives_a_refresh() {
    let (docent, database, _) = attached(&["--writable"]);
    let before = contents(&database);
    docent.write("upsert_object", json!({"name": "clients", "title": "Patron", "aliases": ["patron"]}));
    docent.write("upsert_property", json!({"object": "clients", "name": "allowance", "renamedFrom": "credit"}));
    docent.write("upsert_page", json!({"name": "Rich", "object": "clients", "filter": "allowance gt 5"}));
    docent.write("upsert_action", json!({"object": "clients", "name": "promote", "script": "record.tier = \"gold\";"}));
    docent.write("upsert_role", json!({"name": "desk"}));
    docent.write("upsert_permission", json!({"role": "desk", "object": "clients", "operations": ["read"], "rows": "allowance lt 5", "hidden": ["tier"]}));
    docent.write("delete_object", json!({"name": "notes"}));
    docent.fail("invalid", "upsert_property", json!({"object": "clients", "name": "nickname"}));
    assert_eq!(contents(&database), before);

    database
        .execute_batch(
            "ALTER TABLE clients ADD town TEXT; CREATE TABLE towns (name TEXT PRIMARY KEY); DROP VIEW spenders",
        )
        .unwrap();
    assert_has(docent.store.run(&["attach", "refresh", "own"]), &["clients.town", "towns", "Gone: spenders"]);
    docent.act("patron", "Ada", "promote");
    assert_eq!(docent.record("patron", "1")["tier"], "gold");
    assert_eq!(docent.call("render_screen", json!({"path": "/own/Rich"}))["lists"][0]["total"], 1);
    docent.fail("not_found", "list_records", json!({"object": "notes"}));
    let desk = docent.client(&["--user", "desk", "--role", "desk", "--app", "own"]);
    let seen = desk.call("list_records", json!({"object": "clients"}))["records"].take();
    assert!(column(&seen, "name") == json!(["Bö"]) && seen[0].get("tier").is_none(), "{seen}");

    assert_eq!(Docent::on(docent.store.copy(), "own", &[]).record("patron", "1")["allowance"], "10.10");
    let now = contents(&database);
    docent.store.run(&["detach", "own"]);
    docent.fail("not_found", "list_records", json!({"object": "clients"}));
    assert_eq!(contents(&database), now);
    assert_has(docent.store.refusal(&["detach", "shop"]), &["not attached"]);
}

#[test]
fn a_file_that_goes_or_changes_harms_nothing_and_comes_back() {
    let (docent, database, file) = attached(&[]);
    let list = |object: &str| {
        docent
            .post("/api/agent/execute", &json!({"name": "list_records", "arguments": {"app": "own", "object": object}}))
    };
    assert_eq!(list("clients").status, 200);
    database.execute_batch("ALTER TABLE lines DROP amount; DROP VIEW spenders").unwrap();
    assert_eq!(list("lines").status, 200);
    assert_has(list("spenders").body, &["unavailable", "refresh"]);
    drop(database);

    std::fs::rename(&file, format!("{file}.away")).unwrap();
    assert_eq!(list("clients").status, 503);
    assert_eq!(docent.call("get_backend_status", json!({}))["apps"][0]["status"], "down");
    assert!(docent.in_app("shop").count("product", "") > 0);
    for (tool, arguments) in [
        ("browse_screens", json!({})),
        ("render_screen", json!({"path": "/"})),
        ("browse_screens", json!({"query": "change a price"})),
        ("list_changes", json!({})),
    ] {
        docent.call(tool, arguments);
    }
    assert!(!std::path::Path::new(&file).exists());
    std::fs::rename(format!("{file}.away"), &file).unwrap();
    eventually("recovery", || list("clients").status == 200);

    let store = &docent.store;
    assert_has(store.refusal(&["attach", "sqlite", "other", "absent.db"]), &["absent.db"]);
    assert_has(
        store.refusal(&["attach", "sqlite", "other", &store.file("text.db", "no database, but some words")]),
        &["not a"],
    );
    assert_has(store.refusal(&["attach", "sqlite", "shop", &file]), &["exists already"]);
}

#[test]
fn no_screen_of_a_thousand_tables_is_long() {
    let store = Store::new();
    let file = store.file("wide.db", "");
    let table = |n: usize| {
        format!(
            "CREATE TABLE ledger_entry_{n} (id INTEGER PRIMARY KEY, name TEXT, hub_id INTEGER REFERENCES ledger_entry_0, amount NUMERIC(9,2));"
        )
    };
    let rows = "INSERT INTO ledger_entry_0 VALUES (1, 'Hub', 1, 5); COMMIT";
    Connection::open(&file)
        .unwrap()
        .execute_batch(&format!("BEGIN; {}{rows}", (0..1000).map(table).collect::<String>()))
        .unwrap();
    store.run(&["attach", "sqlite", "wide", &file, "--writable"]);
    let docent = Docent::on(store, "wide", &[]);
    let module = docent.call("browse_screens", json!({"path": "/wide"}))["uiNarrative"]["navigation"][0]["call"]["arguments"]["path"].take();
    for path in [
        "/",
        "/wide",
        text(&module),
        "/wide/ledger_entry_0",
        "/wide/ledger_entry_0/1",
        "/wide/ledger_entry_7",
        "/wide/_design",
        "/wide/_access",
    ] {
        for tool in ["browse_screens", "get_screen_details", "render_screen"] {
            let screen = docent.as_agent("navigator").text(tool, json!({"path": path}));
            assert!(tokens(&screen) <= MOST_TOKENS, "{tool} {path}: {screen}");
        }
    }
    for (tool, arguments) in [
        ("describe_app", json!({})),
        ("describe_app", json!({"object": "ledger_entry_0"})),
        ("browse_screens", json!({"query": "ledger entry"})),
    ] {
        let told = docent.text(tool, arguments);
        assert!(tokens(&told) <= MOST_TOKENS, "{tool}: {told}");
    }
}

#[test]
fn a_rename_in_the_database_never_shows_what_was_hidden() {
    let (docent, database, _) = attached(&[]);
    docent.write(
        "upsert_permission",
        json!({"role": "viewer", "object": "lines", "operations": ["read"], "rows": "amount gt 1"}),
    );
    docent.write("upsert_page", json!({"name": "Small", "object": "lines", "filter": "amount lt 1"}));
    let renames = "ALTER TABLE clients RENAME password_hash TO pw; ALTER TABLE lines RENAME amount TO net; ALTER TABLE lines RENAME TO items";
    database.execute_batch(renames).unwrap();
    database.execute_batch(r#"CREATE TABLE audit (id INTEGER PRIMARY KEY, body TEXT); INSERT INTO audit VALUES (1, '{"a":{"api_key":"k"}}')"#).unwrap();
    let refresh = |more: &[&str]| printed(&docent.store.try_run(&[&["attach", "refresh", "own"], more].concat()));
    assert_has(refresh(&[]), &["clients.password_hash is gone", "lines is gone", "--renamed"]);
    let told = ["--renamed", "lines=items", "--renamed", "clients.password_hash=pw"];
    assert_has(refresh(&told), &["items.amount is gone"]);
    assert_has(refresh(&[&told[..], &["--renamed", "items.amount=net"]].concat()), &["audit.body"]);
    let viewer = docent.client(&["--user", "v", "--role", "viewer"]);
    assert_eq!((viewer.count("lines", ""), docent.count("lines", "amount lt 1")), (1, 2));
    assert!(!docent.text("list_records", json!({"object": "clients"})).contains("hunter2"));
}
