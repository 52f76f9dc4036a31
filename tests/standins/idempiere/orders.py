"""A small part of the model rules of orders and invoices: inherited values, prices, tax and totals."""

from decimal import ROUND_HALF_UP, Decimal

from .call import Call
from .query import active
from .store import Row
from .wire import ApiError

QUANTITIES = {"c_orderline": "qtyordered", "c_invoiceline": "qtyinvoiced"}
INHERITED = (
    "c_bpartner_id",
    "c_bpartner_location_id",
    "dateordered",
    "datepromised",
    "m_warehouse_id",
    "c_currency_id",
)


def before_save(call: Call, table: str, row: Row, existing: Row) -> None:
    if table in ("c_order", "c_invoice"):
        _fill_header(call, table, row)
    elif table in QUANTITIES:
        _fill_line(call, table, row, existing)


def after_change(call: Call, table: str, row: Row) -> None:
    if table not in QUANTITIES:
        return
    parent, store = table.removesuffix("line"), call.store
    link = f"{parent}_id"
    header = store.get(parent, row[link])
    bases: dict[int, Decimal] = {}
    for line in store.where(table, link, row[link]):
        bases[line["c_tax_id"]] = bases.get(line["c_tax_id"], Decimal(0)) + line["linenetamt"]
    for old in store.where(f"{parent}tax", link, row[link]):
        store.delete(f"{parent}tax", old)
    shared = {key: header[key] for key in (link, "ad_client_id", "ad_org_id", "isactive", "processed")}
    total = grand = sum(bases.values(), Decimal(0))
    for tax, base in bases.items():
        amount = _cents(base * store.get("c_tax", tax)["rate"] / 100)
        store.insert(f"{parent}tax", shared | {"c_tax_id": tax, "taxbaseamt": base, "taxamt": amount})
        grand += amount
    store.update(parent, header, {"totallines": total, "grandtotal": grand})


def partner_location(call: Call, partner: object) -> object:
    locations = active(call.store.where("c_bpartner_location", "c_bpartner_id", partner))
    return locations[0]["c_bpartner_location_id"] if locations else None


def prices(call: Call, price_list: object, product: object) -> Row:
    """Returns a line's prices from the newest version that lists the product, or nothing."""
    versions = active(call.store.where("m_pricelist_version", "m_pricelist_id", price_list))
    for version in sorted(versions, key=lambda row: row["validfrom"], reverse=True):
        for price in call.store.where("m_productprice", "m_product_id", product):
            if price["m_pricelist_version_id"] == version["m_pricelist_version_id"]:
                standard = dict.fromkeys(("priceactual", "priceentered"), price["pricestd"])
                return standard | {"pricelist": price["pricelist"], "pricelimit": price["pricelimit"]}
    return {}


def net_amount(table: str, line: Row) -> Decimal:
    return _cents(Decimal(line.get(QUANTITIES[table]) or 0) * (line.get("priceactual") or 0))


def _fill_header(call: Call, table: str, row: Row) -> None:
    sales = row["issotrx"] == "Y"
    if row.get("c_bpartner_id") and not row.get("c_bpartner_location_id"):
        row["c_bpartner_location_id"] = partner_location(call, row["c_bpartner_id"])
        if not row["c_bpartner_location_id"]:
            raise ApiError(500, "Save error", "The business partner has no address")
    usual_type = {"c_order": (126, 132), "c_invoice": (123, 116)}[table][sales]
    row["c_doctypetarget_id"] = row.get("c_doctypetarget_id") or usual_type
    currency = call.store.get("m_pricelist", row.get("m_pricelist_id")).get("c_currency_id")
    row["c_currency_id"] = row.get("c_currency_id") or currency
    if table == "c_order" and not row.get("bill_bpartner_id"):
        row.update(bill_bpartner_id=row["c_bpartner_id"], bill_location_id=row["c_bpartner_location_id"])


def _fill_line(call: Call, table: str, row: Row, existing: Row) -> None:
    """No callout runs here, so QtyEntered and PriceEntered do not reach the columns that are totalled."""
    parent = table.removesuffix("line")
    header = call.store.get(parent, row.get(f"{parent}_id"))
    if not header:
        return
    if not existing and header["processed"] == "Y":
        raise ApiError(500, "Save error", "Cannot add a line: the parent document is complete")
    row.update({key: header.get(key) for key in INHERITED if key in row and not row[key]})
    if product := call.store.get("m_product", row.get("m_product_id")):
        listed = prices(call, header["m_pricelist_id"], product["m_product_id"])
        if not listed and not existing:
            raise ApiError(500, "Save error", f"Product is not on Price List: {product['name']}")
        if not row.get("priceactual") and not row.get("pricelist"):
            row.update(listed)
        row["c_uom_id"] = row.get("c_uom_id") or product["c_uom_id"]
    row["linenetamt"] = net_amount(table, row)


def _cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)
