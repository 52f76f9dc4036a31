use super::*;
use crate::assistant::{Scripted, calling, saying};

#[test]
fn a_watcher_without_a_model_says_how_to_set_one_and_keeps_to_its_budget() {
    let docent = desk();
    let watcher = json!({"name": "triage", "object": "ticket", "when": "status eq 'new'", "instruction": "Score it.", "budget": {"runsPerDay": 2}});
    docent.write("upsert_watcher", watcher);
    (0..3).for_each(|_| _ = ticket(&docent, "A"));
    let runs = reach(&docent, "triage", &["failed", "failed", "skipped"]);
    assert_has(&runs[0]["summary"], &["Set DOCENT_MODEL"]);
    assert_has(&runs[2]["summary"], &["budget is 2 runs a day"]);
}

fn scripted(provider: &str) -> Scripted {
    Scripted::on(store(), "desk", provider, &[])
}

fn saving(tool: &str, mut arguments: Json) -> Json {
    arguments["dryRun"] = false.into();
    calling(tool, arguments)
}

fn scoring(id: &str) -> Json {
    saving("run_action", json!({"app": "desk", "action": "score", "id": id, "parameters": {"by": 1}}))
}

fn creating(object: &str) -> Json {
    saving("create_record", json!({"app": "desk", "object": object, "data": {"name": "echo"}}))
}

#[test]
fn the_shops_watcher_wakes_the_agent_when_stock_runs_low() {
    let shop = Scripted::shop("anthropic");
    let clerk = shop.docent.client(&["--user", "clerk", "--role", "operator"]);
    shop.write("set_job_enabled", json!({"job": "reorder", "enabled": true}));
    shop.script([
        saving("notify", json!({"app": "shop", "role": "operator", "text": "Buy 40."})),
        saying("I asked for 40."),
    ]);
    let available = shop.record("product", "PROD-001")["available"].as_u64().unwrap();
    let order = shop.create(
        "order",
        json!({"customer": "CUST-001", "lines": [{"product": "PROD-001", "quantity": available - 1}]}),
    );
    shop.act("order", &order, "place");

    let run = reach(&shop, "reorder", &["done"]).remove(0);
    assert_eq!((&run["record"], &run["summary"]), (&json!("PROD-001"), &json!("The agent said: I asked for 40.")));
    assert!(text(&run["tokens"]).parse::<u64>().unwrap() > 0);
    assert_eq!(inbox(&clerk), json!(["Buy 40."]));
    let first = shop.prompts().remove(0);
    assert_has(&first, &["fallen to its reorder point", "Blue Widget"]);
    assert!(items(&column(&first["tools"], "name")).contains(&json!("notify")));
}

#[test]
fn the_agent_has_its_watchers_user_policy_and_budget() {
    let desk = scripted("openai");
    member(&desk.docent, "hal", "helper");
    let watcher = json!({"name": "triage", "object": "ticket", "on": ["create"], "instruction": "Look at it.", "user": "hal", "policy": "ask"});
    desk.write("upsert_watcher", watcher);
    let accepting = saving("run_action", json!({"app": "desk", "action": "accept", "id": "T1"}));
    desk.script([scoring("T1"), accepting, saying("It waits.")]);
    desk.create("ticket", json!({"name": "A", "agent": "hal", "cost": 424242}));
    reach(&desk, "triage", &["waiting"]);
    let prompts = json!(desk.prompts()).to_string();
    assert!(prompts.contains("cannot run score") && !prompts.contains("424242"), "{prompts}");
    assert_eq!(desk.count("ticket", "status eq 'new'"), 1);
    desk.docent.store.run(&["approve", &waiting(&desk)]);
    reach(&desk, "triage", &["done"]);
    assert_eq!(desk.count("ticket", "status eq 'accepted' and points eq 0"), 1);

    desk.write("upsert_watcher", json!({"name": "triage", "budget": {"steps": 2}}));
    desk.script(
        ["T1", "T2", "T3"].map(|id| calling("get_record", json!({"app": "desk", "object": "ticket", "id": id}))),
    );
    desk.create("ticket", json!({"name": "B", "agent": "hal"}));
    assert_has(&reach(&desk, "triage", &["done", "failed"])[1]["summary"], &["budget of steps"]);
    assert_eq!(desk.prompts().len(), 2);
}

#[test]
fn watchers_cannot_wake_each_other_without_end_or_widen_their_own_terms() {
    let desk = scripted("openai");
    for (name, object) in [("ping", "ticket"), ("pong", "memo")] {
        let watcher = json!({"name": name, "object": object, "when": "name ne null", "instruction": "Answer it.", "policy": "auto"});
        desk.write("upsert_watcher", watcher);
    }
    // The two are at work at once for a moment, so each turn must suit either.
    let both = json!({"app": "desk", "operations": [{"op": "create", "object": "memo", "data": {"name": "echo"}}, {"op": "create", "object": "ticket", "data": {"name": "echo"}}]});
    desk.script([saving("apply_batch", both), saying("Done."), saying("Done.")]);
    ticket(&desk, "start");
    reach(&desk, "pong", &["done"]);
    reach(&desk, "ping", &["done"]);

    // With the first one's turn held back by a person, the order is certain.
    desk.write("upsert_watcher", json!({"name": "ping", "policy": "ask"}));
    desk.script([creating("memo"), saying("It waits.")]);
    ticket(&desk, "again");
    reach(&desk, "ping", &["done", "waiting"]);
    let on_screen = |action: &str, parameters: Json| {
        calling("render_screen", json!({"path": "/desk/_jobs", "action": action, "parameters": parameters}))
    };
    let wider = on_screen("upsert_watcher", json!({"name": "pong", "budget": {"steps": 50}}));
    desk.script([wider, on_screen("run_job", json!({"job": "ping"})), creating("ticket"), saying("Done.")]);
    desk.docent.store.run(&["approve", &waiting(&desk)]);
    reach(&desk, "pong", &["done", "done"]);
    assert_has(&reach(&desk, "ping", &["done", "done", "skipped"])[2]["summary"], &["loop, ping → pong → ping"]);
    assert_eq!(desk.prompts().pop().unwrap().to_string().matches("cannot change the app").count(), 2);
    assert_eq!((desk.count("ticket", ""), desk.count("memo", "")), (4, 2));
}

#[test]
fn after_a_crash_an_agent_step_is_taken_again_only_if_it_has_saved_nothing() {
    let mut desk = scripted("openai");
    let steps = json!([{"agent": "Score it."}, {"action": "accept"}]);
    desk.write("upsert_workflow", json!({"name": "flow", "object": "ticket", "on": ["create"], "steps": steps}));
    let hang = json!({"text": "Thinking it over", "break": "hang"});
    for turns in [vec![scoring("T1"), hang.clone()], vec![hang]] {
        let unheard = std::cell::Cell::new(turns.len());
        desk.script(turns);
        ticket(&desk, "A");
        eventually("the model's silence", || {
            unheard.set(unheard.get() - desk.prompts().len());
            unheard.get() == 0
        });
    }
    desk.docent.server.child.kill().unwrap();
    desk.script([scoring("T2"), saying("Scored.")]);
    desk.docent.restart();
    let runs = reach(&desk, "flow", &["failed", "done"]);
    assert_has(&runs[0], &["cut off after it had saved", "chg_"]);
    assert_eq!((desk.count("ticket", "points eq 1"), desk.ids("ticket", "status eq 'accepted'")), (2, json!(["T2"])));
}

#[test]
fn a_preview_that_the_agent_leaves_is_recalled_to_it_and_then_logged() {
    let desk = scripted("openai");
    desk.write(
        "upsert_watcher",
        json!({"name": "triage", "object": "ticket", "on": ["create"], "instruction": "Look."}),
    );
    let copy = calling("update_record", json!({"object": "ticket", "id": "Jam", "data": {"points": 3}}));
    desk.script([copy, saying("Done."), saying("Done, I said.")]);
    desk.create("ticket", json!({"name": "Jam"}));
    assert_has(&reach(&desk, "triage", &["done"])[0]["summary"], &["It left chg_", "unsaved"]);
    assert_has(&desk.prompts()[2]["messages"], &["Not saved yet"]);
}
