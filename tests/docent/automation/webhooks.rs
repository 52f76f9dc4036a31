use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc;
use std::time::Duration;

use aws_lc_rs::hmac;
use base64::prelude::{BASE64_STANDARD, Engine};

use super::*;

struct Post {
    headers: HashMap<String, String>,
    body: String,
}

struct Receiver {
    url: String,
    posts: mpsc::Receiver<Post>,
}

impl Receiver {
    /// It answers with these statuses in turn, and then with 204. A redirect leads back to itself.
    fn start(statuses: &'static [u16]) -> Self {
        let (listener, (sender, posts)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
        let url = format!("http://{}/hook", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for (stream, status) in listener.incoming().zip(statuses.iter().chain(std::iter::repeat(&204))) {
                let mut stream = BufReader::new(stream.unwrap());
                let head = stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
                let headers: HashMap<String, String> = head
                    .filter_map(|line| line.split_once(": ").map(|(name, value)| (name.into(), value.into())))
                    .collect();
                let mut body = String::new();
                stream.by_ref().take(headers["content-length"].parse().unwrap()).read_to_string(&mut body).unwrap();
                let reply = format!(
                    "HTTP/1.1 {status} X\r\nlocation: /moved\r\nconnection: close\r\ncontent-length: 0\r\n\r\n"
                );
                stream.get_mut().write_all(reply.as_bytes()).unwrap();
                _ = sender.send(Post { headers, body });
            }
        });
        Self { url, posts }
    }

    /// The next event's id and body. Its signature must hold.
    fn next(&self, secret: &str) -> (String, Json) {
        let Post { headers, body } = self.posts.recv_timeout(Duration::from_secs(60)).unwrap();
        let key = BASE64_STANDARD.decode(secret.strip_prefix("whsec_").unwrap()).unwrap();
        let signature = BASE64_STANDARD.decode(headers["webhook-signature"].strip_prefix("v1,").unwrap()).unwrap();
        let signed = format!("{}.{}.{body}", headers["webhook-id"], headers["webhook-timestamp"]);
        hmac::verify(&hmac::Key::new(hmac::HMAC_SHA256, &key), signed.as_bytes(), &signature).unwrap();
        (headers["webhook-id"].clone(), body.parse().unwrap())
    }
}

fn log(docent: &Docent) -> String {
    docent.store.run(&["webhook", "log", "desk", "hook"])
}

#[test]
fn a_delivery_is_signed_and_retried_across_a_restart() {
    let (mut docent, receiver) = (desk(), Receiver::start(&[500, 307]));
    let secret = docent.store.run(&["webhook", "add", "desk", "hook", &receiver.url, "--events", "notification"]);
    docent.call("notify", json!({"text": "Only previewed"}));
    ticket(&docent, "Not asked for");
    docent.write("notify", json!({"text": "Grüße"}));
    let first = receiver.next(&secret);
    assert_eq!([&first.1["type"], &first.1["app"], &first.1["data"]["text"]], ["notification", "desk", "Grüße"]);
    assert_eq!(receiver.next(&secret), first);
    eventually("the second refusal", || log(&docent).contains("Attempt 2 was answered with 307"));
    docent.restart();
    assert_eq!(receiver.next(&secret), first);
    eventually("the delivery", || log(&docent).contains("notification\tdone\tAttempt 3"));
    assert_eq!(log(&docent).lines().count(), 1);
    assert!(!json!(docent.store.rows("SELECT secret FROM docent_webhooks")).to_string().contains(&secret[6..]));
}

#[test]
fn changes_and_runs_are_told_once_with_two_replicas() {
    let (docent, receiver) = (desk(), Receiver::start(&[]));
    let (_server, other) = docent.replica();
    docent.write("upsert_job", json!({"name": "take", "object": "ticket", "on": ["create"], "action": "accept"}));
    let secret = docent.store.run(&["webhook", "add", "desk", "hook", &receiver.url]);
    ticket(&other, "A");
    let mut told = [(); 3].map(|()| receiver.next(&secret).1).map(|event| {
        format!(
            "{} {}",
            text(&event["type"]),
            event["data"]["effects"][0]["op"].as_str().unwrap_or_else(|| text(&event["data"]["status"]))
        )
    });
    told.sort();
    assert_eq!(told, ["change create", "change update", "run done"]);
    eventually("all three", || log(&docent).matches("\tdone\tAttempt 1 ").count() == 3);
    assert!(receiver.posts.try_recv().is_err());

    docent.store.run(&["webhook", "remove", "desk", "hook"]);
    ticket(&other, "B");
    assert_eq!(docent.store.rows("SELECT id FROM docent_runs WHERE routine<>'take'").len(), 0);
}

#[test]
fn only_the_command_line_sets_an_address_and_it_checks_it() {
    let (docent, receiver) = (desk(), Receiver::start(&[410]));
    assert!(!column(&docent.get("/api/agent/catalog").json()["tools"], "name").to_string().contains("webhook"));
    docent.fail("invalid", "update_app", json!({"definition": {"webhooks": [{"url": receiver.url}]}}));
    for url in [receiver.url.replace("http", "ftp"), receiver.url.replace("//", "//user:word@")] {
        assert_has(
            printed(&docent.store.try_run(&["webhook", "add", "desk", "hook", &url])),
            &["expected an HTTPS URL"],
        );
    }
    assert_has(docent.store.refusal(&["webhook", "add", "desk", "a b", &receiver.url]), &["cannot be a name"]);
    assert_has(
        docent.store.refusal(&["webhook", "add", "desk", "hook", &receiver.url, "--events", "all"]),
        &["Valid: notification"],
    );
    assert_has(docent.store.refusal(&["webhook", "log", "desk", "hook"]), &["not a known webhook"]);

    docent.store.run(&["webhook", "add", "desk", "hook", &receiver.url]);
    assert_eq!(
        docent.store.run(&["webhook", "list"]),
        format!("desk\thook\t{}\tnotification,run,change", receiver.url)
    );
    ticket(&docent, "A");
    eventually("giving up", || log(&docent).contains("failed\tAttempt 1 was answered with 410"));
}
