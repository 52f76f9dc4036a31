//! What whoever runs a server looks at: metrics, logs, probes and `docent doctor`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::*;

#[test]
fn metrics_count_calls_for_an_owner_alone() {
    let docent = Docent::shop();
    (0..3).for_each(|_| _ = docent.record("product", "PROD-001"));
    docent.update("product", "PROD-001", json!({"price": "1"}));
    docent.execute("get_record", json!({"object": "product", "id": "nothing"}));
    docent.execute("a tool of no such name", json!({}));
    let reply = docent.client(&["--writes", "read"]).get("/metrics");
    assert_has(reply.headers["content-type"].to_str().unwrap(), &["application/openmetrics-text"]);
    let calls = |rest: &str| format!("docent_calls_total{{interface=\"agent-api\",{rest}\n");
    assert_has(
        &reply.body,
        &[
            &calls(r#"tool="get_record",outcome="read"} 3"#),
            &calls(r#"tool="get_record",outcome="not_found"} 1"#),
            &calls(r#"tool="update_record",outcome="committed"} 1"#),
            "docent_call_duration_seconds_count{tool=\"get_record\"} 4\n",
            "# EOF\n",
        ],
    );
    assert!(!reply.body.contains("such name") && !reply.body.contains("shop"), "{}", reply.body);
    assert_eq!(docent.client(&["--user", "clerk", "--role", "admin"]).get("/metrics").status, 403);
    assert_eq!(Client::new(&docent.url, "").get("/metrics").status, 401);
}

#[test]
fn a_request_is_logged_under_the_id_that_its_reply_has() {
    let store = Store::new();
    store.run(&["user", "list"]);
    let mut command = store.command(&["serve", "--listen", "127.0.0.1:0", "--log-format", "json", "--log-requests"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    let server = Server { child, url: first.rsplit(' ').next().unwrap().to_owned() };
    let mut ask = |path: &str, id: &str| {
        let reply = Client::new(&server.url, "").send("GET", path, &[("x-request-id", id)], "");
        let line: Json = lines.next().unwrap().unwrap().parse().unwrap();
        assert_eq!(line["span"]["id"], reply.headers["x-request-id"].to_str().unwrap());
        assert_eq!(line["status"], reply.status);
        line
    };
    let line = ask("/livez", "from-the-proxy");
    assert_eq!(json!([line["span"]["id"], line["method"], line["status"]]), json!(["from-the-proxy", "GET", 200]));
    assert_eq!(text(&ask("/nowhere", "not \"plain\"")["span"]["id"]).len(), 16);
    assert!(!ask("/sign-in/link/hush", "a").to_string().contains("hush"));
}

#[test]
fn the_pages_beside_stdio_give_a_request_an_id_too() {
    let store = Store::new();
    store.run(&["user", "list"]);
    let child = store.command(&["mcp"]).stdin(Stdio::piped()).spawn().unwrap();
    let mut server = Server { child, url: String::new() };
    eventually("the pages are served", || store.try_run(&["login"]).status.success());
    server.url = store.run(&["login"]).split_once("/sign-in/").unwrap().0.to_owned();
    let reply = Client::new(&server.url, "").send("GET", "/sign-in", &[("x-request-id", "mine")], "");
    assert_eq!((reply.status, reply.headers["x-request-id"].to_str().unwrap()), (200, "mine"));
}

#[cfg(unix)]
#[test]
fn the_doctor_finds_what_is_wrong_with_a_store() {
    use std::os::unix::fs::PermissionsExt;
    let store = Store::sqlite();
    let allow = |mode| std::fs::set_permissions(store.folder(), PermissionsExt::from_mode(mode)).unwrap();
    allow(0o700);
    store.install(LAB);
    assert_has(store.run(&["doctor"]), &["ok   The audit trail is whole", "1 app.", "0 of 4 checks failed"]);
    allow(0o755);
    store.rows("UPDATE docent_audit SET user_name='other'");
    assert_has(store.refusal(&["doctor"]), &["chmod 700", "FAIL The audit trail", "2 of 4 checks failed"]);

    let Some(store) = Store::postgres() else { return };
    store.run(&["user", "list"]);
    store.rows("DO 'BEGIN EXECUTE format(''ALTER DATABASE %I SET synchronous_commit=off'', current_database()); END'");
    assert_has(store.refusal(&["doctor"]), &["FAIL A commit waits for that sync", "ok   Every app loads"]);
}

#[test]
fn a_check_or_a_backup_starts_no_store() {
    let store = Store::new();
    let file = store.folder().join("copy").display().to_string();
    for command in [&["backup", &file][..], &["audit", "verify"], &["doctor"], &["doctor"]] {
        assert_has(store.refusal(command), &["There is no store in"]);
    }
    let line: Json = store.refusal(&["doctor", "--log-format", "json"]).parse().unwrap();
    assert_eq!(json!([line["level"], line["code"]]), json!(["ERROR", "not_found"]));
}

#[test]
fn a_backup_tells_of_the_key_that_it_lacks() {
    let store = Store::new();
    store.install(LAB);
    let back_up = |name: &str| store.run(&["backup", &store.folder().join(name).display().to_string()]);
    assert!(!back_up("first").contains("key"));
    store.run(&["webhook", "add", "lab", "hook", "http://127.0.0.1:9/hook"]);
    assert_has(back_up("second"), &["DOCENT_SECRET_KEY"]);
}

#[test]
fn probes_answer_at_any_address_of_the_server() {
    let docent = Docent::lab();
    let statuses =
        |headers: Headers| ["/livez", "/healthz", "/api/app"].map(|path| docent.send("GET", path, headers, "").status);
    assert_eq!(statuses(&[("host", "10.0.0.5:7070")]), [200, 200, 403]);
    assert_eq!(statuses(&[("host", "[fd00::5]:7070")]), [200, 200, 403]);
    assert_eq!(statuses(&[("host", "evil.example")]), [403; 3]);
    assert_eq!(statuses(&[("host", "10.0.0.5:7070"), ("origin", "http://evil.example")]), [403; 3]);
}

#[test]
fn completions_need_no_store() {
    let store = Store::sqlite();
    let script = store.file("completions", store.run(&["completions", "bash"]));
    assert!(!store.folder().join("docent.db").exists());
    let ask =
        format!("source {script}; COMP_WORDS=(docent att); COMP_CWORD=1; _docent docent att docent; echo $COMPREPLY");
    assert_eq!(printed(&std::process::Command::new("bash").args(["-c", &ask]).output().unwrap()), "attach\n");
}
