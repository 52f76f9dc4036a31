"""A few plausible callouts: what a window fills in when a field of an order or invoice changes."""

from . import orders
from .call import Call
from .dictionary import Table
from .saving import document_sequence
from .store import Row
from .wire import present

# For sales and for purchases, the partner's column that fills each of the document's.
PARTNER_TERMS = {
    "Y": {"m_pricelist_id": "m_pricelist_id", "c_paymentterm_id": "c_paymentterm_id", "paymentrule": "paymentrule"},
    "N": {"m_pricelist_id": "po_pricelist_id", "c_paymentterm_id": "po_paymentterm_id", "paymentrule": "paymentrulepo"},
}


def run(call: Call, table: Table, row: Row, changed: str, header: Row) -> None:
    if table.key in ("c_order", "c_invoice"):
        _header_changed(call, table, row, changed)
    elif table.key in orders.QUANTITIES:
        _line_changed(call, table, row, changed, header)


def _header_changed(call: Call, table: Table, row: Row, changed: str) -> None:
    if changed == "c_bpartner_id" and (partner := call.store.get("c_bpartner", row[changed])):
        row["c_bpartner_location_id"] = orders.partner_location(call, row[changed])
        row.update(present({key: partner.get(source) for key, source in PARTNER_TERMS[row["issotrx"]].items()}))
        if table.key == "c_order":
            row.update(bill_bpartner_id=row[changed], bill_location_id=row["c_bpartner_location_id"])
    if changed in ("c_bpartner_id", "m_pricelist_id"):
        row["c_currency_id"] = call.store.get("m_pricelist", row["m_pricelist_id"]).get("c_currency_id")
    if changed == "c_doctypetarget_id" and not row[table.id_column] and not row["documentno"]:
        row["documentno"] = f"<{document_sequence(call, table, row).get('currentnext', '')}>"


def _line_changed(call: Call, table: Table, row: Row, changed: str, header: Row) -> None:
    if changed == "m_product_id" and (product := call.store.get("m_product", row[changed])):
        row.update(orders.prices(call, header.get("m_pricelist_id"), row[changed]), c_uom_id=product["c_uom_id"])
    for pair in (("qtyentered", orders.QUANTITIES[table.key]), ("priceentered", "priceactual")):
        if changed in pair:
            row.update(dict.fromkeys(pair, row[changed]))
    row["linenetamt"] = orders.net_amount(table.key, row)
