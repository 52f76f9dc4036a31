//! What a change of definition does to stored values.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::support::*;

/// An app with one object, `item`, whose text property `v` holds these values.
fn holding(values: &[Json]) -> Docent {
    let seed: Vec<Json> = values.iter().map(|value| json!({"v": value})).collect();
    let item = json!({"name": "item", "idFormat": "I{0}", "properties": [{"name": "v"}]});
    Docent::start(Some(&json!({"name": "lab", "objects": [item], "seed": {"item": seed}}).to_string()), &[])
}

fn reshape(mut keys: Json) -> Json {
    (keys["object"], keys["name"]) = ("item".into(), keys.get("name").cloned().unwrap_or("v".into()));
    keys
}

fn values(docent: &Docent, field: &str) -> Json {
    column(&docent.call("list_records", json!({"object": "item", "limit": 1000}))["records"], field)
}

#[test]
fn a_retype_stops_at_values_that_do_not_fit_until_the_call_says_what_to_do() {
    let docent =
        holding(&[json!("12"), json!("1.50"), json!("007"), json!("2.345"), json!("n/a"), Json::Null, json!("")]);
    let error = docent.fail("data_loss", "upsert_property", reshape(json!({"type": "decimal", "dryRun": false})));
    assert_has(
        text(&error["message"]),
        &[
            "2 records keep their value; these 3 do not fit",
            "I3 \"007\" (It would become 7.00)",
            "I5 \"n/a\"",
            "migrate",
        ],
    );
    docent.fail("data_loss", "upsert_property", reshape(json!({"type": "decimal", "migrate": {"convert": true}})));
    assert_eq!(values(&docent, "v")[2], "007");

    let preview = docent
        .call("upsert_property", reshape(json!({"type": "decimal", "migrate": {"convert": true, "clear": true}})));
    assert_eq!(
        (&preview["data"][0]["kept"], column(&preview["data"][0]["records"], "id")),
        (&json!(2), json!(["I3", "I4", "I5"]))
    );
    docent.create("item", json!({"v": "oops"}));
    let fresh = docent.fail("stale", "commit_change", json!({"change": preview["change"]}))["preview"].take();
    docent.create("item", json!({"v": "4"}));
    docent.commit(&fresh);
    assert_eq!(values(&docent, "v"), json!(["12.00", "1.50", "7.00", "2.35", null, null, null, null, "4.00"]));
    assert_eq!(docent.ids("item", "v gt 5"), json!(["I1", "I3"]));
}

#[test]
fn a_delete_spares_what_was_written_after_its_preview() {
    let deletes = [
        ("delete_property", reshape(json!({}))),
        ("upsert_property", reshape(json!({"formula": "id", "migrate": {"clear": true}}))),
        ("delete_object", json!({"name": "item"})),
        ("delete_app", json!({"app": "lab"})),
    ];
    for (tool, arguments) in deletes {
        let docent = holding(&[json!("old"), Json::Null]);
        let mut preview = docent.call(tool, arguments);
        for (id, value) in [("I1", "edited"), ("I2", "added")] {
            docent.update("item", id, json!({"v": value}));
            preview = docent.fail("stale", "commit_change", json!({"change": preview["change"]}))["preview"].take();
        }
        assert_eq!(values(&docent, "v"), json!(["edited", "added"]));
        docent.commit(&preview);
    }
}

#[test]
fn a_preview_names_the_values_that_are_filled_or_computed_afresh() {
    let docent = holding(&[json!("1.4"), json!("2"), Json::Null]);
    docent.write("upsert_property", reshape(json!({"type": "decimal"})));
    docent.write("upsert_property", reshape(json!({"name": "twice", "type": "decimal", "formula": "v * 2"})));
    let cases = [
        (json!({"name": "twice", "formula": "v * v"}), "twice: 1 record keeps its value; 1 altered: I1 2.80 → 1.96."),
        (
            json!({"type": "integer", "migrate": {"convert": true}}),
            "twice: 1 record keeps its value; 1 altered: I1 2.80 → 2.00.",
        ),
        (
            json!({"migrate": {"fill": 7}}),
            "v: 2 records keep their value; 1 record with no value gets one, such as I3 7.00.",
        ),
    ];
    for (keys, expected) in cases {
        assert_has(docent.text("upsert_property", reshape(keys)), &[expected]);
    }
    let error =
        docent.fail("data_loss", "upsert_property", reshape(json!({"required": true, "migrate": {"clear": true}})));
    assert!(text(&error["message"]).ends_with("fill (a value for them)."), "{error}");
}

#[test]
fn tightening_a_property_checks_its_values() {
    let docent = holding(&[json!("red"), json!("red"), json!("Blue"), Json::Null]);
    for keys in [
        json!({"required": true}),
        json!({"unique": true}),
        json!({"maxLength": 3}),
        json!({"choices": ["red", "blue"], "type": "choice"}),
        json!({"formula": "id"}),
    ] {
        docent.fail("data_loss", "upsert_property", reshape(keys));
    }
    docent.write("upsert_property", reshape(json!({"type": "choice", "choices": ["red", "blue", "grey"], "required": true, "migrate": {"convert": true, "fill": "grey"}})));
    assert_has(
        docent.fail("data_loss", "upsert_property", reshape(json!({"choices": ["blue", "grey"]}))),
        &["these 2 do not fit"],
    );
    docent.fail(
        "invalid",
        "upsert_property",
        reshape(json!({"choices": ["blue", "grey"], "migrate": {"map": {"red": "pink"}}})),
    );
    docent.write(
        "upsert_property",
        reshape(json!({"choices": ["crimson", "blue", "grey"], "migrate": {"map": {"red": "crimson"}}})),
    );
    assert_eq!(values(&docent, "v"), json!(["crimson", "crimson", "blue", "grey"]));
    let found =
        |word: &str| items(&docent.call("list_records", json!({"object": "item", "search": word}))["records"]).len();
    assert_eq!((found("crim"), found("red")), (2, 0));
    docent.write("upsert_property", reshape(json!({"type": "text"})));
    assert_eq!((found("crim"), found("grey")), (2, 1));
}

#[test]
fn a_new_property_gives_existing_records_their_value() {
    let docent = holding(&[json!("a"), json!("bb")]);
    docent.fail("data_loss", "upsert_property", reshape(json!({"name": "w", "required": true})));
    docent.fail("data_loss", "upsert_property", reshape(json!({"name": "w", "unique": true, "default": "same"})));
    let cases = [
        (json!({"name": "plain"}), json!([null, null])),
        (
            json!({"name": "motto", "default": "it's '); DROP -- \\"}),
            json!(["it's '); DROP -- \\", "it's '); DROP -- \\"]),
        ),
        (json!({"name": "fee", "type": "decimal", "default": -1.5, "required": true}), json!(["-1.50", "-1.50"])),
        (
            json!({"name": "since", "type": "datetime", "default": "2026-01-01"}),
            json!(["2026-01-01T00:00:00Z", "2026-01-01T00:00:00Z"]),
        ),
        (json!({"name": "filled", "required": true, "migrate": {"fill": "x"}}), json!(["x", "x"])),
        (json!({"name": "copied", "defaultFrom": "toupper(v)"}), json!(["A", "BB"])),
        (json!({"name": "size", "type": "integer", "formula": "length(v)"}), json!([1, 2])),
        (json!({"name": "twice", "type": "integer", "formula": "size * 2"}), json!([2, 4])),
        (json!({"name": "number", "numberFormat": "N{00}"}), json!(["N01", "N02"])),
    ];
    for (keys, expected) in cases {
        docent.write("upsert_property", reshape(keys.clone()));
        assert_eq!(values(&docent, text(&keys["name"])), expected);
    }
    docent.write("upsert_property", reshape(json!({"name": "size", "formula": "length(v) + 10"})));
    assert_eq!(values(&docent, "twice"), json!([22, 24]));
    let found = || items(&docent.call("list_records", json!({"object": "item", "search": "drop"}))["records"]).len();
    assert_eq!(found(), 2);
    docent.write("upsert_property", reshape(json!({"name": "motto", "unset": ["default"]})));
    assert_eq!((found(), values(&docent, "motto")[0].is_string()), (2, true));
    let rule = json!({"name": "item", "validations": [{"check": "size lt 12", "reason": "Too long."}]});
    assert_has(&docent.write("upsert_object", rule)["data"], &["broken by 1 record, such as I2"]);
}

#[test]
fn text_becomes_a_relation_and_then_a_list() {
    let docent = holding(&[json!("K1"), json!("Tools"), Json::Null]);
    docent.write("upsert_object", json!({"name": "kind", "idFormat": "K{0}", "properties": [{"name": "name"}]}));
    ["Parts", "Tools"].into_iter().for_each(|name| _ = docent.create("kind", json!({"name": name})));
    docent.fail("data_loss", "upsert_relation", reshape(json!({"to": "kind"})));
    docent.write("upsert_relation", reshape(json!({"to": "kind", "migrate": {"convert": true}})));
    assert_eq!(docent.ids("item", "v.name eq 'Tools'"), json!(["I2"]));
    docent.write("upsert_relation", reshape(json!({"many": true})));
    assert_eq!((values(&docent, "v"), docent.ids("item", "v eq 'K1'")), (json!([["K1"], ["K2"], []]), json!(["I1"])));
    docent.update("item", "I1", json!({"v": ["K1", "K2"]}));
    assert_has(docent.fail("data_loss", "upsert_relation", reshape(json!({"many": false}))), &["several records"]);
    docent.write("delete_relation", reshape(json!({})));
    docent.write("delete_object", json!({"name": "kind"}));
}

/// A value without what its type alone adds to it.
fn meaning(value: &Json) -> String {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let text = text.trim_end_matches("T00:00:00Z");
    let is_fraction = text.contains('.') && text.bytes().all(|byte| byte.is_ascii_digit() || b".-".contains(&byte));
    if is_fraction { text.trim_end_matches('0').trim_end_matches('.') } else { text }.to_owned()
}

#[test]
fn random_changes_never_lose_a_value_that_their_preview_did_not_name() {
    let (docent, mut random) = (holding(&[]), Rng::with_seed(21));
    let samples = [
        "1",
        "2",
        "007",
        "1.5",
        "2.25",
        "-3",
        "true",
        "a",
        "b",
        "B",
        "2026-01-02",
        "2026-01-02T10:00:00Z",
        "a@b.example",
        "9007199254740993",
    ];
    let types =
        ["text", "text", "integer", "decimal", "float", "boolean", "date", "datetime", "choice", "email", "json"];
    let (mut object, mut committed, mut altered, mut groups) = ("item".to_owned(), 0, 0, 0);
    (0..12).for_each(|_| _ = docent.create("item", json!({})));
    let all = |object: &str| -> BTreeMap<(String, String), String> {
        let records = docent.call("list_records", json!({"object": object}))["records"].take();
        let cells = items(&records)
            .iter()
            .flat_map(|record| record.as_object().unwrap().iter().map(move |cell| (record, cell)));
        cells
            .filter(|(_, (_, value))| !value.is_null())
            .map(|(record, (field, value))| ((field.clone(), text(&record["id"]).to_owned()), meaning(value)))
            .collect()
    };
    for _ in 0..220 {
        let (name, other) = (any(&mut random, &["v", "w", "x"]), any(&mut random, &["v", "w", "x", "y"]));
        for _ in 0..6 {
            let data = json!({name: any(&mut random, &samples)});
            docent.execute(
                "update_record",
                json!({"object": object, "id": format!("I{}", random.u8(1..=12)), "data": data, "dryRun": false}),
            );
        }
        let migrate = any(
            &mut random,
            &[
                json!({}),
                json!({}),
                json!({"convert": true}),
                json!({"clear": true}),
                json!({"fill": "1", "convert": true}),
                json!({"map": {"a": "2"}, "clear": true}),
            ],
        );
        let kind = any(&mut random, &types);
        let (tool, mut arguments) = match random.u8(..12) {
            0 => ("delete_property", json!({})),
            1 => ("upsert_property", json!({"renamedFrom": other})),
            2 => {
                ("upsert_object", json!({"name": any(&mut random, &["item", "Item", "thing"]), "renamedFrom": object}))
            }
            3 => (
                "upsert_property",
                json!({any(&mut random, &["required", "unique", "index"]): random.bool(), "migrate": migrate}),
            ),
            _ if kind == "choice" => (
                "upsert_property",
                json!({"type": kind, "choices": any(&mut random, &["a,b,1", "b,2,true"]), "migrate": migrate}),
            ),
            _ if kind == "decimal" => {
                ("upsert_property", json!({"type": kind, "scale": random.u8(..3), "migrate": migrate}))
            }
            _ => ("upsert_property", json!({"type": kind, "migrate": migrate})),
        };
        if tool != "upsert_object" {
            (arguments["object"], arguments["name"]) = (object.as_str().into(), name.into());
        }
        let before = all(&object);
        let preview = docent.execute(tool, arguments.clone())["result"].take();
        assert_eq!(all(&object), before, "the preview of {arguments} wrote");
        if preview.is_null() {
            continue;
        }
        docent.commit(&preview);
        committed += 1;
        if tool == "upsert_object" {
            object = text(&arguments["name"]).to_owned();
        }
        let after = all(&object);
        groups += assert_totals_in_step(&docent, &docent.call("get_app", json!({}))["definition"]["objects"][0]);
        let is_renamed = items(&preview["effects"]).iter().any(|effect| {
            effect["object"] == "property" && effect["before"]["name"] == other && effect["op"] == "update"
        });
        for ((field, id), value) in &before {
            let field = if is_renamed && field == other { name } else { field };
            let names_it = |impact: &Json| {
                impact["field"] == field && items(&impact["records"]).iter().any(|record| record["id"] == **id)
            };
            let is_named = items(&preview["data"]).iter().any(names_it);
            altered += usize::from(is_named);
            assert!(
                is_named || after.get(&(field.to_owned(), id.clone())) == Some(value),
                "{tool} {arguments} lost {id}.{field} = {value}: {preview:#}"
            );
        }
    }
    assert!(committed > 80 && altered > 80, "only {committed} changes altered {altered} values");
    assert!(groups > committed, "no totals were split into groups");
}
