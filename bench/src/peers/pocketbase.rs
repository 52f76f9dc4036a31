//! PocketBase as it is shipped, with a user's token and a rule on each collection. It does not sync each commit.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value as Json, json};

use super::Peer;
use super::tables::{indexes, insert};
use crate::Result;
use crate::data::{Data, Order, Schema, customer};
use crate::load::{Probe, post};
use crate::process::Server;
use crate::scenarios::{Ask, Question};

const EMAIL: &str = "bench@example.com";
const PASSWORD: &str = "for-the-benchmark";
const SIGNED_IN: &str = "@request.auth.id != ''";
const ORDERS: &str = "/api/collections/orders/records";

pub struct PocketBase {
    program: PathBuf,
    folder: PathBuf,
    schema: &'static Schema,
    token: String,
}

fn id(number: usize) -> String {
    format!("{number:015}")
}

impl PocketBase {
    pub fn fill(programs: &Path, folder: &Path, data: &Data) -> Result<Self> {
        let (program, schema) = (programs.join("pocketbase"), data.schema);
        let mut peer = Self { program, folder: folder.to_owned(), schema, token: String::new() };
        peer.command(&["superuser", "upsert", EMAIL, PASSWORD]).output()?;
        peer.token = peer.create_collections(&peer.serve()?)?;

        let mut connection = rusqlite::Connection::open(folder.join("data.db"))?;
        let transaction = connection.transaction()?;
        for number in 1..=data.customers {
            let [name, email] = ["name", "email"].map(|name| (name, customer(number)[name].take()));
            transaction.execute(&insert("customers", &[("id", id(number).into()), name, email]), [])?;
        }
        for (order, number) in data.orders.iter().zip(1..) {
            let mut values = peer.values(order);
            values.push(("id", id(number).into()));
            transaction.execute(&insert("orders", &values), [])?;
        }
        transaction.commit()?;
        connection.execute_batch("ANALYZE")?;
        Ok(peer)
    }

    /// Gives a user's token.
    fn create_collections(&self, server: &Server) -> Result<String> {
        let Schema { customer, status, total, created, note, others, .. } = self.schema;
        let send =
            |path: &str, token: &str, body| post(server.address, &format!("/api/collections{path}"), token, &body);
        let sign_in = |collection: &str| -> Result<String> {
            let reply = send(
                &format!("/{collection}/auth-with-password"),
                "",
                json!({"identity": EMAIL, "password": PASSWORD}),
            )?;
            Ok(reply["token"].as_str().ok_or("no token")?.to_owned())
        };
        let admin = sign_in("_superusers")?;
        let create = |mut collection: Json| {
            let rules = ["listRule", "viewRule", "createRule"];
            rules[..if collection["type"] == "view" { 2 } else { 3 }]
                .iter()
                .for_each(|rule| collection[rule] = SIGNED_IN.into());
            send("", &admin, collection)
        };
        let field = |name: &str, kind: &str| json!({"name": name, "type": kind});
        let customers =
            create(json!({"name": "customers", "fields": [field("name", "text"), field("email", "email")]}))?;
        let relation = json!({"name": customer, "type": "relation", "collectionId": customers["id"], "maxSelect": 1});
        let mut fields =
            vec![relation, field(status, "text"), field(total, "number"), field(created, "date"), field(note, "text")];
        fields
            .extend(others.iter().map(|(name, kind)| field(name, if *kind == "integer" { "number" } else { "text" })));
        create(json!({"name": "orders", "fields": fields, "indexes": indexes(self.schema)}))?;
        let sums = format!("select {status} as id, cast(sum({total}) as real) as total from orders group by {status}");
        create(json!({"name": "sums", "type": "view", "viewQuery": sums}))?;
        send("/users/records", &admin, json!({"email": EMAIL, "password": PASSWORD, "passwordConfirm": PASSWORD}))?;
        sign_in("users")
    }

    fn values(&self, order: &Order) -> Vec<(&'static str, Json)> {
        let mut values = order.values(self.schema, id(order.customer).into());
        let created = values.iter_mut().filter(|(name, _)| *name == self.schema.created);
        created.for_each(|(_, value)| *value = order.created.strftime("%F %T.000Z").to_string().into());
        values
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.args(arguments).arg("--dir").arg(&self.folder).arg("--automigrate=false");
        command
    }
}

impl Peer for PocketBase {
    fn name(&self) -> &'static str {
        "PocketBase"
    }

    fn serve(&self) -> Result<Server> {
        let command = |address: std::net::SocketAddr| self.command(&["serve", "--http", &address.to_string()]);
        Server::start(command, &Probe::http("GET", "/api/health", "", None, "healthy"))
    }

    fn probe(&self, (ask, expected): &Question) -> Option<Probe> {
        let Schema { customer, status, total, created, note, .. } = self.schema;
        let fields = format!("expand={customer}&fields=id,{status},{total},{created},{note},expand.{customer}.name");
        let page = |value: &str| format!("{ORDERS}?filter={status}='{value}'&sort=-{created}&perPage=20&{fields}");
        let path = match ask {
            Ask::Get(number) => format!("{ORDERS}/{}", id(*number)),
            Ask::Page(value) => format!("{}&skipTotal=1", page(value)),
            Ask::CountedPage(value) => page(value),
            Ask::Sum => "/api/collections/sums/records?skipTotal=1".to_owned(),
            Ask::Search(word) => format!("{ORDERS}?filter={note}~'{word}'&perPage=20&skipTotal=1"),
            Ask::Create { customer } => {
                let body = Json::from_iter(self.values(&Order::new(self.schema, *customer)));
                return Some(Probe::http("POST", ORDERS, &self.token, Some(&body), "under load"));
            }
            _ => return None,
        };
        Some(Probe::http("GET", &path, &self.token, None, expected.as_deref().unwrap_or("\"items\":[]")))
    }
}
