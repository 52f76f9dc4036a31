"""Transitions that have actions of their own in place of a single service call."""

from collections.abc import Callable

from .context import Context
from .services.orders import add_product, price_of
from .services.parties import documents, full_text, party_label
from .store import Database
from .values import now
from .wire import Failure, Reply, Row, json_reply, text_reply


def product_label(db: Database, product_id: object) -> str:
    product = db.get("Product", product_id)
    return f"{product.get('pseudoId', product_id)}: {product.get('productName', '')}" if product else ""


def facility_label(db: Database, facility_id: object) -> str:
    facility = db.get("Facility", facility_id)
    return f"{facility['pseudoId']}: {facility['facilityName']}" if facility else ""


def party_options(context: Context, rows: list[Row]) -> Reply:
    return json_reply([{"value": row["partyId"], "label": party_label(context.db, row["partyId"])} for row in rows])


def search_parties(context: Context) -> Reply:
    """An exact id needs no search engine."""
    term = context.vars.get("term")
    if not term and not context.vars.get("pageIndex"):
        return json_reply([])
    exact = context.db.find("Party", partyId=term)
    return party_options(
        context, exact or full_text(context, documents(context.db, context.vars.get("roleTypeId")), term)
    )


def search_products(context: Context) -> Reply:
    db, term = context.db, context.vars.get("term")
    rows = (
        db.find("Product", productId=term)
        or db.find("Product", pseudoId=term)
        or full_text(context, db.tables["Product"], term)
    )
    options = [{"value": row["productId"], "label": product_label(db, row["productId"])} for row in rows]
    if index := context.vars.get("pageIndex"):
        return json_reply({"options": options[int(index) * 20 :][:20], "pageSize": 20, "count": len(options)})
    return json_reply(options[:20])


def facilities(context: Context, key: str) -> Reply:
    options = [
        {key: row["facilityId"], "label": facility_label(context.db, row["facilityId"])}
        for row in context.db.tables["Facility"]
    ]
    return json_reply([o for o in options if str(context.vars.get("term", "")).lower() in o["label"].lower()])


def product_price(context: Context) -> Reply:
    store = context.db.get("OrderHeader", context.vars.get("orderId")).get("productStoreId")
    price = price_of(context.db, context.vars.get("productId"), store)
    return text_reply(f"{price:,.2f}" if price else "", "text/plain")


def run_job(context: Context) -> None:
    """Runs a job even when it is paused, and says nothing of the run that it made."""
    job = context.db.get("ServiceJob", context.vars.get("jobName"))
    if not job:
        raise Failure(f"No ServiceJob record found for jobName {context.vars.get('jobName')}")
    context.db.create(
        "ServiceJobRun",
        {"jobName": job["jobName"], "userId": "EX_JOHN_DOE", "startTime": now(), "endTime": now(), "hasError": "N"},
    )


def add_to_cart(context: Context) -> None:
    session = context.visit.session
    given = context.db.typed("OrderItem", {name: context.vars.get(name) for name in ("productId", "quantity")})
    session.cart = add_product(context, given | {"orderId": session.cart, "productStoreId": "POPC_DEFAULT"})["orderId"]


SCRIPTS: dict[str, Callable[[Context], Reply | None]] = {
    "searchPartyList": search_parties,
    "getProductList": search_products,
    "getProductPrice": product_price,
    "getFeatureList": lambda _: json_reply([]),
    "getCategoryList": lambda _: json_reply([]),
    "getUserList": lambda _: json_reply([{"value": "EX_JOHN_DOE", "label": "john.doe - John Doe"}]),
    "getFacilityList": lambda context: facilities(context, "value"),
    "getWhFacilitiesByOwner": lambda context: facilities(context, "facilityId"),
    "getStoreOrgOrAllOrgInternal": lambda context: party_options(context, documents(context.db, "OrgInternal")),
    "setPreference": lambda _: None,
    "setItemLimit": lambda _: None,
    "runJob": run_job,
    "addToCart": add_to_cart,
}
