//! Many-to-many relations, document numbers, files, look-alike warnings and kinds of page, on the CRM.

use crate::support::*;

fn crm() -> Docent {
    let store = Store::new();
    store.run(&["app", "install", concat!(env!("CARGO_MANIFEST_DIR"), "/examples/crm")]);
    Docent::on(store, "crm", &[])
}

#[test]
fn a_list_of_records_takes_every_usual_shape() {
    let docent = crm();
    for name in ["Hot", "Partner", "Renewal"] {
        docent.create("tag", json!({"name": name}));
    }
    let lead = docent.create("lead", json!({"name": "Ada"}));
    assert_eq!(docent.record("lead", &lead)["tags"], json!([]));
    let shapes = [
        (json!(["TAG-01"]), json!(["TAG-01"])),
        (json!([{"id": "TAG-02"}, "hot", "Hot"]), json!(["TAG-02", "TAG-01"])),
        (json!({"connect": ["Renewal"], "remove": "TAG-02"}), json!(["TAG-01", "TAG-03"])),
        (Json::Null, json!([])),
        (json!("[\"TAG-02\", \"TAG-03\"]"), json!(["TAG-02", "TAG-03"])),
    ];
    for (sent, held) in shapes {
        assert_eq!(docent.update("lead", &lead, json!({"tags": sent}))["effects"][0]["after"]["tags"], held);
    }
    let screen = docent.text("render_screen", json!({"path": format!("/crm/lead/{lead}")}));
    assert_has(screen, &["Partner", "Renewal", "/TAG-03"]);
    let update = |tags: Json| json!({"object": "lead", "id": lead, "data": {"tags": tags}});
    assert_has(docent.fail("invalid", "update_record", update(json!({"link": ["Hot"]}))), &["add", "remove"]);
    assert_has(docent.fail("invalid", "update_record", update(json!(["Cold", "Wram"]))), &["Cold", "Wram"]);
}

#[test]
fn a_list_of_records_is_queried_and_counted_from_both_sides() {
    let docent = crm();
    let [hot, cold] = ["Hot", "Cold"].map(|name| docent.create("tag", json!({"name": name})));
    let [both, one, none] = [json!([hot, cold]), json!([hot]), json!([])]
        .map(|tags| docent.create("lead", json!({"name": "x", "tags": tags})));
    docent.write(
        "upsert_property",
        json!({"object": "tag", "name": "uses", "type": "integer", "rollup": "count(leads)"}),
    );
    let cases = [
        ("tags eq 'Hot'", json!([both, one])),
        ("tags ne 'Cold'", json!([one, none])),
        ("tags in ('Cold', 'TAG-99')", json!([both])),
        ("any(tags, startswith(name, 'c'))", json!([both])),
        ("all(tags, uses eq 2)", json!([one, none])),
        ("tags eq null", json!([none])),
    ];
    cases.iter().for_each(|(filter, expected)| assert_eq!(docent.ids("lead", filter), *expected, "{filter}"));
    assert_eq!(docent.ids("tag", &format!("any(leads, id eq '{one}')")), json!([hot]));

    docent.update("lead", &one, json!({"tags": [cold]}));
    assert_eq!(column(&docent.call("list_records", json!({"object": "tag"}))["records"], "uses"), json!([1, 2]));
    docent.write("upsert_relation", json!({"object": "lead", "name": "labels", "renamedFrom": "tags"}));
    docent.write("delete_record", json!({"object": "tag", "id": hot}));
    assert_eq!(docent.record("lead", &both)["labels"], json!([cold]));
    docent.write("delete_record", json!({"object": "lead", "id": both}));
    assert_eq!(
        (docent.ids("lead", "labels eq 'Cold'"), docent.record("tag", &cold)["uses"].take()),
        (json!([one]), json!(1))
    );
}

#[test]
fn document_numbers_have_no_gaps() {
    let docent = crm();
    let leads: Vec<String> = (0..12).map(|value| docent.create("lead", json!({"name": "x", "value": value}))).collect();
    let quote = |id: &String| json!({"action": "quote", "id": id});
    docent.write("delete_record", json!({"object": "lead", "id": leads[1]}));
    let previews: Vec<Json> = leads[2..].iter().map(|id| docent.call("run_action", quote(id))).collect();
    docent.fail("refused", "apply_batch", json!({"operations": [quote(&leads[2]), quote(&leads[0])], "dryRun": false}));
    std::thread::scope(|scope| previews.iter().for_each(|preview| _ = scope.spawn(|| docent.commit(preview))));

    let quoted = docent
        .call("list_records", json!({"object": "lead", "filter": "quote_number ne null", "sort": ["quote_number"]}));
    let year = jiff::Timestamp::now().to_string()[..4].to_owned();
    assert_eq!(
        column(&quoted["records"], "quote_number"),
        (1..=10).map(|n| format!("Q-{year}-{n:03}")).collect::<Json>()
    );
    assert_has(docent.fail("refused", "delete_record", json!({"object": "lead", "id": leads[2]})), &["leave a gap"]);
    docent.fail("refused", "update_record", json!({"object": "lead", "id": leads[0], "data": {"quote_number": "Q-1"}}));

    docent.write("upsert_object", json!({"name": "deal", "renamedFrom": "lead", "properties": [{"name": "quote", "renamedFrom": "quote_number"}]}));
    let next = docent.create("deal", json!({"name": "x", "value": 1}));
    assert_eq!(
        (next.as_str(), docent.act("deal", &next, "quote")["effects"][0]["after"]["quote"].take()),
        ("LEAD-013", json!(format!("Q-{year}-011")))
    );
}

#[test]
fn a_file_is_uploaded_attached_and_downloaded() {
    let docent = crm();
    let upload = |client: &Client, name: &str, content: &str| {
        client.send("POST", &format!("/api/v1/files/crm?name={name}"), &[("content-type", "text/html")], content)
    };
    let file = upload(&docent, "..%2Fplan%20%22%C3%A9%22.html", "<script>é</script>").json();
    assert_eq!((&file["name"], &file["size"]), (&json!("plan \"é\".html"), &json!(19)));
    let lead = docent.create("lead", json!({"name": "Ada", "proposal": file["id"]}));
    assert_eq!(docent.record("lead", &lead)["proposal"], file);

    let path = format!("/api/v1/data/crm/lead/{lead}/proposal");
    assert_has(docent.text("render_screen", json!({"path": format!("/crm/lead/{lead}")})), &[&format!("GET {path}")]);
    let viewer = docent.client(&["--user", "viewer", "--role", "viewer"]);
    let download = viewer.get(&path);
    assert_eq!(download.body, "<script>é</script>");
    assert_has(
        format!("{:?}", download.headers),
        &["attachment; filename*=UTF-8''plan%20%22%C3%A9%22.html", "nosniff", "sandbox"],
    );
    assert_eq!(
        (upload(&viewer, "a", "x").status, docent.client(&["--user", "stranger"]).get(&path).status),
        (403, 404)
    );

    let preview = docent.call(
        "update_record",
        json!({"object": "lead", "id": lead, "data": {"proposal": {"name": "b.bin", "base64": "AAEC"}}}),
    );
    docent.commit(&preview);
    assert_eq!(docent.get(&path).body, "\0\u{1}\u{2}");

    assert_eq!(upload(&docent, "big", &"x".repeat((10 << 20) + 1)).status, 413);
    docent.write("upsert_property", json!({"object": "lead", "name": "proposal", "maxSize": 10}));
    for (value, reason) in
        [(file, "larger than 10 bytes"), (json!("file_0"), "No uploaded file"), (json!({"text": "x"}), "needs a name")]
    {
        assert_has(
            docent.fail("invalid", "update_record", json!({"object": "lead", "id": lead, "data": {"proposal": value}})),
            &[reason],
        );
    }
}

#[test]
fn a_preview_warns_of_a_record_that_looks_like_an_existing_one() {
    let docent = crm();
    docent.create("contact", json!({"name": "Müller Werkzeugbau", "email": "ada@example.com"}));
    docent.create("contact", json!({"name": "Warehouse number 1"}));
    let warns = |data: Json| {
        docent
            .text("create_record", json!({"object": "contact", "data": data}))
            .contains("looks like the existing CON-00")
    };
    assert!(
        [
            json!({"name": "muller werkzeugbau."}),
            json!({"name": "Müller Werkzugbau"}),
            json!({"name": "X", "email": "ADA@example.com"})
        ]
        .into_iter()
        .all(warns)
    );
    assert!(
        ![
            json!({"name": "Müller Bau"}),
            json!({"name": "Warehouse number 2"}),
            json!({"name": "X", "email": "adam@example.com"})
        ]
        .into_iter()
        .any(warns)
    );
}

#[test]
fn boards_forms_and_fixed_lists() {
    let docent = crm();
    let leads: Vec<String> =
        (1..=11).map(|value| docent.create("lead", json!({"name": "Ada", "value": value}))).collect();
    docent.act("lead", &leads[0], "qualify");
    docent.update("lead", &leads[1], json!({"follow_up": "2020-01-01"}));
    let render = |path: &str| docent.call("render_screen", json!({"path": path}));

    let board = render("/crm/Pipeline");
    assert_eq!(
        (column(&board["lists"], "name"), column(&board["lists"], "total")),
        (json!(["new", "qualified", "quoted", "won", "lost"]), json!([10, 1, 0, 0, 0]))
    );
    assert_eq!(board["lists"][0]["records"][0]["value"], "11.00");
    assert_eq!(items(&docent.follow(&board["uiNarrative"]["navigation"][0]["call"])["lists"][0]["records"]).len(), 10);
    assert_eq!(column(&render("/crm/DueFollowUps")["lists"][0]["records"], "id"), json!([leads[1]]));

    let mut form = render("/crm/NewLead")["forms"][0].take();
    assert_eq!(column(&form["fields"], "name"), json!(["name", "company", "value"]));
    form["call"]["arguments"]["parameters"]["name"] = "Grace".into();
    assert_eq!(docent.follow(&form["call"])["effects"][0]["after"]["owner"], "owner");
    for role in ["viewer", "admin"] {
        crate::crawl::crawl(&docent.client(&["--user", role, "--role", role]), 60);
    }
}
