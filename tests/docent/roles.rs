//! Custom roles: what they hide, what they let a user write, and the tools that make them.

use crate::support::*;

/// Ann and Bob are reps, each with a client and a deal.
pub fn office() -> (Docent, Client) {
    let docent = Docent::office();
    docent.create("team", json!({"name": "North"}));
    for (login, name) in [("ann", "Acme"), ("bob", "Secret Corp")] {
        let person =
            json!({"name": login, "login": login, "team": "T1", "secret_salary": 77, "secret_review": "secret zebra"});
        let client =
            json!({"name": name, "email": format!("{login}@example.com"), "keeper": docent.create("person", person)});
        let lines = json!([{"what": name, "amount": 5}]);
        docent.create(
            "deal",
            json!({"name": name, "rep": login, "client": docent.create("client", client), "lines": lines}),
        );
    }
    let ann = docent.client(&["--user", "ann", "--role", "rep", "--app", "office", "--writes", "auto"]);
    (docent, ann)
}

fn update(object: &str, id: &str, data: Json) -> Json {
    json!({"object": object, "id": id, "data": data})
}

#[track_caller]
fn assert_discreet(told: &Json) {
    assert!(!told.to_string().to_lowercase().contains("secret"), "{told:#}");
}

#[test]
fn a_role_sees_its_own_rows_and_fields_on_every_path() {
    let (docent, ann) = office();
    assert_eq!(
        (ann.ids("deal", ""), ann.count("deal", ""), ann.ids("deal_line", "")),
        (json!(["D1"]), 1, json!(["L1"]))
    );
    assert_eq!(
        ann.record("person", "P2"),
        json!({"id": "P2", "team": "T1", "name": "bob", "login": "bob", "grade": 1})
    );
    assert_eq!(ann.record("team", "T1"), json!({"id": "T1", "name": "North", "size": 2}));
    assert_eq!(ann.ids("person", "any(clients)"), json!(["P1"]));
    assert_eq!(ann.call("list_records", json!({"object": "person", "search": "zebra"}))["records"], json!([]));
    assert_eq!(
        column(&ann.call("list_records", json!({"object": "person", "search": "bo"}))["records"], "id"),
        json!(["P2"])
    );
    assert_eq!(
        column(&ann.call("render_screen", json!({"path": "/office/Overview"}))["metrics"], "value"),
        json!(["5.00", 1])
    );

    docent.update("deal", "D1", json!({"client": "C2", "paper": {"name": "a.txt", "text": "mine"}}));
    docent.update("deal", "D2", json!({"paper": {"name": "b.txt", "text": "theirs"}}));
    docent.update("person", "P1", json!({"secret_contract": {"name": "c.txt", "text": "hidden"}}));
    let joined = ann.call("list_records", json!({"object": "deal", "fields": ["client", "client.name"]}));
    assert_eq!(joined["records"], json!([{"client": "C2", "client.name": null}]));
    assert_eq!(ann.count("deal", "contains(client.name,'corp')"), 0);
    let status = |path: &str| ann.get(&format!("/api/v1/data/office/{path}")).status;
    assert_eq!(
        ["deal/D1/paper", "deal/D2/paper", "person/P1/secret_contract", "deal/D2"].map(status),
        [200, 404, 404, 404]
    );
    assert_discreet(&ann.get("/openapi.json").json());
    crate::crawl::crawl(&ann.as_agent("navigator"), 60);
}

#[test]
fn a_hidden_thing_reads_like_one_that_does_not_exist() {
    let (_docent, ann) = office();
    let cases = [
        ("list_records", json!({"object": "person", "filter": "NAME gt 1"}), "secret_salary"),
        ("list_records", json!({"object": "deal", "sort": ["client.keeper.NAME"]}), "secret_bonus"),
        ("list_records", json!({"object": "NAME"}), "secret_vault"),
        ("update_record", update("person", "P1", json!({"NAME": 1})), "secret_salary"),
        ("update_record", update("deal", "NAME", json!({"name": "x"})), "D2"),
        ("update_record", update("deal", "D1", json!({"client": "NAME"})), "C2"),
        ("update_record", update("deal", "D1", json!({"lines": [{"id": "NAME", "amount": 1}]})), "L2"),
        ("run_action", json!({"object": "deal", "action": "win", "id": "NAME"}), "D2"),
        ("render_screen", json!({"path": "/office/NAME"}), "SecretRich"),
    ];
    for (tool, arguments, hidden) in cases {
        let absent = hidden.replace("ecret", "ecrxt").replace('2', "9");
        let [hidden, absent] = [hidden, &absent].map(|name| {
            let answer = ann.execute(tool, arguments.to_string().replace("NAME", name).parse().unwrap());
            assert!(answer.get("error").is_some(), "{answer}");
            answer.to_string().replace(name, "NAME")
        });
        assert_eq!(hidden, absent);
    }
}

#[test]
fn a_failing_computation_tells_nothing_of_a_hidden_row() {
    let (docent, ann) = office();
    docent.update("deal", "D2", json!({"discount": 4_000_000_000_000_000_000_i64}));
    docent.update("deal", "D1", json!({"helpers": ["C2"]}));
    let overflows = "discount * 100 gt 0";
    docent.fail("invalid", "list_records", json!({"object": "deal", "filter": overflows}));
    assert_eq!(ann.count("deal", overflows), 0);
    assert_eq!(ann.count("deal", &format!("{overflows} and rep eq 'ann' and name eq 'Acme'")), 0);
    assert_eq!(ann.count("deal", "discount + 1 eq 1"), 1);
    assert_eq!(ann.count("deal_line", &format!("deal.{overflows}")), 0);
    assert_eq!(ann.count("person", &format!("any(clients, any(deals, {overflows}))")), 0);
}

#[test]
fn a_write_stays_within_its_writers_reach() {
    let (docent, ann) = office();
    let refused = [
        ("update_record", update("deal", "D1", json!({"rep": "bob"}))),
        ("update_record", update("client", "C1", json!({"keeper": "P2"}))),
        ("create_record", json!({"object": "deal", "data": {"name": "x", "client": "C1", "rep": "bob"}})),
        ("run_action", json!({"object": "deal", "id": "D1", "action": "hand_over", "parameters": {"to": "bob"}})),
        ("run_action", json!({"object": "deal", "id": "D1", "action": "lose"})),
        ("run_action", json!({"action": "payroll"})),
        ("update_record", update("deal", "D1", json!({"discount": 5}))),
        ("update_record", update("deal", "D1", json!({"vault": "V1"}))),
        ("update_record", update("team", "T1", json!({"name": "x"}))),
        ("delete_record", json!({"object": "person", "id": "P1"})),
        (
            "apply_batch",
            json!({"operations": [{"op": "update", "object": "deal", "id": "D1", "data": {"rep": "bob"}}]}),
        ),
    ];
    for (tool, mut arguments) in refused {
        arguments["dryRun"] = false.into();
        assert_discreet(&ann.fail("forbidden", tool, arguments));
    }
    assert_eq!(ann.update("deal", "D1", json!({"discount": 0}))["effects"], json!([]));
    ann.update("deal", "D1", json!({"lines": [{"amount": 2}, {"id": "L1", "_delete": true}]}));
    assert_eq!(docent.record("deal", "D1")["total"], "2.00");

    docent.update("deal", "D2", json!({"client": "C1"}));
    assert_discreet(&ann.fail("forbidden", "delete_record", json!({"object": "client", "id": "C1"})));
    docent.update("deal", "D2", json!({"client": "C2"}));
    ann.write("delete_record", json!({"object": "client", "id": "C1"}));
    assert_eq!(docent.ids("deal", ""), json!(["D2"]));
}

#[test]
fn a_script_runs_with_the_apps_rights_and_tells_nothing_of_what_it_saw() {
    let (docent, ann) = office();
    let act = |action: &str| json!({"object": "deal", "id": "D1", "action": action});
    let squeeze = json!({"object": "deal", "id": "D1", "action": "squeeze", "parameters": {"by": 1000}});
    assert_discreet(&ann.fail("refused", "run_action", squeeze));
    assert_discreet(&ann.fail(
        "conflict",
        "update_record",
        update("client", "C1", json!({"email": "bob@example.com"})),
    ));
    docent.update("deal", "D1", json!({"secret_margin": 13}));
    assert_has(&ann.fail("refused", "run_action", act("win"))["message"], &["The margin is unlucky."]);

    docent.update("deal", "D1", json!({"secret_margin": 14}));
    let saved = ann.commit(&ann.call("run_action", act("win")));
    assert_eq!((column(&saved["effects"], "id"), docent.count("secret_vault", "")), (json!(["D1"]), 1));
    assert_discreet(&ann.call("get_change", json!({"change": saved["change"]})));
    let roster = ann.call("run_action", json!({"action": "roster"}))["output"].take();
    assert_eq!((column(&roster["people"], "id"), column(&roster["deals"], "id")), (json!(["P1", "P2"]), json!(["D1"])));
    assert_discreet(&roster);
    assert_discreet(&ann.write("undo_change", json!({"change": saved["change"]})));
    assert_eq!(docent.count("secret_vault", ""), 0);

    let preview = ann.call("update_record", update("deal", "D1", json!({"name": "Mine"})));
    docent.update("deal", "D1", json!({"name": "Theirs", "secret_margin": 15}));
    assert_discreet(&ann.fail("stale", "commit_change", json!({"change": preview["change"]})));
}

#[test]
fn a_derived_value_is_hidden_with_its_inputs_unless_it_is_shown() {
    let (docent, ann) = office();
    assert!(ann.record("client", "C1").get("secret_worth").is_none());
    let permission = json!({"role": "rep", "object": "team", "operations": ["read"], "shown": ["secret_payroll"]});
    docent.write("upsert_permission", permission);
    assert_eq!(ann.record("team", "T1")["secret_payroll"], "154.00");
}

#[test]
fn a_built_in_role_can_be_narrowed_and_then_loses_its_read_only_actions() {
    let (docent, _) = office();
    let viewer = docent.client(&["--user", "v", "--role", "viewer"]);
    assert_eq!(items(&viewer.call("run_action", json!({"action": "payroll"}))["output"]).len(), 2);
    docent.write(
        "upsert_permission",
        json!({"role": "viewer", "object": "person", "operations": "read", "hidden": "pay"}),
    );
    docent.write("upsert_permission", json!({"role": "viewer", "object": "secret_vault", "operations": []}));
    assert!(viewer.record("person", "P1").get("secret_salary").is_none());
    viewer.fail("forbidden", "run_action", json!({"action": "payroll"}));
    viewer.fail("not_found", "list_records", json!({"object": "secret_vault"}));
    assert_eq!(viewer.count("deal", ""), 2);
    docent.fail("invalid", "upsert_permission", json!({"role": "admin", "object": "deal", "operations": ["read"]}));
    docent.fail("refused", "delete_role", json!({"name": "viewer"}));
}

#[test]
fn a_role_can_create_without_reading() {
    let (docent, _) = office();
    docent.write("upsert_role", json!({"name": "inbox"}));
    docent.write("upsert_permission", json!({"role": "inbox", "object": "team", "operations": ["create"]}));
    docent.fail("invalid", "upsert_permission", json!({"role": "inbox", "object": "team", "operations": ["update"]}));
    let inbox = docent.client(&["--user", "form", "--role", "inbox", "--app", "office"]);
    assert_eq!(inbox.create("team", json!({"name": "South"})), "T2");
    inbox.fail("forbidden", "list_records", json!({"object": "team"}));
    assert!(!inbox.text("render_screen", json!({"path": "/office/Team"})).contains("North"));
}

#[test]
fn roles_are_made_renamed_and_deleted_with_their_members() {
    let docent = Docent::shop();
    let admin = docent.client(&["--user", "boss", "--role", "admin", "--app", "shop"]);
    let user = docent.client(&["--user", "Kim"]);
    let waiting = admin.write("upsert_role", json!({"name": "support"}));
    assert_has(&waiting["reason"], &["who may do what"]);
    docent.store.run(&["approve", text(&waiting["change"])]);
    docent.write("upsert_membership", json!({"user": "kim", "role": "Support"}));
    assert_eq!(user.call("describe_app", json!({}))["objects"], json!([]));
    let permission = json!({"role": "support", "object": "customers", "operations": ["read"], "rows": "city ne null", "hidden": ["phone"]});
    docent.write("upsert_permission", permission);
    assert_eq!(column(&user.call("describe_app", json!({}))["objects"], "name"), json!(["customer"]));

    docent.write("upsert_property", json!({"object": "customer", "name": "mobile", "renamedFrom": "phone"}));
    docent.write("upsert_property", json!({"object": "customer", "name": "town", "renamedFrom": "city"}));
    docent.write("upsert_object", json!({"name": "buyer", "renamedFrom": "customer", "aliases": []}));
    docent.write("upsert_role", json!({"name": "helpdesk", "renamedFrom": "support"}));
    assert_eq!(
        docent.call("list_permissions", json!({"role": "helpdesk"}))["permissions"],
        json!([{"role": "helpdesk", "object": "buyer", "operations": ["read"], "rows": "town ne null", "hidden": ["mobile"]}])
    );
    assert!(user.record("buyer", "CUST-001").get("mobile").is_none());
    assert_has(
        docent.fail("invalid", "delete_property", json!({"object": "buyer", "name": "town"})),
        &["roles.helpdesk"],
    );

    let deleted = docent.write("delete_role", json!({"name": "helpdesk"}));
    assert_eq!(column(&deleted["effects"], "object"), json!(["role", "permission", "membership"]));
    assert_eq!(user.call("list_apps", json!({}))["apps"], json!([]));
    docent.write("undo_change", json!({"change": deleted["change"]}));
    assert_eq!(user.record("buyer", "CUST-001")["id"], "CUST-001");
    assert_eq!(
        column(&admin.call("list_memberships", json!({}))["memberships"], "role"),
        json!(["helpdesk", "admin", "admin"])
    );
}

#[test]
fn a_file_without_roles_leaves_them_as_they_are() {
    let (docent, ann) = office();
    docent.store.install(OFFICE.split("\nroles:").next().unwrap());
    assert_eq!(ann.ids("deal", ""), json!(["D1"]));
}

#[test]
fn nobody_grants_more_than_they_hold_and_an_owner_stays() {
    let (docent, ann) = office();
    docent.store.install(LAB);
    let admin = docent.client(&["--user", "boss", "--role", "admin", "--app", "office", "--writes", "auto"]);
    ann.fail("forbidden", "upsert_membership", json!({"user": "ann", "role": "admin"}));
    ann.fail("forbidden", "list_memberships", json!({}));
    admin.fail("not_found", "upsert_membership", json!({"app": "lab", "user": "boss", "role": "admin"}));
    docent.client(&["--role", "operator"]).fail("forbidden", "upsert_role", json!({"name": "x"}));
    admin.fail("refused", "delete_membership", json!({"user": "owner"}));
    admin.fail("refused", "upsert_membership", json!({"user": "owner", "role": "viewer"}));
    for command in [&["user", "remove", "owner"][..], &["user", "set", "owner", "--owner=false"]] {
        assert_has(docent.store.refusal(command), &["last owner"]);
    }
    docent.store.run(&["user", "set", "boss", "--owner"]);
    docent.store.run(&["user", "remove", "owner"]);
    assert_eq!(docent.get("/api/app").status, 401);
    assert_eq!(docent.store.run(&["user", "list"]), "ann\trep of office\nboss\towner");
    assert_has(docent.store.run(&["call", "list_apps"]), &["lab", "office"]);
}

#[test]
fn history_shows_only_what_its_reader_may_see() {
    let (docent, ann) = office();
    docent.update("deal", "D1", json!({"secret_margin": 3}));
    docent.update("deal", "D1", json!({"secret_margin": 4, "name": "Renamed"}));
    let hidden = docent.update("deal", "D2", json!({"name": "Secret again"}));
    let history = ann.call("list_changes", json!({"app": "office", "object": "deal", "id": "D1"}))["changes"].take();
    assert_eq!((items(&history).len(), &history[0]["summary"]), (2, &json!("D1: name \"Acme\" → \"Renamed\"")));
    ann.fail("not_found", "get_change", json!({"change": hidden["change"]}));

    // Neither a freed name nor a freed id opens the past of what had it before.
    docent.update("person", "P1", json!({"secret_review": "secret remark"}));
    docent.write("upsert_property", json!({"object": "person", "name": "archive", "renamedFrom": "secret_review"}));
    docent.write("upsert_property", json!({"object": "person", "name": "secret_review"}));
    docent.write("delete_record", json!({"object": "deal", "id": "D2"}));
    ann.create("deal", json!({"id": "D2", "name": "Probe", "client": "C1"}));
    for arguments in [json!({}), json!({"app": "office", "object": "deal", "id": "D2"})] {
        assert_discreet(&ann.call("list_changes", arguments));
    }
    ann.fail("not_found", "get_change", json!({"change": hidden["change"]}));
}

#[test]
fn a_new_app_has_no_claim_on_the_past_of_its_namesake() {
    let (docent, ann) = office();
    let old = docent.update("person", "P1", json!({"name": "Secret name"}));
    let bound = docent.client(&["--app", "office"]);
    docent.write("delete_app", json!({}));
    docent.store.install(OFFICE);
    assert_eq!((bound.get("/api/app").status, &ann.call("list_apps", json!({}))["apps"]), (401, &json!([])));
    let admin = docent.client(&["--user", "new", "--role", "admin", "--app", "office"]);
    admin.fail("not_found", "get_change", json!({"change": old["change"]}));
    assert_eq!(column(&admin.call("list_changes", json!({}))["changes"], "tool"), json!(["create_app"]));
}
