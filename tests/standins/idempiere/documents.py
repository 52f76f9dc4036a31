"""Document actions as changes of status. Nothing is reserved, shipped or posted."""

from .call import Call
from .clock import now
from .dictionary import Table
from .store import Row
from .wire import ApiError, Json

OPEN = ("DR", "IP", "IN", "AP", "NA")
# The statuses that each action starts from, and the one it leads to.
ACTIONS = {
    "PR": (OPEN, "IP"),
    "CO": (OPEN, "CO"),
    "AP": (OPEN, "AP"),
    "RJ": (OPEN, "NA"),
    "VO": ((*OPEN, "CO"), "VO"),
    "CL": (("CO",), "CL"),
    "RE": (("CO",), "IP"),
    "RC": (("CO",), "RE"),
    "RA": (("CO",), "RE"),
}


def run_requested(call: Call, table: Table, row: Row, body: Json) -> None:
    action = body.get("doc-action")
    action = action.get("id") if isinstance(action, dict) else action
    if action and action != "--" and "docstatus" in table.columns:
        run(call, table, row, str(action))


def run(call: Call, table: Table, row: Row, action: str) -> None:
    sources, status = ACTIONS.get(action, ((), ""))
    if row["docstatus"] not in sources or (action == "RE" and table.key != "c_order"):
        raise _failed(f"Action {action} is not valid for status {row['docstatus']}")
    line_table = f"{table.key}line"
    lines = call.store.where(line_table, table.id_column, row[table.id_column])
    if action in ("PR", "CO") and line_table in call.store.types and not lines:
        raise _failed("No document lines found")
    if action == "VO" and row["docstatus"] == "CO" and table.key != "c_order":
        status = "RE"
    processed = {"processed": "N" if status in OPEN else "Y"}
    changes: Row = {"docstatus": status, "docaction": {"CO": "CL", "IP": "CO"}.get(status, "--"), "updated": now()}
    if row.get("c_doctypetarget_id"):
        changes["c_doctype_id"] = row["c_doctypetarget_id"]
    if action in ("CO", "AP", "RJ"):
        changes["isapproved"] = "N" if action == "RJ" else "Y"
    call.store.update(table.key, row, changes | processed)
    for line in lines:
        call.store.update(line_table, line, processed)


def _failed(detail: str) -> ApiError:
    return ApiError(500, "Failed when processing document", detail)
