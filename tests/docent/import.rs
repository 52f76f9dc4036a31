//! Importing: the command, the tool, the app's rules, and undoing.

use std::fmt::Write as _;
use std::io::Write as _;
use std::process::Stdio;

use crate::support::*;

const DEPOT: &str = "
name: lab
objects:
  - name: maker
    idFormat: M{0}
    properties: [{name: name, required: true, unique: true}]
  - name: part
    idFormat: P{0}
    relations: [{name: maker, to: maker}, {name: successor, to: part}]
    properties:
      - {name: name, required: true}
      - {name: code, unique: true, aliases: [sku]}
      - {name: price, type: decimal, scale: 2, min: 0}
      - {name: kind, choices: [bolt, nut], default: bolt}
      - {name: gross, type: decimal, scale: 2, formula: price * 2}
    validations: [{check: \"price eq null or price lt 5000 or kind eq 'nut'\", reason: Only nuts cost that much.}]
  - name: bin
    idFormat: B{0}
    properties: [{name: name}, {name: held, type: integer, rollup: sum(lots.count)}]
  - name: lot
    relations: [{name: bin, to: bin, required: true}]
    properties: [{name: count, type: integer}]
    approvals: [{when: count gt 900, role: admin, reason: Large lots are counted twice.}]
seed:
  maker: [{name: Acme}, {name: Brio}]
  part: [{name: First, code: '001', price: 1, maker: M1}, {name: Second, code: '002', price: 2}]
  bin: [{name: North}]
";

fn depot() -> Docent {
    Docent::start(Some(DEPOT), &[])
}

fn import(docent: &Docent, name: &str, content: &str, more: &[&str]) -> std::process::Output {
    docent.store.try_run(&[&["import", &docent.store.file(name, content), "--app", "lab", "--yes"], more].concat())
}

fn latest(docent: &Docent) -> Json {
    docent.call("list_changes", json!({"status": "committed"}))["changes"][0].take()
}

fn dump(docent: &Docent, object: &str) -> String {
    docent.get(&format!("/api/v1/exports/lab/{object}?sort=id")).body
}

#[test]
fn an_empty_cell_gives_the_default_and_the_same_file_then_changes_nothing() {
    let definition =
        "{name: lab, objects: [{name: part, properties: [{name: name}, {name: stock, type: integer, default: 0}]}]}";
    let docent = Docent::start(Some(definition), &[]);
    let import = |rows: &str| {
        let file = docent.store.file("parts.csv", format!("id,name,stock\n{rows}"));
        docent.store.run(&["import", &file, "--app", "lab", "--yes"])
    };
    import("P1,One,\nP2,Two,5\n");
    assert_has(import("P1,One,\nP2,Two,5\n"), &["2 unchanged"]);
    import("P1,One,\nP2,Two,\n");
    assert_eq!(["P1", "P2"].map(|id| docent.record("part", id)["stock"].take()), [json!(0), Json::Null]);
}

#[test]
fn the_command_shows_its_plan_and_asks() {
    let store = Store::new();
    let file = store.file("Clients.csv", "Client no;Name;Owes\n007;Ada;1.234,50\n008;Bo;2,00\n");
    let answering = |answer: &str| {
        let mut command = store.command(&["import", &file, "--app", "books"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(answer.as_bytes()).unwrap();
        child.wait_with_output().unwrap()
    };
    for answer in ["", "n\n"] {
        let declined = answering(answer);
        assert!(!declined.status.success());
        assert_has(printed(&declined), &["2 rows into the new object client", "Import? [y/N]", "Nothing was saved"]);
    }
    assert_has(
        store.run(&["import", &file, "--app", "books", "--dry-run"]),
        &["The app books is new", "Nothing was saved"],
    );
    assert_has(store.refusal(&["call", "describe_app", r#"{"app":"books"}"#]), &["not_found"]);
    assert_has(printed(&answering("y\n")), &["Saved as chg_"]);
    let docent = Docent::on(store, "books", &[]);
    assert_eq!(docent.record("client", "007"), json!({"id": "007", "name": "Ada", "owes": "1234.50"}));
    assert_eq!(docent.create("client", json!({"name": "Cy"})), "009");
    assert_eq!(docent.call("list_records", json!({"object": "client", "search": "ada"}))["records"][0]["id"], "007");
    let (first, visits) = (
        docent.call("list_changes", json!({}))["changes"].take(),
        docent.store.file("visits.csv", "at\n2026-03-31 23:30\n"),
    );
    docent.store.run(&["import", &visits, "--app", "books", "-y"]);
    [0, 1].iter().for_each(|at| {
        _ = docent.undo(&items(&first).iter().filter(|own| own["status"] == "committed").nth(*at).unwrap().clone())
    });
    assert_eq!(column(&docent.call("describe_app", json!({}))["objects"], "name"), json!(["visit"]));
    docent.store.run(&["import", &visits, "--app", "east", "--time-zone", "Asia/Tokyo", "-y"]);
    assert_eq!(docent.in_app("east").count("visit", "at eq 2026-03-31T14:30:00Z"), 1);
    assert_has(docent.store.refusal(&["import", "absent.csv", "--app", "books", "-y"]), &["absent.csv"]);
}

#[test]
fn rows_are_matched_by_key_and_undone_together() {
    let (docent, rows) = (
        depot(),
        "SKU,Name,Maker,Price,Successor\n001,First,acme,1.00,\n002,Second,Brio,2.50,Fourth\n003,Third,,3,P1\n004,Fourth,M2,,\n",
    );
    let before = dump(&docent, "part");
    assert_has(
        printed(&import(&docent, "parts.csv", rows, &[])),
        &["key code", "part (2 new, 1 changed, 1 unchanged)"],
    );
    let second = docent.record("part", "P2");
    assert_eq!(json!([second["maker"], second["gross"], second["successor"]]), json!(["M2", "5.00", "P4"]));
    assert_eq!(docent.record("part", "P4")["kind"], "bolt");
    let (change, history) =
        (latest(&docent), docent.call("list_changes", json!({"app": "lab", "object": "part", "id": "P2"})));
    assert_has(&history["changes"][0], &["import_records", "2.00 → 2.50"]);
    assert_has(printed(&import(&docent, "parts.csv", rows, &[])), &["part (4 unchanged)"]);
    docent.undo(&change);
    assert_eq!(dump(&docent, "part"), before);

    assert_has(
        printed(&import(&docent, "parts.csv", "id,price,maker.name\nP1,#N/A,x\n", &[])),
        &["part (1 unchanged)"],
    );
    assert_has(
        printed(&import(&docent, "weekly.csv", "SKU,Price\n001,4\n", &[])),
        &["--object", "its columns fit part"],
    );

    // A generated id must not be one that a later row brings.
    assert_has(printed(&import(&docent, "parts.csv", "id,name\n,Blank\nP5,Five\nP6,Six\n", &[])), &["part (3 new)"]);
    assert_eq!(docent.record("part", "Blank")["id"], "P7");
    docent.create("part", json!({"name": "Five"}));
    let twice = import(&docent, "parts.csv", "name,price\nFive,9\nSix,9\n", &["--key", "name"]);
    assert_has(printed(&twice), &["row 2, column \"name\": Several records have this key: P5, P8"]);
}

#[test]
fn every_bad_row_is_reported_and_nothing_is_written() {
    let docent = depot();
    let before = dump(&docent, "part");
    let rows = "id,name,code,price,maker\nP7,Good,7,1,M1\nP8,Text,8,cheap,M1\nP9,,9,1,M1\nP10,Stray,10,1,Nobody\nP11,Clash,001,1,\nP12,Dear,12,6000,\nP13,Low,13,-1,\nP7,Again,14,1,\n";
    let refused = import(&docent, "parts.csv", rows, &[]);
    assert_eq!(refused.status.code(), Some(1));
    let told = printed(&refused);
    let places: Vec<&str> =
        told.lines().filter_map(|line| line.strip_prefix("- parts.csv row ")?.split(':').next()).collect();
    let expected =
        r#"3, column "price"|4, column "name"|5, column "maker"|6, column "code"|7|8, column "price"|9, column "id""#;
    assert_eq!(places.join("|"), expected, "{told}");
    assert_has(&told, &["7 bad cells; nothing was imported", "Only nuts cost that much"]);
    assert_eq!(dump(&docent, "part"), before);
    assert_has(printed(&import(&docent, "parts.csv", "name,colour\nA,red\n", &[])), &["--map", "\"colour\""]);
}

#[test]
fn the_tool_takes_uploads_and_text_under_the_callers_rights() {
    let docent = depot();
    docent.write("upsert_role", json!({"name": "buyer"}));
    let permission = json!({"role": "buyer", "object": "part", "operations": ["read", "update"], "rows": "price lt 2", "hidden": ["code"]});
    docent.write("upsert_permission", permission);
    let (operator, buyer) = (
        docent.client(&["--user", "op", "--role", "operator"]),
        docent.client(&["--user", "b", "--role", "buyer", "--app", "lab"]),
    );
    let upload = |client: &Client, name: &str, content: &str| {
        client.send("POST", &format!("/api/v1/files/{}?name={name}", client.app), &[], content).json()["id"].take()
    };
    let files = [
        upload(&operator, "parts.csv", "code,price\n002,7\n"),
        upload(&operator, "makers.json", r#"[{"name":"Coda"}]"#),
    ];
    let preview = operator.call("import_records", json!({"files": files}));
    assert_eq!(preview["imported"]["part"], json!({"created": 0, "updated": 1, "unchanged": 0}));
    assert_eq!(docent.count("maker", ""), 2);
    docent.update("part", "P2", json!({"price": 3}));
    let stale = operator.fail("stale", "commit_change", json!({"change": preview["change"]}));
    assert_eq!(operator.commit(&stale["preview"])["status"], "committed");
    assert_eq!((docent.count("maker", ""), docent.record("part", "P2")["price"].take()), (3, json!("7.00")));

    let rows = |object: &str, text: &str| json!({"object": object, "text": text, "dryRun": false});
    assert_has(operator.fail("forbidden", "import_records", rows("novelty", "a,b\n1,2\n")), &["only an admin"]);
    operator.fail("invalid", "import_records", json!({"files": ["/etc/hostname"]}));
    let many: String = (0..30).map(|number| format!("Maker {number}\n")).collect();
    assert_eq!(operator.call("import_records", rows("maker", &format!("name\n{many}")))["status"], "awaiting_approval");
    let small = docent.client(&["--user", "op", "--batch", "5"]);
    small.fail("too_large", "import_records", rows("maker", &format!("name\n{many}")));

    assert_eq!(buyer.call("import_records", rows("part", "id,price\nP1,1.50\n"))["status"], "committed");
    assert_has(buyer.fail("invalid", "import_records", rows("part", "id,price\nP2,1\n")), &["cannot create"]);
    assert_has(buyer.fail("invalid", "import_records", rows("part", "id,code\nP1,x\n")), &["fits no field"]);
    buyer.fail("forbidden", "import_records", rows("part", "id,price\nP1,9\n"));
    buyer.fail("forbidden", "import_records", rows("maker", "name\nX\n"));

    let founder = docent.in_app("fresh");
    founder.write("import_records", json!({"files": [upload(&founder, "towns.tsv", "name\tsize\nAyr\t46\n")]}));
    assert_eq!(founder.record("town", "Ayr")["size"], 46);
}

#[test]
fn the_apps_rules_hold_for_the_command_too() {
    let docent = depot();
    assert_has(printed(&import(&docent, "lots.csv", "bin,count\nNorth,5\nB1,7\n", &[])), &["lot (2 new)"]);
    assert_eq!(docent.record("bin", "B1")["held"], 12);
    let told = printed(&import(&docent, "lots.csv", "bin,count\nNorth,1000\n", &[]));
    assert_has(&told, &["Not saved yet", "counted twice"]);
    std::fs::remove_file(docent.store.folder().join("lots.csv")).unwrap();
    let change =
        text(&docent.call("list_changes", json!({"status": "awaiting_approval"}))["changes"][0]["change"]).to_owned();
    assert_has(docent.store.refusal(&["approve", &change]), &["another person"]);
    docent.store.run(&["user", "set", "second", "--role", "admin"]);
    let (browser, link) = (Browser::signed_in(&docent, "second"), format!("/approvals/{change}"));
    let page = browser.open(&link);
    assert_has(&page.reply.body, &["1 row into the existing object lot"]);
    browser.submit(&page, &link, &[("decision", "approve")]);
    assert_eq!(docent.record("bin", "B1")["held"], 1012);
}

#[test]
fn new_and_existing_objects_are_one_change() {
    let docent = depot();
    let files = [
        docent.store.file("makers.csv", "name\nCoda\n"),
        docent.store.file("towns.csv", "id,name,twin_town\nT1,Ayr,T2\nT2,Ely,T1\n"),
    ];
    docent.store.run(&["import", &files[0], &files[1], "--app", "lab", "--yes"]);
    let change = latest(&docent);
    assert_eq!(change["summary"], "Import into maker (1 new), town (2 new)");
    let edit = docent.update("town", "T1", json!({"name": "Ayr!"}));
    assert_has(docent.fail("conflict", "undo_change", json!({"change": change["change"]})), &["T1"]);
    docent.undo(&edit);
    let undo = docent.undo(&change);
    assert_eq!(docent.count("maker", ""), 2);
    docent.fail("not_found", "describe_app", json!({"object": "town"}));
    docent.undo(&undo);
    assert_eq!((docent.count("maker", ""), docent.count("town", "twin_town.name eq 'Ely'")), (3, 1));
}

/// Rows of every kind that the bulk way takes or leaves, in random order.
fn many_parts(random: &mut fastrand::Rng, rows: std::ops::Range<usize>) -> String {
    let mut text = "id,name,code,price,kind,maker,successor\n".to_owned();
    for number in rows {
        let id = if random.u8(..20) == 0 && number > 2 { String::new() } else { format!("P{number}") };
        let (kind, maker) = (random.choice(["", "nut", "bolt"]).unwrap(), random.choice(["", "M1", "brio"]).unwrap());
        let kind = if number <= 2 { "nut" } else { kind };
        let successor = if random.u8(..100) == 0 { random.choice(["P1", "Last"]).unwrap() } else { "" };
        _ = writeln!(
            text,
            "{id},Part {number},c{number},{}.{},{kind},{maker},{successor}",
            random.u32(..4000),
            random.u8(..100)
        );
    }
    text + "P99999,Last,last,1,,,\n"
}

#[test]
fn a_large_import_gives_what_small_ones_give_and_is_undone_whole() {
    let (docent, twin, rows) = (depot(), depot(), many_parts(&mut fastrand::Rng::with_seed(5), 1..10_400));
    let before = dump(&docent, "part");
    let spoilt = printed(&import(
        &docent,
        "parts.csv",
        &format!("{rows}X1,Clash,c9000,1,,,\nX2,Dear,x2,7000,,,\nX3,Stray,x3,1,,M9,\n"),
        &[],
    ));
    assert_has(&spoilt, &["3 bad cells", "row 10402, column \"code\"", "row 10403: ", "row 10404, column \"maker\""]);
    assert_has(
        printed(&import(&docent, "parts.csv", &rows, &[])),
        &["part (10398 new, 2 changed)", "first of its effects"],
    );
    let (change, after) = (latest(&docent), dump(&docent, "part"));

    let lines: Vec<&str> = rows.lines().collect();
    for part in [&lines[10_400..], &lines[1..5000], &lines[5000..10_400]] {
        assert!(import(&twin, "parts.csv", &[&lines[..1], part].concat().join("\n"), &[]).status.success());
    }
    assert!(dump(&twin, "part") == after, "the two ways differ");
    assert_eq!(
        docent.call("list_records", json!({"object": "part", "search": "c7777"}))["records"][0]["name"],
        "Part 7777"
    );

    let id = text(&docent.record("part", "Part 7777")["id"]).to_owned();
    let edit = docent.update("part", &id, json!({"name": "Mine"}));
    assert_has(docent.fail("conflict", "undo_change", json!({"change": change["change"]})), &[&id, "changed since"]);
    docent.undo(&edit);
    docent.client(&["--user", "op", "--role", "operator"]).fail(
        "forbidden",
        "undo_change",
        json!({"change": change["change"]}),
    );
    let rename = docent.write("upsert_property", json!({"object": "part", "name": "ref", "renamedFrom": "code"}));
    let undo = docent.undo(&change);
    docent.undo(&rename);
    assert_eq!(dump(&docent, "part"), before);
    docent.undo(&undo);
    assert!(dump(&docent, "part") == after, "the redo differs");
    docent.store.run(&["audit", "verify"]);
}
