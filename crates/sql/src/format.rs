//! The store's format, and the steps from each version of it to the next.

use docent_model::{Code, Error, Result, Type};

use crate::dialect::Dialect;

/// Step `n` takes a store from version `n` to `n + 1`. A released step never changes.
const STEPS: &[&str] = &[include_str!("format-1.sql")];
pub const VERSION: i64 = STEPS.len() as i64;

/// Every table of the current format, in an order that its references allow: its name, its key, which comes first
/// among its columns, and a letter for each column.
pub const TABLES: &[(&str, &str, &str)] = &[
    ("docent_apps", "name_key", "titt"),
    ("docent_counters", "name", "ti"),
    ("docent_users", "name", "tbttt"),
    ("docent_memberships", "user_name,app", "ttt"),
    ("docent_tokens", "id", "ttttttttta"),
    ("docent_tickets", "kind,ticket", "tttat"),
    ("docent_memories", "user_name,app,id", "ttttat"),
    ("docent_files", "app,id", "ttttiat"),
    ("docent_changes", "id", "ittttati"),
    ("docent_history", "app,object,record,entry", "tttiibt"),
    ("docent_renames", "app,entry", "tit"),
    ("docent_archives", "id,part", "tiat"),
    ("docent_runs", "id", "ittttaat"),
    ("docent_notifications", "id", "ittttatat"),
    ("docent_webhooks", "app,name", "ttttt"),
    ("docent_audit", "id", "iattttttitt"),
    ("docent_seals", "entry", "it"),
    ("docent_log", "id", "iattttttit"),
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
    let sql = steps.concat().replace(" WITHOUT ROWID", dialect.clustered());
    Ok(types.iter().fold(sql, |sql, (word, kind)| sql.replace(word, &format!(" {}", dialect.column_type(kind)))))
}
