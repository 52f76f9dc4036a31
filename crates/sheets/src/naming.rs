//! What the names of files and columns say.

use docent_model::text::{fold, list, plural, quote};
use docent_model::{Error, names};
use heck::ToSnakeCase;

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

/// Whether two names are of one thing, in the singular or the plural.
pub fn is_same_noun(a: &str, b: &str) -> bool {
    plural(&names::key(a)) == plural(&names::key(b))
}

/// As the model's `unknown`, for names that come from a file and must be quoted.
pub fn unknown(what: &str, given: &str, known: &[&str]) -> Error {
    let near = names::nearest(given, known).first().map(|near| format!(" Did you mean {}?", quote(near)));
    let known = list(known.iter().map(|name| quote(name)));
    Error::invalid(format!("{} is not a {what}.{} There are: {known}.", quote(given), near.unwrap_or_default()))
}
