//! What is exported imports as the same values.

use std::sync::Arc;

use docent_model::{Code, Row, Type, Value};
use docent_sheets::{Format, Plan, Writer};
use fastrand::Rng;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use rust_decimal::Decimal;
use serde_json::json;

use crate::support::*;

const PIECES: &[&str] = &[
    "", "=1+1", "007", "NULL", "-", "N/A", "#N/A", "'", "\"", ",", ", \"", ";", "\t", "\n", "\r\n", " ", "@a", "+1",
    "é😀", "1.0", "Total", "_x000D_", "\u{1}", "\u{feff}", "1/2/2024", "=\"a\"", "<b>&", "\\N",
];

fn export(format: Format, columns: &[(String, Type)], rows: &[Row], zone: &TimeZone) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = Writer::new(format, &mut bytes, "Things", columns, zone).unwrap();
    rows.iter().for_each(|row| writer.row(row).unwrap());
    writer.finish().unwrap();
    bytes
}

fn value(kind: &Type, row: usize, random: &mut Rng) -> Value {
    let text: String = (0..random.usize(1..4)).map(|_| *random.choice(PIECES).unwrap()).collect();
    let units = random.i64(..) >> random.u32(..64);
    let seconds = match random.bool() {
        true => random.i64(-62_000_000_000..253_000_000_000),
        // Around the hour that Berlin's clocks repeat.
        false => 1_729_990_800 + random.i64(-7200..7200),
    };
    let instant = Timestamp::new(seconds, [0, 123_000_000, 999_000_000, 1000][random.usize(..4)]).unwrap();
    match kind {
        Type::Id => Value::Text(format!("{}{row}", ["00", "-", "=", "T ", ""][random.usize(..5)])),
        Type::Relations(_) => Value::of_ids(["a,b", "007"].into_iter().take(random.usize(..3))),
        _ if random.u8(..5) == 0 => Value::Null,
        Type::Text => Value::Text(text),
        Type::Relation(_) => ["007", "-", "NULL", "1.0"][random.usize(..4)].into(),
        Type::Choice(choices) => random.choice(choices.iter()).unwrap().as_str().into(),
        Type::Email => "+a@example.com".into(),
        Type::Integer => Value::Integer(units),
        Type::Decimal(scale) => Value::Decimal(Decimal::new(units, scale.unwrap())),
        Type::Float => Value::Float([0.1 + 0.2, 1e300, -2.5e-9, 1e21, 1.234, random.f64()][random.usize(..6)]),
        Type::Boolean => Value::Boolean(random.bool()),
        Type::Date => Value::Date(TimeZone::UTC.to_datetime(instant).date()),
        Type::DateTime => Value::DateTime(instant),
        _ => Value::Json(Arc::new(
            [json!(text), json!(-1), json!({"a": [text, null]}), json!([])][random.usize(..4)].clone(),
        )),
    }
}

#[test]
fn round_trip() {
    let kinds = ["text", "email", "integer", "float", "boolean", "date", "datetime", "json"];
    let mut properties: Vec<_> = kinds.iter().map(|kind| json!({"name": format!("a_{kind}"), "type": kind})).collect();
    properties.extend([0, 3, 12].map(|scale| json!({"name": format!("d{scale}"), "type": "decimal", "scale": scale})));
    properties.push(json!({"name": "pick", "choices": ["-", "N/A", "NULL", "1"]}));
    let relations = json!([{"name": "one", "to": "thing"}, {"name": "several", "to": "thing", "many": true}]);
    for seed in 0..seeds(120) {
        let mut random = Rng::with_seed(seed);
        let format = random.choice(["{0}", "T-{000}"]);
        let thing = json!({"name": "thing", "idFormat": format, "properties": properties, "relations": relations});
        let app = app(json!({"name": "a", "timeZone": "Europe/Berlin", "objects": [thing]}));
        let is_all = random.bool();
        let fields =
            app.objects[0].fields.iter().filter(|field| is_all || field.kind == Type::Id || random.u8(..5) == 0);
        let columns: Vec<_> = fields.map(|field| (field.name.clone(), field.kind.clone())).collect();
        let count = random.usize(..20);
        let row = |row| columns.iter().map(|(_, kind)| value(kind, row, &mut random)).collect();
        let written: Vec<Row> = (0..count).map(row).collect();
        for format in [Format::Csv, Format::Xlsx] {
            let input = file("things", export(format, &columns, &written, &app.zone));
            let plan = Plan::new(&[input], &app, &options("")).unwrap_or_else(|e| panic!("{seed} {format:?}: {e}"));
            let read = rows(&plan.loads[0]);
            assert_eq!(read.len(), count, "{seed} {format:?}: {plan:?}");
            for (read, written) in read.iter().flatten().zip(written.iter().flatten()) {
                assert_eq!(read, written, "{seed} {format:?}");
            }
        }
    }
}

#[test]
fn csv_holds_no_formula() {
    let columns = [("=a".to_owned(), Type::Text), ("n".to_owned(), Type::Integer)];
    let rows = ["=1+1", "007", "a \"b\", c"].map(|text| vec![text.into(), Value::Integer(-5)]);
    let text = String::from_utf8(export(Format::Csv, &columns, &rows, &TimeZone::UTC)).unwrap();
    assert_eq!(text, "\u{feff}'=a,n\r\n'=1+1,-5\r\n007,-5\r\n\"a \"\"b\"\", c\",-5\r\n");
}

#[test]
fn xlsx_cells_have_their_types() {
    use calamine::{Data, Reader};
    let row =
        vec!["=1+1".into(), Value::Integer(12), Value::Integer(1 << 60), Value::Date(jiff::civil::date(2024, 1, 2))];
    let columns: Vec<_> = row.iter().map(|value| ("a".to_owned(), value.kind())).collect();
    let bytes = export(Format::Xlsx, &columns, &[row], &TimeZone::UTC);
    let sheet = calamine::Xlsx::new(std::io::Cursor::new(bytes)).unwrap().worksheet_range("Things").unwrap();
    assert!(matches!(&sheet[1], [Data::String(a), Data::Float(_), Data::String(_), Data::DateTime(_)] if a == "=1+1"));
}

#[test]
fn xlsx_limits() {
    let columns = [("note".to_owned(), Type::Text)];
    let mut writer = Writer::new(Format::Xlsx, Vec::new(), "a/b", &columns, &TimeZone::UTC).unwrap();
    says(writer.row(&[Value::Text("x".repeat(32_768))]).unwrap_err(), "Row 2, column \"note\"");
    (1..1 << 20).for_each(|_| writer.row(&[]).unwrap());
    assert_eq!(writer.row(&[]).unwrap_err().code, Code::TooLarge);
    assert_eq!((Format::of_file("a.b.XLSX"), Format::of_file("csv")), (Some(Format::Xlsx), None));
}
