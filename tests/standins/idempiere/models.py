"""Reading through `/models`."""

from . import query, render
from .access import may_use, open_record, open_table
from .call import Call, Routes, integer
from .dictionary import Kind
from .expand import expansions
from .wire import ApiError, Reply, present

routes = Routes("/api/v1/models")

YAML_TYPES = {Kind.INTEGER: "integer", Kind.DECIMAL: "number", Kind.FLAG: "boolean"} | dict.fromkeys(
    (Kind.LIST, Kind.LOOKUP, Kind.LOCATION), "object"
)


@routes.on("GET /")
def list_models(call: Call) -> Reply:
    rows = query.active(query.search(call, call.dictionary["ad_table"], call.query.get("$filter", ""), "TableName"))
    models = [
        {"id": row["ad_table_id"], "model-name": row["tablename"].lower(), "name": row["name"]}
        | present({"description": row.get("description")})
        for row in rows
        if may_use(call, row["tablename"])
    ]
    return Reply({"models": models})


@routes.on("GET /*")
def list_records(call: Call, name: str) -> Reply:
    table, option = open_table(call, name), call.query.get
    columns = query.selected(table, option("$select", ""))
    rows = query.search(call, table, option("$filter", ""), option("$orderby", ""))
    size, skip = query.page_size(call, option("$top")), integer(option("$skip"))
    records = [
        render.record(call, table, row, columns) | expansions(call, table, row, option("$expand", ""))
        for row in query.page(rows, size, skip)
    ]
    pages = max(1, -(-len(rows) // size)) if size else 1
    counts = {"page-count": pages, "records-size": size, "skip-records": skip, "row-count": len(rows)}
    headers = {f"X-{key.title()}": str(count) for key, count in counts.items()}
    return Reply(counts | {"records": records, "array-count": len(records)}, headers=headers)


@routes.on("GET /*/yaml")
def describe(call: Call, name: str) -> Reply:
    table = open_table(call, name)
    lines = ["openapi: 3.0.0", "info:", f"  title: models/{table.name}", "  version: 1.0.0", "components:"]
    lines += ["  schemas:", f"    {table.name}:", "      type: object", "      properties:"]
    for column in table.columns.values():
        shown = "id" if column.key == table.id_column else column.name
        lines += [f"        {shown}:", f"          type: {YAML_TYPES.get(column.kind, 'string')}"]
    return Reply("\n".join([*lines, "paths: {}", ""]).encode(), content_type="application/yaml")


@routes.on("GET /*/*")
def get_record(call: Call, name: str, key: str) -> Reply:
    table = open_table(call, name)
    columns = query.selected(table, call.query.get("$select", ""))
    row = open_record(call, table, key)
    return Reply(render.record(call, table, row, columns) | expansions(call, table, row, call.query.get("$expand", "")))


@routes.on("GET /*/*/*")
def get_property(call: Call, name: str, key: str, column: str) -> Reply:
    table = open_table(call, name)
    if column.lower() not in table.columns:
        raise ApiError(404, "Invalid property name", f"No match found for column name: {column}")
    return Reply(render.record(call, table, open_record(call, table, key), query.named(table, column)))
