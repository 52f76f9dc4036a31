"""What a role may see and change."""

import re
from collections.abc import Iterable

from .call import Call
from .dictionary import Table
from .store import Row, Store
from .wire import ApiError

DICTIONARY = re.compile(
    r"ad_(table|column|element|ref\w+|window|tab|field\w*|process(_para)?|menu|treenodemm|val_rule)"
)
UUID = re.compile(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")


def organizations(store: Store, role: int) -> list[int]:
    return [row["ad_org_id"] for row in store.where("ad_role_orgaccess", "ad_role_id", role)]


def is_administrator(call: Call) -> bool:
    return any(row["ad_role_id"] == 0 for row in call.store.where("ad_user_roles", "ad_user_id", call.session.user))


def grant(call: Call, table: str, key: int) -> Row:
    """Returns the role's access row for a window or a process, or an empty one."""
    rows = call.store.where(f"{table}_access", f"{table}_id", key)
    return next((row for row in rows if row["ad_role_id"] == call.session.role and row["isactive"] == "Y"), {})


def may_use(call: Call, table_name: str) -> bool:
    """A table is open unless the role excludes it, whether or not the role has a window on it."""
    return not (call.world.settings.forbid_dictionary and DICTIONARY.fullmatch(table_name.lower()))


def open_table(call: Call, name: str) -> Table:
    table = call.dictionary.find(name)
    if not table:
        raise ApiError(404, "Invalid table name", f"No match found for table name: {name}")
    if not may_use(call, name):
        raise ApiError(403, "Access denied", f"Access denied for table: {name}")
    return table


def visible(call: Call, rows: Iterable[Row]) -> list[Row]:
    clients = {None, 0, call.session.client}
    orgs = {None, 0, *organizations(call.store, call.session.role)}
    return [row for row in rows if row.get("ad_client_id") in clients and row.get("ad_org_id") in orgs]


def may_write(call: Call, row: Row) -> bool:
    orgs = organizations(call.store, call.session.role)
    return row.get("ad_client_id") == call.session.client and row.get("ad_org_id") in orgs


def level_allows(call: Call, table: Table) -> bool:
    """Any role reads a table of any access level, but writes only those of its own."""
    levels = call.store.get("ad_role", call.session.role)["userlevel"]
    return "S" in levels or any(
        int(table.row["accesslevel"]) & bit for name, bit in (("C", 2), ("O", 1)) if name in levels
    )


def open_record(call: Call, table: Table, key: str) -> Row:
    if UUID.fullmatch(key):
        found = call.store.where(table.key, f"{table.key}_uu", key)
    elif not table.id_column:
        raise ApiError(500, "Wrong detail", f"The table has none or more than one primary key: {table.name}")
    elif re.fullmatch(r"-?\d{1,10}", key):
        found = call.store.where(table.key, table.id_column, int(key))
    else:
        raise ApiError(400, "Request Error", f"Wrong ID {key} is not an UU value nor a valid integer ID")
    if not found or found[0].get("ad_client_id") not in (None, 0, call.session.client):
        raise ApiError(404, "Record not found", f"No record found matching id: {key}")
    if not visible(call, found):
        raise ApiError(403, "Access denied", f"Access denied for record with id: {key}")
    return found[0]
