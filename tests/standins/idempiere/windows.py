"""`/windows`, where callouts run and what cannot be written is skipped in silence."""

from . import callouts, logic, query, render, saving, tabs, values
from .access import grant, may_write
from .call import Call, Routes
from .defaults import new_row
from .store import Row
from .tabs import Tab
from .wire import ApiError, Json, Reply, slugify

routes = Routes("/api/v1/windows")


@routes.on("GET /")
def list_windows(call: Call) -> Reply:
    table = call.dictionary["ad_window"]
    columns = query.named(table, "Name Description Help EntityType WindowType")
    windows = [
        render.record(call, table, row, columns) | {"slug": slugify(row["name"])}
        for row in query.search(call, table, order="Name")
        if grant(call, "ad_window", row["ad_window_id"])
    ]
    return Reply({"windows": windows})


@routes.on("POST /*")
def create_header(call: Call, window: str) -> Reply:
    return _create(call, tabs.open_tab(call, window, None), {})


@routes.on("POST /*/tabs/*/#/*")
def create_child(call: Call, window: str, slug: str, key: int, child_slug: str) -> Reply:
    parent = tabs.open_tab(call, window, slug)
    return _create(call, tabs.open_child(call, parent, child_slug), tabs.open_row(call, parent, key))


@routes.on("PUT /*/tabs/*/#")
def update(call: Call, window: str, slug: str, key: int) -> Reply:
    tab = tabs.open_tab(call, window, slug)
    if tab.row["isreadonly"] == "Y":
        raise ApiError(403, "Tab is readonly", f"Tab is readonly: {tab.slug}")
    row = tabs.open_row(call, tab, key)
    return Reply(_write(call, tab, row, tabs.parent_row(call, tab, row)))


def _saves(call: Call) -> bool:
    return call.world.settings.always_saves or call.query.get("$save", "true").lower() == "true"


def _create(call: Call, tab: Tab, parent: Row) -> Reply:
    if tab.row["isreadonly"] == "Y" or tab.row["isinsertrecord"] != "Y":
        raise ApiError(403, "Create not allow", f"Create not allow for tab: {tab.slug}")
    return Reply(_write(call, tab, {}, parent), 201 if _saves(call) else 200)


def _write(call: Call, tab: Tab, existing: Row, parent: Row) -> Json:
    with call.store.transaction():
        return tabs.show(call, tab, _edit(call, tab, existing, parent, call.json()))


def _edit(call: Call, tab: Tab, existing: Row, parent: Row, body: Json) -> Row:
    row = dict(existing) or _blank(call, tab, parent)
    # In the order of the screen, not of the body, so a callout can overwrite an earlier field.
    for _, column in tab.fields:
        locked = row.get("processed") == "Y" and not column.has("isalwaysupdateable")
        if locked or column.secret or (existing and not column.has("isupdateable")):
            continue
        for key, value in values.supplied(call, [column], body).items():
            if value != row.get(key):
                row[key] = value
                callouts.run(call, tab.table, row, key, parent)
    if not _saves(call):
        return row
    return existing if row == existing else _save(call, tab, row, existing)


def _blank(call: Call, tab: Tab, parent: Row) -> Row:
    # A tab opens no new row under a parent that is processed, or unsaved as in a preview.
    if tab.parent and (parent.get("processed") == "Y" or parent.get(tab.link) is None):
        raise ApiError(500, "Save error")
    row = new_row(call, tab.table, {"issotrx": tab.window["issotrx"]} | parent)
    inherited = {key: parent.get(key) for key in (tab.link, "c_bpartner_id") if key in row and key in parent}
    return row | logic.equalities(tab.row["whereclause"]) | inherited


def _save(call: Call, tab: Tab, row: Row, existing: Row) -> Row:
    try:
        if not may_write(call, row):
            raise ApiError(500, detail="With your current role, you cannot update this information")
        return saving.save(call, tab.table, row, existing)
    except ApiError as error:
        # A window reports the message without its particulars, so the missing fields go unnamed.
        message = saving.MANDATORY if error.detail.startswith(saving.MANDATORY) else error.detail
        raise ApiError(500, "Save error", f"Save error with exception: {message}") from None
