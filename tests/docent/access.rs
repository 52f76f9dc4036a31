//! Tokens, roles, the read policy, and the Host and Origin checks.

use crate::support::*;

#[test]
fn everything_but_health_and_public_docs_needs_a_token() {
    let docent = Docent::shop();
    let catalog = docent.get("/api/agent/catalog").json();
    let tools = items(&catalog["tools"])
        .iter()
        .map(|tool| (text(&tool["api"]["method"]), text(&tool["api"]["path"]).replace(['{', '}'], "")));
    let others = [("POST", "/mcp"), ("GET", "/api/mcp"), ("GET", "/api/agent/catalog"), ("POST", "/api/agent/execute")];
    for (method, path) in tools.chain(others.map(|(method, path)| (method, path.to_owned()))) {
        for token in ["", "dct_wrong"] {
            let reply =
                Client::new(&docent.url, token).send(method, &format!("{path}?access_token={}", docent.token), &[], "");
            assert_eq!(
                (reply.status, reply.json()["error"]["code"].take()),
                (401, json!("unauthenticated")),
                "{method} {path}"
            );
            assert!(reply.headers["www-authenticate"].to_str().unwrap().starts_with("Bearer"));
        }
    }
    for path in [
        "/healthz",
        "/llms.txt",
        "/fastapp/public-docs/llms.txt",
        "/fastapp/public-docs/manifest.json",
        "/fastapp/public-docs/agents.json",
    ] {
        assert_eq!(Client::new(&docent.url, "").get(path).status, 200, "{path}");
    }
}

#[test]
fn the_public_docs_tell_nothing_of_the_apps() {
    let (shop, lab) = (Docent::shop(), Docent::lab());
    for name in ["llms.txt", "manifest.json", "agents.json"] {
        let [a, b] =
            [&shop, &lab].map(|docent| Client::new(&docent.url, "").get(&format!("/fastapp/public-docs/{name}")).body);
        assert_eq!(a, b);
        assert_has(&a, &["browse_screens"]);
        assert!(!a.contains("PROD-001") && !a.contains("\"shop\""), "{name} reads like the shop's data");
    }
}

#[test]
fn the_store_never_holds_a_token() {
    let docent = Docent::on(Store::sqlite(), "shop", &["--demo"]);
    docent.record("product", "PROD-001");
    eventually("logging", || !docent.store.rows("SELECT 1 FROM docent_log").is_empty());
    assert!(!docent.store.on_disk().contains(&docent.token[4..]));
}

#[test]
fn a_foreign_host_or_origin_is_refused_first() {
    let docent = Docent::start(None, &["--allow-host", "shop.example"]);
    let own = docent.url.replace("127.0.0.1", "localhost");
    let cases: &[(Headers, u16)] = &[
        (&[("host", "evil.example")], 403),
        (&[("host", "localhost.evil.example")], 403),
        (&[("host", "192.0.2.1")], 403),
        (&[("origin", "http://evil.example")], 403),
        (&[("origin", "null")], 403),
        (&[("origin", "http://localhost:1")], 403),
        (&[("origin", &own)], 200),
        (&[("host", "localhost")], 200),
        (&[("host", "shop.example"), ("origin", "https://shop.example")], 200),
    ];
    for (headers, status) in cases {
        for path in ["/llms.txt", "/mcp", "/api/app"] {
            assert_eq!(docent.send("GET", path, headers, "").status, *status, "{path} {headers:?}");
        }
    }
    assert_eq!(Client::new(&docent.url, "").send("POST", "/mcp", cases[0].0, "").status, 403);
}

#[test]
fn a_viewer_or_a_read_token_cannot_write_by_any_route() {
    let docent = Docent::shop();
    let examples = docent.example_writes();
    let writer = docent.client(&["--user", "clerk", "--role", "operator"]);
    let own_preview = writer.call("delete_record", json!({"object": "order", "id": "ORD-00200"}));
    let limited: [&[&str]; 4] = [
        &["--user", "v", "--role", "viewer"],
        &["--writes", "read"],
        &["--role", "viewer"],
        &["--user", "clerk", "--writes", "read"],
    ];
    for client in limited.map(|options| docent.client(options)) {
        // A change to who may do what is not even there for those who are no admin.
        for example in examples.iter().filter(|example| example["tool"] != "undo_change") {
            let (tool, mut arguments) = (text(&example["tool"]), example["arguments"].clone());
            let request = docent.follow(example)["request"].take();
            assert_eq!(
                client.send(text(&request["method"]), text(&request["path"]), &[], &request["body"].to_string()).status,
                403
            );
            client.fail("forbidden", "render_screen", json!({"path": "/", "action": tool, "parameters": arguments}));
            arguments["dryRun"] = false.into();
            client.fail("forbidden", tool, arguments);
        }
        client.fail("forbidden", "render_screen", json!({"path": "/shop/Order/ORD-00200", "action": "place"}));
        assert!(client.execute("commit_change", json!({"change": own_preview["change"]})).get("error").is_some());

        let listed = client.rpc("tools/list", json!({}))["result"]["tools"].take();
        assert!(items(&listed).iter().all(|tool| tool["annotations"]["readOnlyHint"] == true));
        let order = client.call("describe_app", json!({"object": "order"}))["object"].take();
        assert_eq!((&order["operations"], &order["actions"]), (&json!(["read"]), &json!([])));
        let screen = client.call("get_screen_details", json!({"path": "/shop/Order/ORD-00200"}));
        assert_eq!((&screen["uiNarrative"]["actions"], &screen["forms"]), (&json!([]), &json!([])));
        assert_has(&screen["uiNarrative"]["notes"], &["write"]);
    }
    assert_eq!(
        docent.store.rows("SELECT 1 FROM docent_changes WHERE status='committed'").len(),
        2,
        "the demo and its member"
    );
}

#[test]
fn an_app_without_a_role_looks_like_one_that_does_not_exist() {
    let (both, one) = (Docent::shop(), Docent::lab());
    both.store.install(LAB);
    assert_eq!(column(&both.call("list_apps", json!({}))["apps"], "name"), json!(["lab", "shop"]));
    let member: &[&str] = &["--user", "member", "--role", "admin", "--app", "lab"];
    let calls = [
        ("list_apps", json!({})),
        ("browse_screens", json!({})),
        ("browse_screens", json!({"query": "blue widget price"})),
        ("render_screen", json!({"path": "/shop/Catalog"})),
        ("list_records", json!({"app": "shop", "object": "order"})),
        ("describe_app", json!({"app": "shp"})),
        (
            "get_change",
            json!({"change": both.call("delete_record", json!({"object": "order", "id": "ORD-00200"}))["change"]}),
        ),
    ];
    for options in [member, &["--app", "lab"]] {
        let (here, there) = (both.client(options), one.client(options));
        calls.iter().for_each(|(tool, arguments)| {
            assert_eq!(here.execute(tool, arguments.clone()), there.execute(tool, arguments.clone()))
        });
    }
    assert_eq!(both.client(&["--user", "stranger"]).call("list_apps", json!({}))["apps"], json!([]));
}

#[test]
fn a_change_belongs_to_its_proposer() {
    let docent = Docent::shop();
    let [one, other] = ["one", "other"].map(|user| docent.client(&["--user", user, "--role", "admin"]));
    let change = json!({"change": one.call("delete_record", json!({"object": "order", "id": "ORD-00200"}))["change"]});
    other.fail("not_found", "get_change", change.clone());
    other.fail("not_found", "commit_change", change.clone());
    assert_ne!(docent.call("get_change", change.clone())["next"][0]["tool"], "commit_change");
    docent.fail("forbidden", "commit_change", change.clone());

    docent.client(&["--user", "one", "--role", "viewer"]);
    one.fail("forbidden", "commit_change", change);
}
