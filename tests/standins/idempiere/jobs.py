"""Server jobs, under `/servers`. Reading needs an administrator, but acting does not."""

from dataclasses import dataclass

from . import query
from .access import grant, is_administrator, may_write
from .call import Call, Routes
from .clock import localized, now
from .defaults import new_row
from .store import Row
from .wire import ApiError, Json, Reply, present

routes = Routes("/api/v1/servers")

TABLES = {
    "AcctProcessor": "c_acctprocessor",
    "RequestProcessor": "r_requestprocessor",
    "WorkflowProcessor": "ad_workflowprocessor",
    "AlertProcessor": "ad_alertprocessor",
    "Scheduler": "ad_scheduler",
}
MINUTES = {"M": 1, "H": 60, "D": 1440}


@dataclass(frozen=True)
class Job:
    id: str
    table: str
    row: Row
    is_started: bool


@routes.on("GET /")
def list_jobs(call: Call) -> Reply:
    _require_administrator(call)
    return Reply({"servers": [_summary(job) for job in _jobs(call)]})


@routes.on("POST /reload")
def reload(call: Call) -> Reply:
    _require_administrator(call)
    # Reloading starts every active job, even those stopped on purpose.
    call.world.stopped_jobs.clear()
    return list_jobs(call)


@routes.on("GET /*")
def get_job(call: Call, key: str) -> Reply:
    _require_administrator(call)
    job = _find(call, key)
    runs = len(_logs(call, job))
    detail = {
        "description": job.row.get("description"),
        "lastRun": localized(job.row.get("datelastrun")),
        "nextRun": localized(job.row.get("datenextrun")),
        "info": f"#{runs} - Last=OK",
        "statistics": f"Run #{runs} - Last=0 - Total=0",
        "sleeping": job.is_started,
        "interruptd": False,
    }
    return Reply(_summary(job) | present(detail))


@routes.on("GET /*/logs")
def get_logs(call: Call, key: str) -> Reply:
    _require_administrator(call)
    logs = [
        {"created": localized(row["created"]), "error": row["iserror"] == "Y", "textMessage": row.get("textmsg")}
        | {name: row.get(name) for name in ("summary", "description", "reference")}
        for row in reversed(_logs(call, _find(call, key)))
    ]
    return Reply({"logs": [present(log) for log in logs]})


@routes.on("POST /*/state")
def flip(call: Call, key: str) -> Reply:
    job = _changeable(call, _find(call, key))
    call.world.stopped_jobs ^= {job.id}
    # This refuses anyone but an administrator, although the job has flipped.
    return get_job(call, key)


@routes.on("POST /*/run")
def run(call: Call, key: str) -> Reply:
    job = _changeable(call, _find(call, key))
    interval = (job.row.get("frequency") or 1) * MINUTES.get(job.row["frequencytype"], 1)
    call.store.update(job.table, job.row, {"datelastrun": now(), "datenextrun": now(interval)})
    log = call.dictionary[f"{job.table}log"]
    entry = {name: job.row[name] for name in (f"{job.table}_id", "ad_client_id", "ad_org_id")}
    entry |= {log.id_column: call.store.next_id(log.key), "summary": "OK", "reference": f"#{len(_logs(call, job)) + 1}"}
    call.store.insert(log.key, new_row(call, log, {}) | entry)
    return get_job(call, key)


def _jobs(call: Call) -> list[Job]:
    return [
        Job(key := f"{kind}{row[f'{table}_id']}", table, row, key not in call.world.stopped_jobs)
        for kind, table in TABLES.items()
        for row in query.active(call.store.rows(table))
    ]


def _find(call: Call, key: str) -> Job:
    for job in _jobs(call):
        if job.id == key:
            return job
    raise ApiError(404, "Invalid server Id", f"No match found for server id: {key}")


def _summary(job: Job) -> Json:
    return {"id": job.id, "name": job.row["name"], "started": job.is_started}


def _logs(call: Call, job: Job) -> list[Row]:
    return call.store.where(f"{job.table}log", f"{job.table}_id", job.row[f"{job.table}_id"])


def _require_administrator(call: Call) -> None:
    if not is_administrator(call):
        raise ApiError(403, "Access denied", "Access denied for get server request")


def _changeable(call: Call, job: Job) -> Job:
    """Anyone else needs a writable window on the job's table, and the job in their tenant and organizations."""
    tabs = call.store.where("ad_tab", "ad_table_id", call.dictionary[job.table].row["ad_table_id"])
    has_window = any(grant(call, "ad_window", tab["ad_window_id"]).get("isreadwrite") == "Y" for tab in tabs)
    if is_administrator(call) or (has_window and may_write(call, job.row)):
        return job
    raise ApiError(403, "Access denied", f"Access denied for change server request: {job.id}")
