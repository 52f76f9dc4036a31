"""What processes do. A few do something simple, reports return a small file, and the rest only succeed."""

import base64
from collections.abc import Callable

from . import documents, query
from .call import Call
from .clock import today
from .defaults import new_row
from .saving import save
from .store import Row
from .wire import ApiError, Json, present, slugify

INVOICE_HEADER = ("ad_org_id", "c_order_id", "c_bpartner_id", "c_bpartner_location_id", "m_pricelist_id", "issotrx")
LINE = ("ad_org_id", "m_product_id", "c_uom_id", "c_tax_id", "qtyentered", "pricelist", "priceactual", "priceentered")


def run(call: Call, process: Row, arguments: Row) -> Json:
    if process["isreport"] == "Y":
        return _report(process, str(arguments["report-type"] or "PDF").lower())
    program = PROGRAMS.get(slugify(process["value"]))
    return program(call, arguments) if program else {"summary": "OK"}


def _generate_invoices(call: Call, arguments: Row) -> Json:
    wanted = present({key: arguments.get(key) or None for key in ("ad_org_id", "c_order_id", "c_bpartner_id")})
    wanted |= {"issotrx": "Y", "docstatus": "CO", "isinvoiced": "N"}
    orders = [row for row in query.search(call, call.dictionary["c_order"]) if wanted.items() <= row.items()]
    logs = []
    for order in orders:
        lines = call.store.where("c_orderline", "c_order_id", order["c_order_id"])
        if unbilled := [line for line in lines if line["qtyinvoiced"] < line["qtyordered"]]:
            invoice = _invoice(call, order, unbilled, arguments)
            year, month, day = invoice["dateinvoiced"][:10].split("-")
            logs.append({"date": f"{month}/{day}/{year}", "msg": invoice["documentno"]})
    return present({"summary": f"Created = {len(logs)}", "logs": logs or None})


def _invoice(call: Call, order: Row, lines: list[Row], arguments: Row) -> Row:
    header = {key: order[key] for key in INVOICE_HEADER} | {"dateinvoiced": arguments.get("dateinvoiced") or today()}
    invoice = _insert(call, "c_invoice", header)
    for line in lines:
        links = {"c_invoice_id": invoice["c_invoice_id"], "c_orderline_id": line["c_orderline_id"]}
        _insert(call, "c_invoiceline", {key: line[key] for key in LINE} | links | {"qtyinvoiced": line["qtyordered"]})
        call.store.update("c_orderline", line, {"qtyinvoiced": line["qtyordered"]})
    call.store.update("c_order", order, {"isinvoiced": "Y"})
    documents.run(call, call.dictionary["c_invoice"], invoice, "CO" if arguments.get("docaction") == "CO" else "PR")
    return invoice


def _copy_order_lines(call: Call, arguments: Row) -> Json:
    target, source = (
        _required(call, "c_order", arguments["record-id"]),
        _required(call, "c_order", arguments.get("c_order_id")),
    )
    lines = call.store.where("c_orderline", "c_order_id", source["c_order_id"])
    for line in lines:
        _insert(
            call,
            "c_orderline",
            {key: line[key] for key in (*LINE, "qtyordered")} | {"c_order_id": target["c_order_id"]},
        )
    return {"summary": f"Copied={len(lines)}"}


def _reopen_order(call: Call, arguments: Row) -> Json:
    order = _required(call, "c_order", arguments.get("c_order_id"))
    if order["docstatus"] != "CL":
        raise ApiError(500, detail="The order is not closed")
    call.store.update("c_order", order, {"docstatus": "CO", "docaction": "CL"})
    return {"summary": "OK"}


def _validate_partners(call: Call, arguments: Row) -> Json:
    wanted = present({key: arguments.get(key) for key in ("c_bpartner_id", "c_bp_group_id")})
    if not wanted:
        raise ApiError(500, detail="No Business Partner/Group selected")
    partners = [row for row in query.search(call, call.dictionary["c_bpartner"]) if wanted.items() <= row.items()]
    return {"summary": "OK", "logs": [{"msg": row["name"], "number": row["totalopenbalance"]} for row in partners]}


def _fail(call: Call, arguments: Row) -> Json:
    raise ApiError(500, detail="No Payment Processor is available")


def _required(call: Call, table: str, key: object) -> Row:
    if row := call.store.get(table, key):
        return row
    raise ApiError(500, detail=f"Not found: {call.dictionary[table].name}_ID={key or 0}")


def _insert(call: Call, name: str, given: Row) -> Row:
    table = call.dictionary[name]
    return save(call, table, new_row(call, table, given) | given, {})


def _report(process: Row, extension: str) -> Json:
    text = {
        "pdf": f"%PDF-1.4\n% {process['name']}\n%%EOF\n",
        "html": f"<html><body><h1>{process['name']}</h1><table><tr><td>80000</td><td>50.35</td></tr></table></body></html>",
    }.get(extension, "Document No,Grand Total\n80000,50.35\n")
    data, name = text.encode(), "reportFile" if extension == "pdf" else "exportFile"
    return {
        "summary": "Report",
        name: base64.b64encode(data).decode(),
        f"{name}Name": f"{slugify(process['name'])}.{extension}",
        f"{name}Length": len(data),
    }


PROGRAMS: dict[str, Callable[[Call, Row], Json]] = {
    "c_invoice_generate": _generate_invoices,
    "c_order-copyfrom": _copy_order_lines,
    "c_order-open": _reopen_order,
    "c_bpartner-validate": _validate_partners,
    "c_payment-online": _fail,
}
