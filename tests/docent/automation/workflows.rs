use super::*;

fn define(docent: &Docent, steps: Json) {
    docent.write("upsert_workflow", json!({"name": "flow", "object": "ticket", "on": ["create"], "steps": steps}));
}

fn score(by: u32) -> Json {
    json!({"action": "score", "parameters": {"by": by}})
}

#[test]
fn a_workflow_is_killed_at_each_wait_and_goes_on() {
    let mut docent = desk();
    let steps = json!([
        score(1),
        {"wait": "1s"},
        {"approval": "Accept {name}?"},
        {"action": "accept"},
        {"wait": "30d", "until": "status eq 'closed'"},
        {"if": "points gt 50", "stop": "It has enough."},
        {"wait": "1s", "until": "points gt 50"},
        score(10),
        {"if": "points eq 11", "stop": "That will do."},
        score(100),
    ]);
    define(&docent, steps);
    let id = ticket(&docent, "Printer");
    reach(&docent, "flow", &["waiting"]);
    docent.restart();

    let question = waiting(&docent);
    eventually("word of the question", || inbox(&docent).to_string().contains(&question));
    assert_has(docent.store.run(&["approve"]), &["Accept Printer?", "ticket T1"]);
    docent.server.child.kill().unwrap();
    docent.store.run(&["approve", &question, "--comment", "Go ahead"]);
    docent.restart();

    eventually("the long wait", || runs(&docent, "flow")[0]["summary"].to_string().contains("at the latest"));
    assert_eq!(inbox(&docent), json!([]));
    docent.restart();
    docent.act("ticket", &id, "close");
    let run = reach(&docent, "flow", &["done"])[0]["id"].take();
    let run = docent.call("get_job_logs", json!({"job": "flow", "run": run}))["record"].take();
    docent.fail("not_found", "get_job_logs", json!({"job": "flow", "run": "run_99"}));
    assert_has(
        &run["log"],
        &["approved by owner", "Go ahead", "come about", "Step 6 was passed over", "is over", "That will do."],
    );
    assert_eq!(docent.record("ticket", &id)["points"], 11);
}

#[test]
fn a_crash_among_the_steps_repeats_none_and_loses_none() {
    let mut docent = desk();
    define(&docent, vec![score(1); 25].into());
    let create = json!({"op": "create", "object": "ticket", "data": {"name": "A"}});
    docent.write("apply_batch", json!({"operations": vec![create; 12]}));
    eventually("the first steps", || docent.count("ticket", "points gt 1") > 0);
    docent.server.child.kill().unwrap();
    docent.server.child.wait().unwrap();
    let cut_short = docent.store.rows("SELECT id FROM docent_runs WHERE status='running'");
    assert!(!cut_short.is_empty(), "the crash came too late");

    let _other = docent.replica();
    docent.restart();
    reach(&docent, "flow", &["done"; 12]);
    assert_eq!(docent.count("ticket", "points eq 25"), 12);
}

#[test]
fn an_approval_with_a_role_needs_another_person() {
    let docent = desk();
    let olga = member(&docent, "olga", "operator");
    define(&docent, json!([{"approval": "Score {id}?", "role": "operator"}, score(1)]));
    let decide = |decision: &str| {
        let (browser, path) = (Browser::signed_in(&docent, "olga"), format!("/approvals/{}", waiting(&docent)));
        let page = browser.open(&path);
        assert_has(&page.reply.body, &["Score T"]);
        browser.submit(&page, &path, &[("decision", decision)]);
    };
    ticket(&docent, "A");
    assert_has(docent.store.refusal(&["approve", &waiting(&docent)]), &["another person"]);
    eventually("word for the operators", || items(&inbox(&olga)).len() == 1);
    decide("approve");
    reach(&docent, "flow", &["done"]);
    ticket(&docent, "B");
    decide("reject");
    assert_has(&reach(&docent, "flow", &["done", "stopped"])[1]["summary"], &["rejected by olga"]);
    assert_eq!((docent.ids("ticket", "points eq 1"), inbox(&olga)), (json!(["T1"]), json!([])));
}

#[test]
fn a_write_that_its_policy_holds_back_waits_and_is_proposed_again_if_stale() {
    let docent = desk();
    define(&docent, json!([{"set": {"cost": "points + 5"}}]));
    docent.write("upsert_workflow", json!({"name": "flow", "policy": "ask"}));
    let id = ticket(&docent, "A");
    let first = waiting(&docent);
    docent.update("ticket", &id, json!({"cost": 1, "points": 2}));
    assert_has(docent.store.refusal(&["approve", &first]), &["stale"]);
    docent.store.run(&["approve", &waiting(&docent)]);
    reach(&docent, "flow", &["done"]);
    assert_eq!(docent.record("ticket", &id)["cost"], 7);
}

#[test]
fn a_run_ends_when_it_is_stopped_or_its_steps_change() {
    let docent = desk();
    define(
        &docent,
        json!([{"if": "name eq 'ask'", "approval": "Well?"}, {"wait": "9d", "until": "cost eq 1"}, score(1)]),
    );
    let ids = ["ask", "wait", "wait"].map(|name| ticket(&docent, name));
    let (question, runs) = (waiting(&docent), reach(&docent, "flow", &["waiting"; 3]));
    docent.write("stop_job", json!({"job": "flow", "run": runs[0]["id"]}));
    docent.fail("not_found", "stop_job", json!({"job": "flow", "run": runs[0]["id"]}));
    assert_has(docent.store.refusal(&["approve", &question]), &["expired"]);

    // A new value holds for a run that is under way. A new kind of step does not.
    define(&docent, json!([{"approval": "Well?"}, {"wait": "9d", "until": "cost eq 1"}, score(4)]));
    docent.update("ticket", &ids[1], json!({"cost": 1}));
    reach(&docent, "flow", &["stopped", "done", "waiting"]);
    define(&docent, json!([score(2), {"wait": "9d", "until": "cost eq 1"}, score(4)]));
    docent.update("ticket", &ids[2], json!({"cost": 1}));
    assert_has(&reach(&docent, "flow", &["stopped", "done", "stopped"])[2]["summary"], &["steps were changed"]);
    assert_eq!(ids.map(|id| docent.record("ticket", &id)["points"].take()), [0, 4, 0]);
}
