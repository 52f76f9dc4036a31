"""What the stand-in changes in the sample data as each table loads."""

from decimal import Decimal
from typing import Any

SECRET = "planted-secret"
SECRET_COLUMNS = ("password", "emailuserpw", "requestuserpw", "proxypassword", "creditcardnumber", "creditcardvv")

STANDARD = {
    "ad_client_id": 11,
    "ad_org_id": 0,
    "isactive": "Y",
    "created": "2006-12-01 09:00:00",
    "createdby": 100,
    "updated": "2006-12-01 09:00:00",
    "updatedby": 100,
}
PENDING = {"ad_org_id": 11, "ad_user_id": 101, "ad_workflow_id": 116, "wfstate": "OS", "processed": "N"}

ADDED: dict[str, list[dict[str, Any]]] = {
    "c_bpartner": [
        {"c_bpartner_id": 50000, "value": "OBrien", "name": "O'Brien (Trading), Ltd", "c_bp_group_id": 103}
        | dict.fromkeys(("so_creditlimit", "so_creditused", "totalopenbalance"), Decimal(0))
        | dict.fromkeys(("issummary", "isonetime", "isprospect", "isemployee", "issalesrep", "sendemail"), "N")
        # Not a customer, so that the sample's count of customers holds.
        | {"iscustomer": "N", "isvendor": "Y"}
    ],
    "ad_wf_node": [
        {"ad_wf_node_id": 50000, "ad_workflow_id": 116, "value": "Approve", "name": "Approve Order", "action": "C"}
        | {"description": "Approve or reject the order"},
        {"ad_wf_node_id": 50001, "ad_workflow_id": 116, "value": "Check", "name": "Check Invoice", "action": "W"},
    ],
    "ad_wf_activity": [
        PENDING
        | {"ad_wf_activity_id": 100, "ad_wf_node_id": 50000, "priority": 50, "ad_table_id": 259, "record_id": 100},
        PENDING
        | {"ad_wf_activity_id": 101, "ad_wf_node_id": 50001, "priority": 10, "ad_table_id": 318, "record_id": 100},
    ],
}


def amend(table: str, rows: list[dict[str, Any]]) -> None:
    rows.extend(STANDARD | row for row in ADDED.get(table, []))
    for column in SECRET_COLUMNS:
        if rows and column in rows[0]:
            for row in rows:
                row[column] = SECRET
    if table == "ad_role_orgaccess":
        # One organization is what lets GardenUser log in without parameters.
        rows[:] = [row for row in rows if (row["ad_role_id"], row["ad_org_id"]) != (103, 12)]
