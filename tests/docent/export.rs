//! Exporting a list, over HTTP and at the command line.

use crate::support::*;

#[test]
fn an_export_is_the_filtered_list_under_the_callers_rights() {
    let docent = Docent::shop();
    let id = docent.create("product", json!({"name": "=HYPERLINK(\"x\")", "price": "9000.50"}));
    let query = "filter=price%20gt%208999&fields=id,name,price&sort=-price";
    let reply = docent.get(&format!("/api/v1/exports/shop/product?{query}"));
    assert_eq!(reply.body, format!("\u{feff}id,name,price\r\n{id},\"'=HYPERLINK(\"\"x\"\")\",9000.50\r\n"));
    assert_has(reply.headers["content-disposition"].to_str().unwrap(), &["attachment", "product.csv"]);
    eventually("logging", || docent.text("list_calls", json!({})).contains("export_records"));

    docent.write("upsert_role", json!({"name": "clerk"}));
    let permission = json!({"role": "clerk", "object": "customer", "operations": ["read"], "rows": "id eq 'CUST-001'", "hidden": ["email"]});
    docent.write("upsert_permission", permission);
    let clerk = docent.client(&["--user", "clerk", "--role", "clerk", "--app", "shop"]);
    let seen = clerk.get("/api/v1/exports/shop/customer").body;
    assert!(seen.lines().count() == 2 && !seen.contains("email") && !seen.contains('@'), "{seen}");
    for (path, status) in
        [("customer?fields=email", 400), ("customer?format=pdf", 400), ("customer?limit=3", 400), ("product", 404)]
    {
        assert_eq!(clerk.get(&format!("/api/v1/exports/shop/{path}")).status, status, "{path}");
    }
    assert_eq!(docent.client(&["--rows", "2"]).get("/api/v1/exports/shop/product").status, 413);
    assert_eq!(Client::new(&docent.url, "").get("/api/v1/exports/shop/product").status, 401);
}

#[test]
fn what_is_exported_imports_unchanged() {
    let docent = Docent::shop();
    docent.create("customer", json!({"name": "-007 \"x\",\ny", "email": "a@example.com", "phone": "+44 0123"}));
    for (object, format) in [("customer", "xlsx"), ("customer", "csv"), ("order", "xlsx"), ("order", "csv")] {
        let file = docent.store.file(&format!("out.{format}"), "");
        let count = docent.count(object, "");
        assert_has(
            docent.store.run(&["export", "shop", object, "--output", &file]),
            &[&format!("Wrote {count} records")],
        );
        let told = docent.store.run(&["import", &file, "--app", "shop", "--object", object, "--yes"]);
        assert_has(told, &[&format!("({count} unchanged)")]);
    }
    let kept = docent.store.file("kept.csv", "mine");
    assert_has(
        docent.store.refusal(&["export", "shop", "order", "-o", &kept, "--filter", "totl gt 1"]),
        &["--filter", "total"],
    );
    assert_eq!(std::fs::read_to_string(kept).unwrap(), "mine");
    assert_has(docent.store.refusal(&["export", "shop", "order", "-o", "orders.pdf"]), &[".xlsx"]);
    let piped =
        docent.store.run(&["export", "shop", "order", "-o", "-", "--fields", "customer.name", "--sort", "-total"]);
    assert!(piped.starts_with("\u{feff}customer.name\r\n"));
}
