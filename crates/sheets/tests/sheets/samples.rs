//! The facts in the SOURCE.md of each folder of outside data.

use std::collections::HashMap;

use docent_model::{Row, Value};
use docent_sheets::{Content, Input, Plan};
use rust_decimal::Decimal;

use crate::support::*;

fn sample(folder: &str, name: &str) -> Option<Input> {
    Some(Input { name: name.to_owned(), content: Content::File(data(folder)?.join(name)) })
}

/// Reads it, and checks its size and that it goes into its own object again.
fn spreadsheet(name: &str, given: &str, size: (u64, usize)) -> Option<Import> {
    let inputs = [sample("spreadsheets", name)?];
    let import = import(&inputs, given);
    assert_eq!((import.only().rows, import.only().fields.len()), size);
    reads_the_same_again(&import, &inputs, given);
    Some(import)
}

fn reads_the_same_again(import: &Import, inputs: &[Input], given: &str) {
    let again = Plan::new(inputs, &import.app, &options(given)).unwrap();
    assert!(again.objects.is_empty());
    for (first, second) in import.plan.loads.iter().zip(&again.loads) {
        assert_eq!((&first.object, &first.fields, &first.key), (&second.object, &second.fields, &second.key));
        assert_eq!(rows(first), rows(second));
    }
}

fn column(import: &Import, field: &str) -> Vec<Value> {
    import.column(&import.only().object, field)
}

fn sum(values: &[Value]) -> String {
    values.iter().filter_map(Value::to_decimal).sum::<Decimal>().normalize().to_string()
}

fn count(values: &[Value], text: &str) -> usize {
    values.iter().filter(|value| value.to_string() == text).count()
}

/// The first, the last and how many differ.
fn span(values: &[Value]) -> (String, String, usize) {
    let texts: std::collections::BTreeSet<String> = values.iter().map(Value::to_string).collect();
    (texts.first().unwrap().clone(), texts.last().unwrap().clone(), texts.len())
}

#[test]
fn hotels() {
    let Some(input) = sample("spreadsheets", "table-with-accents.csv") else { return };
    asks(&try_import(&[input], "").err().unwrap(), "dates");
    let import = spreadsheet("table-with-accents.csv", "dates=day-first", (638, 8)).unwrap();
    says(import.plan.text(), "\"Année\" → annee");
    assert_eq!(sum(&column(&import, "average_price")), "68796.43397465");
    assert_eq!(sum(&column(&import, "rev_par")), "47425.47026075");
    assert_eq!(span(&column(&import, "date")), ("2013-01-01".into(), "2017-10-01".into(), 58));
    assert_eq!(count(&column(&import, "quartier"), "Quartier Européen"), 58);
}

#[test]
fn recipients() {
    let Some(import) = spreadsheet("FY09_EDU_Recipients_by_State.csv", "", (52, 9)) else { return };
    assert_eq!(sum(&column(&import, "total")), "506914");
    assert_eq!(sum(&column(&import, "montgomery_gi_bill_active_duty")), "325723");
    let codes = column(&import, "id");
    assert_eq!((codes[0].text(), codes.iter().filter(|code| code.text().starts_with('0')).count()), ("01", 7));

    let import = spreadsheet("Datagov_FY10_EDU_recp_by_State.csv", "", (53, 9)).unwrap();
    let states = column(&import, "state_name");
    assert_eq!((states[0].text(), states[52].text()), ("ALABAMA", "PHILIPPINES"));
    assert_eq!(sum(&column(&import, "total")), "800074");
    assert_eq!(sum(&column(&import, "post_9_11gi_bill_program")), "382076");
    says(import.plan.text(), "left out rows 57 (\"Note:");
}

#[test]
fn sales_targets() {
    let Some(import) = spreadsheet("ResellerSalesTargets.csv", "", (81, 14)) else { return };
    let months: Vec<Value> = (1..=12).flat_map(|month| column(&import, &format!("m{month:02}"))).collect();
    assert_eq!((sum(&months), count(&months, "null")), ("676210".into(), 163));
    assert_eq!([sum(&column(&import, "m01")), sum(&column(&import, "m09"))], ["23600", "153425"]);
    assert_eq!(span(&column(&import, "employee_id")).2, 18);
    assert_eq!(import.only().key, ["year", "employee_id"]);
}

#[test]
fn elections() {
    let Some(import) = spreadsheet("special-elections.csv", "", (200, 7)) else { return };
    let incomes = column(&import, "median_household_income");
    assert_eq!((sum(&incomes), count(&incomes, "null")), ("13373224".into(), 2));
    assert_eq!(sum(&column(&import, "clinton_margin_improvement_over_obama")), "-367");
    let (first, last, _) = span(&column(&import, "date"));
    assert_eq!([first, last], ["2017-01-31", "2018-03-27"]);
    assert_eq!(["Virginia", "New Jersey"].map(|state| count(&column(&import, "state"), state)), [63, 38]);
}

#[test]
fn six_sheets() {
    let name = "2018_Sales_Total_Tabs.xlsx";
    let Some(import) = spreadsheet(name, "", (299, 7)) else { return };
    says(import.plan.text(), "6 sheets as one table");
    assert_eq!(sum(&column(&import, "ext_price")), "413560.62");
    assert_eq!(column(&import, "quantity").iter().filter(|quantity| quantity.to_float() < Some(0.0)).count(), 7);
    assert!(import.types(&import.only().object).ends_with("integer decimal decimal datetime"));
    let sheets =
        [(39, "58108.09"), (35, "36367.2"), (47, "65393.79"), (47, "75245.29"), (81, "107149.19"), (50, "71297.06")];
    for (number, (rows, total)) in (1..).zip(sheets) {
        let import = crate::support::import(&[sample("spreadsheets", name).unwrap()], &format!("sheet=Sheet{number}"));
        assert_eq!((import.only().rows, sum(&column(&import, "ext_price"))), (rows, total.into()));
    }
}

#[test]
fn northwind() {
    let files = [
        ("orders", 830),
        ("order_details", 2155),
        ("customers", 91),
        ("products", 77),
        ("suppliers", 29),
        ("categories", 8),
        ("employees", 9),
        ("shippers", 3),
        ("regions", 4),
        ("territories", 53),
        ("employee_territories", 49),
    ];
    let inputs: Option<Vec<Input>> =
        files.iter().map(|(name, _)| sample("northwind", &format!("{name}.csv"))).collect();
    let Some(inputs) = inputs else { return };
    let import = import(&inputs, "");
    reads_the_same_again(&import, &inputs, "");
    let position = |name: &str| import.plan.loads.iter().position(|load| load.object == name);
    let mut relations = Vec::new();
    assert_eq!(import.app.objects.len(), files.len());
    for (name, rows) in files {
        let object = import.app.objects.iter().find(|object| docent_model::text::plural(&object.name) == name).unwrap();
        assert_eq!(import.load(&object.name).rows, rows);
        for field in object.fields.iter().filter(|field| field.kind.target().is_some()) {
            let target = import.app.type_name(&field.kind);
            assert!(position(target) <= position(&object.name));
            relations.push(format!("{}.{}>{target}", object.name, field.name));
        }
    }
    let expected = "order.customer>customer order.employee>employee order.ship_via>shipper order_detail.order>order \
        order_detail.product>product product.supplier>supplier product.category>category employee.reports_to>employee \
        territory.region>region employee_territory.employee>employee employee_territory.territory>territory";
    assert_eq!(relations.join(" "), expected);
    assert_eq!(import.load("order_detail").key, ["order", "product"]);

    let by_id = |object: &str, field: &str| -> HashMap<String, String> {
        let texts = |field| import.column(object, field).into_iter().map(|value| value.to_string());
        texts("id").zip(texts(field)).collect()
    };
    let lines = rows(import.load("order_detail"));
    let number = |line: &Row, at: usize| line[at].to_decimal().unwrap();
    // Net sales by what the line's column at that position leads to, the largest first.
    let net_by = |at: usize, steps: &[(&str, &str)]| {
        let steps: Vec<_> = steps.iter().map(|(object, field)| by_id(object, field)).collect();
        let mut sums = HashMap::<String, Decimal>::new();
        for line in &lines {
            let group = steps.iter().fold(line[at].text(), |id, step| &step[id]);
            let group = if group.starts_with("199") {
                &group[..4]
            } else if steps.is_empty() {
                "all"
            } else {
                group
            };
            *sums.entry(group.into()).or_default() +=
                number(line, 2) * number(line, 3) * (Decimal::ONE - number(line, 4));
        }
        let mut sums: Vec<_> = sums.into_iter().collect();
        sums.sort_by_key(|(_, sum)| -*sum);
        sums.iter().map(|(group, sum)| format!("{group} {}", sum.normalize())).collect::<Vec<_>>()
    };
    assert_eq!(net_by(0, &[]), ["all 1265793.0395"]);
    assert_eq!(lines.iter().map(|line| number(line, 2) * number(line, 3)).sum::<Decimal>().to_string(), "1354458.59");
    assert_eq!(sum(&import.column("order_detail", "quantity")), "51317");
    assert_eq!(net_by(0, &[("order", "order_date")]), ["1997 617085.2035", "1998 440623.866", "1996 208083.97"]);
    assert_eq!(net_by(0, &[("order", "customer")])[..3], ["QUICK 110277.305", "ERNSH 104874.9785", "SAVEA 104361.95"]);
    assert_eq!(net_by(1, &[("product", "product_name")])[0], "Côte de Blaye 141396.735");
    assert_eq!(net_by(1, &[("product", "category"), ("category", "category_name")])[0], "Beverages 267868.18");
    assert_eq!(net_by(0, &[("order", "employee"), ("employee", "last_name")])[0], "Peacock 232890.846");

    let order = |field| import.column("order", field);
    assert_eq!(sum(&order("freight")), "64942.69");
    let (first, last, _) = span(&order("order_date"));
    assert_eq!([first, last], ["1996-07-04", "1998-05-06"]);
    assert_eq!(["FISSA", "PARIS"].map(|id| count(&order("customer"), id)), [0, 0]);
    let (shipped, required) = (order("shipped_date"), order("required_date"));
    let late = shipped.iter().zip(&required).filter(|(a, b)| a.compare(b).is_some_and(|order| order.is_gt()));
    assert_eq!((count(&shipped, "null"), late.count()), (21, 37));
    let countries = ["Germany", "USA", "Brazil", "France"].map(|country| count(&order("ship_country"), country));
    assert_eq!(countries, [122, 122, 83, 77]);
    assert_eq!(import.column("territory", "id").iter().filter(|id| id.text().starts_with('0')).count(), 12);
    assert_eq!(count(&import.column("product", "discontinued"), "true"), 8);
}
