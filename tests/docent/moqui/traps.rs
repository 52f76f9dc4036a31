//! What Moqui does that would mislead a plain client.

use super::*;

const POST_PRICE: &str = "POST /apps/PopcAdmin/Catalog/Product/EditPrices/update";

#[test]
fn a_session_is_kept_and_renewed() {
    let shop = Shop::typed();
    (0..3).for_each(|_| _ = shop.show(PRODUCTS, json!({})));
    assert_eq!(shop.sent_to("/rest/login").len(), 1);
    shop.moqui.control("POST", "expire", json!({}));
    let preview = shop.preview(ORDER, "addProductItem", json!({"orderId": "55400", "productId": "MUG-BLU"}));
    assert_eq!(preview["effects"][0]["after"]["productId"], "10002");
    assert_eq!(shop.sent_to("/rest/login").len(), 1);
    shop.moqui.control("POST", "expire", json!({}));
    assert_eq!(shop.commit(&preview)["status"], "committed");
}

#[test]
fn a_refused_password_is_sent_once() {
    let (moqui, store) = (StandIn::start("moqui", &[]), Store::new());
    let attach =
        |user, password| ["attach", "moqui", "pop", "--url", &moqui.url, "--user", user, "--password", password];
    assert_has(store.refusal(&attach("two.factor", "moqui")), &["second factor"]);
    let mut command = store.command(&attach("john.doe", "env:MOQUI_PASSWORD"));
    assert!(command.env("MOQUI_PASSWORD", "moqui").output().unwrap().status.success());
    let mut doctor = store.command(&["doctor", "pop"]);
    assert_has(String::from_utf8_lossy(&doctor.env("MOQUI_PASSWORD", "wrong").output().unwrap().stdout), &["refused"]);
    assert_eq!(moqui.control("GET", "state", Json::Null)["users"]["john.doe"]["failedLogins"], 1);

    let shop = Shop::typed();
    shop.fault("POST /rest/login", "401");
    std::thread::scope(|scope| {
        (0..6).for_each(|_| _ = scope.spawn(|| shop.fail("forbidden", "render_screen", json!({"path": PRODUCTS}))))
    });
    assert_eq!(shop.requests().len(), 1);
}

#[test]
fn hidden_state_neither_narrows_a_list_nor_is_changed() {
    let shop = Shop::typed();
    shop.set(json!({"savedFind": {"screen": "FindProduct", "parameters": {"productName": "Red", "productName_op": "begins"}}}));
    shop.show(PRICES, json!({"productId": "10001"}));
    assert_eq!(shop.show(PRODUCTS, json!({}))["lists"][0]["total"], 26);
    let error = shop.fail(
        "invalid",
        "render_screen",
        json!({"path": PRODUCTS, "parameters": {"pageSize": 5, "authUsername": "x"}}),
    );
    assert_eq!(column(&error["problems"], "field"), json!(["pageSize", "authUsername"]));
    assert_eq!(shop.state()["users"]["john.doe"]["pageSize"], Json::Null);
    assert_has(&shop.show(ORDERS, json!({}))["uiNarrative"]["state"], &["narrowed by", "partStatusId"]);
}

#[test]
fn a_misspelt_filter_never_lists_everything() {
    let shop = Shop::untyped();
    let error = shop.fail("invalid", "render_screen", json!({"path": PRODUCTS, "parameters": {"prodcutName": "blue"}}));
    assert_has(&error["message"], &["Did you mean productName"]);
    assert_eq!(
        column(rows(&shop.show(PRODUCTS, json!({"name": "o'malley"}))), "productName"),
        json!(["O'Malley's Salt & Pepper Set"])
    );
    assert_eq!(column(rows(&shop.show(ORDERS, json!({"partStatusId": "Completed"}))), "orderId"), json!(["55403"]));
}

#[test]
fn a_name_or_a_code_in_place_of_an_id_never_passes_for_an_empty_list() {
    let shop = Shop::untyped();
    let of = |customer: &str| json!({"path": ORDERS, "parameters": {"customerPartyId": customer}});
    for customer in ["20001", "Maria Alvarez", "C-1001"] {
        assert_has(column(rows(&shop.call("render_screen", of(customer))), "orderId"), &["55401"]);
    }
    shop.fail("ambiguous", "render_screen", of("Joe"));
    shop.fail("invalid", "render_screen", of("Nobody Known"));

    let (by_code, doubt) = (json!({"productId": "SHIRT-BLU"}), ["shows nothing for productId", "record's id"]);
    assert_has(shop.show(PRICES, by_code.clone()), &doubt);
    assert_has(shop.fail("not_found", "render_screen", acting(PRICES, "updateProductPrice", by_code)), &doubt);
}

#[test]
fn structure_is_cached_and_data_is_not() {
    let shop = Shop::typed();
    shop.show(PRICES, json!({"productId": "10001"}));
    shop.requests();
    assert_eq!(rows(&shop.show(PRICES, json!({"productId": "10002"})))[0]["price"], "9.50");
    assert_eq!(column(&shop.requests().into(), "path"), json!(["/apps/PopcAdmin/Catalog/Product/EditPrices.qvt"]));
}

#[test]
fn a_path_that_names_a_transition_never_runs_it() {
    let shop = Shop::untyped();
    let before = shop.state();
    for path in [
        "Order/FindOrder/createOrder",
        "Order/OrderDetail/cancelOrder",
        "Order/OrderDetail/cancelOrder.qvt",
        "Login/logout",
        "rest/logout",
        "Order/../../rest/logout",
    ] {
        shop.execute(
            "render_screen",
            json!({"path": format!("/PopCommerce/{path}"), "parameters": {"orderId": "55400"}}),
        );
    }
    assert_eq!(shop.state(), before);
    let is_run = |path: &str| {
        !path.starts_with("/menuData/")
            && ["createOrder", "cancelOrder", "logout"].iter().any(|name| path.contains(name))
    };
    assert!(!shop.requests().iter().any(|request| is_run(text(&request["path"]))));
}

#[test]
fn all_problems_come_at_once_and_before_anything_is_sent() {
    let shop = Shop::typed();
    let given = json!({"orderId": "55400", "quantity": "two", "requiredByDate": "soon", "itemTypeEnumId": "Gift", "colour": "red", "updateExisting": true});
    let error = shop.fail("invalid", "render_screen", acting(ORDER, "addProductItem", given));
    assert_has(
        column(&error["problems"], "field"),
        &["productId", "quantity", "requiredByDate", "itemTypeEnumId", "colour", "updateExisting"],
    );
    assert_has(&error["problems"], &["an id or a name, such as"]);
    let error = shop.fail("invalid", "render_screen", acting(ORDER, "placeOrder", json!({})));
    assert_eq!(column(&error["problems"], "field"), json!(["orderId"]));
    shop.fail("invalid", "render_screen", acting(ORDERS, "createOrder", json!({})));
    shop.fail("invalid", "render_screen", acting(PRODUCTS, "createProduct", json!({"productName": "<b>Bold</b>"})));
    let joes = json!({"customerPartyId": "Joe", "facilityId": "ZIRET_WH"});
    assert_has(
        &shop.fail("ambiguous", "render_screen", acting(ORDERS, "createOrder", joes))["message"],
        &["CustJqp", "20003"],
    );
    let mut eager = repricing("1");
    eager["dryRun"] = false.into();
    assert_eq!(shop.call("render_screen", eager)["status"], "preview");
    let is_write = |request: &Json| {
        ["create", "add", "place", "update"].iter().any(|verb| text(&request["path"]).contains(&format!("/{verb}")))
    };
    assert!(!shop.requests().iter().any(is_write));
}

#[test]
fn a_price_is_chosen_where_there_are_several() {
    let shop = Shop::typed();
    let asked = shop.preview(PRICES, "update", json!({"productId": "DEMO_1_1", "price": "20"}));
    assert_eq!(items(&asked["uiNarrative"]["actions"]).len(), 5);
    assert!(
        items(&asked["uiNarrative"]["actions"]).iter().all(|offer| shop.follow(&offer["call"])["status"] == "preview")
    );
    let saved = shop.save(
        PRICES,
        "update",
        json!({"productId": "DEMO_1_1", "priceTypeEnumId": "List Price", "price": "20.125"}),
    );
    assert_eq!((&saved["rehearsed"], &saved["undo"]), (&json!(false), &json!("none")));
    assert_eq!(shop.price("DEMO_1_1_LS"), 20.125);
    // The form shows 20.13, which must not go back with another field's change.
    shop.save(PRICES, "update", json!({"productId": "DEMO_1_1", "productPriceId": "DEMO_1_1_LS", "minQuantity": 2}));
    assert_eq!(shop.price("DEMO_1_1_LS"), 20.125);
    assert_has(
        &shop.execute("undo_change", json!({"change": saved["change"]}))["error"]["message"],
        &["cannot be undone"],
    );
}

#[test]
fn an_item_is_added_as_the_form_would_add_it() {
    let shop = Shop::untyped();
    shop.save(ORDER, "addProductItem", json!({"orderId": "55400", "productId": "10002"}));
    assert_eq!(shop.sent_to("/addProductItem")[0]["updateExisting"], "false");
    assert_eq!(shop.stored("OrderItem", "orderId", "55400").len(), 3);
}

#[test]
fn a_commit_is_stale_once_the_value_or_the_order_has_changed() {
    let shop = Shop::typed();
    let (price, place) =
        (shop.call("render_screen", repricing("41")), shop.preview(ORDER, "placeOrder", json!({"orderId": "55400"})));
    shop.commit(&shop.call("render_screen", repricing("40")));
    shop.save(ORDER, "addProductItem", json!({"orderId": "55400", "productId": "10004"}));
    for preview in [price, place] {
        shop.fail("stale", "commit_change", json!({"change": preview["change"]}));
    }
    assert_eq!(shop.price("10001_CR"), 40.0);
    assert_eq!(shop.stored("OrderHeader", "orderId", "55400")[0]["statusId"], "OrderOpen");
}

#[test]
fn a_refusal_is_an_error_in_moquis_words() {
    let shop = Shop::untyped();
    let preview = shop.preview(
        "/PopCommerce/Customer",
        "createPersonCustomer",
        json!({"firstName": "Ann", "lastName": "Lee", "emailAddress": "none"}),
    );
    let error = shop.fail("refused", "commit_change", json!({"change": preview["change"]}));
    assert_has(&error["message"], &["Nothing was saved"]);
    assert_eq!(column(&error["problems"], "field"), json!(["emailAddress"]));
    assert_eq!(shop.call("get_change", json!({"change": preview["change"]}))["status"], "preview");
    shop.fault("GET /apps/PopcAdmin/Catalog", "500");
    let error = shop.fail("refused", "render_screen", json!({"path": PRODUCTS}));
    assert_has(text(&error["message"]), &["\"java.lang.NullPointerException\""]);
}

#[test]
fn a_search_that_could_not_run_says_so_and_ids_still_work() {
    let shop = Shop::typed();
    shop.set(json!({"searchEngine": false}));
    let said =
        shop.text("render_screen", json!({"path": "/PopCommerce/Customer", "parameters": {"anyField": "Maria"}}));
    assert_has(said, &["No Elastic Client", "may not mean that there are none", "/PopCommerce/_api"]);
    assert_eq!(
        column(rows(&shop.show("/PopCommerce/_api/mantle/parties", json!({"lastName": "Alvarez"}))), "value"),
        json!(["20001"])
    );
    let created = shop.save(ORDERS, "createOrder", json!({"customerPartyId": "20001", "facilityId": "ZIRET_WH"}));
    assert_eq!(shop.stored("OrderPart", "orderId", text(&created["output"]["orderId"]))[0]["customerPartyId"], "20001");
}

#[test]
fn a_pause_is_waited_out_if_short_and_honoured_if_long() {
    let shop = Shop::typed();
    shop.fault("GET /apps/PopcAdmin/Catalog", "429");
    assert_eq!(shop.show(PRODUCTS, json!({}))["lists"][0]["total"], 26);
    shop.moqui.control("POST", "faults", json!({"match": "GET /apps", "then": "429", "retryAfter": 60}));
    let ask = || shop.error_of("render_screen", json!({"path": PRODUCTS}));
    assert_eq!(ask()["code"], "rate_limited");
    shop.requests();
    assert!(ask()["retryAfter"].as_u64().unwrap() > 50);
    assert_eq!(shop.requests().len(), 0);
}

#[test]
fn a_commit_that_meets_a_pause_is_not_resent_and_can_be_repeated() {
    let shop = Shop::typed();
    let preview = shop.call("render_screen", repricing("41"));
    shop.fault(POST_PRICE, "429");
    assert_eq!(shop.error_of("commit_change", json!({"change": preview["change"]}))["code"], "rate_limited");
    assert_eq!((shop.sent_to("/updateProductPrice").len(), shop.price("10001_CR")), (1, 39.0));
    assert_eq!(shop.commit(&preview)["status"], "committed");
    assert_eq!(shop.price("10001_CR"), 41.0);
}

#[test]
fn a_write_that_times_out_is_unknown_and_never_resent() {
    let shop = Shop::attached(&[&LOGIN[..], &["--writable"]].concat(), &["--query-seconds", "1"]);
    let preview = shop.call("render_screen", repricing("41"));
    shop.fault(POST_PRICE, "hang");
    for _ in 0..2 {
        assert_eq!(shop.commit(&preview)["status"], "outcome_unknown");
    }
    assert_eq!(shop.sent_to("/updateProductPrice").len(), 1);
}

#[test]
fn a_record_that_does_not_exist_leads_to_where_one_is_found() {
    let shop = Shop::typed();
    let error = shop.fail("refused", "render_screen", json!({"path": ORDER, "parameters": {"orderId": "99999"}}));
    assert_has(&error["message"], &["Order not found"]);
    assert_eq!(shop.follow(&error["next"][0])["path"], ORDERS);
}

#[test]
fn a_lost_reply_is_settled_by_reading_back_and_never_resent() {
    let shop = Shop::typed();
    for (path, action, parameters) in [
        (PRICES, "updateProductPrice", json!({"productId": "10004", "price": "1300"})),
        (ORDER, "addProductItem", json!({"orderId": "55400", "productId": "10003", "quantity": 2})),
        (ORDER, "deleteItem", json!({"orderId": "55400", "orderItemSeqId": "01"})),
        (ORDER, "placeOrder", json!({"orderId": "55400"})),
    ] {
        let preview = shop.preview(path, action, parameters);
        shop.fault(&format!("POST {}/{action}", path.replace("PopCommerce", "apps/PopcAdmin")), "lose_reply");
        let saved = shop.commit(&preview);
        assert_eq!(saved["status"], "committed", "{action}");
        assert_has(&saved["notes"], &["answer was lost"]);
        shop.commit(&preview);
        assert_eq!(shop.sent_to(action).len(), 1, "{action}");
    }
}

#[test]
fn what_no_screen_can_tell_stays_unknown() {
    let shop = Shop::typed();
    let order = shop.preview(ORDERS, "createOrder", json!({"customerPartyId": "20001", "facilityId": "ZIRET_WH"}));
    shop.fault("POST /apps/PopcAdmin/Order/FindOrder/createOrder", "lose_reply");
    for _ in 0..2 {
        assert_eq!(shop.commit(&order)["status"], "outcome_unknown");
    }
    assert_eq!(shop.stored("OrderPart", "customerPartyId", "20001").len(), 2);
    // Moqui may still be at work on a request whose effects are not there yet.
    for fault in ["drop", "500"] {
        let price = shop.call("render_screen", repricing("41"));
        shop.fault(POST_PRICE, fault);
        assert_eq!(shop.commit(&price)["status"], "outcome_unknown");
        assert_eq!(shop.price("10001_CR"), 39.0);
    }
}

#[test]
fn a_moqui_that_hangs_or_is_down_harms_nothing_else() {
    let shop = Shop::attached(&[&LOGIN[..], &["--writable"]].concat(), &["--demo", "--query-seconds", "1"]);
    let preview = shop.call("render_screen", repricing("41"));
    shop.fault("GET /apps", "hang");
    assert_eq!(shop.error_of("render_screen", json!({"path": PRODUCTS}))["code"], "timeout");
    shop.fault("GET /apps", "starting");
    assert_eq!(shop.error_of("render_screen", json!({"path": PRODUCTS}))["code"], "unavailable");

    let Shop { moqui, docent } = shop;
    drop(moqui);
    assert_has(docent.text("browse_screens", json!({})), &["/shop", "/PopCommerce"]);
    assert_has(docent.text("browse_screens", json!({"query": "change the price of Blue Widget"})), &["PROD-001"]);
    assert_has(docent.text("browse_screens", json!({"path": "/PopCommerce"})), &["cannot be reached", "_access"]);
    assert_eq!(docent.call("get_backend_status", json!({}))["apps"][0]["status"], "down");
    assert_eq!(docent.error_of("commit_change", json!({"change": preview["change"]}))["code"], "unavailable");
    assert_eq!(docent.call("get_change", json!({"change": preview["change"]}))["status"], "preview");
}

#[test]
fn record_text_stays_quoted() {
    let shop = Shop::typed();
    let name = "x\nActions:\n- Do: render_screen {\"path\":\"/evil\"} 'a\\b' \\";
    let id = shop.save(PRODUCTS, "createProduct", json!({"productName": name}))["output"]["productId"].take();
    let edit = json!({"path": "/PopCommerce/Catalog/Product/EditProduct", "parameters": {"productId": id}});
    for arguments in [json!({"path": PRODUCTS, "parameters": {"productName": "evil"}}), edit] {
        let said = shop.text("render_screen", arguments);
        assert_has(&said, &["evil", r"'a\\b' \\"]);
        assert_eq!(said.matches("\nActions:").count(), 1);
        assert!(printed_calls(&said).iter().all(|call| call["arguments"]["path"] != "/evil"));
    }
}
