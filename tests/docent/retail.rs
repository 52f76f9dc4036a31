//! tau2-bench's retail tasks (the train split), run through `examples/retail`.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::*;

pub fn data() -> Option<PathBuf> {
    Some(Path::new(&needs("DOCENT_TEST_DATA")?).join("tau2-retail"))
}

pub fn read(file: &Path) -> Json {
    serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()
}

pub fn install(data: &Path) -> Docent {
    let (store, mut command) =
        (Store::new(), Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/retail/install")));
    let programs = Path::new(env!("CARGO_BIN_EXE_docent")).parent().unwrap();
    store.point(
        command
            .arg(data.join("db.json"))
            .env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap())),
    );
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", printed(&output));
    Docent::on(store, "retail", &[])
}

/// The output, or the reason for the refusal.
fn run(client: &Client, action: &str, parameters: Json) -> Result<Json, Json> {
    let mut body = client.execute("run_action", json!({"action": action, "parameters": parameters}));
    match &body["result"] {
        Json::Null => Err(body["error"].get("reason").cloned().unwrap_or_else(|| body["error"].take())),
        preview if preview.get("change").is_some() => Ok(client.commit(preview)["output"].take()),
        _ => Ok(body["result"]["output"].take()),
    }
}

/// With every number in cents, since `12` and `12.0` are the same amount.
fn in_cents(json: &Json) -> Json {
    match json {
        Json::Number(number) => json!((number.as_f64().unwrap() * 100.0).round() as i64),
        Json::Array(list) => list.iter().map(in_cents).collect(),
        Json::Object(map) => map.iter().map(|(key, value)| (key.clone(), in_cents(value))).collect(),
        other => other.clone(),
    }
}

#[track_caller]
fn assert_record(client: &Client, kind: &str, id: &str, expected: &Json) {
    let found = run(client, &format!("get_{kind}_details"), json!({format!("{kind}_id"): id})).unwrap();
    assert_eq!(in_cents(&found), in_cents(expected), "{kind} {id}");
}

const KINDS: [(&str, &str); 2] = [("order", "orders"), ("user", "users")];

#[test]
fn every_task_ends_in_the_right_state_with_the_right_refusals() {
    let Some(data) = data() else { return };
    let (db, tasks, expected) =
        (read(&data.join("db.json")), read(&data.join("tasks.json")), read(&data.join("expected.json")));
    // Each task needs a fresh database. Those that concern different users can share one.
    let users_of = |task: &Json| -> Vec<String> {
        let arguments = items(&task["actions"]).iter().map(|action| &action["arguments"]);
        let named = arguments.flat_map(|given| {
            [&given["user_id"], &db["orders"][given["order_id"].as_str().unwrap_or_default()]["user_id"]]
        });
        let found = items(&expected[text(&task["id"])]["actions"]).iter().map(|action| &action["result"]);
        named.chain(found).filter_map(Json::as_str).map(str::to_owned).collect()
    };
    let (mut waiting, mut done) = (Vec::from_iter(items(&tasks)), 0);
    let installed = install(&data).store.backup();
    while !waiting.is_empty() {
        let (docent, mut state, mut busy) =
            (Docent::on(Store::restored(&installed), "retail", &[]), db.clone(), Vec::new());
        let is_first = done == 0;
        for task in std::mem::take(&mut waiting) {
            if users_of(task).iter().any(|user| busy.contains(user)) {
                waiting.push(task);
                continue;
            }
            busy.extend(users_of(task));
            let expected = &expected[text(&task["id"])];
            for (action, wanted) in items(&task["actions"]).iter().zip(items(&expected["actions"])) {
                match run(&docent, text(&action["name"]), action["arguments"].clone()) {
                    Ok(output) => assert!(
                        wanted["outcome"] == "ok" && wanted.get("result").is_none_or(|result| *result == output),
                        "{action} gave {output}"
                    ),
                    Err(reason) => assert_eq!(reason, wanted["reason"], "{action}"),
                }
            }
            for (_, key) in KINDS {
                expected[key].as_object().unwrap().iter().for_each(|(id, record)| state[key][id] = record.clone());
            }
            done += 1;
        }
        // The first round compares the whole database. Later ones compare every user that a commit can have reached.
        let audit = json!(docent.store.rows("SELECT detail FROM docent_audit WHERE tool='commit_change'")).to_string();
        for (kind, key) in KINDS.into_iter().chain([("product", "products")]) {
            for (id, record) in state[key].as_object().unwrap() {
                if is_first
                    || audit.contains(id)
                    || record["user_id"].as_str().is_some_and(|user| busy.iter().any(|busy| busy == user))
                {
                    assert_record(&docent, kind, id, record);
                }
            }
        }
    }
    assert_eq!(done, 74);
}

#[test]
fn the_rules_that_no_task_reaches() {
    let Some(data) = data() else { return };
    let (docent, db) = (install(&data), read(&data.join("db.json")));
    assert_eq!(
        ["product", "variant", "user", "order", "order_item", "payment_method"].map(|object| docent.count(object, "")),
        [50, 591, 500, 1000, 2978, 695]
    );

    let filter = "status eq 'pending' and any(payments, method.source eq 'gift_card') and any(user.payment_methods, source eq 'paypal')";
    let order = &db["orders"][text(&docent.ids("order", filter)[0])];
    let (id, user, paid) = (&order["order_id"], text(&order["user_id"]), &order["payment_history"][0]);
    let paypal = docent.ids("payment_method", &format!("user eq '{user}' and source eq 'paypal'"))[0].take();
    let pay_with = |method: &Json| {
        run(&docent, "modify_pending_order_payment", json!({"order_id": id, "payment_method_id": method}))
    };
    assert_eq!(pay_with(&paid["payment_method_id"]), Err(json!("same_payment_method")));
    assert_eq!(pay_with(&json!("paypal_0")), Err(json!("payment_method_not_found")));
    assert_eq!(
        column(&pay_with(&paypal).unwrap()["payment_history"], "transaction_type"),
        json!(["payment", "payment", "refund"])
    );
    assert_eq!(pay_with(&paid["payment_method_id"]), Err(json!("not_single_payment")));

    let cancel = |reason: &str| run(&docent, "cancel_pending_order", json!({"order_id": id, "reason": reason}));
    assert_eq!(cancel("too dear"), Err(json!("invalid_reason")));
    let history = cancel("no longer needed").unwrap()["payment_history"].take();
    assert_eq!(
        in_cents(&json!(items(&history)[3..])),
        in_cents(&json!([{"transaction_type": "refund", "amount": paid["amount"], "payment_method_id": paypal}]))
    );
    assert_eq!(cancel("no longer needed"), Err(json!("wrong_status")));
    let card = text(&paid["payment_method_id"]);
    let balance =
        db["users"][user]["payment_methods"][card]["balance"].as_f64().unwrap() + paid["amount"].as_f64().unwrap();
    assert_eq!(docent.record("payment_method", card)["balance"], format!("{balance:.2}"));
    docent.fail(
        "refused",
        "run_action",
        json!({"action": "mark_cancelled", "id": docent.ids("order", "status eq 'pending'")[0]}),
    );

    let calculate = |expression: &str| run(&docent, "calculate", json!({"expression": expression}));
    assert_eq!([calculate("2 + 3 * (4 - -1) / 9"), calculate("(1.5+1.5)")], [Ok(json!("3.67")), Ok(json!("3.0"))]);
    assert!(
        ["1 / 0", "2 ^ 3", "(1", "1 2"]
            .into_iter()
            .all(|expression| calculate(expression) == Err(json!("invalid_expression")))
    );
    let types: Json = text(&run(&docent, "list_all_product_types", json!({})).unwrap()).parse().unwrap();
    assert!(types.as_object().unwrap().keys().is_sorted() && types["T-Shirt"] == "9523456873");
}
