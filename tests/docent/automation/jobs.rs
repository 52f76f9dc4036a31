use std::collections::HashSet;

use super::*;

#[test]
fn a_schedule_fires_once_across_replicas_and_outlives_them() {
    let mut docent = desk();
    let (other, _) = docent.replica();
    docent.write(
        "upsert_job",
        json!({"name": "tick", "schedule": "* * * * * *", "create": "memo", "set": {"name": "$user"}}),
    );
    assert!(docent.call("get_job", json!({"job": "tick"}))["record"]["nextRun"].is_string());
    eventually("three firings", || docent.count("memo", "name eq 'owner'") >= 3);
    drop(other);
    docent.restart();
    let before = docent.count("memo", "");
    eventually("firings after the restart", || docent.count("memo", "") >= before + 2);

    docent.write("set_job_enabled", json!({"job": "tick", "enabled": false}));
    assert!(docent.call("get_job", json!({"job": "tick"}))["record"]["nextRun"].is_null());
    let runs = reach(&docent, "tick", &vec!["done"; runs(&docent, "tick").len()]);
    let times: HashSet<&str> = runs.iter().map(|run| text(&run["cause"])).collect();
    assert_eq!((times.len(), docent.count("memo", "") as usize), (runs.len(), runs.len()));
}

#[test]
fn each_event_fires_once_whichever_replica_it_came_through() {
    let docent = desk();
    let (_server, other) = docent.replica();
    let job = json!({"name": "first", "object": "ticket", "on": ["create"], "when": "name ne 'spam'", "action": "score", "parameters": {"by": "points + 3"}});
    docent.write("upsert_job", job);
    docent.call("create_record", json!({"object": "ticket", "data": {"name": "only previewed"}}));
    ticket(&docent, "spam");
    std::thread::scope(|scope| {
        for client in [&*docent, &other] {
            scope.spawn(move || (0..15).for_each(|_| _ = ticket(client, "real")));
        }
    });
    let runs = reach(&docent, "first", &["done"; 30]);
    assert_eq!((docent.count("ticket", "points eq 3"), docent.count("ticket", "points ne 3")), (30, 1));

    let change = docent.call("get_change", json!({"change": runs[0]["changes"]}));
    assert_eq!(
        (&change["by"]["interface"], &change["cause"]),
        (&json!("automation"), &json!({"job": "first", "run": runs[0]["id"]}))
    );
    assert_has(docent.store.run(&["audit", "verify"]), &["whole"]);
}

#[test]
fn a_condition_fires_when_a_record_comes_to_meet_it() {
    let docent = desk();
    docent.write(
        "upsert_job",
        json!({"name": "hot", "object": "ticket", "when": "points gt 5", "notify": "{name} has {points} {points"}),
    );
    docent.write("upsert_job", json!({"name": "gone", "object": "ticket", "on": ["delete"], "when": "points gt 5", "notify": "{id} was {name}"}));
    let id = ticket(&docent, "{cost} fire");
    let set = |points: u8| docent.update("ticket", &id, json!({"points": points}));
    set(2);
    set(7);
    reach(&docent, "hot", &["done"]);
    set(8);
    docent.undo(&set(1));
    assert_eq!(runs(&docent, "hot").len(), 1, "neither staying above it nor an undo is news");
    set(1);
    set(9);
    reach(&docent, "hot", &["done"; 2]);
    docent.write("delete_record", json!({"object": "ticket", "id": id}));
    reach(&docent, "gone", &["done"]);
    assert_eq!(inbox(&docent), json!(["T1 was {cost} fire", "{cost} fire has 9 {points", "{cost} fire has 7 {points"]));
}

#[test]
fn running_a_job_is_a_change_and_reaches_each_record_that_fits() {
    let docent = desk();
    docent.write("upsert_job", json!({"name": "sweep", "schedule": "@yearly", "object": "ticket", "when": "name eq 'old'", "action": "accept"}));
    let ids = ["old", "new", "old"].map(|name| ticket(&docent, name));
    docent.act("ticket", &ids[2], "accept");
    let navigator = docent.client(&[]).as_agent("navigator");
    let preview = navigator.call("render_screen", json!({"path": "/desk/_jobs/sweep", "action": "run_job"}));
    assert_eq!((&preview["effects"][0]["op"], runs(&docent, "sweep").len()), (&json!("run"), 0));
    assert_eq!(navigator.commit(&preview)["status"], "awaiting_approval");
    docent.store.run(&["approve", text(&preview["change"])]);

    let runs = reach(&docent, "sweep", &["done", "done", "failed"]);
    assert_has(&runs[0]["summary"], &["found 2 records"]);
    assert_has(&runs[2]["summary"], &["refused", "needs status new"]);
    assert_eq!(docent.ids("ticket", "status eq 'new'"), json!([ids[1]]));
    assert_has(docent.text("render_screen", json!({"path": "/desk"})), &["sweep has failed 1 time"]);
    docent.fail("not_found", "run_job", json!({"job": "sweep", "record": "T99"}));
    docent.fail("not_found", "get_job", json!({"job": "swoop"}));
    crate::crawl::crawl(&navigator, 60);
}

#[test]
fn a_job_has_its_users_rights_and_no_more() {
    let docent = desk();
    let hal = member(&docent, "hal", "helper");
    let job = |name: &str, mut keys: Json| {
        for (key, value) in [("name", name), ("object", "ticket"), ("on", "create"), ("user", "hal")] {
            keys[key] = value.into();
        }
        docent.write("upsert_job", keys);
    };
    job("take", json!({"action": "accept"}));
    job("rate", json!({"action": "score", "parameters": {"by": 1}}));
    job("leak", json!({"notify": "It costs {cost}", "to": "{agent}"}));
    job("mute", json!({"set": {"points": 1}, "policy": "read"}));
    for agent in ["hal", "other"] {
        docent.create("ticket", json!({"name": "A", "agent": agent, "cost": 777}));
    }
    let change = reach(&docent, "take", &["done", "skipped"])[0]["changes"].clone();
    assert_eq!(docent.call("get_change", json!({"change": change}))["user"], "hal");
    for (job, why) in [("rate", "cannot run score"), ("leak", "not a known field"), ("mute", "policy is read")] {
        assert_has(&reach(&docent, job, &["failed", "skipped"])[0]["summary"], &[why]);
    }
    assert_eq!((inbox(&hal), docent.count("ticket", "points ne 0")), (json!([]), 0));
    hal.fail("forbidden", "get_job_logs", json!({"job": "take"}));
    hal.fail("forbidden", "render_screen", json!({"path": "/desk/_jobs"}));

    docent.write("delete_membership", json!({"user": "hal"}));
    ticket(&docent, "B");
    assert_has(&reach(&docent, "take", &["done", "skipped", "failed"])[2]["summary"], &["hal, who has no role"]);
}

#[test]
fn jobs_cannot_set_each_other_off_without_end() {
    let docent = desk();
    let creates = |name: &str, on: &str, other: &str| {
        docent.write(
            "upsert_job",
            json!({"name": name, "object": on, "on": ["create"], "create": other, "set": {"name": "'echo'"}}),
        )
    };
    creates("ping", "ticket", "memo");
    creates("pong", "memo", "ticket");
    ticket(&docent, "start");
    assert_has(&reach(&docent, "ping", &["done", "skipped"])[1]["summary"], &["loop, ping → pong → ping"]);
    assert_eq!((docent.count("ticket", ""), docent.count("memo", "")), (2, 1));

    for link in 1..=6 {
        let when = format!("points eq {link}");
        docent.write(
            "upsert_job",
            json!({"name": format!("link{link}"), "object": "ticket", "when": when, "set": {"points": "points + 1"}}),
        );
    }
    docent.update("ticket", "T1", json!({"points": 1}));
    assert_has(&reach(&docent, "link6", &["skipped"])[0]["summary"], &["at most 5"]);
    assert_eq!(docent.record("ticket", "T1")["points"], 6);
}
