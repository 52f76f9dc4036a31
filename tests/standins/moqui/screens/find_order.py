"""Finding and starting orders."""

from ..context import Context
from ..definitions import ENTITIES
from ..finds import search
from ..qvt.fields import Field, choice, submit
from ..qvt.forms import single
from ..qvt.lists import ListForm, table
from ..qvt.widgets import columns, dialog
from ..scripts import facility_label
from ..services.parties import party_label
from ..values import money, plain
from ..vocabulary import CHANNELS, ORDER_STATUSES, PRIORITIES, SHIP_METHODS
from .page import Page, organization, party_search, stores

# With no filter given, open, finished and old orders are left out.
DEFAULTS = {
    "partStatusId": "OrderProposed,OrderRequested,OrderPlaced,OrderApproved,OrderHold",
    "partStatusId_op": "in",
    "entryDate_poffset": "-3",
    "entryDate_period": "30d",
}
FIELDS = [*ENTITIES["OrderHeader"].fields | ENTITIES["OrderPart"].fields, "partStatusId"]
FACILITY = Field(
    "facilityId",
    "drop-down",
    "Facility",
    target="getFacilityList",
    parameters={"facilityTypeEnumId": "FcTpWarehouse"},
    allow_empty=True,
)


def set_defaults(context: Context) -> None:
    context.vars |= {
        "orderType": context.vars.get("orderType") or "Any",
        "vendorRole": "Supplier,Vendor,VendorBillFrom",
        "customerRole": "Customer,CustomerBillTo",
    }


def order_list(context: Context) -> ListForm:
    db = context.db
    rows = [
        part | db.get("OrderHeader", part["orderId"]) | {"partStatusId": part["statusId"]}
        for part in db.tables["OrderPart"]
    ]
    if side := {"sales": "vendorPartyId", "purchase": "customerPartyId"}.get(
        plain(context.vars.get("orderType")).lower()
    ):
        rows = [row for row in rows if db.get("PartyRole", row.get(side), "OrgInternal")]
    search(context.vars, "orderList", rows, FIELDS, "-entryDate,orderId,orderPartSeqId", DEFAULTS)

    def party(name: str, title: str, target: str) -> Field:
        return Field(
            name,
            "link",
            title,
            target=target,
            parameters={"partyId": name},
            text=lambda row: party_label(db, row.get(name)),
            sortable=True,
        )

    dates = ("entryDate", "placedDate", "shipBeforeDate")
    return ListForm(
        "OrderList",
        "orderList",
        [
            [
                Field(
                    "orderId",
                    "link",
                    "Order",
                    target="orderDetail",
                    text=lambda row: f"{row['orderId']}:{row['orderPartSeqId']}",
                    sortable=True,
                ),
                Field("otherPartyOrderId", "display", "Their Order"),
                Field("salesChannelEnumId", "display-entity", "Source", options=CHANNELS),
            ],
            [
                Field("partStatusId", "display-entity", "Status", options=ORDER_STATUSES, sortable=True),
                Field("priority", "display"),
                Field("partTotal", "display", "Total", text=lambda row: money(row["partTotal"]), sortable=True),
            ],
            [Field(name, "display", sortable=True) for name in dates],
            [
                Field(
                    "facilityId",
                    "link",
                    "Facility",
                    target="editFacility",
                    text=lambda row: facility_label(db, row["facilityId"]),
                ),
                Field("productStoreId", "display-entity", "Store", options=stores(context)),
                Field("shippingInstructions", "display"),
            ],
            [
                party("vendorPartyId", "Vendor", "editSupplier"),
                party("customerPartyId", "Customer", "editCustomer"),
                Field("otherParties", "markup"),
            ],
            [
                Field("shipmentMethodEnumId", "display-entity", "Ship Method", options=SHIP_METHODS),
                Field("carrierPartyId", "display-entity", "Carrier"),
                Field("shipments", "markup"),
            ],
        ],
        find=[
            Field("orderType", "radio", default="Any", options={kind: kind for kind in ("Any", "Sales", "Purchase")}),
            Field("onlyPartlyShipped", "check", "Shipped", options={"true": "Only Partly Shipped"}),
            Field("orderId", "text-find", "Order", hide_options=True),
            Field("otherPartyOrderId", "text-find", "Their Order", hide_options=True),
            Field("salesChannelEnumId", "drop-down", "Source", options=CHANNELS, multiple=True),
            Field("orderName", "text-find"),
            Field("priority", "range-find"),
            *(Field(name, "date-period") for name in dates),
            Field("partStatusId", "drop-down", "Status", options=ORDER_STATUSES, multiple=True),
            FACILITY,
            choice("productStoreId", "Store", stores(context)),
            party_search(context, "vendorPartyId", "Vendor", "Supplier,Vendor,OrgInternal"),
            party_search(context, "customerPartyId", "Customer", "Customer,OrgInternal"),
            Field("partTotal", "range-find", "Total"),
            submit("Find"),
        ],
        tools=True,
    )


def find_order(context: Context) -> str:
    """Two forms post to the one transition."""
    ending = [
        Field("shipBeforeDate", "date-time"),
        Field("estimatedDeliveryDate", "date-time", "Delivery Date"),
        submit("Create"),
    ]
    sales = [
        choice("productStoreId", "Store", stores(context)),
        Field(
            "vendorPartyId",
            "drop-down",
            "Vendor Org",
            target="getStoreOrgOrAllOrgInternal",
            depends=("productStoreId",),
        ),
        Field(
            "facilityId",
            "drop-down",
            "Facility",
            target="getWhFacilitiesByOwner",
            value_field="facilityId",
            depends=("vendorPartyId", "productStoreId"),
        ),
        party_search(context, "customerPartyId", "Customer", "Customer"),
        Field("otherPartyOrderId", title="Their Order ID"),
        Field("priority", "radio", default="5", options=PRIORITIES),
        *ending,
    ]
    purchase = [
        party_search(context, "vendorPartyId", "Supplier", context.vars["vendorRole"]),
        organization(context, "customerPartyId", "Customer Org"),
        FACILITY,
        *ending,
    ]
    dialogs = columns(
        *(
            dialog(
                context,
                f"Create{kind}OrderDialog",
                f"Create {kind} Order",
                single(context, f"Create{kind}Order", "createOrder", fields),
            )
            for kind, fields in (("Sales", sales), ("Purchase", purchase))
        )
    )
    return dialogs + table(context, order_list(context))


PAGES = {"Order/FindOrder": Page(find_order, set_defaults, order_list)}
