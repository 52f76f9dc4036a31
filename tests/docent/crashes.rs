//! Servers that are killed while they write, and a disk that fills up.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::RwLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use crate::support::*;

const WRITERS: usize = 4;

/// Sends the call to whichever server runs now, until one answers. Counts the tries that were cut off.
fn insist(server: &RwLock<Client>, cut: &AtomicUsize, tool: &str, arguments: Json) -> Json {
    let body = json!({"name": tool, "arguments": arguments}).to_string();
    loop {
        let client = server.read().unwrap().clone();
        match client.try_send("POST", "/api/agent/execute", &[], &body) {
            Ok(reply) => {
                break Some(reply.json()["result"].take()).filter(|result| !result.is_null()).expect(&reply.body);
            }
            Err(_) => _ = cut.fetch_add(1, Ordering::Relaxed),
        }
    }
}

/// `DOCENT_TEST_KILLS` sets the number of rounds.
#[test]
fn no_acknowledged_write_is_lost_or_doubled_by_kill_9() {
    let rounds = std::env::var("DOCENT_TEST_KILLS").map_or(12, |rounds| rounds.parse().unwrap());
    let mut docent = Docent::shop();
    let on_hand = |docent: &Docent| docent.record("stock", "STK-001")["on_hand"].as_u64().unwrap();
    let (first, server) = (on_hand(&docent), RwLock::new((*docent).clone()));
    let (is_over, done, cut) = (AtomicBool::new(false), AtomicUsize::new(0), AtomicUsize::new(0));
    let write = |writer: usize| {
        let mut saved = Vec::new();
        while !is_over.load(Ordering::Relaxed) {
            let key = format!("w{writer}-{}", saved.len());
            let lines: Vec<Json> =
                (1..=3).map(|n| json!({"product": format!("PROD-00{n}"), "quantity": 1, "price": n})).collect();
            let data = json!({"customer": "CUST-001", "note": key, "lines": lines});
            let order = json!({"app": "shop", "object": "order", "data": data, "dryRun": false, "idempotencyKey": key});
            saved.push((insist(&server, &cut, "create_record", order)["effects"][0]["id"].take(), key));
            let receive = json!({"app": "shop", "action": "receive", "id": "STK-001", "parameters": {"quantity": 1}});
            let preview = insist(&server, &cut, "run_action", receive);
            assert_eq!(
                insist(&server, &cut, "commit_change", json!({"change": preview["change"]}))["status"],
                "committed"
            );
            done.fetch_add(1, Ordering::Relaxed);
        }
        saved
    };
    let saved: Vec<(Json, String)> = std::thread::scope(|scope| {
        let writers: Vec<_> = (0..WRITERS).map(|writer| scope.spawn(move || write(writer))).collect();
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..rounds {
            let before = done.load(Ordering::Relaxed);
            eventually("writing", || {
                done.load(Ordering::Relaxed) > before || writers.iter().any(|writer| writer.is_finished())
            });
            std::thread::sleep(Duration::from_micros(random.u64(..30_000)));
            let mut server = server.write().unwrap();
            docent.restart();
            *server = (*docent).clone();
        }
        is_over.store(true, Ordering::Relaxed);
        writers.into_iter().flat_map(|writer| writer.join().unwrap()).collect()
    });

    let cut = cut.into_inner();
    assert!(cut >= rounds, "only {cut} calls were cut off");
    assert_eq!(docent.count("order", "startswith(note,'w') and contains(note,'-')") as usize, saved.len());
    assert_eq!(on_hand(&docent), first + saved.len() as u64);
    for (id, key) in &saved {
        let order = docent.record("order", text(id));
        assert_eq!((&order["note"], &order["total"], items(&order["lines"]).len()), (&json!(key), &json!("6.00"), 3));
    }
    let commits =
        docent.store.rows("SELECT count(*) FROM docent_audit WHERE outcome='committed' AND interface='agent-api'");
    assert_eq!(commits[0][0], 2 * saved.len());
    docent.store.run(&["audit", "verify"]);
    println!("{rounds} kills, {cut} calls cut off, {} writes acknowledged", 2 * saved.len());
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_gives_a_clear_error_and_loses_nothing() {
    let store = Store::sqlite();
    let script = r#"mount -t tmpfs -o size=16m tmpfs "$DOCENT_DATA" && head -c 8000000 /dev/zero > "$DOCENT_DATA/ballast" &&
        "$0" token create --writes auto && exec "$0" serve --demo --listen 127.0.0.1:0"#;
    let mut command = Command::new("unshare");
    store.point(command.args(["--map-root-user", "--mount", "sh", "-c", script, env!("CARGO_BIN_EXE_docent")]));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let Some((token, welcome)) = lines.next().zip(lines.next()) else {
        child.wait().unwrap();
        return skip("a small disk cannot be mounted here");
    };
    let server = Server { url: welcome.rsplit(' ').next().unwrap().to_owned(), child };
    let disk = std::path::PathBuf::from(format!("/proc/{}/root{}", server.child.id(), store.folder().display()));
    let client = Client::new(&server.url, &token).in_app("shop");
    let add = || client.post("/api/v1/data/shop/customer", &json!({"name": "Filler", "city": "x".repeat(50_000)}));

    let (saved, refusal) = (0..).map(|saved| (saved, add())).find(|(_, reply)| reply.status != 201).unwrap();
    assert!(saved > 0 && refusal.status == 503, "{saved} {}", refusal.body);
    assert_has(refusal.body, &["out of disk space"]);
    assert_eq!(client.count("customer", "name eq 'Filler'"), saved);
    std::fs::remove_file(disk.join("ballast")).unwrap();
    assert_eq!(add().status, 201);

    for file in ["docent.db", "docent.db-wal"] {
        std::fs::copy(disk.join(file), store.folder().join(file)).unwrap();
    }
    drop(server);
    store.run(&["audit", "verify"]);
    assert_eq!(Docent::on(store, "shop", &[]).count("customer", "name eq 'Filler'"), saved + 1);
}
