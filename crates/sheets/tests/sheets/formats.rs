//! Workbooks and JSON.

use rust_xlsxwriter::{Format, Formula, Workbook};

use crate::support::*;

pub const XLS: &[u8] = include_bytes!("fixtures/stock.xls");

pub fn workbook() -> Vec<u8> {
    let (mut book, format) = (Workbook::new(), |code: &str| Format::new().set_num_format(code));
    book.add_worksheet().set_name("Read me").unwrap().write_column(0, 0, ["Exported today", "By us"]).unwrap();
    let sheet = book.add_worksheet().set_name("Shops").unwrap();
    sheet.write_row(2, 1, ["zip", "rent", "opened", "opens"]).unwrap();
    for row in 3..5 {
        sheet.write_with_format(row, 1, 1581, &format("00000")).unwrap();
        sheet.write_with_format(row, 3, 45_000 + row, &format("dd/mm/yyyy")).unwrap();
        sheet.write_with_format(row, 4, 0.375, &format("hh:mm")).unwrap();
    }
    sheet.write(3, 2, 0.1 + 0.2).unwrap().write(4, 2, Formula::new("1/0").set_result("#DIV/0!")).unwrap();
    book.add_worksheet().set_name("Old").unwrap().set_hidden(true).write_row_matrix(0, 0, [["a", "b"]; 1]).unwrap();
    book.save_to_buffer().unwrap()
}

#[test]
fn xlsx_by_its_content() {
    let inputs = [file("export.csv", workbook())];
    let shops = import(&inputs, "");
    assert_eq!(shown(shops.load("shop")), "01581|0.30|2023-03-18|09:00:00 / 01581|null|2023-03-19|09:00:00");
    for note in ["\"Read me\": left out", "Old: left out, being hidden", "\"#DIV/0!\" in row 5"] {
        says(shops.plan.text(), note);
    }
    assert_eq!(import(&inputs, "sheet=old").only().fields, ["a", "b"]);
    says(try_import(&inputs, "sheet=Shps").err().unwrap(), "Did you mean \"Shops\"?");
}

#[test]
fn xls() {
    let import = import(&[file("stock.xls", XLS)], "");
    assert_eq!(import.shown(), "007|Zoë|0.30|2024-02-03|true / 012|Bolt|12.50|2024-02-04|false");
}

#[test]
fn json() {
    let (a, b) = (r#"{"id": 1, "n": 9007199254740993, "note": "NULL"}"#, r#"{"id": 2, "tags": ["x"], "n": null}"#);
    for text in [format!("[{a}, {b}]"), format!("{a}\n{b}\n"), format!(r#"{{"count": 2, "data": [{a}, {b}]}}"#)] {
        let import = import(&[file("items.txt", text)], "");
        assert_eq!(shown(import.load("item")), "1|9007199254740993|NULL|null / 2|null|null|[\"x\"]");
    }
    let lists = r#"{"pets": [{"id": 1, "owner_id": 5}], "owners": [{"id": 5, "name": "Ada"}]}"#;
    assert_eq!(import(&[file("all.json", lists)], "").types("pet"), "text owner");
    assert_eq!(csv(r#"[["name", "n"], ["a", 1.234]]"#, "").shown(), "a|1.234");
    assert_eq!(csv("[name],[n]\na,1", "").shown(), "a|1");
    says(refusal("[{\"a\": 1},]", ""), "not valid JSON");
    says(refusal("[{\"a\": 1}, 2]", ""), "item 2");
}
