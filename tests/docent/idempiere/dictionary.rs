//! The dictionary over SQL: alone, and beside a server.

use std::collections::BTreeMap;

use super::*;

/// Ids are `integer` in the sample, and `numeric(10)` in today's iDempiere.
fn database(id_type: &str) -> Option<Database> {
    let (folder, database) = (data()?, Database::create(&needs("DOCENT_TEST_POSTGRES")?));
    let mut tables: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for line in std::fs::read_to_string(format!("{folder}/_columns.csv")).unwrap().lines().skip(1) {
        let [table, column, kind] = line.splitn(3, ',').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let kind = if kind == "integer" { id_type } else { kind.trim_matches('"') };
        tables.entry(table.to_owned()).or_default().push(format!("\"{column}\" {kind}"));
    }
    let create =
        tables.iter().map(|(table, columns)| format!("CREATE TABLE adempiere.{table} ({});", columns.join(",")));
    database.run(&format!("CREATE SCHEMA adempiere; {}", create.collect::<String>()));
    for table in tables.keys().filter(|table| table.starts_with("ad_") || *table == "c_order") {
        database.load(&format!("adempiere.{table}"), &std::fs::read(format!("{folder}/{table}.csv")).unwrap());
    }
    database.run(&format!("UPDATE adempiere.ad_user SET password='{SECRET}'; ANALYZE"));
    Some(database)
}

fn backends(client: &Client) -> Json {
    column(&client.call("get_backend_status", json!({}))["apps"][0]["backends"], "status")
}

#[test]
fn alone_it_gives_the_structure_and_nothing_else() {
    let Some(database) = database("numeric(10)") else { return };
    let (store, attach) = (Store::new(), ["attach", "idempiere", "erp", "--dictionary-url", &database.url]);
    assert_has(store.refusal(&[&attach[..], &["--writable"]].concat()), &["Give --url"]);
    assert_has(store.refusal(&[&attach[..], &["--tenant", "Nobody"]].concat()), &["--tenant", "GardenWorld"]);
    assert_has(store.run(&attach), &["651 tables", "read-only"]);
    let docent = Docent::on(store, "erp", &[]);
    check_dictionary(&docent);
    assert_eq!(backends(&docent), json!(["absent", "up"]));
    for object in ["C_Order", "AD_User", "AD_Client", "AD_Role"] {
        assert_has(
            &outage(&docent, "list_records", json!({"app": "erp", "object": object}))["message"],
            &["REST", "--url"],
        );
    }
    outage(&docent, "list_records", json!({"app": "erp", "object": "AD_Table", "filter": "CreatedBy.EMail ne null"}));
    let window = docent.text("render_screen", json!({"path": "/erp/SalesOrder"}));
    assert_has(window, &["Order Line (C_OrderLine)", "cannot be shown now", "describe_app"]);

    let job = docent.call("get_job", json!({"job": "Delete Old Notes"}))["record"].take();
    assert_eq!([&job["id"], &job["schedule"]], ["Scheduler100", "every 7 days"]);
    assert_eq!(docent.call("get_job_logs", json!({"job": "Scheduler100"}))["records"], json!([]));
    docent.fail("forbidden", "run_job", json!({"job": "Scheduler100"}));

    database.run(
        "INSERT INTO adempiere.ad_scheduler (ad_scheduler_id, ad_client_id, name, isactive) VALUES (7, 12, 'Theirs', 'Y'), (8, 11, 'Ours', 'Y');
         INSERT INTO adempiere.ad_schedulerlog (ad_schedulerlog_id, ad_scheduler_id, ad_client_id, summary) VALUES (1, 100, 12, 'Theirs')",
    );
    assert_eq!(docent.ids("AD_Scheduler", ""), json!(["8", "100"]));
    assert_eq!(docent.call("list_jobs", json!({}))["total"], 2);
    assert_eq!(docent.call("get_job_logs", json!({"job": "Scheduler100"}))["records"], json!([]));
    assert_eq!(
        docent.ids("AD_Window", "Name eq 'x''; DROP TABLE adempiere.ad_tab; --' or contains(Name, '%')"),
        json!([])
    );
    super::screens::crawl(&docent, 150);
    assert_has(docent.store.run(&["doctor", "erp"]), &["0 of 1 check"]);
}

#[test]
fn beside_a_server_each_answers_while_the_other_is_down() {
    let Some(database) = database("integer") else { return };
    let erp = Erp::attached(&[&ADMIN[..], &["--dictionary-url", &database.url]].concat()).unwrap();
    assert_eq!(backends(&erp), json!(["up", "up"]));
    erp.requests();
    assert_eq!(
        erp.count("AD_Column", "IsKey"),
        database.rows("SELECT count(*) FROM adempiere.ad_column WHERE iskey='Y'")[0][0]
    );
    assert_eq!(erp.requests(), Vec::<Json>::new());
    assert_eq!(erp.count("C_Order", ""), 7);
    // The database is no way around the server's refusal.
    erp.fail("forbidden", "list_jobs", json!({}));

    database.run("ALTER SCHEMA adempiere RENAME TO away");
    assert_eq!((backends(&erp), erp.count("AD_Window", "")), (json!(["up", "down"]), 267));
    database.run(
        "ALTER SCHEMA away RENAME TO adempiere;
         UPDATE adempiere.ad_column SET isactive='N' WHERE columnname='NAICS';
         UPDATE adempiere.ad_table SET name='Partner' WHERE tablename IN ('C_BPartner','C_BP_Group');
         UPDATE adempiere.ad_column SET isactive='Y', name='Shelf Life' WHERE columnname='ShelfLifeMinPct'",
    );
    erp.write("upsert_object", json!({"name": "C_BPartner", "title": "Client"}));
    erp.write("delete_property", json!({"object": "C_BPartner", "name": "DUNS"}));
    erp.fail("invalid", "upsert_property", json!({"object": "AD_User", "name": "Password", "column": "Password"}));
    erp.docent.store.run(&["attach", "refresh", "erp"]);
    let partner = erp.call("describe_app", json!({"object": "C_BPartner"}))["object"].take();
    let names = column(&partner["fields"], "name").to_string();
    assert!(partner["title"] == "Client" && !names.contains("NAICS") && !names.contains("DUNS"), "{partner:#}");
    assert_eq!(erp.call("describe_app", json!({"object": "C_BP_Group"}))["object"]["title"], "Partner");

    let Erp { server, docent } = erp;
    drop(server);
    assert_eq!(backends(&docent), json!(["down", "up"]));
    check_dictionary(&docent);
    assert_eq!(docent.call("list_jobs", json!({}))["total"], 1);
    assert_has(
        &outage(&docent, "get_record", json!({"app": "erp", "object": "C_Order", "id": 100}))["message"],
        &["cannot be reached"],
    );
}
