//! Splits an expression into tokens.

use super::parse::{Fault, Parsed};

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    /// A name, keyword, path or `$variable`.
    Word(&'a str),
    Text(String),
    /// Starts with a digit: a number or an unquoted date.
    Number(&'a str),
    Symbol(&'static str),
    End,
}

/// The longer of two that start alike comes first.
const SYMBOLS: &[&str] =
    &["<=", ">=", "<>", "!=", "==", "&&", "||", "<", ">", "=", "!", "(", ")", "[", "]", ",", ":", "+", "-", "*", "/"];

/// Each token with the byte at which it starts.
pub fn tokens(source: &str) -> Parsed<Vec<(Token<'_>, usize)>> {
    let mut tokens = Vec::new();
    let mut rest = source.trim_start();
    while let Some(first) = rest.chars().next() {
        let at = source.len() - rest.len();
        let (token, length) = if matches!(first, '\'' | '"') {
            quoted(rest, first)
                .ok_or_else(|| Fault::new(at, "This quote is never closed. Write '' for a quote in text."))?
        } else if first.is_ascii_digit() {
            let length = number_length(rest);
            (Token::Number(&rest[..length]), length)
        } else if first.is_alphabetic() || matches!(first, '_' | '$') {
            let length = word_length(rest);
            (Token::Word(&rest[..length]), length)
        } else {
            let symbol = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol));
            let symbol = symbol.ok_or_else(|| Fault::new(at, format!("Unexpected character {first:?}.")))?;
            (Token::Symbol(symbol), symbol.len())
        };
        tokens.push((token, at));
        rest = rest[length..].trim_start();
    }
    tokens.push((Token::End, source.len()));
    Ok(tokens)
}

/// The text as an expression spells it.
pub fn text_literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// A doubled quote stands for itself.
fn quoted(source: &str, quote: char) -> Option<(Token<'_>, usize)> {
    let (mut text, mut rest) = (String::new(), &source[1..]);
    loop {
        let (part, after) = rest.split_once(quote)?;
        text.push_str(part);
        let Some(more) = after.strip_prefix(quote) else {
            return Some((Token::Text(text), source.len() - after.len()));
        };
        text.push(quote);
        rest = more;
    }
}

fn number_length(source: &str) -> usize {
    let bytes = source.as_bytes();
    let is_date =
        bytes.len() >= 10 && bytes[4] == b'-' && bytes[7] == b'-' && bytes[..4].iter().all(u8::is_ascii_digit);
    let continues = |(index, byte): &(usize, &u8)| match byte {
        b'+' | b'-' => is_date || matches!(bytes[index - 1], b'e' | b'E'),
        b':' => is_date,
        byte => byte.is_ascii_alphanumeric() || **byte == b'.',
    };
    bytes.iter().enumerate().take_while(continues).count()
}

/// `.` and `/` join a path only where a letter follows at once, which leaves `a / b` a division.
fn word_length(source: &str) -> usize {
    let ends = |&(index, c): &(usize, char)| match c {
        '.' | '/' => !source[index + 1..].starts_with(char::is_alphabetic),
        c => !c.is_alphanumeric() && c != '_',
    };
    source.char_indices().skip(1).find(ends).map_or(source.len(), |(index, _)| index)
}
