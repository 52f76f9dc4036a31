"""Routes through which tests watch and steer the stand-in."""

import re
from decimal import Decimal

from .call import Call, Routes
from .dictionary import Dictionary, Kind, Table
from .seed import STANDARD
from .store import Row
from .wire import ApiError, Json, Reply
from .world import Fault

routes = Routes("/_standin")

OUTCOMES = ("lose_reply", "drop", "hang", "429", "503", "html", "busy")


@routes.on("GET /requests")
def requests(call: Call) -> Reply:
    log, call.world.log = call.world.log, []
    return Reply(log)


@routes.on("POST /faults")
def add_fault(call: Call) -> Reply:
    body = call.json()
    then = str(body.get("then"))
    if then not in OUTCOMES:
        raise ApiError(400, "Unknown fault", f"Use one of {', '.join(OUTCOMES)}")
    seconds = float(body.get("seconds", 120))
    call.world.faults.append(Fault(body.get("match", ""), then, body.get("times", 1), body.get("retryAfter"), seconds))
    return Reply({})


@routes.on("POST /token")
def issue_token(call: Call) -> Reply:
    return Reply({"token": call.world.tokens.issue_static()})


@routes.on("POST /expire")
def expire(call: Call) -> Reply:
    call.world.tokens.expire()
    return Reply({})


@routes.on("POST /settings")
def change_settings(call: Call) -> Reply:
    settings = vars(call.world.settings)
    known = {re.sub("_(.)", lambda match: match[1].upper(), name): name for name in settings}
    if unknown := call.json().keys() - known.keys():
        raise ApiError(400, f"Unknown setting {min(unknown)}", f"Use {', '.join(known)}")
    settings.update({known[name]: value for name, value in call.json().items()})
    return Reply({name: settings[field] for name, field in known.items()})


@routes.on("GET /rows/*")
def raw_rows(call: Call, name: str) -> Reply:
    return Reply(call.store.rows(name.lower()))


@routes.on("POST /rows/*")
def insert_rows(call: Call, name: str) -> Reply:
    table = call.dictionary.find(name)
    if not table or not isinstance(call.body, list):
        raise ApiError(400, "Expected a list of rows for a table in AD_Table")
    rows = [_raw_row(call, table, given) for given in call.body]
    call.store.insert(table.key, *rows)
    if table.key in ("ad_table", "ad_column"):
        call.world.dictionary = Dictionary(call.store)
    return Reply({"ids": [row.get(table.id_column) for row in rows]})


def _raw_row(call: Call, table: Table, given: Json) -> Row:
    row: Row = dict.fromkeys(table.columns) | STANDARD
    for name, value in given.items():
        kind = column.kind if (column := table.columns.get(name.lower())) else Kind.TEXT
        if isinstance(value, bool):
            value = "Y" if value else "N"
        elif value is not None and kind is Kind.DECIMAL:
            value = Decimal(value)
        elif value is not None and kind in (Kind.DATE, Kind.DATE_TIME):
            value = f"{value} 00:00:00"[:19].replace("T", " ")
        row[name.lower()] = value
    if table.id_column and row[table.id_column] is None:
        row[table.id_column] = call.store.next_id(table.key)
    return row
