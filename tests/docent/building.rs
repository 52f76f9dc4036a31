//! The building tools: who may use them, what a rename carries into, and what a delete refuses.

use crate::support::*;

fn definition(docent: &Client) -> Json {
    docent.call("get_app", json!({}))["definition"].take()
}

#[test]
fn a_model_with_only_the_navigators_tools_builds_an_app() {
    let docent = Docent::on(Store::new(), "desk", &[]);
    let model = docent.client(&[]).as_agent("navigator");
    let build = |query: &str, parameters: Json| {
        let form =
            model.mcp(&printed_calls(&model.mcp(&json!({"tool": "browse_screens", "arguments": {"query": query}})))[0]);
        let [mut call, manual, ..] = <[Json; 3]>::try_from(printed_calls(&form)).unwrap();
        assert_has(model.mcp(&manual), &["idFormat"]);
        call["arguments"]["parameters"] = parameters;
        let preview = model.mcp(&call);
        let saved = model.mcp(&printed_calls(&preview)[0]);
        assert_has(&saved, &["Saved"]);
        model.mcp(&printed_calls(&saved)[0])
    };
    build(
        "build a new app",
        json!({"definition": "name: desk\nobjects: [{name: ticket, properties: [{name: name, type: string}]}]"}),
    );
    build("add a field", json!({"object": "ticket", "name": "status", "choices": "open, done", "default": "open"}));
    build("change the ticket table", json!({"name": "ticket", "state": "status"}));
    build("add an action", json!({"object": "ticket", "name": "close", "from": ["open"], "to": "done"}));
    let ticket = docent.create("ticket", json!({"name": "Printer"}));
    docent.act("ticket", &ticket, "close");
    assert_has(
        build("add a board", json!({"name": "Board", "type": "board", "object": "ticket"})),
        &["open: none", "done: all 1"],
    );
}

#[test]
fn apps_are_created_read_changed_and_deleted_over_rest() {
    let docent = Docent::on(Store::new(), "notes", &[]);
    let notes = json!({"name": "notes", "objects": [{"name": "note", "properties": [{"name": "name"}]}], "seed": {"note": [{"name": "First"}]}});
    assert_eq!(docent.post("/api/app?dryRun=true", &notes).json()["status"], "preview");
    assert_eq!(docent.get("/api/app").json()["apps"], json!([]));
    let create = || docent.send("POST", "/api/app", &[("idempotency-key", "k")], &notes.to_string());
    let created = create();
    assert_eq!(
        (created.status, create().json()["change"].as_str()),
        (201, created.headers["docent-change"].to_str().ok())
    );
    assert_eq!((docent.get("/api/app/notes").json(), docent.post("/api/app", &notes).status), (created.json(), 409));

    assert_eq!(docent.send("PATCH", "/api/app/notes", &[], r#"{"title": "My notes"}"#).json()["title"], "My notes");
    assert_eq!(docent.send("PATCH", "/api/app/notes", &[], r#"{"name": "other"}"#).status, 400);
    let member = docent.client(&["--user", "member", "--role", "admin", "--app", "notes"]);
    assert_eq!((member.send("DELETE", "/api/app/notes", &[], "").status, docent.count("note", "")), (202, 1));
    assert_eq!(
        (docent.send("DELETE", "/api/app/notes", &[], "").status, docent.get("/api/app/notes").status),
        (204, 404)
    );

    assert_eq!(docent.post("/api/app", &notes).status, 201);
    assert_eq!((docent.ids("note", ""), member.get("/api/app/notes").status), (json!(["note_000001"]), 404));
}

#[test]
fn only_an_admin_builds_and_dropping_waits_for_a_person() {
    let docent = Docent::shop();
    let (operator, admin) = (
        docent.client(&["--user", "o", "--role", "operator"]),
        docent.client(&["--user", "a", "--role", "admin", "--app", "shop"]),
    );
    let catalog = docent.get("/api/agent/catalog").json();
    let open = column(&operator.get("/api/agent/catalog").json()["tools"], "name");
    for tool in items(&catalog["tools"]).iter().filter(|tool| !items(&open).contains(&tool["name"])) {
        let (name, arguments) = (text(&tool["name"]), &tool["examples"][0]["arguments"]);
        operator.fail("forbidden", name, arguments.clone());
        if name == "create_app" {
            admin.fail("forbidden", name, arguments.clone());
        } else {
            let is_risky = name.starts_with("delete")
                || ["role", "permission", "membership", "upsert_job", "workflow", "watcher", "enabled", "run_job"]
                    .iter()
                    .any(|kind| name.ends_with(kind));
            let expected = if tool["readOnly"] == true {
                Json::Null
            } else {
                json!(if is_risky { "awaiting_approval" } else { "committed" })
            };
            let fresh = Docent::shop();
            fresh.example_writes();
            let admin = fresh.client(&["--user", "a", "--role", "admin", "--app", "shop"]);
            assert_eq!(admin.write(name, arguments.clone())["status"], expected, "{name}");
        }
    }
    assert_eq!(definition(&operator).as_object().unwrap().len(), 3);
    operator.fail("forbidden", "render_screen", json!({"path": "/shop/_design"}));

    let waiting = admin.write("delete_property", json!({"object": "customer", "name": "phone"}));
    assert_eq!(waiting["undo"], "restore");
    assert_has(docent.store.run(&["approve"]), &["Waiting: 1 change", "From a", "Every value is deleted"]);
    docent.store.run(&["approve", text(&waiting["change"])]);
    assert!(docent.record("customer", "CUST-002").get("phone").is_none());
    assert_eq!(admin.commit(&waiting)["status"], "committed");
}

#[test]
fn a_rename_carries_into_everything_that_names_it() {
    let docent = Docent::shop();
    let dashboard = || docent.call("render_screen", json!({"path": "/shop/Dashboard"}))["metrics"].take();
    let (figures, order) = (dashboard(), docent.record("order", "ORD-00200"));
    let rename = |tool: &str, object: Json, from: &str, to: &str| {
        let mut arguments = json!({"object": object, "name": to, "renamedFrom": from});
        arguments.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        docent.write(tool, arguments)
    };
    let receipt = rename("upsert_property", json!("order"), "total", "sum_due");
    assert_has(&receipt["data"], &["200 records keep their value"]);
    rename("upsert_property", json!("order"), "status", "stage");
    rename("upsert_property", json!("order_line"), "amount", "line_total");
    rename("upsert_property", json!("customer"), "name", "company");
    rename("upsert_property", json!("product"), "active", "on_sale");
    rename("upsert_relation", json!("order"), "customer", "buyer");
    rename("upsert_object", Json::Null, "customer", "client");
    rename("upsert_module", Json::Null, "Inventory", "Depot");
    rename("upsert_page", Json::Null, "FindOrder", "Orders2");
    rename("upsert_action", json!("order"), "approve", "accept");
    docent.write("upsert_object", json!({"name": "warehouse", "module": "Catalog"}));

    assert_has(
        definition(&docent),
        &["sum(lines.line_total)", "all(lines, product.on_sale)", "stage ne 'draft'", "buyer.company", "sum(sum_due)"],
    );
    assert_eq!((dashboard(), docent.record("order", "ORD-00200")["sum_due"].take()), (figures, order["total"].clone()));
    let id =
        docent.create("order", json!({"buyer": "Alder Joinery", "lines": [{"product": "PROD-001", "quantity": 2}]}));
    docent.act("order", &id, "place");
    docent.act("order", &id, "accept");
    assert_eq!(
        (docent.create("client", json!({"company": "Newco"})), docent.count("client", "any(orders, stage eq 'draft')")),
        ("CUST-041".to_owned(), 7)
    );
    for path in ["/shop/Depot/Stock", "/shop/Catalog/Warehouse"] {
        assert_eq!(docent.call("render_screen", json!({"path": path}))["path"], path);
    }
    crate::crawl::crawl(&docent, 300);
}

#[test]
fn two_items_can_swap_their_names() {
    let docent = Docent::shop();
    let before = docent.record("customer", "CUST-001");
    let mut swapped = definition(&docent);
    let properties = swapped["objects"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .find(|object| object["name"] == "customer")
        .unwrap()["properties"]
        .as_array_mut()
        .unwrap();
    for (index, name, from) in [(3, "country", "city"), (4, "city", "country")] {
        properties[index] = json!({"name": name, "renamedFrom": from});
    }
    docent.write("update_app", json!({"definition": swapped}));
    let after = docent.record("customer", "CUST-001");
    assert_eq!((&after["city"], &after["country"]), (&before["country"], &before["city"]));
}

#[test]
fn what_is_still_used_is_neither_renamed_nor_deleted() {
    let docent = Docent::shop();
    let before = definition(&docent);
    let cases: [(&str, Json, &[&str]); 5] = [
        (
            "upsert_property",
            json!({"object": "order_line", "name": "units", "renamedFrom": "quantity"}),
            &["objects.order.actions.place.script", "order_line.quantity"],
        ),
        ("delete_property", json!({"object": "order_line", "name": "amount"}), &["objects.order.properties.total"]),
        ("delete_object", json!({"name": "customer"}), &["objects.order.relations.customer"]),
        ("delete_relation", json!({"object": "product", "name": "category"}), &["pages.FindProduct"]),
        (
            "upsert_property",
            json!({"object": "order", "name": "status", "choices": ["draft", "placed"]}),
            &["objects.order.actions.approve.to", "pages.Dashboard"],
        ),
    ];
    for (tool, mut arguments, places) in cases {
        arguments["dryRun"] = false.into();
        assert_has(&docent.fail("invalid", tool, arguments)["problems"], places);
    }
    assert_has(
        docent.fail("not_found", "delete_property", json!({"object": "customer", "name": "phnoe"})),
        &["Did you mean phone?"],
    );
    assert_eq!(definition(&docent), before);
    docent.write("delete_property", json!({"object": "customer", "name": "city"}));
    assert!(!definition(&docent).to_string().contains("\"email\",\"city\""));
}

#[test]
fn leaving_data_out_of_a_definition_needs_saying_so() {
    let docent = Docent::shop();
    let shop = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/shop/app.yaml")).unwrap();
    assert_has(printed(&docent.store.try_install(&shop)), &["Nothing changes", "seed for order was passed over"]);
    let without_phone = shop.replace("      - {name: phone, type: text}\n", "");
    assert_has(printed(&docent.store.try_install(&without_phone)), &["data_loss", "customer.phone", "dropData"]);
    let file = docent.store.folder().join("app.yaml");
    std::fs::write(&file, without_phone).unwrap();
    let install = |more: &[&str]| {
        docent.store.run(&[&["app", "install", file.to_str().unwrap(), "--drop-data", "customer.phone"], more].concat())
    };
    assert_has(install(&["--dry-run"]), &["Preview", "Every value is deleted"]);
    assert_eq!(docent.count("customer", "phone ne null"), 16);
    install(&[]);
    docent.fail("invalid", "list_records", json!({"object": "customer", "filter": "phone ne null"}));
    assert_eq!(docent.call("list_records", json!({"object": "customer", "search": "555"}))["records"], json!([]));
}

#[test]
fn writes_and_reads_stay_right_while_an_app_is_reshaped() {
    let docent = Docent::lab();
    let (_server, other) = docent.replica();
    docent.create("sample", json!({"cost": 7}));
    std::thread::scope(|scope| {
        let reshaping = scope.spawn(|| {
            (0..12).for_each(|round| {
                _ = docent.write("upsert_property", json!({"object": "sample", "name": "cost", "scale": 1 + round % 4}))
            })
        });
        while !reshaping.is_finished() {
            other.create("sample", json!({"cost": 7}));
            assert_eq!(text(&other.record("sample", "S001")["cost"]).parse(), Ok(7.0));
        }
    });
    assert_eq!(docent.count("sample", "cost ne 7"), 0);
}

/// A read that was planned for one shape and run on the other would give each value under the wrong name.
#[test]
fn a_read_never_straddles_a_swap_of_names() {
    let app = |first: Json, second: Json| json!({"name": "lab", "objects": [{"name": "item", "properties": [first, second]}]});
    let docent = Docent::start(Some(&app(json!({"name": "a"}), json!({"name": "b"})).to_string()), &[]);
    let id = docent.create("item", json!({"a": "first", "b": "second"}));
    let is_done = std::sync::atomic::AtomicBool::new(false);
    std::thread::scope(|scope| {
        let read = || {
            while !is_done.load(std::sync::atomic::Ordering::Relaxed) {
                let values: Json = docent.record("item", &id).as_object().unwrap().values().cloned().collect();
                assert_eq!(values, json!([id, "first", "second"]));
            }
        };
        (0..3).for_each(|_| _ = scope.spawn(read));
        let swaps = [["b", "a"], ["a", "b"]].into_iter().cycle().take(20).map(|[to, from]| {
            let definition = app(json!({"name": to, "renamedFrom": from}), json!({"name": from, "renamedFrom": to}));
            docent.execute("update_app", json!({"definition": definition, "dryRun": false}))["result"]["status"].take()
        });
        let statuses: Vec<Json> = swaps.collect();
        is_done.store(true, std::sync::atomic::Ordering::Relaxed);
        assert_eq!(statuses, ["committed"; 20]);
    });
}
