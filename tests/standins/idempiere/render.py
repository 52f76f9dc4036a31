"""Stored rows as the plugin's JSON."""

from collections.abc import Iterable

from .call import Call
from .clock import iso
from .dictionary import Column, Kind, Table
from .store import Row
from .wire import Json, present, property_name

ADDRESS_LABEL = ("address1", "address2", "city", "postal")


def record(call: Call, table: Table, row: Row, columns: Iterable[Column] | None = None) -> Json:
    answer = present({"id": row.get(table.id_column), "uid": row.get(f"{table.key}_uu")})
    lowered = call.world.settings.lower_case_names
    for column in table.columns.values() if columns is None else columns:
        if column.key != table.id_column and (shown := value(call, column, row)) is not None:
            answer[property_name(column.name) if lowered else column.name] = shown
    answer["model-name"] = table.key
    return answer


def value(call: Call, column: Column, row: Row) -> object:
    """Returns None for what the plugin omits, which includes buttons such as DocAction and Posted."""
    stored, kind = row.get(column.key), column.kind
    if stored is None or column.secret or kind is Kind.BUTTON:
        return None
    if kind in (Kind.LIST, Kind.LOOKUP):
        return _reference(call, column, stored)
    if kind is Kind.LOCATION:
        return _reference(call, column, stored) | _address(call, call.store.get("c_location", stored))
    if kind is Kind.FLAG:
        return stored == "Y"
    if kind is Kind.DATE:
        return stored[:10]
    if kind is Kind.DATE_TIME:
        return iso(stored)
    return iso(stored)[11:] if kind is Kind.TIME else stored


def label(call: Call, column: Column, stored: object) -> str:
    """Returns the text shown for a value. A reference that leads nowhere shows as `<id>`."""
    if column.kind is Kind.LIST:
        entries = call.store.where("ad_ref_list", "ad_reference_id", column.row.get("ad_reference_value_id"))
        return next((entry["name"] for entry in entries if entry["value"] == stored), f"<{stored}>")
    if not column.target:
        return str(stored)[:10] if column.kind is Kind.DATE else str(stored)
    found = call.store.where(column.target, column.target_key, stored)
    if not found:
        return f"<{stored}>"
    row = found[0]
    if column.target == "c_location":
        return ", ".join(row[name] for name in ADDRESS_LABEL if row.get(name))
    if column.target_display:
        return str(row.get(column.target_display) or "")
    parts = [part for part in call.dictionary[column.target].identifiers if row.get(part.key) is not None]
    return "_".join(label(call, part, row[part.key]) for part in parts)


def _reference(call: Call, column: Column, stored: object) -> Json:
    return present(
        {
            "propertyLabel": column.row["name"],
            "id": stored,
            "identifier": label(call, column, stored) or None,
            "model-name": column.target or "ad_ref_list",
        }
    )


def _address(call: Call, row: Row) -> Json:
    """Inside a location, everything but the foreign keys is text."""
    return {
        column.name: _reference(call, column, row[column.key]) if column.key.endswith("_id") else _text(column, row)
        for column in call.dictionary["c_location"].columns.values()
        if row.get(column.key) is not None and not column.has("iskey")
    }


def _text(column: Column, row: Row) -> str:
    return str(row[column.key] == "Y").lower() if column.kind is Kind.FLAG else str(row[column.key])
