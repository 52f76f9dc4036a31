//! Exact figures, and a first look at unknown data.

use docent_model::names::Notes;
use docent_model::{Call, Json, Object, Result};
use serde_json::json;

use super::records::{QUERY, on_object};
use super::{APP, OBJECT};
use crate::access::Power;
use crate::answer::{Answer, List};
use crate::catalog::{Api, Arguments, Kind, Parameter, Tool};
use crate::insight::{self, TotalsPlan};
use crate::read::Desk;

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "aggregate_records",
        title: "Total records",
        description: "Exact counts and totals, by group.",
        power: Power::Read,
        destructive: false,
        api: Api::new("GET", "/api/v1/aggregates/{app}/{object}"),
        parameters: &[
            APP,
            OBJECT.needed(),
            Parameter::optional("metrics", Kind::Texts)
                .or(&["metric", "aggregates", "measures"])
                .about("Like [\"count\",\"sum(price*quantity)\"]; also avg, min, max, count_distinct")
                .needed(),
            Parameter::optional("groupBy", Kind::Texts).about("Like [\"customer.country\",\"month(placed_at)\"]"),
            QUERY[0].about(""),
            QUERY[2].about(""),
            QUERY[4].about(""),
            QUERY[5],
        ],
        handler: |context, arguments| on_object(context, arguments, |_, given| given.has("groupBy"), aggregate_records),
    },
    Tool {
        name: "profile_object_data",
        title: "Profile the data",
        description: "Each field's empties, distinct values, range and commonest values, and oddities worth a look.",
        power: Power::Read,
        destructive: false,
        api: Api::new("GET", "/api/v1/profiles/{app}/{object}"),
        parameters: &[APP, OBJECT.needed(), Parameter::optional("fields", Kind::Texts).about("By default all")],
        handler: |context, arguments| on_object(context, arguments, |_, _| false, insight::profile),
    },
    Tool {
        name: "suggest_filters",
        title: "Suggest filters",
        description: "Useful filters for an object, each with its count and its call.",
        power: Power::Read,
        destructive: false,
        api: Api::new("GET", "/api/v1/suggestions/{app}/{object}"),
        parameters: &[APP, OBJECT.needed()],
        handler: |context, arguments| {
            on_object(context, arguments, |_, _| false, |desk, object, _, _| insight::suggest(desk, object))
        },
    },
];

fn aggregate_records(desk: &Desk, object: &Object, arguments: &Arguments, notes: &mut Notes) -> Result<Answer> {
    let table = TotalsPlan::new(&desk.access, object, arguments, notes)?.run(desk, notes)?;
    let call = match &table.next {
        Some(next) => {
            let mut arguments = arguments.0.clone();
            arguments.insert("cursor".to_owned(), next.as_str().into());
            ("More", Call::new("aggregate_records", Json::Object(arguments)))
        }
        None => {
            let records = json!({"app": desk.app().name, "object": object.name, "filter": arguments.text("filter")});
            ("The records", Call::new("list_records", records))
        }
    };
    Ok(Answer::List(List::titled(if arguments.list("groupBy").is_empty() { "Totals" } else { "Groups" }, table, call)))
}
