//! Comparing text without case or accents, and printing it so that it stays data.

use std::borrow::Cow;
use std::fmt::{Display, Write};

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

/// Lower case without accents.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    for letter in text.nfkd().flat_map(char::to_lowercase) {
        // Unicode has no decomposition for these letters.
        match letter {
            '\u{300}'..='\u{36f}' => {}
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ħ' => folded.push('h'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            other => folded.push(other),
        }
    }
    folded
}

/// The folded runs of letters and digits.
pub fn words(text: &str) -> Vec<String> {
    runs(&fold(text)).map(str::to_owned).collect()
}

/// The runs of letters and digits, as they stand.
pub fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// SQL's `LIKE`: `%` is any run of characters and `_` is one.
pub fn like(text: &str, pattern: &str) -> bool {
    let (text, pattern): (Vec<char>, Vec<char>) = (text.chars().collect(), pattern.chars().collect());
    let (mut t, mut p, mut retry) = (0, 0, None);
    while t < text.len() {
        match (pattern.get(p), retry) {
            (Some('%'), _) => (p, retry) = (p + 1, Some((p + 1, t + 1))),
            (Some(&c), _) if c == '_' || c == text[t] => (t, p) = (t + 1, p + 1),
            (_, Some((after_run, from))) => (p, t, retry) = (after_run, from, Some((after_run, from + 1))),
            (_, None) => return false,
        }
    }
    pattern[p..].iter().all(|&c| c == '%')
}

/// Characters that start a line, reorder text or cannot be seen.
fn is_deceptive(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200b}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

/// JSON that is certain to stay on one visible line.
pub fn json_line(value: &(impl Serialize + ?Sized)) -> String {
    let json = serde_json::to_string(value).unwrap_or_default();
    if !json.contains(is_deceptive) {
        return json;
    }
    let mut line = String::with_capacity(json.len() + 8);
    for c in json.chars() {
        if is_deceptive(c) {
            c.encode_utf16(&mut [0; 2]).iter().for_each(|unit| _ = write!(line, "\\u{unit:04x}"));
        } else {
            line.push(c);
        }
    }
    line
}

/// Text in quotes, cut at `most` characters with the cut stated.
pub fn write_quoted(out: &mut String, text: &str, most: usize) {
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\');
    if text.len() <= most && text.bytes().all(is_plain) {
        return out.extend(["\"", text, "\""]);
    }
    match text.char_indices().nth(most) {
        Some((end, _)) => _ = write!(out, "{}…(+{} characters)", json_line(&text[..end]), text[end..].chars().count()),
        None => out.push_str(&json_line(text)),
    }
}

pub fn quote_up_to(text: &str, most: usize) -> String {
    let mut quoted = String::new();
    write_quoted(&mut quoted, text, most);
    quoted
}

/// Text in quotes, short enough for a message.
pub fn quote(text: &str) -> String {
    quote_up_to(text, 120)
}

/// An id or a name: bare where it is one plain word, otherwise quoted.
pub fn token(text: &str) -> Cow<'_, str> {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.#[]~".contains(&byte);
    if (1..=64).contains(&text.len()) && text.bytes().all(plain) { text.into() } else { quote_up_to(text, 200).into() }
}

/// A comma-separated list that says how many it leaves out.
pub fn list_up_to<T: Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 if shown.is_empty() => "none".to_owned(),
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    list_up_to(items, 30)
}

/// The English plural of a noun, well enough for titles and for reading names.
pub fn plural(noun: &str) -> String {
    match noun.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if ["ss", "us", "x", "z", "ch", "sh"].iter().any(|end| noun.ends_with(end)) => format!("{noun}es"),
        _ if noun.ends_with('s') => noun.to_owned(),
        _ => format!("{noun}s"),
    }
}

/// `1 order`, `3 orders`.
pub fn counted(count: u64, noun: &str) -> String {
    if count == 1 { format!("1 {noun}") } else { format!("{count} {}", plural(noun)) }
}

pub fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}

/// A JSON string without its quotes, or any other value as JSON.
pub fn bare(json: &crate::Json) -> String {
    json.as_str().map_or_else(|| json.to_string(), str::to_owned)
}
