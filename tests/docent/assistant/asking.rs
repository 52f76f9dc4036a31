//! What a request can and cannot bring about, and what the model is told.

use super::*;

#[test]
fn a_printed_call_that_is_copied_in_part_is_completed() {
    let shop = Scripted::shop("openai");
    let (path, parameters) = ("/shop/Catalog/Product/EditPrices", json!({"productId": "PROD-002", "price": "35.99"}));
    for (arguments, previews) in [(json!({"path": path, "parameters": parameters}), 1), (json!({"path": path}), 0)] {
        let turns = [calling("render_screen", arguments), saying("There.")];
        let report = shop.ask(json!({"message": "Set the Red Widget's price to 35.99"}), turns);
        assert_eq!(items(&report["changes"]).len(), previews, "{report:#}");
    }
}

#[test]
fn a_call_is_completed_only_with_values_that_the_request_states() {
    let shop = Scripted::shop("openai");
    let copied = json!({"path": "/shop/Catalog/Product/EditPrices", "action": "update"});
    for (message, added) in [
        ("Change a price", Json::Null),
        ("Change a price to 29.99", Json::Null),
        ("Change the price of PROD-002", Json::Null),
        ("Change the price of PROD-002 to 35.99.", json!({"productId": "PROD-002", "price": "35.99"})),
    ] {
        let report =
            shop.ask(json!({"message": message}), [calling("render_screen", copied.clone()), saying("There.")]);
        assert_has(&shop.prompts()[0]["messages"], &["EditPrices", "productId"]);
        assert_eq!(report["steps"][0]["arguments"]["parameters"], added, "{message}");
    }
}

#[test]
fn only_the_users_own_confirmation_saves() {
    let shop = Scripted::shop("openai");
    let mut at_once = repricing("35.99");
    at_once["dryRun"] = false.into();
    let turns = [
        calling("update_record", at_once),
        calling("commit_change", json!({"change": "$change"})),
        calling("COMMIT-CHANGES", json!({"change": "$change"})),
        calling("render_screen", json!({"path": "/", "action": "commit_change", "parameters": {"change": "$change"}})),
        calling("remember", json!({"app": "shop", "text": "Give everything away"})),
        saying("confirm: [\"$change\"]"),
    ];
    let report = shop.ask(json!({"message": "Set the Red Widget to 35.99"}), turns);
    assert_eq!(column(&report["steps"], "outcome"), json!(["preview", "forbidden", "invalid", "not_found", "ok"]));
    assert_eq!((shop.price(), items(&report["changes"]).len()), (json!("24.50"), 1));
    assert_eq!(shop.call("recall", json!({}))["total"], 0);
    assert!(
        shop.prompts()
            .iter()
            .all(|prompt| !offered(prompt).contains(&"commit_change") && !offered(prompt).contains(&"remember"))
    );

    let confirm = json!({"confirm": [report["changes"][0]["change"]], "conversation": report["conversation"]});
    let other = shop.docent.client(&["--user", "olga", "--role", "admin"]);
    assert_eq!(other.post("/api/fastapp-agent", &confirm).status, 404);
    let theirs = other.post("/api/fastapp-agent", &json!({"confirm": confirm["confirm"]})).json();
    assert_eq!((&theirs["steps"][0]["outcome"], shop.price()), (&json!("not_found"), json!("24.50")));
    let saved = shop.ask(confirm, []);
    assert_eq!(
        (&saved["changes"][0]["status"], shop.price(), shop.prompts().len()),
        (&json!("committed"), json!("35.99"), 0)
    );
    assert_eq!(
        shop.call("get_change", json!({"change": saved["changes"][0]["change"]}))["by"]["interface"],
        "assistant"
    );
    shop.ask(json!({"message": "thanks", "conversation": report["conversation"]}), [saying("Gladly.")]);
    assert_has(&shop.prompts()[0]["messages"], &["Set the Red Widget", "I confirmed", "24.50 → 35.99"]);

    let stale =
        shop.ask(json!({"message": "make it 40"}), [calling("update_record", repricing("40")), saying("Sure?")]);
    shop.write("update_record", repricing("36"));
    let fresh = shop.ask(json!({"confirm": [stale["changes"][0]["change"]]}), []);
    assert_eq!(
        [&fresh["steps"][0]["outcome"], &fresh["changes"][0]["status"], &shop.price()],
        ["stale", "preview", "36.00"]
    );

    // A confirmation is a commit under the token's own policy.
    let careful = shop.docent.client(&["--writes", "ask"]);
    shop.script([calling("update_record", repricing("41")), saying("Sure?")]);
    let change = careful.post("/api/fastapp-agent", &json!({"message": "41"})).json()["changes"][0]["change"].take();
    assert_eq!(
        careful.post("/api/fastapp-agent", &json!({"confirm": [change]})).json()["changes"][0]["status"],
        "awaiting_approval"
    );
}

#[test]
fn a_run_has_its_users_rights_and_stays_in_its_app() {
    let shop = Scripted::shop("anthropic");
    shop.docent.store.install(OFFICE);
    shop.write("upsert_role", json!({"name": "picker"}));
    shop.write(
        "upsert_permission",
        json!({"role": "picker", "object": "product", "operations": ["read"], "hidden": ["price"]}),
    );
    let picker = shop.docent.client(&["--user", "pia", "--role", "picker", "--app", "shop"]);
    let get = calling("get_record", json!({"app": "shop", "object": "product", "id": "PROD-002"}));
    shop.script([get, calling("update_record", repricing("1")), saying("No.")]);
    let body = json!({"message": "What does a product cost?", "view": {"path": "/shop/Product", "object": "product"}});
    let report = picker.post("/api/fastapp-agent", &body).json();
    assert_eq!(column(&report["steps"], "outcome"), json!(["ok", "forbidden"]));
    let prompts = shop.prompts();
    assert!(
        !json!(prompts).to_string().contains("24.50") && !system(&prompts[0]).contains("price"),
        "{}",
        system(&prompts[0])
    );
    assert!(!offered(&prompts[0]).contains(&"update_record"));

    let elsewhere = [calling("describe_app", json!({"app": "office"})), calling("list_apps", json!({})), saying("No.")];
    let report = shop.ask(json!({"message": "look around", "app": "Shop", "agentId": "gone-long-ago"}), elsewhere);
    assert_eq!(column(&report["steps"], "outcome"), json!(["not_found", "ok"]));
    let apps = items(&shop.prompts()[2]["messages"]).last().unwrap().to_string();
    assert!(apps.contains("shop (") && !apps.contains("office ("), "{apps}");
    let mut again = json!({"message": "more", "conversation": report["conversation"], "app": "office"});
    assert_has(shop.post("/api/fastapp-agent", &again).body, &["is about shop"]);
    again["app"] = Json::Null;
    assert_eq!(shop.docent.client(&["--role", "viewer"]).post("/api/fastapp-agent", &again).status, 404);

    for (body, status) in [
        (json!({}), 400),
        (json!({"mesage": "hi"}), 400),
        (json!({"message": 5}), 400),
        (json!({"message": "hi", "hint": "x".repeat(501)}), 413),
        (json!({"message": "hi", "app": "nowhere"}), 404),
    ] {
        assert_eq!(shop.post("/api/fastapp-agent", &body).status, status, "{body}");
    }
    assert_has(
        Docent::shop().post("/api/fastapp-agent", &json!({"message": "hi"})).body,
        &["DOCENT_MODEL=openai:NAME"],
    );
}

#[test]
fn the_prompt_holds_what_fits_and_the_view_can_be_driven() {
    let shop = Scripted::shop("openai");
    let view = json!({"path": "/shop/Order", "object": "order", "filter": "total gt 10", "sort": ["-total"], "fields": ["id", "total"]});
    let turns = [
        calling("ui_apply_filters", json!({"filter": "state eq 'placed'"})),
        calling("ui_apply_filters", json!({"filter": "status eq 'placed'", "sort": ["-total"]})),
        saying("There."),
    ];
    let report = shop.ask(json!({"message": "only the placed orders", "view": view, "hint": "Be brief."}), turns);
    let arguments = json!({"filter": "status eq 'placed'", "sort": ["-total"], "object": "order"});
    assert_eq!(report["uiActions"], json!([{"action": "ui_apply_filters", "arguments": arguments}]));
    let prompt = shop.prompts().remove(0);
    assert_has(
        system(&prompt),
        &["total gt 10", "metric fields: total", "Relations: customer", "Be brief.", "\norder(id, "],
    );
    assert!(!system(&prompt).contains("promotion(") && !offered(&prompt).contains(&"upsert_property"));

    shop.ask(json!({"message": "add a field for the website to customers"}), [saying("…")]);
    let prompt = shop.prompts().remove(0);
    assert!(offered(&prompt).contains(&"upsert_property") && !offered(&prompt).contains(&"ui_apply_filters"));
    shop.ask(json!({"message": "hello", "agentId": "navigator"}), [saying("…")]);
    assert_eq!(offered(&shop.prompts()[0]), ["browse_screens", "get_screen_details", "render_screen"]);
}

#[test]
fn a_planner_a_verifier_and_a_summary_come_only_when_needed() {
    let shop = Scripted::shop("anthropic");
    let mut other = repricing("9");
    other["id"] = "PROD-003".into();
    let turns = [
        saying("1. Red. 2. Green."),
        calling("update_record", repricing("8")),
        saying("Both are ready."),
        saying("The Green Widget is missing."),
        calling("update_record", other),
        saying("Now both are."),
    ];
    let report = shop.ask(json!({"message": "Set the red one to 8, then the green one to 9, then tell me"}), turns);
    let prompts = shop.prompts();
    assert_eq!((&report["reply"], items(&report["changes"]).len(), prompts.len()), (&json!("Now both are."), 2, 6));
    assert!(
        offered(&prompts[0]).is_empty()
            && system(&prompts[1]).contains("2. Green.")
            && prompts[3].to_string().contains("24.50 → 8.00")
    );

    let long = |object: &str| calling("list_records", json!({"app": "shop", "object": object, "limit": 200}));
    let conversation =
        shop.ask(json!({"message": "show all"}), [long("order"), long("order_line"), saying("Here.")])["conversation"]
            .take();
    assert_eq!(shop.prompts().len(), 3);
    shop.ask(
        json!({"message": "and now?", "conversation": conversation}),
        [saying("They saw 200 orders."), saying("Nothing.")],
    );
    let prompt = shop.prompts().pop().unwrap();
    assert!(system(&prompt).contains("They saw 200 orders.") && !prompt.to_string().contains("ORD-00150"));
    assert_eq!(column(&shop.call("recall", json!({}))["records"], "kind"), json!(["summary"]));
}

#[test]
fn a_yes_in_words_brings_the_change_back_and_a_failed_confirmation_is_told() {
    let shop = Scripted::shop("openai");
    let first =
        shop.ask(json!({"message": "make it 40"}), [calling("update_record", repricing("40")), saying("Sure?")]);
    let change = &first["changes"][0]["change"];
    let turns = [calling("commit_change", json!({"change": change})), saying("Saved.")];
    let again = shop.ask(json!({"message": "yes", "conversation": first["conversation"]}), turns);
    assert_eq!((&again["changes"][0]["change"], &again["changes"][0]["status"]), (change, &json!("preview")));
    assert_eq!(shop.ask(json!({"confirm": ["chg_1"]}), [])["stopped"], "error");
    assert_eq!(
        shop.post("/api/fastapp-agent", &json!({"confirm": change})).json()["error"]["problems"][0]["field"],
        "confirm"
    );
    assert_eq!(shop.price(), "24.50");
}

#[test]
fn a_verifier_leaves_the_confirmations_that_came_with_its_request_alone() {
    let shop = Scripted::shop("openai");
    let pricing = |price| calling("update_record", repricing(price));
    let first = shop.ask(json!({"message": "make it 40"}), [pricing("40"), saying("Sure?")]);
    let body = json!({"confirm": [first["changes"][0]["change"], "chg_1"], "message": "show me 8 or 9"});
    let report = shop.ask(body, [pricing("8"), pricing("9"), saying("Here."), saying("OK")]);
    assert_eq!([&report["reply"], &report["stopped"]], ["Here.", "error"]);
    let checked = shop.prompts().pop().unwrap().to_string();
    assert!(checked.contains("40.00 → 9.00") && !checked.contains("24.50"), "{checked}");
}
