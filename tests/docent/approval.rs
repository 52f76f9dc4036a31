//! Changes that wait for a person, and the pages on which one decides.

use crate::roles::office;
use crate::support::*;

fn price(price: &str) -> Json {
    json!({"object": "product", "id": "PROD-001", "data": {"price": price}})
}

fn decide(browser: &Browser, change: &Json, decision: &str) -> Page {
    let link = text(&change["approvalUrl"]);
    browser.submit(&browser.open("/account"), link, &[("decision", decision), ("comment", "As agreed")])
}

#[test]
fn the_link_is_no_credential_and_no_token_can_approve() {
    let docent = Docent::shop();
    let careful = docent.client(&["--writes", "ask"]);
    let waiting = careful.write("update_record", price("35.99"));
    let path = format!("/approvals/{}", text(&waiting["change"]));
    assert_eq!(waiting["approvalUrl"], format!("{}{path}", docent.url));
    assert_has(careful.text("get_change", json!({"change": waiting["change"]})), &[text(&waiting["approvalUrl"])]);

    let stranger = Browser::new(&docent);
    assert_eq!(stranger.open(&path).url.path(), "/sign-in");
    assert_eq!(docent.get(&path).status, 303);
    assert_eq!(docent.send("POST", &path, &[], "decision=approve").status, 401);
    let page = stranger.open(&docent.store.run(&["login"]));
    assert_eq!(page.url.path(), path, "signing in leads back to the change");
    assert_has(&page.reply.body, &["29.99", "35.99", "owner", "every write from this connection"]);
    assert_has(
        page.reply.headers["content-security-policy"].to_str().unwrap(),
        &["frame-ancestors 'none'", "default-src 'none'"],
    );

    assert_eq!(stranger.post(&path, &[("decision", "approve")]).reply.status, 403, "a form without its key");
    assert_eq!(docent.record("product", "PROD-001")["price"], "29.99");
    assert_has(decide(&stranger, &waiting, "approve").reply.body, &["Approved by owner"]);
    let outcome = careful.call("get_change", json!({"change": waiting["change"]}));
    assert_eq!(
        (&outcome["status"], &outcome["decision"]),
        (&json!("committed"), &json!({"user": "owner", "comment": "As agreed"}))
    );
    assert_eq!(decide(&stranger, &waiting, "approve").reply.status, 409);
}

#[test]
fn a_preview_its_approval_and_its_commit_are_linked_in_the_trail() {
    let docent = Docent::shop();
    let clerk = docent.client(&["--user", "clerk", "--role", "operator", "--writes", "ask"]);
    let preview = clerk.call("update_record", price("35.99"));
    assert_has(&preview["reason"], &["every write"]);
    decide(&Browser::signed_in(&docent, "owner"), &clerk.commit(&preview), "approve");
    let trail = || docent.call("list_calls", json!({"change": preview["change"]}))["entries"].take();
    eventually("logging", || column(&trail(), "outcome").to_string().contains("preview"));
    assert_eq!(column(&trail(), "outcome"), json!(["committed", "approved", "awaiting_approval", "preview"]));
    assert_eq!(column(&trail(), "user"), json!(["clerk", "owner", "clerk", "clerk"]));
    assert_eq!(column(&trail(), "interface"), json!(["agent-api", "console", "agent-api", "agent-api"]));
}

#[test]
fn an_approver_sees_the_whole_record_and_gets_each_request_once() {
    let docent = Docent::shop();
    docent.write(
        "upsert_object",
        json!({"name": "order", "approvals": [{"on": ["place"], "role": "viewer", "reason": "Check it."}]}),
    );
    docent.store.run(&["user", "set", "checker", "--role", "viewer"]);
    let order =
        docent.create("order", json!({"customer": "CUST-001", "lines": [{"product": "PROD-001", "quantity": 7}]}));
    let [first, again] = [(); 2].map(|()| docent.act("order", &order, "place"));
    assert_eq!(first["change"], again["change"]);
    let page = Browser::signed_in(&docent, "checker").open(&format!("/approvals/{}", text(&first["change"])));
    assert_has(page.reply.body, &["Harbour Marine Supply", "Blue Widget", "209.93"]);
}

#[test]
fn only_the_proposer_or_an_admin_decides_on_what_a_policy_holds() {
    let docent = Docent::shop();
    let [clerk, _] =
        ["clerk", "other"].map(|user| docent.client(&["--user", user, "--role", "operator", "--writes", "ask"]));
    let [first, second] = ["1", "2"].map(|value| clerk.write("update_record", price(value)));
    let other = Browser::signed_in(&docent, "other");
    assert_has(other.open("/approvals").reply.body, &["Nothing waits"]);
    assert_eq!(
        [decide(&other, &first, "approve"), decide(&other, &first, "reject")].map(|page| page.reply.status),
        [404; 2]
    );

    let own = Browser::signed_in(&docent, "clerk");
    assert_has(own.open("/approvals").reply.body, &[text(&first["change"]), text(&second["change"])]);
    decide(&own, &first, "reject");
    assert_has(clerk.text("get_change", json!({"change": first["change"]})), &["rejected", "\"As agreed\""]);
    decide(&own, &second, "approve");
    assert_eq!(docent.record("product", "PROD-001")["price"], "2.00");
}

#[test]
fn approval_needs_the_proposers_token_and_an_unchanged_record() {
    let docent = Docent::shop();
    let [revoked, overtaken] = [(); 2].map(|()| docent.client(&["--writes", "ask"]));
    let [first, second] = [&revoked, &overtaken].map(|client| client.write("update_record", price("1")));
    let owner = Browser::signed_in(&docent, "owner");
    docent.store.run(&["token", "revoke", &revoked.token]);
    assert_has(decide(&owner, &first, "approve").reply.body, &["has been revoked"]);
    docent.write("update_record", price("9"));
    assert_has(decide(&owner, &second, "approve").reply.body, &["the data has changed"]);
    assert_eq!(docent.record("product", "PROD-001")["price"], "9.00");
    let fresh = overtaken.follow(&overtaken.call("get_change", json!({"change": second["change"]}))["next"][0]);
    assert_eq!(fresh["summary"], "PROD-001: price 9.00 → 1.00");
}

#[test]
fn an_apps_rule_needs_a_second_person_under_every_policy() {
    let (docent, ann) = office();
    docent.client(&["--user", "mia", "--role", "manager", "--app", "office"]);
    docent.client(&["--user", "bob", "--role", "rep", "--app", "office"]);
    ann.update("deal", "D1", json!({"lines": [{"amount": 20000}]}));
    let waiting = ann.act("deal", "D1", "win");
    assert_has(&waiting["reason"], &["second person", "manager", "It is over 10000"]);
    let [own, peer, manager] = ["ann", "bob", "mia"].map(|user| Browser::signed_in(&docent, user));
    assert!(!own.open(text(&waiting["approvalUrl"])).reply.body.contains("value=\"approve\""));
    assert_eq!([&own, &peer].map(|person| decide(person, &waiting, "approve").reply.status), [403, 404]);

    docent.update("client", "C1", json!({"name": "Apart"}));
    assert_eq!(decide(&manager, &waiting, "approve").reply.status, 404, "the deal is out of the manager's sight");
    docent.update("client", "C1", json!({"name": "Acme"}));
    let page = manager.open(text(&waiting["approvalUrl"])).reply.body;
    assert!(page.contains("your role cannot see") && !page.to_lowercase().contains("secret"), "{page}");
    assert_has(decide(&manager, &waiting, "approve").reply.body, &["Approved by mia"]);
    assert_eq!(docent.record("deal", "D1")["status"], "won");
    assert_eq!(ann.write("undo_change", json!({"change": waiting["change"]}))["status"], "awaiting_approval");

    docent.update("deal", "D2", json!({"lines": [{"amount": 20000}]}));
    let owners = docent.act("deal", "D2", "win");
    assert_has(printed(&docent.store.try_run(&["approve", text(&owners["change"])])), &["another person"]);
}

#[test]
fn the_rules_role_approves_an_undo_after_its_object_is_renamed() {
    let definition = "{name: lab, objects: [{name: deal, properties: [{name: name}], approvals: [{role: operator, reason: Always.}]}]}";
    let docent = Docent::start(Some(definition), &[]);
    docent.client(&["--user", "mia", "--role", "operator"]);
    let (made, second) = (
        docent.write("create_record", json!({"object": "deal", "data": {"name": "One"}})),
        Browser::signed_in(&docent, "mia"),
    );
    decide(&second, &made, "approve");
    docent.write("upsert_object", json!({"name": "sale", "renamedFrom": "deal"}));
    assert_eq!(docent.count("sale", ""), 1);
    let undo = docent.write("undo_change", json!({"change": made["change"]}));
    assert_has(decide(&second, &undo, "approve").reply.body, &["Approved by mia"]);
    assert_eq!(docent.count("sale", ""), 0);
}

#[test]
fn a_rule_holds_however_its_record_is_reached() {
    let (docent, _) = office();
    let rules = json!([{"when": "total gt 100", "reason": "Large."}]);
    let careful = docent.client(&[]).write("upsert_object", json!({"name": "deal", "approvals": rules}));
    assert_has(&careful["reason"], &["who may do what"]);
    docent.store.run(&["approve", text(&careful["change"])]);
    let status = |tool: &str, arguments: Json| docent.write(tool, arguments)["status"].take();
    let line = |amount: u32| json!({"object": "deal_line", "id": "L1", "data": {"amount": amount}});
    assert_eq!(
        [status("update_record", line(100)), status("update_record", line(101))],
        ["committed", "awaiting_approval"]
    );
    let large = json!({"object": "deal", "data": {"name": "x", "client": "C1", "lines": [{"amount": 500}]}});
    let waiting = docent.client(&["--user", "clerk", "--role", "operator"]).write("create_record", large);
    docent.store.run(&["approve", text(&waiting["change"])]);
    assert_eq!(status("delete_record", json!({"object": "client", "id": "C1"})), "awaiting_approval");
}

#[test]
fn record_text_stays_text_on_the_page() {
    let docent = Docent::shop();
    let name = "<script>alert(1)</script></td><button value=\"approve\">\u{202e}";
    let waiting = docent.client(&["--user", "<b>", "--role", "operator", "--writes", "ask", "--label", "<i>"]);
    let waiting = waiting.write("create_record", json!({"object": "customer", "data": {"name": name}}));
    let owner = Browser::signed_in(&docent, "owner");
    for link in [text(&waiting["approvalUrl"]), "/approvals", "/account"] {
        let page = owner.open(link).reply.body;
        assert!(
            page.contains("&lt;") && !["<script>", "<b>", "<i>", "\u{202e}"].iter().any(|part| page.contains(part)),
            "{page}"
        );
    }
}
