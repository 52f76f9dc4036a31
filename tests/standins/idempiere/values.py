"""JSON values as stored values, with the plugin's silent conversions."""

import re
from datetime import datetime
from decimal import Decimal

from . import render
from .access import visible
from .call import Call
from .clock import stamp
from .defaults import new_row
from .dictionary import Column, Kind, Table
from .saving import save
from .wire import ApiError, Json, invalid, property_name

NOT_COLUMNS = {"doc-action", "id", "identifier", "model-name", "tableName", "uid"}
# Tables in which 0 is a real key. Elsewhere it means null.
ZERO_IDS = {"ad_client", "ad_org", "ad_role", "ad_user", "c_doctype", "m_warehouse", "m_attributesetinstance"}
TIME_FORMATS = {
    Kind.DATE: r"\d{4}-\d\d-\d\d",
    Kind.DATE_TIME: r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)",
    Kind.TIME: r"\d\d:\d\d:\d\dZ",
}


def check_names(table: Table, body: Json) -> None:
    for name, given in body.items():
        if name in NOT_COLUMNS or isinstance(given, list):
            continue
        column = table.columns.get(name.lower())
        if not column:
            raise invalid(f"Column {name} does not exist")
        if name not in (column.name, property_name(column.name)):
            raise invalid(f"Wrong name for column {name}, you must use {column.name}")


def supplied(call: Call, columns: list[Column], body: Json) -> Json:
    """Returns the stored form of each of these columns that the body mentions."""
    return {
        column.key: stored(call, column, body[name])
        for column in columns
        for name in (column.name, property_name(column.name))
        if name in body and not (name == column.name != property_name(name) and property_name(name) in body)
    }


def stored(call: Call, column: Column, given: object) -> object:
    kind = column.kind
    if kind is Kind.FLAG:
        return ("Y" if str(given).lower() in ("y", "true") else "N") if isinstance(given, bool | str) else None
    if kind in (Kind.INTEGER, Kind.DECIMAL, Kind.BUTTON):
        return _number(column, given)
    if kind in TIME_FORMATS:
        return _time(column, given) if isinstance(given, str) else None
    if kind is Kind.LOCATION:
        return _location(call, given) if isinstance(given, dict) else given if isinstance(given, int) else None
    if kind is Kind.LOOKUP:
        return _foreign_key(call, column, given)
    if kind is Kind.LIST and isinstance(given, dict):
        return _list_value(call, column, given)
    if isinstance(given, dict | list):
        raise _unconvertible(column, given)
    return None if given in (None, "") else str(given).lower() if isinstance(given, bool) else str(given)


def _unconvertible(column: Column, given: object) -> ApiError:
    return ApiError(
        500, "Server error", f"Could not convert value {'null' if given is None else given} for {column.name}"
    )


def _number(column: Column, given: object) -> object:
    if isinstance(given, bool) or not isinstance(given, int | Decimal | str):
        return None
    try:
        return int(given) if column.kind is Kind.INTEGER else Decimal(given) + 0
    except (ValueError, ArithmeticError):
        raise _unconvertible(column, given) from None


def _time(column: Column, given: str) -> str:
    # Whatever follows the pattern is ignored, so a date column drops a time.
    match = re.match(TIME_FORMATS[column.kind], given)
    try:
        return stamp(
            datetime.fromisoformat(("1970-01-01T" if column.kind is Kind.TIME else "") + (match[0] if match else ""))
        )
    except ValueError:
        raise ApiError(400, "Invalid date", f'Unparseable date: "{given}"') from None


def _foreign_key(call: Call, column: Column, given: object) -> object:
    key = _look_up(call, column, given) if isinstance(given, dict) else given
    if not isinstance(key, int | Decimal | str):
        raise _unconvertible(column, given)
    if not column.target_key.endswith("_id"):
        return key
    number = _number(Column(column.name, column.key, Kind.INTEGER, column.row), key)
    return number if isinstance(number, int) and (number > 0 or (number == 0 and column.target in ZERO_IDS)) else None


def _look_up(call: Call, column: Column, given: Json) -> object:
    if "id" in given:
        return given["id"]
    rows = visible(call, call.store.rows(column.target))
    if "identifier" in given:
        rows = [row for row in rows if render.label(call, column, row[column.target_key]) == given["identifier"]]
    else:
        name = str(given.get("lookupColumn", f"{column.target}_uu")).lower()
        rows = [
            row for row in rows if name in row and str(row[name]) == str(given.get("lookupValue", given.get("uid")))
        ]
    return rows[0][column.target_key] if len(rows) == 1 else None


def _list_value(call: Call, column: Column, given: Json) -> str:
    if "id" in given:
        return str(given["id"])
    for entry in call.store.where("ad_ref_list", "ad_reference_id", column.row.get("ad_reference_value_id")):
        if entry["name"] == given.get("identifier"):
            return str(entry["value"])
    raise _unconvertible(column, given)


def _location(call: Call, given: Json) -> int:
    table = call.dictionary["c_location"]
    check_names(table, given)
    changes = supplied(call, list(table.columns.values()), given)
    existing = call.store.get(table.key, given.get("id"))
    row = (existing or new_row(call, table, {}) | {"c_country_id": 100}) | changes
    return int(save(call, table, row, existing)["c_location_id"])
