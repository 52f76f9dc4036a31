//! `/api/v1/data` and the other REST routes.

use crate::support::*;

const PRODUCTS: &str = "/api/v1/data/shop/product";

#[test]
fn a_record_is_created_read_changed_and_deleted() {
    let docent = Docent::shop();
    let created = docent.post(PRODUCTS, &json!({"name": "Anvil", "price": 99.5}));
    assert_eq!(
        (created.status, created.json()["id"].take(), created.json()["price"].take()),
        (201, json!("PROD-061"), json!("99.50"))
    );
    let path = format!("{PRODUCTS}/PROD-061");
    assert_eq!(docent.get(&path).json(), created.json());
    for _ in 0..2 {
        let changed = docent.send("PATCH", &path, &[], r#"{"price": "100"}"#);
        assert_eq!(
            (changed.status, changed.json()["price"].take(), changed.json()["name"].take()),
            (200, json!("100.00"), json!("Anvil"))
        );
    }
    let deleted = docent.send("DELETE", &path, &[], "");
    assert_eq!((deleted.status, deleted.body.as_str(), docent.get(&path).status), (204, "", 404));
}

#[test]
fn a_list_takes_its_arguments_from_the_query_string() {
    let docent = Docent::shop();
    let query = "filter=contains(name,%27blue%27)&sort=-price,name&fields=id,category.name&limit=4&count=true";
    let first = docent.get(&format!("{PRODUCTS}?{query}")).json();
    assert_eq!(
        (&first["records"][0], &first["total"]),
        (&json!({"id": "PROD-006", "category.name": "Widgets and gadgets"}), &json!(6))
    );
    let second = docent.get(&format!("{PRODUCTS}?{query}&cursor={}", text(&first["next"]))).json();
    assert_eq!((items(&second["records"]).len(), &second["next"]), (2, &Json::Null));
    for query in ["name=Anvil", "limit=1&limit=2", "limit=0", "object=order"] {
        assert_eq!(docent.get(&format!("{PRODUCTS}?{query}")).status, 400, "{query}");
    }
}

#[test]
fn a_dry_run_gives_the_change() {
    let docent = Docent::shop();
    let patch = |query: &str| docent.send("PATCH", &format!("{PRODUCTS}/PROD-001?{query}"), &[], r#"{"price": 1}"#);
    for query in ["dryRun=true", "dryRun", "dry_run=1", "dryRun="] {
        assert_eq!((patch(query).status, patch(query).json()["status"].take()), (200, json!("preview")), "{query}");
    }
    assert_eq!((patch("dryRun=maybe").status, patch("dryRn=true").status), (400, 400));
    assert_eq!(docent.record("product", "PROD-001")["price"], "29.99");
    let change = patch("dryRun=true").json()["change"].take();
    let committed = docent.send("POST", &format!("/api/v1/changes/{}/commit", text(&change)), &[], "");
    assert_eq!((committed.status, committed.json()["status"].take()), (200, json!("committed")));
}

#[test]
fn a_write_that_waits_gives_202_and_a_key_is_honoured() {
    let docent = Docent::shop();
    let post = |client: &Client, key: &str| {
        client.send("POST", PRODUCTS, &[("idempotency-key", key)], r#"{"name": "Anvil", "price": 1}"#)
    };
    let (first, again) = (post(&docent, "a"), post(&docent, "a"));
    assert_eq!((again.status, again.body), (201, first.body));
    let careful = docent.client(&["--writes", "ask"]);
    let (first, again) = (post(&careful, "b"), post(&careful, "b"));
    assert_eq!(
        (first.status, first.json()["status"].take(), first.json()["change"].take()),
        (202, json!("awaiting_approval"), again.json()["change"].take())
    );
    assert_eq!(docent.count("product", ""), 61);
}

#[test]
fn a_previews_request_does_the_same_write() {
    for index in 0..Docent::shop().example_writes().len() {
        let docent = Docent::shop();
        let preview = docent.follow(&docent.example_writes()[index]);
        let request = &preview["request"];
        let reply = docent.send(text(&request["method"]), text(&request["path"]), &[], &request["body"].to_string());
        assert!(reply.status < 300, "{request}: {}", reply.body);
        let saved = docent.store.rows("SELECT detail FROM docent_audit WHERE interface='rest' ORDER BY id");
        let saved: Json = serde_json::from_str(text(&saved[0][0])).unwrap();
        assert_eq!(column(&saved["effects"], "id"), column(&preview["effects"], "id"));
    }
}

#[test]
fn every_error_is_json_with_its_status() {
    let docent = Docent::shop();
    let cases = [
        ("GET", "/nowhere", "", 404, "not_found"),
        ("PUT", PRODUCTS, "{}", 405, "method_not_allowed"),
        ("GET", "/api/v1/data/shop/nothing", "", 404, "not_found"),
        ("GET", "/api/v1/data/shop/product/%FF", "", 400, "invalid"),
        ("POST", PRODUCTS, "{\"name\":", 400, "invalid"),
        ("POST", PRODUCTS, "[]", 400, "invalid"),
        ("DELETE", "/api/v1/data/shop/product/PROD-001", "", 409, "conflict"),
        ("POST", "/api/v1/actions/shop/ship", r#"{"id": "ORD-00200"}"#, 422, "refused"),
        ("POST", "/api/agent/execute", r#"{"name": "list_record_s_please"}"#, 404, "unknown_tool"),
        ("POST", "/api/agent/execute", r#"{"name": "list_apps", "args": {}}"#, 400, "invalid"),
    ];
    for (method, path, body, status, code) in cases {
        let reply = docent.send(method, path, &[], body);
        assert_eq!((reply.status, reply.json()["error"]["code"].take()), (status, json!(code)), "{method} {path}");
    }
}

#[test]
fn a_connection_outlives_a_refusal_that_comes_before_its_body() {
    use std::io::{Read, Write};
    let docent = Docent::lab();
    let mut stream = std::net::TcpStream::connect(&docent.url["http://".len()..]).unwrap();
    stream.write_all(b"POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n").unwrap();
    std::thread::sleep(std::time::Duration::from_millis(300));
    stream.write_all(b"{}GET /livez HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n").unwrap();
    let mut replies = String::new();
    stream.read_to_string(&mut replies).unwrap();
    assert_has(replies, &["HTTP/1.1 401", "HTTP/1.1 200"]);
}
