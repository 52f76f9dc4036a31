"""Enumerations, statuses and the order flow."""

YES_NO = {"Y": "Y", "N": "N"}
PRIORITIES = {str(n): str(n) for n in range(1, 10)}
CURRENCIES = {"EUR": "Euro [EUR]", "USD": "United States Dollar [USD]"}
PRODUCT_TYPES = {"PtAsset": "Asset (Good)", "PtDigital": "Digital", "PtService": "Service", "PtVirtual": "Virtual"}
PRODUCT_CLASSES = {"PclsApparel": "Apparel", "PclsHome": "Home"}
ASSET_TYPES = {"AstTpInventory": "Inventory", "AstTpSupplies": "Supplies"}
ASSET_CLASSES = {"AsClsInventoryFin": "Inventory - Finished Good", "AsClsInventoryRaw": "Inventory - Raw Material"}
ID_TYPES = {"PidtSku": "SKU", "PidtUpca": "UPC-A"}
PRICE_TYPES = {"PptCurrent": "Current Price", "PptList": "List Price", "PptWholesale": "Wholesale Price"}
PRICE_PURPOSES = {"PppPurchase": "Purchase/Initial", "PppRecurring": "Recurring Charge"}
CHANNELS = {"ScPhone": "Phone", "ScWeb": "Web"}
ITEM_TYPES = {"ItemProduct": "Product", "ItemShipping": "Shipping and Handling", "ItemDiscount": "Discount"}
SHIP_METHODS = {"ShMthGround": "Ground Parcel", "ShMthNextDay": "Next Day"}
INSTRUMENTS = {"PiCash": "Cash", "PiCompanyCheck": "Company Check", "PiCreditCard": "Credit Card"}
ROLES = {"Customer": "Customer", "OrgInternal": "Internal", "Supplier": "Supplier", "Vendor": "Vendor"}
ORDER_STATUSES = {
    "OrderOpen": "Open (Tentative)",
    "OrderRequested": "Quote Requested by Customer",
    "OrderProposed": "Quote Proposed by Vendor",
    "OrderPlaced": "Placed by Customer",
    "OrderHold": "Held",
    "OrderProcessing": "Processing",
    "OrderApproved": "Approved",
    "OrderSent": "Sent",
    "OrderCompleted": "Completed",
    "OrderRejected": "Rejected by Vendor",
    "OrderCancelled": "Cancelled by Customer",
}
ORDER_FLOW = {
    f"Order{old}": [f"Order{name}" for name in new.split()]
    for old, new in {
        "Open": "Placed Hold Rejected Cancelled Requested Proposed",
        "Requested": "Proposed Rejected",
        "Proposed": "Placed Cancelled",
        "Placed": "Processing Approved Hold Rejected Cancelled",
        "Processing": "Hold Approved",
        "Approved": "Sent Placed Processing Completed Cancelled Hold",
        "Hold": "Processing Placed Approved Cancelled",
        "Sent": "Approved",
        "Completed": "Approved",
    }.items()
}


def describe(status_id: str) -> str:
    return ORDER_STATUSES.get(status_id, status_id)
