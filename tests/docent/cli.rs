//! The command line, starting and stopping, and the store's format.

use std::io::{Read, Write};
use std::process::{Command, Stdio};

use crate::support::*;

#[test]
fn call_prints_text_or_json_and_exits_1_on_an_error() {
    let docent = Docent::shop();
    let arguments = json!({"app": "shop", "object": "product", "id": "PROD-001"});
    assert_eq!(
        docent.store.run(&["call", "get_record", &arguments.to_string()]),
        docent.text("get_record", arguments.clone())
    );
    let body: Json =
        serde_json::from_str(&docent.store.run(&["call", "get_record", &arguments.to_string(), "--json"])).unwrap();
    assert_eq!(body, docent.execute("get_record", arguments));
    for (arguments, expected) in [
        (&["call", "get_record"][..], "Error (invalid)"),
        (&["call", "list_apps", "{", "--json"], "{\"error\":{\"code\":\"invalid\""),
    ] {
        let output = docent.store.try_run(arguments);
        assert_eq!(output.status.code(), Some(1));
        assert_has(printed(&output), &[expected]);
    }
}

#[test]
fn a_running_server_sees_a_commands_effect_at_once() {
    let docent = Docent::shop();
    let preview = docent.call("update_record", json!({"object": "product", "id": "PROD-001", "data": {"price": 5}}));
    docent.store.run(&["call", "commit_change", &json!({"change": preview["change"]}).to_string()]);
    assert_eq!(docent.record("product", "PROD-001")["price"], "5.00");
    docent.store.install(LAB);
    assert_eq!(docent.in_app("lab").create("team", json!({})), "T1");
}

#[test]
fn serve_says_how_to_connect_and_its_instructions_work() {
    let store = Store::sqlite();
    let folder = store.folder().join("it's new");
    let mut command = Command::new(env!("CARGO_BIN_EXE_docent"));
    let child = command
        .args(["serve", "--demo", "--listen", "localhost:0", "--data"])
        .arg(&folder)
        .stdout(Stdio::piped())
        .spawn();
    let mut server = Server { child: child.unwrap(), url: String::new() };
    let mut bytes = [0; 4096];
    let (mut output, mut welcome) = (server.child.stdout.take().unwrap(), String::new());
    while !welcome.contains("}}}") {
        let length = output.read(&mut bytes).unwrap();
        assert!(length > 0, "it printed only: {welcome}");
        welcome.push_str(std::str::from_utf8(&bytes[..length]).unwrap());
    }
    let line = |part: &str| welcome.lines().find(|line| line.contains(part)).unwrap().trim().to_owned();
    let token =
        Command::new("sh").arg("-c").arg(format!("{}; printf %s \"$TOKEN\"", line("TOKEN=$("))).output().unwrap();
    let client = Client::new(line("serving at").rsplit(' ').next().unwrap(), &String::from_utf8_lossy(&token.stdout));
    assert_has(client.mcp(&json!({"tool": "browse_screens", "arguments": {}})), &["/shop"]);
    let settings: Json = serde_json::from_str(&line("mcpServers")).unwrap();
    assert_eq!(settings["mcpServers"]["docent"]["args"], json!(["mcp", "--data", folder]));
    assert_eq!(std::os::unix::fs::PermissionsExt::mode(&folder.metadata().unwrap().permissions()) & 0o077, 0);
    assert_has(store.run(&["serve", "--help"]), &["127.0.0.1:7070"]);
}

#[test]
fn the_demo_is_installed_once_however_many_start() {
    let store = Store::new();
    std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| store.run(&["mcp", "--demo"]))));
    let count = |object: &str| {
        let body =
            store.run(&["call", "list_records", &json!({"object": object, "count": true}).to_string(), "--json"]);
        serde_json::from_str::<Json>(&body).unwrap()["result"]["total"].take()
    };
    assert_eq!(["product", "customer", "order"].map(count), [60, 40, 200]);
}

#[test]
fn a_request_under_way_finishes_when_the_server_is_told_to_stop() {
    let mut docent = Docent::shop();
    let body = r#"{"name": "Last one"}"#;
    let mut stream = std::net::TcpStream::connect(docent.url.trim_start_matches("http://")).unwrap();
    let head = format!(
        "POST /api/v1/data/shop/customer HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {}\r\n",
        docent.token
    );
    write!(stream, "{head}Expect: 100-continue\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
    stream.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
    docent.record("product", "PROD-001");
    assert!(Command::new("kill").arg(docent.server.child.id().to_string()).status().unwrap().success());
    eventually("the listener's closing", || Client::new(&docent.url, "").try_send("GET", "/healthz", &[], "").is_err());
    stream.write_all(body.as_bytes()).unwrap();
    assert_has(std::io::read_to_string(stream).unwrap(), &["201 Created", "CUST-041"]);
    assert!(docent.server.child.wait().unwrap().success());
    assert!(!docent.store.folder().join("docent.db-wal").exists());
    assert_eq!(docent.store.rows("SELECT tool FROM docent_log"), [[json!("get_record")]]);
}

#[test]
fn a_store_that_is_newer_or_not_docents_is_refused_and_left_alone() {
    let (newer, foreign, garbage) = (Store::sqlite(), Store::sqlite(), Store::sqlite());
    newer.run(&["token", "create"]);
    newer.rows("PRAGMA user_version=99");
    foreign.rows("CREATE TABLE mine (x)");
    std::fs::write(garbage.folder().join("docent.db"), "not a database, but long enough to be read as one".repeat(9))
        .unwrap();
    for (store, reason) in
        [(newer, "format 99, from a newer release"), (foreign, "not a Docent store"), (garbage, "not a database")]
    {
        let contents = || std::fs::read(store.folder().join("docent.db")).unwrap();
        let (before, output) = (contents(), store.try_run(&["call", "list_apps"]));
        assert_eq!(output.status.code(), Some(1));
        assert_has(printed(&output), &[reason]);
        assert!(before == contents());
    }
}

#[test]
fn a_wrong_option_lists_the_right_ones() {
    let docent = Docent::shop();
    let taken = docent.url.trim_start_matches("http://");
    let cases: [(&[&str], &str); 5] = [
        (&["token", "create", "--role", "boss"], "viewer, operator, admin"),
        (&["token", "create", "--writes", "never"], "read, ask, confirm, auto"),
        (&["token", "create", "--app", "shpo"], "Did you mean shop?"),
        (&["mcp", "--agent", "navigatr"], "Did you mean navigator?"),
        (&["serve", "--listen", taken], "Choose another with --listen"),
    ];
    for (arguments, hint) in cases {
        let output = docent.store.try_run(arguments);
        assert!(!output.status.success() && output.stdout.is_empty());
        assert_has(printed(&output), &[hint]);
    }
}
