//! Reads over REST, and the plugin's traps in them.

use super::*;

fn total(client: &Client, object: &str, metrics: &[&str], group: &[&str], filter: &str) -> Json {
    client.call("aggregate_records", json!({"object": object, "metrics": metrics, "groupBy": group, "filter": filter}))
        ["records"]
        .take()
}

#[test]
fn the_known_answers_awkward_text_and_secrets() {
    let Some(erp) = Erp::attached(&ADMIN) else { return };
    check_dictionary(&erp);
    let orders = total(&erp, "C_Order", &["count", "sum(GrandTotal)"], &["IsSOTrx"], "");
    assert_eq!(
        (column(&orders, "count"), column(&orders, "sum(GrandTotal)")),
        (json!([4, 3]), json!(["541.02", "8713.05"]))
    );
    let order = erp.record("C_Order", "100");
    assert_eq!([&order["DocumentNo"], &order["DocStatus"], &order["GrandTotal"]], ["80000", "CO", "50.35"]);
    assert_eq!(erp.count("C_BPartner", "IsCustomer"), 6);
    assert_eq!(erp.ids("M_Warehouse", "AD_Client_ID eq 'GardenWorld'"), json!(["103", "104"]));

    let planted = erp.plant(
        "c_bpartner",
        ["Müller & Söhne", "Muller", "50% off_", "A\\B"].map(|name| json!({"name": name, "value": name})),
    );
    let planted: Vec<String> = items(&planted).iter().map(Json::to_string).collect();
    erp.plant("c_bpartner", [json!({"c_bpartner_id": 60000, "name": "Gone", "value": "Gone", "isactive": "N"})]);
    for (filter, ids) in [
        ("Name eq 'C&W Construction'", json!(["117"])),
        ("Name in ('Patio Fun, Inc.', 'Standard')", json!(["112", "121"])),
        ("Name eq 'O''Brien (Trading), Ltd' or Name eq 'Joe Block'", json!(["118", "50000"])),
        ("contains(tolower(Name),'''brien (t') and IsVendor", json!(["50000"])),
        ("Name eq 'O_Brien _Trading__ Ltd'", json!([])),
        ("contains(Name,'%')", json!([planted[2]])),
        ("endswith(Name,'\\B')", json!([planted[3]])),
        ("contains(Name,'müller')", json!([planted[0], planted[1]])),
        ("Name eq 'Gone'", json!(["60000"])),
        ("Name2 neq 'Unlimited Projects Corp.' and id le 114", json!(["112", "113", "114"])),
        ("any(C_BPartner_Location, C_Location_ID.City eq 'Monroe')", erp.ids("C_BPartner", "id eq 112")),
    ] {
        assert_eq!(erp.ids("C_BPartner", filter), ids, "{filter}");
    }
    assert_eq!(erp.record("C_BPartner", "müller & söhne")["id"], planted[0]);
    assert_eq!(
        erp.call("list_records", json!({"object": "C_BPartner", "search": "söhne"}))["records"][0]["id"],
        planted[0]
    );
    assert_eq!(
        erp.ids("C_Order", "year(DateOrdered) eq 2002 and C_BPartner_ID.Name eq 'Standard'"),
        json!(["100", "101"])
    );
    assert_eq!(list(&erp, "C_BPartner", "", &["Name2"], "-Name2")[0]["Name2"], "Unlimited Projects Corp.");
    erp.set(json!({"lowerCaseNames": true}));
    assert_eq!(erp.record("C_Order", "100"), order);

    for object in ["AD_User", "AD_Client", "AD_System", "C_BP_BankAccount", "C_Payment", "C_PaymentProcessor"] {
        let all = erp.call("list_records", json!({"object": object, "fields": ["*"]})).to_string();
        assert!(all.contains("\"id\"") && !all.contains(SECRET), "{all}");
    }
    for mut arguments in [json!({"filter": "startswith(RequestUserPW,'p')"}), json!({"sort": "RequestUserPW"})] {
        arguments["object"] = "AD_Client".into();
        erp.fail("invalid", "list_records", arguments);
    }
    erp.fail("not_found", "list_records", json!({"object": "AD_ChangeLog"}));
    erp.fail("forbidden", "update_record", json!({"object": "C_BPartner", "id": 118, "data": {"Name": "X"}}));

    erp.write("upsert_role", json!({"name": "clerk"}));
    erp.write("upsert_permission", json!({"role": "clerk", "object": "C_BPartner", "operations": ["read"], "rows": "id ne 112", "hidden": ["TaxID"]}));
    erp.write(
        "upsert_permission",
        json!({"role": "clerk", "object": "C_Order", "operations": ["read"], "rows": "IsSOTrx"}),
    );
    let clerk = erp.docent.client(&["--user", "carl", "--role", "clerk", "--app", "erp"]);
    let names = list(&clerk, "C_Order", "", &["C_BPartner_ID.Name"], "id");
    assert_eq!(column(&names, "C_BPartner_ID.Name"), json!([null, null, "C&W Construction", "Joe Block"]));
    assert_eq!(total(&clerk, "C_Order", &["sum(GrandTotal)"], &[], "")[0]["sum(GrandTotal)"], "541.02");
    assert!(!clerk.text("render_screen", json!({"path": "/erp/C_Order/100"})).contains("C_BPartner_ID.Name"));
    clerk.fail("not_found", "get_record", json!({"object": "C_BPartner", "id": 112}));
    assert_eq!(clerk.record("C_BPartner", "müller & söhne")["id"], planted[0]);
    assert_eq!(erp.writes(), Vec::<String>::new());
}

#[test]
fn pages_and_totals_are_whole_or_refused() {
    let Some(erp) = Erp::attached(&ADMIN) else { return };
    let checked = erp.docent.store.check_conformance_of(
        "erp",
        Some("GardenAdmin"),
        &["C_OrderLine", "C_OrderTax", "C_BPartner_Location"],
    );
    assert!(checked > 500, "{checked}");
    let campaign = |number: u64| json!({"value": format!("v{number}"), "name": format!("Drive {number}"), "costs": number, "issummary": "N"});
    let before = erp.count("C_Campaign", "");
    erp.plant("c_campaign", (1..=350).map(campaign));
    let drives = "startswith(Name,'Drive')";
    assert_eq!(total(&erp, "C_Campaign", &["sum(Costs)"], &[], drives)[0]["sum(Costs)"], "61425");
    for (filter, count) in [(drives, 350), ("Costs * 2 gt 100 and length(Name) eq 9", 251)] {
        let (mut costs, mut cursor) = (Vec::new(), Json::Null);
        loop {
            let mut page = erp.call(
                "list_records",
                json!({"object": "C_Campaign", "filter": filter, "sort": "-Costs", "limit": 120, "cursor": cursor}),
            );
            costs.extend(items(&page["records"]).iter().map(|record| text(&record["Costs"]).parse::<u64>().unwrap()));
            cursor = page["next"].take();
            if cursor.is_null() {
                break;
            }
        }
        assert_eq!(costs, (351 - count..=350).rev().collect::<Vec<_>>(), "{filter}");
    }
    erp.plant("c_campaign", (351..=10_001).map(campaign));
    erp.requests();
    let error = erp.fail("too_large", "aggregate_records", json!({"object": "C_Campaign", "metrics": ["sum(Costs)"]}));
    assert_has(&error["message"], &["10000", "Narrow"]);
    assert!(erp.requests().len() < 3);
    assert_eq!(erp.count("C_Campaign", ""), before + 10_001);
    assert_eq!(total(&erp, "C_Campaign", &["sum(Costs)"], &[], "Costs gt 9999")[0]["sum(Costs)"], "20001");
}

#[test]
fn logins_expiry_and_pauses() {
    let Some(erp) = Erp::attached(&["--user", "GardenUser", "--password", "GardenUser"]) else { return };
    let store = &erp.docent.store;
    let logins = || {
        let paths = erp.requests().into_iter().filter(|own| text(&own["path"]).contains("/auth/"));
        paths.map(|own| format!("{} {}", &text(&own["path"])[13..], own["status"])).collect::<Vec<_>>()
    };
    assert_eq!((erp.count("C_BPartner", "IsCustomer"), logins()), (6, vec!["tokens 200".to_owned()]));
    for _ in 0..2 {
        erp.server.control("POST", "expire", Json::Null);
        std::thread::scope(|scope| (0..6).for_each(|_| _ = scope.spawn(|| erp.record("C_BPartner", "118"))));
        assert_eq!(logins(), ["refresh 200"]);
    }
    erp.server.control("POST", "expire", Json::Null);
    erp.fault("POST /auth/refresh", "lose_reply");
    erp.record("C_BPartner", "118");
    assert_eq!(logins(), ["refresh 200", "tokens 200"]);

    erp.set(json!({"barredPaths": ["/api/v1/models/c_bank"]}));
    assert_has(&erp.fail("forbidden", "list_records", json!({"object": "C_Bank"}))["message"], &["bars"]);
    assert_eq!(logins(), Vec::<String>::new());
    erp.server.control("POST", "faults", json!({"match": "GET /api/v1/models/c_tax", "then": "429", "retryAfter": 1}));
    assert_eq!(erp.count("C_Tax", ""), 6);
    erp.fault("GET /models/c_tax", "html");
    outage(&erp, "list_records", json!({"app": "erp", "object": "C_Tax"}));

    let link = |options: &[&str]| store.try_run(&[&["attach", "link", "erp", "--for", "lena"], options].concat());
    let lena = erp.docent.client(&["--user", "lena", "--role", "operator"]);
    assert_has(printed(&link(&["--user", "GardenAdmin", "--password", "wrong"])), &["login of \"GardenAdmin\" failed"]);
    assert_has(printed(&link(&ADMIN[..4])), &["--role", "102 \"GardenWorld Admin\"", "103"]);
    let token = erp.server.control("POST", "token", Json::Null)["token"].take();
    assert!(link(&["--token", text(&token)]).status.success());
    erp.plant("c_campaign", [json!({"value": "s", "name": "Of the store", "ad_org_id": 12})]);
    let ours = "Name eq 'Of the store'";
    assert_eq!(
        [lena.count("C_Campaign", ours), erp.count("C_Campaign", ours), lena.count("C_Campaign", ours)],
        [1, 0, 1]
    );

    erp.requests();
    assert_has(store.run(&["doctor", "erp"]), &["0 of 10 checks failed", "role 103"]);
    erp.set(json!({"alwaysSaves": true, "healthDown": true, "pageCap": 1000}));
    assert_has(
        String::from_utf8_lossy(&store.try_run(&["doctor", "erp"]).stdout),
        &["FAIL Windows heed", "FAIL The server is healthy", "2 of 10"],
    );
    assert_eq!(erp.writes(), Vec::<String>::new());
    erp.set(json!({"forbidDictionary": true}));
    assert_has(store.refusal(&["attach", "refresh", "erp"]), &["--dictionary-url"]);
}
