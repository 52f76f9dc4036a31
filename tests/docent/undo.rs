//! Taking changes back.

use fastrand::Rng;

use crate::support::*;

#[track_caller]
fn refusal(client: &Client, code: &str, change: &Json) -> Json {
    client.fail(code, "undo_change", json!({"change": change["change"], "dryRun": false}))
}

/// The definition, the members, and every record in its order, as the owner reads them.
fn state(docent: &Docent) -> Json {
    let Some(definition) =
        docent.execute("get_app", json!({})).get("result").map(|result| result["definition"].clone())
    else {
        return Json::Null;
    };
    let records =
        |object: &Json| docent.call("list_records", json!({"object": object["name"], "limit": 1000}))["records"].take();
    items(&definition["objects"]).iter().for_each(|object| _ = assert_totals_in_step(docent, object));
    let records: Vec<Json> = items(&definition["objects"]).iter().map(records).collect();
    json!([definition, records, docent.call("list_memberships", json!({}))["memberships"]])
}

#[test]
fn an_undo_is_previewed_and_can_itself_be_undone() {
    let docent = Docent::shop();
    let change = docent.update("product", "PROD-001", json!({"price": "35.99"}));
    let status = || docent.call("get_change", json!({"change": change["change"]}))["status"].take();
    let preview = docent.call("undo_change", json!({"change": change["change"]}));
    assert_eq!((&preview["summary"], status()), (&json!("PROD-001: price 35.99 → 29.99"), json!("committed")));
    let twin = docent.call("undo_change", json!({"change": change["change"]}));
    assert_eq!((docent.commit(&preview)["undoes"].take(), status()), (change["change"].clone(), json!("undone")));
    docent.fail("conflict", "commit_change", json!({"change": twin["change"]}));
    assert_has(refusal(&docent, "conflict", &change), &["already"]);

    docent.undo(&preview);
    assert_eq!((docent.record("product", "PROD-001")["price"].take(), status()), (json!("35.99"), json!("committed")));
    refusal(&docent, "conflict", &docent.call("delete_record", json!({"object": "order", "id": "ORD-00200"})));
}

#[test]
fn ids_links_and_order_come_back_and_no_hook_runs() {
    let docent = Docent::lab();
    docent.create("team", json!({"name": "top"}));
    docent.create("team", json!({"name": "sub", "parent": "T1"}));
    docent.create("team", json!({"name": "other"}));
    docent.create("sample", json!({"team": "T2", "price": 2, "count": 3, "day": "2026-01-01"}));
    docent.create("account", json!({"name": "main"}));
    let first = state(&docent);
    let delete = |object: &str, id: &str| json!({"op": "delete", "object": object, "id": id});
    let change = docent.write("apply_batch", json!({"operations": [delete("team", "T1"), delete("account", "A1")]}));
    assert_eq!((docent.ids("team", ""), docent.count("event", "")), (json!(["T3"]), 2));
    docent.undo(&change);
    assert_eq!(state(&docent), first);
    assert_eq!(
        column(&docent.call("list_records", json!({"object": "team", "search": "sub"}))["records"], "id"),
        json!(["T2"])
    );
}

#[test]
fn increments_go_back_by_their_amount() {
    let docent = Docent::lab();
    docent.create("account", json!({"name": "main"}));
    let deposit = |amount: i32| {
        docent.write("run_action", json!({"action": "deposit", "id": "A1", "parameters": {"amount": amount}}))
    };
    let first = deposit(10);
    deposit(5);
    docent.undo(&first);
    assert_eq!(docent.record("account", "A1")["balance"], "5.00");

    let spent = deposit(20);
    docent.act("account", "A1", "halve");
    assert_has(refusal(&docent, "conflict", &spent), &["below the minimum"]);
}

#[test]
fn later_work_stops_an_undo_and_is_named() {
    let docent = Docent::shop();
    let priced = docent.update("product", "PROD-001", json!({"price": 1}));
    docent.update("product", "PROD-001", json!({"price": 2, "description": "new"}));
    assert_has(refusal(&docent, "conflict", &priced), &["PROD-001", "price is now 2.00"]);

    let customer = docent
        .write("create_record", json!({"object": "customer", "data": {"name": "Newco", "email": "a@example.com"}}));
    let order = docent.create("order", json!({"customer": "Newco", "lines": [{"product": "PROD-002", "quantity": 1}]}));
    assert_has(refusal(&docent, "conflict", &customer), &[&order, "refers to"]);

    let line = docent.record("order", &order)["lines"][0]["id"].take();
    let edited = docent.update("order_line", text(&line), json!({"quantity": 2}));
    let placed = docent.act("order", &order, "place");
    assert_has(refusal(&docent, "refused", &edited), &["Only a draft"]);
    docent.undo(&placed);
    docent.undo(&edited);

    let moved = docent.update("customer", "Newco", json!({"email": "b@example.com"}));
    docent.update("customer", "CUST-002", json!({"email": "a@example.com"}));
    assert_has(refusal(&docent, "conflict", &moved), &["CUST-002", "email already"]);

    let deleted = docent.write("delete_record", json!({"object": "order", "id": order}));
    docent.write("delete_record", json!({"object": "customer", "id": "Newco"}));
    assert_has(refusal(&docent, "conflict", &deleted), &["has been deleted"]);
}

#[test]
fn an_undo_needs_the_rights_that_its_change_needed() {
    let (docent, ann) = crate::roles::office();
    refusal(&ann, "forbidden", &docent.update("deal", "D1", json!({"discount": 5})));
    refusal(&ann, "forbidden", &docent.update("deal", "D1", json!({"name": "Both", "secret_margin": 5})));
    refusal(&ann, "not_found", &docent.update("deal", "D2", json!({"name": "Theirs"})));
    refusal(&ann, "forbidden", &docent.update("deal", "D2", json!({"rep": "ann"})));
    refusal(&ann, "forbidden", &docent.act("deal", "D2", "lose"));
    let renamed = docent.update("deal", "D1", json!({"name": "Open to both"}));
    refusal(&docent.client(&["--user", "v", "--role", "viewer"]), "forbidden", &renamed);
    assert_eq!(ann.undo(&renamed)["status"], "committed");
    let operator = docent.client(&["--user", "o", "--role", "operator"]);
    refusal(&operator, "not_found", &docent.write("upsert_property", json!({"object": "team", "name": "motto"})));
}

const POST: &str = r#"
name: lab
objects:
  - name: invoice
    idFormat: I{0}
    state: status
    properties:
      - {name: status, type: choice, choices: [draft, issued], default: draft}
      - {name: number, numberFormat: "N-{0}", numberWhen: status eq 'issued'}
      - {name: charged, type: decimal, default: 0}
      - {name: refunded, type: decimal, default: 0}
    actions:
      - {name: issue, to: issued}
      - {name: mail, undo: none, set: {charged: charged + 1}}
      - {name: charge, undo: refund, parameters: [{name: amount, type: decimal}], set: {charged: charged + $amount}}
      - {name: refund, internal: true, parameters: [{name: amount, type: decimal, required: true}], set: {refunded: refunded + $amount}}
seed: {invoice: [{}, {}]}
"#;

#[test]
fn an_action_with_effects_outside_is_compensated_or_final() {
    let docent = Docent::start(Some(POST), &[]);
    let charge = json!({"op": "action", "action": "charge", "id": "I1", "parameters": {"amount": "2.50"}});
    let charged = docent.write("apply_batch", json!({"operations": [charge]}));
    assert_eq!(
        (&charged["undo"], docent.undo(&charged)["summary"].take()),
        (&json!("compensate"), json!("I1: refunded 0.00 → 2.50"))
    );
    let mixed = json!({"operations": [charge, {"op": "create", "object": "invoice", "data": {}}]});
    assert_eq!(docent.call("apply_batch", mixed)["undo"], "none");
    assert_has(refusal(&docent, "refused", &docent.act("invoice", "I1", "mail")), &["outside Docent"]);
    assert_eq!(docent.client(&[]).act("invoice", "I1", "mail")["reason"], "it cannot be undone");
}

#[test]
fn an_undo_leaves_no_gap_among_document_numbers() {
    let docent = Docent::start(Some(POST), &[]);
    let [first, second] = ["I1", "I2"].map(|id| docent.act("invoice", id, "issue"));
    assert_has(refusal(&docent, "conflict", &first), &["gap"]);
    docent.undo(&second);
    assert_eq!(docent.act("invoice", "I2", "issue")["effects"][0]["after"]["number"], "N-2");
}

#[test]
fn dropped_data_comes_back_past_later_changes() {
    let docent = Docent::shop();
    let phone = docent.record("customer", "CUST-002")["phone"].take();
    let edit = docent.update("customer", "CUST-001", json!({"city": "Elsewhere", "phone": "1"}));
    let dropped = docent.write("delete_property", json!({"object": "customer", "name": "phone"}));
    assert!(dropped["undo"] == "restore" && dropped["undoUntil"].is_string(), "{dropped}");
    docent.write("upsert_property", json!({"object": "customer", "name": "town", "renamedFrom": "city"}));
    let added = docent.write("upsert_property", json!({"object": "customer", "name": "tier", "default": "plain"}));
    docent.create("customer", json!({"name": "Since"}));
    docent.undo(&dropped);
    assert_eq!(docent.record("customer", "CUST-002")["phone"], phone);
    assert_eq!(docent.undo(&edit)["effects"][0]["before"], json!({"town": "Elsewhere", "phone": "1"}));

    let tier = docent.update("customer", "CUST-003", json!({"tier": "gold"}));
    assert_has(refusal(&docent, "conflict", &added), &["customer.tier", "CUST-003"]);
    docent.undo(&tier);
    docent.write("upsert_property", json!({"object": "customer", "name": "tier", "title": "Level"}));
    assert_has(refusal(&docent, "conflict", &added), &["tier has been changed since"]);
}

#[test]
fn a_deleted_app_comes_back_with_its_files_and_members() {
    let (docent, ann) = crate::roles::office();
    docent.update("deal", "D1", json!({"paper": {"name": "a.txt", "text": "kept"}, "helpers": ["C1", "C2"]}));
    let first = state(&docent);
    let deleted = docent.write("delete_app", json!({}));
    docent.undo(&deleted);
    assert_eq!(state(&docent), first);
    assert_eq!(ann.get("/api/v1/data/office/deal/D1/paper").body, "kept");
    assert!(docent.store.rows("SELECT 1 FROM docent_files WHERE expires IS NOT NULL").is_empty());
    assert_eq!(
        (ann.create("deal", json!({"name": "Next", "client": "C1"})), docent.ids("deal", "helpers eq 'C2'")),
        ("D3".into(), json!(["D1"]))
    );
    assert_eq!(docent.ids("deal", ""), json!(["D1", "D2", "D3"]));
}

#[test]
fn dropped_data_is_kept_only_for_the_stated_time() {
    let docent = Docent::start(None, &["--demo", "--undo-time", "1s", "--preview-seconds", "1"]);
    let dropped = docent.write("delete_property", json!({"object": "customer", "name": "phone"}));
    eventually("cleaning up", || docent.store.rows("SELECT 1 FROM docent_archives").is_empty());
    assert_has(refusal(&docent, "expired", &dropped), &["kept only until"]);
}

/// It often names what does not exist, or breaks a rule.
fn lab_write(random: &mut Rng) -> (&'static str, Json) {
    let pick = |random: &mut Rng, options: &[&'static str]| options[random.usize(..options.len())];
    let [team, other] = [(); 2].map(|()| format!("T{}", random.u8(1..5)));
    let (sample, account) = (format!("S{:03}", random.u8(1..7)), format!("A{}", random.u8(1..3)));
    let (number, name) = (random.u8(..9), pick(random, &["a", "b", "c", "007", "12"]));
    let property = pick(random, &["name", "notes", "count", "cost", "weight", "day", "label", "rank"]);
    let update = |object: &str, id: &str, data: Json| json!({"op": "update", "object": object, "id": id, "data": data});
    let one = |operation: Json| ("apply_batch", json!({"operations": [operation]}));
    let create = |object: &str, data: Json| one(json!({"op": "create", "object": object, "data": data}));
    let delete = |object: &str, id: &str| ("delete_record", json!({"object": object, "id": id}));
    let action = |action: &str, parameters: Json| {
        ("run_action", json!({"action": action, "id": account, "parameters": parameters}))
    };
    match random.u8(..27) {
        0 => create("team", json!({"name": name, "parent": random.bool().then_some(&team)})),
        1 | 2 => create(
            "sample",
            json!({"team": team, "name": name, "price": number, "day": format!("2026-01-0{}", number + 1)}),
        ),
        3 => create("account", json!({"name": name})),
        4 => create("plan", json!({"steps": [{"hours": number, "checks": [{"text": name}]}, {"hours": 1}]})),
        5 => one(update(
            "sample",
            &sample,
            json!({"team": random.bool().then_some(team), "kind": pick(random, &["a", "c"])}),
        )),
        6 => one(update("sample", &sample, json!({property: number}))),
        7 => one(update("team", &team, json!({"rate": number, "parent": other}))),
        8 => {
            let rename = |id: &str, name: Json| update("team", id, json!({"name": name}));
            (
                "apply_batch",
                json!({"operations": [rename(&team, Json::Null), rename(&other, json!("a")), rename(&team, json!("b"))]}),
            )
        }
        9 => delete("team", &team),
        10 => delete("sample", &sample),
        11 => delete(
            pick(random, &["plan", "step"]),
            &format!("{}_00000{}", pick(random, &["plan", "step"]), random.u8(1..3)),
        ),
        12 => delete("account", &account),
        13 => action("deposit", json!({"amount": number})),
        14 => action("transfer", json!({"to": "A2", "amount": 1, "reason": "gift"})),
        15 => action(pick(random, &["halve", "close"]), json!({})),
        16 => ("delete_property", json!({"object": pick(random, &["sample", "team"]), "name": property})),
        17 => ("upsert_property", json!({"object": "sample", "name": "label", "renamedFrom": property})),
        18 => {
            let kind = pick(random, &["text", "integer", "decimal"]);
            (
                "upsert_property",
                json!({"object": "sample", "name": property, "type": kind, "migrate": {"convert": true, "clear": true}}),
            )
        }
        19 => (
            "upsert_property",
            json!({"object": "sample", "name": property, "required": true, "default": 3, "migrate": {"fill": 4}}),
        ),
        20 => (
            "upsert_property",
            json!({"object": "sample", "name": "cost", "type": "decimal", "formula": "price * 2", "migrate": {"clear": true}}),
        ),
        21 => ("delete_object", json!({"name": pick(random, &["check", "step", "plan"])})),
        22 => (
            "upsert_object",
            json!({"name": pick(random, &["stage", "step"]), "renamedFrom": pick(random, &["stage", "step"])}),
        ),
        23 => (
            "upsert_permission",
            json!({"role": "viewer", "object": "sample", "operations": ["read"], "hidden": [property]}),
        ),
        24 => ("upsert_membership", json!({"user": "kim", "role": pick(random, &["viewer", "admin"])})),
        25 => (
            "upsert_relation",
            json!({"object": "sample", "name": "peers", "to": "team", "many": random.bool(), "migrate": {"fill": team}}),
        ),
        _ => (
            "delete_relation",
            json!({"object": pick(random, &["sample", "team"]), "name": pick(random, &["peers", "parent"])}),
        ),
    }
}

/// Makes changes, some of them undos of earlier ones, and then undoes them all, checking each state on the way back.
fn there_and_back(docent: &Docent, seed: u64, steps: usize, write: impl Fn(&mut Rng) -> (&'static str, Json)) {
    let (random, mut made) = (&mut Rng::with_seed(seed), Vec::<(Json, Json, Json)>::new());
    let mut before = state(docent);
    while made.len() < steps {
        let (tool, mut arguments) = match random.u8(..8) {
            0 if !made.is_empty() => ("undo_change", json!({"change": made[random.usize(..made.len())].0["change"]})),
            _ if made.len() + 1 == steps && seed.is_multiple_of(2) => ("delete_app", json!({})),
            _ => write(random),
        };
        arguments["dryRun"] = false.into();
        if let Some(change) = docent.execute(tool, arguments.clone()).get("result") {
            made.push((change.clone(), std::mem::replace(&mut before, state(docent)), json!([tool, arguments])));
        }
    }
    let calls: Vec<String> = made.iter().map(|(change, _, call)| format!("{} {call}", change["change"])).collect();
    for (change, before, call) in made.iter().rev() {
        let undone = docent.execute("undo_change", json!({"change": change["change"], "dryRun": false}));
        assert!(undone.get("error").is_none(), "seed {seed}: {call} gave {undone} after:\n{}", calls.join("\n"));
        let (now, before) = (state(docent).to_string(), before.to_string());
        let at = now.bytes().zip(before.bytes()).take_while(|(a, b)| a == b).count().saturating_sub(200);
        let (left, due, calls) = (&now[at..], &before[at..], calls.join("\n"));
        assert!(now == before, "seed {seed}: undoing {call} left\n{left:.500}\nnot\n{due:.500}\nafter:\n{calls}");
    }
    docent.store.run(&["audit", "verify"]);
}

#[test]
fn any_changes_undone_in_reverse_give_back_the_first_state() {
    for seed in (1..=seeds(3)).chain([20]) {
        let docent = Docent::lab();
        for (object, data) in [
            ("team", json!({})),
            ("sample", json!({"team": "T1", "name": "007", "count": 2})),
            ("account", json!({"name": "x"})),
        ] {
            (0..3).for_each(|_| _ = docent.create(object, data.clone()));
        }
        there_and_back(&docent, seed, 50, lab_write);
    }
}

#[test]
fn so_do_the_shops_orders_and_their_actions() {
    for seed in 1..=seeds(1) {
        let docent = Docent::shop();
        there_and_back(&docent, seed, 25, |random| crate::properties::shop_write(&docent, random));
    }
}
