"""`get#OrderDisplayInfo`: everything that the order screen shows, with the real one's repetition."""

from collections.abc import Callable

from ..context import Context
from ..store import Database, exported
from ..vocabulary import describe
from ..wire import Failure, Row
from .orders import EDITABLE
from .parties import detail


def display_info(context: Context, given: Row) -> Row:
    db, order_id = context.db, given["orderId"]
    header = db.get("OrderHeader", order_id)
    if not header:
        raise Failure(f"Order not found with ID {order_id}")
    items, parts, payments, notes = (
        exported(entity, db.find(entity, orderId=order_id))
        for entity in ("OrderItem", "OrderPart", "Payment", "OrderNote")
    )
    infos = [part_info(db, part, items, payments) for part in parts]
    warnings = [] if items else ["The order has no items"]
    for part, info in zip(parts, infos, strict=True):
        lacks = {
            "a vendor": "vendorPartyId" not in part,
            "a customer": "customerPartyId" not in part,
            "payments for its total": info["partTotalUnpaid"] > 0,
            "a shipping address": "postalContactMechId" not in part,
            "a shipping method": "shipmentMethodEnumId" not in part,
        }
        warnings += [f"Part {part['orderPartSeqId']} lacks {what}" for what, lacking in lacks.items() if lacking]
    return {
        "orderId": order_id,
        "orderHeader": exported("OrderHeader", [header])[0],
        "productStore": db.get("ProductStore", header.get("productStoreId")) or None,
        "statusItem": status_item(header["statusId"]),
        "editableStatusIds": list(EDITABLE),
        "orderEditable": header["statusId"] in EDITABLE,
        "placeWarnings": warnings,
        "orderItemList": items,
        "orderItemNoParentCount": len(items),
        "productItemTypes": ["ItemProduct", "ItemInventory", "ItemAsset"],
        "paymentList": payments,
        "quantityNotShippedByItem": {item["orderItemSeqId"]: item.get("quantity") for item in items},
        "orderNoteList": notes,
        "orderPartList": parts,
        "firstPart": parts[0],
        "firstPartInfo": infos[0],
        "orderPartInfoList": infos,
        "shipmentIdSet": [],
        "invoiceIdSet": [],
    }


def status_item(status_id: str) -> Row:
    return {
        "statusId": status_id,
        "statusTypeId": "OrderHeader",
        "description": describe(status_id),
        "_entity": "statuses",
    }


def part_info(db: Database, part: Row, items: list[Row], payments: list[Row]) -> Row:
    items, payments = (
        [row for row in rows if row["orderPartSeqId"] == part["orderPartSeqId"]] for rows in (items, payments)
    )
    return {
        "orderPart": part,
        "partStatusItem": status_item(part["statusId"]),
        "partEditable": part["statusId"] in EDITABLE,
        "customerDetail": detail(db, part.get("customerPartyId")) or None,
        "vendorDetail": detail(db, part.get("vendorPartyId")) or None,
        "facility": db.get("Facility", part.get("facilityId")) or None,
        "partOrderItemList": items,
        "partNoParentOrderItemList": items,
        "partPaymentInfoList": [{"partPayment": payment} for payment in payments],
        "partTotalUnpaid": part["partTotal"] - sum(payment.get("amount", 0) for payment in payments),
    }


SERVICES: dict[str, Callable[[Context, Row], Row]] = {"get#OrderDisplayInfo": display_info}
