//! Public data, imported and attached. Each figure is one that its `SOURCE.md` states.

use crate::crawl::crawl_sample;
use crate::insight::figures;
use crate::support::*;

fn shared(path: &str) -> Option<String> {
    Some(format!("{}/{path}", needs("DOCENT_TEST_DATA")?))
}

/// Numbers without the zeros that end their fractions, so that the scale of a column does not count.
fn plain(json: Json) -> Json {
    match json {
        Json::Array(items) => items.into_iter().map(plain).collect(),
        Json::Number(number) => plain(number.to_string().into()),
        Json::String(text) if text.contains('.') && text.parse::<f64>().is_ok() => {
            text.trim_end_matches('0').trim_end_matches('.').into()
        }
        other => other,
    }
}

#[track_caller]
fn assert_totals(docent: &Client, object: &str, metrics: &[&str], expected: Json) {
    assert_eq!(plain(figures(docent, object, json!({"metrics": metrics}))[0].take()), plain(expected));
}

/// The first groups by the first metric, the largest first.
#[track_caller]
fn assert_top(docent: &Client, (object, group): (&str, &str), metrics: &[&str], expected: Json) {
    let sort = [format!("-{}", metrics[0]), group.to_owned()];
    let arguments = json!({"metrics": metrics, "groupBy": [group], "sort": sort, "limit": items(&expected).len()});
    assert_eq!(plain(figures(docent, object, arguments)), plain(expected));
}

fn assert_counts(docent: &Client, counts: &[(&str, u64)]) {
    counts.iter().for_each(|(object, count)| assert_eq!(docent.count(object, ""), *count, "{object}"));
}

/// The same calls serve both copies, since a name is found in any spelling.
fn assert_northwind(docent: &Client, shippers: u64) {
    const NET: &str = "sum(unitPrice * quantity * (1 - discount))";
    assert_counts(
        docent,
        &[("orders", 830), ("order_details", 2155), ("customers", 91), ("products", 77), ("suppliers", 29)],
    );
    assert_counts(
        docent,
        &[("categories", 8), ("employees", 9), ("shippers", shippers), ("regions", 4), ("territories", 53)],
    );
    assert_counts(docent, &[("employee_territories", 49)]);
    let metrics = [NET, "sum(unitPrice * quantity)", "sum(quantity)", "sum(order.freight)"];
    assert_totals(docent, "order_details", &metrics, json!(["1265793.0395", "1354458.59", 51317, "64942.69"]));
    let metrics = ["sum(freight)", "min(orderDate)", "max(orderDate)"];
    assert_totals(docent, "orders", &metrics, json!(["64942.69", "1996-07-04", "1998-05-06"]));
    let top = |group, expected| assert_top(docent, ("order_details", group), &[NET], expected);
    top("year(order.orderDate)", json!([[1997, "617085.2035"], [1998, "440623.866"], [1996, "208083.97"]]));
    top(
        "order.customer",
        json!([
            ["QUICK", "QUICK-Stop", "110277.305"],
            ["ERNSH", "Ernst Handel", "104874.9785"],
            ["SAVEA", "Save-a-lot Markets", "104361.95"]
        ]),
    );
    top("product.productName", json!([["Côte de Blaye", "141396.735"]]));
    top("product.category.categoryName", json!([["Beverages", "267868.18"]]));
    top("order.employee.lastName", json!([["Peacock", "232890.846"]]));
    assert_eq!(docent.ids("customers", "not orders/any()"), json!(["FISSA", "PARIS"]));
    assert_eq!(docent.count("orders", "shippedDate eq null"), 21);
    assert_eq!(docent.count("orders", "shippedDate gt requiredDate"), 37);
    let countries = json!([["Germany", 122], ["USA", 122], ["Brazil", 83], ["France", 77]]);
    assert_top(docent, ("orders", "shipCountry"), &["count"], countries);
    assert_eq!((docent.count("products", "id lt 5"), docent.count("orders", "id ge 9000")), (4, 830));
    assert_totals(docent, "products", &["max(id)"], json!([77]));
    let page = docent.call("list_records", json!({"object": "products", "sort": ["-id"], "limit": 68}));
    let rest = docent.call("list_records", json!({"object": "products", "sort": ["-id"], "cursor": page["next"]}));
    assert_eq!(column(&rest["records"], "id"), json!(["9", "8", "7", "6", "5", "4", "3", "2", "1"]));
    for (query, first) in [("best customers", "QUICK"), ("sales by category", "Beverages")] {
        let found = docent.call("browse_screens", json!({"query": query}));
        let totals = items(&found["uiNarrative"]["actions"]).iter().find(|offer| offer["name"] == "aggregate_records");
        assert_has(&docent.follow(&totals.unwrap()["call"])["records"][0], &[first]);
    }
    assert_eq!(docent.count("territories", "startswith(id,'0')"), 12);
    assert_eq!(docent.count("employees", "reportsTo.lastName eq 'Fuller'"), 5);
    assert_eq!(docent.count("orders", "shipVia.companyName eq 'Speedy Express'"), 249);
}

fn crawl_and_examine(docent: &Docent, url: Option<&str>) {
    crawl_sample(&docent.as_agent("navigator"), 150, 2);
    assert!(docent.store.check_conformance(&docent.app, url) > 500);
}

#[test]
fn northwind_as_csv() {
    let Some(folder) = shared("northwind") else { return };
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path().display().to_string());
    let (files, store): (Vec<String>, _) = (files.filter(|file| file.ends_with(".csv")).collect(), Store::new());
    let import =
        [&["import", "--app", "northwind", "--yes"], &files.iter().map(String::as_str).collect::<Vec<_>>()[..]]
            .concat();
    let plan = store.run(&import);
    assert_has(&plan, &["830 rows into the new object order", "relation to shipper", "Saved as"]);
    let docent = Docent::on(store, "northwind", &[]);
    assert_northwind(&docent, 3);
    assert_eq!(docent.count("products", "discontinued eq true"), 8);
    crawl_and_examine(&docent, None);

    let again = docent.store.run(&import);
    assert_has(&again, &["order (830 unchanged)", "order_detail (2155 unchanged)", "employee (9 unchanged)"]);
    let changes = docent.call("list_changes", json!({"status": "committed"}))["changes"].take();
    docent.undo(items(&changes).last().unwrap());
    assert_eq!(docent.call("list_apps", json!({}))["apps"], json!([]));
}

#[test]
fn northwind_in_postgres() {
    let Some((script, server)) = shared("northwind/northwind.sql").zip(needs("DOCENT_TEST_POSTGRES")) else { return };
    let (database, store) = (Database::create(&server), Store::new());
    database.run(&std::fs::read_to_string(script).unwrap());
    store.run(&["attach", "postgres", "northwind", &database.url, "--writable"]);
    let docent = Docent::on(store, "northwind", &[]);
    assert_northwind(&docent, 6);
    assert_counts(&docent, &[("us_states", 51), ("customer_demographics", 0), ("customer_customer_demo", 0)]);
    assert_eq!(docent.count("products", "discontinued eq 1"), 10);
    let missing =
        docent.fail("invalid", "create_record", json!({"object": "shippers", "data": {"company_name": "Kite"}}));
    assert_eq!(missing["problems"][0]["field"], "id");
    crawl_and_examine(&docent, Some(&database.url));
}

#[test]
fn chinook_in_sqlite() {
    let Some(original) = shared("chinook/chinook.sqlite") else { return };
    let (bytes, store) = (std::fs::read(original).unwrap(), Store::new());
    let file = store.file("chinook.sqlite", &bytes);
    store.run(&["attach", "sqlite", "music", &file]);
    let docent = Docent::on(store, "music", &[]);
    assert_counts(
        &docent,
        &[("Album", 347), ("Artist", 275), ("Customer", 59), ("Employee", 8), ("Genre", 25), ("Invoice", 412)],
    );
    assert_counts(
        &docent,
        &[("InvoiceLine", 2240), ("MediaType", 5), ("Playlist", 18), ("PlaylistTrack", 8715), ("Track", 3503)],
    );
    const SALES: &str = "sum(UnitPrice * Quantity)";
    assert_totals(&docent, "InvoiceLine", &[SALES, "sum(Invoice.Total)"], json!(["2328.60", "2328.60"]));
    let years = json!([[2022, "481.45"], [2024, "477.53"], [2023, "469.58"], [2025, "450.58"], [2021, "449.46"]]);
    assert_top(&docent, ("Invoice", "year(InvoiceDate)"), &["sum(Total)"], years);
    let countries = json!([["USA", "523.06", 91], ["Canada", "303.96", 56], ["France", "195.10", 35]]);
    assert_top(&docent, ("Invoice", "BillingCountry"), &["sum(Total)", "count"], countries);
    let genres = json!([["Rock", "826.65"], ["Latin", "382.14"], ["Metal", "261.36"]]);
    assert_top(&docent, ("InvoiceLine", "Track.Genre.Name"), &[SALES], genres);
    let artists = json!([["Iron Maiden", "138.60"], ["U2", "105.93"], ["Metallica", "90.09"]]);
    assert_top(&docent, ("InvoiceLine", "Track.Album.Artist.Name"), &[SALES], artists);
    assert_top(
        &docent,
        ("Invoice", "CustomerId"),
        &["sum(Total)"],
        json!([["6", "Holý", "49.62"], ["26", "Cunningham", "47.62"]]),
    );
    assert_eq!(docent.count("Track", "not InvoiceLines/any()"), 1519);
    assert_eq!(docent.count("Track", "Composer eq null"), 977);
    assert_eq!(docent.count("Artist", "not Albums/any()"), 71);
    crawl_sample(&docent.as_agent("operator"), 100, 2);
    assert!(std::fs::read(&file).unwrap() == bytes, "reading has changed the file");

    docent.store.run(&["attach", "sqlite", "music", &file, "--writable"]);
    crawl_and_examine(&docent, None);
}

#[test]
fn the_demo_conforms() {
    assert!(Docent::shop().store.check_conformance("shop", None) > 300);
}

#[test]
fn spreadsheets_as_people_save_them() {
    let Some(folder) = shared("spreadsheets") else { return };
    let docent = Docent::on(Store::new(), "files", &[]);
    let import = |file: &str, object: &str, more: &[&str]| {
        docent.store.try_run(
            &[&["import", &format!("{folder}/{file}"), "--app", "files", "--object", object, "--yes"], more].concat(),
        )
    };
    let has = |file: &str, object: &str, more: &[&str], metrics: &[&str], expected: Json| {
        let output = import(file, object, more);
        assert!(output.status.success(), "{}", printed(&output));
        assert_totals(&docent, object, metrics, expected);
    };
    assert_has(printed(&import("table-with-accents.csv", "hotel", &[])), &["ambiguous", "--dates", "day-first"]);
    let metrics = ["count", "sum(average_price)", "sum(rev_par)", "count_distinct(date)", "max(date)"];
    let expected = json!([638, "68796.43397465", "47425.47026075", 58, "2017-10-01"]);
    has("table-with-accents.csv", "hotel", &["--dates", "day-first"], &metrics, expected);
    assert_eq!(docent.count("hotel", "quartier eq 'Quartier Européen'"), 58);
    let metrics = ["count", "sum(total)", "sum(montgomery_gi_bill_active_duty)"];
    has("FY09_EDU_Recipients_by_State.csv", "fy09", &[], &metrics, json!([52, 506914, 325723]));
    assert_eq!(docent.count("fy09", "startswith(id,'0')"), 7);
    let metrics = ["count", "sum(total)", "sum(post_9_11gi_bill_program)"];
    has("Datagov_FY10_EDU_recp_by_State.csv", "fy10", &[], &metrics, json!([53, 800074, 382076]));
    let metrics = ["count", "sum(m01)", "sum(m09)", "count_distinct(employee_id)"];
    has("ResellerSalesTargets.csv", "target", &[], &metrics, json!([81, 23600, 153425, 18]));
    let metrics = [
        "count",
        "sum(median_household_income)",
        "sum(clinton_margin_improvement_over_obama)",
        "min(date)",
        "max(date)",
    ];
    has("special-elections.csv", "election", &[], &metrics, json!([200, 13373224, -367, "2017-01-31", "2018-03-27"]));
    has("2018_Sales_Total_Tabs.xlsx", "sale", &[], &["count", "sum(ext_price)"], json!([299, "413560.62"]));
    assert_eq!(docent.count("sale", "quantity lt 0"), 7);
}
