//! Previews, commits, staleness, retries, approval and the audit trail.

use sha2::Digest;

use crate::support::*;

fn price(value: &str) -> Json {
    json!({"object": "product", "id": "PROD-001", "data": {"price": value}})
}

fn new_order() -> Json {
    json!({"object": "order", "data": {"customer": "CUST-001", "lines": [{"product": "PROD-001", "quantity": 2}]}})
}

fn with(mut arguments: Json, name: &str, value: impl Into<Json>) -> Json {
    arguments[name] = value.into();
    arguments
}

#[test]
fn a_preview_has_the_documented_shape() {
    let docent = Docent::shop();
    let mut preview = docent.call("update_record", price("35.99"));
    let id = preview["change"].clone();
    assert!(text(&id).starts_with("chg_") && preview.as_object_mut().unwrap().remove("expires").is_some());
    assert_eq!(preview.as_object_mut().unwrap().remove("by").unwrap()["interface"], "agent-api");
    let expected = json!({
        "change": id, "status": "preview", "summary": "PROD-001: price 29.99 → 35.99",
        "effects": [{"op": "update", "object": "product", "id": "PROD-001", "before": {"price": "29.99"}, "after": {"price": "35.99"}}],
        "output": null, "request": {"method": "PATCH", "path": "/api/v1/data/shop/product/PROD-001", "body": {"price": "35.99"}},
        "rehearsed": true, "undo": "restore", "app": "shop", "tool": "update_record", "user": "owner",
        "next": [{"tool": "commit_change", "arguments": {"change": id}}],
    });
    assert_eq!(preview, expected);
    assert_eq!(docent.record("product", "PROD-001")["price"], "29.99");
}

#[test]
fn only_an_explicit_false_commits() {
    let docent = Docent::shop();
    let status = |tool: &str, arguments: Json, beside: Json| {
        let arguments = if tool.contains("record") { with(arguments, "app", "shop") } else { arguments };
        docent.post("/api/agent/execute", &json!({"name": tool, "arguments": arguments, "dryRun": beside})).json()["result"]["status"].take()
    };
    let screen = json!({"path": "/shop/Product/EditPrices", "action": "update", "parameters": {"productId": "PROD-001", "price": 1}, "dryRun": false});
    let preview = docent.call("update_record", price("2"));
    assert_eq!(status("update_record", with(price("1"), "dryRun", false), json!(true)), "preview");
    assert_eq!(status("update_record", with(price("1"), "dryRun", true), json!(false)), "preview");
    assert_eq!(status("render_screen", screen, json!(false)), "preview");
    let tool_as_action =
        json!({"path": "/shop", "action": "update_record", "parameters": with(price("1"), "dryRun", false)});
    assert_eq!(status("render_screen", tool_as_action, json!(false)), "preview");
    assert_eq!(status("commit_change", json!({"change": preview["change"]}), json!(true)), "preview");
    docent.fail(
        "not_found",
        "render_screen",
        json!({"path": "/", "action": "commit_change", "parameters": {"change": preview["change"]}}),
    );
    assert_eq!(docent.record("product", "PROD-001")["price"], "29.99");
    assert_eq!(status("update_record", price("1"), json!(false)), "committed");
    assert_eq!(status("update_record", with(price("3"), "dry_run", "false"), Json::Null), "committed");
}

#[test]
fn a_preview_survives_a_crash_and_commits_once() {
    let mut docent = Docent::shop();
    let preview = docent.call("create_record", new_order());
    docent.restart();
    let (_server, other) = docent.replica();
    let clients = [(*docent).clone(), other];
    let receipts: Vec<Json> = std::thread::scope(|scope| {
        let commits: Vec<_> =
            clients.iter().cycle().take(8).map(|client| scope.spawn(|| client.commit(&preview))).collect();
        commits.into_iter().map(|commit| commit.join().unwrap()).collect()
    });
    assert!(receipts.iter().all(|receipt| *receipt == receipts[0] && receipt["status"] == "committed"));
    assert_eq!(docent.call("get_change", json!({"change": preview["change"]})), receipts[0]);
    docent.restart();
    assert_eq!(docent.count("order", ""), 201);
}

#[test]
fn a_stale_commit_is_refused_with_a_fresh_preview() {
    let docent = Docent::shop();
    let (change, order) = (docent.call("update_record", price("35.99")), docent.call("create_record", new_order()));
    docent.write("update_record", price("31"));
    let error = docent.fail("stale", "commit_change", json!({"change": change["change"]}));
    assert_eq!(error["preview"]["summary"], "PROD-001: price 31.00 → 35.99");
    assert_has(&error["message"], &["29.99 → 35.99", "31.00 → 35.99"]);
    assert_has(docent.fail("stale", "commit_change", json!({"change": order["change"]})), &["price 31.00"]);
    assert_eq!(
        (docent.record("product", "PROD-001")["price"].take(), docent.count("order", "")),
        (json!("31.00"), 200)
    );

    // The old preview must not come back to life beside the fresh one.
    docent.write("update_record", price("29.99"));
    docent.fail("stale", "commit_change", json!({"change": change["change"]}));
    docent.write("update_record", price("31"));
    assert_eq!(docent.follow(&error["next"][0])["status"], "committed");
}

#[test]
fn a_commit_that_would_touch_other_records_is_stale_and_guards_run_again() {
    let docent = Docent::shop();
    let (delete, place) =
        (json!({"object": "order", "id": "ORD-00200"}), json!({"action": "place", "id": "ORD-00200"}));
    let previews = [docent.call("delete_record", delete), docent.call("run_action", place.clone())];
    docent.update("order", "ORD-00200", json!({"lines": [{"product": "PROD-001", "quantity": 1}]}));
    previews.iter().for_each(|preview| _ = docent.fail("stale", "commit_change", json!({"change": preview["change"]})));
    let preview = docent.call("run_action", place);
    docent.act("order", "ORD-00200", "cancel");
    docent.fail("refused", "commit_change", json!({"change": preview["change"]}));
}

#[test]
fn a_transition_is_stale_where_what_it_agrees_to_has_changed() {
    let docent = Docent::shop();
    let place = json!({"action": "place", "id": "ORD-00200"});
    assert_has(
        docent.text("run_action", place.clone()),
        &["For order ORD-00200 (customer.name \"Beacon Sign Company\"", "total 189.00"],
    );
    for data in [json!({"customer": "CUST-005"}), json!({"lines": [{"id": "LINE-00436", "price": 9999}]})] {
        let preview = docent.call("run_action", place.clone());
        docent.update("order", "ORD-00200", data);
        docent.fail("stale", "commit_change", json!({"change": preview["change"]}));
    }
    let preview = docent.call("run_action", place);
    docent.update("order", "ORD-00200", json!({"note": "Any time"}));
    docent.commit(&preview);
}

#[test]
fn concurrent_orders_do_not_spoil_each_other() {
    let docent = Docent::shop();
    let on_hand = docent.record("stock", "STK-001")["on_hand"].as_i64().unwrap();
    let created = [docent.call("create_record", new_order()), docent.call("create_record", new_order())];
    let unrelated =
        docent.call("update_record", json!({"object": "product", "id": "PROD-001", "data": {"description": "New"}}));
    assert_eq!(created[0]["effects"][0]["id"], created[1]["effects"][0]["id"]);
    let ids = created.map(|preview| docent.commit(&preview)["effects"][0]["id"].take());
    assert_eq!(ids, ["ORD-00201", "ORD-00202"]);
    for action in ["place", "approve", "ship"] {
        let previews = ids.clone().map(|id| docent.call("run_action", json!({"action": action, "id": id})));
        previews.iter().for_each(|preview| _ = docent.commit(preview));
    }
    docent.commit(&unrelated);
    assert_eq!(docent.record("stock", "STK-001")["on_hand"], on_hand - 4);
}

#[test]
fn clocks_and_generated_ids_are_not_compared_even_inside_text() {
    let docent = Docent::lab();
    let preview = docent.call("create_record", json!({"object": "account", "data": {"name": "Late"}}));
    docent.create("account", json!({"name": "Early"}));
    std::thread::sleep(std::time::Duration::from_millis(1100));
    let (shown, saved) = (&preview["effects"], &docent.commit(&preview)["effects"]);
    assert_ne!(shown[0]["after"]["review_at"], saved[0]["after"]["review_at"]);
    assert!(
        text(&shown[1]["after"]["text"]).starts_with("A1 at") && text(&saved[1]["after"]["text"]).starts_with("A2 at")
    );
}

#[test]
fn an_idempotency_key_writes_once() {
    let docent = Docent::shop();
    let keyed = || with(new_order(), "idempotencyKey", "k1");
    let earlier_preview = docent.call("create_record", keyed());
    let receipts: Vec<Json> = std::thread::scope(|scope| {
        let writes: Vec<_> = (0..6).map(|_| scope.spawn(|| docent.write("create_record", keyed()))).collect();
        writes.into_iter().map(|write| write.join().unwrap()).collect()
    });
    assert!(receipts.iter().all(|receipt| *receipt == receipts[0]));
    assert_eq!(docent.commit(&earlier_preview), receipts[0]);
    assert_eq!(docent.call("create_record", keyed()), receipts[0]);
    assert_eq!(docent.count("order", ""), 201);

    docent.fail("conflict", "update_record", with(price("1"), "idempotencyKey", "k1"));
    docent.client(&["--user", "other", "--role", "operator"]).write("create_record", keyed());
    assert_eq!(docent.count("order", ""), 202);
}

#[test]
fn previews_expire_and_are_then_forgotten() {
    let docent = Docent::start(None, &["--demo", "--preview-seconds", "0.25"]);
    let saved = docent.write("update_record", price("30"));
    let change = json!({"change": docent.call("update_record", price("31"))["change"]});
    eventually("expiry", || docent.call("get_change", change.clone())["status"] == "expired");
    let error = docent.fail("expired", "commit_change", change.clone());
    assert_eq!(docent.follow(&error["next"][0])["summary"], "PROD-001: price 30.00 → 31.00");
    eventually("the clean-up", || {
        docent.store.rows("SELECT 1 FROM docent_changes WHERE status<>'committed'").is_empty()
    });
    docent.fail("not_found", "commit_change", change);
    assert_eq!(docent.commit(&saved)["status"], "committed");
}

#[test]
fn a_risky_change_waits_for_a_person() {
    let docent = Docent::shop();
    let batch = |size: usize| json!({"operations": vec![json!({"op": "create", "object": "customer", "data": {"name": "Bulk"}}); size]});
    let clerk = docent.client(&["--user", "clerk", "--role", "operator"]);
    assert_eq!(clerk.write("apply_batch", batch(25))["status"], "committed");
    let preview = clerk.call("apply_batch", batch(40));
    let change = json!({"change": preview["change"]});
    let waiting = clerk.text("commit_change", change.clone());
    assert_has(&waiting, &["Not saved", "more than 25 records", "effects 1–30 of 40"]);
    assert!(!waiting.contains("docent approve"));
    assert_has(clerk.mcp(&printed_calls(&waiting)[1]), &["effects 31–40 of 40"]);

    let unchecked = docent.client(&["--user", "clerk", "--writes", "auto"]);
    assert_eq!(unchecked.commit(&preview)["status"], "awaiting_approval");
    assert_eq!(docent.count("customer", ""), 65);
    assert_has(docent.store.run(&["approve", text(&preview["change"])]), &["Saved"]);
    assert_eq!(
        (clerk.call("get_change", change)["status"].take(), docent.count("customer", "")),
        (json!("committed"), 105)
    );
    assert!(!docent.store.try_run(&["reject", text(&preview["change"])]).status.success());
}

#[test]
fn approval_checks_rights_and_staleness_again() {
    let docent = Docent::shop();
    let careful = docent.client(&["--user", "careful", "--role", "operator", "--writes", "ask"]);
    let waiting = ["1", "2", "3"].map(|value| text(&careful.write("update_record", price(value))["change"]).to_owned());
    docent.store.run(&["reject", &waiting[0]]);
    careful.fail("rejected", "commit_change", json!({"change": waiting[0]}));
    docent.write("update_record", price("9"));
    assert_has(docent.store.refusal(&["approve", &waiting[1]]), &["stale"]);
    docent.client(&["--user", "careful", "--role", "viewer"]);
    assert_has(docent.store.refusal(&["approve", &waiting[2]]), &["forbidden"]);
    assert_eq!(docent.record("product", "PROD-001")["price"], "9.00");
}

#[test]
fn a_commit_is_audited_with_its_values_and_other_calls_are_logged() {
    let docent = Docent::shop();
    let (clerk, viewer) = (
        docent.client(&["--user", "clerk", "--role", "operator"]),
        docent.client(&["--user", "viewer", "--role", "viewer"]),
    );
    let preview = clerk.call("update_record", price("35.99"));
    clerk.as_agent("navigator").mcp(&preview["next"][0]);
    clerk.commit(&preview);
    let columns = "at,user_name,token,agent,interface,tool,outcome,change,detail,digest";
    let [entry] = &docent.store.rows(&format!("SELECT {columns} FROM docent_audit WHERE user_name='clerk'"))[..] else {
        panic!("not one entry")
    };
    assert_eq!(
        [1, 3, 4, 5, 6].map(|index| text(&entry[index])),
        ["clerk", "navigator", "mcp", "commit_change", "committed"]
    );
    assert_eq!(format!("chg_{}", entry[7]), preview["change"]);
    assert_has(text(&entry[8]), &[r#""before":{"price":"29.99"},"after":{"price":"35.99"}"#]);
    let digest = sha2::Sha256::digest(format!("{}{}", json!(entry[..8]), text(&entry[8])));
    assert_eq!(digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>(), entry[9]);

    clerk.execute("update_record", price("free"));
    viewer.execute("update_record", price("1"));
    viewer.record("product", "PROD-001");
    let logged = || json!(docent.store.rows("SELECT user_name,outcome FROM docent_log ORDER BY id"));
    let expected = json!([
        ["clerk", "preview"],
        ["clerk", "read"],
        ["clerk", "invalid"],
        ["viewer", "forbidden"],
        ["viewer", "read"]
    ]);
    eventually("logging", || logged() == expected);
}

#[test]
fn a_write_whose_audit_entry_fails_is_not_saved() {
    let docent = Docent::shop();
    docent.store.rows("CREATE UNIQUE INDEX broken ON docent_audit (tool)");
    docent.write("update_record", price("29.99"));
    assert!(docent.execute("update_record", with(price("1"), "dryRun", false)).get("error").is_some());
    assert_eq!(docent.record("product", "PROD-001")["price"], "29.99");
}
