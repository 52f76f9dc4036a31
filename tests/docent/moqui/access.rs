//! Moqui's own rights, and Docent's on top.

use super::*;

fn member(shop: &Shop, user: &str, role: &str) -> Client {
    shop.docent.client(&["--user", user, "--role", role, "--app", "PopCommerce", "--writes", "auto"])
}

#[test]
fn a_viewer_reads_an_operator_acts_and_only_an_admin_administers() {
    let shop = Shop::typed();
    let (viewer, operator) = (member(&shop, "vera", "viewer"), member(&shop, "olga", "operator"));
    let seen = viewer.text("render_screen", json!({"path": PRICES, "parameters": {"productId": "10001"}}));
    assert_has(&seen, &["39.00", "can read but not write"]);
    assert!(!seen.contains("updateProductPrice"));
    viewer.fail("forbidden", "render_screen", repricing("1"));
    assert_eq!(operator.commit(&operator.call("render_screen", repricing("41")))["status"], "committed");
    for path in
        ["/PopCommerce/system/ServiceJob", "/PopCommerce/apps/system", "/PopCommerce/_access", "/PopCommerce/_design"]
    {
        operator.fail("forbidden", "render_screen", json!({"path": path}));
        shop.show(path, json!({}));
    }
    operator.fail("forbidden", "list_jobs", json!({}));
    assert!(!operator.text("browse_screens", json!({"query": "update service job"})).contains("system"));
    shop.fail("invalid", "upsert_object", json!({"name": "note", "properties": [{"name": "name", "type": "text"}]}));
}

#[test]
fn a_custom_role_has_only_what_it_is_granted() {
    let shop = Shop::typed();
    let saved = shop.commit(&shop.call("render_screen", repricing("41")));
    shop.write("upsert_role", json!({"name": "clerk"}));
    let clerk = member(&shop, "carl", "clerk");
    let grant = |operations: Json, actions: Json| {
        shop.write(
            "upsert_permission",
            json!({"role": "clerk", "object": "*", "operations": operations, "actions": actions}),
        )
    };
    shop.requests();
    for path in [PRODUCTS, "/PopCommerce/_api/mantle/parties", "/PopCommerce/Nowhere"] {
        clerk.fail("forbidden", "render_screen", json!({"path": path}));
    }
    clerk.fail("not_found", "get_change", json!({"change": saved["change"]}));
    assert!(!clerk.text("browse_screens", json!({"query": "change a price"})).contains("Price"));
    assert_eq!(shop.requests().len(), 0);
    grant(json!(["read", "update"]), json!([]));
    clerk.call("render_screen", json!({"path": PRODUCTS}));
    clerk.fail("forbidden", "render_screen", repricing("1"));
    grant(json!(["read", "update"]), json!(["*"]));
    assert_eq!(clerk.commit(&clerk.call("render_screen", repricing("42")))["status"], "committed");
}

#[test]
fn it_is_read_only_unless_attached_writable() {
    let shop = Shop::attached(&LOGIN, &[]);
    assert_has(&shop.fail("forbidden", "render_screen", repricing("1"))["message"], &["read-only"]);
    shop.fail(
        "forbidden",
        "render_screen",
        acting("/PopCommerce/_api/mantle/orders", "createOrder", json!({"customerPartyId": "20001"})),
    );
    shop.fail("forbidden", "run_job", json!({"job": "clean_ArtifactData_daily", "dryRun": false}));
    assert_eq!(items(rows(&shop.show(PRICES, json!({"productId": "DEMO_1_1"})))).len(), 5);
}

#[test]
fn a_linked_account_has_its_own_rights() {
    let shop = Shop::attached(&[&LOGIN[..], &["--writable", "--linked-only"]].concat(), &["--demo"]);
    let (cat, john, nobody) = (
        member(&shop, "cat", "operator"),
        member(&shop, "john", "operator"),
        shop.docent.client(&["--user", "nobody", "--role", "operator"]),
    );
    for (user, account) in [("cat", "catalog.viewer"), ("john", "john.doe")] {
        shop.docent.store.run(&[
            "attach",
            "link",
            "PopCommerce",
            "--for",
            user,
            "--user",
            account,
            "--password",
            "moqui",
        ]);
    }
    assert_has(john.text("render_screen", json!({"path": "/PopCommerce"})), &["/PopCommerce/Order"]);
    john.call("render_screen", json!({"path": ORDERS}));
    let preview = john.call("render_screen", repricing("41"));
    shop.requests();
    let entrances = cat.text("render_screen", json!({"path": "/PopCommerce"}));
    assert!(entrances.contains("/PopCommerce/Catalog") && !entrances.contains("/PopCommerce/Order"), "{entrances}");
    assert!(
        !cat.text("render_screen", json!({"path": PRICES, "parameters": {"productId": "10001"}}))
            .contains("updateProductPrice")
    );
    cat.fail("forbidden", "render_screen", json!({"path": ORDERS}));
    cat.fail("invalid", "render_screen", repricing("1"));
    assert!(shop.requests().iter().all(|request| request["user"] == "catalog.viewer"));
    assert_has(
        &nobody.fail("forbidden", "render_screen", json!({"path": PRODUCTS}))["message"],
        &["no account of your own"],
    );
    assert_has(nobody.text("browse_screens", json!({"query": "change the price of Blue Widget"})), &["PROD-001"]);
    assert_eq!(john.commit(&preview)["status"], "committed");
}

#[test]
fn under_confirm_a_write_waits_for_a_person_and_is_audited() {
    let shop = Shop::typed();
    let agent = shop.docent.client(&["--user", "olga", "--role", "operator"]);
    let waiting = agent.commit(&agent.call("render_screen", repricing("41")));
    assert_eq!((&waiting["status"], &waiting["reason"]), (&json!("awaiting_approval"), &json!("it writes to an ERP")));
    assert_eq!(shop.price("10001_CR"), 39.0);
    shop.docent.store.run(&["approve", text(&waiting["change"])]);
    assert_eq!(shop.price("10001_CR"), 41.0);
    let change = agent.call("get_change", json!({"change": waiting["change"]}));
    assert_eq!((&change["status"], &change["effects"][0]["before"]), (&json!("committed"), &json!({"price": "39.00"})));
    assert_has(shop.text("render_screen", acting(PRICES, "list_changes", json!({}))), &[text(&waiting["change"])]);
    shop.docent.store.run(&["audit", "verify"]);
}
