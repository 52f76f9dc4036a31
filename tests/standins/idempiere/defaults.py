"""New rows, filled from the dictionary's defaults and the login."""

import re
from decimal import Decimal

from .call import Call
from .clock import now, today
from .dictionary import Column, Kind, Table
from .store import Row

# A login remembers the default row of each of these tables.
PREFERENCES = ("c_bp_group", "c_paymentterm", "c_taxcategory", "c_uom", "m_pricelist", "m_product_category", "c_tax")


def new_row(call: Call, table: Table, context: Row) -> Row:
    """The context holds the values that a default such as `@DateOrdered@` may name."""
    login = login_context(call)
    row = {key: _default(column, login, context) for key, column in table.columns.items()}
    if "line" in row:
        link = next((column.key for column in table.columns.values() if column.has("isparent")), "")
        siblings = call.store.where(table.key, link, context[link]) if context.get(link) else []
        row["line"] = max((sibling.get("line") or 0 for sibling in siblings), default=0) + 10
    user = call.session.user
    audit = {"isactive": "Y", "created": now(), "createdby": user, "updated": now(), "updatedby": user}
    return row | audit | {"ad_client_id": call.session.client}


def login_context(call: Call) -> Row:
    session = call.session
    context = {
        "ad_client_id": session.client,
        "ad_org_id": session.org,
        "ad_user_id": session.user,
        "ad_role_id": session.role,
        "salesrep_id": session.user,
        "m_warehouse_id": session.warehouse,
        "date": today(),
    }
    for table in PREFERENCES:
        for row in call.store.where(table, "isdefault", "Y"):
            if row["ad_client_id"] in (0, session.client):
                context[f"{table}_id"] = row[f"{table}_id"]
    return context


def _default(column: Column, login: Row, context: Row) -> object:
    if column.has("iskey"):
        return None
    value = _declared(column, login, context)
    if value is None and column.has("isparent"):
        value = context.get(column.key)
    if value is None and column.key not in ("ad_user_id", "ad_role_id", "date"):
        value = login.get(column.key)
    if value is None and column.kind in (Kind.FLAG, Kind.BUTTON) and not column.key.endswith("_id"):
        return "N"
    if value is None and column.kind is Kind.DECIMAL:
        return Decimal(0)
    return 0 if value is None and column.row["ad_reference_id"] in (11, 35) and column.has("ismandatory") else value


def _declared(column: Column, login: Row, context: Row) -> object:
    text = (column.row.get("defaultvalue") or "").strip("'")
    if variable := re.fullmatch(r"@(#?)(\w+)@", text):
        name = variable[2].lower()
        return login.get(name) if variable[1] or context.get(name) is None else context[name]
    if not text or "@" in text or column.kind in (Kind.DATE, Kind.DATE_TIME, Kind.TIME):
        return None
    if column.kind is Kind.DECIMAL:
        return Decimal(text) if re.fullmatch(r"-?\d+(\.\d+)?", text) else None
    if column.kind is Kind.INTEGER or column.key.endswith("_id"):
        return int(text) if text.isdigit() else None
    return text
