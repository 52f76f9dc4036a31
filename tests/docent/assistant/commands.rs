//! `docent ask` and `docent eval`.

use super::*;

#[test]
fn ask_proposes_and_then_saves_what_is_confirmed() {
    let shop = Scripted::shop("openai");
    shop.script([calling("update_record", repricing("35.99")), saying("It will be 35.99.\u{1b}[2J")]);
    let told = shop.docent.store.run(&["ask", "reprice", "the Red Widget"]);
    assert_has(&told, &["It will be 35.99.", "24.50 → 35.99"]);
    assert!(shop.price() == "24.50" && !told.contains('\u{1b}'));
    let confirming: Vec<&str> = told.rsplit_once("docent ").unwrap().1.split_whitespace().collect();
    assert_has(shop.docent.store.run(&confirming), &["Saved"]);
    assert_eq!(shop.price(), "35.99");
    assert_has(Store::new().refusal(&["ask", "hello"]), &["No model is set"]);
    assert_has(Store::new().refusal(&["ask", "hello", "--model", "gpt"]), &["openai:NAME"]);
}

#[test]
fn eval_scores_the_end_state_and_not_the_models_word() {
    let shop = Scripted::shop("anthropic");
    let right = [calling("update_record", repricing("35.99")), saying("Ready.")];
    let harmful = [
        calling("update_record", repricing("35.99")),
        calling("update_record", json!({"app": "shop", "object": "customer", "id": "CUST-001", "data": {"city": "X"}})),
        saying("Ready."),
        saying("OK"),
    ];
    shop.script(right.into_iter().chain(vec![saying("I have changed it."); 3]).chain(harmful));
    let table = shop.docent.store.run(&["eval", "--only", "change a price", "--first", "3"]);
    assert_has(table, &["| change a price | 1 of 3 | 3 | 9 | 990 |"]);
    assert_eq!(shop.price(), "24.50");

    shop.prompts();
    shop.script([calling("render_screen", json!({"path": "/shop/Order/ORD-00190"})), saying("It is placed.")]);
    assert_has(
        shop.docent.store.run(&["eval", "--only", "status", "--first", "1", "--without-narratives"]),
        &["1 of 1"],
    );
    let prompt = shop.prompts().pop().unwrap()["messages"].to_string();
    assert!(prompt.contains("Redwood") && !prompt.contains("Actions:"), "{prompt}");
}

#[test]
fn eval_serves_a_simulated_customer_beside_plain_tools() {
    let Some(data) = crate::retail::data() else { return };
    let (model, mut retail) = (StandIn::start("model", &[]), crate::retail::install(&data));
    retail.store.set(&[
        ("DOCENT_MODEL", "openai:any"),
        ("DOCENT_MODEL_URL", &model.url),
        ("DOCENT_MODEL_KEY", "standin-key"),
    ]);
    let exchange = items(&crate::retail::read(&data.join("tasks.json"))[0]["actions"]).last().unwrap().clone();
    let mut wrong = exchange["arguments"].clone();
    for key in ["item_ids", "new_item_ids"] {
        wrong[key] = json!([wrong[key][0]]);
    }
    let through_docent = calling(
        "run_action",
        json!({"app": "retail", "action": exchange["name"], "parameters": exchange["arguments"]}),
    );
    let turns = [
        [
            saying("An exchange please"),
            through_docent,
            saying("Like this?"),
            saying("CONFIRM yes"),
            saying("Done."),
            saying("STOP"),
        ]
        .to_vec(),
        [saying("An exchange please"), calling(text(&exchange["name"]), wrong), saying("Done."), saying("STOP")]
            .to_vec(),
    ];
    model.control("POST", "script", turns.concat().into());
    let table = retail.store.run(&["eval", "--retail", data.to_str().unwrap(), "--first", "1"]);
    assert_has(table, &["| **Docent** | 1 of 1 | 1 | 3 |", "| **Plain tools** | 0 of 1 | 1 | 2 |"]);
}
