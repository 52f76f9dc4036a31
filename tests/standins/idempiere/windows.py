"""Reading through `/windows`."""

from . import query, render, tabs
from .access import grant
from .call import Call, Routes, integer
from .store import Row
from .tabs import Tab
from .wire import ApiError, Json, Reply, slugify

routes = Routes("/api/v1/windows")

PAGE_SIZE = 100
COMMON = "Name Description Help EntityType"


@routes.on("GET /")
def list_windows(call: Call) -> Reply:
    rows = query.active(query.search(call, call.dictionary["ad_window"], call.query.get("$filter", ""), "Name"))
    granted = [row for row in rows if grant(call, "ad_window", row["ad_window_id"])]
    describe = _window_with_tabs if "AD_Tab" in call.query.get("$expand", "") else _window
    return Reply({"windows": [describe(call, row) for row in granted]})


@routes.on("GET /*/tabs")
def list_tabs(call: Call, window: str) -> Reply:
    return Reply(_window_with_tabs(call, tabs.open_window(call, window)))


@routes.on("GET /*/tabs/*/fields")
def list_fields(call: Call, window: str, slug: str) -> Reply:
    rows = call.store.where("ad_field", "ad_tab_id", tabs.open_tab(call, window, slug).row["ad_tab_id"])
    rows = query.matching(call, call.dictionary["ad_field"], call.query.get("$filter", ""), rows)
    return Reply({"fields": [_field(call, row) for row in rows]})


@routes.on("GET /*")
def list_records(call: Call, window: str) -> Reply:
    tab = tabs.open_tab(call, window, None)
    return _page(call, tab, tabs.rows_of(call, tab), "window-records")


@routes.on("GET /*/#")
def get_header(call: Call, window: str, key: int) -> Reply:
    return get_record(call, window, None, key)


@routes.on("GET /*/tabs/*/#")
def get_record(call: Call, window: str, slug: str | None, key: int) -> Reply:
    tab = tabs.open_tab(call, window, slug)
    row = tabs.open_row(call, tab, key)
    details = {
        child.slug: [tabs.show(call, child, line) for line in tabs.rows_under(call, child, row)]
        for child in tabs.children_of(call, tab)
        if child.slug in call.query.get("$expand", "").split(",")
    }
    return Reply(tabs.show(call, tab, row) | details)


@routes.on("GET /*/tabs/*/#/*")
def list_children(call: Call, window: str, slug: str, key: int, child_slug: str) -> Reply:
    parent = tabs.open_tab(call, window, slug)
    row, child = tabs.open_row(call, parent, key), tabs.open_child(call, parent, child_slug)
    return _page(call, child, tabs.rows_under(call, child, row), "childtab-records")


def _page(call: Call, tab: Tab, rows: list[Row], name: str) -> Reply:
    rows = query.matching(call, tab.table, call.query.get("$filter", ""), rows)
    sort = call.query.get("$sort_column", "")
    rows = query.ordered(tab.table, rows, f"{sort[1:]} desc" if sort.startswith("!") else sort)
    number, pages = max(integer(call.query.get("$page_no")), 0), max(1, -(-len(rows) // PAGE_SIZE))
    if number >= pages:
        raise ApiError(500, "Internal Server Error", f"Unable to set active page to {number} since only {pages} pages")
    records = [
        tabs.show(call, tab, row) | {"slug": tab.slug} for row in query.page(rows, PAGE_SIZE, number * PAGE_SIZE)
    ]
    counts = {"page-count": pages, "page-size": PAGE_SIZE, "page-number": number, "row-count": len(rows)}
    return Reply(counts | {name: records})


def _described(call: Call, table_name: str, row: Row, extra: str) -> Json:
    table = call.dictionary[table_name]
    return render.record(call, table, row, query.named(table, f"{COMMON} {extra}"))


def _window(call: Call, row: Row) -> Json:
    return _described(call, "ad_window", row, "WindowType") | {"slug": slugify(row["name"])}


def _window_with_tabs(call: Call, row: Row) -> Json:
    return _window(call, row) | {"tabs": [_tab(call, tab) for tab in tabs.tabs_of(call, row)]}


def _tab(call: Call, tab: Tab) -> Json:
    answer = _described(call, "ad_tab", tab.row, "SeqNo TabLevel") | {"slug": tab.slug}
    if "AD_Field" in call.query.get("$expand", ""):
        answer["fields"] = [_field(call, field) for field, _ in tab.fields if field["isdisplayed"] == "Y"]
    return answer


def _field(call: Call, row: Row) -> Json:
    return _described(call, "ad_field", row, "AD_Reference_ID AD_Column_ID")
