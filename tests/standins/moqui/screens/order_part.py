"""One part of an order. It sits in a `section-iterate`, so its form names end in the part's index."""

from dataclasses import replace

from ..context import Context
from ..qvt.fields import Field, Kind, choice, hidden, submit
from ..qvt.forms import single
from ..qvt.lists import ListForm, table
from ..qvt.markup import div
from ..qvt.widgets import anchor, box, columns, dialog, dynamic_dialog, label
from ..scripts import facility_label, product_label
from ..services.orders import item_total
from ..services.parties import party_label
from ..values import money
from ..vocabulary import ASSET_CLASSES, INSTRUMENTS, ITEM_TYPES, PRIORITIES, SHIP_METHODS, YES_NO, describe
from ..wire import Row
from .find_order import FACILITY
from .page import party_search

KEY = hidden("orderId", "orderPartSeqId")
NO_INVENTORY_CHECK = Field("requireInventory", "hidden", default="false")


def part(context: Context, info: Row) -> str:
    record, editable = info["orderPart"], info["partEditable"]
    facts = [
        ("Status", label(describe(record["statusId"]))),
        *(
            (title, anchor(context.url(target, {"partyId": record[name]}), party_label(context.db, record[name])))
            for name, title, target in (
                ("vendorPartyId", "Vendor", "editSupplier"),
                ("customerPartyId", "Customer", "editCustomer"),
            )
            if name in record
        ),
        ("Facility", label(facility_label(context.db, record.get("facilityId")))),
        ("Part Total", label(money(record["partTotal"]))),
    ]
    summary = "".join(columns(label(title, "strong"), value) for title, value in facts)
    overview = columns(summary, payments(context, info), shipping(context, record) if editable else "")
    additions = add_dialogs(context, record) if editable else ""
    return box(
        f"Order Part {record['orderPartSeqId']}",
        overview,
        additions,
        items(context, info),
        toolbar=edit_dialog(context, record) if editable else "",
    )


def edit_dialog(context: Context, record: Row) -> str:
    dates = (
        ("shipAfterDate", "Ship After"),
        ("shipBeforeDate", "Ship Before"),
        ("estimatedShipDate", "Estimated Ship"),
        ("estimatedDeliveryDate", "Estimated Delivery"),
    )
    fields = [
        *KEY,
        party_search(context, "customerPartyId", "Customer", "Customer"),
        replace(FACILITY, text=lambda row: facility_label(context.db, row.get("facilityId"))),
        Field("priority", "radio", options=PRIORITIES),
        *(Field(name, "date-time", title) for name, title in dates),
        Field("otherPartyOrderId", title="Their Order ID"),
        Field("shippingInstructions", "text-area"),
        Field("giftMessage", "text-area"),
        *(
            Field(name, "radio", options=YES_NO)
            for name in ("isGift", "disablePromotions", "disableShippingCalc", "disableTaxCalc")
        ),
        submit("Update"),
    ]
    return dialog(
        context,
        "EditPartDialog",
        f"Edit Part {record['orderPartSeqId']}",
        single(context, "EditPartForm", "updateOrderPart", fields, record),
    )


def payments(context: Context, info: Row) -> str:
    rows = (entry["partPayment"] for entry in info["partPaymentInfoList"])
    lines = "".join(
        div(
            "",
            label(f"Payment {row['paymentId']}: {money(row.get('amount'))} ({row['statusId'].removeprefix('Pmnt')})"),
        )
        for row in rows
    )
    fields = [
        *KEY,
        choice("paymentMethodId", "Payment Method", {}),
        choice("paymentInstrumentEnumId", "OR Instrument", INSTRUMENTS),
        Field("dueDate", "date-time"),
        Field("amount", default=f"{info['partTotalUnpaid']:.2f}"),
        submit("Add"),
    ]
    form = single(
        context,
        "AddPaymentForm",
        "addOrderPartPayment",
        fields,
        {"orderPartSeqId": info["orderPart"]["orderPartSeqId"]},
    )
    return lines + (dialog(context, "AddPaymentInfo", "Add Payment", form) if info["partEditable"] else "")


def shipping(context: Context, record: Row) -> str:
    addresses = context.db.find(
        "ContactMech", partyId=record.get("customerPartyId"), contactMechPurposeId="PostalPrimary"
    )
    fields = [
        *KEY,
        *hidden("paymentMethodId"),
        choice(
            "shippingPostalContactMechId",
            "Shipping Address",
            {row["contactMechId"]: f"{row['address1']}, {row.get('city', '')}" for row in addresses},
        ),
        choice(
            "carrierAndShipmentMethod", "Shipment Method", {f"_NA_:{key}": text for key, text in SHIP_METHODS.items()}
        ),
        submit("Set Shipping Address and Method"),
    ]
    method = record.get("shipmentMethodEnumId")
    current = {
        "shippingPostalContactMechId": record.get("postalContactMechId"),
        "carrierAndShipmentMethod": method and f"_NA_:{method}",
    }
    return single(context, "SetOrderInfoForm", "setOrderBillingShippingInfo", fields, record | current)


def add_dialogs(context: Context, record: Row) -> str:
    key = {"orderPartSeqId": record["orderPartSeqId"]}
    quantity, date = Field("quantity", default="1"), Field("requiredByDate", "date-time")
    product = [
        *KEY,
        Field("updateExisting", "hidden", default="false"),
        NO_INVENTORY_CHECK,
        Field("assetClassEnumId", "drop-down", "Asset Class", "AsClsInventoryFin", ASSET_CLASSES, allow_empty=True),
        Field("productId", "drop-down", "Product", target="getProductList", depends=("assetClassEnumId",)),
        quantity,
        Field("unitAmount", title="Price", tooltip="When empty, the calculated price applies"),
        Field("calcAmount", "display", "Calc Price", target="getProductPrice", depends=("productId", "quantity")),
        date,
        choice("itemTypeEnumId", "Item Type", ITEM_TYPES, "ItemProduct"),
        submit("Add"),
    ]
    other = [
        *KEY,
        NO_INVENTORY_CHECK,
        Field("itemTypeEnumId", "drop-down", "Item Type", options=ITEM_TYPES),
        Field("itemDescription", title="Description"),
        quantity,
        Field("unitAmount", title="Price"),
        date,
        submit("Add"),
    ]
    return "".join(
        dialog(
            context,
            f"Add{kind}ItemContainer",
            f"Add {kind} Item",
            single(context, f"Add{kind}ItemForm", target, fields, key),
        )
        for kind, target, fields in (("Product", "addProductItem", product), ("Other", "createItem", other))
    )


def items(context: Context, info: Row) -> str:
    editable = info["partEditable"]
    kind: Kind = "text-line" if editable else "display"

    def edit(row: Row) -> str:
        return dynamic_dialog(
            context,
            f"EditItemDialog_{int(row['orderItemSeqId']) - 1}",
            "Edit",
            "EditItem",
            {"orderItemSeqId": row["orderItemSeqId"]},
        )

    controls = [
        submit("Update"),
        Field("editItem", "markup", "", text=edit),
        Field("removeButton", "link", "", " ", target="deleteItem", confirmation="Delete this item?"),
    ]
    context.vars["partOrderItemList"] = info["partOrderItemList"]
    return table(
        context,
        ListForm(
            "OrderItems",
            "partOrderItemList",
            [
                [Field("orderItemSeqId", "display", "Item"), Field("orderPartSeqId", "display", "Part")],
                [
                    Field("itemTypeEnumId", "display-entity", "Type", options=ITEM_TYPES),
                    Field(
                        "productLink",
                        "link",
                        target="editProduct",
                        text=lambda row: product_label(context.db, row.get("productId")),
                    ),
                ],
                [
                    Field("itemDescription", kind, "Description"),
                    Field("comments", kind),
                    Field("requiredByDate", "date-time" if editable else "display"),
                ],
                [
                    Field("unitListPrice", "display", "List Price", text=lambda row: money(row["unitListPrice"])),
                    Field("unitAmount", kind, "Price"),
                ],
                [Field("quantity", kind)],
                [
                    Field(
                        "itemTotal",
                        "display",
                        text=lambda row: money(item_total({k: v for k, v in row.items() if v is not None})),
                    )
                ],
                controls if editable else [],
            ],
            transition="updateItem",
        ),
    )


def edit_item(context: Context) -> str:
    item = context.db.get("OrderItem", context.vars["orderId"], context.vars["orderItemSeqId"])
    fields = [
        *hidden("orderId"),
        Field("orderItemSeqId", "display", "Item"),
        Field("itemDescription", title="Description"),
        Field("quantity"),
        Field("unitAmount", title="Price"),
        submit("Update"),
    ]
    return single(context, "EditItemForm", "updateItem", fields, item)
