//! Processes, reports, attachments, workflows and jobs.

use super::*;

fn running(action: &str, parameters: Json) -> Json {
    json!({"action": action, "parameters": parameters})
}

#[test]
fn processes_reports_attachments_and_workflows() {
    let Some(erp) = Erp::writable(&ADMIN) else { return };
    let error = erp.fail("invalid", "run_action", running("C_Invoice_Generate", json!({"Org": 11, "DocAction": "ZZ"})));
    assert_eq!(column(&error["problems"], "field"), json!(["Org", "DocAction"]));
    erp.fail("invalid", "run_action", running("C_Order Open", json!({})));
    let lines = json!([{"M_Product_ID": "Oak Tree", "QtyEntered": 2}]);
    let id = erp.create("C_Order", json!({"C_BPartner_ID": 118, "C_OrderLine": lines}));
    let copy = json!({"action": "copy_lines", "object": "C_Order", "id": id, "parameters": {"C_Order_ID": 100}});
    assert_eq!(erp.write("run_action", copy)["output"]["summary"], "Copied=1");
    erp.act("C_Order", &id, "complete");
    erp.writes();
    let preview = erp.call("run_action", running("119", json!({"AD_Org_ID": "HQ", "C_Order_ID": id})));
    assert_eq!((erp.writes(), &preview["effects"][0]["after"]["DocAction"]), (vec![], &json!("CO")));
    assert_eq!(erp.commit(&preview)["output"]["summary"], "Created = 1");
    assert_eq!(erp.count("C_Invoice", &format!("C_Order_ID eq {id}")), 1);

    let failed = erp.call("run_action", running("C_Order Open", json!({"C_Order_ID": 100})));
    assert_has(&erp.fail("refused", "commit_change", json!({"change": failed["change"]}))["message"], &["not closed"]);
    assert_eq!(erp.call("get_change", json!({"change": failed["change"]}))["status"], "preview");
    let validate = |more: Json| running("C_BPartner Validate", json!({"C_BPartner_ID": 118, "background": more}));
    erp.fault("POST /processes", "lose_reply");
    assert_eq!(erp.write("run_action", validate(Json::Null))["status"], "committed");
    erp.fault("POST /processes", "busy");
    erp.fail("conflict", "commit_change", json!({"change": erp.call("run_action", validate(Json::Null))["change"]}));
    erp.requests();
    let started = erp.write("run_action", validate(true.into()));
    assert!(erp.requests().iter().any(|own| own["body"].to_string().contains("notification-type")));
    eventually("the job ends", || erp.follow(&started["next"][0])["record"]["Result"] == 1);
    let mut batched = validate(Json::Null);
    batched["op"] = "action".into();
    let rename = json!({"op": "update", "object": "C_BPartner", "id": 118, "data": {"Name": "Jo"}});
    assert_has(
        &erp.fail("refused", "apply_batch", json!({"operations": [rename, batched]}))["message"],
        &["of its own"],
    );

    erp.requests();
    let report =
        erp.text("run_action", running("RV_Open Items", json!({"DaysDue": 0, "DaysDue_to": 30, "format": "csv"})));
    assert!(
        erp.requests().iter().any(|own| own["body"].to_string().contains("DaysDue_to")) && !report.contains("50.35")
    );
    let download = |told: &str| erp.get(told.split_whitespace().find(|word| word.starts_with("/api/")).unwrap()).body;
    assert_has(download(&report), &["80000,50.35"]);

    let on_order = |action: &str, parameters: Json| json!({"object": "C_Order", "id": 100, "action": action, "parameters": parameters});
    let note = json!({"name": "a note (1).txt", "text": "Größe"});
    erp.write("run_action", on_order("attach_file", note.clone()));
    erp.fail("conflict", "run_action", on_order("attach_file", note));
    erp.fail("invalid", "run_action", on_order("detach_file", json!({"name": ".."})));
    assert_eq!(erp.call("run_action", on_order("attachments", json!({})))["output"], json!(["a note (1).txt"]));
    assert_eq!(download(&erp.text("run_action", on_order("attachments", json!({"name": "a note (1).txt"})))), "Größe");
    erp.fault("DELETE /models", "lose_reply");
    assert_eq!(
        erp.write("run_action", on_order("detach_file", json!({"name": "a note (1).txt"})))["status"],
        "committed"
    );

    let waiting = || column(&erp.call("run_action", running("workflow_activities", json!({})))["output"], "activity");
    assert_eq!(waiting(), json!([100, 101]));
    erp.fail("invalid", "run_action", running("decide_activity", json!({"activity": 101, "decision": "approve"})));
    erp.write(
        "run_action",
        running("decide_activity", json!({"activity": 100, "decision": "reject", "message": "Too dear"})),
    );
    erp.write("run_action", running("decide_activity", json!({"activity": 101, "decision": "acknowledge"})));
    assert_eq!((waiting(), &erp.record("C_Order", "100")["IsApproved"]), (json!([]), &json!(false)));

    // This account could flip the job, and would then be told that it may not.
    erp.writes();
    let error =
        erp.fail("forbidden", "set_job_enabled", json!({"job": "AcctProcessor100", "enabled": false, "dryRun": false}));
    assert_has(&error["message"], &["System role"]);
    assert_eq!(erp.writes(), Vec::<String>::new());
}
