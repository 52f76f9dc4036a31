"""Services on people and organizations, and the search engine that finds them."""

from collections.abc import Callable

from ..context import Context
from ..finds import ordered, paginate
from ..store import Database
from ..values import plain
from ..wire import Row

CRITERIA = (
    "pseudoId",
    "firstName",
    "lastName",
    "organizationName",
    "combinedName",
    "emailAddress",
    "infoString",
    "city",
    "postalCode",
    "contactNumber",
)


def detail(db: Database, party_id: object) -> Row:
    return db.get("Party", party_id) | db.get("Person", party_id) | db.get("Organization", party_id)


def name_of(party: Row) -> str:
    return " ".join(party[name] for name in ("organizationName", "firstName", "lastName") if name in party)


def party_label(db: Database, party_id: object) -> str:
    party = detail(db, party_id)
    return f"{party['pseudoId']}: {name_of(party)}" if party else ""


def documents(db: Database, roles: object) -> list[Row]:
    """The parties with any of the roles, in the shape of the search index."""
    found = []
    for party_id in (row["partyId"] for row in db.tables["Party"]):
        party, held = detail(db, party_id), [row["roleTypeId"] for row in db.find("PartyRole", partyId=party_id)]
        if not roles or set(held) & set(plain(roles).split(",")):
            contacts = [
                {k: v for k, v in row.items() if k not in ("partyId", "lastUpdatedStamp")}
                for row in db.find("ContactMech", partyId=party_id)
            ]
            found.append(
                party
                | {
                    "_id": party_id,
                    "_index": "mantle_party",
                    "_type": "MantleParty",
                    "combinedName": name_of(party),
                    "roles": [{"roleTypeId": role, "role": role} for role in held],
                    "contactMechs": contacts,
                }
            )
    return found


def text_of(value: object) -> str:
    if isinstance(value, dict):
        return text_of([v for k, v in value.items() if not k.startswith("_") and k != "lastUpdatedStamp"])
    return " ".join(map(text_of, value)) if isinstance(value, list) else plain(value)


def full_text(context: Context, rows: list[Row], query: object) -> list[Row]:
    """Keeps the documents in which each word of the query begins a word."""
    if not context.visit.world.settings["searchEngine"]:
        context.say("No Elastic Client found for cluster name default, not running search", "danger")
        return []
    words = [word.strip('*"()') for word in plain(query).lower().split() if word != "and"]
    return [row for row in rows if all(f" {word}" in f" {text_of(row).lower()}" for word in words)]


def matching(db: Database, given: Row) -> list[Row]:
    rows = documents(db, given.get("roleTypeId"))
    for name in (name for name in ("partyId", "partyTypeEnumId", *CRITERIA) if given.get(name)):
        wanted, key = given[name].lower().strip("*%"), "infoString" if name == "emailAddress" else name
        rows = [
            row for row in rows if any(wanted in plain(part.get(key)).lower() for part in (row, *row["contactMechs"]))
        ]
    return ordered(rows, given.get("orderByField") or "combinedName")


def search_party(context: Context, given: Row) -> Row:
    terms = [f"{name}:({given[name]})" for name in ("roleTypeId", *CRITERIA) if given.get(name)]
    result = given | {"queryString": " AND ".join(filter(None, [given.get("anyField"), *terms]))}
    rows = full_text(context, matching(context.db, given), given.get("anyField"))
    if context.visit.world.settings["searchEngine"]:
        paginate(result, "documentList", rows)
    return result


def find_party(context: Context, given: Row) -> Row:
    """Returns ids only."""
    paginate(given, "partyIdList", matching(context.db, given))
    return given | {"partyIdList": [row["partyId"] for row in given["partyIdList"]]}


def create_customer(context: Context, given: Row) -> Row:
    kind = "Organization" if "organizationName" in given else "Person"
    party = context.db.create("Party", {"partyTypeEnumId": f"Pty{kind}", "disabled": "N"})
    given = given | {"partyId": party["partyId"]}
    context.db.create(kind, given)
    context.db.create("PartyRole", {"roleTypeId": "Customer"} | given)
    store_contacts(context, given)
    return party


def store_contacts(context: Context, given: Row) -> Row:
    kinds = {
        "emailAddress": ("EmailPrimary", ()),
        "contactNumber": ("PhonePrimary", ("areaCode", "contactNumber")),
        "address1": ("PostalPrimary", ("address1", "city", "postalCode")),
    }
    for trigger, (purpose, names) in kinds.items():
        if given.get(trigger):
            key = {"partyId": given["partyId"], "contactMechPurposeId": purpose}
            values = {name: given.get(name) for name in names} or {"infoString": given[trigger]}
            row = next(iter(context.db.find("ContactMech", **key)), None) or context.db.create("ContactMech", key)
            context.db.update("ContactMech", row | values)
    return {}


def update_party(context: Context, given: Row) -> Row:
    party = context.db.update("Party", given)
    return context.db.update(party["partyTypeEnumId"].removeprefix("Pty"), given)


SERVICES: dict[str, Callable[[Context, Row], Row]] = {
    "search#Party": search_party,
    "find#Party": find_party,
    "create#PersonCustomer": create_customer,
    "create#Account": create_customer,
    "store#PartyContactInfo": store_contacts,
    "update#PartyDetail": update_party,
}
