//! Attaching a PostgreSQL database.

use crate::crawl::crawl;
use crate::insight::figures;
use crate::support::*;

const SCHEMA: &str = r#"
CREATE SCHEMA crm; CREATE SCHEMA stock;
CREATE TYPE crm.stage AS ENUM ('new', 'won', 'lost');
CREATE DOMAIN crm.percent AS numeric(5,2) CHECK (VALUE BETWEEN 0 AND 100);
CREATE TABLE crm.account (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), name varchar(20) NOT NULL UNIQUE, tags text[], api_token text,
  extra jsonb, spot point, span interval, seen timestamptz DEFAULT now(), worth numeric);
COMMENT ON TABLE crm.account IS 'Whom we sell to.'; COMMENT ON COLUMN crm.account.name IS 'As on the invoice.';
CREATE TABLE crm.deal (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, account_id uuid NOT NULL REFERENCES crm.account ON DELETE CASCADE,
  stage crm.stage NOT NULL DEFAULT 'new', odds crm.percent, amount numeric(12,2) CONSTRAINT positive CHECK (amount > 0),
  weighted numeric GENERATED ALWAYS AS (amount * odds / 100) STORED, fee money);
CREATE TABLE stock.account (site text, code int, name text, PRIMARY KEY (site, code));
CREATE TABLE stock.move (id int, day date, site text, code int, units real, PRIMARY KEY (id, day),
  FOREIGN KEY (site, code) REFERENCES stock.account) PARTITION BY RANGE (day);
CREATE TABLE stock.move_2026 PARTITION OF stock.move FOR VALUES FROM ('2026-01-01') TO ('2027-01-01');
CREATE TABLE stock."Odd ""log""" ("what?" text, at timestamp, until date, ratio float8);
ALTER TABLE stock.account ADD old_row jsonb, ADD settings json DEFAULT '{"secret_key": "sk"}';
CREATE VIEW crm.pipeline AS SELECT stage, sum(amount) AS total FROM crm.deal GROUP BY 1;
INSERT INTO crm.account (id, name, tags, api_token, extra, spot, span, worth) VALUES
  ('00000000-0000-0000-0000-000000000001', 'Ängel', '{a,"b c"}', NULL, '{"n": 1}', '(1,2)', '1 day', 1.5),
  ('00000000-0000-0000-0000-000000000002', 'Bolt', NULL, 'tok-123', NULL, NULL, NULL, NULL);
INSERT INTO crm.deal (account_id, stage, odds, amount, fee) VALUES ('00000000-0000-0000-0000-000000000001', 'won', 50, 100.10, 3.5),
  ('00000000-0000-0000-0000-000000000001', 'lost', 0, 7, NULL);
INSERT INTO stock.account VALUES ('a~b', 1, 'Main');
INSERT INTO stock.move VALUES (1, '2026-02-03', 'a~b', 1, 9.8), (2, '2026-02-04', NULL, NULL, 0.1);
INSERT INTO stock."Odd ""log""" VALUES ('x', '2026-03-29 02:30', 'infinity', 'NaN'), ('x', NULL, '2026-01-01', 1);
"#;
const ANGEL: &str = "00000000-0000-0000-0000-000000000001";

fn attached(server: &str, options: &[&str]) -> (Docent, Database) {
    let (database, store) = (Database::create(server), Store::new());
    database.run(SCHEMA);
    store.run(&[&["attach", "postgres", "own", &database.url], options].concat());
    (Docent::on(store, "own", &[]), database)
}

fn contents(database: &Database) -> Vec<Vec<Json>> {
    let tables = ["crm.account", "crm.deal", "stock.account", "stock.move", "(SELECT relname FROM pg_class)"];
    tables.iter().flat_map(|table| database.rows(&format!("SELECT t::text FROM {table} t ORDER BY 1"))).collect()
}

#[test]
fn the_real_schema_is_read() {
    let Some(server) = needs("DOCENT_TEST_POSTGRES") else { return };
    let (docent, database) = attached(&server, &[]);
    let app = docent.call("describe_app", json!({}));
    assert_eq!(app["modules"], json!(["Crm", "Stock"]));
    assert_eq!(
        column(&app["objects"], "name"),
        json!(["account", "deal", "pipeline", "odd_log", "stock_account", "move"])
    );
    assert_has(docent.text("describe_app", json!({"object": "account"})), &["Whom we sell to.", "As on the invoice."]);
    let account = docent.record("account", "angel");
    assert_eq!(
        json!([account["id"], account["tags"], account["extra"], account["spot"], account["span"]]),
        json!([ANGEL, ["a", "b c"], {"n": 1}, "(1,2)", "1 day"])
    );
    assert!(account.get("api_token").is_none());
    assert_eq!(docent.record("stock_account", "Main").as_object().unwrap().len(), 4);
    let deal = docent.record("deal", "1");
    assert_eq!(
        json!([deal["account"], deal["stage"], deal["odds"], deal["weighted"]]),
        json!([ANGEL, "won", "50.00", "50.05"])
    );
    assert_has(
        docent.fail("invalid", "list_records", json!({"object": "deal", "filter": "stage eq 'open'"})),
        &["won"],
    );
    assert_eq!(figures(&docent, "move", json!({"metrics": ["sum(units)"]})), json!([["9.9"]]));
    assert_eq!(docent.count("move", "account.name eq 'Main'"), 1);
    assert_eq!((docent.count("pipeline", "total gt 10"), docent.count("odd_log", "")), (1, 2));
    assert_eq!(docent.call("list_records", json!({"object": "odd_log"}))["records"][0]["at"], "2026-03-29T02:30:00");
    docent.fail("not_found", "get_record", json!({"object": "account", "id": "no uuid"}));
    docent.fail("forbidden", "delete_record", json!({"object": "deal", "id": "2"}));
    crawl(&docent.as_agent("navigator"), 60);
    assert!(docent.store.check_conformance("own", Some(&database.url)) > 100);

    docent.store.run(&["attach", "postgres", "part", &database.url, "--schema", "stock"]);
    docent.in_app("part").fail("not_found", "list_records", json!({"object": "deal"}));
}

#[test]
fn writes_meet_the_databases_own_rules() {
    let Some(server) = needs("DOCENT_TEST_POSTGRES") else { return };
    let (docent, database) = attached(&server, &["--writable"]);
    let before = contents(&database);
    let preview =
        docent.call("create_record", json!({"object": "deal", "data": {"account": "Bolt", "amount": 5, "odds": 10}}));
    assert_has(&preview["notes"], &["sequence"]);
    assert_eq!(contents(&database), before);
    let mut changes = vec![docent.commit(&preview)];
    changes.push(docent.commit(&docent.call(
        "create_record",
        json!({"object": "account", "data": {"name": "Cy", "tags": ["x\"y", null], "spot": "(3,4)"}}),
    )));
    assert_eq!(docent.record("account", "Cy")["tags"], json!(["x\"y", null]));
    let place = docent.ids("stock_account", "")[0].take();
    changes.push(docent.write(
        "create_record",
        json!({"object": "move", "data": {"source_id": 3, "day": "2026-05-05", "account": place}}),
    ));

    let refusal = |code, object: &str, id: &str, data| {
        docent.fail(code, "update_record", json!({"object": object, "id": id, "data": data}))
    };
    let check = refusal("refused", "deal", "1", json!({"amount": 0}));
    assert_has(&check["problems"][0], &["\"amount\"", "positive"]);
    refusal("refused", "deal", "1", json!({"odds": 101}));
    refusal("refused", "deal", "1", json!({"weighted": 1}));
    refusal("invalid", "account", ANGEL, json!({"name": "x".repeat(21)}));
    refusal("invalid", "account", ANGEL, json!({"spot": "here"}));
    refusal("conflict", "account", ANGEL, json!({"name": "Bolt"}));
    docent.fail("refused", "create_record", json!({"object": "move", "data": {"source_id": 4, "day": "2030-01-01"}}));
    assert_eq!(docent.call("delete_record", json!({"object": "account", "id": "Bolt"}))["undo"], "none");

    changes.push(docent.write("delete_record", json!({"object": "account", "id": ANGEL})));
    assert_eq!(docent.count("deal", ""), 1);
    changes.iter().rev().for_each(|change| _ = docent.undo(change));
    assert_eq!(contents(&database), before);
    assert!(docent.store.check_conformance("own", Some(&database.url)) > 100);
    assert_eq!(contents(&database), before);
}

#[test]
fn credentials_are_never_stored_plain_or_printed() {
    let Some(server) = needs("DOCENT_TEST_POSTGRES") else { return };
    let (database, store) = (Database::create(&server), Store::sqlite());
    database.run("CREATE TABLE t (id int PRIMARY KEY)");
    let url = database.url.replace('@', ":s3cret-word@");
    let mut told = store.run(&["attach", "postgres", "sealed", &url]);
    told += &store.refusal(&["attach", "postgres", "wrong", &format!("{url}_absent")]);
    told += &printed(
        &store.command(&["attach", "postgres", "named", "env:OWN_URL"]).env("OWN_URL", &url).output().unwrap(),
    );
    for command in [
        &["attach", "list"][..],
        &["app", "export", "sealed"],
        &["call", "get_backend_status"],
        &["call", "list_changes", "--json"],
    ] {
        told += &store.run(command);
    }
    assert_has(&told, &["named is attached", "OWN_URL, which is not set"]);
    store.run(&["backup", &store.folder().join("backup").display().to_string()]);
    told += &store.on_disk();
    assert!(!told.contains("s3cret-word"));
    let other_key = store.command(&["attach", "list"]).env("DOCENT_SECRET_KEY", "k".repeat(32)).output().unwrap();
    assert_has(printed(&other_key), &["another key"]);
}

#[test]
fn it_recovers_from_an_outage_and_settles_a_commit_that_was_cut_off() {
    if needs("DOCENT_TEST_POSTGRES").is_none() {
        return;
    }
    let cluster = Cluster::new();
    let (mut docent, database) = attached(&cluster.start(&[]), &["--writable"]);
    let status = |docent: &Docent| docent.get("/api/v1/data/own/deal").status;
    let preview = docent.call("update_record", json!({"object": "deal", "id": "1", "data": {"odds": 60}}));
    cluster.crash();
    assert_eq!(status(&docent), 503);
    docent.restart();
    assert_eq!((docent.get("/healthz").status, status(&docent)), (200, 503));
    docent.call("browse_screens", json!({"path": "/own"}));
    cluster.start(&[]);
    eventually("recovery", || status(&docent) == 200);

    // The commit waits for a standby that never comes, so its answer is lost after it has taken effect.
    let wait_for = |names: &str| {
        database.run(&format!("ALTER SYSTEM SET synchronous_standby_names='{names}'"));
        database.run("SELECT pg_reload_conf()");
        let is_set = || database.rows("SHOW synchronous_standby_names")[0][0] == names;
        eventually("the new setting", is_set);
        std::thread::sleep(std::time::Duration::from_millis(300));
    };
    wait_for("absent");
    let (client, path) = ((*docent).clone(), format!("/api/v1/changes/{}/commit", text(&preview["change"])));
    let sending = std::thread::spawn(move || client.try_send("POST", &path, &[], "").is_err());
    eventually("the commit", || {
        !database.rows("SELECT state FROM pg_stat_activity WHERE wait_event='SyncRep'").is_empty()
    });
    docent.restart();
    assert!(sending.join().unwrap());
    let change = json!({"change": preview["change"]});
    assert_eq!(docent.call("commit_change", change.clone())["status"], "outcome_unknown");
    wait_for("");
    eventually("settling", || docent.call("get_change", change.clone())["status"] == "committed");
    assert_eq!(docent.record("deal", "1")["odds"], "60.00");
    docent.undo(&change);
    docent.store.run(&["audit", "verify"]);
}
