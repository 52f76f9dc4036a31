//! What Docent costs a model, in o200k tokens. Run with `--nocapture` to see the figures.

use crate::support::*;

/// Names, descriptions and schemas, as JSON.
fn tool_list(client: &Client) -> usize {
    let tools = client.rpc("tools/list", json!({}))["result"]["tools"].take();
    let shown = items(&tools)
        .iter()
        .map(|t| json!({"name": t["name"], "description": t["description"], "inputSchema": t["inputSchema"]}));
    tokens(&shown.collect::<Json>().to_string())
}

#[test]
fn budgets() {
    let docent = Docent::shop();
    let navigator = docent.client(&[]).as_agent("navigator");
    let (small, daily) = (tool_list(&navigator), tool_list(&docent.as_agent("operator")));

    let mut task = 0;
    let mut send = |call: &Json| {
        let reply = navigator.mcp(call);
        task += tokens(&json!({"name": call["tool"], "arguments": call["arguments"]}).to_string()) + tokens(&reply);
        reply
    };
    let found = send(&json!({"tool": "browse_screens", "arguments": {"query": "change the price of Blue Widget"}}));
    let mut update = printed_calls(&found).remove(0);
    update["arguments"]["parameters"]["price"] = "35.99".into();
    let preview = send(&update);
    assert_has(send(&printed_calls(&preview)[0]), &["Saved", "29.99 → 35.99"]);

    let fields = ["id", "customer.name", "status", "total", "created_at", "note"];
    let list = tokens(&docent.text("list_records", json!({"object": "order", "fields": fields})));
    println!("navigator {small}, operator {daily}, price task {task}, both {}, 20 orders {list}", small + task);
    assert!(small <= 300 && daily <= 1500 && small + task <= 750);
}

#[test]
fn a_count_stays_small_however_often_it_is_asked() {
    let docent = Docent::shop();
    let count = || docent.text("list_records", json!({"object": "order", "count": true, "limit": 1, "fields": ["id"]}));
    assert_has(count(), &["of 200"]);
    assert!((0..20).all(|_| tokens(&count()) <= 70));
}

#[test]
fn nothing_grows_with_the_number_of_objects() {
    let objects: Vec<Json> =
        (0..300).map(|n| json!({"name": format!("thing{n}"), "properties": [{"name": "name"}]})).collect();
    let docent = Docent::start(Some(&json!({"name": "lab", "objects": objects}).to_string()), &[]);
    assert_eq!(tool_list(&docent), tool_list(&Docent::shop()));
    let (screen, description) =
        (docent.text("browse_screens", json!({"path": "/lab"})), docent.text("describe_app", json!({})));
    assert_has(&screen, &["more"]);
    assert_has(&description, &["and 200 more"]);
    assert!(tokens(&screen) < 1500 && tokens(&description) < 1500, "{} and {}", tokens(&screen), tokens(&description));
    assert_has(docent.text("browse_screens", json!({"query": "find thing299"})), &["/lab/Thing299"]);
}
