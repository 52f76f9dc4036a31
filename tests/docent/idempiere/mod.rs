//! An attached iDempiere, through the tools: its REST plugin is a stand-in, and its database a real PostgreSQL.

mod agent;
mod dictionary;
mod errands;
mod reading;
mod screens;
mod writing;

use crate::support::*;

const ADMIN: [&str; 8] = ["--user", "GardenAdmin", "--password", "GardenAdmin", "--role", "102", "--org", "HQ"];
const SUPERUSER: [&str; 10] =
    ["--user", "SuperUser", "--password", "System", "--tenant", "11", "--role", "102", "--org", "11"];
const SECRET: &str = "planted-secret";

fn data() -> Option<String> {
    needs("DOCENT_TEST_DATA").map(|folder| format!("{folder}/idempiere"))
}

struct Erp {
    server: StandIn,
    docent: Docent,
}

impl std::ops::Deref for Erp {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.docent
    }
}

impl Erp {
    fn attached(options: &[&str]) -> Option<Self> {
        Self::on(Store::new(), options)
    }

    fn on(store: Store, options: &[&str]) -> Option<Self> {
        let server = StandIn::start("idempiere", &["--data", &data()?]);
        store.run(&[&["attach", "idempiere", "erp", "--url", &server.url], options].concat());
        let erp = Self { server, docent: Docent::on(store, "erp", &[]) };
        erp.requests();
        Some(erp)
    }

    fn writable(account: &[&str]) -> Option<Self> {
        Self::attached(&[account, &["--writable"]].concat())
    }

    /// Those since this was last asked.
    fn requests(&self) -> Vec<Json> {
        items(&self.server.control("GET", "requests", Json::Null)).to_vec()
    }

    /// Of those, the ones that could save something, as `METHOD path`.
    fn writes(&self) -> Vec<String> {
        let saves = |own: &&Json| {
            own["method"] != "GET" && own["query"]["$save"] != "false" && !text(&own["path"]).contains("/auth/")
        };
        self.requests()
            .iter()
            .filter(saves)
            .map(|own| format!("{} {}", text(&own["method"]), &text(&own["path"])[7..]))
            .collect()
    }

    fn stored(&self, table: &str) -> Vec<Json> {
        items(&self.server.control("GET", &format!("rows/{table}"), Json::Null)).to_vec()
    }

    fn plant(&self, table: &str, rows: impl IntoIterator<Item = Json>) -> Json {
        self.server.control("POST", &format!("rows/{table}"), rows.into_iter().collect())["ids"].take()
    }

    fn fault(&self, request: &str, then: &str) {
        let (method, path) = request.split_once(' ').unwrap();
        self.server.control("POST", "faults", json!({"match": format!("{method} /api/v1{path}"), "then": then}));
    }

    fn set(&self, settings: Json) {
        self.server.control("POST", "settings", settings);
    }
}

fn list(client: &Client, object: &str, filter: &str, fields: &[&str], sort: &str) -> Json {
    let arguments = json!({"object": object, "filter": filter, "fields": fields, "sort": sort, "limit": 1000});
    client.call("list_records", arguments)["records"].take()
}

#[track_caller]
fn outage(client: &Client, tool: &str, arguments: Json) -> Json {
    let error = client.error_of(tool, arguments);
    assert_eq!(error["code"], "unavailable", "{error:#}");
    error
}

/// What `SOURCE.md` says of the dictionary.
fn check_dictionary(client: &Client) {
    for (object, filter, count) in [
        ("AD_Window", "", 267),
        ("AD_Window", "IsActive", 262),
        ("AD_Process", "", 249),
        ("AD_Process", "IsActive eq true", 247),
        ("AD_Process", "IsReport", 79),
        ("AD_Table", "", 657),
        ("AD_Table", "IsActive", 655),
        ("AD_Table", "IsView eq 'Y'", 74),
        ("AD_Column", "AD_Table_ID eq 291", 65),
        ("AD_Column", "AD_Table_ID.TableName eq 'C_BPartner' and IsMandatory", 21),
    ] {
        assert_eq!(client.count(object, filter), count, "{object} {filter}");
    }
    let tabs =
        list(client, "AD_Tab", "AD_Window_ID eq 'Sales Order'", &["id", "Name", "AD_Table_ID.TableName"], "SeqNo");
    assert_eq!(column(&tabs, "Name"), json!(["Order", "Order Line", "Order Tax"]));
    assert_eq!(column(&tabs, "AD_Table_ID.TableName"), json!(["C_Order", "C_OrderLine", "C_OrderTax"]));
    let fields = items(&tabs).iter().map(|tab| client.count("AD_Field", &format!("AD_Tab_ID eq {}", text(&tab["id"]))));
    assert_eq!(fields.collect::<Vec<_>>(), [67, 49, 9]);
    let agent = client.as_agent("idempiere");
    for name in ["119", "C_Invoice_Generate", "c_invoice_generate"] {
        let parameters = &agent.call("getProcessInfo", json!({"processId": name}))["record"]["AD_Process_Para"];
        let names = ["DateInvoiced", "AD_Org_ID", "C_Order_ID", "C_BPartner_ID", "DocAction", "ConsolidateDocument"];
        assert_eq!(column(parameters, "ColumnName"), json!(names));
        assert_eq!(column(parameters, "IsMandatory"), json!([false, true, false, false, true, false]));
    }
    assert_eq!(
        column(&list(client, "AD_Process_Para", "AD_Process_ID eq 145 and IsRange", &["ColumnName"], ""), "ColumnName"),
        json!(["DaysDue"])
    );
    assert_eq!(client.ids("AD_Window", "Name eq 'Invoice (Customer)'"), json!(["167"]));
    let found = printed_calls(&client.text("browse_screens", json!({"query": "sales order"})));
    assert_eq!(found[0]["arguments"], json!({"path": "/erp/SalesOrders/SalesOrder"}));
}
