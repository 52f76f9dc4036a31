//! The store's format, and the steps from each version of it to the next.

use docent_model::{Code, Error, Result, Type};

use crate::dialect::Dialect;

/// Step `n` takes a store from version `n` to `n + 1`. A released step never changes.
const STEPS: &[&str] = &[include_str!("format-1.sql")];
pub const VERSION: i64 = STEPS.len() as i64;

/// Every table of the current format, in an order that its references allow. One letter stands for each column.
pub const TABLES: &[(&str, &str)] = &[
    ("docent_apps", "tit"),
    ("docent_counters", "ti"),
    ("docent_users", "tb"),
    ("docent_memberships", "ttt"),
    ("docent_tokens", "tttttt"),
    ("docent_files", "ttttiat"),
    ("docent_changes", "ittttati"),
    ("docent_audit", "iattttttitt"),
    ("docent_log", "iattttttit"),
];

pub fn kinds(letters: &str) -> Vec<Type> {
    let kind = |letter| match letter {
        'i' => Type::Integer,
        'b' => Type::Boolean,
        'a' => Type::DateTime,
        _ => Type::Text,
    };
    letters.chars().map(kind).collect()
}

/// The statements that bring a store at `version` up to date.
pub fn steps_from(version: i64, dialect: &dyn Dialect, store: &str) -> Result<String> {
    let Some(steps) = usize::try_from(version).ok().and_then(|done| STEPS.get(done..)) else {
        let why = format!(
            "{store} has format {version}, from a newer release of Docent; this one reads up to format {VERSION}."
        );
        return Err(Error::new(Code::Unavailable, format!("{why} Upgrade Docent. The store was left as it is.")));
    };
    let types =
        [(" TEXT", Type::Text), (" INTEGER", Type::Integer), (" INSTANT", Type::DateTime), (" BOOLEAN", Type::Boolean)];
    Ok(types
        .iter()
        .fold(steps.concat(), |sql, (word, kind)| sql.replace(word, &format!(" {}", dialect.column_type(kind)))))
}
