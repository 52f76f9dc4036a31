"""A minimal shop at `/popc`, which needs no login."""

from ..context import Context
from ..qvt.fields import Field, hidden, submit
from ..qvt.forms import single
from ..qvt.markup import div
from ..qvt.widgets import anchor, button, dynamic_container, label
from ..services.orders import price_of
from ..services.parties import full_text
from ..values import money, shown
from ..wire import Refusal, Row
from .page import Page


def price(context: Context, product_id: str) -> str:
    return label(money(price_of(context.db, product_id, "POPC_DEFAULT")), "strong")


def shelf(context: Context, products: list[Row]) -> str:
    search = single(context, "SearchForm", "/popc/Product/Search", [Field("queryString", title=""), submit("Search")])
    return search + "".join(
        div(
            "",
            anchor(context.url("/popc/Product/Detail", row), row.get("productName", "")),
            price(context, row["productId"]),
        )
        for row in products
    )


def detail(context: Context) -> str:
    product_id = context.vars["productId"]
    form = single(
        context, "AddToCart", "addToCart", [*hidden("productId"), Field("quantity", default="1"), submit("Add to Cart")]
    )
    name = context.db.get("Product", product_id).get("productName", "")
    return (
        label(name, "h2")
        + price(context, product_id)
        + form
        + dynamic_container(context, "ProductReviewListContainer", "ProductReviewList")
    )


def cart_lines(context: Context) -> str:
    items = context.db.find("OrderItem", orderId=context.visit.session.cart)
    return "".join(label(f"{shown(item['quantity'])} x {item.get('itemDescription', '')}", "div") for item in items)


def checkout(context: Context) -> str:
    """Redirects when the cart is empty, so that tests can meet a screen that does."""
    if lines := cart_lines(context):
        return lines
    if context.visit.request.path.endswith(".qvt"):
        raise Refusal(205, "", {"X-Redirect-To": "/popc/Order/Cart"})
    raise Refusal(302, "", {"Location": f"{context.origin}/popc/Order/Cart"})


PAGES = {
    "PopCommerceRoot/Home": Page(lambda context: shelf(context, context.db.tables["Product"][:4])),
    "Product/Search": Page(
        lambda context: shelf(
            context, full_text(context, context.db.tables["Product"], context.vars.get("queryString"))
        )
    ),
    "Product/Detail": Page(detail),
    "Detail/ProductReviewList": Page(lambda _: label("No reviews yet", "p")),
    "Order/Cart": Page(
        lambda context: (
            (cart_lines(context) or label("The cart is empty", "p")) + button(context, "../Checkout", "Checkout")
        )
    ),
    "Order/Checkout": Page(checkout),
}
