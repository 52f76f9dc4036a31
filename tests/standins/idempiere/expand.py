"""`$expand`: child rows as arrays, and parents in place of their foreign keys."""

from . import query, render
from .access import open_table, visible
from .call import Call, integer
from .dictionary import Column, Table
from .store import Row
from .wire import ApiError, Json


def expansions(call: Call, table: Table, row: Row, text: str) -> Json:
    answer: Json = {}
    for item in _split(text, ","):
        name, _, rest = item.partition("(")
        options = {key: value for key, _, value in (part.partition("=") for part in _split(rest[:-1], ";"))}
        if column := table.columns.get(name.lower()):
            answer |= _parent(call, column, row, options)
        elif children := _children(call, table, row, name, options):
            answer[name] = children
    return answer


def _parent(call: Call, column: Column, row: Row, options: dict[str, str]) -> Json:
    if not column.target:
        raise ApiError(400, "Expand error", f"Column {column.name} cannot be expanded")
    if options.keys() - {"$select"}:
        raise ApiError(400, "Expand error", "Expanding a master only support the $select query operator")
    table = open_table(call, column.target)
    found = visible(call, call.store.where(table.key, column.target_key, row.get(column.key)))
    columns = query.selected(table, options.get("$select", ""))
    return {column.name: render.record(call, table, found[0], columns)} if found else {}


def _children(call: Call, parent: Table, row: Row, name: str, options: dict[str, str]) -> list[Json]:
    table_name, _, link_name = name.partition(".")
    table = open_table(call, table_name)
    link = _link(parent, table, link_name)
    text = f"{link.name} eq {row[parent.id_column]}"
    if link.key == "record_id":
        text += f" AND AD_Table_ID eq {parent.row['ad_table_id']}"
    # Joined without parentheses, as in the plugin, so a bare `or` reaches other parents' rows.
    if options.get("$filter"):
        text += f" AND {options['$filter']}"
    rows = query.search(call, table, text, options.get("$orderby", ""))
    columns = [column for column in query.selected(table, options.get("$select", "")) if column is not link]
    children = []
    for child in query.page(rows, query.page_size(call, options.get("$top")), integer(options.get("$skip"))):
        record = render.record(call, table, child, columns)
        del record["model-name"]
        children.append(record | expansions(call, table, child, options.get("$expand", "")))
    return children


def _link(parent: Table, child: Table, name: str) -> Column:
    links = [column for column in child.columns.values() if column.target == parent.key or column.key == "record_id"]
    if name:
        if (link := child.columns.get(name.lower())) and link in links:
            return link
        raise ApiError(400, "Expand error", f"Column: {name} is not a valid FK for table: {parent.name}")
    if parent.key != child.key and parent.id_column in child.columns:
        return child.columns[parent.id_column]
    for link in links:
        if link.target and link.key.endswith("_id"):
            return link
    raise ApiError(500, "Wrong detail", f"No column links to the parent table: {child.name}")


def _split(text: str, separator: str) -> list[str]:
    parts, depth = [""], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if character == separator and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]
