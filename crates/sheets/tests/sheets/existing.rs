//! Importing into an object that exists.

use docent_model::Result;
use docent_sheets::Plan;
use serde_json::json;

use crate::support::*;

fn plan(text: &str, given: &str) -> Result<Plan> {
    let product = json!({
        "name": "product",
        "aliases": ["article"],
        "relations": [{"name": "parent", "to": "product"}, {"name": "parts", "to": "product", "many": true}],
        "properties": [
            {"name": "sku", "unique": true},
            {"name": "price", "type": "decimal", "title": "Net price", "aliases": ["cost"]},
            {"name": "double", "type": "decimal", "formula": "price * 2"},
            {"name": "size", "choices": ["small", "large"]},
            {"name": "seen", "type": "datetime"},
        ],
    });
    let app = app(json!({"name": "shop", "timeZone": "Europe/Berlin", "objects": [product]}));
    Plan::new(&[file("Articles (1).csv", text)], &app, &options(given)).and_then(|plan| plan.bad.check().map(|()| plan))
}

#[test]
fn columns_match_by_name_alias_and_title() {
    let text = "SKU;NET_PRICE;Double;Size;parent id;parts;seen\n007;1,5 €;3;LARGE;Blue nut;a, b;31.1.2024 12:00\n";
    let plan = plan(text, "").unwrap();
    let load = &plan.loads[0];
    assert_eq!((load.is_new, load.fields.join(" ")), (false, "sku price size parent parts seen".into()));
    assert_eq!(shown(load), "007|1.50|large|Blue nut|[\"a\",\"b\"]|2024-01-31T11:00:00Z");
    says(plan.text(), "ignored, since double is computed");
}

#[test]
fn keys() {
    let key = |text, given| plan(text, given).unwrap().loads[0].key.join(" ");
    assert_eq!(key("id,sku\n,a\n,b", ""), "id");
    assert_eq!(key("id,sku\n1,a", "key=SKU"), "sku");
    assert_eq!(key("sku,cost\na,1", ""), "sku");
    assert_eq!(key("size,cost\nsmall,1", ""), "");
    assert_eq!(plan("size,cost\nsmall,1", "key=sku").unwrap_err().problems[0].field, "key");
    says(plan("sku,cost\na,1\na,2", "").unwrap_err(), "repeats the key of \"Articles (1).csv\" row 2");
}

#[test]
fn an_unmatched_column_is_refused() {
    let error = plan("sku,prise\na,1", "").unwrap_err();
    for part in ["Did you mean price?", "map", "skip"] {
        says(&error, part);
    }
    assert_eq!(plan("sku,prise\na,1", "map=prise=price").unwrap().loads[0].fields, ["sku", "price"]);
    assert_eq!(plan("sku,prise\na,1", "skip=prise").unwrap().loads[0].fields, ["sku"]);
    says(plan("price,cost\n1,1", "").unwrap_err(), "both mean price");
}

#[test]
fn nothing_is_rounded_or_guessed() {
    let error = plan("price,size,seen\n1.2345,huge,2024-10-27 02:30\n$1,small,\n€1,small,", "").unwrap_err();
    assert_eq!(error.problems.len(), 4);
    for part in ["more than 2 decimal places", "not a known choice", "clock change", "an amount in $"] {
        says(&error, part);
    }
}
