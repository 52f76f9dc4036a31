"""Reading through `/models`."""

import re

from . import query, render
from .access import open_record, open_table
from .call import Call, Routes, integer
from .dictionary import Table
from .store import Row
from .wire import ApiError, Json, Reply

routes = Routes("/api/v1/models")


@routes.on("GET /*")
def list_records(call: Call, name: str) -> Reply:
    table, option = open_table(call, name), call.query.get
    columns = query.selected(table, option("$select", ""))
    rows = query.search(call, table, option("$filter", ""), option("$orderby", ""))
    size, skip = query.page_size(call, option("$top")), integer(option("$skip"))
    records = [render.record(call, table, row, columns) for row in query.page(rows, size, skip)]
    pages = max(1, -(-len(rows) // size)) if size else 1
    counts = {"page-count": pages, "records-size": size, "skip-records": skip, "row-count": len(rows)}
    headers = {f"X-{key.title()}": str(count) for key, count in counts.items()}
    return Reply(counts | {"records": records, "array-count": len(records)}, headers=headers)


@routes.on("GET /*/*")
def get_record(call: Call, name: str, key: str) -> Reply:
    table = open_table(call, name)
    columns = query.selected(table, call.query.get("$select", ""))
    row = open_record(call, table, key)
    wanted = re.findall(r"(\w+)(?:\(\$orderby=(\w+)\))?", call.query.get("$expand", ""))
    expanded = {child: _children(call, table, row, child, order) for child, order in wanted}
    return Reply(render.record(call, table, row, columns) | {child: rows for child, rows in expanded.items() if rows})


def _children(call: Call, parent: Table, row: Row, name: str, order: str) -> list[Json]:
    """They are cut to one page, and lack their link and their model's name."""
    table = open_table(call, name)
    if not (link := table.columns.get(parent.id_column)):
        raise ApiError(500, "Wrong detail", f"No column links to the parent table: {table.name}")
    rows = query.search(call, table, f"{link.name} eq {row[parent.id_column]}", order)
    columns = [column for column in table.columns.values() if column is not link]
    children = [
        render.record(call, table, child, columns) for child in query.page(rows, query.page_size(call, None), 0)
    ]
    for child in children:
        del child["model-name"]
    return children
