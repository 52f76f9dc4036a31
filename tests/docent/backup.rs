//! `docent backup` and `docent restore`, within a kind of store and across the two.

use crate::support::*;

/// Every record as the tools give it, and every row of Docent's own tables that outlasts a restore unchanged.
fn everything(docent: &Docent) -> Json {
    let mut all = Vec::new();
    for app in items(&docent.call("list_apps", json!({}))["apps"]) {
        let client = docent.in_app(text(&app["name"]));
        all.push(client.call("get_app", json!({})));
        for object in items(&client.call("describe_app", json!({}))["objects"]) {
            all.push(client.call("list_records", json!({"object": object["name"], "limit": 1000}))["records"].take());
        }
    }
    let own = ["users", "memberships", "tokens", "counters", "files", "changes", "audit"].map(|table| {
        let mut rows: Vec<String> = docent
            .store
            .rows(&format!("SELECT * FROM docent_{table}"))
            .iter()
            .map(|row| json!(row).to_string())
            .collect();
        assert!(!rows.is_empty(), "{table} proves nothing");
        rows.sort();
        rows
    });
    json!([all, own])
}

fn restored(store: Store, backup: &std::path::Path, token: &str) -> Docent {
    assert_has(store.run(&["restore", backup.to_str().unwrap()]), &["Restored"]);
    let server = store.serve(&[]);
    let client = Client::new(&server.url, token).in_app("shop");
    Docent::with(store, server, client)
}

#[test]
fn a_backup_restores_whole_into_either_store() {
    let docent = Docent::shop();
    docent.store.install(LAB);
    let clerk = docent.client(&["--user", "clerk", "--role", "operator", "--app", "shop"]);
    let sample = json!({"name": "é'\"\\", "count": "9007199254740993", "cost": "-12345678901234567.89", "weight": 1e-7, "at": "2026-01-01T00:00:00.000001Z", "day": "0001-01-01", "flag": false, "extra": {"z": "\u{0}", "a": [1.10]}});
    docent.in_app("lab").create("sample", sample);
    docent.write("upsert_property", json!({"object": "product", "name": "photo", "type": "file"}));
    docent.update("product", "PROD-001", json!({"photo": {"name": "a.txt", "text": "picture"}}));
    docent.write("delete_record", json!({"object": "order", "id": "ORD-00200"}));
    let keyed = json!({"object": "customer", "data": {"name": "Once"}, "idempotencyKey": "k"});
    let (receipt, preview) = (
        clerk.write("create_record", keyed.clone()),
        clerk.call("run_action", json!({"action": "approve", "id": "ORD-00190"})),
    );
    eventually("logging", || !docent.store.rows("SELECT 1 FROM docent_log WHERE tool='run_action'").is_empty());

    let (file, original) = (docent.store.folder().join("backup"), everything(&docent));
    docent.store.run(&["backup", file.to_str().unwrap()]);
    for store in [Some(Store::sqlite()), Store::postgres()].into_iter().flatten() {
        let copy = restored(store, &file, &docent.token);
        assert_eq!(everything(&copy), original);
        assert!(!copy.store.rows("SELECT 1 FROM docent_log WHERE tool='run_action'").is_empty());
        let clerk = Client::new(&copy.url, &clerk.token).in_app("shop");
        assert_eq!(
            (clerk.write("create_record", keyed.clone()), clerk.commit(&preview)["status"].take()),
            (receipt.clone(), json!("committed"))
        );
        assert_eq!(clerk.get("/api/v1/data/shop/product/PROD-001/photo").body, "picture");
        assert_eq!(clerk.create("order", json!({"customer": "muller werkzeugbau"})), "ORD-00201");
        assert_eq!(clerk.count("promotion", "products eq 'Workbench'"), 1);
        assert_has(copy.store.refusal(&["restore", file.to_str().unwrap()]), &["in use already"]);
    }
}

#[test]
fn a_backup_taken_during_writes_is_consistent() {
    let docent = Docent::shop();
    let file = docent.store.folder().join("backup");
    std::thread::scope(|scope| {
        let backing_up = scope.spawn(|| docent.store.run(&["backup", file.to_str().unwrap()]));
        while !backing_up.is_finished() {
            docent.create("order", json!({"customer": "CUST-040", "lines": [{"product": "PROD-001", "quantity": 1}]}));
        }
    });
    let store = Store::sqlite();
    store.run(&["restore", file.to_str().unwrap()]);
    let copy = Docent::on(store, "shop", &[]);
    let audited = copy.store.rows("SELECT 1 FROM docent_audit WHERE tool='create_record'").len() as u64;
    assert_eq!(
        [copy.count("order", "customer eq 'CUST-040'"), copy.count("order_line", "order.customer eq 'CUST-040'")],
        [audited; 2]
    );
}

#[test]
fn a_bad_backup_is_refused_and_nothing_is_overwritten() {
    let (source, target) = (Docent::shop(), Store::new());
    let file = source.store.folder().join("backup");
    let path = file.to_str().unwrap();
    source.store.run(&["backup", path]);
    assert_has(source.store.refusal(&["backup", path]), &["exists already"]);
    let whole = std::fs::read(&file).unwrap();
    for damaged in [&whole[..whole.len() / 2], &[], &b"name: shop\n".repeat(99)] {
        std::fs::write(&file, damaged).unwrap();
        assert_has(target.refusal(&["restore", path]), &["Cannot restore"]);
    }
    std::fs::write(&file, whole).unwrap();
    target.run(&["restore", path]);
}
