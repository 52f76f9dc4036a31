//! The `idempiere` agent's tools.

use super::*;
use crate::crawl::calls_in;

const NAMES: &str = "listModels searchRecords getRecord createRecord updateRecord deleteRecord listProcessesRest getProcessInfo \
    runProcess listWindows getWindowTabs listServerJobs getServerJob getServerJobLogs toggleServerJob toggleServerJobState \
    runServerJob reloadServerJobs getBackendStatus checkAvailability checkHealth commit_change get_change";

#[test]
fn each_tool_works_and_prints_only_calls_that_the_agent_lists() {
    let Some(erp) = Erp::writable(&SUPERUSER) else { return };
    let (agent, names) = (erp.as_agent("idempiere"), NAMES.split_whitespace().collect::<Vec<_>>());
    assert_eq!(column(&agent.rpc("tools/list", json!({}))["result"]["tools"], "name"), json!(names));
    let answer = |tool: &str, arguments: Json| {
        let body = agent
            .post("/api/agent/execute", &json!({"agentId": "idempiere", "name": tool, "arguments": arguments}))
            .json();
        let mut calls = Vec::new();
        calls_in(&body, &mut calls);
        for call in calls.iter().filter(|call| call["tool"] != "commit_change") {
            assert!(names.contains(&text(&call["tool"])), "{tool} printed {call}");
            agent.mcp(call);
        }
        body
    };
    let call = |tool: &str, arguments: Json| {
        let mut body = answer(tool, arguments);
        assert!(body.get("error").is_none(), "{tool}: {body:#}");
        body["result"].take()
    };
    let save = |tool: &str, arguments: Json| call("commit_change", json!({"change": call(tool, arguments)["change"]}));
    let listed = |tool: &str, arguments: Json, key: &str| column(&call(tool, arguments)["records"], key);

    assert_eq!(listed("listModels", json!({"filter": "c_ordert%x"}), "TableName"), json!(["C_OrderTax"]));
    assert!(call("listModels", json!({}))["next"].is_string());
    assert_eq!(listed("listWindows", json!({"pattern": "Invoice (Customer)"}), "id"), json!(["167"]));
    assert_eq!(listed("listProcessesRest", json!({"filter": "Value eq 'C_Invoice_Generate'"}), "id"), json!(["119"]));
    for window in ["sales-order", "Sales Order", "143"] {
        assert_eq!(
            listed("getWindowTabs", json!({"windowId": window}), "Name"),
            json!(["Order", "Order Line", "Order Tax"])
        );
    }
    assert_eq!(
        listed("searchRecords", json!({"model": "c_bpartner", "filter": "contains(tolower(Name),'farm')"}), "id"),
        json!(["114", "120"])
    );
    assert_eq!(items(&listed("searchRecords", json!({"model": "C_Country"}), "id")).len(), 100);
    assert_eq!(answer("searchRecords", json!({"model": "C_Order", "filter": "Totl gt 1"}))["error"]["code"], "invalid");

    let data = json!({
        "C_BPartner_ID": {"lookupColumn": "Value", "lookupValue": "JoeBlock"}, "C_DocTypeTarget_ID": {"id": 132}, "DeliveryRule": {"id": "A"},
        "C_OrderLine": [{"M_Product_ID": {"identifier": "Oak Tree"}, "QtyEntered": 2, "QtyOrdered": 2}], "doc-action": "CO",
    });
    erp.writes();
    let id = save("createRecord", json!({"model": "c_order", "jsonData": data.to_string()}))["effects"][0]["id"].take();
    assert_eq!(erp.writes(), ["POST /models/c_order"]);
    assert_eq!(call("getRecord", json!({"model": "C_Order", "id": id}))["record"]["DocStatus"], "CO");
    save("updateRecord", json!({"model": "C_Order", "id": id, "jsonData": {"doc-action": "RE"}}));
    let line = erp.record("C_Order", text(&id))["C_OrderLine"][0]["id"].take();
    save(
        "updateRecord",
        json!({"model": "C_Order", "id": id, "jsonData": {"C_OrderLine": [{"id": line, "(delete)": true}]}}),
    );
    save(
        "runProcess",
        json!({"processId": "c_order-copyfrom", "parametersJson": {"record-id": id, "C_Order_ID": 100}}),
    );
    assert_eq!(erp.record("C_Order", text(&id))["TotalLines"], "47.5");
    save("deleteRecord", json!({"model": "C_Order", "id": id}));
    assert_eq!(erp.count("C_Order", ""), 7);
    let place = json!({"Name": "Yard", "C_Location_ID": {"City": "Salem", "C_Country_ID": 100}});
    save(
        "createRecord",
        json!({"model": "C_BPartner", "jsonData": {"Name": "Hill Farm", "C_BPartner_Location": [place]}}),
    );
    assert_eq!(erp.count("C_BPartner_Location", "C_Location_ID.City eq 'Salem'"), 1);
    assert_eq!(answer("runProcess", json!({"processId": "c_invoice_generat"}))["error"]["code"], "not_found");

    let job = json!({"jobId": "Scheduler100"});
    let is_enabled = || call("getServerJob", job.clone())["record"]["enabled"] == true;
    assert_has(listed("listServerJobs", json!({}), "id"), &["Scheduler100", "AcctProcessor100"]);
    erp.writes();
    for _ in 0..2 {
        save("toggleServerJob", json!({"jobId": "Scheduler100", "enabled": false}));
        assert!(!is_enabled());
    }
    assert_eq!(erp.writes(), ["POST /servers/Scheduler100/state"]);
    let (flip, other) = (call("toggleServerJobState", job.clone()), call("toggleServerJobState", job.clone()));
    erp.fault("POST /servers", "lose_reply");
    assert_eq!(agent.commit(&flip)["status"], "committed");
    answer("commit_change", json!({"change": other["change"]}));
    assert!(is_enabled() && erp.writes().len() == 1);
    save("runServerJob", job.clone());
    assert_eq!(listed("getServerJobLogs", job.clone(), "summary"), json!(["OK"]));
    save("toggleServerJobState", job.clone());
    assert_eq!(save("reloadServerJobs", json!({}))["effects"][0]["after"]["starts"], json!(["Scheduler100"]));
    assert!(is_enabled());

    for (settings, status, told) in [
        (json!({}), "up", "says UP"),
        (json!({"healthDown": true}), "down", "DOWN"),
        (json!({"healthKey": "k"}), "up", "a key"),
    ] {
        erp.set(settings);
        for tool in ["getBackendStatus", "checkAvailability", "checkHealth"] {
            let backends = call(tool, json!({}))["apps"][0]["backends"].take();
            assert_eq!(column(&backends, "status"), json!([status, "absent"]));
            assert_has(backends, &[told, "--dictionary-url"]);
        }
    }
    let viewer = erp.docent.client(&["--user", "vera", "--role", "viewer"]).as_agent("idempiere");
    viewer.fail("forbidden", "deleteRecord", json!({"model": "C_Campaign", "id": 101}));
    assert!(!viewer.rpc("tools/list", json!({})).to_string().contains("createRecord"));
}
