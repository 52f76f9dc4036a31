"""Services that change orders."""

from collections.abc import Callable
from decimal import Decimal

from ..context import Context
from ..store import Database
from ..values import now
from ..vocabulary import ORDER_FLOW, describe
from ..wire import Failure, Row

EDITABLE = ("OrderOpen", "OrderRequested", "OrderProposed", "OrderPlaced", "OrderHold", "OrderProcessing")


def create_order(context: Context, given: Row) -> Row:
    store = context.db.get("ProductStore", given.get("productStoreId"))
    defaults = {
        "entryDate": now(),
        "currencyUomId": "USD",
        "orderRevision": 1,
        "grandTotal": 0,
        "partTotal": 0,
        "priority": 5,
        "statusId": "OrderOpen",
        "vendorPartyId": store.get("organizationPartyId"),
        "facilityId": store.get("inventoryFacilityId"),
    }
    values = defaults | {name: value for name, value in given.items() if value is not None}
    header = context.db.create("OrderHeader", values)
    return context.db.create("OrderPart", values | {"orderId": header["orderId"]})


def clone_order(context: Context, given: Row) -> Row:
    db, base = context.db, given["baseOrderId"]
    values = db.require("OrderHeader", {"orderId": base}) | db.get("OrderPart", base, "01")
    part = create_order(
        context,
        {
            k: v
            for k, v in values.items()
            if k not in ("orderId", "statusId", "entryDate", "placedDate", "approvedDate")
        },
    )
    for item in db.find("OrderItem", orderId=base):
        db.create("OrderItem", item | {"orderId": part["orderId"]})
    return part


def price_of(db: Database, product_id: object, store_id: object) -> Decimal | None:
    """The lowest current sales price that applies in the store."""
    rows = db.find("ProductPrice", productId=product_id, priceTypeEnumId="PptCurrent", customerPartyId=None)
    return min(
        (row["price"] for row in rows if "price" in row and row.get("productStoreId") in (None, store_id)), default=None
    )


def add_product(context: Context, given: Row) -> Row:
    db = context.db
    order_id = given.get("orderId") or create_order(context, given)["orderId"]
    header, product = db.require("OrderHeader", {"orderId": order_id}), db.require("Product", given)
    key = {"orderId": order_id, "orderPartSeqId": given.get("orderPartSeqId") or "01"}
    quantity = Decimal(1) if given.get("quantity") is None else given["quantity"]
    existing = db.find("OrderItem", **key, productId=product["productId"])
    if existing and given.get("updateExisting") is not False:
        quantity += existing[0]["quantity"] if given.get("addToQuantity") is not False else 0
        return update_item(context, existing[0] | {"quantity": quantity})
    price = given.get("unitAmount")
    if price is None:
        price = price_of(db, product["productId"], header.get("productStoreId"))
    listed = db.find("ProductPrice", productId=product["productId"], priceTypeEnumId="PptList")
    return create_item(
        context,
        given
        | key
        | {
            "quantity": quantity,
            "unitAmount": price,
            "itemTypeEnumId": given.get("itemTypeEnumId", "ItemProduct"),
            "unitListPrice": listed[0].get("price") if listed else None,
            "itemDescription": given.get("description") or product.get("productName"),
        },
    )


def create_item(context: Context, given: Row) -> Row:
    context.db.require("OrderPart", given)
    return retotal(context.db, context.db.create("OrderItem", given | {"quantity": given.get("quantity") or 1}))


def update_item(context: Context, given: Row) -> Row:
    return retotal(context.db, context.db.update("OrderItem", given))


def delete_item(context: Context, given: Row) -> Row:
    context.db.delete("OrderItem", given)
    return retotal(context.db, given)


def item_total(item: Row) -> Decimal:
    return Decimal(item.get("quantity", 1) * item.get("unitAmount", 0))


def retotal(db: Database, changed: Row) -> Row:
    """Runs after the write, so a refusal here shows that the write is rolled back."""
    header = db.require("OrderHeader", changed)
    if header["statusId"] not in EDITABLE:
        raise Failure(f"Order {header['orderId']} cannot be changed in status {describe(header['statusId'])}")
    parts = db.find("OrderPart", orderId=header["orderId"])
    for part in parts:
        items = db.find("OrderItem", orderId=part["orderId"], orderPartSeqId=part["orderPartSeqId"])
        part["partTotal"] = sum(map(item_total, items), Decimal(0))
    header.update(grandTotal=sum(part["partTotal"] for part in parts), orderRevision=header["orderRevision"] + 1)
    return changed


def update_status(context: Context, given: Row) -> Row:
    header = context.db.require("OrderHeader", given)
    old, new = header["statusId"], given["statusId"]
    if new != old:
        if new not in ORDER_FLOW.get(old, ()):
            raise Failure(f"Status change not allowed from {describe(old)} to {describe(new)}")
        for row in (header, *context.db.find("OrderPart", orderId=header["orderId"])):
            row.update(statusId=new, lastUpdatedStamp=now())
        if date := {"OrderPlaced": "placedDate", "OrderApproved": "approvedDate"}.get(new):
            header[date] = now()
    return {"oldStatusId": old, "statusChanged": new != old}


def place_order(context: Context, given: Row) -> Row:
    """A fully paid order approves itself; any other stays placed, with a warning."""
    result = update_status(context, given | {"statusId": "OrderPlaced"})
    if result["oldStatusId"] in ("OrderOpen", "OrderProposed"):
        payments = context.db.find("Payment", orderId=given["orderId"])
        for payment in payments:
            payment["statusId"] = "PmntAuthorized"
        if (
            payments
            and sum(p.get("amount", 0) for p in payments) >= context.db.require("OrderHeader", given)["grandTotal"]
        ):
            update_status(context, given | {"statusId": "OrderApproved"})
        else:
            context.say(f"Order {given['orderId']} was not approved automatically: payments do not cover it", "warning")
    return result


def set_shipping(context: Context, given: Row) -> Row:
    carrier, _, method = (given.get("carrierAndShipmentMethod") or "").partition(":")
    return context.db.update(
        "OrderPart",
        {
            "orderId": given["orderId"],
            "orderPartSeqId": given.get("orderPartSeqId") or "01",
            "carrierPartyId": carrier,
            "shipmentMethodEnumId": method,
            "postalContactMechId": given.get("shippingPostalContactMechId"),
        },
    )


SERVICES: dict[str, Callable[[Context, Row], Row]] = {
    "create#Order": create_order,
    "clone#Order": clone_order,
    "update#OrderHeader": lambda context, given: context.db.update("OrderHeader", given),
    "update#OrderRecur": lambda context, given: context.db.update("OrderHeader", given),
    "update#OrderPart": lambda context, given: context.db.update("OrderPart", given),
    "add#OrderProductQuantity": add_product,
    "create#OrderItem": create_item,
    "update#OrderItem": update_item,
    "delete#OrderItem": delete_item,
    "add#OrderPartPayment": lambda context, given: context.db.create("Payment", given),
    "set#OrderBillingShippingInfo": set_shipping,
    "update#OrderStatus": update_status,
    "place#Order": place_order,
    "approve#Order": lambda context, given: update_status(context, given | {"statusId": "OrderApproved"}),
    "cancel#Order": lambda context, given: update_status(context, given | {"statusId": "OrderCancelled"}),
}
