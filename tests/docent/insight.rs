//! Totals by group, profiles and suggested filters.

use std::collections::BTreeMap;

use crate::support::*;

const BOOKS: &str = "
name: lab
timeZone: America/Chicago
objects:
  - name: client
    idFormat: C{0}
    properties: [{name: name}, {name: town}]
  - name: invoice
    idFormat: I{0}
    relations: [{name: client, to: client}]
    properties:
      - {name: status, choices: [draft, posted, cancelled, paid]}
      - {name: freight, type: decimal}
      - {name: rate, type: float}
      - {name: at, type: datetime}
  - name: line
    relations: [{name: invoice, to: invoice, owner: true}]
    properties: [{name: price, type: decimal, scale: 4}, {name: quantity, type: integer}]
seed:
  client: [{name: Same, town: Ayr}, {name: Same, town: 'ayr '}, {name: Idle, town: N/A}]
  invoice:
    - {client: C1, status: posted, freight: 100, rate: 0.1, at: '2021-01-01T03:00:00Z', lines: [{price: 0.1234, quantity: 3}, {price: 9, quantity: 1}]}
    - {client: C2, status: draft, freight: 50, rate: 0.2, at: '2021-01-03T12:00:00Z', lines: [{price: 10, quantity: 1}]}
    - {client: C2, status: cancelled, freight: 70, at: '2021-04-01T12:00:00Z'}
";

fn totals(docent: &Client, object: &str, mut arguments: Json) -> Json {
    arguments["object"] = object.into();
    docent.call("aggregate_records", arguments)
}

/// The groups' values, without their names.
pub fn figures(docent: &Client, object: &str, arguments: Json) -> Json {
    let values = |group: &Json| group.as_object().unwrap().values().cloned().collect::<Json>();
    items(&totals(docent, object, arguments)["records"]).iter().map(values).collect()
}

#[test]
fn totals_are_exact_and_keyed_by_their_own_text() {
    let docent = Docent::start(Some(BOOKS), &[]);
    let metrics = [
        "count",
        "sum(rate)",
        "avg(freight)",
        "round(sum(freight) / count(*), 1) as mean",
        "count(rate)",
        "COUNT(DISTINCT client)",
    ];
    assert_eq!(
        totals(&docent, "invoice", json!({"metrics": metrics}))["records"],
        json!([{"count": 3, "sum(rate)": "0.3", "avg(freight)": "73.3333333333333333", "mean": "73.3", "count(rate)": 2, "COUNT(DISTINCT client)": 2}])
    );
    let lines = json!({"metrics": "sum(price*quantity),min(price*quantity),max(price*quantity),count(price gt 1)"});
    assert_eq!(figures(&docent, "line", lines), json!([["19.3702", "0.3702", "10", 2]]));
    let none = json!({"metrics": ["count", "sum(freight)", "avg(freight)", "max(at)"], "filter": "status eq 'paid'"});
    assert_eq!(figures(&docent, "invoice", none), json!([[0, "0.00", null, null]]));
    let path = "/api/v1/aggregates/lab/invoice?metrics=round(avg(freight),1)&groupBy=client&sort=client";
    assert_eq!(
        docent.get(path).json()["records"][1],
        json!({"client": "C2", "client.name": "Same", "round(avg(freight),1)": "60"})
    );
}

#[test]
fn periods_are_those_of_the_apps_time_zone() {
    let docent = Docent::start(Some(BOOKS), &[]);
    for (period, groups) in [
        ("day", json!([["2020-12-31", 1], ["2021-01-03", 1], ["2021-04-01", 1]])),
        ("week", json!([["2020-W53", 2], ["2021-W13", 1]])),
        ("month", json!([["2020-12", 1], ["2021-01", 1], ["2021-04", 1]])),
        ("quarter", json!([["2020-Q4", 1], ["2021-Q1", 1], ["2021-Q2", 1]])),
        ("year", json!([[2020, 1], [2021, 2]])),
    ] {
        assert_eq!(
            figures(&docent, "invoice", json!({"metrics": "count", "groupBy": format!("{period}(at)")})),
            groups
        );
    }
}

#[test]
fn nothing_counts_twice_across_a_relation() {
    let docent = Docent::start(Some(BOOKS), &[]);
    let upward =
        json!({"metrics": ["sum(invoice.freight)", "avg(invoice.freight)", "sum(quantity * invoice.freight)"]});
    assert_eq!(figures(&docent, "line", upward), json!([["150.00", "75", "450"]]));
    let downward = json!({"metrics": ["sum(freight)", "sum(lines.quantity)", "count(lines)", "avg(lines.quantity)"], "groupBy": "client.name"});
    assert_eq!(figures(&docent, "invoice", downward), json!([["Same", "220.00", 5, 3, "1.6666666666666667"]]));
    let twice = json!({"object": "invoice", "metrics": ["sum(lines.invoice.freight)"]});
    assert_has(docent.fail("invalid", "aggregate_records", twice), &["twice", "Aggregate line"]);
}

#[test]
fn a_total_says_when_it_mixes_states() {
    let docent = Docent::start(Some(BOOKS), &[]);
    let notes = |object, arguments| totals(&docent, object, arguments)["notes"].to_string();
    assert_has(notes("invoice", json!({"metrics": "sum(freight)"})), &["posted 100.00, cancelled 70.00, draft 50.00"]);
    assert_has(notes("line", json!({"metrics": "sum(quantity)"})), &["invoice.status: posted 4, draft 1"]);
    assert_has(notes("client", json!({"metrics": "sum(invoices.freight)"})), &["every status"]);
    for (key, value) in [("groupBy", "status"), ("filter", "status ne 'draft'"), ("filter", "client eq 'C1'")] {
        assert_eq!(notes("invoice", json!({"metrics": "sum(freight)", key: value})), "null");
    }
}

#[test]
fn every_fault_is_named_at_once() {
    let wrong = json!({"object": "invoice", "metrics": ["freight", "sum(status)", "median(freight)", "1", "sum(sum(freight))"], "groupBy": ["stauts", "count(rate)"]});
    let error = Docent::start(Some(BOOKS), &[]).fail("invalid", "aggregate_records", wrong);
    assert_eq!(items(&error["problems"]).len(), 7);
    assert_has(error, &["sum(freight)", "takes a number", "The totals are", "Did you mean status"]);
}

#[test]
fn a_huge_metric_is_refused_and_logged_in_good_time() {
    let docent = Docent::start(Some(BOOKS), &[]);
    let metric = format!("count(distinct dct_{} ", "x".repeat(40)).repeat(100_000);
    let started = std::time::Instant::now();
    let error = docent.fail("invalid", "aggregate_records", json!({"object": "invoice", "metrics": [metric]}));
    assert_has(error, &["at most 64 KiB"]);
    assert!(started.elapsed().as_secs() < 20);
}

#[test]
fn groups_agree_with_the_records_and_page_to_their_end() {
    let docent = Docent::shop();
    let cents = |value: &Json| text(value).replace('.', "").parse::<i64>().unwrap();
    for seed in 0..seeds(4) {
        let mut random = fastrand::Rng::with_seed(seed);
        let key = ["order.status", "product.category.name", "order.customer.country", "quantity", "order.note"]
            [random.usize(..5)];
        let filter = format!("price gt {}", random.u8(..30));
        let lines = json!({"object": "order_line", "filter": filter, "fields": [key, "amount"], "limit": 1000});
        let mut expected = BTreeMap::new();
        for line in items(&docent.call("list_records", lines)["records"]) {
            *expected.entry(line[key].to_string()).or_default() += cents(&line["amount"]);
        }
        let arguments =
            json!({"object": "order_line", "filter": filter, "metrics": "sum(amount)", "groupBy": key, "limit": 3});
        let (mut call, mut found) = (json!({"tool": "aggregate_records", "arguments": arguments}), Vec::new());
        while call["tool"] == "aggregate_records" {
            let mut page = docent.follow(&call);
            assert_eq!(page["total"], expected.len());
            found.extend(
                items(&page["records"]).iter().map(|group| (group[key].to_string(), cents(&group["sum(amount)"]))),
            );
            call = page["calls"][0].take();
        }
        assert!(found.is_sorted_by(|a, b| a.1 >= b.1));
        assert_eq!(BTreeMap::from_iter(found), expected);
    }
}

#[track_caller]
fn assert_counts_hold(docent: &Docent, leads: &Json) {
    for lead in items(leads) {
        let mut call = lead["call"].clone();
        call["arguments"]["count"] = true.into();
        assert_eq!(docent.follow(&call)["total"], lead["count"], "{lead}");
    }
}

#[test]
fn a_profile_finds_oddities_and_suggestions_have_true_counts() {
    let docent = Docent::start(Some(BOOKS), &[]);
    let profile = docent.call("profile_object_data", json!({"object": "invoice", "fields": ["status", "rate"]}));
    assert_eq!(profile["fields"][0]["unused"], json!(["paid"]));
    assert_eq!(
        ["empty", "distinct", "min", "max"].map(|key| profile["fields"][1][key].clone()),
        [json!(1), json!(2), json!(0.1), json!(0.2)]
    );
    let profile = docent.call("profile_object_data", json!({"object": "client"}));
    assert_eq!(profile["fields"][0]["commonest"], json!([{"value": "Same", "count": 2}]));
    assert_eq!(
        column(&profile["oddities"], "filter"),
        json!(["town in ('N/A')", "town in ('Ayr','ayr ')", "town in ('ayr ')"])
    );
    assert_counts_hold(&docent, &profile["oddities"]);

    let shop = Docent::shop();
    let filters = shop.call("suggest_filters", json!({"object": "order"}))["filters"].take();
    assert_has(&filters, &["status eq 'cancelled'", "shipped_at eq null", "total ge "]);
    assert_counts_hold(&shop, &filters);
}

#[test]
fn both_say_when_they_sampled() {
    let seed: Vec<Json> = (0..10_001).map(|n| json!({"size": if n == 5000 { -7 } else { n % 50 }})).collect();
    let objects = json!([{"name": "item", "properties": [{"name": "size", "type": "integer"}]}]);
    let docent =
        Docent::start(Some(&json!({"name": "lab", "objects": objects, "seed": {"item": seed}}).to_string()), &[]);
    let profile = docent.execute("profile_object_data", json!({"object": "item"}));
    assert_eq!((&profile["result"]["sampled"], &profile["result"]["fields"][0]["min"]), (&json!(10_000), &json!(-7)));
    assert_has(&profile["text"], &["a sample of 10000"]);
    assert_has(docent.text("suggest_filters", json!({"object": "item"})), &["a sample of 10000"]);
}

#[test]
fn a_question_about_figures_leads_to_its_call() {
    let docent = Docent::shop();
    let navigator = docent.as_agent("navigator");
    let found = navigator.call("browse_screens", json!({"query": "how many customers per country"}));
    let groups = navigator.follow(&found["uiNarrative"]["actions"][0]["call"]);
    assert_eq!(groups["records"][0], json!({"country": "United States", "count": 16}));
}

#[test]
fn running_totals_take_in_new_properties_and_never_stop_a_write() {
    let docent = Docent::start(Some(BOOKS), &[]);
    let add = |mut property: Json| {
        property["object"] = "invoice".into();
        docent.write("upsert_property", property)
    };
    add(json!({"name": "fee", "type": "decimal", "default": "1.25"}));
    add(json!({"name": "urgent", "type": "boolean", "default": true}));
    docent.update("invoice", "I2", json!({"urgent": false, "fee": null}));
    let by_urgency =
        json!({"metrics": "count,sum(fee),sum(freight)", "groupBy": "urgent", "filter": "status ne 'paid'"});
    assert_eq!(
        figures(&docent, "invoice", by_urgency),
        json!([[true, 2, "2.50", "170.00"], [false, 1, "0.00", "50.00"]])
    );

    add(json!({"name": "units", "type": "integer"}));
    let (sum, huge) =
        (json!({"object": "invoice", "metrics": "sum(units)"}), json!({"units": i64::MAX, "status": "paid"}));
    let ids = [(); 2].map(|()| docent.create("invoice", huge.clone()));
    assert_has(docent.fail("invalid", "aggregate_records", sum.clone()), &["out of range"]);
    docent.update("invoice", &ids[0], json!({"units": -7}));
    assert_eq!(figures(&docent, "invoice", sum), json!([[(i64::MAX - 7).to_string()]]));
}
