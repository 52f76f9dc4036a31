"""Saving and deleting a row: validation, keys, document numbers and model rules."""

from . import orders
from .call import Call
from .clock import now
from .dictionary import Kind, Table
from .store import Row
from .wire import ApiError, invalid

MANDATORY = "Fill mandatory fields:"
GENERATED = ("value", "documentno", "m_attributesetinstance_id")
UNIQUE_VALUES = ("c_bpartner", "m_product")
# Rows that go with their parent. Any other reference blocks a deletion.
OWNED = {
    "c_order": ("c_orderline", "c_ordertax"),
    "c_invoice": ("c_invoiceline", "c_invoicetax"),
    "m_inout": ("m_inoutline",),
    "c_bpartner": ("c_bpartner_location",),
    "m_product": ("m_productprice", "m_product_po"),
}


def save(call: Call, table: Table, row: Row, existing: Row) -> Row:
    """Stores the row over an existing one, or as new if that is empty, and returns what is stored."""
    _check_values(call, table, row, existing)
    orders.before_save(call, table.key, row, existing)
    _check_mandatory(table, row, existing)
    if table.key in UNIQUE_VALUES and any(
        other is not existing for other in call.store.where(table.key, "value", row.get("value"))
    ):
        raise ApiError(500, "Save error", "Could not save record - Require unique data: Search Key")
    if existing:
        call.store.update(table.key, existing, row | {"updated": now(), "updatedby": call.session.user})
    else:
        _number(call, table, row)
        call.store.insert(table.key, row)
    orders.after_change(call, table.key, row)
    return existing or row


def delete(call: Call, table: Table, row: Row) -> None:
    if row.get("processed") == "Y":
        raise ApiError(500, "Delete error", "Cannot delete a processed record")
    if table.row["isdeleteable"] == "N":
        raise ApiError(500, "Delete error", "Records of this table cannot be deleted")
    key, owned = row[table.id_column], OWNED.get(table.key, ())
    for other, columns in call.store.types.items():
        if other != table.key and table.id_column in columns:
            for dependent in call.store.where(other, table.id_column, key):
                if other not in owned:
                    raise ApiError(500, "Delete error", f"Record not deleted - dependent record found: {other}")
                call.store.delete(other, dependent)
    call.store.delete(table.key, row)
    orders.after_change(call, table.key, row)


def document_sequence(call: Call, table: Table, row: Row) -> Row:
    document_type = call.store.get("c_doctype", row.get("c_doctypetarget_id") or row.get("c_doctype_id"))
    shared = call.store.where("ad_sequence", "name", f"DocumentNo_{table.name}")
    own = (sequence for sequence in shared if sequence["ad_client_id"] == call.session.client)
    return call.store.get("ad_sequence", document_type.get("docnosequence_id")) or next(own, {})


def _number(call: Call, table: Table, row: Row) -> None:
    if table.id_column and table.columns[table.id_column].has("iskey"):
        row[table.id_column] = call.store.next_id(table.key)
    for key in ("documentno", "value"):
        # Angle brackets mark a number that a window only proposed.
        if key in table.columns and str(row.get(key) or "<").startswith("<"):
            sequence = document_sequence(call, table, row)
            number = sequence.get("currentnext", row.get(table.id_column))
            row[key] = f"{sequence.get('prefix') or ''}{number}{sequence.get('suffix') or ''}"
            if sequence:
                call.store.update("ad_sequence", sequence, {"currentnext": number + sequence["incrementno"]})


def _check_values(call: Call, table: Table, row: Row, existing: Row) -> None:
    for key, column in table.columns.items():
        value = row.get(key)
        if value is None or value == existing.get(key):
            continue
        # A table without a file has no rows to check against.
        if column.target in call.store.types and value != 0:
            found = call.store.where(column.target, column.target_key, value)
            if not found or found[0].get("ad_client_id") not in (0, call.session.client):
                raise invalid(f"Foreign ID {value} not found in {column.name}")
        if column.kind is Kind.LIST:
            entries = call.store.where("ad_ref_list", "ad_reference_id", column.row["ad_reference_value_id"])
            if entries and all(entry["value"] != value for entry in entries):
                raise ApiError(500, "Save error", f"{column.name} Invalid value - {value}")
        # The model layer cuts long text instead of refusing it.
        if column.kind is Kind.TEXT and column.row.get("fieldlength") and isinstance(value, str):
            row[key] = value[: column.row["fieldlength"]]


def _check_mandatory(table: Table, row: Row, existing: Row) -> None:
    missing = [
        column.name
        for key, column in table.columns.items()
        if column.has("ismandatory") and not column.has("iskey") and key not in GENERATED
        if row.get(key) is None and (not existing or existing.get(key) is not None)
    ]
    if missing:
        raise invalid(f"{MANDATORY} {', '.join(missing)}")
