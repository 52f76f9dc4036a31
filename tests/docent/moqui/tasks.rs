//! Daily work by a model that sends only the calls it has been shown, with its own values put in.

use super::*;

struct Model {
    client: Client,
    last: String,
}

impl Model {
    fn asking(shop: &Shop, query: &str) -> Self {
        let client = shop.as_agent("moqui");
        Self { last: client.mcp(&json!({"tool": "moqui_browse_screens", "arguments": {"query": query}})), client }
    }

    /// Sends the call on the first line that has `words`. Its placeholders give way to `values`.
    #[track_caller]
    fn pick(&mut self, words: &str, values: Json) -> &mut Self {
        let lines: Vec<&str> = self.last.lines().collect();
        let calls_to = |end: usize| printed_calls(&lines[..end].join("\n"));
        let is_it = |&at: &usize| lines[at].contains(words) && calls_to(at + 1).len() > calls_to(at).len();
        let at = (0..lines.len()).find(is_it).unwrap_or_else(|| panic!("no call for {words} in\n{}", self.last));
        let mut call = calls_to(at + 1).pop().unwrap();
        for (name, value) in values.as_object().unwrap() {
            assert_has(&self.last, &[name]);
            call["arguments"]["parameters"][name] = value.clone();
        }
        if let Some(parameters) = call["arguments"].get_mut("parameters").and_then(Json::as_object_mut) {
            parameters.retain(|name, value| *value != format!("<{name}>"));
        }
        self.last = self.client.mcp(&call);
        assert!(tokens(&self.last) <= MOST_TOKENS);
        self
    }

    #[track_caller]
    fn open(&mut self, words: &str) -> &mut Self {
        self.pick(words, json!({}))
    }

    #[track_caller]
    fn sees(&mut self, parts: &[&str]) -> &mut Self {
        assert_has(&self.last, parts);
        self
    }
}

fn daily_tasks(shop: &Shop) {
    let mut model = Model::asking(shop, "find blue products");
    model.open("Find Product").pick("- Find", json!({"productName": "blue"}));
    model.sees(&["4 rows", "Navy blue Scarf", "\"10001\"|\"SHIRT-BLU\""]);

    let mut model = Model::asking(shop, "change a price");
    model.open("Find the record first").pick("- Find", json!({"pseudoId": "DEMO_1_1"})).open("- \"DEMO_1_1\"");
    model.open("Prices").open("Update Product Price").sees(&["Which one?", "5 rows", "List Price", "19.99", "18.99"]);
    model.open("DEMO_1_1_CR").sees(&["now \"18.99\""]).pick("- Update", json!({"price": "21.50"}));
    model.sees(&["Preview", "\"18.99\" → \"21.5"]);
    assert_eq!(shop.price("DEMO_1_1_CR"), 18.99);
    model.open("To save").sees(&["Saved", "\"price\":\"21.50\""]).open("Open").sees(&["21.50"]);
    assert_eq!([shop.price("DEMO_1_1_CR"), shop.price("DEMO_1_1_LS")], [21.5, 19.99]);

    let mut model = Model::asking(shop, "look up a customer");
    model.open("Find Customer").pick("- Find", json!({"lastName": "Alvarez"})).open("C-1001");
    model.sees(&["maria.alvarez@example.com"]);

    let mut model = Model::asking(shop, "create an order");
    let parties =
        json!({"customerPartyId": "Maria Alvarez", "facilityId": "Retail Warehouse", "productStoreId": "POPC_DEFAULT"});
    model.open("Create Order").pick("- Create Sales Order", parties).sees(&["20001", "the only choice"]);
    model.open("To save").open("Open").sees(&["Open (Tentative)"]).open("Add Product Item");
    model.pick("- Add Product Item", json!({"productId": "SHIRT-BLU", "quantity": 3})).sees(&["productId \"10001\""]);
    model.open("To save").sees(&["$117.00"]).open("Open").open("- Place").open("To save");
    model.sees(&["Placed by Customer", "Moqui warns (warning)", "not approved automatically"]);
    let part = shop.stored("OrderPart", "customerPartyId", "20001").pop().unwrap();
    assert_eq!(shop.stored("OrderHeader", "orderId", text(&part["orderId"]))[0]["statusId"], "OrderPlaced");

    let mut model = Model::asking(shop, "order status");
    model.open("- Find ").pick("- Find", json!({"orderId": part["orderId"]}));
    model
        .open(&format!("\"{}:", text(&part["orderId"])))
        .sees(&["Its status is \"Placed by Customer\"", "Blue Oxford Shirt"]);
}

#[test]
fn with_components() {
    daily_tasks(&Shop::typed());
}

#[test]
fn without_components_and_with_a_key() {
    daily_tasks(&Shop::attached(&["--token", "standin-api-key", "--writable"], &[]));
}

#[test]
fn the_service_api_is_read_and_written_as_screens() {
    let shop = Shop::untyped();
    let orders = "/PopCommerce/_api/mantle/orders";
    let error = shop.fail(
        "invalid",
        "render_screen",
        acting(&format!("{orders}/productQuantity"), "put", json!({"quantity": "many"})),
    );
    assert_has(column(&error["problems"], "field"), &["productId", "quantity"]);
    let created =
        shop.save(orders, "createOrder", json!({"customerPartyId": "20001", "productStoreId": "POPC_DEFAULT"}));
    let id = &created["output"]["orderId"];
    shop.save(&format!("{orders}/productQuantity"), "put", json!({"orderId": id, "productId": "10002", "quantity": 2}));
    shop.save(&format!("{orders}/byOrderId/place"), "placeOrder", json!({"orderId": id}));
    let shown = read_whole(&shop, &format!("{orders}/byOrderId/displayInfo"), json!({"orderId": id}));
    assert_has(shown, &["OrderPlaced", "Blue Enamel Mug"]);
    shop.fail(
        "invalid",
        "render_screen",
        json!({"path": format!("{orders}/byOrderId/displayInfo"), "parameters": {"orderId": ".."}}),
    );
}

#[test]
fn jobs_are_listed_paused_and_run() {
    let (shop, job) = (Shop::untyped(), "clean_ArtifactData_daily");
    assert_eq!(column(&shop.call("list_jobs", json!({}))["records"], "enabled"), json!([true, true, false]));
    let paused = shop.write("set_job_enabled", json!({"job": job, "enabled": false}));
    assert_eq!(
        [&paused["effects"][0]["before"], &paused["effects"][0]["after"]],
        [&json!({"enabled": true}), &json!({"enabled": false})]
    );
    assert_eq!(shop.call("get_job", json!({"job": job}))["record"]["enabled"], false);
    assert_eq!(shop.stored("ServiceJob", "jobName", job)[0]["cronExpression"], "0 0 2 * * ?");
    let run = shop.call("run_job", json!({"job": job}));
    assert_eq!(shop.call("get_job_logs", json!({"job": job}))["total"], 2);
    shop.commit(&run);
    assert_eq!(shop.call("get_job_logs", json!({"job": job}))["total"], 3);
    assert_eq!(shop.call("get_job_logs", json!({"job": "poll_EmailServer_frequent"}))["records"][0]["failed"], true);
    shop.fail("not_found", "get_job", json!({"job": "none"}));
    shop.fail("refused", "reload_jobs", json!({}));
}
