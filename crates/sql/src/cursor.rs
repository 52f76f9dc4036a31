//! Where a page ended. A cursor is short, safe in a URL, and checked against its query and itself.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use docent_model::names::Notes;
use docent_model::query::Select;
use docent_model::{App, Error, Json, Result, Type, Value};
use jiff::Timestamp;
use sha2::{Digest, Sha256};

pub struct Cursor {
    /// How many records came before.
    pub offset: u64,
    /// The last record's row number or, in an attached table, its id; and its sort keys.
    pub row: Value,
    pub keys: Vec<Value>,
}

impl Cursor {
    pub fn encode(&self, app: &App, select: &Select) -> String {
        // Digits cost a model fewer tokens than base 64 does.
        let key = |value: &Value| match value {
            Value::Integer(number) => number.to_string(),
            Value::DateTime(instant) => format!("t{}", instant.as_microsecond()),
            other => format!("j{}", BASE64.encode(other.to_json().to_string())),
        };
        let parts = [self.offset.to_string(), key(&self.row)].into_iter().chain(self.keys.iter().map(key));
        let body = parts.collect::<Vec<_>>().join(".");
        format!("{body}.c{}", check(app, select, &body))
    }

    pub fn decode(app: &App, select: &Select, text: &str) -> Result<Self> {
        let read = || {
            let (body, sum) = text.trim().rsplit_once(".c")?;
            let mut parts = (sum == check(app, select, body)).then(|| body.split('.'))?;
            let offset = parts.next()?.parse().ok()?;
            let mut value = |kind: &Type| {
                let json: Json = match parts.next()? {
                    part if part.starts_with('t') => {
                        Timestamp::from_microsecond(part[1..].parse().ok()?).ok()?.to_string().into()
                    }
                    part if part.starts_with('j') => serde_json::from_slice(&BASE64.decode(&part[1..]).ok()?).ok()?,
                    part => part.into(),
                };
                // What a database holds need not pass the checks that a write would meet.
                match json {
                    Json::String(text) if kind.is_text() => Some(Value::Text(text)),
                    json => kind.read(&json, &app.zone, &mut Notes::default()).ok(),
                }
            };
            let row = value(if app.objects[select.from.object].table.is_some() { &Type::Id } else { &Type::Integer })?;
            let keys = select.sort.iter().map(|sort| value(&sort.path.kind));
            Some(Self { offset, row, keys: keys.collect::<Option<_>>()? })
        };
        let message = "This cursor is damaged, or belongs to another object or sort. Send `next` unchanged with the same \
                       arguments, or leave it out to start again.";
        read().ok_or_else(|| Error::invalid(message).at("cursor"))
    }
}

fn check(app: &App, select: &Select, body: &str) -> String {
    let mut hash = Sha256::new_with_prefix(body);
    hash.update(&app.objects[select.from.object].name);
    select.sort.iter().for_each(|sort| hash.update(sort.name(app)));
    let digest = hash.finalize();
    (u32::from_le_bytes([digest[0], digest[1], digest[2], digest[3]]) % 1_000_000).to_string()
}
