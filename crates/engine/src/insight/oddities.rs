//! What looks like a mistake among a field's values. Each finding is a label and the filter for its records.

use std::collections::HashMap;

use docent_model::text::{fold, list_up_to, quote_up_to};
use docent_model::{Field, Value};

use super::literal;
use super::sample::Column;
use crate::read::Desk;

const PLACEHOLDERS: [&str; 12] = ["", "-", "--", "?", "n/a", "null", "none", "unknown", "tbd", "test", "xxx", "#n/a"];
/// Something is rare if at most one in this many values is like it.
const RARE: usize = 20;
const MOST_NAMED: usize = 6;
const MOST_BYTES: usize = 100;

type Finding = (String, String);

pub fn of(desk: &Desk, field: &Field, column: &Column) -> Vec<Finding> {
    let found = match &field.kind {
        kind if kind.is_number() => in_numbers(&field.name, column),
        kind if kind.is_time() => in_times(&field.name, column, desk.today().year()),
        kind if kind.is_free_text() => in_texts(&field.name, column),
        _ => Vec::new(),
    };
    found.into_iter().flatten().collect()
}

impl Column {
    fn has_few(&self, test: impl Fn(&Value) -> bool) -> bool {
        (1..=self.filled / RARE).contains(&self.count_where(test))
    }
}

fn in_numbers(name: &str, column: &Column) -> Vec<Option<Finding>> {
    let number = |value: &Value| value.to_float().unwrap_or_default();
    let negative = column.has_few(|value| number(value) < 0.0);
    // Ten times what nineteen in twenty stay under is more often a slip of the point than a large order.
    let usual = column.percentile(95).map(number).filter(|usual| *usual > 0.0);
    let outlier =
        usual.and_then(|usual| column.values.iter().map(|(value, _)| value).find(|v| number(v) > usual * 10.0));
    vec![
        negative.then(|| (format!("{name} is negative"), format!("{name} lt 0"))),
        outlier.map(|least| (format!("{name} is far above the rest"), format!("{name} ge {least}"))),
    ]
}

fn in_times(name: &str, column: &Column, this_year: i16) -> Vec<Option<Finding>> {
    let year = |value: &Value| value.to_string().get(..4).and_then(|year| year.parse::<i16>().ok()).unwrap_or_default();
    let (first, last) =
        (column.percentile(10).map_or(0, year) - 25, column.percentile(90).map_or(0, year).max(this_year) + 10);
    let finding = |is_found: bool, how: &str, test: String| {
        is_found.then(|| (format!("{name} is far {how} the rest"), format!("year({name}) {test}")))
    };
    vec![
        finding(column.count_where(|value| year(value) < first) > 0, "before", format!("lt {first}")),
        finding(column.count_where(|value| year(value) > last) > 0, "after", format!("gt {last}")),
    ]
}

fn in_texts(name: &str, column: &Column) -> Vec<Option<Finding>> {
    let short = || column.values.iter().filter(|(value, _)| value.text().len() <= MOST_BYTES);
    let finding = |how: &str, values: Vec<&Value>| {
        let shown = list_up_to(values.iter().map(|value| quote_up_to(value.text(), 30)), 3);
        let listed: Vec<String> = values.iter().take(MOST_NAMED).map(|value| literal(value)).collect();
        (!values.is_empty())
            .then(|| (format!("{name} {how}, like {shown}"), format!("{name} in ({})", listed.join(","))))
    };
    let those = |test: &dyn Fn(&str, usize) -> bool| -> Vec<&Value> {
        short().filter(|(value, count)| test(value.text(), *count)).map(|(value, _)| value).collect()
    };
    let plain = |text: &str| fold(&text.split_whitespace().collect::<Vec<_>>().join(" "));
    let mut spellings: HashMap<String, usize> = HashMap::new();
    short().for_each(|(value, _)| *spellings.entry(plain(value.text())).or_default() += 1);
    let mut respelt = those(&|text, _| spellings[&plain(text)] > 1);
    respelt.sort_by_key(|value| plain(value.text()));
    let is_nearly_unique = column.filled - column.values.len() <= column.filled / RARE;
    vec![
        finding("stands for no value", those(&|text, _| PLACEHOLDERS.contains(&plain(text).as_str()))),
        finding("is spelt in several ways", respelt),
        finding("has spaces around it", those(&|text, _| text.trim() != text && !text.trim().is_empty())),
        finding("repeats where nearly all differ", those(&|_, count| is_nearly_unique && count > 1)),
    ]
}
