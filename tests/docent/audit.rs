//! The audit trail, its chain, and the lists of changes and calls.

use crate::support::*;

/// A store with five sealed price changes, and the head of its trail.
fn sealed() -> (Docent, String) {
    let docent = Docent::shop();
    (1..=5).for_each(|price| _ = docent.update("product", "PROD-001", json!({"price": price})));
    let is_sealed = "SELECT 1 FROM docent_seals WHERE entry=(SELECT max(id) FROM docent_audit)";
    eventually("sealing", || !docent.store.rows(is_sealed).is_empty());
    let head = docent.store.run(&["audit", "verify"]).rsplit(' ').next().unwrap().to_owned();
    (docent, head)
}

#[test]
fn an_edited_removed_or_reordered_entry_is_found() {
    let swap = ["UPDATE docent_audit SET id=-id WHERE id IN (4,5)", "UPDATE docent_audit SET id=9+id WHERE id<0"];
    let cases: [(&[&str], &str); 5] = [
        (&["UPDATE docent_audit SET detail=replace(detail,'3.00','8.00') WHERE id=5"], "entry 5 has been edited"),
        (&["UPDATE docent_audit SET user_name='other' WHERE id=3"], "entry 3 has been edited"),
        (&["DELETE FROM docent_audit WHERE id=4"], "entry 4 is missing"),
        (&swap, "replaced or reordered"),
        (&["DELETE FROM docent_audit WHERE id=7"], "ends at entry 6"),
    ];
    for (statements, finding) in cases {
        let (docent, _) = sealed();
        statements.iter().for_each(|sql| _ = docent.store.rows(sql));
        assert_has(docent.store.refusal(&["audit", "verify"]), &[finding]);
    }
}

#[test]
fn a_cut_or_rewritten_tail_is_found_by_an_earlier_head() {
    let (docent, head) = sealed();
    docent.update("product", "PROD-001", json!({"price": 6}));
    assert_has(docent.store.run(&["audit", "verify", "--head", &head]), &["8 entries"]);
    docent.store.rows("DELETE FROM docent_audit WHERE id>5");
    docent.store.rows("DELETE FROM docent_history WHERE entry>5");
    docent.store.rows("DELETE FROM docent_seals");
    docent.store.run(&["audit", "verify"]);
    assert_has(docent.store.refusal(&["audit", "verify", "--head", &head]), &["once reached 7"]);
    (7..=9).for_each(|price| _ = docent.update("product", "PROD-001", json!({"price": price})));
    assert_has(docent.store.refusal(&["audit", "verify", "--head", &head]), &["not the trail"]);
}

#[test]
fn a_backup_keeps_the_chain_and_the_means_to_undo() {
    let (docent, head) = sealed();
    let dropped = docent.write("delete_property", json!({"object": "customer", "name": "phone"}));
    let copy = docent.store.copy();
    copy.run(&["audit", "verify", "--head", &head]);
    let copy = Docent::on(copy, "shop", &[]);
    copy.write("undo_change", json!({"change": dropped["change"]}));
    assert!(copy.record("customer", "CUST-002")["phone"].is_string());
    assert_eq!(
        items(&copy.call("list_changes", json!({"app": "shop", "object": "product", "id": "PROD-001"}))["changes"])
            .len(),
        5
    );
}

#[test]
fn a_record_shows_its_history_and_lists_page_through_it() {
    let (docent, _) = sealed();
    docent.write("upsert_object", json!({"name": "category", "title": "Kind"}));
    let screen = docent.call("render_screen", json!({"path": "/shop/Product/PROD-001"}));
    assert_eq!(screen["lists"][0]["records"][0]["summary"], "PROD-001: price 4.00 → 5.00");
    for (arguments, count) in
        [(json!({"app": "shop", "object": "product", "id": "Blue Widget"}), 5), (json!({"app": "shop"}), 7)]
    {
        let (mut call, mut changes) = (json!({"tool": "list_changes", "arguments": arguments}), Vec::new());
        call["arguments"]["limit"] = 2.into();
        while call["tool"] == "list_changes" {
            let mut page = docent.follow(&call);
            changes.extend(items(&column(&page["changes"], "change")).to_vec());
            call = page["calls"][0].take();
        }
        changes.dedup();
        assert_eq!(changes.len(), count);
    }

    let line = docent.record("order", "ORD-00200")["lines"][0]["id"].take();
    docent.write("delete_record", json!({"object": "order_line", "id": line}));
    docent.write("delete_record", json!({"object": "order", "id": "ORD-00200"}));
    let history = docent.call("list_changes", json!({"app": "shop", "object": "order", "id": "ORD-00200"}));
    assert_eq!(items(&history["changes"]).len(), 2, "a deleted record has its own history and its lines'");
}

#[test]
fn each_way_of_ending_is_logged_with_its_caller_and_without_secrets() {
    let docent = Docent::lab();
    let clerk =
        docent.client(&["--user", "clerk", "--role", "operator", "--script-millis", "50"]).as_agent("navigator");
    clerk.execute("create_record", json!({"object": "team", "data": {"rank": format!("Bearer {}", docent.token)}}));
    clerk.execute("delete_app", json!({}));
    clerk.execute("run_action", json!({"action": "misbehave", "parameters": {"how": "loop"}}));
    let calls = || docent.call("list_calls", json!({"user": "clerk"}))["entries"].take();
    eventually("logging", || items(&calls()).len() >= 3);
    assert_eq!(column(&calls(), "outcome"), json!(["timeout", "forbidden", "invalid"]));
    assert!(
        items(&calls()).iter().all(|call| call["agent"] == "navigator" && text(&call["token"]).starts_with("tok_"))
    );
    assert_has(&calls()[2]["detail"], &["Bearer dct_…"]);
    assert_eq!(items(&clerk.call("list_calls", json!({}))["entries"]).len(), 3);
    clerk.fail("forbidden", "list_calls", json!({"user": "owner"}));
}

#[test]
fn calls_that_are_turned_away_are_logged_too() {
    let docent = Docent::shop();
    let clerk = docent.client(&["--user", "clerk", "--role", "viewer", "--rate", "1"]);
    let outcomes = |count| {
        let errors = || docent.call("list_calls", json!({"outcome": "error"}))["entries"].take();
        eventually("logging", || items(&errors()).len() == count);
        errors()
    };
    (0..2).for_each(|_| _ = clerk.execute("list_apps", json!({})));
    outcomes(1);
    docent.store.run(&["token", "revoke", &clerk.token]);
    assert_eq!(clerk.get("/api/app").status, 401);
    let errors = outcomes(2);
    assert_eq!(column(&errors, "outcome"), json!(["unauthenticated", "rate_limited"]));
    assert_eq!(errors[0]["token"], errors[1]["token"]);
    docent.fail("invalid", "list_calls", json!({"outcome": "denied"}));
}

#[test]
fn the_log_is_kept_only_for_the_stated_time() {
    let docent = Docent::start(None, &["--demo", "--log-time", "2s"]);
    docent.record("product", "PROD-001");
    eventually("logging", || !docent.store.rows("SELECT 1 FROM docent_log").is_empty());
    eventually("forgetting", || docent.store.rows("SELECT 1 FROM docent_log").is_empty());
}

#[test]
fn a_records_history_is_the_same_however_large_the_change() {
    let docent = Docent::shop();
    let create = json!({"op": "create", "object": "order", "data": {"customer": "CUST-001", "lines": [{"product": "PROD-001", "quantity": 2}]}});
    let clerk = docent.client(&["--user", "clerk", "--role", "viewer"]);
    let [small, large] = [1, 30].map(|orders| {
        let saved = docent.write("apply_batch", json!({"operations": vec![&create; orders]}));
        let id = text(&saved["effects"][0]["id"]);
        let history = clerk.call("list_changes", json!({"app": "shop", "object": "order", "id": id}))["changes"].take();
        assert_eq!(column(&history, "change"), json!([saved["change"]]));
        ["user", "status", "tool", "summary"].map(|key| text(&history[0][key]).replace(id, "it"))
    });
    assert_eq!(small, large);
    assert_has(&large[3], &["1 more record"]);
}
