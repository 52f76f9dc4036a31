//! Each provider's protocol: streams, failures, and calls that are malformed.

use std::io::{Read, Write};

use super::*;

fn blue() -> Json {
    json!({"app": "shop", "object": "product", "search": "blue", "fields": ["name"]})
}

#[test]
fn a_loop_streams_its_steps_cards_and_text() {
    for provider in PROVIDERS {
        let shop = Scripted::shop(provider);
        let total = json!({"app": "shop", "object": "order", "metrics": ["count"]});
        let both = json!({"text": "Let me see.", "calls": [{"name": "list_records", "arguments": blue()}, {"name": "aggregate_records", "arguments": total}]});
        let events =
            shop.stream(json!({"message": "Which products are blue?"}), [both, saying("Sechs Stück sind blau: 青.")]);
        let (name, done) = events.last().unwrap();
        assert_eq!((name.as_str(), &done["reply"]), ("done", &json!("Sechs Stück sind blau: 青.")));
        let of =
            |kind: &str| events.iter().filter(|(name, _)| name == kind).map(|(_, data)| data.clone()).collect::<Json>();
        assert_eq!(
            items(&of("text")).iter().map(|part| text(&part["text"])).collect::<String>(),
            "Let me see.Sechs Stück sind blau: 青."
        );
        assert_eq!((of("step"), of("card")), (done["steps"].clone(), done["cards"].clone()));
        assert_eq!(column(&done["cards"], "kind"), json!(["list", "aggregate"]));
        assert_eq!(done["cards"][0]["result"], shop.call("list_records", blue()));
        assert_eq!(done["usage"], json!({"modelCalls": 2, "inputTokens": 200, "outputTokens": 20}));
        assert_has(&shop.prompts()[1]["messages"], &["Blue Hard Hat", "FindProduct"]);
    }
}

#[test]
fn passing_failures_are_tried_again_and_others_are_explained() {
    for provider in PROVIDERS {
        let (shop, hello) = (Scripted::shop(provider), json!({"message": "hello"}));
        let busy = |status: u16| json!({"status": status, "headers": {"retry-after": 0}});
        let turns =
            [busy(429), busy(529), json!({"text": "This gets cut off halfway", "break": "cut"}), saying("Whole.")];
        let events = shop.stream(hello.clone(), turns);
        let names: Vec<&str> = events.iter().map(|(name, _)| name.as_str()).collect();
        assert_eq!((&names[names.len() - 3..], shop.prompts().len()), (&["reset", "text", "done"][..], 4));
        let mut half = calling("update_record", repricing("1.00"));
        half["break"] = "error".into();
        assert_eq!(shop.ask(hello.clone(), [half, saying("Fine.")])["steps"], json!([]));

        for (turns, status, told, tries) in [
            (vec![busy(500); 5], 503, "answered 500", 4),
            (vec![json!({"status": 429, "headers": {"retry-after": 3600}})], 429, "3601 seconds", 1),
            (vec![json!({"status": 429, "code": "insufficient_quota"})], 503, "answered 429", 1),
            (vec![json!({"status": 500, "headers": {"x-should-retry": "false"}})], 503, "answered 500", 1),
            (vec![json!({"status": 404})], 503, "Check DOCENT_MODEL", 1),
        ] {
            shop.prompts();
            shop.script(turns);
            let reply = shop.post("/api/fastapp-agent", &hello);
            assert_eq!((reply.status, shop.prompts().len()), (status, tries), "{}", reply.body);
            assert_has(reply.body, &[told]);
        }
        let refused =
            Scripted::shop_with(provider, &[("DOCENT_MODEL_KEY", "wrong-key")]).stream(hello, []).pop().unwrap();
        assert!(
            refused.0 == "error"
                && refused.1.to_string().contains("DOCENT_MODEL_KEY")
                && !refused.1.to_string().contains("wrong-key")
        );
    }
}

#[test]
fn malformed_calls_are_answered_and_written_ones_are_read() {
    for provider in PROVIDERS {
        let shop = Scripted::shop(provider);
        let turns = [
            calling("list_records", "{\"app\": \"shop\", \"obj".into()),
            calling("no such tool!", json!({})),
            calling("list_apps", "".into()),
            calling("list_apps", json!({})),
            saying("<tool_call>\n{\"name\": \"list_records\", \"arguments\": {\"app\": }\n</tool_call>"),
            saying(""),
        ];
        let steps = shop.ask(json!({"message": "try"}), turns)["steps"].take();
        assert_eq!(column(&steps, "outcome"), json!(["invalid", "unknown_tool", "ok", "invalid"]));
        assert_has(shop.prompts().pop().unwrap(), &["not valid JSON", "this very call already"]);

        let call = json!({"name": "list_records", "arguments": blue()});
        for written in [
            format!("<think>{{hm}}</think>Looking. <tool_call>\n{call}\n</tool_call>"),
            format!("Looking.\n```json\n{}\n```", json!({"tool": "list_records", "parameters": blue().to_string()})),
            format!("Looking. [TOOL_CALLS] [{call}]"),
            format!("Looking.\nlist_records {}", blue()),
            format!("Looking. list_records({})", blue()),
            format!("Looking. <function=list_records>{}</function>", blue()),
        ] {
            let report = shop.ask(json!({"message": "blue"}), [saying(&written), saying("Six.")]);
            assert_eq!(items(&report["cards"][0]["result"]["records"]).len(), 6, "{written}");
            let prompt = shop.prompts().pop().unwrap().to_string();
            assert!(prompt.contains("\"Looking.\""), "{written}: {prompt}");
        }
        let prose = "A product is like {\"name\": \"Blue Widget\", \"arguments\": 1} {and so on.";
        assert_eq!(shop.ask(json!({"message": "explain"}), [saying(prose)])["reply"], prose);
    }
}

#[test]
fn budgets_end_a_run_and_a_client_that_leaves_cancels_it() {
    let shop = Scripted::shop_with("anthropic", &[("DOCENT_AGENT_STEPS", "3"), ("DOCENT_AGENT_TIME", "2s")]);
    let endless =
        || (1..9).map(|limit| calling("list_records", json!({"app": "shop", "object": "product", "limit": limit})));
    let report = shop.ask(json!({"message": "go", "maxSteps": 50}), endless());
    assert_eq!((&report["stopped"], items(&report["steps"]).len()), (&json!("steps"), 3));
    let next = shop.ask(json!({"message": "and?", "conversation": report["conversation"]}), [saying("Done.")]);
    assert_eq!(next["reply"], "Done.");
    assert_eq!(shop.ask(json!({"message": "go", "maxTokens": 10}), endless())["stopped"], "tokens");
    let hanging = json!({"text": "Thinking it over at length", "break": "hang"});
    let late = shop.ask(json!({"message": "go"}), [calling("update_record", repricing("2.00")), hanging.clone()]);
    assert_eq!([&late["stopped"], &late["changes"][0]["status"]], ["time", "preview"]);

    let shop = Scripted::shop("openai");
    shop.script([hanging]);
    let (address, body) = (shop.docent.server.url.replace("http://", ""), json!({"message": "go"}).to_string());
    let mut client = std::net::TcpStream::connect(&address).unwrap();
    let token = shop.docent.store.run(&["token", "create"]);
    let headers = format!(
        "Host: {address}\r\nAuthorization: Bearer {token}\r\nAccept: text/event-stream\r\nContent-Length: {}",
        body.len()
    );
    write!(client, "POST /api/fastapp-agent HTTP/1.1\r\n{headers}\r\n\r\n{body}").unwrap();
    let mut heard = Vec::new();
    while !heard.ends_with(b"Thinkin") {
        heard.push(0);
        client.read_exact(std::slice::from_mut(heard.last_mut().unwrap())).unwrap();
    }
    drop(client);
    eventually("the model's stream is closed", || shop.prompts().iter().any(|prompt| prompt["_abandoned"] == true));
}
