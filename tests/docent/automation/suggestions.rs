use super::*;

fn suggested(client: &Client) -> Vec<Json> {
    let links = client.call("render_screen", json!({"path": "/desk"}))["uiNarrative"]["navigation"].take();
    items(&links).iter().filter(|link| text(&link["label"]).starts_with("Suggested: ")).cloned().collect()
}

fn labels(client: &Client) -> Vec<String> {
    suggested(client).iter().map(|link| text(&link["label"]).replace("Suggested: ", "")).collect()
}

#[test]
fn the_home_screen_suggests_from_states_and_rules_what_each_role_may_see_and_do() {
    let docent = desk();
    let (hal, vic) = (member(&docent, "hal", "helper"), member(&docent, "vic", "viewer"));
    assert!(labels(&docent).is_empty());
    for (agent, cost) in [("other", 5), ("hal", 9), ("hal", 0)] {
        docent.create("ticket", json!({"name": "A", "agent": agent, "cost": cost, "points": cost}));
    }
    docent.act("ticket", "T3", "accept");
    docent.write("notify", json!({"user": "hal", "text": "Hello"}));
    assert_eq!(
        labels(&docent),
        ["Tickets that are new (2)", "Accept (T1)", "Tickets that are accepted (1)", "Close (T3)"]
    );
    assert_eq!(labels(&hal), ["Read 1 open notification", "Tickets that are new (1)", "Accept (T2)"]);
    assert!(labels(&vic).is_empty());

    docent.write("upsert_suggestion", json!({"name": "costly", "object": "ticket", "when": "cost gt 1"}));
    docent.write(
        "upsert_suggestion",
        json!({"name": "urgent", "object": "ticket", "when": "points gt 1", "sort": ["-points"], "action": "accept"}),
    );
    assert_eq!(labels(&docent), ["Costly (2)", "Urgent (2)", "Accept (T2)"]);
    assert_eq!(labels(&hal), ["Read 1 open notification", "Urgent (1)", "Accept (T2)"]);
    assert_eq!(labels(&vic), ["Costly (2)", "Urgent (2)"]);

    let links = suggested(&hal);
    assert_eq!(column(&hal.follow(&links[1]["call"])["lists"][0]["records"], "id"), json!(["T2"]));
    hal.commit(&hal.follow(&links[2]["call"]));
    assert_eq!(labels(&docent), ["Costly (2)", "Urgent (2)", "Accept (T1)"]);
    crate::crawl::crawl(&hal.as_agent("navigator"), 20);
}
