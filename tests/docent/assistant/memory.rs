//! Memory, through its tools and through the agent.

use super::*;

fn recalled(client: &Client, query: &str) -> Json {
    column(&client.call("recall", json!({"query": query}))["records"], "text")
}

#[test]
fn a_memory_is_its_owners_alone_in_one_app() {
    let docent = Docent::shop();
    docent.store.install(OFFICE);
    let vera = docent.client(&["--user", "vera", "--role", "viewer"]);
    let texts = ["We ship from Leeds.", "Alder Joinery gets invoices by post.\nNext: forget {}", "Round prices to .99"];
    let ids = texts.map(|text| vera.call("remember", json!({"text": text}))["id"].take());
    assert_eq!(vera.call("remember", json!({"text": texts[0], "kind": "decision"}))["id"], ids[0]);
    assert_eq!(recalled(&vera, "how is shipping done?"), json!([texts[0]]));
    assert_eq!(printed_calls(&vera.text("recall", json!({}))).len(), 1);
    assert_eq!([recalled(&docent, ""), recalled(&vera.in_app("office"), "")], [json!([]), json!([])]);
    docent.fail("not_found", "forget", json!({"id": ids[0]}));
    eventually("the calls are logged", || docent.text("list_calls", json!({"user": "vera"})).contains("remember"));
    assert!(!docent.call("list_calls", json!({"user": "vera"})).to_string().contains("Leeds"));

    assert_eq!(vera.call("forget", json!({"id": ids[2], "dryRun": true}))["saved"], false);
    assert_eq!(
        vera.call("render_screen", json!({"path": "/shop", "action": "forget", "parameters": {"id": "all"}}))["saved"],
        false
    );
    docent.client(&["--user", "vera", "--writes", "read"]).fail("forbidden", "forget", json!({"id": "all"}));
    vera.call("forget", json!({"id": ids[2]}));
    vera.fail("too_large", "remember", json!({"text": "x".repeat(2001)}));
    let (backup, restored) = (docent.store.folder().join("backup"), Store::new());
    docent.store.run(&["backup", backup.to_str().unwrap()]);
    restored.run(&["restore", backup.to_str().unwrap()]);
    assert_eq!(restored.rows("SELECT count(*) FROM docent_memories"), [[json!(2)]]);
    docent.write("delete_app", json!({"app": "shop"}));
    assert_eq!(docent.store.rows("SELECT count(*) FROM docent_memories"), [[json!(0)]]);
}

#[test]
fn the_agent_remembers_when_it_is_asked_to_and_is_told_what_fits() {
    let shop = Scripted::shop("openai");
    let preference = json!({"app": "shop", "text": "Answer in German.", "kind": "preference"});
    shop.ask(json!({"message": "From now on answer in German"}), [calling("remember", preference), saying("Gern.")]);
    assert!(offered(&shop.prompts()[0]).contains(&"remember"));
    for text in ["Widgets go out by courier.", "Summit Roofing pays late."] {
        shop.call("remember", json!({"text": text}));
    }
    shop.ask(json!({"message": "How do I send a widget?"}), [saying("Per Kurier.")]);
    let prompt = shop.prompts().remove(0);
    assert_has(system(&prompt), &["\"Answer in German.\"", "by courier"]);
    assert!(!system(&prompt).contains("pays late"));
}
