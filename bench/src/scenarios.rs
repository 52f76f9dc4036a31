//! The operations that are timed. Each rotates over many requests, and knows the right answer to each.

use serde_json::{Value as Json, json};

use crate::data::{Data, RARE_WORDS, STATUSES};
use crate::docent::{customer_id, order_id};
use crate::load::Probe;

const FIELDS: &str = "id,customer.name,status,total,created,note";
const ORDERS: &str = "/api/v1/data/bench/order";
const VARIETY: usize = 2000;

#[derive(Default)]
pub struct Scenario {
    pub name: &'static str,
    pub mcp: Vec<Probe>,
    pub rest: Vec<Probe>,
    pub peer: Vec<Probe>,
}

impl Scenario {
    fn named(name: &'static str) -> Self {
        Self { name, ..Self::default() }
    }

    /// A `list_records` call through both of Docent's interfaces. All its arguments are text.
    fn list(&mut self, token: &str, mut arguments: Json, expected: [&str; 2]) {
        let pairs = arguments.as_object().into_iter().flatten();
        let query: Vec<String> = pairs
            .map(|(name, value)| format!("{name}={}", value.as_str().unwrap_or_default().replace(' ', "+")))
            .collect();
        self.rest.push(Probe::http("GET", &format!("{ORDERS}?{}", query.join("&")), token, None, expected[1]));
        (arguments["app"], arguments["object"]) = ("bench".into(), "order".into());
        self.mcp.push(Probe::mcp(token, "list_records", &arguments, expected[0]));
    }
}

/// Writes come last, so that every read sees the same data on both servers.
pub fn all(data: &Data, token: &str) -> Vec<Scenario> {
    let mut random = fastrand::Rng::with_seed(2);
    let peer = |tool: &str, value: Json, expected: &str| Probe::mcp("", tool, &json!({"v": value}), expected);

    let (mut get, mut record) = (Scenario::named("Get by id"), Scenario::named("Screen of a record"));
    for index in (0..VARIETY).map(|_| random.usize(..data.orders.len())) {
        let (id, created) = (order_id(index + 1), data.orders[index].created.to_string());
        get.mcp.push(Probe::mcp(token, "get_record", &json!({"app": "bench", "object": "order", "id": id}), &created));
        get.rest.push(Probe::http("GET", &format!("{ORDERS}/{id}"), token, None, &created));
        get.peer.push(peer("get", json!(index + 1), &created));
        render(&mut record, token, &json!({"path": format!("/bench/Order/{id}")}), &created);
    }

    let (mut page, mut counted) =
        (Scenario::named("Page of 20 with a related name"), Scenario::named("Page with its total"));
    let mut screen = Scenario::named("Screen of that page and total");
    for status in STATUSES {
        let matching = || data.orders.iter().filter(|order| order.status == status);
        let newest = matching().map(|order| order.created).max().unwrap_or_default().to_string();
        let mut arguments = json!({"filter": format!("status eq '{status}'"), "sort": "-created", "fields": FIELDS});
        page.list(token, arguments.clone(), [&newest, &newest]);
        page.peer.push(peer("page", json!(status), &newest));
        let total = matching().count();
        arguments["count"] = "true".into();
        counted.list(token, arguments, [&format!(" {total}\\n"), &format!("\"total\":{total}")]);
        counted.peer.push(peer("counted", json!(status), &format!("\\\"matches\\\":{total}")));
        render(
            &mut screen,
            token,
            &json!({"path": "/bench/Order/FindOrder", "parameters": {"status": status}}),
            &newest,
        );
        screen.peer.push(peer("counted", json!(status), &newest));
    }

    let mut search = Scenario::named("Search for a rare word");
    for (word, first) in
        RARE_WORDS.iter().filter_map(|word| Some((word, data.orders.iter().find(|order| order.note.contains(word))?)))
    {
        let created = first.created.to_string();
        search.list(token, json!({"search": word}), [&created, &created]);
        search.peer.push(peer("search", json!(word), &created));
    }

    let mut absent = Scenario::named("Search that finds nothing");
    for word in RARE_WORDS.map(|word| format!("un{word}")) {
        absent.list(token, json!({"search": word}), ["none", "\"records\":[]"]);
        absent.peer.push(peer("search", json!(word), "\"content\":[]"));
    }

    let mut intent = Scenario::named("Search by intent");
    for (query, expected) in
        [("find orders", "FindOrder"), ("change a price", "Product/update"), ("new customer", "Customer/create")]
    {
        intent.mcp.push(Probe::mcp(token, "browse_screens", &json!({"query": query}), expected));
        intent.rest.push(Probe::http(
            "GET",
            &format!("/api/v1/screens?query={}", query.replace(' ', "+")),
            token,
            None,
            expected,
        ));
    }

    let (mut preview, mut create) = (Scenario::named("Preview of a create"), Scenario::named("Create"));
    for customer in (0..VARIETY).map(|_| random.usize(1..=data.customers.len())) {
        let order = json!({"customer": customer_id(customer), "status": "new", "total": "42.50", "created": "2020-01-01T00:00:00Z", "note": "added under load"});
        let mut arguments = json!({"app": "bench", "object": "order", "data": order});
        preview.mcp.push(Probe::mcp(token, "create_record", &arguments, "commit_change"));
        preview.rest.push(Probe::http("POST", &format!("{ORDERS}?dryRun=true"), token, Some(&order), "commit_change"));
        arguments["dryRun"] = false.into();
        create.mcp.push(Probe::mcp(token, "create_record", &arguments, "Saved as"));
        create.rest.push(Probe::http("POST", ORDERS, token, Some(&order), "201 Created"));
        create.peer.push(peer("create", json!(customer), "\\\"id\\\":"));
    }
    vec![get, page, counted, search, absent, screen, record, intent, preview, create]
}

/// A get and a page that give the same answer under each of the app's roles.
pub fn within_rules(data: &Data, token: &str) -> [Scenario; 2] {
    let (mut get, mut page) = (Scenario::named("Get by id"), Scenario::named("Page of 20 with a related name"));
    let is_in_reach = |status: &str| status != "cancelled";
    for (order, number) in data.orders.iter().zip(1..).filter(|(order, _)| is_in_reach(order.status)).take(VARIETY) {
        let arguments = json!({"app": "bench", "object": "order", "id": order_id(number), "fields": "id,customer,status,total,created"});
        get.mcp.push(Probe::mcp(token, "get_record", &arguments, order.created.to_string()));
    }
    for status in STATUSES.into_iter().filter(|status| is_in_reach(status)) {
        let newest = data.orders.iter().filter(|order| order.status == status).map(|order| order.created).max();
        let (newest, fields) = (newest.unwrap_or_default().to_string(), FIELDS.replace(",note", ""));
        let arguments = json!({"filter": format!("status eq '{status}'"), "sort": "-created", "fields": fields});
        page.list(token, arguments, [&newest, &newest]);
    }
    [get, page]
}

fn render(scenario: &mut Scenario, token: &str, arguments: &Json, expected: &str) {
    scenario.mcp.push(Probe::mcp(token, "render_screen", arguments, expected));
    scenario.rest.push(Probe::http("POST", "/api/v1/screens/render", token, Some(arguments), expected));
}
