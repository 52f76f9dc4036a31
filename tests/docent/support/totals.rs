//! The check that an object's running totals are those of its records.

use super::{Client, Json, items, json, text};

/// A filter on the id is true of every record, and makes the database go through them. Gives how many groups there are.
#[track_caller]
pub fn assert_totals_in_step(client: &Client, object: &Json) -> usize {
    let of_types = |types: [&'static str; 2]| {
        let properties = items(&object["properties"]).iter();
        properties.filter(move |own| types.iter().any(|kind| own["type"] == *kind)).map(|own| text(&own["name"]))
    };
    let sums = of_types(["integer", "decimal"]).map(|name| format!("sum({name})"));
    let (metrics, keys): (Vec<_>, Vec<_>) =
        (sums.chain(["count".to_owned()]).collect(), of_types(["choice", "boolean"]).take(2).collect());
    let [running, counted] = [None, Some("id ne null")].map(|filter| {
        let query = json!({"object": object["name"], "metrics": metrics, "groupBy": keys, "filter": filter});
        client.call("aggregate_records", query)["records"].take()
    });
    assert_eq!(running, counted, "{object}");
    items(&counted).len()
}
