//! An attached Moqui, through the tools, against the stand-in.

mod access;
mod markup;
mod tasks;
mod traps;

use crate::crawl::{calls_in, crawl_sample};
use crate::support::*;

const COMPONENTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/standins/moqui/components");
const LOGIN: [&str; 4] = ["--user", "john.doe", "--password", "moqui"];
const PRODUCTS: &str = "/PopCommerce/Catalog/Product/FindProduct";
const PRICES: &str = "/PopCommerce/Catalog/Product/EditPrices";
const ORDERS: &str = "/PopCommerce/Order/FindOrder";
const ORDER: &str = "/PopCommerce/Order/OrderDetail";

struct Shop {
    moqui: StandIn,
    docent: Docent,
}

impl std::ops::Deref for Shop {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.docent
    }
}

impl Shop {
    fn attached(options: &[&str], serving: &[&str]) -> Self {
        let (moqui, store) = (StandIn::start("moqui", &[]), Store::new());
        store.run(&[&["attach", "moqui", "PopCommerce", "--url", &moqui.url], options].concat());
        let shop = Self { moqui, docent: Docent::on(store, "PopCommerce", serving) };
        shop.requests();
        shop
    }

    fn typed() -> Self {
        Self::attached(&[&LOGIN[..], &["--writable", "--components", COMPONENTS]].concat(), &[])
    }

    fn untyped() -> Self {
        Self::attached(&[&LOGIN[..], &["--writable"]].concat(), &[])
    }

    fn show(&self, path: &str, parameters: Json) -> Json {
        self.call("render_screen", json!({"path": path, "parameters": parameters}))
    }

    fn preview(&self, path: &str, action: &str, parameters: Json) -> Json {
        self.call("render_screen", acting(path, action, parameters))
    }

    fn save(&self, path: &str, action: &str, parameters: Json) -> Json {
        self.commit(&self.preview(path, action, parameters))
    }

    /// Those since this was last asked.
    fn requests(&self) -> Vec<Json> {
        items(&self.moqui.control("GET", "requests", Json::Null)).to_vec()
    }

    /// The bodies of the requests to a path that ends so.
    fn sent_to(&self, end: &str) -> Vec<Json> {
        let sent = self.requests().into_iter().filter(|request| text(&request["path"]).ends_with(end));
        sent.map(|request| text(&request["body"]).parse().unwrap_or_default()).collect()
    }

    fn state(&self) -> Json {
        self.moqui.control("GET", "state", Json::Null)
    }

    fn stored(&self, entity: &str, key: &str, id: &str) -> Vec<Json> {
        items(&self.state()["data"][entity]).iter().filter(|row| row[key] == id).cloned().collect()
    }

    fn price(&self, id: &str) -> f64 {
        self.stored("ProductPrice", "productPriceId", id)[0]["price"].to_string().trim_matches('"').parse().unwrap()
    }

    fn fault(&self, request: &str, then: &str) {
        self.moqui.control("POST", "faults", json!({"match": request, "then": then}));
    }

    fn set(&self, settings: Json) {
        self.moqui.control("POST", "settings", settings);
    }
}

fn acting(path: &str, action: &str, parameters: Json) -> Json {
    json!({"path": path, "action": action, "parameters": parameters})
}

fn repricing(price: &str) -> Json {
    acting(PRICES, "updateProductPrice", json!({"productId": "10001", "price": price}))
}

fn copy_of_components(store: &Store) -> std::path::PathBuf {
    let copy = store.folder().join("components");
    assert!(std::process::Command::new("cp").arg("-r").arg(COMPONENTS).arg(&copy).status().unwrap().success());
    copy
}

fn rows(screen: &Json) -> &Json {
    &screen["lists"][0]["records"]
}

/// Follows every call that stays on a screen, checking each answer's size. Gives all that they said.
fn read_whole(client: &Client, path: &str, parameters: Json) -> String {
    let (mut ahead, mut said) = (vec![json!({"path": path, "parameters": parameters})], String::new());
    let (mut seen, mut most) = (Vec::new(), 0);
    while let Some(arguments) = ahead.pop() {
        if seen.contains(&arguments) {
            continue;
        }
        let (body, mut calls) = (client.execute("render_screen", arguments.clone()), Vec::new());
        let printed = body["text"].as_str().unwrap_or_else(|| panic!("{arguments} gave {body}"));
        most = most.max(tokens(printed));
        assert!(most <= MOST_TOKENS, "{arguments} is {most} tokens:\n{printed}");
        calls_in(&body["result"]["uiNarrative"]["navigation"], &mut calls);
        ahead.extend(calls.into_iter().map(|call| call["arguments"].clone()).filter(|next| {
            next["path"] == path && ["_part", "pageIndex"].iter().any(|key| next["parameters"].get(key).is_some())
        }));
        said.push_str(printed);
        seen.push(arguments);
    }
    println!("{path}: {} answers of at most {most} tokens", seen.len());
    said
}

/// Nothing is fetched but screens, menus and what Moqui offers for reading, and nothing is written.
fn crawl(shop: &Shop, client: &Client, at_least: usize) -> Vec<Json> {
    let before = shop.state();
    let commits = crawl_sample(&client.as_agent("moqui"), at_least, 4);
    for request in shop.requests().iter().filter(|request| request["method"] == "GET") {
        let path = text(&request["path"]);
        let screen = path.trim_end_matches(".qvt").trim_end_matches("/actions").rsplit('/').next().unwrap();
        let is_screen = screen.starts_with(char::is_uppercase) || screen == "dashboard";
        assert!(is_screen || path.starts_with("/menuData/") || path.starts_with("/rest/"), "{path} was fetched");
    }
    assert_eq!(shop.state(), before);
    commits
}

#[test]
fn every_printed_call_works_with_components() {
    let shop = Shop::typed();
    assert!(!crawl(&shop, &shop, 150).is_empty());
}

#[test]
fn every_printed_call_works_without_them() {
    let shop = Shop::untyped();
    assert!(!crawl(&shop, &shop.docent.client(&["--user", "olga", "--role", "operator"]), 100).is_empty());
}

#[test]
fn a_viewer_is_offered_nothing_to_commit() {
    let shop = Shop::typed();
    assert!(crawl(&shop, &shop.docent.client(&["--user", "vera", "--role", "viewer"]), 50).is_empty());
}

#[test]
fn every_spelling_of_a_path_resolves_and_the_admin_root_comes_first() {
    for shop in [Shop::typed(), Shop::untyped()] {
        for path in [
            "/PopCommerce/PopCommerceAdmin/Catalog/Product",
            "/PopCommerce/Catalog/Product",
            "PopCommerce.PopCommerceAdmin.Catalog.Product",
            "PopCommerce.Catalog.Product.FindProduct",
            "/popcommerce/catalog/products/findproduct/",
            "/PopCommerce/apps/PopcAdmin/Catalog/Product",
        ] {
            assert_eq!(shop.call("browse_screens", json!({"path": path}))["path"], PRODUCTS, "{path}");
        }
        assert_eq!(shop.show("/PopCommerce/Order", json!({}))["path"], ORDERS);
        assert_eq!(shop.show("/PopCommerce/popc/Home", json!({}))["path"], "/PopCommerce/popc/Home");
        let error = shop.fail("not_found", "render_screen", json!({"path": "/PopCommerce/Catalog/Prodcut"}));
        assert_has(&error["message"], &["Prodcut", "Did you mean Product"]);
    }
    let shop = Shop::typed();
    for path in ["/PopCommerce/Home", "/PopCommerce/PopCommerceRoot/Home"] {
        assert_eq!(shop.show(path, json!({}))["path"], "/PopCommerce/popc/Home");
    }
}

#[test]
fn search_finds_screens_and_actions_without_asking_moqui() {
    // A visit learns only the actions that its one order offers, and the list leaves out those not yet placed.
    for (shop, placing) in [
        (Shop::typed(), "/PopCommerce/Order/OrderDetail/placeOrder"),
        (Shop::untyped(), "/PopCommerce/_api/mantle/orders/byOrderId/place/placeOrder"),
    ] {
        for (query, path) in [
            ("change a price", "/PopCommerce/Catalog/Product/EditPrices/updateProductPrice"),
            ("create an order", "/PopCommerce/Order/FindOrder/createOrder"),
            ("place the order", placing),
            ("find a customer", "/PopCommerce/Customer/FindCustomer"),
            ("find products", PRODUCTS),
        ] {
            let found = printed_calls(&shop.text("browse_screens", json!({"query": query})));
            assert_eq!(found[0]["arguments"]["path"], path, "{query}");
        }
        assert_eq!(shop.requests(), Vec::<Json>::new());
    }
}

#[test]
fn a_long_order_is_bounded_and_nothing_of_it_is_lost() {
    let shop = Shop::typed();
    for number in 0..18 {
        let item = json!({"orderId": "55400", "itemTypeEnumId": "ItemShipping", "itemDescription": format!("Charge {number} 請求書の説明"), "unitAmount": 1});
        shop.save(ORDER, "createItem", item);
    }
    let said = read_whole(&shop, ORDER, json!({"orderId": "55400"}));
    (0..18).for_each(|number| assert_has(&said, &[&format!("Charge {number} ")]));
    assert_has(&said, &["placeOrder", "addProductItem", "OrderDetail/deleteItem"]);
    assert_has(read_whole(&shop, PRODUCTS, json!({})), &["Blue Enamel Mug", "Yellow Towel", "of 26"]);
    read_whole(&shop, ORDERS, json!({}));
    read_whole(&shop, "/PopCommerce/Order/OrderDetail/updateItem", json!({"orderId": "55400"}));
    read_whole(&shop, "/PopCommerce/_api/mantle/orders/byOrderId/displayInfo", json!({"orderId": "55400"}));
    for path in [PRODUCTS, ORDERS, "/PopCommerce/Customer"] {
        assert!(tokens(&shop.text("get_screen_details", json!({"path": path}))) <= MOST_TOKENS);
    }
}

#[test]
fn the_components_folder_is_not_needed_afterwards_and_a_bad_file_costs_only_itself() {
    let (moqui, store) = (StandIn::start("moqui", &[]), Store::new());
    let copy = copy_of_components(&store);
    std::fs::write(copy.join("SimpleScreens/screen/Bomb.xml"), "<!DOCTYPE a [<!ENTITY b 'c'>]><screen>&b;</screen>")
        .unwrap();
    let attach = [&["attach", "moqui", "PopCommerce", "--url", &moqui.url, "--writable"], &LOGIN[..]].concat();
    assert_has(store.refusal(&[&attach[..], &["--components", &store.file("empty", "")]].concat()), &["no component"]);
    assert_has(
        store.run(&[&attach[..], &["--components", copy.to_str().unwrap()]].concat()),
        &["Left out", "Bomb.xml", "DTD"],
    );
    std::fs::remove_dir_all(copy).unwrap();
    let error = Docent::on(store, "PopCommerce", &[]).fail("invalid", "render_screen", repricing("cheap"));
    assert_eq!(column(&error["problems"], "field"), json!(["price"]));
}

#[test]
fn the_doctor_writes_nothing_and_says_what_fails() {
    let shop = Shop::typed();
    let before = shop.state();
    assert_has(shop.docent.store.run(&["doctor", "PopCommerce"]), &["0 of 8 checks failed", "3 jobs"]);
    assert_eq!(shop.state(), before);
    shop.set(json!({"searchEngine": false}));
    let output = shop.docent.store.try_run(&["doctor", "PopCommerce"]);
    assert!(!output.status.success());
    assert_has(String::from_utf8_lossy(&output.stdout), &["FAIL Its searches", "No Elastic Client", "1 of 8"]);
}

#[test]
fn the_doctor_blames_components_that_the_server_does_not_run() {
    let (moqui, store) = (StandIn::start("moqui", &[]), Store::new());
    let copy = copy_of_components(&store);
    for number in 0..15 {
        std::fs::write(copy.join(format!("PopCommerce/screen/PopCommerceAdmin/Added{number}.xml")), "<screen/>")
            .unwrap();
    }
    let options = ["attach", "moqui", "PopCommerce", "--url", &moqui.url, "--components", copy.to_str().unwrap()];
    store.run(&[&options[..], &LOGIN[..]].concat());
    let said = String::from_utf8(store.try_run(&["doctor", "PopCommerce"]).stdout).unwrap();
    assert_has(said, &["FAIL The components", "/apps/PopcAdmin/Added0", "1 of 8"]);
}

#[test]
fn components_type_what_they_can_and_say_how_much() {
    let (moqui, store) = (StandIn::start("moqui", &[]), Store::new());
    let folder = store.folder().join("own");
    let screen = r#"<screen>
        <transition name="save"><service-call name="Own.save#Thing"/></transition>
        <transition name="lose"><service-call name="Own.lose#Thing"/></transition>
        <transition name="both"><actions><service-call name="Own.save#Thing"/></actions></transition>
        <transition name="leave"><default-response url=".."/></transition></screen>"#;
    for (file, xml) in [
        ("screen/Thing.xml", screen),
        ("screen/Frame.xml", "<screen><widgets><subscreens-active/></widgets></screen>"),
        ("screen/Blank.xml", "<screen/>"),
        ("service/Own.xml", r#"<services><service verb="save" noun="Thing"/></services>"#),
    ] {
        std::fs::create_dir_all(folder.join(file).parent().unwrap()).unwrap();
        std::fs::write(folder.join(file), xml).unwrap();
    }
    let options = ["attach", "moqui", "pop", "--url", &moqui.url, "--components", folder.to_str().unwrap()];
    assert_has(
        store.run(&[&options[..], &LOGIN[..]].concat()),
        &["describe 2 of 3 screens", "Of 4 transitions", "1 of the 2 that call one service", "1 of the 1 that"],
    );
}

#[test]
fn every_screen_and_form_that_links_lead_to_is_bounded() {
    let shop = Shop::typed();
    let mut ahead = vec![json!({"path": "/PopCommerce"}), json!({"path": ORDER, "parameters": {"orderId": "55400"}})];
    let (mut seen, mut most) = (std::collections::HashSet::new(), 0);
    while let Some(arguments) = ahead.pop() {
        if !seen.insert(format!("{} {}", text(&arguments["path"]), arguments["parameters"]["_part"])) {
            continue;
        }
        for (tool, arguments) in
            [("render_screen", arguments.clone()), ("get_screen_details", json!({"path": arguments["path"]}))]
        {
            let said = shop.text(tool, arguments.clone());
            most = most.max(tokens(&said));
            assert!(most <= MOST_TOKENS, "{tool} {arguments} is {most} tokens:\n{said}");
            let opening = printed_calls(&said).into_iter().filter(|call| call["tool"] == "render_screen");
            ahead.extend(opening.map(|call| call["arguments"].clone()).filter(|next| next.get("action").is_none()));
        }
    }
    println!("{} screens of at most {most} tokens", seen.len());
    assert!(seen.len() > 60, "only {} screens were reached", seen.len());
}
