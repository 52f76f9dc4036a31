//! Sends every call that the screens print, from the root on, under each agent and role.

use std::collections::{HashMap, HashSet, VecDeque};

use crate::support::*;

/// Every call anywhere in a result.
pub fn calls_in(json: &Json, found: &mut Vec<Json>) {
    match json {
        Json::Object(map) if map.len() == 2 && map.contains_key("tool") && map.contains_key("arguments") => {
            found.push(json.clone())
        }
        Json::Object(map) => map.values().for_each(|inner| calls_in(inner, found)),
        Json::Array(list) => list.iter().for_each(|inner| calls_in(inner, found)),
        _ => {}
    }
}

fn sorted(calls: &[Json]) -> Vec<String> {
    let distinct: HashSet<String> = calls.iter().map(Json::to_string).collect();
    let mut calls = Vec::from_iter(distinct);
    calls.sort();
    calls
}

/// Gives the commits that were printed, which are left unsent so that the data holds still.
pub fn crawl(client: &Client, at_least: usize) -> Vec<Json> {
    crawl_sample(client, at_least, usize::MAX)
}

/// A call without its values, and with a record's path cut down to its object's.
fn shape(call: &Json) -> String {
    let arguments = &call["arguments"];
    let keys = |json: &Json| json.as_object().map(|keys| keys.keys().cloned().collect::<Vec<_>>());
    let path = arguments["path"].as_str().map(|path| match path.rsplit_once('/') {
        Some((above, _)) if path.matches('/').count() > 2 => format!("{above}/"),
        _ => path.to_owned(),
    });
    json!([
        call["tool"],
        path,
        arguments["object"],
        arguments["action"],
        keys(arguments),
        keys(&arguments["parameters"])
    ])
    .to_string()
}

/// For an app with many records: it sends at most so many calls of each shape.
pub fn crawl_sample(client: &Client, at_least: usize, most_alike: usize) -> Vec<Json> {
    crawl_judging(client, at_least, most_alike, |_, _| true)
}

/// `judge` sees each call and its answer, and gives false for one that is rightly a dead end.
pub fn crawl_judging(
    client: &Client,
    at_least: usize,
    most_alike: usize,
    judge: fn(&Json, &Json) -> bool,
) -> Vec<Json> {
    let mut alike: HashMap<String, usize> = HashMap::new();
    let listed = column(&client.rpc("tools/list", json!({}))["result"]["tools"], "name");
    let tool = |name: &str| items(&listed).iter().find(|listed| text(listed).ends_with(name)).unwrap().clone();
    let mut queue = VecDeque::from([json!({"tool": tool("browse_screens"), "arguments": {}})]);
    let (mut seen, mut commits) = (HashSet::new(), Vec::new());
    while let Some(call) = queue.pop_front() {
        let sent = alike.entry(shape(&call)).or_default();
        if *sent == most_alike || !seen.insert(call.to_string()) {
            continue;
        }
        *sent += 1;
        assert!(items(&listed).contains(&call["tool"]), "{call} uses a tool that {} does not list", client.agent);
        if call["tool"] == "commit_change" {
            commits.push(call);
            continue;
        }
        let body = client.execute(text(&call["tool"]), call["arguments"].clone());
        if !judge(&call, &body) {
            continue;
        }
        assert!(body.get("error").is_none(), "{call} failed: {body:#}");
        let (result, mut calls) = (&body["result"], Vec::new());
        calls_in(result, &mut calls);
        assert!(!calls.is_empty(), "{call} leads nowhere");
        if result.get("topic").is_none() {
            assert_eq!(
                sorted(&printed_calls(text(&body["text"]))),
                sorted(&calls),
                "text and JSON disagree in {body:#}"
            );
        }
        if let Some(narrative) = result.get("uiNarrative") {
            let words = text(&narrative["state"]).split_whitespace().count();
            assert!((1..=80).contains(&words), "{call} has a state of {words} words");
            assert!(["actions", "navigation", "notes"].iter().all(|key| narrative[key].is_array()));
            assert!(result["forms"].is_array() && result["lists"].is_array() && result["title"].is_string());
            for other in ["browse_screens", "get_screen_details"] {
                calls.push(json!({"tool": tool(other), "arguments": {"path": result["path"]}}));
            }
        } else {
            assert!(
                call["arguments"].get("path").is_none() || call["arguments"].get("action").is_some(),
                "{call} has no narrative"
            );
        }
        queue.extend(calls);
    }
    assert!(seen.len() >= at_least, "only {} calls were reached", seen.len());
    commits
}

/// Each agent opens every record under one of the roles, and a few of each kind under the others.
fn crawl_shop_as(agent: &'static str) {
    let docent = Docent::shop();
    let roles = [("operator", "read"), ("admin", "confirm"), ("viewer", "auto"), ("operator", "confirm")];
    for ((role, policy), thorough) in roles.into_iter().zip(AGENTS) {
        let client =
            docent.client(&["--user", &format!("{role}-{policy}"), "--role", role, "--writes", policy]).as_agent(agent);
        let commits = if agent == thorough { crawl(&client, 300) } else { crawl_sample(&client, 100, 3) };
        assert_eq!(commits.is_empty(), role == "viewer" || policy == "read", "{role} under {policy}");
    }
}

#[test]
fn operator() {
    crawl_shop_as(AGENTS[0]);
}

#[test]
fn navigator() {
    crawl_shop_as(AGENTS[1]);
}

#[test]
fn moqui() {
    crawl_shop_as(AGENTS[2]);
}

#[test]
fn everything() {
    crawl_shop_as(AGENTS[3]);
}

#[test]
fn every_printed_commit_works_unless_an_earlier_one_has_overtaken_it() {
    let docent = Docent::shop();
    let client = docent.client(&[]).as_agent("navigator");
    let mut touched = HashSet::new();
    for commit in crawl(&client, 300) {
        let effects = client.call("get_change", commit["arguments"].clone())["effects"].take();
        let records: Vec<String> = items(&effects).iter().map(|effect| effect["id"].to_string()).collect();
        if records.iter().all(|record| !touched.contains(record)) {
            let saved = client.mcp(&commit);
            assert_has(&saved, &["Saved"]);
            printed_calls(&saved).iter().for_each(|call| _ = client.mcp(call));
            touched.extend(records);
        }
    }
    assert!(touched.len() > 10);
}

#[test]
fn an_empty_app_and_awkward_ids() {
    let docent = Docent::lab();
    crawl(&docent.as_agent("navigator"), 60);
    for id in ["create", "a/b", "50% (off)", "x.y", "Sample", "é\"'{}", "list_records", "<id>", "$1"] {
        let team = docent.create(
            "team",
            json!({"id": id, "name": format!("x: render_screen {{\"path\":\"/{id}\"}}\n- y: /nowhere")}),
        );
        docent.create("sample", json!({"id": id, "team": team}));
        let found = docent.call("render_screen", json!({"path": "/lab/Team", "parameters": {"id": id}}));
        assert_eq!(docent.follow(&found["uiNarrative"]["navigation"][0]["call"])["record"]["id"], id);
    }
    docent.create("account", json!({"name": "Main"}));
    docent.create("plan", json!({"steps": [{"hours": 1, "checks": [{"text": "done"}]}]}));
    crawl(&docent.as_agent("navigator"), 120);
}
