"""One order: its status buttons, header and notes, then each part."""

from .. import services
from ..context import Context
from ..qvt.fields import Field, choice, hidden, submit
from ..qvt.forms import single
from ..qvt.markup import div
from ..qvt.widgets import box, button, columns, dialog, label
from ..values import money, shown
from ..vocabulary import CHANNELS, ORDER_FLOW, ORDER_STATUSES, YES_NO
from .order_part import edit_item, part
from .page import Page


def load_order(context: Context) -> None:
    context.vars |= services.call(context, "mantle.order.OrderInfoServices.get#OrderDisplayInfo", context.vars)


def status_buttons(context: Context) -> str:
    """One transition can sit behind different captions: `placeOrder` also takes an approval back."""
    status, warnings = context.vars["orderHeader"]["statusId"], context.vars["placeWarnings"]
    buttons = []
    if status in ("OrderOpen", "OrderProposed") and warnings:
        notes = (label(warning, "p", "text-warning") for warning in warnings)
        buttons.append(
            dialog(
                context,
                "PlaceOrderDialog",
                "Place Warnings",
                *notes,
                button(context, "placeOrder", "Place Order Anyway"),
            )
        )
    elif status in ("OrderOpen", "OrderProposed"):
        buttons.append(button(context, "placeOrder", "Place"))
    offers = [
        ("approveOrder", "Approve", "", "Placed Processing Hold"),
        ("placeOrder", "Un-approve", "", "Approved"),
        ("holdOrder", "Hold", "Put this order on hold?", "Placed Processing Approved"),
        ("proposeOrder", "Propose Quote", "Offer this quote?", "Open Requested"),
        ("rejectOrder", "Reject", "Turn this request down?", "Requested"),
        ("approveOrder", "Uncomplete Order", "Reopen this order?", "Completed"),
    ]
    buttons += [
        button(context, target, text, question)
        for target, text, question, when in offers
        if status.removeprefix("Order") in when.split()
    ]
    if "OrderCancelled" in ORDER_FLOW.get(status, ()):
        buttons.append(
            dialog(
                context,
                "CloseOrderDialog",
                "Close Order",
                label("Whatever has not shipped will be cancelled.", "p"),
                button(context, "cancelOrder", "Close Order", "Close this order? It can't be reopened."),
            )
        )
    return "".join(buttons)


def header(context: Context) -> str:
    order, editable = context.vars["orderHeader"], context.vars["orderEditable"]
    texts = [
        Field(name, "text-line" if editable else "display", title)
        for name, title in (("orderName", "Name"), ("displayId", None), ("externalId", None))
    ]
    fields = [
        *hidden("orderId"),
        Field("statusId", "display", "Status", options=ORDER_STATUSES),
        Field("entryDate", "display", "Entry"),
        Field("placedDate", "display", "Placed"),
        Field("orderRevision", "display", "Revision"),
        Field(
            "salesChannelEnumId",
            "drop-down" if editable else "display-entity",
            "Source",
            options=CHANNELS,
            allow_empty=True,
        ),
        *texts,
        Field("grandTotal", "display", text=lambda row: money(row["grandTotal"])),
        *([submit("Update Header")] if editable else []),
    ]
    recur = single(
        context,
        "RecurOptions",
        "updateOrderRecur",
        [
            *hidden("orderId"),
            choice("recurCronExpression", "Recur Schedule", {"0 0 0 ? * MON": "Weekly", "0 0 0 1 * ?": "Monthly"}),
            Field("recurAutoInvoice", "radio", "Auto Invoice", "N", YES_NO),
            Field("lastOrderedDate", "date-time"),
            submit("Update"),
        ],
        order,
    )
    toolbar = (
        status_buttons(context)
        + button(context, "cloneOrder", "Clone", "Copy this order?", {"baseOrderId": order["orderId"]})
        + dialog(context, "RecurDialog", "Recurring", recur)
    )
    limit = single(
        context,
        "ItemLimitForm",
        "setItemLimit",
        [
            *hidden("orderId"),
            choice("itemLimit", None, {n: n for n in ("20", "50", "100")}, "20"),
            submit("Update", "submitBtn"),
        ],
    )
    return box(
        f"Order #{order['orderId']}",
        single(context, "HeaderForm", "updateOrderHeader", fields, order),
        limit,
        toolbar=toolbar,
    )


def notes(context: Context) -> str:
    text, entries = Field("noteText", "text-area", "Note"), []
    for index, note in enumerate(context.vars["orderNoteList"]):
        context.section = f"_{index}"
        form = single(
            context, "UpdateNoteForm", "updateNote", [*hidden("orderId", "noteDate"), text, submit("Update Note")], note
        )
        entries.append(
            div(
                "",
                label(shown(note["noteDate"]), "strong"),
                dialog(context, "UpdateNoteContainer", "Edit Note", form),
                label(note.get("noteText", ""), "p"),
            )
        )
    context.section = ""
    new = single(context, "NewNoteForm", "createNote", [*hidden("orderId"), text, submit("Add Note")])
    return box("Order Notes", *entries, toolbar=dialog(context, "NewNoteDialog", "Add Note", new))


def order_detail(context: Context) -> str:
    sections = [columns(header(context), notes(context))]
    for index, info in enumerate(context.vars["orderPartInfoList"]):
        context.section = f"_{index}"
        sections.append(part(context, info))
    return "".join(sections)


PAGES = {"Order/OrderDetail": Page(order_detail, load_order), "OrderDetail/EditItem": Page(edit_item)}
