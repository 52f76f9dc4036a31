//! Dates and times as people write them: `2026-03-31`, `31/3/26`, `Mar 31, 2026 2:30 PM`.

use docent_model::text::fold;
use jiff::civil::{Date, Time};
use jiff::tz::Offset;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    DayFirst,
    MonthFirst,
}

impl Order {
    pub const BOTH: [Order; 2] = [Order::DayFirst, Order::MonthFirst];

    pub fn name(self) -> &'static str {
        ["day-first", "month-first"][self as usize]
    }
}

/// In English, German, French and Spanish. Any start of three letters or more will do, if it fits one month.
const MONTHS: [&str; 12] = [
    "january januar janvier enero",
    "february februar fevrier febrero",
    "march marz mrz mars marzo",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio",
    "august aout agosto",
    "september septembre septiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember decembre diciembre",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

#[derive(Clone, Copy, Debug)]
pub struct Moment {
    /// The date in each [`Order`]. At least one is there.
    pub dates: [Option<Date>; 2],
    pub time: Time,
    pub offset: Option<Offset>,
    pub has_short_year: bool,
}

impl Moment {
    pub fn parse(text: &str) -> Option<Self> {
        if !(6..=60).contains(&text.len()) {
            return None;
        }
        let mut scan = Scan(text);
        let (dates, has_short_year) = scan.date()?;
        let (time, offset) = if scan.0.is_empty() { (Time::midnight(), None) } else { scan.time()? };
        (scan.0.is_empty() && dates != [None, None]).then_some(Self { dates, time, offset, has_short_year })
    }
}

/// What is left of the text.
struct Scan<'a>(&'a str);

impl<'a> Scan<'a> {
    fn take(&mut self, is_wanted: impl Fn(u8) -> bool) -> &'a str {
        let end = self.0.bytes().position(|byte| !is_wanted(byte)).unwrap_or(self.0.len());
        let (taken, rest) = self.0.split_at(end);
        self.0 = rest;
        taken
    }

    fn digits(&mut self) -> &'a str {
        self.take(|byte| byte.is_ascii_digit())
    }

    fn word(&mut self) -> &'a str {
        self.take(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii())
    }

    fn gap(&mut self) -> &'a str {
        self.take(|byte| matches!(byte, b' ' | b'-' | b'/' | b'.' | b','))
    }

    fn skip(&mut self, word: &str) -> bool {
        let is_next = self.0.get(..word.len()).is_some_and(|next| next.eq_ignore_ascii_case(word));
        self.0 = &self.0[if is_next { word.len() } else { 0 }..];
        is_next
    }

    fn skip_spaces(&mut self) {
        self.0 = self.0.trim_start();
    }

    /// A number or a month's name, and what follows it.
    fn part(&mut self) -> (&'a str, &'a str) {
        let part = match self.digits() {
            "" => self.word(),
            digits => {
                _ = self.0.starts_with(char::is_alphabetic)
                    && ["st", "nd", "rd", "th"].iter().any(|end| self.skip(end));
                digits
            }
        };
        (part, self.gap())
    }

    fn date(&mut self) -> Option<([Option<Date>; 2], bool)> {
        let is_name = |part: &str| !part.starts_with(|c: char| c.is_ascii_digit());
        let (mut a, mut gap) = self.part();
        if is_name(a) && WEEKDAYS.iter().any(|day| a.len() > 2 && day.starts_with(&a.to_ascii_lowercase())) {
            (a, gap) = self.part();
        }
        let ((b, second_gap), c) = (self.part(), self.digits());
        let either = |year: &str, month, day| Some(([date(year, month?, day); 2], year.len() == 2));
        match (is_name(a), is_name(b)) {
            _ if c.is_empty() => None,
            (true, _) => either(c, month_named(a), b),
            (_, true) if a.len() == 4 => either(a, month_named(b), c),
            (_, true) => either(c, month_named(b), a),
            _ if gap != second_gap || !matches!(gap, "-" | "/" | "." | ". ") => None,
            _ if a.len() == 4 => either(a, small(b), c),
            // `1.2.10` is a version.
            _ if gap == "." && c.len() == 2 && a.len() + b.len() < 4 => None,
            _ => Some(([date(c, small(b)?, a), date(c, small(a)?, b)], c.len() == 2)),
        }
    }

    fn time(&mut self) -> Option<(Time, Option<Offset>)> {
        if !self.skip("T") && self.take(|byte| matches!(byte, b' ' | b',')).is_empty() {
            return None;
        }
        let mut hour = small(self.digits())?;
        let minute = self.skip(":").then(|| small(self.digits()))??;
        let second = if self.skip(":") { small(self.digits())? } else { 0 };
        let fraction = if self.skip(".") || self.skip(",") { self.digits() } else { "0" };
        let nanos = fraction.parse::<i32>().ok()? * 10_i32.pow(9_u32.checked_sub(fraction.len() as u32)?);
        self.skip_spaces();
        if let Some(half) = ["am", "pm"].iter().position(|half| self.skip(half)) {
            hour = (1..=12).contains(&hour).then_some(hour % 12 + 12 * half as i8)?;
            self.skip_spaces();
        }
        let is_utc = ["Z", "UTC", "GMT"].iter().any(|name| self.skip(name));
        let offset = match [("+", 1), ("-", -1)].iter().find(|(sign, _)| self.skip(sign)) {
            Some((_, sign)) => Some(Offset::from_seconds(sign * self.offset()?).ok()?),
            None => is_utc.then_some(Offset::UTC),
        };
        Some((Time::new(hour, minute, second, nanos).ok()?, offset))
    }

    fn offset(&mut self) -> Option<i32> {
        let (hours, minutes) = match self.digits() {
            both if both.len() == 4 => both.split_at(2),
            hours if self.skip(":") => (hours, self.digits()),
            hours => (hours, "0"),
        };
        Some(i32::from(small(hours)?) * 3600 + i32::from(small(minutes).filter(|minutes| *minutes < 60)?) * 60)
    }
}

fn small(digits: &str) -> Option<i8> {
    digits.parse().ok().filter(|_| digits.len() <= 2)
}

fn date(year: &str, month: i8, day: &str) -> Option<Date> {
    let year = match (year.len(), year.parse::<i16>().ok()?) {
        (2, year @ ..50) => 2000 + year,
        (2, year) => 1900 + year,
        (4, year @ 1..) => year,
        _ => return None,
    };
    Date::new(year, month, small(day)?).ok()
}

fn month_named(word: &str) -> Option<i8> {
    let word = fold(word);
    let mut months = (1..).zip(MONTHS).filter(|(_, names)| names.split(' ').any(|name| name.starts_with(&word)));
    months.next().filter(|_| word.len() > 2 && months.next().is_none()).map(|(month, _)| month)
}
