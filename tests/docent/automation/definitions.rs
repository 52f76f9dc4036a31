use super::*;

#[test]
fn nobody_gains_rights_by_defining_a_job() {
    let docent = desk();
    let ada = docent.client(&["--user", "ada", "--role", "admin", "--app", "desk", "--writes", "auto"]);
    let job = |user: Json| json!({"name": "greet", "object": "ticket", "on": ["create"], "notify": "Hello {name}", "user": user});
    assert_has(&ada.fail("forbidden", "upsert_job", job(json!("owner")))["message"], &["Give it user: ada"]);
    ada.fail("forbidden", "update_app", json!({"definition": {"jobs": [job(Json::Null)]}}));
    docent.fail("not_found", "upsert_job", job(json!("nobody")));
    ada.write("upsert_job", job(Json::Null));
    assert_eq!(docent.call("get_job", json!({"job": "greet"}))["record"]["user"], "ada");

    docent.write("upsert_job", job(json!("owner")));
    ada.fail("forbidden", "upsert_job", json!({"name": "greet", "notify": "From the owner"}));
    let carried = ada.write("upsert_property", json!({"object": "ticket", "name": "title", "renamedFrom": "name"}));
    assert_has(&carried["effects"], &["Hello {title}"]);

    // A connection whose risky writes wait cannot get round that through a job.
    let careful = docent.client(&[]);
    let status = |tool: &str, arguments: Json| careful.write(tool, arguments)["status"].take();
    assert_eq!(status("upsert_job", json!({"name": "greet", "policy": "auto", "enabled": false})), "awaiting_approval");
    assert_eq!(status("set_job_enabled", json!({"job": "greet", "enabled": false})), "committed");
    assert_eq!(status("set_job_enabled", json!({"job": "greet", "enabled": true})), "awaiting_approval");
}

#[test]
fn renames_carry_into_definitions_and_into_runs_under_way() {
    let docent = desk();
    let hal = member(&docent, "hal", "helper");
    let steps = json!([
        {"notify": "{name} is in", "role": "helper"},
        {"wait": "1d", "until": "points gt 0"},
        {"if": "points lt 9", "action": "score", "parameters": {"by": "points"}},
        {"create": "memo", "set": {"name": "name"}},
    ]);
    docent.write("upsert_workflow", json!({"name": "flow", "object": "ticket", "when": "points eq 0", "steps": steps}));
    docent.write(
        "upsert_suggestion",
        json!({"name": "top", "object": "ticket", "when": "points gt 1", "sort": ["-points"], "action": "score"}),
    );
    let id = ticket(&docent, "A");
    reach(&docent, "flow", &["waiting"]);
    assert_has(
        docent.fail("invalid", "delete_action", json!({"object": "ticket", "name": "score"})),
        &["workflows.flow", "suggestions.top"],
    );

    let script = "increment(\"issue\", record.id, #{weight: params.by});";
    let (weight, title) =
        (json!({"name": "weight", "renamedFrom": "points"}), json!({"name": "title", "renamedFrom": "name"}));
    let rate = json!({"name": "rate", "renamedFrom": "score", "script": script});
    docent.write(
        "upsert_object",
        json!({"name": "issue", "renamedFrom": "ticket", "properties": [weight, title], "actions": [rate]}),
    );
    docent.write(
        "upsert_object",
        json!({"name": "note", "renamedFrom": "memo", "properties": [{"name": "words", "renamedFrom": "name"}]}),
    );
    docent.write("upsert_role", json!({"name": "aide", "renamedFrom": "helper"}));
    docent.write("upsert_workflow", json!({"name": "stream", "renamedFrom": "flow"}));
    let exported: Json = docent.store.run(&["app", "export", "desk"]).parse().unwrap();
    let steps = json!([
        {"notify": "{title} is in", "role": "aide"},
        {"wait": "1d", "until": "weight gt 0"},
        {"if": "weight lt 9", "action": "rate", "parameters": {"by": "weight"}},
        {"create": "note", "set": {"words": "title"}},
    ]);
    assert_eq!(
        exported["workflows"],
        json!([{"name": "stream", "object": "issue", "when": "weight eq 0", "steps": steps, "user": "owner"}])
    );
    assert_eq!(
        exported["suggestions"],
        json!([{"name": "top", "object": "issue", "when": "weight gt 1", "sort": ["-weight"], "action": "rate"}])
    );

    docent.update("issue", &id, json!({"weight": 2}));
    reach(&docent, "stream", &["done"]);
    assert_eq!(
        (docent.count("issue", "weight eq 4"), docent.count("note", "words eq 'A'"), inbox(&hal)),
        (1, 1, json!(["A is in"]))
    );
}

#[test]
fn a_backup_holds_what_is_under_way_and_a_deleted_app_leaves_nothing() {
    let docent = desk();
    let steps = json!([{"notify": "In"}, {"wait": "1d", "until": "points gt 0"}, {"notify": "Out"}]);
    docent.write("upsert_workflow", json!({"name": "flow", "object": "ticket", "on": ["create"], "steps": steps}));
    docent.write("upsert_job", json!({"name": "yearly", "schedule": "@yearly", "notify": "A new year"}));
    let id = ticket(&docent, "A");
    reach(&docent, "flow", &["waiting"]);
    docent.store.run(&["webhook", "add", "desk", "hook", &format!("{}/healthz", docent.url), "--events", "run"]);

    let restored = Docent::on(docent.store.copy(), "desk", &[]);
    let next = |client: &Client| client.call("get_job", json!({"job": "yearly"}))["record"]["nextRun"].take();
    assert_has(next(&restored), &["-01-01T00:00:00Z"]);
    restored.update("ticket", &id, json!({"points": 1}));
    reach(&restored, "flow", &["done"]);
    assert_eq!(inbox(&restored), json!(["Out", "In"]));
    eventually("a failed delivery", || {
        restored.store.run(&["webhook", "log", "desk", "hook"]).contains("DOCENT_SECRET_KEY")
    });

    let deleted = docent.write("delete_app", json!({}));
    for table in ["docent_runs", "docent_notifications", "docent_webhooks"] {
        assert_eq!(docent.store.rows(&format!("SELECT app FROM {table}")).len(), 0, "{table}");
    }
    docent.undo(&deleted);
    assert_eq!(next(&docent), next(&restored));
}

#[test]
fn a_faulty_definition_is_refused_with_its_place_and_the_way_on() {
    let docent = desk();
    let flow = |step: Json| ("upsert_workflow", json!({"object": "ticket", "steps": [{"stop": "x"}, step]}));
    let job = |keys: Json| ("upsert_job", keys);
    let cases = [
        (job(json!({"schedule": "at noon", "notify": "x"})), "jobs.bad.schedule", "cron pattern"),
        (job(json!({"schedule": "0 0 30 2 *", "notify": "x"})), "jobs.bad.schedule", "No date fits"),
        (job(json!({"on": ["create"], "notify": "x"})), "jobs.bad.object", "Name their object"),
        (job(json!({"object": "ticket", "on": ["touch"], "notify": "x"})), "jobs.bad.on[0]", "create, update, delete"),
        (
            job(json!({"object": "ticket", "when": "pionts gt 1", "notify": "x"})),
            "jobs.bad.when",
            "Did you mean points",
        ),
        (job(json!({"notify": "{name}"})), "jobs.bad.notify", "needs a record"),
        (job(json!({"schedule": "@daily"})), "jobs.bad", "one of action"),
        (flow(json!({"wait": "soon"})), "workflows.bad.steps[1].wait", "90s"),
        (flow(json!({"wait": "400d"})), "workflows.bad.steps[1].wait", "366 days"),
        (flow(json!({"wait": "1d", "notify": "x"})), "workflows.bad.steps[1]", "just one"),
        (flow(json!({"action": "score"})), "workflows.bad.steps[1].parameters", "needs by"),
        (flow(json!({"action": "acept"})), "workflows.bad.steps[1].action", "Did you mean accept"),
        (flow(json!({"set": {"status": "'closed'"}})), "workflows.bad.steps[1].set.status", "Only an action"),
        (flow(json!({"approval": "x", "role": "boss"})), "workflows.bad.steps[1].role", "helper"),
        (("upsert_watcher", json!({"object": "ticket", "instruction": "x"})), "watchers.bad.when", "needs when"),
        (
            ("upsert_watcher", json!({"schedule": "@daily", "instruction": "x", "budget": {"steps": 0}})),
            "watchers.bad.budget.steps",
            "1 and 50",
        ),
        (
            ("upsert_suggestion", json!({"object": "memo", "when": "name ne null", "action": "accept"})),
            "suggestions.bad.action",
            "not a known action",
        ),
    ];
    for ((tool, mut keys), place, hint) in cases {
        keys["name"] = "bad".into();
        let problem = docent.fail("invalid", tool, keys)["problems"][0].take();
        assert_eq!(problem["field"], place, "{problem}");
        assert_has(&problem["message"], &[hint]);
    }
}

#[test]
fn a_search_finds_the_tools_of_unattended_work() {
    let docent = Docent::shop();
    for (query, tool) in [
        ("jobs", "list_jobs"),
        ("schedule a job", "upsert_job"),
        ("add a workflow", "upsert_workflow"),
        ("alert me when stock is low", "upsert_watcher"),
        ("my notifications", "list_notifications"),
        ("send a notification", "notify"),
    ] {
        let first = printed_calls(&docent.text("browse_screens", json!({"query": query}))).remove(0);
        assert_has(&first, &[tool]);
        docent.follow(&first);
    }
}
