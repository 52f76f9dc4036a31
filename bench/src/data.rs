//! Seeded data that every server gets.

use jiff::Timestamp;

pub const STATUSES: [&str; 5] = ["new", "paid", "packed", "shipped", "cancelled"];
/// Each stands in about one note in a thousand.
pub const RARE_WORDS: [&str; 8] =
    ["zeppelin", "quartz", "juniper", "obsidian", "falcon", "tundra", "mosaic", "harbinger"];
const WORDS: [&str; 24] = [
    "deliver",
    "before",
    "noon",
    "call",
    "first",
    "gift",
    "wrap",
    "fragile",
    "urgent",
    "leave",
    "with",
    "reception",
    "rear",
    "entrance",
    "pallet",
    "invoice",
    "separately",
    "repeat",
    "sample",
    "express",
    "weekday",
    "only",
    "signature",
    "needed",
];

pub struct Order {
    pub customer: usize,
    pub status: &'static str,
    pub cents: u32,
    pub created: Timestamp,
    pub note: String,
}

/// A record's number is its index plus one.
pub struct Data {
    pub customers: Vec<String>,
    pub products: Vec<(String, u32)>,
    pub orders: Vec<Order>,
}

pub fn money(cents: u32) -> String {
    format!("{}.{:02}", cents / 100, cents % 100)
}

impl Data {
    pub fn generate(orders: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let customers: Vec<String> = (1..=(orders / 10).max(1)).map(|number| format!("Customer {number}")).collect();
        let products =
            (1..=(orders / 20).max(1)).map(|number| (format!("Product {number}"), random.u32(100..50_000))).collect();
        let order = |_| {
            let mut words: Vec<&str> = (0..random.usize(3..8)).map(|_| WORDS[random.usize(..WORDS.len())]).collect();
            words.extend(RARE_WORDS.get(random.usize(..1000)));
            Order {
                customer: random.usize(1..=customers.len()),
                status: STATUSES[random.usize(..STATUSES.len())],
                cents: random.u32(500..200_000),
                created: Timestamp::from_second(1_700_000_000 + random.i64(0..90_000_000)).unwrap_or_default(),
                note: words.join(" "),
            }
        };
        let orders = (0..orders).map(order).collect();
        Self { customers, products, orders }
    }
}
