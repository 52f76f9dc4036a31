//! Keeps a screen within its budget. It is made of parts, and what is left out of one is a call away.

use std::ops::Range;

use docent_model::names::{self, Named, Notes};
use docent_model::text::list_up_to;
use docent_model::{JsonMap, Result, expected, read_text};

use super::Depth;
use crate::answer::Screen;

const PART: &str = "_part";
const SKIP: &str = "_skip";
/// As [`weight`] counts. It leaves room under 1,500 tokens for the notes on how the call was read.
pub const BUDGET: usize = 1350;
/// Further parts that are cut are only named.
const MOST_CALLS_FOR_MORE: usize = 4;

/// Which part alone is asked for, and from where on.
#[derive(Default)]
pub struct Portion {
    part: Option<String>,
    skip: usize,
    /// Every part is wanted, whatever that costs.
    pub is_uncut: bool,
}

type Draw<'a> = Box<dyn Fn(Range<usize>, &mut Screen) + 'a>;

pub struct Part<'a> {
    name: String,
    count: usize,
    /// How many items it shows beside the other parts, at most.
    most: usize,
    /// Parts are cut so that what each costs stays in step with this.
    share: usize,
    draw: Draw<'a>,
}

impl Named for Part<'_> {
    fn name(&self) -> &str {
        &self.name
    }
}

impl<'a> Part<'a> {
    pub fn new(name: &str, count: usize, share: usize, draw: impl Fn(Range<usize>, &mut Screen) + 'a) -> Self {
        Self { name: name.to_owned(), count, most: 50, share, draw: Box::new(draw) }
    }

    pub fn at_most(self, most: usize) -> Self {
        Self { most, ..self }
    }

    fn cost(&self, items: &Range<usize>) -> usize {
        let mut alone = Screen::default();
        (self.draw)(items.clone(), &mut alone);
        weight(&alone.text()) * 12 / self.share
    }
}

impl Portion {
    pub fn take(parameters: &mut JsonMap, depth: Depth) -> Result<Self> {
        let part = parameters.shift_remove(PART).map(|part| read_text(&part).map(String::from)).transpose();
        let skip = parameters
            .shift_remove(SKIP)
            .map_or(Ok(0), |skip| read_text(&skip)?.parse().map_err(|_| expected("a whole number from 0 up", &skip)));
        Ok(Self {
            part: part.map_err(|error| error.at(PART))?,
            skip: skip.map_err(|error| error.at(SKIP))?,
            is_uncut: depth == Depth::Uncut,
        })
    }

    /// `head` draws what is always there. `again` are the parameters that give this screen.
    pub fn fit(&self, head: impl Fn() -> Screen, parts: &[Part], again: &JsonMap) -> Result<Screen> {
        if self.is_uncut {
            let whole: Vec<_> = parts.iter().map(|part| (part, 0..part.count)).collect();
            return Ok(self.draw(head(), &whole, again));
        }
        let (mut shown, least): (Vec<(&Part, Range<usize>)>, usize) = match &self.part {
            Some(name) => {
                let part = names::pick("part of this screen", name, parts.iter(), &mut Notes::default());
                let part = part.map_err(|error| error.at(PART))?;
                let start = self.skip.min(part.count);
                (vec![(part, start..part.count.min(start + part.most.max(50)))], 1)
            }
            None => (parts.iter().map(|part| (part, 0..part.count.min(part.most))).collect(), 0),
        };
        let mut costs: Vec<usize> = shown.iter().map(|(part, items)| part.cost(items)).collect();
        loop {
            let screen = self.draw(head(), &shown, again);
            let dearest =
                (0..shown.len()).filter(|&index| shown[index].1.len() > least).max_by_key(|&index| costs[index]);
            let Some(index) = dearest.filter(|_| weight(&screen.text()) > BUDGET) else { return Ok(screen) };
            let (part, items) = &mut shown[index];
            items.end -= items.len().div_ceil(8);
            costs[index] = part.cost(items);
        }
    }

    fn draw(&self, mut screen: Screen, shown: &[(&Part, Range<usize>)], again: &JsonMap) -> Screen {
        for (part, items) in shown.iter().filter(|(_, items)| !items.is_empty()) {
            (part.draw)(items.clone(), &mut screen);
        }
        let mut cut: Vec<_> = shown.iter().filter(|(part, items)| items.end < part.count).collect();
        cut.sort_by_key(|(part, _)| std::cmp::Reverse(part.share));
        for (part, items) in cut.iter().take(MOST_CALLS_FOR_MORE) {
            let mut parameters = again.clone();
            parameters.insert(PART.to_owned(), part.name.as_str().into());
            parameters.extend((items.end > 0).then(|| (SKIP.to_owned(), items.end.into())));
            let call = super::open(screen.path.clone(), parameters);
            screen.link(format!("More {} ({})", part.name, part.count - items.end), call);
        }
        if cut.len() > MOST_CALLS_FOR_MORE {
            let others = cut[MOST_CALLS_FOR_MORE..].iter().map(|(part, _)| &part.name);
            screen.note(format!("Not shown in full either, but by {PART}: {}.", list_up_to(others, 30)));
        }
        if self.part.is_some() {
            screen.link("The whole screen", super::open(screen.path.clone(), again.clone()));
        }
        screen
    }
}

/// About how many tokens a text is, and seldom fewer: a tokenizer would be megabytes of tables.
pub fn weight(text: &str) -> usize {
    let (mut twelfths, mut last) = (0, ' ');
    for c in text.chars() {
        twelfths += match c {
            'a'..='z' if last.is_ascii_alphabetic() => 1,
            'A'..='Z' if last.is_ascii_uppercase() => 5,
            '0'..='9' if last.is_ascii_digit() => 4,
            ' ' => 1,
            _ if c.is_ascii_alphanumeric() => 10,
            _ if c.is_ascii() && last.is_ascii_punctuation() => 3,
            _ if c.is_ascii() => 9,
            _ => 5 * c.len_utf8(),
        };
        last = c;
    }
    twelfths / 12
}
