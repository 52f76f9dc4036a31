"""A product's prices: a list with a form in each row."""

from ..context import Context
from ..definitions import ENTITIES
from ..finds import search
from ..qvt.fields import Field, choice, hidden, submit
from ..qvt.forms import single
from ..qvt.lists import ListForm, table
from ..qvt.widgets import dialog
from ..store import exported
from ..vocabulary import CURRENCIES, PRICE_PURPOSES, PRICE_TYPES
from .page import Page, party_search, stores


def load_prices(context: Context) -> None:
    rows = exported("ProductPrice", context.db.find("ProductPrice", productId=context.vars.get("productId")))
    search(context.vars, "priceList", rows, ENTITIES["ProductPrice"].fields, "price")


def edit_prices(context: Context) -> str:
    product = context.db.get("Product", context.vars["productId"])
    parties = [
        party_search(context, "vendorPartyId", "Vendor", "Vendor,Supplier,OrgInternal"),
        party_search(context, "customerPartyId", "Customer", "Customer,OrgInternal"),
        Field("otherPartyItemId", title="Other Party Product ID"),
    ]
    scope = [
        Field("fromDate", "date-time"),
        Field("thruDate", "date-time"),
        choice("productStoreId", "Store", stores(context, "{storeName} [{productStoreId}]")),
    ]
    new = [
        Field(
            "productId",
            "display-entity",
            "Product",
            text=lambda _: f"{product.get('productName', '')} [{product.get('pseudoId', '')}]",
        ),
        choice("priceTypeEnumId", "Type", PRICE_TYPES, "PptCurrent"),
        choice("pricePurposeEnumId", "Purpose", PRICE_PURPOSES, "PppPurchase"),
        *parties,
        *scope,
        Field("minQuantity", default="1"),
        Field("price"),
        choice("priceUomId", "Currency", CURRENCIES, "USD"),
        submit("Create"),
    ]
    kinds = (("priceTypeEnumId", "Type", PRICE_TYPES), ("pricePurposeEnumId", "Purpose", PRICE_PURPOSES))
    prices = ListForm(
        "PricesForm",
        "priceList",
        [
            [Field(name, "display-entity", title, options=options, sortable=True) for name, title, options in kinds],
            parties,
            scope,
            [Field("minQuantity", sortable=True)],
            [
                Field("price", text=lambda row: "" if row["price"] is None else f"{row['price']:.2f}", sortable=True),
                Field("priceUomId", "display", "Currency", sortable=True),
            ],
            [
                submit("Update"),
                Field("removeButton", "link", "", " ", target="deleteProductPrice", confirmation="Delete this price?"),
            ],
        ],
        hidden("productPriceId", "productId"),
        [
            *hidden("productId"),
            *(choice(*kind) for kind in kinds),
            *parties[:2],
            Field("fromDate", "date-period"),
            Field("thruDate", "date-period"),
            Field("minQuantity", "range-find"),
            Field("price", "range-find"),
            submit("Find"),
        ],
        "updateProductPrice",
    )
    return dialog(
        context, "NewPriceDialog", "New Price", single(context, "NewPriceForm", "createProductPrice", new)
    ) + table(context, prices)


PAGES = {"Product/EditPrices": Page(edit_prices, load_prices)}
