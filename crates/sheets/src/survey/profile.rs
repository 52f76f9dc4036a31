//! What one column holds, learned cell by cell in constant memory (but for a possible key's hashes).

use std::hash::BuildHasher;

use docent_model::{Type, Value};
use foldhash::fast::RandomState;
use foldhash::quality::FixedState;
use indexmap::IndexMap;
use jiff::civil::Time;

use crate::cell::{Cell, Kind, Mark, Moment, Number};

const MOST_DISTINCT: usize = 200;
const MOST_SAMPLED_BYTES: usize = 200;
/// After so many values, a reading that fits under half of them is given up.
const TRIAL: u64 = 1000;

pub fn hash(value: impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// How often something occurs, and its first case.
#[derive(Default)]
pub struct Seen {
    pub count: u64,
    pub row: u64,
    pub text: String,
}

impl Seen {
    fn add(&mut self, row: u64, text: &str) {
        if self.count == 0 {
            (self.row, self.text) = (row, text.to_owned());
        }
        self.count += 1;
    }
}

/// The cells that fit each of two ways to write numbers or dates.
#[derive(Default)]
pub struct Readings {
    pub fits: [u64; 2],
    /// Those that fit no other way.
    pub only: [Seen; 2],
    /// Those that mean another thing in each.
    pub either: Seen,
}

impl Readings {
    #[inline]
    fn add(&mut self, row: u64, text: &str, fits: [bool; 2], differs: bool) {
        self.fits = [0, 1].map(|way| self.fits[way] + u64::from(fits[way]));
        match fits {
            [true, true] if differs => self.either.add(row, text),
            [true, false] => self.only[0].add(row, text),
            [false, true] => self.only[1].add(row, text),
            _ => {}
        }
    }

    /// The cells that fit one way or the other.
    pub fn count(&self) -> u64 {
        self.fits[0] + self.only[1].count
    }

    /// The way that more cells fit.
    pub fn leaning(&self) -> Option<usize> {
        (self.fits[0] != self.fits[1]).then_some(usize::from(self.fits[1] > self.fits[0]))
    }
}

/// The most digits that a column's numbers have.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub whole: i32,
    /// Decimal places, as written and without closing zeros.
    pub written: i32,
    pub needed: i32,
    pub significant: i32,
    pub sum: f64,
}

impl Extent {
    #[inline]
    fn add(&mut self, number: Number) {
        let digits = number.digits();
        self.whole = self.whole.max(digits - number.scale);
        self.written = self.written.max(number.scale);
        if number.scale > self.needed || digits > self.significant {
            let trimmed = number.trimmed();
            (self.needed, self.significant) = (self.needed.max(trimmed.scale), self.significant.max(trimmed.digits()));
        }
        self.sum += number.roughly();
    }
}

#[derive(Default)]
pub struct Profile {
    /// The cells that are not void, placeholders aside.
    pub values: u64,
    pub placeholders: Seen,
    pub nulls: Seen,
    pub errors: Seen,
    pub longest: usize,
    pub has_control: bool,
    pub has_nul: bool,
    pub has_nested: bool,

    pub numbers: Readings,
    /// For each [`Mark`].
    pub extents: [Extent; 2],
    pub codes: Seen,
    /// Like `1.23457E+15`, which is what Excel saves of a long number.
    pub shortened: Seen,
    pub unit: Option<&'static str>,
    pub with_unit: u64,
    pub has_other_unit: bool,

    pub dates: Readings,
    pub has_time: bool,
    pub has_nanoseconds: bool,
    pub has_last_year: bool,
    pub short_years: Seen,

    pub emails: u64,
    pub urls: u64,

    /// The first short values, placeholders included, and how often each occurred until there were too many.
    pub sample: IndexMap<String, u64, RandomState>,
    pub has_unsampled: bool,
    /// Of each cell as an id, where the column may be a key.
    pub hashes: Option<Vec<u64>>,
}

impl Profile {
    #[inline]
    pub fn add(&mut self, row: u64, cell: Cell) {
        let text = cell.text;
        match cell.kind {
            Kind::Empty => return,
            Kind::Null => return self.nulls.add(row, text),
            Kind::Error => return self.errors.add(row, text),
            Kind::Nested => self.has_nested = true,
            _ => {}
        }
        self.longest = self.longest.max(text.len());
        self.add_to_sample(text);
        if let Some(hashes) = self.hashes.as_mut().filter(|_| !cell.id().is_empty()) {
            hashes.push(hash(cell.id()));
        }
        if cell.is_placeholder() {
            return self.placeholders.add(row, text);
        }
        self.values += 1;
        let values = self.values;
        let is_worth = |fits: u64| values < TRIAL || fits * 2 > values;
        if is_worth(self.numbers.count()) && self.add_number(row, cell) {
            return;
        }
        if let Some(moment) = is_worth(self.dates.count()).then(|| cell.moment()).flatten() {
            return self.add_moment(row, text, moment);
        }
        // Past ASCII, control characters start with 0xc2.
        if text.bytes().fold(false, |has, byte| has | (byte < b' ') | (byte == 0x7f) | (byte == 0xc2)) {
            self.has_control |= text.contains(char::is_control);
            self.has_nul |= text.contains('\0');
        }
        let is = |kind: Type| u64::from(kind.fit(Value::from(text.trim())).is_ok());
        if is_worth(self.emails) && text.contains('@') {
            self.emails += is(Type::Email);
        }
        if is_worth(self.urls) && text.contains("://") {
            self.urls += is(Type::Url);
        }
    }

    #[inline]
    fn add_to_sample(&mut self, text: &str) {
        if self.has_unsampled {
        } else if let Some(count) = self.sample.get_mut(text) {
            *count += 1;
        } else if self.sample.len() < MOST_DISTINCT && text.len() <= MOST_SAMPLED_BYTES {
            self.sample.insert(text.to_owned(), 1);
        } else {
            self.has_unsampled = true;
        }
    }

    #[inline]
    fn add_number(&mut self, row: u64, cell: Cell) -> bool {
        let point = cell.number(Mark::Point);
        let is_marked = cell.kind != Kind::Number && cell.text.bytes().any(|byte| matches!(byte, b'.' | b','));
        let comma = match point {
            _ if !is_marked => point,
            // A point that is a decimal mark could also be a thousands mark only before three digits.
            Some(number) if number.scale != 3 && number.scale > 0 => None,
            _ => cell.number(Mark::Comma),
        };
        let Some(number) = point.or(comma) else { return false };
        self.numbers.add(row, cell.text, [point.is_some(), comma.is_some()], is_marked);
        for (extent, number) in self.extents.iter_mut().zip([point, comma]) {
            number.into_iter().for_each(|number| extent.add(number));
        }
        if number.scale < -5 && cell.kind == Kind::Written {
            self.shortened.add(row, cell.text);
        }
        if number.is_code {
            self.codes.add(row, cell.text);
        }
        if let Some(unit) = number.unit {
            self.with_unit += 1;
            self.has_other_unit |= *self.unit.get_or_insert(unit) != unit;
        }
        true
    }

    fn add_moment(&mut self, row: u64, text: &str, moment: Moment) {
        self.dates.add(row, text, moment.dates.map(|date| date.is_some()), moment.dates[0] != moment.dates[1]);
        self.has_time |= moment.time != Time::midnight();
        self.has_nanoseconds |= moment.time.nanosecond() != 0;
        self.has_last_year |= moment.dates.iter().flatten().any(|date| date.year() == 9999);
        if moment.has_short_year {
            self.short_years.add(row, text);
        }
    }

    /// Whether so many of its values are of one type that the others are mistakes.
    pub fn is_nearly_all(&self, count: u64) -> bool {
        let others = self.values - count;
        count > 0 && (others * 10 <= self.values || others == 1 && count > 1)
    }

    /// The share of its first values that differ.
    pub fn variety(&self) -> f64 {
        self.sample.len() as f64 / self.sample.values().sum::<u64>().max(1) as f64
    }

    /// How many different ids it holds. The hashes are sorted by then.
    pub fn distinct_ids(&self) -> u64 {
        self.hashes.as_ref().map_or(0, |hashes| hashes.chunk_by(u64::eq).count() as u64)
    }

    /// Among section numbers such as 1.1, reading 1.0 as 1 would lose a digit.
    pub fn can_be_id(&self) -> bool {
        self.hashes.is_some() && !self.has_nested && self.longest <= 200 && self.extents[0].needed == 0
    }

    pub fn holds_id(&self, id: &str) -> bool {
        self.hashes.as_ref().is_some_and(|hashes| hashes.binary_search(&hash(id)).is_ok())
    }

    /// The sampled values as ids, placeholders aside.
    pub fn sampled_ids(&self) -> impl Iterator<Item = &str> + Clone {
        let cells = self.sample.keys().map(|text| Cell::new(text, Kind::Quoted));
        cells.filter(|cell| !cell.is_placeholder()).map(Cell::id)
    }
}
