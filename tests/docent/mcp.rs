//! MCP on the wire. The official clients and the conformance suite run from `tests/clients`.

use std::io::Write;
use std::process::Stdio;

use crate::support::*;

fn modern(method: &str, mut params: Json) -> Json {
    params["_meta"] = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    json!({"jsonrpc": "2.0", "id": 7, "method": method, "params": params})
}

#[test]
fn each_agent_lists_its_tools() {
    let docent = Docent::shop();
    let names = |path: &str, params: Json| {
        column(
            &docent.post(path, &json!({"id": 1, "method": "listTools", "params": params})).json()["result"]["tools"],
            "name",
        )
    };
    assert_eq!(
        names("/mcp?agent=navigator", json!({})),
        json!(["browse_screens", "get_screen_details", "render_screen", "commit_change"])
    );
    assert_eq!(
        names("/api/mcp", json!({"agentId": "moqui"})),
        json!(["moqui_browse_screens", "moqui_get_screen_details", "moqui_render_screen", "commit_change"])
    );
    assert_eq!(names("/mcp", json!({})), names("/mcp?agent=operator", json!({})));
    assert!(items(&names("/mcp", json!({}))).len() <= 14);
    assert_eq!(names("/mcp?agent=gone", json!({})), column(&docent.get("/api/agent/catalog").json()["tools"], "name"));
    assert_has(
        docent
            .as_agent("navigator")
            .mcp(&json!({"tool": "get_record", "arguments": {"object": "product", "id": "PROD-001"}})),
        &["Blue Widget"],
    );
}

#[test]
fn schemas_are_portable() {
    fn check(schema: &Json) {
        assert!(schema["type"].is_string(), "{schema}");
        assert!(
            schema
                .as_object()
                .unwrap()
                .keys()
                .all(|key| matches!(key.as_str(), "type" | "properties" | "required" | "items" | "description"))
        );
        assert_eq!(schema["type"] == "array", schema.get("items").inspect(|inner| check(inner)).is_some());
        schema["properties"].as_object().into_iter().flatten().for_each(|(_, inner)| check(inner));
    }
    for tool in items(&Docent::shop().rpc("tools/list", json!({}))["result"]["tools"]) {
        check(&tool["inputSchema"]);
        assert!(text(&tool["name"]).len() <= 40 && tool["inputSchema"].to_string().len() < 4096);
        assert_eq!(tool["annotations"].as_object().unwrap().values().filter(|hint| hint.is_boolean()).count(), 4);
    }
}

#[test]
fn a_bare_call_needs_no_handshake_and_gives_text_alone() {
    let mut docent = Docent::shop();
    let arguments = json!({"app": "shop", "object": "product", "id": "PROD-001", "data": {"price": 1}});
    let call = json!({"jsonrpc": "2.0", "id": "a", "method": "callTool", "params": {"name": "update_record", "arguments": arguments, "dryRun": false}});
    assert_eq!(
        docent.rpc("initialize", json!({"protocolVersion": "2024-11-05"}))["result"]["protocolVersion"],
        "2024-11-05"
    );
    docent.restart();
    let reply = docent.send("POST", "/api/mcp", &[("accept", "text/html")], &call.to_string());
    assert!(!reply.headers.contains_key("mcp-session-id"));
    assert_eq!(reply.json()["result"].as_object().unwrap().keys().collect::<Vec<_>>(), ["content", "isError"]);
    assert_has(&reply.body, &["Saved", "\"id\":\"a\""]);
    assert_eq!(docent.post("/mcp?structured=true", &call).json()["result"]["structuredContent"]["status"], "committed");
}

#[test]
fn what_a_model_can_fix_is_a_result_and_the_rest_a_protocol_error() {
    let docent = Docent::shop();
    let wrong = docent.rpc("tools/call", json!({"name": "get_record", "arguments": {"app": "shop", "object": "ordr"}}));
    assert_eq!(wrong["result"]["isError"], true);
    assert_has(text(&wrong["result"]["content"][0]["text"]), &["Error (invalid): id: This is required", "Next: "]);
    let code = |method: &str, params: Json| docent.rpc(method, params)["error"]["code"].take();
    assert_eq!(code("tools/call", json!({"name": "drop_table"})), -32602);
    assert_eq!(code("tools/call", json!({"name": "browse_screens", "query": "price"})), -32602);
    assert_eq!(code("resources/read", json!({"uri": "docent://docs/none"})), -32002);
    assert_eq!(code("sampling/createMessage", json!({})), -32601);
    for (body, code) in [("{", -32700), ("[{\"id\":1,\"method\":\"ping\"}]", -32600), ("{\"id\":1}", -32600)] {
        assert_eq!(docent.send("POST", "/mcp", &[], body).json()["error"]["code"], code);
    }
    assert_eq!(docent.post("/mcp", &json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).status, 202);
    assert_eq!(docent.send("GET", "/mcp", &[("accept", "text/event-stream")], "").status, 405);
    assert_eq!(docent.send("DELETE", "/mcp", &[], "").status, 405);
    assert_eq!(docent.get("/api/mcp").json()["protocolVersions"][0], "2026-07-28");
}

#[test]
fn a_modern_request_must_agree_with_its_headers() {
    let docent = Docent::shop();
    let (version, method) = (("mcp-protocol-version", "2026-07-28"), ("mcp-method", "tools/call"));
    let call = modern("tools/call", json!({"name": "list_apps"}));
    let future: Json = serde_json::from_str(&call.to_string().replace("2026-07-28", "2099-01-01")).unwrap();
    let cases: &[(Headers, &Json, u16, Json)] = &[
        (&[version, method, ("mcp-name", "=?base64?bGlzdF9hcHBz?=")], &call, 200, Json::Null),
        (&[version, method], &json!({"id": 1, "method": "tools/call"}), 400, json!(-32602)),
        (&[method, ("mcp-name", "list_apps")], &call, 400, json!(-32020)),
        (&[("mcp-protocol-version", "2099-01-01")], &future, 400, json!(-32022)),
        (&[version, method, ("mcp-name", "read_docs")], &call, 400, json!(-32020)),
        (&[version, ("mcp-method", "ping")], &modern("ping", json!({})), 404, json!(-32601)),
    ];
    for (headers, body, status, code) in cases {
        let reply = docent.send("POST", "/mcp", headers, &body.to_string());
        assert_eq!((reply.status, &reply.json()["error"]["code"]), (*status, code), "{headers:?}");
    }
}

#[test]
fn stdio_answers_every_request_before_it_ends() {
    let store = Store::new();
    let mut command = store.command(&["mcp", "--demo", "--agent", "moqui", "--writes", "read"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let lines = [
        modern("server/discover", json!({})).to_string(),
        "not json".to_owned(),
        "x".repeat(17 << 20),
        String::new(),
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 99}}).to_string(),
        json!({"jsonrpc": "2.0", "id": 8, "method": "tools/list"}).to_string(),
    ];
    child.stdin.take().unwrap().write_all(lines.join("\n").as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    let replies: Vec<Json> =
        String::from_utf8(output.stdout).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let reply = |id: i32| replies.iter().find(|reply| reply["id"] == id).unwrap()["result"].clone();
    assert_eq!(
        replies.iter().filter_map(|reply| reply["error"]["code"].as_i64()).collect::<Vec<_>>(),
        [-32700, -32600]
    );
    assert_eq!(
        (replies.len(), items(&reply(8)["tools"]).len(), reply(7)["resultType"].take()),
        (4, 3, json!("complete"))
    );
    assert_has(&reply(7)["instructions"], &["moqui_browse_screens"]);
}
