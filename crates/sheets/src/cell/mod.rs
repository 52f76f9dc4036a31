//! One cell: what its file says it is, and the spellings that mean no value.

mod moment;
mod number;
mod reader;

pub use moment::{Moment, Order};
pub use number::{Mark, Number};
pub use reader::Reader;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Empty,
    /// Text that may spell anything.
    Written,
    /// Text that is meant exactly as it stands.
    Literal,
    /// A JSON string.
    Quoted,
    /// A number that its file stores as one, spelled with a point.
    Number,
    /// A JSON list or object.
    Nested,
    /// A database's word for no value.
    Null,
    /// A formula that failed.
    Error,
}

#[derive(Clone, Copy, Debug)]
pub struct Cell<'a> {
    pub text: &'a str,
    pub kind: Kind,
}

const ERRORS: &[&str] = &[
    "#N/A",
    "#DIV/0!",
    "#VALUE!",
    "#REF!",
    "#NAME?",
    "#NUM!",
    "#NULL!",
    "#SPILL!",
    "#CALC!",
    "#ERROR!",
    "#NV",
    "#WERT!",
    "#BEZUG!",
    "#ZAHL!",
    "#VALEUR!",
    "#NOM?",
    "#N/D",
    "#¡DIV/0!",
    "#¡VALOR!",
    "#¡REF!",
];
const PLACEHOLDERS: &[&str] =
    &["", "-", "--", "–", "—", "n/a", "n.a.", "na", "nan", "nat", "none", "null", "nil", "$-"];

impl<'a> Cell<'a> {
    pub const EMPTY: Self = Self { text: "", kind: Kind::Empty };

    #[inline]
    pub fn new(raw: &'a str, kind: Kind) -> Self {
        if kind != Kind::Written {
            return Self { text: raw, kind };
        }
        let text = trim(raw);
        let kind = match text.as_bytes() {
            [] => Kind::Empty,
            b"NULL" | b"null" | b"\\N" => Kind::Null,
            [b'#', ..] if ERRORS.contains(&text) => Kind::Error,
            [b'\'', ..] if raw.starts_with('\'') && needs_guard(&raw[1..]) => {
                return Self { text: &raw[1..], kind: Kind::Literal };
            }
            [b'=', b'"', inner @ .., b'"'] if !inner.contains(&b'"') => {
                // `="007"` is how other programs keep Excel from dropping zeros.
                return Self::new(&text[2..text.len() - 1], kind);
            }
            _ => Kind::Written,
        };
        Self { text, kind }
    }

    pub fn is_empty(self) -> bool {
        self.kind == Kind::Empty
    }

    /// Whether it is no value in any column.
    pub fn is_void(self) -> bool {
        matches!(self.kind, Kind::Empty | Kind::Null | Kind::Error)
    }

    /// Whether it is no value among numbers or dates. Among text it is text: NA is also Namibia.
    #[inline]
    pub fn is_placeholder(self) -> bool {
        let text = trim(self.text);
        let is_short = text.len() <= 4 && !text.starts_with(|c: char| c.is_ascii_digit());
        is_short && PLACEHOLDERS.iter().any(|placeholder| placeholder.eq_ignore_ascii_case(text))
    }

    #[inline]
    pub fn number(self, mark: Mark) -> Option<Number> {
        match self.kind {
            Kind::Number => Number::parse(self.text, Mark::Point).map(|number| Number { is_code: false, ..number }),
            _ => Number::parse(trim(self.text), mark),
        }
    }

    pub fn moment(self) -> Option<Moment> {
        Moment::parse(trim(self.text))
    }

    /// Whether it is a number or a date, however those are written.
    pub fn is_figure(self) -> bool {
        Mark::BOTH.iter().any(|mark| self.number(*mark).is_some()) || self.moment().is_some()
    }

    pub fn boolean(self) -> Option<bool> {
        let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(trim(self.text)));
        let is_true = is_among(&["true", "yes", "y", "t", "1", "1.0", "wahr", "ja", "vrai", "oui", "verdadero", "sí"]);
        (is_true || is_among(&["false", "no", "n", "f", "0", "0.0", "falsch", "nein", "faux", "non", "falso"]))
            .then_some(is_true)
    }

    /// As an id. Programs that hold a column with gaps as floats write 12 as `12.0`.
    pub fn id(self) -> &'a str {
        let text = trim(self.text);
        text.strip_suffix(".0").filter(|whole| is_digits(whole) && self.kind != Kind::Literal).unwrap_or(text)
    }
}

/// Whether text needs an apostrophe before it, so that Excel takes it for no formula and an import reads it unchanged.
pub fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['=', '+', '-', '@'])
        || Cell::new(text, Kind::Quoted).id() != text
        || Cell::new(text, Kind::Written).kind != Kind::Written
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `str::trim`, which is slow enough to show when few cells need it.
#[inline]
fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] => text,
        _ => text.trim(),
    }
}
