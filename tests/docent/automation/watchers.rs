use super::*;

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
