//! Importing, exporting, totalling and attaching, each as a whole command.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use serde_json::{Value as Json, json};

use crate::Result;
use crate::data::{Data, ORDERS, money};
use crate::docent::{Store, customer_id, order_id};

const TABLES: usize = 1000;

/// Prints the command's time and peak memory as GNU time reports them. Gives its seconds and its output.
fn timed(label: &str, command: &Command, expected: &str, baseline: Option<f64>) -> Result<(f64, String)> {
    let mut timing = Command::new("time");
    timing.args(["-f", "%e %M"]).arg(command.get_program()).args(command.get_args());
    let output = timing.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?)))).output()?;
    let (printed, told) = (String::from_utf8(output.stdout)?, String::from_utf8(output.stderr)?);
    let figures = told.lines().last().and_then(|line| line.split_once(' '));
    let Some((seconds, kib)) = figures.filter(|_| output.status.success() && printed.contains(expected)) else {
        return Err(format!("{label}: {printed}{told}").into());
    };
    let seconds: f64 = seconds.parse()?;
    let ratio = baseline.map(|baseline| format!("{:.2}x", seconds / baseline)).unwrap_or_default();
    println!("| {label} | {seconds:.2} | {:.0} | {ratio} |", kib.parse::<f64>()? / 1024.0);
    Ok((seconds, printed))
}

/// `is_sorted` puts the rows in the order of their indexes, which is SQLite's best case.
fn orders_csv(data: &Data, is_sorted: bool) -> String {
    let (mut text, count) = ("id,status,total,created,note,customer\n".to_owned(), data.orders.len());
    let mut times: Vec<_> = data.orders.iter().map(|order| order.created).collect();
    times.sort_by_key(|time| is_sorted.then_some(*time));
    for (index, (order, created)) in data.orders.iter().zip(times).enumerate() {
        let customer = customer_id(if is_sorted { index * data.customers / count + 1 } else { order.customer });
        _ = writeln!(
            text,
            "{},{},{},{created},{},{customer}",
            order_id(index + 1),
            order.status,
            money(order.cents),
            order.note
        );
    }
    text
}

/// The shell's import into a table with the indexes of `bench/orders.yaml`, and with no text index.
fn shell_import(folder: &Path, label: &str, file: &str) -> Result<f64> {
    let schema = "CREATE TABLE orders (id TEXT NOT NULL UNIQUE, status TEXT, total NUMERIC, created TEXT, note TEXT, customer TEXT); \
        CREATE INDEX a ON orders (customer); CREATE INDEX b ON orders (status, created); CREATE INDEX c ON orders (created);";
    let mut shell = Command::new("sqlite3");
    let database = tempfile::NamedTempFile::new_in(folder)?;
    shell.arg(database.path()).args([
        schema,
        &format!(".import --csv --skip 1 {file} orders"),
        "SELECT min(id) FROM orders",
    ]);
    Ok(timed(&format!("{label}: `sqlite3` shell"), &shell, &order_id(1), None)?.0)
}

pub fn run(new_store: impl Fn(&str) -> Result<Store>, records: usize) -> Result<()> {
    println!("\n| With {records} orders | Seconds | Peak MiB | Against the shell |\n|---|---|---|---|");
    let (data, wide) = (Data::generate(&ORDERS, records), new_store("attaching")?);
    let folder = wide.folder.parent().ok_or("no folder")?;
    let [customers, orders, export] =
        ["customers.csv", "orders.csv", "export"].map(|name| folder.join(name).display().to_string());
    let rows = (1..=data.customers).map(|number| format!("{},Customer {number}\n", customer_id(number)));
    std::fs::write(&customers, format!("id,name\n{}", rows.collect::<String>()))?;
    let (import, all) = (["import", "--app", "bench", "--yes"], format!("order ({records} new)"));
    for (label, name) in [("Sorted rows", "sorted"), ("Random rows", "random")] {
        std::fs::write(&orders, orders_csv(&data, name == "sorted"))?;
        let (baseline, fresh, store) =
            (shell_import(folder, label, &orders)?, new_store(&format!("{name}_new"))?, new_store(name)?);
        let both = fresh.command(&[&import[..], &[&orders, &customers]].concat());
        timed(&format!("{label}: import as a new object, with its customers"), &both, &all, Some(baseline))?;
        store.install(&ORDERS.definition.into())?;
        store.output(&[&import[..], &[&customers]].concat())?;
        let into = store.command(&[&import[..], &[&orders]].concat());
        timed(&format!("{label}: import into the existing object"), &into, &all, Some(baseline))?;
        if name == "random" {
            timed("Import them again, with nothing changed", &into, &format!("({records} unchanged)"), None)?;
            use_imported(&store, &data, &export)?;
            undo("Undo the import into the existing object", &store, 1)?;
            undo("Undo the import as a new object", &fresh, 0)?;
        }
    }
    let file = folder.join("tables.db");
    let table = |number: usize| {
        let columns: String = (0..10).map(|column| format!("amount{column} NUMERIC(9,2),")).collect();
        format!(
            "CREATE TABLE t{number} (id INTEGER PRIMARY KEY, name TEXT, {columns} parent_id INTEGER REFERENCES t{});",
            number / 2
        )
    };
    let tables: String = (0..TABLES).map(table).collect();
    let (kind, target) = match new_store("tables")?.database_url {
        url if url.is_empty() => rusqlite::Connection::open(&file)?
            .execute_batch(&format!("BEGIN;{tables}COMMIT"))
            .map(|()| ("sqlite", file.display().to_string()))?,
        url => {
            let mut client = postgres::Client::connect(&url, postgres::NoTls)?;
            tables.split_inclusive(';').try_for_each(|table| client.batch_execute(table)).map(|()| ("postgres", url))?
        }
    };
    timed(
        &format!("Attach {TABLES} tables of 13 columns"),
        &wide.command(&["attach", kind, "wide", &target]),
        "is attached",
        None,
    )
    .map(drop)
}

fn use_imported(store: &Store, data: &Data, export: &str) -> Result<()> {
    let call = |label: &str, tool: &str, mut arguments: Json, expected: &str| {
        (arguments["app"], arguments["object"]) = ("bench".into(), "order".into());
        timed(label, &store.command(&["call", tool, &arguments.to_string()]), expected, None)
    };
    let paid: u64 = data.in_status("paid").map(|order| u64::from(order.cents)).sum();
    let paid = format!("{}.{:02}", paid / 100, paid % 100);
    call("Sum by status", "aggregate_records", json!({"metrics": ["sum(total)"], "groupBy": ["status"]}), &paid)?;
    call(
        "Sum by month",
        "aggregate_records",
        json!({"metrics": ["sum(total)"], "groupBy": ["month(created)"]}),
        "2025-01",
    )?;
    call("Profile", "profile_object_data", json!({}), "commonest")?;
    call("Suggest filters", "suggest_filters", json!({}), "status is paid")?;
    for format in ["csv", "xlsx"] {
        let command = store.command(&["export", "bench", "order", "--output", &format!("{export}.{format}")]);
        timed(&format!("Export as {format}"), &command, &format!("Wrote {} records", data.orders.len()), None)?;
    }
    Ok(())
}

/// Undoes the change that has that many others after it.
fn undo(label: &str, store: &Store, later: usize) -> Result<()> {
    let changes: Json = store.output(&["call", "list_changes", "--json"])?.parse()?;
    let arguments = json!({"change": changes["result"]["changes"][later]["change"], "dryRun": false});
    timed(label, &store.command(&["call", "undo_change", &arguments.to_string()]), "Saved", None).map(drop)
}
