//! The operations that are timed. Each rotates over many requests, and knows the right answer to each from the data.

use crate::data::{COMMON_WORDS, Data, Order, RARE_WORDS};

const VARIETY: usize = 2000;

/// What is asked, in no server's terms. Records go by their numbers.
#[derive(Clone)]
pub enum Ask {
    Get(usize),
    Page(&'static str),
    CountedPage(&'static str),
    Sum,
    Search(String),
    Create { customer: usize },
    // These have no like among the peers.
    ListScreen(&'static str),
    RecordScreen(usize),
    Intent(String),
    Preview { customer: usize },
}

/// With text that only its right answer holds. Where there is none, each server has its own way to say so.
pub type Question = (Ask, Option<String>);

pub struct Scenario {
    pub name: &'static str,
    pub questions: Vec<Question>,
}

/// Writes come last, so that every read sees the same data on every server.
pub fn all(data: &Data) -> Vec<Scenario> {
    let (schema, mut random) = (data.schema, fastrand::Rng::with_seed(2));
    let scenario = |name, questions: &[Question]| Scenario { name, questions: questions.to_vec() };
    let numbers: Vec<usize> = (0..VARIETY).map(|_| random.usize(1..=data.orders.len())).collect();
    let customers: Vec<usize> = (0..VARIETY).map(|_| random.usize(1..=data.customers)).collect();
    let by_number = |ask: fn(usize) -> Ask| -> Vec<Question> {
        numbers.iter().map(|&number| (ask(number), Some(data.orders[number - 1].mark()))).collect()
    };
    // The first status is left to the writes.
    let statuses = || schema.statuses.iter().skip(1).map(|(status, _)| *status);
    let newest = |status| data.in_status(status).max_by_key(|order| order.created).map(Order::mark);
    let pages = |ask: fn(&'static str) -> Ask| -> Vec<Question> {
        statuses().map(|status| (ask(status), newest(status))).collect()
    };
    let counted: Vec<Question> =
        statuses().map(|status| (Ask::CountedPage(status), Some(data.in_status(status).count().to_string()))).collect();
    // Peers add in floats, so the cents are not compared.
    let sum = |status| data.in_status(status).map(|order| u64::from(order.cents)).sum::<u64>() / 100;
    let sums: Vec<Question> = statuses().map(|status| (Ask::Sum, Some(sum(status).to_string()))).collect();
    let search = |word: &str| {
        (Ask::Search(word.to_owned()), data.orders.iter().find(|order| order.note.contains(word)).map(Order::mark))
    };
    let common: Vec<Question> = COMMON_WORDS.split(' ').filter(|word| word.len() > 6).map(search).collect();
    let creates: Vec<Question> = customers.iter().map(|&customer| (Ask::Create { customer }, None)).collect();
    let previews: Vec<Question> =
        customers.iter().map(|&customer| (Ask::Preview { customer }, Some("commit_change".to_owned()))).collect();
    let intents = [
        ("find", schema.order, schema.screens[0]),
        ("edit", schema.order, "update"),
        ("new", schema.customer, "/create"),
    ]
    .map(|(verb, object, expected)| (Ask::Intent(format!("{verb} {object}")), Some(expected.to_owned())));

    let (gets, plain, rare) = (by_number(Ask::Get), pages(Ask::Page), RARE_WORDS.map(search));
    let shares: [&[Question]; 10] = [&gets, &plain, &gets, &counted, &gets, &rare, &gets, &sums, &plain, &creates];
    let mixed: Vec<Question> =
        (0..VARIETY).flat_map(|turn| shares.map(|share| share[turn % share.len()].clone())).collect();
    vec![
        scenario("Get by id", &gets),
        scenario("Page with a related name", &plain),
        scenario("Page with its total", &counted),
        scenario("Sum by status", &sums),
        scenario("Search, a rare word", &rare),
        scenario("Search, a common word", &common),
        scenario("Search, no match", &RARE_WORDS.map(|word| search(&format!("un{word}")))),
        scenario("Screen of a list", &pages(Ask::ListScreen)),
        scenario("Screen of a record", &by_number(Ask::RecordScreen)),
        scenario("Search by intent", &intents),
        scenario("Preview of a create", &previews),
        scenario(MIXED, &mixed),
        scenario("Create", &creates),
    ]
}

pub const MIXED: &str = "Mixed, a tenth writes";
