//! The filter language's spellings and errors, sorting, fields and paging.

use crate::support::*;

#[test]
fn spellings_that_mean_the_same() {
    let docent = Docent::shop();
    let groups: &[&[&str]] = &[
        &[
            "status eq 'placed' and total gt 100",
            "status = \"placed\" AND total > 100",
            "Status == placed && 100 < total",
            "status is 'PLACED' and total gt '100'",
        ],
        &["note ne null", "note is not null", "not (note eq null)", "note <> NULL", "length(note) gt 0"],
        &[
            "contains(customer.name,'lumiere')",
            "customer/name like '%LUMIÈRE'",
            "customer eq 'Café Lumière'",
            "customer_id in ('cust-004')",
            "customer.name contains 'lumi'",
        ],
        &[
            "any(lines, quantity gt 10)",
            "lines/any(l: l/quantity gt 10)",
            "lines.any(quantity ge 10.5)",
            "not all(lines, quantity le 10)",
        ],
        &[
            "total ge 50 and total le 60",
            "total between 50 and 60",
            "not (total not between 50 and 60)",
            "total * 2 ge 100 and total / 2 le 30",
        ],
        &[
            "status ne 'shipped' and status ne 'cancelled'",
            "status not in ('shipped', 'cancelled')",
            "status in ['draft','placed','approved']",
        ],
        &[
            "created_at ge 2026-07-01 and created_at le 2026-07-31",
            "month(created_at) eq 7",
            "created_at gt '2026-06-30' and created_at lt 2026-08-01T00:00:00Z",
        ],
        &["any(lines, amount eq total)", "lines/any(l: l.amount eq total)", "any(lines, amount eq order.total)"],
    ];
    for group in groups {
        let expected = docent.ids("order", group[0]);
        assert!((1..200).contains(&items(&expected).len()), "{}", group[0]);
        group.iter().for_each(|filter| assert_eq!(docent.ids("order", filter), expected, "{filter}"));
    }
}

#[test]
fn a_bad_filter_names_its_position_and_never_gives_rows() {
    let docent = Docent::shop();
    let cases: &[(&str, &[&str])] = &[
        ("[(\"tag_ids\",\"in\",[7])]", &["position 1", "Example: status eq 'draft'"]),
        ("status eq 'placed' and", &["position 23", "found the end"]),
        ("status eq 'placed", &["position 11", "never closed"]),
        ("total gt 1 status eq 'draft'", &["position 12", "operator"]),
        (
            "stauts eq 'placed' or totl gt 1",
            &["position 1", "Did you mean status?", "position 23", "Did you mean total?"],
        ),
        ("status eq 'plcaed'", &["position 11", "Did you mean placed?", "draft, placed, approved, shipped, cancelled"]),
        ("total gt 'lots'", &["plain number"]),
        ("created_at gt '01/02/2026'", &["like 2026-03-31"]),
        ("\"status\" eq 'placed'", &["without quotes"]),
        ("note eq urgent", &["quotes"]),
        ("lines.quantity gt 1", &["any(lines, CONDITION)"]),
        ("total", &["not a condition"]),
        ("count(lines) eq 0", &["not any(LIST)"]),
        ("created_at eq 2026-11", &["like 2026-03-31"]),
        ("contains(total,'1')", &["takes two texts"]),
        ("total gt created_at", &["Expected decimal"]),
    ];
    for (filter, parts) in cases {
        let error = docent.fail("invalid", "list_records", json!({"object": "order", "filter": filter}));
        assert_eq!(error["problems"][0]["field"], "filter");
        assert_has(&error["problems"], parts);
    }
    docent.fail("invalid", "list_records", json!({"object": "order", "filter": {"status": "placed"}}));
}

#[test]
fn every_fault_of_a_list_comes_at_once() {
    let arguments = json!({"object": "order", "filtr": "x", "filter": "totl gt 1", "sort": ["-dat"], "fields": ["id", "custmer.name"], "limit": 5000});
    let error = Docent::shop().fail("invalid", "list_records", arguments);
    assert_eq!(column(&error["problems"], "field"), json!(["filtr", "filter", "sort", "fields", "limit"]));
}

#[test]
fn text_in_a_filter_or_search_stays_text() {
    let docent = Docent::shop();
    assert_eq!(docent.ids("customer", "name eq 'O''Rourke Plumbing'"), json!(["CUST-015"]));
    assert_eq!(docent.ids("customer", "name eq 'x'' or 1=1 --' or contains(name,'%')"), json!([]));
    let search = |words: &str| {
        column(&docent.call("list_records", json!({"object": "customer", "search": words}))["records"], "id")
    };
    assert_eq!(search("\"ostby\" (båt*)"), json!(["CUST-011"]));
    assert_eq!(search("acme OR alder"), json!([]));
    docent.fail("invalid", "list_records", json!({"object": "customer", "search": "*"}));
}

#[test]
fn a_record_that_a_filter_names_and_that_does_not_exist_is_pointed_out() {
    let list = Docent::shop().call("list_records", json!({"object": "order", "filter": "customer eq 'Nobody'"}));
    assert_eq!(list["records"], json!([]));
    assert_has(&list["notes"], &["No customer has the id or name"]);
}

#[test]
fn an_empty_list_points_to_what_was_probably_meant() {
    let docent = Docent::shop();
    let cases = [
        (json!({"object": "order", "search": "Alder Joinery"}), "customer eq 'CUST-002'"),
        (json!({"object": "product", "search": "blue widgets"}), "\"blue widget\" does find some"),
        (json!({"object": "order", "filter": "customer.name eq 'alder joinery'"}), "spelt \"Alder Joinery\""),
        (json!({"object": "order", "filter": "id eq '7'"}), "Nearest: ORD-00007."),
    ];
    cases
        .into_iter()
        .for_each(|(arguments, hint)| assert_has(docent.text("list_records", arguments), &[": none", hint]));
}

#[test]
fn a_list_says_what_it_leaves_out() {
    let docent = Docent::shop();
    let first = docent.execute(
        "list_records",
        json!({"object": "order", "sort": "total desc", "fields": "id, customer.name", "count": true}),
    );
    assert_has(text(&first["text"]), &["Orders: 1–20 of 200\nid|customer.name\n"]);
    assert_eq!(first["result"]["records"][0].as_object().unwrap().keys().collect::<Vec<_>>(), ["id", "customer.name"]);
    assert_has(docent.mcp(&printed_calls(text(&first["text"]))[0]), &["21–40 of 200"]);

    let uncounted = docent.execute("list_records", json!({"object": "order"}));
    assert!(uncounted["result"].get("total").is_none());
    assert_has(&uncounted["text"], &["1–20 of more", "count:true"]);
}

#[test]
fn a_cursor_is_good_only_for_its_own_query() {
    let docent = Docent::shop();
    let cursor = docent.call("list_records", json!({"object": "order", "sort": ["total"]}))["next"].take();
    let damaged = text(&cursor).replacen("20", "21", 1);
    for (object, sort, cursor) in
        [("order", "-total", text(&cursor)), ("product", "price", text(&cursor)), ("order", "total", &damaged)]
    {
        let error = docent.fail("invalid", "list_records", json!({"object": object, "sort": [sort], "cursor": cursor}));
        assert_eq!(error["problems"][0]["field"], "cursor");
    }
}

#[test]
fn paging_skips_nothing_when_earlier_rows_go() {
    let docent = Docent::shop();
    let mut arguments = json!({"object": "order", "filter": "status eq 'draft'", "limit": 4});
    let first = docent.call("list_records", arguments.clone());
    for order in items(&first["records"]) {
        docent.write("delete_record", json!({"object": "order", "id": order["id"]}));
    }
    arguments["cursor"] = first["next"].clone();
    assert_eq!(
        column(&docent.call("list_records", arguments)["records"], "id"),
        json!(["ORD-00197", "ORD-00198", "ORD-00199", "ORD-00200"])
    );
}

#[test]
fn a_search_pages_in_the_order_of_creation_however_common_its_word() {
    let docent = Docent::lab();
    let create = |n: u32| {
        let words = [("every", 1), ("third", 3), ("seldom", 40)]
            .map(|(word, each)| if n.is_multiple_of(each) { word } else { "" });
        json!({"op": "create", "object": "sample", "data": {"notes": words.join(" ") + if n > 150 { " late" } else { "" }}})
    };
    docent.write("apply_batch", json!({"operations": (1..=200).map(create).collect::<Json>()}));
    docent.update("sample", "S003", json!({"count": 1}));
    for word in ["every", "third", "seldom", "late"] {
        let (mut query, mut ids) = (json!({"object": "sample", "search": word, "limit": 4}), Vec::new());
        while ids.is_empty() || !query["cursor"].is_null() {
            let mut page = docent.call("list_records", query.clone());
            ids.extend(items(&column(&page["records"], "id")).to_vec());
            query["cursor"] = page["next"].take();
        }
        assert_eq!(json!(ids), docent.ids("sample", &format!("contains(notes,'{word}')")), "{word}");
    }
}
