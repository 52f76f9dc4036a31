//! Numbers as people write them: `1,234.5`, `1.234,5`, `$12`, `(3)`, `4-`, `7%`.

use rust_decimal::Decimal;

use super::is_digits;

/// What stands before the decimals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    Point,
    Comma,
}

impl Mark {
    pub const BOTH: [Mark; 2] = [Mark::Point, Mark::Comma];

    pub fn name(self) -> &'static str {
        ["point", "comma"][self as usize]
    }
}

const UNITS: &[&str] = &[
    "$", "%", "€", "£", "¥", "₹", "₩", "₽", "₺", "₪", "US$", "R$", "A$", "C$", "zł", "Kč", "kr", "kr.", "USD", "EUR",
    "GBP", "CHF", "JPY", "CAD", "AUD",
];

/// `units` × 10^-`scale`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Number {
    pub units: i128,
    pub scale: i32,
    /// A currency or `%`.
    pub unit: Option<&'static str>,
    /// It is spelled as no amount is, like `007`, `+4930123456` or `12E3`.
    pub is_code: bool,
}

impl Number {
    #[inline]
    pub fn parse(text: &str, mark: Mark) -> Option<Self> {
        Self::plain(text.as_bytes(), mark).or_else(|| Self::dressed(text, mark))
    }

    /// The quick way, for digits with at most a minus and a decimal mark.
    #[inline]
    fn plain(text: &[u8], mark: Mark) -> Option<Self> {
        let (sign, digits) = text.strip_prefix(b"-").map_or((1, text), |digits| (-1, digits));
        if digits.len() > 18 || !digits.last()?.is_ascii_digit() {
            return None;
        }
        let (mut units, mut scale) = (0_i64, 0);
        for (at, &byte) in digits.iter().enumerate() {
            match byte {
                b'0'..=b'9' => units = units * 10 + i64::from(byte - b'0'),
                _ if byte == b".,"[mark as usize] && scale == 0 => scale = (digits.len() - at - 1) as i32,
                _ => return None,
            }
        }
        let is_code = matches!(digits, [b'0', b'0'..=b'9', ..]);
        Some(Self { units: (sign * units).into(), scale, unit: None, is_code })
    }

    fn dressed(text: &str, mark: Mark) -> Option<Self> {
        let start = text.bytes().position(|byte| byte.is_ascii_digit())?;
        let start = start - usize::from(text[..start].ends_with(['.', ',']) && !text[..start].ends_with("kr."));
        let end = text.bytes().rposition(|byte| byte.is_ascii_digit())? + 1;
        let (before, after) = (&text[..start], &text[end..]);
        let mut number = Self::bare(&text[start..end], mark)?;

        let (mut signs, mut brackets) = (0, 0);
        for (side, bracket) in [(before, '('), (after, ')')] {
            let is_minus = |c: char| matches!(c, '-' | '−' | '–');
            let is_plus = |c: char| c == '+' && bracket == '(';
            signs += side.matches(is_minus).count();
            brackets += usize::from(side.contains(bracket));
            match side.trim_matches(|c: char| c.is_whitespace() || is_minus(c) || is_plus(c) || c == bracket) {
                "" => {}
                _ if number.unit.is_some() => return None,
                // Not `EUR-12`, which is an id.
                unit if unit.starts_with(char::is_alphabetic) && side.ends_with('-') && !side.contains(' ') => {
                    return None;
                }
                unit => number.unit = Some(UNITS.iter().find(|known| **known == unit)?),
            }
        }
        match (signs, brackets) {
            (0, 0) => number.is_code |= before == "+" && number.scale == 0 && number.units > 999_999,
            (1, 0) | (0, 2) => number.units = -number.units,
            _ => return None,
        }
        Some(number)
    }

    /// Digits, in groups or not, with their decimals and exponent.
    fn bare(text: &str, mark: Mark) -> Option<Self> {
        let (point, other) = if mark == Mark::Point { ('.', ',') } else { (',', '.') };
        let (digits, exponent) = text.split_once(['e', 'E']).map_or((text, None), |(a, b)| (a, Some(b)));
        let (whole, decimals) = digits.split_once(point).unwrap_or((digits, ""));
        let is_whole = match whole.chars().find(|c| !c.is_ascii_digit()) {
            None => true,
            Some(_) if exponent.is_some() => false,
            Some(gap) => [other, ' ', '\u{a0}', '\u{202f}', '\'', '’'].contains(&gap) && is_grouped(whole, gap),
        };
        if !is_whole || !(decimals.is_empty() || is_digits(decimals)) {
            return None;
        }
        let mut each_digit = digits.bytes().filter(u8::is_ascii_digit);
        let units = each_digit.try_fold(0_i128, |units, byte| units.checked_mul(10)?.checked_add((byte - b'0').into()));
        let power = exponent.map_or(Some(0), |exponent| exponent.parse::<i16>().ok())?;
        let is_code =
            whole.len() > 1 && whole.starts_with('0') || exponent.is_some_and(is_digits) && decimals.is_empty();
        Some(Self { units: units?, scale: i32::try_from(decimals.len()).ok()? - i32::from(power), unit: None, is_code })
    }

    /// The same number without zeros at its end.
    pub fn trimmed(mut self) -> Self {
        while self.units != 0 && self.units % 10 == 0 {
            (self.units, self.scale) = (self.units / 10, self.scale - 1);
        }
        Self { scale: if self.units == 0 { 0 } else { self.scale }, ..self }
    }

    pub fn digits(self) -> i32 {
        let units = self.units.unsigned_abs();
        let log = u64::try_from(units).map_or_else(|_| units.checked_ilog10(), u64::checked_ilog10);
        log.map_or(0, |log| log as i32 + 1)
    }

    /// Its count of 10^-`scale`, where that is whole, small enough and quickly found.
    #[inline]
    pub fn units_at(self, scale: u32) -> Option<i64> {
        let zeros = u32::try_from(scale as i32 - self.scale).ok()?;
        i64::try_from(self.units).ok()?.checked_mul(10_i64.checked_pow(zeros)?)
    }

    pub fn to_decimal(self) -> Option<Decimal> {
        let Self { units, scale, .. } = self.trimmed();
        let units = units.checked_mul(10_i128.checked_pow(scale.min(0).unsigned_abs())?)?;
        Decimal::try_from_i128_with_scale(units, scale.max(0).unsigned_abs()).ok()
    }

    pub fn to_float(self) -> Option<f64> {
        format!("{}e{}", self.units, -self.scale).parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// Near enough to recognise a total.
    pub fn roughly(self) -> f64 {
        i64::try_from(self.units).unwrap_or_default() as f64 * 0.1_f64.powi(self.scale)
    }
}

/// In threes, or as in India: `12,34,567`.
fn is_grouped(whole: &str, gap: char) -> bool {
    let Some((first, rest)) = whole.split_once(gap) else { return false };
    let mut groups = rest.rsplit(gap);
    let is_of = |group: &str, size: usize| group.len() == size && is_digits(group);
    (is_digits(first) && first.len() <= 3 && !first.starts_with('0'))
        && groups.next().is_some_and(|last| is_of(last, 3))
        && (groups.clone().all(|group| is_of(group, 3)) || gap == ',' && groups.all(|group| is_of(group, 2)))
}
