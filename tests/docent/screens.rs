//! Paths, narratives, forms and search by intent.

use crate::support::*;

fn render(client: &Client, path: &str) -> Json {
    client.call("render_screen", json!({"path": path}))
}

#[test]
fn a_path_has_many_spellings() {
    let docent = Docent::shop();
    let cases: &[(&str, &[&str])] = &[
        (
            "/shop/Catalog/Product/FindProduct",
            &["shop.catalog.product.findproduct", "/SHOP/products/find_product/", "shop/FindProduct"],
        ),
        (
            "/shop/Catalog/Product/PROD-001",
            &["shop.product.PROD-001", "/shop/Product/prod-001", "/shop/item/Blue Widget"],
        ),
        ("/shop/Customer/FindCustomer", &["/shop/Customer/Customer/FindCustomer", "/shop.Customer.FindCustomer"]),
        ("/shop/Order", &["/shop/Order/Order", "shop.orders"]),
        ("/shop/Order/OrderLine", &["/shop/order_line"]),
        ("/shop/Order/ORD-00001", &["/shop/Order/Order/ORD-00001"]),
        ("/shop/Order/create", &["/shop/order/new"]),
        ("/shop/Inventory/Stock", &["/shop/stock"]),
    ];
    for (canonical, spellings) in cases {
        spellings
            .iter()
            .chain([canonical])
            .for_each(|path| assert_eq!(render(&docent, path)["path"], *canonical, "{path}"));
    }
}

#[test]
fn a_wrong_path_names_its_segment_and_what_is_there() {
    let docent = Docent::shop();
    let cases: &[(&str, &[&str], &str)] = &[
        ("/shopp/Catalog", &["\"shopp\"", "Did you mean shop?"], "/"),
        (
            "/shop/Catlog/Product",
            &["\"Catlog\"", "Did you mean Catalog?", "Order, Customer, Inventory, Dashboard"],
            "/shop",
        ),
        ("shop.Catalog.Prodcut", &["\"Prodcut\"", "Category, Product, Promotion"], "/shop/Catalog"),
        (
            "/shop/Catalog/Product/FindProdcut",
            &["\"FindProdcut\"", "FindProduct, EditPrices", "Did you mean FindProduct?"],
            "/shop/Catalog/Product",
        ),
        ("/shop/Catalog/Prodcut/FindProduct/x", &["\"Prodcut\""], "/shop/Catalog"),
        ("/shop/Order/FindOrdr/create", &["\"FindOrdr\"", "FindOrder"], "/shop/Order"),
        ("/shop/Order/ORD-00001/aprove", &["\"aprove\"", "Did you mean approve?"], "/shop/Order/ORD-00001"),
        ("/shop/Order/ORD-99999/x", &["\"ORD-99999\""], "/shop/Order"),
    ];
    for (path, parts, parent) in cases {
        let error = docent.fail("not_found", "browse_screens", json!({"path": path}));
        assert_has(text(&error["problems"][0]["message"]), parts);
        assert_eq!(error["next"][0]["arguments"]["path"], *parent);
    }
}

#[test]
fn the_three_tools_give_one_shape() {
    let docent = Docent::shop();
    let path = json!({"path": "/shop/Catalog/Product/EditPrices"});
    let [outline, data, details] =
        ["browse_screens", "render_screen", "get_screen_details"].map(|tool| docent.call(tool, path.clone()));
    assert_eq!((&outline["lists"], &data["forms"]), (&json!([]), &json!([])));
    assert_eq!((&data["lists"][0]["name"], &data["lists"][0]["total"]), (&json!("prices"), &json!(60)));
    assert_eq!(details["forms"][0]["fields"][1]["min"], "0.00");
    for screen in [outline, data, details] {
        let update = items(&screen["uiNarrative"]["actions"]).iter().find(|action| action["name"] == "update").unwrap();
        assert_eq!(update["label"], "Set a product's price");
        assert_eq!(update["parameters"][0], json!({"name": "productId", "type": "product", "required": true}));
        assert_eq!(
            (&update["parameters"][1]["type"], &update["parameters"][1]["required"]),
            (&json!("decimal"), &json!(true))
        );
        assert_eq!(update["call"]["arguments"]["parameters"], json!({"productId": "PROD-001", "price": "29.99"}));
    }
}

#[test]
fn a_record_offers_what_can_be_done_and_says_why_the_rest_cannot() {
    let docent = Docent::shop();
    let narrative = |path: &str| render(&docent, path)["uiNarrative"].take();
    let placed = narrative("/shop/Order/ORD-00190");
    assert_eq!(column(&placed["actions"], "name"), json!(["update", "approve", "cancel"]));
    assert_eq!(column(&placed["actions"][0]["parameters"], "name"), json!(["note"]));
    assert_has(
        &placed["notes"],
        &["Cannot ship now. It needs status approved, not placed.", "Cannot delete now. Only a draft"],
    );
    let empty = docent.create("order", json!({"customer": "CUST-001"}));
    assert_has(&narrative(&format!("/shop/Order/{empty}"))["notes"], &["Cannot place now. It has no lines."]);
    assert_has(&narrative("/shop/Customer/CUST-001")["notes"], &["Cannot delete now. It is still used by"]);
}

#[test]
fn pages_take_their_parameters_and_refuse_others() {
    let docent = Docent::shop();
    let total = |path: &str, parameters: Json| {
        docent.call("render_screen", json!({"path": path, "parameters": parameters}))["lists"][0]["total"].take()
    };
    assert_eq!(total("/shop/Catalog/Product/FindProduct", json!({"name": "widget BLUE"})), 1);
    assert_eq!(
        total("/shop/Catalog/Product/FindProduct", json!({"productName": "blue", "maxPrice": 10, "category": null})),
        2
    );
    assert_eq!(total("/shop/Order/FindOrder", json!({"status": ["placed", "approved"]})), 20);
    assert_eq!(total("/shop/Order/FindOrder", json!({"order_id": "ord-00007"})), 1);
    assert_eq!(
        total("/shop/Order", json!({"status": "draft", "filter": "total gt 100"})),
        docent.count("order", "status eq 'draft' and total gt 100")
    );
    let error = docent.fail(
        "invalid",
        "render_screen",
        json!({"path": "/shop/Order/FindOrder", "parameters": {"status": "open", "ordrId": "x"}}),
    );
    assert_has(&error["problems"], &["draft, placed, approved", "Did you mean orderId?"]);
    docent.fail("invalid", "render_screen", json!({"path": "/shop/Dashboard", "parameters": {"status": "placed"}}));
}

#[test]
fn an_action_reports_all_that_it_lacks() {
    let docent = Docent::shop();
    let act = |action: &str, parameters: Json| json!({"path": "/shop/Catalog/Product/EditPrices", "action": action, "parameters": parameters});
    let error = docent.fail("invalid", "render_screen", act("update", json!({})));
    assert_eq!(column(&error["problems"], "field"), json!(["productId", "price"]));
    let error = docent.fail(
        "invalid",
        "render_screen",
        act("update", json!({"productId": "PROD-001", "price": "x", "name": "y"})),
    );
    assert_eq!(column(&error["problems"], "field"), json!(["name", "price"]));
    assert_has(docent.fail("not_found", "render_screen", act("updat", json!({}))), &["Did you mean update?"]);
    docent.fail(
        "invalid",
        "render_screen",
        json!({"path": "/shop/Order/ORD-00200", "action": "delete", "parameters": {"id": "ORD-00199"}}),
    );
}

#[test]
fn a_placeholder_is_never_written() {
    let docent = Docent::shop();
    let mut call = render(&docent, "/shop/Customer/create")["forms"][0]["call"].take();
    assert_eq!(call["arguments"]["parameters"], json!({"name": "<name>"}));
    assert_has(&docent.follow(&call)["uiNarrative"]["notes"], &["Nothing was previewed", "<name>"]);
    call["arguments"]["parameters"]["name"] = "Newco".into();
    assert_eq!(docent.follow(&call)["status"], "preview");
}

#[test]
fn the_dashboard_agrees_with_the_records() {
    let docent = Docent::shop();
    let shipped =
        docent.call("list_records", json!({"object": "order", "filter": "status eq 'shipped'", "limit": 1000}));
    let cents: u64 = items(&shipped["records"])
        .iter()
        .map(|order| text(&order["total"]).replace('.', "").parse::<u64>().unwrap())
        .sum();
    let dashboard = render(&docent, "/shop/Dashboard");
    assert_eq!(dashboard["metrics"][0]["value"], docent.count("order", "status eq 'placed'"));
    assert_eq!(
        dashboard["metrics"][3],
        json!({"label": "Revenue from shipped orders", "value": format!("{}.{:02}", cents / 100, cents % 100)})
    );
}

#[test]
fn a_request_finds_its_screen_or_action_first() {
    let docent = Docent::shop();
    let cases = [
        ("change a price", "EditPrices\",\"action\":\"update"),
        ("Raise the price of the Red Widget to 30", "\"productId\":\"PROD-002\""),
        ("search products", "FindProduct"),
        ("which products are blue?", "\"search\":\"blue\""),
        ("new product", "Product/create"),
        ("find a client", "FindCustomer"),
        ("update a customer's email", "Customer/update"),
        ("take an order", "Order/create"),
        (
            "place an order for 5 of PROD-002 for CUST-001",
            r#"{"customer":"CUST-001","lines":[{"product":"PROD-002","quantity":5}]}"#,
        ),
        ("new order for Cedar Hill Clinic of 12 blue gadgets", r#""quantity":12}]"#),
        (
            "new order for Alder Joinery, a red widget and 3 blue gadgets",
            r#"create","parameters":{"customer":"CUST-002"}"#,
        ),
        ("open the screen for prices, set the Blue Widget to 31.00, and tell me", r#""PROD-001","price":"31.00""#),
        ("order status", "FindOrder"),
        ("orders of Müller", "\"customer\":\"CUST-003\""),
        ("approve ord-00190", "ORD-00190\",\"action\":\"approve"),
        ("ship an order", "Order/ship"),
        ("cancelling orders", "Order/cancel"),
        ("restock", "Stock/receive"),
        ("how much stock of the Blue Widget", "\"search\":\"Blue Widget\""),
        ("revenue", "Dashboard"),
        ("ORD-00007", "Order/ORD-00007"),
        ("make the blue widget cheaper", "\"productId\":\"PROD-001\""),
        ("set the price of Red Widget to 20", "\"PROD-002\",\"price\":\"20\""),
        ("phone number of Alder Joinery", "CUST-002"),
        ("change quantity on a draft order", "/update"),
        ("restock the workbench", "Stock/STK-103/receive"),
        ("add a product to order ORD-00200", "ORD-00200/update"),
        ("remove a product from order ORD-00200", "ORD-00200/update"),
        ("create a new app", "/create_app"),
        ("add a field to customers", "_design/upsert_property"),
    ];
    for (query, expected) in cases {
        let reply = docent.text("browse_screens", json!({"query": query}));
        let calls = printed_calls(&reply);
        assert!(calls[0].to_string().contains(expected), "{query}:\n{reply}");
        calls.iter().for_each(|call| _ = docent.follow(call));
    }
    assert_has(
        docent.text("browse_screens", json!({"query": "ship ORD-00200"})),
        &["Cannot ship now. It needs status approved"],
    );
    assert_has(docent.text("browse_screens", json!({"query": "xyzzy"})), &["Nothing fits", "/shop"]);
}

fn first_call(client: &Client, query: &str) -> Json {
    printed_calls(&client.text("browse_screens", json!({"query": query}))).remove(0)
}

#[test]
fn a_request_gives_its_values_in_ordinary_words() {
    let docent = Docent::shop();
    docent.create("product", json!({"name": "Series 7 Clamp", "price": 9}));
    let price = json!({"productId": "PROD-002", "price": "35.99"});
    let order = |product: &str, n: u32| json!({"customer": "CUST-002", "lines": [{"product": product, "quantity": n}]});
    let cases = [
        ("The Red Widget should cost 35.99 from today.", &price),
        ("new price 35.99 for the Red Widget", &price),
        ("pls reprice PROD-002, new price 35.99", &price),
        ("the price of PROD-002 is now $35.99", &price),
        ("the price of the Red Widget must be 35.99", &price),
        ("change the Red Widget's price from 24.50 to 35.99", &price),
        ("edit the Red Widget: price=35.99", &price),
        ("set the reorder point of the Red Widget to twelve", &json!({"reorder_point": 12})),
        ("create an order for Alder Joinery, five of the Blue Widget", &order("PROD-001", 5)),
        ("Alder Joinery just rang, they want five of the Red Widget.", &order("PROD-002", 5)),
        ("order twenty-five red widgets for Alder Joinery", &order("PROD-002", 25)),
        ("New order: customer CUST-002, product PROD-002, quantity 5", &order("PROD-002", 5)),
        ("new order for Alder Joinery: Red Widget x 3", &order("PROD-002", 3)),
        ("new order for Alder Joinery, 2 of the Series 7 Clamp", &order("PROD-061", 2)),
        ("restock the workbench, quantity: 5", &json!({"quantity": 5})),
        ("can you create an order for Alder Joinery for 5 Red Widgets?", &order("PROD-002", 5)),
        ("receive five of the workbench", &json!({"quantity": 5})),
    ];
    for (query, expected) in cases {
        let call = first_call(&docent, query);
        assert_eq!(call["arguments"]["parameters"], *expected, "{query}: {call}");
        assert_eq!(docent.follow(&call)["status"], "preview", "{query}");
    }
}

#[test]
fn a_number_that_could_mean_something_else_is_left_out() {
    let docent = Docent::shop();
    docent.create("product", json!({"name": "Series 77 Clamp", "price": 9}));
    for query in [
        "raise the price of the Red Widget by 77",
        "raise the Red Widget's price 77",
        "set the price of the Red Widget to 77%",
        "set the price of the Red Widget to 77 percent",
        "set the price of the Red Widget to 77,500",
        "set the price of the Red Widget to 77 or 78",
        "set the price of the Red Widget to 30 and its reorder point to 77",
        "set the reorder point of the Red Widget to 77.5",
        "keep the price of the Red Widget, but set available to 77",
        "the Red Widget should not cost 77",
        "does the Red Widget cost 77?",
        "should the Red Widget cost 77?",
        "restock the workbench to 77",
        "new order for Alder Joinery of the Series 77 Clamp",
        "new order for Alder Joinery of the Red Widget at 77",
        "new order for Alder Joinery of 77 dozen red widgets",
        "new order for Alder Joinery, a red widget, 77 blue gadgets",
        "new order for Alder Joinery, 77 red widgets, a blue gadget",
        "Alder Joinery returned 77 of the Red Widget",
    ] {
        for call in printed_calls(&docent.text("browse_screens", json!({"query": query}))) {
            let is_write = call["arguments"]["action"].is_string();
            assert!(!is_write || !call.to_string().contains("77"), "{query}: {call}");
        }
    }
}

#[test]
fn the_navigator_can_do_what_every_other_tool_does() {
    let docent = Docent::shop();
    let navigator = docent.as_agent("navigator");
    let change = docent.write("upsert_membership", json!({"user": "warehouse-bot", "role": "viewer"}))["change"].take();
    for tool in items(&docent.get("/api/agent/catalog").json()["tools"]) {
        let (name, mut parameters) = (text(&tool["name"]), tool["examples"][0]["arguments"].clone());
        parameters.get_mut("change").into_iter().for_each(|example| *example = change.clone());
        if !name.contains("screen") && name != "commit_change" {
            let reply = navigator.text("render_screen", json!({"path": "/", "action": name, "parameters": parameters}));
            let last = printed_calls(&reply).pop().unwrap();
            assert!(matches!(text(&last["tool"]), "render_screen" | "commit_change"), "{reply}");
        }
    }
}
