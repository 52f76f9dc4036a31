//! Writes to records: previews, one request for a change, undo, and answers that are lost.

use super::*;

fn order(lines: Json) -> Json {
    json!({"object": "C_Order", "data": {"C_BPartner_ID": 118, "C_DocTypeTarget_ID": "Standard Order", "C_OrderLine": lines}})
}

fn oaks() -> Json {
    order(
        json!([{"M_Product_ID": "Oak Tree", "QtyEntered": 2}, {"M_Product_ID": "Elm Tree", "QtyEntered": 1, "PriceEntered": "10.10"}]),
    )
}

#[test]
fn an_order_is_previewed_saved_changed_and_completed() {
    let Some(erp) = Erp::writable(&ADMIN) else { return };
    let preview = erp.call("create_record", oaks());
    assert_eq!((erp.writes(), &preview["rehearsed"]), (vec![], &json!(false)));
    assert_eq!(preview["effects"][0]["after"]["C_BPartner_Location_ID"], "113");
    assert_has(&preview["notes"], &["tenant 11 \\\"GardenWorld\\\", organization 11 \\\"HQ\\\""]);
    let saved = erp.commit(&preview);
    assert_eq!(erp.writes(), ["POST /models/c_order"]);
    let id = text(&saved["effects"][0]["id"]);
    let stored = erp.record("C_Order", id);
    assert_eq!(column(&stored["C_OrderLine"], "id"), json!([saved["effects"][1]["id"], saved["effects"][2]["id"]]));
    assert_eq!(
        (column(&stored["C_OrderLine"], "QtyOrdered"), &stored["TotalLines"]),
        (json!(["2", "1"]), &json!("133.6"))
    );
    assert_eq!(saved["effects"][0]["after"]["DocumentNo"], stored["DocumentNo"]);

    let lines = json!([{"id": stored["C_OrderLine"][0]["id"], "QtyEntered": 5}]);
    let changed = erp.update("C_Order", id, json!({"Description": "Rush", "C_OrderLine": lines}));
    assert_eq!(
        (erp.writes(), &erp.record("C_Order", id)["TotalLines"]),
        (vec!["POST /batch".to_owned()], &json!("318.85"))
    );
    erp.undo(&changed);
    assert_eq!(erp.record("C_Order", id)["TotalLines"], "133.6");
    let added = erp.call("update_record", json!({"object": "C_Order", "id": id, "data": {"C_OrderLine": [{"M_Product_ID": "Plum Tree", "QtyEntered": 3}]}}));
    assert_eq!(
        [&added["effects"][0]["after"]["PriceEntered"], &added["effects"][0]["after"]["QtyOrdered"]],
        ["47.5", "3"]
    );

    for (data, told) in [
        (json!({"DocStatus": "CO"}), "Run complete"),
        (json!({"GrandTotal": 1}), "read-only"),
        (json!({"DocumentNo": "1"}), "only on a new record"),
        (json!({"M_Warehouse_ID": null}), "required"),
    ] {
        assert_has(
            &erp.fail("refused", "update_record", json!({"object": "C_Order", "id": id, "data": data}))["message"],
            &[told],
        );
    }
    erp.fail(
        "invalid",
        "update_record",
        json!({"object": "C_Order", "id": id, "data": {"POReference": "x".repeat(21), "DateOrdered": 20270102}}),
    );
    erp.fail(
        "invalid",
        "update_record",
        json!({"object": "C_Order", "id": id, "data": {"C_OrderLine": [{"id": 100, "QtyEntered": 9}]}}),
    );
    let by_hour = erp.fail(
        "invalid",
        "create_record",
        order(json!([{"M_Product_ID": "Oak Tree", "C_UOM_ID": 101, "QtyEntered": 2}])),
    );
    assert_has(&by_hour["problems"], &["QtyOrdered", "unit"]);

    let completed = erp.act("C_Order", id, "complete");
    assert_eq!((&completed["undo"], &erp.record("C_Order", id)["Processed"]), (&json!("none"), &json!(true)));
    erp.fail("refused", "commit_change", json!({"change": added["change"]}));
    erp.fail("refused", "delete_record", json!({"object": "C_Order", "id": id}));
    erp.update("C_Order", id, json!({"Description": "Still open to this"}));

    let empty = erp.create("C_Order", order(json!([]))["data"].take());
    let error =
        erp.fail("refused", "run_action", json!({"object": "C_Order", "id": empty, "action": "CO", "dryRun": false}));
    assert_has(&error["message"], &["No document lines"]);
    let count = erp.stored("c_order").len();
    erp.undo(&erp.write("create_record", oaks()));
    assert_eq!(erp.stored("c_order").len(), count);

    let purchase =
        json!({"path": "/erp/PurchaseOrder", "action": "create", "parameters": {"C_BPartner_ID": "Tree Farm Inc."}});
    assert_eq!(erp.commit(&erp.call("render_screen", purchase))["effects"][0]["after"]["IsSOTrx"], false);
    assert_has(erp.docent.store.run(&["audit", "verify"]), &["whole"]);
}

#[test]
fn a_batch_is_whole_and_a_lost_answer_is_never_sent_again() {
    let Some(erp) = Erp::writable(&ADMIN) else { return };
    let batch = |operations: Json| json!({"operations": operations, "dryRun": false});
    let rename =
        |id: u32, value: &str| json!({"op": "update", "object": "C_BPartner", "id": id, "data": {"Value": value}});
    let error = erp.fail("refused", "apply_batch", batch(json!([rename(118, "Joe"), rename(117, "Standard")])));
    assert_has(&error["message"], &["unique"]);
    assert_eq!(erp.record("C_BPartner", "118")["Value"], "JoeBlock");
    let partner = json!({"Name": "Hill Farm", "IsCustomer": true, "C_BPartner_Location": [{"Name": "Main", "C_Location_ID": "$1"}]});
    let with_address = [
        json!({"op": "create", "object": "C_Location", "data": {"Address1": "1 Hill Road", "City": "Salem", "C_Country_ID": 100}}),
        json!({"op": "create", "object": "C_BPartner", "data": partner}),
    ];
    let too_soon =
        json!({"op": "create", "object": "C_Order", "data": {"C_BPartner_ID": 118, "Bill_BPartner_ID": "$2"}});
    assert_has(
        &erp.fail("refused", "apply_batch", batch(json!([with_address[0], with_address[1], too_soon])))["message"],
        &["Commit it first"],
    );
    let saved = erp.call("apply_batch", batch(json!([with_address[0], with_address[1], rename(118, "Joe")])));
    let places = list(
        &erp,
        "C_BPartner_Location",
        "C_BPartner_ID eq 'Hill Farm'",
        &["id", "C_Location_ID", "C_Location_ID.City"],
        "",
    );
    assert_eq!(
        places,
        json!([{"id": saved["effects"][2]["id"], "C_Location_ID": saved["effects"][0]["id"], "C_Location_ID.City": "Salem"}])
    );
    erp.set(json!({"noBatch": true}));
    assert_has(
        &erp.fail("refused", "apply_batch", batch(json!([rename(118, "A"), rename(117, "B")])))["message"],
        &["no batches"],
    );

    let stale = erp.call("update_record", json!({"object": "C_BPartner", "id": 118, "data": {"Name": "Joseph"}}));
    erp.update("C_BPartner", "118", json!({"Name": "Jo"}));
    erp.fail("stale", "commit_change", json!({"change": stale["change"]}));
    erp.fail("refused", "update_record", json!({"object": "C_Country", "id": 100, "data": {"Name": "Ours"}}));

    erp.writes();
    erp.fault("POST /models/c_order", "lose_reply");
    let found = erp.write("create_record", oaks());
    let id = text(&found["effects"][0]["id"]);
    assert_eq!((&found["status"], erp.writes().len()), (&json!("committed"), 1));
    assert_eq!(erp.record("C_Order", id)["C_OrderLine"][1]["id"], found["effects"][2]["id"]);
    erp.fault("PUT /models/c_order", "lose_reply");
    assert_eq!(erp.act("C_Order", id, "complete")["status"], "committed");
    erp.fault("PUT /models/c_bpartner", "lose_reply");
    assert_eq!(erp.update("C_BPartner", "118", json!({"SO_CreditLimit": "100.50"}))["status"], "committed");
    for fault in ["drop", "html"] {
        erp.writes();
        erp.fault("POST /models/c_order", fault);
        let doubtful = erp.write("create_record", oaks());
        assert_eq!([&doubtful["status"], &erp.commit(&doubtful)["status"]], ["outcome_unknown"; 2]);
        assert_eq!(erp.writes().len(), 1);
    }
    erp.server.control("POST", "expire", Json::Null);
    assert_eq!(erp.update("C_BPartner", "118", json!({"Name": "Joe"}))["status"], "committed");

    // A plugin that would save a preview is never shown one.
    erp.set(json!({"alwaysSaves": true}));
    erp.requests();
    let before = ["c_order", "c_bpartner", "c_campaign"].map(|table| erp.stored(table));
    let mut arguments = oaks();
    arguments["app"] = "erp".into();
    assert_has(erp.docent.store.run(&["call", "create_record", &arguments.to_string()]), &["Preview"]);
    assert_eq!(["c_order", "c_bpartner", "c_campaign"].map(|table| erp.stored(table)), before);
    let shown: Vec<Json> = erp.requests().into_iter().filter(|own| own["query"]["$save"] == "false").collect();
    assert!(!shown.is_empty() && shown.iter().all(|own| own["body"] == json!({}) && own["status"] != 201), "{shown:?}");
}
