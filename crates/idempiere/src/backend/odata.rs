//! Rows over REST. The plugin's filter has no escapes, so only plain letters are ever put into one.

use docent_model::expr::Comparison;
use docent_model::{Code, Error, Json, Result, Value};

use super::{Ask, Found, Record, Session, Test};

/// With more, the request's line could pass what a server takes, so every column is fetched.
const MOST_SELECT_BYTES: usize = 2500;

/// Whether the plugin's parser leaves it alone inside quotes.
pub fn is_plain_letter(letter: char) -> bool {
    letter == ' ' || !(letter.is_control() || letter.is_whitespace() || "'\"(),\\".contains(letter))
}

fn literal(value: &Value) -> String {
    match value {
        Value::Boolean(_) | Value::Integer(_) | Value::Decimal(_) => value.to_string(),
        _ => format!("'{value}'"),
    }
}

fn filter(test: &Test) -> String {
    let joined = |tests: &[Test], word: &str| format!("({})", tests.iter().map(filter).collect::<Vec<_>>().join(word));
    match test {
        Test::Compare(column, comparison, value) => {
            let operator = match comparison {
                Comparison::Eq => "eq",
                Comparison::Ne => "neq",
                Comparison::Lt => "lt",
                Comparison::Le => "le",
                Comparison::Gt => "gt",
                Comparison::Ge => "ge",
            };
            format!("{column} {operator} {}", literal(value))
        }
        Test::In(column, values) => {
            format!("{column} in ({})", values.iter().map(literal).collect::<Vec<_>>().join(","))
        }
        Test::IsNull(column, is) => format!("{column} {} null", if *is { "eq" } else { "neq" }),
        Test::Like(column, pattern) => match (pattern.strip_prefix('%'), pattern.strip_suffix('%')) {
            (Some(rest), Some(_)) => format!("contains(tolower({column}),'{}')", rest.trim_end_matches('%')),
            (Some(rest), None) => format!("endswith(tolower({column}),'{rest}')"),
            (None, start) => format!("startswith(tolower({column}),'{}')", start.unwrap_or(pattern)),
        },
        Test::All(tests) => joined(tests, " and "),
        Test::Any(tests) => joined(tests, " or "),
    }
}

pub fn page(session: &Session, ask: &Ask, skip: u64, top: usize) -> Result<Found> {
    let order =
        ask.order.iter().map(|(column, descends)| format!("{column} {}", if *descends { "desc" } else { "asc" }));
    let options = [
        ("$filter", if ask.test == Test::ALWAYS { String::new() } else { filter(&ask.test) }),
        ("$select", Some(ask.columns.join(",")).filter(|names| names.len() <= MOST_SELECT_BYTES).unwrap_or_default()),
        ("$orderby", order.collect::<Vec<_>>().join(",")),
        ("$top", top.to_string()),
        ("$skip", skip.to_string()),
    ];
    let mut query = form_urlencoded::Serializer::new(String::new());
    query.extend_pairs(options.iter().filter(|(_, value)| !value.is_empty()));
    let path = format!("/models/{}?{}", ask.table.to_ascii_lowercase(), query.finish().replace('+', "%20"));
    let mut page = session.get(&path).map_err(|mut error| {
        if matches!(error.code, Code::Invalid | Code::NotFound) {
            error.message += " If its dictionary has changed, an owner can run `docent attach refresh`.";
        }
        error
    })?;
    let no_page = || Error::new(Code::Unavailable, "The server's answer is no page of iDempiere's REST plugin.");
    let total = page.get("row-count").and_then(Json::as_u64).ok_or_else(no_page)?;
    let named = |json: &mut Json| {
        let mut record = Record::from(json.take());
        if let Some((key, id)) = ask.key.zip(record.0.swap_remove("id")) {
            record.0.entry(key).or_insert(id);
        }
        if let Some(uid) = record.0.swap_remove("uid") {
            record.0.insert(format!("{}_UU", ask.table), uid);
        }
        record
    };
    let records = page.get_mut("records").and_then(Json::as_array_mut).into_iter().flatten().map(named).collect();
    Ok(Found { records, total })
}
