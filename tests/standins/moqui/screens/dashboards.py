"""Screens that only lead to others."""

from ..context import Context
from ..qvt.markup import div
from ..qvt.widgets import anchor, box, button, columns, label
from .page import Page


def applications(context: Context) -> str:
    return button(context, "../PopcAdmin", "POPC ERP") + button(context, "../system", "System")


def admin(context: Context) -> str:
    counts = []
    for status, title in (("OrderPlaced", "Placed"), ("OrderApproved", "Approved"), ("OrderHold", "Held")):
        url = context.url("../Order", extra={"orderType": "Sales", "statusId": status, "statusId_op": "in"})
        count = len(context.db.find("OrderHeader", statusId=status))
        counts.append(div("row", div("col q-my-auto", anchor(url, title)), label(str(count), "strong")))
    areas = (
        button(context, f"../{name}", title)
        for name, title in (("Customer", "Customers"), ("Order", "Orders"), ("Catalog", "Catalog"))
    )
    return columns(box("Sales Orders", *counts), box("Applications", *areas))


PAGES = {
    "apps/AppList": Page(applications),
    "PopCommerceAdmin/dashboard": Page(admin),
    "Catalog/dashboard": Page(
        lambda context: button(context, "../Product", "Products") + button(context, "../Search", "Search Products")
    ),
    "System/dashboard": Page(lambda context: box("Server Admin", button(context, "../ServiceJob", "Service Jobs"))),
}
