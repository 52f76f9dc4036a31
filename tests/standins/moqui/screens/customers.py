"""Finding and editing customers."""

from .. import services
from ..context import Context
from ..qvt.fields import Field, choice, hidden, submit
from ..qvt.forms import single
from ..qvt.lists import ListForm, table
from ..qvt.markup import div, tag
from ..qvt.widgets import anchor, box, button, columns, dialog, dynamic_dialog, label
from ..services.parties import detail, documents, name_of, party_label
from ..vocabulary import ROLES, YES_NO
from ..wire import Row
from .page import Page, organization

CONTACTS = {
    "Email": ("email", [Field("emailAddress", title="Email")]),
    "Phone": ("telecom", [Field("areaCode"), Field("contactNumber")]),
    "Postal": ("postal", [Field("address1", title="Address 1"), Field("city"), Field("postalCode")]),
}


def run_search(context: Context) -> None:
    context.vars |= {"roleTypeId": "Customer", "disabled": context.vars.get("disabled") or "N"}
    context.vars |= services.call(context, "mantle.party.PartyServices.search#Party", context.vars)


def find_customer(context: Context) -> str:
    contact = [item for _, fields in CONTACTS.values() for item in fields]
    person = single(
        context,
        "CreatePersonForm",
        "createPersonCustomer",
        [*hidden("roleTypeId"), Field("firstName"), Field("lastName"), *contact, submit("Create")],
    )
    account = single(context, "CreateAccountForm", "createAccount", [Field("organizationName"), submit("Create")])
    results = ListForm(
        "CustomerListForm",
        "documentList",
        [
            [Field("pseudoId", "link", "ID", target="editCustomer")],
            [Field("combinedName", "link", "Name", target="editCustomer", sortable=True)],
            [Field("roleTypeId", "display", "Role", text=lambda row: ", ".join(r["role"] for r in row["roles"]))],
            [Field("disabled", "display", "Hidden")],
            [
                Field(
                    "submitButton",
                    "link",
                    "Find",
                    "Sales Orders",
                    target="findOrder",
                    parameters={"customerPartyId": "partyId"},
                )
            ],
        ],
        find=[
            Field("anyField"),
            Field("pseudoId", title="ID"),
            Field("organizationName"),
            Field("firstName"),
            Field("lastName"),
            Field("combinedName", title="Name"),
            choice("roleTypeId", "Role", ROLES),
            choice("disabled", "Hidden", YES_NO),
            Field("infoString", title="Email"),
            Field("contactNumber"),
            Field("city"),
            Field("postalCode"),
            submit("Find"),
        ],
        tools=True,
    )
    return "".join(
        [
            dialog(context, "CreatePersonDialog", "New Person Customer", person),
            dialog(context, "CreateAccountDialog", "New Sales Account (Organization Customer)", account),
            tag(
                "a",
                'href="https://example.com/query-syntax" target="_blank" class=""',
                "<span v-pre>Search String Reference</span>",
            ),
            single(context, "OuterSearchForm", ".", [Field("anyField"), submit("Search")]),
            table(context, results),
            columns(
                label("Current Search String", "strong"), label(context.vars.get("queryString") or "No Current Search")
            ),
        ]
    )


def load_customer(context: Context) -> None:
    party_id = context.vars.get("partyId")
    context.vars |= {
        "party": detail(context.db, party_id) or None,
        "partyRoleList": context.db.find("PartyRole", partyId=party_id),
        "contactMechInfoList": context.db.find("ContactMech", partyId=party_id),
    }


def contact_text(row: Row) -> str:
    return " ".join(
        row[name]
        for name in ("infoString", "areaCode", "contactNumber", "address1", "city", "postalCode")
        if name in row
    )


def contact_box(context: Context) -> str:
    entries = []
    for index, row in enumerate(context.vars["contactMechInfoList"]):
        kind, context.section = row["contactMechPurposeId"].removesuffix("Primary"), f"_{index}"
        update = dynamic_dialog(
            context,
            f"Update{kind}Info",
            "Update",
            "UpdateContactInfo",
            {f"{CONTACTS[kind][0]}ContactMechId": row["contactMechId"]},
        )
        entries.append(div("", label(f"{kind} - Primary", "strong"), label(contact_text(row), "div"), update))
    context.section = ""
    additions = (
        dynamic_dialog(context, name, text, "UpdateContactInfo", {flag: "true"})
        for name, text, flag in (
            ("AddPhoneInfo", "Phone", "createTelecom"),
            ("AddEmailInfo", "Email", "createEmail"),
            ("AddAddressInfo", "Add Address", "createPostal"),
        )
    )
    return box("Contact Information", *entries, toolbar="".join(additions))


def edit_customer(context: Context) -> str:
    party = context.vars["party"] or {}
    kind = party.get("partyTypeEnumId", "PtyPerson").removeprefix("Pty")
    names = ("firstName", "middleName", "lastName") if kind == "Person" else ("organizationName",)
    fields = [
        *hidden("partyId"),
        Field("pseudoId", title="ID"),
        *map(Field, names),
        Field("externalId"),
        choice("disabled", "Hidden", YES_NO, "N"),
        organization(context),
        Field("comments", "text-area", "Internal Comments"),
        Field("shippingInstructions", "text-area"),
        submit(f"Update {kind}"),
    ]
    add_role = single(
        context,
        "AddRoleForm",
        "createPartyRole",
        [*hidden("partyId"), Field("roleTypeId", "drop-down", "Role", options=ROLES), submit("Add")],
    )
    roles = (
        div(
            "",
            label(ROLES.get(row["roleTypeId"], row["roleTypeId"])),
            button(context, "deletePartyRole", "X", "Remove this role?", {"roleTypeId": row["roleTypeId"]}),
        )
        for row in context.vars["partyRoleList"]
    )
    return (
        button(context, "findOrder", "Sales Orders", extra={"customerPartyId": context.vars["partyId"]})
        + dynamic_dialog(context, "FindDuplicatesDialog", "Find Duplicates", "FindDuplicates")
        + columns(
            (box(kind, single(context, f"Edit{kind}Form", "updateParty", fields, party)) if party else "")
            + box("Roles", *roles, toolbar=dialog(context, "AddRoleDialog", "Add Role", add_role)),
            contact_box(context),
        )
    )


def update_contact(context: Context) -> str:
    fields, record = hidden("partyId"), {}
    for prefix, inputs in CONTACTS.values():
        key = f"{prefix}ContactMechId"
        if context.vars.get(key) or context.vars.get(f"create{prefix.title()}"):
            fields += [*hidden(key), *inputs]
            record = context.db.get("ContactMech", context.vars.get(key))
    return single(
        context,
        "UpdateContactInfo",
        "storeContactInfo",
        [*fields, submit("Save")],
        record | {"emailAddress": record.get("infoString")},
    )


def find_duplicates(context: Context) -> str:
    party = detail(context.db, context.vars["partyId"])
    others = [
        row
        for row in documents(context.db, None)
        if row["combinedName"] == name_of(party) and row["partyId"] != party["partyId"]
    ]
    return "".join(
        anchor(context.url("editParty", row), party_label(context.db, row["partyId"])) for row in others
    ) or label("No duplicates found", "p")


PAGES = {
    "Customer/FindCustomer": Page(find_customer, run_search),
    "Customer/EditCustomer": Page(edit_customer, load_customer),
    "EditParty/UpdateContactInfo": Page(update_contact),
    "EditParty/FindDuplicates": Page(find_duplicates),
}
