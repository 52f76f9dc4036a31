"""Writing through `/models`. A header, its lines and its action share one transaction."""

from collections.abc import Iterator

from . import documents, render, saving, values
from .access import level_allows, may_write, open_record, open_table
from .call import Call, Routes
from .defaults import new_row
from .dictionary import Table
from .store import Row
from .wire import ApiError, Json, Reply, invalid

routes = Routes("/api/v1/models")


@routes.on("POST /*")
def create(call: Call, name: str) -> Reply:
    table = open_table(call, name)
    with call.store.transaction():
        return Reply(_create_tree(call, table, call.json(), {}), 201)


@routes.on("PUT /*/*")
def update(call: Call, name: str, key: str) -> Reply:
    table = open_table(call, name)
    row, body = _writable(call, table, open_record(call, table, key)), call.json()
    with call.store.transaction():
        _change(call, table, row, body)
        details: Json = {}
        for field, child, item in _children(call, table, body):
            if saved := _put_child(call, child, item, _inherited(table, row)):
                details.setdefault(field, []).append(render.record(call, child, saved))
        documents.run_requested(call, table, row, body)
    return Reply(render.record(call, table, row) | details)


@routes.on("DELETE /*/*")
def delete(call: Call, name: str, key: str) -> Reply:
    table = open_table(call, name)
    with call.store.transaction():
        saving.delete(call, table, _writable(call, table, open_record(call, table, key)))
    return Reply({"msg": "Deleted"})


def _create_tree(call: Call, table: Table, body: Json, inherited: Row) -> Json:
    row = _insert(call, table, body, inherited)
    details: Json = {}
    for field, child, item in _children(call, table, body):
        try:
            details.setdefault(field, []).append(_create_tree(call, child, item, _inherited(table, row)))
        except ApiError as error:
            raise ApiError(500, "Save error", f"Save error with exception: {error}") from None
    documents.run_requested(call, table, row, body)
    return render.record(call, table, row) | details


def _insert(call: Call, table: Table, body: Json, inherited: Row) -> Row:
    values.check_names(table, body)
    given = values.supplied(call, list(table.columns.values()), body)
    row = new_row(call, table, inherited | given) | inherited | given
    return saving.save(call, table, _writable(call, table, row), {})


def _change(call: Call, table: Table, row: Row, body: Json) -> Row:
    values.check_names(table, body)
    given = values.supplied(call, list(table.columns.values()), body)
    changes = {key: value for key, value in given.items() if value != row.get(key)}
    for column in (table.columns[key] for key in changes):
        if not column.has("isupdateable"):
            raise invalid(f"Cannot update column {column.name}")
        for state in ("processed", "posted"):
            if row.get(state) == "Y" and not column.has("isalwaysupdateable"):
                raise invalid(f"Cannot update {column.name} on {state} record")
    return saving.save(call, table, row | changes, row) if changes else row


def _put_child(call: Call, table: Table, item: Json, inherited: Row) -> Row | None:
    # The id is not checked against the parent, as in the plugin.
    found = call.store.where(table.key, table.id_column, int(item["id"])) if "id" in item else []
    existing = next((row for row in found if may_write(call, row)), None)
    if not item.get("(delete)"):
        return _change(call, table, existing, item) if existing else _insert(call, table, item, inherited)
    if not existing:
        raise ApiError(404, "Delete Error", "Cannot delete non-existing record")
    saving.delete(call, table, existing)
    return None


def _children(call: Call, parent: Table, body: Json) -> Iterator[tuple[str, Table, Json]]:
    for field, items in body.items():
        if isinstance(items, list) and field.lower() not in parent.columns:
            child = call.dictionary.find(field)
            if not child or parent.id_column not in child.columns:
                raise ApiError(500, "Wrong detail", f"No column links to the parent table: {field}")
            yield from ((field, child, item) for item in items if isinstance(item, dict))


def _inherited(table: Table, row: Row) -> Row:
    return {table.id_column: row[table.id_column], "ad_org_id": row["ad_org_id"]}


def _writable(call: Call, table: Table, row: Row) -> Row:
    if not (may_write(call, row) and level_allows(call, table)):
        raise ApiError(403, "Update error", "Role does not have access")
    return row
