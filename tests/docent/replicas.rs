//! Several servers on one store, and PostgreSQL's own ways of failing.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, RwLock};

use crate::support::*;

#[test]
fn replicas_start_at_once_and_keep_no_state() {
    let store = Store::new();
    let servers = std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| store.serve(&["--demo"]))).map(|started| started.join().unwrap())
    });
    let token = store.run(&["token", "create", "--user", "a", "--role", "admin"]);
    let [one, two] = servers.each_ref().map(|server| Client::new(&server.url, &token).in_app("shop"));
    assert_eq!((one.count("order", ""), two.count("order", "")), (200, 200));

    two.commit(&one.call("update_record", json!({"object": "product", "id": "PROD-001", "data": {"price": 5}})));
    assert_eq!(one.record("product", "PROD-001")["price"], "5.00");
    two.commit(&one.call("upsert_property", json!({"object": "product", "name": "price", "scale": 3})));
    assert_eq!(one.record("product", "PROD-001")["price"], "5.000");

    one.write("run_action", json!({"action": "receive", "id": "Socket Set at Central", "parameters": {"quantity": 4}}));
    let create = json!({"op": "create", "object": "order", "data": {"customer": "CUST-001", "lines": [{"product": "PROD-015", "quantity": 1}]}});
    let order = json!({"operations": [create, {"action": "place", "id": "$1"}], "dryRun": false});
    let sold = std::thread::scope(|scope| {
        let buyers: Vec<_> = [&one, &two]
            .into_iter()
            .cycle()
            .take(50)
            .map(|client| scope.spawn(|| client.execute("apply_batch", order.clone())))
            .collect();
        buyers.into_iter().filter_map(|buyer| buyer.join().unwrap().get("result").cloned()).count()
    });
    assert_eq!(
        (sold, two.count("order", ""), one.record("product", "PROD-015")["available"].take()),
        (10, 210, json!(0))
    );

    let listed = store.run(&["token", "list"]);
    store.run(&["token", "revoke", listed.split('\t').next().unwrap()]);
    assert_eq!([&one, &two].map(|client| client.get("/api/app").status), [401, 401]);
}

#[test]
fn a_replica_writes_a_field_as_the_type_that_another_has_given_it() {
    let definition = "{name: lab, objects: [{name: item, properties: [{name: code, type: integer}]}]}";
    let docent = Docent::start(Some(definition), &[]);
    let (_server, other) = docent.replica();
    docent.create("item", json!({"code": 1}));
    other.write("upsert_property", json!({"object": "item", "name": "code", "type": "text"}));
    let id = docent.create("item", json!({"code": "007"}));
    assert_eq!(other.record("item", &id)["code"], "007");
}

/// Saved, previewed and refused writes share transactions, on two servers.
#[test]
fn writes_that_are_saved_together_leave_no_gap_and_true_totals() {
    let definition = "{name: lab, objects: [{name: item, idFormat: 'I{000}', properties: [{name: note, type: text}, \
                      {name: code, type: text, unique: true}, {name: amount, type: integer}]}]}";
    let docent = Docent::start(Some(definition), &[]);
    let (_server, other) = docent.replica();
    docent.create("item", json!({"code": "taken", "amount": 0}));
    let write = |client: &Client, kind: usize| {
        let create = |data: Json| json!({"op": "create", "object": "item", "data": data});
        let mut operations = vec![create(json!({"note": "together", "amount": 2}))];
        operations.extend((kind == 0).then(|| create(json!({"code": "taken"}))));
        let reply = client.execute("apply_batch", json!({"operations": operations, "dryRun": kind == 1}));
        assert_eq!(reply["error"].is_null(), kind != 0, "{reply}");
    };
    std::thread::scope(|scope| {
        for (start, client) in [&*docent, &*docent, &*docent, &other].repeat(3).into_iter().enumerate() {
            scope.spawn(move || (start..start + 20).for_each(|turn| write(client, turn % 4)));
        }
    });
    let ids = |query: Json| column(&docent.call("list_records", query)["records"], "id");
    let expected: Json = (2..=121).map(|number| format!("I{number:03}")).collect();
    assert_eq!(ids(json!({"object": "item", "search": "together", "limit": 1000})), expected);
    let totals = docent.call("aggregate_records", json!({"object": "item", "metrics": ["count", "sum(amount)"]}));
    assert_eq!(totals["records"], json!([{"count": 121, "sum(amount)": 240}]));
    docent.store.run(&["audit", "verify"]);
}

#[test]
fn a_write_that_postgresql_refuses_fails_alone() {
    let Some(server) = needs("DOCENT_TEST_POSTGRES") else { return };
    let docent = Docent::on(Store::at(&server), "shop", &["--demo"]);
    let database = docent.store.database.as_ref().unwrap();
    database.rows("ALTER TABLE \"app.shop\".customer ADD CHECK (name NOT LIKE 'Bad%')");
    let create = |name: String, is_preview: bool| {
        let reply = docent
            .execute("create_record", json!({"object": "customer", "data": {"name": name}, "dryRun": is_preview}));
        assert_eq!(reply["error"]["code"] == "conflict", name.starts_with("Bad"), "{name}: {reply}");
    };
    std::thread::scope(|scope| {
        for (kind, is_preview) in [("Good", false), ("Bad", false), ("Good", true), ("Bad", true)].repeat(2) {
            scope.spawn(move || (0..10).for_each(|number| create(format!("{kind} {number}"), is_preview)));
        }
    });
    assert_eq!((docent.count("customer", "startswith(name, 'Good ')"), docent.count("customer", "")), (20, 60));
}

#[test]
fn servers_outlive_a_crash_of_postgresql() {
    let Some(_) = needs("DOCENT_TEST_POSTGRES") else { return };
    let cluster = Cluster::new();
    let docent = Docent::on(Store::at(&cluster.start(&[])), "shop", &["--demo"]);
    let (_server, other) = docent.replica();
    let clients = [(*docent).clone(), other];
    let preview = docent.call("update_record", json!({"object": "product", "id": "PROD-001", "data": {"price": 5}}));

    // Each writer repeats a write under its key until it is acknowledged.
    let write = |client: &Client, name: String| {
        let send = || {
            client.send(
                "POST",
                "/api/v1/data/shop/customer",
                &[("idempotency-key", &name)],
                &json!({"name": name}).to_string(),
            )
        };
        eventually(
            "a write",
            || matches!(send(), reply if { assert!(matches!(reply.status, 201 | 503), "{}", reply.body); reply.status == 201 }),
        );
    };
    std::thread::scope(|scope| {
        for (index, client) in clients.iter().enumerate() {
            scope.spawn(move || (0..150).for_each(|number| write(client, format!("Added {index} {number}"))));
        }
        eventually("the first writes", || docent.count("customer", "") > 60);
        cluster.crash();
        assert_eq!(
            (docent.get("/healthz").status, docent.get("/api/app").json()["error"]["code"].take()),
            (503, json!("unavailable"))
        );
        cluster.start(&[]);
    });
    assert_eq!(docent.count("customer", ""), 340);

    // Idle connections find out only when they are next used.
    cluster.crash();
    cluster.start(&[]);
    assert_eq!(clients[1].commit(&preview)["status"], "committed");
    assert_eq!(docent.record("product", "PROD-001")["price"], "5.00");
}

#[test]
fn a_postgresql_that_has_frozen_counts_as_down() {
    let Some(store) = Store::postgres() else { return };
    let url = store.database.as_ref().unwrap().url.clone();
    let behind = url.split(['@', '/']).nth(3).unwrap().to_owned();
    let (listener, ice) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(RwLock::new(())));
    let (front, frozen) = (listener.local_addr().unwrap().to_string(), Arc::clone(&ice));
    let url = url.replace(&behind, &front);
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let server = TcpStream::connect(&behind).unwrap();
            for (mut from, mut to) in [(client.try_clone().unwrap(), server.try_clone().unwrap()), (server, client)] {
                let (frozen, mut bytes) = (Arc::clone(&frozen), [0; 8192]);
                to.set_nodelay(true).unwrap();
                std::thread::spawn(move || {
                    while let Ok(count @ 1..) = from.read(&mut bytes) {
                        drop(frozen.read());
                        _ = to.write_all(&bytes[..count]);
                    }
                    to.shutdown(Shutdown::Both)
                });
            }
        }
    });
    let docent = Docent::on(store, "shop", &["--database-url", &format!("{url}?connect_timeout=2")]);
    assert_eq!(docent.get("/healthz").status, 200);
    let freeze = ice.write();
    assert_eq!(docent.get("/healthz").status, 503);
    drop(freeze);
    eventually("it is ready again", || docent.get("/healthz").status == 200);
}

#[test]
fn tls_is_used_and_checked_as_sslmode_asks() {
    let Some(plain) = Store::postgres() else { return };
    let cluster = Cluster::new();
    let file = |name: &str| cluster.folder.path().join(name).display().to_string();
    for name in ["server", "other"] {
        let (key, certificate) = (file(&format!("{name}.key")), file(&format!("{name}.crt")));
        let request = [
            "req",
            "-x509",
            "-newkey",
            "rsa:2048",
            "-nodes",
            "-subj",
            "/CN=localhost",
            "-keyout",
            &key,
            "-out",
            &certificate,
        ];
        let extensions = ["-addext", "subjectAltName=DNS:localhost", "-addext", "basicConstraints=critical,CA:FALSE"];
        assert!(Command::new("openssl").args(request).args(extensions).output().unwrap().status.success());
    }
    let url = cluster.start(&[
        "ssl=on",
        &format!("ssl_cert_file={}", file("server.crt")),
        &format!("ssl_key_file={}", file("server.key")),
    ]);
    let (by_name, own, foreign) = (url.replace("127.0.0.1", "localhost"), file("server.crt"), file("other.crt"));
    let cases = [
        (format!("{url}?sslmode=require"), ""),
        (format!("{by_name}?sslmode=verify-full&sslrootcert={own}"), ""),
        (format!("{url}?sslmode=verify-ca&sslrootcert={own}"), ""),
        (format!("{url}?sslmode=verify-full&sslrootcert={own}"), "not valid for name"),
        (format!("{by_name}?sslmode=verify-ca&sslrootcert={foreign}"), "invalid peer certificate"),
        (format!("{by_name}?sslmode=verify-full"), "invalid peer certificate"),
        (format!("{}?sslmode=require", plain.database.as_ref().unwrap().url), "does not support TLS"),
        ("postgres://u:hunter2@127.0.0.1:x/db".to_owned(), "cannot be used"),
    ];
    for (url, fault) in cases {
        let output = plain.try_run(&["call", "list_apps", "--database-url", &url]);
        assert_eq!(output.status.success(), fault.is_empty(), "{url}: {}", printed(&output));
        assert!(printed(&output).contains(fault) && !printed(&output).contains("hunter2"), "{}", printed(&output));
    }
    let store = Store::at(&url);
    let _server = store.serve(&[]);
    let encrypted = store
        .rows("SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name='docent'");
    assert_eq!(encrypted, [[json!(1)]]);
}

#[test]
fn a_database_from_a_newer_release_is_refused() {
    let Some(store) = Store::postgres() else { return };
    store.run(&["token", "create"]);
    store.rows("UPDATE docent_format SET version=99");
    assert_has(printed(&store.try_run(&["call", "list_apps"])), &["format 99, from a newer release"]);
}
