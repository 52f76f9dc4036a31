//! Two stores that differ only in what a rep may not see give that rep the same answer to every read.
//!
//! The tools come from the catalog, so a new one is covered without a word here. Generated ids are the exception:
//! those of changes and tokens, and the positions in a cursor, are masked. So are times.

use std::collections::{HashSet, VecDeque};

use fastrand::Rng;

use crate::support::*;

const WORDS: [&str; 6] = ["alder", "birch", "cedar", "maple", "rowan", "willow"];

fn phrase(random: &mut Rng) -> String {
    format!("{} {}", any(random, &WORDS), any(random, &WORDS))
}

/// What is in sight follows from `open` alone. What is hidden, and when it is written, follows from `hidden`.
fn fill(open: u64, hidden: u64) -> (Docent, Client) {
    let (docent, mut open, mut hidden) = (Docent::office(), Rng::with_seed(open), Rng::with_seed(hidden));
    if hidden.get_seed() % 2 == 0 {
        docent
            .write("upsert_object", json!({"name": "secret_deal_note", "relations": [{"name": "deal", "to": "deal"}]}));
        docent.write(
            "upsert_property",
            json!({"object": "deal", "name": "secret_double", "type": "integer", "formula": "secret_margin * 2"}),
        );
    }
    docent.create("team", json!({"name": "North"}));
    for login in ["ann", "bob", "cy"] {
        let (salary, review, level) =
            (hidden.u32(..100), phrase(&mut hidden), any(&mut hidden, &["secretlow", "secrethigh"]));
        let name = phrase(&mut open);
        docent.create("person", json!({"name": name, "login": login, "team": "T1", "pay": salary, "secret_review": review, "secret_level": level}));
    }
    let client = |id: &str, keeper: &str, random: &mut Rng| {
        docent.create("client", json!({"id": id, "keeper": keeper, "name": phrase(random)}))
    };
    client("CX", "P2", &mut hidden);
    (1..=3).for_each(|number| _ = client(&format!("C{number}"), "P1", &mut open));
    let deal = |id: &str, rep: &str, random: &mut Rng, margin: u32| {
        let lines: Vec<Json> = (0..random.u8(..3))
            .map(|n| json!({"id": format!("L{n}{id}"), "what": phrase(random), "amount": random.u32(1..90)}))
            .collect();
        let [client, helper] = [(); 2].map(|()| any(random, &["C1", "C2", "C3", "CX"]));
        let data = json!({"id": id, "name": phrase(random), "rep": rep, "client": client, "helpers": [helper], "lines": lines, "secret_margin": margin});
        docent.create("deal", data)
    };
    for number in 1..=24 {
        let id = deal(&format!("D{number}"), "ann", &mut open, any(&mut hidden, &[0, 13, 50]));
        if open.u8(..4) == 0 {
            docent.update("deal", &id, json!({"name": phrase(&mut open), "secret_margin": hidden.u32(20..30)}));
        }
        match hidden.u8(..6) {
            0 => _ = docent.update("deal", &id, json!({"secret_margin": hidden.u32(91..100)})),
            1 => _ = docent.create("secret_vault", json!({"name": phrase(&mut hidden), "person": "P1"})),
            2 => _ = client(&format!("C{}", 100 + number), "P3", &mut hidden),
            3 => _ = docent.write("delete_record", json!({"object": "deal", "id": deal("D99", "bob", &mut hidden, 1)})),
            _ => _ = deal(&format!("D{}", 100 + number), "bob", &mut hidden, 1),
        }
    }
    let ann = rep(&docent);
    (docent, ann)
}

fn rep(docent: &Docent) -> Client {
    docent.client(&["--user", "ann", "--role", "rep", "--app", "office", "--rate", "0"])
}

fn argument(random: &mut Rng, name: &str, schema: &Json) -> Json {
    let fields = [
        "name",
        "total",
        "client.name",
        "deal.client.name",
        "keeper.name",
        "secret_salary",
        "secret_worth",
        "team.size",
        "pay",
        "id",
    ];
    let word = any(random, &WORDS);
    match (name, schema["type"].as_str().unwrap()) {
        ("app", _) => json!("office"),
        ("object", _) => json!(any(
            random,
            &[
                "deal",
                "deal",
                "deal",
                "client",
                "person",
                "team",
                "deal_line",
                "secret_vault",
                "secret_deal_note",
                "dael"
            ]
        )),
        ("id", _) => json!(any(
            random,
            &["D1", "D7", "D103", "D99", "C1", "CX", "P1", "P2", "T1", "V1", word, &phrase(&mut random.clone())]
        )),
        ("path", _) => {
            let last = any(
                random,
                &[
                    "",
                    "Deal",
                    "Deal/D2",
                    "Deal/D105",
                    "Client/CX",
                    "Person/P1",
                    "Pipeline",
                    "Overview",
                    "SecretRich",
                    "SecretBack",
                    "Secret",
                    "_access",
                ],
            );
            json!(format!("/office/{last}"))
        }
        ("filter", _) => {
            let filters = [
                "any(deals)",
                "any(deals, total gt 50)",
                "not any(clients)",
                "all(deals, rep eq 'ann')",
                "helpers eq null",
                "client eq 'CX'",
                "client.name ne null",
                "any(helpers, contains(name,'WORD'))",
                "contains(client.name,'WORD')",
                "name eq 'WORD WORD'",
                "any(client.deals, rep ne 'ann')",
                "deal.rep eq 'bob'",
                "any(helped)",
                "secret_margin gt 1",
                "vault ne null",
                "id eq 'D104'",
            ];
            json!(any(random, &filters).replace("WORD", word))
        }
        ("search" | "query", _) => json!(any(
            random,
            &[word, &word[..2], "secrethigh", "secret vault", "find salary", &format!("win {word}"), "D106"]
        )),
        ("sort", _) => json!([format!("{}{}", any(random, &["", "-"]), any(random, &fields))]),
        ("metrics", _) => {
            let metrics =
                ["count", "count(deals)", "sum(deals.total)", "sum(deal.total)", "max(client.name)", "avg(total)"];
            json!([any(random, &metrics), any(random, &["count", "count", "sum(secret_margin)", "count(helpers)"])])
        }
        ("user", _) => json!(any(random, &["ann", "owner", "bob"])),
        ("parameters", _) => json!({"search": word}),
        (_, "array") => json!([any(random, &fields)]),
        (_, "integer") => json!(random.u8(1..6)),
        (_, "boolean") => json!(true),
        (_, "object") => json!({}),
        _ => json!(word),
    }
}

/// Cuts each run of characters that a marker starts.
fn masked(answer: &Json) -> String {
    let mut text = answer.to_string();
    for marker in [
        "chg_",
        "tok_",
        "\"next\":\"",
        "\"cursor\":\"",
        "\\\"cursor\\\":\\\"",
        &jiff::Timestamp::now().to_string()[..5],
    ] {
        let mut parts = text.split(marker);
        let first = parts.next().unwrap().to_owned();
        text = parts.fold(first, |text, part| {
            text + marker + part.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "-_.:".contains(c))
        });
    }
    text
}

/// Sends each pair of calls, and then every read that their answers print. Gives the tools whose answers differed.
fn differences(clients: [&Client; 2], reads: &[Json], first: Vec<Json>, most: usize) -> Vec<String> {
    let mut queue: VecDeque<[Json; 2]> = first.into_iter().map(|call| [call.clone(), call]).collect();
    let (mut seen, mut found) = (HashSet::new(), Vec::new());
    while let Some(calls) = queue.pop_front().filter(|_| seen.len() < most) {
        let is_read = |name: &Json| reads.iter().any(|tool| tool["name"] == *name);
        if !is_read(&calls[0]["tool"])
            || calls[0]["arguments"].get("action").is_some_and(|action| !is_read(action) || action == "list_calls")
            || !seen.insert(calls[0].to_string())
        {
            continue;
        }
        let answers =
            [0, 1].map(|side| clients[side].execute(text(&calls[side]["tool"]), calls[side]["arguments"].clone()));
        if masked(&answers[0]) != masked(&answers[1]) {
            found.push(format!("{}\n{}\n{}", calls[0], masked(&answers[0]), masked(&answers[1])));
            continue;
        }
        let [mut one, mut other] = [Vec::new(), Vec::new()];
        crate::crawl::calls_in(&answers[0], &mut one);
        crate::crawl::calls_in(&answers[1], &mut other);
        queue.extend(one.into_iter().zip(other).map(<[Json; 2]>::from));
    }
    found
}

#[test]
fn what_is_hidden_makes_no_difference_to_any_read() {
    for seed in 1..=seeds(2) {
        let ((one, ann), (other, ann_too), random) =
            (fill(seed, 2 * seed), fill(seed, 2 * seed + 1), &mut Rng::with_seed(seed));
        let tools = one.get("/api/agent/catalog").json()["tools"].take();
        let reads: Vec<Json> = items(&tools).iter().filter(|tool| tool["readOnly"] == true).cloned().collect();
        let call = |tool: &Json, random: &mut Rng| {
            let mut arguments = json!({});
            for (name, schema) in tool["inputSchema"]["properties"].as_object().unwrap() {
                let is_usual = items(&tool["inputSchema"]["required"]).contains(&json!(name)) || name == "app";
                if is_usual || !matches!(name.as_str(), "cursor" | "action") && random.u8(..3) == 0 {
                    arguments[name] = argument(random, name, schema);
                }
            }
            json!({"tool": tool["name"], "arguments": arguments})
        };
        // The log of a token's own calls is written a moment late, so it holds still only for a token that has made none.
        let (logs, others): (Vec<&Json>, Vec<&Json>) = reads.iter().partition(|tool| tool["name"] == "list_calls");
        let mut found =
            differences([&rep(&one), &rep(&other)], &reads, vec![json!({"tool": logs[0]["name"], "arguments": {}})], 1);
        let weight = |tool: &Json| 6 * tool["inputSchema"]["properties"].as_object().unwrap().len().pow(2) + 1;
        let calls: Vec<Json> =
            others.iter().flat_map(|tool| vec![*tool; weight(tool)]).map(|tool| call(tool, random)).collect();
        found.extend(differences([&ann, &ann_too], &reads, calls.clone(), 1500));
        assert!(found.is_empty(), "seed {seed}: {} differ, such as:\n{}", found.len(), found[0]);
        assert_eq!(ann.get("/openapi.json").body, ann_too.get("/openapi.json").body);
        assert!(differences([&one, &other], &reads, calls, 300).len() > 50, "the stores hardly differ");
    }
}
