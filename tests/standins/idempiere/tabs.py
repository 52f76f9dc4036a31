"""A window's tabs: which rows each shows, and how it shows them."""

from dataclasses import dataclass

from . import logic, query, render
from .access import grant, visible
from .call import Call
from .dictionary import Column, Table
from .store import Row
from .wire import ApiError, Json, present, slugify


@dataclass(frozen=True)
class Tab:
    window: Row
    row: Row
    slug: str
    table: Table
    fields: list[tuple[Row, Column]]
    parent: "Tab | None"

    @property
    def link(self) -> str:
        """The column that holds the parent record's key."""
        return self.parent.table.id_column if self.parent else ""


def open_window(call: Call, slug: str) -> Row:
    window = next((row for row in query.active(call.store.rows("ad_window")) if slugify(row["name"]) == slug), None)
    if not window:
        raise ApiError(404, "Invalid window name", f"No match found for window name: {slug}")
    access = grant(call, "ad_window", window["ad_window_id"])
    if not access or (call.method != "GET" and access["isreadwrite"] != "Y"):
        raise ApiError(403, "Access denied", f"Access denied for window: {slug}")
    return window


def tabs_of(call: Call, window: Row) -> list[Tab]:
    tabs: list[Tab] = []
    for row in _in_sequence(call.store.where("ad_tab", "ad_window_id", window["ad_window_id"])):
        table = call.dictionary.by_id(row["ad_table_id"])
        columns = {column.row["ad_column_id"]: column for column in table.columns.values()}
        rows = _in_sequence(call.store.where("ad_field", "ad_tab_id", row["ad_tab_id"]))
        fields = [(field, columns[field["ad_column_id"]]) for field in rows if field["ad_column_id"] in columns]
        parent = next((tab for tab in reversed(tabs) if tab.row["tablevel"] < row["tablevel"]), None)
        tabs.append(Tab(window, row, slugify(row["name"]), table, fields, parent))
    return tabs


def open_tab(call: Call, window_slug: str, slug: str | None) -> Tab:
    """Without a slug, opens the window's first tab."""
    for tab in tabs_of(call, open_window(call, window_slug)):
        if slug in (None, tab.slug):
            return tab
    raise ApiError(404, "Invalid tab name", f"No match found for tab name: {slug}")


def open_child(call: Call, parent: Tab, slug: str) -> Tab:
    tab = open_tab(call, slugify(parent.window["name"]), slug)
    if not tab.parent or tab.parent.row is not parent.row:
        raise ApiError(400, "Wrong parent tab", f"{slug} is not child tab of {parent.slug}")
    return tab


def rows_of(call: Call, tab: Tab) -> list[Row]:
    """Unlike a model, a tab shows inactive rows."""
    return logic.satisfying(visible(call, call.store.rows(tab.table.key)), tab.row["whereclause"])


def open_row(call: Call, tab: Tab, key: int) -> Row:
    for row in rows_of(call, tab):
        if row.get(tab.table.id_column) == key:
            return row
    raise ApiError(404, "Record not found", f"No record found matching id {key}")


def parent_row(call: Call, tab: Tab, row: Row) -> Row:
    return call.store.get(tab.parent.table.key, row.get(tab.link)) if tab.parent else {}


def show(call: Call, tab: Tab, row: Row) -> Json:
    """Only fields that are on screen for this row appear, and there is no `model-name`."""
    context = parent_row(call, tab, row) | row
    context["ordertype"] = call.store.get("c_doctype", context.get("c_doctypetarget_id")).get("docsubtypeso")
    shown = {
        column.name: render.value(call, column, row)
        for field, column in tab.fields
        if field["isdisplayed"] == "Y" and field["isencrypted"] != "Y" and column.key != tab.table.id_column
        if logic.holds(field["displaylogic"], context)
    }
    return present({"id": row.get(tab.table.id_column)} | shown)


def _in_sequence(rows: list[Row]) -> list[Row]:
    return sorted(query.active(rows), key=lambda row: row.get("seqno") or 0)
