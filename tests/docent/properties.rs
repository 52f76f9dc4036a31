//! Seeded property tests. The oracles here share no code with Docent.

use std::cmp::Ordering;

use fastrand::Rng;

use crate::support::*;

const NAMES: [&str; 9] = ["Ada", "ada", "Adá Lovelace", "Zoë", "zoe's", "", "50%", "a_b", "Émile Borel"];
const DAYS: [&str; 3] = ["2026-01-01", "2026-03-08", "2026-12-31"];
const INSTANTS: [&str; 4] =
    ["2026-01-01T05:59:59Z", "2026-01-01T06:00:00Z", "2026-03-08T12:00:00Z", "2027-01-01T01:00:00Z"];
const NUMBERS: [&str; 8] = ["-2", "0", "1", "1.5", "2", "2.25", "3", "10"];

/// Ten teams and eighty samples, about a quarter of whose values are null.
fn fill(docent: &Docent, random: &mut Rng) -> (Vec<Json>, Vec<Json>) {
    let mut operations = Vec::new();
    let mut add = |random: &mut Rng, object: &str, mut data: Json| {
        data.as_object_mut().unwrap().retain(|_, _| random.u8(..4) > 0);
        operations.push(json!({"op": "create", "object": object, "data": data}));
    };
    for team in 1..=10 {
        let data = json!({"name": format!("{} {team}", any(random, &NAMES)), "rank": random.i32(0..3)});
        add(random, "team", data);
    }
    for _ in 0..80 {
        let data = json!({
            "team": format!("T{}", random.u8(1..9)), "name": any(random, &NAMES), "count": random.i32(-2..4),
            "price": any(random, &NUMBERS), "cost": any(random, &NUMBERS), "weight": any(random, &NUMBERS), "flag": random.bool(),
            "day": any(random, &DAYS), "at": any(random, &INSTANTS), "kind": any(random, &["a", "b", "c"]),
        });
        add(random, "sample", data);
    }
    docent.write("apply_batch", json!({"operations": operations}));
    let all = |object: &str| {
        items(&docent.call("list_records", json!({"object": object, "limit": 1000}))["records"]).to_vec()
    };
    let (mut teams, mut samples) = (all("team"), all("sample"));
    for sample in &mut samples {
        let team = teams.iter().find(|team| team["id"] == sample["team"]).cloned().unwrap_or_default();
        (sample["team.name"], sample["team.rank"]) = (team["name"].clone(), team["rank"].clone());
    }
    for team in &mut teams {
        team["samples"] = samples.iter().filter(|sample| sample["team"] == team["id"]).cloned().collect();
    }
    (teams, samples)
}

fn fold(text: &str) -> String {
    text.to_lowercase().replace('á', "a").replace(['ë', 'é'], "e")
}

/// Every test number is exact in binary.
fn number(value: &Json) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok())
}

/// A filter, and what it says of a record: true, false or unknown.
type Filter = (String, Box<dyn Fn(&Json) -> Option<bool>>);
type TextTest = fn(&str, &str) -> bool;
type Operand = (String, Box<dyn Fn(&Json) -> Json>);

fn field(name: &'static str) -> Operand {
    (name.to_owned(), Box::new(move |record| record[name].clone()))
}

fn literal(written: String, value: Json) -> Operand {
    (written, Box::new(move |_| value.clone()))
}

fn quoted(text: &str) -> Operand {
    literal(format!("'{}'", text.replace('\'', "''")), json!(text))
}

fn numeric(random: &mut Rng) -> Operand {
    let (left, a) = field(any(random, &["count", "price", "cost", "weight", "team.rank"]));
    if random.u8(..4) > 0 {
        return (left, a);
    }
    let ((right, b), is_sum) = (field(any(random, &["count", "price", "cost"])), random.bool());
    let value = move |record: &Json| {
        json!(number(&a(record)).zip(number(&b(record))).map(|(a, b)| if is_sum { a + b } else { a * b }))
    };
    (format!("{left} {} {right}", if is_sum { "+" } else { "*" }), Box::new(value))
}

fn comparison(random: &mut Rng) -> Filter {
    let is_numeric = random.bool();
    let (left, right) = match random.u8(..6) {
        0 | 1 if is_numeric => (numeric(random), numeric(random)),
        _ if is_numeric => {
            let digits = any(random, &["-2", "0", "1.5", "2", "2.00001", "2.25", "3"]);
            (numeric(random), literal(digits.to_owned(), json!(digits)))
        }
        0 => (field("kind"), quoted(any(random, &["a", "b", "c"]))),
        1 => (field("day"), quoted(any(random, &DAYS))),
        2 => (field("at"), quoted(any(random, &INSTANTS))),
        3 => (field("name"), field("team.name")),
        _ => (field("name"), quoted(any(random, &NAMES))),
    };
    let right = if random.u8(..8) == 0 { literal("null".to_owned(), Json::Null) } else { right };
    let ((left, a), (right, b)) = if random.u8(..5) == 0 { (right, left) } else { (left, right) };
    let (spellings, accepts) = any(
        random,
        &[
            (["eq", "="], "="),
            (["ne", "!="], "<>?"),
            (["lt", "<"], "<"),
            (["le", "<="], "<="),
            (["gt", ">"], ">"),
            (["GE", ">="], ">="),
        ],
    );
    let holds = move |record: &Json| {
        let order = match (a(record), b(record)) {
            (Json::Null, Json::Null) => Some(Ordering::Equal),
            (Json::Null, _) | (_, Json::Null) => None,
            (a, b) if is_numeric => number(&a).partial_cmp(&number(&b)),
            (a, b) => Some(a.as_str().cmp(&b.as_str())),
        };
        Some(accepts.contains(order.map_or('?', |order| ['<', '=', '>'][(order as i8 + 1) as usize])))
    };
    (format!("{left} {} {right}", any(random, &spellings)), Box::new(holds))
}

fn filter(random: &mut Rng, depth: u8) -> Filter {
    match random.u8(if depth == 0 { 3..10 } else { 0..6 }) {
        0 => {
            let (inner, holds) = filter(random, depth - 1);
            (format!("not ({inner})"), Box::new(move |record| holds(record).map(|value| !value)))
        }
        kind @ (1 | 2) => {
            let ((left, a), (right, b), decisive) = (filter(random, depth - 1), filter(random, depth - 1), kind == 1);
            let holds = move |record: &Json| match (a(record), b(record)) {
                (a, b) if a == Some(decisive) || b == Some(decisive) => Some(decisive),
                (a, b) => a.and(b),
            };
            (format!("({left} {} {right})", if decisive { "or" } else { "and" }), Box::new(holds))
        }
        3 => {
            let (name, part) = (any(random, &["name", "team.name"]), any(random, &["a", "DA", "ë", "%", "_", "e b"]));
            let tests: [(&str, TextTest); 3] = [
                ("contains", |a, b| a.contains(b)),
                ("startswith", |a, b| a.starts_with(b)),
                ("endswith", |a, b| a.ends_with(b)),
            ];
            let (function, test) = any(random, &tests);
            (
                format!("{function}({name},'{part}')"),
                Box::new(move |record| Some(test(&fold(record[name].as_str()?), &fold(part)))),
            )
        }
        6 => ("flag".to_owned(), Box::new(|record| record["flag"].as_bool())),
        7 => {
            let ((item, value), listed) =
                (numeric(random), [any(random, &NUMBERS), any(random, &["0", "2.25", "null"])]);
            let holds =
                move |record: &Json| Some(listed.iter().any(|listed| listed.parse().ok() == number(&value(record))));
            (format!("{item} in ({})", listed.join(", ")), Box::new(holds))
        }
        _ => comparison(random),
    }
}

#[test]
fn filters_agree_with_a_plain_evaluator() {
    let (docent, mut random) = (Docent::lab(), Rng::with_seed(11));
    let (teams, samples) = fill(&docent, &mut random);
    let ids = |records: &[Json], keep: &dyn Fn(&Json) -> bool| -> Json {
        records.iter().filter(|r| keep(r)).map(|r| r["id"].clone()).collect()
    };
    let mut partial = 0;
    for _ in 0..700 {
        let (written, holds) = filter(&mut random, 3);
        let is_true = |sample: &Json| holds(sample) == Some(true);
        let expected = ids(&samples, &is_true);
        assert_eq!(docent.ids("sample", &written), expected, "{written}");
        partial += usize::from((1..samples.len()).contains(&items(&expected).len()));

        let (quantifier, expected) = match random.bool() {
            true => ("any", ids(&teams, &|team| items(&team["samples"]).iter().any(is_true))),
            false => ("all", ids(&teams, &|team| items(&team["samples"]).iter().all(is_true))),
        };
        assert_eq!(
            docent.ids("team", &format!("{quantifier}(samples, {written})")),
            expected,
            "{quantifier}: {written}"
        );
    }
    assert!(partial > 500, "only {partial} filters told records apart");
}

#[test]
fn paging_gives_each_row_once_and_in_order() {
    let (docent, mut random) = (Docent::lab(), Rng::with_seed(12));
    let (_, samples) = fill(&docent, &mut random);
    for _ in 0..120 {
        let names = ["name", "count", "price", "weight", "flag", "day", "at", "kind", "team", "team.name", "id"];
        let keys: Vec<(&str, bool)> = (0..random.u8(..4)).map(|_| (any(&mut random, &names), random.bool())).collect();
        let sort: Vec<String> =
            keys.iter().map(|(name, descending)| format!("{}{name}", if *descending { "-" } else { "" })).collect();
        let (written, holds) =
            if random.bool() { filter(&mut random, 1) } else { (String::new(), Box::new(|_: &Json| Some(true)) as _) };

        let mut expected: Vec<&Json> = samples.iter().filter(|sample| holds(sample) == Some(true)).collect();
        if keys.last().is_some_and(|(_, descending)| *descending) {
            expected.reverse();
        }
        for &(name, descending) in keys.iter().rev() {
            let key = |record: &Json| match &record[name] {
                Json::Null => None,
                value if matches!(name, "count" | "price" | "weight") => Some((number(value), String::new())),
                value => Some((None, value.as_str().map_or_else(|| value.to_string(), str::to_ascii_lowercase))),
            };
            expected.sort_by(|a, b| {
                if descending { key(b).partial_cmp(&key(a)) } else { key(a).partial_cmp(&key(b)) }.unwrap()
            });
        }

        let mut arguments =
            json!({"object": "sample", "filter": written, "sort": sort, "fields": ["id"], "count": true});
        let mut found = Vec::new();
        loop {
            arguments["limit"] = random.u8(1..15).into();
            let page = docent.call("list_records", arguments.clone());
            assert_eq!(page["total"], expected.len());
            found.extend_from_slice(items(&column(&page["records"], "id")));
            match &page["next"] {
                Json::Null => break,
                next => arguments["cursor"] = next.clone(),
            }
        }
        assert_eq!(
            found,
            expected.iter().map(|record| record["id"].clone()).collect::<Vec<_>>(),
            "{sort:?} where {written}"
        );
    }
}

#[test]
fn search_finds_the_records_in_which_every_word_begins_a_word() {
    let (docent, mut random) = (Docent::lab(), Rng::with_seed(13));
    let (_, mut samples) = fill(&docent, &mut random);
    for _ in 0..150 {
        let index = random.usize(..samples.len());
        if random.u8(..8) == 0 {
            docent.write("delete_record", json!({"object": "sample", "id": samples.remove(index)["id"]}));
        } else {
            samples[index]["name"] = any(&mut random, &NAMES).into();
            docent.update("sample", text(&samples[index]["id"]), json!({"name": samples[index]["name"]}));
        }
        let wanted: Vec<&str> = (0..random.u8(1..3))
            .map(|_| any(&mut random, &["ad", "ADA", "love", "velace", "zoë", "b", "emi", "s01", "50"]))
            .collect();
        let matches = |sample: &&Json| {
            let held = fold(&["id", "name", "kind"].map(|name| sample[name].as_str().unwrap_or_default()).join(" "));
            wanted.iter().all(|word| held.split(|c: char| !c.is_alphanumeric()).any(|own| own.starts_with(&fold(word))))
        };
        let found = docent.call("list_records", json!({"object": "sample", "search": wanted.join(" "), "limit": 1000}));
        assert_eq!(
            column(&found["records"], "id"),
            samples.iter().filter(matches).map(|s| s["id"].clone()).collect::<Json>(),
            "{wanted:?}"
        );
    }
}

pub fn shop_write(docent: &Docent, random: &mut Rng) -> (&'static str, Json) {
    let product = |random: &mut Rng| format!("PROD-{:03}", any(random, &[1, 2, 3, 15, 34, 46]));
    let line = |random: &mut Rng| json!({"product": product(random), "quantity": random.u8(1..5)});
    let open = docent.ids("order", "status in ('draft','placed','approved') and id gt 'ORD-00190'");
    let order = items(&open).get(random.usize(..=items(&open).len())).cloned().unwrap_or(json!("ORD-00001"));
    match random.u8(..10) {
        0 | 1 => (
            "create_record",
            json!({"object": "order", "data": {"customer": "CUST-002", "lines": [line(random), line(random)]}}),
        ),
        2 => (
            "update_record",
            json!({"object": "product", "id": product(random), "data": {"price": random.u16(1..999)}}),
        ),
        3 => {
            let first = docent.record("order", text(&order))["lines"][0]["id"].take();
            let edit = if random.bool() {
                json!({"id": first, "_delete": true})
            } else {
                json!({"id": first, "product": product(random)})
            };
            ("update_record", json!({"object": "order", "id": order, "data": {"lines": [edit, line(random)]}}))
        }
        4 => ("delete_record", json!({"object": "order", "id": order})),
        5 => (
            "run_action",
            json!({"action": "receive", "id": format!("STK-{:03}", random.u8(1..40)), "parameters": {"quantity": 3}}),
        ),
        _ => (
            "run_action",
            json!({"action": any(random, &["place", "place", "approve", "approve", "ship", "ship", "cancel"]), "id": order}),
        ),
    }
}

#[test]
fn a_previews_effects_are_its_commits_and_are_what_happens() {
    let (docent, mut random) = (Docent::shop(), Rng::with_seed(14));
    let stored = |effect: &Json| {
        docent.execute("get_record", json!({"object": effect["object"], "id": effect["id"]}))["result"]["record"].take()
    };
    let assert_state = |effects: &Json, side: &str| {
        for effect in items(effects) {
            let record = stored(effect);
            assert_eq!(record.is_null(), effect[side].is_null(), "{side} of {effect}");
            effect[side]
                .as_object()
                .into_iter()
                .flatten()
                .for_each(|(name, value)| assert_eq!(record[name], *value, "{side} of {effect}"));
        }
    };
    let without_clocks = |mut effects: Json| {
        for after in effects.as_array_mut().unwrap().iter_mut().filter_map(|effect| effect["after"].as_object_mut()) {
            after.retain(|name, _| !name.ends_with("_at"));
        }
        effects
    };
    let mut committed = 0;
    for _ in 0..250 {
        let (tool, arguments) = shop_write(&docent, &mut random);
        let preview = docent.execute(tool, arguments)["result"].take();
        if !preview.is_null() {
            assert_state(&preview["effects"], "before");
            let receipt = docent.commit(&preview);
            assert_state(&receipt["effects"], "after");
            assert_eq!(without_clocks(receipt["effects"].clone()), without_clocks(preview["effects"].clone()));
            committed += 1;
        }
    }
    assert!(committed > 120, "only {committed} writes were valid");

    let all = |object: &str| docent.call("list_records", json!({"object": object, "limit": 1000}))["records"].take();
    let sums = [
        ("order", "total", "order_line", "amount"),
        ("stock", "reserved", "reservation", "quantity"),
        ("product", "available", "stock", "available"),
    ];
    for (parent, total, child, part) in sums {
        let children = all(child);
        for record in items(&all(parent)) {
            let parts = items(&children)
                .iter()
                .filter(|child| child[parent] == record["id"])
                .map(|child| number(&child[part]).unwrap());
            assert!((parts.sum::<f64>() - number(&record[total]).unwrap()).abs() < 0.001, "{total} of {record}");
        }
    }
}

#[test]
fn no_mangled_input_makes_docent_fail() {
    let (docent, mut random) = (Docent::shop(), Rng::with_seed(15));
    let pieces = [
        "total",
        "status",
        "lines",
        "customer.name",
        "created_at",
        "any",
        "all",
        "not",
        "and",
        "or",
        "eq",
        "gt",
        "in",
        "is",
        "like",
        "between",
        "null",
        "true",
        "(",
        ")",
        "(",
        ")",
        ",",
        "'",
        "'placed'",
        "1",
        "9e99",
        "-",
        "*",
        " / ",
        "/",
        ".",
        ":",
        "$user",
        "now()",
        "é",
        "\0",
        "%",
        "round(",
        "if(",
        "coalesce(",
        "concat(",
        "add_days(",
        "2026-13-01",
        "9999-12-31",
        "79228162514264337593543950335",
        "shop",
        "Order",
        "create",
    ];
    let mut valid = 0;
    for _ in 0..1500 {
        let parts: Vec<&str> = (0..random.u8(1..8)).map(|_| any(&mut random, &pieces)).collect();
        let (spaced, joined) = (parts.join(" "), parts.concat());
        let calls = [
            ("list_records", json!({"object": "order", "filter": format!("total gt {spaced}")})),
            (
                "list_records",
                json!({"object": "order", "filter": joined, "search": spaced, "sort": parts, "cursor": joined}),
            ),
            ("render_screen", json!({"path": format!("/shop/{}", parts.join("/"))})),
            ("browse_screens", json!({"query": spaced})),
            (
                "create_record",
                json!({"object": "product", "data": {"name": spaced, "price": joined, "category": joined}}),
            ),
        ];
        let (tool, arguments) = calls.into_iter().nth(random.usize(..5)).unwrap();
        valid += usize::from(docent.execute(tool, arguments).get("result").is_some());
    }
    assert!(valid > 100);
}
