//! The numbers in a request, and what each is for. Where the wording leaves a doubt, a number is for nothing.

use docent_model::names::Named;
use docent_model::text::words;
use heck::ToTitleCase;
use rust_decimal::Decimal;

use crate::answer::Input;
use crate::retrieval::stems;

const UNITS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
                     sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
/// Before one of these, a number does not stand for itself.
const SCALES: &str = "% percent cent cents k dozen hundred thousand million times more less off higher lower";
/// What may stand between a field's name and its value, as in "price should now be 5".
const LINKS: &str = "= is be of to at as now should must will becomes";
/// A statement with one of these says how things are to be, and not how they are.
const DEMANDS: &str = "should must now becomes";
const DENIALS: &str = "not never don't shouldn't isn't mustn't won't";
/// In "raise the price 5", the number may be the step.
const STEPS: &str = "raise lower increase decrease reduce cut";

pub struct Numbers {
    /// In lower case, without the punctuation around them.
    words: Vec<String>,
    is_question: bool,
    pub has_comma: bool,
}

/// The stems of the ids and labels of the records that a request names. A number among them is no value.
pub type Naming = [String];

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|own| own == word)
}

pub fn spelt_out(word: &str) -> Option<usize> {
    let place = |list: &str, word: &str| list.split(' ').position(|own| own == word);
    let tens = |word: &str| place(TENS, word).map(|tens| 10 * (tens + 2));
    match word.split_once('-') {
        Some((first, second)) => Some(tens(first)? + place(UNITS, second).filter(|units| (1..10).contains(units))?),
        None => place(UNITS, word).or_else(|| tens(word)),
    }
}

/// The stems of each name that it goes by.
fn names_of(item: &impl Named) -> impl Iterator<Item = Vec<String>> {
    let names = item.aliases().chain([item.name()]);
    names.map(|name| stems(&name.to_title_case())).filter(|name| !name.is_empty())
}

impl Numbers {
    pub fn read(query: &str) -> Self {
        let plain = |word: &str| {
            let word = word.trim_start_matches(['(', '"', '$', '€', '£', '¥']);
            word.trim_end_matches([')', '"', '.', ',', ';', ':', '!', '?', '$', '€']).to_lowercase()
        };
        Self {
            words: query.replace('=', " = ").split_whitespace().map(plain).filter(|word| !word.is_empty()).collect(),
            is_question: query.trim_end().ends_with('?'),
            has_comma: query.contains(", "),
        }
    }

    fn has(&self, list: &str) -> bool {
        self.words.iter().any(|word| is_among(word, list))
    }

    fn word(&self, at: Option<usize>) -> &str {
        at.and_then(|at| self.words.get(at)).map_or("", String::as_str)
    }

    /// Where the numbers stand, those too that cannot be read, such as `10%` and `1,500`.
    fn places<'a>(&'a self, naming: &'a Naming) -> impl Iterator<Item = usize> + 'a {
        (0..self.words.len()).filter(move |&at| {
            let word = &self.words[at];
            let is_pronoun = word == "one"
                && self.words[at.saturating_sub(2)..at].iter().any(|word| is_among(word, "the this that which"));
            let is_number = word.trim_start_matches(['-', '+', '.']).starts_with(|c: char| c.is_ascii_digit())
                || spelt_out(word).is_some() && !is_pronoun;
            is_number && !stems(word).iter().all(|stem| naming.contains(stem))
        })
    }

    fn number(&self, at: usize) -> Option<Decimal> {
        let (word, next) = (&self.words[at], self.word(Some(at + 1)));
        let is_denied = self.words[..at].iter().any(|word| is_among(word, DENIALS));
        let is_part = is_among(next, SCALES)
            || spelt_out(next).is_some()
            || next.starts_with(|c: char| c.is_ascii_digit())
            || next == "or";
        let number = spelt_out(word).map(Decimal::from).or_else(|| Decimal::from_str_exact(word).ok());
        number.filter(|_| !is_denied && !is_part && !word.starts_with('+'))
    }

    fn is_named_for(&self, at: usize, input: &Input) -> bool {
        let end = self.words[..at].iter().rposition(|word| !is_among(word, LINKS));
        let Some(end) = end.filter(|&end| !stems(&self.words[end]).is_empty()) else { return false };
        let before = stems(&self.words[..=end].join(" "));
        names_of(input).any(|name| before.ends_with(&name))
    }

    pub fn mentions(&self, item: &impl Named) -> bool {
        let all = stems(&self.words.join(" "));
        names_of(item).any(|name| all.windows(name.len()).any(|part| part == name))
    }

    /// Whether it gives a number to one of these fields with no verb for that: "new price 5", "it should cost 5".
    pub fn restates(&self, is_field: impl Fn(&String) -> bool) -> bool {
        let names_field = |word: &String| stems(word).iter().any(&is_field);
        let is_new = self.words.windows(2).any(|pair| pair[0] == "new" && names_field(&pair[1]));
        let is_demanded = self.has(DEMANDS) && self.words.iter().any(names_field);
        !self.is_question && (is_new || is_demanded) && self.places(&[]).next().is_some()
    }

    /// What an edit is to set the input to. `has_verb` is whether a verb of the request asks for a write.
    pub fn new_value(&self, input: &Input, naming: &Naming, has_verb: bool) -> Option<Decimal> {
        let is_stated = (has_verb || self.has(DEMANDS) && !self.is_question) && !self.has(STEPS);
        let places: Vec<usize> = self.places(naming).collect();
        let is_value = |&at: &usize| {
            let link = self.word(at.checked_sub(1));
            let is_former = self.word(Some(at + 1)) == "to" && places.contains(&(at + 2));
            !is_former && (link == "to" || is_stated && (is_among(link, "be now") || self.is_named_for(at, input)))
        };
        only(places.iter().copied().filter(is_value)).and_then(|at| self.number(at))
    }

    /// The request's one number, if it says how many of the record with these stems: "5 of the blue widget", "blue
    /// widget x 5" or, by the name of the input, "quantity 5".
    pub fn count(&self, input: &Input, naming: &Naming, record: &Naming) -> Option<Decimal> {
        let at = only(self.places(naming))?;
        let is_record = |word: &String| {
            let own = stems(word);
            !own.is_empty() && own.iter().all(|stem| record.contains(stem))
        };
        let mut after = self.words[at + 1..].iter().filter(|word| !is_among(word, "x units pieces of the our"));
        let before = self.words[..at].iter().rfind(|word| *word != "x");
        // Just after the record's name, a fraction is more likely its price.
        let is_beside =
            after.next().is_some_and(is_record) || before.is_some_and(is_record) && words(&self.words[at]).len() == 1;
        self.number(at).filter(|count| *count > Decimal::ZERO && (is_beside || self.is_named_for(at, input)))
    }

    /// The word before the first number, as "want" is in "they want five".
    pub fn lead(&self) -> Option<&str> {
        self.places(&[]).next().filter(|_| !self.is_question).map(|at| self.word(at.checked_sub(1)))
    }

    /// Whether it has a number, and no word that joins two things.
    pub fn may_count_one_thing(&self) -> bool {
        self.places(&[]).next().is_some() && !self.has("and or plus &")
    }
}

pub fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
