//! Numbers, dates and the cells that fit neither.

use docent_model::Code;

use crate::support::*;

/// The type and values of a column whose cells stand between `|`.
fn read(cells: &str, given: &str) -> String {
    let rows: String = cells.split('|').map(|cell| format!("x\t{cell}\n")).collect();
    let import = csv(format!("name\tvalue\n{rows}"), given);
    format!("{}: {}", &import.types("item")[5..], import.shown().replace("x|", "").replace(" / ", "|"))
}

#[test]
fn columns() {
    for (cells, expected) in [
        ("1|-2|+3|4.0", "integer: 1|-2|3|4"),
        ("$1,234.50|($3)|4-|−5|-$6|N/A|-", "decimal: 1234.50|-3.00|-4.00|-5.00|-6.00|null|null"),
        ("1.234,5 €|7 €", "decimal: 1234.50|7.00"),
        ("1'234.5|12,34,567|1.5e3|.5", "decimal: 1234.50|1234567.00|1500.00|0.50"),
        ("2.013E+03|7", "integer: 2013|7"),
        ("12.5%|3%", "decimal: 12.50|3.00"),
        ("007|12|NULL", "text: 007|12|null"),
        ("=\"007\"|=\"012\"", "text: 007|012"),
        ("+4930123456|+4930123457", "text: +4930123456|+4930123457"),
        ("12E3|45E6", "text: 12E3|45E6"),
        ("$1|€2", "text: $1|€2"),
        ("9007199254740993|1", "integer: 9007199254740993|1"),
        ("12345678901234567890|1", "text: 12345678901234567890|1"),
        ("0.1234567890123456789|1", "text: 0.1234567890123456789|1"),
        ("0.333333333333333|1", "float: 0.333333333333333|1.0"),
        ("Yes|no|TRUE", "boolean: true|false|true"),
        ("NO|NO", "text: NO|NO"),
        ("NA|DE|-", "text: NA|DE|-"),
        ("31/1/2024|1/2/2024", "date: 2024-01-31|2024-02-01"),
        ("1/31/24|1/2/99", "date: 2024-01-31|1999-01-02"),
        ("5 March 2024|Mar 6th, 2024|07-MAR-24|8. März 2024", "date: 2024-03-05|2024-03-06|2024-03-07|2024-03-08"),
        ("2024/03/05 00:00:00.000|2024-03-06", "date: 2024-03-05|2024-03-06"),
        ("3/15/2024 12:05 AM|2024-03-05T10:00:00+05:30", "datetime: 2024-03-15T00:05:00Z|2024-03-05T04:30:00Z"),
        ("1.2.10|1.3.11", "text: 1.2.10|1.3.11"),
        ("a@example.com|n/a", "email: a@example.com|null"),
        ("1|2|a|b|c", "text: 1|2|a|b|c"),
    ] {
        assert_eq!(read(cells, ""), expected);
    }
}

#[test]
fn ambiguity_is_asked_about() {
    let error = refusal("name,Ship date\na,1/1/2024\nb,01/02/2024\n", "");
    asks(&error, "dates");
    for part in ["row 3, column \"Ship date\", \"01/02/2024\"", "Set dates to day-first or month-first."] {
        says(&error.message, part);
    }
    assert_eq!(read("01/02/2024", "dates=month-first"), "date: 2024-01-02");
    asks(&refusal("name;n\na;1.234\nb;5\n", ""), "decimal");
    assert_eq!(read("1.234|5", "decimal=comma"), "integer: 1234|5");
    assert_eq!(read("1.234|5", "decimal=point"), "decimal: 1.234|5.000");
}

#[test]
fn another_column_settles_it() {
    assert_eq!(csv("a;b;c;d\n1.234;0,5;1/2/2024;13/2/2024\n", "").shown(), "1234|0.50|2024-02-01|2024-02-13");
}

#[test]
fn an_option_that_the_file_contradicts_gives_bad_rows() {
    says(refusal("name,day\na,3/27/2018\n", "dates=day-first"), "Expected a day-first date");
    assert_eq!(refusal("name,day\na,b\n", "dates=sideways").problems[0].field, "dates");
    assert_eq!(refusal("name,day\na,b\n", "skip=dya").problems[0].field, "skip");
}

#[test]
fn every_bad_cell_is_listed() {
    let mut rows: Vec<String> = (1..=30).map(|n| format!("{n},{n}.5,2024-01-{n:02}")).collect();
    (rows[2], rows[9], rows[20]) = ("3,abc,2024-02-30".into(), "1,1,2024-01-01".into(), ",1,2024-01-01".into());
    let text = format!("id,price,day\n{}", rows.join("\n"));
    let error = refusal(&text, "");
    let places: Vec<&str> = error.problems.iter().map(|problem| &problem.field["items.csv row ".len()..]).collect();
    assert_eq!(places, ["4, column \"price\"", "4, column \"day\"", "11, column \"id\"", "22, column \"id\""]);
    assert_eq!((error.code, error.message.as_str()), (Code::Invalid, "4 bad cells; nothing was imported."));
    says(&error, "set types to \"price=text\"");
    assert_eq!(csv(&text, "types=price=text types=day=text key=none").only().rows, 30);

    let error = refusal(format!("name,n\n{}", "a,x\n".repeat(1500)), "types=n=integer");
    assert_eq!((error.problems.len(), &error.message[..23]), (1000, "At least 1500 bad cells"));
}
