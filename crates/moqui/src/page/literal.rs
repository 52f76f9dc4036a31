//! The JavaScript literals in which Moqui's templates hold values and options.
//!
//! No JSON5 reader will do: Moqui escapes quotes and line ends, but leaves a backslash as it is.

use docent_model::{Json, JsonMap};

const MOST_DEPTH: usize = 16;

pub fn parse(text: &str) -> Option<Json> {
    let mut reader = Reader(text);
    reader.value(0).filter(|_| reader.0.trim().is_empty())
}

/// What is still to be read.
struct Reader<'a>(&'a str);

impl Reader<'_> {
    fn take(&mut self, mark: char) -> bool {
        self.0.trim_start().strip_prefix(mark).map(|rest| self.0 = rest).is_some()
    }

    fn value(&mut self, depth: usize) -> Option<Json> {
        if depth > MOST_DEPTH {
            return None;
        }
        if self.take('{') {
            let entry = |reader: &mut Self| {
                let key = if reader.take('\'') { reader.string()? } else { reader.word()? };
                reader.take(':').then(|| reader.value(depth + 1))?.map(|value| (key, value))
            };
            return self.items('}', entry).map(|entries| JsonMap::from_iter(entries).into());
        }
        if self.take('[') {
            return self.items(']', |reader| reader.value(depth + 1)).map(Json::Array);
        }
        if self.take('\'') { self.string().map(Json::String) } else { self.word()?.parse().ok() }
    }

    fn items<T>(&mut self, end: char, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.take(end) {
            items.push(item(self)?);
            if !self.take(',') {
                return self.take(end).then_some(items);
            }
        }
        Some(items)
    }

    fn word(&mut self) -> Option<String> {
        let text = self.0.trim_start();
        let (word, rest) =
            text.split_at(text.find(|c: char| !c.is_alphanumeric() && !"_.+-".contains(c)).unwrap_or(text.len()));
        self.0 = rest;
        (!word.is_empty()).then(|| word.to_owned())
    }

    fn string(&mut self) -> Option<String> {
        let mut string = String::new();
        loop {
            let (plain, rest) = self.0.split_at(self.0.find(['\\', '\''])?);
            string.push_str(plain);
            let (character, length) = match rest.as_bytes() {
                [b'\'', ..] => {
                    self.0 = &rest[1..];
                    return Some(string);
                }
                // A value that ends in a backslash, and then the next key or the end.
                [_, b'\'', b',', b'\'', next, ..] if next.is_ascii_alphabetic() => ('\\', 1),
                [_, b'\'', b'}'] => ('\\', 1),
                [_, b'\'', ..] => ('\'', 2),
                [_, b'n', ..] => ('\n', 2),
                [_, b'r', ..] => ('\r', 2),
                _ => ('\\', 1),
            };
            string.push(character);
            self.0 = &rest[length..];
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::parse;

    #[test]
    fn reads_what_moqui_writes() {
        assert_eq!(parse("[{value:'a',label:'It\\'s'},\n]"), Some(json!([{"value": "a", "label": "It's"}])));
        assert_eq!(parse("{ count:41, 'a':null,'b':[]}"), Some(json!({"count": 41, "a": null, "b": []})));
        assert_eq!(parse("{'a':'C:\\dir\\','b':'x\\'}"), Some(json!({"a": "C:\\dir\\", "b": "x\\"})));
    }

    #[test]
    fn a_backslash_in_a_value_cannot_end_it() {
        assert_eq!(parse(r"{'a':'x\\',price:\'0'}"), Some(json!({"a": r"x\',price:'0"})));
    }

    #[test]
    fn refuses_the_rest() {
        for text in ["", "{'a':", "{'a':'b", "value => true", "[1 2]", &"[".repeat(100_000)] {
            assert_eq!(parse(text), None);
        }
    }
}
