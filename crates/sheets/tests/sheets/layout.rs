//! Separators, encodings, headers and the rows that are no records.

use docent_model::Code;

use crate::support::*;

const CLEAN: &str = "Zoë|1234.50 / Bob|2.25 / Cy|3.00";

#[test]
fn a_messy_file_reads_as_a_clean_one() {
    for text in [
        "name,price\nZoë,1234.5\nBob,2.25\nCy,3",
        "\u{feff}name;price\r\nZoë;1.234,5\r\nBob;2,25\r\nCy;3\r\n;\r\n",
        "name\tprice\rZoë\t1 234,5\rBob\t2,25\rCy\t3\r",
        "sep=|\nname|price\nZoë|1234.5\nBob|2.25\nCy|3\n",
        "name, price\nZoë, \"1,234.5\"\n Bob , 2.25\nCy, 3\n",
        "Prices, net\n\nname;price;\nZoë;1234,5;\n\nBob;2,25;\nCy;3;\nTotal;1239,75;\nSource: us, mostly\n",
        ",,\n,Report,\n,name,price\n,Zoë,1234.5\n,Bob,2.25\n,name,price\n,Cy,3\n,,1239.75\n",
        "name,price\n----,-----\nZoë,1234.5\nBob,2.25\nCy,3\n\n(3 rows affected)\n",
        "Report for,March\n\nname,price\nZoë,1234.5\nBob,2.25\nCy,3\n",
        "# Exported today\n# By us\nname,price\nZoë,1234.5\nBob,2.25\nCy,3\n",
    ] {
        let import = csv(text, "");
        assert_eq!((import.shown().as_str(), import.only().fields.join(" ").as_str()), (CLEAN, "name price"), "{text}");
    }
}

#[test]
fn encodings() {
    let text = "name,price\nZoë,1234.5\nBob,2.25\nCy,3";
    let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    assert_eq!(csv(wide(&format!("\u{feff}{text}")), "").shown(), CLEAN);
    assert_eq!(csv(wide(text), "encoding=utf-16le").shown(), CLEAN);
    says(refusal(wide(&text.replace('ë', "e")), ""), "set encoding");
    let latin = b"name,city\nRen\xe9e,Besan\xe7on\nAndr\xe9,Orl\xe9ans\n";
    assert_eq!(csv(latin, "").shown(), "Renée|Besançon / André|Orléans");
    says(refusal(latin, "encoding=utf-8"), "row 2 is not UTF-8");
    let late = format!("name,n\n{}Zoë,1\n", "plain,1\n".repeat(20_000));
    assert!(csv(late, "").shown().ends_with("Zoë|1"));
}

#[test]
fn what_is_left_out_or_empty_is_reported() {
    let import = csv("Stock\nname,size,n\na,1,2\n\nb,#DIV/0!,3\nc,4\nTotal,5,5\n* Counted in May\n", "");
    assert_eq!(import.shown(), "a|1|2 / b|null|3 / c|4|null");
    assert_eq!(csv("day,item,unit,n\n2024-01-01,a,kg,1\n2024-01-02,b,kg,2\n,Total,kg,3", "").only().rows, 2);
    says(csv("name,account\na,1.23457E+15", "").plan.text(), "may have lost digits");
    for note in
        ["row 1 (\"Stock\")", "row 4, being empty", "row 7 (\"Total\")", "row 8", "short row", "\"#DIV/0!\" in row 5"]
    {
        says(import.plan.notes().join("\n"), note);
    }
}

#[test]
fn records_that_resemble_totals_or_remarks_stay() {
    assert_eq!(csv("name,n\nShell,1\nTotal,9\nBP,2\nTotal Wine,7\nEsso Ltd", "").only().rows, 5);
    assert_eq!(csv("id,name\n1,a\n2,b\n3,c\n6,", "").only().rows, 4);
}

#[test]
fn rows_are_numbered_as_a_spreadsheet_shows_them() {
    let import = csv("name,note\r\n\r\na,\"two\r\nlines\"\r\nb,x\r\n", "");
    let mut places = Vec::new();
    let mut keep = |row, _| {
        places.push(import.only().place(row, Some("note")));
        Ok(())
    };
    import.only().each(&mut keep).unwrap();
    assert_eq!(places, ["items.csv row 3, column \"note\"", "items.csv row 4, column \"note\""]);
}

#[test]
fn headers() {
    asks(&refusal("name,city\nAda,Paris\n\nitem,price\nnut,1\n", ""), "header");
    asks(&refusal("a,1\nb,2\n", ""), "header");
    asks(&refusal("name,,city\nAda,x,Paris\nBob,y,Rome\n", ""), "header");
    assert_eq!(csv("a,1\nb,2\n", "header=0").only().fields, ["column_1", "column_2"]);
    assert_eq!(csv("x,y\na,b\nc,d\n", "header=2").shown(), "c|d");
    assert_eq!(csv("Country,2019,2020\nPeru,1,2\n", "").only().fields, ["country", "n_2019", "n_2020"]);
    assert_eq!(csv(",price\n0,1.5\n1,2.5\n", "").only().fields, ["column_1", "price"]);
    assert_eq!(csv("Who,,Figures\nfirst,last,n\nA,B,1\nC,D,2\n", "").only().fields, ["first", "last", "n"]);
    assert_eq!(csv("a,A,Имя,Größe\nw,x,y,z\n", "").only().fields, ["a", "a_2", "column_3", "grosse"]);
    assert_eq!(csv("name,price\n", "").only().rows, 0);
    assert_eq!(csv("name\nAda\nBob; Jr\n", "").shown(), "Ada / Bob; Jr");
}

#[test]
fn broken_quoting_is_named() {
    says(refusal("name,n\na,1\n\"b,2\nc,3\n", ""), "row 3 opens a quote");
    says(refusal("name,city\na,x\nDoe, J,y\nc,z\n", ""), "row 3: \"y\" stands beyond");
    says(csv("name,n\n\"a,1\nb,2\n\"c,3\nd,4\n", "").plan.text(), "stray quote");
}

#[test]
fn limits() {
    let header = |columns: usize| (0..columns).map(|at| format!("c{at}")).collect::<Vec<_>>().join(",");
    assert_eq!(csv(header(499), "").only().fields.len(), 499);
    for columns in [500, 20_000] {
        assert_eq!(refusal(header(columns), "").code, Code::TooLarge);
    }
    says(refusal("[".repeat(1000), ""), "recursion limit");
    says(refusal("", ""), "no rows");
    says(refusal("<HTML><table>", ""), "is HTML");
}

#[test]
fn groups_with_subtotals_and_lines_after_a_total_are_no_records() {
    let groups = "name,unit,value\nTools,,\nSaw,pc,10\nAwl,pc,5\nTools subtotal,,15\nPaint,,\nRed,l,7\nTotal Paint,,7\nGrand Total,,22\n";
    assert_eq!(csv(groups, "").shown(), "Saw|pc|10 / Awl|pc|5 / Red|l|7");
    let invoices =
        "no;client;amount\nF1;A;10,50\nF2;B;1 200,00\nTotal HT;;1 210,50\nTVA 20%;;242,10\nTotal TTC;;1 452,60\n";
    assert_eq!(csv(invoices, "").only().rows, 2);
    assert_eq!(csv("name,unit,value\nSaw,pc,10\nAwl,pc,5\nTotal,,\n", "").only().rows, 2);
    let doubtful = "name,town,sales\nShell,Ayr,1\nTotal Energies,,9\nBP,Ely,2\n";
    says(csv(doubtful, "").plan.text(), "row 3 (\"Total Energies\") may be no record");
    assert_eq!((csv(doubtful, "").only().rows, csv(doubtful, "skipRows=3").only().rows), (3, 2));
}

#[test]
fn a_long_run_of_lone_cells_is_no_stack_of_headings() {
    let text = |above: &str| format!("name,unit,value\n{above}Saw,pc,10\nAwl,pc,5\nTotal,,15\n");
    assert_eq!(csv(text("Tools,,\nHand tools,,\n"), "").shown(), "Saw|pc|10 / Awl|pc|5");
    assert_eq!(csv(text(&"Nail,,\n".repeat(5000)), "").only().rows, 5000 - 3 + 2);
}

#[test]
fn the_limit_of_columns_is_for_each_table() {
    let header = |name: &str| (0..300).map(|at| format!("{name}{at}")).collect::<Vec<_>>().join(",");
    let inputs = ["cats", "dogs"].map(|name| file(&format!("{name}.csv"), header(name)));
    assert_eq!(import(&inputs, "").plan.loads.len(), 2);
    says(try_import(&inputs, "object=pet").err().unwrap(), "has 600 columns");
}
