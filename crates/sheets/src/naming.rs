//! What the names of files and columns say, and the names that objects and fields get from them.

use std::collections::HashSet;

use docent_model::text::{fold, list, plural, quote};
use docent_model::{Error, names};
use heck::ToSnakeCase;

/// Leaves room for an ending such as `_2`.
const MOST_NAME_BYTES: usize = 50;
const MOST_TITLE_LETTERS: usize = 500;
const ID_WORDS: &str = "id code key no nr num number ref sku uuid guid";
/// Their digits are never added up.
const CODE_WORDS: &str = "zip zipcode postal postcode plz phone telephone tel mobile fax sku isbn ean upc gtin iban \
                          barcode ssn ip version";

/// A column's name, as words.
pub struct Heading(Vec<String>);

impl Heading {
    pub fn new(name: &str) -> Self {
        let name = name.strip_suffix('#').map_or_else(|| name.to_owned(), |name| format!("{name} no"));
        Self(fold(&name.to_snake_case()).split('_').filter(|word| !word.is_empty()).map(str::to_owned).collect())
    }

    /// Whether it has one of those words, which stand between spaces.
    pub fn has(&self, words: &str) -> bool {
        self.0.iter().any(|word| is_in(word, words))
    }

    pub fn starts(&self, words: &str) -> bool {
        self.0.first().is_some_and(|word| is_in(word, words))
    }

    pub fn ends(&self, words: &str) -> bool {
        self.0.last().is_some_and(|word| is_in(word, words))
    }

    pub fn is(&self, words: &str) -> bool {
        self.0.len() == 1 && self.has(words)
    }

    pub fn words(&self) -> &[String] {
        &self.0
    }

    pub fn is_among(&self, given: &[String]) -> bool {
        given.iter().any(|given| Heading::new(given).0.concat() == self.0.concat())
    }

    pub fn is_code(&self) -> bool {
        self.has(CODE_WORDS) && (self.ends(CODE_WORDS) || self.ends(ID_WORDS) || self.ends("address"))
    }

    /// What it identifies: `customer` for `customerID` or `CUSTOMERID`, and nothing for `Code`.
    pub fn identified(&self) -> Option<String> {
        let (last, stem) = self.0.split_last()?;
        match last.strip_suffix("id") {
            _ if is_in(last, ID_WORDS) => Some(stem.join("_")),
            Some(start) if start.len() > 3 && !is_in(last, "invalid liquid hybrid unpaid prepaid overpaid") => {
                Some([stem, &[start.to_owned()]].concat().join("_"))
            }
            _ => None,
        }
    }
}

fn is_in(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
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

/// Wording from a file, as one short line that can be a title.
pub fn tidy(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").chars().take(MOST_TITLE_LETTERS).collect()
}

/// The model's `plural`, undone.
pub fn singular(name: &str) -> String {
    let is_plain = ["ss", "us", "is", "series", "species", "news"].iter().any(|end| name.ends_with(end));
    let irregular = [("people", "person"), ("children", "child"), ("movies", "movie"), ("ouses", "ouse")];
    let regular =
        [("ies", "y"), ("sses", "ss"), ("uses", "us"), ("xes", "x"), ("ches", "ch"), ("shes", "sh"), ("s", "")];
    let mut endings = irregular.iter().chain(&regular).filter(|_| !is_plain && name.len() > 2);
    let stem = endings.find_map(|(many, one)| Some(format!("{}{one}", name.strip_suffix(many)?)));
    stem.unwrap_or_else(|| name.to_owned())
}

/// Whether two names are of one thing, in the singular or the plural.
pub fn is_same_noun(a: &str, b: &str) -> bool {
    plural(&names::key(a)) == plural(&names::key(b))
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

/// As the model's `unknown`, for names that come from a file and must be quoted.
pub fn unknown(what: &str, given: &str, known: &[&str]) -> Error {
    let near = names::nearest(given, known).first().map(|near| format!(" Did you mean {}?", quote(near)));
    let known = list(known.iter().map(|name| quote(name)));
    Error::invalid(format!("{} is not a {what}.{} There are: {known}.", quote(given), near.unwrap_or_default()))
}
