//! Limits on size, nesting and time.

use crate::support::*;

#[test]
fn what_is_too_large_or_too_deep_is_refused() {
    let docent = Docent::lab();
    let nested = |depth: usize| (0..depth).fold(json!(1), |inner, _| json!([inner]));
    let create = |data: Json| json!({"object": "sample", "data": data});
    let reply = docent.post("/api/v1/data/lab/sample", &json!({"name": "x".repeat(16 << 20)}));
    assert_eq!((reply.status, reply.json()["error"]["code"].take()), (413, json!("too_large")));
    assert_eq!(docent.send("POST", "/api/agent/execute", &[], &"[".repeat(100_000)).status, 400);
    docent.fail("invalid", "create_record", create(json!({"name": "x".repeat((1 << 20) + 1)})));
    docent.fail("too_large", "create_record", create(json!({"extra": nested(60)})));
    docent.fail("invalid", "create_record", create(json!({"extra": nested(33)})));
    docent.commit(&docent.call("create_record", create(json!({"extra": nested(32)}))));
    docent.fail(
        "too_large",
        "apply_batch",
        json!({"operations": vec![json!({"op": "create", "object": "team", "data": {}}); 1001]}),
    );
    docent.fail("too_large", "browse_screens", json!({"path": "/a".repeat(2000)}));

    let unknown: serde_json::Map<String, Json> = (0..5000).map(|n| (format!("f{n}"), json!(1))).collect();
    let error = docent.fail("invalid", "create_record", create(unknown.into()));
    assert_eq!(items(&error["problems"]).len(), 50);
    assert_has(&error["message"], &["More than 50"]);
}

#[test]
fn a_filter_has_limits_and_works_right_up_to_them() {
    let docent = Docent::lab();
    docent.create("sample", json!({"count": 1}));
    let wrapped = |depth: usize, open: &str, inner: &str, close: &str| {
        format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
    };
    let listed =
        |length: usize| format!("count in ({})", (0..length).map(|n| n.to_string()).collect::<Vec<_>>().join(","));
    for filter in [
        wrapped(30, "(", "count eq 1", ")"),
        vec!["count ne 2"; 400].join(" and "),
        listed(1000),
        format!("count{} gt 0", " + 1".repeat(30)),
    ] {
        assert_eq!(docent.count("sample", &filter), 1);
    }
    let refused = [
        (wrapped(5000, "(", "count eq 1", ")"), "nest"),
        (wrapped(5000, "not ", "flag", ""), "nest"),
        (format!("count{} gt 0", " + 1".repeat(5000)), "nest"),
        (vec!["flag"; 401].join(" or "), "400 conditions"),
        (listed(1001), "1000 values"),
        (wrapped(28, "(", "flag", " eq flag)"), "too large"),
        (format!("team{}.name eq 'x'", ".parent".repeat(9)), "6 steps"),
        (format!("name eq '{}'", "x".repeat(70_000)), "64 KiB"),
    ];
    for (filter, reason) in refused {
        assert_has(
            &docent.fail("invalid", "list_records", json!({"object": "sample", "filter": filter}))["message"],
            &[reason],
        );
    }
}

/// On the shop's orders, it would run for hours.
fn slow_filter() -> String {
    let names = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k"];
    let nested: String = names.iter().map(|name| format!("customer.orders/any({name}: ")).collect();
    format!("{nested}{}.total lt 0{}", names.join(".total + "), ")".repeat(names.len()))
}

#[test]
fn a_slow_query_is_stopped_and_holds_nobody_up() {
    let docent = Docent::start(None, &["--demo", "--query-seconds", "3"]);
    let filter = slow_filter();
    std::thread::scope(|scope| {
        let slow: Vec<_> = (0..6)
            .map(|_| {
                scope.spawn(|| docent.fail("timeout", "list_records", json!({"object": "order", "filter": filter})))
            })
            .collect();
        std::thread::sleep(std::time::Duration::from_millis(200));
        docent.update("product", "PROD-001", json!({"price": 1}));
        assert_eq!(docent.record("product", "PROD-001")["price"], "1.00");
        assert!(slow.iter().all(|query| !query.is_finished()));
    });
    eventually("logging", || docent.store.rows("SELECT 1 FROM docent_log WHERE outcome='timeout'").len() == 6);
}

#[test]
fn a_token_is_held_to_its_own_limits() {
    let docent = Docent::lab();
    (0..4).for_each(|_| _ = docent.create("team", json!({})));
    let small = docent.client(&["--rows", "3", "--batch", "2", "--script-millis", "30"]);
    assert_eq!(items(&small.call("list_records", json!({"object": "team"}))["records"]).len(), 3);
    assert_eq!(items(&small.call("render_screen", json!({"path": "/lab/Team"}))["lists"][0]["records"]).len(), 3);
    assert_has(small.fail("invalid", "list_records", json!({"object": "team", "limit": 4})), &["1 and 3"]);
    small.fail(
        "too_large",
        "apply_batch",
        json!({"operations": vec![json!({"op": "create", "object": "team", "data": {}}); 3]}),
    );
    assert_has(
        small.fail("timeout", "run_action", json!({"action": "misbehave", "parameters": {"how": "loop"}})),
        &["30ms"],
    );

    let slow = docent.client(&["--rate", "3"]);
    let replies = [(); 4].map(|()| slow.get("/api/v1/data/lab/team"));
    assert_eq!(replies.each_ref().map(|reply| reply.status), [200, 200, 200, 429]);
    assert!(
        replies[3].headers.contains_key("retry-after") && replies[3].json()["error"]["retryAfter"].as_u64() <= Some(21)
    );
    assert_eq!(slow.rpc("tools/call", json!({"name": "list_apps"}))["result"]["isError"], true);
    docent.client(&[]);
    assert_eq!((slow.get("/api/app").status, docent.get("/api/app").status), (429, 200));
}

#[test]
fn a_queue_of_endless_scripts_costs_the_others_one_time_limit() {
    let docent = Docent::lab();
    let looping = docent.client(&["--user", "looping", "--role", "operator"]);
    let codes: Vec<Json> = std::thread::scope(|scope| {
        let run = || {
            looping.execute("run_action", json!({"action": "misbehave", "parameters": {"how": "loop"}}))["error"]["code"].take()
        };
        let scripts: Vec<_> = (0..5).map(|_| scope.spawn(run)).collect();
        assert_eq!(docent.count("team", ""), 0);
        assert!(scripts.iter().all(|script| !script.is_finished()), "the read waited");
        scripts.into_iter().map(|script| script.join().unwrap()).collect()
    });
    assert_eq!(codes.iter().filter(|code| *code == "timeout").count(), 1, "{codes:?}");
    assert_eq!(codes.iter().filter(|code| *code == "rate_limited").count(), 4);
}

#[test]
fn a_slow_query_in_a_script_ends_with_the_script() {
    let docent = Docent::start(None, &["--demo", "--query-seconds", "1000"]);
    let script = format!("count(\"order\", \"{}\")", slow_filter());
    docent.write("upsert_action", json!({"name": "dig", "script": script}));
    docent.client(&["--script-millis", "100"]).fail("timeout", "run_action", json!({"action": "dig"}));
    assert_eq!(docent.update("product", "PROD-001", json!({"price": 1}))["status"], "committed");
}
