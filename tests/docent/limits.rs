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

#[test]
fn a_slow_query_is_stopped_and_holds_nobody_up() {
    let docent = Docent::start(None, &["--demo", "--query-seconds", "3"]);
    let names = ["a", "b", "c", "d", "e", "f", "g"];
    let nested: String = names.iter().map(|name| format!("customer.orders/any({name}: ")).collect();
    let filter = format!("{nested}{}.total lt 0{}", names.join(".total + "), ")".repeat(names.len()));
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
