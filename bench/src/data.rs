//! Seeded data that every server gets, in either of two schemas. Both are called orders and customers here.

use fastrand::Rng;
use jiff::Timestamp;
use serde_json::{Value as Json, json};

/// Each stands in about one note in a thousand.
pub const RARE_WORDS: [&str; 8] =
    ["zeppelin", "quartz", "juniper", "obsidian", "falcon", "tundra", "mosaic", "harbinger"];
/// Each stands in about one note in five.
pub const COMMON_WORDS: &str = "deliver before noon call first gift wrap fragile urgent leave with reception rear entrance \
                                pallet invoice separately repeat sample express weekday only signature needed";

/// What a schema calls each thing. A peer's tables and columns have the same names.
pub struct Schema {
    pub definition: &'static str,
    pub order: &'static str,
    pub customer: &'static str,
    pub status: &'static str,
    pub total: &'static str,
    pub created: &'static str,
    pub note: &'static str,
    /// The paths of its list, and of the page that narrows that by status.
    pub screens: [&'static str; 2],
    /// Each with its share. New records get the first.
    pub statuses: &'static [(&'static str, usize)],
    /// Further columns, with their types in SQL.
    pub others: &'static [(&'static str, &'static str)],
}

pub const ORDERS: Schema = Schema {
    definition: include_str!("../orders.yaml"),
    order: "order",
    customer: "customer",
    status: "status",
    total: "total",
    created: "created",
    note: "note",
    screens: ["/bench/Order", "/bench/Order/FindOrder"],
    statuses: &[("new", 1), ("paid", 1), ("packed", 1), ("shipped", 1), ("cancelled", 1)],
    others: &[],
};

pub const TICKETS: Schema = Schema {
    definition: include_str!("../tickets.yaml"),
    order: "ticket",
    customer: "company",
    status: "stage",
    total: "cost",
    created: "opened",
    note: "body",
    screens: ["/bench/Ticket", "/bench/Ticket/Queue"],
    statuses: &[("fresh", 2), ("triaged", 3), ("waiting", 4), ("escalated", 1), ("solved", 20), ("closed", 70)],
    others: &[
        ("subject", "text"),
        ("channel", "text"),
        ("minutes", "integer"),
        ("replies", "integer"),
        ("reference", "text"),
        ("due", "date"),
    ],
};

pub struct Order {
    pub customer: usize,
    pub status: &'static str,
    pub cents: u32,
    pub created: Timestamp,
    pub note: String,
    others: Vec<Json>,
}

/// A record's number is its index plus one.
pub struct Data {
    pub schema: &'static Schema,
    pub customers: usize,
    pub orders: Vec<Order>,
}

pub fn money(cents: u32) -> String {
    format!("{}.{:02}", cents / 100, cents % 100)
}

pub fn customer(number: usize) -> Json {
    json!({"name": format!("Customer {number}"), "email": format!("c{number}@example.com")})
}

/// Of some 4,000 words, a few are frequent and most are not.
fn jargon(random: &mut Rng, count: usize) -> impl Iterator<Item = String> {
    const SYLLABLES: [&str; 16] =
        ["ba", "ce", "di", "fo", "gu", "ke", "li", "mo", "nu", "pa", "re", "si", "to", "vu", "wa", "yo"];
    let number = |_| 4096_f64.powf(random.f64()) as usize;
    (0..count).map(number).map(|number| [0, 4, 8].map(|shift| SYLLABLES[(number >> shift) % 16]).concat())
}

impl Order {
    /// What the benchmark creates. It is older than the rest, so that it changes no page.
    pub fn new(schema: &Schema, customer: usize) -> Self {
        let (created, note) = (Timestamp::constant(1_577_836_800, 0), "added under load".to_owned());
        Self { customer, status: schema.statuses[0].0, cents: 4250, created, note, others: Vec::new() }
    }

    /// Its time of day, which every server spells alike, and few orders share.
    pub fn mark(&self) -> String {
        self.created.strftime("%H:%M:%S").to_string()
    }

    /// `customer` is that record's id.
    pub fn values(&self, schema: &Schema, customer: Json) -> Vec<(&'static str, Json)> {
        let own = [
            (schema.customer, customer),
            (schema.status, self.status.into()),
            (schema.total, money(self.cents).into()),
            (schema.created, self.created.to_string().into()),
            (schema.note, self.note.as_str().into()),
        ];
        own.into_iter().chain(schema.others.iter().map(|(name, _)| *name).zip(self.others.clone())).collect()
    }
}

impl Data {
    pub fn generate(schema: &'static Schema, orders: usize) -> Self {
        let (random, customers) = (&mut Rng::with_seed(1), (orders / 10).max(1));
        let statuses: Vec<&str> = schema.statuses.iter().flat_map(|&(status, share)| vec![status; share]).collect();
        let common: Vec<&str> = COMMON_WORDS.split(' ').collect();
        let order = |number: usize| {
            let mut words: Vec<String> =
                (0..random.usize(3..8)).map(|_| common[random.usize(..common.len())].to_owned()).collect();
            words.extend(RARE_WORDS.get(random.usize(..1000)).map(|word| (*word).to_owned()));
            let created = Timestamp::from_second(1_700_000_000 + random.i64(0..90_000_000)).unwrap_or_default();
            let mut others = Vec::new();
            if !schema.others.is_empty() {
                words.extend(jargon(random, 20));
                others = vec![
                    jargon(random, 4).collect::<Vec<_>>().join(" ").into(),
                    ["mail", "phone", "chat"][random.usize(..3)].into(),
                    random.u32(1..600).into(),
                    random.u32(..12).into(),
                    format!("REF-{number}").into(),
                    created.strftime("%Y-%m-28").to_string().into(),
                ];
            }
            let (customer, status) = (random.usize(1..=customers), statuses[random.usize(..statuses.len())]);
            Order { customer, status, cents: random.u32(500..200_000), created, note: words.join(" "), others }
        };
        Self { schema, customers, orders: (0..orders).map(order).collect() }
    }

    pub fn in_status(&self, status: &str) -> impl Iterator<Item = &Order> {
        self.orders.iter().filter(move |order| order.status == status)
    }
}
