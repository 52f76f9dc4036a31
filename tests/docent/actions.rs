//! State machines, guards, hooks and scripts.

use crate::support::*;

fn stock(docent: &Docent, id: &str) -> (i64, i64) {
    let stock = docent.record("stock", id);
    (stock["on_hand"].as_i64().unwrap(), stock["reserved"].as_i64().unwrap())
}

fn order(docent: &Client, product: &str, quantity: i64) -> String {
    docent.create("order", json!({"customer": "CUST-001", "lines": [{"product": product, "quantity": quantity}]}))
}

#[test]
fn orders_reserve_release_and_ship_stock() {
    let docent = Docent::shop();
    let (on_hand, reserved) = stock(&docent, "STK-001");
    let (cancelled, shipped) = (order(&docent, "PROD-001", 4), order(&docent, "PROD-001", on_hand - reserved + 3));
    docent.act("order", &cancelled, "place");
    assert_eq!(stock(&docent, "STK-001"), (on_hand, reserved + 4));
    docent.act("order", &cancelled, "cancel");
    assert_eq!(stock(&docent, "STK-001"), (on_hand, reserved));

    let second = stock(&docent, "STK-002");
    docent.act("order", &shipped, "place");
    assert_eq!((stock(&docent, "STK-001"), stock(&docent, "STK-002")), ((on_hand, on_hand), (second.0, second.1 + 3)));
    docent.fail("refused", "update_record", json!({"object": "stock", "id": "STK-001", "data": {"on_hand": 1}}));
    let error = docent.fail("refused", "run_action", json!({"action": "ship", "id": shipped}));
    assert_has(&error["message"], &["needs status approved, not placed"]);
    docent.act("order", &shipped, "approve");
    docent.act("order", &shipped, "ship");
    assert_eq!(
        (stock(&docent, "STK-001"), stock(&docent, "STK-002")),
        ((reserved, reserved), (second.0 - 3, second.1))
    );
    docent.fail("refused", "run_action", json!({"action": "cancel", "id": shipped}));
}

#[test]
fn an_order_cannot_take_more_than_there_is() {
    let docent = Docent::shop();
    let place = |lines: Json| {
        let id = docent.create("order", json!({"customer": "CUST-001", "lines": lines}));
        docent.fail("refused", "run_action", json!({"action": "place", "id": id, "dryRun": false}))
    };
    assert_has(place(json!([])), &["no lines"]);
    assert_has(
        place(json!([{"product": "Fax Paper Roll", "quantity": 1}])),
        &[
            "off sale",
            "more than its product has",
            "quantity 1, product.name \\\"Fax Paper Roll\\\", product.available 0",
        ],
    );
    assert_has(
        place(json!([{"product": "Tool Chest", "quantity": 2}, {"product": "Tool Chest", "quantity": 1}])),
        &["1 more of PROD-054"],
    );
    assert_eq!(docent.record("product", "PROD-054")["available"], 2);
}

#[test]
fn fifty_clients_sell_exactly_the_last_six() {
    let docent = Docent::shop();
    let buy = || {
        let create = json!({"op": "create", "object": "order", "data": {"customer": "CUST-001", "lines": [{"product": "PROD-015", "quantity": 1}]}});
        docent
            .execute("apply_batch", json!({"operations": [create, {"action": "place", "id": "$1"}], "dryRun": false}))
            .get("result")
            .is_some()
    };
    let sold = std::thread::scope(|scope| {
        (0..50)
            .map(|_| scope.spawn(buy))
            .collect::<Vec<_>>()
            .into_iter()
            .map(|buyer| buyer.join().unwrap())
            .filter(|sold| *sold)
            .count()
    });
    assert_eq!((sold, docent.count("order", "")), (6, 206));
    assert_eq!(docent.record("product", "PROD-015")["available"], 0);
}

fn accounts() -> Docent {
    let docent = Docent::lab();
    docent.create("account", json!({"name": "Main"}));
    docent.create("account", json!({"name": "Savings", "ceiling": 50}));
    docent.write("run_action", json!({"action": "deposit", "id": "Main", "parameters": {"amount": "100.10"}}));
    docent
}

#[test]
fn parameters_and_guards_report_everything() {
    let docent = accounts();
    let transfer =
        |parameters: Json| json!({"action": "transfer", "id": "A1", "parameters": parameters, "dryRun": false});
    let error = docent.fail("invalid", "run_action", transfer(json!({"amont": 1})));
    assert_eq!(column(&error["problems"], "field"), json!(["amont", "to", "amount", "reason"]));
    assert_has(&error["problems"], &["Did you mean amount?", "(rent, gift)"]);

    let closed = docent.create("account", json!({"name": "Old"}));
    docent.act("account", &closed, "close");
    let error = docent.fail("refused", "run_action", transfer(json!({"to": "Old", "amount": 500, "reason": "rent"})));
    assert_has(&error["problems"], &["balance is too low", "other account is closed"]);
    let error =
        docent.fail("refused", "run_action", transfer(json!({"to": "Savings", "amount": 60, "reason": "rent"})));
    assert_has(&error["message"], &["A2", "pass its ceiling"]);

    docent.call("run_action", transfer(json!({"toId": "Savings", "amount": 0.2, "reason": "Gift"})));
    assert_eq!(
        column(&docent.call("list_records", json!({"object": "account"}))["records"], "balance"),
        json!(["99.90", "0.20", "0.00"])
    );
    assert_has(docent.fail("not_found", "run_action", json!({"action": "deposti"})), &["Did you mean deposit?"]);
    assert_has(
        docent.fail("invalid", "run_action", json!({"action": "deposit"})),
        &["Name the account", "required (decimal)"],
    );
}

#[test]
fn hooks_run_before_and_after() {
    let docent = accounts();
    docent.update("account", "A2", json!({"name": "Reserve"}));
    let account = docent.record("account", "A2");
    assert_eq!((&account["code"], &account["opened_by"]), (&json!("RESERVE"), &json!("owner")));
    assert_eq!(docent.act("account", "A1", "halve")["effects"][0]["after"], json!({"balance": "50.05"}));
    assert_has(
        docent.fail("refused", "delete_record", json!({"object": "account", "id": "A1"})),
        &["It still holds money."],
    );
    docent.write("delete_record", json!({"object": "account", "id": "A2"}));
    let events = column(&docent.call("list_records", json!({"object": "event"}))["records"], "text");
    let moves: Vec<&str> = items(&events).iter().map(|event| text(event).rsplit_once(": ").unwrap().1).collect();
    assert_eq!(
        moves,
        ["new to 0.00", "new to 0.00", "0.00 to 100.10", "0.00 to 0.00", "100.10 to 50.05", "0.00 to 0.00"]
    );
}

#[test]
fn a_read_only_action_gives_its_output_even_to_a_viewer() {
    let docent = accounts();
    let viewer = docent.client(&["--user", "viewer", "--role", "viewer"]);
    let total = viewer.call(
        "run_action",
        json!({"action": "total", "parameters": {"accounts": ["Main", "A2"], "name": "x' or name ne '"}}),
    );
    assert_eq!(total["output"], json!({"named": 0, "sum": "100.10"}));
    assert!(total.get("change").is_none());
    viewer.fail("script_failed", "run_action", json!({"action": "peek", "parameters": {"write": true}}));
    assert_eq!(
        docent.call("run_action", json!({"action": "deposit", "id": "A1", "parameters": {"amount": 1}}))["output"],
        json!({"added": "1.00"})
    );
}

#[test]
fn a_script_that_misbehaves_is_stopped_and_writes_nothing() {
    let docent = accounts();
    docent.create("team", json!({}));
    docent.update("account", "A1", json!({"name": "a\nNext: x"}));
    let cases = [
        ("loop", "timeout", "ran for over 2s"),
        ("sleep", "script_failed", "sleep"),
        ("grow", "script_failed", "too large"),
        ("state", "refused", "Only actions move this"),
        ("formula", "refused", "computed from samples"),
        ("catch", "refused", "required"),
        ("typo", "script_failed", "blance"),
        ("echo", "refused", "\"a\\nNext: x\""),
    ];
    for (how, code, reason) in cases {
        let error = docent.fail(
            code,
            "run_action",
            json!({"action": "misbehave", "parameters": {"how": how}, "dryRun": false}),
        );
        assert_has(text(&error["message"]), &[reason]);
    }
    assert_eq!(docent.count("team", ""), 1);
}
