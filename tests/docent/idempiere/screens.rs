//! The screens that the dictionary becomes.

use super::*;
use crate::crawl::crawl_judging;

fn check_size(call: &Json, body: &Json) {
    let Some(said) = body.get("text").map(text) else { return };
    let size = tokens(said);
    assert!(size <= MOST_TOKENS || body["result"].get("uiNarrative").is_none(), "{call} is {size} tokens:\n{said}");
}

/// The menu has every role's windows and processes, so iDempiere may refuse one.
pub fn crawl(client: &Client, at_least: usize) -> Vec<Json> {
    crawl_judging(&client.as_agent("navigator"), at_least, 2, |call, body| {
        check_size(call, body);
        !(body["error"]["code"] == "forbidden" && text(&body["error"]["message"]).contains("iDempiere says"))
    })
}

#[test]
fn every_printed_call_works_and_no_screen_is_too_large() {
    let Some(erp) = Erp::writable(&SUPERUSER) else { return };
    let show = |tool: &str, path: &str| {
        let body = erp.execute(tool, json!({"path": path}));
        assert!(body.get("error").is_none() || body["error"]["code"] == "forbidden", "{path}: {body}");
        check_size(&json!(path), &body);
        body
    };
    let pages = erp.call("describe_app", json!({}))["pages"].take();
    assert_eq!(items(&pages).len(), 260);
    for path in items(&pages).iter().map(|page| text(&page["path"])) {
        let screen = show("get_screen_details", path)["result"].take();
        if screen["uiNarrative"]["actions"].to_string().contains("/create") {
            show("render_screen", &format!("{path}/create"));
        }
        if let Some(record) = screen["uiNarrative"]["navigation"][0]["call"]["arguments"]["path"]
            .as_str()
            .filter(|_| screen["lists"][0]["total"] != 0)
        {
            show("get_screen_details", record);
        }
    }
    for (query, path) in [
        ("create a sales order", "/erp/SalesOrders/SalesOrder/create"),
        ("purchase orders", "/erp/RequisitionToInvoice/PurchaseOrder"),
        ("generate invoices", "/erp/generate_invoices"),
    ] {
        let first = printed_calls(&erp.text("browse_screens", json!({"query": query})))[0]["arguments"].take();
        let action = first["action"].as_str().map(|action| format!("/{action}")).unwrap_or_default();
        assert_eq!(format!("{}{action}", text(&first["path"])), path, "{query}");
    }
    assert_has(erp.text("browse_screens", json!({"query": "Joe Block"})), &["/erp/Tables/CBPartner/118"]);
    let before = erp.stored("c_order");
    assert!(!crawl(&erp, 400).is_empty());
    assert_eq!(erp.stored("c_order"), before);
}

/// How many of the requests have a right window or process among the first five that a search names.
fn well_served(client: &Client) -> usize {
    let schema = client.call("describe_app", json!({}));
    let pages = items(&schema["pages"]).iter().map(|page| (page["path"].clone(), &page["title"]));
    let actions = items(&schema["actions"]).iter().map(|action| (action["name"].clone(), &action["label"]));
    let titles: Vec<(Json, &Json)> = pages.chain(actions).collect();
    let is_served = |line: &&str| {
        let (request, right) = line.split_once('\t').unwrap();
        let mut named: Vec<String> = Vec::new();
        for call in printed_calls(&client.text("browse_screens", json!({"query": request}))) {
            let (path, action) = (call["arguments"]["path"].as_str().unwrap_or_default(), &call["arguments"]["action"]);
            let path = path.trim_end_matches("/create");
            let is_it =
                |(key, _): &&(Json, &Json)| key == path || key == action || key == path.trim_start_matches("/erp/");
            let title = titles.iter().find(is_it).map_or(path, |(_, title)| text(title)).to_owned();
            named.extend((!named.contains(&title)).then_some(title));
        }
        let is_served = named.iter().take(5).any(|title| right.split('\t').any(|right| right == title));
        if !is_served {
            println!("{request}: {named:?}");
        }
        is_served
    };
    include_str!("requests.tsv").lines().skip(1).filter(is_served).count()
}

#[test]
fn a_hundred_requests_find_their_window_or_process() {
    // The shared PostgreSQL has no pgvector.
    let erp = Erp::on(Store::sqlite(), &[&ADMIN[..], &["--writable"]].concat());
    let Some((mut erp, model)) = erp.zip(needs("DOCENT_TEST_EMBEDDINGS")) else { return };
    let by_words = well_served(&erp);
    erp.docent.store.set(&[("DOCENT_EMBEDDINGS", &format!("local:{model}"))]);
    erp.docent.store.run(&["index"]);
    erp.docent.restart();
    let by_meaning = well_served(&erp);
    println!("By words: {by_words}. By meaning too: {by_meaning}.");
    assert!(by_words >= 80 && by_meaning >= 89);
}

#[test]
fn a_window_totals_and_changes_only_its_own_records() {
    let Some(erp) = Erp::writable(&ADMIN) else { return };
    let on_sales = |action: &str, parameters: Json| json!({"path": "/erp/SalesOrders/SalesOrder", "action": action, "parameters": parameters});
    for (filter, sum) in [(Json::Null, "541.02"), (json!("DocStatus eq 'CO' or DocStatus eq 'DR'"), "379.9")] {
        let totals = on_sales("aggregate_records", json!({"metrics": ["sum(GrandTotal)"], "where": filter}));
        assert_eq!(erp.call("render_screen", totals)["records"][0]["sum(GrandTotal)"], sum);
    }
    let error = erp.fail("refused", "render_screen", on_sales("void", json!({"id": 104})));
    assert_has(&error["message"], &["not one of this window's"]);
    assert_eq!(erp.call("render_screen", on_sales("void", json!({"id": 100})))["status"], "preview");
}
