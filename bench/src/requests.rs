//! Each operation as Docent is asked for it, over MCP and over REST.

use serde_json::{Value as Json, json};

use crate::data::{Order, Schema};
use crate::docent::{customer_id, order_id};
use crate::load::Probe;
use crate::scenarios::{Ask, Question};

pub struct Requests {
    pub schema: &'static Schema,
    pub token: String,
}

impl Requests {
    /// The tool and its arguments.
    pub fn call(&self, ask: &Ask) -> (&'static str, Json) {
        let Schema { order, customer, status, total, created, note, screens, .. } = self.schema;
        let on_orders = |tool, mut arguments: Json| {
            (arguments["app"], arguments["object"]) = ("bench".into(), (*order).into());
            (tool, arguments)
        };
        let page = |value: &str, count: bool| {
            let fields = format!("id,{customer}.name,{status},{total},{created},{note}");
            json!({"filter": format!("{status} eq '{value}'"), "sort": format!("-{created}"), "fields": fields, "count": count})
        };
        let data = |number: usize| {
            Json::from_iter(Order::new(self.schema, number).values(self.schema, customer_id(number).into()))
        };
        match ask {
            Ask::Get(number) => on_orders("get_record", json!({"id": order_id(*number)})),
            Ask::Page(value) => on_orders("list_records", page(value, false)),
            Ask::CountedPage(value) => on_orders("list_records", page(value, true)),
            Ask::Sum => on_orders("aggregate_records", json!({"metrics": format!("sum({total})"), "groupBy": status})),
            Ask::Search(word) => on_orders("list_records", json!({"search": word})),
            Ask::Create { customer } => on_orders("create_record", json!({"data": data(*customer), "dryRun": false})),
            Ask::Preview { customer } => on_orders("create_record", json!({"data": data(*customer), "dryRun": true})),
            Ask::ListScreen(value) => ("render_screen", json!({"path": screens[1], "parameters": {*status: value}})),
            Ask::RecordScreen(number) => {
                ("render_screen", json!({"path": format!("{}/{}", screens[0], order_id(*number))}))
            }
            Ask::Intent(query) => ("browse_screens", json!({"query": query})),
        }
    }

    pub fn mcp(&self, (ask, expected): &Question) -> Probe {
        let (tool, arguments) = self.call(ask);
        let otherwise = if tool == "create_record" { "Saved as" } else { "none" };
        Probe::mcp(&self.token, tool, &arguments, expected.as_deref().unwrap_or(otherwise))
    }

    pub fn rest(&self, (ask, expected): &Question) -> Probe {
        let (tool, arguments) = self.call(ask);
        let text = |value: &Json| value.as_str().map_or_else(|| value.to_string(), |text| text.replace(' ', "+"));
        let in_query = arguments
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(name, _)| !matches!(&***name, "app" | "object" | "data"));
        let query = in_query.map(|(name, value)| format!("{name}={}", text(value))).collect::<Vec<_>>().join("&");
        let under = |route: &str| format!("/api/v1/{route}/bench/{}", self.schema.order);
        let (method, path, body) = match tool {
            "get_record" => ("GET", format!("{}/{}", under("data"), text(&arguments["id"])), None),
            "list_records" => ("GET", format!("{}?{query}", under("data")), None),
            "aggregate_records" => ("GET", format!("{}?{query}", under("aggregates")), None),
            "create_record" => ("POST", format!("{}?{query}", under("data")), Some(&arguments["data"])),
            "render_screen" => ("POST", "/api/v1/screens/render".to_owned(), Some(&arguments)),
            _ => ("GET", format!("/api/v1/screens?{query}"), None),
        };
        let otherwise = if tool == "create_record" { "201 Created" } else { "\"records\":[]" };
        Probe::http(method, &path, &self.token, body, expected.as_deref().unwrap_or(otherwise))
    }
}
