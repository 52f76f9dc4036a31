"""Listing and running processes, at once or in the background."""

import time

from . import programs, query, render, values
from .access import grant
from .call import Call, Routes
from .clock import localized, now
from .defaults import new_row
from .store import Row
from .wire import ApiError, Json, Reply, property_name, slugify
from .world import World

routes = Routes("/api/v1/processes")

SHOWN = "Value Name Description Help EntityType IsReport AD_ReportView_ID AD_PrintFormat_ID AD_Workflow_ID JasperReport"
HIDDEN_IN_PARAMETERS = (
    "AD_Client_ID AD_Org_ID AD_Process_ID FieldLength IsCentrallyMaintained AD_Element_ID ColumnName IsActive "
    "Created CreatedBy Updated UpdatedBy"
)


@routes.on("GET /")
def list_processes(call: Call) -> Reply:
    rows = query.active(query.search(call, call.dictionary["ad_process"], call.query.get("$filter", ""), "Value"))
    return Reply(
        {"processes": [_describe(call, row) for row in rows if grant(call, "ad_process", row["ad_process_id"])]}
    )


@routes.on("POST /jobs/*")
def start_job(call: Call, slug: str) -> Reply:
    process = _open(call, slug)
    instance = _instance(call, process) | {"isrunasjob": "Y"}
    call.store.insert("ad_pinstance", instance)
    due = time.monotonic() + float(call.world.settings.job_seconds)
    call.world.pending.append((due, lambda: _execute(call, process, instance)))
    return Reply(_job(call, instance))


@routes.on("GET /*")
def get_process(call: Call, slug: str) -> Reply:
    process, table = _open(call, slug), call.dictionary["ad_process_para"]
    columns = [column for column in table.columns.values() if column.name not in HIDDEN_IN_PARAMETERS.split()]
    parameters = [
        render.record(call, table, row, columns) | {"parameterName": row["columnname"]}
        for row in _parameters(call, process)
    ]
    return Reply(_describe(call, process) | {"parameters": parameters})


@routes.on("POST /*")
def run_process(call: Call, slug: str) -> Reply:
    process = _open(call, slug)
    instance = _instance(call, process)
    call.store.insert("ad_pinstance", instance)
    return Reply({"AD_PInstance_ID": instance["ad_pinstance_id"], "process": slug} | _execute(call, process, instance))


def finish_due_jobs(world: World) -> None:
    """Runs before each request. Nobody can see a job's work sooner, so it needs no thread."""
    due = [job for job in world.pending if job[0] <= time.monotonic()]
    for job in due:
        world.pending.remove(job)
        job[1]()


def _open(call: Call, slug: str) -> Row:
    process = next((row for row in query.active(call.store.rows("ad_process")) if slugify(row["value"]) == slug), None)
    if not process:
        raise ApiError(404, "Invalid process name", f"No match found for process name: {slug}")
    access = grant(call, "ad_process", process["ad_process_id"])
    if not access or (call.method != "GET" and access["isreadwrite"] != "Y"):
        raise ApiError(403, "Access denied", f"Access denied for process: {slug}")
    return process


def _describe(call: Call, process: Row) -> Json:
    table = call.dictionary["ad_process"]
    return render.record(call, table, process, query.named(table, SHOWN)) | {"slug": slugify(process["value"])}


def _parameters(call: Call, process: Row) -> list[Row]:
    rows = query.active(call.store.where("ad_process_para", "ad_process_id", process["ad_process_id"]))
    return sorted(rows, key=lambda row: row["seqno"])


def _arguments(call: Call, process: Row) -> Row:
    """Unknown names are dropped, and nothing is required or defaulted."""
    body = call.json()
    arguments = {"record-id": body.get("record-id"), "report-type": body.get("report-type")}
    for row in _parameters(call, process):
        column = call.dictionary.column(row)
        for suffix in ("", "_to") if row["isrange"] == "Y" else ("",):
            for name in (column.name + suffix, property_name(column.name) + suffix):
                if name in body:
                    arguments[column.key + suffix] = values.stored(call, column, body[name])
    return arguments


def _instance(call: Call, process: Row) -> Row:
    arguments = _arguments(call, process)
    for other in call.store.where("ad_pinstance", "ad_process_id", process["ad_process_id"]):
        if other["isprocessing"] == "Y" and other.get("arguments") == arguments:
            raise ApiError(409, "Process is already running", slugify(process["value"]))
    return new_row(call, call.dictionary["ad_pinstance"], {}) | {
        "ad_pinstance_id": call.store.next_id("ad_pinstance"),
        "ad_process_id": process["ad_process_id"],
        "ad_user_id": call.session.user,
        "record_id": arguments["record-id"] or 0,
        "isprocessing": "Y",
        "arguments": arguments,
    }


def _execute(call: Call, process: Row, instance: Row) -> Json:
    try:
        with call.store.transaction():
            outcome = programs.run(call, process, instance["arguments"]) | {"isError": False}
    except ApiError as error:
        outcome = {"summary": error.detail, "isError": True}
    result = {"result": int(not outcome["isError"]), "errormsg": outcome["summary"]}
    call.store.update("ad_pinstance", instance, result | {"isprocessing": "N", "updated": now()})
    return outcome


def _job(call: Call, instance: Row) -> Json:
    return {
        "id": instance["ad_pinstance_id"],
        "client": call.store.get("ad_client", instance["ad_client_id"])["name"],
        "user": call.store.get("ad_user", instance["createdby"])["name"],
        "process": slugify(call.store.get("ad_process", instance["ad_process_id"])["value"]),
        "since": localized(instance["created"]),
        "processing": instance["isprocessing"] == "Y",
    }
