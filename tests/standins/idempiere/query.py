"""Finding, ordering and paging a table's rows."""

from typing import Any

from . import filters
from .access import visible
from .call import Call, integer
from .dictionary import Column, Table
from .store import Row
from .wire import ApiError


def matching(call: Call, table: Table, text: str, rows: list[Row]) -> list[Row]:
    if not text.strip():
        return rows
    parsed = _parsed(call, table, text)
    return [row for row in rows if parsed.test(row)]


def search(call: Call, table: Table, text: str = "", order: str = "") -> list[Row]:
    """Returns the rows that the role sees. Inactive ones need a filter that mentions IsActive."""
    key = table.key, text, order, call.session.role
    if key not in call.store.results:
        rows = matching(call, table, text, visible(call, call.store.rows(table.key)))
        if not (text.strip() and "isactive" in _parsed(call, table, text).columns):
            rows = active(rows)
        call.store.results[key] = ordered(table, rows, order)
    return call.store.results[key]


def active(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row.get("isactive") != "N"]


def ordered(table: Table, rows: list[Row], order: str) -> list[Row]:
    """One bad term voids the whole ordering. Nulls sort last and letter case does not count, as in most PostgreSQLs."""
    terms = [term.strip().lower().partition(" ") for term in order.split(",")]
    if any(name not in table.columns or direction not in ("", "asc", "desc") for name, _, direction in terms):
        return rows
    for name, _, direction in reversed(terms):
        rows = _sorted_by(rows, name, descending=direction == "desc")
    return rows


def page_size(call: Call, top: str | None) -> int:
    cap, wanted = call.world.settings.page_cap, max(integer(top), 0)
    return cap if cap > 0 and not 0 < wanted <= cap else wanted


def page(rows: list[Row], size: int, skip: int) -> list[Row]:
    start = max(skip, 0)
    return rows[start : start + size] if size else rows[start:]


def selected(table: Table, select: str) -> list[Column]:
    if not select.strip():
        return list(table.columns.values())
    names = [name.strip() for name in select.rstrip(",").split(",")]
    for name in names:
        if name.lower() not in table.columns:
            raise ApiError(400, detail=f"{name} is not a valid column of table {table.name}")
    return named(table, " ".join(names))


def named(table: Table, names: str) -> list[Column]:
    """Returns those of the space-separated columns that exist, in the table's order."""
    wanted = set(names.lower().split())
    return [column for column in table.columns.values() if column.key in wanted]


def _sorted_by(rows: list[Row], name: str, descending: bool) -> list[Row]:
    def key(row: Row) -> tuple[bool, Any]:
        value = row.get(name)
        return value is None, value.lower() if isinstance(value, str) else value

    return sorted(rows, key=key, reverse=descending)


def _parsed(call: Call, table: Table, text: str) -> filters.Filter:
    if text not in call.world.filters:
        call.world.filters[text] = filters.parse(table, text)
    parsed = call.world.filters[text]
    if missing := parsed.columns - table.columns.keys():
        raise filters.crashed(f'org.postgresql.util.PSQLException: ERROR: column "{min(missing)}" does not exist')
    return parsed
