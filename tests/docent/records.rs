//! Writing records and their lines, and reading input as models send it.

use crate::support::*;

#[test]
fn one_update_changes_adds_and_removes_lines() {
    let docent = Docent::shop();
    let before = docent.record("order", "ORD-00200");
    let ids = column(&before["lines"], "id");
    let lines =
        json!([{"id": ids[1], "quantity": 7}, {"product": "Blue Widget", "qty": 1}, {"id": ids[2], "_delete": true}]);
    let receipt = docent.update("order", "ORD-00200", json!({"lines": lines}));
    assert_eq!(column(&receipt["effects"], "op"), json!(["update", "delete", "update", "create"]));
    assert_eq!(
        receipt["effects"][0],
        json!({"op": "update", "object": "order", "id": "ORD-00200", "before": {"total": "189.00"}, "after": {"total": "187.49"}})
    );
    let after = docent.record("order", "ORD-00200");
    assert_eq!(after["lines"][0], before["lines"][0]);
    assert_eq!(column(&after["lines"], "amount"), json!(["84.00", "73.50", "29.99"]));
}

#[test]
fn a_record_can_be_sent_back_as_it_was_read() {
    let docent = Docent::shop();
    let mut order = docent.record("order", "ORD-00190");
    assert_eq!(docent.update("order", "ORD-00190", order.clone())["effects"], json!([]));
    order["note"] = "Ring twice".into();
    assert_eq!(docent.update("order", "ORD-00190", order)["summary"], "ORD-00190: note null → \"Ring twice\"");
}

#[test]
fn a_line_written_directly_answers_to_its_owner() {
    let docent = Docent::shop();
    docent.update("order_line", "LINE-00436", json!({"quantity": 5}));
    assert_eq!(docent.record("order", "ORD-00200")["total"], "315.00");
    docent.update("order_line", "LINE-00436", json!({"product": "PROD-002"}));
    assert_eq!(docent.record("order_line", "LINE-00436")["price"], "24.50");

    let writes = [
        ("update_record", json!({"object": "order_line", "id": "LINE-00412", "data": {"quantity": 1}})),
        ("update_record", json!({"object": "order_line", "id": "LINE-00412", "data": {"order": "ORD-00200"}})),
        ("update_record", json!({"object": "order_line", "id": "LINE-00436", "data": {"order": "ORD-00190"}})),
        (
            "create_record",
            json!({"object": "order_line", "data": {"order": "ORD-00190", "product": "PROD-001", "quantity": 1}}),
        ),
        ("delete_record", json!({"object": "order_line", "id": "LINE-00412"})),
        (
            "update_record",
            json!({"object": "order", "id": "ORD-00190", "data": {"lines": [{"id": "LINE-00412", "quantity": 1}]}}),
        ),
        ("update_record", json!({"object": "order", "id": "ORD-00190", "data": {"customer": "CUST-001"}})),
        ("delete_record", json!({"object": "order", "id": "ORD-00190"})),
    ];
    for (tool, arguments) in writes {
        assert_has(&docent.fail("refused", tool, arguments)["message"], &["Only a draft"]);
    }
    let foreign =
        json!({"object": "order", "id": "ORD-00200", "data": {"lines": [{"id": "LINE-00412", "quantity": 1}]}});
    assert_has(&docent.fail("invalid", "update_record", foreign)["message"], &["LINE-00436, LINE-00437, LINE-00438"]);
}

#[test]
fn lines_nest_and_their_owners_rules_hold() {
    let docent = Docent::lab();
    let plan = docent.create("plan", json!({"steps": [{"hours": 2, "checks": [{"text": "a"}, {"text": "b"}]}]}));
    assert_eq!((plan.as_str(), docent.count("check", "step.plan eq 'plan_000001'")), ("plan_000001", 2));
    let error =
        docent.fail("refused", "update_record", json!({"object": "step", "id": "step_000001", "data": {"hours": 9}}));
    assert_has(&error["message"], &["No step may pass 8 hours."]);
    let error = docent.fail(
        "invalid",
        "create_record",
        json!({"object": "plan", "data": {"steps": [{"hours": 1}, {"checks": [{}]}]}}),
    );
    assert_eq!(column(&error["problems"], "field"), json!(["steps[1].checks[0].text", "steps[1].hours"]));
    assert_eq!(items(&docent.write("delete_record", json!({"object": "plan", "id": plan}))["effects"]).len(), 4);
}

#[test]
fn every_problem_comes_at_once_and_nothing_is_written() {
    let docent = Docent::shop();
    let lines = json!([{"product": "Blue Wiget", "quantity": 0}, {"quantity": 1, "price": "1.234"}]);
    let arguments = json!({"object": "order", "data": {"Ntoe": "x", "linse": [], "total": 5, "lines": lines}, "dryrun": false, "force": true});
    let error = docent.fail("invalid", "create_record", arguments);
    let fields = [
        "force",
        "Ntoe",
        "linse",
        "total",
        "lines[0].product",
        "lines[0].quantity",
        "lines[1].price",
        "lines[1].product",
        "customer",
    ];
    assert_eq!(column(&error["problems"], "field"), json!(fields));
    assert_has(
        &error["problems"],
        &["Did you mean note?", "Did you mean lines?", "Nearest: PROD-001", "minimum, 1", "computed from lines"],
    );

    docent.fail(
        "invalid",
        "create_record",
        json!({"object": "order", "data": {"customer": "CUST-001"}, "dryRun": false, "force": true}),
    );
    assert_eq!(docent.count("order", ""), 200);
    let error = docent.fail("invalid", "update_record", json!({}));
    assert_eq!(column(&error["problems"], "field"), json!(["object", "id", "data"]));
    let error =
        docent.fail("invalid", "update_record", json!({"object": "product", "id": "PROD-999", "data": {"prize": 1}}));
    assert_eq!(column(&error["problems"], "field"), json!(["id", "prize"]));
}

#[test]
fn names_are_read_loosely_and_the_result_says_how() {
    let docent = Docent::shop();
    let arguments = json!({"App": "SHOP", "entity": "Products", "id": "blue widget", "data": "{\"ReorderPoint\": \"12\", \"cost\": 30}"});
    let preview =
        docent.post("/api/agent/execute", &json!({"name": "updateRecord", "arguments": arguments.to_string()})).json();
    assert_eq!(preview["result"]["effects"][0]["after"], json!({"price": "30.00", "reorder_point": 12}));
    let notes = [
        "\"updateRecord\" as update_record",
        "\"Products\" as product",
        "\"blue widget\" as PROD-001",
        "\"cost\" as price",
    ];
    assert_has(text(&preview["text"]), &notes);
    docent.fail(
        "invalid",
        "update_record",
        json!({"object": "product", "id": "PROD-001", "data": {"price": 1, "cost": 2}}),
    );
}

#[test]
fn a_label_that_two_records_share_is_never_guessed() {
    let docent = Docent::shop();
    let twin = docent.create("product", json!({"name": "Blue Widget", "price": 1}));
    let error = docent.fail(
        "ambiguous",
        "update_record",
        json!({"object": "product", "id": "Blue Widget", "data": {"price": 2}}),
    );
    assert_has(&error["message"], &["PROD-001", &twin]);
    docent.fail("not_found", "delete_record", json!({"object": "product", "id": "Blue"}));
}

#[test]
fn governed_fields_cannot_be_written_around() {
    let docent = Docent::shop();
    let error = docent.fail(
        "refused",
        "update_record",
        json!({"object": "order", "id": "ORD-00200", "data": {"status": "placed"}}),
    );
    assert_has(&error["message"], &["Run place"]);
    assert_eq!(docent.follow(&error["next"][0])["effects"][0]["after"]["status"], "placed");
    docent.fail(
        "refused",
        "create_record",
        json!({"object": "order", "data": {"customer": "CUST-001", "status": "shipped"}}),
    );
    for data in
        [json!({"total": 1}), json!({"placed_at": "2026-01-01"}), json!({"id": "ORD-9"}), json!({"status": null})]
    {
        docent.fail("refused", "update_record", json!({"object": "order", "id": "ORD-00200", "data": data}));
    }
    docent.fail("refused", "delete_record", json!({"object": "reservation", "id": "RES-00001"}));
    docent.create("order", json!({"customer": "CUST-001", "status": "draft", "total": null}));
}

#[test]
fn a_taken_value_names_the_record_that_has_it() {
    let docent = Docent::shop();
    let email = docent.record("customer", "CUST-002")["email"].take();
    let error = docent.fail(
        "conflict",
        "create_record",
        json!({"object": "customer", "data": {"name": "Twin", "email": email}}),
    );
    assert_has(&error["message"], &["CUST-002", "email"]);
    let error = docent.fail("invalid", "create_record", json!({"object": "customer", "data": {"email": email}}));
    assert_eq!(column(&error["problems"], "field"), json!(["name", "email"]));
    let error = docent.fail(
        "conflict",
        "create_record",
        json!({"object": "stock", "data": {"product": "PROD-001", "warehouse": "Central"}}),
    );
    assert_has(&error["message"], &["STK-001", "product and warehouse"]);
    docent.fail("conflict", "create_record", json!({"object": "customer", "data": {"id": "CUST-001", "name": "Twin"}}));
}

#[test]
fn generated_ids_pass_supplied_ones_and_are_never_reused() {
    let docent = Docent::shop();
    docent.call("create_record", json!({"object": "customer", "data": {"name": "Only previewed"}}));
    assert_eq!(docent.create("customer", json!({"name": "A"})), "CUST-041");
    docent.create("customer", json!({"id": "CUST-999", "name": "B"}));
    docent.write("delete_record", json!({"object": "customer", "id": "CUST-999"}));
    assert_eq!(docent.create("customer", json!({"name": "C"})), "CUST-1000");
}

#[test]
fn deleting_restricts_cascades_or_clears() {
    let error = Docent::shop().fail("conflict", "delete_record", json!({"object": "customer", "id": "CUST-001"}));
    assert_has(&error["message"], &["still used by", "orders (ORD-"]);

    let docent = Docent::lab();
    let top = docent.create("team", json!({}));
    let below = docent.create("team", json!({"parent": {"id": top}}));
    let sample = docent.create("sample", json!({"team": below, "price": 1, "count": 1}));
    let receipt = docent.write("delete_record", json!({"object": "team", "id": top}));
    assert_eq!(column(&receipt["effects"], "id"), json!([top, below, sample]));
    assert_eq!(receipt["effects"][2]["after"], json!({"team": null, "charge": null}));

    let (a, b) = (docent.create("team", json!({})), docent.create("team", json!({"parent": "T3"})));
    docent.update("team", &a, json!({"parent": b}));
    docent.write("delete_record", json!({"object": "team", "id": a}));
    assert_eq!(docent.count("team", ""), 0);
}

#[test]
fn a_batch_is_all_or_nothing() {
    let docent = Docent::shop();
    let mut operations = vec![
        json!({"op": "create", "object": "customer", "data": {"name": "Newco"}}),
        json!({"tool": "create_record", "arguments": {"object": "order", "data": {"customer": "$1", "lines": [{"product": "PROD-001", "quantity": 2}]}}}),
        json!({"action": "place", "id": "$2"}),
        json!({"op": "update", "object": "prodcut", "id": "PROD-001", "data": {}}),
        json!({"op": "update", "object": "product", "id": "PROD-001", "data": {"price": -1}}),
    ];
    let error = docent.fail("invalid", "apply_batch", json!({"operations": operations, "dryRun": false}));
    assert_eq!(column(&error["problems"], "field"), json!(["operations[3].object", "operations[4].price"]));
    assert_eq!(docent.count("customer", ""), 40);

    operations.truncate(3);
    docent.commit(&docent.call("apply_batch", json!({"operations": operations})));
    assert_eq!(docent.ids("order", "customer.name eq 'Newco' and status eq 'placed'"), json!(["ORD-00201"]));
}

#[test]
fn get_record_gives_the_fields_asked_for() {
    let found = Docent::shop().call("get_record", json!({"object": "order", "id": "ORD-00190", "fields": ["customer.city", "lines.product.name", "lines.quantity"]}));
    assert_eq!(
        found["record"],
        json!({"customer.city": "Oakland", "lines": [{"product.name": "Stapler", "quantity": 10}]})
    );
}
