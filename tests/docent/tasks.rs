//! Six everyday tasks, done by a client that knows only `browse_screens` and reads only the text.

use crate::support::*;

struct Model(Client);

impl Model {
    fn start(docent: &Docent) -> Self {
        Self(docent.client(&["--user", "clerk", "--role", "operator"]).as_agent("navigator"))
    }

    fn wants(&self, query: &str) -> String {
        self.0.mcp(&json!({"tool": "browse_screens", "arguments": {"query": query}}))
    }

    /// Sends the call on the first line with those words, with its own values in place of the printed ones.
    #[track_caller]
    fn picks(&self, reply: &str, words: &str, values: Json) -> String {
        let line = reply.lines().position(|line| line.contains(words) && (line.contains(" {") || line.contains(": /")));
        let above: Vec<&str> =
            reply.lines().take(line.unwrap_or_else(|| panic!("no {words:?} in:\n{reply}")) + 1).collect();
        let mut call = printed_calls(&above.join("\n")).pop().unwrap();
        for (name, value) in values.as_object().into_iter().flatten() {
            assert!(reply.contains(name), "{name} was never mentioned in:\n{reply}");
            call["arguments"]["parameters"][name] = value.clone();
        }
        self.0.mcp(&call)
    }
}

#[test]
fn finds_products() {
    let docent = Docent::shop();
    let model = Model::start(&docent);
    let found = model.picks(&model.wants("find products"), "Find products", json!({"productName": "blue"}));
    assert_has(&found, &["6 products", "PROD-001|\"Blue Widget\"", "\"Blue Hard Hat\""]);
    assert!(!found.contains("Red Widget"));
}

#[test]
fn changes_a_price() {
    let docent = Docent::shop();
    let model = Model::start(&docent);
    let preview =
        model.picks(&model.wants("change a price"), "price", json!({"productId": "Red Widget", "price": "35.99"}));
    assert_has(&preview, &["not saved", "PROD-002", "24.50 → 35.99"]);
    assert_eq!(docent.record("product", "PROD-002")["price"], "24.50");
    assert_has(model.picks(&preview, "To save", json!({})), &["Saved", "24.50 → 35.99"]);
    assert_eq!(docent.record("product", "PROD-002")["price"], "35.99");
}

#[test]
fn looks_a_customer_up() {
    let docent = Docent::shop();
    let model = Model::start(&docent);
    let found = model.picks(&model.wants("look up a customer"), "Find customers", json!({"name": "muller"}));
    assert_has(
        model.picks(&found, "Open", json!({})),
        &["CUST-003", "Müller Werkzeugbau", "@muller-werkzeugbau.example"],
    );
}

#[test]
fn takes_an_order() {
    let docent = Docent::shop();
    let model = Model::start(&docent);
    let available = || docent.record("product", "PROD-002")["available"].as_i64().unwrap();
    let before = available();
    let form = model.picks(&model.wants("create an order"), "New order", json!({}));
    let values = json!({"customer": "CUST-001", "lines": [{"product": "PROD-002", "quantity": 5}]});
    let saved = model.picks(&model.picks(&form, "New order", values), "To save", json!({}));
    assert_has(&saved, &["Saved", "ORD-00201", "total 122.50"]);
    assert_has(model.picks(&model.picks(&saved, "place", json!({})), "To save", json!({})), &["draft → placed"]);

    let order = docent.record("order", "ORD-00201");
    assert_eq!(
        (&order["customer"], &order["status"], &order["total"]),
        (&json!("CUST-001"), &json!("placed"), &json!("122.50"))
    );
    assert_eq!(
        order["lines"],
        json!([{"id": "LINE-00439", "product": "PROD-002", "quantity": 5, "price": "24.50", "amount": "122.50"}])
    );
    assert_eq!(available(), before - 5);
}

#[test]
fn works_from_the_users_own_words() {
    let docent = Docent::shop();
    let model = Model::start(&docent);
    for (request, label, saved) in [
        ("The Blue Widget should cost 31 now", "price", "29.99 → 31.00"),
        ("Cedar Hill Clinic needs two of the Blue Widget", "New order", "total 62.00"),
    ] {
        let preview = model.picks(&model.wants(request), label, json!({}));
        assert_has(model.picks(&preview, "To save", json!({})), &["Saved", saved]);
    }
}

#[test]
fn tells_an_orders_status() {
    let docent = Docent::shop();
    let model = Model::start(&docent);
    let found = model.picks(&model.wants("order status"), "Find orders", json!({"orderId": "ORD-00190"}));
    assert_has(found, &["1 order", "ORD-00190|\"Redwood Cycle Works\"|placed|"]);
}

#[test]
fn browses_executes_and_verifies() {
    let docent = Docent::shop();
    let model = Model::start(&docent);
    let root = model.0.mcp(&json!({"tool": "browse_screens", "arguments": {}}));
    let prices =
        ["Shop", "Catalog", "Edit prices"].iter().fold(root, |screen, label| model.picks(&screen, label, json!({})));
    let saved = model.picks(&model.picks(&prices, "Set a product's price", json!({"price": 31})), "To save", json!({}));
    assert_has(model.picks(&saved, "Open", json!({})), &["PROD-001", "price: 31.00"]);
}
