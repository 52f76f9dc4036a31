//! Making names that a definition takes out of those that a file or a database has.

use std::collections::HashSet;

use heck::ToSnakeCase;

use crate::text::fold;
use crate::{Type, names};

/// Leaves room for an ending such as `_2`.
const MOST_NAME_BYTES: usize = 50;
const MOST_LETTERS: usize = 300;

/// Words in a column's name, and whether they count in a column that holds no text too.
const SECRETS: [(&str, bool); 2] = [
    (
        "password passwd pwd passphrase passcode pass secret token apikey privatekey accesskey secretkey encryptionkey \
      signingkey sessionkey licensekey authkey salt credential credentials digest hash otp totp mfa recoverycodes backupcodes",
        false,
    ),
    ("ssn cvv cvc pin cardnumber creditcard ccnumber socialsecurity", true),
];

/// Whether it can be a name as it stands. Names go into SQL, paths and filters.
pub fn is_plain(name: &str) -> bool {
    name.len() <= 59
        && name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// A name as definitions take it, or nothing where no Latin letter or digit is in the text.
pub fn snake(text: &str, prefix: &str) -> String {
    let text = text.replace(['\'', '’'], "").replace('%', " percent ").replace('#', " no ").replace('&', " and ");
    let plain = text.split(|c: char| !c.is_alphanumeric() && !('\u{300}'..'\u{370}').contains(&c));
    let words = plain.map(|word| fold(&word.replace(|c| ('\u{300}'..'\u{370}').contains(&c), "").to_snake_case()));
    let mut name = words.collect::<Vec<_>>().join("_");
    name.retain(|c| c.is_ascii_alphanumeric() || c == '_');
    let mut name = name.to_snake_case();
    if name.starts_with(|c: char| c.is_ascii_digit()) {
        name = format!("{prefix}_{name}");
    }
    if name.len() > MOST_NAME_BYTES {
        name.truncate(name[..=MOST_NAME_BYTES].rfind('_').unwrap_or(MOST_NAME_BYTES));
    }
    name
}

/// Whether a column of that name and type is likely to hold a secret.
pub fn is_secret(name: &str, kind: &Type) -> bool {
    let name = name.to_snake_case();
    let words: Vec<&str> = name.split('_').map(|word| word.trim_end_matches(char::is_numeric)).collect();
    let has = |secret: &str| {
        let holds = |word: &&str| word.ends_with(secret) || secret == "password" && word.starts_with(secret);
        words.contains(&secret)
            || words.windows(2).any(|pair| pair.concat() == secret)
            || secret.len() > 5 && words.iter().any(holds)
    };
    let could_be = |in_numbers: bool| match kind {
        Type::Text | Type::Json => true,
        Type::Integer | Type::Decimal(_) => in_numbers,
        _ => false,
    };
    SECRETS.iter().any(|(secrets, in_numbers)| could_be(*in_numbers) && secrets.split_whitespace().any(has))
}

/// Wording as one line, short enough for a description.
pub fn line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").chars().take(MOST_LETTERS).collect()
}

/// [`crate::text::plural`], undone.
pub fn singular(name: &str) -> String {
    let is_plain = ["ss", "us", "is", "series", "species", "news"].iter().any(|end| name.ends_with(end));
    let irregular = [("people", "person"), ("children", "child"), ("movies", "movie"), ("ouses", "ouse")];
    let regular =
        [("ies", "y"), ("sses", "ss"), ("uses", "us"), ("xes", "x"), ("ches", "ch"), ("shes", "sh"), ("s", "")];
    let mut endings = irregular.iter().chain(&regular).filter(|_| !is_plain && name.len() > 2);
    let stem = endings.find_map(|(many, one)| Some(format!("{}{one}", name.strip_suffix(many)?)));
    stem.unwrap_or_else(|| name.to_owned())
}

/// Names that must differ by more than case and underscores.
#[derive(Default)]
pub struct Taken(HashSet<String>);

impl Taken {
    /// The name, with a number if it is taken.
    pub fn claim(&mut self, name: &str) -> String {
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        std::iter::once(name.to_owned())
            .chain(numbered)
            .find(|name| self.0.insert(names::key(name)))
            .unwrap_or_default()
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains(&names::key(name))
    }
}
