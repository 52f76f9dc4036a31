//! Jobs, workflows, watchers, suggestions, notifications and webhooks, on a small help desk.

mod definitions;
mod jobs;
mod notifications;
mod suggestions;
mod watchers;
mod webhooks;
mod workflows;

use crate::support::*;

fn store() -> Store {
    let store = Store::new();
    store.install(include_str!("desk.yaml"));
    store
}

fn desk() -> Docent {
    Docent::on(store(), "desk", &[])
}

fn member(docent: &Docent, user: &str, role: &str) -> Client {
    docent.client(&["--user", user, "--role", role, "--app", "desk"])
}

fn ticket(client: &Client, name: &str) -> String {
    client.create("ticket", json!({"name": name}))
}

/// A job's whole log, the oldest run first.
fn runs(client: &Client, job: &str) -> Vec<Json> {
    let (mut runs, mut cursor) = (Vec::<Json>::new(), Json::Null);
    loop {
        let page = client.call("get_job_logs", json!({"job": job, "cursor": cursor}));
        // A run that starts between two pages pushes one onto the next.
        let unseen: Vec<Json> = items(&page["records"])
            .iter()
            .filter(|run| runs.iter().all(|seen| seen["id"] != run["id"]))
            .cloned()
            .collect();
        runs.extend(unseen);
        cursor = page["next"].clone();
        if cursor.is_null() {
            return runs.into_iter().rev().collect();
        }
    }
}

/// Waits until the job's runs have just these statuses, and gives them.
#[track_caller]
fn reach(client: &Client, job: &str, statuses: &[&str]) -> Vec<Json> {
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(60);
    loop {
        let runs = runs(client, job);
        if runs.iter().map(|run| text(&run["status"])).eq(statuses.iter().copied()) {
            return runs;
        }
        assert!(std::time::Instant::now() < deadline, "{job} never reached {statuses:?}: {:#}", json!(runs));
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
}

fn inbox(client: &Client) -> Json {
    column(&client.call("list_notifications", json!({}))["notifications"], "text")
}

/// The one change that waits for a person.
#[track_caller]
fn waiting(client: &Client) -> String {
    let list = || client.call("list_changes", json!({"status": ["awaiting_approval"]}))["changes"].take();
    eventually("a change that waits", || items(&list()).len() == 1);
    text(&list()[0]["change"]).to_owned()
}
