"""The System application's service jobs and their runs."""

from ..context import Context
from ..definitions import ENTITIES
from ..finds import search
from ..qvt.fields import Field, choice, hidden, submit
from ..qvt.forms import single
from ..qvt.lists import ListForm, table
from ..qvt.widgets import box, button, columns, dialog, label
from ..store import exported
from ..values import shown
from ..vocabulary import YES_NO
from .page import Page

FIND_BUTTON = Field("findButton", "display", "Find", " ")


def count_messages(context: Context) -> None:
    context.vars |= {"outgoingCount": 0, "incomingCount": 0, "errorCount": 0}


def job_list(context: Context) -> ListForm:
    """Its search inputs sit in the column headers, not in a dialog."""
    search(context.vars, "serviceJobList", context.db.tables["ServiceJob"], ENTITIES["ServiceJob"].fields, "^jobName")
    texts = ("description", "topic", "cronExpression")
    return ListForm(
        "ServiceJobList",
        "serviceJobList",
        [
            [Field("jobName", "link", target="serviceJobDetail", sortable=True)],
            *([Field(name, "display", sortable=name != "paused")] for name in (*texts, "paused", "priority")),
            [FIND_BUTTON],
        ],
        find=[
            *(Field(name, "text-find", hide_options=True) for name in ("jobName", *texts)),
            choice("paused", None, YES_NO),
            submit("Find", "findButton"),
        ],
        find_in_dialog=False,
    )


def load_job(context: Context) -> None:
    db, name = context.db, context.vars.get("jobName")
    job, parameters, users = (
        exported(entity, db.find(entity, jobName=name))
        for entity in ("ServiceJob", "ServiceJobParameter", "ServiceJobUser")
    )
    last = max((run["startTime"] for run in db.find("ServiceJobRun", jobName=name)), default=None)
    context.vars |= {
        "serviceJob": job[0] if job else None,
        "runLock": last and {"jobName": name, "lastRunTime": last},
        "jobParameterList": parameters,
        "userDetailList": users,
    }


def job_children(context: Context, noun: str, source: str, key: Field, value: Field) -> str:
    new = single(context, f"CreateJob{noun}", f"createJob{noun}", [*hidden("jobName"), key, value, submit("Add")])
    delete = Field(
        "deleteLink", "link", "", "X", target=f"deleteJob{noun}", confirmation=f"Delete this {noun.lower()}?"
    )
    rows = ListForm(
        f"UpdateJob{noun}",
        source,
        [[Field(key.name, "display", key.title)], [value], [submit("Update")], [delete]],
        hidden("jobName"),
        transition=f"updateJob{noun}",
    )
    return box(f"{noun}s", table(context, rows), toolbar=dialog(context, f"Add{noun}Dialog", f"Add {noun}", new))


def job_detail(context: Context) -> str:
    """There is no pause button: pausing is an update of `paused`."""
    toolbar = button(context, "runJob", "Run Job", "Run this job now?") + button(
        context, "jobRunList", "Job Runs", extra={"jobName": context.vars["jobName"]}
    )
    last_run = columns(label("Last Run", "strong"), label(shown((context.vars["runLock"] or {}).get("lastRunTime"))))
    fields = [
        Field("jobName", "display"),
        *map(Field, ("description", "serviceName", "transactionTimeout", "topic")),
        choice("localOnly", None, YES_NO),
        Field("cronExpression"),
        Field("fromDate", "date-time"),
        Field("thruDate", "date-time"),
        Field("repeatCount"),
        choice("paused", None, YES_NO),
        Field("expireLockTime", title="Expire Lock Minutes"),
        Field("minRetryTime", title="Min Retry Minutes"),
        Field("priority", tooltip="The lowest goes first"),
        submit("Update Job"),
    ]
    return columns(
        box("Job Run Info", last_run, toolbar=toolbar)
        + box("Job Settings", single(context, "ServiceJobForm", "updateJob", fields, context.vars["serviceJob"])),
        job_children(
            context,
            "Parameter",
            "jobParameterList",
            Field("parameterName", title="Name"),
            Field("parameterValue", title="Value"),
        )
        + job_children(
            context,
            "User",
            "userDetailList",
            Field("userId", "drop-down", "User", target="getUserList"),
            Field("receiveNotifications", "drop-down", options=YES_NO),
        ),
    )


def run_list(context: Context) -> ListForm:
    search(
        context.vars,
        "jobRunList",
        context.db.tables["ServiceJobRun"],
        ENTITIES["ServiceJobRun"].fields,
        "-startTime",
        {"startTime_poffset": "-1", "startTime_period": "30d"},
    )
    times = ("startTime", "endTime")
    return ListForm(
        "JobRunList",
        "jobRunList",
        [
            [Field("jobRunId", "link", target="jobRunDetail", sortable=True)],
            [Field("jobName", "link", target="serviceJobDetail", sortable=True)],
            [Field("userId", "display-entity", "User")],
            [Field("hasError", "display")],
            *([Field(name, "display", sortable=True)] for name in times),
            [FIND_BUTTON],
        ],
        find=[
            Field("jobRunId", "text-find", hide_options=True),
            choice("jobName", None, {job["jobName"]: job["jobName"] for job in context.db.tables["ServiceJob"]}),
            Field("userId", "text-find", "User", hide_options=True),
            choice("hasError", None, YES_NO),
            *(Field(name, "date-period") for name in times),
            submit("Find", "findButton"),
        ],
    )


def load_run(context: Context) -> None:
    context.vars["serviceJobRun"] = context.db.get("ServiceJobRun", context.vars.get("jobRunId")) or None


def run_detail(context: Context) -> str:
    fields = [
        Field(name, "link", target="serviceJobDetail") if name == "jobName" else Field(name, "display")
        for name in ENTITIES["ServiceJobRun"].fields
    ]
    return single(context, "ServiceJobRunDetail", ".", fields, context.vars["serviceJobRun"])


PAGES = {
    "Jobs/ServiceJobList": Page(
        lambda context: label("The job runner is active") + table(context, job_list(context)), count_messages, job_list
    ),
    "Jobs/ServiceJobDetail": Page(job_detail, load_job),
    "JobRuns/JobRunList": Page(lambda context: table(context, run_list(context)), own_find=run_list),
    "JobRuns/JobRunDetail": Page(run_detail, load_run),
}
