//! A cell as a value of its field's type.

use std::sync::Arc;

use docent_model::names::Notes;
use docent_model::text::quote;
use docent_model::{Error, Json, Result, Type, Value, expected, unstring};
use jiff::civil::Time;
use jiff::tz::TimeZone;
use rust_decimal::Decimal;

use super::{Cell, Kind, Mark, Moment, Order, is_digits, trim};

/// How one column is read.
#[derive(Clone, Debug)]
pub struct Reader {
    pub kind: Type,
    pub mark: Mark,
    pub order: Order,
    /// The one currency, or `%`, that its numbers may have.
    pub unit: Option<&'static str>,
    /// Its ids are read by [`Cell::id`].
    pub tidies_ids: bool,
    /// A dash or `N/A` is no value.
    pub drops_placeholders: bool,
}

impl Reader {
    pub fn new(kind: Type) -> Self {
        let drops_placeholders = !matches!(kind, Type::Text | Type::Id | Type::Json) && kind.target().is_none();
        Self { kind, mark: Mark::Point, order: Order::DayFirst, unit: None, tidies_ids: false, drops_placeholders }
    }

    #[inline]
    pub fn read(&self, cell: Cell, zone: &TimeZone) -> Result<Value> {
        if cell.is_void() {
            return Ok(if let Type::Relations(_) = self.kind { Value::of_ids([]) } else { Value::Null });
        }
        let is_choice =
            || matches!(&self.kind, Type::Choice(all) if all.iter().any(|one| one.eq_ignore_ascii_case(cell.text)));
        if self.drops_placeholders && cell.is_placeholder() && !is_choice() {
            return Ok(Value::Null);
        }
        self.value(cell, zone)
    }

    #[inline]
    fn value(&self, cell: Cell, zone: &TimeZone) -> Result<Value> {
        let (kind, text) = (&self.kind, trim(cell.text));
        match kind {
            Type::Text => kind.fit(cell.text.into()),
            Type::Id | Type::Relation(_) if text.is_empty() => Ok(Value::Null),
            Type::Id | Type::Relation(_) if self.tidies_ids => kind.fit(cell.id().into()),
            Type::Choice(choices) if choices.iter().any(|choice| choice == cell.text) => Ok(cell.text.into()),
            Type::Choice(_) | Type::File | Type::Null => kind.read(&text.into(), zone, &mut Notes::default()),
            Type::Id | Type::Relation(_) | Type::Email | Type::Url => kind.fit(text.into()),
            Type::Integer | Type::Decimal(_) | Type::Float => self.number(cell),
            Type::Boolean => cell.boolean().map(Value::Boolean).ok_or_else(|| expected("true or false", &text.into())),
            Type::Date | Type::DateTime | Type::LocalTime => self.time(text, zone),
            Type::Json => kind.fit(Value::Json(Arc::new(json(cell)?))),
            Type::Relations(_) => ids(text),
        }
    }

    #[inline]
    fn number(&self, cell: Cell) -> Result<Value> {
        let example = ["a number like 1234.5", "a number like 1234,5"][self.mark as usize];
        let wrong = |wanted: &str| expected(wanted, &cell.text.into());
        let number = cell.number(self.mark).ok_or_else(|| wrong(example))?;
        if number.unit.is_some() && number.unit != self.unit {
            return Err(wrong(&format!("an amount in {}, like those before it", self.unit.unwrap_or_default())));
        }
        let quick = match self.kind {
            Type::Integer => number.units_at(0).map(Value::Integer),
            Type::Decimal(Some(scale)) => {
                number.units_at(scale).map(|units| Value::Decimal(Decimal::new(units, scale)))
            }
            Type::Float => number.to_float().map(Value::Float),
            _ => None,
        };
        let exact = || number.to_decimal().ok_or_else(|| wrong("a number of at most 28 digits"));
        quick.map_or_else(|| self.kind.fit(Value::Decimal(exact()?)), Ok)
    }

    fn time(&self, text: &str, zone: &TimeZone) -> Result<Value> {
        let wrong = |wanted: &str| expected(wanted, &text.into());
        // Eight digits are a date only where one is due.
        let compact = || (text.len() == 8 && is_digits(text)).then(|| [&text[..4], &text[4..6], &text[6..]].join("-"));
        let moment = Moment::parse(text).or_else(|| Moment::parse(&compact()?));
        let Moment { dates, time, offset, .. } = moment.ok_or_else(|| wrong("a real date, like 2026-03-31"))?;
        let date = dates[self.order as usize].ok_or_else(|| wrong(&format!("a {} date", self.order.name())))?;
        let (local, is_midnight) = (date.to_datetime(time), time == Time::midnight());
        let instant = match offset {
            _ if self.kind == Type::Date && is_midnight => return Ok(Value::Date(date)),
            _ if self.kind == Type::Date => return Err(wrong("a date without a time")),
            None if self.kind == Type::LocalTime => return self.kind.fit(Value::LocalTime(local)),
            Some(_) if self.kind == Type::LocalTime => return Err(wrong("a time without a UTC offset")),
            Some(offset) => offset.to_timestamp(local),
            None if !text.contains(':') => zone.to_timestamp(local),
            None if zone.to_ambiguous_timestamp(local).is_ambiguous() => {
                let message = format!("{} is skipped or repeated by a clock change. Add its UTC offset.", quote(text));
                return Err(Error::invalid(message));
            }
            None => zone.to_timestamp(local),
        };
        self.kind.fit(Value::DateTime(instant.map_err(|_| wrong("a time before 9999-12-30"))?))
    }
}

fn json(cell: Cell) -> Result<Json> {
    let text = Json::from(cell.text);
    match cell.kind {
        Kind::Quoted => Ok(text),
        _ => serde_json::from_str(cell.text).or_else(|_| Ok(unstring(&text)?.into_owned())),
    }
}

/// A JSON list, or ids between commas, semicolons or line ends.
fn ids(text: &str) -> Result<Value> {
    if !text.starts_with('[') {
        return Ok(Value::of_ids(text.split([',', ';', '\n']).map(str::trim).filter(|id| !id.is_empty())));
    }
    let list: Vec<Json> = serde_json::from_str(text).map_err(|_| expected("a list of ids", &text.into()))?;
    let ids = list.iter().map(docent_model::read_text).collect::<Result<Vec<_>>>()?;
    Ok(Value::of_ids(ids.iter().map(AsRef::as_ref)))
}
